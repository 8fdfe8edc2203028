//! The passes that run on every instance in every frame.

use std::any::TypeId;
use std::time::Instant;

use tenon_schema::{Cursor, HookName, Role, Signal, Space, TypeIndex};

use super::pool::{Pool, TypedRow};
use super::state::State;
use crate::{Context, ScenePlugin};

/// One of the two clocks.
#[derive(Clone, Copy)]
pub(crate) enum Tick {
    Fixed,
    Frame,
}

/// Neighbouring rows of one type, and the hook to run on them.
pub struct Batch<'a> {
    state: &'a State,
    type_id: TypeId,
    first: *mut u8,
    len: usize,
    tick: Tick,
    dt: f32,
}

impl Batch<'_> {
    #[inline(never)]
    fn check(&self, type_id: TypeId) {
        assert!(self.type_id == type_id, "a batch is run by its own type");
    }
}

/// The loop that each type gets its own copy of, with its hook inlined.
#[inline(always)]
pub(crate) fn run_batch<T: ScenePlugin>(cx: &mut Context<'_>, batch: Batch<'_>) {
    batch.check(TypeId::of::<T>());
    let Batch { state, dt, .. } = batch;
    macro_rules! each_row {
        ($hook:ident) => {{
            let mut row = batch.first.cast::<TypedRow<T>>();
            let mut left = batch.len;
            while left > 0 {
                // SAFETY: the row is one of the batch's, which is of `T` and made between hooks. A running
                // instance is not dropped, and marking it as borrowed keeps the hook from getting a second reference to it.
                unsafe {
                    let head = &(*row).head;
                    if head.is_awake(cx.space) {
                        cx.slot = head.slot;
                        (*state.cursor.as_ptr()).slot = head.slot;
                        head.start_write();
                        (*row).value.$hook(cx, dt);
                        head.end_write();
                        if state.unsettled.get() {
                            cx.settle();
                        }
                    }
                    row = row.add(1);
                }
                left -= 1;
            }
        }};
    }
    match batch.tick {
        Tick::Fixed => each_row!(on_fixed_update),
        Tick::Frame => each_row!(on_update),
    }
}

impl Context<'_> {
    /// Runs one update pass, and returns the type of each event that it delivered.
    pub(crate) fn update(&mut self, tick: Tick) -> Vec<TypeIndex> {
        let state = self.state;
        self.settle();
        self.deliver_signals();
        let events = || {
            state
                .pools
                .iter()
                .filter(|pool| pool.registration.info.role == Role::Event)
        };
        let mut delivered = Vec::new();
        for pool in events() {
            let first = pool.seen[tick as usize].replace(pool.len());
            pool.delivering.set((first, pool.len()));
            delivered.extend((first..pool.len()).map(|_| pool.type_index));
        }
        // Instances that this pass makes wait for the next one, whatever their type's place.
        let lens: Vec<u32> = state.pools.iter().map(Pool::len).collect();
        for (pool, len) in state.pools.iter().zip(lens) {
            if len > 0 && !pool.disabled.get() && !pool.unused[tick as usize].get() {
                self.update_pool(pool, len, tick);
            }
        }
        events().for_each(forget_seen_events);
        delivered
    }

    fn deliver_signals(&mut self) {
        let state = self.state;
        for (entity, signal) in self.host.get_mut().signals() {
            let Some(slot) = self.space.live_slot(entity) else {
                continue;
            };
            let hook = match signal {
                Signal::Click => HookName::Click,
                Signal::ContactBegan(_) => HookName::Contact,
                Signal::ContactEnded(_) => HookName::ContactEnd,
            };
            for pool in state.pools.iter().filter(|pool| pool.len() > 0) {
                let Some(row) = pool.find(slot).filter(|row| row.head.is_awake(self.space)) else {
                    continue;
                };
                self.scene_hook(row, hook, |plugin, cx| match &signal {
                    Signal::Click => plugin.on_click(cx),
                    Signal::ContactBegan(contact) => plugin.on_contact(cx, contact),
                    Signal::ContactEnded(contact) => plugin.on_contact_end(cx, contact),
                });
                state.mark_stale(row);
                self.settle();
            }
        }
    }

    fn update_pool(&mut self, pool: &Pool, len: u32, tick: Tick) {
        if pool.registration.scene.is_none() {
            return;
        }
        let state = self.state;
        let started = state.profile.then(Instant::now);
        let hook = match tick {
            Tick::Fixed => HookName::FixedUpdate,
            Tick::Frame => HookName::Update,
        };
        state.at(Cursor::at(pool.type_index, Space::NO_SLOT, hook), || {
            for (first, rows) in pool
                .pages(len)
                .take_while(|_| !pool.unused[tick as usize].get())
            {
                let batch = Batch {
                    state,
                    type_id: pool.registration.type_id,
                    first,
                    len: rows.len(),
                    tick,
                    dt: state.clock.dt,
                };
                (pool.registration.run_batch)(self, batch);
            }
        });
        if let Role::Kind(_) = pool.registration.info.role {
            pool.rows().for_each(|row| state.mark_stale(row));
        }
        if let Some(started) = started {
            pool.seconds
                .set(pool.seconds.get() + started.elapsed().as_secs_f64());
        }
    }
}

/// Drops the events that both clocks have delivered. The pool must be compacted before the next pass.
fn forget_seen_events(pool: &Pool) {
    pool.delivering.take();
    let seen_by_both = pool.seen[0].get().min(pool.seen[1].get());
    (0..seen_by_both).for_each(|index| pool.drop_value(pool.row(index)));
    pool.seen
        .iter()
        .for_each(|seen| seen.set(seen.get() - seen_by_both));
}
