//! Layouts that plugins give in place of their usual forms.

use std::collections::BTreeMap;

use egui::load::SizedTexture;
use tenon_core::{Page, PageId};
use tenon_schema::{Action, Cut, Element, Path};

use super::*;

#[derive(Attribute, Clone, Default, PartialEq)]
struct Wave {
    count: u32,
    boss: Option<glam::Vec2>,
}

#[derive(Attribute, Clone, PartialEq)]
struct Spawner {
    #[attribute(was = "rate")]
    speed: f32,
    #[attribute(hidden)]
    chosen: u32,
    #[attribute(read_only)]
    serial: u32,
    #[attribute(default = vec![Wave { count: 3, boss: Some(glam::Vec2::ONE) }, Wave::default()])]
    waves: Vec<Wave>,
    prices: BTreeMap<String, u32>,
}

fn path(text: &str) -> Path {
    text.parse().unwrap()
}

fn field_at(text: &str) -> Element {
    Element::Field(path(text))
}

fn label(text: impl ToString) -> Element {
    Element::Label(text.to_string())
}

fn button(label: &str, set: Option<&str>, action: Option<&str>) -> Element {
    Element::Button {
        label: label.into(),
        set: set.map(|it| (path(it), Value::Int(1))),
        action: action.map(String::from),
    }
}

fn spawner(layout: Vec<Element>) -> Block {
    let descriptor = TypeDescriptor {
        actions: vec![Action {
            name: "launch".into(),
            label: "Launch".into(),
            ..Action::default()
        }],
        state: vec![field("alive", Shape::F32, Value::Null)],
        ..probe::<Spawner>()
    };
    Block {
        layout: Some(Arc::new(layout)),
        ..block(&descriptor)
    }
}

fn laid_out(layout: Vec<Element>) -> Rig {
    Rig::new(view(vec![vec![spawner(layout)]]))
}

fn launch(entity: u64) -> Command {
    let (target, action) = (Target::new(Entity(entity), "Probe"), "launch".into());
    Command::Action { target, action }
}

#[test]
fn a_layout_replaces_the_fields_and_actions_and_nothing_else() {
    let fields = [
        "waves[0].boss.y",
        "waves.1.count",
        "rate",
        "chosen",
        "alive",
    ];
    let mut rig = laid_out(fields.map(field_at).into());
    assert!(rig.shows("Remove Probe") && !rig.shows("Serial") && !rig.shows("Launch"));
    assert!(!rig.shows("Alive") && rig.0.query_by_label_contains("has no").is_none());
    for (label, path, value) in [
        ("Waves 0 Boss Y", "waves[0].boss.y", Value::F32(4.0)),
        ("Waves 1 Count", "waves[1].count", Value::Int(4)),
        ("Speed", "speed", Value::F32(4.0)),
        ("Chosen", "chosen", Value::Int(4)),
    ] {
        assert_eq!(rig.enter(label, "4"), [set(path, value)]);
    }

    let block = &mut rig.view().inspected[0].blocks[0];
    block.values.push(Value::F32(2.0));
    block.hidden = vec![path("waves[0]"), path("speed")];
    rig.0.run();
    assert!(rig.shows("Waves 1 Count") && !rig.shows("Waves 0 Boss Y") && !rig.shows("Speed"));
    assert_eq!(rig.0.query_all_by_label("Alive").count(), 2);
}

#[test]
fn a_button_is_one_step_on_every_entity() {
    let layout = vec![Element::Row(vec![
        button("Both", Some("chosen"), Some("launch")),
        button("Run", None, Some("launch")),
        button("Price", Some("prices.new"), None),
        button("Idle", None, None),
    ])];
    let mut rig = laid_out(layout.clone());
    assert_eq!(rig.centre("Both").y, rig.centre("Idle").y);
    assert_eq!(rig.click("Run").click("Idle").sent(), [launch(1)]);
    assert_eq!(
        rig.click("Price").sent(),
        [set("prices.new", Value::Int(1))]
    );

    let mut rig = Rig::new(view(vec![vec![spawner(layout)]; 2]));
    let both = |entity| {
        [
            edit_on(entity, "chosen", Edit::Set(Value::Int(1))),
            launch(entity),
        ]
    };
    assert_eq!(
        rig.click("Both").sent(),
        [Command::Batch([both(1), both(2)].concat())]
    );
}

#[test]
fn what_does_not_exist_is_named() {
    let picture = |path: &str| Element::Picture {
        path: path.into(),
        height: f32::NAN,
    };
    let (layout, complaints): (Vec<_>, Vec<_>) = [
        (field_at("sped"), "Probe has no `sped`"),
        (field_at("waves[2].count"), "Probe has no `waves[2].count`"),
        (
            field_at("waves[1].boss.x"),
            "Probe has no `waves[1].boss.x`",
        ),
        (
            field_at("waves[0].boss.z"),
            "Probe has no `waves[0].boss.z`",
        ),
        (field_at("speed.x"), "Probe has no `speed.x`"),
        (Element::Field(Path::default()), "Probe has no ``"),
        (
            button("A", None, Some("lunch")),
            "A: Probe has no action `lunch`",
        ),
        (
            button("B", Some("chose"), Some("launch")),
            "B: Probe has no `chose`",
        ),
        (
            button("C", Some("serial"), None),
            "C: `serial` is read-only",
        ),
        (button("D", Some("alive"), None), "D: `alive` is read-only"),
        (picture("../a.png"), "`../a.png` is missing"),
        (picture("assets/a.wav"), "`assets/a.wav` is not a PNG"),
    ]
    .into_iter()
    .unzip();
    let mut rig = laid_out(layout);
    rig.view().files = Arc::new(vec!["assets/a.wav".into()]);
    rig.0.run();
    for complaint in complaints {
        rig.0.get_by_label_contains(complaint);
    }
}

