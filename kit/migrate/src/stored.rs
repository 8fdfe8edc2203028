//! One component's block in a document.

use tenon_schema::{TypeDescriptor, Value};

/// What was set on one component, path by path.
///
/// Structs that are reached through structs alone hold only the fields that were set. Vectors,
/// lists, maps, options and enums are stored whole, so an edit inside one that is not stored yet
/// starts from `live`: the canonical value that the path's attribute has now.
///
/// Over a prefab, a list can instead be stored as [`ItemOverrides`](crate::ItemOverrides): see
/// `follow_items`.
///
/// An edit either succeeds or changes nothing. It brings the fields on its path to their current
/// names, and moves whatever unused data it would overwrite to [`Stored::unused`]. Values are
/// taken as given: pass a user's through `check_edit` first.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Stored {
    /// The version of the type that the values are for.
    pub version: u32,
    /// The values, by the names that their attributes had.
    pub values: Vec<(String, Value)>,
    /// Unused values that an edit displaced, by path, oldest first. One is picked up again when
    /// its field exists and has no fitting main value.
    pub unused: Vec<(String, Value)>,
}

impl Stored {
    /// A block with nothing set, at the type's version.
    pub fn new(descriptor: &TypeDescriptor) -> Self {
        Self {
            version: descriptor.version,
            ..Self::default()
        }
    }

    /// Whether it holds no value at all.
    pub fn is_empty(&self) -> bool {
        self.values.is_empty() && self.unused.is_empty()
    }
}
