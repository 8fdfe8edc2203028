//! The world as `on_inspect` sees it.

use glam::Vec3;
use tenon_schema::{Builtin, Entity, Transform};

use crate::{Component, ComponentOrInterface, Context, DataAsset, DataRef, Ref, Resource, Target};

/// The part of a [`Context`] that changes nothing, so that a game is the same whether or not
/// somebody looks at it. Each function is as there. The plugin's own instance can be read too.
pub struct SceneView<'a>(pub(crate) Context<'a>);

macro_rules! forward {
    ($($name:ident $([$($generics:tt)*] [$t:ident])? ($($argument:ident: $ty:ty),*) -> $result:ty;)*) => {$(
        #[doc = concat!("See [`Context::", stringify!($name), "`].")]
        #[track_caller]
        pub fn $name$(<$($generics)*>)?(&self, $($argument: $ty),*) -> $result {
            self.0.$name$(::<$t>)?($($argument),*)
        }
    )*};
}

impl<'a> SceneView<'a> {
    forward! {
        entity() -> Entity;
        exists(target: impl Target) -> bool;
        name_of(target: impl Target) -> String;
        find(name: &str) -> Option<Entity>;
        parent(target: impl Target) -> Option<Entity>;
        children(target: impl Target) -> Vec<Entity>;
        roots() -> Vec<Entity>;
        selection() -> Vec<Entity>;
        position_of(target: impl Target) -> Vec3;
        transform_of(target: impl Target) -> Transform;
        is_playing() -> bool;
        time() -> f32;
        builtin[T: Builtin][T](target: impl Target) -> Option<T>;
        has[T: ComponentOrInterface + ?Sized][T](target: impl Target) -> bool;
        get[T: ComponentOrInterface + ?Sized][T](target: impl Target) -> Option<Ref<'a, T>>;
        all[T: Component][T]() -> impl Iterator<Item = Ref<'a, T>>;
        try_data[T: DataAsset][T](reference: &DataRef<T>) -> Option<&'a T>;
        all_data[T: DataAsset][T]() -> Vec<DataRef<T>>;
    }

    /// Reads a resource, if something has used it before.
    #[track_caller]
    pub fn resource<T: Resource>(&self) -> Option<Ref<'a, T>> {
        let pool = self.0.state.pool(crate::runtime::TypeKey::resource::<T>());
        (pool.count() > 0).then(|| self.0.resource())
    }
}
