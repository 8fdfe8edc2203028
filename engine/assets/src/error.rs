//! What can be wrong with an asset.

use crate::MeshData;

/// A file that could not be used.
#[derive(Debug, thiserror::Error)]
#[error("cannot load asset `{path}`: {cause}")]
pub struct AssetError {
    /// The file, relative to the project.
    pub path: String,
    /// What is wrong with it.
    pub cause: AssetErrorCause,
}

/// Why a file could not be used.
#[derive(Debug, thiserror::Error)]
pub enum AssetErrorCause {
    /// It is missing, unreadable or refused.
    #[error(transparent)]
    Read(#[from] std::io::Error),
    /// A path is absolute, is a URL, or climbs out of the project.
    #[error("`{0}` is outside the assets folder")]
    Outside(String),
    /// It is not a readable picture.
    #[error(transparent)]
    Image(#[from] image::ImageError),
    /// It is not valid glTF.
    #[error("not a valid glTF file: {0}")]
    Gltf(#[from] gltf::Error),
    /// It cannot be read without a glTF extension.
    #[error("it needs the glTF extension {0}, which is not supported; export it without")]
    Extension(String),
    /// Its parts contradict each other.
    #[error("{0}")]
    Malformed(String),
    /// It would take too much memory or time.
    #[error("{0}")]
    Limit(String),
    /// One of its meshes is unusable.
    #[error(transparent)]
    Mesh(#[from] MeshError),
    /// A buffer that it refers to is unusable.
    #[error("its buffer `{}`: {}", .0.path, .0.cause)]
    Buffer(Box<AssetError>),
}

impl AssetErrorCause {
    pub(crate) fn in_file(self, path: impl Into<String>) -> AssetError {
        let path = path.into();
        AssetError { path, cause: self }
    }
}

/// Why a file has no clip to play.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ClipError {
    /// The file could not be used, for this reason.
    #[error("{0}")]
    Unreadable(String),
    /// It has no animations.
    #[error("the file has no clips")]
    NoClips,
    /// None has that name.
    #[error("the file has no clip `{name}`; it has {others}")]
    Missing {
        /// The name that was asked for.
        name: String,
        /// The first of those that there are.
        others: String,
    },
    /// Its keys make no sense.
    #[error("the clip `{name}` is broken: {cause}")]
    Broken {
        /// Its name.
        name: String,
        /// What is wrong with it.
        cause: String,
    },
}

/// Why vertices and indices do not make a mesh.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum MeshError {
    /// The indices are not whole triangles.
    #[error("the mesh has {0} indices, which is not a multiple of 3")]
    PartialTriangle(usize),
    /// An index names no vertex.
    #[error("the mesh has index {index} but only {vertices} vertices")]
    IndexOutOfRange {
        /// The offending index.
        index: u32,
        /// How many vertices there are.
        vertices: usize,
    },
    /// A position is NaN or infinite.
    #[error("vertex {0} of the mesh is NaN or infinite")]
    NotFinite(usize),
    /// It has more than [`MeshData::MAX_VERTICES`] vertices or [`MeshData::MAX_INDICES`] indices.
    #[error(
        "the mesh has more than {} vertices or {} triangles; split it into several",
        MeshData::MAX_VERTICES,
        MeshData::MAX_INDICES / 3
    )]
    TooLarge,
}
