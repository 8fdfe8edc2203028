//! Doubly linked lists of slots, where adding and removing cost the same at any length.

use tenon_schema::Slot;

use crate::{NO_SLOT, some};

/// The links of any number of lists. A slot is in at most one of them.
///
/// The caller keeps each list's first slot, which is `Space::NO_SLOT` while the list is empty.
#[derive(Clone, Debug, Default)]
pub struct SlotLists {
    links: Vec<SlotLinks>,
}

#[derive(Clone, Copy, Debug)]
struct SlotLinks {
    /// For a list's first slot, its last.
    previous: Slot,
    next: Slot,
}

const UNLISTED: SlotLinks = SlotLinks {
    previous: NO_SLOT,
    next: NO_SLOT,
};

impl SlotLists {
    /// Adds an unlisted slot to the list that starts at `first`: just before `before`, or else last.
    #[inline]
    pub fn insert(&mut self, first: &mut Slot, slot: Slot, before: Option<Slot>) {
        if self.links.len() <= slot as usize {
            self.links.resize(slot as usize + 1, UNLISTED);
        }
        let next = before.unwrap_or(NO_SLOT);
        let previous = match self.links.get_mut(before.unwrap_or(*first) as usize) {
            Some(follower) => std::mem::replace(&mut follower.previous, slot),
            None => slot,
        };
        self.links[slot as usize] = SlotLinks { previous, next };
        match next == *first {
            true => *first = slot,
            false => self.links[previous as usize].next = slot,
        }
    }

    /// Takes a slot out of the list that starts at `first`.
    #[inline]
    pub fn remove(&mut self, first: &mut Slot, slot: Slot) {
        let SlotLinks { previous, next } =
            std::mem::replace(&mut self.links[slot as usize], UNLISTED);
        match slot == *first {
            true => *first = next,
            false => self.links[previous as usize].next = next,
        }
        if let Some(follower) = self.links.get_mut(some(next).unwrap_or(*first) as usize) {
            follower.previous = previous;
        }
    }

    /// The list that starts at `first`.
    #[inline]
    pub fn iter(&self, first: Slot) -> impl Iterator<Item = Slot> {
        std::iter::successors(some(first), |&slot| self.next(slot))
    }

    #[inline]
    pub(crate) fn contains(&self, slot: Slot) -> bool {
        (self.links.get(slot as usize)).is_some_and(|links| links.previous != NO_SLOT)
    }

    #[inline]
    pub(crate) fn next(&self, slot: Slot) -> Option<Slot> {
        some(self.links.get(slot as usize)?.next)
    }

    #[inline]
    pub(crate) fn previous(&self, slot: Slot) -> Option<Slot> {
        let previous = self.links.get(slot as usize)?.previous;
        self.next(previous).map(|_| previous)
    }
}
