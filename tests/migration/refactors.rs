//! One project in which every type changes at once, in a different way, and then changes back.

use super::PRINTS;
use crate::support::{Drive, Json, LIB, MAIN, TestProject, json};

const BEFORE: &str = r#"
#[derive(Attribute, Clone, Debug, Default, PartialEq)]
enum Gait { #[default] Walk, Run, Fly, Swim }

#[derive(Attribute, Clone, Debug, PartialEq)]
struct Wave { count: u32, gone: u8, retyped: String, tuned: u8, unset: u8, wide: u8, gait: Gait }
impl Default for Wave {
    fn default() -> Self {
        Self { count: 0, gone: 0, retyped: "".into(), tuned: 1, unset: 1, wide: 0, gait: Gait::Walk }
    }
}

plugin! { Fields { rate: f32, first: u8, second: u8, gone: u8, retyped: String } }
plugin! { Exact { int: i32, big: i32, some: u8, many: u8, one: Vec<u8>, two: Vec<u8>, held: Option<u8> } }
plugin! { Defaults { #[attribute(default = 1)] tuned: u8, #[attribute(default = 1)] unset: u8 } }
plugin! { Ranged { #[attribute(range = 0..=100)] wide: u8 } }
plugin! { Enums { kept: Gait, renamed: Gait, lost: Gait, list: Vec<Gait> } }
plugin! { Nested { waves: Vec<Wave> } }
plugin! { OldName { n: u8 } }
plugin! { Moved { n: u8 } }
plugin! { Packaged { n: u8 } }
plugin! { Removed { n: u8, list: Vec<f32> } }
"#;

const AFTER: &str = r#"
#[derive(Attribute, Clone, Debug, Default, PartialEq)]
enum Gait { Crawl, #[default] Walk, Run, #[attribute(was = "Swim")] Dive }

#[derive(Attribute, Clone, Debug, PartialEq)]
struct Wave {
    gait: Gait, #[attribute(range = 0..=10)] wide: u8, unset: u8, tuned: u8, retyped: bool,
    #[attribute(was = "count")] size: u32,
}
impl Default for Wave {
    fn default() -> Self {
        Self { size: 0, retyped: false, tuned: 2, unset: 2, wide: 0, gait: Gait::Walk }
    }
}

plugin! { Fields { second: u8, first: u8, #[attribute(was = "rate")] speed: f32, retyped: u8 } }
plugin! { Exact { int: f32, big: f32, some: Option<u8>, many: Vec<u8>, one: u8, two: u8, held: u8 } }
plugin! { Defaults { #[attribute(default = 2)] tuned: u8, #[attribute(default = 2)] unset: u8 } }
plugin! { Ranged { #[attribute(range = 0..=10)] wide: u8 } }
plugin! { Enums { kept: Gait, renamed: Gait, lost: Gait, list: Vec<Gait> } }
plugin! { Nested { waves: Vec<Wave> } }
plugin! { #[plugin(was = "OldName")] NewName { n: u8 } }
mod elsewhere { use super::*; plugin! { Moved { n: u8 } } }
"#;

fn source(types: &str) -> String {
    format!(
        "{PRINTS} macro_rules! plugin {{ ($(#[$option:meta])* $name:ident $fields:tt) => {{
            #[derive(ComponentPlugin, Debug)] #[plugin(expose_all)] $(#[$option])* struct $name $fields
            prints!($name);
        }} }} {types}"
    )
}

/// What is set on each type. Each is on an entity of its name.
fn tuning() -> Json {
    json!({
        "Fields": {"rate": 12.5, "first": 1, "second": 2, "gone": 3, "retyped": "four"},
        "Exact": {"int": -3, "big": 16_777_217, "some": 1, "many": 2, "one": [3], "two": [4, 5], "held": 6},
        "Defaults": {"tuned": 1},
        "Ranged": {"wide": 50},
        "Enums": {"kept": "Run", "renamed": "Swim", "lost": "Fly", "list": ["Run", "Fly", "Swim"]},
        "Nested": {"waves": [{"count": 5, "gone": 6, "retyped": "seven", "tuned": 1, "wide": 50, "gait": "Fly"}]},
        "OldName": {"n": 1},
        "Moved": {"n": 2},
        "Packaged": {"n": 3},
        "Removed": {"n": 4, "list": [0.5]},
    })
}

fn tuned_project() -> (TestProject, Drive) {
    let (project, mut drive) = TestProject::with(&source(BEFORE)).driven();
    for (name, values) in tuning().as_object().unwrap() {
        drive.spawn_set(name, name, values);
    }
    drive.just("save");
    (project, drive)
}

fn all_values(drive: &mut Drive) -> Vec<Json> {
    let tuning = tuning();
    let names = tuning.as_object().unwrap().keys();
    names.map(|name| drive.get(name, name)).collect()
}

#[track_caller]
fn check_after(drive: &mut Drive) {
    let wave =
        json!({"size": 5, "retyped": false, "tuned": 1, "unset": 2, "wide": 50, "gait": "Walk"});
    for (name, value, unused) in [
        (
            "Fields",
            json!({"speed": 12.5, "first": 1, "second": 2, "retyped": 0}),
            json!({"gone": 3, "retyped": "four"}),
        ),
        (
            "Exact",
            json!({"int": -3.0, "big": 0.0, "some": 1, "many": [2], "one": 3, "two": 0, "held": 6}),
            json!({"big": 16_777_217, "two": [4, 5]}),
        ),
        ("Defaults", json!({"tuned": 1, "unset": 2}), json!({})),
        ("Ranged", json!({"wide": 50}), json!({})),
        (
            "Enums",
            json!({"kept": "Run", "renamed": "Dive", "lost": "Walk", "list": ["Run", "Walk", "Dive"]}),
            json!({"lost": "Fly", "list[1]": "Fly"}),
        ),
        (
            "Nested",
            json!({"waves": [wave]}),
            json!({"waves[0].gone": 6, "waves[0].retyped": "seven", "waves[0].gait": "Fly"}),
        ),
        ("Moved", json!({"n": 2}), json!({})),
        ("Packaged", json!({"n": 3}), json!({})),
    ] {
        assert_eq!(drive.get(name, name), value);
        assert_eq!(drive.unused(name, name), unused);
    }
    assert_eq!(drive.get("OldName", "NewName"), json!({"n": 1}));
    let outside = "Outside the range 0..=10";
    assert_eq!(drive.flags("Ranged", "Ranged"), json!({"wide": outside}));
    let flags = drive.flags("Nested", "Nested");
    assert_eq!(flags, json!({"waves[0].wide": outside}));
    assert_eq!(drive.block("Removed", "Removed")["available"], false);
    assert_eq!(drive.unused("Removed", "Removed"), tuning()["Removed"]);
}

#[test]
fn no_refactor_costs_a_value() {
    let (project, mut drive) = tuned_project();
    let (before, old_file) = (all_values(&mut drive), project.read(MAIN));
    drive.logs();
    drive.ok(json!({"do": "rebuild_on_save", "on": false}));
    project.add_package("moved", &source("plugin! { Packaged { n: u8 } }"));
    drive.build_source(&project, &source(AFTER));
    check_after(&mut drive);
    drive.set("Fields", "Fields", "first", 1);
    drive.build();
    let logs = drive.logs();
    for subject in [
        "`Fields.gone` is unused",
        "`Enums.list[1]` is unused",
        "`Removed`",
    ] {
        let count = logs.iter().filter(|line| line.contains(subject)).count();
        assert_eq!(count, 1, "{subject} in {logs:#?}");
    }
    let in_editor = drive.played(1);
    assert_eq!(
        in_editor,
        [
            "Defaults: Defaults { tuned: 1, unset: 2 }",
            "Enums: Enums { kept: Run, renamed: Dive, lost: Walk, list: [Run, Walk, Dive] }",
            "Exact: Exact { int: -3.0, big: 0.0, some: Some(1), many: [2], one: 3, two: 0, held: 6 }",
            "Fields: Fields { second: 2, first: 1, speed: 12.5, retyped: 0 }",
            "Moved: Moved { n: 2 }",
            "Nested: Nested { waves: [Wave { gait: Walk, wide: 50, unset: 2, tuned: 1, retyped: false, size: 5 }] }",
            "OldName: NewName { n: 1 }",
            "Packaged: Packaged { n: 3 }",
            "Ranged: Ranged { wide: 50 }",
        ]
    );
    // The game reads the file from before the change.
    assert_eq!(project.read(MAIN), old_file);
    assert_eq!(project.native_lines(1), in_editor);
    drive.save_and_finish();

    let mut drive = project.drive();
    check_after(&mut drive);
    let saved = project.read(MAIN);
    drive.just("save");
    assert_eq!(project.read(MAIN), saved);

    // Edits over the misfits, which must move aside.
    drive.set("Fields", "Fields", "retyped", 9);
    drive.set("Nested", "Nested", "waves[0].retyped", true);
    drive.ok(json!({"do": "rebuild_on_save", "on": false}));
    project.replace("plugins/Cargo.toml", "moved = ", "# moved = ");
    drive.build_source(&project, &source(BEFORE));
    assert_eq!(all_values(&mut drive), before);
    assert_eq!(drive.unused("Fields", "Fields"), json!({"retyped": 9}));
    drive.save_and_finish();
    assert_eq!(all_values(&mut project.drive()), before);
}

#[test]
fn an_unused_value_can_be_moved_or_discarded_and_undo_crosses_reloads() {
    let (project, mut drive) = tuned_project();
    drive.set("Fields", "Fields", "rate", 20);
    drive.set("OldName", "OldName", "n", 21);
    drive.set("Removed", "Removed", "n", 22);
    drive.build_source(&project, &source(AFTER));
    let state = |drive: &mut Drive| {
        json!([
            drive.get("Fields", "Fields")["speed"],
            drive.get("OldName", "NewName")["n"],
            drive.unused("Removed", "Removed")["n"],
        ])
    };
    for (command, expected) in [
        ("undo", json!([12.5, 1, 4])),
        ("redo", json!([20.0, 21, 22])),
    ] {
        drive.repeat(command, 3);
        assert_eq!(state(&mut drive), expected);
    }

    let take = |from: &str| json!({"do": "take_unused", "entity": "Fields", "type": "Fields", "field": "speed", "from": from});
    drive.fails_with(take("retyped"), &["takes f32"]);
    drive.ok(take("gone"));
    drive.ok(
        json!({"do": "discard_unused", "entity": "Fields", "type": "Fields", "field": "retyped"}),
    );
    assert_eq!(drive.get("Fields", "Fields")["speed"], 3.0);
    assert_eq!(drive.unused("Fields", "Fields"), json!({}));
    drive.ok(json!({"do": "remove", "entity": "Removed", "type": "Removed"}));
    assert_eq!(drive.types("Removed"), ["Transform"]);

    drive.build_source(&project, &source(BEFORE));
    drive.repeat("undo", 4);
    assert_eq!(drive.get("Removed", "Removed"), tuning()["Removed"]);
    let fields = json!({"rate": 20.0, "first": 1, "second": 2, "gone": 3, "retyped": "four"});
    assert_eq!(drive.get("Fields", "Fields"), fields);
}

#[test]
fn code_that_does_not_build_leaves_the_file_as_it_is() {
    let (project, mut drive) = tuned_project();
    let (saved, values) = (project.read(MAIN), all_values(&mut drive));
    project.replace(LIB, "rate: f32", "rate: nonsense");
    drive.build_fails();
    assert_eq!(all_values(&mut drive), values);
    drive.finish();

    // A fresh clone, which has never been built.
    std::fs::remove_dir_all(project.dir().join(".tenon")).unwrap();
    let mut drive = project.drive();
    drive.build_fails();
    assert_eq!(drive.unused("Fields", "Fields"), tuning()["Fields"]);
    drive.fails_with(json!({"do": "migrate"}), &["has built"]);
    drive.just("save");
    assert_eq!(project.read(MAIN), saved);
    // This one has to write the file.
    drive.ok(json!({"do": "rename", "entity": "Cube", "name": "Box"}));
    drive.just("save");
    let renamed = saved.replace(r#""name": "Cube""#, r#""name": "Box""#);
    assert_eq!(project.read(MAIN), renamed);

    drive.build_edited(&project, "rate: nonsense", "rate: f32");
    assert_eq!(all_values(&mut drive), values);
}
