//! `examples/sample`, with `examples/sample-package`.

use crate::support::{Drive, LIB, TestProject, items, json};

/// Prints where everything is when the game ends.
const CENSUS: &str = r#"
    use tenon_kit::prelude::*;
    #[derive(ComponentPlugin)]
    struct Census;
    impl ScenePlugin for Census {
        fn on_stop(&mut self, cx: &mut Context) {
            let mut waiting = cx.roots();
            while let Some(entity) = waiting.pop() {
                println!("{}: {:?}", cx.name_of(entity), cx.world_transform_of(entity));
                waiting.extend(cx.children(entity));
            }
        }
    }"#;

fn count(drive: &mut Drive, name: &str) -> usize {
    drive.names().iter().filter(|it| *it == name).count()
}

#[test]
fn it_builds_cleanly_and_plays_natively_as_in_the_editor() {
    let project = TestProject::sample();
    let built = project.tenon("build", &[]);
    assert!(!built.stderr.contains("warning"), "{}", built.stderr);
    built.ok();
    let report = project.tenon("migrate", &["--dry-run"]).ok();
    let current = report.lines().filter(|it| it.ends_with(": up to date"));
    assert_eq!(current.count(), 3, "{report}");

    project.write("plugins/src/census.rs", CENSUS);
    project.replace(LIB, "mod bobber;", "mod bobber; mod census;");
    let mut drive = project.drive_with("Census", "Census");
    drive.just("save");
    let (early, late) = (project.both_ways(1), project.both_ways(200));
    let moved = early
        .iter()
        .zip(&late)
        .filter(|(early, late)| early != late);
    let mut moved: Vec<&str> = moved
        .map(|(line, _)| line.split_once(':').unwrap().0)
        .collect();
    assert_eq!(moved.iter().filter(|&&name| name == "Gem").count(), 6);
    moved.retain(|name| !["Gem", "Top", "Bottom"].contains(name));
    let movers = ["Violet Bead", "White Bead", "Red Bead", "Cube", "Ring"];
    assert_eq!(moved, movers);
}

#[test]
fn fast_pulse_changes_the_running_game() {
    let (_project, mut drive) = TestProject::sample().driven();
    let mut size_after = |item: &str, frames| {
        drive.just("play");
        drive.ok(json!({"do": "menu", "path": item}));
        drive.step(frames);
        let bead = drive.get("Red Bead", "Transform");
        bead["scale"][0].as_f64().unwrap() / 0.42
    };
    // Half a beat takes a second, and a quarter of that when it is fast.
    for (item, frames, size) in [
        ("Debug/Pulse/Reset Pulse Clock", 60, 1.3),
        ("Debug/Pulse/Fast Pulse", 15, 1.0),
        ("Debug/Pulse/Reset Pulse Clock", 15, 1.3),
    ] {
        let found = size_after(item, frames);
        assert!((found - size).abs() < 1e-3, "{found} after {item}");
    }
}

#[test]
fn its_menu_markers_handles_and_tool_work() {
    let (_project, mut drive) = TestProject::sample().driven();
    let menus = drive.just("menus");
    let kinds = Vec::from_iter(items(&menus["menus"]).iter().map(|item| &item["kind"]));
    assert_eq!(kinds, ["toggle", "radio", "command", "toggle", "command"]);
    drive.ok(json!({"do": "menu", "path": "Debug/Spawn Label", "value": "Radius"}));
    drive.ok(json!({"do": "menu", "path": "Debug/Show Spawn Labels"}));
    let values = drive.ok(json!({"do": "get", "type": "DebugMenu"}));
    let chosen = json!({"show_labels": true, "label": "Radius"});
    assert_eq!(values["value"], chosen);
    drive.ok(json!({"do": "menu", "path": "Debug/Select Spawn Points"}));
    assert_eq!(items(&drive.status()["selection"]).len(), 2);

    let markers = |drive: &mut Drive, entity| {
        drive.ok(json!({"do": "markers", "entity": entity}))["markers"].take()
    };
    assert_eq!(markers(&mut drive, "West Spawn")[0]["icon"], "Flag");
    assert_eq!(markers(&mut drive, "Game Rules"), json!([]));

    drive.ok(json!({"do": "move_handle", "entity": "Arch", "type": "SplinePath", "field": "end", "to": [5, 1, 0]}));
    let end = json!({"type": "SplinePath", "field": "end", "value": [5.0, 1.0, 1.0], "world": [5.0, 1.0, 0.0]});
    assert_eq!(
        drive.ok(json!({"do": "handles", "entity": "Arch"}))["handles"][3],
        end
    );

    drive.ok(json!({"do": "set", "type": "PrefabPainter", "field": "spacing", "value": 1.5}));
    for (phase, x) in [
        ("press", -2),
        ("drag", -1),
        ("drag", 0),
        ("drag", 2),
        ("release", 2),
    ] {
        let origin = [x, 9, 5];
        drive.ok(json!({"do": "tool", "type": "PrefabPainter", "phase": phase, "origin": origin, "direction": [0, -1, 0]}));
    }
    assert_eq!(count(&mut drive, "Tree"), 3);
    drive.just("undo");
    assert_eq!(count(&mut drive, "Tree"), 0);

    assert_eq!(count(&mut drive, "Gem"), 0);
    drive.just("play");
    assert_eq!(count(&mut drive, "Gem"), 6);
    assert_eq!(markers(&mut drive, "West Spawn"), json!([]));
}
