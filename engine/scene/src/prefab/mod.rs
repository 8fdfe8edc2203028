//! Prefabs: documents with one root, which other documents hold instances of.

mod copies;
mod expand;
mod library;
mod loading;
mod make;
mod unpack;

pub use copies::MAX_INSTANCE_BYTES;
pub use expand::{ComponentLayer, ComponentStack, ExpandedEntity, Expansion, expand};
pub use library::Prefabs;
pub use loading::is_library_file;
pub use unpack::{LayerMerger, UnpackError};

/// How the name of a prefab's file ends.
pub const PREFAB_ENDING: &str = ".prefab.json";
/// The most entities that one prefab may stand for, those of nested prefabs included.
pub const MAX_PREFAB_ENTITIES: usize = 100_000;
/// How deeply prefabs may nest.
pub const MAX_PREFAB_DEPTH: usize = 64;

/// Why a prefab's instances show only their own roots. Each starts with the prefab's path.
#[derive(Clone, Debug, PartialEq, Eq, Hash, thiserror::Error)]
pub enum PrefabError {
    /// There is no such file.
    #[error("the prefab {0} is missing; its instances keep their data")]
    Missing(String),
    /// Its file cannot be read, for this cause.
    #[error("the prefab {0} cannot be read: {1}")]
    Unreadable(String, String),
    /// It has this many roots.
    #[error("the prefab {0} must have one root entity, not {1}")]
    Roots(String, usize),
    /// It contains itself, by this chain of paths.
    #[error("the prefab {} contains itself: {}", .0, .1.join(" -> "))]
    Cycle(String, Vec<String>),
    /// It is beyond [`MAX_PREFAB_ENTITIES`] or [`MAX_PREFAB_DEPTH`].
    #[error(
        "the prefab {0} expands to more than {MAX_PREFAB_ENTITIES} entities or {MAX_PREFAB_DEPTH} nested prefabs"
    )]
    TooLarge(String),
    /// Its instances, or those inside it, are beyond [`MAX_INSTANCE_BYTES`].
    #[error(
        "the prefab {0} is not expanded, as the copies of prefabs would take over {gib} GiB; its instances keep their data",
        gib = MAX_INSTANCE_BYTES >> 30
    )]
    TooManyCopies(String),
}
