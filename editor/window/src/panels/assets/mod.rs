//! The asset browser: the shelves and the project's folders on the left, what they hold on the right.

mod tile;

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use egui::load::SizedTexture;
use egui::text::LayoutJob;
use egui::{
    Align, DragAndDrop, FontId, Frame, Id, Margin, Panel, Rect, Response, Role, ScrollArea, Sense,
    Ui, Vec2, pos2, vec2,
};
use tenon_core::{Core, Shown, Spawnable, View};
use tenon_schema::Shelf;
use tenon_viewport::Thumbnails;
use tenon_widgets::{
    DragPayload, FileKind, Icon, Palette, SearchQuery, file_icon, file_name, paint_icon,
    search_field, with_tooltip,
};

use self::tile::{AssetTile, context, is_document, take_drop};
use super::shelves;
use crate::action::{LeaveTo, UiAction};
use crate::drawing::{
    ROW_HEIGHT, folder_of, highlight, paint_label, placeholder, short_name, spawnable_icon,
};
use crate::menus;

const TILE: Vec2 = vec2(98.0, 104.0);
const ASSETS: &str = "assets";
const TOP_FOLDERS: [&str; 2] = [ASSETS, "scenes"];

#[derive(Clone, PartialEq)]
enum AssetLocation {
    Shelf(Shelf),
    Folder(String),
}

pub struct AssetBrowser {
    location: AssetLocation,
    search: String,
    /// The path of the file or folder that was last clicked.
    chosen: Option<String>,
    scroll_to_chosen: bool,
    /// What `folders` and `tiles` were made from.
    files: Arc<Vec<String>>,
    listed: Option<(AssetLocation, String, u64)>,
    folders: Vec<String>,
    tiles: Vec<AssetTile>,
}

impl Default for AssetBrowser {
    fn default() -> Self {
        Self {
            location: AssetLocation::Shelf(Shelf::Primitives),
            search: String::new(),
            chosen: None,
            scroll_to_chosen: false,
            files: Arc::default(),
            listed: None,
            folders: Vec::new(),
            tiles: Vec::new(),
        }
    }
}

impl AssetBrowser {
    pub fn reveal(&mut self, path: &str) {
        self.go_to(AssetLocation::Folder(folder_of(path).into()));
        self.chosen = Some(path.into());
        self.scroll_to_chosen = true;
    }

    pub fn chosen(&self) -> Option<&str> {
        self.chosen.as_deref()
    }

    fn go_to(&mut self, location: AssetLocation) {
        self.location = location;
        self.chosen = None;
        self.search.clear();
    }

    pub fn ui(
        &mut self,
        ui: &mut Ui,
        core: &Core,
        shown: &Shown,
        thumbnails: &mut Thumbnails,
        actions: &mut Vec<UiAction>,
    ) {
        let (view, project_dir, ctx) = (&shown.view, core.project().dir(), ui.ctx().clone());
        let thumbnail = &mut |path: &str| thumbnails.get(&ctx, shown.stage.assets(), path);
        self.refresh(view);
        let frame = Frame::new().inner_margin(Margin {
            right: 6,
            ..Margin::ZERO
        });
        Panel::left("places")
            .frame(frame)
            .default_size(170.0)
            .min_size(110.0)
            .show(ui, |ui| {
                search_field(ui, &mut self.search, "Search assets");
                ScrollArea::vertical()
                    .auto_shrink(false)
                    .show(ui, |ui| self.locations(ui, view, project_dir, actions));
            });
        self.refresh(view);
        let frame = Frame::new().inner_margin(Margin {
            left: 6,
            ..Margin::ZERO
        });
        frame.show(ui, |ui| {
            self.grid(ui, view, project_dir, thumbnail, actions)
        });
    }

