//! The entity tree, with the lists of children that a `Space` does not keep.

use tenon_schema::{Entity, Occupants, Slot, Space};

const NONE: Slot = Space::NO_SLOT;

#[derive(Default)]
pub(crate) struct Links {
    links: Vec<Link>,
    occupants: Occupants,
}

#[derive(Clone, Copy)]
struct Link {
    parent: Slot,
    first_child: Slot,
    next: Slot,
    previous: Slot,
}

impl Links {
    pub(crate) fn grow(&mut self, len: usize) {
        let free = Link {
            parent: NONE,
            first_child: NONE,
            next: NONE,
            previous: NONE,
        };
        self.links.resize(len.max(self.links.len()), free);
    }

    pub(crate) fn slot(&self, entity: Entity) -> Option<Slot> {
        self.occupants.slot(entity)
    }

    pub(crate) fn entity(&self, slot: Slot) -> Entity {
        self.occupants
            .entities()
            .get(slot as usize)
            .copied()
            .unwrap_or_default()
    }

    pub(crate) fn parent(&self, slot: Slot) -> Option<Slot> {
        Some(self.links[slot as usize].parent).filter(|&parent| parent != NONE)
    }

    #[inline]
    pub(crate) fn has_children(&self, slot: Slot) -> bool {
        self.links[slot as usize].first_child != NONE
    }

    /// The parent, its parent, and so on.
    pub(crate) fn ancestors(&self, slot: Slot) -> impl Iterator<Item = Slot> {
        std::iter::successors(self.parent(slot), |&slot| self.parent(slot))
    }

    /// The slot after `slot` in a walk of `root`'s subtree that takes parents first.
    pub(crate) fn after(&self, mut slot: Slot, root: Slot) -> Option<Slot> {
        if self.has_children(slot) {
            return Some(self.links[slot as usize].first_child);
        }
        while slot != root {
            let link = &self.links[slot as usize];
            if link.next != NONE {
                return Some(link.next);
            }
            slot = link.parent;
        }
        None
    }

    /// `root` and all below it.
    pub(crate) fn subtree(&self, root: Slot) -> impl Iterator<Item = Slot> {
        std::iter::successors(Some(root), move |&slot| self.after(slot, root))
    }

    /// Says who is in `slot` and under whom. Returns whether that is news.
    pub(crate) fn set(&mut self, slot: Slot, entity: Entity, parent: Slot) -> bool {
        let old = self.links[slot as usize];
        let before = self.occupants.put(slot, entity);
        if old.parent != parent {
            if let Some(next) = self.links.get_mut(old.next as usize) {
                next.previous = old.previous;
            }
            if let Some(previous) = self.links.get_mut(old.previous as usize) {
                previous.next = old.next;
            } else if let Some(old_parent) = self.links.get_mut(old.parent as usize) {
                old_parent.first_child = old.next;
            }
            let first_child = self
                .links
                .get_mut(parent as usize)
                .map(|parent| &mut parent.first_child);
            let next = first_child.map_or(NONE, |first| std::mem::replace(first, slot));
            if let Some(next) = self.links.get_mut(next as usize) {
                next.previous = slot;
            }
            self.links[slot as usize] = Link {
                parent,
                next,
                previous: NONE,
                ..old
            };
        }
        (before, old.parent) != (entity, parent)
    }
}
