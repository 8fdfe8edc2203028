//! The things in the asset browser, and what can be done with each.

use std::path::Path;

use egui::{DragAndDrop, Response, Stroke, StrokeKind, Ui};
use tenon_core::{Command, View};
use tenon_widgets::{Dragged, FileKind, Icon, Palette, file_icon};

use super::TOP_FOLDERS;
use crate::action::{Action, Leave};
use crate::dialogs::Question;
use crate::look::{file_name, folder_of};
use crate::menus::{Entry, Item};
use crate::panels::shelves;

/// One thing on the right.
#[derive(Clone)]
pub enum Tile {
    Shelved(shelves::Row),
    Folder(String),
    File(String),
}

impl Tile {
    pub fn path(&self) -> Option<&str> {
        match self {
            Self::Shelved(_) => None,
            Self::Folder(path) | Self::File(path) => Some(path),
        }
    }

    pub fn dragged(&self) -> Dragged {
        match self {
            Self::Shelved(row) => Dragged::Spawnable(row.what.clone()),
            Self::Folder(path) | Self::File(path) => Dragged::File(path.clone()),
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

pub fn context(path: &str, is_folder: bool, project_dir: &Path) -> Vec<Entry> {
    let add = Dragged::File(path.into())
        .spawnable()
        .map(|what| Item::new("Add to Scene", Action::Spawn(what)).icon(Icon::Plus));
    let open = is_document(path)
        .then(|| Item::new("Open", Action::Leave(Leave::Scene(path.into()))).icon(file_icon(path)));
    let rename = (!TOP_FOLDERS.contains(&path)).then(|| {
        Item::new("Rename or Move…", Action::Ask(Question::Move(path.into()))).icon(Icon::Pencil)
    });
    let folder = project_dir.join(if is_folder { path } else { folder_of(path) });
    let reveal = Item::new("Reveal Folder", Action::RevealFolder(folder)).icon(Icon::FolderOpen);
    [add, open, rename, Some(reveal)]
        .into_iter()
        .flatten()
        .map(Entry::from)
        .collect()
}

/// A file dropped on a folder moves there, and an entity becomes a prefab there.
pub fn take_drop(
    ui: &Ui,
    response: &Response,
    folder: &str,
    view: &View,
    actions: &mut Vec<Action>,
) {
    let Some(dragged) = DragAndDrop::payload::<Dragged>(ui.ctx())
        .filter(|_| ui.rect_contains_pointer(response.rect))
    else {
        return;
    };
    let action = match &*dragged {
        Dragged::File(from) if from != folder && folder_of(from) != folder => Command::MoveAsset {
            from: from.clone(),
            to: format!("{folder}/{}", file_name(from)),
        }
        .into(),
        Dragged::Entities(entities) if entities.len() == 1 => {
            Action::Ask(Question::make_prefab(view, entities[0], folder))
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
