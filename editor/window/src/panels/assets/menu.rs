//! The browser's menus. An item that needs more from the user holds its command as a draft, which
//! [`FileOperations`](super::operations::FileOperations) completes in a dialog.

use egui::Ui;
use tenon_core::{Command, Folder, TRASH_DIR, View};
use tenon_widgets::{DragPayload, Icon, file_icon};

use super::tile::is_document;
use super::{ASSETS, BrowserFrame};
use crate::action::{LeaveTo, UiAction};
use crate::dialogs::Question;
use crate::drawing::folder_of;
use crate::menus::{self, MenuNode, menu_item};

pub(super) fn show_for_file(ui: &mut Ui, path: &str, frame: &mut BrowserFrame) {
    let mut items = Vec::new();
    if let Some(what) = DragPayload::File(path.into()).spawnable() {
        items.push(menu_item("Add to Scene", Icon::Plus, UiAction::Spawn(what)).into());
    }
    if is_document(path) {
        let open = UiAction::Leave(LeaveTo::Scene(path.into()));
        items.push(menu_item("Open", file_icon(path), open).into());
        let beside = Command::OpenBeside { path: path.into() };
        items.push(menu_item("Open Beside", Icon::Columns2, beside).into());
    }
    if let Some(folder) = frame.view.folders.find(folder_of(path)) {
        add_common_items(&mut items, path, folder, frame);
    }
    menus::show(ui, &items, &mut frame.actions);
}

pub(super) fn show_for_folder(ui: &mut Ui, folder: &Folder, frame: &mut BrowserFrame) {
    let (path, mut items) = (folder.path(), Vec::new());
    if folder.package_dir.is_none() {
        items.push(MenuNode::Submenu("New".into(), new_items(frame.view, path)));
        items.push(menu_item("Import…", Icon::Import, import_into(path)).into());
        items.push(MenuNode::Separator);
    }
    add_common_items(&mut items, path, folder, frame);
    let trash = frame.project_dir.join(TRASH_DIR);
    if path == ASSETS && trash.is_dir() {
        let reveal = UiAction::RevealFolder(trash);
        items.push(menu_item("Reveal Trash", Icon::Trash2, reveal).into());
    }
    menus::show(ui, &items, &mut frame.actions);
}

/// `folder` is at `path`, or else holds that file.
fn add_common_items(items: &mut Vec<MenuNode>, path: &str, folder: &Folder, frame: &BrowserFrame) {
    if path.contains('/') && folder.package_dir.is_none() {
        let ask = UiAction::Ask(Question::Move(path.into()));
        items.push(menu_item("Rename or Move…", Icon::Pencil, ask).into());
        let (path, force) = (path.into(), false);
        items.push(
            menu_item(
                "Delete…",
                Icon::Trash2,
                Command::DeleteAsset { path, force },
            )
            .into(),
        );
    }
    let own_dir = || frame.project_dir.join(folder.path());
    let reveal = UiAction::RevealFolder(folder.package_dir.clone().unwrap_or_else(own_dir));
    items.push(menu_item("Reveal Folder", Icon::FolderOpen, reveal).into());
}

/// What can be made in `folder`: a folder, and a file of each type that files can hold. Their drafts have its path.
pub(super) fn new_items(view: &View, folder: &str) -> Vec<MenuNode> {
    let new_folder = Command::NewFolder {
        path: folder.into(),
    };
    let mut items = vec![menu_item("Folder…", Icon::FolderPlus, new_folder).into()];
    let mut types = Vec::from_iter(view.catalog.types());
    types.retain(|it| it.is_in_files() && folder.starts_with(ASSETS));
    types.sort_by_key(|it| &it.label);
    items.extend((!types.is_empty()).then_some(MenuNode::Separator));
    items.extend(types.into_iter().map(|it| {
        let (type_name, path) = (it.name.clone(), folder.into());
        let new = Command::NewData { type_name, path };
        menu_item(&format!("{}…", it.label), Icon::Database, new).into()
    }));
    items
}

pub(super) fn import_into(folder: &str) -> Command {
    Command::ImportFiles {
        files: Vec::new(),
        folder: folder.into(),
    }
}
