//! Bounding boxes.

use glam::{Affine3A, Vec3};
use tenon_schema::Ray;

/// An axis-aligned box.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Aabb {
    /// The middle of the box.
    pub center: Vec3,
    /// Half of its size along each axis.
    pub half: Vec3,
}

impl Aabb {
    /// The box between two corners.
    #[inline]
    pub fn from_min_max(min: Vec3, max: Vec3) -> Self {
        Self {
            center: (min + max) * 0.5,
            half: (max - min) * 0.5,
        }
    }

    /// The smallest box round `points`, if there are any.
    pub fn around(points: impl IntoIterator<Item = Vec3>) -> Option<Self> {
        let mut points = points.into_iter();
        let first = points.next()?;
        let (min, max) = points.fold((first, first), |(min, max), p| (min.min(p), max.max(p)));
        Some(Self::from_min_max(min, max))
    }

    /// The lowest corner.
    #[inline]
    pub fn min(self) -> Vec3 {
        self.center - self.half
    }

    /// The highest corner.
    #[inline]
    pub fn max(self) -> Vec3 {
        self.center + self.half
    }

    /// The radius of the sphere through the corners.
    pub fn radius(self) -> f32 {
        self.half.length()
    }

    /// All eight corners.
    pub fn corners(self) -> [Vec3; 8] {
        let sign = |bit| if bit == 0 { -1.0 } else { 1.0 };
        std::array::from_fn(|i| {
            self.center + self.half * Vec3::new(sign(i & 1), sign(i & 2), sign(i & 4))
        })
    }

    /// The smallest box round both.
    pub fn union(self, other: Self) -> Self {
        Self::from_min_max(self.min().min(other.min()), self.max().max(other.max()))
    }

    /// The smallest axis-aligned box round this one once it is transformed.
    #[inline]
    pub fn transformed(self, by: &Affine3A) -> Self {
        Self {
            center: by.transform_point3(self.center),
            half: by.matrix3.abs().mul_vec3(self.half),
        }
    }

    /// The distance at which a ray enters the box (0 from inside), if that is within `limit`.
    #[inline]
    pub fn ray_entry(self, ray: Ray, limit: f32) -> Option<f32> {
        // The margin keeps rounding from losing a flat box or a hit on the very edge.
        let offset = self.center - ray.origin;
        let half = self.half + (self.half + offset.abs()) * 1e-5 + 1e-9;
        let a = (offset - half) / ray.direction;
        let b = (offset + half) / ray.direction;
        let near = a.min(b).max_element().max(0.0);
        (near.is_finite() && near <= a.max(b).min_element().min(limit)).then_some(near)
    }
}
