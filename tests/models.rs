//! A model's nodes, morph targets and clip events.

mod editing;
mod pictures;
mod playing;
pub mod tank;

use tenon_schema::glam::Vec3;

use crate::support::{Drive, Json, TestProject, items, json};

const TANK: &str = "assets/tank.gltf";

/// The starter scene, with the entity `Tank` in place of its cube.
fn drive_tank(project: &TestProject) -> Drive {
    project.write(TANK, tank::tank().to_string());
    let mut drive = project.drive();
    drive.ok(json!({"do": "delete", "entity": "Cube"}));
    drive.ok(json!({"do": "spawn", "name": "Tank", "model": TANK, "at": [0, 0, 0]}));
    drive
}

fn spawn_node(name: &str, parent: &str) -> Json {
    json!({"do": "spawn", "node": name, "parent": parent})
}

#[track_caller]
fn assert_at(drive: &mut Drive, entity: &str, expected: [f32; 3]) {
    let found = drive.translation(entity);
    let lanes = Vec::from_iter(items(&found).iter().map(|it| it.as_f64().unwrap() as f32));
    let is_near = Vec3::from_slice(&lanes).abs_diff_eq(expected.into(), 1e-4);
    assert!(is_near, "{entity} is at {found}, and not {expected:?}");
}
