//! One frame of one panel: what it draws from, and where its commands go.

use egui::{Id, Ui};
use tenon_core::{Command, View};
use tenon_form::{ComponentForm, FormPart};
use tenon_schema::{Entity, Path, Value};
use tenon_widgets::FileKind;

use crate::InspectorRequest;
use crate::memory::{ControlAddress, PanelMemory};
use crate::pictures::Pictures;

pub(crate) struct PanelFrame<'a> {
    pub view: &'a View,
    /// Where edits go. There may be more of these than are inspected.
    pub entities: &'a [Entity],
    /// Changes with the selection.
    pub selection_id: Id,
    pub memory: &'a mut PanelMemory,
    pub pictures: &'a mut Pictures,
    /// How far from their left the rows being drawn start their controls, so that they line up.
    pub label_end: f32,
    pub commands: &'a mut Vec<Command>,
    pub request: Option<InspectorRequest>,
}

/// When an edit is sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SendTime {
    Now,
    /// Now, in one undo step with the rest of the drag.
    InGesture,
    TypingEnds,
}

impl PanelFrame<'_> {
    pub fn send(&mut self, when: SendTime, command: impl Into<Option<Command>>) {
        let Some(command) = command.into() else {
            return;
        };
        match (when, &mut self.memory.typing) {
            (SendTime::TypingEnds, Some(typing)) => typing.pending = Some(command),
            (SendTime::InGesture, _) if !self.memory.in_gesture => {
                self.memory.in_gesture = true;
                self.commands.extend([Command::BeginGesture, command]);
            }
            _ => self.commands.push(command),
        }
    }

    /// Whether the selection only stands for a data asset, whose type the code may have lost.
    pub fn shows_data_asset(&self) -> bool {
        let view = self.view;
        let blocks = view.inspected.last().into_iter().flat_map(|it| &it.blocks);
        (blocks.flat_map(|block| &block.descriptor)).any(|it| it.role.is_in_files())
            || view.scene.path.as_deref().map(FileKind::of) == Some(FileKind::Data)
    }

    pub fn set(&mut self, part: &FormPart, value: Value, when: SendTime) {
        self.send(when, part.setter().set(value));
    }

    pub fn address(&self, part: &FormPart, slot: &'static str) -> ControlAddress {
        ControlAddress {
            selection_id: self.selection_id,
            type_name: part.form.block.type_name.clone(),
            path: part.path.clone(),
            slot,
        }
    }

    pub fn id(&self, part: &FormPart, slot: &str) -> Id {
        self.id_at(part.form, &part.path, slot)
    }

    pub fn id_at(&self, form: &ComponentForm, path: &Path, slot: &str) -> Id {
        self.selection_id.with((&form.block.type_name, path, slot))
    }

    /// Whether a fold is open, after a click on it if `toggled`.
    pub fn fold(&mut self, ui: &Ui, id: Id, open_at_first: bool, toggled: bool) -> bool {
        let open = *self.memory.folds.get(&id).unwrap_or(&open_at_first) != toggled;
        if toggled {
            self.memory.folds.insert(id, open);
            ui.ctx().request_repaint();
        }
        open
    }
}

/// An id that is the same whichever entities are selected, for folds and tabs.
pub(crate) fn layout_id(form: &ComponentForm, path: &Path, slot: &str) -> Id {
    Id::unique((&form.block.type_name, path, slot))
}