    fn refresh(&mut self, view: &View) {
        if !Arc::ptr_eq(&self.files, &view.files) {
            (self.files, self.listed) = (view.files.clone(), None);
            let ancestors = (self.files.iter())
                .flat_map(|path| path.match_indices('/').map(|(end, _)| &path[..end]));
            let mut folders = Vec::from_iter(ancestors.chain(TOP_FOLDERS).collect::<BTreeSet<_>>());
            folders.sort_by(|a, b| a.split('/').cmp(b.split('/')));
            self.folders = folders.into_iter().map(String::from).collect();
        }
        let gone = match &self.location {
            AssetLocation::Shelf(shelf) => shelves::rows(&view.catalog, *shelf).is_empty(),
            AssetLocation::Folder(folder) => !self.folders.contains(folder),
        };
        // The location is kept, since a folder that was just made is listed a moment later.
        let location = if gone {
            AssetLocation::Folder(ASSETS.into())
        } else {
            self.location.clone()
        };
        let wanted = Some((location.clone(), self.search.clone(), view.build.revision));
        if self.listed == wanted {
            return;
        }
        self.listed = wanted;
        let query = SearchQuery::new(&self.search);
        let shelved = |shelf| shelves::rows(&view.catalog, shelf).into_iter();
        let files = |keep: &dyn Fn(&str) -> bool| -> Vec<_> {
            let mut paths = Vec::from_iter(self.files.iter().filter(|path| keep(path)).cloned());
            paths.sort_by_cached_key(|path| path.to_lowercase());
            paths.into_iter().map(AssetTile::File).collect()
        };
        self.tiles = match &location {
            _ if !query.is_empty() => {
                let rows = shelves::ALL.into_iter().flat_map(shelved);
                let rows = rows.filter(|row| query.matches(&row.label));
                let found =
                    |path: &str| query.matches(path.split_once('/').map_or(path, |it| it.1));
                rows.map(AssetTile::Shelved).chain(files(&found)).collect()
            }
            AssetLocation::Shelf(shelf) => shelved(*shelf).map(AssetTile::Shelved).collect(),
            AssetLocation::Folder(folder) => {
                let inside = |path: &str| folder_of(path) == folder;
                let folders = self.folders.iter().filter(|path| inside(path)).cloned();
                Vec::from_iter(folders.map(AssetTile::Folder).chain(files(&inside)))
            }
        };
    }

    fn shown_location(&self) -> Option<&AssetLocation> {
        let (location, search, _) = self.listed.as_ref()?;
        search.trim().is_empty().then_some(location)
    }

