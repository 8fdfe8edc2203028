//! The instances of one type, in pages that never move while a hook runs.

use std::alloc::{self, Layout};
use std::cell::{Cell, OnceCell, RefCell};
use std::ops::Range;
use std::ptr;

use tenon_schema::{Entity, FastMap, IdMap, Slot, Space, TypeIndex};

use super::describe::Columns;
use crate::registry::{AnyPlugin, Registration};

/// The runtime's notes on one instance. Its value follows it in memory.
pub(crate) struct Head {
    pub(crate) entity: Entity,
    pub(crate) slot: Slot,
    /// How many readers there are, or -1 for a writer.
    borrows: Cell<i16>,
    flags: Cell<u16>,
}

/// The bits of [`Head::flags`].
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
}

impl Head {
    #[inline]
    pub(crate) fn has(&self, flags: u16) -> bool {
        self.flags.get() & flags != 0
    }

    /// Sets or clears flags, and returns whether any was set before.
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
        let free = (0..i16::MAX).contains(&self.borrows.get());
        self.borrows.set(self.borrows.get() + i16::from(free));
        free
    }

    #[inline]
    pub(crate) fn try_write(&self) -> bool {
        let free = self.borrows.get() == 0;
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
        self.borrows.set(self.borrows.get() - 1);
    }

    #[inline]
    pub(crate) fn end_write(&self) {
        self.borrows.set(0);
    }
}

/// The layout of a row, for code that knows the type.
#[repr(C)]
pub(crate) struct TypedRow<T> {
    pub(crate) head: Head,
    pub(crate) value: T,
}

/// One instance.
#[derive(Clone, Copy)]
pub(crate) struct Row<'a> {
    pub(crate) pool: &'a Pool,
    pub(crate) index: u32,
    pub(crate) head: &'a Head,
    pub(crate) value: *mut u8,
}

