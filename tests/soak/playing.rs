//! One play: frames, input, tuning, spawning, reloads and faults, and then its recording.

use crate::code::FRAMES_PER_LAP;
use crate::disk::SCENE;
use crate::model::{Game, PAY_FILE, SAVED_WAGE, Soak, Tally};
use crate::support::{assert_mentions, json};

impl Soak<'_> {
    pub fn play(&mut self) {
        self.note("plays");
        self.drive.just("play");
        self.game = Some(Game {
            tallies: self.content().tallies.clone(),
            wage: SAVED_WAGE,
            ..Game::default()
        });
        for _ in 0..self.rng.u8(1..10) {
            match (self.rng.u8(..60), self.pick()) {
                (0, _) => self.break_and_mend(),
                (1..=3, _) => self.reload(),
                (4..=8, _) => self.fault_in_play(),
                (9..=18, Some(name)) => self.tune(name),
                (19..=24, _) => self.summon(),
                (25..=34, _) => self.press_or_release(),
                (35..=39, _) => self.edit_data(),
                _ => {
                    let (frames, stride) = (self.rng.u32(1..200), self.code.stride);
                    self.drive.step(frames);
                    let game = self.game();
                    game.advance_to(game.frame + u64::from(frames), stride);
                }
            }
            self.check();
        }
        let hero = self.drive.get("Cube", "Hero");
        self.drive.just("stop");
        let mut game = self.game.take().unwrap();
        self.laps += game.frame / FRAMES_PER_LAP;
        if game.wage != SAVED_WAGE {
            self.drive
                .ok(json!({"do": "open_beside", "path": PAY_FILE}));
            assert_eq!(
                self.drive.ok(json!({"do": "get", "type": "Pay"}))["value"]["wage"],
                game.wage
            );
            self.drive.ok(json!({"do": "close", "discard": true}));
            self.drive.ok(json!({"do": "open_beside", "path": SCENE}));
        }

        if self.rng.u8(..8) == 0 {
            self.move_asset();
        }
        if game.is_tuned && self.rng.bool() {
            self.drive.just("keep_tuned");
            let mut content = self.content().clone();
            (game.tallies).retain(|name, _| content.tallies.contains_key(name));
            content.tallies = game.tallies;
            self.history.push(content);
        }
        if game.frame > 0 && self.rng.u8(..3) == 0 {
            self.note("replays");
            for what in ["save_recording", "replay"] {
                self.drive.ok(json!({"do": what, "path": "play.jsonl"}));
            }
            self.drive.step(game.frame as u32);
            let replayed = self.drive.get("Cube", "Hero");
            assert_eq!(
                ["walked", "laps", "tweened"].map(|it| &replayed[it]),
                ["walked", "laps", "tweened"].map(|it| &hero[it])
            );
            self.drive.just("stop");
        }
    }

    fn game(&mut self) -> &mut Game {
        self.game.as_mut().unwrap()
    }

    fn tune(&mut self, name: String) {
        self.note("tuned values");
        let value = self.fresh_number();
        self.drive.set(&name, "Tally", &self.code.field(), value);
        let game = self.game();
        game.tallies.get_mut(&name).unwrap().own = Some(value);
        game.is_tuned = true;
    }

    fn edit_data(&mut self) {
        self.note("edits of a data asset in play");
        let wage = self.fresh_number();
        self.drive
            .ok(json!({"do": "open_beside", "path": PAY_FILE}));
        self.drive
            .ok(json!({"do": "set", "type": "Pay", "field": "wage", "value": wage}));
        self.drive.ok(json!({"do": "open_beside", "path": SCENE}));
        self.game().wage = wage;
    }

    fn summon(&mut self) {
        self.note("prefabs spawned in play");
        (self.drive).ok(json!({"do": "action", "entity": "Cube", "name": "Hero.summon"}));
        let tallies = &mut self.game().tallies;
        let name = format!(
            "S{}",
            tallies.keys().filter(|it| it.starts_with('S')).count() + 1
        );
        tallies.insert(name, Tally::new(None, true));
    }

    fn press_or_release(&mut self) {
        let game = self.game();
        game.is_key_down = !game.is_key_down;
        let change = if game.is_key_down { "down" } else { "up" };
        (self.drive).ok(json!({"do": "input", "events": [{change: "D"}]}));
    }

    fn fault_in_play(&mut self) {
        if self.game().is_trap_off {
            return;
        }
        self.note("faults in play");
        let (arm, cause) = self.any_fault();
        self.drive.ok(arm);
        let cube = self.drive.ok(json!({"do": "inspect", "entity": "Cube"}));
        let mut blocks = cube["components"].as_array().unwrap().iter();
        let trap = blocks.find(|it| it["type"] == "Trap").unwrap();
        let fuse = trap["state"]["fuse"].as_u64().unwrap();
        let error = self.drive.fails(json!({"do": "step", "frames": 200}));
        assert_mentions(&error, &["Trap.on_update on \"Cube\"", cause]);
        let frame = self.drive.just("status")["play"]["frame"].as_u64().unwrap();
        assert!(frame <= fuse && fuse - frame < 60, "{frame} for {fuse}");
        let stride = self.code.stride;
        self.game().advance_to(frame, stride);
        self.check();
        if self.rng.u8(..3) == 0 {
            self.reload();
        } else {
            self.drive.just("switch_off_faulty");
            self.game().is_trap_off = true;
        }
    }
}
