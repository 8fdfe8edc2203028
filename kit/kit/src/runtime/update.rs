//! The passes that run on every instance in every frame.

use std::any::TypeId;
use std::ops::Range;
use std::time::Instant;

use tenon_schema::{Cursor, HookName, Role, Space, Transform, TypeIndex};

use super::state::RuntimeState;
use super::{Pool, TypedRow};
use crate::{Context, ScenePlugin};

/// One of the two clocks.
#[derive(Clone, Copy)]
pub(crate) enum UpdateClock {
    Fixed,
    Frame,
}

impl UpdateClock {
    fn hook(self) -> HookName {
        match self {
            Self::Fixed => HookName::FixedUpdate,
            Self::Frame => HookName::Update,
        }
    }
}

/// With more slots than this, transforms no longer fit in the processor's nearer caches.
const CACHED_SLOTS: usize = 16_384;
/// How many scattered transforms are fetched at once.
const FETCHED: u32 = 32;

/// Neighbouring rows of one type, and the hook to run on them.
pub struct Batch<'a> {
    state: &'a RuntimeState,
    type_id: &'a TypeId,
    first: *mut u8,
    len: usize,
    clock: UpdateClock,
    dt: f32,
}

impl Batch<'_> {
    #[inline(never)]
    fn check(own: &TypeId, runner: &TypeId) {
        assert!(own == runner, "a batch is run by its own type");
    }
}

/// The loop that each type gets its own copy of, with its hook inlined.
#[inline(always)]
pub(crate) fn run_batch<T: ScenePlugin>(cx: &mut Context<'_>, batch: Batch<'_>) {
    Batch::check(batch.type_id, const { &TypeId::of::<T>() });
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
    match batch.clock {
        UpdateClock::Fixed => each_row!(on_fixed_update),
        UpdateClock::Frame => each_row!(on_update),
    }
}

impl Context<'_> {
    /// Runs one update pass. For a frame's, returns the type of each event that it delivered.
    pub(crate) fn update(&mut self, clock: UpdateClock) -> Vec<TypeIndex> {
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
            let first = pool.seen[clock as usize].replace(pool.len());
            pool.delivered_rows.set((first, pool.len()));
            if let UpdateClock::Frame = clock {
                delivered.extend(std::iter::repeat_n(
                    pool.type_index,
                    (pool.len() - first) as usize,
                ));
            }
        }
        // Instances that this pass makes wait for the next one, whatever their type's place.
        let lens: Vec<u32> = state.pools.iter().map(Pool::len).collect();
        for (pool, len) in state.pools.iter().zip(lens) {
            if len > 0 && !pool.disabled.get() && pool.uses(clock.hook()) {
                self.update_pool(pool, len, clock);
            }
        }
        events().for_each(forget_seen_events);
        delivered
    }

    fn update_pool(&mut self, pool: &Pool, len: u32, clock: UpdateClock) {
        if pool.registration.scene.is_none() {
            return;
        }
        let state = self.state;
        let started = state.profile.then(Instant::now);
        let slots = self.space.entities().len();
        let mut fetches = slots > CACHED_SLOTS && len as usize <= slots / 4;
        let cursor = Cursor::at(pool.type_index, Space::NO_SLOT, clock.hook());
        state.at(cursor, || {
            let mut first = 0;
            while first < len && pool.uses(clock.hook()) {
                let mut end = Pool::page_end(first).min(len);
                let before = (fetches && first == 0).then(|| self.transforms_of(pool, 0..end));
                if fetches && first > 0 {
                    end = end.min(first + FETCHED);
                    for head in pool.neighbours(end..len.min(end + FETCHED)) {
                        self.space.fetch_transform(head.slot);
                    }
                }
                let batch = Batch {
                    state,
                    type_id: &pool.type_id,
                    first: pool.row(first).address().as_ptr().cast(),
                    len: (end - first) as usize,
                    clock,
                    dt: state.clock.dt,
                };
                (pool.registration.run_batch)(self, batch);
                // A type whose first instances stay still is unlikely to want the rest's transforms.
                fetches &= before.is_none_or(|before| before != self.transforms_of(pool, 0..end));
                first = end;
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

    fn transforms_of(&self, pool: &Pool, rows: Range<u32>) -> Vec<Transform> {
        let slots = rows.map(|index| pool.row(index).head.slot as usize);
        slots
            .filter_map(|slot| self.space.transforms().get(slot).copied())
            .collect()
    }
}

/// Drops the events that both clocks have delivered.
fn forget_seen_events(pool: &Pool) {
    pool.delivered_rows.take();
    let seen_by_both = pool.seen[0].get().min(pool.seen[1].get());
    // SAFETY: the pass is over, and no guard outlives its hook.
    unsafe { pool.remove_first(seen_by_both) };
    pool.seen
        .iter()
        .for_each(|seen| seen.set(seen.get() - seen_by_both));
}
