//! One frame of one panel: what it draws from, and where its commands go.

use egui::{Id, Ui};
use tenon_core::{Command, View};
use tenon_form::{ComponentForm, FormPart};
use tenon_schema::{Entity, Path, Value};

use crate::Request;
use crate::state::{Address, State};

pub(crate) struct Panel<'a> {
    pub view: &'a View,
    /// Where edits go. There may be more of these than are inspected.
    pub entities: &'a [Entity],
    /// Changes with the selection.
    pub subject: Id,
    pub state: &'a mut State,
    pub commands: &'a mut Vec<Command>,
    pub request: Option<Request>,
}

/// When an edit is sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum When {
    Now,
    /// Now, in one undo step with the rest of the drag.
    InGesture,
    TypingEnds,
}

impl Panel<'_> {
    pub fn send(&mut self, when: When, command: impl Into<Option<Command>>) {
        let Some(command) = command.into() else {
            return;
        };
        match (when, &mut self.state.typing) {
            (When::TypingEnds, Some(typing)) => typing.pending = Some(command),
            (When::InGesture, _) if !self.state.in_gesture => {
                self.state.in_gesture = true;
                self.commands.extend([Command::BeginGesture, command]);
            }
            _ => self.commands.push(command),
        }
    }

    pub fn set(&mut self, part: &FormPart, value: Value, when: When) {
        self.send(when, part.setter().set(value));
    }

    pub fn address(&self, part: &FormPart, slot: &'static str) -> Address {
        Address {
            subject: self.subject,
            type_name: part.form.block.type_name.clone(),
            path: part.path.clone(),
            slot,
        }
    }

    pub fn id(&self, part: &FormPart, slot: &str) -> Id {
        self.id_at(part.form, &part.path, slot)
    }

    pub fn id_at(&self, form: &ComponentForm, path: &Path, slot: &str) -> Id {
        self.subject.with((&form.block.type_name, path, slot))
    }

    /// Whether a fold is open, after a click on it if `toggled`.
    pub fn fold(&mut self, ui: &Ui, id: Id, open_at_first: bool, toggled: bool) -> bool {
        let open = *self.state.folds.get(&id).unwrap_or(&open_at_first) != toggled;
        if toggled {
            self.state.folds.insert(id, open);
            ui.ctx().request_repaint();
        }
        open
    }
}

/// An id that is the same whichever entities are selected, for folds and tabs.
pub(crate) fn layout_id(form: &ComponentForm, path: &Path, slot: &str) -> Id {
    Id::unique((&form.block.type_name, path, slot))
}
