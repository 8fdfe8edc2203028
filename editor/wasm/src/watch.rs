//! A view of running guests from other threads.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use crate::lock;

/// Shows and cancels the calls of the guests that were given a clone of it.
#[derive(Clone, Debug, Default)]
pub struct GuestMonitor(Arc<GuestActivity>);

#[derive(Debug, Default)]
struct GuestActivity {
    /// Oldest first.
    calls: Mutex<Vec<RunningCall>>,
    next_id: AtomicUsize,
    memory_bytes: AtomicUsize,
}

#[derive(Debug)]
struct RunningCall {
    id: usize,
    started: Instant,
    cancelled: bool,
}

impl GuestMonitor {
    /// How long the call now running has taken.
    pub fn busy_for(&self) -> Option<Duration> {
        lock(&self.0.calls).first().map(|it| it.started.elapsed())
    }

    /// Ends the call now running, if there is one, with a fault. Later calls are not affected.
    pub fn cancel(&self) {
        for call in lock(&self.0.calls).iter_mut() {
            call.cancelled = true;
        }
    }

    /// The memory of all live guests.
    pub fn memory_bytes(&self) -> usize {
        self.0.memory_bytes.load(Relaxed)
    }

    pub(crate) fn memory(&self) -> &AtomicUsize {
        &self.0.memory_bytes
    }

    pub(crate) fn enter(&self, started: Instant) -> CallRegistration {
        let id = self.0.next_id.fetch_add(1, Relaxed);
        lock(&self.0.calls).push(RunningCall {
            id,
            started,
            cancelled: false,
        });
        CallRegistration {
            watch: self.clone(),
            id,
        }
    }
}

/// A call that shows in a [`GuestMonitor`] until this is dropped.
pub(crate) struct CallRegistration {
    watch: GuestMonitor,
    id: usize,
}

impl CallRegistration {
    pub fn is_cancelled(&self) -> bool {
        let calls = lock(&self.watch.0.calls);
        calls.iter().any(|it| it.id == self.id && it.cancelled)
    }
}

impl Drop for CallRegistration {
    fn drop(&mut self) {
        lock(&self.watch.0.calls).retain(|call| call.id != self.id);
    }
}
