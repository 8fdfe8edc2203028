//! Moves entities to their nodes, and nodes to their entities.
//!
//! Each entity's transform is compared with what was last written to it. In play, a part that differs
//! goes into the node's offset, and rides on the clips from then on. Outside play the document is all
//! that counts: a part that it sets holds the node there, as it will when the scene is next loaded.

use tenon_assets::{Sample, with_offset};
use tenon_schema::glam::{Affine3A, Quat, Vec3, Vec4};
use tenon_schema::{ModelNode, Slot, Space, Transform, bytemuck};

use super::binding::{BoundModel, BoundNode};
use super::files::NodeFiles;
use crate::OptionalBuiltin;
use crate::features::animator::Animations;
use crate::world::EntityStore;

/// What is remembered of an entity that stands for a node, or has.
#[derive(Clone, Default)]
pub(super) struct NodeEntity {
    /// The entity with the model.
    pub(super) model: Option<Slot>,
    /// Its transform when it was last placed. That of a new one is the default, so the parts that a
    /// scene sets count as moved, and the others follow.
    written: Transform,
    /// Where its node was then. While that stays, the entity keeps the very numbers that it was given.
    followed: Option<Transform>,
    /// Outside play, the transform that it would have as a plain entity.
    own: Transform,
}

/// Some parts of a transform.
#[derive(Clone, Copy, Default, PartialEq)]
struct Parts {
    translation: Option<Vec3>,
    rotation: Option<Quat>,
    scale: Option<Vec3>,
}

impl Parts {
    /// The parts of `new` that are not as in `old`. A NaN that has stayed is not one.
    fn changed(old: &Transform, new: &Transform) -> Self {
        let [old, now]: [[f32; Transform::FLOATS]; 2] = bytemuck::cast([*old, *new]);
        let differs = |at: usize| old[at] != now[at] && old[at].to_bits() != now[at].to_bits();
        Self {
            translation: (0..3).any(differs).then_some(new.translation),
            rotation: (3..7).any(differs).then_some(new.rotation),
            scale: (7..10).any(differs).then_some(new.scale),
        }
    }

    fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    fn over(&self, others: Transform) -> Transform {
        Transform {
            translation: self.translation.unwrap_or(others.translation),
            rotation: self.rotation.unwrap_or(others.rotation),
            scale: self.scale.unwrap_or(others.scale),
        }
    }
}

/// Where a node is before its offset.
struct NodePlace {
    /// From the space of the node's parent to that of its entity's parent.
    above: Affine3A,
    in_parent: Transform,
}

impl NodePlace {
    /// The transform of the node's entity.
    fn transform(&self, offset: &Transform) -> Transform {
        let in_parent = with_offset(self.in_parent, offset);
        match self.above == Affine3A::IDENTITY {
            true => in_parent,
            false => Transform::from_affine(self.above * in_parent.to_affine()),
        }
    }

    /// Changes the `moved` parts of an offset, so that it gives the entity the transform `goal`. The
    /// others stay to the bit, so that they do not drift.
    fn offset_for(&self, goal: Transform, moved: &Parts, offset: Transform) -> Transform {
        // A mirrored matrix splits in several ways, so both sides are split in the same one.
        let (goal, start) = match self.above == Affine3A::IDENTITY {
            true => (goal, self.in_parent),
            false => (
                Transform::from_affine(self.above.inverse() * goal.to_affine()),
                Transform::from_affine(self.in_parent.to_affine()),
            ),
        };
        let axes = self.in_parent.rotation;
        let translation = axes.inverse() * (goal.translation - start.translation);
        let turn = goal.rotation * start.rotation.inverse();
        let (rotation, scale) = (
            (axes.inverse() * turn * axes).normalize(),
            goal.scale / start.scale,
        );
        // A scale that changes its signs can come out as a half turn.
        let is_mirrored = moved.scale.is_some() && rotation.dot(offset.rotation).abs() < 0.5;
        let is_turned = moved.rotation.is_some() || is_mirrored;
        let parts = Parts {
            translation: (moved.translation.is_some() && translation.is_finite())
                .then_some(translation),
            rotation: (is_turned && rotation.is_finite()).then_some(rotation),
            scale: (moved.scale.is_some() && scale.is_finite()).then_some(scale),
        };
        parts.over(offset)
    }
}

fn is_finite(it: &Transform) -> bool {
    it.translation.is_finite() && it.rotation.is_finite() && it.scale.is_finite()
}

/// A component's offset, made fit for use.
fn offset_of(component: &ModelNode) -> Transform {
    let mut offset = Some(component.offset).filter(is_finite).unwrap_or_default();
    if !offset.rotation.is_normalized() {
        offset.rotation = Quat::from_vec4(Vec4::from(offset.rotation).normalize_or(Vec4::W));
    }
    offset
}

