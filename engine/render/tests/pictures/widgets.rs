//! The game's interface.

use glam::{Vec2, Vec3};
use image::{Rgba, RgbaImage};
use tenon_render::{Options, Quality, Renderer};
use tenon_schema::{Align, Anchor, Color, Primitive, Widget, WidgetKind};

use crate::set::{Set, assert_like_reference, assert_near, gpu, headless};
use crate::{front, shapes};

fn widget(kind: WidgetKind, anchor: Anchor, offset: [f32; 2], size: [f32; 2]) -> Widget {
    Widget {
        kind,
        anchor,
        offset: offset.into(),
        size: size.into(),
        ..Widget::default()
    }
}

#[test]
fn colours_are_exact_and_an_editor_shows_the_screen_only_with_its_tree() {
    let mut set = Set::new();
    let cube = set.shape(Primitive::Cube, Vec3::ZERO, Color::BLACK);
    let panel = Widget {
        color: Color::hex(0xff8020),
        ..widget(WidgetKind::Panel, Anchor::Center, [0.0; 2], [0.0; 2])
    };
    let hud = set.spawn_under(None, tenon_schema::Transform::IDENTITY);
    set.spawn_under(Some(hud), panel);
    let sibling = set.spawn_under(Some(hud), Widget::default());
    let mut is_shown = |all_widgets, selected: &[_]| {
        let options = Options {
            all_widgets,
            selected,
            ..Options::default()
        };
        set.picture(&front(), &options).at(Vec3::ZERO) == Rgba([0xff, 0x80, 0x20, 0xff])
    };
    assert!(is_shown(true, &[]) && is_shown(false, &[hud]) && is_shown(false, &[sibling]));
    assert!(!is_shown(false, &[]) && !is_shown(false, &[cube]));
}

#[test]
fn an_image_follows_its_file() {
    let mut set = Set::new();
    let image = Widget {
        image: "assets/a.png".into(),
        color: Color::WHITE,
        ..widget(WidgetKind::Image, Anchor::Center, [0.0; 2], [0.0; 2])
    };
    set.spawn_under(None, image);
    for color in [[200, 100, 0, 255], [0, 50, 250, 255]] {
        set.save("assets/a.png", &RgbaImage::from_pixel(4, 4, Rgba(color)));
        let picture = set.picture(&front(), &Options::default());
        assert_near(picture.at(Vec3::ZERO), color);
    }
}

#[test]
fn thousands_of_bars_and_labels_with_any_values_are_one_draw() {
    let mut set = Set::new();
    let odd = [f32::NAN, f32::INFINITY, -1.0, 0.0, 1e30, 20.0];
    for i in 0..5000 {
        let [a, b, c] = [1, 6, 36].map(|step| odd[i / step % odd.len()]);
        let bar = Widget {
            text: "9".into(),
            text_size: a,
            fill: b,
            corner_radius: b,
            color: Color::rgba(a, b, c, a),
            ..widget(WidgetKind::Bar, Anchor::World, [0.0; 2], [c, 8.0])
        };
        set.spawn_under(None, bar);
    }
    let gpu = gpu();
    let mut renderer = Renderer::new(&gpu.device, &gpu.queue, Quality::LOW);
    let target = renderer.target([64, 64]);
    let stats = renderer.render(set.stage(), &front(), &Options::default(), &target);
    assert_eq!(stats.widget_draws, 1);
}

