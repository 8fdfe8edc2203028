//! Fits stored values to the code of the day, and edits them, without ever losing one.
//!
//! Everything here is pure: it needs descriptors, but no guest. A guest only fits values, so it
//! leaves out the default feature `editing`.

#![cfg_attr(
    not(feature = "editing"),
    allow(dead_code, reason = "`editing` uses the rest")
)]

mod error;
mod fit;
mod form;
mod items;
mod number;
mod path;
mod saves;
mod stored;
mod version;

#[cfg(feature = "editing")]
mod editing;

#[cfg(feature = "editing")]
pub use editing::*;
pub use error::{EditError, EditProblem};
pub use fit::{Fitted, Unused, UnusedReason, fit, fit_value};
pub use items::{ItemOverrides, changed_parts};
pub use number::shortest_decimal;
pub use path::{Locate, Location};
pub use saves::{LoadedSave, SaveFormat};
pub use stored::Stored;
pub use version::{needs_upgrade, upgrade};

use tenon_schema::{Action, Body, Definition, Field, Shape, TypeDescriptor, Variant};

/// Something that is stored by name, and can be renamed.
trait Named {
    fn name(&self) -> &String;
    fn was(&self) -> &Vec<String>;
    fn was_mut(&mut self) -> &mut Vec<String>;

    /// The current name, then the earlier ones.
    fn names(&self) -> impl Iterator<Item = &String> {
        std::iter::once(self.name()).chain(self.was())
    }

    fn answers_to(&self, name: &str) -> bool {
        self.names().any(|known| known == name)
    }
}

macro_rules! named {
    ($($ty:ty),*) => {$(
        impl Named for $ty {
            fn name(&self) -> &String {
                &self.name
            }
            fn was(&self) -> &Vec<String> {
                &self.was
            }
            fn was_mut(&mut self) -> &mut Vec<String> {
                &mut self.was
            }
        }
    )*};
}
named!(Field, Variant, Action, TypeDescriptor);

/// The member that is or was called `name`. A descriptor uses each name once.
fn find<'a, T: Named>(members: &'a [T], name: &str) -> Option<&'a T> {
    members.iter().find(|member| member.answers_to(name))
}

fn body_of<'a>(shape: &Shape, definitions: &'a [Definition]) -> Option<&'a Body> {
    match shape {
        Shape::Defined(index) => Some(&definitions[*index as usize].body),
        _ => None,
    }
}

fn fields_of<'a>(shape: &Shape, definitions: &'a [Definition]) -> Option<&'a [Field]> {
    match body_of(shape, definitions)? {
        Body::Struct(fields) => Some(fields),
        Body::Enum { .. } => None,
    }
}

fn variants_of<'a>(shape: &Shape, definitions: &'a [Definition]) -> Option<&'a [Variant]> {
    match body_of(shape, definitions)? {
        Body::Enum { variants, .. } => Some(variants),
        Body::Struct(_) => None,
    }
}

/// The shape of item `index` of a list, array, tuple or vector.
fn item_shape(shape: &Shape, index: usize) -> Option<&Shape> {
    static LANE: Shape = Shape::F32;
    match shape {
        Shape::List(item) => Some(item),
        Shape::Array(item, len) => (index < *len as usize).then_some(item),
        Shape::Tuple(items) => items.get(index),
        _ => (index < shape.lanes()?).then_some(&LANE),
    }
}

/// Whether `shape` is stored as a list that can have `len` items.
fn takes_items(shape: &Shape, len: usize) -> bool {
    match shape {
        Shape::List(_) => true,
        Shape::Array(_, expected) => len == *expected as usize,
        Shape::Tuple(items) => len == items.len(),
        _ => shape.lanes() == Some(len),
    }
}
