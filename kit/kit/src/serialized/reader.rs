//! From bytes to a value, whose type may have changed since they were written.

use serde_core::de::value::{MapAccessDeserializer, StrDeserializer};
use serde_core::de::{self, DeserializeSeed, Error as _, Visitor};
use tenon_schema::Attribute;

use super::{Error, tag};

/// Holds what is left of the bytes.
pub(super) struct Reader<'de>(pub(super) &'de [u8]);

impl<'de> Reader<'de> {
    fn bytes(&mut self, len: usize) -> Result<&'de [u8], Error> {
        (self.0.split_off(..len)).ok_or_else(|| Error::custom("it ends early"))
    }

    fn number<T: Attribute>(&mut self) -> Result<T, Error> {
        Ok(T::unpack(&mut self.bytes(size_of::<T>())?))
    }

    fn counted(&mut self) -> Result<&'de [u8], Error> {
        let len: u32 = self.number()?;
        self.bytes(len as usize)
    }

    fn text(&mut self) -> Result<&'de str, Error> {
        str::from_utf8(self.counted()?).map_err(Error::custom)
    }

    /// Takes `tag`, if it comes next.
    fn eat(&mut self, tag: u8) -> bool {
        self.0.first() == Some(&tag) && self.bytes(1).is_ok()
    }

    /// Runs `visit` on the parts of a list or a map, which must take them all.
    fn parts<R>(&mut self, visit: impl FnOnce(&mut Self) -> Result<R, Error>) -> Result<R, Error> {
        let value = visit(self)?;
        match self.eat(tag::END) {
            true => Ok(value),
            false => Err(Error::custom("it has more parts than its type")),
        }
    }

    fn next_part<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Error> {
        match self.0.first() {
            Some(&tag::END) => Ok(None),
            _ => seed.deserialize(self).map(Some),
        }
    }
}

impl<'de> de::Deserializer<'de> for &mut Reader<'de> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.number()? {
            tag::UNIT => visitor.visit_unit(),
            tag::BOOL => visitor.visit_bool(self.number()?),
            tag::I64 => visitor.visit_i64(self.number()?),
            tag::U64 => visitor.visit_u64(self.number()?),
            tag::I128 => visitor.visit_i128(self.number()?),
            tag::U128 => visitor.visit_u128(self.number()?),
            tag::F32 => visitor.visit_f32(self.number()?),
            tag::F64 => visitor.visit_f64(self.number()?),
            tag::TEXT => visitor.visit_borrowed_str(self.text()?),
            tag::BYTES => visitor.visit_borrowed_bytes(self.counted()?),
            tag::NONE => visitor.visit_none(),
            tag::SOME => visitor.visit_some(self),
            tag::LIST => self.parts(|parts| visitor.visit_seq(parts)),
            tag::MAP => self.parts(|parts| visitor.visit_map(parts)),
            _ => Err(Error::custom("it has fewer parts than its type")),
        }
    }

    /// A value that has become optional is kept.
    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.0.first() {
            Some(&(tag::NONE | tag::SOME)) => self.deserialize_any(visitor),
            _ => visitor.visit_some(self),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        _: &[&str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        if self.eat(tag::TEXT) {
            visitor.visit_enum(StrDeserializer::new(self.text()?))
        } else if self.eat(tag::MAP) {
            self.parts(|parts| visitor.visit_enum(MapAccessDeserializer::new(parts)))
        } else {
            self.deserialize_any(visitor)
        }
    }

    serde_core::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf unit
        unit_struct seq tuple tuple_struct map struct identifier ignored_any
    }
}

impl<'de> de::SeqAccess<'de> for Reader<'de> {
    type Error = Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Error> {
        self.next_part(seed)
    }
}

impl<'de> de::MapAccess<'de> for Reader<'de> {
    type Error = Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Error> {
        self.next_part(seed)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Error> {
        seed.deserialize(self)
    }
}
