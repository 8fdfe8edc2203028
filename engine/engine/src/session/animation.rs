//! The time of each animator.

use tenon_schema::{Entity, Playback, Slot, Space};

use super::Session;
use super::host::WorldHost;

/// Where every animator has come to. Checkpoints copy it with the world.
#[derive(Clone, Default)]
pub(crate) struct Animations {}

impl Animations {
    pub(crate) fn forget(&mut self, _slot: Slot) {}

    /// The state that two runs must share, as names and exact values.
    pub(crate) fn facts(&self, _slot: Slot) -> Vec<(&'static str, String)> {
        Vec::new()
    }
}

impl Session {
    pub(super) fn advance_animations(&mut self, _dt: f32) {}
}

impl WorldHost<'_> {
    pub(super) fn playback_of(&mut self, _space: &Space, _entity: Entity) -> Option<Playback> {
        None
    }

    pub(super) fn rewind(&mut self, _entity: Entity) {}
}
