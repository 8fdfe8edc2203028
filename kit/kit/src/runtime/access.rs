//! Typed access from outside any hook, for a host that links the plugins in.

use tenon_schema::{Entity, Fault, GuestScene, Space};

use super::{Runtime, TypeKey};
use crate::{Component, Context, Resource};

impl Runtime {
    /// Runs `code` like a hook that is on no entity, then all the hooks that it makes due.
    pub fn enter(
        &mut self,
        scene: GuestScene<'_>,
        code: impl FnOnce(&mut Context<'_>),
    ) -> Result<(), Fault> {
        self.with_context(scene, |cx| {
            code(cx);
            cx.settle();
            cx.refresh();
        })
    }

    /// An entity's `T`.
    pub fn component<T: Component>(&self, space: &Space, entity: Entity) -> Option<&T> {
        let row = self
            .state
            .pool(TypeKey::component::<T>())
            .find(space.slot(entity)?)?;
        // SAFETY: the pool is `T`'s, and whatever changes or moves a row needs `&mut self`.
        Some(unsafe { &*row.value.cast() })
    }

    /// The entities that have a `T`, in the order that they got it.
    pub fn entities_with<T: Component>(&self) -> impl Iterator<Item = Entity> {
        self.state
            .pool(TypeKey::component::<T>())
            .rows()
            .map(|row| row.head.entity)
    }

    /// A resource, which is made on first use.
    ///
    /// # Panics
    /// If its `Default` asks for it again.
    pub fn resource<T: Resource>(&self) -> &T {
        let row = self
            .state
            .singleton(self.state.pool(TypeKey::resource::<T>()));
        // SAFETY: as in `component`. Adding a row moves no other.
        unsafe { &*row.value.cast() }
    }
}
