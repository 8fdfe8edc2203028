//! Finds how a field is carried over a reload: as an `Attribute`, else through serde, else not at all.
//!
//! The derives cannot see a type's traits. So they name items that exist for one trait each, and the
//! compiler takes the first that applies.

use std::marker::PhantomData;

use serde_core::Serialize;
use serde_core::de::DeserializeOwned;
use tenon_schema::{Attribute, FieldInfo, Packed, Serialized, Shape, Shapes};

use crate::serialized::ThroughSerde;

type Describe = fn(&mut Shapes) -> Shape;

/// Asks about a field of type `T`.
pub struct FieldProbe<T>(pub PhantomData<T>);

/// Asks whether `T` has serde's traits.
pub struct SerdeProbe<T>(PhantomData<T>);

impl<T: Attribute> FieldProbe<T> {
    /// The shape of the field.
    pub const SHAPE: Option<Describe> = Some(T::shape);

    /// The field, for packing.
    #[inline]
    pub fn carried(self, field: &mut T) -> Option<&mut dyn Packed> {
        Some(field)
    }

    /// The same, for a field that is marked as an attribute.
    #[inline]
    pub fn attribute(field: &mut T) -> Option<&mut dyn Packed> {
        Some(field)
    }
}

impl<T: Serialize + DeserializeOwned> SerdeProbe<T> {
    /// The shape of the field, if it is no attribute.
    pub const SHAPE: Option<Describe> = Some(Serialized::shape);
}

/// What either probe gives where its own `SHAPE` does not apply.
pub trait NotAttribute {
    /// No shape.
    const SHAPE: Option<Describe> = None;

    /// Keeps the field's one compile error from becoming two.
    fn attribute<T>(_field: &mut T) -> Option<&mut dyn Packed> {
        None
    }
}

impl<T> NotAttribute for FieldProbe<T> {}
impl<T> NotAttribute for SerdeProbe<T> {}

/// The second choice for `carried`.
pub trait ThroughSerdeProbe<T> {
    /// The field, for packing.
    fn carried(self, field: &mut T) -> Option<&mut dyn Packed>;
}

impl<T: Serialize + DeserializeOwned> ThroughSerdeProbe<T> for FieldProbe<T> {
    fn carried(self, field: &mut T) -> Option<&mut dyn Packed> {
        Some(ThroughSerde::wrap(field))
    }
}

/// The last choice, since it takes a reference.
pub trait NotCarried<T> {
    /// A deprecation is the one warning that a library can give at its caller's code.
    #[deprecated = "this field starts afresh after a reload. Add `#[derive(Attribute, Default)]` or \
                    serde's traits to its type, or mark the field `#[state(rebuilt)]`"]
    fn carried<'a>(&self, _field: &'a mut T) -> Option<&'a mut dyn Packed> {
        None
    }
}

impl<T> NotCarried<T> for FieldProbe<T> {}

/// The row of a field with no `#[attribute]`, from what the probes have found.
pub const fn probed_field(
    name: &'static str,
    type_name: &'static str,
    [as_attribute, through_serde]: [Option<Describe>; 2],
    is_exposed: bool,
) -> FieldInfo {
    let is_attribute = as_attribute.is_some();
    FieldInfo {
        shape: if is_attribute {
            as_attribute
        } else {
            through_serde
        },
        is_state: !(is_attribute && is_exposed),
        hidden: !is_attribute,
        ..FieldInfo::uncarried(name, type_name)
    }
}