impl Row<'_> {
    /// Lends the value to `use_value`.
    ///
    /// # Panics
    /// If it is borrowed or dropped.
    pub(crate) fn with<R>(self, use_value: impl FnOnce(&mut dyn AnyPlugin) -> R) -> R {
        self.with_as(self.pool.registration.erase, |value| use_value(value))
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

/// The first page's rows. Each further page has twice as many as the one before.
const FIRST_PAGE: u32 = 16;

pub(crate) struct Pool {
    pub(crate) name: &'static str,
    pub(crate) type_index: TypeIndex,
    pub(crate) registration: &'static Registration,
    pub(crate) columns: OnceCell<Columns>,
    /// Its hooks must not run.
    pub(crate) disabled: Cell<bool>,
    /// For each [`Tick`](super::Tick), whether the author left the hook out.
    pub(crate) unused: [Cell<bool>; 2],
    pub(crate) seconds: Cell<f64>,
    /// For an event type: how many rows each tick has seen, and those that the current pass sees.
    pub(crate) seen: [Cell<u32>; 2],
    pub(crate) delivering: Cell<(u32, u32)>,
    /// For a kind: the packed attributes that each slot's geometry was built from.
    pub(crate) built_from: RefCell<FastMap<Slot, Vec<u8>>>,
    row_layout: Layout,
    value_offset: usize,
    pages: [Cell<*mut u8>; 28],
    len: Cell<u32>,
    dropped: Cell<u32>,
    by_slot: RefCell<IdMap<Slot, u32>>,
}

impl Pool {
    pub(crate) fn new(
        name: &'static str,
        type_index: TypeIndex,
        registration: &'static Registration,
    ) -> Self {
        let (row_layout, value_offset) = Layout::new::<Head>()
            .extend(registration.layout)
            .expect("a type that fits in memory");
        Self {
            name,
            type_index,
            registration,
            columns: OnceCell::new(),
            disabled: Cell::default(),
            unused: Default::default(),
            seconds: Cell::default(),
            seen: Default::default(),
            delivering: Cell::default(),
            built_from: RefCell::default(),
            row_layout: row_layout.pad_to_align(),
            value_offset,
            pages: std::array::from_fn(|_| Cell::new(ptr::null_mut())),
            len: Cell::default(),
            dropped: Cell::default(),
            by_slot: RefCell::default(),
        }
    }

    /// How many rows there are, counting those that have left.
    #[inline]
    pub(crate) fn len(&self) -> u32 {
        self.len.get()
    }

    /// How many instances there are, between hooks.
    pub(crate) fn count(&self) -> u32 {
        self.len.get() - self.dropped.get()
    }

    #[inline]
    fn locate(index: u32) -> (usize, u32) {
        let page = (index / FIRST_PAGE + 1).ilog2();
        (page as usize, index + FIRST_PAGE - (FIRST_PAGE << page))
    }

    fn page_layout(&self, page: usize) -> Layout {
        let size = self
            .row_layout
            .size()
            .checked_mul((FIRST_PAGE as usize) << page);
        size.and_then(|size| Layout::from_size_align(size, self.row_layout.align()).ok())
            .expect("instances that fit in memory")
    }

    #[inline]
    fn address(&self, index: u32) -> *mut u8 {
        let (page, offset) = Self::locate(index);
        self.pages[page]
            .get()
            .wrapping_add(offset as usize * self.row_layout.size())
    }

    #[inline]
    pub(crate) fn row(&self, index: u32) -> Row<'_> {
        assert!(index < self.len.get());
        let address = self.address(index);
        // SAFETY: rows below `len` are written, and move only through `&mut self`.
        let head = unsafe { &*address.cast::<Head>() };
        Row {
            pool: self,
            index,
            head,
            value: address.wrapping_add(self.value_offset),
        }
    }

    /// The instances that have not left, as far as they go now.
    #[inline]
    pub(crate) fn rows(&self) -> impl DoubleEndedIterator<Item = Row<'_>> {
        (0..self.len.get())
            .map(|index| self.row(index))
            .filter(|row| !row.head.has(flag::LEAVING))
    }

    /// Like [`Pool::rows`], for authors' loops, which are compiled with little optimisation.
    #[inline]
    pub(crate) fn walk(&self) -> Walk<'_> {
        Walk {
            pool: self,
            index: 0,
            page_end: 0,
            end: self.len.get(),
            address: ptr::null_mut(),
        }
    }

    /// The first `len` rows, as the address and the indices of each page's part.
    pub(crate) fn pages(&self, len: u32) -> impl Iterator<Item = (*mut u8, Range<u32>)> {
        let first_of = |page: usize| (FIRST_PAGE << page) - FIRST_PAGE;
        (0..self.pages.len() - 1)
            .take_while(move |&page| first_of(page) < len)
            .map(move |page| {
                (
                    self.pages[page].get(),
                    first_of(page)..first_of(page + 1).min(len),
                )
            })
    }

    #[inline]
    pub(crate) fn find(&self, slot: Slot) -> Option<Row<'_>> {
        let index = *self.by_slot.borrow().get(&slot)?;
        Some(self.row(index))
    }

    /// Adds a row. With `findable`, it becomes the instance of its slot.
    ///
    /// # Safety
    /// `write` must put a value of this pool's type at the address, and not use the pool.
    #[inline]
    pub(crate) unsafe fn push(
        &self,
        entity: Entity,
        slot: Slot,
        findable: bool,
        write: impl FnOnce(*mut u8),
    ) -> Row<'_> {
        let index = self.len.get();
        let (page, _) = Self::locate(index);
        if self.pages[page].get().is_null() {
            let layout = self.page_layout(page);
            // SAFETY: a row holds a head, so the size is not zero.
            let memory = unsafe { alloc::alloc(layout) };
            if memory.is_null() {
                alloc::handle_alloc_error(layout);
            }
            self.pages[page].set(memory);
        }
        let address = self.address(index);
        write(address.wrapping_add(self.value_offset));
        // SAFETY: the address is inside the page, and aligned for a row.
        unsafe {
            address.cast::<Head>().write(Head {
                entity,
                slot,
                borrows: Cell::new(0),
                flags: Cell::new(0),
            })
        };
        self.len.set(index + 1);
        if findable {
            self.by_slot.borrow_mut().insert(slot, index);
        }
        self.row(index)
    }

    /// Makes a row unfindable. Returns false if it had left already.
    pub(crate) fn leave(&self, row: Row<'_>) -> bool {
        if self
            .find(row.head.slot)
            .is_some_and(|found| found.index == row.index)
        {
            self.by_slot.borrow_mut().remove(&row.head.slot);
        }
        !row.head.set(flag::LEAVING, true)
    }

    /// Drops the value of a row, between hooks.
    pub(crate) fn drop_value(&self, row: Row<'_>) {
        if !row.head.has(flag::LEAVING) {
            self.leave(row);
        }
        if !row.head.set(flag::DROPPED, true) {
            self.dropped.set(self.dropped.get() + 1);
            // SAFETY: the flag makes this happen once, and no guard outlives its hook.
            unsafe { (self.registration.erase)(row.value).drop_in_place() };
        }
    }

    /// Closes the gaps that dropped rows left, keeping the order, once they are worth it or `always`.
    pub(crate) fn compact(&mut self, always: bool) {
        if self.dropped.get() <= if always { 0 } else { self.len.get() / 4 } {
            return;
        }
        let mut kept = 0;
        for index in 0..self.len.get() {
            let head = self.row(index).head;
            if head.has(flag::DROPPED) {
                continue;
            }
            if kept != index {
                if let Some(found) = self
                    .by_slot
                    .borrow_mut()
                    .get_mut(&head.slot)
                    .filter(|found| **found == index)
                {
                    *found = kept;
                }
                // SAFETY: both rows are in their pages, and the earlier one is dropped or has moved.
                unsafe {
                    ptr::copy_nonoverlapping(
                        self.address(index),
                        self.address(kept),
                        self.row_layout.size(),
                    )
                };
            }
            kept += 1;
        }
        self.len.set(kept);
        self.dropped.set(0);
    }
}

/// The instances that have not left, by stepping through each page.
pub(crate) struct Walk<'a> {
    pool: &'a Pool,
    index: u32,
    page_end: u32,
    end: u32,
    /// Of the row at `index`, unless that is `page_end`.
    address: *mut u8,
}

impl<'a> Iterator for Walk<'a> {
    type Item = Row<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Row<'a>> {
        loop {
            let (pool, index) = (self.pool, self.index);
            if index == self.page_end {
                if index == self.end {
                    return None;
                }
                (self.address, self.page_end) =
                    (pool.address(index), (index * 2 + FIRST_PAGE).min(self.end));
            }
            let address = self.address;
            (self.index, self.address) = (
                index.wrapping_add(1),
                address.wrapping_add(pool.row_layout.size()),
            );
            // SAFETY: rows below `len` are written, and move only through `&mut Pool`.
            let head = unsafe { &*address.cast::<Head>() };
            if !head.has(flag::LEAVING) {
                return Some(Row {
                    pool,
                    index,
                    head,
                    value: address.wrapping_add(pool.value_offset),
                });
            }
        }
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        (0..self.len.get()).for_each(|index| self.drop_value(self.row(index)));
        for (page, memory) in self
            .pages
            .iter()
            .enumerate()
            .filter(|(_, memory)| !memory.get().is_null())
        {
            // SAFETY: `push` allocated it with this layout.
            unsafe { alloc::dealloc(memory.get(), self.page_layout(page)) };
        }
    }
}
