//! A model's nodes, morph targets and clip events.
