//! A point of view for drawing: a [`Projection`] with a range of depths, matrices and frustums.

use glam::camera::rh::proj::directx;
use glam::{Affine3A, Mat3, Mat4, Quat, Vec2, Vec3};
use tenon_assets::Aabb;
use tenon_schema::{Entity, Projection, Ray};

use crate::Frustum;

/// Where a picture is taken from. It looks along its own -Z.
///
/// Points on the screen run from (0, 0) at the top left to (1, 1) at the bottom right.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    /// Where the eye is.
    pub position: Vec3,
    /// Which way it is turned.
    pub rotation: Quat,
    /// How it projects.
    pub lens: Lens,
    /// The picture's width over its height.
    pub aspect: f32,
    /// The nearest depth that it sees, in metres.
    pub near: f32,
    /// The farthest.
    pub far: f32,
    /// Whose it is.
    pub source: ViewSource,
}

/// Whose a view is, which decides the layers that it sees and what is laid over it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ViewSource {
    /// No camera's. It sees every layer.
    Free,
    /// The game's, with its stacked cameras.
    Game,
    /// That of any other camera.
    Camera(Entity),
}

/// How a view projects.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lens {
    /// Far things look smaller.
    Perspective {
        /// The angle between the top and the bottom of the picture.
        fov_y_radians: f32,
    },
    /// Parallel lines stay parallel.
    Orthographic {
        /// The metres between the top and the bottom of the picture.
        height: f32,
    },
}

impl View {
    /// An upright 50 degree view from `eye` towards `target`.
    pub fn looking_at(eye: Vec3, target: Vec3, aspect: f32) -> Self {
        let back = (eye - target).normalize_or(Vec3::Z);
        let right = Vec3::Y.cross(back).normalize_or(Vec3::X);
        Self {
            position: eye,
            rotation: Quat::from_mat3(&Mat3::from_cols(right, back.cross(right), back)),
            lens: Lens::Perspective {
                fov_y_radians: 50f32.to_radians(),
            },
            aspect,
            near: 0.05,
            far: 10_000.0,
            source: ViewSource::Free,
        }
    }

    /// This view, moved without turning so that `bounds` fills it.
    #[must_use]
    pub fn framing(mut self, bounds: Aabb) -> Self {
        const MARGIN: f32 = 1.1;
        let radius = bounds.radius().max(1e-3);
        // Each corner's depth, and half the height of the picture that holds it.
        let needs = bounds.corners().map(|corner| {
            let p = self.rotation.inverse() * (corner - bounds.center);
            let half = p.y.abs().max(p.x.abs() / self.aspect) * MARGIN;
            (p.z, half.max(1e-3))
        });
        let slope = self.half_size(1.0).y;
        let distance = match &mut self.lens {
            Lens::Perspective { .. } => needs
                .iter()
                .map(|(z, half)| z + half / slope)
                .fold(radius * MARGIN, f32::max),
            Lens::Orthographic { height } => {
                *height = 2.0 * needs.iter().map(|(_, half)| *half).fold(0.0, f32::max);
                radius * 2.0
            }
        };
        self.position = bounds.center - self.forward() * distance;
        self.near = self.near.min(radius * 0.05);
        self.far = self.far.max(distance + radius * 2.0);
        self
    }

    /// The direction that it looks in.
    pub fn forward(&self) -> Vec3 {
        self.rotation * Vec3::NEG_Z
    }

    /// The eye's transform.
    pub fn world_from_view(&self) -> Affine3A {
        Affine3A::from_rotation_translation(self.rotation, self.position)
    }

    /// The projection. Depth is reversed, 1 at `near` and 0 at `far`, which keeps it precise.
    pub fn clip_from_view(&self) -> Mat4 {
        match self.lens {
            Lens::Perspective { fov_y_radians } => {
                directx::perspective(fov_y_radians, self.aspect, self.far, self.near)
            }
            Lens::Orthographic { .. } => {
                let half = self.half_size(0.0);
                directx::orthographic(-half.x, half.x, -half.y, half.y, self.far, self.near)
            }
        }
    }

