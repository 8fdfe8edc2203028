//! The list on the left: the shelves, and then the folders.

use egui::{Response, Role, ScrollArea, Sense, Ui, vec2};
use tenon_widgets::{Icon, Palette, file_name};

use super::tile::{folder_icon, take_drop};
use super::{AssetBrowser, AssetLocation, BrowserFrame, menu};
use crate::drawing::{ROW_HEIGHT, highlight, paint_label};
use crate::panels::shelves;

impl AssetBrowser {
    pub(super) fn places(&mut self, ui: &mut Ui, frame: &mut BrowserFrame) {
        let mut shelves = Vec::from(shelves::ALL);
        shelves.retain(|&shelf| !shelves::rows(&frame.view.catalog, shelf).is_empty());
        let (current, folders) = (self.contents.location(), &self.contents.rows);
        let mut target = None;
        ui.spacing_mut().item_spacing.y = 0.0;
        let area = ScrollArea::vertical().auto_shrink(false);
        area.show_rows(ui, ROW_HEIGHT, shelves.len() + folders.len(), |ui, rows| {
            for index in rows {
                let (location, response);
                if let Some(&shelf) = shelves.get(index) {
                    location = AssetLocation::Shelf(shelf);
                    let (title, is_current) = (shelves::title(shelf), current == Some(&location));
                    let name = format!("{title} shelf");
                    response = row(ui, shelves::icon(shelf), [title, &name], 0, is_current);
                } else {
                    let (folder, depth) = &folders[index - shelves.len()];
                    location = AssetLocation::Folder(folder.path().into());
                    let (icon, is_current) = (folder_icon(folder), current == Some(&location));
                    let texts = [file_name(folder.path()), folder.path()];
                    response = row(ui, icon, texts, *depth, is_current);
                    take_drop(ui, &response, folder.path(), frame);
                    response.context_menu(|ui| menu::show_for_folder(ui, folder, frame));
                }
                if response.clicked() {
                    target = Some(location);
                }
            }
        });
        if let Some(location) = target {
            self.go_to(location);
        }
    }
}

fn row(
    ui: &mut Ui,
    icon: Icon,
    [label, name]: [&str; 2],
    depth: usize,
    is_current: bool,
) -> Response {
    let (palette, size) = (Palette::of(ui), vec2(ui.available_width(), ROW_HEIGHT));
    let (rect, response) = ui.allocate_exact_size(size, Sense::click());
    highlight(ui, &response, Role::TreeItem, name, is_current);
    let indented = rect.with_min_x(rect.left() + 12.0 * depth as f32);
    paint_label(ui, indented, (icon, palette.weak), label, palette.text);
    response
}
