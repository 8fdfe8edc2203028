//! Makes rapier's joints agree with the `Joint` components, once before each step.

use std::collections::BTreeMap;
use std::mem::discriminant;

use rapier3d::dynamics::{
    GenericJoint, ImpulseJointHandle, JointAxesMask, JointAxis, RigidBodyBuilder, RigidBodyHandle,
    SpringJoint,
};
use rapier3d::math::Pose;
use rapier3d::pipeline::PhysicsWorld;
use tenon_schema::glam::{Quat, Vec2, Vec3};
use tenon_schema::{Entity, FastMap, Hinge, Joint, JointKind, Slider, Slot, Space, Spring};

use crate::input::{safe, safe_vector};
use crate::mirror::PhysicsMirror;
use crate::scaled_pose::{MAX_DISTANCE, ScaledPose, is_in_range};
use crate::{Physics, PhysicsOverload};

pub(crate) const MAX_JOINTS: usize = 50_000;
/// How hard a motor makes for its speed. It is the limit on its force that holds it back.
const MOTOR_GAIN: f32 = 1e4;

#[derive(Clone, Default)]
pub(crate) struct Joints {
    by_slot: BTreeMap<Slot, JointState>,
    /// What joints to the world are held to. It is made when the first needs it.
    ground: Option<RigidBodyHandle>,
}

#[derive(Clone)]
struct JointState {
    entity: Entity,
    /// Kept while a body is disabled, so that a door that was left open still knows where shut is.
    rest: Option<RestPose>,
    simulated: Option<(ImpulseJointHandle, Joint, [RigidBodyHandle; 2])>,
}

/// How things stood when a joint was made. Each pair has the other side first.
#[derive(Clone)]
struct RestPose {
    /// The joint's `other`, and the entities of the two bodies. The world is none.
    between: [Entity; 3],
    /// The joint's entity, in each body's space.
    poses: [Pose; 2],
    scale: Vec3,
    /// The other entity's origin, in its body's space.
    far_end: Option<Vec3>,
}

/// One side of a joint.
#[derive(Clone, Copy)]
enum Side {
    World,
    Body(Slot, RigidBodyHandle),
}

impl Physics {
    /// Makes the joints that are new as a step begins, before its code moves their bodies.
    pub fn make_new_joints(&mut self, space: &Space, components: &FastMap<Slot, Joint>) {
        if components.len() > self.joints.by_slot.len() {
            // The step itself reports an overload.
            let _ = self.follow_joints(space, components);
        }
    }

    /// Call it just before [`step`](Self::step), after the last [`sync`](Self::sync).
    pub fn follow_joints(
        &mut self,
        space: &Space,
        components: &FastMap<Slot, Joint>,
    ) -> Result<(), PhysicsOverload> {
        if components.len() > MAX_JOINTS {
            return Err(PhysicsOverload::TooManyJoints);
        }
        if components.is_empty() && self.joints.by_slot.is_empty() {
            return Ok(());
        }
        let world = &mut self.dynamics.get_or_insert_default().world;
        let Joints { by_slot, ground } = &mut self.joints;
        by_slot.retain(|&slot, state| {
            let stays =
                components.contains_key(&slot) && space.entities()[slot as usize] == state.entity;
            if !stays {
                state.stop(world);
            }
            stays
        });
        if by_slot.len() < components.len() {
            for &slot in components.keys() {
                let entity = space.entities()[slot as usize];
                by_slot.entry(slot).or_insert(JointState {
                    entity,
                    rest: None,
                    simulated: None,
                });
            }
        }
        // Rapier's results depend on this order, so it goes by slot.
        for (&slot, state) in by_slot {
            let joint = &components[&slot];
            let sides = sides(&self.mirror, space, slot, joint).unwrap_or_else(|problem| {
                self.problems
                    .push((state.entity, format!("A joint holds nothing: {problem}.")));
                None
            });
            let Some(sides) = sides else {
                state.stop(world);
                continue;
            };
            let handles = sides.map(|side| match side {
                Side::World => {
                    *ground.get_or_insert_with(|| world.insert_body(RigidBodyBuilder::fixed()))
                }
                Side::Body(_, handle) => handle,
            });
            if state
                .simulated
                .as_ref()
                .is_none_or(|(_, old, bodies)| old != joint || *bodies != handles)
            {
                let rest = RestPose::now(space, slot, joint, sides);
                state.rest = state
                    .rest
                    .take()
                    .filter(|old| old.between == rest.between)
                    .or(Some(rest));
                state.simulate(world, joint, handles);
            }
        }
        Ok(())
    }
}

