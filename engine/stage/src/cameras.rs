//! The views that a scene offers.

use glam::Vec3;
use tenon_engine::DEFAULT_VIEW;
use tenon_schema::{Camera, CameraRole, Entity, Projection, Transform};

use crate::{Lens, Stage, View, ViewSource};

/// Of each role but the main one.
const MAX_CAMERAS: usize = 8;

impl Stage {
    /// The camera that the game looks through, as the world chose it.
    pub fn game_camera(&self) -> Option<Entity> {
        self.scene.game_camera
    }

    /// The view through an entity's camera, whatever its scale.
    pub fn camera_view(&self, entity: Entity, aspect: f32) -> Option<View> {
        let slot = self.scene.slot(entity)?;
        let camera = self.scene.cameras.get(&slot)?;
        let matrix = Some(self.scene.matrix(slot)).filter(|matrix| matrix.is_finite())?;
        let transform = Transform::from_affine(matrix);
        // Code can write values that the inspector's ranges would refuse.
        let near = camera.near.max(1e-3);
        // Parallel depth is spread evenly, so its range has to be shorter to stay precise.
        let (lens, far) = if camera.orthographic {
            let height = Projection::height_of(camera);
            (Lens::Orthographic { height }, near + 2_000.0)
        } else {
            let fov_y_radians = Projection::fov_y_radians_of(camera);
            (Lens::Perspective { fov_y_radians }, near + 100_000.0)
        };
        Some(View {
            position: transform.translation,
            rotation: transform.rotation,
            lens,
            aspect,
            near,
            far,
            source: match self.game_camera() == Some(entity) {
                true => ViewSource::Game,
                false => ViewSource::Camera(entity),
            },
        })
    }

    /// What the game shows: its camera, or with none, a fixed view of the origin.
    pub fn game_view(&self, aspect: f32) -> View {
        let camera = self.game_camera();
        let camera = camera.and_then(|camera| self.camera_view(camera, aspect));
        let [eye, target] = DEFAULT_VIEW;
        camera.unwrap_or_else(|| View {
            source: ViewSource::Game,
            ..View::looking_at(eye, target, aspect)
        })
    }

    /// The camera that a view is through.
    pub fn camera_of(&self, view: &View) -> Option<&Camera> {
        let entity = match view.source {
            ViewSource::Free => None,
            ViewSource::Game => self.game_camera(),
            ViewSource::Camera(entity) => Some(entity),
        };
        self.scene.cameras.get(&self.scene.slot(entity?)?)
    }

    /// The enabled cameras that have a role, from the lowest priority to the highest. Of many, it gives the highest.
    pub fn cameras(&self, role: CameraRole) -> Vec<(Entity, &Camera)> {
        let scene = &self.scene;
        let wanted = (scene.cameras.iter())
            .filter(|(slot, it)| it.role == role && !scene.states[**slot as usize].hidden);
        let mut cameras =
            Vec::from_iter(wanted.map(|(&slot, camera)| (scene.entity(slot), camera)));
        cameras.sort_by_key(|(entity, camera)| (camera.priority, *entity));
        cameras.split_off(cameras.len().saturating_sub(MAX_CAMERAS))
    }

    /// A three-quarter view of all that is visible. This visits every entity.
    pub fn overview(&self, aspect: f32) -> View {
        let view = View::looking_at(Vec3::new(4.5, 4.0, 7.0), Vec3::ZERO, aspect);
        self.total_bounds()
            .map_or(view, |bounds| view.framing(bounds))
    }
}
