//! The volumes of the buses that sounds go through.

use std::collections::BTreeMap;

use tenon_schema::HostError;

use super::{Fact, Feature};
use crate::World;
use crate::world::EntityStore;

const MAX_BUSES: usize = 256;
const MAX_NAME_BYTES: usize = 64;

/// Those that have been set.
#[derive(Clone, Default)]
pub(super) struct SoundBuses(BTreeMap<String, f32>);

impl Feature for SoundBuses {
    fn shared_facts(&self, facts: &mut Vec<Fact>) {
        facts.extend((!self.0.is_empty()).then(|| ("bus volumes", format!("{:?}", self.0))));
    }
}

pub(crate) fn check_bus_name(bus: &str) -> Result<(), HostError> {
    let refusal =
        || HostError::Refused(format!("the name of a bus has 1 to {MAX_NAME_BYTES} bytes"));
    (1..=MAX_NAME_BYTES)
        .contains(&bus.len())
        .then_some(())
        .ok_or_else(refusal)
}

impl EntityStore {
    pub(crate) fn bus_volume(&self, bus: &str) -> f32 {
        self.features.speaker.0.get(bus).copied().unwrap_or(1.0)
    }

    pub(crate) fn set_bus_volume(&mut self, bus: &str, volume: f32) -> Result<(), HostError> {
        let buses = &mut self.features.speaker.0;
        if buses.len() == MAX_BUSES && !buses.contains_key(bus) {
            return Err(HostError::Refused(format!(
                "a game has at most {MAX_BUSES} buses"
            )));
        }
        buses.insert(bus.into(), volume);
        Ok(())
    }
}

impl World {
    /// What multiplies the volume of a bus's sounds.
    pub fn bus_volume(&self, bus: &str) -> f32 {
        self.store.bus_volume(bus)
    }

    /// Sets that.
    pub fn set_bus_volume(&mut self, bus: &str, volume: f32) -> Result<(), HostError> {
        self.store.set_bus_volume(bus, volume)
    }
}
