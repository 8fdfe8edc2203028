//! Turns a glTF primitive into a triangle list, in the pose that the file was saved in.

use glam::{Affine3A, Vec3};
use gltf::Semantic;
use gltf::mesh::Mode;

use super::accessor::Buffers;
use super::{accessor, malformed, morph, skin};
use crate::budget::Reservation;
use crate::skin::Joint;
use crate::{AssetErrorCause, Influence, MeshData, MeshError, Vertex};

/// Points and lines are not drawn.
pub(super) fn has_triangles(primitive: &gltf::Primitive) -> bool {
    matches!(
        primitive.mode(),
        Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan
    )
}

/// `second_uv_set` is the set of coordinates that the primitive's material uses beside the first.
///
/// With the mesh comes why its morph targets cannot move, if they cannot. It is still drawn as saved.
pub(super) fn mesh(
    primitive: &gltf::Primitive,
    second_uv_set: u32,
    morph_weights: &[f32],
    joints: Option<&[Joint]>,
    placed: &[Affine3A],
    buffers: &Buffers,
    memory: &mut Reservation,
) -> Result<(MeshData, Option<AssetErrorCause>), AssetErrorCause> {
    let positions = primitive.get(&Semantic::Positions);
    let positions = positions.ok_or_else(|| malformed("a mesh has no positions"))?;
    let listed = primitive.indices().as_ref().unwrap_or(&positions).count();
    let index_count = match primitive.mode() {
        Mode::Triangles => listed,
        _ => listed.saturating_sub(2).saturating_mul(3),
    };
    if positions.count() > MeshData::MAX_VERTICES || index_count > MeshData::MAX_INDICES {
        return Err(MeshError::TooLarge.into());
    }
    // Some exporters give every primitive the whole model's list of vertices.
    let is_trimmed = joints.is_none() && index_count < positions.count();
    let vertex_bytes = match joints {
        Some(_) => positions.count() * (2 * size_of::<Vertex>() + size_of::<Influence>()),
        None => positions.count().min(index_count) * size_of::<Vertex>(),
    };
    memory.grow((vertex_bytes + index_count * size_of::<u32>()) as u64)?;
    let points = accessor::floats(&positions, buffers)?;
    let mut vertices: Vec<_> = points.into_iter().map(Vertex::at).collect();
    let mut streams = Streams {
        vertices: &mut vertices,
        buffers,
    };
    let get = |semantic| primitive.get(&semantic);
    let uvs = |set| get(Semantic::TexCoords(set));
    streams.apply(get(Semantic::Normals), |v, normal| v.normal = normal)?;
    streams.apply(get(Semantic::Tangents), |v, tangent| v.tangent = tangent)?;
    streams.apply(uvs(0), |v, uv| v.uv = [uv; 2])?;
    streams.apply(uvs(second_uv_set), |v, uv| v.uv[1] = uv)?;
    streams.apply(get(Semantic::Colors(0)), |v, color: [f32; 4]| {
        v.color = color.map(|lane| (lane * f32::from(u16::MAX)).round() as u16)
    })?;
    buffers.spend(morph_weights.len())?;
    let morphs = primitive.morph_targets().zip(morph_weights);
    for (target, &weight) in morphs.filter(|(_, w)| **w != 0.0) {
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
        vertices = skin.deform(skin.vertices(), &matrices);
        bound = Some(skin);
    }
    let order = match primitive.indices() {
        Some(indices) => accessor::indices(&indices, buffers)?,
        None => (0..vertices.len() as u32).collect(),
    };
    let mut indices = triangulate(primitive.mode(), order);
    let kept = is_trimmed.then(|| renumber(&mut indices));
    if let Some(kept) = &kept {
        vertices = only(&vertices, kept)?;
    }
    let mut mesh = MeshData::new(vertices, indices)?;
    mesh.skin = bound;
    let targets = morph::targets(
        primitive,
        positions.count(),
        kept.as_deref(),
        buffers,
        memory,
    );
    let problem = targets.map(|targets| mesh.morph_targets = targets).err();
    Ok((mesh, problem))
}

/// The vertices that `indices` name, in their order. The indices are changed to count among those.
fn renumber(indices: &mut [u32]) -> Vec<u32> {
    let mut used = indices.to_vec();
    used.sort_unstable();
    used.dedup();
    for index in indices {
        *index = used.partition_point(|&other| other < *index) as u32;
    }
    used
}

fn only(vertices: &[Vertex], used: &[u32]) -> Result<Vec<Vertex>, MeshError> {
    let vertex = |&index: &u32| {
        let (vertex, vertices) = (vertices.get(index as usize).copied(), vertices.len());
        vertex.ok_or(MeshError::IndexOutOfRange { index, vertices })
    };
    used.iter().map(vertex).collect()
}

struct Streams<'a> {
    vertices: &'a mut [Vertex],
    buffers: &'a Buffers,
}

impl Streams<'_> {
    fn apply<const N: usize>(
        &mut self,
        source: Option<gltf::Accessor>,
        set: impl Fn(&mut Vertex, [f32; N]),
    ) -> Result<(), AssetErrorCause> {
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
