//! Exact numbers, as they are shown, typed and dragged.

use std::fmt;

use tenon_schema::{Hints, IntKind, Shape, Value};

/// A number that keeps its type, so that no digit is lost.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    /// A whole number that can be negative.
    Signed(i128, IntKind),
    /// One that cannot.
    Unsigned(u128, IntKind),
    /// An `f32`.
    F32(f32),
    /// An `f64`.
    F64(f64),
}

/// The value for typed text. What is no number stays text, for the core to refuse by name.
pub fn parse_number(shape: &Shape, text: &str) -> Value {
    let number = match shape {
        Shape::F32 => text.parse().ok().map(Value::F32),
        Shape::F64 => text.parse().ok().map(Value::F64),
        _ => text.parse().ok().filter(fits_64_bits).map(Value::Int),
    };
    number.unwrap_or_else(|| Value::String(text.into()))
}

fn fits_64_bits(whole: &i128) -> bool {
    (i64::MIN.into()..=u64::MAX.into()).contains(whole)
}

impl Number {
    /// The number in `value`, if it is one.
    pub(crate) fn of(shape: &Shape, value: &Value) -> Option<Self> {
        let digits = || match value {
            Value::String(digits) => digits.clone(),
            other => other.to_string(),
        };
        match (shape, value) {
            (&Shape::Int(kind), _) if kind.is_signed() => {
                Some(Self::Signed(digits().parse().ok()?, kind))
            }
            (&Shape::Int(kind), _) => Some(Self::Unsigned(digits().parse().ok()?, kind)),
            (_, &Value::F32(number)) => Some(Self::F32(number)),
            (_, &Value::F64(number)) => Some(Self::F64(number)),
            _ => None,
        }
    }

    /// The number of the same type that `text` spells.
    pub fn retyped(self, text: &str) -> Option<Self> {
        Some(match self {
            Self::Signed(_, kind) => Self::Signed(text.parse().ok()?, kind),
            Self::Unsigned(_, kind) => Self::Unsigned(text.parse().ok()?, kind),
            Self::F32(_) => Self::F32(text.parse().ok()?),
            Self::F64(_) => Self::F64(text.parse().ok()?),
        })
    }

    /// The number of the same type that is nearest to `number`; see also [`Self::within`].
    pub fn nearest(self, number: f64) -> Self {
        match self {
            Self::Signed(_, kind) => Self::Signed(number.round() as i128, kind),
            Self::Unsigned(_, kind) => Self::Unsigned(number.round() as u128, kind),
            Self::F32(_) => Self::F32(number as f32),
            Self::F64(_) => Self::F64(number),
        }
    }

    /// It may lose the last digits of a large whole number.
    pub fn approximate(self) -> f64 {
        match self {
            Self::Signed(number, _) => number as f64,
            Self::Unsigned(number, _) => number as f64,
            Self::F32(number) => number.into(),
            Self::F64(number) => number,
        }
    }

    /// Whether its type has only whole numbers.
    pub fn is_whole(self) -> bool {
        matches!(self, Self::Signed(..) | Self::Unsigned(..))
    }

    /// What one arrow key adds: the hint, or else a power of ten that suits the range or the size.
    pub fn step(self, hints: &Hints) -> f64 {
        let span = hints.range.and_then(|range| Some(range.max? - range.min?));
        let size = span.unwrap_or(self.approximate().abs().max(1.0));
        let suited = 10f64.powf(size.log10().floor() - 2.0);
        match hints.step.filter(|step| *step > 0.0) {
            Some(step) if self.is_whole() => step.round().max(1.0),
            Some(step) => step,
            None if self.is_whole() => 1.0,
            None if suited.is_normal() => suited,
            None => 0.01,
        }
    }

    /// Where a drag of so many points from here leads.
    pub fn dragged(self, points: f64, hints: &Hints) -> Self {
        let is_coarse = self.is_whole() || hints.step.is_some();
        let points_a_step = if is_coarse { 4.0 } else { 1.0 };
        self.stepped((points / points_a_step).trunc(), hints)
    }

    /// So many steps on, stopping at the ends of the range.
    pub fn stepped(self, steps: f64, hints: &Hints) -> Self {
        if steps == 0.0 {
            return self;
        }
        let step = self.step(hints);
        let offset = (steps as i128).saturating_mul(step as i128);
        // The step's own decimals, so that 0.1 three times is 0.3.
        let step_text = (step as f32).to_string();
        let decimals = step_text.split_once('.').map_or(0, |it| it.1.len());
        let tidy = |from: f64| {
            let text = format!("{:.decimals$}", from + steps * step);
            text.parse().unwrap_or(from) + 0.0
        };
        let moved = match self {
            Self::Signed(number, kind) => Self::Signed(number.saturating_add(offset), kind),
            Self::Unsigned(number, kind) => {
                Self::Unsigned(number.saturating_add_signed(offset), kind)
            }
            Self::F32(number) => Self::F32(tidy(number.into()) as f32),
            Self::F64(number) => Self::F64(tidy(number)),
        };
        moved.within(hints)
    }

