//! The instances of one type, in pages that never move while a hook runs.

use std::alloc::{self, Layout};
use std::any::TypeId;
use std::cell::{Cell, OnceCell, RefCell};
use std::ops::Range;
use std::ptr;
use std::rc::Rc;

use tenon_schema::{Entity, FastMap, HookName, Slot, Space, TypeIndex};

use super::describe::Columns;
use super::instance_index::InstanceIndex;
use super::row::{Row, RowHead, flag};
use super::type_key::Storage;
use crate::interfaces::Implementation;
use crate::registry::Registration;

/// The first page's rows. Each further page has twice as many as the one before.
const FIRST_PAGE: u32 = 16;

pub(crate) struct Pool {
    pub(crate) name: &'static str,
    pub(crate) type_index: TypeIndex,
    pub(crate) type_id: TypeId,
    pub(super) storage: Storage,
    pub(crate) registration: &'static Registration,
    pub(crate) implementations: Vec<Implementation>,
    pub(crate) columns: OnceCell<Columns>,
    /// Its hooks must not run.
    pub(crate) disabled: Cell<bool>,
    /// A bit for each hook that the author is known to have left out.
    unused: Cell<u32>,
    pub(crate) seconds: Cell<f64>,
    /// For an event type: how many rows each clock has seen, and those that the current pass sees.
    pub(crate) seen: [Cell<u32>; 2],
    pub(crate) delivered_rows: Cell<(u32, u32)>,
    /// For a kind: the packed attributes that each slot's geometry was built from.
    pub(crate) built_from: RefCell<FastMap<Slot, Vec<u8>>>,
    row_layout: Layout,
    pub(crate) value_offset: usize,
    pages: [Cell<*mut u8>; 28],
    len: Cell<u32>,
    dropped: Cell<u32>,
    /// The author's `Default` is running, and will fill the room after the last row.
    is_making_default: Cell<bool>,
    /// Shared by all pools.
    instance_index: Rc<RefCell<InstanceIndex>>,
    /// The row of a resource or a menu plugin.
    single: Cell<Option<u32>>,
}

impl Pool {
    pub(crate) fn new(
        name: &'static str,
        type_index: TypeIndex,
        registration: &'static Registration,
        instance_index: Rc<RefCell<InstanceIndex>>,
    ) -> Self {
        let (row_layout, value_offset) = Layout::new::<RowHead>()
            .extend(registration.layout)
            .expect("a type that fits in memory");
        Self {
            name,
            type_index,
            type_id: registration.type_id,
            storage: Storage::of(registration.info.role),
            registration,
            implementations: Vec::new(),
            columns: OnceCell::new(),
            disabled: Cell::default(),
            unused: Default::default(),
            seconds: Cell::default(),
            seen: Default::default(),
            delivered_rows: Cell::default(),
            built_from: RefCell::default(),
            row_layout: row_layout.pad_to_align(),
            value_offset,
            pages: std::array::from_fn(|_| Cell::new(ptr::null_mut())),
            len: Cell::default(),
            dropped: Cell::default(),
            is_making_default: Cell::default(),
            instance_index,
            single: Cell::default(),
        }
    }

