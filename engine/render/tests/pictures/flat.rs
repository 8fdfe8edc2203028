//! Sprites, decals and text.

use glam::{Quat, UVec2, Vec2, Vec3, uvec2, vec3};
use image::{Rgba, RgbaImage};
use tenon_render::{Options, Quality, Renderer};
use tenon_schema::{
    Align, Anchor, Billboard, Camera, Color, Decal, ImageRegion, Primitive, Sprite, TextureFilter,
    Widget, WidgetKind, WorldText,
};
use tenon_stage::View;

use crate::set::*;
use crate::{above, front};

fn sprite() -> Sprite {
    Sprite {
        image: "assets/a.png".into(),
        pixels_per_metre: 1.0,
        grid: uvec2(2, 2),
        ..Sprite::default()
    }
}

#[test]
fn a_sprite_shows_its_frame_alone_and_in_its_order() {
    let mut set = Set::new();
    set.save("assets/a.png", &quarters());
    let first = set.add(Vec3::ZERO, sprite());
    let region = Some(ImageRegion {
        corner: UVec2::Y,
        size: uvec2(2, 1),
    });
    for (sprite, color) in [
        (sprite(), RED),
        (
            Sprite {
                frame: 1,
                ..sprite()
            },
            GREEN,
        ),
        (
            Sprite {
                region,
                grid: uvec2(2, 1),
                ..sprite()
            },
            BLUE,
        ),
    ] {
        set.put(first, sprite);
        let picture = set.shot(&front());
        [-0.47, 0.47]
            .into_iter()
            .for_each(|it| assert_near(picture.at(vec3(it, it, 0.0)), color));
    }
    let behind = set.add(Vec3::NEG_Z, sprite());
    assert_near(set.shot(&front()).at(Vec3::ZERO), BLUE);
    set.edit(behind, |it: &mut Sprite| it.order = 1);
    assert_near(set.shot(&front()).at(Vec3::ZERO), RED);
}

#[test]
fn a_billboard_is_seen_and_picked_from_any_side() {
    let mut set = Set::new();
    set.save("assets/a.png", &quarters());
    let sprite = Sprite {
        grid: UVec2::ONE,
        pixels_per_metre: 2.0,
        flip_x: true,
        filter: TextureFilter::Pixelated,
        billboard: Billboard::Facing,
        ..sprite()
    };
    let (entity, view) = (
        set.add(Vec3::ZERO, sprite),
        View::looking_at(Vec3::X * 3.0, Vec3::ZERO, 1.0),
    );
    assert_near(set.shot(&view).at(vec3(0.0, 0.25, 0.25)), GREEN);
    assert_eq!(
        set.stage().pick(view.ray(Vec2::splat(0.4))).unwrap().entity,
        entity
    );
}

#[test]
fn a_decal_colours_only_what_is_in_its_box() {
    let mut set = Set::new();
    set.floor();
    let plain = set.shot(&above());
    let decal = set.add(
        Vec3::ZERO,
        Decal {
            color: Color::RED,
            ..Decal::default()
        },
    );
    set.transform(decal, |it| it.scale = vec3(4.0, 1.0, 1.0));
    let marked = set.shot(&above());
    assert!(marked.at(Vec3::X * 1.8)[0] > 150 && marked.at(Vec3::X * 1.8)[1] < 70);
    assert_near(marked.at(Vec3::Z), plain.at(Vec3::Z).0);
    set.transform(decal, |it| it.translation.y = 0.6);
    assert_near(set.shot(&above()).at(Vec3::ZERO), plain.at(Vec3::ZERO).0);
}

