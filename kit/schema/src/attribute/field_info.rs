//! A field as a constant, which compiles faster than code that builds one.

use crate::{Attribute, Condition, Field, Hints, Range, Shape, Shapes, Value, label_or, owned};

/// One row of a type's table of fields. The derives write these; empty text means none.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "most are the fields of `Field` and `Hints`")]
pub struct FieldInfo {
    pub name: &'static str,
    pub was: &'static [&'static str],
    /// `None` if the field's type is no [`Attribute`].
    pub shape: Option<fn(&mut Shapes) -> Shape>,
    /// The Rust type, for saying why the field cannot be carried.
    pub type_name: &'static str,
    /// Whether it is runtime state, which is neither shown nor saved.
    pub is_state: bool,
    pub label: &'static str,
    pub tooltip: &'static str,
    pub range: Option<Range>,
    pub step: Option<f64>,
    pub unit: &'static str,
    pub multiline: bool,
    pub read_only: bool,
    pub hidden: bool,
    pub group: &'static str,
    pub category: &'static str,
    /// The fields of a [`Condition`].
    pub show_if: Option<(&'static str, &'static [&'static str], bool)>,
}

/// A type that `#[attribute(required)]` suits.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be required",
    note = "`required` is for an `EntityRef` or an asset reference, or a `Vec` or an array of them"
)]
pub trait Reference {}

impl Reference for crate::EntityRef {}
impl<C> Reference for crate::AssetRef<C> {}
#[diagnostic::do_not_recommend]
impl<T: Reference> Reference for Vec<T> {}
#[diagnostic::do_not_recommend]
impl<T: Reference, const N: usize> Reference for [T; N] {}

impl FieldInfo {
    /// The [`range`](Self::range) of a reference that must be set; see [`Field::is_required`].
    pub const fn required<T: Reference>() -> Option<Range> {
        Some(Range {
            min: Some(1.0),
            max: None,
            excludes_max: false,
        })
    }

    /// An attribute with no hints.
    pub const fn attribute<T: Attribute>(name: &'static str) -> Self {
        Self {
            shape: Some(T::shape),
            is_state: false,
            ..Self::uncarried(name, "")
        }
    }

    /// Runtime state that survives a reload.
    pub const fn state<T: Attribute>(name: &'static str) -> Self {
        Self {
            is_state: true,
            ..Self::attribute::<T>(name)
        }
    }

    /// Runtime state that starts afresh after a reload.
    pub const fn uncarried(name: &'static str, type_name: &'static str) -> Self {
        Self {
            name,
            was: &[],
            shape: None,
            type_name,
            is_state: true,
            label: "",
            tooltip: "",
            range: None,
            step: None,
            unit: "",
            multiline: false,
            read_only: false,
            hidden: false,
            group: "",
            category: "",
            show_if: None,
        }
    }

    /// The descriptor, with no default yet, unless the field cannot be carried.
    pub fn describe(&self, shapes: &mut Shapes) -> Option<Field> {
        Some(Field {
            name: self.name.into(),
            was: owned(self.was),
            shape: self.shape?(shapes),
            default: Value::Null,
            hints: Hints {
                label: label_or(self.label, self.name),
                tooltip: self.tooltip.into(),
                range: self.range,
                step: self.step,
                unit: self.unit.into(),
                multiline: self.multiline,
                read_only: self.read_only,
                hidden: self.hidden,
                group: self.group.into(),
                category: self.category.into(),
                show_if: self.show_if.map(|(sibling, cases, negated)| Condition {
                    sibling: sibling.into(),
                    cases: owned(cases),
                    negated,
                }),
            },
        })
    }
}
