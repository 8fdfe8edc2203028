//! Where entities are: the part of a world that guests read and write directly.

use std::cell::Cell;
use std::ops::Range;

use glam::Affine3A;

use crate::{Entity, SlotIndex, Transform};

/// An entity's index in a [`Space`]. It is reused after the entity is gone.
pub type Slot = u32;

/// A moment in a [`Space`]'s life, for asking what has changed since. The default is before all.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Stamp(u64);

/// When each chunk of slots last changed.
#[derive(Clone, Debug, Default)]
pub struct Stamps {
    chunks: Vec<Stamp>,
    /// The latest stamp of each group of chunks, so that one change is found without reading all.
    groups: Vec<Stamp>,
}

impl Stamps {
    /// How many neighbouring slots share a stamp.
    pub const CHUNK: usize = 32;
    const GROUP: usize = 64;

    /// Notes that `slot` changed at `now`.
    #[inline]
    pub fn touch(&mut self, slot: Slot, now: Stamp) {
        let chunk = slot as usize / Self::CHUNK;
        match self.chunks.get_mut(chunk) {
            Some(stamp) => (*stamp, self.groups[chunk / Self::GROUP]) = (now, now),
            None => self.grow_to(chunk, now),
        }
    }

    #[cold]
    fn grow_to(&mut self, chunk: usize, now: Stamp) {
        let first = self.chunks.len();
        self.chunks.resize(chunk + 1, now);
        self.groups.resize(chunk / Self::GROUP + 1, now);
        self.touch_chunks(first..chunk + 1, now);
    }

    fn touch_chunks(&mut self, chunks: Range<usize>, now: Stamp) {
        self.groups[chunks.start / Self::GROUP..chunks.end.div_ceil(Self::GROUP)].fill(now);
        self.chunks[chunks].fill(now);
    }

    /// The runs of slots below `len` that may have changed after `since`, in order.
    pub fn since(&self, since: Stamp, len: usize) -> impl Iterator<Item = Range<usize>> {
        let mut next = 0;
        let is_new = move |stamp: &Stamp| *stamp > since;
        std::iter::from_fn(move || {
            while !is_new(self.chunks.get(next)?) {
                let group = next / Self::GROUP;
                let skipped = self.groups[group..].iter().position(is_new)?;
                next = ((group + skipped) * Self::GROUP).max(next + 1);
            }
            let start = next;
            next += self.chunks[start..]
                .iter()
                .take_while(|stamp| is_new(stamp))
                .count();
            Some((start * Self::CHUNK).min(len)..(next * Self::CHUNK).min(len))
        })
    }
}

/// The id, parent and transform of every entity, by slot.
///
/// The host owns one. A native guest borrows it; a wasm guest keeps a mirror, and only changed
/// runs cross. Only the host changes which entities there are and who their parents are.
#[derive(Clone, Debug)]
pub struct Space {
    occupants: SlotIndex,
    parents: Vec<Slot>,
    transforms: Vec<Transform>,
    doomed: Vec<bool>,
    /// Empty until something is disabled, and never longer than the rest.
    disabled: Vec<bool>,
    moved: Stamps,
    relinked: Stamps,
    now: Cell<Stamp>,
}

impl Default for Space {
    fn default() -> Self {
        Self {
            occupants: SlotIndex::default(),
            parents: Vec::new(),
            transforms: Vec::new(),
            doomed: Vec::new(),
            disabled: Vec::new(),
            moved: Stamps::default(),
            relinked: Stamps::default(),
            now: Cell::new(Stamp(1)),
        }
    }
}

impl Space {
    /// The parent of a root, and the slot of no entity.
    pub const NO_SLOT: Slot = Slot::MAX;

    /// The entity in each slot; [`Entity::NONE`] in a free one.
    #[inline]
    pub fn entities(&self) -> &[Entity] {
        self.occupants.entities()
    }

    /// The slot of each slot's parent, or [`Space::NO_SLOT`].
    #[inline]
    pub fn parents(&self) -> &[Slot] {
        &self.parents
    }

    /// Each slot's transform, relative to its parent.
    #[inline]
    pub fn transforms(&self) -> &[Transform] {
        &self.transforms
    }

    /// The slot of `entity`, also while it is doomed.
    #[inline]
    pub fn slot(&self, entity: Entity) -> Option<Slot> {
        self.occupants.slot(entity)
    }

    /// The slot of `entity`, unless it is doomed.
    #[inline]
    pub fn live_slot(&self, entity: Entity) -> Option<Slot> {
        self.slot(entity)
            .filter(|&slot| !self.doomed[slot as usize])
    }

    /// A slot's transform, if it has no parent.
    #[inline(always)]
    pub fn root_transform(&self, slot: Slot) -> Option<&Transform> {
        match self.parents.get(slot as usize) {
            // SAFETY: there are as many transforms as parents. Loops over neighbours run this.
            Some(&Self::NO_SLOT) => Some(unsafe { self.transforms.get_unchecked(slot as usize) }),
            _ => None,
        }
    }

    /// Starts to bring a slot's transform into the processor's cache.
    #[inline(always)]
    pub fn fetch_transform(&self, slot: Slot) {
        let Some(transform) = self.transforms.get(slot as usize) else {
            return;
        };
        // The translation and the rotation may be in different cache lines.
        for end in [
            &raw const transform.translation.x,
            &raw const transform.rotation.w,
        ] {
            // SAFETY: every x86-64 has the instruction, and the address is of a live number.
            unsafe {
                #[cfg(target_arch = "x86_64")]
                std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(end.cast());
                #[cfg(not(target_arch = "x86_64"))]
                end.read_volatile();
            }
        }
    }

