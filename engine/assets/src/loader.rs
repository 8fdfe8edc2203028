//! Lets other crates add kinds of asset to the store.

use std::any::{Any, TypeId};
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use crate::AssetErrorCause;
use crate::import::AssetLoad;

/// Makes one kind of asset from files. See [`Assets::load`](crate::Assets::load).
pub trait AssetLoader: 'static {
    /// What it makes.
    type Asset: Any + Send + Sync;
    /// Whether an asset goes on as it was when its file breaks.
    const KEEPS_LAST_GOOD: bool = false;

    /// Runs on a loading thread, and again whenever a file that it has read changes.
    fn load(path: &str, reader: &mut AssetReader) -> Result<Self::Asset, AssetErrorCause>;

    /// What stands in for one that cannot be loaded.
    fn placeholder() -> Arc<Self::Asset>;
}

/// A loader's way to the project's files.
pub struct AssetReader<'a, 'b>(&'a mut AssetLoad<'b>);

impl AssetReader<'_, '_> {
    /// The contents of the file at a project-relative path.
    pub fn read(&mut self, path: &str) -> Result<Vec<u8>, AssetErrorCause> {
        self.0.read(path)
    }

    /// Counts memory that the asset is about to take, unless that is too much.
    pub fn reserve(&mut self, bytes: u64) -> Result<(), AssetErrorCause> {
        self.0.memory.grow(bytes)
    }
}

pub(crate) type AnyAsset = Arc<dyn Any + Send + Sync>;

/// An [`AssetLoader`] as a value.
#[derive(Clone, Copy)]
pub(crate) struct ErasedLoader {
    id: TypeId,
    pub(crate) keeps_last_good: bool,
    pub(crate) load: fn(&str, &mut AssetLoad) -> Result<AnyAsset, AssetErrorCause>,
    pub(crate) placeholder: fn() -> AnyAsset,
}

impl ErasedLoader {
    pub(crate) fn of<L: AssetLoader>() -> Self {
        Self {
            id: TypeId::of::<L>(),
            keeps_last_good: L::KEEPS_LAST_GOOD,
            load: |path, load| Ok(Arc::new(L::load(path, &mut AssetReader(load))?)),
            placeholder: || L::placeholder(),
        }
    }
}

impl PartialEq for ErasedLoader {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Eq for ErasedLoader {}

impl Hash for ErasedLoader {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id.hash(state);
    }
}