#[test]
fn sprites_decals_and_text_look_right_together() {
    let mut set = Set::new();
    set.floor();
    set.save("assets/a.png", &quarters());
    let ring = |x: u32, y: u32| {
        (20.0..30.0).contains(&(x as f32 - 31.5).hypot(y as f32 - 31.5))
            || x.abs_diff(32) < 3 && y < 32
    };
    set.save(
        "assets/ring.png",
        &RgbaImage::from_fn(64, 64, |x, y| {
            Rgba([255, 90, 20, 255 * u8::from(ring(x, y))])
        }),
    );
    set.shape(Primitive::Sphere, vec3(-1.0, 0.0, 1.0), Color::WHITE);
    let decal = set.add(
        vec3(-2.0, 0.0, 1.0),
        Decal {
            image: "assets/ring.png".into(),
            ..Decal::default()
        },
    );
    set.transform(decal, |it| it.scale = Vec3::splat(2.5));
    let whole = Sprite {
        grid: UVec2::ONE,
        pixels_per_metre: 2.0,
        pivot: Vec2::new(0.5, 1.0),
        ..sprite()
    };
    set.add(
        vec3(0.8, 0.0, 2.0),
        Sprite {
            filter: TextureFilter::Pixelated,
            billboard: Billboard::Upright,
            ..whole.clone()
        },
    );
    set.add(
        vec3(2.4, 0.0, 1.0),
        Sprite {
            image: "assets/ring.png".into(),
            pixels_per_metre: 48.0,
            blend: tenon_schema::BlendMode::Cutout,
            lit: true,
            ..whole
        },
    );
    let sign = WorldText {
        text: "Text in the world wraps".into(),
        size: 0.7,
        width: 3.5,
        align: Align::Left,
        ..WorldText::default()
    };
    let sign = set.add(vec3(-3.5, 1.8, -1.0), sign);
    set.transform(sign, |it| it.rotation = Quat::from_rotation_y(0.5));
    set.add(
        vec3(2.0, 2.2, 0.0),
        WorldText {
            text: "+100".into(),
            color: Color::YELLOW,
            billboard: Billboard::Facing,
            ..WorldText::default()
        },
    );
    set.camera(vec3(1.0, 3.0, 6.0), Vec3::Y * 0.7, Camera::default());
    set.assert_game_looks_like("flat");
}

/// The fonts are those that `scripts/setup` installs.
#[cfg(target_os = "linux")]
#[test]
fn each_script_comes_from_the_first_font_that_has_it() {
    let mut set = Set::new();
    let files = [
        "dejavu/DejaVuSerif.ttf",
        "dejavu/DejaVuSans.ttf",
        "droid/DroidSansFallbackFull.ttf",
    ];
    let mut fonts = Vec::from_iter(files.iter().enumerate().map(|(index, file)| {
        set.write(
            &format!("assets/{index}.ttf"),
            std::fs::read(format!("/usr/share/fonts/truetype/{file}")).unwrap(),
        );
        format!("assets/{index}.ttf").into()
    }));
    set.write("assets/broken.ttf", "no font");
    fonts.push("assets/broken.ttf".into());
    let panel = set.add(
        Vec3::ZERO,
        Widget {
            kind: WidgetKind::Panel,
            size: Vec2::ZERO,
            fonts,
            ..Widget::default()
        },
    );
    let text = "Serif office, x\u{301}\u{323}\nمرحبا بالعالم 123\nשלום עולם and back\n日本語の文章は空白がなくても行の終わりで折り返されます。";
    set.spawn_under(
        Some(panel),
        Widget {
            text: text.into(),
            text_size: 110.0,
            size: Vec2::ZERO,
            ..Widget::default()
        },
    );
    set.assert_game_looks_like("scripts");
    assert!(
        set.stage().assets().problems()[0]
            .to_string()
            .contains("assets/broken.ttf")
    );
}

#[test]
fn unchanged_widgets_shape_no_text() {
    let (mut set, gpu) = (Set::new(), gpu());
    let labels = (0..1000).map(|index| {
        set.add(
            Vec3::ZERO,
            Widget {
                text: format!("Item {index}"),
                anchor: Anchor::Top,
                ..Widget::default()
            },
        )
    });
    let last = Vec::from_iter(labels)[999];
    let mut renderer = Renderer::new(&gpu.device, &gpu.queue, Quality::LOW);
    let target = renderer.target([320, 180]);
    let mut shaped = |set: &mut Set| {
        renderer
            .render(set.stage(), &front(), &Options::default(), &target)
            .shaped_texts
    };
    assert_eq!([(); 2].map(|()| shaped(&mut set)), [1000, 0]);
    set.edit(last, |it: &mut Widget| it.text.push('!'));
    assert_eq!(shaped(&mut set), 1);
}
