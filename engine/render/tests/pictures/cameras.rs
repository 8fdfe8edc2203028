//! Layers, stacked cameras and cameras' textures.

use glam::{Vec2, Vec3, uvec2, vec2, vec3};
use tenon_schema::{
    Anchor, Camera, CameraRole, Color, Material, Primitive, Rendering, Widget, WidgetKind,
};

use crate::set::*;

fn on_layer(layer: u8) -> Rendering {
    Rendering {
        layer,
        ..Rendering::default()
    }
}

#[test]
fn a_stacked_camera_draws_its_layer_over_the_main_one() {
    let mut set = Set::new();
    let [wall, weapon] = [0.0, -3.0].map(|z| set.shape(Primitive::Cube, Vec3::Z * z, Color::WHITE));
    set.put(wall, unlit(Color::RED));
    set.put(weapon, unlit(Color::GREEN));
    set.put(weapon, on_layer(1));
    let main = set.camera(
        Vec3::Z * 2.0,
        Vec3::ZERO,
        Camera {
            layers: vec![0],
            ..Camera::default()
        },
    );
    let stacked = Camera {
        role: CameraRole::Stacked,
        priority: 9,
        layers: vec![1],
        transparent: true,
        ..Camera::default()
    };
    let stacked = set.camera(Vec3::Z * 2.0, Vec3::ZERO, stacked);
    assert_eq!(set.stage().game_camera(), Some(main));
    let view = set.stage().game_view(1.0);
    let picture = set.shot(&view);
    assert_near(picture.at(Vec3::ZERO), GREEN);
    assert_near(picture.at(Vec3::X * 0.5), RED);

    for (camera, x) in [(main, 0.0), (stacked, 0.5)] {
        set.edit(camera, |it: &mut Camera| {
            (it.screen_corner, it.screen_size) = (Vec2::X * x, vec2(0.5, 1.0))
        });
    }
    let image = set.shot(&view).image;
    for (x, color) in [(40, RED), (120, GREEN), (158, [0, 0, 0, 255])] {
        assert_near(image[(x, 80)], color);
    }
}

#[test]
fn a_cameras_texture_shows_on_a_mesh_and_in_a_widget() {
    let mut set = Set::new();
    set.floor();
    for (primitive, x, color) in [
        (Primitive::Cone, -1.5, Color::RED),
        (Primitive::Sphere, 0.0, Color::GREEN),
    ] {
        set.shape(primitive, vec3(x, 0.5, 1.0), color);
    }
    let from_above = Camera {
        role: CameraRole::Texture,
        resolution: uvec2(128, 128),
        orthographic: true,
        orthographic_height: 6.0,
        ..Camera::default()
    };
    let camera = set
        .camera(vec3(0.0, 9.0, 0.01), Vec3::ZERO, from_above)
        .into();
    let screen = set.shape(Primitive::Cube, vec3(2.0, 1.0, -1.0), Color::WHITE);
    set.transform(screen, |it| it.scale = vec3(2.0, 2.0, 0.2));
    set.put(
        screen,
        Material {
            camera,
            ..unlit(Color::WHITE)
        },
    );
    set.add(
        Vec3::ZERO,
        Widget {
            kind: WidgetKind::Image,
            camera,
            color: Color::WHITE,
            anchor: Anchor::TopLeft,
            offset: Vec2::splat(20.0),
            size: Vec2::splat(220.0),
            corner_radius: 110.0,
            ..Widget::default()
        },
    );
    set.camera(vec3(0.0, 2.5, 6.0), Vec3::Y * 0.6, Camera::default());
    let corner = Camera {
        role: CameraRole::Stacked,
        screen_corner: vec2(0.7, 0.65),
        screen_size: vec2(0.28, 0.32),
        ..Camera::default()
    };
    set.camera(vec3(-4.0, 1.0, 3.0), Vec3::ZERO, corner);
    // The camera sees its own screen, which takes two pictures to show itself.
    let view = set.stage().game_view(1.0);
    set.shot(&view);
    set.assert_game_looks_like("cameras");
}
