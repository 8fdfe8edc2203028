//! References to a project's files.

use std::fmt;
use std::marker::PhantomData;

/// The categories of file that an [`AssetRef`] can be limited to.
pub mod category {
    /// A category of file.
    pub trait Category: 'static {
        /// Its name in descriptors.
        const NAME: &'static str;
    }

    macro_rules! categories {
        ($($(#[$doc:meta])* $marker:ident = $name:literal, $endings:expr;)*) => {
            $(
                $(#[$doc])*
                #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
                pub struct $marker;

                impl Category for $marker {
                    const NAME: &'static str = $name;
                }
            )*

            /// How the names of a category's files end. Any file suits an unknown category.
            pub fn endings(category: &str) -> &'static [&'static str] {
                match category {
                    $($name => $endings,)*
                    _ if data_type(category).is_some() => &[".data.json"],
                    _ => &[""],
                }
            }
        };
    }

    categories! {
        /// glTF and GLB files.
        Model = "model", &[".glb", ".gltf"];
        /// PNG and JPEG images.
        Texture = "texture", &[".png", ".jpg", ".jpeg"];
        /// Animations in glTF and GLB files, written as the file's path, `#` and the clip's name.
        Clip = "clip", &[".glb", ".gltf"];
        /// WAV, Ogg Vorbis, MP3 and FLAC files.
        Sound = "sound", &[".wav", ".ogg", ".mp3", ".flac"];
        /// WGSL shaders.
        Shader = "shader", &[".wgsl"];
        /// TrueType and OpenType fonts.
        Font = "font", &[".ttf", ".otf", ".ttc"];
        /// Pictures of all round a point, twice as wide as they are high.
        Panorama = "panorama", &[".hdr", ".png", ".jpg", ".jpeg"];
        /// Data assets that hold a `Material`.
        SharedMaterial = "data:Material", &[".data.json"];
        /// Prefabs.
        Prefab = "prefab", &[".prefab.json"];
        /// Scenes.
        Scene = "scene", &[".scene.json"];
        /// Any file.
        File = "file", &[""];
    }

    const DATA_PREFIX: &str = "data:";

    /// The category of the data assets that hold the type with this name.
    pub fn of_data(type_name: &str) -> String {
        format!("{DATA_PREFIX}{type_name}")
    }

    /// The name of the type that a category's files hold, if they are data assets.
    pub fn data_type(category: &str) -> Option<&str> {
        category.strip_prefix(DATA_PREFIX)
    }

    /// The file that a reference names, and the clip in it. A bare file means its first clip.
    ///
    /// ```
    /// use tenon_schema::category::split_clip;
    ///
    /// assert_eq!(split_clip("assets/#1/a.glb#run#2"), ("assets/#1/a.glb", Some("run#2")));
    /// assert_eq!(split_clip("assets/#1/a.glb"), ("assets/#1/a.glb", None));
    /// ```
    pub fn split_clip(reference: &str) -> (&str, Option<&str>) {
        let follows_model = |before: &[u8]| {
            let tail = |ending: &str| &before[before.len().saturating_sub(ending.len())..];
            (endings(Model::NAME).iter()).any(|it| tail(it).eq_ignore_ascii_case(it.as_bytes()))
        };
        let mut marks = reference.match_indices('#').map(|(at, _)| at);
        match marks.find(|&at| follows_model(&reference.as_bytes()[..at])) {
            Some(at) => (&reference[..at], Some(&reference[at + 1..])),
            None => (reference, None),
        }
    }

    /// Whether the file at `path`, or for a clip the file that holds it, is of `category`.
    pub fn accepts(category: &str, path: &str) -> bool {
        let path = if category == Clip::NAME {
            split_clip(path).0
        } else {
            path
        };
        let path = path.to_lowercase();
        endings(category).iter().any(|it| path.ends_with(it))
    }
}

/// An attribute that names a file of the project, such as `assets/models/tree.glb`, or nothing.
///
/// ```
/// # use tenon_schema::{glam::*, *};
/// assert_eq!(ModelRef::new("assets/tree.glb").path(), Some("assets/tree.glb"));
/// assert_eq!(ModelRef::default().path(), None);
/// ```
#[derive(Clone, Default, PartialEq, Eq)]
pub struct AssetRef<C> {
    path: String,
    category: PhantomData<C>,
}

/// A reference to a glTF model.
pub type ModelRef = AssetRef<category::Model>;
/// A reference to an image.
pub type TextureRef = AssetRef<category::Texture>;
/// A reference to a model's animation, such as `assets/hero.glb#walk`.
pub type ClipRef = AssetRef<category::Clip>;
/// A reference to a sound.
pub type SoundRef = AssetRef<category::Sound>;
/// A reference to a shader.
pub type ShaderRef = AssetRef<category::Shader>;
/// A reference to a font.
pub type FontRef = AssetRef<category::Font>;
/// A reference to a picture of a sky.
pub type PanoramaRef = AssetRef<category::Panorama>;
/// A reference to a material that is a file.
pub type MaterialRef = AssetRef<category::SharedMaterial>;
/// A reference to a prefab.
pub type PrefabRef = AssetRef<category::Prefab>;
/// A reference to a scene.
pub type SceneRef = AssetRef<category::Scene>;
/// A reference to any file.
pub type FileRef = AssetRef<category::File>;

impl<C> AssetRef<C> {
    /// A reference to the project-relative `path`.
    pub fn new(path: impl Into<String>) -> Self {
        Self {
            path: path.into(),
            category: PhantomData,
        }
    }

    /// The project-relative path, unless nothing is chosen.
    pub fn path(&self) -> Option<&str> {
        (!self.path.is_empty()).then_some(&self.path)
    }
}

impl<C> From<&str> for AssetRef<C> {
    fn from(path: &str) -> Self {
        Self::new(path)
    }
}

impl<C> From<String> for AssetRef<C> {
    fn from(path: String) -> Self {
        Self::new(path)
    }
}

impl<C> From<&String> for AssetRef<C> {
    fn from(path: &String) -> Self {
        Self::new(path)
    }
}

impl<C> AsRef<str> for AssetRef<C> {
    fn as_ref(&self) -> &str {
        &self.path
    }
}

impl<C> fmt::Debug for AssetRef<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("AssetRef").field(&self.path).finish()
    }
}
