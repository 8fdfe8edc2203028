//! Physics: `RigidBody`, `Collider`, `CharacterController` and `Joint`, simulated by [`tenon_physics`].

use std::sync::Arc;

use tenon_assets::AssetFiles;
pub(super) use tenon_physics::Physics;
use tenon_physics::{PhysicsInput, RapierWorld, joint_outline};
use tenon_schema::glam::Vec3;
use tenon_schema::{
    Builtin, CharacterController, Collider, Entity, Hit, HostError, Joint, Level, Marker, Mesh,
    Mode, Motion, PhysicsHost, Probe, Push, RigidBody, Slot, Space, Walk,
};

use super::model_node::ModelNodes;
use super::{Fact, Feature};
use crate::player::UpdateKind;
use crate::session::{Faulted, WorldHost, engine_fault};
use crate::world::live_slot;
use crate::{FIXED_DT, OptionalBuiltin, Session, World};

/// A body or a shape, in rapier and in the tree for queries.
const BODY_BYTES: u64 = 2048;
const MAX_JOINT_OUTLINES: usize = 1000;

impl Feature for Physics {
    fn sync_with_world(session: &mut Session) {
        // A collider can ride on a node.
        ModelNodes::sync_with_world(session);
        let (store, root) = (&mut session.world.store, &session.context.content.root);
        let files = || -> Arc<dyn AssetFiles> { Arc::new(root.clone()) };
        store.features.physics.sync(&PhysicsInput {
            is_playing: session.context.settings.mode == Mode::Play,
            space: &session.world.space,
            restyled: &store.restyled,
            bodies: RigidBody::column(&store.builtins),
            colliders: Collider::column(&store.builtins),
            characters: CharacterController::column(&store.builtins),
            meshes: Mesh::column(&store.builtins),
            geometry: &store.geometry,
            files: &files,
        });
        note_problems(session);
    }

    fn before_fixed_update(session: &mut Session) {
        let (physics, space) = synced(session);
        physics.begin_step(space);
        let World { space, store, .. } = &mut session.world;
        (store.features.physics).make_new_joints(space, Joint::column(&store.builtins));
    }

    /// Simulates one step, and queues its contacts as signals.
    fn after_fixed_update(session: &mut Session) -> Faulted<usize> {
        Self::sync_with_world(session);
        let (world, context) = (&mut session.world, &mut session.context);
        let (gravity, signals) = (context.status.gravity, &mut context.signals);
        let (physics, joints) = (
            &mut world.store.features.physics,
            Joint::column(&world.store.builtins),
        );
        let work = (physics.follow_joints(&world.space, joints))
            .and_then(|()| physics.step(&mut world.space, gravity, FIXED_DT, signals));
        work.map_err(|overload| {
            let named = |entity| Some((entity, world.name(entity)?.to_owned()));
            let entity = overload.entity().and_then(named);
            engine_fault("The physics step", entity, overload)
        })
    }

    fn before_update(session: &mut Session, _dt: f32, step_fraction: f32) -> Faulted<()> {
        let (physics, space) = synced(session);
        physics.smooth(space, step_fraction);
        Ok(())
    }

    fn after_update(session: &mut Session, _dt: f32, _events: &[usize]) -> Faulted<()> {
        let (physics, space) = synced(session);
        physics.carry_riders(space);
        Ok(())
    }

    /// A body of the next scene can have the id and the slot of one that has gone.
    fn end_scene(&mut self) {
        *self = Self::default();
    }

    fn facts(&self, slot: Slot, facts: &mut Vec<Fact>) {
        facts.extend(self.body_facts(slot));
    }

    fn component_bytes(type_name: &str) -> Option<u64> {
        match type_name {
            RigidBody::NAME | Collider::NAME | Joint::NAME => Some(BODY_BYTES),
            CharacterController::NAME => Some(2 * BODY_BYTES),
            _ => None,
        }
    }
}

