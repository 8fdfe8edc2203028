//! A row: a fold, a label with its marks and its menu, room for a control, and a reset button.

use egui::{Align2, Color32, Id, Rect, Response, RichText, Role, Sense, TextStyle, TextWrapMode};
use egui::{Ui, WidgetInfo, WidgetText, pos2, vec2};
use tenon_core::Edit;
use tenon_form::{FormPart, ValueSource};
use tenon_schema::Step;
use tenon_widgets::{Icon, glyph, paint_icon, with_tooltip};

use crate::panel::{PanelFrame, SendTime};

/// The width of a fold's arrow, and of a level of nesting.
pub(crate) const INDENT: f32 = 14.0;
/// The width of an icon button.
pub(crate) const BUTTON: f32 = 18.0;

/// The room on a row's left for the mark of a value that is set.
pub(crate) const MARK: f32 = 3.0;
/// How much of a row comes before its control, unless its label needs more.
pub(crate) const LABEL_SHARE: f32 = 0.36;

/// The columns of a row, on its first line.
pub(crate) struct RowLayout {
    pub whole: Rect,
    pub arrow: Rect,
    pub label: Rect,
    pub control: Rect,
    pub gutter: Rect,
}

impl RowLayout {
    pub fn allocate(ui: &mut Ui, depth: usize) -> Self {
        let (_, whole) = ui.allocate_space(vec2(ui.available_width(), line_height(ui)));
        let split = (whole.min.x + (whole.width() * LABEL_SHARE).min(220.0)).round();
        let left = (whole.min.x + label_start(depth) - INDENT).min(split - 2.5 * INDENT);
        Self {
            whole,
            arrow: whole.with_min_x(left).with_max_x(left + INDENT),
            label: whole.with_min_x(left + INDENT).with_max_x(split - 4.0),
            control: whole
                .with_min_x(split)
                .with_max_x((whole.max.x - BUTTON - 2.0).max(split + 8.0)),
            gutter: whole.with_min_x(whole.max.x - BUTTON),
        }
    }

    /// A row with no label, for a table's cell. It has an arrow and a gutter only if it needs them.
    pub fn bare(ui: &mut Ui, has_arrow: bool, has_gutter: bool) -> Self {
        let (_, whole) = ui.allocate_space(vec2(ui.available_width(), line_height(ui)));
        let left = whole.min.x + if has_arrow { INDENT } else { MARK };
        let right = whole.max.x - if has_gutter { BUTTON + 2.0 } else { 0.0 };
        Self {
            whole,
            arrow: whole.with_max_x(left),
            label: whole.with_min_x(left).with_max_x(left),
            control: whole.with_min_x(left).with_max_x(right.max(left)),
            gutter: whole.with_min_x(whole.max.x - BUTTON),
        }
    }

    /// Starts the control up to `end` from the row's left, as long as it stays `least` wide.
    pub fn widen_label(&mut self, end: f32, least: f32) {
        let split = (self.whole.min.x + end).min(self.control.max.x - least);
        self.control.min.x = split.round().max(self.control.min.x);
        self.label.max.x = self.control.min.x - 4.0;
    }

    /// Makes the last row that was allocated at least so tall.
    pub fn heighten(&mut self, ui: &mut Ui, height: f32) {
        let more = (height - self.whole.height()).max(0.0);
        ui.add_space(more);
        self.whole.max.y += more;
    }
}

/// How far from a row's left its label starts.
pub(crate) fn label_start(depth: usize) -> f32 {
    MARK + depth as f32 * (INDENT - 4.0) + INDENT
}

pub(crate) fn paint_arrow(ui: &Ui, rect: Rect, open: bool) {
    let icon = [Icon::ChevronRight, Icon::ChevronDown][usize::from(open)];
    let color = ui.visuals().weak_text_color();
    paint_icon(ui, rect.center(), icon, 11.0, color);
}

pub(crate) fn line_height(ui: &Ui) -> f32 {
    ui.spacing().interact_size.y.max(20.0)
}

/// Takes `width` off the right of `rect`.
pub(crate) fn cut_right(rect: &mut Rect, width: f32) -> Rect {
    let cut = rect.with_min_x(rect.max.x - width);
    rect.max.x = (cut.min.x - 2.0).max(rect.min.x);
    cut
}

/// Splits `rect` into equal columns.
pub(crate) fn columns(rect: Rect, count: usize) -> impl Iterator<Item = Rect> {
    let pitch = (rect.width() + 3.0) / count as f32;
    (0..count).map(move |index| {
        let left = rect.min.x + pitch * index as f32;
        rect.with_min_x(left.round())
            .with_max_x((left + pitch - 3.0).max(left).round())
    })
}

