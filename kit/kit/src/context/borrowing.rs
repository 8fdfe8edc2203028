//! Finds, makes and borrows instances for the generic calls of `instances`.
//!
//! Generic code is compiled again on each save, and with little optimisation. So all that can be
//! is here, once, and takes a key in place of the type.

use std::mem::ManuallyDrop;

use tenon_schema::{Entity, Role, Slot, Space};

use super::{Context, Target};
use crate::runtime::{Pool, Row, RowAddress, RowHead, RowIter, TypeKey, flag};
use crate::{Component, Event, Ref};

impl<'w> Context<'w> {
    #[inline(never)]
    #[track_caller]
    pub(crate) fn pool(&self, key: &TypeKey) -> &'w Pool {
        self.state.pool(key)
    }

    #[inline(always)]
    #[track_caller]
    pub(super) fn row_on<T: Component>(&self, target: impl Target) -> Option<Row<'w>> {
        self.find_row(TypeKey::component::<T>(), target.slot(self.space)?)
    }

    #[inline(never)]
    #[track_caller]
    pub(crate) fn find_row(&self, key: &TypeKey, slot: Slot) -> Option<Row<'w>> {
        self.state.pool(key).find(slot)
    }

    #[inline(never)]
    #[track_caller]
    pub(crate) fn read_on(&self, key: &TypeKey, slot: Slot) -> Option<RowAddress> {
        Some(self.read(self.state.pool(key).find(slot)?))
    }

    #[inline(never)]
    #[track_caller]
    pub(crate) fn write_on(&self, key: &TypeKey, slot: Slot) -> Option<RowAddress> {
        Some(self.write(self.state.pool(key).find(slot)?))
    }

    #[inline(never)]
    #[track_caller]
    pub(super) fn read_resource(&self, key: &TypeKey) -> RowAddress {
        self.read(self.state.singleton(self.state.pool(key)))
    }

    #[inline(never)]
    #[track_caller]
    pub(super) fn write_resource(&self, key: &TypeKey) -> RowAddress {
        self.write(self.state.singleton(self.state.pool(key)))
    }

    /// Marks a row as having one more reader.
    #[inline(always)]
    #[track_caller]
    pub(crate) fn read(&self, row: Row<'_>) -> RowAddress {
        if !row.head.try_read() {
            self.conflict(row.pool, row.head);
        }
        row.address()
    }

    /// Marks a row as being written.
    #[track_caller]
    pub(crate) fn write(&self, row: Row<'_>) -> RowAddress {
        // Noting the change may read the value and run the author's code, so the borrow starts after it.
        if row.head.is_idle() {
            self.state.will_change(row);
        }
        if !row.head.try_write() {
            self.conflict(row.pool, row.head);
        }
        row.address()
    }

    #[cold]
    #[track_caller]
    fn conflict(&self, pool: &Pool, head: &RowHead) -> ! {
        let name =
            |row: Row<'_>| format!("{} on \"{}\"", row.pool.name, self.name_of(row.head.entity));
        let cursor = self.state.cursor.get();
        let running =
            (self.state.pools.get(cursor.type_index as usize)).and_then(|it| it.find(cursor.slot));
        let called = self.calls.iter().filter_map(|&called| {
            (self.state.rows_on(called.slot)).find(|row| std::ptr::eq(row.head, called))
        });
        let chain = Vec::from_iter(running.into_iter().chain(called));
        if let Some((_, callers)) = chain.split_last()
            && let Some(&first) = callers.iter().find(|row| std::ptr::eq(row.head, head))
        {
            let chain = Vec::from_iter(chain.into_iter().map(name)).join(" called ");
            panic!(
                "{chain}, which reached back into {}. That is still borrowed by its own call, so send it an event with `cx.send`",
                name(first)
            );
        }
        panic!("{}", conflict(pool, head, &self.name_of(head.entity)))
    }

    /// Makes this the context of an instance that `with` calls. Returns the slot to go back to.
    #[inline(never)]
    pub(super) fn begin_call(&mut self, called: &'w RowHead) -> Slot {
        self.calls.push(called);
        std::mem::replace(&mut self.slot, called.slot)
    }

    #[inline(always)]
    pub(super) fn end_call(&mut self, caller: Slot) {
        self.calls.pop();
        self.slot = caller;
    }

    /// The pool to read all of, but for the instance on `except`.
    #[inline(never)]
    #[track_caller]
    fn pool_to_read(&self, key: &TypeKey, except: Slot) -> &'w Pool {
        let pool = self.state.pool(key);
        // Only a running hook or `with` can hold a write across the loop, and those are at the
        // cursor or the context. Checking them here lets the message name the entity.
        for slot in [self.slot, self.state.cursor.get().slot] {
            if slot != except
                && let Some(row) = pool.find(slot)
            {
                self.read(row);
                row.head.end_read();
            }
        }
        pool
    }

    /// # Safety
    /// The caller must put a value of the key's type at the address, before anything else runs.
    #[inline(never)]
    #[track_caller]
    pub(super) unsafe fn room_for_event(&self, key: &TypeKey) -> *mut u8 {
        let pool = self.state.pool(key);
        // SAFETY: as the caller promises.
        unsafe { pool.push(Entity::NONE, Space::NO_SLOT, false, |_| {}) }.value
    }

    pub(super) fn remove_row(&self, row: Row<'_>) {
        self.state.will_remove(row);
        self.state.leave(row);
    }

    /// Gives an entity `instance`, in place of any `T` that it has.
    #[inline(always)]
    #[track_caller]
    pub(super) fn make<T: Component>(&mut self, entity: Entity, instance: T) -> Row<'w> {
        // This can refuse, so it comes while the instance would still be dropped.
        let (pool, slot) = self.remove_existing(TypeKey::component::<T>(), entity);
        let instance = ManuallyDrop::new(instance);
        // SAFETY: the pool is `T`'s, and the value is not used again.
        unsafe { self.make_erased(pool, entity, slot, (&raw const instance).cast()) }
    }

    /// Removes the entity's instance of a type. Returns the pool, and the slot unless the entity is gone.
    #[inline(never)]
    #[track_caller]
    fn remove_existing(&mut self, key: &TypeKey, entity: Entity) -> (&'w Pool, Option<Slot>) {
        let (pool, slot) = (self.state.pool(key), self.space.slot(entity));
        if let Some(earlier) = slot.and_then(|slot| pool.find(slot)) {
            self.remove_row(earlier);
        }
        let slot = slot.filter(|&slot| !self.space.is_doomed(slot));
        let is_kind = |pool: &Pool| matches!(pool.registration.info.role, Role::Kind(_));
        if let Some(slot) = slot.filter(|_| is_kind(pool))
            && let Some(other) = self.state.rows_on(slot).find(|other| is_kind(other.pool))
        {
            panic!(
                "\"{}\" is a {}, so it cannot be a {} too",
                self.name_of(entity),
                other.pool.name,
                pool.name
            );
        }
        (pool, slot)
    }

    /// # Safety
    /// The pool must be a component's. `value` must point at a value of its type, which this takes over.
    #[inline(never)]
    unsafe fn make_erased(
        &mut self,
        pool: &'w Pool,
        entity: Entity,
        slot: Option<Slot>,
        value: *const u8,
    ) -> Row<'w> {
        let size = pool.registration.layout.size();
        // SAFETY: the caller hands over a value of the pool's type.
        let row = unsafe {
            pool.push(
                entity,
                slot.unwrap_or(Space::NO_SLOT),
                slot.is_some(),
                |room| room.copy_from_nonoverlapping(value, size),
            )
        };
        if slot.is_some() {
            self.state.create(row);
        } else {
            // The entity is gone. The caller can still set fields, and the instance is then dropped.
            row.head.set(flag::TOUCHED, true);
            self.state.leave(row);
        }
        row
    }
}

