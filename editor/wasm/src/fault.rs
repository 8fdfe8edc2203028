//! Turns whatever ended a call into a [`Fault`].

use std::time::Duration;

use tenon_schema::{Cursor, Fault, FaultCause, MalformedTree, Space};
use wasmtime::{Error, Store, Trap, WasmBacktrace, WasmCoreDump};
use wasmtime_wasi::I32Exit;

use crate::memory::cursor_in;
use crate::state::StoreData;
use crate::trace;

const OVERFLOW: &str =
    "had a stack overflow, from runaway recursion or a very large local variable";

/// Why the host ended a call.
#[derive(Debug, thiserror::Error)]
pub(crate) enum StopReason {
    #[error("was cancelled")]
    Cancelled,
    #[error("ran for more than {} s", .0.as_secs_f32())]
    TimedOut(Duration),
    #[error("needed more than its memory budget of {} MiB", .0 >> 20)]
    OutOfMemory(usize),
    #[error("made a blocking call: it tried to {0}")]
    Blocked(&'static str),
    #[error("broke the plugin contract: {0}")]
    Invalid(String),
}

impl From<MalformedTree> for StopReason {
    fn from(error: MalformedTree) -> Self {
        Self::Invalid(error.to_string())
    }
}

pub(crate) fn explain(store: &mut Store<StoreData>, error: &Error) -> Fault {
    let backtrace = error.downcast_ref::<WasmBacktrace>();
    let frames = backtrace.map_or(&[][..], WasmBacktrace::frames);
    let calls = store.data().symbols.calls(frames);
    let mut source = trace::authors_line(&calls);
    let (cause, message) = match store.data_mut().panic.take() {
        Some((message, at)) => {
            source = at.filter(|at| trace::is_authors(&at.file)).or(source);
            (FaultCause::Crash, format!("panicked: {message}"))
        }
        None => cause_of(store, error),
    };
    Fault {
        cause,
        message,
        cursor: cursor_of(store, error),
        source,
        backtrace: trace::lines(&calls),
    }
}

fn cause_of(store: &mut Store<StoreData>, error: &Error) -> (FaultCause, String) {
    if let Some(stop) = error.downcast_ref::<StopReason>() {
        let cause = match stop {
            StopReason::Cancelled => FaultCause::Cancelled,
            StopReason::Invalid(_) => FaultCause::Invalid,
            StopReason::TimedOut(_) | StopReason::OutOfMemory(_) | StopReason::Blocked(_) => {
                FaultCause::Crash
            }
        };
        return (cause, stop.to_string());
    }
    if let Some(I32Exit(status)) = error.downcast_ref() {
        // WASI 0.2 tells only success from failure, so the number would mislead.
        let outcome = if *status == 0 { "success" } else { "failure" };
        let message = format!("called exit, reporting {outcome}");
        return (FaultCause::Crash, message);
    }
    let message = match error.downcast_ref::<Trap>() {
        Some(Trap::StackOverflow) => OVERFLOW.into(),
        Some(Trap::MemoryOutOfBounds) if is_below_stack(store, error) => OVERFLOW.into(),
        Some(Trap::UnreachableCodeReached) => "aborted".into(),
        Some(trap) => format!("crashed with a {trap}"),
        // Wasmtime refused something that the guest handed over, such as text that is not UTF-8.
        None => {
            let reason = StopReason::Invalid(error.root_cause().to_string());
            return (FaultCause::Invalid, reason.to_string());
        }
    };
    (FaultCause::Crash, message)
}

/// Compilers keep a second stack at the bottom of linear memory, and overflowing that wraps round
/// to the top. That shows in the stack pointer, a global, unless a leaf function was running.
fn is_below_stack(store: &mut Store<StoreData>, error: &Error) -> bool {
    let dump = error.downcast_ref::<WasmCoreDump>();
    let globals = dump.map_or(&[][..], WasmCoreDump::globals);
    let pointers = globals.iter().filter_map(|global| {
        let value = global.get(&mut *store).i32()?;
        let is_variable = global.ty(&*store).mutability().is_var();
        is_variable.then_some(u64::from(value.cast_unsigned()))
    });
    let pointers: Vec<_> = pointers.collect();
    // Wasmtime gives the address that was out of bounds only as text.
    let accessed = error.chain().filter_map(|cause| {
        let text = cause.to_string();
        let rest = text.strip_prefix("memory fault at wasm address 0x")?;
        u64::from_str_radix(rest.split_once(' ')?.0, 16).ok()
    });
    // A stack that is full to the last byte has written over the brake pointer.
    let is_full = pointers.first() == Some(&0) && store.data().watchdog_handle.hold().has_brakes();
    let mut addresses = pointers.into_iter().chain(accessed);
    is_full || addresses.any(|address| address >= 0xf000_0000)
}

fn cursor_of(store: &Store<StoreData>, error: &Error) -> Cursor {
    let dump = error.downcast_ref::<WasmCoreDump>();
    let memory = dump.and_then(|dump| dump.memories().first());
    let state = store.data();
    let mut cursor = memory.map_or(Cursor::IDLE, |memory| {
        let address = state.watchdog_handle.hold().cursor_address;
        cursor_in(memory.data(store), address, |&byte| byte)
    });
    if cursor.type_index >= state.type_count {
        return Cursor::IDLE;
    }
    if cursor.slot >= state.slot_count {
        cursor.slot = Space::NO_SLOT;
    }
    cursor
}
