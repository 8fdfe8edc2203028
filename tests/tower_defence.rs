//! tower_defence.
