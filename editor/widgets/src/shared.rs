//! State that more than one panel reads.

use tenon_core::{Outline, Spawnable};
use tenon_schema::{Entity, FastSet, category};

/// The payload of every drag between panels; see [`egui::DragAndDrop`].
#[derive(Clone, Debug, PartialEq)]
pub enum Dragged {
    /// Rows of the hierarchy.
    Entities(Vec<Entity>),
    /// The file or folder at a project-relative path.
    File(String),
    /// A row of a shelf.
    Spawnable(Spawnable),
}

impl Dragged {
    /// What dropping this in the scene makes, if anything.
    pub fn spawnable(&self) -> Option<Spawnable> {
        match self {
            Self::Spawnable(what) => Some(what.clone()),
            Self::File(path) => match FileKind::of(path) {
                FileKind::Model => Some(Spawnable::Model(path.clone())),
                FileKind::Prefab => Some(Spawnable::Prefab(path.clone())),
                _ => None,
            },
            Self::Entities(_) => None,
        }
    }
}

/// What a file is, going by its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    /// A scene.
    Scene,
    /// A prefab.
    Prefab,
    /// A glTF or GLB file.
    Model,
    /// A PNG or JPEG file.
    Image,
    /// A WAV, Ogg Vorbis, MP3 or FLAC file.
    Sound,
    /// Anything else.
    Other,
}

impl FileKind {
    /// How a scene's name ends.
    pub const SCENE_SUFFIX: &str = ".scene.json";
    /// How a prefab's name ends.
    pub const PREFAB_SUFFIX: &str = ".prefab.json";

    /// The kind of the file at `path`.
    pub fn of(path: &str) -> Self {
        match path
            .rsplit('.')
            .next()
            .unwrap_or_default()
            .to_ascii_lowercase()
            .as_str()
        {
            _ if path.ends_with(Self::SCENE_SUFFIX) => Self::Scene,
            _ if path.ends_with(Self::PREFAB_SUFFIX) => Self::Prefab,
            "gltf" | "glb" => Self::Model,
            "png" | "jpg" | "jpeg" => Self::Image,
            _ if category::accepts("sound", path) => Self::Sound,
            _ => Self::Other,
        }
    }
}

/// What the user has put out of the way while editing. It is not saved, and the game ignores it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Hidden {
    /// These and their descendants are not drawn.
    pub hidden: FastSet<Entity>,
    /// These and their descendants cannot be picked or moved in the viewport.
    pub locked: FastSet<Entity>,
}

impl Hidden {
    /// Whether `entity` or an ancestor is hidden.
    pub fn hides(&self, outline: &Outline, entity: Entity) -> bool {
        covers(&self.hidden, outline, entity)
    }

    /// Whether `entity` or an ancestor is locked.
    pub fn locks(&self, outline: &Outline, entity: Entity) -> bool {
        covers(&self.locked, outline, entity)
    }
}

fn covers(set: &FastSet<Entity>, outline: &Outline, entity: Entity) -> bool {
    !set.is_empty()
        && std::iter::successors(Some(entity), |&at| outline.get(at)?.parent)
            .any(|at| set.contains(&at))
}
