//! Says what refers to a file or a folder, before that goes to the trash.

use egui::{Align2, Context, ScrollArea, Ui};
use tenon_core::{Command, Core, Pending, Referrer, Reply};
use tenon_widgets::{Palette, file_icon, file_name, paint_icon};

use super::{buttons, modal, take_answer, take_enter};
use crate::drawing::{ROW_HEIGHT, counted, list_row, paint_text};

pub struct DeleteDialog {
    path: String,
    /// `None` until the core has answered.
    referrers: Option<Vec<Referrer>>,
    /// For the referrers, and then for the deletion.
    pending: Option<Pending>,
    error: Option<String>,
}

impl DeleteDialog {
    pub fn new(core: &Core, path: &str) -> Self {
        Self {
            path: path.into(),
            referrers: None,
            pending: Some(core.ask(Command::Referrers { path: path.into() })),
            error: None,
        }
    }

    /// Gives whether it stays open.
    pub fn ui(&mut self, ctx: &Context, core: &Core) -> bool {
        match take_answer(ctx, &mut self.pending) {
            Some(Ok(Reply::Referrers(referrers))) => self.referrers = Some(referrers),
            Some(Ok(_)) => return false,
            Some(Err(error)) => self.error = Some(error.to_string()),
            None => {}
        }
        let is_used = self.referrers.as_ref().is_some_and(|it| !it.is_empty());
        let entered = take_enter(ctx);
        let title = format!("Delete {}?", file_name(&self.path));
        let (clicked, escaped) = modal(ctx, &title, |ui| {
            ui.weak("It goes to the project's trash, and Undo brings it back.");
            match self.referrers.as_deref() {
                None => _ = ui.label("Looking for what refers to it…"),
                Some([]) => _ = ui.label("Nothing refers to it."),
                Some(referrers) => list(ui, referrers),
            }
            if let Some(error) = &self.error {
                ui.colored_label(Palette::of(ui).error, error);
            }
            match is_used {
                // A key that is pressed out of habit must not break references.
                true => buttons(ui, &["Cancel", "Delete Anyway"]),
                false => buttons(ui, &["Cancel", "Move to Trash"]).or(entered.then_some(1)),
            }
        });
        if clicked == Some(1) && self.pending.is_none() {
            let (path, force) = (self.path.clone(), self.referrers.is_some());
            self.pending = Some(core.ask(Command::DeleteAsset { path, force }));
            ctx.request_repaint();
        }
        clicked != Some(0) && !escaped
    }
}

fn list(ui: &mut Ui, referrers: &[Referrer]) {
    let palette = Palette::of(ui);
    let text = format!("{} would break:", counted(referrers.len(), "reference"));
    ui.colored_label(palette.warning, text);
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        let height = ROW_HEIGHT * (referrers.len() as f32).min(9.5);
        let area = ScrollArea::vertical()
            .max_height(height)
            .min_scrolled_height(height);
        area.show_rows(ui, ROW_HEIGHT, referrers.len(), |ui, rows| {
            referrers[rows].iter().for_each(|it| row(ui, it));
        });
    });
}

fn row(ui: &mut Ui, referrer: &Referrer) {
    let (palette, whole) = (Palette::of(ui), referrer.to_string());
    let response = list_row(ui, &whole, false).on_hover_text(&whole);
    let rect = response.rect.shrink2(egui::vec2(12.0, 0.0));
    let icon = file_icon(&referrer.file);
    paint_icon(ui, rect.left_center(), icon, 14.0, palette.weak);
    let file = match referrer.file.as_str() {
        "" => "Untitled",
        file => file_name(file),
    };
    let place = match &referrer.entity {
        Some(entity) => format!("{entity} › {}", referrer.place),
        None => referrer.place.clone(),
    };
    let (rect, left) = (rect.with_min_x(rect.left() + 14.0), Align2::LEFT_CENTER);
    let file = paint_text(ui, rect, left, file, palette.text);
    let rest = rect.with_min_x(file.right() + 10.0);
    paint_text(ui, rest, left, place, palette.weak);
}
