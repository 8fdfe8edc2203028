//! Entities' names, and finding entities by them.

use std::sync::Arc;

use tenon_schema::{FastMap, Slot};

use super::chain::{Chain, Ends};

#[derive(Clone, Default)]
pub(super) struct Names {
    by_slot: Vec<Arc<str>>,
    namesakes: Chain,
    by_name: FastMap<Arc<str>, Ends>,
}

impl Names {
    pub(super) fn of(&self, slot: Slot) -> &Arc<str> {
        &self.by_slot[slot as usize]
    }

    /// The slots called `name`, in the order that they got it.
    pub(super) fn slots(&self, name: &str) -> impl Iterator<Item = Slot> + use<'_> {
        self.namesakes
            .iter(self.by_name.get(name).copied().unwrap_or_default())
    }

    /// Names a slot that is new, or has been unlisted.
    pub(super) fn give(&mut self, slot: Slot, name: &str) {
        let name = match self.by_name.get_mut(name) {
            Some(ends) => {
                let shared = self.by_slot[ends.last() as usize].clone();
                self.namesakes.insert(ends, slot, None);
                shared
            }
            None => {
                let name = Arc::<str>::from(name);
                self.namesakes
                    .insert(self.by_name.entry(name.clone()).or_default(), slot, None);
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
        let ends = self
            .by_name
            .get_mut(name)
            .expect("every live entity is listed under its name");
        self.namesakes.remove(ends, slot);
        if ends.is_empty() {
            self.by_name.remove(name);
        }
    }
}
