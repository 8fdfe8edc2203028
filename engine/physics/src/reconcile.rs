//! Makes bodies and shapes agree with the nodes that have changed.

use std::cmp::Reverse;

use rapier3d::math::Pose;
use tenon_schema::Slot;
use tenon_schema::glam::{Quat, Vec3};

use crate::Physics;
use crate::input::ColliderMaterial;
use crate::mirror::{BodyState, ColliderOwner, ColliderState, MirrorChanges, MirrorNode};
use crate::scaled_pose::{MAX_DISTANCE, ScaledPose, is_in_range};
use crate::shapes::ShapeSpec;

/// A kinematic body that goes more metres than this at once has jumped, and sweeps nothing aside.
const MAX_GLIDE: f32 = 5.0;

type WantedPart = (ShapeSpec, ColliderMaterial, Pose);

impl Physics {
    pub(crate) fn reconcile(&mut self, changes: MirrorChanges) {
        for (slot, node) in changes.removed {
            for part in node.parts.into_iter().flatten() {
                self.drop_part(&part);
            }
            self.nested.remove(&(node.depth, slot));
            self.drop_body(node.body);
        }
        let mut stack = Vec::new();
        for slot in changes.dirty {
            if !self.mirror.get(slot).is_some_and(|node| node.is_dirty) {
                continue;
            }
            let lineage = std::iter::once(slot).chain(self.mirror.hierarchy.ancestors(slot));
            stack.extend(lineage.filter(|&slot| self.mirror[slot].is_dirty).last());
            while let Some(slot) = stack.pop() {
                self.refresh(slot);
                // Rapier's results depend on this order, so it goes by slot and not by history.
                let start = stack.len();
                stack.extend(self.mirror.hierarchy.children(slot));
                stack[start..].sort_unstable_by_key(|&child| Reverse(child));
            }
        }
    }

    /// Its parent must be fresh.
    fn refresh(&mut self, slot: Slot) {
        let node = &self.mirror[slot];
        let parent = self.mirror.get(self.mirror.parent(slot));
        let (above, depth) = parent.map_or((None, 0), |it| (it.owner, it.depth + 1));
        let parent_pose = self.mirror.world_pose(self.mirror.parent(slot));
        let scaled_pose = match &node.body {
            // Its own pose is exact, and one computed from its transform is not.
            Some(body) if !node.was_moved && body.parent_pose == parent_pose => ScaledPose {
                pose: body.pose,
                ..node.scaled_pose
            },
            _ => parent_pose.child(&node.transforms.latest),
        };
        let relative = match (above, parent) {
            (Some(_), Some(parent)) => parent.scaled_pose.child(&node.transforms.latest),
            _ => scaled_pose,
        };
        let is_enabled = !node.is_disabled && parent.is_none_or(|parent| parent.is_active);
        let is_active = is_enabled && scaled_pose.is_usable();
        if is_enabled && !is_active {
            let text = format!(
                "Physics leaves out an entity whose position or scale is NaN, or beyond {MAX_DISTANCE:e}."
            );
            self.problems.push((node.entity, text));
        }
        self.nested.remove(&(node.depth, slot));

        let node = &mut self.mirror[slot];
        (node.is_dirty, node.was_moved) = (false, false);
        (node.is_active, node.depth) = (is_active, depth);
        if is_active && node.components.body.is_some() {
            (node.owner, node.scaled_pose) = (Some(slot), scaled_pose);
            node.scaled_pose.pose = Pose::IDENTITY;
            self.nested.extend(above.map(|_| (depth, slot)));
            self.refresh_body(slot, scaled_pose.pose, parent_pose);
        } else {
            (node.owner, node.scaled_pose) = (above, relative);
            node.transforms.previous = node.transforms.latest;
            let body = node.body.take();
            self.drop_body(body);
        }
        let node = &self.mirror[slot];
        let wanted = match is_active {
            true => [self.collider_of(node), self.capsule_of(node)],
            false => [None, None],
        };
        for (which, wanted) in wanted.into_iter().enumerate() {
            self.refresh_part(slot, which, wanted);
        }
    }

    fn refresh_body(&mut self, slot: Slot, pose: Pose, parent_pose: ScaledPose) {
        let node = &mut self.mirror[slot];
        let settings = node.components.body.as_ref().expect("it has a body");
        let Some(body) = &mut node.body else {
            let dynamics = self.dynamics.as_mut();
            node.body = Some(BodyState {
                handle: dynamics.map(|dynamics| dynamics.add_body(slot, settings, pose)),
                settings: settings.clone(),
                pose,
                parent_pose,
                ground_contact: None,
            });
            return;
        };
        body.parent_pose = parent_pose;
        if body.settings != *settings {
            body.settings = settings.clone();
            if let Some((dynamics, handle)) = self.dynamics.as_mut().zip(body.handle) {
                dynamics.configure(handle, settings, body.pose);
            }
        }
        self.move_body(slot, pose);
        if self.mirror[slot].transforms.is_moving() {
            self.moving.add(slot);
        }
    }

