//! The tiles of a shelf, a folder or a search.

use egui::{DragAndDrop, Id, Rect, Response, ScrollArea, Sense, Ui, Vec2, vec2};
use tenon_widgets::DragPayload;

use super::tile::{AssetTile, ThumbnailSource, is_document, take_drop};
use super::{ASSETS, AssetBrowser, AssetLocation, BrowserFrame, menu};
use crate::action::{LeaveTo, UiAction};
use crate::drawing::placeholder;

const TILE: Vec2 = vec2(98.0, 104.0);

impl AssetBrowser {
    pub(super) fn grid(
        &mut self,
        ui: &mut Ui,
        frame: &mut BrowserFrame,
        thumbnail: ThumbnailSource,
    ) {
        let room = ui.available_rect_before_wrap();
        let background = ui.interact(room, Id::unique("assets"), Sense::click());
        let background = background.accessible_name("Assets background");
        let (folder, count) = (self.contents.folder().cloned(), self.contents.tile_count());
        match &folder {
            _ if count > 0 => {}
            Some(folder) if folder.package_dir.is_some() => {
                placeholder(ui, "This folder is empty.")
            }
            Some(_) => placeholder(ui, "Drop models, images and sounds here to import them."),
            None => placeholder(ui, "Nothing has that name."),
        }
        let columns = ((ui.available_width() - 10.0) / TILE.x).max(1.0) as usize;
        ui.spacing_mut().item_spacing.y = 0.0;
        let mut area = ScrollArea::vertical()
            .id_salt((&self.search, folder.as_ref().map(|it| it.path())))
            .auto_shrink(false);
        if self.scroll_to_chosen
            && let Some(index) = self.chosen().and_then(|it| self.contents.index_of(it))
        {
            self.scroll_to_chosen = false;
            area = area.vertical_scroll_offset((index / columns) as f32 * TILE.y);
        }
        area.show_rows(ui, TILE.y, count.div_ceil(columns), |ui, rows| {
            let origin = ui.max_rect().min;
            let indices = rows.start * columns..rows.end * columns;
            let visible = Vec::from_iter(indices.map_while(|index| self.contents.tile(index)));
            for (index, tile) in visible.into_iter().enumerate() {
                let cell = vec2((index % columns) as f32, (index / columns) as f32);
                let rect = Rect::from_min_size(origin + cell * TILE, TILE).shrink(2.0);
                let is_chosen = tile.path().is_some() && tile.path() == self.chosen();
                let response = tile.show(ui, rect, is_chosen, thumbnail);
                self.react(ui, &response, &tile, frame);
            }
        });
        if background.clicked() {
            self.chosen = None;
        }
        if let Some(folder) = &folder {
            background.context_menu(|ui| menu::show_for_folder(ui, folder, frame));
        }
        let dragged = DragAndDrop::payload::<DragPayload>(ui.ctx());
        if let Some(DragPayload::Entities(_)) = dragged.as_deref() {
            let folder = folder.as_ref().map_or(ASSETS, |it| it.path());
            take_drop(ui, &background, folder, frame);
        }
    }

    fn react(&mut self, ui: &Ui, response: &Response, tile: &AssetTile, frame: &mut BrowserFrame) {
        if response.drag_started_by(egui::PointerButton::Primary) {
            DragAndDrop::set_payload(ui.ctx(), tile.dragged());
        }
        if response.clicked() || response.secondary_clicked() {
            self.chosen = tile.path().map(String::from);
        }
        match tile {
            AssetTile::Folder(folder) => {
                take_drop(ui, response, folder.path(), frame);
                response.context_menu(|ui| menu::show_for_folder(ui, folder, frame));
            }
            AssetTile::File(file) => {
                response.context_menu(|ui| menu::show_for_file(ui, &file.path, frame));
            }
            AssetTile::Shelved(_) => {}
        }
        if response.double_clicked() {
            match tile {
                AssetTile::Folder(folder) => {
                    self.go_to(AssetLocation::Folder(folder.path().into()))
                }
                AssetTile::File(file) if is_document(&file.path) => {
                    let open = LeaveTo::Scene(file.path.clone());
                    frame.actions.push(UiAction::Leave(open))
                }
                _ => (frame.actions).extend(tile.dragged().spawnable().map(UiAction::Spawn)),
            }
        }
    }
}
