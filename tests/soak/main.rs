//! `just soak [ROUNDS [SEED]]`: all of the editor's features at random and together, checked against a
//! model after every step. It needs Linux and git.

mod beside;
mod code;
mod disk;
mod drawing;
mod editing;
mod leaks;
mod model;
mod playing;
#[allow(dead_code, unused_imports, reason = "it serves the end-to-end tests")]
#[path = "../support/mod.rs"]
mod support;
#[allow(dead_code, reason = "it serves the end-to-end tests")]
#[path = "../models/tank.rs"]
mod tank;

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use fastrand::Rng;
use tenon_core::{Command, Core, Options};

use crate::code::Code;
use crate::disk::git;
use crate::model::{Content, GOLD, PAY_FILE, SAVE_FILE, SAVED_WAGE, Soak, TANK_FILE};
use crate::support::{TestProject, json, repository};

fn main() {
    let mut numbers = std::env::args().skip(1).filter(|it| it != "--bench");
    let mut next = |default| {
        numbers
            .next()
            .map_or(default, |it| it.parse().expect("a number"))
    };
    let (rounds, seed): (u64, u64) = (next(2000), next(1));
    assert!(rounds >= 10, "it takes at least 10 rounds to compare");
    let (started, project) = (Instant::now(), TestProject::new());
    let mut soak = Soak::start(&project, seed);

    // A kill would hide a leak, so the second half has none.
    for round in 1..=rounds / 2 {
        soak.round();
        if round % 15 == 0 {
            soak.kill();
            soak.check();
        }
    }
    leaks::assert_level("The second half, in one editor", rounds / 2, || {
        soak.round();
        soak.drive.id()
    });

    // Nothing may be lost from the file either.
    soak.remove_side_scene();
    soak.drive.just("save");
    std::mem::replace(&mut soak.drive, project.drive()).finish();
    soak.check();
    soak.drive.finish();
    play_as_the_window_does(&project, (rounds / 10).max(20));
    let (done, took) = (soak.done, started.elapsed());
    println!("{done:?} in {took:.0?}, with seed {seed}");
}

impl<'a> Soak<'a> {
    /// A project with a texture, a prefab and a saved game, on two branches.
    fn start(project: &'a TestProject, seed: u64) -> Self {
        let content = Content {
            prefab: "assets/minion.prefab.json".into(),
            texture: "assets/skin.png".into(),
            ..Content::default()
        };
        let (mut rng, code) = (Rng::with_seed(seed), Code::default());
        project.write_plugins(&code.source(&mut rng, ""));
        project.set_setting("game.actions.walk = [\"A\"]");
        project.set_setting(
            "frame-budget-seconds = 1\naction-budget-seconds = 1.5\nmemory-budget-mib = 64",
        );
        let picture = std::fs::read(repository().join("docs/images/editor.png")).unwrap();
        project.write(&content.texture, picture);
        project.write(SAVE_FILE, json!({"gold": GOLD, "laps": 0}).to_string());
        project.write(TANK_FILE, tank::tank().to_string());
        let mut drive = project.drive();
        drawing::dress_ground(project, &mut drive);
        drive.ok(json!({"do": "spawn", "name": "Tank", "model": TANK_FILE}));
        drive.ok(json!({"do": "spawn", "name": "Turret", "node": "Turret", "parent": "Tank"}));
        drive.spawn_with("Minion", "Tally");
        drive.set("Minion", "Tally", "slots", json!([0, 0]));
        drive.set("Minion", "Tally", "skin", &*content.texture);
        drive.ok(json!({"do": "make_prefab", "entity": "Minion", "path": content.prefab}));
        drive.ok(json!({"do": "delete", "entity": "Minion"}));
        for name in ["Hero", "Trap"] {
            drive.ok(json!({"do": "add", "entity": "Cube", "type": name}));
        }
        drive.set("Cube", "Hero", "minion", &*content.prefab);
        drive.set("Cube", "Hero", "pay", PAY_FILE);
        drive.ok(json!({"do": "new_data", "type": "Pay", "path": PAY_FILE}));
        drive.ok(json!({"do": "set", "type": "Pay", "field": "wage", "value": SAVED_WAGE}));
        drive.just("save");
        drive.just("close");

        let mut soak = Self {
            project,
            drive,
            rng,
            code: code.clone(),
            history: vec![content.clone()],
            other_branch: ("side", code, content),
            game: None,
            side_values: Vec::new(),
            laps: 0,
            numbers: 1000,
            done: BTreeMap::new(),
        };
        git(project, &["init", "--initial-branch=main"]);
        soak.commit();
        git(project, &["branch", "side"]);
        soak.code.renames = 1;
        soak.reload();
        soak
    }

    fn round(&mut self) {
        for _ in 0..self.rng.u8(1..6) {
            self.edit();
        }
        match self.rng.u8(..50) {
            0 => self.break_and_mend(),
            1..=4 => self.reload(),
            5..=9 => self.fault_in_edit_mode(),
            10..=13 => drop(self.drive.just("save")),
            14..=19 => self.move_asset(),
            20..=22 => self.pull(),
            23..=24 => self.switch_branch(),
            25..=29 => self.visit_side_scene(),
            30 => self.relink(),
            31 => self.delete_and_import(),
            32..=33 => self.edit_shader(),
            _ => self.play(),
        }
        self.check();
    }
}

/// The window's core plays in real time, with sound and gamepads, which `tenon drive` leaves out.
fn play_as_the_window_does(project: &TestProject, plays: u64) {
    let options = Options {
        interactive: true,
        ..project.options()
    };
    let core = Core::open(project.open(), options);
    let run = |command| core.ask(command).wait().unwrap();
    run(Command::Build);
    leaks::assert_level("Plays in real time", plays, || {
        run(Command::Play);
        while core.shown().view.play.frame < 3 {
            std::thread::sleep(Duration::from_millis(5));
        }
        run(Command::Stop);
        std::process::id()
    });
}
