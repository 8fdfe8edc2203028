//! What a field can hold, its hints, references, and the hooks around an edit.

use super::{PRINTS, text};
use crate::support::{Json, LIB, MAIN, TestProject, assert_mentions, items, json};

const EVERYTHING: &str = r#"
use std::collections::{BTreeMap, HashMap};

#[derive(Attribute, Clone, Debug, Default, PartialEq)]
enum Mode { #[default] Idle, Wait(f32), Pair(u8, String), Patrol { laps: u8, stops: Vec<Vec2> } }

#[derive(Attribute, Clone, Debug, Default, PartialEq)]
struct Node { mode: Option<Mode>, children: Vec<Node> }

#[derive(ComponentPlugin, Debug)]
#[plugin(expose_all)]
struct All {
    a: [i8; 2], b: [i16; 2], c: [i32; 2], d: [i64; 2], e: [i128; 2], f: [isize; 2],
    g: u8, h: u16, i: u32, j: u64, k: u128, l: usize,
    singles: Vec<f32>, doubles: Vec<f64>, on: bool, texts: Vec<String>,
    v2: Vec2, v3: Vec3, v4: Vec4, turn: Quat, glow: Color,
    maybes: Vec<Option<Option<u8>>>, grid: [[bool; 2]; 2], modes: Vec<Mode>, node: Node,
    sorted: BTreeMap<String, Vec<i8>>, hashed: HashMap<String, f32>,
    model: ModelRef, files: Vec<FileRef>,
    #[state] frames: u32,
    unsupported: Option<std::rc::Rc<dyn std::fmt::Debug>>,
}
prints!(All);
"#;

#[test]
fn every_type_comes_back_exactly_at_its_extremes() {
    let values = json!({
        "a": [i8::MIN, i8::MAX], "b": [i16::MIN, i16::MAX], "c": [i32::MIN, i32::MAX],
        "d": [i64::MIN, i64::MAX], "e": [i128::MIN.to_string(), i128::MAX.to_string()],
        "f": [i32::MIN, i32::MAX],
        "g": u8::MAX, "h": u16::MAX, "i": u32::MAX, "j": u64::MAX, "k": u128::MAX.to_string(),
        "l": u32::MAX,
        "singles": [3.402_823_5e38, -3.402_823_5e38, 1e-45, 1.175_494_4e-38, -0.0, 0.1, 16_777_216.0],
        "doubles": [f64::MAX, f64::MIN, 5e-324, f64::MIN_POSITIVE, -0.0, 0.1 + 0.2, 1e23],
        "on": true,
        "texts": ["", " \"\\\n\r\t\u{0}\u{feff}\u{2028} é 🦀 ", "null", "1", "<<<<<<< HEAD"],
        "v2": [0.1, -0.0], "v3": [1e-45, 2.0, 3.402_823_5e38], "v4": [1.0, 2.0, 3.0, 4.5],
        "turn": [0.1, 0.2, 0.3, 0.4], "glow": [12.5, 0.0, 1000.0, 0.25],
        "maybes": [null, {"$some": null}, 0], "grid": [[true, false], [false, true]],
        "modes": ["Idle", {"Wait": 1.5}, {"Pair": [7, "x"]}, {"Patrol": {"laps": 2, "stops": [[1.0, 2.0]]}}],
        "node": {"mode": null, "children": [{"mode": "Idle", "children": [{"mode": {"Wait": 0.1}, "children": []}]}]},
        "sorted": {"": [], "$$entity": [1], "$some": [2], "a.b[0]\"": [-128], "é": [3]},
        "hashed": {"$some": 0.5},
        "model": {"$asset": "assets/a tree.glb"}, "files": [null, {"$asset": "assets/é.txt"}],
    });
    let project = TestProject::with(&format!("{PRINTS} {EVERYTHING}"));
    let mut drive = project.drive();
    drive.spawn_set("A", "All", &values);
    // As text, which tells -0.0 from 0.0.
    let expected = values.to_string();
    assert_eq!(drive.get("A", "All").to_string(), expected);

    for (field, value, cause) in [
        ("g", json!(256), "0..=255"),
        ("j", json!(-1), "overflows u64"),
        ("c[0]", json!(1.5), "takes i32"),
        ("l", json!(u64::MAX), "overflows"),
        ("v2.x", json!(1e39), "overflows f32"),
        ("doubles[0]", json!({"$float": "NaN"}), "finite"),
        ("grid", json!([[true, true]]), "takes"),
        ("modes[0]", json!("Run"), "Idle, Wait, Pair, Patrol"),
        ("model", json!("assets/a.png"), ".glb"),
        ("model", json!("../a.glb"), "inside the project"),
        ("frames", json!(1), "no field `frames`"),
    ] {
        let set =
            json!({"do": "set", "entity": "A", "type": "All", "field": field, "value": value});
        drive.fails_with(set, &[cause]);
    }

    project.replace(LIB, "a: [i8; 2], b: [i16; 2],", "b: [i16; 2], a: [i8; 2],");
    drive.just("play");
    drive.build();
    assert_eq!(drive.get("A", "All").to_string(), expected);
    drive.just("stop");
    assert_eq!(drive.get("A", "All").to_string(), expected);
    drive.save_and_finish();

    let (saved, mut drive) = (project.read(MAIN), project.drive());
    assert_eq!(drive.get("A", "All").to_string(), expected);
    assert_eq!(drive.unused("A", "All"), json!({}));
    for (field, value) in values.as_object().unwrap() {
        drive.set("A", "All", field, value.clone());
    }
    drive.just("save");
    assert_eq!(project.read(MAIN), saved);
    let in_editor = drive.played(1);
    assert_eq!(project.run_native(1).ok().trim_end(), in_editor.concat());
    assert_mentions(
        &in_editor[0],
        &[
            &format!("e: [{}, {}]", i128::MIN, i128::MAX),
            "singles: [3.4028235e38, -3.4028235e38, 1e-45, 1.1754944e-38, -0.0, 0.1, 16777216.0]",
            "5e-324, 2.2250738585072014e-308, -0.0, 0.30000000000000004, 1e23]",
            "maybes: [None, Some(None), Some(Some(0))]",
            r#""$entity": [1], "$some": [2]"#,
        ],
    );
}

const HINTED: &str = r#"
use tenon_kit::schema::{FieldInfo, Packed, Role};

#[derive(ComponentPlugin)]
#[plugin(version = 3, label = "The Hero")]
struct Hero {
    /// How high,
    /// from standing.
    #[attribute(default = 2.0, range = 0.5..=8.0, step = 0.25, unit = "m", group = "Legs", category = "Body")]
    jump_height: f32,
    #[attribute(label = "Life Story", multiline, default = "Born.")]
    story: String,
    #[attribute(read_only, default = 7)]
    serial: u32,
    #[attribute(hidden)]
    secret: u8,
    #[attribute]
    zones: Vec<Zone>,
}

#[derive(Attribute, Clone, PartialEq)]
struct Zone { from: f32, to: f32 }
impl Default for Zone {
    fn default() -> Self { Self { from: 0.0, to: f32::INFINITY } }
}

#[actions]
impl Hero {
    fn take_a_bow(&mut self, _: &mut Context) {}
    #[action(label = "Go!")]
    fn go(&mut self, _: &mut Context) { self.jump_height = f32::NEG_INFINITY; }
}

#[derive(Default)]
struct Door { open: bool }
impl tenon_kit::Plugin for Door {
    const INFO: tenon_kit::TypeInfo = tenon_kit::TypeInfo {
        fields: &[FieldInfo::attribute::<bool>("open")],
        ..tenon_kit::TypeInfo::new("Door", Role::Component)
    };
    fn field(&mut self, index: usize) -> Option<&mut dyn Packed> {
        (index == 0).then_some(&mut self.open)
    }
}
impl tenon_kit::Component for Door {}
impl ScenePlugin for Door {
    fn on_start(&mut self, _: &mut Context) { println!("open: {}", self.open); }
}
tenon_kit::register!(Door);

#[derive(ComponentPlugin)]
#[plugin(expose_all)]
struct Span { low: i32, high: i32, width: i32 }
impl ScenePlugin for Span {
    fn on_editor_changing(&mut self, _: &Context, field: &str) -> Result<(), String> {
        if field == "high" && self.high < self.low { return Err("it is below low".into()); }
        self.high -= self.high % 10;
        Ok(())
    }
    fn on_editor_changed(&mut self, _: &mut Context, field: &str) {
        println!("changed {field}");
        self.width = self.high - self.low;
    }
}
"#;

#[test]
fn hints_are_described_and_kept_to_and_hooks_surround_an_edit() {
    let project = TestProject::with(HINTED);
    let described = project.describe();
    let hero = &described["types"][1];
    let header = (&hero["label"], &hero["version"]);
    assert_eq!(header, (&json!("The Hero"), &json!(3)));
    let expected = [
        json!({"name": "jump_height", "label": "Jump Height", "type": "f32", "default": 2.0,
            "tooltip": "How high, from standing.", "range": {"min": 0.5, "max": 8.0}, "step": 0.25,
            "unit": "m", "group": "Legs", "category": "Body"}),
        json!({"name": "story", "label": "Life Story", "type": "String", "default": "Born.", "multiline": true}),
        json!({"name": "serial", "label": "Serial", "type": "u32", "default": 7, "read_only": true}),
        json!({"name": "secret", "label": "Secret", "type": "u8", "default": 0, "hidden": true}),
    ];
    assert_eq!(items(&hero["fields"])[..4], expected);
    let labels = [0, 1].map(|index| text(&hero["actions"][index]["label"]));
    assert_eq!(labels, ["Take A Bow", "Go!"]);

    let mut drive = project.drive();
    drive.spawn_set("H", "Hero", &json!({"secret": 4, "jump_height": 8}));
    let set = |type_name: &str, field: &str, value: i32| json!({"do": "set", "entity": "H", "type": type_name, "field": field, "value": value});
    let outside = "Hero: 9.0 is outside the range 0.5..=8 of `jump_height`";
    assert_eq!(drive.fails(set("Hero", "jump_height", 9)), outside);
    drive.fails_with(set("Hero", "serial", 1), &["read-only"]);
    // An infinity that code put there must not stand in the way of an edit beside it.
    drive.ok(
        json!({"do": "insert_item", "entity": "H", "type": "Hero", "field": "zones", "index": 0}),
    );
    drive.set("H", "Hero", "zones[0].from", 1);
    drive.act("H", "Hero.go");

    drive.ok(json!({"do": "add", "entity": "H", "type": "Span"}));
    drive.set("H", "Span", "low", 5);
    drive.logs();
    drive.set("H", "Span", "high", 27);
    let adjusted = json!({"low": 5, "high": 20, "width": 15});
    assert_eq!(drive.get("H", "Span"), adjusted);
    assert_eq!(drive.logs(), ["changed high"]);
    let refusal = drive.fails(set("Span", "high", 1));
    assert_eq!(refusal, "Span.high: it is below low");
    assert_eq!(drive.get("H", "Span"), adjusted);
    drive.just("undo");
    let undone = json!({"low": 5, "high": 0, "width": -5});
    assert_eq!(drive.get("H", "Span"), undone);
    assert_eq!(drive.logs(), ["changed high", "changed width"]);
    drive.just("redo");

    drive.spawn_set("D", "Door", &json!({"open": true}));
    drive.just("save");
    drive.ok(json!({"do": "open", "path": MAIN}));
    assert_eq!(drive.get("H", "Span"), adjusted);
    let hero = drive.get("H", "Hero");
    assert_eq!(hero["secret"], 4);
    assert_eq!(hero["jump_height"], json!({"$float": "-inf"}));
    let zones = json!([{"from": 1.0, "to": {"$float": "inf"}}]);
    assert_eq!(hero["zones"], zones);
    assert_eq!(drive.played(1), ["open: true"]);
}

const LINKS: &str = r#"
#[derive(ComponentPlugin)]
#[plugin(expose_all)]
struct Link { to: EntityRef, others: Vec<EntityRef>, skin: TextureRef, items: Vec<u8> }
impl ScenePlugin for Link {
    fn on_start(&mut self, cx: &mut Context) {
        println!("{} -> {:?}", cx.name(), cx.resolve(self.to).map(|to| cx.name_of(to)));
    }
}
#[actions]
impl Link {
    fn push(&mut self, _: &mut Context) { self.items.push(9); }
}
"#;

#[test]
fn references_follow_what_they_point_at_and_copies_share_nothing() {
    let project = TestProject::with(LINKS);
    project.write("assets/skins/a.png", "");
    let mut drive = project.drive();
    let reference = |id: &str| json!({"$entity": id});
    let target = text(&drive.ok(json!({"do": "spawn", "name": "B"}))["id"]);
    let values =
        json!({"to": "B", "others": ["Cube", "A"], "skin": "assets/skins/a.png", "items": [1]});
    let a = drive.spawn_set("A", "Link", &values);
    drive.ok(json!({"do": "rename", "entity": "B", "name": "Target"}));
    drive.ok(json!({"do": "reparent", "entity": "Target", "parent": "A"}));
    assert_eq!(drive.get("A", "Link")["to"], reference(&target));

    let copy = text(&drive.ok(json!({"do": "duplicate", "entity": "A"}))["id"]);
    drive.ok(json!({"do": "rename", "entity": copy, "name": "Copy"}));
    let link = drive.get("Copy", "Link");
    assert_eq!(link["to"], reference(&drive.at("Copy/Target")));
    let others = json!([reference(&drive.at("Cube")), reference(&copy)]);
    assert_eq!(link["others"], others);
    drive.spawn_with("Fresh", "Link");
    drive.set("Copy", "Link", "items[0]", 2);
    drive.act("Copy", "Link.push");
    let items = ["A", "Copy", "Fresh"].map(|name| drive.get(name, "Link")["items"].take());
    assert_eq!(items, [json!([1]), json!([2, 9]), json!([])]);

    drive.ok(json!({"do": "delete", "entity": [target, "Fresh"]}));
    assert_eq!(drive.get("A", "Link")["to"], Json::Null);
    let missing = json!({"to": "The entity is missing"});
    assert_eq!(drive.flags("A", "Link"), missing);
    assert_eq!(drive.played(1), ["A -> None", "Copy -> Some(\"Target\")"]);
    // An edit beside a missing reference must not clear it.
    drive.set("A", "Link", "others[0]", "Sun");
    drive.repeat("undo", 2);
    assert_eq!(drive.get("A", "Link")["to"], reference(&target));
    assert_eq!(drive.flags("A", "Link"), json!({}));

    drive.just("save");
    let closed = "scenes/closed.scene.json";
    project.write(closed, project.read(MAIN));
    let tagged = r#"{"$asset": "assets/skins/a.png"}"#;
    project.replace(closed, tagged, r#""assets/skins/a.png""#);
    drive.ok(json!({"do": "delete", "entity": a}));
    drive.ok(json!({"do": "move_asset", "from": "assets/skins", "to": "assets/art/skins"}));
    project.write("assets/skins/a.png", "another picture");
    drive.fails_with(json!({"do": "undo"}), &["exists already"]);
    let moved = json!({"$asset": "assets/art/skins/a.png"});
    assert_eq!(drive.get("Copy", "Link")["skin"], moved);
    let rewritten = project.read(closed);
    assert_eq!(rewritten.matches("assets/art/skins/a.png").count(), 2);
    assert_eq!(project.read(closed), project.read(MAIN));

    std::fs::remove_dir_all(project.dir().join("assets/skins")).unwrap();
    drive.repeat("undo", 2);
    for entity in ["A", "Copy"] {
        assert_eq!(
            drive.get(entity, "Link")["skin"]["$asset"],
            "assets/skins/a.png"
        );
    }
}
