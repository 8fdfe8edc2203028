//! Where a model's parts and joints are at one moment.

use std::sync::Arc;

use glam::{Affine3A, Quat, Vec3};

use crate::{Aabb, BoundClip, MeshData, Model, ModelPart};

/// A node's place within its parent, in the parts that a clip can set.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NodePose {
    /// Where it is.
    pub translation: Vec3,
    /// How it is turned.
    pub rotation: Quat,
    /// How it is stretched.
    pub scale: Vec3,
}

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

/// A model at one moment.
#[derive(Clone, Debug)]
pub struct Pose {
    /// Into the model's space: [`Part::matrix_count`] for each part in turn.
    pub matrices: Vec<Affine3A>,
    /// A box that holds every part.
    pub bounds: Aabb,
}

impl ModelPart {
    /// How many matrices of a [`Pose`] place it: one for each joint of its skin, or else one.
    pub fn matrix_count(&self) -> usize {
        self.mesh.skin().map_or(1, |skin| skin.joints.len())
    }
}

impl Model {
    /// The blend of `samples`, whose clips were bound to this model.
    pub fn pose<'a>(&self, samples: impl IntoIterator<Item = Sample<'a>>) -> Pose {
        let mut placed: Vec<Affine3A> = Vec::with_capacity(self.nodes().len());
        for (node, pose) in self.nodes().iter().zip(self.blend(samples)) {
            let local = pose.map_or(node.parent_from_node, |it| {
                Affine3A::from_scale_rotation_translation(it.scale, it.rotation, it.translation)
            });
            placed.push(node.parent.map_or(local, |parent| placed[parent] * local));
        }
        let (mut matrices, mut bounds) = (Vec::with_capacity(self.parts().len()), None);
        let mut add = |matrix: Affine3A, reach: Aabb| {
            let reach = reach.transformed(&matrix);
            bounds = Some(bounds.map_or(reach, |bounds| reach.union(bounds)));
            matrices.push(matrix);
        };
        for part in self.parts() {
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
        Pose {
            matrices,
            bounds: bounds.unwrap_or_default(),
        }
    }

    /// A still copy in one of its poses, for rays to meet.
    pub fn in_pose(&self, pose: &Pose) -> Self {
        let mut rest = pose.matrices.as_slice();
        let posed = |part: &ModelPart| {
            let matrices = rest.split_off(..part.matrix_count())?;
            let mut part = part.clone();
            match part.mesh.skin() {
                Some(skin) => {
                    let mesh = MeshData::new(skin.deform(matrices), part.mesh.indices().into());
                    part.mesh = Arc::new(mesh.ok()?);
                }
                None => part.model_from_part = matrices[0],
            }
            Some(part)
        };
        Self::new(Vec::new(), self.parts().iter().filter_map(posed).collect())
    }

    /// Each node's pose, or `None` where no clip moves it.
    fn blend<'a>(&self, samples: impl IntoIterator<Item = Sample<'a>>) -> Vec<Option<NodePose>> {
        let nodes = self.nodes();
        let (mut blend, mut total) = (vec![None; nodes.len()], 0.0);
        for Sample { clip, time, weight } in samples.into_iter().filter(|it| it.weight > 0.0) {
            let sample = |poses: &mut [_]| clip.inspect(|clip| clip.sample(time, nodes, poses));
            if total == 0.0 {
                sample(&mut blend);
            } else {
                let (mut poses, share) = (vec![None; nodes.len()], weight / (total + weight));
                sample(&mut poses);
                for ((blend, pose), node) in blend.iter_mut().zip(poses).zip(nodes) {
                    let [from, to] = [*blend, pose].map(|pose| pose.unwrap_or(node.rest));
                    *blend = blend.or(pose).map(|_| NodePose {
                        translation: from.translation.lerp(to.translation, share),
                        rotation: from.rotation.slerp(to.rotation, share),
                        scale: from.scale.lerp(to.scale, share),
                    });
                }
            }
            total += weight;
        }
        blend
    }
}
