//! Draws small worlds on a real adapter and checks the pixels.

mod set;
mod widgets;

use std::sync::Arc;

use glam::{Quat, Vec2, Vec3};
use image::{Rgba, RgbaImage};
use set::{Set, assert_like_reference, assert_near, brightness, headless};
use tenon_assets::{
    MeshData, Model, Surface, Texture, TextureMap, TextureMaps, Vertex, primitive_mesh,
};
use tenon_render::{Quality, RenderError, RenderOptions, Renderer};
use tenon_schema::{Camera, Color, Light, LightKind, Material, Primitive};
use tenon_stage::{CameraView, Lens, Stage};

fn front() -> CameraView {
    CameraView::looking_at(Vec3::Z * 2.0, Vec3::ZERO, 1.0)
}

fn above() -> CameraView {
    CameraView::looking_at(Vec3::Y * 8.0, Vec3::ZERO, 1.0)
}

fn map(image: &RgbaImage) -> Option<TextureMap> {
    let mut png = std::io::Cursor::new(Vec::new());
    image.write_to(&mut png, image::ImageFormat::Png).unwrap();
    Some(TextureMap::new(Arc::new(
        Texture::decode(png.get_ref()).unwrap(),
    )))
}

/// The middle pixel of a model seen from the front, under the default sun.
fn middle(mesh: Arc<MeshData>, surface: Surface) -> Rgba<u8> {
    let stage = Stage::of_model(Arc::new(Model::of_mesh(mesh, surface)));
    headless()
        .render(&stage, &front(), [16; 2], &RenderOptions::default())
        .unwrap()[(8, 8)]
}

fn unlit(color: Option<TextureMap>) -> Surface {
    Surface {
        unlit: true,
        maps: TextureMaps {
            color,
            ..TextureMaps::default()
        },
        ..Surface::default()
    }
}

#[test]
fn srgb_survives_the_trip_from_texture_to_picture() {
    let color = Rgba([200, 100, 30, 255]);
    assert_near(
        middle(
            primitive_mesh(Primitive::Cube),
            unlit(map(&RgbaImage::from_pixel(3, 5, color))),
        ),
        color.0,
    );
}

#[test]
fn mipmaps_average_in_linear_light() {
    let checks = RgbaImage::from_fn(256, 256, |x, y| {
        Rgba(if (x + y) % 2 == 0 {
            [255; 4]
        } else {
            [0, 0, 0, 255]
        })
    });
    assert_near(
        middle(primitive_mesh(Primitive::Cube), unlit(map(&checks))),
        [188, 188, 188, 255],
    );
}

#[test]
fn missing_normals_and_tangents_are_derived() {
    let cube = primitive_mesh(Primitive::Cube);
    let with = |change: fn(Vertex) -> Vertex| {
        Arc::new(
            MeshData::new(
                cube.vertices().iter().copied().map(change).collect(),
                cube.indices().to_vec(),
            )
            .unwrap(),
        )
    };
    let flat = middle(cube.clone(), Surface::default());
    assert_near(
        middle(
            with(|v| Vertex {
                normal: [0.0; 3],
                ..v
            }),
            Surface::default(),
        ),
        flat.0,
    );

    // The default sun is up and to the left.
    for (bump, lighter) in [
        ([128, 200, 230], true),
        ([128, 55, 230], false),
        ([55, 128, 230], true),
        ([200, 128, 230], false),
    ] {
        let normal = map(&RgbaImage::from_pixel(
            1,
            1,
            Rgba([bump[0], bump[1], bump[2], 255]),
        ));
        let surface = Surface {
            maps: TextureMaps {
                normal,
                ..TextureMaps::default()
            },
            ..Surface::default()
        };
        let derived = middle(cube.clone(), surface.clone());
        assert_eq!(brightness(derived) > brightness(flat), lighter, "{bump:?}");
        assert_near(
            middle(
                with(|v| Vertex {
                    tangent: [1.0, 0.0, 0.0, 1.0],
                    ..v
                }),
                surface,
            ),
            derived.0,
        );
    }
}

#[test]
fn a_mirrored_entity_is_not_inside_out() {
    let mut set = Set::new();
    let ball = set.shape(Primitive::Sphere, Vec3::ZERO, Color::RED);
    let before = set.picture(&front(), &RenderOptions::default());
    set.transform(ball, |t| t.scale.x = -1.0);
    assert_near(
        set.picture(&front(), &RenderOptions::default())
            .at(Vec3::Z * 0.5),
        before.at(Vec3::Z * 0.5).0,
    );
}

