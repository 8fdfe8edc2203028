//! Undo steps. Each holds the records to swap back, so undo and redo are one operation.

use std::collections::BTreeMap;

use tenon_scene::{DocumentDelta, Edits, Record};
use tenon_schema::{Catalog, Entity};

use crate::command::{Result, refused};
use crate::files::FileMove;

/// Edits by the path of their prefab.
pub(crate) type PrefabEdits = BTreeMap<String, Edits>;

#[derive(Default)]
pub(crate) struct History {
    done: Vec<UndoStep>,
    undone: Vec<UndoStep>,
    /// During a gesture: whether it has a step yet.
    gesture: Option<bool>,
    /// Names each state of the document; undo brings back the earlier name.
    state: u64,
    states: u64,
    saved_state: u64,
}

pub(crate) struct UndoStep {
    label: String,
    state: u64,
    pub(crate) change: UndoChange,
}

/// What swapping a step does.
pub(crate) enum UndoChange {
    Edit(SceneEdit),
    /// The steps on either side of a move keep the paths of their own time.
    Move(FileMove),
}

pub(crate) struct SceneEdit {
    pub(crate) delta: DocumentDelta,
    pub(crate) prefabs: PrefabEdits,
    pub(crate) selection: Vec<Entity>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Direction {
    Undo,
    Redo,
}

impl History {
    pub(crate) fn is_unsaved(&self) -> bool {
        self.state != self.saved_state
    }

    pub(super) fn mark_saved(&mut self) {
        self.saved_state = self.state;
    }

    pub(super) fn mark_unsaved(&mut self) {
        self.saved_state = u64::MAX;
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.done.is_empty() && self.undone.is_empty()
    }

    pub(crate) fn labels(&self) -> [Option<String>; 2] {
        [&self.done, &self.undone].map(|steps| steps.last().map(|step| step.label.clone()))
    }

    pub(crate) fn begin_gesture(&mut self) {
        self.gesture = Some(false);
    }

    pub(crate) fn end_gesture(&mut self) {
        self.gesture = None;
    }

    /// Ends the gesture, and says whether it has made a step.
    pub(crate) fn take_gesture(&mut self) -> bool {
        self.gesture.take() == Some(true)
    }

    pub(crate) fn forget_last_undone(&mut self) {
        self.undone.pop();
    }

    pub(super) fn is_in_gesture(&self) -> bool {
        self.gesture.is_some()
    }

    /// Brings the records that undo and redo would put back in line with a change outside them.
    pub(super) fn rewrite(&mut self, rewrite: impl Fn(&Record) -> Option<Record>) {
        for step in self.done.iter_mut().chain(&mut self.undone) {
            if let UndoChange::Edit(edit) = &mut step.change {
                edit.delta.rewrite(&rewrite);
            }
        }
    }

    /// Follows a move that is a step of another document.
    pub(super) fn follow_move(&mut self, moved: &FileMove, catalog: &Catalog) {
        for steps in [&mut self.done, &mut self.undone] {
            let mut moved = Some(moved.clone());
            for step in steps.iter_mut().rev() {
                let Some(now) = &moved else { break };
                let follow = |record: &Record| now.follow(catalog, record);
                match &mut step.change {
                    UndoChange::Move(back) => moved = now.pass(back),
                    UndoChange::Edit(edit) => {
                        edit.delta.rewrite(follow);
                        for (path, mut edits) in std::mem::take(&mut edit.prefabs) {
                            edits.rewrite(follow);
                            edit.prefabs.insert(now.path(&path), edits);
                        }
                    }
                }
            }
        }
    }

    /// Adds the step of a move that has been made.
    pub(crate) fn commit_move(&mut self, mut moved: FileMove) {
        let (label, state) = (moved.label(), self.state);
        moved.reverse();
        let change = UndoChange::Move(moved);
        self.done.push(UndoStep {
            label,
            state,
            change,
        });
        self.undone.clear();
        self.gesture = None;
    }

    /// Adds a step, or joins it to that of the gesture. `edit` undoes it.
    pub(crate) fn commit(&mut self, label: String, edit: SceneEdit) {
        match (self.gesture, self.done.last_mut().map(|it| &mut it.change)) {
            (Some(true), Some(UndoChange::Edit(last))) => {
                last.delta.absorb(edit.delta);
                for (path, mut later) in edit.prefabs {
                    let earlier = last.prefabs.entry(path).or_default();
                    earlier.after.absorb(later.after);
                    later.before.absorb(std::mem::take(&mut earlier.before));
                    earlier.before = later.before;
                }
            }
            _ => {
                let (state, change) = (self.state, UndoChange::Edit(edit));
                self.done.push(UndoStep {
                    label,
                    state,
                    change,
                });
            }
        }
        self.gesture = self.gesture.map(|_| true);
        self.undone.clear();
        self.states += 1;
        self.state = self.states;
    }

    /// Takes out the next step to undo or redo. Return it through [`History::put_back`].
    pub(crate) fn take(&mut self, direction: Direction) -> Result<UndoStep> {
        let verb = if direction == Direction::Undo {
            "undo"
        } else {
            "redo"
        };
        let [from, _] = self.stacks(direction);
        let step = from
            .pop()
            .ok_or_else(|| refused(format!("there is nothing to {verb}")))?;
        self.gesture = None;
        Ok(step)
    }

    /// A step that was not swapped stays where it was.
    pub(crate) fn put_back(&mut self, mut step: UndoStep, direction: Direction, was_swapped: bool) {
        if was_swapped {
            std::mem::swap(&mut self.state, &mut step.state);
        }
        let [from, to] = self.stacks(direction);
        if was_swapped { to } else { from }.push(step);
    }

    /// The steps that it takes from, and those that it adds to.
    fn stacks(&mut self, direction: Direction) -> [&mut Vec<UndoStep>; 2] {
        match direction {
            Direction::Undo => [&mut self.done, &mut self.undone],
            Direction::Redo => [&mut self.undone, &mut self.done],
        }
    }
}