impl NodeEntity {
    /// Sets `written` to where the entity belongs, given that it is at `now`. Returns the node's new
    /// offset if the entity has moved it.
    fn follow(
        &mut self,
        place: &NodePlace,
        offset: Transform,
        now: Transform,
        is_playing: bool,
    ) -> Option<Transform> {
        let mut moved = Parts::changed(&self.written, &now);
        if !is_playing {
            self.own = moved.over(self.own);
            moved = Parts::changed(&Transform::IDENTITY, &self.own);
        }
        let followed = place.transform(&offset);
        let stays = is_playing && self.followed == Some(followed) || !is_finite(&followed);
        self.written = moved.over(if stays { now } else { followed });
        let offset = (!moved.is_empty()).then(|| place.offset_for(self.written, &moved, offset));
        self.followed = Some(offset.map_or(followed, |offset| place.transform(&offset)));
        offset
    }
}

/// The matrices of a model's links: within the link's parent, and within the model.
type LinkMatrices = Vec<(Affine3A, Affine3A)>;

impl BoundModel {
    /// Goes down the model. `visit` gets each bound node and its place, and gives its offset.
    fn walk(
        &mut self,
        (files, animations, slot): (&mut NodeFiles, &Animations, Slot),
        matrices: &mut LinkMatrices,
        mut visit: impl FnMut(&mut BoundNode, NodePlace) -> Transform,
    ) {
        let (tree, layers) = (&self.tree, animations.layers(slot));
        files.bind_clips(tree, layers.iter().map(|it| &it.clip), |it| {
            animations.clip(it)
        });
        let samples = Vec::from_iter(layers.iter().map(|layer| Sample {
            clip: files.clip(tree, &layer.clip),
            time: layer.time,
            weight: layer.weight,
        }));
        matrices.clear();
        let mut bound = self.nodes.iter_mut().peekable();
        for (index, link) in self.links.iter().enumerate() {
            let (node, animated) = (&tree.nodes()[link.node], tree.animated(link.node, &samples));
            let model_from_parent = link.parent.map(|parent| matrices[parent].1);
            let offset = bound.next_if(|it| it.link == index).map(|bound| {
                let above = match bound.parent_link {
                    None => model_from_parent,
                    // Not through an inverse, so that it stays exactly as it is while its parent moves.
                    Some(top) => std::iter::successors(link.parent, |&it| self.links[it].parent)
                        .take_while(|&it| it != top)
                        .map(|it| matrices[it].0)
                        .reduce(|below, above| above * below),
                };
                let (above, in_parent) = (above.unwrap_or_default(), animated.unwrap_or(node.rest));
                visit(bound, NodePlace { above, in_parent })
            });
            let local = node.matrix(animated, &offset.unwrap_or_default());
            matrices.push((
                local,
                model_from_parent.map_or(local, |parent| parent * local),
            ));
        }
    }
}

impl EntityStore {
    /// Places the models that are due, and those with an entity that has been moved.
    pub(super) fn place_nodes(&mut self, space: &mut Space, is_playing: bool) {
        self.release_entities(space, is_playing);
        let own = &mut self.features.model_node;
        let mut due = std::mem::take(&mut own.to_place);
        for run in space.moved_since(own.seen).filter(|run| !run.is_empty()) {
            for (&slot, entity) in own.entities.range(run.start as Slot..run.end as Slot) {
                if !Parts::changed(&entity.written, &space.transforms()[slot as usize]).is_empty() {
                    due.extend(entity.model);
                }
            }
        }
        let mut matrices = LinkMatrices::new();
        for slot in due {
            self.place_model(space, slot, is_playing, &mut matrices);
        }
        self.features.model_node.seen = space.stamp();
    }

    fn place_model(
        &mut self,
        space: &mut Space,
        slot: Slot,
        is_playing: bool,
        matrices: &mut LinkMatrices,
    ) {
        let (own, builtins) = (&mut self.features.model_node, &mut self.builtins);
        let Some(model) = own.models.get_mut(&slot) else {
            return;
        };
        let clips = (&mut own.files, &self.features.animator, slot);
        model.walk(clips, matrices, |bound, place| {
            let entity = own
                .entities
                .get_mut(&bound.slot)
                .expect("binding makes one");
            let component = &ModelNode::column(builtins)[&bound.slot];
            let (offset, now) = (
                offset_of(component),
                space.transforms()[bound.slot as usize],
            );
            let moved = entity.follow(&place, offset, now, is_playing);
            if !Parts::changed(&now, &entity.written).is_empty() {
                *space.transform_mut(bound.slot) = entity.written;
            }
            let kept = moved.filter(|_| is_playing);
            if kept.is_some() || component.first_transform.is_none() {
                let mut component = Some(ModelNode {
                    name: component.name.clone(),
                    offset: kept.unwrap_or(component.offset),
                    first_transform: component.first_transform.or(Some(entity.written)),
                });
                builtins.take_from(space, bound.slot, &mut component);
            }
            let offset = moved.unwrap_or(offset);
            if std::mem::replace(&mut bound.offset, offset) != offset {
                own.offset_stamps.touch(slot, space.now());
            }
            offset
        });
    }

