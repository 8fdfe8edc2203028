//! Runtime state that only its guest can read.

use crate::{Attribute, Definition, Field, Shape, Shapes, Variant};

/// What a snapshot holds for a field that is carried through serde.
#[derive(Debug)]
pub enum Serialized {
    /// The value, in the kit's own form.
    Bytes(Vec<u8>),
    /// Why it could not be written.
    Failed(String),
}

/// No Rust type has this name, and no author's enum has these variants.
const NAME: &str = "a serde value";

impl Default for Serialized {
    fn default() -> Self {
        Self::Failed(String::new())
    }
}

impl Attribute for Serialized {
    fn shape(shapes: &mut Shapes) -> Shape {
        shapes.define_enum::<Self>(NAME, |shapes| {
            vec![
                Variant::new("serde bytes", "", &[], Some(Vec::<u8>::shape(shapes))),
                Variant::new("serde error", "", &[], Some(Shape::String)),
            ]
        })
    }

    fn pack(&self, out: &mut Vec<u8>) {
        u32::from(matches!(self, Self::Failed(_))).pack(out);
        match self {
            Self::Bytes(bytes) => bytes.pack(out),
            Self::Failed(error) => error.pack(out),
        }
    }

    fn unpack(input: &mut &[u8]) -> Self {
        match u32::unpack(input) {
            0 => Self::Bytes(Vec::unpack(input)),
            _ => Self::Failed(String::unpack(input)),
        }
    }
}

impl Field {
    /// Whether it holds a [`Serialized`]. Equal values may differ in those bytes, as two hash maps do.
    pub fn is_serialized(&self, definitions: &[Definition]) -> bool {
        matches!(self.shape, Shape::Defined(index) if definitions[index as usize].name == NAME)
    }
}
