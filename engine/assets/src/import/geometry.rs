//! Turns a glTF primitive into a triangle list, in the pose that the file was saved in.

use glam::{Affine3A, Mat3, Mat4, Vec3};
use gltf::Semantic;
use gltf::mesh::Mode;

use super::{accessor, malformed};
use crate::{Cause, MeshData, Vertex};

pub(super) fn mesh(
    primitive: &gltf::Primitive,
    morph_weights: &[f32],
    joints: Option<&[Mat4]>,
    buffers: &[Vec<u8>],
) -> Result<MeshData, Cause> {
    let positions = primitive
        .get(&Semantic::Positions)
        .ok_or_else(|| malformed("a mesh has no positions"))?;
    let mut vertices: Vec<_> = accessor::floats(&positions, buffers)?
        .into_iter()
        .map(Vertex::at)
        .collect();
    let mut streams = Streams {
        vertices: &mut vertices,
        buffers,
    };
    streams.apply(primitive.get(&Semantic::Normals), |v, normal| {
        v.normal = normal
    })?;
    streams.apply(primitive.get(&Semantic::Tangents), |v, tangent| {
        v.tangent = tangent
    })?;
    streams.apply(primitive.get(&Semantic::TexCoords(0)), |v, uv| {
        v.uv = [uv; 2]
    })?;
    streams.apply(primitive.get(&Semantic::TexCoords(1)), |v, uv| v.uv[1] = uv)?;
    streams.apply(primitive.get(&Semantic::Colors(0)), |v, color| {
        v.color = color
    })?;
    for (target, &weight) in primitive
        .morph_targets()
        .zip(morph_weights)
        .filter(|(_, w)| **w != 0.0)
    {
        let add = |to: &mut [f32; 3], by: [f32; 3]| {
            *to = (Vec3::from(*to) + Vec3::from(by) * weight).into()
        };
        streams.apply(target.positions(), |v, by| add(&mut v.position, by))?;
        streams.apply(target.normals(), |v, by| add(&mut v.normal, by))?;
    }
    if let Some(joints) = joints {
        skin(&mut vertices, primitive, joints, buffers)?;
    }
    let order = match primitive.indices() {
        Some(indices) => accessor::indices(&indices, buffers)?,
        None => (0..vertices.len() as u32).collect(),
    };
    Ok(MeshData::new(
        vertices,
        triangulate(primitive.mode(), order),
    )?)
}

struct Streams<'a> {
    vertices: &'a mut [Vertex],
    buffers: &'a [Vec<u8>],
}

impl Streams<'_> {
    fn apply<const N: usize>(
        &mut self,
        source: Option<gltf::Accessor>,
        set: impl Fn(&mut Vertex, [f32; N]),
    ) -> Result<(), Cause> {
        let Some(source) = source else { return Ok(()) };
        if source.count() != self.vertices.len() {
            return Err(malformed(format!(
                "accessor {} does not have one value a vertex",
                source.index()
            )));
        }
        for (vertex, value) in self
            .vertices
            .iter_mut()
            .zip(accessor::floats(&source, self.buffers)?)
        {
            set(vertex, value);
        }
        Ok(())
    }
}

fn triangulate(mode: Mode, order: Vec<u32>) -> Vec<u32> {
    let count = order.len().saturating_sub(2);
    match mode {
        Mode::Triangles => order,
        Mode::TriangleStrip => (0..count)
            .flat_map(|i| [order[i], order[i + 1 + i % 2], order[i + 2 - i % 2]])
            .collect(),
        Mode::TriangleFan => (0..count)
            .flat_map(|i| [order[0], order[i + 1], order[i + 2]])
            .collect(),
        Mode::Points | Mode::Lines | Mode::LineLoop | Mode::LineStrip => Vec::new(),
    }
}

/// Each joint's matrix, given where the file's nodes are in the model.
pub(super) fn joints(
    skin: &gltf::Skin,
    placed: &[Option<Affine3A>],
    buffers: &[Vec<u8>],
) -> Result<Vec<Mat4>, Cause> {
    let binds = skin
        .inverse_bind_matrices()
        .map(|binds| accessor::items::<[[f32; 4]; 4]>(&binds, buffers));
    let binds = binds.transpose()?.unwrap_or_default();
    let matrix = |(i, joint): (usize, gltf::Node)| match placed[joint.index()] {
        Some(model_from_joint) => {
            model_from_joint
                * binds
                    .get(i)
                    .map_or(Mat4::IDENTITY, Mat4::from_cols_array_2d)
        }
        None => Mat4::IDENTITY,
    };
    Ok(skin.joints().enumerate().map(matrix).collect())
}

fn skin(
    vertices: &mut [Vertex],
    primitive: &gltf::Primitive,
    joints: &[Mat4],
    buffers: &[Vec<u8>],
) -> Result<(), Cause> {
    let mut blends = vec![Mat4::ZERO; vertices.len()];
    let sets = (0..).map_while(|set| {
        primitive
            .get(&Semantic::Joints(set))
            .zip(primitive.get(&Semantic::Weights(set)))
    });
    for (indices, weights) in sets {
        let indices = accessor::floats::<4>(&indices, buffers)?;
        let weights = accessor::floats::<4>(&weights, buffers)?;
        for (blend, (indices, weights)) in blends.iter_mut().zip(indices.into_iter().zip(weights)) {
            for (index, weight) in indices
                .into_iter()
                .zip(weights)
                .filter(|(_, weight)| *weight > 0.0)
            {
                let joint = joints.get(index as usize);
                *blend += *joint
                    .ok_or_else(|| malformed(format!("its skin has no joint {index}")))?
                    * weight;
            }
        }
    }
    // The last element sums the weights, which exporters do not always bring to 1.
    for (vertex, blend) in vertices
        .iter_mut()
        .zip(blends)
        .filter(|(_, blend)| blend.w_axis.w > 0.0)
    {
        let pose = Affine3A::from_mat4(blend / blend.w_axis.w);
        let axes = Mat3::from(pose.matrix3);
        let [x, y, z, handedness] = vertex.tangent;
        vertex.position = pose.transform_point3(vertex.position.into()).into();
        vertex.normal = (axes.inverse().transpose() * Vec3::from(vertex.normal))
            .normalize_or_zero()
            .into();
        vertex.tangent = (axes * Vec3::new(x, y, z))
            .normalize_or_zero()
            .extend(handedness)
            .into();
    }
    Ok(())
}
