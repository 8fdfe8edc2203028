//! The things in the asset browser: how each looks, and what can be dropped on it.

use std::sync::Arc;

use egui::load::SizedTexture;
use egui::text::LayoutJob;
use egui::{Align, DragAndDrop, FontId, Id, Rect, Response, Role, Sense, Ui, Vec2, pos2, vec2};
use tenon_core::{Command, Folder, ListedPath, Spawnable};
use tenon_widgets::{
    DragPayload, FileKind, Icon, Palette, file_icon, file_name, paint_icon, paint_outline,
    with_tooltip,
};

use super::BrowserFrame;
use crate::action::UiAction;
use crate::dialogs::Question;
use crate::drawing::{folder_of, highlight, short_name, spawnable_icon};
use crate::panels::shelves;

/// Gives the picture of the file at a path, if it has one yet.
pub type ThumbnailSource<'a> = &'a mut dyn FnMut(&str) -> Option<SizedTexture>;

/// An item of the grid.
pub enum AssetTile {
    Shelved(shelves::ShelfRow),
    Folder(Arc<Folder>),
    File(Arc<ListedPath>),
}

impl AssetTile {
    pub fn path(&self) -> Option<&str> {
        match self {
            Self::Shelved(_) => None,
            Self::Folder(folder) => Some(folder.path()),
            Self::File(file) => Some(&file.path),
        }
    }

    pub fn dragged(&self) -> DragPayload {
        match self {
            Self::Shelved(row) => DragPayload::Spawnable(row.what.clone()),
            Self::Folder(folder) => DragPayload::File(folder.path().into()),
            Self::File(file) => DragPayload::File(file.path.clone()),
        }
    }

    pub fn show(
        &self,
        ui: &Ui,
        rect: Rect,
        is_chosen: bool,
        thumbnail: ThumbnailSource,
    ) -> Response {
        let (palette, path) = (Palette::of(ui), self.path().unwrap_or_default());
        let is_prefab = FileKind::of(path) == FileKind::Prefab;
        let (label, tooltip, icon, tint) = match self {
            Self::Shelved(row) => {
                let tint = match row.what {
                    Spawnable::Light(_) => palette.warning,
                    _ => palette.accent,
                };
                (&*row.label, &*row.tooltip, spawnable_icon(&row.what), tint)
            }
            Self::Folder(folder) => (file_name(path), path, folder_icon(folder), palette.weak),
            Self::File(_) if is_prefab => (short_name(path), path, file_icon(path), palette.prefab),
            Self::File(_) => (short_name(path), path, file_icon(path), palette.weak),
        };
        // Labels can repeat, and this cannot.
        let id = Id::unique(("asset", format!("{:?}", self.dragged())));
        let response = ui.interact(rect, id, Sense::click_and_drag());
        highlight(ui, &response, Role::ListItem, label, is_chosen);
        let picture =
            Rect::from_center_size(pos2(rect.center().x, rect.top() + 34.0), Vec2::splat(64.0));
        let is_file = matches!(self, Self::File(_));
        match is_file.then(|| thumbnail(path)).flatten() {
            Some(texture) => {
                let size = texture.size * (picture.width() / texture.size.max_elem());
                let image = egui::Image::new(texture).corner_radius(4);
                image.paint_at(ui, Rect::from_center_size(picture.center(), size));
                // Its picture alone may be that of its model.
                if is_prefab {
                    paint_icon(
                        ui,
                        picture.right_bottom() + vec2(0.0, -7.0),
                        icon,
                        13.0,
                        tint,
                    );
                }
            }
            None => paint_icon(ui, picture.center(), icon, 36.0, tint),
        }
        let font = FontId::proportional(12.0);
        let mut name = LayoutJob::simple(label.into(), font, palette.text, rect.width() - 4.0);
        (name.halign, name.wrap.max_rows) = (Align::Center, 2);
        let (painter, at) = (ui.painter(), picture.center_bottom() + vec2(0.0, 2.0));
        painter.galley(at, painter.layout_job(name), palette.text);
        with_tooltip(response, tooltip)
    }
}

pub fn folder_icon(folder: &Folder) -> Icon {
    match folder.package_dir {
        Some(_) => Icon::FolderLock,
        None => Icon::Folder,
    }
}

pub fn is_document(path: &str) -> bool {
    let kind = FileKind::of(path);
    matches!(kind, FileKind::Scene | FileKind::Prefab | FileKind::Data)
}

/// A file dropped on a folder moves there, and an entity becomes a prefab there.
pub(super) fn take_drop(ui: &Ui, response: &Response, folder: &str, frame: &mut BrowserFrame) {
    let is_own = || (frame.view.folders.find(folder)).is_some_and(|it| it.package_dir.is_none());
    let Some(dragged) = DragAndDrop::payload::<DragPayload>(ui.ctx())
        .filter(|_| ui.rect_contains_pointer(response.rect) && is_own())
    else {
        return;
    };
    let action = match &*dragged {
        DragPayload::File(from) if from != folder && folder_of(from) != folder => {
            let (from, to) = (from.clone(), format!("{folder}/{}", file_name(from)));
            Command::MoveAsset { from, to }.into()
        }
        DragPayload::Entities(entities) if entities.len() == 1 => {
            UiAction::Ask(Question::make_prefab(frame.view, entities[0], folder))
        }
        _ => return,
    };
    paint_outline(ui, response.rect, 4.0, (2.0, Palette::of(ui).accent));
    if ui.input(|input| input.pointer.primary_released()) {
        DragAndDrop::clear_payload(ui.ctx());
        frame.actions.push(action);
    }
}
