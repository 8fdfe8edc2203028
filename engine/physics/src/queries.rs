//! Casts and overlaps.

use rapier3d::parry::query::ShapeCastOptions;
use rapier3d::prelude::{Collider, ColliderHandle, Pose, Ray, ShapeCastHit, SharedShape};
use tenon_schema::glam::Vec3;
use tenon_schema::{Entity, Hit, Probe, ProbeShape};

use crate::Physics;
use crate::index::QueryIndex;
use crate::scaled_pose::{MAX_DISTANCE, is_in_range, unit};
use crate::shapes::{capsule, cuboid};

impl Physics {
    /// The first thing that `probe` meets on its way along `by`.
    pub fn cast(&mut self, probe: Probe, by: Vec3) -> Option<Hit> {
        let (pose, shape) = checked(&probe)?;
        let (direction, length) = split(by, MAX_DISTANCE * 4.0)?;
        self.update_index();
        let filter = filter(&self.index, probe);
        let queries = self.index.queries(&filter);
        let mut hit = match shape {
            Some(shape) => {
                let options = ShapeCastOptions::with_max_time_of_impact(length);
                let (handle, hit) = queries.cast_shape(&pose, direction, &*shape, options)?;
                self.index.hit(handle, &hit, hit.time_of_impact)
            }
            None => {
                let ray = Ray::new(probe.position, direction);
                let (handle, hit) = queries.cast_ray_and_get_normal(&ray, length, true)?;
                Hit {
                    entity: self.index.entity(handle),
                    point: ray.point_at(hit.time_of_impact),
                    // From inside a shape, there is no surface.
                    normal: hit.normal * f32::from(hit.time_of_impact > 0.0),
                    distance: hit.time_of_impact,
                }
            }
        };
        hit.normal = hit.normal.normalize_or(-direction);
        hit.point.is_finite().then_some(hit)
    }

    /// The entities whose colliders `probe` overlaps, by rising id.
    pub fn overlap(&mut self, probe: Probe) -> Vec<Entity> {
        let Some((pose, shape)) = checked(&probe) else {
            return Vec::new();
        };
        self.update_index();
        let filter = filter(&self.index, probe);
        let queries = self.index.queries(&filter);
        let entity = |(handle, _)| self.index.entity(handle);
        let mut found = match &shape {
            Some(shape) => Vec::from_iter(queries.intersect_shape(pose, &**shape).map(entity)),
            None => Vec::from_iter(queries.intersect_point(probe.position).map(entity)),
        };
        found.sort_unstable();
        found.dedup();
        found
    }
}

impl QueryIndex {
    pub(crate) fn hit(&self, handle: ColliderHandle, hit: &ShapeCastHit, distance: f32) -> Hit {
        Hit {
            entity: self.entity(handle),
            point: hit.witness1,
            normal: hit.normal1,
            distance,
        }
    }
}

/// A vector's direction, and its length up to `limit`.
pub(crate) fn split(vector: Vec3, limit: f32) -> Option<(Vec3, f32)> {
    // Dividing first keeps the square of a huge one finite.
    let largest = vector.abs().max_element();
    let scaled = vector / largest;
    let direction = scaled.try_normalize()?;
    Some((direction, (scaled.length() * largest).min(limit)))
}

fn filter(index: &QueryIndex, probe: Probe) -> impl Fn(ColliderHandle, &Collider) -> bool {
    move |_, collider| {
        collider.collision_groups().memberships.bits() & probe.layers != 0
            && (probe.triggers || !collider.is_sensor())
            && index.is_other(collider, probe.except)
    }
}

/// A probe's pose, and its shape unless it is a point. `None` if its numbers are unusable.
fn checked(probe: &Probe) -> Option<(Pose, Option<SharedShape>)> {
    let length = |it: f32| it.is_finite().then(|| it.clamp(1e-4, MAX_DISTANCE));
    let shape = match probe.shape {
        ProbeShape::Point => None,
        ProbeShape::Sphere(radius) => Some(SharedShape::ball(length(radius)?)),
        ProbeShape::Capsule((radius, height)) => Some(capsule(length(radius)?, length(height)?)),
        ProbeShape::Cuboid(size) => {
            let [x, y, z] = size.abs().to_array().map(length);
            Some(cuboid(Vec3::new(x?, y?, z?)))
        }
    };
    let pose = Pose::from_parts(probe.position, unit(probe.rotation));
    (is_in_range(probe.position) && probe.rotation.is_finite()).then_some((pose, shape))
}
