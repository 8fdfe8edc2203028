//! The asset browser among many files.

pub fn run() {}
