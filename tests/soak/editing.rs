//! Edits of the scene and of the code.

use crate::code::{Code, FAULTS};
use crate::model::{Soak, Tally};
use crate::support::{Json, assert_mentions, json};

const MOST_ENTITIES: usize = 12;

impl Soak<'_> {
    pub fn edit(&mut self) {
        self.note("edits");
        let (mut content, field) = (self.content().clone(), self.code.field());
        let on_field = |what: &str, name: &str| json!({"do": what, "entity": name, "type": "Tally", "field": field});
        let picked = self.pick().map(|name| (content.tallies[&name], name));
        match (self.rng.u8(..13), picked) {
            (0 | 1, _) if self.history.len() > 1 => {
                self.drive.just("undo");
                if self.rng.bool() {
                    self.drive.just("redo");
                } else {
                    self.history.pop();
                }
                return;
            }
            (2, Some((_, name))) => {
                self.drive.ok(json!({"do": "delete", "entity": name}));
                content.tallies.remove(&name);
            }
            (choice @ (3 | 4), Some((tally, name))) if tally.own.is_some() => {
                if choice == 4 && tally.is_instance {
                    self.note("applies to the prefab");
                    self.drive.ok(on_field("apply", &name));
                    content.prefab_value = tally.own;
                } else {
                    self.drive.ok(on_field("unset", &name));
                }
                content.tallies.insert(name, Tally { own: None, ..tally });
            }
            (10, Some((tally, name))) if tally.is_instance => {
                self.note("unpacks");
                self.drive.ok(json!({"do": "unpack", "entity": name}));
                let unpacked = tally.unpacked(&content);
                content.tallies.insert(name, unpacked);
            }
            (choice @ (11 | 12), Some((mut tally, name))) => {
                self.note("edits of a list's item");
                let (index, number) = (self.rng.usize(..2), self.fresh_number());
                let item = format!("slots[{index}]");
                self.drive.set(&name, "Tally", &item, number);
                tally.slots[index] = Some(number);
                if choice == 12 && tally.is_instance {
                    content.tallies.insert(name.clone(), tally);
                    self.history.push(content.clone());
                    (self.drive)
                        .ok(json!({"do": "apply", "entity": name, "type": "Tally", "field": item}));
                    content.prefab_slots[index] = tally.slots[index].take();
                }
                content.tallies.insert(name, tally);
            }
            (choice, Some((tally, name)))
                if choice > 6 || content.tallies.len() >= MOST_ENTITIES =>
            {
                let own = Some(self.fresh_number());
                self.drive.set(&name, "Tally", &field, own);
                content.tallies.insert(name, Tally { own, ..tally });
            }
            _ => {
                let (name, is_instance) = (format!("E{}", self.fresh_number()), self.rng.bool());
                if is_instance {
                    (self.drive).ok(json!({"do": "spawn", "name": name, "prefab": content.prefab}));
                } else {
                    self.drive.just("begin_gesture");
                    self.drive.spawn_with(&name, "Tally");
                    self.drive.set(&name, "Tally", "skin", &*content.texture);
                    self.drive.just("end_gesture");
                }
                content.tallies.insert(name, Tally::new(None, is_instance));
            }
        }
        self.history.push(content);
    }

    pub fn reload(&mut self) {
        self.note(match self.game {
            Some(_) => "reloads in play",
            None => "reloads in edit mode",
        });
        let is_renamed = self.code.other_field().is_none() && self.rng.u8(..10) == 0;
        self.code = Code {
            edition: self.fresh_number(),
            renames: self.code.renames + u32::from(is_renamed),
            default: self.rng.u64(..100),
            stride: self.rng.u64(1..10),
        };
        self.project
            .write_plugins(&self.code.source(&mut self.rng, ""));
        self.drive.build();
        self.game.iter_mut().for_each(|it| it.is_trap_off = false);
    }

    /// A save that does not compile, or in play does not load, and then a good one.
    pub fn break_and_mend(&mut self) {
        self.note("refused saves");
        let can_fault = self.game.is_some() && self.rng.bool();
        let mistake = if can_fault { "panic!()" } else { "oops" };
        self.project
            .write_plugins(&self.code.source(&mut self.rng, mistake));
        self.drive.fails(json!({"do": "build"}));
        self.check();
        self.reload();
    }

    pub fn fault_in_edit_mode(&mut self) {
        self.note("faults in edit mode");
        let (action, cause) = self.any_fault();
        assert_mentions(&self.drive.fails(action), &[cause]);
    }

    /// One of the trap's actions, and what its fault's report says.
    pub fn any_fault(&mut self) -> (Json, &'static str) {
        let (name, _, cause) = self.rng.choice(FAULTS).unwrap();
        let name = format!("Trap.{name}");
        (
            json!({"do": "action", "entity": "Cube", "name": name}),
            cause,
        )
    }
}
