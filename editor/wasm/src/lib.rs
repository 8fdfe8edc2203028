//! Runs Tenon plugins in wasmtime, behind [`tenon_schema::Guest`].
//!
//! A [`Sandbox`] compiles a component to a [`Program`], and each [`WasmGuest`] made from that has a
//! store of its own. Whatever a guest does wrong comes back as a [`tenon_schema::Fault`].
//!
//! ```no_run
//! use tenon_schema::Guest;
//! use tenon_wasm::{GuestOptions, Sandbox};
//!
//! let program = Sandbox::new()?.compile(&std::fs::read("plugins.wasm")?)?;
//! let mut guest = program.instantiate(&GuestOptions::default())?;
//! println!("{:?}", guest.type_names()?);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod bindings;
mod brakes;
mod check;
mod chunks;
mod code_cache;
mod compiler;
mod console;
mod fault;
mod function_cache;
mod game_imports;
mod guest;
mod imports;
mod limits;
mod memory;
mod options;
mod patch;
mod sandbox;
mod shortcuts;
mod signing;
mod state;
mod symbols;
mod trace;
mod wasi;
mod watch;
mod watchdog;

pub use guest::WasmGuest;
pub use options::{Budgets, GuestOptions};
pub use sandbox::{CONTRACT_VERSION, LoadError, Program, Reuse, Sandbox};
pub use shortcuts::{CompileShortcutReason, CompileShortcuts};
pub use signing::{KeyPair, SigningError, generate_key, sign, verify};
pub use watch::GuestMonitor;

use std::sync::{Mutex, MutexGuard, PoisonError};

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
