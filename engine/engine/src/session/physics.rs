//! Keeps physics in step with the world.

use tenon_schema::glam::Vec3;
use tenon_schema::{Entity, Hit, HostError, Motion, PhysicsHost, Probe, Push, Slot, Space, Walk};

use super::Session;
use super::host::WorldHost;

/// The simulation. Checkpoints copy it with the world.
#[derive(Clone, Default)]
pub(crate) struct Physics {}

impl Physics {
    /// The state that two runs must share, as names and exact values.
    pub(crate) fn facts(&self, _slot: Slot) -> Vec<(&'static str, String)> {
        Vec::new()
    }
}

impl Session {
    /// Takes in what has changed. With no change, this does nothing at all.
    pub(super) fn sync_physics(&mut self) {}

    /// Puts bodies back at their simulated poses.
    pub(super) fn before_fixed_update(&mut self) {}

    /// Simulates one fixed step, and queues its contacts as signals.
    pub(super) fn step_physics(&mut self) {}

    /// Shows bodies `fraction` of the way from their previous poses to their latest.
    pub(super) fn smooth_physics(&mut self, _fraction: f32) {}
}

impl PhysicsHost for WorldHost<'_> {
    fn push(&mut self, _: &Space, _: Entity, _: Push) -> Result<(), HostError> {
        Err(HostError::Refused("there is no physics yet".into()))
    }

    fn motion(&mut self, _: &Space, _: Entity) -> Motion {
        Motion::default()
    }

    fn walk(&mut self, _: &Space, _: Entity, _: Vec3, _: Vec3) -> Result<Walk, HostError> {
        Err(HostError::Refused("there is no physics yet".into()))
    }

    fn cast(&mut self, _: Probe, _: Vec3) -> Option<Hit> {
        None
    }

    fn overlap(&mut self, _: Probe) -> Vec<Entity> {
        Vec::new()
    }
}
