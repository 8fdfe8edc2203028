//! Pushes wait for the next sync, when a body that the same hook made or moved is in its place.

use std::collections::BTreeMap;

use tenon_schema::glam::Vec3;
use tenon_schema::{Entity, HostError, Motion, Push, RigidBody, Slot};

use crate::Physics;
use crate::input::safe_body;
use crate::scaled_pose::MAX_DISTANCE;

/// Metres a second, which is rapier's own limit, and radians a second.
const MAX_SPEED: f32 = 400.0;
const MAX_SPIN: f32 = 1000.0;

pub(crate) type Pushes = BTreeMap<(Slot, Entity), PushSum>;

/// The sum of the pushes on one body.
#[derive(Clone, Default)]
pub(crate) struct PushSum {
    force: Vec3,
    torque: Vec3,
    velocity: Option<Vec3>,
    spin: Option<Vec3>,
    /// Since `velocity` was set.
    impulse: Vec3,
    /// Since `spin` was set.
    point_impulses: Option<PointImpulses>,
}

/// Impulses at points, as one impulse at the first point and a moment about it.
#[derive(Clone)]
struct PointImpulses {
    point: Vec3,
    impulse: Vec3,
    moment: Vec3,
}

/// Keeps squares and quotients finite.
fn bounded(vector: Vec3, limit: f32) -> Vec3 {
    vector / (vector.abs().max_element() / limit).max(1.0)
}

impl PushSum {
    pub(crate) fn add(&mut self, push: Push) {
        let limited = |vector| bounded(vector, 1e12);
        let add = |sum: &mut Vec3, more| *sum = limited(*sum + limited(more));
        match push {
            Push::Force(force) => add(&mut self.force, force),
            Push::Torque(torque) => add(&mut self.torque, torque),
            Push::Impulse(impulse) => add(&mut self.impulse, impulse),
            Push::ImpulseAt((impulse, point)) => {
                let point = bounded(point, MAX_DISTANCE);
                let point_impulses = self.point_impulses.get_or_insert(PointImpulses {
                    point,
                    impulse: Vec3::ZERO,
                    moment: Vec3::ZERO,
                });
                let moment = (point - point_impulses.point).cross(limited(impulse));
                add(&mut point_impulses.moment, moment);
                add(&mut point_impulses.impulse, impulse);
                add(&mut self.impulse, impulse);
            }
            Push::Velocity(velocity) => {
                (self.velocity, self.impulse) = (Some(limited(velocity)), Vec3::ZERO);
            }
            Push::Spin(spin) => (self.spin, self.point_impulses) = (Some(limited(spin)), None),
        }
    }

    fn motion(&self, mass: f32, body: Option<&rapier3d::dynamics::RigidBody>) -> Motion {
        let before = body.map(motion_of).unwrap_or_default();
        let turned = body.zip(self.point_impulses.as_ref()).map(|(body, sum)| {
            let arm = sum.point - body.center_of_mass();
            let moment = bounded(sum.moment + arm.cross(sum.impulse), 1e12);
            (body.mass_properties().effective_world_inv_inertia).mul_vec(moment)
        });
        let velocity = self.velocity.unwrap_or(before.velocity) + self.impulse / mass;
        let spin = self.spin.unwrap_or(before.spin) + turned.unwrap_or_default();
        Motion {
            velocity: velocity.clamp_length_max(MAX_SPEED),
            spin: bounded(spin, MAX_SPIN),
        }
    }
}

pub(crate) fn motion_of(body: &rapier3d::dynamics::RigidBody) -> Motion {
    // A kinematic body shares in the overflow of one that it touches, until its next step.
    let [velocity, spin] =
        [body.linvel(), body.angvel()].map(|it| if it.is_finite() { it } else { Vec3::ZERO });
    Motion { velocity, spin }
}

impl Physics {
    /// Pushes the body in a slot. Only one that physics moves feels it.
    pub fn push(&mut self, slot: Slot, entity: Entity, push: Push) -> Result<(), HostError> {
        let is_finite = match push {
            Push::ImpulseAt((impulse, point)) => impulse.is_finite() && point.is_finite(),
            Push::Force(vector)
            | Push::Torque(vector)
            | Push::Impulse(vector)
            | Push::Velocity(vector)
            | Push::Spin(vector) => vector.is_finite(),
        };
        if !is_finite {
            let text = format!("a push needs finite numbers, not {push:?}");
            return Err(HostError::Refused(text));
        }
        self.pushes.entry((slot, entity)).or_default().add(push);
        Ok(())
    }

    /// How an entity moves, with the pushes so far. `settings` is its component as it is now.
    pub fn motion(&self, slot: Slot, entity: Entity, settings: Option<&RigidBody>) -> Motion {
        let node = self.mirror.of(slot, entity);
        let body = node.and_then(|_| self.simulated(slot));
        match (self.pushes.get(&(slot, entity)), settings) {
            (Some(pushed), Some(settings)) if !settings.kinematic => {
                pushed.motion(safe_body(settings).mass, body)
            }
            _ => body.map(motion_of).unwrap_or_default(),
        }
    }

    pub(crate) fn apply_pushes(&mut self) {
        for ((slot, entity), pushed) in std::mem::take(&mut self.pushes) {
            if let Some(body) = self.mirror.of(slot, entity).and_then(|it| it.body.as_ref())
                && let Some((dynamics, handle)) = self.dynamics.as_mut().zip(body.handle)
                && !body.settings.kinematic
            {
                let simulated = &mut dynamics.world.bodies[handle];
                let motion = pushed.motion(body.settings.mass, Some(simulated));
                simulated.set_linvel(motion.velocity, true);
                simulated.set_angvel(motion.spin, true);
                if (pushed.force, pushed.torque) != (Vec3::ZERO, Vec3::ZERO) {
                    simulated.add_force(pushed.force, true);
                    simulated.add_torque(pushed.torque, true);
                    self.forced.add(slot);
                }
            }
        }
    }

    /// Forces and torques last one step.
    pub(crate) fn end_forces(&mut self) {
        for &slot in self.forced.slots() {
            let node = self.mirror.get(slot);
            let handle = node.and_then(|it| it.body.as_ref()?.handle);
            if let Some((dynamics, handle)) = self.dynamics.as_mut().zip(handle) {
                let body = &mut dynamics.world.bodies[handle];
                body.reset_forces(false);
                body.reset_torques(false);
            }
        }
        self.forced.clear();
    }
}
