//! Several open documents, with the features that reach all of them.

use crate::support::{Drive, LIB, MAIN, TestProject, assert_mentions, items, json};

const GUN: &str = r#"
#[derive(ComponentPlugin)]
#[plugin(expose_all)]
struct Gun { damage: u32, skin: TextureRef }
"#;
const OTHER: &str = "scenes/other.scene.json";

/// Both scenes have a saved `A` with damage 1. Unsaved, it has 2 in the main one and 3 in the other, which is active.
fn two_documents(project: &TestProject) -> Drive {
    project.write("assets/skin.png", "");
    let mut drive = project.drive();
    drive.spawn_set("A", "Gun", &json!({"damage": 1, "skin": "assets/skin.png"}));
    drive.just("save");
    project.write(OTHER, project.read(MAIN));
    drive.set("A", "Gun", "damage", 2);
    drive.ok(json!({"do": "open_beside", "path": OTHER}));
    assert_eq!(drive.get("A", "Gun")["damage"], 1);
    drive.set("A", "Gun", "damage", 3);
    drive
}

fn activate(drive: &mut Drive, document: u32) {
    drive.ok(json!({"do": "activate", "document": document}));
}

#[test]
fn a_rename_and_a_move_reach_a_document_that_is_not_active_and_its_history() {
    let project = TestProject::with(GUN);
    let mut drive = two_documents(&project);
    let renamed = "#[attribute(was = \"damage\")] power: u32";
    project.replace(LIB, "damage: u32", renamed);
    drive.build();
    project.replace(
        LIB,
        "#[attribute(was = \"damage\")] power: u32",
        "power: u32, damage: u32",
    );
    drive.build();
    drive.ok(json!({"do": "move_asset", "from": "assets/skin.png", "to": "assets/new.png"}));

    activate(&mut drive, 1);
    let gun = |power| json!({"power": power, "damage": 0, "skin": {"$asset": "assets/new.png"}});
    assert_eq!(drive.get("A", "Gun"), gun(2));
    drive.just("undo");
    assert_eq!(drive.get("A", "Gun"), gun(1));
    drive.just("save");
    assert_mentions(&project.read(MAIN), &["power", "assets/new.png"]);

    activate(&mut drive, 2);
    assert_eq!(drive.get("A", "Gun"), gun(3));
    drive.just("undo");
    activate(&mut drive, 1);
    assert_eq!(drive.get("A", "Gun")["skin"]["$asset"], "assets/skin.png");
}

#[test]
fn tuned_values_wait_in_their_own_document() {
    let project = TestProject::with(GUN);
    let mut drive = two_documents(&project);
    drive.just("play");
    drive.set("A", "Gun", "damage", 9);
    drive.fails_with(json!({"do": "activate", "document": 1}), &["stop the game"]);
    drive.just("stop");
    activate(&mut drive, 1);
    drive.just("keep_tuned");
    assert_eq!(drive.get("A", "Gun")["damage"], 2);
    activate(&mut drive, 2);
    drive.just("keep_tuned");
    assert_eq!(drive.get("A", "Gun")["damage"], 9);
}

#[test]
fn a_kill_loses_the_edits_of_no_document() {
    let project = TestProject::with(GUN);
    let mut drive = two_documents(&project);
    drive.fails_with(json!({"do": "close"}), &["unsaved"]);
    drive.fails_with(json!({"do": "migrate"}), &["unsaved"]);
    drive.kill();

    let mut drive = project.drive();
    for _ in 0..2 {
        drive.ok(json!({"do": "recover", "accept": true}));
    }
    for (path, damage) in [(MAIN, 2), (OTHER, 3)] {
        drive.ok(json!({"do": "open_beside", "path": path}));
        assert_eq!(drive.get("A", "Gun")["damage"], damage);
    }
    assert_eq!(items(&drive.status()["documents"]).len(), 2);
}
