//! The types that a field can have.

use std::fmt;

use crate::{Condition, Value, category, label_of, label_or, owned};

/// The type of a field.
#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    /// `bool`.
    Bool,
    /// A whole number.
    Int(IntKind),
    /// `f32`.
    F32,
    /// `f64`.
    F64,
    /// Text.
    String,
    /// Two `f32`s.
    Vec2,
    /// Three `f32`s.
    Vec3,
    /// Four `f32`s.
    Vec4,
    /// A rotation as x, y, z, w.
    Quat,
    /// Linear red, green, blue and alpha.
    Color,
    /// A reference to an entity, or none.
    Entity,
    /// A reference to a file of the named [category](crate::category), or none.
    Asset(String),
    /// A value or nothing.
    Option(Box<Shape>),
    /// Any number of values.
    List(Box<Shape>),
    /// Exactly so many values.
    Array(Box<Shape>, u32),
    /// Values under string keys.
    Map(Box<Shape>),
    /// A value of each shape.
    Tuple(Vec<Shape>),
    /// A struct or enum: an index into the descriptor's definitions, so that it can recurse.
    Defined(u32),
}

impl Shape {
    /// How many `f32`s a vector, quaternion or colour has.
    pub fn lanes(&self) -> Option<usize> {
        match self {
            Self::Vec2 => Some(2),
            Self::Vec3 => Some(3),
            Self::Vec4 | Self::Quat | Self::Color => Some(4),
            _ => None,
        }
    }

    /// The canonical value that a new list item of this shape starts with.
    pub fn blank(&self, definitions: &[Definition]) -> Value {
        match self {
            Self::Bool => Value::Bool(false),
            Self::Int(_) => Value::Int(0),
            Self::F32 => Value::F32(0.0),
            Self::F64 => Value::F64(0.0),
            Self::String => Value::String(String::new()),
            Self::Vec2 => Value::floats([0.0; 2]),
            Self::Vec3 => Value::floats([0.0; 3]),
            Self::Vec4 => Value::floats([0.0; 4]),
            Self::Quat => Value::floats([0.0, 0.0, 0.0, 1.0]),
            Self::Color => Value::floats([1.0; 4]),
            Self::Entity | Self::Asset(_) | Self::Option(_) => Value::Null,
            Self::List(_) => Value::List(Vec::new()),
            Self::Map(_) => Value::Map(Vec::new()),
            Self::Array(item, len) => Value::List(vec![item.blank(definitions); *len as usize]),
            Self::Tuple(items) => Value::List(items.iter().map(|s| s.blank(definitions)).collect()),
            Self::Defined(index) => match &definitions[*index as usize].body {
                Body::Struct(fields) => {
                    let defaults = fields.iter().map(|f| (f.name.clone(), f.default.clone()));
                    Value::Map(defaults.collect())
                }
                Body::Enum { default, .. } => default.clone(),
            },
        }
    }

    /// The shape as Rust spells it, for messages.
    pub fn name(&self, definitions: &[Definition]) -> String {
        match self {
            Self::Bool => "bool".into(),
            Self::Int(kind) => format!("{kind:?}").to_lowercase(),
            Self::F32 => "f32".into(),
            Self::F64 => "f64".into(),
            Self::String | Self::Vec2 | Self::Vec3 | Self::Vec4 | Self::Quat | Self::Color => {
                format!("{self:?}")
            }
            Self::Entity => "EntityRef".into(),
            Self::Asset(name) => match category::data_type(name) {
                Some(type_name) => format!("DataRef<{type_name}>"),
                None => format!("{}Ref", label_of(name)),
            },
            Self::Option(inner) => format!("Option<{}>", inner.name(definitions)),
            Self::List(item) => format!("Vec<{}>", item.name(definitions)),
            Self::Array(item, len) => format!("[{}; {len}]", item.name(definitions)),
            Self::Map(item) => format!("Map<String, {}>", item.name(definitions)),
            Self::Tuple(items) => {
                let names: Vec<_> = items.iter().map(|s| s.name(definitions)).collect();
                format!("({})", names.join(", "))
            }
            Self::Defined(index) => definitions[*index as usize].name.clone(),
        }
    }
}

/// The width and sign of a whole number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "each is named after its Rust type")]
pub enum IntKind {
    I8,
    I16,
    I32,
    I64,
    I128,
    U8,
    U16,
    U32,
    U64,
    U128,
}

