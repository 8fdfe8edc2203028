//! Marks on other things.

use tenon_macros::Attribute;

use crate::{Color, TextureRef};

/// Casts a picture along the entity's -Y, onto the solid surfaces within a metre's cube round it.
///
/// ```
/// # use tenon_schema::*;
/// let scorch = Decal { image: "assets/scorch.png".into(), ..Decal::default() };
/// ```
#[derive(Attribute, Clone, Debug, PartialEq)]
pub struct Decal {
    /// Its picture, whose top is towards -Z.
    pub image: TextureRef,
    /// Multiplies the picture.
    pub color: Color,
    /// The light that it gives off.
    pub emissive: Color,
    /// 0 for a mirror, 1 for chalk.
    #[attribute(range = 0.0..=1.0)]
    pub roughness: f32,
}

impl Default for Decal {
    fn default() -> Self {
        Self {
            image: TextureRef::default(),
            color: Color::WHITE,
            emissive: Color::BLACK,
            roughness: 0.6,
        }
    }
}
