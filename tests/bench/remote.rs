//! Figures.

pub fn run() {}
