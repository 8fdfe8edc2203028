//! Icons are glyphs of the Lucide font, so they go wherever text does.

use egui::{Button, Margin, Response, TextEdit, Ui, Vec2};

use crate::{FileKind, Icon};

/// An icon as text.
pub fn glyph(icon: Icon) -> String {
    icon.unicode().into()
}

/// The icon for the file at `path`.
pub fn file_icon(path: &str) -> Icon {
    match FileKind::of(path) {
        FileKind::Scene => Icon::Clapperboard,
        FileKind::Prefab => Icon::Package,
        FileKind::Model => Icon::Box,
        FileKind::Image => Icon::Image,
        FileKind::Sound => Icon::Music,
        FileKind::Other => Icon::File,
    }
}

/// Sets what a screen reader, or a test, calls a widget. A glyph means nothing to either.
pub fn named(response: Response, label: &str) -> Response {
    response
        .ctx
        .accesskit_node_builder(response.id, |node| node.set_label(label));
    response
}

/// A button with an icon and a label.
pub fn button(ui: &mut Ui, icon: Icon, label: &str) -> Response {
    named(ui.button((glyph(icon), label)), label)
}

/// A flat, square button. `label` is its name and its tooltip.
pub fn icon_button(ui: &mut Ui, icon: Icon, label: &str) -> Response {
    square(
        ui,
        Button::new(glyph(icon)).frame_when_inactive(false),
        label,
    )
}

/// An [`icon_button`] that is highlighted while `on`.
pub fn icon_toggle(ui: &mut Ui, icon: Icon, label: &str, on: bool) -> Response {
    square(ui, Button::selectable(on, glyph(icon)), label)
}

fn square(ui: &mut Ui, button: Button<'_>, label: &str) -> Response {
    let padding = std::mem::replace(&mut ui.spacing_mut().button_padding.x, 4.5);
    let response = ui.add(button.min_size(Vec2::splat(ui.spacing().interact_size.y)));
    ui.spacing_mut().button_padding.x = padding;
    named(response, label)
        .on_hover_text(label)
        .on_disabled_hover_text(label)
}

/// A search box as wide as there is room for. `label` is its name and its hint.
pub fn search_field(ui: &mut Ui, text: &mut String, label: &str) -> Response {
    let field = TextEdit::singleline(text)
        .hint_text(format!("{}  {label}", glyph(Icon::Search)))
        .margin(Margin::symmetric(6, 3))
        .desired_width(f32::INFINITY);
    named(ui.add(field), label)
}
