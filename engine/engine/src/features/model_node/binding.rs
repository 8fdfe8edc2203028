//! Finds which node each entity stands for.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use tenon_assets::NodeTree;
use tenon_schema::{Entity, Mesh, Mode, ModelNode, Slot, Space, Transform};

use crate::world::EntityStore;
use crate::{OptionalBuiltin, Session};

/// The entities that can stand for the nodes of one entity's model.
const MAX_NODES: usize = 1024;
/// The ancestors that such a node can have.
const MAX_DEPTH: usize = 256;

/// A model, and the entities that stand for its nodes.
#[derive(Clone)]
pub(super) struct BoundModel {
    pub(super) tree: Arc<NodeTree>,
    /// Those nodes and their ancestors, parents first. No others need to be placed.
    pub(super) links: Vec<Link>,
    /// In the same order.
    pub(super) nodes: Vec<BoundNode>,
    /// Whether clips moved it in the last frame.
    pub(super) is_animated: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Link {
    /// In the tree.
    pub(super) node: usize,
    /// Among the links.
    pub(super) parent: Option<usize>,
}

/// A node that an entity stands for.
#[derive(Clone, Debug)]
pub struct BoundNode {
    /// The entity's slot.
    pub slot: Slot,
    /// The node's name.
    pub name: Arc<str>,
    /// How far it is from where its file and its clips put it. It is finite.
    pub offset: Transform,
    pub(super) link: usize,
    /// The link that the entity's parent stands for, unless that is the model's entity.
    pub(super) parent_link: Option<usize>,
}

/// By their index in the tree: each node's entity, and the node of that one's parent.
type FoundNodes = BTreeMap<usize, (Slot, Option<usize>)>;

impl BoundModel {
    fn new(tree: Arc<NodeTree>, found: &FoundNodes) -> Self {
        let mut needed = BTreeSet::new();
        for &node in found.keys() {
            let lineage = std::iter::successors(Some(node), |&it| tree.nodes()[it].parent);
            lineage.take_while(|&it| needed.insert(it)).for_each(drop);
        }
        let needed = Vec::from_iter(needed);
        let link_of = |node: usize| needed.partition_point(|&other| other < node);
        let link = |&node: &usize| Link {
            node,
            parent: tree.nodes()[node].parent.map(link_of),
        };
        let bound = |(&node, &(slot, parent)): (&usize, &(Slot, Option<usize>))| BoundNode {
            slot,
            name: tree.nodes()[node].name.clone(),
            offset: Transform::IDENTITY,
            link: link_of(node),
            parent_link: parent.map(link_of),
        };
        Self {
            links: needed.iter().map(link).collect(),
            nodes: found.iter().map(bound).collect(),
            is_animated: true,
            tree,
        }
    }
}

impl EntityStore {
    /// The nearest entity that stands for no node.
    pub(super) fn model_at_or_above(&self, slot: Slot) -> Option<Slot> {
        let nodes = ModelNode::column(&self.builtins);
        let lineage = std::iter::once(slot).chain(self.hierarchy.ancestors(slot));
        lineage
            .take(MAX_DEPTH + 2)
            .find(|it| !nodes.contains_key(it))
    }

    /// Binds every model that is due. It moves no entity, so it can run during a hook.
    pub(super) fn bind_nodes(&mut self, space: &Space) {
        while let Some(model) = self.features.model_node.to_bind.pop_first() {
            let new = self.find_nodes(space, model);
            let own = &mut self.features.model_node;
            let old = own.models.remove(&model);
            if old.is_some() || new.is_some() {
                self.restyled.touch(model, space.now());
            }
            for node in old.into_iter().flat_map(|it| it.nodes) {
                let entity = own.entities.get_mut(&node.slot);
                if let Some(entity) = entity.filter(|it| it.model == Some(model)) {
                    entity.model = None;
                    own.released.insert(node.slot);
                }
            }
            if let Some(new) = new {
                for node in &new.nodes {
                    own.entities.entry(node.slot).or_default().model = Some(model);
                }
                own.models.insert(model, new);
                own.to_place.insert(model);
            }
        }
    }

    fn find_nodes(&mut self, space: &Space, model: Slot) -> Option<BoundModel> {
        if let Some(node) = ModelNode::column(&self.builtins).get(&model) {
            if space.parents()[model as usize] == Space::NO_SLOT && !node.name.is_empty() {
                self.note_unbound(space, model, "it has no parent with a model".into());
            }
            return None;
        }
        let mut pending = self.named_children(model, None);
        let first = pending.last()?.0;
        let tree = self.tree_of(space, model);
        let tree = tree
            .map_err(|why| self.note_unbound(space, first, why))
            .ok()?;
        let mut found = FoundNodes::new();
        for _ in 0..MAX_NODES {
            let Some((slot, parent)) = pending.pop() else {
                break;
            };
            let name = &ModelNode::column(&self.builtins)[&slot].name;
            let owner = |node| found.get(&node).map(|it: &(Slot, _)| it.0);
            match self.free_node(space, &tree, name, parent, owner) {
                Ok(node) => {
                    found.insert(node, (slot, parent));
                    pending.extend(self.named_children(slot, Some(node)));
                }
                Err(why) => self.note_unbound(space, slot, why),
            }
        }
        if let Some(&(slot, _)) = pending.last() {
            self.note_unbound(space, slot, too_many());
        }
        (!found.is_empty()).then(|| BoundModel::new(tree, &found))
    }

