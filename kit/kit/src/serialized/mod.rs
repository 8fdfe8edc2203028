//! Carries a runtime field through serde, when its type is no `Attribute`.
//!
//! The bytes name every field and variant, so they outlast a change of order. Unlike JSON or CBOR, they
//! keep every value of serde's model apart: NaNs, keys of any type, and `Some(None)`.

mod reader;
#[cfg(test)]
mod tests;
mod writer;

use std::any::type_name;
use std::cell::RefCell;
use std::collections::BTreeSet;
use std::fmt;

use serde_core::Serialize;
use serde_core::de::DeserializeOwned;
use tenon_schema::{Attribute, Packed, Serialized};

/// What comes before each value. A number follows in little-endian order, and text after its length.
mod tag {
    pub(super) const UNIT: u8 = 0;
    pub(super) const BOOL: u8 = 1;
    pub(super) const I64: u8 = 2;
    pub(super) const U64: u8 = 3;
    pub(super) const I128: u8 = 4;
    pub(super) const U128: u8 = 5;
    pub(super) const F32: u8 = 6;
    pub(super) const F64: u8 = 7;
    /// Also a character, and a variant with no data.
    pub(super) const TEXT: u8 = 8;
    pub(super) const BYTES: u8 = 9;
    pub(super) const NONE: u8 = 10;
    pub(super) const SOME: u8 = 11;
    pub(super) const LIST: u8 = 12;
    /// Also a struct, and a variant's name with its data.
    pub(super) const MAP: u8 = 13;
    /// Closes a list or a map.
    pub(super) const END: u8 = 14;
}

type Error = serde_core::de::value::Error;

/// A field that is packed as [`Serialized`].
#[repr(transparent)]
pub(crate) struct ThroughSerde<T>(T);

impl<T> ThroughSerde<T> {
    pub(crate) fn wrap(field: &mut T) -> &mut Self {
        // SAFETY: the wrapper is transparent.
        unsafe { &mut *std::ptr::from_mut(field).cast() }
    }
}

impl<T: Serialize + DeserializeOwned> Packed for ThroughSerde<T> {
    fn save(&self, out: &mut Vec<u8>) {
        let mut bytes = Vec::new();
        let written = self.0.serialize(writer::Writer(&mut bytes));
        let serialized = match written {
            Ok(()) => Serialized::Bytes(bytes),
            Err(error) => Serialized::Failed(error.to_string()),
        };
        serialized.pack(out);
    }

    /// A value that no longer fits leaves the field as it is.
    fn load(&mut self, input: &mut &[u8]) {
        match Serialized::unpack(input) {
            Serialized::Bytes(bytes) => match T::deserialize(&mut reader::Reader(&bytes)) {
                Ok(value) => self.0 = value,
                Err(error) => report_loss(type_name::<T>(), &error),
            },
            Serialized::Failed(error) => report_loss(type_name::<T>(), &error),
        }
    }
}

/// Says it once for each type, however many instances have one.
fn report_loss(type_name: &'static str, error: &dyn fmt::Display) {
    thread_local!(static REPORTED: RefCell<BTreeSet<&'static str>> = RefCell::default());
    if REPORTED.with_borrow_mut(|reported| reported.insert(type_name)) {
        tracing::warn!("A running value of `{type_name}` starts afresh: {error}");
    }
}
