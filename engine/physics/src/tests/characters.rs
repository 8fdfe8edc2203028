use super::*;

fn hero_at(rig: &mut Rig, at: [f32; 3]) -> Slot {
    let hero = rig.spawn(at);
    rig.character(hero);
    hero
}

/// Walks with gravity, as the manual does. Returns how many steps ended on the ground.
fn march(rig: &mut Rig, hero: Slot, speed: Vec3, frames: u32, also: impl Fn(&mut Rig)) -> u32 {
    let (mut fall, mut grounded) = (Vec3::ZERO, 0);
    rig.play_with(frames, |rig| {
        also(rig);
        fall.y -= 9.81 * DT;
        if rig.walk(hero, (speed + fall) * DT).grounded {
            (fall, grounded) = (Vec3::ZERO, grounded + 1);
        }
    });
    grounded
}

#[test]
fn it_keeps_its_pace_and_its_feet_on_any_flat_floor() {
    for is_mesh in [false, true] {
        let mut rig = Rig::floored();
        if is_mesh {
            rig.mesh(0).primitive = Primitive::Plane;
            rig.transform(0).translation.y = 0.0;
        }
        let hero = hero_at(&mut rig, [-9.0, 0.0, 3.0]);
        let speed = Vec3::new(3.0, 0.0, -2.0);
        assert_eq!(march(&mut rig, hero, speed, 600, |_| {}), 600);
        assert_near(rig.position(hero), [21.0, 0.0, -17.0], 0.03);
        assert!(!rig.walk(hero, Vec3::Y * 0.02).grounded);
    }
}

#[test]
fn it_climbs_a_step_and_slides_along_a_wall() {
    for (height, expected) in [(0.28, [4.0, 0.28, 2.0]), (0.4, [1.7, 0.0, 2.0])] {
        let mut rig = Rig::floored();
        rig.block([7.0, height / 2.0, 0.0], [10.0, height, 20.0]);
        let hero = hero_at(&mut rig, [0.0; 3]);
        let grounded = march(&mut rig, hero, Vec3::new(2.0, 0.0, 1.0), 120, |_| {});
        assert_near(rig.position(hero), expected, 0.2);
        assert!(grounded > 115, "{grounded}");
        let hits = rig.walk(hero, Vec3::X).hits;
        assert_eq!(hits.iter().any(|it| it.normal.x < -0.9), height > 0.3);
        assert!((rig.position(hero).y - expected[1]).abs() < 1e-3);
    }
}

#[test]
fn it_goes_up_and_down_stairs_at_any_speed_and_falls_off_a_ledge() {
    for speed in [0.5, 3.0, 40.0] {
        let mut rig = Rig::floored();
        for stair in 1..=8_u8 {
            let (x, y) = (f32::from(stair) * 0.25, f32::from(stair) * 0.2);
            rig.block([x + 5.0, y - 0.1, 0.0], [9.0, 0.2, 2.0]);
        }
        let (hero, frames) = (hero_at(&mut rig, [0.0; 3]), (240.0 / speed) as u32);
        let (up, down) = ((1.0, [4.0, 1.6, 0.0]), (-1.0, [0.0; 3]));
        for (way, end) in [up, down, up] {
            let grounded = march(&mut rig, hero, Vec3::X * speed * way, frames, |_| {});
            assert_eq!(grounded, frames, "{speed} {way}");
            assert_near(rig.position(hero), end, 0.1);
        }
        assert!(march(&mut rig, hero, Vec3::Z * 2.0, 90, |_| {}) < 70);
        assert_near(rig.position(hero), [4.0, 0.0, 3.0], 0.1);
    }
}

#[test]
fn it_climbs_and_stands_on_a_gentle_slope_and_slips_off_a_steep_one() {
    for (degrees, is_gentle) in [(30.0_f32, true), (60.0, false)] {
        let mut rig = Rig::floored();
        let ramp = rig.block([2.0, 0.0, 0.0], [30.0, 0.01, 9.0]);
        rig.transform(ramp).rotation = Quat::from_rotation_z(degrees.to_radians());
        let hero = hero_at(&mut rig, [0.0; 3]);
        march(&mut rig, hero, Vec3::X * 2.0, 180, |_| {});
        let reached = rig.position(hero);
        assert_eq!(reached.y > 0.5, is_gentle, "{reached}");
        march(&mut rig, hero, Vec3::ZERO, 120, |_| {});
        assert!(rig.position(hero).distance(reached) < 0.05);
        rig.transform(hero).translation = Vec3::new(4.0, 4.0, 0.0);
        march(&mut rig, hero, Vec3::ZERO, 180, |_| {});
        assert_eq!(rig.position(hero).y > 0.5, is_gentle);
    }
}

#[test]
fn characters_stop_each_other_unless_their_layers_say_not() {
    for ignores in [vec![], vec![2]] {
        let mut rig = Rig::floored();
        let [left, right] = [-2.0, 2.0].map(|x| hero_at(&mut rig, [x, 0.0, 0.0]));
        (rig.character(left).layer, rig.character(right).ignores) = (2, ignores.clone());
        rig.play_with(20, |rig| {
            rig.walk(left, Vec3::X * 0.2);
            rig.walk(right, Vec3::X * -0.2);
            let gap = rig.position(right).x - rig.position(left).x;
            assert!(gap > 0.59 || !ignores.is_empty(), "{gap}");
        });
        assert_eq!(rig.position(left).x > 1.9, !ignores.is_empty());
    }
}

