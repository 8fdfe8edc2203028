//! Conversions between numbers. Only those to `f32` round.

use tenon_schema::{IntKind, Value};

/// The number that an `f32` stands for: its shortest decimal, as a file holds it.
pub fn shortest_decimal(number: f32) -> f64 {
    if !number.is_finite() {
        return number.into();
    }
    // Between two equally near decimals `std` rounds up, but JSON writers round to even, as
    // formatting with a precision does.
    let shortest = format!("{number:e}");
    let even = format!("{number:.*e}", significant_digits(&shortest) - 1);
    let text = if even.parse() == Ok(number) {
        even
    } else {
        shortest
    };
    text.parse().expect("a formatted float parses")
}

fn significant_digits(scientific: &str) -> usize {
    let mantissa = scientific.bytes().take_while(|&byte| byte != b'e');
    mantissa.filter(u8::is_ascii_digit).count()
}

/// The `f32` nearest to the decimal that `number` was read from.
pub(super) fn round_to_f32(number: f64) -> f32 {
    // A cast rounds a second time, which goes wrong only halfway between two `f32`s.
    let halfway = number.to_bits() & ((1 << 29) - 1) == 1 << 28;
    let cast = number as f32;
    if cast.is_normal() && !halfway {
        cast
    } else {
        format!("{number:e}").parse().unwrap_or(cast)
    }
}

pub(super) fn to_f64(value: &Value) -> Option<f64> {
    match *value {
        Value::Int(number) => Some(number as f64).filter(|&float| float as i128 == number),
        Value::F32(number) => Some(shortest_decimal(number)),
        Value::F64(number) => Some(number),
        _ => None,
    }
}

/// The nearest `f32`, unless the number is too large for one.
pub(super) fn nearest_f32(value: &Value) -> Option<f32> {
    match *value {
        Value::Int(number) => Some(number as f32),
        Value::F32(number) => Some(number),
        Value::F64(number) if number == 0.0 || !number.is_finite() => Some(number as f32),
        Value::F64(number) => Some(round_to_f32(number)).filter(|rounded| rounded.is_finite()),
        _ => None,
    }
}

/// The same, but an integer must keep all its digits, since it may be a count or an id.
pub(super) fn to_f32(value: &Value) -> Option<f32> {
    let rounded = nearest_f32(value)?;
    let is_kept =
        |number: i128| rounded as i128 == number || shortest_decimal(rounded) as i128 == number;
    match *value {
        Value::Int(number) if !is_kept(number) => None,
        _ => Some(rounded),
    }
}

pub(super) fn to_int(kind: IntKind, value: &Value) -> Option<Value> {
    let number = match value {
        Value::Int(number) => *number,
        Value::String(digits) => return wide_int(kind, digits).filter(|wide| wide == value),
        // Readers of JSON round larger whole numbers, so those may not be what was typed.
        _ => to_f64(value).filter(|n| n.fract() == 0.0 && n.abs() < i64::MAX as f64)? as i128,
    };
    let (min, max) = kind.bounds();
    (number >= min && (number < 0 || number as u128 <= max)).then_some(Value::Int(number))
}

/// The canonical value of a 128-bit integer that is given in decimal digits.
pub(super) fn wide_int(kind: IntKind, digits: &str) -> Option<Value> {
    let text = match kind {
        IntKind::I128 => digits.parse::<i128>().ok()?.to_string(),
        IntKind::U128 => digits.parse::<u128>().ok()?.to_string(),
        _ => return None,
    };
    let is_narrow = |n: &i128| (i64::MIN.into()..=u64::MAX.into()).contains(n);
    let narrow = text.parse().ok().filter(is_narrow);
    Some(narrow.map_or(Value::String(text), Value::Int))
}
