//! Reads a primitive's morph targets.

use glam::Vec3;

use super::accessor::{self, Buffers};
use super::malformed;
use crate::budget::Reservation;
use crate::{Aabb, AssetErrorCause, MorphOffset, MorphTargets};

/// The primitive has `vertex_count` vertices in the file, of which the mesh may keep only some.
pub(super) fn targets(
    primitive: &gltf::Primitive,
    vertex_count: usize,
    kept: Option<&[u32]>,
    buffers: &Buffers,
    memory: &mut Reservation,
) -> Result<Option<MorphTargets>, AssetErrorCause> {
    let count = primitive.morph_targets().len();
    let kept_count = kept.map_or(vertex_count, <[u32]>::len);
    if count == 0 || kept_count == 0 {
        return Ok(None);
    }
    if count > MorphTargets::MAX_TARGETS || count * kept_count > MorphTargets::MAX_OFFSETS {
        return Err(AssetErrorCause::Limit(format!(
            "it has {count} targets of {kept_count} vertices, and the limits are {} targets and {} targets times vertices",
            MorphTargets::MAX_TARGETS,
            MorphTargets::MAX_OFFSETS
        )));
    }
    memory.grow((count * kept_count * size_of::<MorphOffset>()) as u64)?;
    let (mut offsets, mut reaches) = (vec![MorphOffset::default(); count * kept_count], Vec::new());
    for (index, target) in primitive.morph_targets().enumerate() {
        let read = |source: Option<gltf::Accessor>| {
            let Some(source) = source else {
                return Ok(vec![[0.0; 3]; kept_count]);
            };
            let all = accessor::per_vertex::<3>(&source, vertex_count, buffers)?;
            if !all.as_flattened().iter().all(|it| it.is_finite()) {
                return Err(malformed(format!("target {index} is not finite")));
            }
            Ok(match kept {
                Some(kept) => kept.iter().map(|&vertex| all[vertex as usize]).collect(),
                None => all,
            })
        };
        let (positions, normals) = (read(target.positions())?, read(target.normals())?);
        reaches.extend(Aabb::around(positions.iter().copied().map(Vec3::from)));
        for (vertex, (position, normal)) in positions.into_iter().zip(normals).enumerate() {
            offsets[vertex * count + index] = MorphOffset { position, normal };
        }
    }
    Ok(Some(MorphTargets { offsets, reaches }))
}