    /// Refuses a use that would break the rules of this pool's rows.
    #[track_caller]
    pub(super) fn require(&self, storage: Storage) {
        assert!(
            self.storage == storage,
            "`{}` is {}, so it cannot be used as {}; derive a second type for that",
            self.name,
            self.storage.noun(),
            storage.noun()
        );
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

    /// Whether a hook may do anything.
    #[inline]
    pub(crate) fn uses(&self, hook: HookName) -> bool {
        self.unused.get() & 1 << hook as u32 == 0
    }

    pub(crate) fn note_unused(&self, hook: HookName) {
        self.unused.set(self.unused.get() | 1 << hook as u32);
    }

    #[inline]
    pub(crate) fn row_size(&self) -> usize {
        self.row_layout.size()
    }

    /// A row's page, and its place there.
    #[inline(always)]
    fn locate(index: u32) -> (usize, u32) {
        let page = (index / FIRST_PAGE + 1).ilog2();
        let first = (FIRST_PAGE << page).wrapping_sub(FIRST_PAGE);
        (page as usize, index.wrapping_sub(first))
    }

    /// The index that follows the last of a row's page.
    #[inline]
    pub(crate) fn page_end(index: u32) -> u32 {
        (FIRST_PAGE << (Self::locate(index).0 + 1)) - FIRST_PAGE
    }

    fn page_layout(&self, page: usize) -> Layout {
        let size = self
            .row_layout
            .size()
            .checked_mul((FIRST_PAGE as usize) << page);
        size.and_then(|size| Layout::from_size_align(size, self.row_layout.align()).ok())
            .expect("instances that fit in memory")
    }

    #[inline(always)]
    fn address(&self, index: u32) -> *mut u8 {
        let (page, offset) = Self::locate(index);
        self.pages[page]
            .get()
            .wrapping_add((offset as usize).wrapping_mul(self.row_size()))
    }

    #[inline(always)]
    pub(crate) fn row(&self, index: u32) -> Row<'_> {
        assert!(index < self.len.get());
        let address = self.address(index);
        // SAFETY: rows below `len` are written, and move only through `&mut self`.
        let head = unsafe { &*address.cast::<RowHead>() };
        Row {
            pool: self,
            index,
            head,
            value: address.wrapping_add(self.value_offset),
        }
    }

    /// The heads of some rows, as far as they are in one page.
    #[inline(always)]
    pub(crate) fn neighbours(&self, rows: Range<u32>) -> impl Iterator<Item = &RowHead> {
        let end = rows.end.min(self.len.get()).min(Self::page_end(rows.start));
        let (mut next, size) = (self.address(rows.start), self.row_size());
        (rows.start..end).map(move |_| {
            let address = next;
            next = next.wrapping_add(size);
            // SAFETY: as in `row`.
            unsafe { &*address.cast::<RowHead>() }
        })
    }

