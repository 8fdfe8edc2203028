//! A thread that times the calls into guests, and stops those that run too long.

use std::io;
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use tenon_schema::Cursor;
use wasmtime::Engine;

use crate::brakes::INVALID_POINTER;
use crate::fault::StopReason;
use crate::limits::CallTimer;
use crate::lock;
use crate::memory::MemoryView;

const TICK: Duration = Duration::from_millis(10);

/// It sleeps while no guest runs, and ends when this is dropped.
pub(crate) struct Watchdog {
    /// The guests that are running.
    running: Arc<Mutex<Vec<WatchdogHandle>>>,
    thread: Thread,
}

impl Watchdog {
    pub fn start() -> io::Result<Self> {
        let running = Arc::<Mutex<Vec<WatchdogHandle>>>::default();
        let seen = Arc::downgrade(&running);
        let watch = move || {
            loop {
                // Sleeping first keeps a burst of short calls to one wake-up a tick.
                thread::sleep(TICK);
                let Some(running) = seen.upgrade() else {
                    return;
                };
                let handles = lock(&running).clone();
                drop(running);
                handles.iter().for_each(WatchdogHandle::check);
                if handles.is_empty() {
                    thread::park();
                }
            }
        };
        let builder = thread::Builder::new().name("tenon-watchdog".into());
        let thread = builder.spawn(watch)?.thread().clone();
        Ok(Self { running, thread })
    }

    /// Runs `call` under `timer`. Also returns why it was told to stop, if it was.
    ///
    /// # Safety
    /// Any memory that `watchdog_handle` has or gets must last until this returns.
    pub unsafe fn watch<R>(
        &self,
        watchdog_handle: &WatchdogHandle,
        timer: CallTimer,
        call: impl FnOnce() -> R,
    ) -> (R, Option<StopReason>) {
        struct EndOfCall<'a>(&'a Watchdog, &'a WatchdogHandle);
        impl Drop for EndOfCall<'_> {
            fn drop(&mut self) {
                lock(&self.0.running).retain(|it| !Arc::ptr_eq(&it.0, &self.1.0));
                self.1.hold().timer = None;
            }
        }

        watchdog_handle.hold().timer = Some(timer);
        lock(&self.running).push(watchdog_handle.clone());
        self.thread.unpark();
        let result = {
            let _end_of_call = EndOfCall(self, watchdog_handle);
            call()
        };
        let mut watched = watchdog_handle.hold();
        let stop = watched.stop.take();
        if stop.is_some() {
            // The call may have ended by itself before it met a brake.
            // SAFETY: as the caller promises.
            unsafe { watched.set_brake_pointer(0) };
        }
        (result, stop)
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        self.running = Arc::default();
        self.thread.unpark();
    }
}

/// What the watchdog and a guest's own thread share, to time and stop its calls.
#[derive(Clone)]
pub(crate) struct WatchdogHandle(Arc<Mutex<WatchedGuest>>);

pub(crate) struct WatchedGuest {
    /// The engine whose epoch stops the guest; `None` if it has brakes.
    epochs: Option<Engine>,
    /// There is one only during a call.
    pub timer: Option<CallTimer>,
    pub memory: Option<MemoryView>,
    /// Where the guest keeps its [`Cursor`], or 0.
    pub cursor_address: u32,
    /// Why the call must end.
    pub stop: Option<StopReason>,
}

impl WatchdogHandle {
    pub fn new(epochs: Option<Engine>) -> Self {
        Self(Arc::new(Mutex::new(WatchedGuest {
            epochs,
            timer: None,
            memory: None,
            cursor_address: 0,
            stop: None,
        })))
    }

    pub fn hold(&self) -> MutexGuard<'_, WatchedGuest> {
        lock(&self.0)
    }

    fn check(&self) {
        let watched = &mut *self.hold();
        let Some(timer) = &mut watched.timer else {
            return;
        };
        let cursor = watched.memory.as_ref().map_or(Cursor::IDLE, |memory| {
            // SAFETY: there is a timer, so `watch` is running, and cannot end while this has the lock.
            unsafe { memory.cursor(watched.cursor_address) }
        });
        if let Err(stop) = timer.check(cursor, Instant::now()) {
            watched.stop.get_or_insert(stop);
        }
        if watched.stop.is_some() {
            watched.epochs.iter().for_each(Engine::increment_epoch);
            // SAFETY: as above.
            unsafe { watched.set_brake_pointer(INVALID_POINTER) };
        }
    }
}

impl WatchedGuest {
    pub fn has_brakes(&self) -> bool {
        self.epochs.is_none()
    }

    /// # Safety
    /// The memory's store must be alive.
    unsafe fn set_brake_pointer(&self, value: u32) {
        if let Some(memory) = self.memory.as_ref().filter(|_| self.has_brakes()) {
            // SAFETY: as the caller promises.
            unsafe { memory.set_brake_pointer(value) };
        }
    }
}
