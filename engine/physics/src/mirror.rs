//! A mirror of the entities that have physics, and of their ancestors. It finds what really changed.

use std::ops::{Index, IndexMut};
use std::sync::Arc;

use rapier3d::dynamics::RigidBodyHandle;
use rapier3d::geometry::{ColliderBuilder, ColliderHandle, SharedShape};
use rapier3d::math::Pose;
use tenon_hierarchy::Hierarchy;
use tenon_schema::glam::{BVec3, Vec3};
use tenon_schema::{Entity, RigidBody, Slot, Space, Stamp, Transform, bytemuck};

use crate::contacts::ColliderEntities;
use crate::input::{ColliderMaterial, PhysicsComponents, PhysicsInput};
use crate::riding::GroundContact;
use crate::scaled_pose::{ScaledPose, unit};
use crate::shapes::{ShapeCache, ShapeError, ShapeSpec};

#[derive(Clone)]
pub(crate) struct MirrorNode {
    pub(crate) entity: Entity,
    pub(crate) transforms: StepTransforms,
    pub(crate) body: Option<BodyState>,
    pub(crate) components: PhysicsComponents,
    pub(crate) is_disabled: bool,
    /// Something has changed that the fields below, and `body`, do not show yet.
    pub(crate) is_dirty: bool,
    /// That includes its transform.
    pub(crate) was_moved: bool,
    /// It and its ancestors are enabled, and have usable poses.
    pub(crate) is_active: bool,
    pub(crate) depth: u32,
    /// The nearest body at or above it.
    pub(crate) owner: Option<Slot>,
    /// Relative to the pose of its owner, or else to the world.
    pub(crate) scaled_pose: ScaledPose,
    /// Its collider, and its character's capsule.
    pub(crate) parts: [Option<Box<ColliderState>>; 2],
}

#[derive(Clone)]
pub(crate) struct BodyState {
    /// `None` outside play.
    pub(crate) handle: Option<RigidBodyHandle>,
    pub(crate) settings: RigidBody,
    /// In the world. A kinematic body gets there in the next step.
    pub(crate) pose: Pose,
    /// Where its parent is in the world.
    pub(crate) parent_pose: ScaledPose,
    pub(crate) ground_contact: Option<Box<GroundContact>>,
}

/// One shape of an entity.
#[derive(Clone)]
pub(crate) struct ColliderState {
    pub(crate) form: ShapeSpec,
    pub(crate) surface: ColliderMaterial,
    /// Relative to the pose of its node's owner, or else to the world.
    pub(crate) pose: Pose,
    pub(crate) owner_body: Option<ColliderOwner>,
    /// Built when it is first needed, unless it cannot be.
    pub(crate) shape: Option<Result<SharedShape, ShapeError>>,
    pub(crate) simulated: Option<ColliderHandle>,
    pub(crate) indexed: Option<ColliderHandle>,
}

/// The body that a part is on. If any of this changes, the part is made again.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct ColliderOwner {
    pub(crate) entity: Entity,
    pub(crate) handle: Option<RigidBodyHandle>,
    pub(crate) is_kinematic: bool,
}

impl ColliderState {
    /// Builds the shape at the first call, and says then what is wrong with it.
    pub(crate) fn shape(
        &mut self,
        entity: Entity,
        shapes: &mut ShapeCache,
        problems: &mut Vec<(Entity, String)>,
    ) -> Option<&SharedShape> {
        let report = |error: &ShapeError| {
            problems.push((entity, format!("A collider has no shape: {error}.")));
        };
        let build = || shapes.acquire(&self.form).inspect_err(report);
        self.shape.get_or_insert_with(build).as_ref().ok()
    }

    /// The part as rapier has it. It has no mass, since a body's is set as a whole.
    pub(crate) fn collider(
        &mut self,
        entity: Entity,
        shapes: &mut ShapeCache,
        problems: &mut Vec<(Entity, String)>,
    ) -> Option<ColliderBuilder> {
        let body = self.owner_body.map_or(entity, |owner| owner.entity);
        let collider = ColliderBuilder::new(self.shape(entity, shapes, problems)?.clone())
            .position(self.pose)
            .density(0.0)
            .sensor(self.surface.trigger)
            .friction(self.surface.friction)
            .restitution(self.surface.bounce)
            .collision_groups(self.surface.groups)
            .user_data(ColliderEntities { entity, body }.into());
        Some(collider)
    }
}

