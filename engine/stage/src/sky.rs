//! The backdrop, the light that comes from it, and the rest of the environment.

use std::cmp::Reverse;
use std::sync::Arc;

use glam::Vec3;
use tenon_assets::{Assets, Panorama, SurfaceShader};
use tenon_engine::World;
use tenon_schema::{Environment, Space};

use crate::Stage;
use crate::materials::ShaderChoice;
use crate::stage::StagedWorld;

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

/// The `Environment` that counts, with the files that it names once they have loaded.
pub struct StagedEnvironment {
    /// The component.
    pub settings: Environment,
    /// Its sky.
    pub panorama: Option<Arc<Panorama>>,
    /// Its shader.
    pub shader: Option<SurfaceShader>,
    /// The index of that one's [block](Stage::parameter_blocks).
    pub parameters: u32,
}

impl StagedEnvironment {
    pub(crate) fn refresh(&mut self, assets: &Assets) {
        let settings = &self.settings;
        self.panorama = settings
            .sky
            .path()
            .and_then(|it| assets.load::<Panorama>(it));
        let choice = (settings.shader.path()).map(|it| ShaderChoice::new(it, &settings.parameters));
        self.shader = choice.and_then(|it| it.gather(assets)?.for_screen());
    }
}

impl StagedWorld {
    pub(crate) fn copy_environment(&mut self, world: &World, assets: &Assets) {
        let enabled = world
            .all::<Environment>()
            .filter(|(entity, _)| world.is_enabled(*entity));
        let chosen = enabled
            .min_by_key(|(entity, it)| (Reverse(it.priority), *entity))
            .map(|it| it.1);
        if chosen == self.environment.as_ref().map(|it| &it.settings) {
            return;
        }
        let shader = chosen.and_then(|it| Some((it.shader.path()?, &it.parameters)));
        let parameters = self.parameters.assign(Space::NO_SLOT, shader, assets);
        self.environment = chosen.cloned().map(|settings| StagedEnvironment {
            settings,
            panorama: None,
            shader: None,
            parameters,
        });
        self.environment
            .iter_mut()
            .for_each(|it| it.refresh(assets));
    }
}

impl Stage {
    /// The enabled environment with the highest priority, and then the lowest id.
    pub fn environment(&self) -> Option<&StagedEnvironment> {
        self.scene.environment.as_ref()
    }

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
