//! Curves and gradients.

/// A number that changes over time.
pub struct Curve;
/// A colour that changes over time.
pub struct Gradient;
