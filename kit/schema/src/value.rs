//! The one dynamic value, which reads without a descriptor.

use std::fmt;

use crate::Entity;

/// How deeply lists and maps may nest in a value.
pub const MAX_DEPTH: usize = 100;
/// The most levels in a running value that a reload converts. One whose type is unchanged has no limit.
pub const MAX_STATE_DEPTH: usize = 2000;

/// A value as a scene file holds it: JSON, plus references and single-precision floats.
///
/// A value that fits a [`Shape`](crate::Shape) exactly is *canonical*:
///
/// | Shape | Canonical value |
/// |---|---|
/// | Integers | `Int`; beyond 64 bits, a `String` of decimal digits |
/// | `f32`, `f64` | `F32`, `F64` |
/// | Vectors, quaternions, colours | A `List` of `F32` |
/// | Entity and asset references | `Entity`, `Asset`, or `Null` for none |
/// | `Option` | `Null`, or [`Value::some`] of the contents |
/// | Lists, arrays, tuples | `List` |
/// | Maps | `Map`, sorted by key |
/// | Structs | `Map`, with every field, in declaration order |
/// | Enums | The variant's name as a `String`; with data, a `Map` from that name to the data |
///
/// Floats compare by their bits, so `-0.0` differs from `0.0` and a NaN equals itself.
#[derive(Clone, Debug, Default)]
pub enum Value {
    /// Nothing.
    #[default]
    Null,
    /// True or false.
    Bool(bool),
    /// A whole number from `i64::MIN` to `u64::MAX`.
    Int(i128),
    /// A single-precision float. It stands for its shortest decimal form, as in a file.
    F32(f32),
    /// A double-precision float.
    F64(f64),
    /// Text.
    String(String),
    /// A reference to an entity.
    Entity(Entity),
    /// A project-relative path, with forward slashes.
    Asset(String),
    /// Values in order.
    List(Vec<Value>),
    /// Values under unique keys.
    Map(Vec<(String, Value)>),
}

const SOME_KEY: &str = "$some";

impl Value {
    /// The value of `Some(self)`: itself, wrapped only where it would read as `None`.
    pub fn some(self) -> Self {
        if matches!(self, Self::Null) || self.wrapped().is_some() {
            Self::Map(vec![(SOME_KEY.into(), self)])
        } else {
            self
        }
    }

    /// Reads an `Option`; the inverse of [`Value::some`].
    pub fn as_option(&self) -> Option<&Self> {
        match self {
            Self::Null => None,
            _ => Some(self.wrapped().unwrap_or(self)),
        }
    }

    fn wrapped(&self) -> Option<&Self> {
        match self.as_map()? {
            [(key, inner)] if key == SOME_KEY => Some(inner),
            _ => None,
        }
    }

    /// Reads an enum: the variant's name, and its data if it has any.
    pub fn as_variant(&self) -> Option<(&str, Option<&Self>)> {
        match (self, self.as_map()) {
            (Self::String(name), _) => Some((name, None)),
            (_, Some([(name, data)])) => Some((name, Some(data))),
            _ => None,
        }
    }

    /// The entries of a map.
    pub fn as_map(&self) -> Option<&[(String, Self)]> {
        match self {
            Self::Map(entries) => Some(entries),
            _ => None,
        }
    }

    /// The items of a list.
    pub fn as_list(&self) -> Option<&[Self]> {
        match self {
            Self::List(items) => Some(items),
            _ => None,
        }
    }

    /// A map's value under `key`.
    pub fn get(&self, key: &str) -> Option<&Self> {
        let (_, value) = self.as_map()?.iter().find(|(name, _)| name == key)?;
        Some(value)
    }

    /// Any number, as the nearest `f64`.
    pub fn as_f64(&self) -> Option<f64> {
        match *self {
            Self::Int(number) => Some(number as f64),
            Self::F32(number) => Some(number.into()),
            Self::F64(number) => Some(number),
            _ => None,
        }
    }

    /// A list of `F32`s.
    pub fn floats(floats: impl IntoIterator<Item = f32>) -> Self {
        Self::List(floats.into_iter().map(Self::F32).collect())
    }

    /// Whether `test` holds for this value or for any inside it.
    pub fn any(&self, test: &mut impl FnMut(&Self) -> bool) -> bool {
        test(self)
            || match self {
                Self::List(items) => items.iter().any(|item| item.any(test)),
                Self::Map(entries) => entries.iter().any(|(_, value)| value.any(test)),
                _ => false,
            }
    }

    /// Calls `visit` on this value, then on every value inside it.
    pub fn visit_mut(&mut self, visit: &mut impl FnMut(&mut Self)) {
        visit(self);
        match self {
            Self::List(items) => items.iter_mut().for_each(|item| item.visit_mut(visit)),
            Self::Map(entries) => entries.iter_mut().for_each(|(_, v)| v.visit_mut(visit)),
            _ => {}
        }
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Null, Self::Null) => true,
            (Self::Bool(a), Self::Bool(b)) => a == b,
            (Self::Int(a), Self::Int(b)) => a == b,
            (Self::F32(a), Self::F32(b)) => a.to_bits() == b.to_bits(),
            (Self::F64(a), Self::F64(b)) => a.to_bits() == b.to_bits(),
            (Self::String(a), Self::String(b)) | (Self::Asset(a), Self::Asset(b)) => a == b,
            (Self::Entity(a), Self::Entity(b)) => a == b,
            (Self::List(a), Self::List(b)) => a == b,
            (Self::Map(a), Self::Map(b)) => a == b,
            _ => false,
        }
    }
}

/// One line for messages, much like JSON.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let separator = |index| if index == 0 { "" } else { ", " };
        match self {
            Self::Null => f.write_str("null"),
            Self::Bool(value) => value.fmt(f),
            Self::Int(value) => value.fmt(f),
            Self::F32(value) => write!(f, "{value:?}"),
            Self::F64(value) => write!(f, "{value:?}"),
            Self::String(text) | Self::Asset(text) => write!(f, "{text:?}"),
            Self::Entity(entity) => write!(f, "entity {entity}"),
            Self::List(items) => {
                f.write_str("[")?;
                for (index, item) in items.iter().enumerate() {
                    write!(f, "{}{item}", separator(index))?;
                }
                f.write_str("]")
            }
            Self::Map(entries) => {
                f.write_str("{")?;
                for (index, (key, value)) in entries.iter().enumerate() {
                    write!(f, "{}{key:?}: {value}", separator(index))?;
                }
                f.write_str("}")
            }
        }
    }
}
