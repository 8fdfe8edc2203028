//! Tenon's world and frame loop.