#[test]
fn it_pushes_a_light_crate_but_not_a_heavy_one() {
    for (mass, moves) in [(1.0, true), (30.0, true), (500.0, false)] {
        let mut rig = Rig::floored();
        let (hero, cube) = (hero_at(&mut rig, [0.0; 3]), rig.cube([2.0, 0.5, 0.0]));
        rig.body(cube).mass = mass;
        march(&mut rig, hero, Vec3::X * 2.0, 180, |_| {});
        let (hero, cube) = (rig.position(hero), rig.position(cube));
        assert!(if moves { cube.x > 5.5 } else { cube.x < 2.1 }, "{cube}");
        assert!(cube.x - hero.x < 1.2 && hero.y < 0.05, "{hero} {cube}");
    }
}

#[test]
fn it_rides_what_it_stands_on_and_is_moved_by_what_runs_into_it() {
    for (rise, has_body) in [(2.0, true), (-2.0, true), (0.0, false)] {
        let mut rig = Rig::default();
        let lift = rig.block([0.0, -0.5, 0.0], [2.0, 1.0, 2.0]);
        if has_body {
            rig.body(lift).kinematic = true;
        }
        let hero = hero_at(&mut rig, [0.0; 3]);
        let slide =
            |rig: &mut Rig| rig.transform(lift).translation += Vec3::new(2.0, rise, 0.0) * DT;
        assert_eq!(march(&mut rig, hero, Vec3::ZERO, 120, slide), 120);
        assert_near(rig.position(hero), [4.0, rise * 2.0, 0.0], 0.05);
    }
    let mut rig = Rig::floored();
    let (hero, door) = (hero_at(&mut rig, [0.0; 3]), rig.cube([-1.0, 1.0, 0.0]));
    rig.body(door).kinematic = true;
    let slide = |rig: &mut Rig| rig.transform(door).translation.x += DT;
    march(&mut rig, hero, Vec3::ZERO, 120, slide);
    assert_near(rig.position(hero), [1.8, 0.0, 0.0], 0.07);
}

#[test]
fn it_keeps_its_place_on_a_fast_lift_whichever_moves_first() {
    #[derive(Clone, Copy, Debug, PartialEq)]
    enum When {
        BeforeWalk,
        AfterWalk,
        InUpdate,
    }
    let speeds = [Vec3::Y, Vec3::NEG_Y, Vec3::X, Vec3::new(-1.0, 1.0, 1.0)].map(|it| it * 8.0);
    for speed in speeds {
        for when in [When::BeforeWalk, When::AfterWalk, When::InUpdate] {
            for has_body in [true, false] {
                let mut rig = Rig::default();
                let lift = rig.block([0.0, -0.5, 0.0], [4.0, 1.0, 4.0]);
                if has_body {
                    rig.body(lift).kinematic = true;
                }
                // They stand closer than the lift moves in a step.
                let places = [[0.0; 3], [0.65, 0.0, 0.0]];
                let riders = places.map(|at| hero_at(&mut rig, at));
                let slide = |rig: &mut Rig, now: When| {
                    if now == when {
                        rig.transform(lift).translation += speed * DT;
                    }
                };
                for frame in 0..30 {
                    rig.step(|rig| {
                        slide(rig, When::BeforeWalk);
                        for rider in riders {
                            assert!(rig.walk(rider, Vec3::NEG_Y * DT).grounded);
                        }
                        slide(rig, When::AfterWalk);
                    });
                    // Between two steps, the picture must be right too.
                    rig.show((frame % 3) as f32 / 3.0);
                    rig.update(|rig| slide(rig, When::InUpdate));
                    let floor = rig.position(lift) + Vec3::Y * 0.5;
                    for (rider, place) in riders.into_iter().zip(places) {
                        let off = rig.position(rider) - floor - Vec3::from(place);
                        assert!(
                            off.length() < 2e-3,
                            "{speed} {when:?} {has_body} {frame}: {off}"
                        );
                    }
                }
            }
        }
    }
}

#[test]
fn it_rides_a_body_that_physics_moves_and_a_wall_sweeps_it_off() {
    let mut rig = Rig::default();
    let raft = rig.block([0.0, -0.5, 0.0], [8.0, 1.0, 4.0]);
    let body = rig.body(raft);
    (body.gravity_scale, body.lock_rotation) = (0.0, true);
    rig.block([4.5, 1.5, 0.0], [1.0, 2.0, 9.0]);
    let hero = hero_at(&mut rig, [0.0; 3]);
    for _ in 0..40 {
        rig.play_with(1, |rig| {
            rig.push(raft, Push::Velocity(Vec3::X * 8.0));
            rig.walk(hero, Vec3::NEG_Y * DT);
        });
        let floor = rig.position(raft) + Vec3::Y * 0.5;
        let expected = floor.with_x(floor.x.min(3.7));
        assert_near(rig.position(hero), expected.into(), 0.02);
    }
}
