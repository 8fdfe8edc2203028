//! Skies, fog, bloom, occlusion, tone mapping and lamps' shadows.

use glam::{Vec3, vec3};
use image::{Rgb, Rgb32FImage};
use tenon_schema::{
    Bloom, Camera, Color, Environment, Fog, Light, LightKind, Material, Occlusion, Primitive,
    Rendering, ToneMapping,
};
use tenon_stage::View;

use crate::set::*;
use crate::{above, front};

/// An evening sky, with a bright sun to the left of -Z.
fn write_sky(set: &Set) {
    let image = Rgb32FImage::from_fn(256, 128, |x, y| {
        let (height, sun) = (
            1.0 - y as f32 / 64.0,
            (x as f32 - 105.0).hypot(y as f32 - 52.0),
        );
        let stripe = if x / 16 % 2 == 0 { 0.12 } else { 0.05 };
        Rgb(match (sun < 3.0, height > 0.0) {
            (true, _) => [90.0, 60.0, 30.0],
            (_, true) => vec3(1.0, 0.5, 0.25)
                .lerp(vec3(0.1, 0.25, 0.8), height.sqrt())
                .into(),
            _ => [stripe, stripe, 0.04],
        })
    });
    let mut file = std::io::Cursor::new(Vec::new());
    image.write_to(&mut file, image::ImageFormat::Hdr).unwrap();
    set.write("assets/sky.hdr", file.get_ref());
}

#[test]
fn a_panorama_is_the_backdrop_the_light_and_the_reflections() {
    let mut set = Set::new();
    write_sky(&set);
    set.light(
        Light {
            intensity: 0.0,
            ..Light::default()
        },
        Vec3::Y,
    );
    for index in 0..10 {
        let (column, metallic) = ((index % 5) as f32, (index / 5) as f32);
        let ball = set.shape(
            Primitive::Sphere,
            vec3(column * 1.15 - 2.3, metallic * 1.15 - 0.6, 0.0),
            Color::WHITE,
        );
        set.edit(ball, |it: &mut Material| {
            (it.metallic, it.roughness) = (metallic, column / 4.0)
        });
    }
    set.camera(Vec3::Z * 4.5, Vec3::ZERO, Camera::default());
    let environment = set.add(
        Vec3::ZERO,
        Environment {
            sky: "assets/sky.hdr".into(),
            ..Environment::default()
        },
    );
    set.assert_game_looks_like("panorama");

    let towards_sun = vec3(-0.51, 0.29, -0.81);
    let view = View::looking_at(Vec3::Y * 9.0, Vec3::Y * 9.0 + towards_sun, 1.0);
    assert!(brightness(set.shot(&view).at(Vec3::Y * 9.0 + towards_sun)) > 235);
    set.edit(environment, |it: &mut Environment| {
        it.sky_rotation_degrees = 90.0
    });
    assert!(brightness(set.shot(&view).at(Vec3::Y * 9.0 + towards_sun)) < 200);
}

#[test]
fn a_plain_environment_changes_nothing_and_each_curve_is_its_own() {
    let mut set = Set::new();
    let cube = set.shape(Primitive::Cube, Vec3::ZERO, Color::WHITE);
    let before = set.shot(&front()).image;
    let environment = set.add(Vec3::ZERO, Environment::default());
    let after = set.shot(&front()).image;
    before
        .pixels()
        .zip(after.pixels())
        .for_each(|(a, b)| assert_near(*a, b.0));

    set.put(
        cube,
        Material {
            emissive: Color::WHITE,
            metallic: 1.0,
            ..Color::BLACK.into()
        },
    );
    for (curve, grey) in [
        (ToneMapping::Neutral, 240),
        (ToneMapping::Filmic, 220),
        (ToneMapping::Reinhard, 188),
        (ToneMapping::Clamp, 255),
    ] {
        set.edit(environment, |it: &mut Environment| it.tone_mapping = curve);
        assert_near(set.shot(&front()).at(Vec3::ZERO), [grey, grey, grey, 255]);
    }
}

