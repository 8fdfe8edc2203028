//! All that a runtime holds, shared with the hooks that it runs.

use std::any::TypeId;
use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::hash::BuildHasher;
use std::rc::Rc;

use tenon_schema::{
    Binding, Clock, Cursor, Entity, FastSet, HookName, IdMap, Instance, Mode, Role, Slot, Space,
    Touched, TypeIndex, Value,
};

use super::data::DataStore;
use super::instance_index::InstanceIndex;
use super::lifecycle::HookBatches;
use super::pool::Pool;
use super::row::{Row, flag};
use super::type_key::{Storage, TypeKey};
use crate::interfaces::Implementation;
use crate::registry;

/// A row that is queued for something. Pools are not compacted while any is.
pub(crate) type RowId = (TypeIndex, u32);

/// The hooks that are due.
#[derive(Default)]
pub(crate) struct HookQueues {
    pub(crate) created: VecDeque<RowId>,
    pub(crate) attaching: Vec<RowId>,
    pub(crate) leaving: Vec<RowId>,
    pub(crate) stale: Vec<RowId>,
}

impl HookQueues {
    pub(crate) fn is_empty(&self) -> bool {
        self.created.is_empty()
            && self.attaching.is_empty()
            && self.leaving.is_empty()
            && self.stale.is_empty()
    }
}

pub(crate) struct RuntimeState {
    pub(crate) pools: Vec<Pool>,
    pub(crate) data: DataStore,
    by_type: IdMap<TypeId, TypeIndex>,
    /// The type that was last asked for, by a byte of its hash. Most look-ups end here.
    recent: [Cell<TypeIndex>; 256],
    instance_index: Rc<RefCell<InstanceIndex>>,
    /// Types that `before` and `after` put in a cycle.
    pub(crate) cycle: Vec<&'static str>,
    pub(crate) cursor: Cell<Cursor>,
    pub(crate) mode: Mode,
    pub(crate) profile: bool,
    pub(crate) clock: Clock,
    pub(crate) random: Cell<u64>,
    pub(crate) queues: RefCell<HookQueues>,
    pub(crate) batches: RefCell<HookBatches>,
    /// Instances whose hooks must not run, whether or not they exist yet.
    pub(crate) switched_off: FastSet<Instance>,
    pub(crate) missed_contacts: super::signals::MissedContacts,
    /// Whether hooks are due; a batch checks it after each instance.
    pub(crate) unsettled: Cell<bool>,
    /// What a recorded call has touched.
    pub(crate) recording: RefCell<Option<Vec<(RowId, Touched)>>>,
    /// Whether an unrecorded hook in edit mode has changed another instance.
    pub(crate) has_unrecorded_changes: Cell<bool>,
    /// Set by each change that the space does not show: to an instance, a name or a built-in.
    pub(crate) has_changed: Cell<bool>,
}

impl RuntimeState {
    pub(crate) fn new() -> Self {
        let (types, cycle) = registry::ordered();
        let instance_index = Rc::<RefCell<_>>::default();
        let mut pools: Vec<_> = types
            .into_iter()
            .zip(0..)
            .map(|((name, r), index)| Pool::new(name, index, r, instance_index.clone()))
            .collect();
        let by_type = IdMap::from_iter(pools.iter().map(|pool| (pool.type_id, pool.type_index)));
        for (component, implementation) in Implementation::all() {
            let pool = by_type.get(&component).map(|&it| &mut pools[it as usize]);
            // The rows of any other role are on no entity.
            if let Some(pool) = pool.filter(|pool| pool.storage == Storage::OnEntities) {
                pool.implementations.push(implementation);
            }
        }
        Self {
            by_type,
            pools,
            data: DataStore::default(),
            recent: [const { Cell::new(0) }; 256],
            instance_index,
            cycle,
            cursor: Cell::new(Cursor::IDLE),
            mode: Mode::Edit,
            profile: false,
            clock: Clock::default(),
            random: Cell::new(0),
            queues: RefCell::default(),
            batches: RefCell::default(),
            switched_off: FastSet::default(),
            missed_contacts: Default::default(),
            unsettled: Cell::new(false),
            recording: RefCell::default(),
            has_unrecorded_changes: Cell::new(false),
            has_changed: Cell::new(false),
        }
    }

