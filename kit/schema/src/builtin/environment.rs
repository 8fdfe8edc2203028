//! The sky, the air, and what is done to the whole picture.

use tenon_macros::Attribute;

use crate::{Color, PanoramaRef, ShaderParameters, ShaderRef};

/// Sets the look of the whole scene.
///
/// ```
/// # use tenon_schema::*;
/// let glowing = Environment { bloom: Some(Bloom::default()), ..Environment::default() };
/// ```
#[derive(Attribute, Clone, Debug, PartialEq)]
pub struct Environment {
    /// Of several, the enabled one with the highest priority counts.
    pub priority: i32,
    /// The backdrop, which also lights the scene. With none, the camera's three colours do.
    pub sky: PanoramaRef,
    /// Scales the sky's light.
    #[attribute(range = 0.0..)]
    pub sky_intensity: f32,
    /// Turns the sky about the vertical.
    #[attribute(label = "Sky Rotation", unit = "°")]
    pub sky_rotation_degrees: f32,
    /// Hides what is far away.
    pub fog: Option<Fog>,
    /// Makes bright things glow.
    pub bloom: Option<Bloom>,
    /// Darkens corners and creases.
    pub occlusion: Option<Occlusion>,
    /// How light that is brighter than the screen is shown.
    pub tone_mapping: ToneMapping,
    /// A shader with a `screen` function, which gives each pixel of the game its last colour.
    pub shader: ShaderRef,
    /// The values of the shader's parameters.
    pub parameters: ShaderParameters,
}

impl Default for Environment {
    fn default() -> Self {
        Self {
            priority: 0,
            sky: PanoramaRef::default(),
            sky_intensity: 1.0,
            sky_rotation_degrees: 0.0,
            fog: None,
            bloom: None,
            occlusion: None,
            tone_mapping: ToneMapping::Neutral,
            shader: ShaderRef::default(),
            parameters: ShaderParameters::new(),
        }
    }
}

/// Air that is thickest near the ground.
#[derive(Attribute, Clone, Copy, Debug, PartialEq)]
pub struct Fog {
    /// What far things fade to.
    pub color: Color,
    /// How far away something at `height` is half hidden.
    #[attribute(range = 0.01.., unit = "m")]
    pub distance: f32,
    /// Where it has that thickness.
    #[attribute(unit = "m")]
    pub height: f32,
    /// It is half as thick this much higher. At 0, it is the same everywhere.
    #[attribute(range = 0.0.., unit = "m")]
    pub falloff: f32,
}

impl Default for Fog {
    fn default() -> Self {
        Self {
            color: Color::rgb(0.62, 0.72, 0.84),
            distance: 40.0,
            height: 0.0,
            falloff: 10.0,
        }
    }
}

/// The spreading of bright light.
#[derive(Attribute, Clone, Copy, Debug, PartialEq)]
pub struct Bloom {
    /// How strong the glow is.
    #[attribute(range = 0.0..)]
    pub intensity: f32,
    /// Only light that is brighter than this glows. White is 1.
    #[attribute(range = 0.0..)]
    pub threshold: f32,
    /// How far it spreads.
    #[attribute(range = 0.0..=1.0)]
    pub spread: f32,
}

impl Default for Bloom {
    fn default() -> Self {
        Self {
            intensity: 0.5,
            threshold: 1.0,
            spread: 0.6,
        }
    }
}

/// The shade that surfaces give to those close by.
#[derive(Attribute, Clone, Copy, Debug, PartialEq)]
pub struct Occlusion {
    /// How dark it is.
    #[attribute(range = 0.0..=4.0)]
    pub strength: f32,
    /// How far it reaches.
    #[attribute(range = 0.01.., unit = "m")]
    pub radius: f32,
}

impl Default for Occlusion {
    fn default() -> Self {
        Self {
            strength: 1.0,
            radius: 0.6,
        }
    }
}

/// How light is fitted to what a screen can show.
#[derive(Attribute, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ToneMapping {
    /// Colours stay as they were chosen until they near white.
    #[default]
    Neutral,
    /// With the contrast of film.
    Filmic,
    /// Softly, with little contrast.
    Reinhard,
    /// Not at all: whatever is above 1 is cut off.
    Clamp,
}
