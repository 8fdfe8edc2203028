//! animation.
