//! Owns the instances and runs their hooks. It is the same code in wasm and in the game.

mod access;
mod calls;
mod data;
mod describe;
mod instance_index;
mod lifecycle;
mod pool;
mod row;
mod row_iter;
mod signals;
mod snapshot;
mod state;
mod type_key;
mod update;

use std::any::Any;
use std::cell::OnceCell;
use std::panic::{AssertUnwindSafe, catch_unwind};

use tenon_schema::{
    Assignment, Binding, Call, Clock, Cursor, ElementNode, Entity, Excerpt, ExcerptRequest, Fault,
    FaultCause, Guest, GuestScene, HookName, Instance, Pass, Setup, Snapshot, Space, Touched,
    TypeDescriptor, TypeIndex, TypeUsage, Value,
};

pub(crate) use self::lifecycle::cursor_on;
pub(crate) use self::pool::Pool;
pub(crate) use self::row::{Row, RowAddress, RowHead, TypedRow, flag};
pub(crate) use self::row_iter::RowIter;
pub(crate) use self::state::RuntimeState;
pub(crate) use self::type_key::TypeKey;
pub use self::update::Batch;
use self::update::UpdateClock;
pub(crate) use self::update::run_batch;
use crate::{Context, OldValues};

/// Runs every plugin type that is linked into the program.
pub struct Runtime {
    state: Box<RuntimeState>,
    /// A panic leaves rows borrowed and queues half worked off, so nothing runs after one.
    fault: OnceCell<Fault>,
}

impl Default for Runtime {
    fn default() -> Self {
        Self {
            state: Box::new(RuntimeState::new()),
            fault: OnceCell::new(),
        }
    }
}

impl Runtime {
    /// Where the cursor is in memory.
    pub fn cursor_address(&self) -> usize {
        self.state.cursor.as_ptr().addr()
    }

    /// What a type is for. No author's code runs.
    pub fn role(&self, type_index: TypeIndex) -> tenon_schema::Role {
        self.state.pools[type_index as usize].registration.info.role
    }

    /// The fields of a type that have a condition.
    pub fn conditional_fields(&self, type_index: TypeIndex) -> Vec<tenon_schema::ConditionalField> {
        let pool = &self.state.pools[type_index as usize];
        pool.descriptor(Vec::new()).conditional_fields().collect()
    }

    /// Turns a native panic into a fault, which later calls return too. In wasm, a panic traps instead.
    fn guard<R>(&self, run: impl FnOnce(&RuntimeState) -> R) -> Result<R, Fault> {
        if let Some(fault) = self.fault.get() {
            return Err(fault.clone());
        }
        catch_unwind(AssertUnwindSafe(|| run(&self.state)))
            .map_err(|payload| self.keep_fault(&*payload))
    }

    fn keep_fault(&self, payload: &dyn Any) -> Fault {
        let text = payload
            .downcast_ref::<&str>()
            .copied()
            .or(payload.downcast_ref::<String>().map(String::as_str));
        let message = format!("panicked: {}", text.unwrap_or("no message"));
        let fault = Fault {
            cursor: self.state.cursor.get(),
            ..Fault::new(FaultCause::Crash, message)
        };
        self.fault.get_or_init(|| fault).clone()
    }

