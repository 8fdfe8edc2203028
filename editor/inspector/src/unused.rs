//! Stored values that do not reach the code, and what the user can do with them.

use egui::{Label, RichText, Ui};
use tenon_core::{Command, Edit};
use tenon_migrate::Unused;
use tenon_schema::{Body, Field, Path, Value};
use tenon_widgets::Icon;

use crate::form::Form;
use crate::picker::Choice;
use crate::row::{BUTTON, Row, cut_right, icon_button, paint_text};

impl Form<'_, '_> {
    /// Shows the active entity's unused values.
    pub fn unused(&mut self, ui: &mut Ui) {
        let (unused, root) = (&self.block.unused, Path::default());
        if unused.is_empty() {
            return;
        }
        let available = self.descriptor.is_some();
        let title = format!("Unused Values ({})", unused.len());
        if available && !self.section(ui, self.layout_id(&root, "unused"), &title, 0) {
            return;
        }
        for unused in unused {
            let row = Row::allocate(ui, usize::from(available), 0.0);
            if ui.is_rect_visible(row.whole) {
                self.unused_row(ui, row, unused);
            }
        }
    }

    fn unused_row(&mut self, ui: &mut Ui, mut row: Row, unused: &Unused) {
        let Some(&entity) = self.panel.entities.last() else {
            return;
        };
        let (name, target) = (unused.path.to_string(), self.target(entity));
        let color = if self.descriptor.is_some() {
            ui.visuals().warn_fg_color
        } else {
            ui.visuals().text_color()
        };
        paint_text(ui, row.label, &name, color);
        if let Some(descriptor) = self.descriptor {
            let id = self.id(&unused.path, "discard");
            if icon_button(ui, row.gutter, id, Icon::Trash2, &format!("Discard {name}")).clicked() {
                let (target, path) = (target.clone(), unused.path.clone());
                self.panel.commands.push(Command::Edit {
                    target,
                    path,
                    edit: Edit::DiscardUnused,
                });
            }
            let (rect, id) = (
                cut_right(&mut row.control, BUTTON),
                self.id(&unused.path, "move"),
            );
            let button = icon_button(
                ui,
                rect,
                id,
                Icon::CornerLeftUp,
                &format!("Move {name} to a Field"),
            );
            let mut places = Vec::new();
            if self.panel.state.search.is_some() || button.clicked() {
                self.gather_places(&descriptor.fields, &Path::default(), "", &mut places);
            }
            let choice = |(index, (_, label)): (i128, &(Path, String))| {
                Choice::new(None, label, Value::Int(index))
            };
            if let Some(Value::Int(index)) = self
                .panel
                .pick(&button, || (0..).zip(&places).map(choice).collect())
            {
                let (path, edit) = (
                    places[index as usize].0.clone(),
                    Edit::TakeUnused(unused.path.clone()),
                );
                self.panel
                    .commands
                    .push(Command::Edit { target, path, edit });
            }
        }
        let value = unused.value.to_string();
        let layout = egui::Layout::left_to_right(egui::Align::Center);
        let builder = egui::UiBuilder::new().scope_id(self.id(&unused.path, "unused"));
        let mut ui = ui.new_child(builder.max_rect(row.control).layout(layout));
        let label = ui.add(Label::new(RichText::new(value).weak()).truncate());
        if self.descriptor.is_some() {
            label.on_hover_text(format!("{name}: {}", unused.reason));
        }
    }

    /// The fields that a user can set, also inside structs.
    fn gather_places(
        &self,
        fields: &[Field],
        outer: &Path,
        outer_label: &str,
        places: &mut Vec<(Path, String)>,
    ) {
        for field in fields
            .iter()
            .filter(|field| !field.hints.hidden && !field.hints.read_only)
        {
            let (path, label) = (
                outer.key(&field.name),
                format!("{outer_label}{}", field.hints.label),
            );
            places.push((path.clone(), label.clone()));
            if let Some(Body::Struct(inner)) = self.body_of(&field.shape) {
                self.gather_places(inner, &path, &format!("{label} / "), places);
            }
        }
    }
}