    #[inline(always)]
    #[track_caller]
    pub(crate) fn pool(&self, key: &TypeKey) -> &Pool {
        let recent = &self.recent[usize::from(self.by_type.hasher().hash_one(key.id) as u8)];
        match self.pools.get(recent.get() as usize) {
            Some(pool) if pool.type_id == key.id && pool.storage == key.storage => pool,
            _ => self.look_up_pool(key, recent),
        }
    }

    #[cold]
    #[track_caller]
    fn look_up_pool(&self, key: &TypeKey, recent: &Cell<TypeIndex>) -> &Pool {
        let Some(&index) = self.by_type.get(&key.id) else {
            let name = (key.path)().rsplit("::").next().unwrap_or_default();
            panic!("`{name}` is not registered; add `tenon_kit::register!({name});` beside it")
        };
        recent.set(index);
        let pool = &self.pools[index as usize];
        pool.require(key.storage);
        pool
    }

    /// The instances on a slot, by rising type. They may come and go meanwhile.
    #[inline]
    pub(crate) fn rows_on(&self, slot: Slot) -> impl Iterator<Item = Row<'_>> {
        let mut lowest = 0;
        std::iter::from_fn(move || {
            let id = self.instance_index.borrow().first_from(slot, lowest)?;
            lowest = id.0 + 1;
            Some(self.row(id))
        })
    }

    /// The first instance on a slot whose pool `test` has an answer for.
    #[inline(always)]
    pub(crate) fn find_on<R>(
        &self,
        slot: Slot,
        test: impl Fn(&Pool) -> Option<R>,
    ) -> Option<(Row<'_>, R)> {
        self.instance_index
            .borrow()
            .on(slot)
            .find_map(|(type_index, index)| {
                let pool = &self.pools[type_index as usize];
                test(pool).map(|answer| (pool.row(index), answer))
            })
    }

    #[inline(always)]
    pub(crate) fn row(&self, (type_index, index): RowId) -> Row<'_> {
        self.pools[type_index as usize].row(index)
    }

    /// Runs an author's code with the cursor on it. A panic leaves the cursor there.
    #[inline]
    pub(crate) fn at<R>(&self, cursor: Cursor, run: impl FnOnce() -> R) -> R {
        let outer = self.cursor.replace(cursor);
        let result = run();
        self.cursor.set(outer);
        result
    }

    pub(crate) fn push_default<'a>(
        &self,
        pool: &'a Pool,
        entity: Entity,
        slot: Slot,
        findable: bool,
    ) -> Row<'a> {
        self.at(Cursor::at(pool.type_index, slot, HookName::Default), || {
            pool.push_default(entity, slot, findable)
        })
    }

    /// The one instance of a resource or a menu plugin.
    #[inline(always)]
    pub(crate) fn singleton<'a>(&self, pool: &'a Pool) -> Row<'a> {
        pool.find(Space::NO_SLOT)
            .unwrap_or_else(|| self.new_singleton(pool))
    }

    #[cold]
    fn new_singleton<'a>(&self, pool: &'a Pool) -> Row<'a> {
        let row = self.push_default(pool, Entity::NONE, Space::NO_SLOT, true);
        self.data.begin_resource(row);
        row
    }

    pub(crate) fn find(&self, space: &Space, instance: Instance) -> Option<Row<'_>> {
        let slot = instance
            .entity
            .some()
            .map_or(Some(Space::NO_SLOT), |entity| space.slot(entity))?;
        self.pools[instance.type_index as usize].find(slot)
    }

    pub(crate) fn bind(&self, space: &Space, binding: &Binding) {
        let Instance { entity, type_index } = binding.instance;
        let pool = &self.pools[type_index as usize];
        let row = if pool.registration.info.role.is_on_entities() {
            let Some(slot) = space.live_slot(entity) else {
                return;
            };
            pool.find(slot)
                .unwrap_or_else(|| self.queue_attach(self.push_default(pool, entity, slot, true)))
        } else if pool.storage == Storage::Queue {
            self.push_default(pool, Entity::NONE, Space::NO_SLOT, false)
        } else {
            pool.require(Storage::Singleton);
            self.singleton(pool)
        };
        self.at(
            Cursor::at(type_index, row.head.slot, HookName::Default),
            || {
                binding
                    .values
                    .iter()
                    .for_each(|assignment| row.assign(assignment));
            },
        );
        self.mark_stale(row);
    }

    /// Queues a new instance's first hooks.
    #[inline]
    pub(crate) fn queue_attach<'a>(&self, row: Row<'a>) -> Row<'a> {
        let is_off = !self.switched_off.is_empty() && self.switched_off.contains(&instance_of(row));
        row.head.set(flag::OFF, is_off);
        self.queues.borrow_mut().attaching.push(id_of(row));
        self.unsettled.set(true);
        self.mark_stale(row);
        row
    }

    /// Like [`RuntimeState::queue_attach`], for one that code has made.
    #[inline]
    pub(crate) fn create<'a>(&self, row: Row<'a>) -> Row<'a> {
        self.note_touch(row, || None);
        if row.pool.uses(HookName::Create) {
            self.queues.borrow_mut().created.push_back(id_of(row));
        }
        self.queue_attach(row)
    }

    /// Queues an instance's last hooks.
    #[inline]
    pub(crate) fn leave(&self, row: Row<'_>) {
        if row.pool.leave(row) {
            self.queues.borrow_mut().leaving.push(id_of(row));
            self.unsettled.set(true);
        }
    }

    /// Queues the last hooks of every instance on a slot, by falling type.
    pub(crate) fn leave_all(&self, slot: Slot) {
        let before = self.queues.borrow().leaving.len();
        self.rows_on(slot).for_each(|row| self.leave(row));
        self.queues.borrow_mut().leaving[before..].reverse();
    }

    /// Called before a hook gets to change an instance that is not borrowed.
    #[inline]
    pub(crate) fn will_change(&self, row: Row<'_>) {
        if self.mode == Mode::Edit {
            self.note_touch(row, || Some(row.values(false)));
        }
        self.mark_stale(row);
    }

    /// Called before a hook removes an instance, which may be borrowed. Its values do not matter.
    pub(crate) fn will_remove(&self, row: Row<'_>) {
        self.note_touch(row, || Some(Vec::new()));
    }

    #[inline]
    fn note_touch(&self, row: Row<'_>, before: impl FnOnce() -> Option<Vec<Value>>) {
        if self.mode != Mode::Edit || !row.pool.registration.info.role.is_on_entities() {
            return;
        }
        self.has_changed.set(true);
        match &mut *self.recording.borrow_mut() {
            Some(touched) if !row.head.set(flag::TOUCHED, true) => {
                touched.push((
                    id_of(row),
                    Touched {
                        instance: instance_of(row),
                        before: before(),
                    },
                ));
            }
            Some(_) => {}
            None => self.has_unrecorded_changes.set(true),
        }
    }

    /// Queues a refresh of an instance's geometry and markers, if it can have any.
    #[inline]
    pub(crate) fn mark_stale(&self, row: Row<'_>) {
        let shows = match row.pool.registration.info.role {
            Role::Kind(_) => true,
            Role::Component => self.mode == Mode::Edit,
            _ => false,
        };
        if shows && !row.head.set(flag::STALE, true) {
            self.queues.borrow_mut().stale.push(id_of(row));
        }
    }
}

pub(crate) fn id_of(row: Row<'_>) -> RowId {
    (row.pool.type_index, row.index)
}

pub(crate) fn instance_of(row: Row<'_>) -> Instance {
    Instance {
        entity: row.head.entity,
        type_index: row.pool.type_index,
    }
}
