//! Plays a Tenon world's sounds.
