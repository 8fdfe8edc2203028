//! Where a model's parts and joints are at one moment.

use std::sync::Arc;

use glam::Affine3A;
use tenon_schema::{MorphWeight, Transform};

use crate::{Aabb, BoundClip, MeshData, Model, ModelPart, MorphTargets, Node, NodeTree};

/// One clip's share of a pose.
#[derive(Clone, Copy, Debug)]
pub struct Sample<'a> {
    /// With none, the model as it was saved.
    pub clip: Option<&'a BoundClip>,
    /// Seconds into the clip.
    pub time: f32,
    /// How much it counts, against the others.
    pub weight: f32,
}

/// What is done to a node on top of the clips.
#[derive(Clone, Copy, Debug, Default)]
pub struct NodeChange<'a> {
    /// With none, it is for the whole model, and only its `morphs` count.
    pub node: Option<usize>,
    /// See [`with_offset`].
    pub offset: Transform,
    /// Whether the parts at and below it are left out.
    pub hidden: bool,
    /// For the meshes at and below it. A later change's replace an earlier one's.
    pub morphs: &'a [MorphWeight],
}

/// A model at one moment.
#[derive(Clone, Debug, Default)]
pub struct Pose {
    /// Into the model's space: [`ModelPart::matrix_count`] for each part in turn. Those of a hidden
    /// part are zero, which leaves its triangles no area.
    pub matrices: Vec<Affine3A>,
    /// What to add to the saved weights: [`ModelPart::weight_count`] for each part in turn.
    pub weights: Vec<f32>,
    /// For each [`ModelPart::node_material`], the number by which a renderer finds it. The caller fills it in.
    pub materials: Vec<u32>,
    /// A box that holds every part that is not hidden.
    pub bounds: Aabb,
}

/// A node's place, moved and turned along its own axes. Its scale stretches neither, so it turns as
/// a rigid thing.
pub fn with_offset(place: Transform, offset: &Transform) -> Transform {
    if *offset == Transform::IDENTITY {
        return place;
    }
    Transform {
        translation: place.translation + place.rotation * offset.translation,
        rotation: place.rotation * offset.rotation,
        scale: place.scale * offset.scale,
    }
}

impl ModelPart {
    /// How many matrices of a [`Pose`] place it: one for each joint of its skin, or else one.
    pub fn matrix_count(&self) -> usize {
        self.mesh.skin().map_or(1, |skin| skin.joints.len())
    }

    /// How many weights of a [`Pose`] shape it: one for each morph target.
    pub fn weight_count(&self) -> usize {
        self.mesh.morph_targets().map_or(0, MorphTargets::count)
    }
}

impl Node {
    /// Its matrix within its parent, given [where clips put it](NodeTree::animated) and an offset.
    pub fn matrix(&self, animated: Option<Transform>, offset: &Transform) -> Affine3A {
        match animated {
            None if *offset == Transform::IDENTITY => self.parent_from_node,
            _ => with_offset(animated.unwrap_or(self.rest), offset).to_affine(),
        }
    }
}

impl NodeTree {
    /// A node's place within its parent in the blend of `samples`, or `None` if no clip moves it.
    pub fn animated(&self, node: usize, samples: &[Sample]) -> Option<Transform> {
        let (rest, mut blend, mut total) = (self.nodes()[node].rest, None, 0.0);
        for Sample { clip, time, weight } in samples.iter().filter(|it| it.weight > 0.0) {
            let place = clip.and_then(|clip| clip.transform(node, &rest, *time));
            if total == 0.0 {
                blend = place;
            } else if blend.or(place).is_some() {
                let [from, to] = [blend, place].map(|it| it.unwrap_or(rest));
                let share = weight / (total + weight);
                blend = Some(Transform {
                    translation: from.translation.lerp(to.translation, share),
                    rotation: from.rotation.slerp(to.rotation, share),
                    scale: from.scale.lerp(to.scale, share),
                });
            }
            total += weight;
        }
        blend
    }

    /// Sets what a node's mesh adds to each of its saved weights.
    fn weigh(&self, node: usize, samples: &[Sample], changes: &[&NodeChange], added: &mut [f32]) {
        let (nodes, samples) = (self.nodes(), samples.iter().filter(|it| it.weight > 0.0));
        let saved = |target: usize| {
            nodes[node]
                .saved_weights
                .get(target)
                .copied()
                .unwrap_or(0.0)
        };
        let total: f32 = samples.clone().map(|it| it.weight).sum();
        for Sample { clip, time, weight } in samples {
            for (target, added) in added.iter_mut().enumerate() {
                let value = clip.and_then(|clip| clip.weight(node, target, *time));
                *added += value.map_or(0.0, |value| (value - saved(target)) * weight / total);
            }
        }
        let reaches =
            |it: &&&NodeChange| it.node.is_none_or(|top| nodes[top].subtree.contains(&node));
        for morph in changes.iter().filter(reaches).flat_map(|it| it.morphs) {
            let names = nodes[node].morph_names.as_ref();
            let target = names.and_then(|names| names.find(&morph.name));
            if let Some(target) = target.filter(|&it| it < added.len() && morph.weight.is_finite())
            {
                added[target] = morph.weight - saved(target);
            }
        }
    }
}

