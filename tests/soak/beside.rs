//! A second scene, which stays open with unsaved edits while all else goes on in the main one.

use crate::disk::SCENE;
use crate::model::Soak;
use crate::support::{Json, json};

pub const SIDE_SCENE: &str = "scenes/side.scene.json";

impl Soak<'_> {
    /// Checks its entity now and one step back, and edits it again.
    pub fn visit_side_scene(&mut self) {
        self.note("visits to another document");
        let (field, texture) = (self.code.field(), json!({"$asset": self.content().texture}));
        if self.side_values.is_empty() {
            let tally = json!({&field: 0, "skin": texture});
            let mut scene: Json = serde_json::from_str(&self.project.read(SCENE)).unwrap();
            scene["entities"] =
                json!({"1": {"name": "Side", "order": 1, "components": {"Tally": tally}}});
            self.project.write(SIDE_SCENE, scene.to_string());
            self.side_values.push(0);
        }
        self.drive
            .ok(json!({"do": "open_beside", "path": SIDE_SCENE}));
        for (steps_back, expected) in self.side_values.iter().rev().take(2).enumerate() {
            (0..steps_back).for_each(|_| drop(self.drive.just("undo")));
            let tally = self.drive.get("Side", "Tally");
            assert_eq!(
                [&tally[&field], &tally["skin"]],
                [&json!(expected), &texture]
            );
            (0..steps_back).for_each(|_| drop(self.drive.just("redo")));
        }
        let value = self.fresh_number();
        self.drive.set("Side", "Tally", &field, value);
        self.side_values.push(value);
        self.drive.ok(json!({"do": "open_beside", "path": SCENE}));
    }

    /// It belongs to no branch, and to no later editor.
    pub fn remove_side_scene(&mut self) {
        if !self.side_values.is_empty() {
            self.visit_side_scene();
            self.drive
                .ok(json!({"do": "open_beside", "path": SIDE_SCENE}));
            self.drive.ok(json!({"do": "close", "discard": true}));
            std::fs::remove_file(self.project.dir().join(SIDE_SCENE)).unwrap();
            self.side_values.clear();
        }
    }
}
