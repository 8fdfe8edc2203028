//! Builds a plugin crate with cargo and watches its sources.
