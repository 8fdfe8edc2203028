//! Which entity is in which slot, in both directions.

use std::hash::Hasher;

use hashbrown::HashTable;

use crate::id_map::IdHasher;
use crate::{Entity, Slot};

/// The entity in each slot, and the slot of each entity.
#[derive(Clone, Debug, Default)]
pub struct SlotIndex {
    entities: Vec<Entity>,
    /// By the hash of each one's entity. Leaving the ids out makes this a third of a map's size.
    slots: HashTable<Slot>,
}

#[inline(always)]
fn hash(entity: Entity) -> u64 {
    let mut hasher = IdHasher::default();
    hasher.write_u64(entity.0);
    hasher.finish()
}

impl SlotIndex {
    /// The entity in each slot; [`Entity::NONE`] in a free one.
    #[inline]
    pub fn entities(&self) -> &[Entity] {
        &self.entities
    }

    /// The slot of `entity`.
    // Inlined, it would be compiled again with the author's code on every save.
    #[inline(never)]
    pub fn slot(&self, entity: Entity) -> Option<Slot> {
        let holds_it = |&slot: &Slot| self.entities[slot as usize] == entity;
        self.slots.find(hash(entity), holds_it).copied()
    }

    /// Puts `entity` into `slot`, or frees that with [`Entity::NONE`]. Returns the earlier entity.
    ///
    /// A copy that follows a world may hear of an entity's new slot before it hears of its old one.
    pub fn put(&mut self, slot: Slot, entity: Entity) -> Entity {
        let Self { entities, slots } = self;
        if entities.len() <= slot as usize {
            entities.resize(slot as usize + 1, Entity::NONE);
        }
        let before = entities[slot as usize];
        if before == entity {
            return before;
        }
        if before != Entity::NONE
            && let Ok(entry) = slots.find_entry(hash(before), |&listed| listed == slot)
        {
            entry.remove();
        }
        entities[slot as usize] = entity;
        if entity != Entity::NONE {
            let at = |&slot: &Slot| entities[slot as usize];
            slots
                .entry(hash(entity), |it| at(it) == entity, |it| hash(at(it)))
                .insert(slot);
        }
        before
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn entities_that_change_slots_are_still_found() {
        let mut occupants = SlotIndex::default();
        for shift in 0..3 {
            let entity_in = |slot: Slot| Entity(u64::from((slot + shift * 7) % 1000) + 1);
            (0..1000).for_each(|slot| _ = occupants.put(slot, entity_in(slot)));
            assert!((0..1000).all(|slot| occupants.slot(entity_in(slot)) == Some(slot)));
        }
        let gone = occupants.put(5, Entity::NONE);
        assert_eq!(occupants.slot(gone), None);
        assert_eq!(occupants.slot(Entity::NONE), None);
        assert_eq!(occupants.slots.len(), 999);
    }
}
