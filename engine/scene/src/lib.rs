//! Scene and prefab documents, the deltas that edit them, and their files.
//!
//! A document holds only what was set, under the names it was set by, and needs no code to be read
//! or written.
//!
//! ```
//! use tenon_scene::{Document, Record};
//!
//! let mut document = Document::default();
//! let mut delta = document.insert(Record::new("Player"), None, None)?;
//! document.swap(&mut delta); // Do.
//! assert_eq!(Document::from_text(&document.to_text()?)?, document);
//! document.swap(&mut delta); // Undo.
//! assert!(document.is_empty());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod atomic;
mod data;
mod delta;
mod document;
mod edit;
mod file;
mod format;
mod merge;
mod order;
mod prefab;
mod record;

pub use atomic::{remove_abandoned_writes, write_atomically, write_staged};
pub use data::{DATA_ENDING, Outranked, is_data_file};
pub use delta::{DocumentDelta, OwnLayer};
pub use document::Document;
pub use edit::TreeError;
pub use file::{FileError, MAX_FILE_BYTES, SceneFile};
pub use format::{FORMAT_VERSION, Json, ParseError, WriteError, from_json, to_json};
pub use merge::{Edits, MergeConflict, MergeOutcome};
pub use order::SiblingOrder;
pub use prefab::{
    ComponentLayer, ComponentStack, ExpandedEntity, Expansion, LayerMerger, MAX_INSTANCE_BYTES,
    MAX_PREFAB_DEPTH, MAX_PREFAB_ENTITIES, PREFAB_ENDING, PrefabError, Prefabs, UnpackError,
    expand, is_library_file,
};
pub use record::{
    EntityAddress, Override, PrefabInstance, Record, StoredComponents, moved_path, new_entity_id,
};
