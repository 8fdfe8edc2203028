//! Tenon's physics, on rapier.
