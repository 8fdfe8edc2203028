//! Unpacking, overrides of list items, and fitted colliders.
