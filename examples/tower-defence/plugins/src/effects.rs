//! Things that are only for show.

use std::f32::consts::PI;

use tenon_kit::prelude::*;

/// Swells or shrinks, and is gone.
#[derive(ComponentPlugin)]
struct Fleeting {
    seconds: f32,
    age: f32,
    size: f32,
    /// Whether it grows from nothing first.
    swells: bool,
}

impl ScenePlugin for Fleeting {
    fn on_update(&mut self, cx: &mut Context, dt: f32) {
        self.age += dt;
        let t = self.age / self.seconds;
        if t >= 1.0 {
            return cx.destroy(cx.entity());
        }
        let share = match self.swells {
            true => (t.sqrt() * PI).sin(),
            false => (4.0 - 4.0 * t).min(1.0),
        };
        cx.transform_mut().scale = Vec3::splat(self.size * share.max(0.02));
    }
}

fn spawn(
    cx: &mut Context,
    at: Vec3,
    shape: Primitive,
    material: Material,
    life: Fleeting,
) -> Entity {
    let scale = Vec3::splat(if life.swells { 0.01 } else { life.size });
    let entity = cx.spawn_with("Effect", life);
    *cx.transform_of_mut(entity) = Transform {
        scale,
        ..Transform::from_translation(at)
    };
    cx.set_builtin(entity, Mesh::from(shape));
    cx.set_builtin(entity, material);
    entity
}

/// A brief ball of light.
pub fn puff(cx: &mut Context, at: Vec3, size: f32, color: Color) {
    let material = Material {
        color: Color { a: 0.45, ..color },
        unlit: true,
        ..Material::default()
    };
    let life = Fleeting {
        seconds: 0.35,
        age: 0.0,
        size,
        swells: true,
    };
    spawn(cx, at, Primitive::Sphere, material, life);
}

/// Throws up a few shards, which bounce on the ground.
pub fn shatter(cx: &mut Context, at: Vec3, color: Color) {
    for _ in 0..4 {
        let away = cx.random_direction().with_y(1.0);
        let life = Fleeting {
            seconds: cx.random_range(0.9..1.4),
            age: 0.0,
            size: 0.2,
            swells: false,
        };
        let shard = spawn(cx, at + away * 0.35, Primitive::Cube, color.into(), life);
        cx.set_builtin(shard, RigidBody::default());
        cx.set_builtin(
            shard,
            Collider {
                bounce: 0.4,
                layer: 2,
                ignores: vec![2],
                ..Collider::default()
            },
        );
        cx.set_velocity(shard, away * vec3(2.2, 4.0, 2.2));
        cx.set_spin(shard, cx.random_direction() * 10.0);
    }
}