#[test]
fn the_sun_casts_shadows_from_out_of_view() {
    let mut set = Set::new();
    set.floor();
    set.shape(Primitive::Cube, Vec3::new(-20.0, 20.0, 0.0), Color::WHITE);
    let sun = Light {
        kind: LightKind::Directional,
        ..Light::default()
    };
    let light = set.light(sun.clone(), Vec3::new(-1.0, 1.0, 0.0));
    let picture = set.picture(&above(), &RenderOptions::default());
    assert!(brightness(picture.at(Vec3::ZERO)) + 40 < brightness(picture.at(Vec3::Z * 2.0)));

    set.put(
        light,
        Light {
            shadows: false,
            ..sun
        },
    );
    let plain = set.picture(&above(), &RenderOptions::default());
    assert_near(plain.at(Vec3::ZERO), picture.at(Vec3::Z * 2.0).0);
    // The lit floor does not shadow itself.
    assert_near(plain.at(Vec3::Z * 2.0), picture.at(Vec3::Z * 2.0).0);
}

#[test]
fn lamps_stop_at_their_range_and_their_cone() {
    for (kind, range) in [(LightKind::Point, 2.5), (LightKind::Spot, 10.0)] {
        let mut set = Set::new();
        set.floor();
        set.light(
            Light {
                kind,
                range,
                color: Color::RED,
                ..Light::default()
            },
            Vec3::Y * 2.0,
        );
        let picture = set.picture(&above(), &RenderOptions::default());
        let (lit, dark) = (picture.at(Vec3::ZERO), picture.at(Vec3::X * 2.0));
        assert!(
            lit[0] > lit[2] + 40 && dark[0] <= dark[2],
            "{kind:?}: {lit:?} {dark:?}"
        );
    }
}

#[test]
fn transparent_things_blend_from_far_to_near() {
    for (red_z, nearer) in [(-1.5, 1), (1.0, 0)] {
        let mut set = Set::new();
        set.shape(
            Primitive::Cube,
            Vec3::Z * red_z,
            Color::rgba(1.0, 0.0, 0.0, 0.6),
        );
        set.shape(
            Primitive::Cube,
            Vec3::Z * -0.2,
            Color::rgba(0.0, 1.0, 0.0, 0.6),
        );
        let pixel = set
            .picture(
                &front(),
                &RenderOptions {
                    sky: false,
                    ..RenderOptions::default()
                },
            )
            .at(Vec3::ZERO);
        assert!(
            pixel[nearer] > pixel[1 - nearer] && pixel[1 - nearer] > 80,
            "{pixel:?}"
        );
        assert!(pixel[3].abs_diff(214) <= 1);
    }
}

#[test]
fn a_texture_reloads_and_its_clear_parts_are_holes() {
    let mut set = Set::new();
    let cube = set.shape(Primitive::Cube, Vec3::ZERO, Color::WHITE);
    set.put(
        cube,
        Material {
            texture: "assets/a.png".into(),
            ..Material::default()
        },
    );
    let options = RenderOptions {
        sky: false,
        ..RenderOptions::default()
    };
    let missing = set
        .picture(&front(), &options)
        .at(Vec3::new(-0.375, 0.375, 0.5));
    assert!(
        missing[0] > 150 && missing[1] < 40 && missing[2] > 150,
        "{missing:?}"
    );

    set.save(
        "assets/a.png",
        &RgbaImage::from_fn(8, 8, |_, y| Rgba([0, 255, 0, if y < 4 { 255 } else { 0 }])),
    );
    let picture = set.picture(&front(), &options);
    assert!(picture.at(Vec3::new(0.0, 0.25, 0.5))[1] > 150);
    assert_eq!(picture.at(Vec3::new(0.0, -0.25, 0.5))[3], 0);
}

#[test]
fn a_material_tiles_its_texture() {
    let mut set = Set::new();
    let cube = set.shape(Primitive::Cube, Vec3::ZERO, Color::WHITE);
    let stripes = [[255, 0, 0, 255], [0, 0, 255, 255]];
    set.save(
        "assets/a.png",
        &RgbaImage::from_fn(16, 1, |x, _| Rgba(stripes[x as usize / 8])),
    );
    set.put(
        cube,
        Material {
            texture: "assets/a.png".into(),
            tiling: Vec2::splat(2.0),
            unlit: true,
            ..Color::WHITE.into()
        },
    );
    let picture = set.picture(&front(), &RenderOptions::default());
    for (i, x) in [-0.375, -0.125, 0.125, 0.375].into_iter().enumerate() {
        assert_near(picture.at(Vec3::new(x, 0.0, 0.5)), stripes[i % 2]);
    }
}

#[test]
fn the_camera_sets_the_sky_and_its_light() {
    let mut set = Set::new();
    let cube = set.shape(Primitive::Cube, Vec3::ZERO, Color::WHITE);
    set.light(
        Light {
            intensity: 0.0,
            ..Light::default()
        },
        Vec3::Y,
    );
    set.put(
        cube,
        Camera {
            sky: Color::RED,
            horizon: Color::RED,
            ambient: 0.0,
            exposure: 0.5,
            ..Camera::default()
        },
    );
    let picture = set.picture(&front(), &RenderOptions::default());
    assert_near(picture.image[(0, 0)], [188, 0, 0, 255]);
    assert_near(picture.at(Vec3::ZERO), [0, 0, 0, 255]);
}

