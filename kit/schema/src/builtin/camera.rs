//! The game's point of view.

use tenon_macros::Attribute;

/// Shows the scene along the entity's -Z.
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
}

impl Default for Camera {
    fn default() -> Self {
        Self { fov_degrees: 50.0, near: 0.1, priority: 0 }
    }
}