#[test]
fn every_kind_of_widget_looks_as_it_did() {
    let (mut set, entities, view) = shapes();
    let saying = |text: &str, widget| Widget {
        text: text.into(),
        ..widget
    };
    for (index, &entity) in entities.iter().enumerate() {
        let bar = Widget {
            fill: index as f32 / 5.0,
            color: Color::hex(0x58d858),
            ..widget(WidgetKind::Bar, Anchor::World, [0.0, -70.0], [90.0, 12.0])
        };
        set.spawn_under(Some(entity), bar);
    }
    let title = Widget {
        text_size: 120.0,
        ..widget(WidgetKind::Text, Anchor::Top, [0.0, 10.0], [0.0, 130.0])
    };
    set.spawn_under(None, saying("Tower Wave, AVATAR", title));
    let panel = Widget {
        color: Color::rgba(0.01, 0.015, 0.03, 0.8),
        corner_radius: 18.0,
        align: Align::Left,
        ..widget(
            WidgetKind::Panel,
            Anchor::BottomLeft,
            [20.0, -20.0],
            [330.0, 260.0],
        )
    };
    let story = "Hold the line for ten waves. Long lines wrap: déjà vu, 1,250 gold!";
    let panel = set.spawn_under(None, saying(story, panel));
    for (anchor, y, clickable) in [(Anchor::Top, 16.0, true), (Anchor::Bottom, -16.0, false)] {
        let button = Widget {
            clickable,
            ..widget(WidgetKind::Button, anchor, [0.0, y], [298.0, 56.0])
        };
        set.spawn_under(Some(panel), saying("Build a tower", button));
    }
    let disc = |x, y| {
        let inside = Vec2::new(x as f32, y as f32).distance(Vec2::splat(31.5)) < 30.0;
        Rgba([255, 4 * y as u8, 0, u8::from(inside) * 255])
    };
    set.save("assets/disc.png", &RgbaImage::from_fn(64, 64, disc));
    let image = Widget {
        image: "assets/disc.png".into(),
        color: Color::WHITE,
        ..widget(
            WidgetKind::Image,
            Anchor::BottomRight,
            [-20.0; 2],
            [96.0; 2],
        )
    };
    set.spawn_under(None, saying("25", image));
    let view = tenon_stage::View {
        aspect: 16.0 / 9.0,
        ..view
    };
    let picture = headless().render(set.stage(), &view, [480, 270], &Options::default());
    assert_like_reference("widgets", &picture.unwrap());
}

#[test]
fn a_menu_lays_itself_out_and_clips_what_scrolls() {
    use tenon_schema::{Flow, Layout, Overflow};
    let mut set = Set::new();
    let framed = |x: u32, y: u32| x.min(y).min(31 - x).min(31 - y);
    let frame = RgbaImage::from_fn(32, 32, |x, y| {
        Rgba(
            [[230, 180, 60, 255], [120, 80, 20, 255], [30, 34, 48, 255]]
                [(framed(x, y) / 5).min(2) as usize],
        )
    });
    set.save("assets/frame.png", &frame);
    let sized = |kind, text: &str, size| Widget {
        text: text.into(),
        text_size: 40.0,
        ..widget(kind, Anchor::Center, [0.0; 2], size)
    };
    let layout = Some(Layout {
        padding: 30.0,
        overflow: Overflow::Fit,
        ..Layout::default()
    });
    let menu = Widget {
        layout,
        image: "assets/frame.png".into(),
        slice: 12.0,
        color: Color::WHITE,
        ..sized(WidgetKind::Panel, "", [700.0, 1.0])
    };
    let menu = Some(set.spawn_under(None, menu));
    let row = |kind, text| sized(kind, text, [0.0, 70.0]);
    set.spawn_under(
        menu,
        Widget {
            fill: 0.6,
            ..row(WidgetKind::Slider, "")
        },
    );
    set.spawn_under(
        menu,
        Widget {
            checked: true,
            align: Align::Left,
            ..row(WidgetKind::Toggle, "Music")
        },
    );
    set.spawn_under(
        menu,
        Widget {
            focused: true,
            ..row(
                WidgetKind::TextField,
                "A name that is too long for its field to show",
            )
        },
    );
    set.spawn_under(
        menu,
        Widget {
            placeholder: "Clan".into(),
            ..row(WidgetKind::TextField, "")
        },
    );
    let layout = Some(Layout {
        flow: Flow::Grid,
        padding: 10.0,
        overflow: Overflow::Scroll,
        ..Layout::default()
    });
    let grid = Some(set.spawn_under(
        menu,
        Widget {
            layout,
            scroll: Vec2::Y * 45.0,
            ..sized(WidgetKind::Group, "", [0.0, 240.0])
        },
    ));
    for index in 1..=20 {
        set.spawn_under(
            grid,
            sized(WidgetKind::Button, &format!("Level {index}"), [0.0, 70.0]),
        );
    }
    set.assert_game_looks_like("controls");
}
