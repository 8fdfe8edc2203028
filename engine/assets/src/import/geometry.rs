//! Turns a glTF primitive into a triangle list, in the pose that the file was saved in.

use glam::{Affine3A, Vec3};
use gltf::Semantic;
use gltf::mesh::Mode;

use super::{accessor, malformed, skin};
use crate::skin::Joint;
use crate::{Cause, MeshData, Vertex};

pub(super) fn mesh(
    primitive: &gltf::Primitive,
    morph_weights: &[f32],
    joints: Option<&[Joint]>,
    placed: &[Affine3A],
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
    let mut bound = None;
    if let Some(joints) = joints {
        let skin = skin::bind(vertices, primitive, joints, buffers)?;
        let matrices: Vec<_> =
            (skin.joints.iter().map(|(joint, _)| joint.matrix(placed))).collect();
        vertices = skin.deform(&matrices);
        bound = Some(skin);
    }
    let order = match primitive.indices() {
        Some(indices) => accessor::indices(&indices, buffers)?,
        None => (0..vertices.len() as u32).collect(),
    };
    let mut mesh = MeshData::new(vertices, triangulate(primitive.mode(), order))?;
    mesh.skin = bound;
    Ok(mesh)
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
        let values = accessor::per_vertex(&source, self.vertices.len(), self.buffers)?;
        for (vertex, value) in self.vertices.iter_mut().zip(values) {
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
