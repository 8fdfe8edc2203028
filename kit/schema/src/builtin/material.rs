//! How a surface reflects light.

use glam::Vec2;
use tenon_macros::Attribute;

use crate::{Color, TextureRef};

/// The surface of an entity's mesh.
///
/// ```
/// # use tenon_schema::{glam::*, *};
/// let gold = Material { metallic: 1.0, ..Color::hex(0xffc533).into() };
/// ```
#[derive(Attribute, Clone, Debug, PartialEq)]
pub struct Material {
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
    /// Whether the colour is shown as it is, whatever the lights.
    pub unlit: bool,
    /// Whether the backs of triangles are drawn too.
    pub double_sided: bool,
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
