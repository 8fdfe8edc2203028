//! The control for each shape.

use egui::{Checkbox, Color32, Rect, Ui, UiBuilder};
use tenon_migrate::check_edit;
use tenon_schema::{Body, Shape, Value, Variant};
use tenon_widgets::{Palette, first_value};

use crate::entry::{Entry, MIXED};
use crate::fields::is_multiline;
use crate::form::{Form, Part, When};
use crate::number::{Number, parse};
use crate::picker::{self, Choice};
use crate::row::{columns, line_height, paint_text};

impl<'a> Form<'_, 'a> {
    /// `room` is taller than a line only for text of several lines.
    pub fn control(&mut self, ui: &mut Ui, room: Rect, part: &Part<'a>) {
        let rect = room.with_max_y(room.min.y + line_height(ui));
        match part.shape {
            Shape::Bool => {
                let on = *part.value() == Value::Bool(true);
                if let Some(on) =
                    self.checkbox(ui, rect, part, &part.name, (!part.is_mixed()).then_some(on))
                {
                    self.set(part, Value::Bool(on), When::Now);
                }
            }
            Shape::Int(_) | Shape::F32 | Shape::F64 => self.number(ui, rect, part, None),
            Shape::String => {
                let (mut page, _) = self.page_of(part);
                page.read_only |= self.is_cut(&page);
                self.text(ui, room, &page);
            }
            Shape::Vec2 | Shape::Vec3 | Shape::Vec4 => {
                let lanes = ["x", "y", "z", "w"].into_iter().enumerate();
                for ((index, name), rect) in
                    lanes.zip(columns(rect, part.shape.lanes().unwrap_or(1)))
                {
                    if let Some(lane) = part.lane(index, name) {
                        self.number(ui, rect, &lane, Palette::of(ui).axes.get(index).copied());
                    }
                }
            }
            Shape::Quat => self.rotation(ui, rect, part),
            Shape::Color => self.color(ui, rect, part),
            Shape::Entity => self.entity(ui, rect, part),
            Shape::Asset(category) => self.asset(ui, rect, part, category),
            Shape::Option(inner) => self.option(ui, room, part, inner),
            Shape::List(_) | Shape::Array(..) | Shape::Map(_) => self.count(ui, rect, part),
            Shape::Tuple(_) | Shape::Defined(_) => match self.body_of(part.shape) {
                Some(Body::Enum { variants, .. }) if !self.is_left_out(part) => {
                    self.variant(ui, rect, part, variants)
                }
                _ => {
                    _ = paint_text(
                        ui,
                        rect,
                        part.shape.name(self.definitions()),
                        ui.visuals().weak_text_color(),
                    )
                }
            },
        }
    }

    pub fn entry<'e>(&self, rect: Rect, part: &'e Part) -> Entry<'e> {
        let address = self.address(&part.path, "value");
        Entry {
            address,
            rect,
            name: &part.name,
            mixed: part.is_mixed(),
            read_only: part.read_only,
        }
    }

    pub fn number(&mut self, ui: &mut Ui, rect: Rect, part: &Part, tint: Option<Color32>) {
        let Some(number) = Number::of(part.shape, part.value()) else {
            return;
        };
        let entry = self.entry(rect, part);
        if let Some((text, when)) = self
            .panel
            .number_entry(ui, &entry, number, part.hints, tint)
        {
            self.set(part, parse(part.shape, &text), when);
        }
        // The core's own check, run early, so that a refusal is no surprise.
        let typed = self
            .panel
            .typing_at(&entry.address)
            .filter(|typing| typing.pending.is_some());
        let Some((typing, descriptor)) = typed.zip(self.descriptor) else {
            return;
        };
        let value = part.wrapped(parse(
            part.shape,
            crate::entry::digits(&typing.text, part.hints),
        ));
        if let Err(problem) = check_edit(descriptor, &part.path, value) {
            let color = ui.visuals().error_fg_color;
            let radius = ui.visuals().widgets.active.corner_radius;
            ui.painter()
                .rect_stroke(rect, radius, (1.0, color), egui::StrokeKind::Inside);
            let popup = egui::Popup::new(
                entry.address.id().with("problem"),
                ui.ctx().clone(),
                rect,
                ui.layer_id(),
            );
            let popup = popup
                .kind(egui::PopupKind::Tooltip)
                .interactable(false)
                .gap(2.0)
                .width(240.0);
            popup.show(|ui| ui.colored_label(color, problem.to_string()));
        }
    }

    fn text(&mut self, ui: &mut Ui, mut rect: Rect, part: &Part) {
        let Value::String(text) = part.value() else {
            return;
        };
        self.script_names(ui, &mut rect, part);
        let entry = self.entry(rect, part);
        if let Some(text) = self.panel.text_entry(ui, &entry, text, is_multiline(part)) {
            self.set(part, Value::String(text), When::TypingEnds);
        }
    }

    /// `on` is `None` where the entities disagree. Returns the new state.
    fn checkbox(
        &self,
        ui: &mut Ui,
        rect: Rect,
        part: &Part,
        name: &str,
        on: Option<bool>,
    ) -> Option<bool> {
        let id = self.id(&part.path, "check").with(part.options);
        let layout = egui::Layout::left_to_right(egui::Align::Center);
        let mut ui = ui.new_child(UiBuilder::new().scope_id(id).max_rect(rect).layout(layout));
        let mut checked = on.unwrap_or(false);
        let checkbox = Checkbox::without_text(&mut checked).indeterminate(on.is_none());
        ui.add_enabled(!part.read_only, checkbox)
            .accessible_name(name)
            .changed()
            .then_some(checked)
    }

    fn option(&mut self, ui: &mut Ui, room: Rect, part: &Part<'a>, inner: &'a Shape) {
        let line = room.with_max_y(room.min.y + line_height(ui));
        let mixed = part.differs_in(|value| value.as_option().is_some());
        let on = (!mixed).then(|| part.value().as_option().is_some());
        let name = format!("{}Has {}", "Inner ".repeat(part.options), part.name);
        match self.checkbox(ui, line.with_max_x(line.min.x + 20.0), part, &name, on) {
            Some(true) => {
                let fresh = first_value(self.definitions(), inner, part.hints);
                let kept = part
                    .values
                    .iter()
                    .map(|value| value.as_option().unwrap_or(&fresh).clone().some());
                self.set_each(part, &kept.collect::<Vec<_>>(), When::Now);
            }
            Some(false) => self.set(part, Value::Null, When::Now),
            None => {}
        }
        let left = (room.min.x + 22.0).min(room.max.x);
        match part.contents(inner) {
            Some(contents) => self.control(ui, room.with_min_x(left), &contents),
            None => {
                let text = if mixed { MIXED } else { "None" };
                paint_text(
                    ui,
                    line.with_min_x(left),
                    text,
                    ui.visuals().weak_text_color(),
                );
            }
        }
    }

    fn variant(&mut self, ui: &mut Ui, rect: Rect, part: &Part<'a>, variants: &[Variant]) {
        let name_of = |value: &'a Value| value.as_variant().map(|(name, _)| name);
        let current = variants
            .iter()
            .find(|variant| Some(variant.name.as_str()) == name_of(part.value()));
        let current = current.filter(|_| !part.differs_in(name_of));
        let button = picker::button(
            ui,
            &self.entry(rect, part),
            current.map_or(MIXED, |variant| &variant.label),
            false,
        );
        let choices = || {
            let choice = |variant: &Variant| {
                Choice::new(None, &variant.label, Value::String(variant.name.clone()))
            };
            variants.iter().map(choice).collect()
        };
        let Some(Value::String(name)) = self.panel.pick(&button, choices) else {
            return;
        };
        let data = variants
            .iter()
            .find(|variant| variant.name == name)
            .and_then(|variant| variant.data.as_ref());
        let fresh = match data {
            Some(data) => Value::Map(vec![(
                name.clone(),
                first_value(self.definitions(), data, part.hints),
            )]),
            None => Value::String(name.clone()),
        };
        // Choosing the variant that an entity already has leaves its data alone.
        let kept = part.values.iter().map(|&value| {
            if name_of(value) == Some(&name) {
                value
            } else {
                &fresh
            }
        });
        self.set_each(part, &kept.cloned().collect::<Vec<_>>(), When::Now);
    }
}
