//! Icons are glyphs of the Lucide font, so they go wherever text does.

use egui::{
    Align2, Button, Color32, CornerRadius, FontId, Pos2, Rect, Response, StrokeKind, Ui, Vec2,
};

use crate::{FileKind, Icon};

/// An icon as text.
pub fn glyph(icon: Icon) -> String {
    icon.unicode().into()
}

/// Paints an icon of `size` points.
pub fn paint_icon(ui: &Ui, center: Pos2, icon: Icon, size: f32, color: Color32) {
    let (painter, font) = (ui.painter(), FontId::proportional(size));
    painter.text(center, Align2::CENTER_CENTER, glyph(icon), font, color);
}

/// Paints a line round the inside of `rect`.
pub fn paint_outline(ui: &Ui, rect: Rect, radius: impl Into<CornerRadius>, stroke: (f32, Color32)) {
    ui.painter()
        .rect_stroke(rect, radius, stroke, StrokeKind::Inside);
}

/// Shows `text` on hover, unless it is empty.
pub fn with_tooltip(response: Response, text: &str) -> Response {
    match text {
        "" => response,
        _ => response.on_hover_text(text),
    }
}

/// The icon for the file at `path`.
pub fn file_icon(path: &str) -> Icon {
    match FileKind::of(path) {
        FileKind::Scene => Icon::Clapperboard,
        FileKind::Prefab => Icon::Package,
        FileKind::Data => Icon::Database,
        FileKind::Model => Icon::Box,
        FileKind::Image => Icon::Image,
        FileKind::Sound => Icon::Music,
        FileKind::Shader => Icon::FileCode,
        FileKind::Font => Icon::Type,
        FileKind::Other => Icon::File,
    }
}

/// A button with an icon and a label.
pub fn button(ui: &mut Ui, icon: Icon, label: &str) -> Response {
    ui.button((glyph(icon), label)).accessible_name(label)
}

/// A flat, square button. `label` is its name and its tooltip.
pub fn icon_button(ui: &mut Ui, icon: Icon, label: &str) -> Response {
    let button = Button::new(glyph(icon)).frame_when_inactive(false);
    square(ui, button, label)
}

/// An [`icon_button`] that is highlighted while `on`.
pub fn icon_toggle(ui: &mut Ui, icon: Icon, label: &str, on: bool) -> Response {
    square(ui, Button::selectable(on, glyph(icon)), label)
}

fn square(ui: &mut Ui, button: Button<'_>, label: &str) -> Response {
    let padding = std::mem::replace(&mut ui.spacing_mut().button_padding.x, 4.5);
    let response = ui.add(button.min_size(Vec2::splat(ui.spacing().interact_size.y)));
    ui.spacing_mut().button_padding.x = padding;
    response
        .accessible_name(label)
        .on_hover_text(label)
        .on_disabled_hover_text(label)
}
