//! One move of a capsule. Rapier's controller slides it; on the ground it goes up, across and down
//! again, since a capsule that grazes the floor catches on it and cannot mount a step.

use rapier3d::control::{CharacterCollision, CharacterLength, KinematicCharacterController};
use rapier3d::parry::query::ShapeCastOptions;
use rapier3d::prelude::{ColliderHandle, Pose, QueryPipeline, Ray, ShapeCastHit, SharedShape};
use tenon_schema::glam::Vec3;

use crate::input::CharacterSettings;
use crate::shapes::capsule;

pub(crate) struct Walker {
    controller: KinematicCharacterController,
    /// The capsule less its skin, which is the room that it keeps from everything.
    shape: SharedShape,
    skin: f32,
    radius: f32,
    half_height: f32,
    step_height: f32,
}

/// Where a move ended.
pub(crate) struct Stride {
    pub(crate) feet: Vec3,
    pub(crate) ground: Option<ColliderHandle>,
    pub(crate) bumps: Vec<CharacterCollision>,
}

/// What is below the feet.
struct Landing {
    collider: ColliderHandle,
    /// Metres down.
    drop: f32,
    /// The height of the point that the capsule meets.
    height: f32,
    /// Metres up for each one across, on a gentle face; zero on an edge.
    gradient: f32,
    can_stand: bool,
}

impl Walker {
    pub(crate) fn new(character: &CharacterSettings, scale: Vec3) -> Self {
        let (radius, height) = character.size(scale);
        let skin = radius / 15.0;
        Self {
            controller: KinematicCharacterController {
                offset: CharacterLength::Absolute(skin),
                max_slope_climb_angle: character.max_slope_radians,
                min_slope_slide_angle: character.max_slope_radians,
                snap_to_ground: None,
                ..KinematicCharacterController::default()
            },
            shape: capsule(radius - skin, height - 2.0 * skin),
            skin,
            radius,
            half_height: height / 2.0,
            step_height: character.step_height.min(height),
        }
    }

    pub(crate) fn pose(&self, feet: Vec3) -> Pose {
        Pose::from_translation(feet + Vec3::Y * self.half_height)
    }

    pub(crate) fn stride(&self, queries: &QueryPipeline<'_>, feet: Vec3, by: Vec3) -> Stride {
        // A long move goes in parts, so that it follows stairs and slopes.
        let parts = (by.with_y(0.0).length() / self.radius)
            .ceil()
            .clamp(1.0, 16.0);
        let mut whole = self.slide(queries, feet, Vec3::ZERO);
        for _ in 0..parts as u8 {
            let part = self.short_stride(queries, whole.feet, by / parts);
            (whole.feet, whole.ground) = (part.feet, part.ground);
            whole.bumps.extend(part.bumps);
        }
        whole
    }

    fn short_stride(&self, queries: &QueryPipeline<'_>, feet: Vec3, by: Vec3) -> Stride {
        if by.y > 0.0 {
            return self.slide(queries, feet, by);
        }
        let near = self.skin * 2.0;
        let Some(start) = self.landing(queries, feet, near).filter(|it| it.can_stand) else {
            return self.settle(queries, self.slide(queries, feet, by), near);
        };
        let across = by.with_y(0.0);
        let reach = self.step_height + near;
        let ceiling = self.sweep(queries, feet, Vec3::Y, reach + self.skin);
        let lift = ceiling.map_or(reach, |(_, hit)| (hit.time_of_impact - self.skin).max(0.0));
        let mut over = self.slide(queries, feet + Vec3::Y * lift, across);
        let highest = start.height.max(feet.y) + self.step_height + self.skin / 2.0;
        match self.landing(queries, over.feet, lift + reach) {
            Some(end)
                if end.can_stand && end.height <= highest + end.gradient * across.length() =>
            {
                over.feet.y -= end.drop;
                over.ground = Some(end.collider);
                over
            }
            // Too high or too steep, so it is a wall.
            Some(end) if over.feet.y - end.drop > feet.y => {
                self.settle(queries, self.slide(queries, feet, across), reach)
            }
            // The ground falls away.
            _ => {
                let fallen = self.slide(queries, over.feet, Vec3::Y * (by.y - lift));
                over.bumps.extend(fallen.bumps);
                over.feet = fallen.feet;
                self.settle(queries, over, near)
            }
        }
    }

    /// A move of nothing leaves whatever the capsule is inside.
    pub(crate) fn slide(&self, queries: &QueryPipeline<'_>, feet: Vec3, by: Vec3) -> Stride {
        let (mut bumps, pose) = (Vec::new(), self.pose(feet));
        let note = |bump| bumps.push(bump);
        let moved = (self.controller).move_shape(0.0, queries, &*self.shape, &pose, by, note);
        Stride {
            feet: feet + moved.translation,
            ground: None,
            bumps,
        }
    }

    fn settle(&self, queries: &QueryPipeline<'_>, mut stride: Stride, within: f32) -> Stride {
        let landing = self.landing(queries, stride.feet, within);
        if let Some(landing) = landing.filter(|it| it.can_stand) {
            stride.feet.y -= landing.drop;
            stride.ground = Some(landing.collider);
        }
        stride
    }

    fn sweep(
        &self,
        queries: &QueryPipeline<'_>,
        feet: Vec3,
        direction: Vec3,
        distance: f32,
    ) -> Option<(ColliderHandle, ShapeCastHit)> {
        let options = ShapeCastOptions {
            max_time_of_impact: distance,
            stop_at_penetration: false,
            ..ShapeCastOptions::default()
        };
        queries.cast_shape(&self.pose(feet), direction, &*self.shape, options)
    }

    fn landing(&self, queries: &QueryPipeline<'_>, feet: Vec3, within: f32) -> Option<Landing> {
        let (collider, hit) = self.sweep(queries, feet, Vec3::NEG_Y, within + self.skin)?;
        let is_gentle = |normal: Vec3| {
            normal.angle_between(Vec3::Y) <= self.controller.max_slope_climb_angle + 1e-3
        };
        // On an edge, the normal is the capsule's own, so look at the face just beyond.
        let beyond = hit.witness1 + (Vec3::Y * 2.0 - hit.normal1.with_y(0.0)) * self.skin;
        let ray = Ray::new(beyond, Vec3::NEG_Y);
        let face = queries.cast_ray_and_get_normal(&ray, self.skin * 4.0, true);
        let face = face.map(|(_, face)| face);
        let face = face.filter(|face| face.time_of_impact > 0.0 && is_gentle(face.normal));
        let floor = face.filter(|face| face.normal.dot(hit.normal1) > 0.99);
        // A sweep is out by millimetres on a wide floor, and a ray is exact.
        let exact = floor.map(|floor| {
            let above = feet + Vec3::Y * self.radius - ray.point_at(floor.time_of_impact);
            (above.dot(floor.normal) - self.radius) / floor.normal.y
        });
        let rough = hit.time_of_impact - self.skin;
        let exact = exact.filter(|exact| (exact - rough).abs() < self.skin);
        Some(Landing {
            collider,
            drop: exact.unwrap_or(rough),
            height: hit.witness1.y,
            gradient: floor.map_or(0.0, |it| it.normal.with_y(0.0).length() / it.normal.y),
            can_stand: face.is_some() || is_gentle(hit.normal1),
        })
    }
}