impl Model {
    /// The blend of `samples`, whose clips were bound to this model, with `changes` on top. Those
    /// are in the order of their nodes.
    pub fn pose(&self, samples: &[Sample], changes: &[NodeChange]) -> Pose {
        let (placed, hidden) = self.place_nodes(samples, changes);
        let morphing = Vec::from_iter(changes.iter().filter(|it| !it.morphs.is_empty()));
        let (mut pose, mut bounds) = (Pose::default(), None);
        pose.matrices.reserve(self.parts().len());
        for part in self.parts() {
            let (first, mut spread) = (pose.weights.len(), Aabb::default());
            pose.weights.resize(first + part.weight_count(), 0.0);
            if part.node.is_some_and(|node| hidden[node]) {
                (pose.matrices).extend(std::iter::repeat_n(Affine3A::ZERO, part.matrix_count()));
                continue;
            }
            if let Some((node, targets)) = part.node.zip(part.mesh.morph_targets()) {
                (self.tree()).weigh(node, samples, &morphing, &mut pose.weights[first..]);
                spread = targets.reach(&pose.weights[first..]);
            }
            let mut add = |matrix: Affine3A, reach: Aabb| {
                let (center, half) = (reach.center + spread.center, reach.half + spread.half);
                let reach = Aabb { center, half }.transformed(&matrix);
                bounds = Some(bounds.map_or(reach, |bounds| reach.union(bounds)));
                pose.matrices.push(matrix);
            };
            let Some(skin) = part.mesh.skin() else {
                let matrix = part.node.map_or(part.model_from_part, |node| placed[node]);
                add(matrix, part.mesh.bounds());
                continue;
            };
            // A vertex lies between the places that its joints would each give it.
            for (joint, reach) in &skin.joints {
                add(joint.matrix(&placed), *reach);
            }
        }
        pose.bounds = bounds.unwrap_or_default();
        pose
    }

    /// Where each node is in the model, and whether it is hidden.
    fn place_nodes(
        &self,
        samples: &[Sample],
        changes: &[NodeChange],
    ) -> (Vec<Affine3A>, Vec<bool>) {
        let nodes = self.tree().nodes();
        let mut placed: Vec<Affine3A> = Vec::with_capacity(nodes.len());
        let mut hidden: Vec<bool> = Vec::with_capacity(nodes.len());
        let mut changes = changes.iter().filter(|it| it.node.is_some()).peekable();
        for (index, node) in nodes.iter().enumerate() {
            let mut is_hidden = node.parent.is_some_and(|parent| hidden[parent]);
            let mut offset = &Transform::IDENTITY;
            while let Some(change) = changes.next_if(|it| it.node == Some(index)) {
                (offset, is_hidden) = (&change.offset, is_hidden || change.hidden);
            }
            let local = node.matrix(self.tree().animated(index, samples), offset);
            placed.push(node.parent.map_or(local, |parent| placed[parent] * local));
            hidden.push(is_hidden);
        }
        (placed, hidden)
    }

    /// A still copy in one of its poses, for rays to meet.
    pub fn in_pose(&self, pose: &Pose) -> Self {
        let (mut matrices, mut weights) = (pose.matrices.as_slice(), pose.weights.as_slice());
        let posed = |part: &ModelPart| {
            let matrices = matrices.split_off(..part.matrix_count())?;
            let weights = weights.split_off(..part.weight_count())?;
            let is_shown = matrices.iter().any(|it| *it != Affine3A::ZERO);
            is_shown.then(|| part.in_pose(matrices, weights))?
        };
        Self::new(
            Arc::default(),
            self.parts().iter().filter_map(posed).collect(),
        )
    }
}

impl ModelPart {
    fn in_pose(&self, matrices: &[Affine3A], weights: &[f32]) -> Option<Self> {
        let (skin, targets) = (self.mesh.skin(), self.mesh.morph_targets());
        let targets = targets.filter(|_| weights.iter().any(|&weight| weight != 0.0));
        let mut part = Self {
            model_from_part: skin.map_or(matrices[0], |_| self.model_from_part),
            node: None,
            ..self.clone()
        };
        if skin.is_some() || targets.is_some() {
            let mut vertices = skin
                .map_or(self.mesh.vertices(), |it| it.vertices())
                .to_vec();
            if let Some(targets) = targets {
                targets.displace(&mut vertices, weights);
            }
            if let Some(skin) = skin {
                vertices = skin.deform(&vertices, matrices);
            }
            part.mesh = Arc::new(MeshData::new(vertices, self.mesh.indices().into()).ok()?);
        }
        Some(part)
    }
}
