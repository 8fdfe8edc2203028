//! Boxes and rays.

use glam::{Affine3A, Vec3};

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
}

/// A half-line. Distances along it are in units of `direction`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ray {
    /// Where it starts.
    pub origin: Vec3,
    /// Where it points.
    pub direction: Vec3,
}

impl Ray {
    /// The point at `distance`.
    pub fn at(self, distance: f32) -> Vec3 {
        self.origin + self.direction * distance
    }

    /// The same ray in another space. Distances along it are unchanged.
    pub fn transformed(self, by: &Affine3A) -> Self {
        Self {
            origin: by.transform_point3(self.origin),
            direction: by.transform_vector3(self.direction),
        }
    }

    /// The distance at which the ray enters `bounds` (0 from inside), if that is within `limit`.
    #[inline]
    pub fn enters(self, bounds: Aabb, limit: f32) -> Option<f32> {
        // The margin keeps rounding from losing a flat box or a hit on the very edge.
        let offset = bounds.center - self.origin;
        let half = bounds.half + (bounds.half + offset.abs()) * 1e-5 + 1e-9;
        let (a, b) = (
            (offset - half) / self.direction,
            (offset + half) / self.direction,
        );
        let near = a.min(b).max_element().max(0.0);
        (near.is_finite() && near <= a.max(b).min_element().min(limit)).then_some(near)
    }
}
