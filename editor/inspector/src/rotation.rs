//! A quaternion as three angles in degrees.

use egui::{Rect, Ui};
use glam::{EulerRot, Quat};
use tenon_schema::{Hints, Value};
use tenon_widgets::Palette;

use crate::entry::Entry;
use crate::form::{Form, Part};
use crate::number::Number;
use crate::row::columns;

impl Form<'_, '_> {
    pub fn rotation(&mut self, ui: &mut Ui, rect: Rect, part: &Part) {
        let dials = self.dials(part, degrees_of, gives);
        let Some(&active) = dials.last() else { return };
        let hints = Hints {
            unit: "°".into(),
            step: Some(part.hints.step.unwrap_or(1.0)),
            ..Hints::default()
        };
        // An angle cannot be set without knowing the other two.
        let unknown = self.panel.entities.len() > self.blocks.len();
        for ((axis, slot), rect) in ["X", "Y", "Z"]
            .into_iter()
            .enumerate()
            .zip(columns(rect, 3))
        {
            let entry = Entry {
                address: self.address(&part.path, slot),
                rect,
                name: &format!("{} {slot}", part.name),
                mixed: dials.iter().any(|degrees| degrees[axis] != active[axis]),
                read_only: part.read_only || unknown,
            };
            let tint = Some(Palette::of(ui).axes[axis]);
            let Some((text, when)) =
                self.panel
                    .number_entry(ui, &entry, Number::F32(active[axis]), &hints, tint)
            else {
                continue;
            };
            match text.parse() {
                Ok(angle) => self.turn_dial(part, &dials, (axis, angle), when, |degrees, _| {
                    quat_of(degrees).to_array()
                }),
                Err(_) => self.set(part, Value::String(text), when),
            }
        }
    }
}

/// Yaw, then pitch, then roll, so that turning about Y never tips anything over.
fn quat_of([x, y, z, _]: [f32; 4]) -> Quat {
    Quat::from_euler(
        EulerRot::YXZ,
        y.to_radians(),
        x.to_radians(),
        z.to_radians(),
    )
}

fn degrees_of(quat: [f32; 4]) -> [f32; 4] {
    let quat = Quat::from_vec4(glam::Vec4::from(quat).normalize_or(glam::Vec4::W));
    let (y, x, z) = quat.to_euler(EulerRot::YXZ);
    // The digits beyond these are rounding error: 90 would show as 89.99999.
    [x, y, z, 0.0].map(|radians| (radians.to_degrees() * 1e3).round() / 1e3 + 0.0)
}

fn gives(degrees: [f32; 4], quat: [f32; 4]) -> bool {
    let (dialled, quat) = (quat_of(degrees), Quat::from_array(quat));
    dialled.abs_diff_eq(quat, 1e-6) || dialled.abs_diff_eq(-quat, 1e-6)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn round_angles_read_back_round() {
        for degrees in [
            [0.0, 90.0, 0.0, 0.0],
            [-45.0, 30.0, 12.5, 0.0],
            [90.0, 0.0, 0.0, 0.0],
        ] {
            assert_eq!(degrees_of(quat_of(degrees).to_array()), degrees);
        }
    }
}
