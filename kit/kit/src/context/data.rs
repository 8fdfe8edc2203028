//! Reading data assets.

use std::any::{Any, TypeId};

use crate::{Context, DataAsset, DataRef, registry};

impl<'w> Context<'w> {
    /// The values of a data asset. The context is free for other calls meanwhile.
    ///
    /// ```
    /// # use tenon_kit::{prelude::*, DataAsset, DataRef};
    /// # #[derive(DataAsset)] struct Weapon { recoil: f32 }
    /// # fn hook(cx: &mut Context, weapon: &DataRef<Weapon>) {
    /// let weapon = cx.data(weapon);
    /// cx.transform_mut().translation.z += weapon.recoil;
    /// # }
    /// ```
    ///
    /// # Panics
    /// If the reference is not set, or its file is missing or holds another type.
    #[track_caller]
    #[inline]
    pub fn data<T: DataAsset>(&self, reference: &DataRef<T>) -> &'w T {
        match self.try_data(reference) {
            Some(value) => value,
            None => no_data(TypeId::of::<T>(), reference.path()),
        }
    }

    /// Like [`data`](Self::data), with `None` where that panics.
    #[inline]
    pub fn try_data<T: DataAsset>(&self, reference: &DataRef<T>) -> Option<&'w T> {
        let value: *const dyn Any = self.state.data.get(reference.key, TypeId::of::<T>())?;
        // SAFETY: the store has just checked that it is a `T`, and lends it for `'w`.
        Some(unsafe { &*value.cast::<T>() })
    }

    /// A reference to every file of the project that holds a `T`, in the order of their paths.
    pub fn all_data<T: DataAsset>(&self) -> Vec<DataRef<T>> {
        let paths = self.state.data.paths(TypeId::of::<T>());
        paths.into_iter().map(DataRef::new).collect()
    }
}

#[cold]
#[track_caller]
fn no_data(type_id: TypeId, path: Option<&str>) -> ! {
    let name = registry::stored_name(type_id);
    match path {
        Some(path) => panic!("`{path}` is missing, cannot be read, or holds no `{name}`"),
        None => panic!("a `DataRef<{name}>` is not set; choose a file for it, or use `try_data`"),
    }
}
