//! The tree of a model's nodes.

use std::ops::Range;
use std::sync::Arc;

use glam::Affine3A;
use tenon_schema::{FastMap, Transform};

use crate::import::AssetLoad;
use crate::morph::MorphNames;
use crate::{AssetError, AssetFiles};

/// How many names a message lists.
const MAX_LISTED: usize = 20;

/// The nodes of a file's scene. Each is followed by its descendants.
#[derive(Debug, Default)]
pub struct NodeTree {
    nodes: Vec<Node>,
    by_name: FastMap<Arc<str>, usize>,
}

/// A node of the file that a model came from.
#[derive(Clone, Debug)]
pub struct Node {
    /// Its name, which no other in the tree has. The second that a file calls `Head` is `Head#2`,
    /// and those with no name are `#1`, `#2` and so on.
    pub name: Arc<str>,
    /// The index of its parent, which comes earlier.
    pub parent: Option<usize>,
    /// How many ancestors it has.
    pub depth: usize,
    /// Its own index, and those of its descendants.
    pub subtree: Range<usize>,
    /// Its place within its parent.
    pub parent_from_node: Affine3A,
    /// The same, in the parts that a clip can replace.
    pub rest: Transform,
    /// The morph targets of its mesh.
    pub(crate) morph_names: Option<Arc<MorphNames>>,
    /// The weights that they were saved with. Those that are left out are 0.
    pub(crate) saved_weights: Arc<[f32]>,
}

impl NodeTree {
    /// Takes nodes that have their file's names, and subtrees of only themselves.
    pub(crate) fn new(mut nodes: Vec<Node>) -> Self {
        let (mut by_name, mut counts) = (FastMap::default(), FastMap::default());
        for (index, node) in nodes.iter_mut().enumerate() {
            let given = node.name.clone();
            let count = counts
                .entry(given.clone())
                .or_insert(usize::from(!given.is_empty()));
            while node.name.is_empty() || by_name.contains_key(&node.name) {
                *count += 1;
                node.name = format!("{given}#{count}").into();
            }
            by_name.insert(node.name.clone(), index);
        }
        for index in (0..nodes.len()).rev() {
            if let Some(parent) = nodes[index].parent {
                nodes[parent].subtree.end = nodes[parent].subtree.end.max(nodes[index].subtree.end);
            }
        }
        Self { nodes, by_name }
    }

    /// Reads the nodes of the file at `path` and nothing else of it, on this thread.
    pub fn read(files: &dyn AssetFiles, path: &str) -> Result<Self, AssetError> {
        let textures = Default::default();
        let mut load = AssetLoad::new(files, &textures, &Default::default());
        (load.guarded(|load| load.nodes(path))).map_err(|cause| cause.in_file(path))
    }

    /// Every node.
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// The index of the node called `name`.
    pub fn find(&self, name: &str) -> Option<usize> {
        self.by_name.get(name).copied()
    }

    /// The first of its nodes' names, for a message.
    pub fn listed_names(&self) -> String {
        listed(self.nodes.iter().map(|node| &*node.name))
    }

    /// The names of the morph targets of the nodes at some indices. Meshes can share a name.
    pub fn morph_names(&self, nodes: Range<usize>) -> impl Iterator<Item = &str> {
        let meshes = self.nodes[nodes].iter().flat_map(|node| &node.morph_names);
        meshes.flat_map(|names| names.iter())
    }

    /// The first of those, for a message.
    pub fn listed_morph_names(&self, nodes: Range<usize>) -> String {
        let mut seen = tenon_schema::FastSet::default();
        listed(self.morph_names(nodes).filter(|name| seen.insert(*name)))
    }
}

fn listed<'a>(mut names: impl Iterator<Item = &'a str>) -> String {
    let first = Vec::from_iter(names.by_ref().take(MAX_LISTED)).join(", ");
    match names.count() {
        0 if first.is_empty() => "none".into(),
        0 => first,
        others => format!("{first} and {others} more"),
    }
}