    /// Moves a body as code does: a kinematic one glides there in the next step, others jump.
    pub(crate) fn move_body(&mut self, slot: Slot, pose: Pose) {
        let node = &mut self.mirror[slot];
        let Some(body) = node.body.as_mut().filter(|body| body.pose != pose) else {
            return;
        };
        let is_far = body.pose.translation.distance(pose.translation) > MAX_GLIDE;
        if is_far {
            node.transforms.previous = node.transforms.latest;
        }
        body.pose = pose;
        if let Some((dynamics, handle)) = self.dynamics.as_mut().zip(body.handle) {
            dynamics.move_body(handle, pose, body.settings.kinematic && !is_far);
        }
        self.index.stale.add(slot);
    }

    fn collider_of(&self, node: &MirrorNode) -> Option<WantedPart> {
        let collider = node.components.collider.as_ref()?;
        let is_dynamic = (self.mirror.owner_of(node)).is_some_and(|body| !body.settings.kinematic);
        let form = ShapeSpec::of(collider, node.scaled_pose.scale, is_dynamic)?;
        let pose = node.scaled_pose.pose
            * Pose::from_translation(collider.offset * node.scaled_pose.scale);
        is_in_range(pose.translation).then_some((form, collider.surface, pose))
    }

    fn capsule_of(&self, node: &MirrorNode) -> Option<WantedPart> {
        let character = node.components.character.as_ref()?;
        let (radius, height) = character.size(node.scaled_pose.scale);
        let upright = match node.body.as_ref()?.pose.rotation {
            turn if turn.x == 0.0 && turn.z == 0.0 => Quat::IDENTITY,
            tilt => tilt.inverse(),
        };
        let surface = ColliderMaterial {
            trigger: false,
            friction: 0.0,
            bounce: 0.0,
            groups: character.groups,
        };
        let pose = Pose::from_parts(upright * Vec3::Y * height / 2.0, upright);
        Some((ShapeSpec::Capsule(radius, height), surface, pose))
    }

    fn refresh_part(&mut self, slot: Slot, which: usize, wanted: Option<WantedPart>) {
        let owner = self.mirror[slot].owner.map(|owner| &self.mirror[owner]);
        let owner_body = owner.and_then(|owner| {
            let body = owner.body.as_ref()?;
            Some(ColliderOwner {
                entity: owner.entity,
                handle: body.handle,
                is_kinematic: body.settings.kinematic,
            })
        });
        let node = &mut self.mirror[slot];
        let entity = node.entity;
        if let (Some(part), Some((form, surface, pose))) = (&mut node.parts[which], &wanted)
            && (part.surface, part.owner_body) == (*surface, owner_body)
            && part.form == *form
        {
            // An equal mesh may be a newer copy, and comparing with that one is quick.
            part.form = form.clone();
            if std::mem::replace(&mut part.pose, *pose) != *pose {
                if let Some((dynamics, handle)) = self.dynamics.as_mut().zip(part.simulated)
                    && let Some(Ok(shape)) = &part.shape
                {
                    dynamics.move_collider(handle, shape, *pose);
                }
                self.index.stale.add(slot);
            }
            return;
        }
        let old = node.parts[which].take();
        if let Some((form, surface, pose)) = wanted {
            let mut part = ColliderState {
                form,
                surface,
                pose,
                owner_body,
                shape: None,
                simulated: None,
                indexed: None,
            };
            if let Some(dynamics) = &mut self.dynamics
                && let Some(collider) = part.collider(entity, &mut self.shapes, &mut self.problems)
            {
                let body = owner_body.and_then(|owner_body| owner_body.handle);
                part.simulated = Some(dynamics.add_collider(collider, body));
            }
            node.parts[which] = Some(Box::new(part));
            self.index.stale.add(slot);
        }
        // Last, so that the new part can share its shape.
        if let Some(old) = old {
            self.drop_part(&old);
        }
    }

    fn drop_part(&mut self, part: &ColliderState) {
        if let Some((dynamics, handle)) = self.dynamics.as_mut().zip(part.simulated) {
            dynamics.remove_collider(handle);
        }
        if let Some(handle) = part.indexed {
            self.index.remove(handle);
        }
        if let Some(shape) = &part.shape {
            self.shapes.release(shape);
        }
    }

    fn drop_body(&mut self, body: Option<BodyState>) {
        let handle = body.and_then(|body| body.handle);
        if let Some((dynamics, handle)) = self.dynamics.as_mut().zip(handle) {
            dynamics.remove_body(handle);
        }
    }
}