/// Paints one line, cut short to fit, and says whether it was.
pub(crate) fn paint_text(ui: &Ui, rect: Rect, text: impl Into<WidgetText>, color: Color32) -> bool {
    if rect.width() < 12.0 {
        return true;
    }
    let (text, wrap) = (text.into(), Some(TextWrapMode::Truncate));
    let galley = text.into_galley(ui, wrap, rect.width(), TextStyle::Body);
    let elided = galley.elided;
    let at = pos2(rect.min.x, rect.center().y - galley.size().y / 2.0);
    ui.painter().galley(at, galley, color);
    elided
}

pub(crate) fn paint_weak(ui: &Ui, rect: Rect, text: impl Into<WidgetText>) {
    paint_text(ui, rect, text, ui.visuals().weak_text_color());
}

/// A frameless button that Tab passes by.
pub(crate) fn icon_button(ui: &Ui, rect: Rect, id: Id, icon: Icon, name: &str) -> Response {
    let response = ui.interact(rect, id, Sense::CLICK);
    response.widget_info(|| WidgetInfo::labeled(Role::Button, true, name));
    let (visuals, painter) = (ui.visuals(), ui.painter());
    let mut color = visuals.weak_text_color();
    if response.hovered() {
        let hovered = &visuals.widgets.hovered;
        painter.rect_filled(rect, hovered.corner_radius, hovered.weak_bg_fill);
        color = hovered.text_color();
    }
    let (at, font) = (rect.center(), TextStyle::Body.resolve(ui.style()));
    painter.text(at, Align2::CENTER_CENTER, glyph(icon), font, color);
    response.on_hover_text(name)
}

/// A wrapped line of warning.
pub(crate) fn warning(ui: &mut Ui, text: &str) {
    let mut frame = egui::Frame::new();
    frame.inner_margin.left = 17;
    frame.show(ui, |ui| {
        let text = RichText::new(format!("{} {text}", glyph(Icon::TriangleAlert))).small();
        ui.add(egui::Label::new(text.color(ui.visuals().warn_fg_color)).wrap());
    });
}

impl PanelFrame<'_> {
    /// Draws a part's label and marks. The response covers the label and its arrow.
    pub fn label(
        &mut self,
        ui: &mut Ui,
        row: &RowLayout,
        part: &FormPart,
        sense: Sense,
    ) -> Response {
        let visuals = ui.visuals();
        let (mark, note) = match part.source() {
            ValueSource::Tuned => (visuals.warn_fg_color, "Tuned in this play."),
            ValueSource::Overridden => (visuals.hyperlink_color, "Overrides the prefab."),
            ValueSource::Set => (visuals.hyperlink_color, "Set in this scene."),
            ValueSource::Inherited => (Color32::TRANSPARENT, ""),
        };
        let bar = Rect::from_min_size(row.whole.min, vec2(2.0, row.label.height()));
        ui.painter()
            .rect_filled(bar.shrink2(vec2(0.0, 3.0)), 1.0, mark);
        let color = if note.is_empty() {
            visuals.text_color()
        } else {
            visuals.strong_text_color()
        };
        let elided = paint_text(ui, row.label, &part.label, color);

        let mut response = ui.interact(row.label.union(row.arrow), self.id(part, "label"), sense);
        response.widget_info(|| WidgetInfo::labeled(Role::Label, true, format!("{}:", part.name)));
        if response.hovered() {
            let is_field =
                matches!(part.path.0.last(), Some(Step::Key(_))) && part.label == part.hints.label;
            let label = if elided { &*part.label } else { "" };
            let tooltip = if is_field { &*part.hints.tooltip } else { "" };
            let range = part.hints.range.map(|range| format!("Range: {range}"));
            let mut lines = vec![label, tooltip, range.as_deref().unwrap_or(""), note];
            lines.retain(|line| !line.is_empty());
            response = with_tooltip(response, &lines.join("\n"));
        }
        if !part.read_only && part.is_set() {
            self.reset_controls(ui, row, part, &response);
        }
        response
    }

    fn reset_controls(&mut self, ui: &Ui, row: &RowLayout, part: &FormPart, label: &Response) {
        let (verb, reset) = match part.form.block.from_prefab {
            true => ("Revert", "Revert to Prefab"),
            false => ("Reset", "Reset to Default"),
        };
        let (id, name) = (self.id(part, "reset"), format!("{verb} {}", part.name));
        let button = icon_button(ui, row.gutter, id, Icon::RotateCcw, &name);
        let mut edit = button.clicked().then_some(Edit::Unset);
        for response in [label, &button] {
            response.context_menu(|ui| {
                if ui.button(reset).clicked() {
                    edit = Some(Edit::Unset);
                }
                let applies = part.form.block.from_prefab && self.entities.len() == 1;
                if applies && ui.button("Apply to Prefab").clicked() {
                    edit = Some(Edit::ApplyToPrefab);
                }
            });
        }
        if let Some(edit) = edit {
            self.send(SendTime::Now, part.edit(edit));
        }
    }
}
