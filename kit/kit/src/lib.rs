//! Everything that the author of a Tenon plugin imports.
