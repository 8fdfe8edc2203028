//! Names a type, and the way that a call uses it, to code that is not generic.

use std::any::TypeId;

use tenon_schema::Role;

use crate::{Component, Event, Resource};

/// How a pool keeps its rows. Each way has its own rules for when a row moves or is dropped.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Storage {
    /// Listed by entity, and moved only by compaction, which lists them again.
    OnEntities,
    /// One row, made on first use.
    Singleton,
    /// Never listed, since they move up as earlier ones are delivered.
    Queue,
}

impl Storage {
    pub(crate) fn of(role: Role) -> Self {
        match role {
            Role::Component | Role::Kind(_) | Role::Data => Self::OnEntities,
            Role::Resource | Role::Menu | Role::Tool => Self::Singleton,
            Role::Event => Self::Queue,
        }
    }

    /// For messages.
    pub(crate) fn noun(self) -> &'static str {
        match self {
            Self::OnEntities => "a component",
            Self::Singleton => "a resource",
            Self::Queue => "an event",
        }
    }
}

/// Code that takes a key is not compiled again with the author's.
///
/// Anyone can implement [`Component`], [`Resource`] and [`Event`], so they prove nothing. A key
/// leads only to a pool that has its storage.
pub(crate) struct TypeKey {
    pub(super) id: TypeId,
    pub(super) storage: Storage,
    /// Not the name in the type's table: whatever reads that is compiled again when it changes.
    pub(super) path: fn() -> &'static str,
}

impl TypeKey {
    const fn new<T: 'static>(storage: Storage) -> Self {
        Self {
            id: TypeId::of::<T>(),
            storage,
            path: std::any::type_name::<T>,
        }
    }

    #[inline(always)]
    pub(crate) fn component<T: Component>() -> &'static Self {
        const { &Self::new::<T>(Storage::OnEntities) }
    }

    #[inline(always)]
    pub(crate) fn resource<T: Resource>() -> &'static Self {
        const { &Self::new::<T>(Storage::Singleton) }
    }

    #[inline(always)]
    pub(crate) fn event<T: Event>() -> &'static Self {
        const { &Self::new::<T>(Storage::Queue) }
    }
}
