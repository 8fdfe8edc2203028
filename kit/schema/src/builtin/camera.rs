//! The game's point of view.

use tenon_macros::Attribute;

use crate::Color;

/// Shows the scene along the entity's -Z. The game's camera also sets the sky.
#[derive(Attribute, Clone, Debug, PartialEq)]
pub struct Camera {
    /// The vertical field of view.
    #[attribute(label = "Field of View", range = 1.0..=179.0, unit = "°")]
    pub fov_degrees: f32,
    /// Anything closer is cut off.
    #[attribute(range = 0.001.., unit = "m")]
    pub near: f32,
    /// Of several cameras, the game uses the one with the highest priority.
    pub priority: i32,
    /// Whether to project in parallel, so that far things look no smaller.
    pub orthographic: bool,
    /// How much an orthographic camera sees from top to bottom.
    #[attribute(range = 0.001.., unit = "m")]
    pub orthographic_height: f32,
    /// The colour of the sky overhead.
    pub sky: Color,
    /// The colour of the sky at eye level.
    pub horizon: Color,
    /// The colour below the horizon.
    pub ground: Color,
    /// How strongly those three colours light the scene.
    #[attribute(range = 0.0..)]
    pub ambient: f32,
    /// Brightens or darkens the whole picture.
    #[attribute(range = 0.0..)]
    pub exposure: f32,
}

impl Default for Camera {
    fn default() -> Self {
        Self {
            fov_degrees: 50.0,
            near: 0.1,
            priority: 0,
            orthographic: false,
            orthographic_height: 10.0,
            sky: Color::rgb(0.16, 0.34, 0.72),
            horizon: Color::rgb(0.62, 0.72, 0.84),
            ground: Color::rgb(0.15, 0.16, 0.18),
            ambient: 1.0,
            exposure: 1.0,
        }
    }
}