    /// The children that name a node, last first, each with their parent's.
    fn named_children(&self, parent: Slot, node: Option<usize>) -> Vec<(Slot, Option<usize>)> {
        let nodes = ModelNode::column(&self.builtins);
        let is_named = |slot: &Slot| nodes.get(slot).is_some_and(|it| !it.name.is_empty());
        let named = self.hierarchy.children(parent).filter(is_named);
        let mut named = Vec::from_iter(named.take(MAX_NODES + 1).map(|slot| (slot, node)));
        named.reverse();
        named
    }

    fn tree_of(&mut self, space: &Space, model: Slot) -> Result<Arc<NodeTree>, String> {
        let mesh = Mesh::column(&self.builtins).get(&model);
        match mesh.and_then(|mesh| mesh.model.path()) {
            Some(path) => self.features.model_node.files.tree(path),
            None => Err(format!("{} has no model", self.quoted_name(space, model))),
        }
    }

    /// The node called `name`, if an entity under that of the node `parent` can stand for it.
    fn free_node(
        &self,
        space: &Space,
        tree: &NodeTree,
        name: &str,
        parent: Option<usize>,
        owner: impl Fn(usize) -> Option<Slot>,
    ) -> Result<usize, String> {
        let missing = || {
            format!(
                "the model has no node `{name:.200}`; it has {}",
                tree.listed_names()
            )
        };
        let node = tree.find(name).ok_or_else(missing)?;
        if let Some(owner) = owner(node) {
            return Err(format!(
                "{} already stands for `{name}`",
                self.quoted_name(space, owner)
            ));
        }
        let parent = parent.map(|parent| &tree.nodes()[parent]);
        if let Some(parent) = parent.filter(|it| !it.subtree.contains(&node)) {
            return Err(format!(
                "`{name}` is not below `{}` in the model",
                parent.name
            ));
        }
        if tree.nodes()[node].depth > MAX_DEPTH {
            return Err(format!("`{name}` has more than {MAX_DEPTH} nodes above it"));
        }
        Ok(node)
    }

    fn note_unbound(&mut self, space: &Space, slot: Slot, why: String) {
        let text = format!(
            "{} stands for no node: {why}.",
            self.quoted_name(space, slot)
        );
        self.features.model_node.problems.insert(slot, text);
    }

    fn quoted_name(&self, space: &Space, slot: Slot) -> String {
        let name = self.name(space, space.entities()[slot as usize]);
        format!("\"{}\"", name.map_or("", |name| name))
    }
}

fn too_many() -> String {
    format!("at most {MAX_NODES} entities stand for the nodes of one model")
}

impl Session {
    /// Where a new entity belongs that is to stand for the node `name` of the model at or above `below`:
    /// under the entity of the nearest node above it, or else the model's. The error says why there can be none.
    pub fn parent_for_node(&mut self, below: Entity, name: &str) -> Result<Entity, String> {
        self.refresh_model_nodes();
        let (space, store) = (&self.world.space, &mut self.world.store);
        let slot = crate::world::live_slot(space, below).map_err(|error| error.to_string())?;
        let model = store.model_at_or_above(slot).unwrap_or(slot);
        let tree = store.tree_of(space, model)?;
        let (store, bound) = (&self.world.store, self.world.bound_nodes(model));
        if bound.len() >= MAX_NODES {
            return Err(too_many());
        }
        let bound = Vec::from_iter(
            bound
                .iter()
                .filter_map(|it| Some((tree.find(&it.name)?, it.slot))),
        );
        let parent = bound.iter().find(|it| it.1 == slot).map(|it| it.0);
        let owner = |node| bound.iter().find(|it| it.0 == node).map(|it| it.1);
        let node = store.free_node(space, &tree, name, parent, owner)?;
        let above = bound
            .iter()
            .filter(|it| tree.nodes()[it.0].subtree.contains(&node));
        let mut above = above.map(|it| space.entities()[it.1 as usize]);
        // A scene cannot hold a child of what code has made.
        let is_playing = self.context.settings.mode == Mode::Play;
        let nearest = above.rfind(|entity| is_playing || !entity.is_spawned());
        Ok(nearest.unwrap_or(space.entities()[model as usize]))
    }
}
