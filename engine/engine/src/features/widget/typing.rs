//! Edits the text field that has the focus. Its caret moves by whole letters, with their marks.

use tenon_schema::{Key, Widget, WidgetKind};
use unicode_segmentation::UnicodeSegmentation;

use super::UiState;
use super::input::UiInput;

const MAX_CHARACTERS: u32 = 10_000;
const MAX_COMPOSITION_BYTES: usize = 1024;

impl UiState {
    /// A focused text field's text, before and after its caret.
    pub fn around_caret<'t>(&self, text: &'t str) -> (&'t str, &'t str) {
        // Code may have changed the text since.
        text.split_at(text.floor_char_boundary(text.len().saturating_sub(self.after_caret)))
    }
}

impl UiInput<'_> {
    fn field(&self) -> Option<&Widget> {
        self.world
            .get::<Widget>(self.ui.focus?)
            .filter(|it| it.kind == WidgetKind::TextField && it.clickable)
    }

    pub(super) fn type_character(&mut self, character: char) {
        let Some((focus, field)) = self.ui.focus.zip(self.field()) else {
            return;
        };
        let (before, after) = self.ui.state.around_caret(&field.text);
        let has_room = field.text.chars().count() < field.max_length.min(MAX_CHARACTERS) as usize;
        let (before, after) = match character {
            '\u{8}' => (before[..before.len() - last_letter(before)].into(), after),
            '\u{7f}' => (before.into(), &after[first_letter(after)..]),
            _ if has_room && !character.is_control() => (format!("{before}{character}"), after),
            _ => return,
        };
        let (after_caret, text): (_, String) = (after.len(), before + after);
        self.ui.state.after_caret = after_caret;
        self.edit(focus, |it| it.text = text);
    }

    pub(super) fn compose(&mut self, character: Option<char>) {
        let has_room =
            self.field().is_some() && self.ui.state.composition.len() < MAX_COMPOSITION_BYTES;
        match character {
            Some(character) => self
                .ui
                .state
                .composition
                .extend(has_room.then_some(character)),
            None => self.ui.state.composition.clear(),
        }
    }

    pub(super) fn move_caret(&mut self, key: Key) {
        let (before, after) = self
            .ui
            .state
            .around_caret(self.field().map_or("", |it| &it.text));
        self.ui.state.after_caret = match key {
            Key::ArrowLeft => after.len() + last_letter(before),
            Key::ArrowRight => after.len() - first_letter(after),
            Key::Home => after.len() + before.len(),
            _ => 0,
        };
    }
}

/// Its length in bytes.
fn first_letter(text: &str) -> usize {
    text.graphemes(true).next().map_or(0, str::len)
}

fn last_letter(text: &str) -> usize {
    text.graphemes(true).next_back().map_or(0, str::len)
}
