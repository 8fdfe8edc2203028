//! The game's point of view.

use glam::{Affine3A, Quat, Vec2, Vec3};
use tenon_macros::Attribute;

use crate::{Color, Transform};

/// Shows the scene along the entity's -Z. The game's camera also sets the sky.
///
/// ```
/// # use tenon_schema::{glam::*, *};
/// let zoomed = Camera { fov_degrees: 20.0, priority: 1, ..Camera::default() };
/// ```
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

/// A camera in its place: the maths between the world and the screen, the same on every machine.
///
/// Points on the screen run from (0, 0) at the top left to (1, 1) at the bottom right.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sight {
    position: Vec3,
    rotation: Quat,
    /// Half of what is seen, in metres; with perspective, at a depth of one.
    half_size: Vec2,
    orthographic: bool,
}

impl Sight {
    /// What `camera` sees on a screen of this size, whatever its entity's scale.
    pub fn new(camera: &Camera, world_from_camera: Affine3A, screen: Vec2) -> Self {
        let place = Transform::from_affine(world_from_camera);
        // Through glam, since `f32::tan` is the platform's own in the editor's process.
        let edge = Vec2::from_angle(camera.fov_degrees.clamp(1.0, 179.0).to_radians() * 0.5);
        let half_height = match camera.orthographic {
            true => camera.orthographic_height.max(1e-3) * 0.5,
            false => edge.y / edge.x,
        };
        Self {
            position: place.translation,
            rotation: place.rotation,
            half_size: Vec2::new(half_height * screen.x / screen.y, half_height),
            orthographic: camera.orthographic,
        }
    }

    /// The ray through a point on the screen.
    pub fn ray(&self, point: Vec2) -> Ray {
        let across = (point - 0.5) * Vec2::new(2.0, -2.0) * self.half_size;
        let (offset, direction) = match self.orthographic {
            true => (across.extend(0.0), Vec3::NEG_Z),
            false => (Vec3::ZERO, across.extend(-1.0).normalize()),
        };
        Ray {
            origin: self.position + self.rotation * offset,
            direction: self.rotation * direction,
        }
    }

    /// Where a point of the world is on the screen, unless it is behind the camera.
    pub fn project(&self, point: Vec3) -> Option<Vec2> {
        let seen = self.rotation.inverse() * (point - self.position);
        let spread = if self.orthographic { 1.0 } else { -seen.z };
        let across = seen.truncate() / (self.half_size * spread);
        (seen.z < 0.0).then(|| across * Vec2::new(0.5, -0.5) + 0.5)
    }
}

/// Half a line, in world space.
///
/// ```
/// # use tenon_schema::{glam::*, *};
/// let ray = Ray { origin: Vec3::Y, direction: Vec3::NEG_Y };
/// assert_eq!(ray.meet_plane(Vec3::ZERO, Vec3::Y), Some(Vec3::ZERO));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ray {
    /// Where it starts.
    pub origin: Vec3,
    /// Its direction, of length one.
    pub direction: Vec3,
}

impl Ray {
    /// Where it meets the plane through `point` that faces `normal`.
    pub fn meet_plane(&self, point: Vec3, normal: Vec3) -> Option<Vec3> {
        let distance = (point - self.origin).dot(normal) / self.direction.dot(normal);
        (distance.is_finite() && distance >= 0.0).then(|| self.origin + self.direction * distance)
    }
}
