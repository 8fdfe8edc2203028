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
use tenon_core::{Spawnable, View};
use tenon_schema::Shelf;
use tenon_widgets::{
    DragPayload, FileKind, Icon, Palette, SearchQuery, file_icon, file_name, paint_icon,
    search_field,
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
        view: &View,
        project_dir: &Path,
        thumbnail: &mut dyn FnMut(&str) -> Option<SizedTexture>,
        actions: &mut Vec<UiAction>,
    ) {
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
        Frame::new()
            .inner_margin(Margin {
                left: 6,
                ..Margin::ZERO
            })
            .show(ui, |ui| {
                self.grid(ui, view, project_dir, thumbnail, actions)
            });
    }

    fn refresh(&mut self, view: &View) {
        if !Arc::ptr_eq(&self.files, &view.files) {
            (self.files, self.listed) = (view.files.clone(), None);
            let ancestors = self
                .files
                .iter()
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
        let shelved = |shelf| shelves::rows(&view.catalog, shelf);
        let files = |keep: &dyn Fn(&str) -> bool| -> Vec<_> {
            let mut paths: Vec<_> = self
                .files
                .iter()
                .filter(|path| keep(path))
                .cloned()
                .collect();
            paths.sort_by_cached_key(|path| path.to_lowercase());
            paths.into_iter().map(AssetTile::File).collect()
        };
        self.tiles = match &location {
            _ if !query.is_empty() => {
                let rows = shelves::ALL
                    .into_iter()
                    .flat_map(shelved)
                    .filter(|row| query.matches(&row.label));
                rows.map(AssetTile::Shelved)
                    .chain(files(&|path| {
                        query.matches(path.split_once('/').map_or(path, |(_, rest)| rest))
                    }))
                    .collect()
            }
            AssetLocation::Shelf(shelf) => shelved(*shelf)
                .into_iter()
                .map(AssetTile::Shelved)
                .collect(),
            AssetLocation::Folder(folder) => {
                let inside = |path: &str| folder_of(path) == folder;
                self.folders
                    .iter()
                    .filter(|path| inside(path))
                    .cloned()
                    .map(AssetTile::Folder)
                    .chain(files(&inside))
                    .collect()
            }
        };
    }

    fn shown_location(&self) -> Option<&AssetLocation> {
        self.listed
            .as_ref()
            .filter(|(_, search, _)| search.trim().is_empty())
            .map(|(location, ..)| location)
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
                highlight(
                    ui,
                    &response,
                    Role::TreeItem,
                    name,
                    current == Some(&location),
                );
                paint_label(
                    ui,
                    rect.with_min_x(rect.left() + 12.0 * depth as f32),
                    (icon, palette.weak),
                    label,
                    palette.text,
                );
                if response.clicked() {
                    target = Some(location);
                }
                response
            };
        for shelf in shelves::ALL
            .into_iter()
            .filter(|&shelf| !shelves::rows(&view.catalog, shelf).is_empty())
        {
            let title = shelves::title(shelf);
            row(
                ui,
                AssetLocation::Shelf(shelf),
                shelves::icon(shelf),
                title,
                &format!("{title} shelf"),
                0,
            );
        }
        ui.add_space(6.0);
        let open = |folder: &str| {
            folder == ASSETS
                || matches!(current, Some(AssetLocation::Folder(current)) if Path::new(current).starts_with(folder))
        };
        for folder in self
            .folders
            .iter()
            .filter(|folder| open(folder_of(folder)) || folder_of(folder).is_empty())
        {
            let response = row(
                ui,
                AssetLocation::Folder(folder.clone()),
                Icon::Folder,
                file_name(folder),
                folder,
                folder.matches('/').count(),
            );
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
        let background = ui
            .interact(
                ui.available_rect_before_wrap(),
                Id::unique("assets"),
                Sense::click(),
            )
            .accessible_name("Assets background");
        let folder = match self.shown_location() {
            Some(AssetLocation::Folder(folder)) => Some(folder.clone()),
            _ => None,
        };
        if self.tiles.is_empty() {
            placeholder(
                ui,
                if folder.is_some() {
                    "Put glTF, GLB, PNG and JPEG files in this folder, and they show here."
                } else {
                    "Nothing has that name."
                },
            );
            if let Some(folder) = &folder
                && ui
                    .vertical_centered(|ui| ui.button("Reveal Folder"))
                    .inner
                    .clicked()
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
            && let Some(index) = self
                .tiles
                .iter()
                .position(|tile| tile.path() == self.chosen())
        {
            self.scroll_to_chosen = false;
            area = area.vertical_scroll_offset((index / columns) as f32 * TILE.y);
        }
        area.show_rows(
            ui,
            TILE.y,
            self.tiles.len().div_ceil(columns),
            |ui, rows| {
                let origin = ui.max_rect().min;
                let visible: Vec<_> = self
                    .tiles
                    .iter()
                    .skip(rows.start * columns)
                    .take(rows.len() * columns)
                    .cloned()
                    .collect();
                for (index, tile) in visible.into_iter().enumerate() {
                    let rect = Rect::from_min_size(
                        origin + vec2((index % columns) as f32, (index / columns) as f32) * TILE,
                        TILE,
                    )
                    .shrink(2.0);
                    let response = self.tile(ui, rect, &tile, thumbnail);
                    self.react(ui, &response, &tile, view, project_dir, actions);
                }
            },
        );
        if background.clicked() {
            self.chosen = None;
        }
        if let Some(folder) = &folder {
            background
                .context_menu(|ui| menus::show(ui, &context(folder, true, project_dir), actions));
        }
        if matches!(
            DragAndDrop::payload::<DragPayload>(ui.ctx()).as_deref(),
            Some(DragPayload::Entities(_))
        ) {
            take_drop(
                ui,
                &background,
                folder.as_deref().unwrap_or(ASSETS),
                view,
                actions,
            );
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
                let tint = if matches!(row.what, Spawnable::Light(_)) {
                    palette.warning
                } else {
                    palette.accent
                };
                (
                    row.label.as_str(),
                    &row.tooltip,
                    spawnable_icon(&row.what),
                    tint,
                )
            }
            AssetTile::Folder(path) => (file_name(path), path, Icon::Folder, palette.weak),
            AssetTile::File(path) => (
                short_name(path),
                path,
                file_icon(path),
                if FileKind::of(path) == FileKind::Prefab {
                    palette.prefab
                } else {
                    palette.weak
                },
            ),
        };
        let response = ui.interact(
            rect,
            Id::unique(("asset", tile.dragged_key())),
            Sense::click_and_drag(),
        );
        highlight(
            ui,
            &response,
            Role::ListItem,
            label,
            tile.path().is_some() && tile.path() == self.chosen(),
        );
        let picture =
            Rect::from_center_size(pos2(rect.center().x, rect.top() + 34.0), Vec2::splat(64.0));
        match matches!(tile, AssetTile::File(_))
            .then(|| thumbnail(tooltip))
            .flatten()
        {
            Some(texture) => {
                let fitted = Rect::from_center_size(
                    picture.center(),
                    texture.size * (picture.width() / texture.size.max_elem()),
                );
                egui::Image::new(texture)
                    .corner_radius(4)
                    .paint_at(ui, fitted);
            }
            None => paint_icon(ui, picture.center(), icon, 36.0, tint),
        }
        let mut name = LayoutJob::simple(
            label.into(),
            FontId::proportional(12.0),
            palette.text,
            rect.width() - 4.0,
        );
        (name.halign, name.wrap.max_rows) = (Align::Center, 2);
        ui.painter().galley(
            picture.center_bottom() + vec2(0.0, 2.0),
            ui.painter().layout_job(name),
            palette.text,
        );
        if tooltip.is_empty() {
            response
        } else {
            response.on_hover_text(tooltip)
        }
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
            response.context_menu(|ui| {
                menus::show(
                    ui,
                    &context(path, matches!(tile, AssetTile::Folder(_)), project_dir),
                    actions,
                )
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
