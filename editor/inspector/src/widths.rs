//! Shares a row between its label and its control, so that no label is cut while there is room.

use egui::{TextStyle, TextWrapMode, Ui, WidgetText};
use tenon_form::{FormControl, FormPart};

use crate::panel::PanelFrame;
use crate::row::{BUTTON, RowLayout, label_start};

/// A label that needs more of its row than this does not move the controls of other rows.
const MAX_SHARED: f32 = 0.55;
/// The room for a list item's grip, or round the text of a map's key.
const GRIP: f32 = 14.0;

impl PanelFrame<'_> {
    /// Lines up the controls of `parts`, and of the rows inside them, while `draw` runs.
    pub fn aligned(
        &mut self,
        ui: &mut Ui,
        parts: &[FormPart],
        draw: impl FnOnce(&mut Self, &mut Ui),
    ) {
        let (outer, most) = (self.label_end, ui.available_width() * MAX_SHARED);
        let ends = parts.iter().filter(|part| least_width(part) > 0.0);
        let ends = ends.map(|part| label_end(ui, part));
        self.label_end = ends.filter(|&end| end <= most).fold(outer, f32::max);
        draw(self, ui);
        self.label_end = outer;
    }

    /// A row whose control lines up with those round it.
    pub fn aligned_row(&self, ui: &mut Ui, depth: usize) -> RowLayout {
        let mut row = RowLayout::allocate(ui, depth);
        row.widen_label(self.label_end, 5.0 * BUTTON);
        row
    }

    /// The row of a part. An item of a list or a map also has a grip and a button.
    pub fn row_for(&mut self, ui: &mut Ui, part: &FormPart, is_item: bool) -> RowLayout {
        let [grip, button] = if is_item {
            [GRIP, BUTTON + 2.0]
        } else {
            [0.0; 2]
        };
        let mut row = RowLayout::allocate(ui, part.depth);
        let end = self.label_end.max(label_end(ui, part) + grip);
        row.widen_label(end, least_width(part) + button);
        self.fit_text(ui, &mut row, part, button);
        row
    }
}

/// The width of some text on one line.
pub(crate) fn text_width(ui: &Ui, text: impl Into<WidgetText>) -> f32 {
    let wrap = Some(TextWrapMode::Extend);
    let galley = (text.into()).into_galley(ui, wrap, f32::INFINITY, TextStyle::Body);
    galley.size().x.ceil() + 1.0
}

/// How far from its row's left a part's control must start, for its label to be whole.
pub(crate) fn label_end(ui: &Ui, part: &FormPart) -> f32 {
    label_start(part.depth) + text_width(ui, &part.label) + 5.0
}

/// The width under which a part's control is hard to use.
pub(crate) fn least_width(part: &FormPart) -> f32 {
    match part.kind() {
        FormControl::Bool => 20.0,
        FormControl::Number => 48.0 + 7.0 * part.hints.unit.chars().count().min(6) as f32,
        FormControl::Vector => 44.0 * part.child_count() as f32,
        FormControl::Rotation => 132.0,
        FormControl::Option => 22.0 + part.contents().map_or(36.0, |it| least_width(&it)),
        FormControl::List | FormControl::Map | FormControl::Keys | FormControl::Timer => 74.0,
        FormControl::Color => 100.0,
        FormControl::Layer | FormControl::Text | FormControl::Reference | FormControl::Enum(_) => {
            88.0
        }
        FormControl::Tuple | FormControl::Struct(_) | FormControl::Unread => 0.0,
    }
}
