//! Refuses a step in which too many colliders overlap, before rapier spends anything on them.
//!
//! A step's time and memory go with the pairs of colliders whose boxes overlap, and `n` colliders
//! at one spot make `n² / 2`. To count them all would cost a good part of a step, so each step looks
//! at a sample of what has moved, and counts in full only when that looks bad. Nothing here reads a
//! clock, so every run decides alike.

use rapier3d::parry::bounding_volume::BoundingVolume;
use rapier3d::parry::partitioning::{Bvh, BvhBuildStrategy};
use rapier3d::parry::query::DefaultQueryDispatcher;
use rapier3d::prelude::{
    Aabb, Collider, ColliderHandle, PhysicsWorld, Pose, QueryFilter, RigidBodyType,
};

use crate::PhysicsOverload;
use crate::contacts::ColliderEntities;
use crate::mirror::SlotList;

/// The pairs that any scene may have, the further ones for each collider, and the most in all. A
/// tight stack of boxes has 13 for each.
const BASE_PAIRS: u64 = 100_000;
const PAIRS_PER_COLLIDER: u64 = 16;
const MAX_PAIRS: u64 = 500_000;

/// Costs, in units of an overlap that rapier finds and drops, as it does between two pieces of scenery.
const PAIR_COST: u64 = 100;
const TRIANGLE_COST: u64 = 25;

/// Metres around each box, near what rapier adds.
const MARGIN: f32 = 0.04;
/// At least one in this many of the colliders that have moved is looked at.
const MAX_STRIDE: usize = 32;

/// What has changed since the last step.
#[derive(Clone, Default)]
pub(crate) struct Crowding {
    /// The indices of the colliders that code has added or put elsewhere. Rapier's tree has yet to
    /// learn of them.
    placed: SlotList,
    steps: u32,
}

impl Crowding {
    pub(crate) fn note_placed(&mut self, collider: ColliderHandle) {
        self.placed.add(collider.into_raw_parts().0);
    }

    /// Whether the next step is within its budget.
    pub(crate) fn check(&mut self, world: &PhysicsWorld) -> Result<(), PhysicsOverload> {
        let allowed = BASE_PAIRS + PAIRS_PER_COLLIDER * world.colliders.len() as u64;
        let max_pairs = allowed.min(MAX_PAIRS);
        if known_pairs(world) as u64 > max_pairs || self.looks_crowded(world, max_pairs * PAIR_COST)
        {
            count_in_full(world, max_pairs)?;
        }
        self.placed.clear();
        self.steps = self.steps.wrapping_add(1);
        Ok(())
    }

    /// A pair of two colliders that have moved counts twice, which leaves room for a sample's error.
    fn looks_crowded(&self, world: &PhysicsWorld, budget: u64) -> bool {
        let placed_stride = stride(self.placed.slots().len(), 256);
        let placed: Vec<_> = (self.placed.slots().iter())
            .filter(|&&index| self.is_sampled(index, placed_stride))
            .filter_map(|&index| world.colliders.get_unknown_gen(index))
            .map(|(collider, _)| LocatedCollider::new(world, collider))
            .collect();
        let placed_tree = tree_of(&placed);
        let among_placed = placed.iter().flat_map(|own| {
            let others = placed_tree.intersect_aabb(&own.bounds);
            others.map(|other| own.cost_with(&placed[other as usize]) * placed_stride.pow(2))
        });

        let awake_stride = stride(world.islands.num_active_bodies(), 8);
        let awake: Vec<_> = (world.islands.active_bodies())
            .filter_map(|body| world.bodies.get(body))
            .flat_map(|body| body.colliders())
            .filter(|handle| self.is_sampled(handle.into_raw_parts().0, awake_stride))
            .map(|&handle| LocatedCollider::new(world, &world.colliders[handle]))
            .collect();
        let known_tree = (world.broad_phase)
            .as_query_pipeline(
                &DefaultQueryDispatcher,
                &world.bodies,
                &world.colliders,
                QueryFilter::default(),
            )
            .bvh;
        let samples = (placed.iter().map(|own| (own, placed_stride)))
            .chain(awake.iter().map(|own| (own, awake_stride)));
        let with_known = samples.flat_map(|(own, stride)| {
            (known_tree.intersect_aabb(&own.bounds))
                .filter_map(|index| world.colliders.get_unknown_gen(index))
                .map(move |(other, _)| own.cost_with(&LocatedCollider::new(world, other)) * stride)
        });

        let mut total = 0;
        among_placed.chain(with_known).any(|cost| {
            total += cost;
            total > budget
        })
    }

