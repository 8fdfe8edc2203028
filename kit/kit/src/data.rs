//! Data assets, and references to them.

use std::any::TypeId;
use std::fmt;
use std::marker::PhantomData;

use tenon_schema::{Attribute, Reference, Shape, Shapes, category};

use crate::{Plugin, registry};

/// A struct whose values are files of the project. See [`Context::data`](crate::Context::data).
#[diagnostic::on_unimplemented(note = "add `#[derive(DataAsset)]`")]
pub trait DataAsset: Plugin {}

/// An attribute that names a file holding a `T`, such as `assets/rifle.data.json`, or nothing.
///
/// ```
/// # use tenon_kit::{DataAsset, DataRef};
/// # #[derive(DataAsset)] struct Weapon;
/// let rifle = DataRef::<Weapon>::new("assets/rifle.data.json");
/// assert_eq!(rifle.path(), Some("assets/rifle.data.json"));
/// ```
pub struct DataRef<T> {
    path: String,
    /// Of the path, so that a look-up need not read it.
    pub(crate) key: u64,
    holds: PhantomData<fn() -> T>,
}

/// The 64-bit FNV-1a hash of a path.
pub(crate) fn key_of(path: &str) -> u64 {
    let mix = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    path.bytes().fold(0xcbf2_9ce4_8422_2325, mix)
}

impl<T> DataRef<T> {
    /// A reference to the project-relative `path`.
    pub fn new(path: impl Into<String>) -> Self {
        let path = path.into();
        Self {
            key: key_of(&path),
            path,
            holds: PhantomData,
        }
    }

    /// The project-relative path, unless nothing is chosen.
    pub fn path(&self) -> Option<&str> {
        (!self.path.is_empty()).then_some(&self.path)
    }
}

impl<T: DataAsset> Attribute for DataRef<T> {
    fn shape(_: &mut Shapes) -> Shape {
        Shape::Asset(category::of_data(registry::stored_name(TypeId::of::<T>())))
    }

    fn pack(&self, out: &mut Vec<u8>) {
        self.path.pack(out);
    }

    fn unpack(input: &mut &[u8]) -> Self {
        Self::new(String::unpack(input))
    }
}

impl<T> Reference for DataRef<T> {}

// Derives would ask the same of `T`.
impl<T> Clone for DataRef<T> {
    fn clone(&self) -> Self {
        Self {
            path: self.path.clone(),
            ..*self
        }
    }
}

impl<T> Default for DataRef<T> {
    fn default() -> Self {
        Self::new("")
    }
}

impl<T> PartialEq for DataRef<T> {
    fn eq(&self, other: &Self) -> bool {
        self.path == other.path
    }
}

impl<T> Eq for DataRef<T> {}

impl<T> fmt::Debug for DataRef<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("DataRef").field(&self.path).finish()
    }
}

impl<T> From<&str> for DataRef<T> {
    fn from(path: &str) -> Self {
        Self::new(path)
    }
}

impl<T> From<String> for DataRef<T> {
    fn from(path: String) -> Self {
        Self::new(path)
    }
}
