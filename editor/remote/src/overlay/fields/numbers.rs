//! Sliders for numbers, vectors, colours and rotations, with the inspector's steps, ends and angles.

use egui::Rgba;
use tenon_migrate::shortest_decimal;
use tenon_schema::glam::Quat;
use tenon_schema::{Attribute, Color, Hints, Range, Shape, Value};
use tenon_widgets::{DialKind, Number, angle_hints};

use super::{Form, Part};
use crate::overlay::sheet::{Slider, brief};

/// Beyond this, a client's numbers cannot hold every whole number.
const MAX_EXACT: f64 = (1_u64 << 53) as f64;
const AXES: [(&str, &str); 4] = [("x", "X"), ("y", "Y"), ("z", "Z"), ("w", "W")];
const CHANNELS: [(&str, &str); 4] = [("r", "R"), ("g", "G"), ("b", "B"), ("a", "A")];

impl Form<'_> {
    pub(super) fn number(&mut self, part: &Part, shape: &Shape, value: &Value) {
        self.lane(part, shape, value, "");
    }

    pub(super) fn vector(&mut self, part: &Part, lanes: &[Value]) {
        for ((key, lane), value) in AXES.into_iter().zip(lanes) {
            self.lane(&part.lane(key, part.hints), &Shape::F32, value, lane);
        }
    }

    pub(super) fn color(&mut self, part: &Part, value: &Value) {
        let color = Color::from_value(value).unwrap_or_default().to_array();
        let [r, g, b, intensity] = DialKind::Color.read(color);
        let (set, shown) = (part.setter(&self.target), Rgba::from_rgb(r, g, b).into());
        let head = part.head(&self.target, "swatch");
        self.sheet
            .swatch(head, shown, move |Color { r, g, b, .. }| {
                set(Value::floats(
                    DialKind::Color.write([r, g, b, intensity], color),
                ))
            });

        let lanes = value.as_list().unwrap_or_default();
        for ((key, lane), value) in CHANNELS.into_iter().zip(lanes) {
            let range = Range {
                min: Some(0.0),
                // A colour can be brighter than white.
                max: (key == "a").then_some(1.0),
                excludes_max: false,
            };
            let hints = Hints {
                range: part.hints.range.or(Some(range)),
                ..part.hints.clone()
            };
            self.lane(&part.lane(key, &hints), &Shape::F32, value, lane);
        }
    }

    pub(super) fn rotation(&mut self, part: &Part, value: &Value) {
        let angles = self.sheet.angles(part.head(&self.target, "angles"));
        let degrees = angles.follow(Quat::from_value(value).unwrap_or_default().to_array());
        let hints = angle_hints(part.hints);
        for (axis, &(_, lane)) in AXES[..3].iter().enumerate() {
            let (angles, set) = (angles.clone(), part.setter(&self.target));
            let turn = move |degrees: f64| {
                let degrees = Some(degrees as f32).filter(|it| it.is_finite())?;
                Some(set(Value::floats(angles.turn(axis, degrees))))
            };
            let (head, angle) = (part.head(&self.target, lane), Number::F32(degrees[axis]));
            let shown = for_client(angle).unwrap_or_default();
            self.sheet
                .slider(head, slider(angle, &hints, lane), shown, turn);
        }
    }

    /// A number, or one `lane` of several. One that a client cannot hold is only shown.
    fn lane(&mut self, part: &Part, shape: &Shape, value: &Value, lane: &'static str) {
        let (head, set) = (part.head(&self.target, ""), part.setter(&self.target));
        let number = Number::of(shape, value);
        let Some((number, shown)) = number.zip(number.and_then(for_client)) else {
            return self.sheet.label(head, &value.to_string());
        };
        let slider = slider(number, part.hints, lane);
        self.sheet.slider(head, slider, shown, move |sent| {
            let number = number.nearest(sent);
            for_client(number)?;
            Some(set(match number {
                Number::F32(number) => Value::F32(number),
                Number::F64(number) => Value::F64(number),
                // What its type cannot hold is for the core to refuse by name.
                Number::Signed(..) | Number::Unsigned(..) => Value::Int(sent.round() as i128),
            }))
        });
    }
}

impl Part<'_> {
    fn lane<'h>(&self, key: &str, hints: &'h Hints) -> Part<'h> {
        Part {
            path: self.path.key(key),
            label: self.label.clone(),
            hints,
            editable: self.editable,
            options: 0,
        }
    }
}

fn slider(number: Number, hints: &Hints, lane: &'static str) -> Slider {
    let end = |end: Option<f64>| {
        let end = end.filter(|end| end.is_finite())?;
        for_client(number.nearest(end).within(hints))
    };
    let floor = matches!(number, Number::Unsigned(..)).then_some(0.0);
    Slider {
        min: end(hints.range.and_then(|range| range.min)).or(floor),
        max: end(hints.range.and_then(|range| range.max)),
        step: number.step(hints),
        unit: brief(&hints.unit),
        lane,
    }
}

/// The number as JSON carries it, if that is exact.
fn for_client(number: Number) -> Option<f64> {
    let decimal = match number {
        Number::F32(number) => shortest_decimal(number),
        _ => number.approximate(),
    };
    let limit = if number.is_whole() {
        MAX_EXACT
    } else {
        f64::INFINITY
    };
    (decimal.abs() < limit).then_some(decimal)
}
