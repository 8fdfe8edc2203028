//! Notes when and where particles start, and keeps the clock that effects run on.
//!
//! No plugin can read any of it. It is in the world so that a checkpoint has the same picture.

mod emission;

use std::sync::Arc;

use tenon_schema::{FastMap, Particles, Slot};

pub use self::emission::{Emission, ParticleBatch};
use super::Feature;
use crate::session::Faulted;
use crate::{OptionalBuiltin, Session, World};

#[derive(Clone, Default)]
pub(super) struct Emitters {
    seconds: f64,
    emissions: FastMap<Slot, Arc<Emission>>,
}

impl Feature for Emitters {
    fn after_update(session: &mut Session, dt: f32, _events: &[usize]) -> Faulted<()> {
        session.world.advance_effects(dt);
        Ok(())
    }

    fn free_slot(&mut self, slot: Slot) {
        self.emissions.remove(&slot);
    }
}

impl World {
    /// The seconds of play that shaders and particles have had.
    pub fn effect_seconds(&self) -> f64 {
        self.store.features.particles.seconds
    }

    /// The particles that a slot's entity has sent out.
    pub fn emission(&self, slot: Slot) -> Option<&Arc<Emission>> {
        self.store.features.particles.emissions.get(&slot)
    }

    /// Lets `dt` seconds pass for shaders and particles. A session does so in each frame.
    pub fn advance_effects(&mut self, dt: f32) {
        let (space, store) = (&self.space, &mut self.store);
        let Emitters { seconds, emissions } = &mut store.features.particles;
        *seconds += f64::from(dt);
        let (all, mut served) = (Particles::column(&store.builtins), Vec::new());
        emissions.retain(|slot, _| all.contains_key(slot) && space.is_enabled(*slot));
        for (&slot, particles) in all {
            let entity = space.entities()[slot as usize];
            if space.is_enabled(slot) {
                let emission = emissions
                    .entry(slot)
                    .or_insert_with(|| Emission::new(entity).into());
                Arc::make_mut(emission).advance(particles, space.world_from_local(slot), dt.into());
            }
            if particles.requested > 0 {
                served.push((
                    entity,
                    Particles {
                        requested: 0,
                        ..particles.clone()
                    },
                ));
            }
        }
        for (entity, particles) in served {
            self.set_builtin(entity, &mut Some(particles));
        }
    }
}
