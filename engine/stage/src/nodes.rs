//! What an entity, and those that stand for its model's nodes, do to the model.

use std::sync::Arc;

use tenon_assets::{Model, NodeChange};
use tenon_engine::World;
use tenon_schema::{Entity, FastSet, Material, MorphWeight, Morphs, Slot, Transform};

use crate::appearances::NodeMaterials;
use crate::materials::SharedMaterial;
use crate::stage::SlotState;

/// The weights of one `Morphs` that count.
const MAX_WEIGHTS: usize = 1024;
/// A plugin can name any number of targets.
const MAX_WARNINGS: usize = 1000;

/// All that changes one entity's model, but for clips.
#[derive(Default, PartialEq)]
pub(crate) struct StagedNodes {
    morphs: Vec<MorphWeight>,
    nodes: Vec<StagedNode>,
}

#[derive(PartialEq)]
struct StagedNode {
    slot: Slot,
    name: Arc<str>,
    offset: Transform,
    disabled: bool,
    has_material: bool,
    morphs: Vec<MorphWeight>,
}

fn morphs_of(world: &World, entity: Entity) -> Vec<MorphWeight> {
    let weights = world
        .get::<Morphs>(entity)
        .map_or(&[][..], |it| &it.weights);
    weights[..weights.len().min(MAX_WEIGHTS)].to_vec()
}

/// The materials of a slot's nodes, in the order of [`StagedNodes::material_slots`].
pub(crate) fn node_materials(world: &World, slot: Slot) -> NodeMaterials {
    let materials = world.bound_nodes(slot).iter().filter_map(|node| {
        let material = world.drawn_material(world.space().entities()[node.slot as usize])?;
        Some((node.name.clone(), SharedMaterial::from(&*material)))
    });
    materials.collect()
}

impl StagedNodes {
    pub(crate) fn of(world: &World, slot: Slot) -> Self {
        let entities = world.space().entities();
        let nodes = world.bound_nodes(slot).iter().map(|node| StagedNode {
            slot: node.slot,
            name: node.name.clone(),
            offset: node.offset,
            disabled: world.space().is_disabled(node.slot),
            has_material: world
                .get::<Material>(entities[node.slot as usize])
                .is_some(),
            morphs: morphs_of(world, entities[node.slot as usize]),
        });
        Self {
            morphs: morphs_of(world, entities[slot as usize]),
            nodes: nodes.collect(),
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.morphs.is_empty() && self.nodes.is_empty()
    }

    pub(crate) fn material_slots(&self) -> Vec<Slot> {
        let with_material = self.nodes.iter().filter(|node| node.has_material);
        with_material.map(|node| node.slot).collect()
    }

    /// Only those that change something. Nodes are found by name, since the file may have changed
    /// since the engine read it.
    pub(crate) fn changes(&self, model: &Model, states: &[SlotState]) -> Vec<NodeChange<'_>> {
        let of_model = NodeChange {
            morphs: &self.morphs,
            ..NodeChange::default()
        };
        let of_nodes = self.nodes.iter().filter_map(|node| {
            Some(NodeChange {
                node: Some(model.tree().find(&node.name)?),
                offset: node.offset,
                hidden: states[node.slot as usize].hidden_itself,
                morphs: &node.morphs,
            })
        });
        let matters = |it: &NodeChange| {
            it.hidden || !it.morphs.is_empty() || it.offset != Transform::IDENTITY
        };
        let mut changes = Vec::from_iter(of_nodes.chain([of_model]).filter(matters));
        changes.sort_by_key(|change| change.node);
        changes
    }

    /// Whether it sets the same targets as `other`, whatever their weights.
    pub(crate) fn has_same_targets(&self, other: &Self) -> bool {
        self.target_names().eq(other.target_names())
    }

    fn target_names(&self) -> impl Iterator<Item = &String> {
        let lists = self
            .nodes
            .iter()
            .map(|node| &node.morphs)
            .chain([&self.morphs]);
        lists.flatten().map(|morph| &morph.name)
    }
}

/// Logs the targets that `changes` name and the model lacks, unless that is among `warnings`.
pub(crate) fn warn_of_missing_targets(
    model: &Model,
    changes: &[NodeChange],
    warnings: &mut FastSet<String>,
) {
    let tree = model.tree();
    for change in changes.iter().filter(|it| !it.morphs.is_empty()) {
        let top = change.node.map(|node| &tree.nodes()[node]);
        let nodes = top.map_or(0..tree.nodes().len(), |top| top.subtree.clone());
        let known = FastSet::from_iter(tree.morph_names(nodes.clone()));
        let is_missing =
            |it: &&MorphWeight| !it.name.is_empty() && !known.contains(it.name.as_str());
        if let Some(missing) = change.morphs.iter().find(is_missing) {
            let text = format!(
                "{} has no morph target `{:.100}`; it has {}",
                top.map_or("the model".into(), |top| format!("the node `{}`", top.name)),
                missing.name,
                tree.listed_morph_names(nodes)
            );
            if warnings.len() < MAX_WARNINGS && warnings.insert(text.clone()) {
                tracing::warn!("{text}");
            }
        }
    }
}
