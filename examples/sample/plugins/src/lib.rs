//! The sample's behaviour. Save any file here, and the editor swaps the new code in.
//!
//! Torus, Spline Path and Path Follower come from `sample-package`, a dependency of this crate.

mod bobber;
mod debug_menu;
mod painter;
mod spawning;
mod spinner;
