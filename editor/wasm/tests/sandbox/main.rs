//! Real guests, built by the real cargo, against a small host.

mod bare;
mod build;
mod contract;
mod faults;
mod host;
mod loading;
mod mirror;
mod rig;
mod wasi;
