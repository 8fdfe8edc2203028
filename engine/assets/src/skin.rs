//! Meshes that bend with joints.

use glam::{Affine3A, Mat4, Vec3};

use crate::{Aabb, Vertex};

/// The joints that move one vertex, laid out as the GPU reads them.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Influence {
    /// Among the skin's joints.
    pub joints: [u32; 4],
    /// They sum to 1.
    pub weights: [f32; 4],
}

/// A mesh as it was bound to its joints.
#[derive(Debug)]
pub struct Skin {
    pub(crate) vertices: Vec<Vertex>,
    pub(crate) influences: Vec<Influence>,
    /// Only those that move a vertex, each with the box round the vertices that it moves.
    pub(crate) joints: Vec<(Joint, Aabb)>,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Joint {
    /// With none, its vertices stay where they were bound.
    pub(crate) node: Option<usize>,
    pub(crate) joint_from_bind: Affine3A,
}

impl Joint {
    /// Where it takes its vertices, given where each node is in the model.
    pub(crate) fn matrix(&self, placed: &[Affine3A]) -> Affine3A {
        (self.node).map_or(Affine3A::IDENTITY, |node| {
            placed[node] * self.joint_from_bind
        })
    }
}

impl Skin {
    /// The vertices before any joint moves them.
    pub fn vertices(&self) -> &[Vertex] {
        &self.vertices
    }

    /// One for each vertex.
    pub fn influences(&self) -> &[Influence] {
        &self.influences
    }

    /// Its `vertices`, which may have been morphed, moved by one matrix for each joint.
    pub(crate) fn deform(&self, vertices: &[Vertex], matrices: &[Affine3A]) -> Vec<Vertex> {
        let deform = |(vertex, influence): (&Vertex, &Influence)| {
            let shares = influence.joints.into_iter().zip(influence.weights);
            let blend = shares.map(|(joint, weight)| Mat4::from(matrices[joint as usize]) * weight);
            let pose = Affine3A::from_mat4(blend.sum());
            let [x, y, z, handedness] = vertex.tangent;
            let normal = (pose.matrix3.inverse().transpose()).mul_vec3(vertex.normal.into());
            let tangent = pose.transform_vector3(Vec3::new(x, y, z));
            Vertex {
                position: pose.transform_point3(vertex.position.into()).into(),
                normal: normal.normalize_or_zero().into(),
                tangent: tangent.normalize_or_zero().extend(handedness).into(),
                ..*vertex
            }
        };
        (vertices.iter().zip(&self.influences).map(deform)).collect()
    }
}
