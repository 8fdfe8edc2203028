//! How a surface reflects light.

use glam::Vec2;
use tenon_macros::Attribute;

use crate::{Color, EntityRef, MaterialRef, ShaderParameters, ShaderRef, TextureRef};

/// The surface of an entity's mesh.
///
/// ```
/// # use tenon_schema::{glam::*, *};
/// let gold = Material { metallic: 1.0, ..Color::hex(0xffc533).into() };
/// ```
#[derive(Attribute, Clone, Debug, PartialEq)]
pub struct Material {
    /// A material file to use in place of these fields. Only `parameters` lie over it.
    #[attribute(label = "Shared")]
    pub asset: MaterialRef,
    /// The base colour. Alpha below 1 makes it transparent.
    pub color: Color,
    /// An image that is multiplied by the colour.
    pub texture: TextureRef,
    /// 0 for plastic or stone, 1 for bare metal.
    #[attribute(range = 0.0..=1.0)]
    pub metallic: f32,
    /// 0 for a mirror, 1 for chalk.
    #[attribute(range = 0.0..=1.0)]
    pub roughness: f32,
    /// An image of bumps, in tangent space.
    pub normal_map: TextureRef,
    /// The light that it gives off.
    pub emissive: Color,
    /// How many times the texture and the normal map repeat, across and down.
    pub tiling: Vec2,
    /// Shifts the textures, by parts of their width and height.
    #[attribute(label = "UV Offset")]
    pub uv_offset: Vec2,
    /// How the textures look from close by.
    pub filter: TextureFilter,
    /// How it covers what is behind it.
    pub blend: BlendMode,
    /// Pixels with less alpha are holes.
    #[attribute(range = 0.0..=1.0, show_if = blend == BlendMode::Cutout)]
    pub cutoff: f32,
    /// Whether the colour is shown as it is, whatever the lights.
    pub unlit: bool,
    /// Whether the backs of triangles are drawn too.
    pub double_sided: bool,
    /// A camera that draws to a texture, whose picture takes the place of `texture`.
    pub camera: EntityRef,
    /// A shader with a `surface` function, a `vertex` function, or both.
    pub shader: ShaderRef,
    /// The values of the shader's parameters.
    pub parameters: ShaderParameters,
}

impl Default for Material {
    fn default() -> Self {
        Self {
            color: Color::rgb(0.8, 0.8, 0.8),
            texture: TextureRef::default(),
            metallic: 0.0,
            roughness: 0.6,
            normal_map: TextureRef::default(),
            emissive: Color::BLACK,
            tiling: Vec2::ONE,
            unlit: false,
            double_sided: false,
            asset: MaterialRef::default(),
            uv_offset: Vec2::ZERO,
            filter: TextureFilter::Smooth,
            blend: BlendMode::Automatic,
            cutoff: 0.5,
            camera: EntityRef::default(),
            shader: ShaderRef::default(),
            parameters: ShaderParameters::new(),
        }
    }
}

impl From<Color> for Material {
    fn from(color: Color) -> Self {
        Self {
            color,
            ..Self::default()
        }
    }
}

/// How a surface covers what is behind it.
#[derive(Attribute, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum BlendMode {
    /// Blended if its colour's alpha is below 1, or else as its model and its texture suggest.
    #[default]
    Automatic,
    /// Wholly, whatever its alpha.
    Opaque,
    /// Wholly, but for holes where its alpha is low.
    Cutout,
    /// As far as its alpha says.
    Blended,
    /// Not at all: its light is added, as for fire.
    Additive,
}

/// How a texture looks when it is enlarged.
#[derive(Attribute, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum TextureFilter {
    /// Its pixels run into each other.
    #[default]
    Smooth,
    /// Its pixels are sharp squares.
    Pixelated,
}