impl IntKind {
    /// The size in bytes.
    pub fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::I32 | Self::U32 => 4,
            Self::I64 | Self::U64 => 8,
            Self::I128 | Self::U128 => 16,
        }
    }

    /// Whether it can be negative.
    pub fn is_signed(self) -> bool {
        matches!(
            self,
            Self::I8 | Self::I16 | Self::I32 | Self::I64 | Self::I128
        )
    }

    /// The least and the greatest value.
    pub fn bounds(self) -> (i128, u128) {
        let unused_bits = 128 - 8 * self.size();
        if self.is_signed() {
            (i128::MIN >> unused_bits, (i128::MAX >> unused_bits) as u128)
        } else {
            (0, u128::MAX >> unused_bits)
        }
    }
}

/// A struct or an enum.
#[derive(Clone, Debug, PartialEq)]
pub struct Definition {
    /// The Rust name, for messages. Nothing stored depends on it.
    pub name: String,
    /// What it is made of.
    pub body: Body,
}

/// What a [`Definition`] is made of.
#[derive(Clone, Debug, PartialEq)]
pub enum Body {
    /// Named fields. Those of a tuple struct are named `0`, `1` and so on.
    Struct(Vec<Field>),
    /// One of several variants.
    Enum {
        /// The choices, in declaration order.
        variants: Vec<Variant>,
        /// The canonical default value.
        default: Value,
    },
}

/// One choice of an enum.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Variant {
    /// The stored name.
    pub name: String,
    /// What the editor shows.
    pub label: String,
    /// Earlier names.
    pub was: Vec<String>,
    /// Its data: the one unnamed field, a tuple of several, or a struct of named ones.
    pub data: Option<Shape>,
}

impl Variant {
    /// A variant. An empty `label` is made from the name.
    pub fn new(name: &str, label: &str, was: &[&str], data: Option<Shape>) -> Self {
        Self {
            name: name.into(),
            label: label_or(label, name),
            was: owned(was),
            data,
        }
    }
}

/// A field of a plugin type or of a struct.
#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    /// The stored name.
    pub name: String,
    /// Earlier names.
    pub was: Vec<String>,
    /// Its type.
    pub shape: Shape,
    /// The canonical value it has when nobody set it. Null for a plugin's runtime state.
    pub default: Value,
    /// How the editor presents it.
    pub hints: Hints,
}

impl Field {
    /// A field with a label made from its name, and no other hint.
    pub fn new(name: &str, shape: Shape) -> Self {
        Self {
            name: name.into(),
            was: Vec::new(),
            shape,
            default: Value::Null,
            hints: Hints {
                label: label_of(name),
                ..Hints::default()
            },
        }
    }
}

impl Field {
    /// Whether it is a reference, or a list of them, that must be set. A reference counts as one if it
    /// is set and as none otherwise, so that is a range from 1.
    pub fn is_required(&self) -> bool {
        let mut shape = &self.shape;
        while let Shape::List(item) | Shape::Array(item, _) = shape {
            shape = item;
        }
        let least = self.hints.range.and_then(|range| range.min);
        matches!(shape, Shape::Entity | Shape::Asset(_)) && least == Some(1.0)
    }
}

/// How the editor presents a field. Empty text means none.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Hints {
    /// The name that is shown.
    pub label: String,
    /// The doc comment.
    pub tooltip: String,
    /// Limits on what a user may enter, for every number in the field outside nested structs.
    pub range: Option<Range>,
    /// How much a drag or an arrow key changes a number.
    pub step: Option<f64>,
    /// Shown after a number.
    pub unit: String,
    /// Text gets several lines.
    pub multiline: bool,
    /// Users cannot edit it; code can.
    pub read_only: bool,
    /// Saved and described, but not shown.
    pub hidden: bool,
    /// The section it is in.
    pub group: String,
    /// The tab it is on.
    pub category: String,
    /// It is shown only while this holds.
    pub show_if: Option<Condition>,
}

/// Limits on a number.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Range {
    /// The least value.
    pub min: Option<f64>,
    /// The greatest value, or the first one too great.
    pub max: Option<f64>,
    /// Whether `max` itself is outside.
    pub excludes_max: bool,
}

impl Range {
    /// Whether `value` is inside. Anything but a number is.
    pub fn contains(&self, value: &Value) -> bool {
        let Some(number) = value.as_f64() else {
            return true;
        };
        // `0.1_f32` is above `0.1_f64`, yet an author means it to be inside `..=0.1`.
        let bound = |b: f64| match value {
            Value::F32(_) => f64::from(b as f32),
            _ => b,
        };
        let is_below = |max| number < bound(max) || !self.excludes_max && number == bound(max);
        self.min.is_none_or(|min| number >= bound(min)) && self.max.is_none_or(is_below)
    }
}

/// As Rust spells it: `-360..=360`.
impl fmt::Display for Range {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(min) = self.min {
            write!(f, "{min}")?;
        }
        f.write_str("..")?;
        match self.max {
            Some(max) if self.excludes_max => write!(f, "{max}"),
            Some(max) => write!(f, "={max}"),
            None => Ok(()),
        }
    }
}
