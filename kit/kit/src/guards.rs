//! Borrows of instances.

use std::ops::{Deref, DerefMut};

use tenon_schema::Entity;

use crate::runtime::{RowAddress, RowHead, TypedRow};

/// Shared access to an instance. Hold it for no longer than needed: nobody can change the instance
/// meanwhile.
pub struct Ref<'a, T: ?Sized> {
    pub(crate) head: &'a RowHead,
    // Not a reference, which would have to stay valid after `drop` has ended the borrow.
    value: *const T,
}

/// Exclusive access to an instance.
pub struct Mut<'a, T: ?Sized> {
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
}

impl<'a, T: ?Sized> Mut<'a, T> {
    /// # Safety
    /// The value must be that of the head's row, which must be marked as written for this guard.
    #[inline(always)]
    pub(crate) unsafe fn from_parts(head: &'a RowHead, value: *mut T) -> Self {
        Self { head, value }
    }
}

impl<'a, T: ?Sized> Ref<'a, T> {
    /// # Safety
    /// The value must be that of the head's row, which must count this guard among its readers.
    #[inline(always)]
    pub(crate) unsafe fn from_parts(head: &'a RowHead, value: *mut T) -> Self {
        Self { head, value }
    }

    /// The entity that the instance is on.
    #[inline(always)]
    pub fn entity(&self) -> Entity {
        self.head.entity
    }
}

impl<T: ?Sized> Deref for Ref<'_, T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: the head counts this borrow, and rows neither move nor drop while a hook runs.
        unsafe { &*self.value }
    }
}

impl<T: ?Sized> Deref for Mut<'_, T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: the head marks this as the only borrow, and rows stay put while a hook runs.
        unsafe { &*self.value }
    }
}

impl<T: ?Sized> DerefMut for Mut<'_, T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: as for `deref`.
        unsafe { &mut *self.value }
    }
}

impl<T: ?Sized> Drop for Ref<'_, T> {
    #[inline(always)]
    fn drop(&mut self) {
        self.head.end_read();
    }
}

impl<T: ?Sized> Drop for Mut<'_, T> {
    #[inline(always)]
    fn drop(&mut self) {
        self.head.end_write();
    }
}
