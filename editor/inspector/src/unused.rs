//! Stored values that do not reach the code, and what the user can do with them.

use egui::{Label, RichText, Ui};
use tenon_core::Edit;
use tenon_form::ComponentForm;
use tenon_migrate::Unused;
use tenon_schema::{Body, Definition, Field, Path, Shape, Value};
use tenon_widgets::Icon;

use crate::panel::{Panel, layout_id};
use crate::picker::Choice;
use crate::row::{BUTTON, Row, cut_right, icon_button, paint_text};

impl Panel<'_> {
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
            let row = Row::allocate(ui, usize::from(available), 0.0);
            if ui.is_rect_visible(row.whole) {
                self.unused_row(ui, form, row, unused);
            }
        }
    }

    fn unused_row(&mut self, ui: &mut Ui, form: &ComponentForm, mut row: Row, unused: &Unused) {
        let Some(&entity) = self.entities.last() else {
            return;
        };
        let name = unused.path.to_string();
        let color = if form.descriptor.is_some() {
            ui.visuals().warn_fg_color
        } else {
            ui.visuals().text_color()
        };
        paint_text(ui, row.label, &name, color);
        if let Some(descriptor) = form.descriptor {
            let id = self.id_at(form, &unused.path, "discard");
            if icon_button(ui, row.gutter, id, Icon::Trash2, &format!("Discard {name}")).clicked() {
                self.commands
                    .push(form.edit_of(entity, &unused.path, Edit::DiscardUnused));
            }
            let (rect, id) = (
                cut_right(&mut row.control, BUTTON),
                self.id_at(form, &unused.path, "move"),
            );
            let button = icon_button(
                ui,
                rect,
                id,
                Icon::CornerLeftUp,
                &format!("Move {name} to a Field"),
            );
            let mut places = Vec::new();
            if self.state.search.is_some() || button.clicked() {
                places = settable_fields(
                    &descriptor.definitions,
                    &descriptor.fields,
                    &Path::default(),
                    "",
                );
            }
            let choice = |(index, (_, label)): (i128, &(Path, String))| {
                Choice::new(None, label, Value::Int(index))
            };
            if let Some(Value::Int(index)) =
                self.pick(&button, || (0..).zip(&places).map(choice).collect())
            {
                let (path, _) = &places[index as usize];
                let edit = Edit::TakeUnused(unused.path.clone());
                self.commands.push(form.edit_of(entity, path, edit));
            }
        }
        let value = unused.value.to_string();
        let layout = egui::Layout::left_to_right(egui::Align::Center);
        let builder = egui::UiBuilder::new().scope_id(self.id_at(form, &unused.path, "unused"));
        let mut ui = ui.new_child(builder.max_rect(row.control).layout(layout));
        let label = ui.add(Label::new(RichText::new(value).weak()).truncate());
        if form.descriptor.is_some() {
            label.on_hover_text(format!("{name}: {}", unused.reason));
        }
    }
}

/// The paths and labels of the fields that a user can set, also inside structs.
fn settable_fields(
    definitions: &[Definition],
    fields: &[Field],
    outer: &Path,
    prefix: &str,
) -> Vec<(Path, String)> {
    let mut found = Vec::new();
    for field in (fields.iter()).filter(|field| !field.hints.hidden && !field.hints.read_only) {
        let (path, label) = (
            outer.key(&field.name),
            format!("{prefix}{}", field.hints.label),
        );
        found.push((path.clone(), label.clone()));
        if let Shape::Defined(index) = field.shape
            && let Body::Struct(inner) = &definitions[index as usize].body
        {
            found.extend(settable_fields(
                definitions,
                inner,
                &path,
                &format!("{label} / "),
            ));
        }
    }
    found
}
