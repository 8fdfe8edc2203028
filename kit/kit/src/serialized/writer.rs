//! From a value to its bytes.

use serde_core::ser::{self, Serialize};
use tenon_schema::Attribute;

use super::{Error, tag};

type Written = Result<(), Error>;

pub(super) struct Writer<'a>(pub(super) &'a mut Vec<u8>);

/// A list or a map in progress.
pub(super) struct Compound<'a> {
    out: &'a mut Vec<u8>,
    /// A variant's data is inside a map of its own.
    is_in_variant: bool,
}

impl<'a> Writer<'a> {
    fn tagged(self, tag: u8, value: impl Attribute) -> Written {
        self.0.push(tag);
        value.pack(self.0);
        Ok(())
    }

    fn counted(self, tag: u8, bytes: &[u8]) -> Written {
        Writer(self.0).tagged(tag, bytes.len())?;
        self.0.extend_from_slice(bytes);
        Ok(())
    }

    fn open(self, variant: Option<&str>, tag: u8) -> Result<Compound<'a>, Error> {
        if let Some(name) = variant {
            self.0.push(tag::MAP);
            name.serialize(Writer(self.0))?;
        }
        self.0.push(tag);
        Ok(Compound {
            out: self.0,
            is_in_variant: variant.is_some(),
        })
    }
}

impl Compound<'_> {
    fn item<T: Serialize + ?Sized>(&mut self, item: &T) -> Written {
        item.serialize(Writer(self.out))
    }

    fn close(self) -> Written {
        self.out.push(tag::END);
        self.out.extend(self.is_in_variant.then_some(tag::END));
        Ok(())
    }
}

macro_rules! numbers {
    ($($tag:ident as $wide:ty: $($method:ident($ty:ty))*;)*) => {$($(
        fn $method(self, number: $ty) -> Written {
            self.tagged(tag::$tag, <$wide>::from(number))
        }
    )*)*};
}

impl<'a> ser::Serializer for Writer<'a> {
    type Ok = ();
    type Error = Error;
    type SerializeSeq = Compound<'a>;
    type SerializeTuple = Compound<'a>;
    type SerializeTupleStruct = Compound<'a>;
    type SerializeTupleVariant = Compound<'a>;
    type SerializeMap = Compound<'a>;
    type SerializeStruct = Compound<'a>;
    type SerializeStructVariant = Compound<'a>;

    numbers! {
        BOOL as bool: serialize_bool(bool);
        I64 as i64: serialize_i8(i8) serialize_i16(i16) serialize_i32(i32) serialize_i64(i64);
        U64 as u64: serialize_u8(u8) serialize_u16(u16) serialize_u32(u32) serialize_u64(u64);
        I128 as i128: serialize_i128(i128);
        U128 as u128: serialize_u128(u128);
        F32 as f32: serialize_f32(f32);
        F64 as f64: serialize_f64(f64);
    }

    fn serialize_char(self, letter: char) -> Written {
        self.serialize_str(letter.encode_utf8(&mut [0; 4]))
    }

    fn serialize_str(self, text: &str) -> Written {
        self.counted(tag::TEXT, text.as_bytes())
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Written {
        self.counted(tag::BYTES, bytes)
    }

    fn serialize_none(self) -> Written {
        self.0.push(tag::NONE);
        Ok(())
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Written {
        self.0.push(tag::SOME);
        value.serialize(self)
    }

    fn serialize_unit(self) -> Written {
        self.0.push(tag::UNIT);
        Ok(())
    }

    fn serialize_unit_struct(self, _: &str) -> Written {
        self.serialize_unit()
    }

    fn serialize_unit_variant(self, _: &str, _: u32, variant: &str) -> Written {
        self.serialize_str(variant)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &str, value: &T) -> Written {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &str,
        _: u32,
        variant: &str,
        value: &T,
    ) -> Written {
        self.collect_map([(variant, value)])
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Compound<'a>, Error> {
        self.open(None, tag::LIST)
    }

    fn serialize_tuple(self, _: usize) -> Result<Compound<'a>, Error> {
        self.open(None, tag::LIST)
    }

    fn serialize_tuple_struct(self, _: &str, _: usize) -> Result<Compound<'a>, Error> {
        self.open(None, tag::LIST)
    }

    fn serialize_tuple_variant(
        self,
        _: &str,
        _: u32,
        variant: &str,
        _: usize,
    ) -> Result<Compound<'a>, Error> {
        self.open(Some(variant), tag::LIST)
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Compound<'a>, Error> {
        self.open(None, tag::MAP)
    }

    fn serialize_struct(self, _: &str, _: usize) -> Result<Compound<'a>, Error> {
        self.open(None, tag::MAP)
    }

    fn serialize_struct_variant(
        self,
        _: &str,
        _: u32,
        variant: &str,
        _: usize,
    ) -> Result<Compound<'a>, Error> {
        self.open(Some(variant), tag::MAP)
    }
}

macro_rules! compounds {
    ($($trait:ident: $($method:ident($($name:ident)?))*;)*) => {$(
        impl ser::$trait for Compound<'_> {
            type Ok = ();
            type Error = Error;

            $(fn $method<T: Serialize + ?Sized>(&mut self, $($name: &'static str,)? value: &T) -> Written {
                $(self.item($name)?;)?
                self.item(value)
            })*

            fn end(self) -> Written {
                self.close()
            }
        }
    )*};
}

compounds! {
    SerializeSeq: serialize_element();
    SerializeTuple: serialize_element();
    SerializeTupleStruct: serialize_field();
    SerializeTupleVariant: serialize_field();
    SerializeMap: serialize_key() serialize_value();
    SerializeStruct: serialize_field(name);
    SerializeStructVariant: serialize_field(name);
}
