//! The things in the asset browser, and what can be done with each.

use std::path::Path;

use egui::{DragAndDrop, Response, Stroke, StrokeKind, Ui};
use tenon_core::{Command, View};
use tenon_widgets::{DragPayload, FileKind, Icon, Palette, file_icon, file_name};

use super::TOP_FOLDERS;
use crate::action::{LeaveTo, UiAction};
use crate::dialogs::Question;
use crate::drawing::folder_of;
use crate::menus::{MenuCommand, MenuNode};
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
    let add = DragPayload::File(path.into())
        .spawnable()
        .map(|what| MenuCommand::new("Add to Scene", UiAction::Spawn(what)).icon(Icon::Plus));
    let open = is_document(path).then(|| {
        MenuCommand::new("Open", UiAction::Leave(LeaveTo::Scene(path.into()))).icon(file_icon(path))
    });
    let beside = is_document(path).then(|| {
        let command = Command::OpenBeside { path: path.into() };
        MenuCommand::new("Open Beside", UiAction::Core(command)).icon(Icon::Columns2)
    });
    let rename = (!TOP_FOLDERS.contains(&path)).then(|| {
        MenuCommand::new(
            "Rename or Move…",
            UiAction::Ask(Question::Move(path.into())),
        )
        .icon(Icon::Pencil)
    });
    let folder = project_dir.join(if is_folder { path } else { folder_of(path) });
    let reveal =
        MenuCommand::new("Reveal Folder", UiAction::RevealFolder(folder)).icon(Icon::FolderOpen);
    [add, open, beside, rename, Some(reveal)]
        .into_iter()
        .flatten()
        .map(MenuNode::from)
        .collect()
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
            Command::MoveAsset {
                from: from.clone(),
                to: format!("{folder}/{}", file_name(from)),
            }
            .into()
        }
        DragPayload::Entities(entities) if entities.len() == 1 => {
            UiAction::Ask(Question::make_prefab(view, entities[0], folder))
        }
        _ => return,
    };
    ui.painter().rect_stroke(
        response.rect,
        4.0,
        Stroke::new(2.0, Palette::of(ui).accent),
        StrokeKind::Inside,
    );
    if ui.input(|input| input.pointer.primary_released()) {
        DragAndDrop::clear_payload(ui.ctx());
        actions.push(action);
    }
}