/// `None` while either side is disabled or gone.
fn sides(
    mirror: &PhysicsMirror,
    space: &Space,
    slot: Slot,
    joint: &Joint,
) -> Result<Option<[Side; 2]>, &'static str> {
    let side_of = |slot: Slot| {
        let parent =
            |&slot: &Slot| Some(space.parents()[slot as usize]).filter(|&it| it != Space::NO_SLOT);
        let node = std::iter::successors(Some(slot), parent).find_map(|it| mirror.get(it));
        let body =
            node.and_then(|node| Some(Side::Body(node.owner?, mirror.owner_of(node)?.handle?)));
        let is_active = space.is_enabled(slot) && node.is_none_or(|node| node.is_active);
        is_active.then_some(body.unwrap_or(Side::World))
    };
    let other = match joint.other.id().some() {
        Some(other) => space.live_slot(other).and_then(side_of),
        None => Some(Side::World),
    };
    match (other, side_of(slot)) {
        (_, Some(Side::World)) => Err("there is no RigidBody at or above its entity"),
        (Some(Side::Body(a, _)), Some(Side::Body(b, _))) if a == b => {
            Err("both its sides are on one body")
        }
        (other, own) => Ok(other.zip(own).map(Into::into)),
    }
}

impl RestPose {
    fn now(space: &Space, slot: Slot, joint: &Joint, sides: [Side; 2]) -> Self {
        let slots = sides.map(|side| match side {
            Side::World => None,
            Side::Body(slot, _) => Some(slot),
        });
        let [a, b] =
            slots.map(|slot| slot.map_or(Entity::NONE, |it| space.entities()[it as usize]));
        let (bodies, own) = (
            slots.map(|it| ScaledPose::in_space(space, it).pose),
            ScaledPose::in_space(space, Some(slot)),
        );
        let other = space
            .slot(joint.other.id())
            .map(|it| ScaledPose::in_space(space, Some(it)).pose);
        Self {
            between: [joint.other.id(), a, b],
            poses: bodies.map(|body| body.inv_mul(&own.pose)),
            scale: own.scale,
            far_end: other.map(|other| bodies[0].inv_mul(&other).translation),
        }
    }

