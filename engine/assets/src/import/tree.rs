//! Reads the nodes of a file's scene.

use glam::{Affine3A, Mat4, Quat, Vec4};

use super::malformed;
use crate::{AssetErrorCause, ModelNode, NodePose};

/// The scene's nodes, parents first.
pub(super) struct NodeTree<'a> {
    pub(super) nodes: Vec<ModelNode>,
    pub(super) sources: Vec<gltf::Node<'a>>,
    /// Where each is in the model.
    pub(super) placed: Vec<Affine3A>,
    /// For each node of the file, its position in those lists.
    pub(super) positions: Vec<Option<usize>>,
}

impl<'a> NodeTree<'a> {
    pub(super) fn of(document: &'a gltf::Document) -> Result<Self, AssetErrorCause> {
        let mut tree = Self {
            nodes: Vec::new(),
            sources: Vec::new(),
            placed: Vec::new(),
            positions: vec![None; document.nodes().len()],
        };
        let roots = roots(document).into_iter().rev();
        let mut pending: Vec<_> = roots.map(|node| (node, None)).collect();
        while let Some((node, parent)) = pending.pop() {
            let (index, position) = (node.index(), tree.nodes.len());
            if tree.positions[index].replace(position).is_some() {
                return Err(malformed(format!(
                    "node {index} appears twice in the node tree"
                )));
            }
            let parent_from_node =
                Affine3A::from_mat4(Mat4::from_cols_array_2d(&node.transform().matrix()));
            let model_from_parent = parent.map_or(Affine3A::IDENTITY, |parent| tree.placed[parent]);
            let model_from_node = model_from_parent * parent_from_node;
            if !model_from_node.is_finite() {
                return Err(malformed(format!(
                    "the transform of node {index} is not finite"
                )));
            }
            let first = pending.len();
            pending.extend(node.children().map(|child| (child, Some(position))));
            pending[first..].reverse();
            let (translation, rotation, scale) = node.transform().decomposed();
            tree.nodes.push(ModelNode {
                name: node.name().unwrap_or_default().to_owned(),
                parent,
                parent_from_node,
                rest: NodePose {
                    translation: translation.into(),
                    rotation: Quat::from_vec4(Vec4::from(rotation).normalize_or(Vec4::W)),
                    scale: scale.into(),
                },
            });
            tree.sources.push(node);
            tree.placed.push(model_from_node);
        }
        Ok(tree)
    }
}

/// The top nodes of the default scene, or of the whole file where it has no scene.
fn roots(document: &gltf::Document) -> Vec<gltf::Node<'_>> {
    if let Some(scene) = document.default_scene().or(document.scenes().next()) {
        return scene.nodes().collect();
    }
    let mut is_child = vec![false; document.nodes().len()];
    for child in document.nodes().flat_map(|node| node.children()) {
        is_child[child.index()] = true;
    }
    let is_root = |node: &gltf::Node| !is_child[node.index()];
    document.nodes().filter(is_root).collect()
}
