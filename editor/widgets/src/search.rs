//! Search boxes.

use egui::{Margin, Response, TextEdit, Ui};

use crate::{Icon, glyph};

/// A search box as wide as there is room for. `label` is its name and its hint.
pub fn search_field(ui: &mut Ui, text: &mut String, label: &str) -> Response {
    let field = TextEdit::singleline(text)
        .hint_text(format!("{}  {label}", glyph(Icon::Search)))
        .margin(Margin::symmetric(6, 3))
        .desired_width(f32::INFINITY);
    ui.add(field).accessible_name(label)
}

/// What was typed in a search box.
pub struct SearchQuery(Vec<String>);

impl SearchQuery {
    /// Splits `text` into words.
    pub fn new(text: &str) -> Self {
        Self(text.split_whitespace().map(str::to_lowercase).collect())
    }

    /// Whether it has no words.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether `text` holds every word, in any case.
    pub fn matches(&self, text: &str) -> bool {
        self.is_empty() || self.matches_lowercase(&text.to_lowercase())
    }

    /// The same, and quicker, for a text that is in lower case already.
    pub fn matches_lowercase(&self, text: &str) -> bool {
        self.0.iter().all(|word| text.contains(word))
    }
}
