//! Draws small worlds on a real adapter and checks the pixels.

mod cameras;
mod environment;
mod flat;
mod particles;
mod set;
mod shaders;
mod widgets;

use std::sync::Arc;

use glam::{Quat, Vec2, Vec3};
use image::{Rgba, RgbaImage};
use set::{Set, assert_like_reference, assert_near, brightness, headless};
use tenon_assets::{MeshData, Model, Surface, Texture, TextureMap, Vertex, primitive_mesh};
use tenon_render::{Options, Quality, RenderError, Renderer};
use tenon_schema::{Camera, Color, Light, LightKind, Material, Primitive};
use tenon_stage::{Lens, Stage, View};

fn front() -> View {
    View::looking_at(Vec3::Z * 2.0, Vec3::ZERO, 1.0)
}

fn above() -> View {
    View::looking_at(Vec3::Y * 8.0, Vec3::ZERO, 1.0)
}

fn map(image: &RgbaImage) -> Option<TextureMap> {
    let mut png = std::io::Cursor::new(Vec::new());
    image.write_to(&mut png, image::ImageFormat::Png).unwrap();
    let texture = Texture::decode(png.get_ref()).unwrap();
    Some(TextureMap::new(Arc::new(texture)))
}

/// The middle pixel of a model seen from the front, under the default sun.
fn middle(mesh: Arc<MeshData>, surface: Surface) -> Rgba<u8> {
    let stage = Stage::of_model(Arc::new(Model::of_mesh(mesh, surface)));
    headless()
        .render(&stage, &front(), [16; 2], &Options::default())
        .unwrap()[(8, 8)]
}

fn unlit(color: Option<TextureMap>) -> Surface {
    let mut surface = Surface::default();
    (surface.unlit, surface.maps.color) = (true, color);
    surface
}

fn no_sky() -> Options<'static> {
    Options {
        sky: false,
        ..Options::default()
    }
}

#[test]
fn srgb_survives_the_trip_from_texture_to_picture() {
    let color = Rgba([200, 100, 30, 255]);
    let surface = unlit(map(&RgbaImage::from_pixel(3, 5, color)));
    assert_near(middle(primitive_mesh(Primitive::Cube), surface), color.0);
}

#[test]
fn mipmaps_average_in_linear_light() {
    let colors = [Rgba([255; 4]), Rgba([0, 0, 0, 255])];
    let checks = RgbaImage::from_fn(256, 256, |x, y| colors[(x + y) as usize % 2]);
    let pixel = middle(primitive_mesh(Primitive::Cube), unlit(map(&checks)));
    assert_near(pixel, [188, 188, 188, 255]);
}

#[test]
fn missing_normals_and_tangents_are_derived() {
    let cube = primitive_mesh(Primitive::Cube);
    let with = |change: fn(&mut Vertex)| {
        let mut vertices = cube.vertices().to_vec();
        vertices.iter_mut().for_each(change);
        Arc::new(MeshData::new(vertices, cube.indices().to_vec()).unwrap())
    };
    let flat = middle(cube.clone(), Surface::default());
    let without_normals = with(|v| v.normal = [0.0; 3]);
    assert_near(middle(without_normals, Surface::default()), flat.0);

    // The default sun is up and to the left.
    for (bump, lighter) in [
        ([128, 200, 230], true),
        ([128, 55, 230], false),
        ([55, 128, 230], true),
        ([200, 128, 230], false),
    ] {
        let [x, y, z] = bump;
        let mut surface = Surface::default();
        surface.maps.normal = map(&RgbaImage::from_pixel(1, 1, Rgba([x, y, z, 255])));
        let derived = middle(cube.clone(), surface.clone());
        assert_eq!(brightness(derived) > brightness(flat), lighter, "{bump:?}");
        let with_tangents = with(|v| v.tangent = [1.0, 0.0, 0.0, 1.0]);
        assert_near(middle(with_tangents, surface), derived.0);
    }
}

#[test]
fn a_mirrored_entity_is_not_inside_out() {
    let mut set = Set::new();
    let ball = set.shape(Primitive::Sphere, Vec3::ZERO, Color::RED);
    let before = set.picture(&front(), &Options::default());
    set.transform(ball, |t| t.scale.x = -1.0);
    let after = set.picture(&front(), &Options::default());
    assert_near(after.at(Vec3::Z * 0.5), before.at(Vec3::Z * 0.5).0);
}

#[test]
fn the_sun_casts_shadows_from_out_of_view() {
    let mut set = Set::new();
    set.floor();
    set.shape(Primitive::Cube, Vec3::new(-20.0, 20.0, 0.0), Color::WHITE);
    let mut sun = Light {
        kind: LightKind::Directional,
        ..Light::default()
    };
    let light = set.light(sun.clone(), Vec3::new(-1.0, 1.0, 0.0));
    let picture = set.picture(&above(), &Options::default());
    assert!(brightness(picture.at(Vec3::ZERO)) + 40 < brightness(picture.at(Vec3::Z * 2.0)));

    sun.shadows = false;
    set.put(light, sun);
    let plain = set.picture(&above(), &Options::default());
    assert_near(plain.at(Vec3::ZERO), picture.at(Vec3::Z * 2.0).0);
    // The lit floor does not shadow itself.
    assert_near(plain.at(Vec3::Z * 2.0), picture.at(Vec3::Z * 2.0).0);
}

