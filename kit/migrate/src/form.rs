//! Decides how a stored value is to be read as a shape.
//!
//! The decision never looks into structs, so it is cheap, and fitting needs no backtracking.

use super::number::{nearest_f32, to_f32, to_f64, to_int};
use super::{ItemOverrides, body_of, fields_of, find, item_shape, takes_items};
use tenon_schema::{Body, Definition, Shape, Value, category};

/// How a value relates to a shape.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ValueForm {
    /// It has the shape's form, though parts of it may not fit.
    Direct,
    /// It is an option or a one-item list around what is wanted.
    Unwrap,
    /// It is the one item of the list that is wanted.
    Wrap,
    /// It is the right sort of container, but no part of it has the right form.
    Loose,
}

pub(super) fn form(shape: &Shape, definitions: &[Definition], value: &Value) -> Option<ValueForm> {
    FormMatcher {
        definitions,
        in_variant: false,
    }
    .form(shape, value)
}

/// The value that a field takes: the first of `main` and then `stashed` that fits, counted
/// through both. A container of misfits is the last resort, and never leaves the stash.
pub(super) fn choose(
    shape: &Shape,
    definitions: &[Definition],
    main: &[&Value],
    stashed: &[&Value],
) -> Option<usize> {
    let form = |value: &&Value| form(shape, definitions, value);
    let is_firm = |value| form(value).is_some_and(|form| form != ValueForm::Loose);
    let firm = main.iter().chain(stashed).position(is_firm);
    firm.or_else(|| main.iter().position(|value| form(value).is_some()))
}

/// What a one-item list or a wrapped option holds.
pub(super) fn peel(value: &Value) -> Option<&Value> {
    match value.as_list() {
        Some([item]) => Some(item),
        _ => value
            .as_option()
            .filter(|inner| !std::ptr::eq(*inner, value)),
    }
}

/// The canonical value, if `shape` has no parts that can fail alone and `value` converts.
pub(super) fn leaf(shape: &Shape, value: &Value) -> Option<Value> {
    Some(match (shape, value) {
        (Shape::Bool, Value::Bool(on)) => Value::Bool(*on),
        (Shape::Int(kind), _) => to_int(*kind, value)?,
        (Shape::F32, _) => Value::F32(to_f32(value)?),
        (Shape::F64, _) => Value::F64(to_f64(value)?),
        (Shape::String, Value::String(text) | Value::Asset(text)) => Value::String(text.clone()),
        (Shape::Entity | Shape::Asset(_), Value::Null) => Value::Null,
        (Shape::Entity, Value::Entity(entity)) => entity.some().map_or(Value::Null, Value::Entity),
        (Shape::Asset(_), Value::String(path) | Value::Asset(path)) if path.is_empty() => {
            Value::Null
        }
        (Shape::Asset(_), Value::Asset(path)) => Value::Asset(path.clone()),
        (Shape::Asset(kind), Value::String(path)) if category::accepts(kind, path) => {
            Value::Asset(path.clone())
        }
        (_, Value::List(items)) if shape.lanes() == Some(items.len()) => {
            let mut lanes = Vec::with_capacity(items.len());
            for item in items {
                lanes.push(Value::F32(nearest_f32(item)?));
            }
            Value::List(lanes)
        }
        _ => return None,
    })
}

#[derive(Clone, Copy)]
struct FormMatcher<'a> {
    definitions: &'a [Definition],
    /// Inside a variant's data other enums are judged by name alone, which ends the recursion.
    in_variant: bool,
}

impl FormMatcher<'_> {
    fn form(self, shape: &Shape, value: &Value) -> Option<ValueForm> {
        if self.matches(shape, value) {
            return Some(ValueForm::Direct);
        }
        let mut peeled = std::iter::successors(peel(value), |inner| peel(inner));
        if peeled.any(|inner| self.matches(shape, inner)) {
            return Some(ValueForm::Unwrap);
        }
        match (shape, value) {
            (Shape::Option(inner), _) => match self.form(inner, value.as_option()?)? {
                ValueForm::Loose => Some(ValueForm::Loose),
                _ => Some(ValueForm::Direct),
            },
            (Shape::List(item), _)
                if matches!(
                    self.form(item, value),
                    Some(ValueForm::Direct | ValueForm::Wrap)
                ) =>
            {
                Some(ValueForm::Wrap)
            }
            (Shape::List(_) | Shape::Array(..), Value::List(items))
                if takes_items(shape, items.len()) =>
            {
                Some(ValueForm::Loose)
            }
            (Shape::Map(_), Value::Map(_)) => Some(ValueForm::Loose),
            (_, Value::Map(_)) => fields_of(shape, self.definitions).map(|_| ValueForm::Loose),
            _ => None,
        }
    }

    fn matches(self, shape: &Shape, value: &Value) -> bool {
        match (shape, body_of(shape, self.definitions), value) {
            (Shape::Option(inner), ..) => value
                .as_option()
                .is_none_or(|value| self.matches(inner, value)),
            (Shape::List(_) | Shape::Array(..) | Shape::Tuple(_), _, Value::List(items)) => {
                let matches = |(index, item)| {
                    item_shape(shape, index).is_some_and(|shape| self.matches(shape, item))
                };
                takes_items(shape, items.len())
                    && (items.is_empty() || items.iter().enumerate().any(matches))
            }
            (Shape::List(_) | Shape::Array(..), _, Value::Map(_)) => {
                let base = ItemOverrides::of(value).and_then(|it| self.form(shape, it.base));
                matches!(base, Some(ValueForm::Direct | ValueForm::Loose))
            }
            (Shape::Map(item), _, Value::Map(entries)) => {
                entries.is_empty() || entries.iter().any(|(_, value)| self.matches(item, value))
            }
            (_, Some(Body::Struct(fields)), Value::Map(entries)) => {
                entries.is_empty() || entries.iter().any(|(key, _)| find(fields, key).is_some())
            }
            (_, Some(Body::Enum { variants, .. }), _) => {
                value.as_variant().is_some_and(|(name, data)| {
                    find(variants, name).is_some_and(|variant| match (&variant.data, data) {
                        (None, _) => true,
                        // A variant that gained named fields takes their defaults.
                        (Some(shape), None) => fields_of(shape, self.definitions).is_some(),
                        (Some(shape), Some(data)) => {
                            let inner = Self {
                                in_variant: true,
                                ..self
                            };
                            self.in_variant || inner.form(shape, data).is_some()
                        }
                    })
                })
            }
            _ => leaf(shape, value).is_some(),
        }
    }
}
