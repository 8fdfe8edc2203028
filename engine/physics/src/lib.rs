//! Tenon's physics, on rapier. It follows a [`PhysicsInput`] by comparing values, so how often it
//! is synced never changes a result.
//!
//! ```
//! use tenon_physics::Physics;
//! use tenon_schema::{Probe, glam::Vec3};
//!
//! let mut empty = Physics::default();
//! assert_eq!(empty.cast(Probe::point(Vec3::Y), Vec3::NEG_Y * 10.0), None);
//! ```

mod contacts;
mod crowding;
mod dynamics;
mod hull;
mod index;
mod input;
mod joints;
mod mass;
mod mirror;
mod outline;
mod overload;
mod physics;
mod pushes;
mod queries;
mod reconcile;
mod riding;
mod scaled_pose;
mod shapes;
#[cfg(test)]
mod tests;
mod walk;
mod walker;

pub use input::PhysicsInput;
pub use outline::joint_outline;
pub use overload::PhysicsOverload;
pub use physics::Physics;
#[doc(hidden)]
pub use rapier3d::pipeline::PhysicsWorld as RapierWorld;
