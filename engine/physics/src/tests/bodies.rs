use std::f32::consts::FRAC_PI_2;

use super::*;

#[test]
fn every_shape_comes_to_rest_on_the_floor_at_its_scale() {
    use ColliderShape::*;
    let mut rig = Rig::floored();
    let shapes = [Box, Sphere, Capsule, Cylinder, Mesh];
    for (x, shape) in (0_u8..).zip(shapes) {
        let slot = rig.cube([f32::from(x) * 5.0, 2.0, 0.0]);
        rig.mesh(slot).primitive = Primitive::Cone;
        rig.collider(slot).shape = shape;
        rig.transform(slot).scale = Vec3::new(1.0, 2.0, 1.0);
    }
    rig.play(120);
    for x in 0..5 {
        assert_near(rig.position(x + 1), [x as f32 * 5.0, 1.0, 0.0], 0.02);
    }
}

#[test]
fn a_body_made_in_the_same_hook_feels_pushes_in_order() {
    let mut rig = Rig::default();
    rig.step(|rig| {
        let slot = rig.cube([9.0, 0.0, 0.0]);
        (rig.body(slot).mass, rig.body(slot).gravity_scale) = (2.0, 0.0);
        rig.body(slot).angular_damping = 0.0;
        rig.push(slot, Push::Impulse(Vec3::Y));
        rig.push(slot, Push::Velocity(Vec3::X));
        rig.push(slot, Push::ImpulseAt((Vec3::Z, Vec3::X * 9.5)));
        assert_eq!(rig.motion(slot).velocity, Vec3::new(1.0, 0.0, 0.5));
    });
    assert_near(rig.motion(0).velocity, [1.0, 0.0, 0.5], 1e-5);
    assert_near(rig.motion(0).spin, [0.0, -1.5, 0.0], 1e-4);
    let refused = rig.physics.push(0, Entity(1), Push::Force(Vec3::NAN));
    assert!(matches!(refused, Err(HostError::Refused(_))));
}

#[test]
fn a_force_lasts_one_step_and_needs_no_collider() {
    let mut rig = Rig::default();
    let slot = rig.spawn([0.0; 3]);
    rig.body(slot).gravity_scale = 0.0;
    rig.play_with(60, |rig| rig.push(slot, Push::Force(Vec3::X * 3.0)));
    rig.play(30);
    assert_near(rig.motion(slot).velocity, [3.0, 0.0, 0.0], 1e-3);
}

#[test]
fn a_body_falls_straight_under_a_turned_and_mirrored_parent() {
    let mut rig = Rig::floored();
    let (parent, cube) = (rig.spawn([3.0, 4.0, 0.0]), rig.cube([1.0, 0.0, 0.0]));
    rig.transform(parent).rotation = Quat::from_rotation_z(FRAC_PI_2);
    rig.transform(parent).scale = Vec3::new(2.0, -1.0, 1.0);
    rig.transform(cube).rotation = Quat::from_rotation_z(FRAC_PI_2);
    rig.adopt(parent, cube);
    rig.play(150);
    assert_near(rig.position(cube), [3.0, 1.0, 0.0], 0.02);
}

#[test]
fn colliders_below_a_body_are_its_own_until_they_leave() {
    let mut rig = Rig::floored();
    let table = rig.spawn([0.0, 3.0, 0.0]);
    rig.body(table);
    let legs = [-2.0, 2.0].map(|x| rig.block([x, -1.0, 0.5], [1.0, 1.0, 2.0]));
    legs.iter().for_each(|&leg| rig.adopt(table, leg));
    rig.play(100);
    assert_near(rig.position(table), [0.0, 1.5, 0.0], 0.02);
    assert_eq!(rig.below(2.0, 0.0).unwrap().entity, rig.entity(legs[1]));

    rig.adopt(Space::NO_SLOT, legs[0]);
    rig.destroy(legs[1]);
    rig.play(60);
    assert!(rig.position(table).y < -2.0);
}

#[test]
fn below_a_falling_body_a_kinematic_one_follows_and_another_stays() {
    let mut rig = Rig::floored();
    let parent = rig.cube([0.0, 5.0, 0.0]);
    let [stays, follows] = [[3.0, -4.5, 0.0], [-3.0, 1.0, 0.0]].map(|at| rig.cube(at));
    rig.body(follows).kinematic = true;
    rig.adopt(parent, stays);
    rig.adopt(parent, follows);
    rig.play(120);
    assert_near(rig.position(stays), [3.0, 0.5, 0.0], 0.02);
    assert_near(rig.below(-3.0, 0.0).unwrap().point, [-3.0, 2.0, 0.0], 0.02);
}

