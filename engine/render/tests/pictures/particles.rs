//! Particles.

use glam::{Vec3, uvec2, vec3};
use tenon_render::Options;
use tenon_schema::{
    Bloom, Burst, Camera, Color, Curve, EmitterShape, Environment, Gradient, Particles,
};
use tenon_stage::View;

use crate::set::*;

fn play(set: &mut Set, frames: u32) {
    (0..frames).for_each(|_| set.world.advance_effects(1.0 / 64.0));
}

fn is_red(picture: &Picture, at: Vec3) -> bool {
    picture.at(at)[0] > 200 && picture.at(at)[2] < 120
}

#[test]
fn a_particle_follows_its_path_stays_behind_its_emitter_and_ends() {
    let (mut set, view) = (Set::new(), View::looking_at(Vec3::Z * 8.0, Vec3::ZERO, 1.0));
    let one = Particles {
        emitting: false,
        requested: 1,
        variation: 0.0,
        spread_degrees: 0.0,
        speed: 2.0,
        gravity: Vec3::X * 2.0,
        size: 1.0,
        color: Color::RED,
        color_over_life: Gradient::constant(Color::WHITE),
        ..Particles::default()
    };
    let emitter = set.add(Vec3::ZERO, one);
    play(&mut set, 1);
    set.transform(emitter, |it| it.translation.y = -3.0);
    play(&mut set, 64);
    let (picture, place) = (set.shot(&view), vec3(1.0, 2.0, 0.0));
    assert!(is_red(&picture, place) && !is_red(&picture, Vec3::ZERO));
    set.edit(emitter, |it: &mut Particles| it.attached = true);
    assert!(is_red(&set.shot(&view), place - Vec3::Y * 3.0));
    play(&mut set, 33);
    assert!(set.stage().emitters(&view.frustum(), None).is_empty());

    set.edit(emitter, |it: &mut Particles| {
        it.bursts = vec![Burst {
            seconds: 0.0,
            count: 1,
        }]
    });
    let preview = Options {
        selected: &[emitter],
        effect_preview: Some(1.0),
        ..Options::default()
    };
    assert!(is_red(&set.picture(&view, &preview), place - Vec3::Y * 3.0));
}

#[test]
fn fire_sparks_and_a_flipbook_look_right() {
    let mut set = Set::new();
    set.floor();
    set.save("assets/a.png", &quarters());
    let night = Camera {
        sky: Color::BLACK,
        horizon: Color::rgb(0.03, 0.04, 0.08),
        ground: Color::BLACK,
        ..Camera::default()
    };
    set.camera(vec3(0.0, 2.5, 7.0), Vec3::Y * 1.4, night);
    set.light(
        tenon_schema::Light {
            intensity: 0.4,
            ..Default::default()
        },
        Vec3::Y * 3.0,
    );
    set.add(
        Vec3::ZERO,
        Environment {
            bloom: Some(Bloom::default()),
            ..Environment::default()
        },
    );
    let cooling = Gradient::linear([
        (0.0, Color::rgb(1.0, 0.6, 0.2)),
        (0.4, Color::rgb(1.0, 0.15, 0.02)),
        (
            1.0,
            Color {
                a: 0.0,
                ..Color::RED
            },
        ),
    ]);
    let fire = Particles {
        rate: 200.0,
        shape: EmitterShape::Sphere,
        shape_size: vec3(1.0, 0.0, 1.0),
        spread_degrees: 10.0,
        speed: 1.8,
        turbulence: 0.3,
        size: 0.5,
        size_over_life: Curve::linear([(0.0, 1.0), (1.0, 0.2)]),
        color_over_life: cooling.clone(),
        additive: true,
        ..Particles::default()
    };
    set.add(vec3(-3.0, 0.2, 0.0), fire);
    let sparks = Particles {
        rate: 0.0,
        bursts: vec![Burst {
            seconds: 1.0,
            count: 80,
        }],
        duration: 3.0,
        spread_degrees: 360.0,
        speed: 5.0,
        drag: 2.0,
        gravity: Vec3::NEG_Y * 3.0,
        size: 0.07,
        trail: 0.3,
        color: Color::rgb(6.0, 6.0, 6.0),
        color_over_life: cooling,
        additive: true,
        ..Particles::default()
    };
    set.add(vec3(0.0, 2.4, 0.0), sparks);
    let squares = Particles {
        rate: 20.0,
        shape: EmitterShape::Ring,
        image: "assets/a.png".into(),
        grid: uvec2(2, 2),
        spin_degrees: 90.0,
        ..Particles::default()
    };
    set.add(vec3(3.0, 0.2, 0.0), squares);
    play(&mut set, 96);
    set.assert_game_looks_like("particles");
}
