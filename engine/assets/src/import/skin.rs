//! Reads which joints move a primitive's vertices.

use std::collections::HashMap;

use glam::{Affine3A, Mat4};
use gltf::Semantic;

use super::accessor::Buffers;
use super::tree::SceneNodes;
use super::{accessor, malformed};
use crate::skin::Joint;
use crate::{Aabb, AssetErrorCause, Influence, Skin, Vertex};

pub(super) fn joints(
    skin: &gltf::Skin,
    tree: &SceneNodes,
    buffers: &Buffers,
) -> Result<Vec<Joint>, AssetErrorCause> {
    let bad = |what| malformed(format!("skin {} {what}", skin.index()));
    buffers.spend(skin.joints().count())?;
    let binds = match skin.inverse_bind_matrices() {
        Some(binds) => {
            accessor::require_at_most(&binds, 1 << 16)?;
            accessor::items::<[[f32; 4]; 4]>(&binds, buffers)?
        }
        None => vec![Mat4::IDENTITY.to_cols_array_2d(); skin.joints().count()],
    };
    let joint = |(index, node): (usize, gltf::Node)| {
        let bind = binds.get(index).map(Mat4::from_cols_array_2d);
        let bind = bind.ok_or_else(|| bad("has fewer bind matrices than joints"))?;
        if !bind.is_finite() {
            return Err(bad("has a bind matrix that is not finite"));
        }
        Ok(Joint {
            node: tree.positions[node.index()],
            joint_from_bind: Affine3A::from_mat4(bind),
        })
    };
    skin.joints().enumerate().map(joint).collect()
}

pub(super) fn bind(
    vertices: Vec<Vertex>,
    primitive: &gltf::Primitive,
    joints: &[Joint],
    buffers: &Buffers,
) -> Result<Skin, AssetErrorCause> {
    let mut influences = strongest(vertices.len(), primitive, buffers)?;
    let (mut used, mut positions) = (Vec::<(Joint, Aabb)>::new(), HashMap::new());
    for (vertex, influence) in vertices.iter().zip(&mut influences) {
        // Exporters do not always bring the weights to 1, and some leave a vertex with none.
        let total: f32 = influence.weights.iter().sum();
        let is_loose = !total.is_normal();
        influence.weights = match is_loose {
            true => [1.0, 0.0, 0.0, 0.0],
            false => influence.weights.map(|weight| weight / total),
        };
        let point = Aabb::from_min_max(vertex.position.into(), vertex.position.into());
        for (index, weight) in influence.joints.iter_mut().zip(influence.weights) {
            let source = Some(std::mem::take(index)).filter(|_| !is_loose);
            if weight == 0.0 {
                continue;
            }
            *index = *positions.entry(source).or_insert(used.len() as u32);
            if let Some((_, reach)) = used.get_mut(*index as usize) {
                *reach = reach.union(point);
                continue;
            }
            let joint = source.map(|index| {
                let joint = joints.get(index as usize).copied();
                joint.ok_or_else(|| malformed(format!("its skin has no joint {index}")))
            });
            used.push((joint.transpose()?.unwrap_or_default(), point));
        }
    }
    Ok(Skin {
        vertices,
        influences,
        joints: used,
    })
}

/// The four heaviest joints of each vertex, from all its sets.
fn strongest(
    count: usize,
    primitive: &gltf::Primitive,
    buffers: &Buffers,
) -> Result<Vec<Influence>, AssetErrorCause> {
    let mut influences = vec![Influence::default(); count];
    for set in 0.. {
        let Some(joints) = primitive.get(&Semantic::Joints(set)) else {
            break;
        };
        let weights = primitive.get(&Semantic::Weights(set));
        let weights = weights.ok_or_else(|| malformed("a mesh has joints but no weights"))?;
        let joints = accessor::per_vertex::<4>(&joints, count, buffers)?;
        let weights = accessor::per_vertex::<4>(&weights, count, buffers)?;
        for (vertex, influence) in influences.iter_mut().enumerate() {
            let joints = joints[vertex].map(|it| it as u32);
            for (mut joint, mut weight) in joints.into_iter().zip(weights[vertex]) {
                if !weight.is_finite() {
                    return Err(malformed(format!(
                        "a weight of vertex {vertex} is not finite"
                    )));
                }
                for place in 0..4 {
                    if weight > influence.weights[place] {
                        std::mem::swap(&mut weight, &mut influence.weights[place]);
                        std::mem::swap(&mut joint, &mut influence.joints[place]);
                    }
                }
            }
        }
    }
    Ok(influences)
}