    /// Reads an instance, if it exists.
    fn with_row<R>(
        &self,
        space: &Space,
        instance: Instance,
        read: impl FnOnce(Row<'_>) -> R,
    ) -> Result<Option<R>, Fault> {
        self.guard(|state| {
            let row = state.find(space, instance)?;
            Some(state.at(cursor_on(row, HookName::Default), || read(row)))
        })
    }

    fn with_context<R>(
        &mut self,
        scene: GuestScene<'_>,
        run: impl FnOnce(&mut Context<'_>) -> R,
    ) -> Result<R, Fault> {
        let result = self.guard(|state| run(&mut Context::new(state, scene.space, scene.host)))?;
        if self.state.queues.get_mut().is_empty() {
            self.state.pools.iter_mut().for_each(Pool::compact);
        }
        Ok(result)
    }
}

impl Guest for Runtime {
    fn type_names(&mut self) -> Result<Vec<String>, Fault> {
        Ok(self
            .state
            .pools
            .iter()
            .map(|pool| pool.name.into())
            .collect())
    }

    fn describe(&mut self, type_index: TypeIndex) -> Result<TypeDescriptor, Fault> {
        self.guard(|state| {
            assert!(
                state.cycle.is_empty(),
                "`before` and `after` form a cycle among {}",
                state.cycle.join(", ")
            );
            let pool = &state.pools[type_index as usize];
            state.at(
                Cursor::at(type_index, Space::NO_SLOT, HookName::Default),
                || {
                    let scratch =
                        Pool::new(pool.name, type_index, pool.registration, Default::default());
                    scratch.descriptor(
                        state
                            .push_default(&scratch, Entity::NONE, Space::NO_SLOT, false)
                            .values(false),
                    )
                },
            )
        })
    }

    fn migrate(&mut self, type_index: TypeIndex, from: u32, values: Value) -> Result<Value, Fault> {
        self.guard(|state| {
            match (
                state.pools[type_index as usize].registration.info.migrate,
                values,
            ) {
                (Some(migrate), Value::Map(entries)) => {
                    let mut values = OldValues(entries);
                    state.at(
                        Cursor::at(type_index, Space::NO_SLOT, HookName::Migrate),
                        || migrate(from, &mut values),
                    );
                    Value::Map(values.0)
                }
                (_, values) => values,
            }
        })
    }

    fn begin(&mut self, setup: Setup) -> Result<(), Fault> {
        let state = &mut *self.state;
        (state.mode, state.profile) = (setup.mode, setup.profile);
        state.random.set(setup.seed);
        setup
            .disabled
            .iter()
            .for_each(|&index| state.pools[index as usize].disabled.set(true));
        Ok(())
    }

    fn bind(&mut self, scene: GuestScene<'_>, bindings: Vec<Binding>) -> Result<(), Fault> {
        self.guard(|state| {
            bindings
                .iter()
                .for_each(|binding| state.bind(scene.space, binding))
        })
    }

    fn unbind(&mut self, scene: GuestScene<'_>, instances: Vec<Instance>) -> Result<(), Fault> {
        self.guard(|state| {
            instances
                .iter()
                .filter_map(|&i| state.find(scene.space, i))
                .for_each(|row| state.leave(row))
        })
    }

    fn settle(&mut self, scene: GuestScene<'_>) -> Result<bool, Fault> {
        self.with_context(scene, |cx| {
            cx.settle();
            cx.refresh();
            cx.state.has_unrecorded_changes.take()
        })
    }

    fn run(
        &mut self,
        scene: GuestScene<'_>,
        pass: Pass,
        clock: Clock,
    ) -> Result<Vec<TypeIndex>, Fault> {
        self.state.clock = clock;
        self.with_context(scene, |cx| {
            let mut delivered = Vec::new();
            match pass {
                Pass::FixedUpdate => drop(cx.update(UpdateClock::Fixed)),
                Pass::Update => delivered = cx.update(UpdateClock::Frame),
                Pass::End => cx.end(),
                Pass::Reload => {
                    for row in cx
                        .state
                        .pools
                        .iter()
                        .flat_map(Pool::rows)
                        .filter(|row| row.head.is_running())
                    {
                        cx.scene_hook(row, HookName::Reload, |plugin, cx| plugin.on_reload(cx));
                        cx.settle();
                    }
                }
            }
            cx.refresh();
            delivered
        })
    }

    fn call(
        &mut self,
        scene: GuestScene<'_>,
        instance: Instance,
        call: Call,
        record: bool,
    ) -> Result<Vec<Touched>, Fault> {
        self.with_context(scene, |cx| {
            let state = cx.state;
            let Some(row) = state.find(cx.space, instance) else {
                return Vec::new();
            };
            *state.recording.borrow_mut() = record.then(Vec::new);
            if record {
                state.will_change(row)
            } else {
                state.mark_stale(row)
            }
            cx.call(row, call);
            if record {
                cx.run_creates();
            } else {
                cx.settle();
                cx.refresh();
            }
            let touched = state.recording.take().unwrap_or_default();
            for (id, _) in &touched {
                state.row(*id).head.set(flag::TOUCHED, false);
            }
            touched.into_iter().map(|(_, touched)| touched).collect()
        })
    }

    fn review_edit(
        &mut self,
        scene: GuestScene<'_>,
        instance: Instance,
        edit: Assignment,
    ) -> Result<Result<Value, String>, Fault> {
        self.with_context(scene, |cx| match cx.state.find(cx.space, instance) {
            Some(row) => cx.review_edit(row, &edit),
            None => Ok(edit.value),
        })
    }

    fn menu_enabled(
        &mut self,
        scene: GuestScene<'_>,
        type_index: TypeIndex,
    ) -> Result<Vec<bool>, Fault> {
        self.with_context(scene, |cx| {
            let row = cx.state.pools[type_index as usize].find(Space::NO_SLOT);
            row.map(|row| cx.menu_enabled(row)).unwrap_or_default()
        })
    }

    fn get(
        &mut self,
        scene: GuestScene<'_>,
        instance: Instance,
        with_state: bool,
    ) -> Result<Option<Vec<Value>>, Fault> {
        self.with_row(scene.space, instance, |row| row.values(with_state))
    }

    fn read(
        &mut self,
        scene: GuestScene<'_>,
        instance: Instance,
        requests: Vec<ExcerptRequest>,
    ) -> Result<Option<Vec<Option<Excerpt>>>, Fault> {
        self.with_row(scene.space, instance, |row| {
            requests
                .iter()
                .map(|request| row.excerpt(request))
                .collect()
        })
    }

    fn read_packed(
        &mut self,
        scene: GuestScene<'_>,
        instance: Instance,
        column: u32,
    ) -> Result<Option<Vec<u8>>, Fault> {
        self.with_row(scene.space, instance, |row| {
            let mut bytes = Vec::new();
            row.save(column as usize, &mut bytes);
            bytes
        })
    }

    fn write_attribute(
        &mut self,
        scene: GuestScene<'_>,
        type_index: TypeIndex,
        field: u32,
        entities: &[u64],
        packed: &[u8],
    ) -> Result<bool, Fault> {
        self.guard(|state| {
            let pool = &state.pools[type_index as usize];
            let (index, _) = pool.columns().fields[field as usize];
            let values = packed.chunks_exact(packed.len().checked_div(entities.len()).unwrap_or(1));
            for (&entity, mut value) in entities.iter().zip(values) {
                if let Some(row) =
                    (scene.space.slot(Entity(entity))).and_then(|slot| pool.find(slot))
                {
                    row.with(|plugin| describe::carried(plugin, index).load(&mut value));
                    state.mark_stale(row);
                }
            }
            true
        })
    }

    fn set_data(
        &mut self,
        type_index: TypeIndex,
        path: &str,
        values: Option<Vec<Assignment>>,
    ) -> Result<(), Fault> {
        self.guard(|_| ())?;
        catch_unwind(AssertUnwindSafe(|| {
            self.state.set_data(type_index, path, values)
        }))
        .map_err(|payload| self.keep_fault(&*payload))
    }

    fn lay_out(
        &mut self,
        scene: GuestScene<'_>,
        instance: Instance,
    ) -> Result<Option<Vec<ElementNode>>, Fault> {
        self.guard(|state| {
            let row = state.find(scene.space, instance)?;
            Context::new(state, scene.space, scene.host).lay_out(row)
        })
    }

    fn types_on(&mut self, scene: GuestScene<'_>, entity: Entity) -> Result<Vec<TypeIndex>, Fault> {
        let rows = scene.space.slot(entity).into_iter();
        let rows = rows.flat_map(|slot| self.state.rows_on(slot));
        Ok(rows.map(|row| row.pool.type_index).collect())
    }

    fn usage(&mut self) -> Result<Vec<TypeUsage>, Fault> {
        Ok(self
            .state
            .pools
            .iter()
            .map(|pool| TypeUsage {
                instances: pool.count(),
                seconds: pool.seconds.get(),
            })
            .collect())
    }

    fn switch_off(&mut self, scene: GuestScene<'_>, instance: Instance) -> Result<(), Fault> {
        self.state.switched_off.insert(instance);
        if let Some(row) = self.state.find(scene.space, instance) {
            row.head.set(flag::OFF, true);
        }
        Ok(())
    }

    fn snapshot(&mut self) -> Result<Option<Snapshot>, Fault> {
        self.guard(|state| Some(state.snapshot()))
    }

    fn restore(&mut self, scene: GuestScene<'_>, snapshot: Snapshot) -> Result<(), Fault> {
        self.guard(|state| state.restore(scene.space, &snapshot))
    }
}
