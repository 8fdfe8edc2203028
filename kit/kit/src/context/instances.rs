//! Other plugins: components, resources and events.

use std::any::TypeId;
use std::marker::PhantomData;
use std::mem::ManuallyDrop;

use tenon_schema::{Entity, Role, Space};

use super::{Context, Target};
use crate::runtime::{Pool, Row, Walk, flag};
use crate::{Component, Event, Mut, Ref, Resource};

impl<'w> Context<'w> {
    /// Whether an entity has a `T`.
    #[doc = example!("let is_hostile = cx.has::<Enemy>(other);")]
    #[inline]
    pub fn has<T: Component>(&self, target: impl Target) -> bool {
        self.row_on::<T>(target).is_some()
    }

    /// Reads an entity's `T`.
    #[doc = example!("let health = cx.get::<Enemy>(other).map_or(0, |enemy| enemy.health);")]
    ///
    /// # Panics
    /// If that instance is being changed, as the one whose hook is running is.
    #[track_caller]
    #[inline]
    pub fn get<T: Component>(&self, target: impl Target) -> Option<Ref<'w, T>> {
        let row = self.row_on::<T>(target)?;
        Some(self.read(row))
    }

    /// Changes the fields of an entity's `T`. To call a method that takes `cx`, use [`with`](Self::with).
    #[doc = example!(
        "if let Some(mut enemy) = cx.get_mut::<Enemy>(other) {",
        "    enemy.health -= 10;",
        "}"
    )]
    ///
    /// # Panics
    /// If that instance is borrowed, as the one whose hook is running is.
    #[track_caller]
    pub fn get_mut<T: Component>(&mut self, target: impl Target) -> Option<Mut<'_, T>> {
        let row = self.row_on::<T>(target)?;
        Some(self.write(row))
    }

    /// Calls into an entity's `T`, with a context for that entity.
    #[doc = example!(
        "cx.with(other, |enemy: &mut Enemy, cx| {",
        "    enemy.health = 0;",
        "    cx.destroy(cx.entity());",
        "});"
    )]
    ///
    /// # Panics
    /// If that instance is borrowed, as the one whose hook is running is.
    #[track_caller]
    pub fn with<T: Component, R>(
        &mut self,
        target: impl Target,
        call: impl FnOnce(&mut T, &mut Self) -> R,
    ) -> Option<R> {
        let row = self.row_on::<T>(target)?;
        let mut instance = self.write(row);
        // The cursor stays on the caller: a fault in here is that hook's.
        let caller = std::mem::replace(&mut self.slot, row.head.slot);
        let result = call(&mut instance, self);
        self.slot = caller;
        Some(result)
    }

    /// Reads every `T` but the one on this entity, in the order that they were made. This entity
    /// can be moved inside the loop.
    #[doc = example!(
        "let near = |entity| cx.position_of(entity).distance(cx.position()) < 5.0;",
        "let allies = cx.others::<Enemy>().filter(|enemy| near(enemy.entity())).count();"
    )]
    #[track_caller]
    #[inline]
    pub fn others<T: Component>(&self) -> impl Iterator<Item = Ref<'w, T>> + use<'w, T> {
        self.read_all(self.slot)
    }

    /// Reads every `T`, in the order that they were made.
    #[doc = example!("let total: i32 = cx.all::<Enemy>().map(|enemy| enemy.health).sum();")]
    ///
    /// # Panics
    /// In one of `T`'s own hooks; use [`others`](Self::others) there.
    #[track_caller]
    #[inline]
    pub fn all<T: Component>(&self) -> impl Iterator<Item = Ref<'w, T>> + use<'w, T> {
        self.read_all(Space::NO_SLOT)
    }

    /// The entities that have a `T`. Nothing is borrowed, so the loop can change them.
    #[doc = example!(
        "for enemy in cx.entities_with::<Enemy>() {",
        "    cx.destroy(enemy);",
        "}"
    )]
    pub fn entities_with<T: Component>(&self) -> impl Iterator<Item = Entity> + use<'w, T> {
        self.state.pool_of::<T>().walk().map(|row| row.head.entity)
    }

    /// Gives an entity a default `T`, unless it has one, and returns it to change. Its first hooks
    /// run when the current hook returns.
    #[doc = example!("cx.add::<Enemy>(other).health = 30;")]
    ///
    /// # Panics
    /// If `T` is a kind, and the entity has another.
    #[track_caller]
    pub fn add<T: Component>(&mut self, target: impl Target) -> Mut<'_, T> {
        let entity = target.id();
        let row = match self.row_on::<T>(target) {
            Some(row) => row,
            None => self.make(entity, T::default()),
        };
        self.write(row)
    }

    /// Gives an entity `instance`, in place of any `T` that it has.
    #[doc = example!("cx.insert(other, Enemy { health: 30 });")]
    ///
    /// # Panics
    /// If `T` is a kind, and the entity has another.
    #[track_caller]
    pub fn insert<T: Component>(&mut self, target: impl Target, instance: T) {
        self.remove::<T>(target.id());
        self.make(target.id(), instance);
    }

    /// Removes an entity's `T`. It stops and detaches when the current hook returns.
    #[doc = example!("cx.remove::<Enemy>(other);")]
    pub fn remove<T: Component>(&mut self, target: impl Target) {
        if let Some(row) = self.row_on::<T>(target) {
            self.state.will_remove(row);
            self.state.leave(row);
        }
    }

    /// Reads a resource.
    #[doc = example!("let has_won = cx.resource::<Score>().points >= 100;")]
    #[track_caller]
    #[inline]
    pub fn resource<T: Resource>(&self) -> Ref<'w, T> {
        self.read(self.state.resource(TypeId::of::<T>(), T::INFO.name))
    }

    /// Changes a resource.
    #[doc = example!("cx.resource_mut::<Score>().points += 5;")]
    #[track_caller]
    #[inline]
    pub fn resource_mut<T: Resource>(&self) -> Mut<'w, T> {
        self.write(self.state.resource(TypeId::of::<T>(), T::INFO.name))
    }

    /// Sends an event. Every instance sees it once in its next `on_update`, and once in its next
    /// `on_fixed_update`. Outside play, it is dropped.
    #[doc = example!("cx.send(Alarm { at: cx.position() });")]
    #[inline]
    pub fn send<T: Event>(&self, event: T) {
        if self.is_playing() {
            // SAFETY: the pool is `T`'s.
            unsafe {
                self.state
                    .pool_of::<T>()
                    .push(Entity::NONE, Space::NO_SLOT, false, |room| {
                        room.cast::<T>().write(event)
                    })
            };
        }
    }

    /// The events that were sent before this update pass and since the last, in order.
    #[doc = example!(
        "for alarm in cx.events::<Alarm>() {",
        "    cx.transform_mut().look_at(alarm.at);",
        "}"
    )]
    #[inline]
    pub fn events<T: Event>(&self) -> impl Iterator<Item = Ref<'w, T>> + use<'w, T> {
        let pool = self.state.pool_of::<T>();
        let (first, end) = pool.delivering.get();
        (first..end).filter_map(|index| try_read(pool.row(index)))
    }

    #[inline]
    pub(super) fn row_on<T: Component>(&self, target: impl Target) -> Option<Row<'w>> {
        self.state.pool_of::<T>().find(target.slot(self.space)?)
    }

    #[inline]
    #[track_caller]
    fn read_all<T: Component>(&self, except: u32) -> Readers<'w, T> {
        let pool = self.state.pool_of::<T>();
        // Only a running hook or `with` can hold a write across this loop, and those are at the
        // cursor or the context. Checking them here lets the message name the entity.
        for slot in [self.slot, self.state.cursor.get().slot] {
            if let Some(row) = pool.find(slot).filter(|_| slot != except) {
                drop(self.read::<T>(row));
            }
        }
        Readers {
            rows: pool.walk(),
            except,
            of: PhantomData,
        }
    }

    /// `row` must be of `T`'s pool, here and in `write`.
    #[inline]
    #[track_caller]
    fn read<T>(&self, row: Row<'w>) -> Ref<'w, T> {
        match try_read(row) {
            Some(guard) => guard,
            None => self.conflict(row),
        }
    }

    #[inline]
    #[track_caller]
    fn write<T>(&self, row: Row<'w>) -> Mut<'w, T> {
        if !row.head.try_write() {
            self.conflict(row);
        }
        // Noting the change may read the value, so the borrow starts after it.
        row.head.end_write();
        self.state.will_change(row);
        row.head.start_write();
        Mut {
            head: row.head,
            value: row.value.cast(),
        }
    }

    #[cold]
    #[track_caller]
    fn conflict(&self, row: Row<'_>) -> ! {
        panic!("{}", conflict(row, &self.name_of(row.head.entity)))
    }

    #[track_caller]
    fn make<T: Component>(&mut self, entity: Entity, instance: T) -> Row<'w> {
        let instance = ManuallyDrop::new(instance);
        // SAFETY: the pool is `T`'s, and the value is not used again.
        unsafe {
            self.make_erased(
                self.state.pool_of::<T>(),
                entity,
                (&raw const instance).cast(),
            )
        }
    }

    /// # Safety
    /// `value` must point at a value of the pool's type, which this takes over.
    #[track_caller]
    unsafe fn make_erased(&mut self, pool: &'w Pool, entity: Entity, value: *const u8) -> Row<'w> {
        let slot = self.space.live_slot(entity);
        let is_kind = |pool: &Pool| matches!(pool.registration.info.role, Role::Kind(_));
        if let Some(slot) = slot.filter(|_| is_kind(pool))
            && let Some(other) = self
                .state
                .pools
                .iter()
                .find(|other| is_kind(other) && other.find(slot).is_some())
        {
            panic!(
                "\"{}\" is a {}, so it cannot be a {} too",
                self.name_of(entity),
                other.name,
                pool.name
            );
        }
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

/// Borrows each instance of a `T` in turn, but the one in a slot.
struct Readers<'w, T> {
    rows: Walk<'w>,
    except: u32,
    of: PhantomData<T>,
}

impl<'w, T> Iterator for Readers<'w, T> {
    type Item = Ref<'w, T>;

    #[inline(always)]
    fn next(&mut self) -> Option<Ref<'w, T>> {
        loop {
            let row = self.rows.next()?;
            if row.head.slot != self.except {
                return Some(try_read(row).unwrap_or_else(|| being_changed(row)));
            }
        }
    }
}

#[cold]
fn being_changed(row: Row<'_>) -> ! {
    panic!("{}", conflict(row, &row.head.entity.to_string()))
}

#[inline(always)]
fn try_read<T>(row: Row<'_>) -> Option<Ref<'_, T>> {
    row.head.try_read().then(|| Ref {
        head: row.head,
        value: row.value.cast(),
    })
}

#[cold]
fn conflict(row: Row<'_>, entity_name: &str) -> String {
    let name = row.pool.name;
    match row.head.entity.some() {
        Some(_) => format!(
            "the {name} on \"{entity_name}\" is already borrowed; in its own hook, use `self` for it and `cx.others` for the rest"
        ),
        None => format!("the resource {name} is already borrowed; drop the earlier guard first"),
    }
}