#[test]
fn a_sleeping_body_wakes_for_every_change_that_concerns_it() {
    let mut asleep = Rig::floored();
    let shelf = asleep.block([0.0, 2.0, 0.0], [1.0; 3]);
    let cube = asleep.cube([0.0, 3.0, 0.0]);
    asleep.play(200);
    assert!(asleep.physics.simulated(cube).unwrap().is_sleeping());
    let changes: [&dyn Fn(&mut Rig); 6] = [
        &|rig| rig.destroy(shelf),
        &|rig| rig.transform(shelf).translation.x = 5.0,
        &|rig| rig.transform(cube).translation.x = 5.0,
        &|rig| rig.space.set_disabled(shelf, true),
        &|rig| rig.collider(shelf).trigger = true,
        &|rig| (rig.collider(shelf).layer, rig.collider(cube).ignores) = (3, vec![3]),
    ];
    for (index, change) in changes.iter().enumerate() {
        let mut rig = asleep.clone();
        change(&mut rig);
        rig.play(90);
        assert!((rig.position(cube).y - 0.5).abs() < 0.02, "change {index}");
    }
    for _ in 0..10 {
        (asleep.physics)
            .step(&mut asleep.space, Vec3::Y, DT, &mut Vec::new())
            .unwrap();
    }
    assert!(asleep.motion(cube).velocity.y > 0.1);
}

#[test]
fn a_kinematic_body_carries_others_and_keeps_its_speed_when_let_go() {
    let mut rig = Rig::default();
    let (lift, cube) = (rig.cube([0.0; 3]), rig.cube([0.0, 1.0, 0.0]));
    rig.body(lift).kinematic = true;
    rig.play(200);
    rig.play_with(60, |rig| rig.transform(lift).translation.y += DT);
    assert_near(rig.position(cube), [0.0, 2.0, 0.0], 0.02);
    rig.body(lift).kinematic = false;
    rig.sync();
    assert_near(rig.motion(lift).velocity, [0.0, 1.0, 0.0], 1e-3);
    rig.play(60);
    assert!(rig.position(lift).y < -2.0);
}

#[test]
fn an_edit_keeps_the_velocity_and_a_newcomer_in_the_slot_does_not() {
    let mut rig = Rig::default();
    let cube = rig.cube([0.0; 3]);
    rig.play(30);
    let falling = rig.motion(cube);
    (rig.body(cube).mass, rig.collider(cube).friction) = (5.0, 1.0);
    rig.sync();
    assert_eq!(rig.motion(cube), falling);
    rig.destroy(cube);
    assert_eq!(rig.cube([0.0; 3]), cube);
    rig.sync();
    assert_eq!(rig.motion(cube), Motion::default());
}

#[test]
fn a_ball_bounces_by_its_own_setting_and_a_bullet_stops_at_a_moving_wall() {
    let mut rig = Rig::floored();
    let (ball, bullet) = (rig.cube([9.0, 2.5, 0.0]), rig.cube([0.0, 9.0, 0.0]));
    (rig.collider(ball).shape, rig.collider(ball).bounce) = (ColliderShape::Sphere, 1.0);
    (rig.collider(bullet).size, rig.body(bullet).continuous) = (Vec3::splat(0.1), true);
    let wall = rig.block([0.0, 9.0, 7.0], [4.0, 40.0, 0.05]);
    rig.body(wall).kinematic = true;
    rig.push(bullet, Push::Velocity(Vec3::Z * 300.0));
    rig.play(76);
    assert!(rig.position(ball).y > 2.2, "{}", rig.position(ball));
    assert!(rig.position(bullet).z < 7.0);
}

#[test]
fn a_scene_with_no_colliders_is_not_mirrored() {
    let mut rig = Rig::default();
    let (parent, child) = (rig.spawn([0.0; 3]), rig.spawn([0.0; 3]));
    rig.adopt(parent, child);
    rig.play(1);
    assert!(rig.physics.mirror.is_empty() && rig.physics.dynamics.is_none());
    rig.collider(child);
    assert!(rig.below(0.0, 0.0).is_some());
    rig.restyle(child).colliders.clear();
    assert!(rig.sync().mirror.is_empty());
}
