//! What the editor should hold, and the check that it does.

use std::collections::BTreeMap;

use fastrand::Rng;

use crate::code::{Code, FRAMES_PER_LAP, OTHER_DEFAULT};
use crate::support::{Drive, Json, TestProject, json};

pub const SAVE_FILE: &str = ".tenon/saves/save-progress.json";
pub const PAY_FILE: &str = "assets/pay.data.json";
pub const TANK_FILE: &str = "assets/tank.gltf";
pub const SAVED_WAGE: u64 = 3;
pub const GOLD: f64 = 120.5;

/// An entity with a `Tally`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    /// The value that the user set on it.
    pub own: Option<u64>,
    /// Likewise for each item of its list.
    pub slots: [Option<u64>; 2],
    pub is_instance: bool,
}

impl Tally {
    pub fn new(own: Option<u64>, is_instance: bool) -> Self {
        Self {
            own,
            is_instance,
            ..Self::default()
        }
    }

    /// With all that it takes from the prefab as its own.
    pub fn unpacked(self, content: &Content) -> Self {
        let inherited = |it: Option<u64>| it.filter(|_| self.is_instance);
        Self {
            own: self.own.or(inherited(content.prefab_value)),
            slots: [0, 1].map(|it| self.slots[it].or(inherited(content.prefab_slots[it]))),
            is_instance: false,
        }
    }
}

/// The open scene and the files that it names: all that undo covers.
#[derive(Clone, Debug, Default)]
pub struct Content {
    pub tallies: BTreeMap<String, Tally>,
    pub prefab_value: Option<u64>,
    pub prefab_slots: [Option<u64>; 2],
    pub prefab: String,
    pub texture: String,
}

#[derive(Default)]
pub struct Game {
    /// The scene's entities with their tuned values, and those that were spawned.
    pub tallies: BTreeMap<String, Tally>,
    pub counts: BTreeMap<String, u64>,
    pub is_tuned: bool,
    pub is_trap_off: bool,
    pub is_key_down: bool,
    pub walked: u64,
    /// What the data asset holds, perhaps unsaved, and its sum over the frames.
    pub wage: u64,
    pub paid: u64,
    pub frame: u64,
}

impl Game {
    pub fn advance_to(&mut self, frame: u64, stride: u64) {
        let frames = frame - std::mem::replace(&mut self.frame, frame);
        self.walked += frames * u64::from(self.is_key_down);
        self.paid += frames * self.wage;
        for name in self.tallies.keys() {
            *self.counts.entry(name.clone()).or_default() += frames * stride;
        }
    }
}

pub struct Soak<'a> {
    pub project: &'a TestProject,
    pub drive: Drive,
    pub rng: Rng,
    pub code: Code,
    /// The content after each step that can be undone.
    pub history: Vec<Content>,
    /// The name, code and content of the branch that is not checked out.
    pub other_branch: (&'static str, Code, Content),
    pub game: Option<Game>,
    /// The value in the second scene after each of its steps; none while it is closed.
    pub side_values: Vec<u64>,
    /// What the saved game held when this play began, or holds now.
    pub laps: u64,
    pub numbers: u64,
    pub done: BTreeMap<&'static str, u32>,
}

impl Soak<'_> {
    pub fn note(&mut self, what: &'static str) {
        *self.done.entry(what).or_default() += 1;
    }

    pub fn content(&self) -> &Content {
        self.history.last().unwrap()
    }

    /// One of the scene's entities that has a `Tally`.
    pub fn pick(&mut self) -> Option<String> {
        let names = self.history.last().unwrap().tallies.keys();
        self.rng.choice(names).cloned()
    }

    /// A number that nothing holds yet, so that setting it is always a change.
    pub fn fresh_number(&mut self) -> u64 {
        self.numbers += 1;
        self.numbers
    }

    pub fn check(&mut self) {
        let content = self.content().clone();
        let tallies = self
            .game
            .as_ref()
            .map_or(&content.tallies, |it| &it.tallies);
        let mut names = self.drive.names();
        names.retain(|name| {
            !["Camera", "Sun", "Ground", "Cube", "Tank", "Turret"].contains(&name.as_str())
        });
        names.sort();
        assert!(names.iter().eq(tallies.keys()), "{names:?} for {tallies:?}");
        for (name, tally) in tallies {
            let Tally { own, slots, .. } = tally.unpacked(&content);
            let (value, slots) = (
                own.unwrap_or(self.code.default),
                slots.map(|it| it.unwrap_or(0)),
            );
            let mut expected =
                json!({self.code.field(): value, "slots": slots, "skin": asset(&content.texture)});
            if let Some(other) = self.code.other_field() {
                expected[other] = OTHER_DEFAULT.into();
            }
            let answer = self.drive.ok(json!({"do": "inspect", "entity": name}));
            let block = &answer["components"][1];
            assert_eq!(block["value"], expected, "{name} in {content:?}");
            assert_eq!(
                block["layout"],
                json!([{"label": value.to_string()}]),
                "{name}"
            );
            assert_eq!(block["unused"], json!([]), "{name}");
            if let Some(game) = &self.game {
                let count = game.counts.get(name).copied().unwrap_or(0);
                assert_eq!(block["state"]["count"], count, "{name}");
            }
        }

        self.check_ground("wear");
        let hero = self.drive.get("Cube", "Hero");
        assert_eq!(hero["minion"], asset(&content.prefab));
        let (frame, walked) = (self.game.as_ref()).map_or((0, 0), |it| (it.frame, it.walked));
        let counted = self.game.iter().flat_map(|it| it.counts.values()).sum();
        for (field, value) in [
            ("walked", walked),
            ("tweened", frame),
            ("frames", frame),
            ("counted", counted),
            ("paid", self.game.as_ref().map_or(0, |it| it.paid)),
        ] {
            assert_eq!(hero[field], value, "{field}");
        }
        let slid = self.drive.translation("Ground")[0].as_f64().unwrap();
        assert!(
            (slid - frame as f64 / 60.0).abs() < 0.05,
            "{slid} in {frame} frames"
        );
        let raised = self.drive.translation("Turret")[1].as_f64().unwrap() - 0.75;
        assert!(
            (raised * 64.0 - frame as f64).abs() < 0.1,
            "{raised} in {frame} frames"
        );
        let saved: Json = serde_json::from_str(&self.project.read(SAVE_FILE)).unwrap();
        let laps = self.laps + frame / FRAMES_PER_LAP;
        assert_eq!(saved, json!({"gold": GOLD, "laps": laps}));

        let mut files = vec![
            content.prefab,
            content.texture,
            crate::disk::SCENE.into(),
            PAY_FILE.into(),
            TANK_FILE.into(),
            crate::drawing::SHADER_FILE.into(),
        ];
        files.extend(
            self.side_values
                .first()
                .map(|_| crate::beside::SIDE_SCENE.into()),
        );
        files.sort();
        assert_eq!(self.data_files(), files);
        self.drive.logs();
    }

    /// All that lies in `assets/` and `scenes/`, hidden files too.
    fn data_files(&self) -> Vec<String> {
        let dir = self.project.dir();
        let entries = ["assets", "scenes"].map(|it| walkdir::WalkDir::new(dir.join(it)));
        let entries = entries.into_iter().flatten().map(Result::unwrap);
        let mut files: Vec<_> = (entries.filter(|it| it.file_type().is_file()))
            .map(|it| it.path().strip_prefix(dir).unwrap().display().to_string())
            .filter(|it| !it.ends_with(".gitkeep"))
            .collect();
        files.sort();
        files
    }
}

fn asset(path: &str) -> Json {
    json!({"$asset": path})
}
