//! Lets a control have the Delete key.

use egui::{Id, Key, Modifiers, Ui};

/// Takes Delete for the editor that has the focus, before the window deletes the entity with it.
#[derive(Default)]
pub(crate) struct DeleteKeyClaim {
    editor: Option<Id>,
    is_pressed: bool,
}

impl DeleteKeyClaim {
    /// Claims the key for the next frame, and says whether it was pressed in this one.
    pub fn take(ui: &Ui, editor: Id) -> bool {
        let claim = ui.ctx().plugin_or_default::<Self>();
        let mut claim = claim.lock();
        claim.editor = Some(editor);
        std::mem::take(&mut claim.is_pressed)
    }
}

impl egui::Plugin for DeleteKeyClaim {
    fn debug_name(&self) -> &'static str {
        "DeleteKeyClaim"
    }

    fn on_begin_pass(&mut self, ui: &mut Ui) {
        let press = |key| ui.input_mut(|input| input.consume_key(Modifiers::NONE, key));
        self.is_pressed =
            self.editor.take().is_some() && [Key::Delete, Key::Backspace].into_iter().any(press);
    }
}