    /// `None` if a place is out of range.
    fn joint(&self, settings: &Joint) -> Option<GenericJoint> {
        let anchor = Pose::from_translation(safe_vector(settings.anchor, 0.0) * self.scale);
        let mut frames = self.poses.map(|pose| pose * anchor);
        // Rapier's joints turn about, and slide along, their X axes.
        let mut aim = |axis: Vec3| {
            let axis = (safe_vector(axis, 0.0) * self.scale.signum()).normalize_or(Vec3::Y);
            frames
                .iter_mut()
                .for_each(|it| it.rotation *= GenericJoint::complete_ang_frame(axis));
        };
        let mut joint = match settings.kind {
            JointKind::Fixed => GenericJoint::new(JointAxesMask::LOCKED_FIXED_AXES),
            JointKind::Ball => GenericJoint::new(JointAxesMask::LOCKED_SPHERICAL_AXES),
            JointKind::Hinge(Hinge {
                axis,
                limits,
                motor_speed,
                motor_torque,
            }) => {
                aim(axis);
                // Rapier takes the platform's sine of the middle of the range, so that is turned to 0.
                let limits = limits.map(|it| ordered(it).map(f32::to_radians));
                let middle = limits.map_or(0.0, |[least, most]| (least + most) / 2.0);
                frames[0].rotation *= Quat::from_rotation_x(middle);
                let limits =
                    limits.map(|[least, most]| [(least - most) / 2.0, (most - least) / 2.0]);
                let motor = (motor_speed.to_radians(), motor_torque);
                along_axis(
                    JointAxesMask::LOCKED_REVOLUTE_AXES,
                    JointAxis::AngX,
                    limits,
                    motor,
                )
            }
            JointKind::Slider(Slider {
                axis,
                limits,
                motor_speed,
                motor_force,
            }) => {
                aim(axis);
                let (limits, motor) = (limits.map(ordered), (motor_speed, motor_force));
                along_axis(
                    JointAxesMask::LOCKED_PRISMATIC_AXES,
                    JointAxis::LinX,
                    limits,
                    motor,
                )
            }
            JointKind::Spring(Spring {
                length,
                stiffness,
                damping,
            }) => {
                let near_end = frames[0].translation;
                frames[0].translation = self.far_end.unwrap_or(near_end);
                let at_start = near_end.distance(frames[0].translation);
                let length = safe(length.unwrap_or(at_start), at_start, 0.0, MAX_DISTANCE);
                SpringJoint::new(
                    length,
                    safe(stiffness, 0.0, 0.0, 1e9),
                    safe(damping, 0.0, 0.0, 1e9),
                )
                .data
            }
        };
        joint
            .set_local_frame1(frames[0])
            .set_local_frame2(frames[1])
            .set_contacts_enabled(settings.collides);
        frames
            .iter()
            .all(|it| is_in_range(it.translation))
            .then_some(joint)
    }
}

fn ordered(limits: Vec2) -> [f32; 2] {
    let [a, b] = limits
        .to_array()
        .map(|it| safe(it, 0.0, -MAX_DISTANCE, MAX_DISTANCE));
    if a <= b { [a, b] } else { [b, a] }
}

fn along_axis(
    locked: JointAxesMask,
    free: JointAxis,
    limits: Option<[f32; 2]>,
    (speed, force): (f32, f32),
) -> GenericJoint {
    let mut joint = GenericJoint::new(locked);
    if let Some(limits) = limits {
        joint.set_limits(free, limits);
    }
    if force > 0.0 {
        (joint.set_motor_velocity(free, safe(speed, 0.0, -1e3, 1e3), MOTOR_GAIN))
            .set_motor_max_force(free, safe(force, 0.0, 0.0, 1e12));
    }
    joint
}

impl JointState {
    fn stop(&mut self, world: &mut PhysicsWorld) {
        // A body takes its joints with it, which makes this handle stale and harmless.
        if let Some((handle, ..)) = self.simulated.take() {
            world.remove_impulse_joint(handle);
        }
    }

    fn simulate(
        &mut self,
        world: &mut PhysicsWorld,
        settings: &Joint,
        bodies: [RigidBodyHandle; 2],
    ) {
        let Some(joint) = self.rest.as_ref().and_then(|rest| rest.joint(settings)) else {
            return self.stop(world);
        };
        // Code may set a motor in every frame, so such a change is made in place.
        let is_alike = |old: &Joint| {
            old.collides == settings.collides
                && discriminant(&old.kind) == discriminant(&settings.kind)
        };
        if let Some((handle, old, held)) = &mut self.simulated
            && *held == bodies
            && is_alike(old)
            && let Some(simulated) = world.impulse_joints.get_mut(*handle, true)
        {
            (simulated.data, *old) = (joint, settings.clone());
            return;
        }
        self.stop(world);
        let handle = world.insert_impulse_joint(bodies[0], bodies[1], joint);
        self.simulated = Some((handle, settings.clone(), bodies));
    }
}
