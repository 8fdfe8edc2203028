//! The Tenon editor without a window: commands, undo and play.
