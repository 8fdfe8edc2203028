use std::f32::consts::TAU;

use tenon_kit::prelude::*;
use tenon_kit::{Ease, Tween};

use crate::TestWorld;

#[derive(Event)]
struct Rang {
    times: u32,
}

#[derive(ComponentPlugin)]
#[plugin(expose_all)]
struct Gauge {
    score: u64,
    level: u8,
    tint: Color,
    needles: Vec<(f32, Vec2)>,
    rings: u32,
}

impl ScenePlugin for Gauge {
    fn on_update(&mut self, cx: &mut Context, _: f32) {
        self.rings += cx.events::<Rang>().map(|it| it.times).sum::<u32>();
    }
}

#[actions]
impl Gauge {
    fn go_home(&mut self, cx: &mut Context) {
        cx.set_position(cx.entity(), Vec3::ZERO);
    }

    fn halt(&mut self, cx: &mut Context) {
        cx.cancel_tweens(cx.entity());
        cx.tween(cx.entity(), Tween::new().move_by(Vec3::Z, 0.5));
    }
}

fn started(tween: Tween) -> (TestWorld, Entity) {
    let mut world = TestWorld::new();
    let needles = vec![(0.0, Vec2::ONE); 2];
    let gauge = world.spawn(
        "G",
        (
            Gauge {
                needles,
                ..Gauge::default()
            },
            Light::default(),
        ),
    );
    world.run(|cx| cx.tween(gauge, tween));
    (world, gauge)
}

#[track_caller]
fn assert_at(world: &TestWorld, entity: Entity, expected: Vec3) {
    let position = world.position(entity);
    assert!(position.abs_diff_eq(expected, 1e-4), "{position}");
}

#[test]
fn steps_follow_one_another_and_end_exactly() {
    let goal = vec3(0.1, 0.2, 0.3);
    let tween = Tween::new()
        .move_to(Vec3::X, 0.5)
        .ease(Ease::InQuad)
        .and()
        .scale_to(goal, 0.1);
    let (mut world, gauge) = started(tween.wait(0.25).move_to(goal, 0.25).destroy());
    world.step(15);
    assert_at(&world, gauge, Vec3::X * 0.25);
    assert_eq!(world.transform(gauge).scale, goal);
    world.run(|cx| cx.transform_of_mut(gauge).scale = Vec3::ONE);
    world.step(30);
    assert_at(&world, gauge, Vec3::X);
    assert_eq!(world.transform(gauge).scale, Vec3::ONE);
    assert_eq!(world.step_until(99, |world| !world.exists(gauge)), 15);
}

#[test]
fn every_kind_of_number_is_eased() {
    let tween = (Tween::new().to("Gauge.score", 4_000_000_001_u32, 1.0))
        .and()
        .to("Gauge.level", 255, 1.0)
        .ease(Ease::OutBack)
        .and()
        .to("Gauge.tint", Color::RED, 1.0)
        .and()
        .by("Gauge.needles[1].1.y", 2.0, 1.0)
        .and()
        .to("Light.range", 0.0, 1.0)
        .and()
        .to("Material.color.a", 0.0, 1.0)
        .and()
        .to("Transform.scale.y", 3.0, 1.0)
        .and()
        .rotate_by(Vec3::Y, 1.5 * TAU, 1.0);
    let (mut world, gauge) = started(
        tween
            .color_to(Color::BLUE, 0.1)
            .and()
            .rotate_to(Quat::IDENTITY, 0.1),
    );
    world.step(30);
    assert_eq!(world.get::<Gauge>(gauge).level, 255);
    assert!((world.get::<Gauge>(gauge).needles[1].1.y - 2.0).abs() < 1e-5);
    assert!((world.builtin::<Material>(gauge).color.a - 0.5).abs() < 1e-5);
    assert!(world.transform(gauge).forward().abs_diff_eq(Vec3::X, 1e-5));
    world.step(36);
    let values = world.get::<Gauge>(gauge);
    assert_eq!((values.score, values.tint), (4_000_000_001, Color::RED));
    assert_eq!(values.needles, [(0.0, Vec2::ONE), (0.0, vec2(1.0, 3.0))]);
    assert_eq!(
        world.builtin::<Light>(gauge),
        Light {
            range: 0.0,
            ..Light::default()
        }
    );
    assert_eq!(world.builtin::<Material>(gauge).color, Color::BLUE);
    let scale = vec3(1.0, 3.0, 1.0);
    assert_eq!(
        world.transform(gauge),
        Transform {
            scale,
            ..Transform::IDENTITY
        }
    );
}

#[test]
fn a_loop_keeps_time_at_any_frame_rate() {
    let lap = Tween::new()
        .by("Transform.translation.x", 1.0, 0.03)
        .send(Rang { times: 2 });
    let mut random = fastrand::Rng::with_seed(1);
    let ((mut world, gauge), mut seconds) = (started(lap.clone().forever()), 0.0);
    for _ in 0..200 {
        let dt = random.f32() / 10.0;
        seconds += f64::from(dt);
        world.frame(dt);
        let laps = seconds / f64::from(0.03_f32);
        assert!((f64::from(world.position(gauge).x) - laps).abs() < 1e-3);
        assert_eq!(world.get::<Gauge>(gauge).rings, 2 * laps as u32);
    }
    for times in [0, 3] {
        let (mut world, gauge) = started(lap.clone().times(times));
        world.step(60);
        assert_at(&world, gauge, Vec3::X * times as f32);
    }
}

