//! Nodes in documents.

use super::tank::{QUARTER, TURRET, tank};
use super::{TANK, assert_at, drive_tank, spawn_node};
use crate::support::{Drive, TestProject, items, json};

const SCENE: &str = "scenes/main.scene.json";

fn parent_of(drive: &mut Drive, name: &str) -> String {
    let answer = drive.just("entities");
    let rows = items(&answer["entities"]);
    let parent = &rows.iter().find(|row| row["name"] == name).unwrap()["parent"];
    let parent = rows.iter().find(|row| row["id"] == *parent).unwrap();
    parent["name"].as_str().unwrap().into()
}

#[test]
fn a_node_is_spawned_by_name_or_refused_with_the_reason() {
    let project = TestProject::new();
    let mut drive = drive_tank(&project);
    let names = "no node `Turet`; it has Hull, Body, Turret, Dome, Gun, Barrel, Muzzle, Mast";
    drive.fails_with(spawn_node("Turet", "Tank"), &[names]);
    drive.fails_with(spawn_node("Turret", "Sun"), &["\"Sun\" has no model"]);
    drive.fails_with(
        json!({"do": "spawn", "node": "Turret"}),
        &["needs a parent"],
    );
    drive.ok(spawn_node("Turret", "Tank"));
    assert_at(&mut drive, "Turret", [0.0, 0.75, 0.0]);
    drive.fails_with(
        spawn_node("Turret", "Tank"),
        &["\"Turret\" already stands for `Turret`"],
    );
    drive.fails_with(
        spawn_node("Mast", "Turret"),
        &["`Mast` is not below `Turret`"],
    );
    drive.ok(spawn_node("Muzzle", "Tank"));
    assert_eq!(parent_of(&mut drive, "Muzzle"), "Turret");
    assert_at(&mut drive, "Muzzle", [0.0, 0.0, -1.6]);
    assert_eq!(drive.count_logged("stands for no node"), 0);

    drive.set("Muzzle", "tenon::ModelNode", "name", "Nose");
    drive.assert_logged(&["\"Muzzle\" stands for no node: the model has no node `Nose`"]);
    assert_at(&mut drive, "Muzzle", [0.0; 3]);
    drive.just("undo");
    assert_at(&mut drive, "Muzzle", [0.0, 0.0, -1.6]);
    drive.ok(json!({"do": "duplicate", "entity": "Muzzle"}));
    drive.assert_logged(&["\"Muzzle 2\" stands for no node: \"Muzzle\" already stands"]);

    drive.play(1);
    drive.ok(spawn_node("Mast", "Tank"));
    assert_at(&mut drive, "Mast", [0.55, 0.65, 0.8]);
}

#[test]
fn only_what_is_set_holds_a_node_through_undo_files_prefabs_and_play() {
    let project = TestProject::new();
    let mut drive = drive_tank(&project);
    drive.ok(spawn_node("Muzzle", "Tank"));
    drive.ok(spawn_node("Turret", "Tank"));
    let (ahead, aside) = ([0.0, 0.75, -1.6], [-1.6, 0.75, 0.0]);
    assert_at(&mut drive, "Muzzle", ahead);
    drive.ok(json!({"do": "place", "entity": "Turret", "rotation": QUARTER}));
    assert_at(&mut drive, "Muzzle", aside);
    assert_eq!(
        drive.block("Turret", "Transform")["set"],
        json!(["rotation"])
    );
    drive.just("undo");
    assert_at(&mut drive, "Muzzle", ahead);
    drive.just("redo");
    drive.set("Turret", "Transform", "translation", json!([0, 2, 0]));
    assert_at(&mut drive, "Muzzle", [-1.6, 2.0, 0.0]);
    drive.just("undo");
    assert_at(&mut drive, "Muzzle", aside);

    drive.ok(json!({"do": "make_prefab", "entity": "Tank", "path": "assets/tank.prefab.json"}));
    drive.just("save");
    drive.ok(json!({"do": "open", "path": SCENE}));
    assert_at(&mut drive, "Muzzle", aside);
    assert!(
        !project
            .read("assets/tank.prefab.json")
            .contains("first_transform")
    );

    // The turn rides on the clip, and is gone with the play.
    drive.ok(json!({"do": "add", "entity": "Tank", "type": "Animator"}));
    drive.set("Tank", "Animator", "clip", TANK);
    drive.set("Tank", "Animator", "looping", false);
    drive.play(70);
    assert_at(&mut drive, "Muzzle", [0.0, 0.75, 1.6]);
    drive.set(
        "Turret",
        "tenon::ModelNode",
        "offset.rotation",
        json!([0, 0, 0, 1]),
    );
    assert_at(&mut drive, "Muzzle", aside);
    drive.ok(json!({"do": "remove", "entity": "Tank", "type": "Animator"}));
    drive.step(1);
    assert_at(&mut drive, "Muzzle", ahead);
    drive.just("stop");
    assert_at(&mut drive, "Muzzle", aside);

    // A new export moves the pivot, which the scene does not set.
    let mut taller = tank();
    taller["nodes"][TURRET]["translation"] = json!([0, 1.125, 0]);
    project.write(TANK, taller.to_string());
    drive.build();
    assert_at(&mut drive, "Muzzle", [-1.6, 1.375, 0.0]);
    drive.ok(json!({"do": "delete", "entity": "Turret"}));
    assert_at(&mut drive, "Muzzle", [0.0, 1.375, -1.6]);
}

#[test]
fn a_node_waits_for_its_model_to_be_put_right() {
    let project = TestProject::new();
    let mut drive = drive_tank(&project);
    drive.ok(spawn_node("Turret", "Tank"));
    for (contents, height) in [("{".into(), 0.0), (tank().to_string(), 0.75)] {
        project.write(TANK, contents);
        drive.ok(json!({"do": "select", "entity": "Turret"}));
        assert_at(&mut drive, "Turret", [0.0, height, 0.0]);
    }
    drive.assert_logged(&["\"Turret\" stands for no node: cannot load asset `assets/tank.gltf`"]);
}