    /// The instances that have not left, as far as they go now.
    #[inline]
    pub(crate) fn rows(&self) -> impl DoubleEndedIterator<Item = Row<'_>> {
        (0..self.len.get())
            .map(|index| self.row(index))
            .filter(|row| !row.head.has(flag::LEAVING))
    }

    #[inline(always)]
    pub(crate) fn find(&self, slot: Slot) -> Option<Row<'_>> {
        let index = match slot {
            Space::NO_SLOT => self.single.get()?,
            _ => match self
                .instance_index
                .borrow()
                .first_from(slot, self.type_index)?
            {
                (type_index, index) if type_index == self.type_index => index,
                _ => return None,
            },
        };
        Some(self.row(index))
    }

    #[inline]
    fn list(&self, slot: Slot, index: u32) {
        match slot {
            Space::NO_SLOT => self.single.set(Some(index)),
            _ => self
                .instance_index
                .borrow_mut()
                .insert(slot, self.type_index, index),
        }
    }

    /// Adds a row. With `findable`, it becomes the instance of its slot.
    ///
    /// # Safety
    /// `write` must put a value of this pool's type at the address, and add no row to the pool.
    /// An event must not be `findable`.
    #[inline(always)]
    pub(crate) unsafe fn push(
        &self,
        entity: Entity,
        slot: Slot,
        findable: bool,
        write: impl FnOnce(*mut u8),
    ) -> Row<'_> {
        if self.is_making_default.get() {
            self.refuse_reentry();
        }
        let index = self.len.get();
        let (page, _) = Self::locate(index);
        if self.pages[page].get().is_null() {
            self.add_page(page);
        }
        let address = self.address(index);
        let value = address.wrapping_add(self.value_offset);
        write(value);
        // SAFETY: the address is inside the page, and aligned for a row.
        let head = unsafe {
            address.cast::<RowHead>().write(RowHead::new(entity, slot));
            &*address.cast::<RowHead>()
        };
        self.len.set(index + 1);
        if findable {
            self.list(slot, index);
        }
        Row {
            pool: self,
            index,
            head,
            value,
        }
    }

    /// Adds a row that holds the type's default.
    pub(super) fn push_default(&self, entity: Entity, slot: Slot, findable: bool) -> Row<'_> {
        /// Clears the flag also after a panic, which the caller may catch.
        struct ClearOnDrop<'a>(&'a Cell<bool>);
        impl Drop for ClearOnDrop<'_> {
            fn drop(&mut self) {
                self.0.set(false);
            }
        }

        let findable = findable && self.storage != Storage::Queue;
        // SAFETY: the function is the pool's own, and while the flag is set it can add no row.
        unsafe {
            self.push(entity, slot, findable, |room| {
                self.is_making_default.set(true);
                let _clear = ClearOnDrop(&self.is_making_default);
                (self.registration.write_default)(room);
            })
        }
    }

    #[cold]
    fn refuse_reentry(&self) -> ! {
        panic!("the default of `{0}` cannot itself use `{0}`", self.name)
    }

    #[cold]
    fn add_page(&self, page: usize) {
        let layout = self.page_layout(page);
        // SAFETY: a row holds a head, so the size is not zero.
        let memory = unsafe { alloc::alloc(layout) };
        if memory.is_null() {
            alloc::handle_alloc_error(layout);
        }
        self.pages[page].set(memory);
    }

    /// Makes a row unfindable. Returns false if it had left already.
    #[inline]
    pub(crate) fn leave(&self, row: Row<'_>) -> bool {
        match row.head.slot {
            Space::NO_SLOT => self
                .single
                .set(self.single.get().filter(|&it| it != row.index)),
            slot => self
                .instance_index
                .borrow_mut()
                .remove(slot, self.type_index, row.index),
        }
        !row.head.set(flag::LEAVING, true)
    }

    /// Drops the value of a row, between hooks.
    #[inline]
    pub(crate) fn drop_value(&self, row: Row<'_>) {
        if !row.head.has(flag::LEAVING) {
            self.leave(row);
        }
        if !row.head.set(flag::DROPPED, true) {
            self.dropped.set(self.dropped.get() + 1);
            if self.registration.needs_drop {
                // SAFETY: the flag makes this happen once, and no guard outlives its hook.
                unsafe { (self.registration.erase)(row.value).drop_in_place() };
            }
        }
    }

    /// Closes the gaps that dropped rows left, keeping the order, once they are worth it.
    pub(crate) fn compact(&mut self) {
        if self.dropped.get() <= self.len.get() / 4 {
            return;
        }
        let (mut kept, mut index) = (0, 0);
        while index < self.len.get() {
            let first = index;
            while index < self.len.get() && !self.row(index).head.has(flag::DROPPED) {
                let head = self.row(index).head;
                if kept != first && !head.has(flag::LEAVING) {
                    self.list(head.slot, kept + index - first);
                }
                index += 1;
            }
            // SAFETY: the rows from `kept` to `first` are dropped or have moved, and none is borrowed.
            unsafe { self.move_rows(first..index, kept) };
            (kept, index) = (kept + index - first, index + 1);
        }
        self.len.set(kept);
        self.dropped.set(0);
    }

    /// Removes the first rows of a pool of events, which nothing lists or queues.
    ///
    /// # Safety
    /// No row of the pool may be in use.
    pub(crate) unsafe fn remove_first(&self, count: u32) {
        assert!(self.storage == Storage::Queue && count <= self.len.get());
        if self.registration.needs_drop {
            (0..count).for_each(|index| self.drop_value(self.row(index)));
        }
        // SAFETY: the first rows are done with, and the caller vouches for the rest.
        unsafe { self.move_rows(count..self.len.get(), 0) };
        self.len.set(self.len.get() - count);
        self.dropped.set(0);
    }

    /// # Safety
    /// The rows must exist, and `to` must not be above them. All that they replace must be done with.
    unsafe fn move_rows(&self, mut rows: Range<u32>, mut to: u32) {
        while !rows.is_empty() && rows.start != to {
            let count = (Self::page_end(rows.start).min(rows.end) - rows.start)
                .min(Self::page_end(to) - to);
            let bytes = count as usize * self.row_size();
            // SAFETY: neither run leaves its page.
            unsafe { ptr::copy(self.address(rows.start), self.address(to), bytes) };
            (rows.start, to) = (rows.start + count, to + count);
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
