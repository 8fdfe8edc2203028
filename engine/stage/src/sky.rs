//! The backdrop and the light that comes from it.

use glam::Vec3;

use crate::Stage;

/// A gradient that is both the backdrop and the ambient light. Colours are linear.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sky {
    /// Straight up.
    pub zenith: Vec3,
    /// Level with the eye.
    pub horizon: Vec3,
    /// Below the horizon.
    pub ground: Vec3,
    /// Scales the light that it sheds.
    pub ambient: f32,
    /// Scales all light before tone mapping.
    pub exposure: f32,
}

impl Stage {
    /// The sky that the game's camera sets, or with none, the default.
    pub fn sky(&self) -> Sky {
        let entity = self.game_camera();
        let camera = entity.and_then(|entity| self.scene.cameras.get(&self.scene.slot(entity)?));
        let camera = camera.cloned().unwrap_or_default();
        let [zenith, horizon, ground] = [camera.sky, camera.horizon, camera.ground]
            .map(|color| Vec3::from_slice(&color.to_array()));
        Sky {
            zenith,
            horizon,
            ground,
            ambient: camera.ambient,
            exposure: camera.exposure,
        }
    }
}
