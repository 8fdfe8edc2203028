//! The remote display: streams the editor's viewport to a web page, which steers it.
//!
//! One thread serves HTTP and WebRTC for all clients. Each client has two more: one takes its input
//! and renders its view, and one encodes. `docs/remote-protocol.md` has the protocol.
//!
//! ```no_run
//! # fn example(core: &tenon_core::Core) -> Result<(), tenon_remote::Error> {
//! let remote = tenon_remote::Remote::start(core, || {})?;
//! println!("Open {}", remote.invitation().urls[0]);
//! # Ok(()) }
//! ```

mod display;
mod input;
mod message;
mod net;
mod overlay;
mod pairing;
mod remote;
mod video;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use pairing::RemoteClient;
pub use remote::{Error, Invitation, Remote};

/// A client's thread that panics ends only that client.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