    fn locations(
        &mut self,
        ui: &mut Ui,
        view: &View,
        project_dir: &Path,
        actions: &mut Vec<UiAction>,
    ) {
        ui.spacing_mut().item_spacing.y = 0.0;
        let (palette, current) = (Palette::of(ui), self.shown_location());
        let mut target = None;
        let mut row =
            |ui: &mut Ui, location: AssetLocation, icon, label: &str, name: &str, depth: usize| {
                let (rect, response) =
                    ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT), Sense::click());
                let is_current = current == Some(&location);
                highlight(ui, &response, Role::TreeItem, name, is_current);
                let indented = rect.with_min_x(rect.left() + 12.0 * depth as f32);
                paint_label(ui, indented, (icon, palette.weak), label, palette.text);
                if response.clicked() {
                    target = Some(location);
                }
                response
            };
        let has_rows = |shelf: &Shelf| !shelves::rows(&view.catalog, *shelf).is_empty();
        for shelf in shelves::ALL.into_iter().filter(has_rows) {
            let (title, icon) = (shelves::title(shelf), shelves::icon(shelf));
            let name = format!("{title} shelf");
            row(ui, AssetLocation::Shelf(shelf), icon, title, &name, 0);
        }
        ui.add_space(6.0);
        let open = |folder: &str| {
            folder == ASSETS
                || matches!(current, Some(AssetLocation::Folder(current)) if Path::new(current).starts_with(folder))
        };
        let is_listed = |folder: &&String| open(folder_of(folder)) || folder_of(folder).is_empty();
        for folder in self.folders.iter().filter(is_listed) {
            let location = AssetLocation::Folder(folder.clone());
            let depth = folder.matches('/').count();
            let response = row(ui, location, Icon::Folder, file_name(folder), folder, depth);
            take_drop(ui, &response, folder, view, actions);
            response
                .context_menu(|ui| menus::show(ui, &context(folder, true, project_dir), actions));
        }
        if let Some(location) = target {
            self.go_to(location);
        }
    }

    fn grid(
        &mut self,
        ui: &mut Ui,
        view: &View,
        project_dir: &Path,
        thumbnail: &mut dyn FnMut(&str) -> Option<SizedTexture>,
        actions: &mut Vec<UiAction>,
    ) {
        let room = ui.available_rect_before_wrap();
        let background = ui.interact(room, Id::unique("assets"), Sense::click());
        let background = background.accessible_name("Assets background");
        let folder = match self.shown_location() {
            Some(AssetLocation::Folder(folder)) => Some(folder.clone()),
            _ => None,
        };
        if self.tiles.is_empty() {
            let text = match folder {
                Some(_) => "Put glTF, GLB, PNG and JPEG files in this folder, and they show here.",
                None => "Nothing has that name.",
            };
            placeholder(ui, text);
            let reveal = |ui: &mut Ui| ui.button("Reveal Folder").clicked();
            if let Some(folder) = &folder
                && ui.vertical_centered(reveal).inner
            {
                actions.push(UiAction::RevealFolder(project_dir.join(folder)));
            }
        }
        let columns = ((ui.available_width() - 10.0) / TILE.x).max(1.0) as usize;
        ui.spacing_mut().item_spacing.y = 0.0;
        let mut area = ScrollArea::vertical()
            .id_salt(self.listed.as_ref().map(|(_, search, _)| (search, &folder)))
            .auto_shrink(false);
        if self.scroll_to_chosen
            && let Some(index) = self.tiles.iter().position(|it| it.path() == self.chosen())
        {
            self.scroll_to_chosen = false;
            area = area.vertical_scroll_offset((index / columns) as f32 * TILE.y);
        }
        let row_count = self.tiles.len().div_ceil(columns);
        area.show_rows(ui, TILE.y, row_count, |ui, rows| {
            let origin = ui.max_rect().min;
            let from_top = self.tiles.iter().skip(rows.start * columns);
            let visible: Vec<_> = from_top.take(rows.len() * columns).cloned().collect();
            for (index, tile) in visible.into_iter().enumerate() {
                let cell = vec2((index % columns) as f32, (index / columns) as f32);
                let rect = Rect::from_min_size(origin + cell * TILE, TILE).shrink(2.0);
                let response = self.tile(ui, rect, &tile, thumbnail);
                self.react(ui, &response, &tile, view, project_dir, actions);
            }
        });
        if background.clicked() {
            self.chosen = None;
        }
        if let Some(folder) = &folder {
            background
                .context_menu(|ui| menus::show(ui, &context(folder, true, project_dir), actions));
        }
        let dragged = DragAndDrop::payload::<DragPayload>(ui.ctx());
        if let Some(DragPayload::Entities(_)) = dragged.as_deref() {
            let folder = folder.as_deref().unwrap_or(ASSETS);
            take_drop(ui, &background, folder, view, actions);
        }
    }

    fn tile(
        &self,
        ui: &Ui,
        rect: Rect,
        tile: &AssetTile,
        thumbnail: &mut dyn FnMut(&str) -> Option<SizedTexture>,
    ) -> Response {
        let palette = Palette::of(ui);
        let (label, tooltip, icon, tint) = match tile {
            AssetTile::Shelved(row) => {
                let tint = match row.what {
                    Spawnable::Light(_) => palette.warning,
                    _ => palette.accent,
                };
                (&*row.label, &row.tooltip, spawnable_icon(&row.what), tint)
            }
            AssetTile::Folder(path) => (file_name(path), path, Icon::Folder, palette.weak),
            AssetTile::File(path) if FileKind::of(path) == FileKind::Prefab => {
                (short_name(path), path, file_icon(path), palette.prefab)
            }
            AssetTile::File(path) => (short_name(path), path, file_icon(path), palette.weak),
        };
        let id = Id::unique(("asset", tile.dragged_key()));
        let response = ui.interact(rect, id, Sense::click_and_drag());
        let is_chosen = tile.path().is_some() && tile.path() == self.chosen();
        highlight(ui, &response, Role::ListItem, label, is_chosen);
        let picture =
            Rect::from_center_size(pos2(rect.center().x, rect.top() + 34.0), Vec2::splat(64.0));
        let is_file = matches!(tile, AssetTile::File(_));
        match is_file.then(|| thumbnail(tooltip)).flatten() {
            Some(texture) => {
                let size = texture.size * (picture.width() / texture.size.max_elem());
                let image = egui::Image::new(texture).corner_radius(4);
                image.paint_at(ui, Rect::from_center_size(picture.center(), size));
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

    fn react(
        &mut self,
        ui: &Ui,
        response: &Response,
        tile: &AssetTile,
        view: &View,
        project_dir: &Path,
        actions: &mut Vec<UiAction>,
    ) {
        if response.drag_started_by(egui::PointerButton::Primary) {
            DragAndDrop::set_payload(ui.ctx(), tile.dragged());
        }
        if response.clicked() || response.secondary_clicked() {
            self.chosen = tile.path().map(String::from);
        }
        if let AssetTile::Folder(folder) = tile {
            take_drop(ui, response, folder, view, actions);
        }
        if let Some(path) = tile.path() {
            let is_folder = matches!(tile, AssetTile::Folder(_));
            response.context_menu(|ui| {
                menus::show(ui, &context(path, is_folder, project_dir), actions)
            });
        }
        if response.double_clicked() {
            match tile {
                AssetTile::Folder(folder) => self.go_to(AssetLocation::Folder(folder.clone())),
                AssetTile::File(path) if is_document(path) => {
                    actions.push(UiAction::Leave(LeaveTo::Scene(path.clone())))
                }
                _ => actions.extend(tile.dragged().spawnable().map(UiAction::Spawn)),
            }
        }
    }
}
