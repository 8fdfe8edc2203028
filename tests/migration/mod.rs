//! Attributes, scenes and prefabs, through every kind of change to the code and the files.

mod attributes;
mod files;
mod names;
mod prefabs;
mod random;
mod refactors;
mod versions;

use crate::support::{Drive, Json, items, json};

/// Makes each listed type print its entity's name and its fields when play starts.
const PRINTS: &str = r#"macro_rules! prints { ($($ty:ty),*) => {$(
    impl ScenePlugin for $ty {
        fn on_start(&mut self, cx: &mut Context) { println!("{}: {self:?}", cx.name()); }
    }
)*} }"#;

/// What the inspector and the hierarchy show.
impl Drive {
    /// A block's unused values, by path.
    #[track_caller]
    pub fn unused(&mut self, entity: &str, type_name: &str) -> Json {
        by_field(&self.block(entity, type_name)["unused"], "value")
    }

    /// A block's flags, by path.
    #[track_caller]
    pub fn flags(&mut self, entity: &str, type_name: &str) -> Json {
        by_field(&self.block(entity, type_name)["flags"], "message")
    }

    /// The types of an entity's blocks, from the top.
    #[track_caller]
    pub fn types(&mut self, entity: &str) -> Vec<String> {
        let answer = self.ok(json!({"do": "inspect", "entity": entity}));
        let blocks = items(&answer["components"]).iter();
        blocks.map(|block| text(&block["type"])).collect()
    }

    /// The id of the entity at a path of names, such as `Tank/Turret`.
    #[track_caller]
    pub fn at(&mut self, path: &str) -> String {
        let rows = paths(self);
        let found = rows.iter().find(|(known, _)| known == path);
        let (_, id) = found.unwrap_or_else(|| panic!("no {path} in {rows:?}"));
        id.clone()
    }

    /// The paths of the entity at `root` and of all under it, as the hierarchy lists them.
    #[track_caller]
    pub fn tree(&mut self, root: &str) -> Vec<String> {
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
    let entry = |row: &Json| (text(&row["field"]), row[key].clone());
    Json::Object(items(rows).iter().map(entry).collect())
}

#[track_caller]
pub fn text(json: &Json) -> String {
    json.as_str().unwrap().into()
}

/// Has the editor look at the files now, without waiting for its watcher.
#[track_caller]
fn look_at_files(drive: &mut Drive) {
    drive.build();
}
