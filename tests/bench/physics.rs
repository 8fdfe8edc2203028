//! A frame with one step of physics, against the same step on rapier alone.

use std::sync::Arc;

use tenon_engine::{FIXED_DT, ProjectContent, Session, SessionSettings};
use tenon_schema::glam::Vec3;
use tenon_schema::{Catalog, Collider, ColliderShape, Mode, RigidBody, Transform};

use crate::measure::{compare, seconds};

const SIDE: usize = 20;
const LAYERS: usize = 5;
const STEPS: usize = 10;

/// Boxes and balls in loose layers, `height` metres above a floor.
fn scene(height: f32) -> Session {
    let settings = SessionSettings {
        mode: Mode::Play,
        ..SessionSettings::default()
    };
    let catalog = Arc::new(Catalog::default());
    let mut session =
        Session::new(Vec::new(), catalog, ProjectContent::default(), settings).unwrap();
    let world = session.world_mut();
    let floor = world.spawn("Floor", None).unwrap();
    let size = Vec3::new(200.0, 1.0, 200.0);
    world.set(
        floor,
        &Collider {
            size,
            ..Collider::default()
        },
    );
    for index in 0..SIDE * SIDE * LAYERS {
        let [x, z, y] =
            [index % SIDE, index / SIDE % SIDE, index / SIDE / SIDE].map(|it| it as f32);
        let at = Vec3::new(x + y * 0.3, y + 1.0, z + y * 0.2) * 1.3 + Vec3::Y * height;
        let body = world.spawn("Body", None).unwrap();
        let shape = [ColliderShape::Box, ColliderShape::Sphere][index % 2];
        world.set(body, &Transform::from_translation(at));
        world.set(body, &Collider::from(shape));
        world.set(body, &RigidBody::default());
    }
    // Frames now end between steps, so they pay for smoothing.
    session.frame(FIXED_DT / 2.0).unwrap();
    session
}

pub fn run() {
    for (label, height) in [
        ("Physics, 2,000 bodies piling up / rapier", 0.0),
        ("Physics, 2,000 bodies in free fall / rapier", 1000.0),
    ] {
        let mut session = scene(height);
        let mut alone = session.rapier_world();
        for (_, collider) in alone.colliders.iter_mut() {
            collider.set_active_events(Default::default());
        }
        let per_step =
            |step: &mut dyn FnMut()| seconds(|| (0..STEPS).for_each(|_| step())) / STEPS as f64;
        compare(
            label,
            1.25,
            21,
            |_| per_step(&mut || session.frame(FIXED_DT).unwrap()),
            |_| per_step(&mut || alone.step()),
        );
        let ours = session.rapier_world();
        let mut pairs = ours.bodies.iter().zip(alone.bodies.iter());
        assert!(pairs.all(|(ours, alone)| ours.1.position() == alone.1.position()));
    }
}
