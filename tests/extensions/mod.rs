//! What plugins add to the editor: kinds of entity, menus, tools, actions, scripts and packages.

mod actions;
mod kinds;
mod menus;
mod packages;
mod scripts;

use crate::support::{Drive, Json, MAIN, TestProject, items, json};

/// Chooses a menu item.
#[track_caller]
fn choose(drive: &mut Drive, path: &str) {
    drive.ok(json!({"do": "menu", "path": path}));
}

/// One key of every menu item, with the item's path.
#[track_caller]
fn menus(drive: &mut Drive, key: &str) -> Json {
    let answer = drive.just("menus");
    let items = items(&answer["menus"]).iter();
    items.map(|item| json!([item["path"], item[key]])).collect()
}

/// The scene's file, once it is saved.
#[track_caller]
fn saved(project: &TestProject, drive: &mut Drive) -> String {
    drive.just("save");
    project.read(MAIN)
}