    /// Outside play, an entity that stands for no node any more goes back to its own transform.
    fn release_entities(&mut self, space: &mut Space, is_playing: bool) {
        let own = &mut self.features.model_node;
        for slot in std::mem::take(&mut own.released) {
            let Some(entity) = own.entities.get(&slot).filter(|it| it.model.is_none()) else {
                continue;
            };
            if !is_playing {
                let transform = space.transform_mut(slot);
                *transform = Parts::changed(&entity.written, transform).over(entity.own);
            } else if ModelNode::column(&self.builtins).contains_key(&slot) {
                // It may get its node back, and has not been moved by being left where it was.
                continue;
            }
            own.entities.remove(&slot);
        }
    }

    /// Tells a hook where an entity belongs that has not been placed yet, and has the transform `now`.
    /// No other transform is read, since a wasm guest has not sent its own yet.
    pub(super) fn answer_first_transform(&mut self, space: &mut Space, slot: Slot, now: Transform) {
        let (own, components) = (
            &mut self.features.model_node,
            ModelNode::column(&self.builtins),
        );
        let Some(model_slot) = own.model_of(slot) else {
            return;
        };
        let model = own
            .models
            .get_mut(&model_slot)
            .expect("the entity is bound to it");
        let (clips, mut followed) = ((&mut own.files, &self.features.animator, model_slot), now);
        model.walk(clips, &mut LinkMatrices::new(), |bound, place| {
            let offset = offset_of(&components[&bound.slot]);
            if bound.slot == slot {
                followed = place.transform(&offset);
            }
            offset
        });
        if let Some(entity) = own.entities.get_mut(&slot).filter(|_| is_finite(&followed)) {
            entity.written = followed;
            let mut component = Some(ModelNode {
                first_transform: Some(Parts::changed(&Transform::IDENTITY, &now).over(followed)),
                ..components[&slot].clone()
            });
            self.builtins.take_from(space, slot, &mut component);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn random_transform(random: &mut fastrand::Rng, is_even: bool) -> Transform {
        let mut vector = || Vec3::from_array([(); 3].map(|()| random.f32() * 2.0 - 1.0));
        let (sizes, signs) = (vector().abs() + 0.5, vector().signum());
        Transform {
            translation: vector() * 3.0,
            rotation: Quat::from_scaled_axis(vector() * 2.0),
            scale: signs * if is_even { Vec3::splat(sizes.x) } else { sizes },
        }
    }

    #[test]
    fn a_node_goes_where_its_entity_is_put_however_it_is_mirrored() {
        let mut random = fastrand::Rng::with_seed(1);
        for round in 0..300 {
            let above = random_transform(&mut random, true).to_affine();
            let place = NodePlace {
                above: if round % 3 == 0 {
                    Affine3A::IDENTITY
                } else {
                    above
                },
                in_parent: random_transform(&mut random, false),
            };
            let (mut entity, mut offset) = (NodeEntity::default(), Transform::IDENTITY);
            assert_eq!(
                entity.follow(&place, offset, Transform::IDENTITY, true),
                None
            );
            for _ in 0..10 {
                let (mut goal, other) = (entity.written, random_transform(&mut random, false));
                match random.u8(..3) {
                    0 => goal.translation = other.translation,
                    1 => goal.rotation = other.rotation,
                    _ => goal.scale = other.scale,
                }
                offset = entity.follow(&place, offset, goal, true).unwrap();
                let drawn = place.above * with_offset(place.in_parent, &offset).to_affine();
                assert!(
                    drawn.abs_diff_eq(goal.to_affine(), 1e-3),
                    "round {round}: {goal:?}"
                );
                assert_eq!(entity.follow(&place, offset, goal, true), None);
                assert_eq!(entity.written, goal);
            }
        }
    }

    #[test]
    fn turning_a_node_that_clips_move_changes_nothing_else() {
        let mut random = fastrand::Rng::with_seed(2);
        let (mut entity, mut offset) = (NodeEntity::default(), Transform::IDENTITY);
        let mut place = NodePlace {
            above: Affine3A::IDENTITY,
            in_parent: random_transform(&mut random, false),
        };
        for _ in 0..1000 {
            place.above = random_transform(&mut random, true).to_affine();
            assert_eq!(entity.follow(&place, offset, entity.written, true), None);
            let mut turned = entity.written;
            turned.rotation *= Quat::from_rotation_y(0.1);
            offset = entity.follow(&place, offset, turned, true).unwrap();
        }
        assert_eq!((offset.translation, offset.scale), (Vec3::ZERO, Vec3::ONE));
    }
}