    /// The nearest number that its type and its range allow.
    pub fn within(self, hints: &Hints) -> Self {
        let range = hints.range;
        let min = range.and_then(|it| it.min).unwrap_or(f64::NEG_INFINITY);
        let max = range.and_then(|it| it.max).unwrap_or(f64::INFINITY);
        let excludes_max = range.is_some_and(|it| it.excludes_max);
        let on_open_end = excludes_max && max.is_finite();
        let whole_max = if on_open_end {
            max.ceil() - 1.0
        } else {
            max.floor()
        };
        let float = |number: f64| {
            let beyond = if on_open_end && number as f32 >= max as f32 {
                max - self.step(hints)
            } else {
                number
            };
            beyond.min(max).max(min)
        };
        // Casts from floats saturate, so a missing end is no limit.
        match self {
            Self::Signed(number, kind) => {
                let (least, most) = kind.bounds();
                let in_range = number.min(whole_max as i128).max(min.ceil() as i128);
                Self::Signed(in_range.clamp(least, most as i128), kind)
            }
            Self::Unsigned(number, kind) => {
                let in_range = number.min(whole_max as u128).max(min.ceil() as u128);
                Self::Unsigned(in_range.min(kind.bounds().1), kind)
            }
            Self::F32(number) => Self::F32(float(number.into()) as f32),
            Self::F64(number) => Self::F64(float(number)),
        }
    }

    /// The exact text if it has at most `letters`, and otherwise one with fewer decimals.
    pub fn abridged(self, letters: usize) -> String {
        let (exact, number) = (self.to_string(), self.approximate());
        let whole_letters = format!("{:.0}", number.trunc()).len();
        if exact.len() <= letters || self.is_whole() || whole_letters > exact.len() {
            return exact;
        }
        let decimals = letters.saturating_sub(whole_letters + 1).min(4);
        let rounded = format!("{number:.decimals$}").parse().unwrap_or(number);
        Self::F64(rounded + 0.0).to_string()
    }
}

/// The shortest text that reads back as the same number.
impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = match self {
            Self::Signed(number, _) => number.to_string(),
            Self::Unsigned(number, _) => number.to_string(),
            Self::F32(number) => format!("{number:?}"),
            Self::F64(number) => format!("{number:?}"),
        };
        f.write_str(text.strip_suffix(".0").unwrap_or(&text))
    }
}

#[cfg(test)]
mod tests {
    use tenon_schema::Range;

    use super::*;

    fn ranged(min: f64, max: f64, excludes_max: bool) -> Hints {
        Hints {
            range: Some(Range {
                min: Some(min),
                max: Some(max),
                excludes_max,
            }),
            ..Hints::default()
        }
    }

    #[test]
    fn whole_numbers_step_exactly_and_stop_at_their_ends() {
        let free = Hints::default();
        let huge = |number| Number::Unsigned(number, IntKind::U128);
        let near_top = huge(u128::MAX - 2);
        assert_eq!(near_top.stepped(1.0, &free), huge(u128::MAX - 1));
        assert_eq!(near_top.stepped(9.0, &free), huge(u128::MAX));
        let small = |number| Number::Signed(number, IntKind::I8);
        assert_eq!(small(0).stepped(-999.0, &free), small(-128));
        let digit = Number::Unsigned(3, IntKind::U8).stepped(99.0, &ranged(0.0, 10.0, true));
        assert_eq!(digit.to_string(), "9");
    }

    #[test]
    fn floats_step_to_tidy_numbers_inside_their_range() {
        let tenths = Hints {
            step: Some(0.1),
            ..Hints::default()
        };
        assert_eq!(Number::F64(0.0).stepped(3.0, &tenths), Number::F64(0.3));
        let (closed, open) = (ranged(0.0, 1.0, false), ranged(0.0, 1.0, true));
        assert_eq!(Number::F32(0.5).stepped(500.0, &closed), Number::F32(1.0));
        assert_eq!(Number::F32(0.5).stepped(500.0, &open), Number::F32(0.99));
        assert_eq!(Number::F32(7.0).stepped(0.0, &closed), Number::F32(7.0));
    }

    #[test]
    fn only_what_does_not_fit_is_abridged() {
        assert_eq!(Number::F32(1.234_567_8).abridged(20), "1.2345678");
        assert_eq!(Number::F32(1.234_567_8).abridged(5), "1.235");
        assert_eq!(Number::F32(-4.371_139e-8).abridged(6), "0");
        assert_eq!(Number::F64(1.234_567e300).abridged(6), "1.234567e300");
    }
}