#[test]
fn the_outline_goes_round_the_selection_and_not_over_it() {
    let mut set = Set::new();
    let cube = set.shape(Primitive::Cube, Vec3::ZERO, Color::BLUE);
    let view = CameraView {
        lens: Lens::Orthographic { height: 2.0 },
        ..front()
    };
    let plain = set.picture(&view, &RenderOptions::default());
    let picture = set.picture(
        &view,
        &RenderOptions {
            selected: &[cube],
            outline_color: Color::GREEN,
            ..RenderOptions::default()
        },
    );
    assert_near(picture.at(Vec3::X * 0.51), [0, 255, 0, 255]);
    for point in [Vec3::X * 0.49, Vec3::X * 0.7] {
        assert_eq!(picture.at(point), plain.at(point));
    }
}

#[test]
fn a_frame_costs_what_is_in_view_and_what_changed() {
    let mut set = Set::new();
    let first = set.shape(Primitive::Cube, Vec3::ZERO, Color::RED);
    for i in 1..3000 {
        let x = if i < 50 { 0.0 } else { 1000.0 + i as f32 };
        set.shape(
            Primitive::Cube,
            Vec3::X * x,
            Color::rgb(0.0, 1.0 / i as f32, 0.0),
        );
    }
    let gpu = set::gpu();
    let mut renderer = Renderer::new(
        &gpu.device,
        &gpu.queue,
        Quality {
            multisample: false,
            ..Quality::LOW
        },
    );
    let target = renderer.target([0, 8]);
    let mut frame =
        |set: &mut Set| renderer.render(set.stage(), &front(), &RenderOptions::default(), &target);
    let stats = frame(&mut set);
    assert_eq!((stats.visible, stats.draws), (50, 2));
    assert_eq!(frame(&mut set).uploaded_bytes, 0);
    set.transform(first, |t| t.translation.y = 0.1);
    assert!((1..stats.uploaded_bytes / 10).contains(&frame(&mut set).uploaded_bytes));
}

#[test]
fn thumbnails_fit_the_model_and_empty_sizes_are_refused() {
    let thumbnail = headless().thumbnail(Model::placeholder(), 30).unwrap();
    assert_eq!((thumbnail[(0, 0)][3], thumbnail[(15, 15)][3]), (0, 255));
    assert!(
        thumbnail.pixels().any(|pixel| (1..255).contains(&pixel[3])),
        "edges are smoothed"
    );
    assert!(matches!(
        headless().thumbnail(Model::placeholder(), 0),
        Err(RenderError::BadSize { .. })
    ));
}

fn shapes() -> (Set, Vec<tenon_schema::Entity>, CameraView) {
    let mut set = Set::new();
    let kinds = [
        Primitive::Cube,
        Primitive::Sphere,
        Primitive::Cylinder,
        Primitive::Cone,
        Primitive::Capsule,
        Primitive::Sphere,
    ];
    let colors = [0xe0563c, 0xf2c14e, 0x3fa66b, 0x3c7fe0, 0xa262d9, 0xffffff].map(Color::hex);
    let place = |i| Vec2::from_angle(i as f32 * 1.05 + 0.65) * 1.7;
    let entities: Vec<_> = (0..6)
        .map(|i| set.shape(kinds[i], Vec3::new(place(i).x, 0.5, place(i).y), colors[i]))
        .collect();
    set.transform(entities[0], |t| t.rotation = Quat::from_rotation_y(0.5));
    set.put(
        entities[1],
        Material {
            metallic: 1.0,
            roughness: 0.25,
            ..colors[1].into()
        },
    );
    set.put(
        entities[5],
        Material {
            roughness: 0.1,
            ..Color::rgba(0.6, 0.9, 1.0, 0.45).into()
        },
    );
    (
        set,
        entities,
        CameraView::looking_at(Vec3::new(0.4, 2.6, 4.6), Vec3::Y * 0.5, 1.6),
    )
}

#[test]
fn daylight_matches_its_reference() {
    let (mut set, _, view) = shapes();
    set.floor();
    assert_like_reference(
        "daylight",
        &set.picture(&view, &RenderOptions::default()).image,
    );
}

#[test]
fn lamplight_matches_its_reference() {
    let (mut set, _, view) = shapes();
    set.floor();
    set.light(
        Light {
            color: Color::hex(0xff9040),
            intensity: 0.4,
            ..Light::default()
        },
        Vec3::Y * 0.8,
    );
    set.light(
        Light {
            kind: LightKind::Spot,
            color: Color::hex(0x60a0ff),
            intensity: 6.0,
            ..Light::default()
        },
        Vec3::new(-3.0, 3.0, 2.0),
    );
    assert_like_reference(
        "lamplight",
        &set.picture(&view, &RenderOptions::default()).image,
    );
}

#[test]
fn the_editor_view_matches_its_reference() {
    let (mut set, entities, view) = shapes();
    let options = RenderOptions {
        grid: true,
        selected: &entities[..2],
        ..RenderOptions::default()
    };
    assert_like_reference("editor", &set.picture(&view, &options).image);
}