    /// Each index has its turn once in `stride` steps, in an order that no pattern of spawning shares.
    fn is_sampled(&self, index: u32, stride: u64) -> bool {
        let turn = (index.wrapping_mul(0x9e37_79b9) >> 16).wrapping_add(self.steps);
        u64::from(turn) & (stride - 1) == 0
    }
}

/// The power of two that leaves a sample of at least `wanted` out of `count`.
fn stride(count: usize, wanted: usize) -> u64 {
    1 << (count / wanted).clamp(1, MAX_STRIDE).ilog2()
}

/// The pairs that rapier kept after its last step.
pub(crate) fn known_pairs(world: &PhysicsWorld) -> usize {
    let phase = &world.narrow_phase;
    phase.contact_graph().raw_graph().raw_edges().len()
        + phase.intersection_graph().raw_graph().raw_edges().len()
}

/// Stops at the limit, and blames the collider that had cost most by then.
fn count_in_full(world: &PhysicsWorld, max_pairs: u64) -> Result<(), PhysicsOverload> {
    let colliders = world.colliders.iter();
    let all: Vec<_> = colliders
        .map(|(_, it)| LocatedCollider::new(world, it))
        .collect();
    let tree = tree_of(&all);
    let (mut total, mut worst) = (0, (0, 0));
    for (index, own) in all.iter().enumerate() {
        let earlier = (tree.intersect_aabb(&own.bounds)).filter(|&other| (other as usize) < index);
        let cost: u64 = earlier.map(|it| own.cost_with(&all[it as usize])).sum();
        (total, worst) = (total + cost, worst.max((cost, index)));
        if total > max_pairs * PAIR_COST {
            let worst = &all[worst.1];
            return Err(PhysicsOverload::Crowded {
                entity: ColliderEntities::from(worst.collider).entity,
                near: worst.pose.translation,
                max_pairs,
            });
        }
    }
    Ok(())
}

fn tree_of(colliders: &[LocatedCollider<'_>]) -> Bvh {
    let leaves = colliders.iter().map(|it| it.bounds).enumerate();
    Bvh::from_iter(BvhBuildStrategy::Binned, leaves)
}

/// A collider, where the next step will find it.
struct LocatedCollider<'a> {
    collider: &'a Collider,
    body_type: RigidBodyType,
    pose: Pose,
    bounds: Aabb,
}

impl<'a> LocatedCollider<'a> {
    fn new(world: &PhysicsWorld, collider: &'a Collider) -> Self {
        let body = collider.parent().map(|body| &world.bodies[body]);
        let pose = match body.zip(collider.position_wrt_parent()) {
            Some((body, on_body)) => *body.position() * *on_body,
            None => *collider.position(),
        };
        Self {
            collider,
            body_type: body.map_or(RigidBodyType::Fixed, |body| body.body_type()),
            pose,
            bounds: collider.shape().compute_aabb(&pose).loosened(MARGIN),
        }
    }

    /// What a step spends on two colliders whose boxes overlap.
    fn cost_with(&self, other: &Self) -> u64 {
        let (first, second) = (self.collider, other.collider);
        let can_meet = first.parent() != second.parent()
            && first.collision_groups().test(second.collision_groups())
            && (first.active_collision_types() | second.active_collision_types())
                .test(self.body_type, other.body_type);
        if !can_meet {
            1
        } else if first.is_sensor() || second.is_sensor() {
            PAIR_COST
        } else {
            PAIR_COST + TRIANGLE_COST * (self.triangles_near(other) + other.triangles_near(self))
        }
    }

    /// Each of a mesh's triangles makes a contact of its own.
    fn triangles_near(&self, other: &Self) -> u64 {
        self.collider.shape().as_trimesh().map_or(0, |mesh| {
            let near = (other.collider.shape()).compute_aabb(&self.pose.inv_mul(&other.pose));
            mesh.bvh().intersect_aabb(&near.loosened(MARGIN)).count() as u64
        })
    }
}
