//! The derives behind tenon-kit.
