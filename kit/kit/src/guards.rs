//! Borrows of instances.

use std::ops::{Deref, DerefMut};

use tenon_schema::Entity;

use crate::runtime::Head;

/// Shared access to an instance. Hold it for no longer than needed: nobody can change the instance
/// meanwhile.
pub struct Ref<'a, T> {
    pub(crate) head: &'a Head,
    // Not a reference, which would have to stay valid after `drop` has ended the borrow.
    pub(crate) value: *const T,
}

/// Exclusive access to an instance.
pub struct Mut<'a, T> {
    pub(crate) head: &'a Head,
    pub(crate) value: *mut T,
}

impl<T> Ref<'_, T> {
    /// The entity that the instance is on.
    #[inline(always)]
    pub fn entity(&self) -> Entity {
        self.head.entity
    }
}

impl<T> Deref for Ref<'_, T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: the head counts this borrow, and rows neither move nor drop while a hook runs.
        unsafe { &*self.value }
    }
}

impl<T> Deref for Mut<'_, T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: the head marks this as the only borrow, and rows stay put while a hook runs.
        unsafe { &*self.value }
    }
}

impl<T> DerefMut for Mut<'_, T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: as for `deref`.
        unsafe { &mut *self.value }
    }
}

impl<T> Drop for Ref<'_, T> {
    #[inline(always)]
    fn drop(&mut self) {
        self.head.end_read();
    }
}

impl<T> Drop for Mut<'_, T> {
    #[inline(always)]
    fn drop(&mut self) {
        self.head.end_write();
    }
}
