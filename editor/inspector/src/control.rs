//! The control for each kind of part.

use egui::{Checkbox, Color32, Rect, Role, Sense, Ui, UiBuilder, WidgetInfo};
use tenon_form::{Decomposition, FormControl, FormPart, LANE_NAMES, Number, parse_number};
use tenon_migrate::check_edit;
use tenon_schema::{Value, Variant};
use tenon_widgets::{Palette, paint_outline};

use crate::entry::{EntryBox, MIXED, digits};
use crate::fields::is_multiline;
use crate::memory::NumberDrag;
use crate::panel::{PanelFrame, SendTime};
use crate::picker::{self, ListChoice};
use crate::row::{columns, line_height, paint_text, paint_weak};

impl PanelFrame<'_> {
    /// `room` is taller than a line only for text of several lines.
    pub fn control(&mut self, ui: &mut Ui, room: Rect, part: &FormPart) {
        let rect = room.with_max_y(room.min.y + line_height(ui));
        let axes = Palette::of(ui).axes;
        match part.kind() {
            FormControl::Bool => self.checkbox(ui, rect, part, &part.name),
            FormControl::Number => self.number(ui, rect, part, None),
            FormControl::Layer => self.layer(ui, rect, part),
            FormControl::Text => self.text(ui, room, part),
            FormControl::Vector => {
                let lanes = part.children().zip(columns(rect, part.child_count()));
                for (index, (lane, rect)) in lanes.enumerate() {
                    self.number(ui, rect, &lane, axes.get(index).copied());
                }
            }
            FormControl::Rotation => {
                let mut angles = self.decompose(part);
                for (axis, rect) in columns(rect, 3).enumerate() {
                    self.term(ui, rect, part, &mut angles, axis);
                }
            }
            FormControl::Color => self.color(ui, rect, part),
            FormControl::Reference => self.reference(ui, rect, part),
            FormControl::Option => self.option(ui, room, part),
            FormControl::List | FormControl::Map => self.count(ui, rect, part),
            FormControl::Enum(variants) => self.variant(ui, rect, part, variants),
            FormControl::Keys => self.key_preview(ui, rect, part),
            FormControl::Timer => {
                let text = part.summary().unwrap_or(MIXED.into());
                let response = ui.interact(rect, self.id(part, "summary"), Sense::hover());
                response.widget_info(|| WidgetInfo::labeled(Role::Label, true, &text));
                if paint_text(ui, rect, &text, ui.visuals().weak_text_color()) {
                    response.on_hover_text(text);
                }
            }
            FormControl::Tuple | FormControl::Struct(_) | FormControl::Unread => {
                paint_weak(ui, rect, part.summary().unwrap_or_default());
            }
        }
    }

    pub fn entry<'e>(&self, rect: Rect, part: &'e FormPart) -> EntryBox<'e> {
        EntryBox {
            address: self.address(part, "value"),
            rect,
            name: &part.name,
            mixed: part.is_mixed(),
            read_only: part.read_only,
        }
    }

    pub fn number(&mut self, ui: &mut Ui, rect: Rect, part: &FormPart, tint: Option<Color32>) {
        let Some(number) = part.number() else {
            return;
        };
        let entry = self.entry(rect, part);
        if let Some((text, when)) = self.number_entry(ui, &entry, number, part.hints, tint) {
            self.set(part, parse_number(part.shape, &text), when);
        }
        // The core's own check, run early, so that a refusal is no surprise.
        let typed = self.typing_at(&entry.address);
        let typed = typed.filter(|typing| typing.pending.is_some());
        let Some((typing, descriptor)) = typed.zip(part.form.descriptor) else {
            return;
        };
        let typed = parse_number(part.shape, digits(&typing.text, part.hints));
        if let Err(problem) = check_edit(descriptor, &part.path, part.at_path(typed)) {
            let color = ui.visuals().error_fg_color;
            let radius = ui.visuals().widgets.active.corner_radius;
            paint_outline(ui, rect, radius, (1.0, color));
            let id = entry.address.id().with("problem");
            let popup = egui::Popup::new(id, ui.ctx().clone(), rect, ui.layer_id())
                .kind(egui::PopupKind::Tooltip)
                .interactable(false)
                .gap(2.0)
                .width(240.0);
            popup.show(|ui| ui.colored_label(color, problem.to_string()));
        }
    }

    pub fn decompose(&self, part: &FormPart) -> Decomposition {
        let drag = self.memory.drag.as_ref().filter(|_| self.memory.in_gesture);
        let is_dragged = drag.is_some_and(|NumberDrag { address, .. }| {
            address.path == part.path && address.type_name == part.form.block.type_name
        });
        Decomposition::of(part, &self.memory.decompositions, is_dragged)
    }

    /// The box of one of a rotation's angles, or of a colour's intensity.
    pub fn term(
        &mut self,
        ui: &mut Ui,
        rect: Rect,
        part: &FormPart,
        all: &mut Decomposition,
        index: usize,
    ) {
        let slot = *LANE_NAMES[0][..3].get(index).unwrap_or(&"Intensity");
        let entry = EntryBox {
            address: self.address(part, slot),
            rect,
            name: &format!("{} {slot}", part.name),
            mixed: all.is_mixed(index),
            read_only: all.read_only,
        };
        let number = Number::F32(all.terms()[index]);
        let tint = Palette::of(ui).axes.get(index).copied();
        let Some((text, when)) = self.number_entry(ui, &entry, number, &all.hints, tint) else {
            return;
        };
        let (setter, memory) = (part.setter(), &mut self.memory.decompositions);
        let command = match text.parse() {
            Ok(number) => all.set_term(&setter, memory, index, number),
            Err(_) => setter.set(Value::String(text)),
        };
        self.send(when, command);
    }

    fn text(&mut self, ui: &mut Ui, mut rect: Rect, whole: &FormPart) {
        let part = &mut self.memory.paging.page_of(whole);
        part.read_only |= part.is_cut();
        let Some(text) = part.text() else { return };
        self.script_names(ui, &mut rect, part);
        let entry = self.entry(rect, part);
        if let Some(text) = self.text_entry(ui, &entry, text, is_multiline(part)) {
            self.set(part, Value::String(text), SendTime::TypingEnds);
        }
    }

    fn checkbox(&mut self, ui: &mut Ui, rect: Rect, part: &FormPart, name: &str) {
        let on = part.is_on();
        let id = self.id(part, "check").with(part.options);
        let layout = egui::Layout::left_to_right(egui::Align::Center);
        let mut ui = ui.new_child(UiBuilder::new().scope_id(id).max_rect(rect).layout(layout));
        let mut checked = on.unwrap_or(false);
        let checkbox = Checkbox::without_text(&mut checked).indeterminate(on.is_none());
        let checkbox = ui.add_enabled(!part.read_only, checkbox);
        if checkbox.accessible_name(name).changed() {
            self.send(SendTime::Now, part.switch(checked));
        }
    }

    fn option(&mut self, ui: &mut Ui, room: Rect, part: &FormPart) {
        let line = room.with_max_y(room.min.y + line_height(ui));
        let name = format!("{}Has {}", "Inner ".repeat(part.options), part.name);
        self.checkbox(ui, line.with_max_x(line.min.x + 20.0), part, &name);
        let left = (room.min.x + 22.0).min(room.max.x);
        if let Some(contents) = part.contents() {
            return self.control(ui, room.with_min_x(left), &contents);
        }
        let text = part.is_on().map_or(MIXED, |_| "None");
        paint_weak(ui, line.with_min_x(left), text);
    }

    fn layer(&mut self, ui: &mut Ui, rect: Rect, part: &FormPart) {
        let text = if part.is_mixed() {
            MIXED.into()
        } else {
            part.layer()
        };
        let button = picker::button(ui, &self.entry(rect, part), &text, false);
        let choice = |(layer, label): (_, String)| ListChoice::new(None, &label, layer);
        if let Some(layer) = self.pick(&button, || part.layers().map(choice).collect()) {
            self.set(part, layer, SendTime::Now);
        }
    }

    fn variant(&mut self, ui: &mut Ui, rect: Rect, part: &FormPart, variants: &[Variant]) {
        let text = part.variant().map_or(MIXED, |variant| &variant.label);
        let button = picker::button(ui, &self.entry(rect, part), text, false);
        let choice =
            |it: &Variant| ListChoice::new(None, &it.label, Value::String(it.name.clone()));
        let picked = self.pick(&button, || variants.iter().map(choice).collect());
        if let Some(Value::String(name)) = picked {
            let variant = variants.iter().find(|variant| variant.name == name);
            self.send(SendTime::Now, variant.and_then(|it| part.choose(it)));
        }
    }
}
