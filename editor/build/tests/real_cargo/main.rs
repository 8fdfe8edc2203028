//! The builder against the real cargo, on tiny crates.

mod failures;
mod fixture;
mod flags;
mod freshness;
#[cfg(unix)]
mod processes;
mod seeds;
mod watcher;
