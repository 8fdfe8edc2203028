//! Curves and gradients: numbers and colours that run through keys.

mod colors;
mod keys;
mod numbers;

pub use colors::{Gradient, GradientKey};
pub use keys::Keyframe;
pub use numbers::{Curve, CurveKey, Interpolation};