#[test]
fn lamps_stop_at_their_range_and_their_cone() {
    for (kind, range) in [(LightKind::Point, 2.5), (LightKind::Spot, 10.0)] {
        let mut set = Set::new();
        set.floor();
        let lamp = Light {
            kind,
            range,
            color: Color::RED,
            ..Light::default()
        };
        set.light(lamp, Vec3::Y * 2.0);
        let picture = set.picture(&above(), &Options::default());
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
        let red = Color::rgba(1.0, 0.0, 0.0, 0.6);
        let green = Color::rgba(0.0, 1.0, 0.0, 0.6);
        set.shape(Primitive::Cube, Vec3::Z * red_z, red);
        set.shape(Primitive::Cube, Vec3::Z * -0.2, green);
        let pixel = set.picture(&front(), &no_sky()).at(Vec3::ZERO);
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
    let material = Material {
        texture: "assets/a.png".into(),
        ..Material::default()
    };
    set.put(cube, material);
    let picture = set.picture(&front(), &no_sky());
    let missing = picture.at(Vec3::new(-0.375, 0.375, 0.5));
    assert!(
        missing[0] > 150 && missing[1] < 40 && missing[2] > 150,
        "{missing:?}"
    );

    let image = RgbaImage::from_fn(8, 8, |_, y| Rgba([0, 255, 0, if y < 4 { 255 } else { 0 }]));
    set.save("assets/a.png", &image);
    let picture = set.picture(&front(), &no_sky());
    assert!(picture.at(Vec3::new(0.0, 0.25, 0.5))[1] > 150);
    assert_eq!(picture.at(Vec3::new(0.0, -0.25, 0.5))[3], 0);
}

#[test]
fn a_material_tiles_its_texture() {
    let mut set = Set::new();
    let cube = set.shape(Primitive::Cube, Vec3::ZERO, Color::WHITE);
    let stripes = [[255, 0, 0, 255], [0, 0, 255, 255]];
    let image = RgbaImage::from_fn(16, 1, |x, _| Rgba(stripes[x as usize / 8]));
    set.save("assets/a.png", &image);
    let material = Material {
        texture: "assets/a.png".into(),
        tiling: Vec2::splat(2.0),
        unlit: true,
        ..Color::WHITE.into()
    };
    set.put(cube, material);
    let picture = set.picture(&front(), &Options::default());
    for (i, x) in [-0.375, -0.125, 0.125, 0.375].into_iter().enumerate() {
        assert_near(picture.at(Vec3::new(x, 0.0, 0.5)), stripes[i % 2]);
    }
}

#[test]
fn the_camera_sets_the_sky_and_its_light() {
    let mut set = Set::new();
    let cube = set.shape(Primitive::Cube, Vec3::ZERO, Color::WHITE);
    let dark = Light {
        intensity: 0.0,
        ..Light::default()
    };
    set.light(dark, Vec3::Y);
    let camera = Camera {
        sky: Color::RED,
        horizon: Color::RED,
        ambient: 0.0,
        exposure: 0.5,
        ..Camera::default()
    };
    set.put(cube, camera);
    let picture = set.picture(&front(), &Options::default());
    assert_near(picture.image[(0, 0)], [188, 0, 0, 255]);
    assert_near(picture.at(Vec3::ZERO), [0, 0, 0, 255]);
}

#[test]
fn the_outline_goes_round_the_selection_and_not_over_it() {
    let mut set = Set::new();
    let cube = set.shape(Primitive::Cube, Vec3::ZERO, Color::BLUE);
    let view = View {
        lens: Lens::Orthographic { height: 2.0 },
        ..front()
    };
    let plain = set.picture(&view, &Options::default());
    let options = Options {
        selected: &[cube],
        outline_color: Color::GREEN,
        ..Options::default()
    };
    let picture = set.picture(&view, &options);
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
        let color = Color::rgb(0.0, 1.0 / i as f32, 0.0);
        set.shape(Primitive::Cube, Vec3::X * x, color);
    }
    let gpu = set::gpu();
    let quality = Quality {
        multisample: false,
        ..Quality::LOW
    };
    let mut renderer = Renderer::new(&gpu.device, &gpu.queue, quality);
    let target = renderer.target([0, 8]);
    let mut frame =
        |set: &mut Set| renderer.render(set.stage(), &front(), &Options::default(), &target);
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
    let empty = headless().thumbnail(Model::placeholder(), 0);
    assert!(matches!(empty, Err(RenderError::BadSize { .. })));
}

fn shapes() -> (Set, Vec<tenon_schema::Entity>, View) {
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
    let gold = Material {
        metallic: 1.0,
        roughness: 0.25,
        ..colors[1].into()
    };
    set.put(entities[1], gold);
    let glass = Material {
        roughness: 0.1,
        ..Color::rgba(0.6, 0.9, 1.0, 0.45).into()
    };
    set.put(entities[5], glass);
    let view = View::looking_at(Vec3::new(0.4, 2.6, 4.6), Vec3::Y * 0.5, 1.6);
    (set, entities, view)
}

#[test]
fn daylight_matches_its_reference() {
    let (mut set, _, view) = shapes();
    set.floor();
    let picture = set.picture(&view, &Options::default());
    assert_like_reference("daylight", &picture.image);
}

#[test]
fn lamplight_matches_its_reference() {
    let (mut set, _, view) = shapes();
    set.floor();
    let bulb = Light {
        color: Color::hex(0xff9040),
        intensity: 0.4,
        ..Light::default()
    };
    set.light(bulb, Vec3::Y * 0.8);
    let spot = Light {
        kind: LightKind::Spot,
        color: Color::hex(0x60a0ff),
        intensity: 6.0,
        ..Light::default()
    };
    set.light(spot, Vec3::new(-3.0, 3.0, 2.0));
    let picture = set.picture(&view, &Options::default());
    assert_like_reference("lamplight", &picture.image);
}

#[test]
fn the_editor_view_matches_its_reference() {
    let (mut set, entities, view) = shapes();
    let options = Options {
        grid: true,
        selected: &entities[..2],
        ..Options::default()
    };
    assert_like_reference("editor", &set.picture(&view, &options).image);
}