/// An entity's transform around the latest step, and as shown.
#[derive(Clone)]
pub(crate) struct StepTransforms {
    /// What the space holds, unless code has changed it since.
    shown: Transform,
    /// After the latest step.
    pub(crate) latest: Transform,
    /// Before that step.
    pub(crate) previous: Transform,
}

fn bits(transform: &Transform) -> &[u32; Transform::FLOATS] {
    bytemuck::cast_ref(transform)
}

impl StepTransforms {
    fn at(transform: Transform) -> Self {
        Self {
            shown: transform,
            latest: transform,
            previous: transform,
        }
    }

    /// Takes only what code has changed: turning a falling body must not undo part of its fall.
    fn take(&mut self, new: &Transform, glides: bool) {
        let (old, now) = (bits(&self.shown), bits(new));
        let moved = BVec3::from_array(std::array::from_fn(|axis| old[axis] != now[axis]));
        let turned = old[3..7] != now[3..7];
        let apply = |to: &mut Transform| {
            to.translation = Vec3::select(moved, new.translation, to.translation);
            to.rotation = if turned { new.rotation } else { to.rotation };
            to.scale = new.scale;
        };
        apply(&mut self.latest);
        if !glides {
            apply(&mut self.previous);
        }
        self.shown = *new;
    }

    /// Moves it by `by`: during the latest step if it `glides`, and otherwise at once.
    pub(crate) fn shift(&mut self, space: &mut Space, slot: Slot, by: Vec3, glides: bool) {
        self.latest.translation += by;
        if !glides {
            self.previous.translation += by;
        }
        let mut shown = self.shown;
        shown.translation += by;
        self.show(space, slot, shown);
    }

    pub(crate) fn is_moving(&self) -> bool {
        bits(&self.previous) != bits(&self.latest)
    }

    /// The transform that lies `fraction` of the way through the latest step.
    pub(crate) fn between(&self, fraction: f32) -> Transform {
        let (from, mut shown) = (&self.previous, self.latest);
        if fraction < 1.0 && self.is_moving() {
            // In this form, an axis that has not moved keeps its value.
            shown.translation =
                from.translation + (shown.translation - from.translation) * fraction;
            if bits(from)[3..7] != bits(&shown)[3..7] {
                shown.rotation = unit(from.rotation).lerp(unit(shown.rotation), fraction);
            }
        }
        shown
    }

    pub(crate) fn show(&mut self, space: &mut Space, slot: Slot, shown: Transform) {
        if bits(&shown) != bits(&self.shown) {
            self.shown = shown;
            *space.transform_mut(slot) = shown;
        }
    }
}

/// Slots in the order that they were first added.
#[derive(Clone, Default)]
pub(crate) struct SlotList {
    slots: Vec<Slot>,
    is_listed: Vec<bool>,
}

impl SlotList {
    pub(crate) fn add(&mut self, slot: Slot) {
        let index = slot as usize;
        if index >= self.is_listed.len() {
            self.is_listed.resize(index + 1, false);
        }
        if !std::mem::replace(&mut self.is_listed[index], true) {
            self.slots.push(slot);
        }
    }

    pub(crate) fn slots(&self) -> &[Slot] {
        &self.slots
    }

    pub(crate) fn clear(&mut self) {
        for slot in self.slots.drain(..) {
            self.is_listed[slot as usize] = false;
        }
    }
}

#[derive(Clone, Default)]
pub(crate) struct PhysicsMirror {
    nodes: Vec<Option<Box<MirrorNode>>>,
    /// Shared with checkpoints until it changes. A node is detached only within a comparison.
    pub(crate) hierarchy: Arc<Hierarchy>,
    len: usize,
}

