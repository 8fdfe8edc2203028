//! The trait that makes a Rust type usable as a field.

mod chunks;
mod collections;
mod field_info;
mod math;
mod scalars;
mod serialized;

use std::any::TypeId;

pub use field_info::{FieldInfo, Reference};
pub use serialized::Serialized;

use crate::{
    Body, Definition, ExcerptReader, ExcerptSource, Shape, Value, Variant, pack_value, unpack_value,
};

/// A type that a field can have: shown in the inspector, saved, and carried over a reload.
///
/// Derive it for your own structs and enums. To implement it by hand, forward all three functions
/// to a type that has it:
///
/// ```
/// use tenon_schema::{Attribute, Shape, Shapes, Value};
///
/// struct Metres(f32);
///
/// impl Attribute for Metres {
///     fn shape(shapes: &mut Shapes) -> Shape {
///         f32::shape(shapes)
///     }
///     fn pack(&self, out: &mut Vec<u8>) {
///         self.0.pack(out);
///     }
///     fn unpack(input: &mut &[u8]) -> Self {
///         Self(f32::unpack(input))
///     }
/// }
///
/// assert_eq!(Metres(2.0).to_value(), Value::F32(2.0));
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be an attribute",
    label = "unsupported type",
    note = "use a number, bool, String, vector, Color, EntityRef or asset reference, or an Option, Vec, array or map of those",
    note = "for your own struct or enum, add `#[derive(Attribute, Clone, Default, PartialEq)]`"
)]
pub trait Attribute: Sized + 'static {
    /// Whether maps keyed by this type are shown and stored as objects.
    #[doc(hidden)]
    const IS_TEXT: bool = false;

    /// Describes the type, adding its structs and enums to `shapes`.
    fn shape(shapes: &mut Shapes) -> Shape;

    /// Appends the value in the layout of [`pack_value`].
    ///
    /// Do not measure, read or remove what another `pack` has appended to `out`: at a checkpoint,
    /// long lists and texts go straight to the editor.
    fn pack(&self, out: &mut Vec<u8>);

    /// Takes one value from the front of `input`.
    ///
    /// # Panics
    /// If `input` was not packed for this shape.
    fn unpack(input: &mut &[u8]) -> Self;

    /// Hands the value's parts to `reader`, which takes only those that somebody looks at.
    ///
    /// By default the whole value is packed for each look. A type that can be large should forward
    /// this too.
    fn excerpt(&self, reader: &mut ExcerptReader<'_>) -> Option<Value> {
        reader.packed(&|out| self.pack(out))
    }

    /// Replaces the value with the one at the front of `input`.
    #[doc(hidden)]
    #[inline]
    fn unpack_over(&mut self, input: &mut &[u8]) {
        *self = Self::unpack(input);
    }

    /// Tells an [`EntityRef`](crate::EntityRef) which field holds it.
    #[doc(hidden)]
    #[must_use]
    fn in_field(self, _name: &'static &'static str) -> Self {
        self
    }

    /// Packs each of `items`. Numbers do it in one copy.
    #[doc(hidden)]
    fn pack_all(items: &[Self], out: &mut Vec<u8>) {
        chunks::pack_items(items, out);
    }

    /// Takes `count` values from the front of `input`.
    #[doc(hidden)]
    fn unpack_all(count: usize, input: &mut &[u8]) -> Vec<Self> {
        (0..count).map(|_| Self::unpack(input)).collect()
    }

    /// The canonical value.
    fn to_value(&self) -> Value {
        let (shape, definitions) = Shapes::of::<Self>();
        let mut bytes = Vec::new();
        self.pack(&mut bytes);
        unpack_value(&shape, &definitions, &mut bytes.as_slice()).expect("`pack` follows `shape`")
    }

    /// Reads a canonical value.
    fn from_value(value: &Value) -> Option<Self> {
        let (shape, definitions) = Shapes::of::<Self>();
        let mut bytes = Vec::new();
        pack_value(&shape, &definitions, value, &mut bytes).ok()?;
        Some(Self::unpack(&mut bytes.as_slice()))
    }
}

/// An [`Attribute`] whose type is erased.
pub trait Packed {
    /// Appends the value.
    fn save(&self, out: &mut Vec<u8>);
    /// Replaces the value with the one at the front of `input`.
    fn load(&mut self, input: &mut &[u8]);
    /// As [`Attribute::excerpt`].
    fn offer_parts(&self, reader: &mut ExcerptReader<'_>) -> Option<Value> {
        reader.packed(&|out| self.save(out))
    }
}

/// Lets an excerpt be taken of a field whose type is erased.
pub struct ErasedField<'a>(pub &'a dyn Packed);

impl ExcerptSource for ErasedField<'_> {
    fn offer(&self, reader: &mut ExcerptReader<'_>) -> Option<Value> {
        self.0.offer_parts(reader)
    }
}

impl<T: Attribute> Packed for T {
    fn save(&self, out: &mut Vec<u8>) {
        self.pack(out);
    }

    fn load(&mut self, input: &mut &[u8]) {
        self.unpack_over(input);
    }

    fn offer_parts(&self, reader: &mut ExcerptReader<'_>) -> Option<Value> {
        self.excerpt(reader)
    }
}

/// Collects the structs and enums that one descriptor uses.
#[derive(Default)]
pub struct Shapes {
    definitions: Vec<Definition>,
    known: Vec<(TypeId, u32)>,
    /// Packed defaults, which can be read only once every definition is there.
    defaults: Vec<Option<Vec<u8>>>,
    save_versions: Vec<(Shape, SaveVersion)>,
}

