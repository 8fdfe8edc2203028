//! One instance: its value, and the runtime's notes on it.

use std::cell::Cell;

use tenon_schema::{Entity, Slot, Space};

use super::pool::Pool;
use crate::registry::AnyPlugin;

/// The runtime's notes on one instance. Its value follows it in memory.
pub(crate) struct RowHead {
    pub(crate) entity: Entity,
    pub(crate) slot: Slot,
    /// How many readers there are, or -1 for a writer.
    borrows: Cell<i16>,
    flags: Cell<u16>,
}

/// The bits of [`RowHead::flags`].
pub(crate) mod flag {
    pub(crate) const ATTACHED: u16 = 1;
    pub(crate) const STARTED: u16 = 1 << 1;
    /// Removed: nothing finds it, and only its last hooks are left to run.
    pub(crate) const LEAVING: u16 = 1 << 2;
    /// Its value is dropped.
    pub(crate) const DROPPED: u16 = 1 << 3;
    /// The user switched it off after a fault.
    pub(crate) const OFF: u16 = 1 << 4;
    /// The recorded call has noted it.
    pub(crate) const TOUCHED: u16 = 1 << 5;
    /// It is queued to have its geometry and markers refreshed.
    pub(crate) const STALE: u16 = 1 << 6;
    pub(crate) const HAS_GEOMETRY: u16 = 1 << 7;
    pub(crate) const HAS_MARKERS: u16 = 1 << 8;
    /// Code has stopped its updates and signals.
    pub(crate) const DISABLED: u16 = 1 << 9;
    /// In edit mode, one of its hooks has changed something that is not saved.
    pub(crate) const DERIVED: u16 = 1 << 10;
}

impl RowHead {
    #[inline]
    pub(crate) fn new(entity: Entity, slot: Slot) -> Self {
        Self {
            entity,
            slot,
            borrows: Cell::new(0),
            flags: Cell::new(0),
        }
    }

    #[inline]
    pub(crate) fn has(&self, flags: u16) -> bool {
        self.flags.get() & flags != 0
    }

    /// Sets or clears flags, and returns whether any was set before.
    #[inline]
    pub(crate) fn set(&self, flags: u16, on: bool) -> bool {
        let before = self.flags.get();
        self.flags
            .set(if on { before | flags } else { before & !flags });
        before & flags != 0
    }

    #[inline]
    pub(crate) fn is_running(&self) -> bool {
        self.flags.get() & (flag::STARTED | flag::LEAVING | flag::OFF) == flag::STARTED
    }

    /// Whether it gets updates and signals.
    #[inline]
    pub(crate) fn is_awake(&self, space: &Space) -> bool {
        const ALL: u16 = flag::STARTED | flag::LEAVING | flag::OFF | flag::DISABLED;
        self.flags.get() & ALL == flag::STARTED && space.is_enabled(self.slot)
    }

    #[inline]
    pub(crate) fn try_read(&self) -> bool {
        // A writer's count rises to 0, and the highest wraps round.
        let readers = self.borrows.get().wrapping_add(1);
        if readers > 0 {
            self.borrows.set(readers);
        }
        readers > 0
    }

    /// Whether nothing borrows it.
    #[inline]
    pub(crate) fn is_idle(&self) -> bool {
        self.borrows.get() == 0
    }

    #[inline]
    pub(crate) fn try_write(&self) -> bool {
        let free = self.is_idle();
        if free {
            self.start_write();
        }
        free
    }

    /// For the runtime between hooks, when no guard is alive.
    #[inline]
    pub(crate) fn start_write(&self) {
        self.borrows.set(-1);
    }

    #[inline]
    pub(crate) fn end_read(&self) {
        self.borrows.set(self.borrows.get().wrapping_sub(1));
    }

    #[inline]
    pub(crate) fn end_write(&self) {
        self.borrows.set(0);
    }
}

/// The layout of a row, for code that knows the type.
#[repr(C)]
pub(crate) struct TypedRow<T> {
    pub(crate) head: RowHead,
    pub(crate) value: T,
}

/// Where a row is, for code that knows the type and only that.
pub(crate) type RowAddress = std::ptr::NonNull<RowHead>;

/// One instance.
#[derive(Clone, Copy)]
pub(crate) struct Row<'a> {
    pub(crate) pool: &'a Pool,
    pub(crate) index: u32,
    pub(crate) head: &'a RowHead,
    pub(crate) value: *mut u8,
}

impl Row<'_> {
    #[inline]
    pub(crate) fn address(self) -> RowAddress {
        // From the value's pointer, since the head's reaches no further than the head.
        let address = self.value.wrapping_sub(self.pool.value_offset);
        // SAFETY: it is the address of `head`.
        unsafe { RowAddress::new_unchecked(address.cast()) }
    }

    /// Lends the value to `use_value`.
    ///
    /// # Panics
    /// If it is borrowed or dropped.
    pub(crate) fn with<R>(self, use_value: impl FnOnce(&mut dyn AnyPlugin) -> R) -> R {
        self.with_as(self.pool.registration.erase, |value| use_value(value))
    }

    /// Like [`Row::with_as`], but others can read it meanwhile.
    pub(crate) fn read_as<T: ?Sized, R>(
        self,
        erase: fn(*mut u8) -> *mut T,
        read: impl FnOnce(&T) -> R,
    ) -> R {
        assert!(
            !self.head.has(flag::DROPPED) && self.head.try_read(),
            "the runtime uses only idle instances"
        );
        // SAFETY: the value is alive, and the borrow that was just taken keeps writers away.
        let result = read(unsafe { &*erase(self.value) });
        self.head.end_read();
        result
    }

    /// Like [`Row::with`], through one of the registration's casts.
    pub(crate) fn with_as<T: ?Sized, R>(
        self,
        erase: fn(*mut u8) -> *mut T,
        use_value: impl FnOnce(&mut T) -> R,
    ) -> R {
        assert!(
            !self.head.has(flag::DROPPED) && self.head.try_write(),
            "the runtime uses only idle instances"
        );
        // SAFETY: the value is alive, and the borrow that was just taken is the only one.
        let result = use_value(unsafe { &mut *erase(self.value) });
        self.head.end_write();
        result
    }
}
