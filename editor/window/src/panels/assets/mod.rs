//! The asset browser: the shelves and the project's folders on the left, what they hold on the right.
//!
//! A frame looks only at the rows and tiles in sight, so it costs the same among any number of files.

mod contents;
mod grid;
mod menu;
mod missing;
mod operations;
mod places;
mod tile;
mod toolbar;

use std::path::Path;

use egui::{Context, Frame, Margin, Panel, Ui};
use tenon_core::{Core, Shown, View};
use tenon_schema::Shelf;
use tenon_viewport::Thumbnails;
use tenon_widgets::search_field;

use self::contents::Contents;
use self::operations::FileOperations;
use crate::action::UiAction;
use crate::dock::Pane;
use crate::drawing::folder_of;

const ASSETS: &str = "assets";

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
    contents: Contents,
    operations: FileOperations,
}

/// What every part of the panel reads, and adds to, in one frame.
struct BrowserFrame<'a> {
    view: &'a View,
    project_dir: &'a Path,
    actions: Vec<UiAction>,
}

impl Default for AssetBrowser {
    fn default() -> Self {
        Self {
            location: AssetLocation::Shelf(Shelf::Primitives),
            search: String::new(),
            chosen: None,
            scroll_to_chosen: false,
            contents: Contents::default(),
            operations: FileOperations::default(),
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

    pub fn delete_chosen(&mut self, core: &Core) {
        if let Some(path) = &self.chosen {
            self.operations.ask_to_delete(core, path);
        }
    }

    /// Imports the files that have been dropped on the window, and has this panel shown.
    pub fn take_dropped_files(&mut self, ctx: &Context, core: &Core, actions: &mut Vec<UiAction>) {
        let dropped = ctx.input_mut(|input| std::mem::take(&mut input.raw.dropped_files));
        if !dropped.is_empty() {
            let files = dropped.iter().map(|file| file.path().into()).collect();
            (self.operations).import(core, files, self.contents.folder_for_new_files());
            actions.push(UiAction::Show(Pane::Assets));
        }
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
        let (view, ctx, whole) = (&shown.view, ui.ctx().clone(), ui.max_rect());
        let frame = &mut BrowserFrame {
            view,
            project_dir: core.project().dir(),
            actions: Vec::new(),
        };
        thumbnails.set_prefabs(&view.prefabs);
        let thumbnail = &mut |path: &str| thumbnails.get(&ctx, shown.stage.assets(), path);
        self.contents.refresh(view, &self.location, &self.search);
        let margin = |left, right| {
            Frame::new().inner_margin(Margin {
                left,
                right,
                ..Margin::ZERO
            })
        };
        Panel::left("places")
            .frame(margin(0, 6))
            .default_size(170.0)
            .min_size(110.0)
            .show(ui, |ui| {
                search_field(ui, &mut self.search, "Search assets");
                self.places(ui, frame);
            });
        self.contents.refresh(view, &self.location, &self.search);
        margin(6, 0).show(ui, |ui| {
            self.toolbar(ui, frame);
            self.grid(ui, frame, thumbnail)
        });
        self.paint_drop_hint(ui, whole);
        let asked = std::mem::take(&mut frame.actions);
        self.operations.ui(&ctx, core, view, asked, actions);
    }
}