#[test]
fn an_action_runs_between_its_steps_and_can_cancel_them() {
    let there = Tween::new().move_by(Vec3::X, 0.01);
    let (mut world, gauge) = started(there.clone().action("Gauge.go_home").move_by(Vec3::Y, 0.0));
    world.step(1);
    assert_at(&world, gauge, Vec3::Y);
    let (mut world, gauge) = started(there.action("Gauge.halt").destroy());
    world.step(31);
    assert_at(&world, gauge, vec3(1.0, 0.0, 1.0));
}

#[test]
fn it_waits_while_disabled_or_paused_and_ends_with_its_owner_or_scene() {
    let (mut world, gauge) = started(Tween::new().move_by(Vec3::X, 1.0));
    let other = world.spawn("Other", ());
    let on_other = Tween::new().on(other).move_by(Vec3::Y, 1.0).in_real_time();
    let id = world.run(|cx| cx.tween(gauge, on_other.clone()));
    world.run(|cx| cx.set_enabled(gauge, false));
    world.step(30);
    world.run(|cx| (cx.set_enabled(gauge, true), cx.set_time_scale(0.0)));
    world.step(30);
    assert_at(&world, gauge, Vec3::ZERO);
    assert_at(&world, other, Vec3::Y / 2.0);
    assert!(world.run(|cx| cx.is_tweening(id)));
    world.run(|cx| cx.destroy(gauge));
    // This one takes the owner's slot.
    let heir = world.spawn("Heir", ());
    let cancelled = world.run(|cx| cx.tween(heir, on_other.clone()));
    world.run(|cx| (cx.cancel_tween(cancelled), cx.set_time_scale(1.0)));
    world.step(30);
    assert_at(&world, heir, Vec3::ZERO);
    assert_at(&world, other, Vec3::Y / 2.0);
    let last = world.run(|cx| cx.tween(heir, on_other));
    world.run(|cx| cx.reload_scene()).unwrap();
    world.step(1);
    assert!(world.run(|cx| ![id, cancelled, last].iter().any(|&it| cx.is_tweening(it))));
}

#[test]
fn a_component_that_is_removed_stays_removed() {
    let parts = Tween::new()
        .to("Gauge.level", 9, 1.0)
        .and()
        .to("Gauge.tint.r", 0.0, 1.0);
    let (mut world, gauge) = started(parts.and().to("Light.range", 1.0, 1.0).forever());
    world.step(2);
    world.run(|cx| (cx.remove::<Gauge>(gauge), cx.remove_builtin::<Light>(gauge)));
    world.step(90);
    assert!(!world.has::<Gauge>(gauge) && world.run(|cx| cx.builtin::<Light>(gauge)).is_none());
}

#[test]
fn a_lift_carries_its_rider() {
    let mut world = TestWorld::new();
    let kinematic = RigidBody {
        kinematic: true,
        ..RigidBody::default()
    };
    let lift = world.spawn("Lift", (kinematic, Collider::default()));
    let above = Transform::from_translation(Vec3::Y);
    let crate_ = world.spawn("Crate", (above, RigidBody::default(), Collider::default()));
    world.run(|cx| {
        cx.tween(
            lift,
            Tween::new()
                .move_by(vec3(1.0, 2.0, 0.0), 3.0)
                .ease(Ease::InOutSine),
        )
    });
    world.step(200);
    assert!(
        world
            .position(crate_)
            .abs_diff_eq(vec3(1.0, 3.0, 0.0), 0.05)
    );
}

#[test]
fn mistakes_are_named() {
    let new = Tween::new;
    for (tween, message) in [
        (new().to("level", 1, 1.0), "write it as `Type.field`"),
        (
            new().to("Guage.level", 1, 1.0),
            "there is no component `Guage`",
        ),
        (new().to("Gauge.lvl", 1, 1.0), "score, level"),
        (new().to("Light.shadows", 1, 1.0), "it is bool"),
        (
            new().to("Gauge.tint", Vec3::X, 1.0),
            "takes 4 numbers, and was given 3",
        ),
        (new().to("Transform.rotation.x", 1, 1.0), "eased whole"),
        (new().move_to(Vec3::NAN, 1.0), "not finite"),
        (new().rotate_to(Quat::from_array([0.0; 4]), 1.0), "length 1"),
        (new().wait(-1.0), "cannot take -1 seconds"),
        (
            new().wait(1.0).and().move_by(Vec3::X, 1.0),
            "between two changes",
        ),
        (new().action("Gauge.fly"), "there is no action `Gauge.fly`"),
        (
            new().send(Rang { times: 1 }).forever(),
            "must take some time",
        ),
        (
            (0..1025).fold(new(), |it, _| it.wait(1.0)),
            "at most 1024 steps",
        ),
        (new().wait(1e-9).forever(), "more than 1000000 steps"),
    ] {
        let panic = std::panic::catch_unwind(|| started(tween).0.step(1)).unwrap_err();
        let text = panic.downcast_ref::<String>().unwrap();
        assert!(text.contains(message), "{text}");
    }
}
