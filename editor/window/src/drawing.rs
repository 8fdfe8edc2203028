//! Small pieces that several parts of the window draw alike.

use std::ops::Range;
use std::path::Path;

use egui::text::{CCursor, CCursorRange};
use egui::{
    Align2, Button, Color32, Id, Rect, Response, RichText, Role, Sense, TextEdit, TextStyle,
    TextWrapMode, Ui, WidgetInfo, WidgetText, pos2, vec2,
};
use tenon_core::Spawnable;
use tenon_schema::{BuiltinId, Level, LightKind, Primitive, SourceLine};
use tenon_widgets::{FileKind, Icon, Palette, file_name, paint_icon};

pub const ROW_HEIGHT: f32 = 22.0;

/// The button that Enter stands for.
pub fn primary_button(ui: &mut Ui, label: &str) -> Response {
    let button = Button::new(RichText::new(label).color(Color32::WHITE));
    ui.add(button.fill(Palette::LIGHT.accent).min_size(vec2(72.0, 0.0)))
}

/// Gives the text field `id` the keyboard, with these of its characters selected.
pub fn focus_and_select(ui: &Ui, id: Id, characters: Range<usize>) {
    let mut state = TextEdit::load_state(ui.ctx(), id).unwrap_or_default();
    let range = CCursorRange::two(CCursor::new(characters.start), CCursor::new(characters.end));
    state.cursor.set_char_range(Some(range));
    state.store(ui.ctx(), id);
    ui.memory_mut(|memory| memory.request_focus(id));
}

/// Says why a panel is empty.
pub fn placeholder(ui: &mut Ui, text: &str) {
    ui.add_space(16.0);
    ui.vertical_centered(|ui| ui.weak(text));
}

/// A row of a list, as wide as the panel, for the caller to paint on.
pub fn list_row(ui: &mut Ui, label: &str, selected: bool) -> Response {
    let (_, response) =
        ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT), Sense::click());
    highlight(ui, &response, Role::ListItem, label, selected);
    response
}

/// Names a row or a tile, and paints its background.
pub fn highlight(ui: &Ui, response: &Response, role: Role, label: &str, selected: bool) {
    response.widget_info(|| WidgetInfo::selected(role, true, selected, label));
    let palette = Palette::of(ui);
    if selected || response.contains_pointer() {
        let fill = if selected {
            palette.selected
        } else {
            palette.control.gamma_multiply(0.6)
        };
        ui.painter().rect_filled(response.rect, 4.0, fill);
    }
}

/// Paints one line inside `rect`, cut short if need be, and gives the room that it took.
pub fn paint_text(
    ui: &Ui,
    rect: Rect,
    align: Align2,
    text: impl Into<WidgetText>,
    color: Color32,
) -> Rect {
    let (text, wrap) = (text.into(), Some(TextWrapMode::Truncate));
    let galley = text.into_galley(ui, wrap, rect.width().max(0.0), TextStyle::Body);
    let taken = align.align_size_within_rect(galley.size(), rect);
    ui.painter().galley(taken.min, galley, color);
    taken
}

/// Paints an icon at the left of `rect`, and text after it.
pub fn paint_label(ui: &Ui, rect: Rect, (icon, tint): (Icon, Color32), text: &str, color: Color32) {
    let center = pos2(rect.left() + 12.0, rect.center().y);
    paint_icon(ui, center, icon, 14.0, tint);
    let rest = rect.with_min_x(rect.left() + 25.0);
    paint_text(ui, rest, Align2::LEFT_CENTER, text, color);
}

pub fn level_icon(ui: &Ui, level: Level) -> (Icon, Color32) {
    let palette = Palette::of(ui);
    match level {
        Level::Debug => (Icon::Bug, palette.weak),
        Level::Info => (Icon::Info, palette.weak),
        Level::Warning => (Icon::TriangleAlert, palette.warning),
        Level::Error => (Icon::CircleX, palette.error),
    }
}

pub fn spawnable_icon(what: &Spawnable) -> Icon {
    match what {
        Spawnable::Empty => Icon::CircleDashed,
        Spawnable::Primitive(Primitive::Cube) | Spawnable::Model(_) => Icon::Box,
        Spawnable::Primitive(Primitive::Sphere) => Icon::Circle,
        Spawnable::Primitive(Primitive::Plane) => Icon::Square,
        Spawnable::Primitive(Primitive::Cylinder) => Icon::Cylinder,
        Spawnable::Primitive(Primitive::Cone) => Icon::Cone,
        Spawnable::Primitive(Primitive::Capsule) => Icon::Pill,
        Spawnable::Light(LightKind::Directional) => Icon::Sun,
        Spawnable::Light(LightKind::Point) => Icon::Lightbulb,
        Spawnable::Light(LightKind::Spot) => Icon::Flashlight,
        Spawnable::Camera => Icon::Video,
        Spawnable::Sprite(_) | Spawnable::Builtin(BuiltinId::Sprite) => Icon::Image,
        Spawnable::Builtin(BuiltinId::WorldText) => Icon::Type,
        Spawnable::Builtin(BuiltinId::Decal) => Icon::Stamp,
        Spawnable::Builtin(BuiltinId::Environment) => Icon::CloudSun,
        Spawnable::Builtin(_) => Icon::Sparkles,
        Spawnable::Widget(_) => Icon::PanelTop,
        Spawnable::Node(_) => Icon::Bone,
        Spawnable::Prefab(_) => Icon::Package,
        Spawnable::Kind(_) => Icon::Puzzle,
    }
}

/// A file's name, without the ending that marks a scene, a prefab or a data asset.
pub fn short_name(path: &str) -> &str {
    let name = file_name(path);
    name.strip_suffix(FileKind::SCENE_SUFFIX)
        .or(name.strip_suffix(FileKind::PREFAB_SUFFIX))
        .or(name.strip_suffix(FileKind::DATA_SUFFIX))
        .unwrap_or(name)
}

/// The folder that holds a project-relative path.
pub fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// A line of code, with its path made relative if it is inside the project.
pub fn source_location(source: &SourceLine, project_dir: &Path) -> String {
    let file = Path::new(&source.file);
    let file = file.strip_prefix(project_dir).unwrap_or(file);
    format!("{}:{}", file.display(), source.line)
}

/// The same, with only the file's name.
pub fn short_source_location(source: &SourceLine) -> String {
    let file = Path::new(&source.file);
    source_location(source, file.parent().unwrap_or(file))
}

/// Such as "1 file" or "2 files".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub fn first_line(text: &str) -> &str {
    text.lines().next().unwrap_or_default()
}