/// Borrows instances of a `T` in turn.
pub(super) struct Readers<'w, T>(RowIter<'w, T>);

impl<'w, T: Component> Readers<'w, T> {
    /// All but the one on `except`.
    #[inline(always)]
    #[track_caller]
    pub(super) fn of_all(cx: &Context<'w>, except: Slot) -> Self {
        let pool = cx.pool_to_read(TypeKey::component::<T>(), except);
        // SAFETY: the pool is `T`'s.
        Self(unsafe { RowIter::new(pool, 0..pool.len(), except) })
    }
}

impl<'w, T: Event> Readers<'w, T> {
    /// Those that the running pass delivers.
    #[inline(always)]
    #[track_caller]
    pub(super) fn of_events(cx: &Context<'w>) -> Self {
        let pool = cx.pool(TypeKey::event::<T>());
        let (first, end) = pool.delivered_rows.get();
        // SAFETY: the pool is `T`'s, and keeps those rows until the pass ends. No event is on slot 0.
        Self(unsafe { RowIter::new(pool, first..end, 0) })
    }
}

impl<'w, T> Iterator for Readers<'w, T> {
    type Item = Ref<'w, T>;

    #[inline(always)]
    fn next(&mut self) -> Option<Ref<'w, T>> {
        let row = self.0.next_row()?;
        // SAFETY: the row is a `T`'s, stays put while a hook runs, and counts the new guard.
        unsafe {
            if !row.as_ref().try_read() {
                panic_already_borrowed(self.0.pool(), row.as_ref());
            }
            Some(Ref::new(row))
        }
    }
}

#[cold]
fn panic_already_borrowed(pool: &Pool, head: &RowHead) -> ! {
    panic!("{}", conflict(pool, head, &head.entity.to_string()))
}

fn conflict(pool: &Pool, head: &RowHead, entity_name: &str) -> String {
    let name = pool.name;
    match head.entity.some() {
        Some(_) => format!(
            "the {name} on \"{entity_name}\" is already borrowed; in its own hook, use `self` for it and `cx.others` for the rest"
        ),
        None => format!("the resource {name} is already borrowed; drop the earlier guard first"),
    }
}
