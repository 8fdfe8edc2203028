//! Reads the nodes of a file's scene.

use std::sync::Arc;

use glam::{Affine3A, Mat4, Quat, Vec4};
use tenon_schema::Transform;

use super::malformed;
use super::parse::ParsedFile;
use crate::morph::MorphNames;
use crate::{AssetErrorCause, MorphTargets, Node, NodeTree};

/// The scene's nodes, parents first.
pub(super) struct SceneNodes<'a> {
    pub(super) nodes: NodeTree,
    pub(super) sources: Vec<gltf::Node<'a>>,
    /// Where each is in the model.
    pub(super) placed: Vec<Affine3A>,
    /// For each node of the file, its position in those lists.
    pub(super) positions: Vec<Option<usize>>,
}

impl<'a> SceneNodes<'a> {
    pub(super) fn of(file: &'a ParsedFile) -> Result<Self, AssetErrorCause> {
        let (document, mut nodes) = (&file.document, Vec::<Node>::new());
        let morphs = Vec::from_iter(document.meshes().map(|mesh| morphs_of(&mesh, file)));
        let mut tree = Self {
            nodes: NodeTree::default(),
            sources: Vec::new(),
            placed: Vec::new(),
            positions: vec![None; document.nodes().len()],
        };
        let roots = roots(document).into_iter().rev();
        let mut pending: Vec<_> = roots.map(|node| (node, None)).collect();
        while let Some((node, parent)) = pending.pop() {
            let (index, position) = (node.index(), nodes.len());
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
            let morphs = node.mesh().and_then(|mesh| morphs[mesh.index()].clone());
            let (morph_names, mesh_weights) = morphs.unzip();
            nodes.push(Node {
                name: node.name().unwrap_or_default().into(),
                parent,
                depth: parent.map_or(0, |parent: usize| nodes[parent].depth + 1),
                subtree: position..position + 1,
                parent_from_node,
                morph_names,
                saved_weights: node
                    .weights()
                    .map(Arc::from)
                    .or(mesh_weights)
                    .unwrap_or_default(),
                rest: Transform {
                    translation: translation.into(),
                    rotation: Quat::from_vec4(Vec4::from(rotation).normalize_or(Vec4::W)),
                    scale: scale.into(),
                },
            });
            tree.sources.push(node);
            tree.placed.push(model_from_node);
        }
        tree.nodes = NodeTree::new(nodes);
        Ok(tree)
    }
}

/// The names and the weights of a mesh's morph targets, which all its nodes share.
fn morphs_of(mesh: &gltf::Mesh, file: &ParsedFile) -> Option<(Arc<MorphNames>, Arc<[f32]>)> {
    let counts = mesh.primitives().map(|it| it.morph_targets().len());
    let count = counts
        .filter(|it| (1..=MorphTargets::MAX_TARGETS).contains(it))
        .max()?;
    let names = MorphNames::new(count, &file.target_names[mesh.index()]);
    Some((Arc::new(names), mesh.weights().unwrap_or_default().into()))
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
