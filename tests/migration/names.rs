//! Chains of renames, names that are used again, and `tenon migrate`.

use super::PRINTS;
use crate::support::{Drive, MAIN, TestProject, assert_mentions, json};

const CLOSED: &str = "scenes/closed.scene.json";
const PREFAB: &str = "assets/gun.prefab.json";

/// One type with one field, of an enum with one variant beside its default.
fn gun(type_name: &str, field: &str, variant: &str) -> String {
    format!(
        "#[derive(Attribute, Clone, Debug, Default, PartialEq)] enum Ammo {{ #[default] None, {variant}(u8) }}
        #[derive(ComponentPlugin, Debug)] #[plugin(expose_all)] {type_name} {{ {field}: Ammo }}"
    )
}

/// A Gun in the open scene, in a closed one, and in a prefab.
fn armed() -> (TestProject, Drive) {
    let (project, mut drive) = TestProject::with(&gun("struct Gun", "a", "X")).driven();
    drive.spawn_set("A", "Gun", &json!({"a": {"X": 1}}));
    drive.spawn_set("P", "Gun", &json!({"a": {"X": 2}}));
    drive.ok(json!({"do": "make_prefab", "entity": "P", "path": PREFAB}));
    drive.just("save");
    project.write(CLOSED, project.read(MAIN));
    (project, drive)
}

#[test]
fn closed_files_follow_two_renames_and_migrate_rewrites_them() {
    let (project, drive) = armed();
    drive.finish();
    let last = gun(
        r#"#[plugin(was = ["Gun", "Rifle"])] struct Cannon"#,
        r#"#[attribute(was = ["a", "b"])] c"#,
        r#"#[attribute(was = "X", was = "Y")] Z"#,
    );
    project.write_plugins(&last);
    let check = |drive: &mut Drive| {
        drive.ok(json!({"do": "open", "path": CLOSED}));
        assert_eq!(drive.get("A", "Cannon"), json!({"c": {"Z": 1}}));
        assert_eq!(drive.get("P", "Cannon"), json!({"c": {"Z": 2}}));
    };
    let files = || [MAIN, CLOSED, PREFAB].map(|path| project.read(path));
    let (before, mut drive) = (files(), project.drive());
    check(&mut drive);
    drive.save_and_finish();

    let report = "assets/gun.prefab.json: would rewrite 1 of 1 entities
scenes/closed.scene.json: would rewrite 1 of 6 entities
scenes/main.scene.json: would rewrite 1 of 6 entities\n";
    assert_eq!(project.tenon("migrate", &["--dry-run"]).ok(), report);
    project.write("scenes/torn.scene.json", "{");
    let said = project.tenon("migrate", &[]).failed();
    assert_mentions(&said, &["torn.scene.json:1"]);
    assert_eq!(files(), before);
    std::fs::remove_file(project.dir().join("scenes/torn.scene.json")).unwrap();

    let rewritten = report.replace("would rewrite", "rewrote");
    assert_eq!(project.tenon("migrate", &[]).ok(), rewritten);
    let renamed = |text: String| {
        text.replace("\"Gun\"", "\"Cannon\"")
            .replace(r#""a": {"X""#, r#""c": {"Z""#)
    };
    assert_eq!(files(), before.map(renamed));
    project.write_plugins(&gun("struct Cannon", "c", "Z"));
    let mut drive = project.drive();
    check(&mut drive);
    let report = super::text(&drive.just("migrate")["text"]);
    assert_eq!(report.matches("up to date").count(), 3);
}

#[test]
fn an_open_editor_remembers_the_names_that_the_code_drops() {
    let (project, mut drive) = armed();
    for (field, variant) in [
        (
            r#"#[attribute(was = "a")] b"#,
            r#"#[attribute(was = "X")] Y"#,
        ),
        (
            r#"#[attribute(was = "b")] c"#,
            r#"#[attribute(was = "Y")] Z"#,
        ),
    ] {
        drive.build_source(&project, &gun("struct Gun", field, variant));
    }
    let advice = [CLOSED, PREFAB].map(|path| format!("{path} uses earlier names"));
    drive.assert_logged(&[&advice[0], &advice[1]]);
    drive.just("save");
    drive.ok(json!({"do": "open", "path": CLOSED}));
    assert_eq!(drive.get("A", "Gun"), json!({"c": {"Z": 1}}));
    drive.just("migrate");
    drive.finish();

    // The file has `c`, and a `was` that is dropped in a later launch must not strand it.
    project.write_plugins(&gun("struct Gun", r#"#[attribute(was = "c")] d"#, "Z"));
    let mut drive = project.drive();
    assert_eq!(drive.get("P", "Gun"), json!({"d": {"Z": 2}}));
    drive.build_source(&project, &gun("struct Gun", "d", "Z"));
    assert_eq!(drive.status()["scene"]["unsaved"], true);
    drive.just("save");
    assert_mentions(&project.read(MAIN), &[r#""d": {"Z": 1}"#]);
}

#[test]
fn a_name_that_is_used_again_does_not_take_the_old_value() {
    let source = |fields: &str, types: &str| {
        format!(
            "{PRINTS} #[derive(ComponentPlugin, Debug)] #[plugin(expose_all)] struct T {{ {fields} }}
            prints!(T); {types}"
        )
    };
    let plugin = |head: &str| format!("#[derive(ComponentPlugin)] {head} {{ #[attribute] n: u8 }}");
    let project = TestProject::with(&source("a: u8", &plugin("struct Old")));
    let mut drive = project.drive();
    drive.spawn_set("U", "Old", &json!({"n": 3}));
    drive.spawn_set("A", "T", &json!({"a": 4}));
    drive.set("A", "T", "a", 5);
    drive.set("A", "T", "a", 6);
    drive.just("undo");
    drive.just("save");
    project.write(CLOSED, project.read(MAIN));

    let renamed = plugin(r#"#[plugin(was = "Old")] struct New"#);
    project.write_plugins(&source(r#"#[attribute(was = "a")] b: u8"#, &renamed));
    drive.build();
    let both = plugin("struct New") + &plugin("struct Old");
    drive.build_source(&project, &source("a: u8, b: u8", &both));
    let warning = format!("{CLOSED} stores values under an earlier name");
    drive.assert_logged(&[&warning]);
    assert_eq!(drive.types("U"), ["Transform", "New"]);
    assert_eq!(drive.get("U", "New"), json!({"n": 3}));
    assert_eq!(drive.played(1), ["A: T { a: 0, b: 5 }"]);
    for (command, b) in [("redo", 6), ("undo", 5), ("undo", 4)] {
        drive.just(command);
        assert_eq!(drive.get("A", "T"), json!({"a": 0, "b": b}));
    }
    drive.save_and_finish();
    assert_eq!(project.drive().get("A", "T"), json!({"a": 0, "b": 4}));
}
