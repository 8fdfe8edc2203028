//! Holds a guest to its budgets.

use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use tenon_schema::{Cursor, HookName};
use wasmtime::ResourceLimiter;

use crate::fault::StopReason;
use crate::watch::CallRegistration;
use crate::{Budgets, GuestMonitor};

/// Which budget a call has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum BudgetKind {
    Frame,
    Slow,
}

/// Times one call.
pub(crate) struct CallTimer {
    budgets: Budgets,
    budget_kind: BudgetKind,
    registration: CallRegistration,
    started: Instant,
    /// The update hook that was last seen running, and when it was first seen.
    hook: Option<Cursor>,
    hook_started: Instant,
}

impl CallTimer {
    pub fn start(budgets: Budgets, budget_kind: BudgetKind, watch: &GuestMonitor) -> Self {
        let now = Instant::now();
        Self {
            budgets,
            budget_kind,
            registration: watch.enter(now),
            started: now,
            hook: None,
            hook_started: now,
        }
    }

    /// Leaves out time that the host took for purposes of its own.
    pub fn exclude_time(&mut self, time: Duration) {
        self.started += time;
        self.hook_started += time;
    }

    /// Whether the call may go on, given what it is running now.
    pub fn check(&mut self, cursor: Cursor, now: Instant) -> Result<(), StopReason> {
        if self.registration.is_cancelled() {
            return Err(StopReason::Cancelled);
        }
        let mut whole = self.budgets.slow;
        if self.budget_kind == BudgetKind::Frame {
            // Other hooks may be nested in an endless update, so only updates count as progress.
            let hook = cursor.hook();
            let updating = matches!(hook, Some(HookName::Update | HookName::FixedUpdate));
            if updating && self.hook.replace(cursor) != Some(cursor) {
                self.hook_started = now;
            }
            if now - self.hook_started > self.budgets.frame {
                return Err(StopReason::TimedOut(self.budgets.frame));
            }
            whole = whole.map(|slow| slow.max(self.budgets.frame));
        }
        match whole {
            Some(budget) if now - self.started > budget => Err(StopReason::TimedOut(budget)),
            _ => Ok(()),
        }
    }
}

/// Counts a store's memories and tables.
pub(crate) struct MemoryMeter {
    budget: usize,
    used: usize,
    watch: GuestMonitor,
}

impl MemoryMeter {
    pub fn new(budget: usize, watch: GuestMonitor) -> Self {
        Self {
            budget,
            used: 0,
            watch,
        }
    }

    // Passing the budget traps: a refusal would reach the user as a bare abort.
    fn grow(&mut self, bytes: usize, possible: bool) -> wasmtime::Result<bool> {
        if bytes > self.budget - self.used {
            return Err(StopReason::OutOfMemory(self.budget).into());
        }
        if possible {
            self.used += bytes;
            self.watch.memory().fetch_add(bytes, Relaxed);
        }
        Ok(possible)
    }
}

impl ResourceLimiter for MemoryMeter {
    fn memory_growing(
        &mut self,
        current: usize,
        desired: usize,
        maximum: Option<usize>,
    ) -> wasmtime::Result<bool> {
        let possible = maximum.is_none_or(|maximum| desired <= maximum);
        self.grow(desired - current, possible)
    }

    fn table_growing(
        &mut self,
        current: usize,
        desired: usize,
        maximum: Option<usize>,
    ) -> wasmtime::Result<bool> {
        let bytes = (desired - current).saturating_mul(size_of::<usize>());
        self.grow(bytes, maximum.is_none_or(|maximum| desired <= maximum))
    }
}

impl Drop for MemoryMeter {
    fn drop(&mut self) {
        self.watch.memory().fetch_sub(self.used, Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The second at which a pass is stopped, when `running` gives each second's cursor.
    fn stopped_at(running: impl Fn(u32) -> Cursor) -> Option<u32> {
        let watch = GuestMonitor::default();
        let mut timer = CallTimer::start(Budgets::default(), BudgetKind::Frame, &watch);
        let start = timer.started;
        (0..100).find(|&second| {
            let now = start + Duration::from_secs(second.into());
            timer.check(running(second), now).is_err()
        })
    }

    #[test]
    fn only_moving_to_another_update_is_progress() {
        let update = |slot| Cursor::at(0, slot, HookName::Update);
        assert_eq!(stopped_at(|_| Cursor::IDLE), Some(3));
        assert_eq!(stopped_at(|second| update(second.min(10))), Some(13));
        assert_eq!(stopped_at(update), Some(31));
        let nested = |second| Cursor::at(0, second, HookName::Default);
        let by_turns = |second| match second % 2 {
            0 => update(0),
            _ => nested(second),
        };
        assert_eq!(stopped_at(by_turns), Some(3));
    }
}
