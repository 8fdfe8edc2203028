//! Numbers, text and references as attributes.

use std::time::Duration;

use super::{attribute_as, chunks};
use crate::category::Category;
use crate::{AssetRef, Attribute, Entity, EntityRef, ExcerptReader, IntKind, Shape, Shapes, Value};

const _: () = assert!(
    cfg!(target_endian = "little"),
    "lists of numbers are packed as they lie in memory"
);

macro_rules! numbers {
    ($($ty:ty => $shape:expr,)*) => {$(
        impl Attribute for $ty {
            fn shape(_: &mut Shapes) -> Shape {
                $shape
            }

            #[inline]
            fn pack(&self, out: &mut Vec<u8>) {
                out.extend_from_slice(&self.to_le_bytes());
            }

            #[inline]
            fn unpack(input: &mut &[u8]) -> Self {
                let (bytes, rest) = input.split_first_chunk().expect("a whole packed value");
                *input = rest;
                Self::from_le_bytes(*bytes)
            }

            fn pack_all(items: &[Self], out: &mut Vec<u8>) {
                chunks::append(bytemuck::cast_slice(items), out);
            }

            fn unpack_all(count: usize, input: &mut &[u8]) -> Vec<Self> {
                let bytes = input.split_off(..count.saturating_mul(size_of::<Self>()));
                let bytes = bytes.expect("a whole packed value");
                let mut items = vec![Self::default(); count];
                bytemuck::cast_slice_mut(&mut items).copy_from_slice(bytes);
                items
            }
        }
    )*};
}

numbers! {
    i8 => Shape::Int(IntKind::I8),
    i16 => Shape::Int(IntKind::I16),
    i32 => Shape::Int(IntKind::I32),
    i64 => Shape::Int(IntKind::I64),
    i128 => Shape::Int(IntKind::I128),
    u8 => Shape::Int(IntKind::U8),
    u16 => Shape::Int(IntKind::U16),
    u32 => Shape::Int(IntKind::U32),
    u64 => Shape::Int(IntKind::U64),
    u128 => Shape::Int(IntKind::U128),
    f32 => Shape::F32,
    f64 => Shape::F64,
}

attribute_as! {
    bool as u8, Some(Shape::Bool), |&on| on.into(), |byte| byte != 0;
    // 32 bits, as in wasm, so that a value means the same in the editor and the game.
    usize as u32, None, |&n| n.try_into().unwrap_or(u32::MAX), |n| n as usize;
    isize as i32, None, |&n| n.clamp(i32::MIN as isize, i32::MAX as isize) as i32, |n| n as isize;
    char as String, None, char::to_string, |text| text.chars().next().unwrap_or_default();
    Entity as u64, Some(Shape::Entity), |entity| entity.0, Entity;
    // Seconds and nanoseconds, since no float holds every duration.
    Duration as (u64, u32), None, |d| (d.as_secs(), d.subsec_nanos()),
        |(seconds, nanos)| Duration::from_secs(seconds).saturating_add(Duration::from_nanos(nanos.into()));
}

fn pack_text(text: &str, out: &mut Vec<u8>) {
    text.len().pack(out);
    chunks::append(text.as_bytes(), out);
}

impl Attribute for String {
    const IS_TEXT: bool = true;

    fn shape(_: &mut Shapes) -> Shape {
        Shape::String
    }

    fn pack(&self, out: &mut Vec<u8>) {
        pack_text(self, out);
    }

    fn unpack(input: &mut &[u8]) -> Self {
        let len = usize::unpack(input);
        let bytes = input.split_off(..len).expect("a whole packed value");
        str::from_utf8(bytes).expect("packed text is UTF-8").into()
    }

    fn excerpt(&self, reader: &mut ExcerptReader<'_>) -> Option<Value> {
        reader.text(self)
    }
}

impl Attribute for EntityRef {
    fn shape(_: &mut Shapes) -> Shape {
        Shape::Entity
    }

    #[inline]
    fn pack(&self, out: &mut Vec<u8>) {
        self.entity.pack(out);
    }

    #[inline]
    fn unpack(input: &mut &[u8]) -> Self {
        Entity::unpack(input).into()
    }

    fn unpack_over(&mut self, input: &mut &[u8]) {
        self.entity = Entity::unpack(input);
    }

    fn in_field(self, name: &'static &'static str) -> Self {
        Self {
            field: Some(name),
            ..self
        }
    }
}

impl<C: Category> Attribute for AssetRef<C> {
    fn shape(_: &mut Shapes) -> Shape {
        Shape::Asset(C::NAME.into())
    }

    fn pack(&self, out: &mut Vec<u8>) {
        pack_text(self.as_ref(), out);
    }

    fn unpack(input: &mut &[u8]) -> Self {
        Self::new(String::unpack(input))
    }
}
