//! Converts between world space and the panel's points.

use egui::{Pos2, Rect};
use glam::{Vec2, Vec3};
use tenon_stage::{Ray, View};

/// A point of view, and where its picture is shown.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Screen {
    pub view: View,
    pub rect: Rect,
}

impl Screen {
    /// Where a world point shows, unless it is behind the eye.
    pub fn project(&self, point: Vec3) -> Option<Pos2> {
        let at = self.view.project(point).filter(|at| at.is_finite())?;
        Some(self.rect.lerp_inside(egui::vec2(at.x, at.y)))
    }

    /// The ends of the part of a line that is in front of the eye and near the picture.
    pub fn segment(&self, a: Vec3, b: Vec3) -> Option<[Pos2; 2]> {
        let near = self.view.near * 1.5;
        let in_front = |point: Vec3, other: Vec3| match (self.depth(point), self.depth(other)) {
            (depth, _) if depth >= near => Some(point),
            (depth, far) => (far > near).then(|| point.lerp(other, (near - depth) / (far - depth))),
        };
        let from = self.project(in_front(a, b)?)?;
        let to = self.project(in_front(b, a)?)?;
        let bounds = Rect::from_two_pos(from, to);
        bounds.intersects(self.rect).then_some([from, to])
    }

    /// A point as a share of the picture's width and height.
    pub fn share(&self, at: Pos2) -> Vec2 {
        let share = (at - self.rect.min) / self.rect.size();
        Vec2::new(share.x, share.y)
    }

    pub fn ray(&self, at: Pos2) -> Ray {
        self.view.ray(self.share(at))
    }

    pub fn depth(&self, point: Vec3) -> f32 {
        (point - self.view.position).dot(self.view.forward())
    }

    /// The length that one point of the screen covers at a place in the world.
    pub fn metres_per_point(&self, at: Vec3) -> f32 {
        2.0 * self.view.half_size(self.depth(at)).y / self.rect.height()
    }
}

/// Where a ray meets a plane, if it does.
pub(crate) fn on_plane(ray: Ray, point: Vec3, normal: Vec3) -> Option<Vec3> {
    let slope = ray.direction.dot(normal);
    let distance = (point - ray.origin).dot(normal) / slope;
    (slope.abs() > 1e-3 && distance > 0.0).then(|| ray.at(distance))
}

pub(crate) fn distance_to_segment(at: Pos2, [a, b]: [Pos2; 2]) -> f32 {
    let along = (at - a).dot(b - a) / (b - a).length_sq().max(1e-6);
    at.distance(a.lerp(b, along.clamp(0.0, 1.0)))
}

#[cfg(test)]
impl Screen {
    /// An 800 by 600 view of the origin, away from the window's corner.
    pub fn from_eye(eye: Vec3) -> Self {
        let rect = Rect::from_min_size(egui::pos2(100.0, 50.0), egui::vec2(800.0, 600.0));
        let view = View::looking_at(eye, Vec3::ZERO, rect.aspect_ratio());
        Self { view, rect }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_that_passes_the_eye_is_cut_there() {
        let screen = Screen::from_eye(Vec3::Z * 5.0);
        let [ahead, beside] = screen.segment(Vec3::X, Vec3::new(1.0, 0.0, 50.0)).unwrap();
        assert_eq!(Some(ahead), screen.project(Vec3::X));
        assert!(beside.x > screen.rect.max.x);
        assert_eq!(screen.segment(Vec3::Z * 6.0, Vec3::Z * 9.0), None);
    }
}
