//! The game's point of view.

use glam::{Affine3A, Quat, UVec2, Vec2, Vec3};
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
    /// Where its picture goes.
    pub role: CameraRole,
    /// The vertical field of view.
    #[attribute(label = "Field of View", range = 1.0..=179.0, unit = "°", show_if = !orthographic)]
    pub fov_degrees: f32,
    /// Anything closer is cut off.
    #[attribute(range = 0.001.., unit = "m")]
    pub near: f32,
    /// Of several main cameras, the game uses the one with the highest. Stacked ones lie in this order.
    pub priority: i32,
    /// Whether to project in parallel, so that far things look no smaller.
    pub orthographic: bool,
    /// How much an orthographic camera sees from top to bottom.
    #[attribute(range = 0.001.., unit = "m", show_if = orthographic)]
    pub orthographic_height: f32,
    /// The layers that it sees. With none, it sees all.
    pub layers: Vec<u8>,
    /// The top left corner of its picture, in parts of the screen's width and height.
    #[attribute(show_if = role != CameraRole::Texture)]
    pub screen_corner: Vec2,
    /// The size of its picture, in parts of the screen's.
    #[attribute(show_if = role != CameraRole::Texture)]
    pub screen_size: Vec2,
    /// The width and height of its texture, in pixels.
    #[attribute(show_if = role == CameraRole::Texture)]
    pub resolution: UVec2,
    /// Whether it leaves the sky out, so that what is behind its picture shows.
    #[attribute(show_if = role != CameraRole::Main)]
    pub transparent: bool,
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
            role: CameraRole::Main,
            layers: Vec::new(),
            screen_corner: Vec2::ZERO,
            screen_size: Vec2::ONE,
            resolution: UVec2::splat(512),
            transparent: false,
        }
    }
}

impl Camera {
    /// The corner and the size of the part of the screen that it draws to, kept within the screen.
    pub fn screen_part(&self) -> (Vec2, Vec2) {
        const LEAST: Vec2 = Vec2::splat(1e-3);
        let within = |it: Vec2, low, high| Vec2::select(it.cmpgt(low), it.min(high), low);
        let corner = within(self.screen_corner, Vec2::ZERO, 1.0 - LEAST);
        (corner, within(self.screen_size, LEAST, 1.0 - corner))
    }
}

/// Where a camera's picture goes.
#[derive(Attribute, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum CameraRole {
    /// To the screen, if the game looks through it.
    #[default]
    Main,
    /// Over the main camera's, as for a weapon or a second player.
    Stacked,
    /// To the materials and the widgets that name this camera.
    Texture,
}

/// A positioned camera: the maths between the world and the screen, the same on every machine.
///
/// Points on the screen run from (0, 0) at the top left to (1, 1) at the bottom right.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Projection {
    position: Vec3,
    rotation: Quat,
    /// Half of what is seen, in metres; with perspective, at a depth of one.
    half_size: Vec2,
    orthographic: bool,
    /// As [`Camera::screen_part`] gives it.
    screen_part: (Vec2, Vec2),
}

impl Projection {
    /// What `camera` sees on a screen of this size, whatever its entity's scale.
    pub fn new(camera: &Camera, world_from_camera: Affine3A, screen: Vec2) -> Self {
        let transform = Transform::from_affine(world_from_camera);
        let eye = (transform.translation, transform.rotation);
        let screen_part = camera.screen_part();
        let picture = screen * screen_part.1;
        let whole = match camera.orthographic {
            true => Self::orthographic(eye, Self::height_of(camera), picture),
            false => Self::perspective(eye, Self::fov_y_radians_of(camera), picture),
        };
        Self {
            screen_part,
            ..whole
        }
    }

    /// A camera's vertical field of view, within the range that the inspector allows.
    pub fn fov_y_radians_of(camera: &Camera) -> f32 {
        camera.fov_degrees.clamp(1.0, 179.0).to_radians()
    }

    /// A camera's orthographic height, within the range that the inspector allows.
    pub fn height_of(camera: &Camera) -> f32 {
        camera.orthographic_height.max(1e-3)
    }

    /// A perspective view from a position and a rotation.
    #[inline]
    pub fn perspective(eye: (Vec3, Quat), fov_y_radians: f32, screen: Vec2) -> Self {
        // Through glam, since `f32::tan` is the platform's own in the editor's process.
        let edge = Vec2::from_angle(fov_y_radians * 0.5);
        Self {
            orthographic: false,
            ..Self::orthographic(eye, edge.y / edge.x * 2.0, screen)
        }
    }

    /// A parallel view that is `height` metres from top to bottom.
    #[inline]
    pub fn orthographic((position, rotation): (Vec3, Quat), height: f32, screen: Vec2) -> Self {
        let half_height = height * 0.5;
        Self {
            position,
            rotation,
            half_size: Vec2::new(half_height * screen.x / screen.y, half_height),
            orthographic: true,
            screen_part: (Vec2::ZERO, Vec2::ONE),
        }
    }

    /// Half the width and height of what is seen at `depth`, in metres.
    #[inline]
    pub fn half_size(&self, depth: f32) -> Vec2 {
        self.half_size * if self.orthographic { 1.0 } else { depth }
    }

    /// The ray through a point on the screen.
    pub fn ray(&self, point: Vec2) -> Ray {
        let ahead = self.camera_point(point, 1.0);
        let (offset, direction) = match self.orthographic {
            true => (ahead.with_z(0.0), Vec3::NEG_Z),
            false => (Vec3::ZERO, ahead.normalize()),
        };
        Ray {
            origin: self.position + self.rotation * offset,
            direction: self.rotation * direction,
        }
    }

    /// The point of the world at `depth` under a point on the screen.
    pub fn unproject(&self, point: Vec2, depth: f32) -> Vec3 {
        self.position + self.rotation * self.camera_point(point, depth)
    }

    /// The same point, in the camera's own space.
    fn camera_point(&self, point: Vec2, depth: f32) -> Vec3 {
        let point = (point - self.screen_part.0) / self.screen_part.1;
        ((point - 0.5) * Vec2::new(2.0, -2.0) * self.half_size(depth)).extend(-depth)
    }

    /// Where a point of the world is on the screen, unless it is behind the camera.
    pub fn project(&self, point: Vec3) -> Option<Vec2> {
        let (on_screen, depth) = self.project_with_depth(point);
        (depth > 0.0).then_some(on_screen)
    }

    /// Where a point of the world is on the screen, and its depth, which is negative behind.
    #[inline]
    pub fn project_with_depth(&self, point: Vec3) -> (Vec2, f32) {
        let seen = self.rotation.inverse() * (point - self.position);
        let across = seen.truncate() / self.half_size(-seen.z);
        let (corner, size) = self.screen_part;
        (
            corner + (across * Vec2::new(0.5, -0.5) + 0.5) * size,
            -seen.z,
        )
    }
}

/// Half a line, in world space.
///
/// ```
/// # use tenon_schema::{glam::*, *};
/// let ray = Ray { origin: Vec3::Y, direction: Vec3::NEG_Y };
/// assert_eq!(ray.at(3.0), Vec3::Y * -2.0);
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
    /// The point at `distance` along it.
    #[inline]
    pub fn at(&self, distance: f32) -> Vec3 {
        self.origin + self.direction * distance
    }

    /// Where it meets the plane through `point` that faces `normal`.
    pub fn meet_plane(&self, point: Vec3, normal: Vec3) -> Option<Vec3> {
        let distance = (point - self.origin).dot(normal) / self.direction.dot(normal);
        (distance.is_finite() && distance >= 0.0).then(|| self.at(distance))
    }
}
