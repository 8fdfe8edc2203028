//! Stored values that do not reach the code, and what the user can do with them.

use egui::{Label, RichText, Ui};
use tenon_core::Edit;
use tenon_form::ComponentForm;
use tenon_schema::{Path, Value};
use tenon_widgets::Icon;

use crate::panel::{PanelFrame, layout_id};
use crate::picker::ListChoice;
use crate::row::{BUTTON, RowLayout, cut_right, icon_button, label_start, paint_text};
use crate::widths::text_width;

impl PanelFrame<'_> {
    /// Shows the active entity's unused values.
    pub fn unused(&mut self, ui: &mut Ui, form: &ComponentForm) {
        let (unused, root) = (&form.block.unused, Path::default());
        if unused.is_empty() {
            return;
        }
        let available = form.descriptor.is_some();
        let title = format!("Unused Values ({})", unused.len());
        if available && !self.section(ui, layout_id(form, &root, "unused"), &title, 0) {
            return;
        }
        for unused in unused {
            let mut row = RowLayout::allocate(ui, usize::from(available));
            if !ui.is_rect_visible(row.whole) {
                continue;
            }
            let (name, mut color) = (unused.path.to_string(), ui.visuals().text_color());
            let end = label_start(usize::from(available)) + text_width(ui, &name) + 5.0;
            row.widen_label(end, 4.0 * BUTTON);
            if available {
                color = ui.visuals().warn_fg_color;
                let edit = self.unused_buttons(ui, form, &mut row, &unused.path);
                let edit = self.entities.last().zip(edit);
                let edit = edit.map(|(&entity, (path, edit))| form.edit_of(entity, &path, edit));
                self.commands.extend(edit);
            }
            paint_text(ui, row.label, &name, color);
            let layout = egui::Layout::left_to_right(egui::Align::Center);
            let builder = egui::UiBuilder::new().scope_id(self.id_at(form, &unused.path, "unused"));
            let mut ui = ui.new_child(builder.max_rect(row.control).layout(layout));
            let label =
                ui.add(Label::new(RichText::new(unused.value.to_string()).weak()).truncate());
            if available {
                label.on_hover_text(format!("{name}: {}", unused.reason));
            }
        }
    }

    /// Discard, and Move to a Field. Gives the edit that the user chose, and its path.
    fn unused_buttons(
        &mut self,
        ui: &Ui,
        form: &ComponentForm,
        row: &mut RowLayout,
        path: &Path,
    ) -> Option<(Path, Edit)> {
        let [discard, take] = ["discard", "move"].map(|slot| self.id_at(form, path, slot));
        let name = format!("Discard {path}");
        let discard = icon_button(ui, row.gutter, discard, Icon::Trash2, &name);
        let rect = cut_right(&mut row.control, BUTTON);
        let name = format!("Move {path} to a Field");
        let take = icon_button(ui, rect, take, Icon::CornerLeftUp, &name);
        let choices = || {
            let fields = (0..).zip(form.settable_fields());
            (fields.map(|(index, (_, label))| ListChoice::new(None, &label, Value::Int(index))))
                .collect()
        };
        if let Some(Value::Int(index)) = self.pick(&take, choices) {
            let (field, _) = form.settable_fields().into_iter().nth(index as usize)?;
            return Some((field, Edit::TakeUnused(path.clone())));
        }
        (discard.clicked()).then(|| (path.clone(), Edit::DiscardUnused))
    }
}
