use super::*;

/// A cube that moves one metre in each step.
fn flying() -> Rig {
    let mut rig = Rig::default();
    let cube = rig.cube([0.0; 3]);
    rig.body(cube).gravity_scale = 0.0;
    rig.push(cube, Push::Velocity(Vec3::X * 60.0));
    rig
}

/// Plays frames of so many steps' length, and lists the x that each shows.
#[track_caller]
fn check(mut rig: Rig, frames: &[(f32, f32)], on_fixed_update: fn(&mut Rig)) {
    let mut time = 0.0;
    for &(length, expected) in frames {
        time += length;
        while time >= 1.0 {
            time -= 1.0;
            rig.step(on_fixed_update);
        }
        rig.show(time);
        assert_near(rig.position(0), [expected, 0.0, 0.0], 1e-4);
    }
}

#[test]
fn bodies_are_shown_between_steps_whether_physics_or_code_moves_them() {
    let halves = [0.0, 0.0, 0.5, 1.0, 1.5, 2.0].map(|x| (0.5, x));
    let uneven = [(1.25, 0.25), (0.0, 0.25), (2.5, 2.75), (0.5, 3.25)];
    let whole_at_first = [(1.0, 1.0), (1.0, 2.0), (0.5, 2.0), (0.75, 2.25)];
    for frames in [&halves[..], &uneven, &whole_at_first] {
        check(flying(), frames, |_| {});
        let mut kinematic = flying();
        kinematic.body(0).kinematic = true;
        check(kinematic, frames, |it| it.transform(0).translation.x += 1.0);
    }
}

#[test]
fn what_code_sets_in_an_update_stays_and_the_rest_moves_on() {
    let mut rig = flying();
    rig.step(|_| {});
    rig.show(0.25);
    let turn = Quat::from_rotation_y(1.0);
    (rig.transform(0).rotation, rig.transform(0).translation.y) = (turn, 0.3);
    rig.show(0.75);
    assert_eq!(rig.transform(0).rotation, turn);
    assert_eq!(rig.position(0).y, 0.3);
    rig.step(|rig| assert_near(rig.position(0), [1.0, 0.3, 0.0], 1e-5));
}

#[test]
fn a_jump_is_not_smeared_and_sweeps_nothing_aside() {
    let mut rig = flying();
    rig.body(0).kinematic = true;
    rig.step(|rig| rig.transform(0).translation.x = 50.0);
    rig.show(0.5);
    assert_eq!(rig.position(0), Vec3::X * 50.0);
    assert_eq!(rig.motion(0), Motion::default());
}

#[test]
fn a_resting_body_leaves_its_transform_alone() {
    let mut rig = Rig::floored();
    rig.cube([0.0, 0.5, 0.0]);
    rig.play(200);
    let rested = rig.space.stamp();
    rig.step(|_| {});
    rig.show(0.5);
    assert_eq!(rig.space.moved_since(rested).count(), 0);
}
