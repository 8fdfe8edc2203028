//! Components as the inspector shows them.

use std::sync::Arc;

use tenon_migrate::Unused;
use tenon_schema::{Cut, Element, Entity, Path, TypeDescriptor, Value};

/// A selected entity.
#[derive(Clone, Debug, PartialEq)]
pub struct Inspected {
    /// Its id.
    pub entity: Entity,
    /// Its kind first, if it has one; then `Transform`, the other built-ins and the plugins' components.
    pub blocks: Vec<Block>,
}

/// One component of one entity.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Block {
    /// The name for a [`Target`](crate::Target).
    pub type_name: String,
    /// `None` if no loaded code has this type. All its values are then in `unused`.
    pub descriptor: Option<Arc<TypeDescriptor>>,
    /// The live value of each attribute, and in play of each runtime field after them. Of the parts
    /// in `cuts`, this has only the start.
    pub values: Vec<Value>,
    /// The parts of `values` and `pages` that are not whole, and so must not be written back.
    pub cuts: Vec<Cut>,
    /// The pages that panels have asked for; see `ShowPage`.
    pub pages: Vec<Page>,
    /// The paths that this document sets: on a prefab's entity, the overrides.
    pub set: Vec<Path>,
    /// The paths that were tuned in this play.
    pub tuned: Vec<Path>,
    /// Stored values that do not reach the code.
    pub unused: Vec<Unused>,
    /// Parts that need a flag, and its text: a number outside its range, a reference to something
    /// missing, a script's action that does not exist. What is cut is not checked.
    pub flags: Vec<(Path, String)>,
    /// The fields whose condition does not hold, which a form leaves out.
    pub hidden: Vec<Path>,
    /// What the plugin shows in place of the usual form, if it lays that out itself.
    pub layout: Option<Arc<Vec<Element>>>,
    /// Whether it is inherited from a prefab, so that `ApplyToPrefab` makes sense.
    pub from_prefab: bool,
    /// Whether `Remove` would work.
    pub removable: bool,
}

impl Block {
    /// How many items or bytes the part at `path` really has, if it is cut.
    pub fn total(&self, path: &Path) -> Option<usize> {
        let cut = self.cuts.iter().find(|cut| cut.path == *path)?;
        Some(cut.total as usize)
    }

    /// Whether nothing is cut from the part at `path`, or from any inside it.
    pub fn is_whole(&self, path: &Path) -> bool {
        !self.cuts.iter().any(|cut| cut.path.starts_with(path))
    }

    /// The items of the part at `path` from `first` on, if that page is shown.
    pub fn page(&self, path: &Path, first: u32) -> Option<&Value> {
        let is_it = |page: &&Page| page.first == first && page.path == *path;
        Some(&self.pages.iter().find(is_it)?.value)
    }
}

/// Names a page of a long list, map or text, on every inspected instance of a type.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct PageId {
    /// The type.
    pub type_name: String,
    /// The list, map or text.
    pub path: Path,
    /// The index of the page's first item or byte.
    pub first: u32,
}

/// A page of one instance.
#[derive(Clone, Debug, PartialEq)]
pub struct Page {
    /// As in its [`PageId`].
    pub path: Path,
    /// As in its [`PageId`].
    pub first: u32,
    /// The items or the text, without any options around them.
    pub value: Value,
}
