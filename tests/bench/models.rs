//! Posing models' nodes.

pub fn run() {}
