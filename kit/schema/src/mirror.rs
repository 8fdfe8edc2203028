//! Keeps a guest's copy of a [`Space`] up to date, with flat lists.

use std::ops::Range;

use crate::{Entity, Slot, Space, Transform};

/// What some slots hold, laid out as the WIT's `scene.changes`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Changes {
    /// For each slot: the slot, its entity, and its parent's slot with bits for doomed and disabled.
    pub links: Vec<u64>,
    /// For each run of transforms: its first slot and its length.
    pub runs: Vec<u32>,
    /// The runs' transforms.
    pub transforms: Vec<f32>,
}

const DOOMED: u64 = 1 << 32;
const DISABLED: u64 = 1 << 33;

impl Changes {
    /// Reads the entities and parents of the `relinked` slots, and the transforms of the `moved`.
    pub fn read(
        space: &Space,
        relinked: impl Iterator<Item = Range<usize>>,
        moved: impl Iterator<Item = Range<usize>>,
    ) -> Self {
        let mut changes = Self::default();
        for slot in relinked.flatten() {
            let doomed = DOOMED * u64::from(space.is_doomed(slot as Slot));
            let disabled = DISABLED * u64::from(space.is_disabled(slot as Slot));
            let parent = u64::from(space.parents()[slot]) | doomed | disabled;
            let entity = space.entities()[slot].0;
            changes.links.extend([slot as u64, entity, parent]);
        }
        for run in moved {
            changes.runs.extend([run.start as u32, run.len() as u32]);
            let floats = bytemuck::cast_slice(&space.transforms()[run]);
            changes.transforms.extend_from_slice(floats);
        }
        changes
    }

    /// The entities whose slots are listed.
    pub fn entities(&self) -> impl Iterator<Item = Entity> {
        let (links, _) = self.links.as_chunks();
        links.iter().map(|&[_, entity, _]| Entity(entity))
    }

    /// Writes what [`Changes::read`] read into a mirror.
    pub fn apply(&self, mirror: &mut Space) {
        for &[slot, entity, parent] in self.links.as_chunks().0 {
            mirror.link(slot as Slot, Entity(entity), parent as Slot);
            mirror.set_disabled(slot as Slot, parent & DISABLED != 0);
            if parent & DOOMED != 0 {
                mirror.doom(slot as Slot);
            }
        }
        let mut rest: &[Transform] = bytemuck::cast_slice(&self.transforms);
        for &[first, len] in self.runs.as_chunks().0 {
            let run;
            (run, rest) = rest.split_at(len as usize);
            let slots = first as usize..(first + len) as usize;
            mirror
                .transforms_mut(slots)
                .expect("a slot is linked before it moves")
                .copy_from_slice(run);
        }
    }
}
