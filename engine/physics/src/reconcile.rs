//! Makes bodies and shapes agree with the nodes that have changed.

use std::cmp::Reverse;

use rapier3d::math::Pose;
use tenon_schema::Slot;
use tenon_schema::glam::{Quat, Vec3};

use crate::Physics;
use crate::place::{MAX_DISTANCE, Place, is_in_range};
use crate::scene::Surface;
use crate::shapes::Form;
use crate::tree::{Body, Changes, Holder, Node, Part};

/// A kinematic body that goes more metres than this at once has jumped, and sweeps nothing aside.
const MAX_GLIDE: f32 = 5.0;

impl Physics {
    pub(crate) fn reconcile(&mut self, changes: Changes) {
        for (slot, node) in changes.removed {
            for part in node.parts.into_iter().flatten() {
                self.drop_part(&part);
            }
            self.nested.remove(&(node.depth, slot));
            self.drop_body(node.body);
        }
        let mut stack = Vec::new();
        for slot in changes.dirty {
            if !self.tree.get(slot).is_some_and(|node| node.is_dirty) {
                continue;
            }
            let lineage = std::iter::once(slot).chain(self.tree.hierarchy.ancestors(slot));
            stack.extend(lineage.filter(|&slot| self.tree[slot].is_dirty).last());
            while let Some(slot) = stack.pop() {
                self.refresh(slot);
                // Rapier's results depend on this order, so it goes by slot and not by history.
                let start = stack.len();
                stack.extend(self.tree.hierarchy.children(slot));
                stack[start..].sort_unstable_by_key(|&child| Reverse(child));
            }
        }
    }

    /// Its parent must be fresh.
    fn refresh(&mut self, slot: Slot) {
        let node = &self.tree[slot];
        let parent = self.tree.get(self.tree.parent(slot));
        let (above, depth) = parent.map_or((None, 0), |it| (it.owner, it.depth + 1));
        let parent_place = self.tree.world_place(self.tree.parent(slot));
        let place = match &node.body {
            // Its own pose is exact, and one computed from its transform is not.
            Some(body) if !node.was_moved && body.parent_place == parent_place => Place {
                pose: body.pose,
                ..node.place
            },
            _ => parent_place.child(&node.poses.latest),
        };
        let relative = match (above, parent) {
            (Some(_), Some(parent)) => parent.place.child(&node.poses.latest),
            _ => place,
        };
        let is_enabled = !node.is_disabled && parent.is_none_or(|parent| parent.is_active);
        let is_active = is_enabled && place.is_usable();
        if is_enabled && !is_active {
            let text = format!(
                "Physics leaves out an entity whose position or scale is NaN, or beyond {MAX_DISTANCE:e}."
            );
            self.problems.push((node.entity, text));
        }
        self.nested.remove(&(node.depth, slot));

        let node = &mut self.tree[slot];
        (node.is_dirty, node.was_moved) = (false, false);
        (node.is_active, node.depth) = (is_active, depth);
        if is_active && node.components.body.is_some() {
            (node.owner, node.place) = (Some(slot), place);
            node.place.pose = Pose::IDENTITY;
            self.nested.extend(above.map(|_| (depth, slot)));
            self.refresh_body(slot, place.pose, parent_place);
        } else {
            (node.owner, node.place) = (above, relative);
            node.poses.previous = node.poses.latest;
            let body = node.body.take();
            self.drop_body(body);
        }
        let node = &self.tree[slot];
        let wanted = match is_active {
            true => [self.collider_of(node), self.capsule_of(node)],
            false => [None, None],
        };
        for (which, wanted) in wanted.into_iter().enumerate() {
            self.refresh_part(slot, which, wanted);
        }
    }

