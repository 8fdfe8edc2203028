//! Records what a hook does in edit mode, so that the editor can store the difference.

use std::collections::BTreeMap;

use tenon_schema::{Attribute, BuiltinId, Call, Entity, Slot, Space, Stamp, Transform, Value};

use super::{Faulted, Session};
use crate::World;

/// What a recorded call did to the hierarchy. The world shows how it all ended.
///
/// Use one for call after call: it keeps a copy of the transforms, and renews only what has moved.
#[derive(Debug, Default)]
pub struct CallJournal {
    /// The entities that it made, in order, each with the prefab that it is an instance of.
    pub spawned: Vec<(Entity, Option<String>)>,
    /// The roots of what it destroyed.
    pub destroyed: Vec<Entity>,
    /// The entities that it gave a parent, in order.
    pub reparented: Vec<Entity>,
    /// The entities that it renamed.
    pub renamed: Vec<Entity>,
    pub(super) builtins_before: BTreeMap<(Entity, usize), Option<Value>>,
    transforms_before: Vec<Transform>,
    /// The identity of the world that the transforms were copied from, and when.
    copied: Option<(u64, Stamp)>,
}

impl CallJournal {
    /// An empty journal for a call that starts at the moment `now`.
    fn renewed(self, world: &World, now: Stamp) -> Self {
        let (mut copy, transforms) = (self.transforms_before, world.space.transforms());
        copy.resize(transforms.len(), Transform::IDENTITY);
        match self.copied {
            Some((identity, since)) if identity == world.identity() => {
                for run in world.space.moved_since(since) {
                    copy[run.clone()].copy_from_slice(&transforms[run]);
                }
            }
            _ => copy.copy_from_slice(transforms),
        }
        Self {
            transforms_before: copy,
            copied: Some((world.identity(), now)),
            ..Self::default()
        }
    }

    /// Takes a new entity's transform as the one that changes are measured from.
    pub(super) fn note_start(&mut self, space: &Space, slot: Slot) {
        self.transforms_before
            .resize(space.transforms().len(), Transform::IDENTITY);
        self.transforms_before[slot as usize] = space.transforms()[slot as usize];
    }
}

/// A component that a recorded call changed, made or removed.
#[derive(Clone, Debug, PartialEq)]
pub struct RecordedChange {
    /// Its entity.
    pub entity: Entity,
    /// Its type's place in the catalog.
    pub position: usize,
    /// Its attributes before; `None` if the call made it.
    pub before: Option<Vec<Value>>,
    /// Its attributes after; `None` if the call removed it.
    pub after: Option<Vec<Value>>,
}

pub(super) fn fields(value: Option<Value>) -> Option<Vec<Value>> {
    let Value::Map(entries) = value? else {
        return None;
    };
    Some(entries.into_iter().map(|(_, value)| value).collect())
}

impl Session {
    /// Runs a hook whose every effect is to be stored. Call [`Session::settle`] afterwards.
    pub fn record(
        &mut self,
        entity: Entity,
        position: usize,
        call: Call,
        journal: &mut CallJournal,
    ) -> Faulted<Vec<RecordedChange>> {
        let since = self.world.space.stamp();
        self.context.journal = Some(std::mem::take(journal).renewed(&self.world, since));
        let recorded = self.record_attributes(entity, position, call);
        *journal = self.context.journal.take().expect("it was just set");
        let mut recorded = recorded?;
        let space = &self.world.space;
        for slot in space.moved_since(since).flatten() {
            let entity = space.entities()[slot];
            let (before, after) = (journal.transforms_before[slot], space.transforms()[slot]);
            if before != after && self.world.contains(entity) {
                recorded.push(RecordedChange {
                    entity,
                    position: BuiltinId::Transform.position(),
                    before: fields(Some(before.to_value())),
                    after: fields(Some(after.to_value())),
                });
            }
        }
        for ((entity, position), before) in std::mem::take(&mut journal.builtins_before) {
            if self.world.contains(entity) {
                recorded.push(RecordedChange {
                    entity,
                    position,
                    before: fields(before),
                    after: self.get(entity, position, false)?,
                });
            }
        }
        recorded.retain(|change| change.before != change.after);
        Ok(recorded)
    }

    /// Runs a hook, and returns what it did to plugins' instances. All else that it does is derived.
    /// Call [`Session::settle`] afterwards.
    pub fn record_attributes(
        &mut self,
        entity: Entity,
        position: usize,
        call: Call,
    ) -> Faulted<Vec<RecordedChange>> {
        let Some((guest_index, instance)) = self.instance(entity, position) else {
            return Ok(Vec::new());
        };
        let mut befores = BTreeMap::new();
        if entity != Entity::NONE {
            befores.insert((entity, position), self.get(entity, position, false)?);
        }
        // An instance that was replaced is reported twice, and the later report stands.
        for touched in self.with_guest(guest_index, |guest, scene| {
            guest.call(scene, instance, call, true)
        })? {
            if let Some(position) = self.guests[guest_index].position(touched.instance.type_index) {
                befores.insert((touched.instance.entity, position), touched.before);
            }
        }
        let mut recorded = Vec::new();
        for ((entity, position), before) in befores {
            let after = self.get(entity, position, false)?;
            if let (Some(before), Some(_)) = (&before, &after) {
                self.check_values(position, before.iter().enumerate())?;
            }
            if before != after && self.world.contains(entity) {
                recorded.push(RecordedChange {
                    entity,
                    position,
                    before,
                    after,
                });
            }
        }
        Ok(recorded)
    }

    /// Like [`Session::settle`], and says whether the hooks that ran, or those of an instance that
    /// has left, derived anything. A prebuilt guest may say nothing of those that left.
    pub fn settle_removals(&mut self) -> Faulted<bool> {
        let earlier = std::mem::take(&mut self.context.has_derived);
        let settled = self.settle().map(|()| self.context.has_derived);
        self.context.has_derived |= earlier;
        settled
    }

    /// Notes that a recorded change is not stored after all.
    pub fn note_derived(&mut self) {
        self.context.has_derived = true;
    }
}
