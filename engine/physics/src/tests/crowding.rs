use super::*;

/// Weightless balls, two metres apart.
fn spread(count: u32) -> Rig {
    let mut rig = Rig::default();
    for index in 0..count {
        let at = [index % 10, index / 10 % 10, index / 100].map(|it| it as f32 * 2.0);
        let ball = rig.cube(at);
        rig.collider(ball).shape = ColliderShape::Sphere;
        rig.body(ball).gravity_scale = 0.0;
    }
    rig
}

#[track_caller]
fn assert_refused(rig: &mut Rig) {
    let pairs = |rig: &Rig| crate::crowding::known_pairs(&rig.physics.rapier_world());
    let (before, result) = (pairs(rig), rig.simulate());
    let is_crowded = matches!(result, Err(PhysicsOverload::Crowded { .. }));
    assert!(is_crowded, "{result:?}");
    assert_eq!(pairs(rig), before, "rapier has spent memory on them");
}

#[test]
fn bodies_at_one_spot_are_refused_however_they_get_there() {
    let gather = |rig: &mut Rig| (0..1000).for_each(|it| rig.transform(it).translation = Vec3::Y);
    let mut spawned = spread(1000);
    gather(&mut spawned);
    assert_refused(&mut spawned);

    let mut running = spread(1000);
    running.play(1);
    let mut put = running.clone();
    gather(&mut put);
    assert_refused(&mut put);

    let mut grown = running.clone();
    (0..1000).for_each(|slot| grown.transform(slot).scale = Vec3::splat(50.0));
    assert_refused(&mut grown);

    // In the second step they are thrown together, from at most four metres.
    let mut thrown = running;
    for slot in 0..1000 {
        let transform = thrown.transform(slot);
        (transform.translation, transform.scale) = (transform.translation / 8.0, Vec3::splat(0.1));
    }
    thrown.play(1);
    thrown.play_with(1, |rig| {
        (0..1000).for_each(|it| rig.push(it, Push::Velocity(-rig.position(it) / DT)));
    });
    assert_refused(&mut thrown);
}

#[test]
fn a_crowd_that_is_cheap_runs() {
    let mut ghosts = spread(1000);
    for slot in 0..1000 {
        ghosts.transform(slot).translation = Vec3::ZERO;
        ghosts.collider(slot).ignores = vec![0];
    }
    assert_eq!(ghosts.simulate(), Ok(1000));

    let mut packed = spread(1000);
    (0..1000).for_each(|slot| packed.transform(slot).translation /= 2.0);
    assert!(packed.simulate().unwrap() > 10_000);
}

#[test]
fn each_triangle_under_a_body_counts() {
    let mut rig = spread(100);
    for slot in 0..100 {
        rig.transform(slot).scale = Vec3::splat(500.0);
        rig.collider(slot).ignores = vec![0];
    }
    let floor = rig.spawn([0.0; 3]);
    rig.mesh(floor);
    rig.collider(floor).layer = 1;
    let mesh = Geometry::surface(50, 50, |u, v| (Vec3::new(u, 0.0, -v) * 50.0, Vec3::Y));
    rig.geometry.insert(floor, Arc::new(mesh));
    assert_refused(&mut rig);
}
