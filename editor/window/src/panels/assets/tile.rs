//! The things in the asset browser, and what can be done with each.

use std::path::Path;

use egui::{DragAndDrop, Response, Ui};
use tenon_core::{Command, View};
use tenon_widgets::{DragPayload, FileKind, Icon, Palette, file_icon, file_name, paint_outline};

use super::TOP_FOLDERS;
use crate::action::{LeaveTo, UiAction};
use crate::dialogs::Question;
use crate::drawing::folder_of;
use crate::menus::{MenuNode, menu_item};
use crate::panels::shelves;

/// An item of the grid.
#[derive(Clone)]
pub enum AssetTile {
    Shelved(shelves::ShelfRow),
    Folder(String),
    File(String),
}

impl AssetTile {
    pub fn path(&self) -> Option<&str> {
        match self {
            Self::Shelved(_) => None,
            Self::Folder(path) | Self::File(path) => Some(path),
        }
    }

    pub fn dragged(&self) -> DragPayload {
        match self {
            Self::Shelved(row) => DragPayload::Spawnable(row.what.clone()),
            Self::Folder(path) | Self::File(path) => DragPayload::File(path.clone()),
        }
    }

    /// Labels can repeat, and this cannot.
    pub fn dragged_key(&self) -> String {
        format!("{:?}", self.dragged())
    }
}

pub fn is_document(path: &str) -> bool {
    matches!(FileKind::of(path), FileKind::Scene | FileKind::Prefab)
}

pub fn context(path: &str, is_folder: bool, project_dir: &Path) -> Vec<MenuNode> {
    let mut items = Vec::new();
    if let Some(what) = DragPayload::File(path.into()).spawnable() {
        items.push(menu_item("Add to Scene", Icon::Plus, UiAction::Spawn(what)));
    }
    if is_document(path) {
        let open = UiAction::Leave(LeaveTo::Scene(path.into()));
        items.push(menu_item("Open", file_icon(path), open));
        let beside = Command::OpenBeside { path: path.into() };
        items.push(menu_item("Open Beside", Icon::Columns2, beside));
    }
    if !TOP_FOLDERS.contains(&path) {
        let ask = UiAction::Ask(Question::Move(path.into()));
        items.push(menu_item("Rename or Move…", Icon::Pencil, ask));
    }
    let folder = project_dir.join(if is_folder { path } else { folder_of(path) });
    let reveal = UiAction::RevealFolder(folder);
    items.push(menu_item("Reveal Folder", Icon::FolderOpen, reveal));
    items.into_iter().map(MenuNode::from).collect()
}

/// A file dropped on a folder moves there, and an entity becomes a prefab there.
pub fn take_drop(
    ui: &Ui,
    response: &Response,
    folder: &str,
    view: &View,
    actions: &mut Vec<UiAction>,
) {
    let Some(dragged) = DragAndDrop::payload::<DragPayload>(ui.ctx())
        .filter(|_| ui.rect_contains_pointer(response.rect))
    else {
        return;
    };
    let action = match &*dragged {
        DragPayload::File(from) if from != folder && folder_of(from) != folder => {
            let (from, to) = (from.clone(), format!("{folder}/{}", file_name(from)));
            Command::MoveAsset { from, to }.into()
        }
        DragPayload::Entities(entities) if entities.len() == 1 => {
            UiAction::Ask(Question::make_prefab(view, entities[0], folder))
        }
        _ => return,
    };
    paint_outline(ui, response.rect, 4.0, (2.0, Palette::of(ui).accent));
    if ui.input(|input| input.pointer.primary_released()) {
        DragAndDrop::clear_payload(ui.ctx());
        actions.push(action);
    }
}
