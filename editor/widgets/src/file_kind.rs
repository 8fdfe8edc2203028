//! The kinds of file in a project.

use tenon_schema::category;

/// What a file is, going by its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    /// A scene.
    Scene,
    /// A prefab.
    Prefab,
    /// A data asset.
    Data,
    /// A glTF or GLB file.
    Model,
    /// A PNG or JPEG file.
    Image,
    /// A WAV, Ogg Vorbis, MP3 or FLAC file.
    Sound,
    /// A WGSL file.
    Shader,
    /// A TrueType or OpenType file.
    Font,
    /// Anything else.
    Other,
}

impl FileKind {
    /// How a scene's name ends.
    pub const SCENE_SUFFIX: &str = ".scene.json";
    /// How a prefab's name ends.
    pub const PREFAB_SUFFIX: &str = ".prefab.json";
    /// How a data asset's name ends.
    pub const DATA_SUFFIX: &str = ".data.json";

    /// The kind of the file at `path`.
    pub fn of(path: &str) -> Self {
        let extension = path.rsplit('.').next().unwrap_or_default();
        match extension.to_ascii_lowercase().as_str() {
            _ if path.ends_with(Self::SCENE_SUFFIX) => Self::Scene,
            _ if path.ends_with(Self::PREFAB_SUFFIX) => Self::Prefab,
            _ if path.ends_with(Self::DATA_SUFFIX) => Self::Data,
            "gltf" | "glb" => Self::Model,
            "png" | "jpg" | "jpeg" => Self::Image,
            _ if category::accepts("sound", path) => Self::Sound,
            _ if category::accepts("shader", path) => Self::Shader,
            _ if category::accepts("font", path) => Self::Font,
            _ => Self::Other,
        }
    }
}

/// The last part of a project-relative path.
pub fn file_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}
