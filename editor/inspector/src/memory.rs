//! What one panel remembers. The view lags behind the commands, so input in progress lives here.

use std::sync::Arc;

use egui::{Id, IdMap, Key, Rect, TextEdit, Ui};
use tenon_core::{Command, View};
use tenon_form::{DecompositionMemory, Number, Paging};
use tenon_migrate::Locate;
use tenon_schema::{Catalog, Path};

use crate::hsv_picker::HsvPicker;
use crate::keys::KeyDrag;
use crate::picker::OpenChoiceList;

#[derive(Default)]
pub(crate) struct PanelMemory {
    pub typing: Option<TypingSession>,
    pub drag: Option<NumberDrag>,
    pub key_drag: Option<KeyDrag>,
    /// The index of the selected key of each curve and gradient.
    pub selected_keys: IdMap<usize>,
    /// Whether `BeginGesture` was sent, and not yet its end.
    pub in_gesture: bool,
    pub search: Option<OpenChoiceList>,
    pub hsv_picker: Option<HsvPicker>,
    pub decompositions: DecompositionMemory,
    /// Whether each fold that the user has clicked is open.
    pub folds: IdMap<bool>,
    pub tabs: IdMap<String>,
    /// The height of each item of a list when it was last drawn.
    pub heights: IdMap<Vec<f32>>,
    pub paging: Paging,
    catalog: Arc<Catalog>,
}

/// Names a control by what it edits, so that its id does not depend on what is drawn round it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ControlAddress {
    pub selection_id: Id,
    pub type_name: String,
    pub path: Path,
    /// Tells apart the controls of one path.
    pub slot: &'static str,
}

impl ControlAddress {
    pub fn id(&self) -> Id {
        self.selection_id
            .with((&self.type_name, &self.path, self.slot))
    }

    fn in_current_names(&self, catalog: &Catalog) -> Option<Self> {
        let descriptor = catalog.get(&self.type_name)?;
        let path = self.path.locate(descriptor).ok()?.path;
        Some(Self {
            type_name: descriptor.name.clone(),
            path,
            ..self.clone()
        })
    }
}

/// The text box that has the focus.
pub(crate) struct TypingSession {
    pub address: ControlAddress,
    pub rect: Rect,
    pub text: String,
    /// Until the user changes the text, it follows the value.
    pub touched: bool,
    /// What finishing would send. It is made ahead, as by then the control may be gone.
    pub pending: Option<Command>,
    /// The code changed since `pending` was made.
    pub stale: bool,
    /// Whether it was drawn in this frame, with the focus.
    pub drawn: bool,
}

/// The number that is being dragged.
pub(crate) struct NumberDrag {
    pub address: ControlAddress,
    pub start: Number,
    pub now: Number,
    pub points: f64,
}

impl PanelMemory {
    pub fn begin(&mut self, ui: &Ui, view: &View, commands: &mut Vec<Command>) {
        if !Arc::ptr_eq(&self.catalog, &view.catalog) {
            self.catalog = Arc::clone(&view.catalog);
            self.follow_reload(ui);
        }
        let Some(typing) = &mut self.typing else {
            return;
        };
        typing.drawn = false;
        let escaped = ui.input(|input| input.key_pressed(Key::Escape));
        let pressed_outside = ui.input(|input| {
            let at = input.pointer.interact_pos();
            input.pointer.any_pressed() && at.is_some_and(|at| !typing.rect.contains(at))
        });
        if escaped {
            typing.pending = None;
        }
        // The text goes first, as the click may remove or reorder what it belongs to.
        if escaped || pressed_outside {
            self.finish_typing(ui, commands);
        }
    }

    pub fn end(&mut self, ui: &Ui, commands: &mut Vec<Command>) {
        self.paging.end_frame(commands);
        if self.typing.as_ref().is_some_and(|typing| !typing.drawn) {
            self.finish_typing(ui, commands);
        }
        let (escaped, down) =
            ui.input(|input| (input.key_pressed(Key::Escape), input.pointer.any_down()));
        if escaped || !down {
            (self.drag, self.key_drag) = (None, None);
            if std::mem::take(&mut self.in_gesture) {
                commands.push(match escaped {
                    true => Command::CancelGesture,
                    false => Command::EndGesture,
                });
            }
        }
    }

    pub fn finish_typing(&mut self, ui: &Ui, commands: &mut Vec<Command>) {
        if let Some(typing) = self.typing.take() {
            ui.memory_mut(|memory| memory.surrender_focus(typing.address.id()));
            commands.extend(typing.pending);
        }
    }

    /// Keeps the keyboard on its field when new code renames the field or its type.
    fn follow_reload(&mut self, ui: &Ui) {
        if let Some(search) = &mut self.search {
            search.refresh();
        }
        let Some(typing) = &mut self.typing else {
            return;
        };
        typing.stale = typing.pending.is_some();
        let renamed = typing.address.in_current_names(&self.catalog);
        let Some(renamed) = renamed.filter(|renamed| *renamed != typing.address) else {
            return;
        };
        if let Some(cursor) = TextEdit::load_state(ui.ctx(), typing.address.id()) {
            cursor.store(ui.ctx(), renamed.id());
        }
        ui.memory_mut(|memory| memory.request_focus(renamed.id()));
        typing.address = renamed;
    }
}
