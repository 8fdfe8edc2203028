//! Curves and gradients.