#[test]
fn a_part_that_shows_twice_has_two_working_controls() {
    let mut rig = laid_out(vec![
        field_at("waves[0].count"),
        Element::Attributes,
        field_at("waves[1].count"),
    ]);
    for (label, path) in [
        ("Waves 0 Count", "waves[0].count"),
        ("Waves 1 Count", "waves[1].count"),
    ] {
        for which in 0..2 {
            assert_eq!(rig.0.query_all_by_label(label).count(), 2);
            rig.0.query_all_by_label(label).nth(which).unwrap().click();
            rig.0.run();
            assert_eq!(
                rig.write("8").key(Key::Enter).sent(),
                [set(path, Value::Int(8))]
            );
        }
    }
    assert_eq!(rig.click("Launch").sent(), [launch(1)]);
}

#[test]
fn a_long_table_draws_its_rows_in_sight_and_asks_for_their_pages() {
    let row = |index| {
        vec![
            label(format!("Wave {index}")),
            field_at(&format!("waves[{index}].count")),
        ]
    };
    let table = Element::Table {
        columns: vec!["Name".into(), "Enemies".into()],
        rows: (0..3000).map(row).collect(),
    };
    let waves = |count| vec![Wave { count, boss: None }; 100].to_value();
    let mut block = spawner(vec![table, label("End")]);
    block.values[3] = waves(1);
    block.cuts = vec![Cut {
        path: path("waves"),
        total: 3000,
    }];
    let mut rig = Rig::new(view(vec![vec![block]]));
    let drawn = |rig: &Rig| rig.0.query_all_by_label_contains("Wave ").count();
    assert!((15..30).contains(&drawn(&rig)) && rig.shows("End"));
    assert_eq!(rig.sent(), []);

    rig.scroll(rig.centre("Wave 5"), 1e6);
    assert!(drawn(&rig) < 30 && rig.shows("Enemies") && rig.paints_whole("Wave 2999"));
    let (type_name, path, first) = ("Probe".into(), path("waves"), 2900);
    let page = PageId {
        type_name,
        path: path.clone(),
        first,
    };
    assert!(
        rig.sent()
            .contains(&Command::ShowPage { page, shown: true })
    );
    assert!(!rig.shows("Waves 2999 Count"));
    rig.view().inspected[0].blocks[0].pages = vec![Page {
        path,
        first,
        value: waves(7),
    }];
    rig.0.run();
    assert_eq!(rig.value("Waves 2999 Count"), "7");
    assert_eq!(
        rig.enter("Waves 2999 Count", "9"),
        [set("waves[2999].count", Value::Int(9))]
    );
}

#[test]
fn an_entry_beyond_the_start_of_a_map_is_read_by_its_key() {
    let mut block = spawner(vec![field_at("prices.zinc")]);
    block.cuts = vec![Cut {
        path: path("prices"),
        total: 500,
    }];
    let mut rig = Rig::new(view(vec![vec![block]]));
    let [Command::ShowPage { page, shown: true }] = &rig.sent()[..] else {
        panic!("no request")
    };
    let (path, first, value) = (page.path.clone(), page.first, Value::Int(12));
    assert_eq!(path.to_string(), "prices.zinc");
    rig.view().inspected[0].blocks[0].pages = vec![Page { path, first, value }];
    rig.0.run();
    assert_eq!(rig.value("Prices zinc"), "12");
}

#[test]
fn odd_and_deep_layouts_are_drawn_at_any_width() {
    let plot = |values: &[f32]| Element::Plot {
        label: String::new(),
        values: values.into(),
    };
    let mut nested = vec![
        label("Deep"),
        field_at("waves"),
        plot(&[1.0]),
        Element::Separator,
    ];
    for level in 0..15 {
        let table = |cells| Element::Table {
            columns: Vec::new(),
            rows: vec![cells, Vec::new()],
        };
        nested = vec![
            [Element::Row, Element::List, table][level % 3](nested),
            label(level),
        ];
    }
    nested.extend([
        plot(&[]),
        plot(&[f32::MAX, f32::NAN, f32::MIN, 0.0]),
        Element::Row(Vec::new()),
    ]);
    nested.extend([
        Element::Row((0..3000).map(label).collect()),
        label("é".repeat(99_999)),
    ]);
    let mut rig = laid_out(nested);
    assert!(rig.shows("Deep") && !rig.shows("2999"));
    for width in [40.0, 150.0, 2000.0] {
        rig.0.set_size(vec2(width, 900.0));
        assert_eq!(rig.sent(), []);
    }
}

#[test]
fn only_pictures_in_sight_are_loaded_and_each_keeps_its_shape() {
    let paths = Vec::from_iter((100..200).map(|number| format!("assets/{number}.png")));
    let picture = |path: &String| Element::Picture {
        path: path.clone(),
        height: 100.0,
    };
    let view = View {
        files: Arc::new(paths.clone()),
        ..view(vec![vec![spawner(paths.iter().map(picture).collect())]])
    };
    let mut rig = Rig::showing(view, |ui, app| {
        app.inspector.ui(ui, &app.view, &mut app.commands);
        app.inspector.load_pictures(|path| {
            assert!(path < "assets/110.png", "{path}");
            Some(SizedTexture::new(egui::TextureId::User(1), [160.0, 80.0]))
        });
    });
    rig.0.run();
    assert_eq!(
        rig.0.get_by_label("assets/100.png").rect().size(),
        vec2(200.0, 100.0)
    );
}
