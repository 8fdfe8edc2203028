//! Sources of light.

use tenon_macros::Attribute;

use crate::Color;

/// Lights the scene. Directional and spot lights shine along the entity's -Z.
///
/// ```
/// # use tenon_schema::{glam::*, *};
/// let torch = Light { kind: LightKind::Spot, range: 20.0, ..Light::default() };
/// ```
#[derive(Attribute, Clone, Debug, PartialEq)]
pub struct Light {
    /// How the light spreads.
    pub kind: LightKind,
    /// Its colour.
    pub color: Color,
    /// Its brightness; 1 suits an ordinary scene.
    #[attribute(range = 0.0..)]
    pub intensity: f32,
    /// How far a point or spot light reaches.
    #[attribute(range = 0.0.., unit = "m", show_if = kind != LightKind::Directional)]
    pub range: f32,
    /// The full width of a spot light's cone.
    #[attribute(label = "Angle", range = 1.0..=179.0, unit = "°", show_if = kind == LightKind::Spot)]
    pub angle_degrees: f32,
    /// Whether a directional light casts shadows.
    #[attribute(show_if = kind == LightKind::Directional)]
    pub shadows: bool,
    /// Whether a point or spot light casts shadows.
    #[attribute(label = "Casts Shadows", show_if = kind != LightKind::Directional)]
    pub lamp_shadows: bool,
}

impl Default for Light {
    fn default() -> Self {
        Self {
            kind: LightKind::Point,
            color: Color::WHITE,
            intensity: 1.0,
            range: 10.0,
            angle_degrees: 45.0,
            shadows: true,
            lamp_shadows: false,
        }
    }
}

/// How a light spreads.
#[derive(Attribute, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum LightKind {
    /// In parallel from far away, like the sun.
    Directional,
    /// In all directions, like a bulb.
    #[default]
    Point,
    /// In a cone.
    Spot,
}
