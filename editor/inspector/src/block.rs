//! A component's block: its label, Remove, its fields, then its actions.

use egui::{Button, RichText, Role as WidgetRole, Sense, Ui, WidgetInfo};
use tenon_core::{Command, Edit, PlayState};
use tenon_schema::{Field, MenuTarget, Path, Role, TypeDescriptor, label_of};
use tenon_widgets::{Icon, glyph};

use crate::Request;
use crate::form::{Form, Part, together};
use crate::row::{BUTTON, Row, cut_right, icon_button, line_height, paint_text, warning};

impl<'a> Form<'_, 'a> {
    pub fn block(&mut self, ui: &mut Ui) {
        if self.title(ui) {
            self.body(ui);
            ui.add_space(5.0);
        }
    }

    pub fn body(&mut self, ui: &mut Ui) {
        match self.descriptor {
            Some(descriptor) => {
                if let Some(fault) = self.panel.view.build.switched_off.get(&descriptor.name) {
                    let fault = fault.to_string();
                    warning(
                        ui,
                        &format!(
                            "Switched off until the code changes: {}",
                            fault.lines().next().unwrap_or("")
                        ),
                    );
                }
                self.values(ui, descriptor);
                self.preview(ui, descriptor);
                self.unused(ui);
                self.actions(ui, descriptor);
            }
            None => {
                warning(ui, "No loaded code has this type. Its values are kept.");
                self.unused(ui);
            }
        }
    }

    /// Returns whether the block is open.
    fn title(&mut self, ui: &mut Ui) -> bool {
        let label = match self.descriptor {
            Some(descriptor) => descriptor.label.clone(),
            None => format!("{} (unavailable)", label_of(&self.block.type_name)),
        };
        let (_, mut rect) =
            ui.allocate_space(egui::vec2(ui.available_width(), line_height(ui) + 4.0));
        let root = Path::default();
        let mut response = ui.interact(rect, self.id(&root, "title"), Sense::CLICK);
        response.widget_info(|| WidgetInfo::labeled(WidgetRole::Button, true, &label));
        let open = self.fold(ui, self.layout_id(&root, "block"), true, response.clicked());
        ui.painter().rect_filled(
            rect,
            ui.visuals().widgets.inactive.corner_radius,
            ui.visuals().faint_bg_color,
        );

        cut_right(&mut rect, 0.0);
        let mut button = |icon, slot, name: &str| {
            let room = cut_right(&mut rect, BUTTON + 2.0).shrink2(egui::vec2(0.0, 2.0));
            icon_button(ui, room, self.id(&root, slot), icon, name).clicked()
        };
        let removed = self.blocks.iter().all(|block| block.removable)
            && button(Icon::Trash2, "remove", &format!("Remove {label}"));
        let source = self
            .descriptor
            .and_then(|descriptor| descriptor.source.as_ref());
        if let Some(source) =
            source.filter(|_| button(Icon::Code, "source", &format!("Open the Code of {label}")))
        {
            self.panel.request = Some(Request::OpenSource(source.clone()));
        }
        if removed {
            self.panel.commands.push(self.for_all(Command::Remove));
        }

        let arrow = rect
            .with_min_x(rect.min.x + 3.0)
            .with_max_x(rect.min.x + 17.0);
        Row {
            whole: rect,
            arrow,
            label: rect,
            control: rect,
            gutter: rect,
        }
        .paint_arrow(ui, open);
        let text = RichText::new(format!(
            "{}  {label}",
            glyph(self.descriptor.map_or(Icon::TriangleAlert, type_icon))
        ));
        paint_text(
            ui,
            rect.with_min_x(arrow.max.x + 2.0),
            text,
            ui.visuals().strong_text_color(),
        );
        if let Some(descriptor) = self
            .descriptor
            .filter(|descriptor| !descriptor.tooltip.is_empty())
        {
            response = response.on_hover_text(&descriptor.tooltip);
        }
        response.context_menu(|ui| {
            let mut edits = Vec::new();
            for (&entity, block) in self.inspected().iter().zip(&self.blocks) {
                let unset = |path: &Path| Command::Edit {
                    target: self.target(entity),
                    path: path.clone(),
                    edit: Edit::Unset,
                };
                edits.extend(block.set.iter().map(unset));
            }
            let text = if self.block.from_prefab {
                "Revert All to Prefab"
            } else {
                "Reset All to Default"
            };
            let knows_all = self.panel.entities.len() == self.blocks.len();
            if ui
                .add_enabled(knows_all && !edits.is_empty(), Button::new(text))
                .clicked()
            {
                self.panel.commands.push(together(edits));
            }
        });
        open
    }

    fn values(&mut self, ui: &mut Ui, descriptor: &'a TypeDescriptor) {
        let root = Path::default();
        let in_menu = |index| {
            descriptor
                .menu_items
                .iter()
                .any(|item| item.target == MenuTarget::Field(index as u32))
        };
        let read_only = descriptor.role == Role::Resource;
        let fields = descriptor
            .fields
            .iter()
            .enumerate()
            .filter(|&(index, _)| !in_menu(index));
        let fields = fields
            .filter_map(|(index, field)| self.attribute(index, field, 0, read_only))
            .collect();
        self.fields(ui, &root, fields);

        if self.panel.view.play.state != PlayState::Editing {
            let state = (descriptor.fields.len()..).zip(&descriptor.state);
            let state: Vec<_> = state
                .filter_map(|(index, field)| self.attribute(index, field, 1, true))
                .collect();
            if !state.is_empty() && self.section(ui, self.layout_id(&root, "runtime"), "Runtime", 0)
            {
                state.iter().for_each(|part| self.part(ui, part));
            }
        }
    }

    fn attribute(
        &self,
        index: usize,
        field: &'a Field,
        depth: usize,
        read_only: bool,
    ) -> Option<Part<'a>> {
        Some(Part {
            path: Path::field(&field.name),
            shape: &field.shape,
            hints: &field.hints,
            values: self
                .blocks
                .iter()
                .map(|block| block.values.get(index))
                .collect::<Option<_>>()?,
            label: field.hints.label.clone(),
            name: field.hints.label.clone(),
            depth,
            read_only: read_only || field.hints.read_only,
            options: 0,
        })
    }

    fn actions(&mut self, ui: &mut Ui, descriptor: &TypeDescriptor) {
        let in_menu = |index: u32| {
            let runs = [MenuTarget::Command(index), MenuTarget::Toggle(index)];
            descriptor
                .menu_items
                .iter()
                .any(|item| runs.contains(&item.target))
        };
        let actions = (0..)
            .zip(&descriptor.actions)
            .filter(|&(index, _)| !in_menu(index));
        let mut actions = actions.map(|(_, action)| action).peekable();
        if descriptor.role == Role::Resource || actions.peek().is_none() {
            return;
        }
        let builder = egui::UiBuilder::new().scope_id(self.id(&Path::default(), "actions"));
        let room = ui.available_rect_before_wrap();
        ui.scope_builder(builder.max_rect(room.with_min_x(room.min.x + 17.0)), |ui| {
            ui.horizontal_wrapped(|ui| {
                for action in actions {
                    let mut button = ui.button(&action.label);
                    if !action.tooltip.is_empty() {
                        button = button.on_hover_text(&action.tooltip);
                    }
                    if button.clicked() {
                        let command = self.for_all(|target| Command::Action {
                            target,
                            action: action.name.clone(),
                        });
                        self.panel.commands.push(command);
                    }
                }
            });
        });
    }
}

pub(crate) fn type_icon(descriptor: &TypeDescriptor) -> Icon {
    match (descriptor.name.as_str(), descriptor.role) {
        ("Transform", _) => Icon::Move3d,
        ("Mesh", _) => Icon::Box,
        ("Material", _) => Icon::Palette,
        ("Light", _) => Icon::Lightbulb,
        ("Camera", _) => Icon::Video,
        ("Script", _) => Icon::ScrollText,
        ("Animator", _) => Icon::Film,
        ("RigidBody", _) => Icon::Weight,
        ("Collider", _) => Icon::SquareDashed,
        ("CharacterController", _) => Icon::PersonStanding,
        ("Speaker", _) => Icon::Volume2,
        ("Widget", _) => Icon::PanelTop,
        ("Disabled", _) => Icon::PowerOff,
        (_, Role::Kind(_)) => Icon::Shapes,
        _ => Icon::Puzzle,
    }
}
