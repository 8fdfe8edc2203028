//! Lists the files that are missing, and lets the user say where each is now.

use egui::{Align, Align2, Context, Layout, ScrollArea, Sense, Ui, vec2};
use tenon_core::{Command, MissingFile, View};
use tenon_widgets::{FileKind, Icon, Palette, file_icon, file_name};

use super::{SearchChoice, SearchDialog, buttons, modal};
use crate::action::UiAction;
use crate::drawing::{counted, folder_of, paint_label, paint_text};

const ROW_HEIGHT: f32 = 44.0;

#[derive(Default)]
pub struct RelinkDialog {
    picker: Option<SearchDialog>,
}

impl RelinkDialog {
    /// Gives whether it stays open. Each choice is added to `actions`, as a [`Command::Relink`].
    pub fn ui(
        &mut self,
        ctx: &Context,
        view: &View,
        missing: &[MissingFile],
        actions: &mut Vec<UiAction>,
    ) -> bool {
        if let Some(picker) = &mut self.picker {
            if !picker.ui(ctx, actions) {
                self.picker = None;
            }
            return true;
        }
        let (clicked, escaped) = modal(ctx, "Missing Files", |ui| {
            ui.weak("Say where a file is now, and every reference to it follows.");
            ui.scope(|ui| {
                ui.spacing_mut().item_spacing.y = 0.0;
                let height = ROW_HEIGHT * (missing.len() as f32).min(6.5);
                let area = ScrollArea::vertical()
                    .max_height(height)
                    .min_scrolled_height(height);
                area.show_rows(ui, ROW_HEIGHT, missing.len(), |ui, rows| {
                    for file in &missing[rows] {
                        ui.push_id(&file.path, |ui| self.row(ui, view, file, actions));
                    }
                });
            });
            buttons(ui, &["Close"])
        });
        clicked.is_none() && !escaped && !missing.is_empty()
    }

    fn row(&mut self, ui: &mut Ui, view: &View, file: &MissingFile, actions: &mut Vec<UiAction>) {
        let size = vec2(ui.available_width(), ROW_HEIGHT);
        ui.allocate_ui_with_layout(size, Layout::right_to_left(Align::Center), |ui| {
            let named = |verb: &str| format!("{verb} {}", file.path);
            if (ui.button("Choose…").accessible_name(named("Choose for"))).clicked() {
                self.picker = Some(SearchDialog::new("Relink To", candidates(view, file)));
            }
            if let Some(found) = &file.found
                && (ui.button("Relink").accessible_name(named("Relink"))).clicked()
            {
                actions.push(relink(file, found));
            }
            let (rect, response) = ui.allocate_exact_size(ui.available_size(), Sense::hover());
            let (palette, uses) = (Palette::of(ui), counted(file.references, "reference"));
            let note = match &file.found {
                Some(found) => format!("{uses}; now {found}"),
                None => format!("{uses}; not found"),
            };
            response.on_hover_text(format!("{}\n{note}", file.path));
            let (top, bottom) = rect
                .shrink2(vec2(0.0, 4.0))
                .split_top_bottom_at_fraction(0.5);
            let icon = if file.is_folder {
                Icon::Folder
            } else {
                file_icon(&file.path)
            };
            paint_label(ui, top, (icon, palette.warning), &file.path, palette.text);
            let bottom = bottom.with_min_x(bottom.left() + 25.0);
            paint_text(ui, bottom, Align2::LEFT_CENTER, note, palette.weak);
        });
    }
}

fn relink(file: &MissingFile, to: &str) -> UiAction {
    let (from, to) = (file.path.clone(), to.into());
    Command::Relink { from, to }.into()
}

/// The files of its kind, or else the folders. Those beside it come first.
fn candidates(view: &View, file: &MissingFile) -> Vec<SearchChoice> {
    let mut paths: Vec<&str> = match file.is_folder {
        true => Vec::from_iter(view.folders.descendants().skip(1).map(|it| it.path())),
        false => {
            let (all, kind) = (view.files.iter(), FileKind::of(&file.path));
            (all.map(String::as_str)
                .filter(|it| FileKind::of(it) == kind))
            .collect()
        }
    };
    paths.sort_by_key(|path| folder_of(path) != folder_of(&file.path));
    let choice = |path: &str| SearchChoice {
        icon: Some(if file.is_folder {
            Icon::Folder
        } else {
            file_icon(path)
        }),
        label: file_name(path).into(),
        location: folder_of(path).into(),
        shortcut: String::new(),
        actions: vec![relink(file, path)],
    };
    paths.into_iter().map(choice).collect()
}