/// What a comparison with the world has found. Neither list depends on the stamps.
#[derive(Default)]
pub(crate) struct MirrorChanges {
    pub(crate) removed: Vec<(Slot, Box<MirrorNode>)>,
    /// Rising. Some may have been removed since.
    pub(crate) dirty: Vec<Slot>,
}

impl Index<Slot> for PhysicsMirror {
    type Output = MirrorNode;

    fn index(&self, slot: Slot) -> &MirrorNode {
        self.get(slot).expect("the slot has a node")
    }
}

impl IndexMut<Slot> for PhysicsMirror {
    fn index_mut(&mut self, slot: Slot) -> &mut MirrorNode {
        self.get_mut(slot).expect("the slot has a node")
    }
}

impl PhysicsMirror {
    pub(crate) fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub(crate) fn get(&self, slot: Slot) -> Option<&MirrorNode> {
        self.nodes.get(slot as usize)?.as_deref()
    }

    pub(crate) fn get_mut(&mut self, slot: Slot) -> Option<&mut MirrorNode> {
        self.nodes.get_mut(slot as usize)?.as_deref_mut()
    }

    /// An entity's node, unless the entity is newer than the last comparison.
    pub(crate) fn of(&self, slot: Slot, entity: Entity) -> Option<&MirrorNode> {
        self.get(slot).filter(|node| node.entity == entity)
    }

    /// [`Space::NO_SLOT`] for a root.
    pub(crate) fn parent(&self, slot: Slot) -> Slot {
        self.hierarchy.parent(slot).unwrap_or(Space::NO_SLOT)
    }

    pub(crate) fn owner_of(&self, node: &MirrorNode) -> Option<&BodyState> {
        self[node.owner?].body.as_ref()
    }

    /// A pose in the world, from one that is relative like a node's own.
    pub(crate) fn in_world(&self, node: &MirrorNode, pose: Pose) -> Pose {
        self.owner_of(node).map_or(pose, |body| body.pose * pose)
    }

    /// The identity for [`Space::NO_SLOT`].
    pub(crate) fn world_pose(&self, slot: Slot) -> ScaledPose {
        self.get(slot)
            .map_or(ScaledPose::IDENTITY, |node| ScaledPose {
                pose: self.in_world(node, node.scaled_pose.pose),
                ..node.scaled_pose
            })
    }

    /// Compares the world with the mirror. With `in_step`, kinematic bodies glide to new poses.
    pub(crate) fn compare(
        &mut self,
        input: &PhysicsInput<'_>,
        since: Stamp,
        in_step: bool,
    ) -> MirrorChanges {
        let (space, mut changes) = (input.space, MirrorChanges::default());
        let candidates = self.candidates(input, since);
        let is_live =
            |slot: Slot| space.entities()[slot as usize] != Entity::NONE && !space.is_doomed(slot);
        let mut emptied = Vec::new();
        for &slot in &candidates {
            let Some(node) = self.get(slot) else { continue };
            if !is_live(slot) || node.entity != space.entities()[slot as usize] {
                emptied.push(self.remove(slot, &mut changes));
            } else if !self.hierarchy.is_attached(slot)
                || self.parent(slot) != space.parents()[slot as usize]
            {
                emptied.push(Arc::make_mut(&mut self.hierarchy).detach(slot));
            }
        }
        for &slot in candidates.iter().filter(|&&slot| is_live(slot)) {
            let components = input.components(slot);
            if components.is_empty() && self.get(slot).is_none() {
                continue;
            }
            self.link(space, slot, &mut changes);
            let (node, is_disabled) = (&mut self[slot], space.is_disabled(slot));
            if node.components != components || node.is_disabled != is_disabled {
                node.is_dirty = true;
                changes.dirty.push(slot);
                emptied.extend(components.is_empty().then_some(slot));
            }
            (node.components, node.is_disabled) = (components, is_disabled);
        }
        for mut slot in emptied {
            while self.get(slot).is_some_and(|it| it.components.is_empty())
                && !self.hierarchy.has_children(slot)
            {
                slot = self.remove(slot, &mut changes);
            }
        }
        self.take_moves(space, since, in_step, &mut changes);
        changes.dirty.sort_unstable();
        changes
    }

