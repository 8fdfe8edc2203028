//! Where shapes are, for queries.
//!
//! Rapier's own tree learns of a change only in a step. This one catches up when a query needs it,
//! so it serves the editor too, and a game that asks nothing pays nothing.

use rapier3d::parry::partitioning::{Bvh, BvhWorkspace};
use rapier3d::parry::query::DefaultQueryDispatcher;
use rapier3d::prelude::{
    Collider, ColliderHandle, ColliderSet, Pose, QueryFilter, QueryPipeline, RigidBodySet,
};
use tenon_schema::{Entity, FastSet, Slot};

use crate::Physics;
use crate::contacts::ColliderEntities;
use crate::input::CharacterSettings;
use crate::mirror::SlotList;

/// Metres that a shape can move before the tree has to change.
const MARGIN: f32 = 0.05;

#[derive(Clone, Default)]
pub(crate) struct QueryIndex {
    /// None has a parent. Removed ones stay in their places, to be overwritten.
    pub(crate) colliders: ColliderSet,
    /// Each collider's slot, by its handle's index.
    slots: Vec<Slot>,
    free: Vec<ColliderHandle>,
    no_bodies: RigidBodySet,
    tree: Bvh,
    workspace: BvhWorkspace,
    /// Nodes whose shapes have changed, and bodies that have moved.
    pub(crate) stale: SlotList,
    /// Characters that have walked during this call into a guest.
    pub(crate) walkers: SlotList,
    /// Entities that were destroyed during it.
    pub(crate) destroyed: FastSet<Entity>,
}

pub(crate) type ColliderFilter<'a> = &'a dyn Fn(ColliderHandle, &Collider) -> bool;

fn leaf(handle: ColliderHandle) -> u32 {
    handle.into_raw_parts().0
}

impl QueryIndex {
    pub(crate) fn end_call(&mut self) {
        // Code may have put a character elsewhere than its walk ended.
        for &slot in self.walkers.slots() {
            self.stale.add(slot);
        }
        self.walkers.clear();
        self.destroyed.clear();
    }

    pub(crate) fn remove(&mut self, handle: ColliderHandle) {
        self.tree.remove(leaf(handle));
        let nothing = rapier3d::geometry::SharedShape::ball(0.0);
        self.colliders[handle].set_shape(nothing);
        self.free.push(handle);
    }

    fn add(&mut self, slot: Slot, collider: Collider) -> ColliderHandle {
        let Some(handle) = self.free.pop() else {
            self.slots.push(slot);
            return self.colliders.insert(collider);
        };
        self.colliders[handle].copy_from(&collider);
        self.slots[leaf(handle) as usize] = slot;
        handle
    }

    /// With `in_bulk`, the tree needs a refit afterwards.
    pub(crate) fn place(&mut self, handle: ColliderHandle, pose: Pose, in_bulk: bool) {
        let collider = &mut self.colliders[handle];
        collider.set_position(pose);
        let (bounds, tree) = (collider.compute_aabb(), &mut self.tree);
        match in_bulk {
            true => tree.insert_or_update_partially(bounds, leaf(handle), MARGIN),
            false => tree.reinsert_or_update_with_change_detection(bounds, leaf(handle), MARGIN),
        };
    }

    pub(crate) fn slot(&self, handle: ColliderHandle) -> Slot {
        self.slots[leaf(handle) as usize]
    }

    pub(crate) fn entity(&self, handle: ColliderHandle) -> Entity {
        ColliderEntities::from(&self.colliders[handle]).entity
    }

    /// Whether a collider is still there, and is neither `except`'s nor a part of its body.
    pub(crate) fn is_other(&self, collider: &Collider, except: Entity) -> bool {
        let side = ColliderEntities::from(collider);
        side.entity != except && side.body != except && !self.destroyed.contains(&side.entity)
    }

    /// Whether a collider stops the character on `entity`.
    pub(crate) fn blocks(
        &self,
        collider: &Collider,
        entity: Entity,
        character: &CharacterSettings,
    ) -> bool {
        !collider.is_sensor()
            && collider.collision_groups().test(character.groups)
            && self.is_other(collider, entity)
    }

    pub(crate) fn queries<'a>(&'a self, filter: ColliderFilter<'a>) -> QueryPipeline<'a> {
        QueryPipeline {
            dispatcher: &DefaultQueryDispatcher,
            bvh: &self.tree,
            bodies: &self.no_bodies,
            colliders: &self.colliders,
            filter: QueryFilter {
                predicate: Some(filter),
                ..QueryFilter::default()
            },
        }
    }
}

impl Physics {
    /// Hides entities from queries until the next sync. The list may only grow until then.
    pub fn hide(&mut self, destroyed: &[Entity]) {
        let known = self.index.destroyed.len();
        self.index.destroyed.extend(destroyed.iter().skip(known));
    }

    pub(crate) fn update_index(&mut self) {
        let index = &mut self.index;
        let mut stack = index.stale.slots().to_vec();
        index.stale.clear();
        let in_bulk = stack.len() > 16 + index.tree.leaf_count() as usize / 8;
        while let Some(slot) = stack.pop() {
            let Some(node) = self.mirror.get(slot) else {
                continue;
            };
            // Shapes below it may be on the same body.
            let shares_body = |&child: &Slot| self.mirror[child].owner == node.owner;
            if node.owner.is_some() {
                let start = stack.len();
                stack.extend(self.mirror.hierarchy.children(slot).filter(shares_body));
                // The order decides ties between hits, so it goes by slot and not by history.
                stack[start..].sort_unstable();
            }
            let (entity, body_pose) = (node.entity, self.mirror.in_world(node, Pose::IDENTITY));
            for part in self.mirror[slot].parts.iter_mut().flatten() {
                if part.indexed.is_none() {
                    let collider = part.collider(entity, &mut self.shapes, &mut self.problems);
                    part.indexed = collider.map(|collider| index.add(slot, collider.build()));
                }
                if let Some(handle) = part.indexed {
                    index.place(handle, body_pose * part.pose, in_bulk);
                }
            }
        }
        if in_bulk {
            index.tree.optimize_incremental(&mut index.workspace);
            index.tree.refit(&mut index.workspace);
        }
    }
}