#[test]
fn fog_hides_half_at_its_distance() {
    let mut set = Set::new();
    let cube = set.shape(Primitive::Cube, Vec3::ZERO, Color::WHITE);
    set.put(cube, unlit(Color::RED));
    let fog = Some(Fog {
        color: Color::BLUE,
        distance: 1.5,
        ..Fog::default()
    });
    set.add(
        Vec3::ZERO,
        Environment {
            fog,
            tone_mapping: ToneMapping::Clamp,
            ..Environment::default()
        },
    );
    assert_near(set.shot(&front()).at(Vec3::ZERO), [188, 0, 188, 255]);
}

#[test]
fn bright_things_glow_and_corners_darken() {
    let mut set = Set::new();
    set.floor();
    set.light(
        Light {
            kind: LightKind::Directional,
            intensity: 0.1,
            shadows: false,
            ..Light::default()
        },
        vec3(1.0, 3.0, 2.0),
    );
    for row in 0..6 {
        for x in [-2.0, 2.0] {
            set.shape(
                Primitive::Cube,
                vec3(x, 0.5, 2.0 - 1.5 * row as f32),
                Color::WHITE,
            );
        }
    }
    let lamp = set.shape(Primitive::Sphere, vec3(0.0, 1.5, 0.0), Color::BLACK);
    set.edit(lamp, |it: &mut Material| {
        it.emissive = Color::rgb(12.0, 4.0, 1.0)
    });
    set.camera(vec3(0.8, 2.5, 6.5), Vec3::Y * 0.5, Camera::default());
    let view = set.stage().game_view(1.5);
    let [beside, corner, open] = [
        vec3(0.75, 1.5, 0.0),
        vec3(2.0, 0.0, 2.58),
        vec3(0.0, 0.0, 3.2),
    ];
    let plain = set.shot(&view);

    let environment = set.add(
        Vec3::ZERO,
        Environment {
            occlusion: Some(Occlusion::default()),
            ..Environment::default()
        },
    );
    let occluded = set.shot(&view);
    assert!(brightness(occluded.at(corner)) + 12 < brightness(plain.at(corner)));
    assert_near(occluded.at(open), plain.at(open).0);
    set.edit(environment, |it: &mut Environment| {
        it.bloom = Some(Bloom::default())
    });
    assert!(set.shot(&view).at(beside)[0] > plain.at(beside)[0] + 30);
    set.edit(environment, |it: &mut Environment| {
        it.fog = Some(Fog {
            distance: 20.0,
            falloff: 3.0,
            color: Color::rgb(0.2, 0.25, 0.35),
            ..Fog::default()
        })
    });
    set.assert_game_looks_like("environment");
}

#[test]
fn lamps_cast_shadows_if_they_are_asked_to() {
    let mut set = Set::new();
    set.floor();
    let dark = Camera {
        ambient: 0.05,
        sky: Color::BLACK,
        horizon: Color::rgb(0.02, 0.02, 0.04),
        ..Camera::default()
    };
    set.camera(vec3(0.0, 6.0, 7.0), Vec3::ZERO, dark);
    let around = [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z];
    let cubes = around.map(|it| set.shape(Primitive::Cube, it * 1.5 + Vec3::Y * 0.5, Color::WHITE));
    let bulb = set.light(
        Light {
            color: Color::rgb(1.0, 0.7, 0.4),
            intensity: 2.0,
            ..Light::default()
        },
        Vec3::Y * 1.6,
    );
    let lit = |set: &mut Set| {
        let picture = set.shot(&above());
        around.map(|it| brightness(picture.at(it * 3.0)) > 50)
    };
    assert_eq!(lit(&mut set), [true; 4]);
    set.edit(bulb, |it: &mut Light| it.lamp_shadows = true);
    set.put(
        cubes[0],
        Rendering {
            casts_shadow: false,
            ..Rendering::default()
        },
    );
    assert_eq!(lit(&mut set), [true, false, false, false]);
    let spot = Light {
        kind: LightKind::Spot,
        color: Color::rgb(0.2, 0.4, 1.0),
        intensity: 8.0,
        range: 20.0,
        lamp_shadows: true,
        ..Light::default()
    };
    set.light(spot, vec3(4.0, 4.0, 3.0));
    set.assert_game_looks_like("lamp-shadows");
}
