//! Entities' names, and finding entities by them.

use std::sync::Arc;

use tenon_hierarchy::SlotLists;
use tenon_schema::{FastMap, Slot, Space};

#[derive(Clone, Default)]
pub(super) struct EntityNames {
    by_slot: Vec<Arc<str>>,
    /// For each name, the slots that have it.
    lists: SlotLists,
    first_by_name: FastMap<Arc<str>, Slot>,
}

impl EntityNames {
    pub(super) fn of(&self, slot: Slot) -> &Arc<str> {
        &self.by_slot[slot as usize]
    }

    /// The slots called `name`, in the order that they got it.
    pub(super) fn slots(&self, name: &str) -> impl Iterator<Item = Slot> + use<'_> {
        let first = self.first_by_name.get(name).copied();
        self.lists.iter(first.unwrap_or(Space::NO_SLOT))
    }

    /// Names a slot that is new, or has been unlisted.
    pub(super) fn give(&mut self, slot: Slot, name: &str) {
        let name = match self.first_by_name.get_mut(name) {
            Some(first) => {
                let shared = self.by_slot[*first as usize].clone();
                self.lists.insert(first, slot, None);
                shared
            }
            None => {
                let name = Arc::<str>::from(name);
                let entry = self.first_by_name.entry(name.clone());
                let first = entry.or_insert(Space::NO_SLOT);
                self.lists.insert(first, slot, None);
                name
            }
        };
        match self.by_slot.get_mut(slot as usize) {
            Some(old) => *old = name,
            None => self.by_slot.push(name),
        }
    }

    /// Keeps a slot from being found. Its name can still be read.
    pub(super) fn unlist(&mut self, slot: Slot) {
        let name = &self.by_slot[slot as usize];
        let first = self.first_by_name.get_mut(name);
        let first = first.expect("every live entity is listed under its name");
        self.lists.remove(first, slot);
        if *first == Space::NO_SLOT {
            self.first_by_name.remove(name);
        }
    }
}
