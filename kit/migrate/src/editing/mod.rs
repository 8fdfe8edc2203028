//! What only a host does: checking and making edits, and migrating running instances.

mod block;
mod check;
mod names;
mod overlay;
mod overrides;
mod table;
mod write;

pub use block::{apply_edit, value_in};
pub use check::{check_edit, out_of_range, unset_required};
pub use names::remember_names;
pub use table::{TableError, migrate_table};
