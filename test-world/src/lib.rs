//! Unit tests for plugins: make a small world, step it and assert, with plain `cargo test`.
//!
//! It is the game's own engine, with no editor, window or GPU.
//!
//! ```
//! use tenon_kit::prelude::*;
//! use tenon_test::TestWorld;
//!
//! #[derive(ComponentPlugin)]
//! struct Lift;
//!
//! impl ScenePlugin for Lift {
//!     fn on_update(&mut self, cx: &mut Context, dt: f32) {
//!         cx.transform_mut().translation.y += dt;
//!     }
//! }
//!
//! let mut world = TestWorld::new();
//! let lift = world.spawn("Lift", Lift);
//! world.step(60);
//! assert!(world.position(lift).abs_diff_eq(Vec3::Y, 0.001));
//! ```

#[cfg(test)]
mod data_tests;
mod input;
mod parts;
mod reading;
mod shared_runtime;
#[cfg(test)]
mod tests;
#[cfg(test)]
mod tween_tests;
mod world;

pub use parts::Parts;
pub use tenon_schema::InputEvent;
pub use world::{Setup, TestWorld};

/// Compiles and runs the manual's code.
#[cfg(doctest)]
mod manual {
    #[doc = include_str!("../../docs/testing.md")]
    mod testing {}
    #[doc = include_str!("../../docs/coming-from.md")]
    mod coming_from {}
}