    /// One transform to change.
    #[inline]
    pub fn transform_mut(&mut self, slot: Slot) -> &mut Transform {
        let transform = &mut self.transforms[slot as usize];
        let (chunk, now) = (slot as usize / Stamps::CHUNK, self.now.get());
        // SAFETY: `link` stamps every slot that it adds, and stamps are never removed, so a slot
        // that has a transform has a chunk and a group. This runs for every instance in every frame.
        unsafe {
            *self.moved.chunks.get_unchecked_mut(chunk) = now;
            *self.moved.groups.get_unchecked_mut(chunk / Stamps::GROUP) = now;
        }
        transform
    }

    /// A run of transforms to change, if all its slots exist.
    pub fn transforms_mut(&mut self, slots: Range<usize>) -> Option<&mut [Transform]> {
        let transforms = self.transforms.get_mut(slots.clone())?;
        let chunks = slots.start / Stamps::CHUNK..slots.end.div_ceil(Stamps::CHUNK);
        self.moved.touch_chunks(chunks, self.now.get());
        Some(transforms)
    }

    /// The matrix from a slot's own space to the world's; the identity for [`Space::NO_SLOT`].
    pub fn world_from_local(&self, mut slot: Slot) -> Affine3A {
        let mut matrix = None;
        while let Some(transform) = self.transforms.get(slot as usize) {
            let own = transform.to_affine();
            matrix = Some(matrix.map_or(own, |below| own * below));
            slot = self.parents[slot as usize];
        }
        matrix.unwrap_or(Affine3A::IDENTITY)
    }

    /// Puts `entity` into `slot` under `parent`. A new entity starts at the identity, and
    /// [`Entity::NONE`] frees the slot.
    pub fn link(&mut self, slot: Slot, entity: Entity, parent: Slot) {
        let index = slot as usize;
        // Unchecked access needs a stamp for each transform and a transform for each parent, also
        // if growing one of them panics.
        self.moved.touch(slot, self.now.get());
        if index >= self.parents.len() {
            self.transforms.resize(index + 1, Transform::IDENTITY);
            self.parents.resize(index + 1, Self::NO_SLOT);
            self.doomed.resize(index + 1, false);
        }
        if self.occupants.put(slot, entity) != entity {
            self.transforms[index] = Transform::IDENTITY;
            self.set_disabled(slot, false);
        }
        self.doomed[index] = false;
        self.parents[index] = parent;
        self.relinked.touch(slot, self.now.get());
    }

    /// Marks a slot's entity as destroyed. It stays readable, for its last hooks.
    #[inline]
    pub fn doom(&mut self, slot: Slot) {
        self.doomed[slot as usize] = true;
        self.relinked.touch(slot, self.now.get());
    }

    /// Whether a slot's entity is destroyed but not yet gone.
    #[inline]
    pub fn is_doomed(&self, slot: Slot) -> bool {
        self.doomed[slot as usize]
    }

    /// Notes whether a slot has the [`Disabled`](crate::Disabled) component.
    #[inline]
    pub fn set_disabled(&mut self, slot: Slot, disabled: bool) {
        if self.is_disabled(slot) != disabled {
            self.disabled.resize(self.parents.len(), false);
            self.disabled[slot as usize] = disabled;
            self.relinked.touch(slot, self.now.get());
        }
    }

    /// Whether a slot itself is disabled.
    #[inline]
    pub fn is_disabled(&self, slot: Slot) -> bool {
        matches!(self.disabled.get(slot as usize), Some(true))
    }

    /// Whether neither a slot nor any of its ancestors is disabled.
    #[inline]
    pub fn is_enabled(&self, slot: Slot) -> bool {
        self.disabled.is_empty() || !self.has_disabled_lineage(slot)
    }

    #[inline(never)]
    fn has_disabled_lineage(&self, mut slot: Slot) -> bool {
        while let Some(&parent) = self.parents.get(slot as usize) {
            if self.is_disabled(slot) {
                return true;
            }
            slot = parent;
        }
        false
    }

    /// The stamp that changes get now.
    pub fn now(&self) -> Stamp {
        self.now.get()
    }

    /// Ends the present moment and returns it: all that changes from here on comes after it.
    pub fn stamp(&self) -> Stamp {
        self.now.replace(Stamp(self.now.get().0 + 1))
    }

    /// The runs of slots whose transform, parent or entity may have changed after `since`.
    pub fn moved_since(&self, since: Stamp) -> impl Iterator<Item = Range<usize>> {
        self.moved.since(since, self.parents.len())
    }

    /// The runs of slots whose parent or entity may have changed after `since`.
    pub fn relinked_since(&self, since: Stamp) -> impl Iterator<Item = Range<usize>> {
        self.relinked.since(since, self.parents.len())
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;

    #[test]
    fn only_changed_chunks_are_reported() {
        let mut space = Space::default();
        (0..10_000).for_each(|slot| space.link(slot, Entity(u64::from(slot) + 1), Space::NO_SLOT));
        let seen = space.stamp();
        assert_eq!(space.moved_since(seen).count(), 0);
        for slot in [3, 40, 4096, 9999] {
            space.transform_mut(slot).translation = Vec3::X;
        }
        let moved: Vec<_> = space.moved_since(seen).collect();
        assert_eq!(moved, [0..64, 4096..4128, 9984..10_000]);
        assert_eq!(space.relinked_since(seen).count(), 0);
    }
}
