//! A component's block: its label, Remove, then its fields and actions or its own layout.

use egui::{Button, RichText, Role as WidgetRole, Sense, Ui, WidgetInfo};
use tenon_core::Command;
use tenon_form::ComponentForm;
use tenon_schema::{BuiltinId, Path, Role, TypeDescriptor, label_of};
use tenon_widgets::{Icon, glyph, with_tooltip};

use crate::InspectorRequest;
use crate::panel::{PanelFrame, layout_id};
use crate::row::{BUTTON, cut_right, icon_button, line_height, paint_arrow, paint_text, warning};

impl PanelFrame<'_> {
    pub fn block(&mut self, ui: &mut Ui, form: &ComponentForm) {
        if self.title(ui, form) {
            self.body(ui, form);
            ui.add_space(5.0);
        }
    }

    pub fn body(&mut self, ui: &mut Ui, form: &ComponentForm) {
        let Some(descriptor) = form.descriptor else {
            warning(ui, "No loaded code has this type. Its values are kept.");
            return self.unused(ui, form);
        };
        if let Some(fault) = self.view.build.switched_off.get(&descriptor.name) {
            let fault = fault.to_string();
            let fault = fault.lines().next().unwrap_or("");
            warning(ui, &format!("Switched off until the code changes: {fault}"));
        }
        match form.layout() {
            Some(elements) => self.layout(ui, form, elements),
            None => self.attributes(ui, form),
        }
        self.runtime_state(ui, form);
        self.preview(ui, form);
        self.unused(ui, form);
        if form.layout().is_none() {
            self.actions(ui, form);
        }
    }

    /// Returns whether the block is open.
    fn title(&mut self, ui: &mut Ui, form: &ComponentForm) -> bool {
        let label = match form.descriptor {
            Some(descriptor) => descriptor.label.clone(),
            None => format!("{} (unavailable)", label_of(&form.block.type_name)),
        };
        let (_, mut rect) =
            ui.allocate_space(egui::vec2(ui.available_width(), line_height(ui) + 4.0));
        let root = Path::default();
        let response = ui.interact(rect, self.id_at(form, &root, "title"), Sense::CLICK);
        response.widget_info(|| WidgetInfo::labeled(WidgetRole::Button, true, &label));
        let fold = layout_id(form, &root, "block");
        let open = self.fold(ui, fold, true, response.clicked());
        let (visuals, painter) = (ui.visuals(), ui.painter());
        let radius = visuals.widgets.inactive.corner_radius;
        painter.rect_filled(rect, radius, visuals.faint_bg_color);

        cut_right(&mut rect, 0.0);
        let is_removable = form.is_removable() && !self.shows_data_asset();
        let mut button = |icon, slot, name: &str| {
            let room = cut_right(&mut rect, BUTTON + 2.0).shrink2(egui::vec2(0.0, 2.0));
            icon_button(ui, room, self.id_at(form, &root, slot), icon, name).clicked()
        };
        let removed = is_removable && button(Icon::Trash2, "remove", &format!("Remove {label}"));
        if let Some(source) = form.descriptor.and_then(|it| it.source.as_ref())
            && button(Icon::Code, "source", &format!("Open the Code of {label}"))
        {
            self.request = Some(InspectorRequest::OpenSource(source.clone()));
        }
        if removed {
            self.commands.push(form.for_all(Command::Remove));
        }

        let left = rect.min.x;
        let arrow = rect.with_min_x(left + 3.0).with_max_x(left + 17.0);
        paint_arrow(ui, arrow, open);
        let icon = form.descriptor.map_or(Icon::TriangleAlert, type_icon);
        let text = RichText::new(format!("{}  {label}", glyph(icon)));
        let color = visuals.strong_text_color();
        paint_text(ui, rect.with_min_x(arrow.max.x + 2.0), text, color);
        let response = with_tooltip(response, form.descriptor.map_or("", |it| &it.tooltip));
        response.context_menu(|ui| {
            let text = match form.block.from_prefab {
                true => "Revert All to Prefab",
                false => "Reset All to Default",
            };
            let reset = form.reset_all();
            if ui.add_enabled(reset.is_some(), Button::new(text)).clicked() {
                self.commands.extend(reset);
            }
        });
        open
    }

    pub fn attributes(&mut self, ui: &mut Ui, form: &ComponentForm) {
        self.fields(ui, &Path::default(), form.attributes().collect());
    }

    fn runtime_state(&mut self, ui: &mut Ui, form: &ComponentForm) {
        let mut state = Vec::from_iter(form.runtime_state());
        state.iter_mut().for_each(|part| part.depth += 1);
        let id = layout_id(form, &Path::default(), "runtime");
        if !state.is_empty() && self.section(ui, id, "Runtime", 0) {
            self.parts(ui, &state);
        }
    }

    pub fn actions(&mut self, ui: &mut Ui, form: &ComponentForm) {
        if form.actions().next().is_none() {
            return;
        }
        let builder =
            egui::UiBuilder::new().scope_id(self.id_at(form, &Path::default(), "actions"));
        let room = ui.available_rect_before_wrap();
        ui.scope_builder(builder.max_rect(room.with_min_x(room.min.x + 17.0)), |ui| {
            ui.horizontal_wrapped(|ui| {
                for action in form.actions() {
                    if with_tooltip(ui.button(&action.label), &action.tooltip).clicked() {
                        self.commands.push(form.run(action));
                    }
                }
            });
        });
    }
}

pub(crate) fn type_icon(descriptor: &TypeDescriptor) -> Icon {
    match (BuiltinId::named(&descriptor.path), descriptor.role) {
        (Some(BuiltinId::Transform), _) => Icon::Move3d,
        (Some(BuiltinId::Mesh), _) => Icon::Box,
        (Some(BuiltinId::Material), _) => Icon::Palette,
        (Some(BuiltinId::Light), _) => Icon::Lightbulb,
        (Some(BuiltinId::Camera), _) => Icon::Video,
        (Some(BuiltinId::Script), _) => Icon::ScrollText,
        (Some(BuiltinId::Animator), _) => Icon::Film,
        (Some(BuiltinId::RigidBody), _) => Icon::Weight,
        (Some(BuiltinId::Collider), _) => Icon::SquareDashed,
        (Some(BuiltinId::CharacterController), _) => Icon::PersonStanding,
        (Some(BuiltinId::Joint), _) => Icon::Link,
        (Some(BuiltinId::Speaker), _) => Icon::Volume2,
        (Some(BuiltinId::Widget), _) => Icon::PanelTop,
        (Some(BuiltinId::Disabled), _) => Icon::PowerOff,
        (Some(BuiltinId::Rendering), _) => Icon::Layers,
        (Some(BuiltinId::Environment), _) => Icon::CloudSun,
        (Some(BuiltinId::Sprite), _) => Icon::Image,
        (Some(BuiltinId::Decal), _) => Icon::Stamp,
        (Some(BuiltinId::WorldText), _) => Icon::Type,
        (Some(BuiltinId::Particles), _) => Icon::Sparkles,
        (_, Role::Kind(_)) => Icon::Shapes,
        (_, Role::Data) => Icon::Database,
        _ => Icon::Puzzle,
    }
}