impl Shapes {
    /// The shape of `T`, and the definitions that it points at.
    pub fn of<T: Attribute>() -> (Shape, Vec<Definition>) {
        let mut shapes = Self::default();
        (T::shape(&mut shapes), shapes.finish())
    }

    /// Defines the struct `T`, once. The fields' defaults come from `T::default()`.
    pub fn define_struct<T: Attribute + Default>(
        &mut self,
        name: &str,
        fields: &[FieldInfo],
    ) -> Shape {
        let body = |shapes: &mut Self| shapes.body(fields);
        self.define(TypeId::of::<T>(), name, packed_default::<T>, &body)
    }

    /// Defines the enum `T`, once. It packs as a `u32` variant index, then the variant's fields.
    pub fn define_enum<T: Attribute + Default>(
        &mut self,
        name: &str,
        variants: fn(&mut Self) -> Vec<Variant>,
    ) -> Shape {
        let body = |s: &mut Self| Body::Enum {
            variants: variants(s),
            default: Value::Null,
        };
        self.define(TypeId::of::<T>(), name, packed_default::<T>, &body)
    }

    /// Defines the named fields of one enum variant. Each defaults to its shape's blank value.
    pub fn define_variant_fields(&mut self, name: &str, fields: &[FieldInfo]) -> Shape {
        let body = self.body(fields);
        Shape::Defined(self.push(name, body, None))
    }

    /// Notes the version that a struct has in saved games, and returns its shape.
    pub fn with_save_version(&mut self, shape: Shape, version: SaveVersion) -> Shape {
        self.save_versions.push((shape.clone(), version));
        shape
    }

    /// The versions that structs declare for saved games.
    pub fn save_versions(&self) -> &[(Shape, SaveVersion)] {
        &self.save_versions
    }

    fn body(&mut self, fields: &[FieldInfo]) -> Body {
        let described = fields.iter().filter_map(|field| field.describe(self));
        Body::Struct(described.collect())
    }

    fn define(
        &mut self,
        id: TypeId,
        name: &str,
        default: fn() -> Vec<u8>,
        body: &dyn Fn(&mut Self) -> Body,
    ) -> Shape {
        if let Some(&(_, index)) = self.known.iter().find(|(known, _)| *known == id) {
            return Shape::Defined(index);
        }
        // The index is taken first, because the body may mention the type again.
        let index = self.push(name, Body::Struct(Vec::new()), Some(default()));
        self.known.push((id, index));
        self.definitions[index as usize].body = body(self);
        Shape::Defined(index)
    }

    fn push(&mut self, name: &str, body: Body, default: Option<Vec<u8>>) -> u32 {
        self.definitions.push(Definition {
            name: name.into(),
            body,
        });
        self.defaults.push(default);
        self.definitions.len() as u32 - 1
    }

    /// The definitions, with their defaults filled in.
    pub fn finish(self) -> Vec<Definition> {
        let (mut definitions, defaults) = (self.definitions, self.defaults);
        for (index, packed) in defaults.iter().enumerate() {
            let Some(mut packed) = packed.as_deref() else {
                continue;
            };
            let value = unpack_value(&Shape::Defined(index as u32), &definitions, &mut packed);
            let value = value.expect("`pack` follows `shape`");
            match (&mut definitions[index].body, value) {
                (Body::Struct(fields), Value::Map(entries)) => {
                    for (field, (_, value)) in fields.iter_mut().zip(entries) {
                        field.default = value;
                    }
                }
                (Body::Enum { default, .. }, value) => *default = value,
                (Body::Struct(_), _) => unreachable!("a struct unpacks as a map"),
            }
        }
        for index in (0..defaults.len()).filter(|&index| defaults[index].is_none()) {
            if let Body::Struct(mut fields) = definitions[index].body.clone() {
                fields
                    .iter_mut()
                    .for_each(|f| f.default = f.shape.blank(&definitions));
                definitions[index].body = Body::Struct(fields);
            }
        }
        definitions
    }
}

fn packed_default<T: Attribute + Default>() -> Vec<u8> {
    let mut bytes = Vec::new();
    T::default().pack(&mut bytes);
    bytes
}

/// Implements [`Attribute`] for a type by way of another that has it.
macro_rules! attribute_as {
    ($($ty:ty as $stored:ty, $shape:expr, $to:expr, $from:expr;)*) => {$(
        impl $crate::Attribute for $ty {
            fn shape(shapes: &mut $crate::Shapes) -> $crate::Shape {
                let own: Option<$crate::Shape> = $shape;
                own.unwrap_or_else(|| <$stored>::shape(shapes))
            }

            #[inline]
            fn pack(&self, out: &mut Vec<u8>) {
                let to: fn(&Self) -> $stored = $to;
                to(self).pack(out);
            }

            #[inline]
            fn unpack(input: &mut &[u8]) -> Self {
                let from: fn($stored) -> Self = $from;
                from(<$stored>::unpack(input))
            }

            fn pack_all(items: &[Self], out: &mut Vec<u8>) {
                $crate::attribute::chunks::pack_items_as::<Self, $stored>(items, $to, out);
            }
        }
    )*};
}
use attribute_as;

/// What `#[attribute(version = 1, migrate = Self::migrate)]` says about a struct that is saved.
#[derive(Clone, Copy, Debug, Default)]
pub struct SaveVersion {
    /// Raised by the author when older saves need the migrate function.
    pub number: u32,
    /// Takes the saved version and the struct's fields as a map, and returns the new map.
    pub migrate: Option<fn(u32, Value) -> Value>,
}
