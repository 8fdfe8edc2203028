//! Which instances each entity has.

use tenon_schema::{Slot, TypeIndex};

const END: u32 = u32::MAX;

/// A linked list for each slot, by rising type. A look-up costs by the entity's own instances,
/// however many types there are.
pub(crate) struct InstanceIndex {
    first: Vec<u32>,
    entries: Vec<IndexEntry>,
    /// The list of entries that are not in use.
    free: u32,
}

#[derive(Clone, Copy)]
struct IndexEntry {
    type_index: TypeIndex,
    row: u32,
    next: u32,
}

impl Default for InstanceIndex {
    fn default() -> Self {
        Self {
            first: Vec::new(),
            entries: Vec::new(),
            free: END,
        }
    }
}

impl InstanceIndex {
    /// The entry before where a type belongs in a slot's list, and the one that is there.
    #[inline(always)]
    fn seek(&self, slot: Slot, type_index: TypeIndex) -> (u32, u32) {
        let (mut before, mut at) = (END, self.first.get(slot as usize).map_or(END, |&it| it));
        while let Some(entry) = self.entries.get(at as usize)
            && entry.type_index < type_index
        {
            (before, at) = (at, entry.next);
        }
        (before, at)
    }

    /// The lowest type on a slot that is not below `lowest`, and its row.
    #[inline(always)]
    pub(crate) fn first_from(&self, slot: Slot, lowest: TypeIndex) -> Option<(TypeIndex, u32)> {
        let entry = self.entries.get(self.seek(slot, lowest).1 as usize)?;
        Some((entry.type_index, entry.row))
    }

    /// Each type on a slot, and its row.
    #[inline(always)]
    pub(crate) fn on(&self, slot: Slot) -> impl Iterator<Item = (TypeIndex, u32)> {
        let mut at = self.first.get(slot as usize).map_or(END, |&it| it);
        std::iter::from_fn(move || {
            let entry = self.entries.get(at as usize)?;
            at = entry.next;
            Some((entry.type_index, entry.row))
        })
    }

    /// Lists a row, in place of any other of its type on the slot.
    #[inline]
    pub(crate) fn insert(&mut self, slot: Slot, type_index: TypeIndex, row: u32) {
        let (before, next) = self.seek(slot, type_index);
        if let Some(entry) = self.entries.get_mut(next as usize)
            && entry.type_index == type_index
        {
            entry.row = row;
            return;
        }
        let entry = IndexEntry {
            type_index,
            row,
            next,
        };
        let mut at = self.free;
        match self.entries.get_mut(at as usize) {
            Some(unused) => self.free = std::mem::replace(unused, entry).next,
            None => {
                at = self.entries.len() as u32;
                self.entries.push(entry);
            }
        }
        if self.first.len() <= slot as usize {
            self.first.resize(slot as usize + 1, END);
        }
        *self.link_after(slot, before) = at;
    }

    /// Unlists a row, if it is listed.
    #[inline]
    pub(crate) fn remove(&mut self, slot: Slot, type_index: TypeIndex, row: u32) {
        let (before, at) = self.seek(slot, type_index);
        if let Some(entry) = self.entries.get_mut(at as usize)
            && (entry.type_index, entry.row) == (type_index, row)
        {
            let next = std::mem::replace(&mut entry.next, self.free);
            self.free = at;
            *self.link_after(slot, before) = next;
        }
    }

    #[inline(always)]
    fn link_after(&mut self, slot: Slot, before: u32) -> &mut u32 {
        match self.entries.get_mut(before as usize) {
            Some(entry) => &mut entry.next,
            None => &mut self.first[slot as usize],
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn it_agrees_with_an_ordered_map_and_reuses_its_entries() {
        let mut random = fastrand::Rng::with_seed(1);
        let (mut instance_index, mut model) = (InstanceIndex::default(), BTreeMap::new());
        for _ in 0..5000 {
            let (slot, type_index, row) = (random.u32(..5), random.u32(..6), random.u32(..2));
            if random.bool() {
                instance_index.insert(slot, type_index, row);
                model.insert((slot, type_index), row);
            } else {
                instance_index.remove(slot, type_index, row);
                model.retain(|key, listed| (*key, *listed) != ((slot, type_index), row));
            }
            let (slot, lowest) = (random.u32(..6), random.u32(..7));
            let expected = model.range((slot, lowest)..(slot + 1, 0)).next();
            let expected = expected.map(|(&(_, type_index), &row)| (type_index, row));
            assert_eq!(instance_index.first_from(slot, lowest), expected);
        }
        assert!(instance_index.entries.len() <= 30);
    }
}
