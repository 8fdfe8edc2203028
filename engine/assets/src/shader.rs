//! An author's shader, once it has been compiled.

use std::sync::Arc;

use tenon_schema::TypeDescriptor;

use crate::Texture;

/// Valid WGSL that a renderer adds to its own. `tenon-shader` makes it.
#[derive(Debug, Default)]
pub struct Shader {
    /// Its file, for messages.
    pub path: String,
    /// It defines `load_parameters`, `author_vertex`, `author_surface` and `author_screen`.
    pub wgsl: String,
    /// Its parameters, as the attributes of a type.
    pub parameters: TypeDescriptor,
    /// For each parameter that is a texture, whether that holds sRGB colours.
    pub textures_are_colors: Vec<bool>,
    /// Whether it is for the whole picture, and not for a material.
    pub is_for_screen: bool,
    /// Whether it may leave pixels out.
    pub discards: bool,
    /// Whether it asks how far away a pixel is.
    pub reads_depth: bool,
}

impl Shader {
    /// Why it cannot be used for the screen, or else for a material, if it cannot.
    pub fn unsuited(&self, for_screen: bool) -> Option<String> {
        let why = match for_screen {
            true => "has no `screen` function, which an Environment's shader needs",
            false => "has a `screen` function, so only an Environment can use it",
        };
        (self.is_for_screen != for_screen).then(|| format!("{} {why}", self.path))
    }
}

/// A shader with its textures.
#[derive(Clone, Debug)]
pub struct SurfaceShader {
    /// The code.
    pub shader: Arc<Shader>,
    /// One for each parameter that is a texture. Those that are not set are white.
    pub textures: Vec<Option<Arc<Texture>>>,
    /// Whether they show sharp squares from close by.
    pub pixelated: bool,
}
