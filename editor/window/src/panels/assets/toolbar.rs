//! The line above the tiles, and the hint for files that are dragged over the window.

use egui::containers::menu::MenuButton;
use egui::{Align, Align2, FontId, Label, Layout, Rect, RichText, Ui};
use tenon_core::Command;
use tenon_widgets::{Icon, Palette, button, glyph, paint_outline};

use super::{AssetBrowser, AssetLocation, BrowserFrame, menu};
use crate::drawing::counted;
use crate::menus;

impl AssetBrowser {
    pub(super) fn toolbar(&mut self, ui: &mut Ui, frame: &mut BrowserFrame) {
        let (contents, folder) = (&self.contents, self.contents.folder_for_new_files());
        let title = match (contents.location(), contents.folder()) {
            (_, Some(shown)) if shown.package_dir.is_some() => {
                format!("{}/  (from a package, read-only)", shown.path())
            }
            (_, Some(shown)) => format!("{}/", shown.path()),
            (Some(AssetLocation::Shelf(_)), _) => "Drag one into the scene.".into(),
            _ => counted(contents.tile_count(), "result"),
        };
        ui.horizontal(|ui| {
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                if button(ui, Icon::Import, "Import…").clicked() {
                    frame.actions.push(menu::import_into(folder).into());
                }
                let own = contents.folder().filter(|it| it.package_dir.is_none());
                let (new, _) = MenuButton::new((glyph(Icon::Plus), "New")).ui(ui, |ui| {
                    let items = menu::new_items(frame.view, own.map_or(folder, |it| it.path()));
                    menus::show(ui, &items, &mut frame.actions)
                });
                new.accessible_name("New Asset");
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                    ui.add(Label::new(RichText::new(title).weak()).truncate())
                });
            })
        });
        self.missing_files_bar(ui, frame);
    }

    /// With one missing file that has been found, its button relinks at once.
    fn missing_files_bar(&self, ui: &mut Ui, frame: &mut BrowserFrame) {
        let (text, label, command) = match self.operations.missing() {
            [] => return,
            [only] if let Some(found) = &only.found => {
                let (from, to) = (only.path.clone(), found.clone());
                let text = format!("{from} is missing, and seems to be {to} now.");
                (text, "Relink", Command::Relink { from, to })
            }
            [only] => {
                let text = format!("{} is missing.", only.path);
                (text, "Relink…", Command::MissingFiles)
            }
            several => {
                let text = format!("{} files are missing.", several.len());
                (text, "Relink…", Command::MissingFiles)
            }
        };
        let has_choice = command != Command::MissingFiles;
        ui.horizontal(|ui| {
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                if has_choice && ui.button("Choose…").clicked() {
                    frame.actions.push(Command::MissingFiles.into());
                }
                if button(ui, Icon::Link, label).clicked() {
                    frame.actions.push(command.into());
                }
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                    let color = Palette::of(ui).warning;
                    ui.colored_label(color, glyph(Icon::TriangleAlert));
                    ui.add(Label::new(RichText::new(text).color(color)).truncate())
                });
            })
        });
    }

    /// A system does not say where the pointer is during its own drag, so all of the window takes the drop.
    pub(super) fn paint_drop_hint(&self, ui: &Ui, rect: Rect) {
        if ui.input(|input| input.raw.hovered_files.is_empty()) {
            return;
        }
        let (palette, painter) = (Palette::of(ui), ui.painter());
        painter.rect_filled(rect, 4.0, palette.panel.gamma_multiply(0.9));
        paint_outline(ui, rect, 4.0, (2.0, palette.accent));
        let folder = self.contents.folder_for_new_files();
        let text = format!("{}  Drop to import into {folder}", glyph(Icon::Import));
        let font = FontId::proportional(16.0);
        painter.text(
            rect.center(),
            Align2::CENTER_CENTER,
            text,
            font,
            palette.text,
        );
    }
}
