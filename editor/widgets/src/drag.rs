//! What is dragged between panels.

use tenon_core::Spawnable;
use tenon_schema::Entity;

use crate::FileKind;

/// The payload of every drag between panels; see [`egui::DragAndDrop`].
#[derive(Clone, Debug, PartialEq)]
pub enum DragPayload {
    /// Rows of the hierarchy.
    Entities(Vec<Entity>),
    /// The file or folder at a project-relative path.
    File(String),
    /// A row of a shelf.
    Spawnable(Spawnable),
}

impl DragPayload {
    /// What dropping this in the scene makes, if anything.
    pub fn spawnable(&self) -> Option<Spawnable> {
        match self {
            Self::Spawnable(what) => Some(what.clone()),
            Self::File(path) => match FileKind::of(path) {
                FileKind::Model => Some(Spawnable::Model(path.clone())),
                FileKind::Image => Some(Spawnable::Sprite(path.clone())),
                FileKind::Prefab => Some(Spawnable::Prefab(path.clone())),
                _ => None,
            },
            Self::Entities(_) => None,
        }
    }
}
