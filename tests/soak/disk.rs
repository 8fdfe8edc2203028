//! What happens to the project's files: moves, pulls, changes of branch, and kills.

use std::process::Command;
use std::time::Duration;

use crate::model::{Content, Soak, Tally};
use crate::support::{Json, TestProject, json, run};

pub const SCENE: &str = "scenes/main.scene.json";

pub fn git(project: &TestProject, arguments: &[&str]) {
    let mut git = Command::new("git");
    git.args(["-c", "user.name=soak", "-c", "user.email=soak@example.com"]);
    run(git.args(arguments).current_dir(project.dir())).ok();
}

impl Soak<'_> {
    pub fn move_asset(&mut self) {
        self.note("moves");
        let (command, moved) = self.plan_move();
        self.drive.ok(command);
        self.history.push(moved);
    }

    /// The command that moves the prefab or the texture, and the content after it.
    fn plan_move(&mut self) -> (Json, Content) {
        let (mut content, number) = (self.content().clone(), self.fresh_number());
        let (path, ending) = match self.rng.bool() {
            true => (&mut content.prefab, "prefab.json"),
            false => (&mut content.texture, "png"),
        };
        let to = format!("assets/folder{}/file{number}.{ending}", number % 3);
        let from = std::mem::replace(path, to.clone());
        (json!({"do": "move_asset", "from": from, "to": to}), content)
    }

    /// Something else renames the texture.
    pub fn relink(&mut self) {
        self.note("relinks");
        let (mut content, dir) = (self.content().clone(), self.project.dir());
        let to = format!("assets/renamed{}.png", self.fresh_number());
        let from = std::mem::replace(&mut content.texture, to.clone());
        std::fs::rename(dir.join(&from), dir.join(&to)).unwrap();
        self.drive
            .ok(json!({"do": "relink", "from": from, "to": to}));
        self.history = vec![content];
    }

    /// Each is undone at once, which must leave no trace.
    pub fn delete_and_import(&mut self) {
        self.note("deletions and imports");
        let Content {
            prefab, texture, ..
        } = self.content().clone();
        let file = self.project.dir().join(&texture);
        let path = self.rng.choice([prefab, texture]).unwrap();
        self.drive
            .fails(json!({"do": "delete_asset", "path": path}));
        for command in [
            json!({"do": "delete_asset", "path": path, "force": true}),
            json!({"do": "import", "files": [file]}),
        ] {
            self.drive.ok(command);
            self.drive.just("undo");
        }
    }

    /// Someone else's change reaches the saved scene.
    pub fn pull(&mut self) {
        self.drive.just("save");
        self.add_entity_on_disk();
        self.drive.build();
    }

    fn add_entity_on_disk(&mut self) {
        self.note("changes on disk");
        let (mut content, number) = (self.content().clone(), self.fresh_number());
        let name = format!("P{number}");
        let mut scene: Json = serde_json::from_str(&self.project.read(SCENE)).unwrap();
        let tally = json!({self.code.field(): number, "skin": {"$asset": content.texture}});
        scene["entities"][format!("{number:x}")] =
            json!({"name": name, "order": number, "components": {"Tally": tally}});
        self.project.write(SCENE, format!("{scene:#}"));
        content
            .tallies
            .insert(name, Tally::new(Some(number), false));
        self.history = vec![content];
    }

    pub fn commit(&mut self) {
        self.remove_side_scene();
        self.drive.just("save");
        git(self.project, &["add", "--all"]);
        git(self.project, &["commit", "--allow-empty", "--message=Work"]);
    }

    pub fn switch_branch(&mut self) {
        self.note("changes of branch");
        self.commit();
        let name = if self.other_branch.0 == "main" {
            "side"
        } else {
            "main"
        };
        let left = (name, self.code.clone(), self.content().clone());
        let (name, code, content) = std::mem::replace(&mut self.other_branch, left);
        git(self.project, &["checkout", name]);
        (self.code, self.history) = (code, vec![content]);
        self.drive.build();
    }

    /// Kills the editor, perhaps in the middle of a move, and opens another that takes up its edits.
    pub fn kill(&mut self) {
        self.note("kills");
        self.remove_side_scene();
        let (command, moved) = self.plan_move();
        if self.rng.bool() {
            let delay = Duration::from_micros(self.rng.u64(..30_000));
            self.drive.kill_during(command, delay);
        } else {
            self.drive.kill();
            if self.rng.bool() {
                self.add_entity_on_disk();
            }
        }
        self.drive = self.project.drive();
        self.drive.build();
        // Either way is right, so long as every reference agrees.
        let exists = |path: &String| self.project.dir().join(path).exists();
        let has_moved = exists(&moved.prefab) && exists(&moved.texture);
        self.history = vec![if has_moved {
            moved
        } else {
            self.content().clone()
        }];
        if self.drive.just("status")["scene"]["can_recover"] == true {
            self.note("recoveries");
            self.drive.ok(json!({"do": "recover", "accept": true}));
        }
    }
}
