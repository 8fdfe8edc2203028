//! A model's nodes.
