//! A colour: a swatch that opens a picker, an intensity for HDR, and its linear channels.

use egui::color_picker::{Alpha, color_picker_hsva_2d, show_color_at};
use egui::ecolor::Hsva;
use egui::{Color32, Id, Popup, PopupCloseBehavior, Rect, Rgba, Role, Sense, Ui, WidgetInfo};
use glam::Vec4;
use tenon_schema::{Hints, Range, Value};
use tenon_widgets::Palette;

use crate::entry::{Entry, MIXED, paint_box};
use crate::form::{Form, Part, When, floats};
use crate::number::Number;
use crate::row::{Row, cut_right, paint_text};

/// The open picker. It keeps the hue that grey and black would lose.
pub(crate) struct Mixer {
    id: Id,
    hsva: Hsva,
}

impl<'a> Form<'_, 'a> {
    pub fn color(&mut self, ui: &mut Ui, mut rect: Rect, part: &Part) {
        let dials = self.dials(part, split, |dials, color| {
            Vec4::from(join(dials, color)).abs_diff_eq(color.into(), 1e-6)
        });
        let Some(&active) = dials.last() else { return };
        let width = (rect.width() / 3.0 - 2.0).round();
        let entry = Entry {
            address: self.address(&part.path, "intensity"),
            rect: cut_right(&mut rect, width),
            name: &format!("{} Intensity", part.name),
            mixed: dials.iter().any(|other| other[3] != active[3]),
            read_only: part.read_only || self.panel.entities.len() > self.blocks.len(),
        };
        self.swatch(ui, rect, part, &dials);
        let range = Some(Range {
            min: Some(0.0),
            max: None,
            excludes_max: false,
        });
        let hints = Hints {
            unit: "×".into(),
            range,
            ..Hints::default()
        };
        if let Some((text, when)) =
            self.panel
                .number_entry(ui, &entry, Number::F32(active[3]), &hints, None)
        {
            match text.parse() {
                Ok(intensity) => self.turn_dial(part, &dials, (3, intensity), when, join),
                Err(_) => self.set(part, Value::String(text), when),
            }
        }
    }

    /// The exact, linear channels.
    pub fn channels(&mut self, ui: &mut Ui, part: &Part<'a>) {
        for (index, (name, label)) in [("r", "Red"), ("g", "Green"), ("b", "Blue"), ("a", "Alpha")]
            .into_iter()
            .enumerate()
        {
            let Some(lane) = part.lane(index, name) else {
                continue;
            };
            let row = Row::allocate(ui, lane.depth, 0.0);
            paint_text(ui, row.label, label, ui.visuals().text_color());
            self.number(
                ui,
                row.control,
                &lane,
                Palette::of(ui).axes.get(index).copied(),
            );
            self.flag(ui, &lane, false);
        }
    }

    fn swatch(&mut self, ui: &mut Ui, rect: Rect, part: &Part, dials: &[[f32; 4]]) {
        let id = self.id(&part.path, "swatch");
        let response = ui.interact(
            rect,
            id,
            if part.read_only {
                Sense::hover()
            } else {
                Sense::click()
            },
        );
        response.widget_info(|| WidgetInfo::labeled(Role::ColorWell, !part.read_only, &part.name));
        let [r, g, b, intensity] = dials[dials.len() - 1];
        let [r, g, b, a] = [r, g, b, floats(part.value())[3]]
            .map(|lane| if lane > 0.0 { lane.min(1.0) } else { 0.0 });
        paint_box(
            ui,
            rect,
            part.read_only,
            response.hovered() || response.has_focus(),
        );
        if part.is_mixed() {
            paint_text(
                ui,
                rect.shrink2(egui::vec2(5.0, 0.0)),
                MIXED,
                ui.visuals().text_color(),
            );
        } else {
            let dim = intensity.clamp(0.0, 1.0);
            let opaque = Color32::from(Rgba::from_rgb(r * dim, g * dim, b * dim));
            show_color_at(ui.painter(), opaque.gamma_multiply(a), rect.shrink(2.0));
        }

        let live = [r, g, b, a];
        let near = |a: [f32; 4], b: [f32; 4]| Vec4::from(a).abs_diff_eq(b.into(), 1e-4);
        let state = &mut *self.panel.state;
        let held = state
            .mixer
            .as_ref()
            .filter(|mixer| mixer.id == id)
            .map(|mixer| mixer.hsva);
        let held = held.filter(|hsva| state.in_gesture || near(hsva.to_rgba_unmultiplied(), live));
        let mut hsva = held.unwrap_or(Hsva {
            a,
            ..Hsva::from_rgb([r, g, b])
        });
        let before = hsva.to_rgba_unmultiplied();
        let popup = Popup::menu(&response).close_behavior(PopupCloseBehavior::CloseOnClickOutside);
        let shown = popup.show(|ui| {
            ui.spacing_mut().slider_width = 240.0;
            color_picker_hsva_2d(ui, &mut hsva, Alpha::OnlyBlend);
        });
        if shown.is_none() {
            return;
        }
        state.mixer = Some(Mixer { id, hsva });
        // The picker rounds what it is given, which is no edit.
        let after = hsva.to_rgba_unmultiplied();
        if near(before, after) {
            return;
        }
        let only_alpha = near(before, [after[0], after[1], after[2], before[3]]);
        let colors = part.values.iter().zip(dials).map(|(value, dials)| {
            let mut color = floats(value);
            if !only_alpha {
                color = join([after[0], after[1], after[2], dials[3].max(1.0)], color);
            }
            if (after[3] - before[3]).abs() > 1e-4 {
                color[3] = after[3];
            }
            Value::floats(color)
        });
        let when = if ui.input(|input| input.pointer.any_down()) {
            When::InGesture
        } else {
            When::Now
        };
        self.set_each(part, &colors.collect::<Vec<_>>(), when);
    }
}

/// Red, green and blue up to 1, and the intensity that multiplies them.
fn split([r, g, b, _]: [f32; 4]) -> [f32; 4] {
    let intensity = r.max(g).max(b).max(1.0);
    [r / intensity, g / intensity, b / intensity, intensity]
}

/// The inverse of [`split`], with the alpha of `color`.
fn join([r, g, b, intensity]: [f32; 4], color: [f32; 4]) -> [f32; 4] {
    [r * intensity, g * intensity, b * intensity, color[3]]
}
