//! Text among the scene's things.

use tenon_macros::Attribute;

use crate::{Align, Billboard, Color, FontRef};

/// Text that faces the entity's +Z, in place of its mesh.
///
/// ```
/// # use tenon_schema::*;
/// let sign = WorldText { text: "Exit".into(), ..WorldText::default() };
/// ```
#[derive(Attribute, Clone, Debug, PartialEq)]
pub struct WorldText {
    /// What it says.
    #[attribute(multiline)]
    pub text: String,
    /// Each character comes from the first font that has it.
    pub fonts: Vec<FontRef>,
    /// The height of a line.
    #[attribute(range = 0.0.., unit = "m")]
    pub size: f32,
    /// Longer lines wrap. At 0, none does.
    #[attribute(range = 0.0.., unit = "m")]
    pub width: f32,
    /// Which side of its lines is on the entity.
    pub align: Align,
    /// Its colour.
    pub color: Color,
    /// Whether it turns to the camera.
    pub billboard: Billboard,
    /// Whether lights and shadows fall on it.
    pub lit: bool,
}

impl Default for WorldText {
    fn default() -> Self {
        Self {
            text: "Text".into(),
            fonts: Vec::new(),
            size: 0.5,
            width: 0.0,
            align: Align::Center,
            color: Color::WHITE,
            billboard: Billboard::Fixed,
            lit: false,
        }
    }
}
