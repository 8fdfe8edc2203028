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
use tenon_widgets::{Dragged, FileKind, Icon, Palette, file_icon, search_field};

use self::tile::{Tile, context, is_document, take_drop};
use super::shelves;
use crate::action::{Action, Leave};
use crate::look::{
    Query, ROW_HEIGHT, file_name, folder_of, highlight, paint_icon, paint_label, placeholder,
    short_name, spawnable_icon,
};
use crate::menus;

const TILE: Vec2 = vec2(98.0, 104.0);
const ASSETS: &str = "assets";
const TOP_FOLDERS: [&str; 2] = [ASSETS, "scenes"];

#[derive(Clone, PartialEq)]
enum Place {
    Shelf(Shelf),
    Folder(String),
}

pub struct Assets {
    place: Place,
    search: String,
    /// The path of the file or folder that was last clicked.
    chosen: Option<String>,
    scroll_to_chosen: bool,
    /// What `folders` and `tiles` were made from.
    files: Arc<Vec<String>>,
    listed: Option<(Place, String, u64)>,
    folders: Vec<String>,
    tiles: Vec<Tile>,
}

impl Default for Assets {
    fn default() -> Self {
        Self {
            place: Place::Shelf(Shelf::Primitives),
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

impl Assets {
    pub fn reveal(&mut self, path: &str) {
        self.go(Place::Folder(folder_of(path).into()));
        self.chosen = Some(path.into());
        self.scroll_to_chosen = true;
    }

    pub fn chosen(&self) -> Option<&str> {
        self.chosen.as_deref()
    }

    fn go(&mut self, place: Place) {
        self.place = place;
        self.chosen = None;
        self.search.clear();
    }

    pub fn ui(
        &mut self,
        ui: &mut Ui,
        view: &View,
        project_dir: &Path,
        thumbnail: &mut dyn FnMut(&str) -> Option<SizedTexture>,
        actions: &mut Vec<Action>,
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
                    .show(ui, |ui| self.places(ui, view, project_dir, actions));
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
        let gone = match &self.place {
            Place::Shelf(shelf) => shelves::rows(&view.catalog, *shelf).is_empty(),
            Place::Folder(folder) => !self.folders.contains(folder),
        };
        // The place is kept, since a folder that was just made is listed a moment later.
        let place = if gone {
            Place::Folder(ASSETS.into())
        } else {
            self.place.clone()
        };
        let wanted = Some((place.clone(), self.search.clone(), view.build.revision));
        if self.listed == wanted {
            return;
        }
        self.listed = wanted;
        let query = Query::new(&self.search);
        let shelved = |shelf| shelves::rows(&view.catalog, shelf);
        let files = |keep: &dyn Fn(&str) -> bool| -> Vec<_> {
            let mut paths: Vec<_> = self
                .files
                .iter()
                .filter(|path| keep(path))
                .cloned()
                .collect();
            paths.sort_by_cached_key(|path| path.to_lowercase());
            paths.into_iter().map(Tile::File).collect()
        };
        self.tiles = match &place {
            _ if !query.is_empty() => {
                let rows = shelves::ALL
                    .into_iter()
                    .flat_map(shelved)
                    .filter(|row| query.matches(&row.label));
                rows.map(Tile::Shelved)
                    .chain(files(&|path| {
                        query.matches(path.split_once('/').map_or(path, |(_, rest)| rest))
                    }))
                    .collect()
            }
            Place::Shelf(shelf) => shelved(*shelf).into_iter().map(Tile::Shelved).collect(),
            Place::Folder(folder) => {
                let inside = |path: &str| folder_of(path) == folder;
                self.folders
                    .iter()
                    .filter(|path| inside(path))
                    .cloned()
                    .map(Tile::Folder)
                    .chain(files(&inside))
                    .collect()
            }
        };
    }

    fn shown_place(&self) -> Option<&Place> {
        self.listed
            .as_ref()
            .filter(|(_, search, _)| search.trim().is_empty())
            .map(|(place, ..)| place)
    }

    fn places(&mut self, ui: &mut Ui, view: &View, project_dir: &Path, actions: &mut Vec<Action>) {
        ui.spacing_mut().item_spacing.y = 0.0;
        let (palette, current) = (Palette::of(ui), self.shown_place());
        let mut target = None;
        let mut row = |ui: &mut Ui, place: Place, icon, label: &str, name: &str, depth: usize| {
            let (rect, response) =
                ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT), Sense::click());
            highlight(ui, &response, Role::TreeItem, name, current == Some(&place));
            paint_label(
                ui,
                rect.with_min_x(rect.left() + 12.0 * depth as f32),
                (icon, palette.weak),
                label,
                palette.text,
            );
            if response.clicked() {
                target = Some(place);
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
                Place::Shelf(shelf),
                shelves::icon(shelf),
                title,
                &format!("{title} shelf"),
                0,
            );
        }
        ui.add_space(6.0);
        let open = |folder: &str| {
            folder == ASSETS
                || matches!(current, Some(Place::Folder(current)) if Path::new(current).starts_with(folder))
        };
        for folder in self
            .folders
            .iter()
            .filter(|folder| open(folder_of(folder)) || folder_of(folder).is_empty())
        {
            let response = row(
                ui,
                Place::Folder(folder.clone()),
                Icon::Folder,
                file_name(folder),
                folder,
                folder.matches('/').count(),
            );
            take_drop(ui, &response, folder, view, actions);
            response
                .context_menu(|ui| menus::show(ui, &context(folder, true, project_dir), actions));
        }
        if let Some(place) = target {
            self.go(place);
        }
    }

    fn grid(
        &mut self,
        ui: &mut Ui,
        view: &View,
        project_dir: &Path,
        thumbnail: &mut dyn FnMut(&str) -> Option<SizedTexture>,
        actions: &mut Vec<Action>,
    ) {
        let background = ui
            .interact(
                ui.available_rect_before_wrap(),
                Id::unique("assets"),
                Sense::click(),
            )
            .accessible_name("Assets background");
        let folder = match self.shown_place() {
            Some(Place::Folder(folder)) => Some(folder.clone()),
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
                actions.push(Action::RevealFolder(project_dir.join(folder)));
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
            DragAndDrop::payload::<Dragged>(ui.ctx()).as_deref(),
            Some(Dragged::Entities(_))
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
        tile: &Tile,
        thumbnail: &mut dyn FnMut(&str) -> Option<SizedTexture>,
    ) -> Response {
        let palette = Palette::of(ui);
        let (label, tooltip, icon, tint) = match tile {
            Tile::Shelved(row) => {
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
            Tile::Folder(path) => (file_name(path), path, Icon::Folder, palette.weak),
            Tile::File(path) => (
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
        match matches!(tile, Tile::File(_))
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
        tile: &Tile,
        view: &View,
        project_dir: &Path,
        actions: &mut Vec<Action>,
    ) {
        if response.drag_started_by(egui::PointerButton::Primary) {
            DragAndDrop::set_payload(ui.ctx(), tile.dragged());
        }
        if response.clicked() || response.secondary_clicked() {
            self.chosen = tile.path().map(String::from);
        }
        if let Tile::Folder(folder) = tile {
            take_drop(ui, response, folder, view, actions);
        }
        if let Some(path) = tile.path() {
            response.context_menu(|ui| {
                menus::show(
                    ui,
                    &context(path, matches!(tile, Tile::Folder(_)), project_dir),
                    actions,
                )
            });
        }
        if response.double_clicked() {
            match tile {
                Tile::Folder(folder) => self.go(Place::Folder(folder.clone())),
                Tile::File(path) if is_document(path) => {
                    actions.push(Action::Leave(Leave::Scene(path.clone())))
                }
                _ => actions.extend(tile.dragged().spawnable().map(Action::Spawn)),
            }
        }
    }
}
