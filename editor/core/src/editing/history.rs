//! Undo steps. Each holds the records to swap back, so undo and redo are one operation.

use std::sync::Arc;

use tenon_scene::{Document, Patch, Record, moved_path};
use tenon_schema::Entity;

use super::sync::Changer;
use crate::command::refused;
use crate::editor::{Answer, Editor};
use crate::{Command, Error, Reply};

#[derive(Default)]
pub(crate) struct History {
    done: Vec<Step>,
    undone: Vec<Step>,
    /// The step that the running command is making.
    pending: Option<Step>,
    /// During a gesture: whether it has a step yet.
    gesture: Option<bool>,
    /// Names each state of the document; undo brings back the earlier name.
    state: u64,
    states: u64,
    saved_state: u64,
    /// Rises with each change to the document.
    pub(crate) changes: u64,
}

#[derive(Default)]
pub(super) struct Step {
    label: String,
    pub(super) patch: Patch,
    /// Prefab files that it wrote: the path, what is there now, and what to swap in.
    pub(super) prefabs: Vec<(String, Arc<Document>, Arc<Document>)>,
    selection: Vec<Entity>,
    state: u64,
}

impl History {
    pub(crate) fn is_unsaved(&self) -> bool {
        self.state != self.saved_state
    }

    pub(crate) fn mark_saved(&mut self) {
        self.saved_state = self.state;
    }

    pub(crate) fn mark_unsaved(&mut self) {
        self.saved_state = u64::MAX;
        self.changes += 1;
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

    /// Brings the records that undo and redo would put back in line with a change outside them.
    pub(crate) fn rewrite(&mut self, rewrite: impl Fn(&Record) -> Option<Record>) {
        for step in self.done.iter_mut().chain(&mut self.undone) {
            step.patch.rewrite(&rewrite);
        }
    }

    /// Likewise, for the prefab files that they would write.
    pub(crate) fn follow_moved_asset_in_prefabs(&mut self, from: &str, to: &str) {
        let steps = self.done.iter_mut().chain(&mut self.undone);
        for (path, now, other) in steps.flat_map(|step| &mut step.prefabs) {
            if let Some(moved) = moved_path(path, from, to) {
                *path = moved;
            }
            for prefab in [now, other].map(Arc::make_mut) {
                prefab.swap(&mut prefab.retarget_asset(from, to));
            }
        }
    }

    pub(super) fn pending(&mut self) -> &mut Step {
        self.pending
            .as_mut()
            .expect("the document changes only inside a step")
    }

    fn commit(&mut self, step: Step) {
        match (self.gesture, self.done.last_mut()) {
            (Some(true), Some(last)) => {
                last.patch.absorb(step.patch);
                last.prefabs.extend(step.prefabs);
            }
            _ => self.done.push(step),
        }
        self.gesture = self.gesture.map(|_| true);
        self.undone.clear();
        self.states += 1;
        self.state = self.states;
        self.changes += 1;
    }
}

impl Editor {
    /// Runs an edit as one undo step, which is committed whole or dropped. Steps nest into one.
    pub(crate) fn step<R>(
        &mut self,
        label: &str,
        edit: impl FnOnce(&mut Self) -> Result<R, Error>,
    ) -> Result<R, Error> {
        if let Some(step) = &mut self.history.pending {
            if step.label.is_empty() {
                step.label = label.into();
            }
            return edit(self);
        }
        if let Some(problem) = &self.scene.problem {
            return Err(refused(problem));
        }
        self.guarded(|editor| {
            editor.prepare_to_change_game()?;
            editor.history.pending = Some(Step {
                label: label.into(),
                selection: editor.selection.clone(),
                state: editor.history.state,
                ..Step::default()
            });
            let result = edit(editor);
            let mut step = editor.history.pending.take().expect("it was just set");
            step.patch.drop_unchanged(&editor.scene.document);
            match &result {
                Ok(_) if step.patch.is_empty() && step.prefabs.is_empty() => {}
                Ok(_) => editor.history.commit(step),
                // The guest is gone, and its successor starts from the document.
                Err(Error::Fault(_)) => editor.swap_step(&mut step, false),
                Err(_) => editor.swap_step(&mut step, true),
            }
            result
        })
    }

    pub(crate) fn batch(&mut self, commands: Vec<Command>) -> Answer {
        use Command::*;
        let is_edit = |command: &Command| {
            matches!(
                command,
                Spawn { .. }
                    | Delete(_)
                    | Duplicate(_)
                    | Paste { .. }
                    | Rename { .. }
                    | Reparent { .. }
                    | Place { .. }
                    | Add(_)
                    | Remove(_)
                    | Edit { .. }
                    | MoveHandle { .. }
                    | Action { .. }
                    | Batch(_)
                    | Select(_)
            )
        };
        if !commands.iter().all(is_edit) {
            return Err(refused("a batch holds only edits of the scene"));
        }
        self.step("", |editor| {
            commands
                .into_iter()
                .try_fold(Reply::Done, |_, command| editor.execute(command))
        })
    }

    /// Exchanges a step with the present, so that it then holds the way back.
    fn swap_step(&mut self, step: &mut Step, sync: bool) {
        let old_prefabs = self.prefabs.clone();
        self.swap_prefab_files(&mut step.prefabs);
        self.scene.swap(&mut step.patch, &self.prefabs);
        if sync && self.play.is_none() {
            let prefabs_changed = (!step.prefabs.is_empty()).then_some(&old_prefabs);
            self.sync(&step.patch, prefabs_changed, Changer::History);
        }
        std::mem::swap(&mut self.selection, &mut step.selection);
        std::mem::swap(&mut self.history.state, &mut step.state);
    }

    pub(crate) fn undo(&mut self) -> Result<(), Error> {
        let step = self.travel(|history| history.done.pop(), "there is nothing to undo")?;
        self.history.undone.push(step);
        Ok(())
    }

    pub(crate) fn redo(&mut self) -> Result<(), Error> {
        let step = self.travel(|history| history.undone.pop(), "there is nothing to redo")?;
        self.history.done.push(step);
        Ok(())
    }

    pub(crate) fn cancel_gesture(&mut self) -> Result<(), Error> {
        if self.history.gesture.take() == Some(true) {
            self.travel(|history| history.done.pop(), "there is nothing to cancel")?;
        }
        Ok(())
    }

    fn travel(
        &mut self,
        take: fn(&mut History) -> Option<Step>,
        none: &str,
    ) -> Result<Step, Error> {
        self.require_editing("undo and redo")?;
        let mut step = take(&mut self.history).ok_or_else(|| refused(none))?;
        self.history.gesture = None;
        self.history.changes += 1;
        self.swap_step(&mut step, true);
        Ok(step)
    }

    pub(crate) fn require_editing(&self, what: &str) -> Result<(), Error> {
        if self.play.is_some() {
            Err(refused(format!(
                "stop the game first: {what} cannot be used in play"
            )))
        } else {
            Ok(())
        }
    }

    /// Swaps a patch into the document, as part of the pending step, and brings the world in line.
    pub(crate) fn apply(&mut self, mut patch: Patch) {
        self.scene.swap(&mut patch, &self.prefabs);
        self.adopt(patch);
    }

    /// Like [`Editor::apply`], for a patch that has been swapped in.
    pub(super) fn adopt(&mut self, undo: Patch) {
        self.history.pending().patch.absorb(undo.clone());
        self.sync(&undo, None, Changer::User);
    }
}
