//! A Tenon plugin package: an ordinary crate. Depending on it brings its types and menu items.

mod follower;
mod pulse;
mod spline;
mod torus;

pub use follower::PathFollower;
pub use pulse::PulseClock;
pub use spline::SplinePath;
pub use torus::Torus;