    fn refresh_body(&mut self, slot: Slot, pose: Pose, parent_place: Place) {
        let node = &mut self.tree[slot];
        let settings = node.components.body.as_ref().expect("it has a body");
        let Some(body) = &mut node.body else {
            let dynamics = self.dynamics.as_mut();
            node.body = Some(Body {
                handle: dynamics.map(|dynamics| dynamics.add_body(slot, settings, pose)),
                settings: settings.clone(),
                pose,
                parent_place,
                footing: None,
            });
            return;
        };
        body.parent_place = parent_place;
        if body.settings != *settings {
            body.settings = settings.clone();
            if let Some((dynamics, handle)) = self.dynamics.as_mut().zip(body.handle) {
                dynamics.configure(handle, settings, body.pose);
            }
        }
        self.move_body(slot, pose);
        if self.tree[slot].poses.is_moving() {
            self.moving.add(slot);
        }
    }

    /// Moves a body as code does: a kinematic one glides there in the next step, others jump.
    pub(crate) fn move_body(&mut self, slot: Slot, pose: Pose) {
        let node = &mut self.tree[slot];
        let Some(body) = node.body.as_mut().filter(|body| body.pose != pose) else {
            return;
        };
        let is_far = body.pose.translation.distance(pose.translation) > MAX_GLIDE;
        if is_far {
            node.poses.previous = node.poses.latest;
        }
        body.pose = pose;
        if let Some((dynamics, handle)) = self.dynamics.as_mut().zip(body.handle) {
            dynamics.move_body(handle, pose, body.settings.kinematic && !is_far);
        }
        self.index.stale.add(slot);
    }

    fn collider_of(&self, node: &Node) -> Option<(Form, Surface, Pose)> {
        let solid = node.components.solid.as_ref()?;
        let is_dynamic = (self.tree.owner_of(node)).is_some_and(|body| !body.settings.kinematic);
        let form = Form::of(solid, node.place.scale, is_dynamic)?;
        let pose = node.place.pose * Pose::from_translation(solid.offset * node.place.scale);
        is_in_range(pose.translation).then_some((form, solid.surface, pose))
    }

    fn capsule_of(&self, node: &Node) -> Option<(Form, Surface, Pose)> {
        let character = node.components.character.as_ref()?;
        let (radius, height) = character.size(node.place.scale);
        let upright = match node.body.as_ref()?.pose.rotation {
            turn if turn.x == 0.0 && turn.z == 0.0 => Quat::IDENTITY,
            tilt => tilt.inverse(),
        };
        let surface = Surface {
            trigger: false,
            friction: 0.0,
            bounce: 0.0,
            groups: character.groups,
        };
        let pose = Pose::from_parts(upright * Vec3::Y * height / 2.0, upright);
        Some((Form::Capsule(radius, height), surface, pose))
    }

    fn refresh_part(&mut self, slot: Slot, which: usize, wanted: Option<(Form, Surface, Pose)>) {
        let owner = self.tree[slot].owner.map(|owner| &self.tree[owner]);
        let holder = owner.and_then(|owner| {
            let body = owner.body.as_ref()?;
            Some(Holder {
                entity: owner.entity,
                handle: body.handle,
                is_kinematic: body.settings.kinematic,
            })
        });
        let node = &mut self.tree[slot];
        let entity = node.entity;
        if let (Some(part), Some((form, surface, pose))) = (&mut node.parts[which], &wanted)
            && (part.surface, part.holder) == (*surface, holder)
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
            let mut part = Part {
                form,
                surface,
                pose,
                holder,
                shape: None,
                simulated: None,
                indexed: None,
            };
            if let Some(dynamics) = &mut self.dynamics
                && let Some(collider) = part.collider(entity, &mut self.shapes, &mut self.problems)
            {
                let body = holder.and_then(|holder| holder.handle);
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

    fn drop_part(&mut self, part: &Part) {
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

    fn drop_body(&mut self, body: Option<Body>) {
        let handle = body.and_then(|body| body.handle);
        if let Some((dynamics, handle)) = self.dynamics.as_mut().zip(handle) {
            dynamics.remove_body(handle);
        }
    }
}