fn synced(session: &mut Session) -> (&mut Physics, &mut Space) {
    Physics::sync_with_world(session);
    let World { space, store, .. } = &mut session.world;
    (&mut store.features.physics, space)
}

fn note_problems(session: &mut Session) {
    for (entity, text) in session.world.store.features.physics.take_problems() {
        session.context.note(Level::Warning, text, Some(entity));
    }
}

impl Session {
    /// Lines in world space, for the colliders and characters at and below some entities, and for
    /// their joints.
    pub fn collider_outlines(&mut self, entities: &[Entity]) -> Vec<Marker> {
        self.refresh_model_nodes();
        let (physics, space) = synced(self);
        let slots = entities.iter().filter_map(|&entity| space.slot(entity));
        let mut lines = physics.outlines(space, slots);
        let joints = Joint::column(&self.world.store.builtins);
        let slots = entities
            .iter()
            .filter_map(|&entity| self.world.space.slot(entity));
        for (slot, joint) in slots
            .filter_map(|it| Some((it, joints.get(&it)?)))
            .take(MAX_JOINT_OUTLINES)
        {
            lines.extend(joint_outline(&self.world.space, slot, joint));
        }
        note_problems(self);
        lines
    }

    /// A copy of rapier's world, as the baseline of a benchmark.
    #[doc(hidden)]
    pub fn rapier_world(&mut self) -> RapierWorld {
        synced(self).0.rapier_world()
    }
}

impl WorldHost<'_> {
    /// Physics, without what has been destroyed during this call.
    fn queries(&mut self) -> &mut Physics {
        self.store.features.physics.hide(&self.store.doomed);
        &mut self.store.features.physics
    }

    fn lacks(&self, space: &Space, entity: Entity, component: &str) -> HostError {
        let name = self.store.name(space, entity).map_or("", |name| name);
        HostError::Refused(format!("\"{name}\" has no {component}"))
    }
}

impl PhysicsHost for WorldHost<'_> {
    fn push(&mut self, space: &Space, entity: Entity, push: Push) -> Result<(), HostError> {
        let slot = live_slot(space, entity)?;
        if !RigidBody::column(&self.store.builtins).contains_key(&slot) {
            return Err(self.lacks(space, entity, "RigidBody"));
        }
        self.store.features.physics.push(slot, entity, push)
    }

    fn motion(&mut self, space: &Space, entity: Entity) -> Motion {
        space.slot(entity).map_or_else(Motion::default, |slot| {
            let settings = RigidBody::column(&self.store.builtins).get(&slot);
            self.store.features.physics.motion(slot, entity, settings)
        })
    }

    fn walk(
        &mut self,
        space: &Space,
        entity: Entity,
        from: Vec3,
        by: Vec3,
    ) -> Result<Walk, HostError> {
        let slot = live_slot(space, entity)?;
        let settings = CharacterController::column(&self.store.builtins).get(&slot);
        let Some(settings) = settings.cloned() else {
            return Err(self.lacks(space, entity, "CharacterController"));
        };
        let dt = match self.context.update_kind {
            Some(UpdateKind::Frame) => self.context.status.real_dt * self.context.status.time_scale,
            _ => FIXED_DT,
        };
        self.queries().walk((slot, entity), &settings, from, by, dt)
    }

    fn layer(&mut self, name: &str) -> Result<u8, HostError> {
        let found = self
            .context
            .content
            .game
            .layers
            .iter()
            .position(|it| it == name);
        found.map(|layer| layer as u8).ok_or_else(|| HostError::NotFound(format!(
            "there is no layer `{name}`; add it to `layers` under [workspace.metadata.tenon.game] in Cargo.toml"
        )))
    }

    fn cast(&mut self, probe: Probe, by: Vec3) -> Option<Hit> {
        self.queries().cast(probe, by)
    }

    fn overlap(&mut self, probe: Probe) -> Vec<Entity> {
        self.queries().overlap(probe)
    }
}
