//! Tenon's renderer.
