//! A colour: a swatch that opens a picker, an intensity for HDR, and its linear channels.

use egui::color_picker::show_color_at;
use egui::{Color32, Popup, PopupCloseBehavior, Rect, Rgba, Role, Sense, Ui, WidgetInfo};
use glam::Vec4;
use tenon_form::{Decomposition, FormPart};
use tenon_schema::Value;
use tenon_widgets::{Palette, hex_text, parse_hex};

use crate::entry::{EntryBox, MIXED, paint_box, sense_unless};
use crate::hsv_picker::{self, HsvPicker};
use crate::panel::{PanelFrame, SendTime};
use crate::row::{cut_right, line_height, paint_text, warning};

impl PanelFrame<'_> {
    pub fn color(&mut self, ui: &mut Ui, mut rect: Rect, part: &FormPart) {
        let mut color = self.decompose(part);
        let width = (rect.width() / 3.0 - 2.0).round();
        let intensity = cut_right(&mut rect, width);
        self.swatch(ui, rect, part, &color);
        self.term(ui, intensity, part, &mut color, Decomposition::INTENSITY);
    }

    /// The exact, linear channels.
    pub fn channels(&mut self, ui: &mut Ui, part: &FormPart) {
        let labels = ["Red", "Green", "Blue", "Alpha"];
        for (index, (lane, label)) in part.children().zip(labels).enumerate() {
            let row = self.aligned_row(ui, lane.depth);
            paint_text(ui, row.label, label, ui.visuals().text_color());
            let tint = Palette::of(ui).axes.get(index).copied();
            self.number(ui, row.control, &lane, tint);
            lane.flag(true).inspect(|text| warning(ui, text));
        }
    }

    fn swatch(&mut self, ui: &mut Ui, rect: Rect, part: &FormPart, color: &Decomposition) {
        let id = self.id(part, "swatch");
        let response = ui.interact(rect, id, sense_unless(part.read_only, Sense::click()));
        response.widget_info(|| WidgetInfo::labeled(Role::ColorWell, !part.read_only, &part.name));
        let [r, g, b, intensity] = color.terms();
        let [r, g, b, a] =
            [r, g, b, color.alpha()].map(|lane| if lane > 0.0 { lane.min(1.0) } else { 0.0 });
        let active = response.hovered() || response.has_focus();
        paint_box(ui, rect, part.read_only, active);
        if part.is_mixed() {
            let inner = rect.shrink2(egui::vec2(5.0, 0.0));
            paint_text(ui, inner, MIXED, ui.visuals().text_color());
        } else {
            let dim = intensity.clamp(0.0, 1.0);
            let opaque = Color32::from(Rgba::from_rgb(r * dim, g * dim, b * dim));
            show_color_at(ui.painter(), opaque.gamma_multiply(a), rect.shrink(2.0));
        }

        let popup = Popup::menu(&response).close_behavior(PopupCloseBehavior::CloseOnClickOutside);
        popup.show(|ui| self.color_popup(ui, part, color, HsvPicker::new(id, [r, g, b, a])));
    }

    /// The picker, on the colour without its intensity.
    fn color_popup(
        &mut self,
        ui: &mut Ui,
        part: &FormPart,
        color: &Decomposition,
        live: HsvPicker,
    ) {
        let memory = &mut *self.memory;
        let is_live =
            |held: &HsvPicker| Vec4::from(held.linear()).abs_diff_eq(live.linear().into(), 1e-4);
        let held = memory.hsv_picker.filter(|held| held.id == live.id);
        let held = held.filter(|held| memory.in_gesture || is_live(held));
        let before = held.unwrap_or(live);
        let mut after = before;
        ui.spacing_mut().item_spacing.y = 8.0;
        after.ui(ui);
        memory.hsv_picker = Some(after);

        if after.alpha != before.alpha {
            let edit = color.set_alpha(&part.setter(), after.alpha);
            self.send(SendTime::InGesture, edit);
        } else if after != before {
            let edit = color.set_rgb(&part.setter(), after.linear());
            self.send(SendTime::InGesture, edit);
        }

        let (_, rect) = ui.allocate_space(egui::vec2(hsv_picker::WIDTH, line_height(ui)));
        let entry = EntryBox {
            address: self.address(part, "hex"),
            rect,
            name: "Hex",
            mixed: part.is_mixed(),
            read_only: false,
        };
        let Some(text) = self.text_entry(ui, &entry, &hex_text(after.opaque()), false) else {
            return;
        };
        let edit = match parse_hex(&text) {
            Some(new) => color.set_rgb(&part.setter(), new.to_array()),
            None => part.setter().set(Value::String(text)),
        };
        self.send(SendTime::TypingEnds, edit);
    }
}
