//! Rotations are edited as Euler angles, and colours as RGB and an intensity.
//!
//! Many such terms give one value: near a pitch of 90°, yaw and roll trade places. So the terms that
//! the user entered are shown for as long as they give the value, and only otherwise derived from it.

use std::collections::VecDeque;

use tenon_core::Command;
use tenon_schema::glam::{EulerRot, Quat, Vec4};
use tenon_schema::{Entity, FastMap, Hints, Path, Range, Shape, Value};

use crate::{FormPart, PartSetter};

/// The view lags behind the commands, and undo goes back through them.
const TERMS_KEPT: usize = 32;
/// With this many entities remembered for one part, they are all forgotten.
const ENTITIES_KEPT: usize = 4096;

/// The terms that the user entered, newest first, by type, path and entity.
#[derive(Default)]
pub struct DecompositionMemory(FastMap<(String, Path), FastMap<Entity, TermHistory>>);

type TermHistory = VecDeque<[f32; 4]>;

/// A rotation or a colour, on each inspected entity, as the terms that the user sees.
pub struct Decomposition {
    /// Those of each angle, or of the intensity.
    pub hints: Hints,
    /// A term cannot be set on an entity whose other terms are not known.
    pub read_only: bool,
    basis: Basis,
    key: (String, Path),
    /// Each entity, its terms and its value. The last is the active one.
    entities: Vec<(Entity, [f32; 4], [f32; 4])>,
}

impl Decomposition {
    /// Which of a colour's terms is its intensity.
    pub const INTENSITY: usize = 3;

    /// While it `is_dragged`, the newest terms hold whatever the view says.
    pub fn of(part: &FormPart, memory: &DecompositionMemory, is_dragged: bool) -> Self {
        let degree_step = part.hints.step.or(Some(1.0));
        let (basis, unit, step, min) = match part.shape {
            Shape::Quat => (Basis::EulerDegrees, "°", degree_step, None),
            _ => (Basis::RgbIntensity, "×", None, Some(0.0)),
        };
        let key = part.memory_key();
        let entered = memory.0.get(&key);
        let decompose = |(&entity, value): (&Entity, &&Value)| {
            let lane = |index| Some(value.as_list()?.get::<usize>(index)?.as_f64()? as f32);
            let value = std::array::from_fn(|index| lane(index).unwrap_or(0.0));
            let mut entered = entered.and_then(|it| it.get(&entity)).into_iter().flatten();
            let known = entered.find(|&&terms| is_dragged || basis.gives(terms, value));
            let terms = known.map_or_else(|| basis.split(value), |it| *it);
            (entity, terms, value)
        };
        let values = part.form.inspected().iter().zip(&part.values);
        Self {
            hints: Hints {
                unit: unit.into(),
                step,
                range: min.map(|_| Range {
                    min,
                    max: None,
                    excludes_max: false,
                }),
                ..Hints::default()
            },
            read_only: part.read_only || !part.form.inspects_all(),
            entities: values.map(decompose).collect(),
            basis,
            key,
        }
    }

    /// The active entity's degrees about X, Y and Z, or its red, green, blue and intensity.
    pub fn terms(&self) -> [f32; 4] {
        self.entities.last().map_or([0.0; 4], |(_, it, _)| *it)
    }

    /// The active entity's alpha.
    pub fn alpha(&self) -> f32 {
        self.entities.last().map_or(0.0, |(.., color)| color[3])
    }

    /// Whether the entities differ in one term.
    pub fn is_mixed(&self, index: usize) -> bool {
        (self.entities.windows(2)).any(|pair| pair[0].1[index] != pair[1].1[index])
    }

    /// Sets one term on every entity, each of which keeps its others.
    pub fn set_term(
        &mut self,
        setter: &PartSetter,
        memory: &mut DecompositionMemory,
        index: usize,
        to: f32,
    ) -> Option<Command> {
        let entered = memory.0.entry(self.key.clone()).or_default();
        if entered.len() >= ENTITIES_KEPT {
            entered.clear();
        }
        for (entity, terms, _) in &mut self.entities {
            let history = entered.entry(*entity).or_default();
            if !history.contains(terms) {
                history.push_front(*terms);
            }
            terms[index] = to;
            history.push_front(*terms);
            history.truncate(TERMS_KEPT);
        }
        self.set_each(setter, |terms, value| self.basis.join(terms, value))
    }

    /// Sets a colour from linear channels up to 1. It keeps its alpha and any intensity above 1.
    pub fn set_rgb(&self, setter: &PartSetter, [r, g, b, _]: [f32; 4]) -> Option<Command> {
        self.set_each(setter, |[.., intensity], color| {
            self.basis.join([r, g, b, intensity.max(1.0)], color)
        })
    }

    /// Sets a colour's alpha.
    pub fn set_alpha(&self, setter: &PartSetter, alpha: f32) -> Option<Command> {
        self.set_each(setter, |_, [r, g, b, _]| [r, g, b, alpha])
    }

    fn set_each(
        &self,
        setter: &PartSetter,
        new: impl Fn([f32; 4], [f32; 4]) -> [f32; 4],
    ) -> Option<Command> {
        let values = self.entities.iter();
        let values = values.map(|&(_, terms, value)| Some(Value::floats(new(terms, value))));
        setter.set_each(&values.collect::<Vec<_>>())
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Basis {
    /// They apply as yaw, then pitch, then roll, so that turning about Y never tips anything over.
    EulerDegrees,
    /// Red, green and blue up to 1, and the intensity that multiplies them.
    RgbIntensity,
}

impl Basis {
    fn split(self, value: [f32; 4]) -> [f32; 4] {
        match self {
            Self::EulerDegrees => {
                let quat = Quat::from_vec4(Vec4::from(value).normalize_or(Vec4::W));
                let (y, x, z) = quat.to_euler(EulerRot::YXZ);
                // The digits beyond these are rounding error: 90 would show as 89.99999.
                [x, y, z, 0.0].map(|radians| (radians.to_degrees() * 1e3).round() / 1e3 + 0.0)
            }
            Self::RgbIntensity => {
                let [r, g, b, _] = value;
                let intensity = r.max(g).max(b).max(1.0);
                [r / intensity, g / intensity, b / intensity, intensity]
            }
        }
    }

    /// A colour keeps the alpha of `value`.
    fn join(self, terms: [f32; 4], value: [f32; 4]) -> [f32; 4] {
        match self {
            Self::EulerDegrees => {
                let [x, y, z, _] = terms.map(f32::to_radians);
                Quat::from_euler(EulerRot::YXZ, y, x, z).to_array()
            }
            Self::RgbIntensity => {
                let [r, g, b, intensity] = terms;
                [r * intensity, g * intensity, b * intensity, value[3]]
            }
        }
    }

    fn gives(self, terms: [f32; 4], value: [f32; 4]) -> bool {
        let joined = Vec4::from(self.join(terms, value));
        let is_near = |value| joined.abs_diff_eq(value, 1e-6);
        is_near(value.into()) || (self == Self::EulerDegrees && is_near(-Vec4::from(value)))
    }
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
            let quat = Basis::EulerDegrees.join(degrees, [0.0; 4]);
            assert_eq!(Basis::EulerDegrees.split(quat), degrees);
        }
    }
}
