//! The few words that stand for a part with others inside it.

use tenon_schema::{Body, Field, Shape, Value};

use crate::{FormControl, FormPart, Number};

/// The definition that the kit puts beside a timer's pair. No Rust type can have this name.
const TIMER: &str = "tenon::Timer";
/// The fields that name a struct, best first. Without one, its first text does.
const NAME_FIELDS: [&str; 4] = ["name", "title", "label", "id"];
const MAX_NAME_BYTES: usize = 80;

impl<'a> FormPart<'a> {
    /// What a timer will do, or else the type's name. `None` for timers that differ.
    pub fn summary(&self) -> Option<String> {
        if self.kind() != FormControl::Timer {
            return Some(self.shape.name(self.form.definitions()));
        }
        let seconds = |value: &Value| Some(Number::of(&Shape::F32, value)?.abridged(4));
        let [left, period] = self.common(Value::as_list)?? else {
            return None;
        };
        Some(match (seconds(left), period.as_f64() == Some(0.0)) {
            (None, _) => "Stopped".into(),
            (Some(left), true) => format!("Once, in {left} s"),
            (Some(left), false) => format!("Every {} s, next in {left} s", seconds(period)?),
        })
    }

    /// The labels and hints of a timer's two parts, if it is one.
    pub(crate) fn timer_fields(&self) -> Option<&'a [Field]> {
        let Shape::Tuple(shapes) = self.shape else {
            return None;
        };
        match &self
            .form
            .definitions()
            .iter()
            .find(|it| it.name == TIMER)?
            .body
        {
            Body::Struct(fields) if fields.iter().map(|it| &it.shape).eq(shapes) => Some(fields),
            _ => None,
        }
    }

    /// What a struct calls itself, if every entity agrees.
    pub(crate) fn own_name(&self) -> Option<&'a str> {
        if let Some(contents) = self.contents() {
            return contents.own_name();
        }
        let FormControl::Struct(fields) = self.structure() else {
            return None;
        };
        let texts = || (fields.iter()).filter(|it| it.shape == Shape::String && !it.hints.hidden);
        let mut named = NAME_FIELDS.iter();
        let field = (named.find_map(|name| texts().find(|it| it.name == *name)))
            .or_else(|| texts().find(|it| !it.hints.multiline))?;
        let Value::String(text) = self.common(|value| value.get(&field.name))?? else {
            return None;
        };
        let start = &text[..text.floor_char_boundary(MAX_NAME_BYTES)];
        start.trim().lines().next()
    }
}
