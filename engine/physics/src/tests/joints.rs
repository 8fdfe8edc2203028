use tenon_schema::glam::vec2;

use super::*;

impl Rig {
    /// A cube that a joint holds to the world, at a point in its own space.
    fn held(&mut self, at: [f32; 3], kind: JointKind, anchor: [f32; 3]) -> Slot {
        let cube = self.cube(at);
        self.joints.insert(
            cube,
            Joint {
                anchor: anchor.into(),
                ..kind.into()
            },
        );
        cube
    }

    fn joint(&mut self, slot: Slot) -> &mut Joint {
        self.joints.get_mut(&slot).unwrap()
    }
}

fn hinge(limits: [f32; 2]) -> Hinge {
    Hinge {
        axis: Vec3::Z,
        limits: Some(limits.into()),
        ..Hinge::default()
    }
}

#[test]
fn each_kind_allows_its_own_motion() {
    let mut rig = Rig::default();
    let fixed = rig.held([0.0; 3], JointKind::Fixed, [-2.0, 0.0, 0.0]);
    // The limits may be written in either order.
    let trapdoor = rig.held(
        [2.0, 0.0, 5.0],
        JointKind::Hinge(hinge([10.0, -30.0])),
        [-2.0, 0.0, 0.0],
    );
    let ball = rig.held([0.0, 0.0, 12.0], JointKind::Ball, [1.2, 0.0, -1.6]);
    rig.body(ball).linear_damping = 3.0;
    let slope = Slider {
        axis: Vec3::new(3.0, 4.0, 0.0),
        limits: Some(vec2(-5.0, 0.0)),
        ..Slider::default()
    };
    let slider = rig.held([0.0, 0.0, 20.0], JointKind::Slider(slope), [0.0; 3]);
    let (spring, hook) = (
        rig.held(
            [0.0, 0.0, 30.0],
            JointKind::Spring(Spring::default()),
            [0.0; 3],
        ),
        rig.spawn([0.0, 2.0, 30.0]),
    );
    rig.joint(spring).other = rig.entity(hook).into();
    rig.play(600);
    assert_near(rig.position(fixed), [0.0; 3], 0.01);
    assert_near(rig.position(trapdoor), [3.0_f32.sqrt(), -1.0, 5.0], 0.02);
    assert_near(rig.position(ball), [1.2, -2.0, 10.4], 0.05);
    assert_near(rig.position(slider), [-3.0, -4.0, 20.0], 0.02);
    assert_near(rig.position(spring), [0.0, -0.0981, 30.0], 0.005);
}

#[test]
fn a_motor_has_its_speed_and_no_more_than_its_force() {
    let mut rig = Rig::default();
    let motor = Hinge {
        motor_speed: 90.0,
        motor_torque: 50.0,
        ..Hinge::default()
    };
    let wheel = rig.held([0.0; 3], JointKind::Hinge(motor), [0.0; 3]);
    let lifts = [(5.0, 12.0), (10.0, 8.0)].map(|(x, motor_force)| {
        let lift = Slider {
            axis: Vec3::Y,
            limits: None,
            motor_speed: 1.0,
            motor_force,
        };
        rig.held([x, 0.0, 0.0], JointKind::Slider(lift), [0.0; 3])
    });
    rig.play(60);
    assert_near(
        rig.motion(wheel).spin,
        [0.0, 90.0_f32.to_radians(), 0.0],
        0.01,
    );
    assert_near(rig.motion(lifts[0]).velocity, [0.0, 1.0, 0.0], 0.01);
    assert_near(rig.motion(lifts[1]).velocity, [0.0, -1.81, 0.0], 0.01);
}

#[test]
fn its_zero_outlasts_new_settings_sleep_and_being_disabled() {
    let mut rig = Rig::default();
    let door = rig.held(
        [2.0, 0.0, 0.0],
        JointKind::Hinge(hinge([-30.0, 0.0])),
        [-2.0, 0.0, 0.0],
    );
    rig.play(400);
    for is_disabled in [true, false] {
        rig.space.set_disabled(door, is_disabled);
        rig.play(400);
    }
    assert_near(rig.position(door), [3.0_f32.sqrt(), -1.0, 0.0], 0.02);
    rig.joint(door).kind = JointKind::Hinge(Hinge {
        motor_speed: 60.0,
        motor_torque: 99.0,
        ..hinge([-30.0, 0.0])
    });
    rig.play(60);
    assert_near(rig.position(door), [2.0, 0.0, 0.0], 0.02);
}

#[test]
fn a_chain_follows_its_holder_and_falls_when_that_goes() {
    let mut rig = Rig::default();
    let holder = rig.cube([0.0; 3]);
    rig.body(holder).kinematic = true;
    let mut above = holder;
    // Each link's joint is on a child, and its cube overlaps the one above.
    for link in 1..=3 {
        let (cube, child) = (
            rig.cube([0.0, link as f32 * -0.8, 0.0]),
            rig.spawn([0.0, 0.4, 0.0]),
        );
        rig.adopt(cube, child);
        rig.joints.insert(
            child,
            Joint {
                other: rig.entity(above).into(),
                ..Joint::default()
            },
        );
        above = child;
    }
    rig.play_with(60, |rig| rig.transform(holder).translation.x += 0.05);
    let mut copy = rig.clone();
    for rig in [&mut rig, &mut copy] {
        rig.play(120);
        assert_near(rig.position(above), [3.0, -2.0, 0.0], 0.03);
        rig.destroy(holder);
        rig.play(60);
    }
    assert!(rig.position(above).y < -6.0);
    assert_eq!(rig.space.transforms(), copy.space.transforms());
}

#[test]
fn bad_joints_are_named_or_harmless() {
    let mut rig = Rig::default();
    let (bare, own) = (
        rig.spawn([0.0; 3]),
        rig.held([0.0; 3], JointKind::Ball, [0.0; 3]),
    );
    rig.joints.insert(bare, Joint::default());
    rig.joint(own).other = rig.entity(own).into();
    let mut wild = Vec::new();
    for (number, x) in [f32::NAN, f32::INFINITY, -1e30, 0.0].into_iter().zip(1..) {
        let (axis, limits) = (Vec3::splat(number), Some(vec2(number, 1.0)));
        for (kind, z) in [
            JointKind::Hinge(Hinge {
                axis,
                limits,
                motor_speed: number,
                motor_torque: number,
            }),
            JointKind::Slider(Slider {
                axis,
                limits,
                motor_speed: number,
                motor_force: number,
            }),
            JointKind::Spring(Spring {
                length: Some(number),
                stiffness: number,
                damping: number,
            }),
        ]
        .into_iter()
        .zip(0..)
        {
            wild.push(rig.held([x as f32 * 50.0, 0.0, z as f32 * 50.0], kind, [number; 3]));
        }
    }
    rig.play(30);
    assert!(wild.into_iter().all(|it| rig.position(it).is_finite()));
    let problems = rig.physics.take_problems();
    assert!(problems[0].1.contains("no RigidBody") && problems[1].1.contains("one body"));

    rig.joints = (0..=50_000).map(|slot| (slot, Joint::default())).collect();
    assert_eq!(rig.simulate(), Err(PhysicsOverload::TooManyJoints));
}
