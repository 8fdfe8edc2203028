//! Borrows of instances.

use std::ops::{Deref, DerefMut};

use tenon_schema::Entity;

use crate::runtime::{RowAddress, RowHead, TypedRow};

/// Shared access to an instance. Hold it for no longer than needed: nobody can change the instance
/// meanwhile.
pub struct Ref<'a, T> {
    pub(crate) head: &'a RowHead,
    // Not a reference, which would have to stay valid after `drop` has ended the borrow.
    value: *const T,
}

/// Exclusive access to an instance.
pub struct Mut<'a, T> {
    pub(crate) head: &'a RowHead,
    value: *mut T,
}

impl<T> Mut<'_, T> {
    /// # Safety
    /// The row must be a `T`'s, and marked as written for this guard.
    #[inline(always)]
    pub(crate) unsafe fn new(row: RowAddress) -> Self {
        // SAFETY: as the caller promises.
        unsafe {
            Self {
                head: row.as_ref(),
                value: &raw mut (*row.cast::<TypedRow<T>>().as_ptr()).value,
            }
        }
    }
}

impl<T> Ref<'_, T> {
    /// # Safety
    /// The row must be a `T`'s, and count this guard among its readers.
    #[inline(always)]
    pub(crate) unsafe fn new(row: RowAddress) -> Self {
        // SAFETY: as the caller promises.
        unsafe {
            Self {
                head: row.as_ref(),
                value: &raw const (*row.cast::<TypedRow<T>>().as_ptr()).value,
            }
        }
    }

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
