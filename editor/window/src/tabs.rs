//! The tabs of the open documents, and what the window keeps for each.

use egui::{
    Align2, CornerRadius, Frame, Margin, Rect, Role, Sense, TextStyle, TextWrapMode, Ui,
    WidgetInfo, WidgetText, pos2, vec2,
};
use tenon_core::{Command, DocumentId, SceneStatus, View};
use tenon_schema::FastMap;
use tenon_widgets::{FileKind, HiddenAndLocked, Icon, Palette, file_icon, paint_icon};

use crate::action::{LeaveTo, UiAction};
use crate::bars::{document_name, scene_title};
use crate::drawing::{folder_of, paint_text};

const HEIGHT: f32 = 26.0;
/// The room for the icon before the title, and for the button after it.
const END_WIDTH: f32 = 27.0;
const MAX_TITLE_WIDTH: f32 = 240.0;

/// What the window keeps for each open document. The viewport keeps their cameras.
#[derive(Default)]
pub struct TabStates {
    /// That of the active document.
    pub hidden: HiddenAndLocked,
    active: DocumentId,
    others: FastMap<DocumentId, HiddenAndLocked>,
    /// For each document, the one that was active when it was opened.
    opened_from: FastMap<DocumentId, DocumentId>,
    last_scene: Option<DocumentId>,
}

impl TabStates {
    pub fn follow(&mut self, view: &View) {
        let (left, active) = (self.active, view.scene.id);
        if left != active {
            self.active = active;
            let kept = self.others.remove(&active);
            if kept.is_none() {
                self.opened_from.insert(active, left);
            }
            let hidden = std::mem::replace(&mut self.hidden, kept.unwrap_or_default());
            self.others.insert(left, hidden);
            let is_open = |id: &DocumentId| view.documents.iter().any(|it| it.id == *id);
            self.others.retain(|id, _| is_open(id));
            self.opened_from.retain(|id, _| is_open(id));
        }
        if kind_of(&view.scene) == FileKind::Scene {
            self.last_scene = Some(active);
        }
    }

    /// Where to go back to from a prefab: the prefab that it was opened from, or else the last scene.
    pub fn way_back<'v>(&self, view: &'v View) -> Option<&'v SceneStatus> {
        let open = |id: DocumentId| view.documents.iter().find(|it| it.id == id);
        let outer = self.opened_from.get(&self.active).copied().and_then(open);
        let outer = outer.filter(|it| kind_of(it) == FileKind::Prefab);
        outer.or_else(|| open(self.last_scene?))
    }
}

fn kind_of(document: &SceneStatus) -> FileKind {
    (document.path.as_deref()).map_or(FileKind::Scene, FileKind::of)
}

/// Draws a tab for each open document, on as many lines as they need.
pub fn ui(ui: &mut Ui, view: &View, actions: &mut Vec<UiAction>) {
    let margin = Margin {
        bottom: 3,
        ..Margin::symmetric(6, 0)
    };
    let frame = Frame::new().fill(Palette::of(ui).backdrop);
    frame.inner_margin(margin).show(ui, |ui| {
        ui.set_width(ui.available_width());
        ui.spacing_mut().item_spacing = vec2(3.0, 3.0);
        ui.horizontal_wrapped(|ui| {
            for document in &view.documents {
                actions.extend(tab(ui, view, document));
            }
        });
    });
}

/// The document's title, with its folder if another of its kind has the same name.
fn title(view: &View, document: &SceneStatus) -> String {
    let is_namesake = |other: &SceneStatus| {
        other.id != document.id
            && document_name(other) == document_name(document)
            && kind_of(other) == kind_of(document)
    };
    match &document.path {
        Some(path) if view.documents.iter().any(is_namesake) => {
            format!("{}/{}", folder_of(path), scene_title(document))
        }
        _ => scene_title(document),
    }
}

fn tab(ui: &mut Ui, view: &View, document: &SceneStatus) -> Option<UiAction> {
    let (palette, title) = (Palette::of(ui), title(view, document));
    let is_active = document.id == view.scene.id;
    let can_close = view.play.document.is_none() || kind_of(document) == FileKind::Data;
    let is_enabled = can_close || view.play.document == Some(document.id);
    let sense = |is_on| {
        if is_on {
            Sense::click()
        } else {
            Sense::hover()
        }
    };
    let wrap = Some(TextWrapMode::Truncate);
    let galley = WidgetText::from(&title).into_galley(ui, wrap, MAX_TITLE_WIDTH, TextStyle::Body);
    let (_, rect) = ui.allocate_space(vec2(galley.size().x.ceil() + 2.0 * END_WIDTH, HEIGHT));
    let id = ui.make_persistent_id(("document", document.id));
    let tab = ui.interact(rect, id, sense(is_enabled));
    let label = format!("Document {title}");
    tab.widget_info(|| WidgetInfo::selected(Role::Tab, is_enabled, is_active, &label));
    let [icon_at, close_at] = [rect.left() + 14.0, rect.right() - 14.0];
    let close_rect = Rect::from_center_size(pos2(close_at, rect.center().y), vec2(18.0, 18.0));
    let close = ui.interact(close_rect, id.with("close"), sense(can_close));
    let label = format!("Close {}", title.trim_end_matches(" *"));
    close.widget_info(|| WidgetInfo::labeled(Role::Button, can_close, &label));

    let (painter, radius) = (ui.painter(), CornerRadius::same(5));
    if is_active {
        painter.rect_filled(rect, radius, palette.selected);
    } else {
        let is_hovered = is_enabled && tab.contains_pointer();
        let fill = if is_hovered {
            palette.control
        } else {
            palette.panel
        };
        painter.rect_filled(rect, radius, fill);
    }
    let is_cross_lit = can_close && close.hovered();
    if is_cross_lit {
        painter.rect_filled(close_rect, 4.0, palette.raised);
    }
    let color = palette.text_or_weak(is_active);
    let (icon, tint) = match (&document.path, kind_of(document)) {
        _ if document.changed_on_disk => (Icon::TriangleAlert, palette.warning),
        (Some(path), FileKind::Prefab) => (file_icon(path), palette.prefab),
        (Some(path), _) => (file_icon(path), color),
        (None, _) => (Icon::Clapperboard, color),
    };
    paint_icon(ui, pos2(icon_at, rect.center().y), icon, 13.0, tint);
    let room = rect.with_min_x(rect.left() + END_WIDTH);
    paint_text(ui, room, Align2::LEFT_CENTER, galley, color);
    let cross = palette.text_or_weak(is_cross_lit);
    paint_icon(ui, close_rect.center(), Icon::X, 12.0, cross);

    let tab = tab.on_hover_text(match is_enabled {
        true => document.path.as_deref().unwrap_or("Not saved yet"),
        false => "Stop the game to switch.",
    });
    if close.clicked() || can_close && tab.middle_clicked() {
        return Some(UiAction::Leave(LeaveTo::CloseDocument(document.id)));
    }
    tab.clicked().then(|| Command::Activate(document.id).into())
}
