//! The rapier world that a game steps.

use rapier3d::prelude::{
    ActiveCollisionTypes, ActiveEvents, CoefficientCombineRule, ColliderBuilder, ColliderHandle,
    PhysicsWorld, Pose, RigidBodyBuilder, RigidBodyHandle, RigidBodyType, SharedShape,
};
use tenon_schema::glam::Vec3;
use tenon_schema::{Entity, RigidBody, Signal, Slot};

use crate::contacts::{ContactEvents, Contacts};
use crate::crowding::{Crowding, known_pairs};
use crate::{PhysicsOverload, mass};

#[derive(Default)]
pub(crate) struct Dynamics {
    pub(crate) world: PhysicsWorld,
    contacts: Contacts,
    crowding: Crowding,
    /// Bodies whose mass or shapes have changed.
    unweighed: Vec<RigidBodyHandle>,
}

impl Clone for Dynamics {
    fn clone(&self) -> Self {
        let world = &self.world;
        Self {
            // The rest is scratch space, or what Tenon does not use.
            world: PhysicsWorld {
                gravity: world.gravity,
                integration_parameters: world.integration_parameters,
                islands: world.islands.clone(),
                broad_phase: world.broad_phase.clone(),
                narrow_phase: world.narrow_phase.clone(),
                bodies: world.bodies.clone(),
                colliders: world.colliders.clone(),
                impulse_joints: world.impulse_joints.clone(),
                multibody_joints: world.multibody_joints.clone(),
                ccd_solver: world.ccd_solver.clone(),
                ..PhysicsWorld::default()
            },
            contacts: self.contacts.clone(),
            crowding: self.crowding.clone(),
            unweighed: self.unweighed.clone(),
        }
    }
}

impl Dynamics {
    pub(crate) fn add_body(
        &mut self,
        slot: Slot,
        settings: &RigidBody,
        pose: Pose,
    ) -> RigidBodyHandle {
        let body = RigidBodyBuilder::new(body_type(settings)).user_data(slot.into());
        let handle = self.world.insert_body(body.pose(pose));
        self.configure(handle, settings, pose);
        handle
    }

    pub(crate) fn configure(&mut self, handle: RigidBodyHandle, settings: &RigidBody, pose: Pose) {
        let body = &mut self.world.bodies[handle];
        if body.body_type() != body_type(settings) {
            body.set_body_type(body_type(settings), true);
            body.set_position(pose, true);
        }
        body.set_gravity_scale(settings.gravity_scale, true);
        body.set_linear_damping(settings.linear_damping);
        body.set_angular_damping(settings.angular_damping);
        body.lock_rotations(settings.lock_rotation, true);
        if settings.lock_rotation {
            body.set_angvel(Vec3::ZERO, true);
        }
        body.enable_ccd(settings.continuous);
        body.wake_up(true);
        self.unweighed.push(handle);
    }

    pub(crate) fn move_body(&mut self, handle: RigidBodyHandle, pose: Pose, glides: bool) {
        let body = &mut self.world.bodies[handle];
        match glides {
            true => body.set_next_kinematic_position(pose),
            false => {
                body.set_position(pose, true);
                (body.colliders().iter()).for_each(|&it| self.crowding.note_placed(it));
            }
        }
    }

    /// Its colliders go with it.
    pub(crate) fn remove_body(&mut self, handle: RigidBodyHandle) {
        self.world.remove_body(handle);
    }

    pub(crate) fn add_collider(
        &mut self,
        mut collider: ColliderBuilder,
        body: Option<RigidBodyHandle>,
    ) -> ColliderHandle {
        if body.is_some_and(|body| self.world.bodies[body].is_dynamic()) {
            let pose = std::mem::take(&mut collider.position);
            collider.shape = mass::placed(&collider.shape, pose);
        }
        let meets = match collider.is_sensor {
            true => ActiveCollisionTypes::all() - ActiveCollisionTypes::FIXED_FIXED,
            false => ActiveCollisionTypes::default(),
        };
        let collider = collider
            .active_collision_types(meets)
            .active_events(ActiveEvents::COLLISION_EVENTS)
            // A rubber ball bounces on any floor.
            .restitution_combine_rule(CoefficientCombineRule::Max);
        self.unweighed.extend(body);
        let handle = self.world.insert_collider(collider, body);
        self.crowding.note_placed(handle);
        handle
    }

    pub(crate) fn move_collider(
        &mut self,
        handle: ColliderHandle,
        shape: &SharedShape,
        pose: Pose,
    ) {
        let collider = &mut self.world.colliders[handle];
        let body = collider.parent();
        match body.map(|body| self.world.bodies[body].is_dynamic()) {
            Some(true) => collider.set_shape(mass::placed(shape, pose)),
            Some(false) => collider.set_position_wrt_parent(pose),
            None => collider.set_position(pose),
        }
        self.unweighed.extend(body);
        self.crowding.note_placed(handle);
    }

    pub(crate) fn remove_collider(&mut self, handle: ColliderHandle) {
        let body = self.world.colliders.get(handle).and_then(|it| it.parent());
        self.unweighed.extend(body);
        self.world.remove_collider(handle);
    }

    /// Spreads each changed body's mass evenly through its solid shapes.
    pub(crate) fn weigh(&mut self, mass_at: impl Fn(Slot) -> f32) {
        self.unweighed.sort_by_key(|handle| handle.into_raw_parts());
        self.unweighed.dedup();
        let (bodies, colliders) = (&mut self.world.bodies, &self.world.colliders);
        for handle in self.unweighed.drain(..) {
            let Some(body) = bodies.get_mut(handle) else {
                continue;
            };
            let solids = body.colliders().iter().map(|&handle| &colliders[handle]);
            let shapes = solids
                .filter(|it| !it.is_sensor())
                .map(|it| it.shared_shape());
            let properties = match body.is_dynamic() {
                true => mass::spread(mass_at(body.user_data as Slot), shapes),
                false => Default::default(),
            };
            body.set_additional_mass_properties(properties, true);
            // Pushes need it before the next step.
            body.recompute_mass_properties_from_colliders(colliders);
        }
    }

    /// Returns how much work it was.
    pub(crate) fn step(
        &mut self,
        gravity: Vec3,
        dt: f32,
        signals: &mut Vec<(Entity, Signal)>,
    ) -> Result<usize, PhysicsOverload> {
        let world = &mut self.world;
        self.crowding.check(world)?;
        if std::mem::replace(&mut world.gravity, gravity) != gravity {
            world.wake_up_all(true);
        }
        world.integration_parameters.dt = dt;
        let events = ContactEvents::default();
        world.step_with_events(&(), &events);
        self.contacts.announce(events, signals);
        // Rapier stops and disables a body whose numbers have overflowed. It can go on from rest.
        for &handle in world.physics_pipeline.quarantine().bodies() {
            world.bodies[handle].set_enabled(true);
        }
        Ok(world.islands.num_active_bodies() + known_pairs(world) + world.impulse_joints.len())
    }
}

fn body_type(settings: &RigidBody) -> RigidBodyType {
    match settings.kinematic {
        true => RigidBodyType::KinematicPositionBased,
        false => RigidBodyType::Dynamic,
    }
}
