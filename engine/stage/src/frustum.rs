//! Convex volumes to cull and select with.

use glam::{Affine3A, Vec3};
use tenon_assets::Aabb;

/// The space inside six planes.
#[derive(Clone, Copy, Debug)]
pub struct Frustum {
    /// Each as its inward normal and its value at the origin.
    planes: [(Vec3, f32); 6],
}

/// A set of a frustum's planes, one bit each.
pub(crate) type PlaneMask = u8;
pub(crate) const ALL_PLANES: PlaneMask = 0b11_1111;

impl Frustum {
    /// Each plane is a point on it and a normal that points inwards.
    pub fn from_planes(planes: [(Vec3, Vec3); 6]) -> Self {
        Self {
            planes: planes.map(|(point, normal)| (normal, -normal.dot(point))),
        }
    }

    /// Whether `point` is inside.
    pub fn contains(&self, point: Vec3) -> bool {
        self.planes
            .iter()
            .all(|(normal, offset)| normal.dot(point) + offset >= 0.0)
    }

    /// Which of `planes` cut `bounds`, or `None` if it is wholly outside one of them.
    #[inline]
    pub(crate) fn cutting(&self, bounds: Aabb, planes: PlaneMask) -> Option<PlaneMask> {
        let (mut left, mut cutting) = (planes, 0);
        while left != 0 {
            let index = left.trailing_zeros();
            left &= left - 1;
            let (normal, offset) = self.planes[index as usize];
            let distance = normal.dot(bounds.center) + offset;
            let reach = normal.abs().dot(bounds.half);
            if distance < -reach {
                return None;
            }
            cutting |= u8::from(distance < reach) << index;
        }
        Some(cutting)
    }

    /// The same volume in the coordinates of something placed at `world_from_local`.
    pub(crate) fn in_local(&self, world_from_local: &Affine3A) -> Self {
        let transposed = world_from_local.matrix3.transpose();
        let origin = Vec3::from(world_from_local.translation);
        let in_local =
            |(normal, offset): (Vec3, f32)| (transposed * normal, offset + normal.dot(origin));
        let planes = self.planes.map(in_local);
        Self { planes }
    }

    /// Whether any of the triangle is left after clipping it by each plane in turn.
    pub(crate) fn touches(&self, triangle: [Vec3; 3]) -> bool {
        let outside =
            |(normal, offset): &(Vec3, f32)| triangle.iter().all(|p| normal.dot(*p) + offset < 0.0);
        if self.planes.iter().any(outside) {
            return false;
        }
        let mut polygon = triangle.to_vec();
        for (normal, offset) in self.planes {
            let corners = std::mem::take(&mut polygon);
            for (&a, &b) in corners.iter().zip(corners.iter().cycle().skip(1)) {
                let (from, to) = (normal.dot(a) + offset, normal.dot(b) + offset);
                if from >= 0.0 {
                    polygon.push(a);
                }
                if (from >= 0.0) != (to >= 0.0) {
                    polygon.push(a.lerp(b, from / (from - to)));
                }
            }
        }
        !polygon.is_empty()
    }
}