    /// The view and projection matrices together.
    pub fn clip_from_world(&self) -> Mat4 {
        self.clip_from_view() * self.world_from_view().inverse()
    }

    /// Half the width and height of what is seen at `depth`, in metres.
    pub fn half_size(&self, depth: f32) -> Vec2 {
        self.sight().half_size(depth)
    }

    /// Where a world point is on the screen, unless it is nearer than `near`.
    pub fn project(&self, point: Vec3) -> Option<Vec2> {
        let (screen, depth) = self.sight().project_with_depth(point);
        (depth >= self.near).then_some(screen)
    }

    /// The world point at `depth` under a point on the screen.
    pub fn unproject(&self, screen: Vec2, depth: f32) -> Vec3 {
        self.sight().unproject(screen, depth)
    }

    /// The ray under a point on the screen. It starts at the near plane and has unit direction.
    pub fn ray(&self, screen: Vec2) -> Ray {
        let sight = self.sight();
        Ray {
            origin: sight.unproject(screen, self.near),
            ..sight.ray(screen)
        }
    }

    /// All that it sees.
    pub fn frustum(&self) -> Frustum {
        self.frustum_between(Vec2::ZERO, Vec2::ONE)
    }

    /// What it sees within the rectangle that has these two opposite corners on the screen.
    pub fn frustum_between(&self, a: Vec2, b: Vec2) -> Frustum {
        let (top_left, bottom_right) = (self.ray(a.min(b)), self.ray(a.max(b)));
        let (right, up) = (self.rotation * Vec3::X, self.rotation * Vec3::Y);
        let forward = self.forward();
        Frustum::from_planes([
            (top_left.origin, top_left.direction.cross(up)),
            (top_left.origin, top_left.direction.cross(right)),
            (bottom_right.origin, up.cross(bottom_right.direction)),
            (bottom_right.origin, right.cross(bottom_right.direction)),
            (self.position + forward * self.near, forward),
            (self.position + forward * self.far, -forward),
        ])
    }

    fn sight(&self) -> Projection {
        let (eye, screen) = ((self.position, self.rotation), Vec2::new(self.aspect, 1.0));
        match self.lens {
            Lens::Perspective { fov_y_radians } => {
                Projection::perspective(eye, fov_y_radians, screen)
            }
            Lens::Orthographic { height } => Projection::orthographic(eye, height, screen),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn views() -> [View; 2] {
        let view = View::looking_at(Vec3::new(3.0, 4.0, 5.0), Vec3::X, 2.0);
        let lens = Lens::Orthographic { height: 6.0 };
        [view, View { lens, ..view }]
    }

    #[test]
    fn rays_matrices_and_frustums_agree() {
        for view in views() {
            let screen = Vec2::new(0.25, 0.75);
            let point = view.ray(screen).at(7.0);
            assert!(view.project(point).unwrap().abs_diff_eq(screen, 1e-5));
            let clip = view.clip_from_world().project_point3(point);
            assert!(clip.truncate().abs_diff_eq(Vec2::splat(-0.5), 1e-5));
            assert!((0.0..1.0).contains(&clip.z));
            let is_within = |to| view.frustum_between(screen + 0.01, to).contains(point);
            assert!(is_within(screen - 0.01));
            assert!(!is_within(Vec2::ONE));
            assert!(!view.frustum().contains(view.position - view.forward()));
        }
    }

    #[test]
    fn framing_shows_every_corner_and_little_else() {
        let bounds = Aabb {
            center: Vec3::splat(40.0),
            half: Vec3::new(9.0, 1.0, 2.0),
        };
        for view in views().map(|view| view.framing(bounds)) {
            let offsets = bounds
                .corners()
                .map(|corner| (view.project(corner).unwrap() - 0.5).abs().max_element());
            assert!((0.4..0.5).contains(&offsets.into_iter().fold(0.0, f32::max)));
        }
    }
}