    /// The slots whose entity, parent or components may differ from the mirror's, in order.
    fn candidates(&self, input: &PhysicsInput<'_>, since: Stamp) -> Vec<Slot> {
        let restyled = input.restyled.since(since, input.space.entities().len());
        let runs: Vec<_> = restyled.chain(input.space.relinked_since(since)).collect();
        let slots = runs.iter().cloned().flatten().map(|slot| slot as Slot);
        let is_mirrored = |slot: &Slot| self.get(*slot).is_some();
        let count: usize = runs.iter().map(ExactSizeIterator::len).sum();
        let mut candidates: Vec<_> = if count > input.component_count() * 8 {
            // Many entities have changed, so it is quicker to ask the few that have physics.
            let unmirrored = input.slots_with_components();
            let unmirrored = unmirrored.filter(|slot| !is_mirrored(slot));
            slots.filter(is_mirrored).chain(unmirrored).collect()
        } else {
            let matters = |slot: &Slot| is_mirrored(slot) || input.has_components(*slot);
            slots.filter(matters).collect()
        };
        candidates.sort_unstable();
        candidates.dedup();
        candidates
    }

    fn take_moves(
        &mut self,
        space: &Space,
        since: Stamp,
        in_step: bool,
        changes: &mut MirrorChanges,
    ) {
        for run in space.moved_since(since) {
            let nodes = self.nodes.iter_mut().enumerate();
            for (slot, node) in nodes.take(run.end).skip(run.start) {
                let (Some(node), transform) = (node, &space.transforms()[slot]) else {
                    continue;
                };
                if bits(transform) != bits(&node.transforms.shown) {
                    let is_kinematic = node.body.as_ref().is_some_and(|it| it.settings.kinematic);
                    node.transforms.take(transform, in_step && is_kinematic);
                    (node.is_dirty, node.was_moved) = (true, true);
                    changes.dirty.push(slot as Slot);
                }
            }
        }
    }

    /// Mirrors a slot and its ancestors, as far as they are not yet.
    fn link(&mut self, space: &Space, mut slot: Slot, changes: &mut MirrorChanges) {
        while slot != Space::NO_SLOT && !self.hierarchy.is_attached(slot) {
            let parent = space.parents()[slot as usize];
            Arc::make_mut(&mut self.hierarchy).attach(slot, parent, None);
            if self.get(slot).is_none() {
                self.insert(space, slot);
            }
            let (node, transform) = (&mut self[slot], space.transforms()[slot as usize]);
            // Its earlier poses were relative to another parent.
            (node.transforms, node.is_dirty, node.was_moved) =
                (StepTransforms::at(transform), true, true);
            changes.dirty.push(slot);
            slot = parent;
        }
    }

    fn insert(&mut self, space: &Space, slot: Slot) {
        let index = slot as usize;
        if index >= self.nodes.len() {
            self.nodes.resize(index + 1, None);
        }
        self.len += 1;
        self.nodes[index] = Some(Box::new(MirrorNode {
            entity: space.entities()[index],
            transforms: StepTransforms::at(Transform::IDENTITY),
            body: None,
            components: PhysicsComponents::default(),
            is_disabled: space.is_disabled(slot),
            is_dirty: true,
            was_moved: true,
            is_active: false,
            depth: 0,
            owner: None,
            scaled_pose: ScaledPose::IDENTITY,
            parts: [None, None],
        }));
    }

    /// Returns the parent that it had.
    fn remove(&mut self, slot: Slot, changes: &mut MirrorChanges) -> Slot {
        let hierarchy = Arc::make_mut(&mut self.hierarchy);
        let parent = hierarchy.detach(slot);
        while let Some(child) = hierarchy.first_child(slot) {
            hierarchy.detach(child);
        }
        let node = self.nodes[slot as usize].take();
        let node = node.expect("the slot has a node");
        self.len -= 1;
        changes.removed.push((slot, node));
        parent
    }
}
