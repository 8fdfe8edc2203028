//! Attributes, scenes and prefabs, through every kind of change to the code and the files.

mod attributes;
mod files;
mod names;
mod prefabs;
mod random;
mod refactors;
mod versions;

use crate::support::{Drive, Json, json};

pub const MAIN: &str = "scenes/main.scene.json";
pub const LIB: &str = "plugins/src/lib.rs";

/// Makes each listed type print its entity's name and its fields when play starts.
const PRINTS: &str = r#"macro_rules! prints { ($($ty:ty),*) => {$(
    impl ScenePlugin for $ty {
        fn on_start(&mut self, cx: &mut Context) { println!("{}: {self:?}", cx.name()); }
    }
)*} }"#;

/// What the inspector and the hierarchy show.
pub trait Looking {
    /// The block of one type on an entity.
    fn block(&mut self, entity: &str, type_name: &str) -> Json;

    /// That block's unused values, by path.
    #[track_caller]
    fn unused(&mut self, entity: &str, type_name: &str) -> Json {
        by_field(&self.block(entity, type_name)["unused"], "value")
    }

    /// That block's flags, by path.
    #[track_caller]
    fn flags(&mut self, entity: &str, type_name: &str) -> Json {
        by_field(&self.block(entity, type_name)["flags"], "message")
    }

    /// The types of an entity's blocks, from the top.
    fn types(&mut self, entity: &str) -> Vec<String>;

    /// The id of the entity at a path of names, such as `Tank/Turret`.
    fn at(&mut self, path: &str) -> String;

    /// The paths of the entity at `root` and of all under it, as the hierarchy lists them.
    fn tree(&mut self, root: &str) -> Vec<String>;
}

impl Looking for Drive {
    #[track_caller]
    fn block(&mut self, entity: &str, type_name: &str) -> Json {
        let answer = self.ok(json!({"do": "inspect", "entity": entity}));
        let mut blocks = answer["components"].as_array().unwrap().iter();
        let found = blocks.find(|block| block["type"] == type_name);
        found
            .unwrap_or_else(|| panic!("no {type_name} in {answer:#}"))
            .clone()
    }

    #[track_caller]
    fn types(&mut self, entity: &str) -> Vec<String> {
        let answer = self.ok(json!({"do": "inspect", "entity": entity}));
        let blocks = answer["components"].as_array().unwrap().iter();
        blocks.map(|block| text(&block["type"])).collect()
    }

    #[track_caller]
    fn at(&mut self, path: &str) -> String {
        let rows = paths(self);
        let found = rows.iter().find(|(known, _)| known == path);
        found
            .unwrap_or_else(|| panic!("no {path} in {rows:?}"))
            .1
            .clone()
    }

    #[track_caller]
    fn tree(&mut self, root: &str) -> Vec<String> {
        let all = paths(self).into_iter().map(|(path, _)| path);
        all.filter(|path| path == root || path.starts_with(&format!("{root}/")))
            .collect()
    }
}

/// Each entity's path of names, and its id.
fn paths(drive: &mut Drive) -> Vec<(String, String)> {
    let mut paths: Vec<(String, String)> = Vec::new();
    for row in drive.just("entities")["entities"].as_array().unwrap() {
        let path = match paths.iter().find(|(_, id)| row["parent"] == **id) {
            Some((parent, _)) => format!("{parent}/{}", text(&row["name"])),
            None => text(&row["name"]),
        };
        paths.push((path, text(&row["id"])));
    }
    paths
}

fn by_field(rows: &Json, key: &str) -> Json {
    let rows = rows.as_array().unwrap().iter();
    Json::Object(
        rows.map(|row| (text(&row["field"]), row[key].clone()))
            .collect(),
    )
}

#[track_caller]
pub fn text(json: &Json) -> String {
    json.as_str().unwrap().into()
}

/// Spawns an entity with one component, and sets each of `values`.
#[track_caller]
pub fn spawn_set(drive: &mut Drive, name: &str, type_name: &str, values: &Json) -> String {
    let id = drive.spawn_with(name, type_name);
    for (field, value) in values.as_object().unwrap() {
        drive.set(&id, type_name, field, value.clone());
    }
    id
}

/// What plugins print in a play of so many frames.
#[track_caller]
pub fn played(drive: &mut Drive, frames: u32) -> Vec<String> {
    drive.logs();
    drive.just("play");
    drive.step(frames);
    drive.just("stop");
    drive.logs()
}

/// Has the editor look at the files now, without waiting for its watcher.
#[track_caller]
fn look_at_files(drive: &mut Drive) {
    drive.build();
}
