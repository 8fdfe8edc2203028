//! Turns a record into the entities that it stands for.

use std::borrow::Cow;
use std::collections::BTreeSet;

use tenon_migrate::Stored;
use tenon_schema::{Catalog, Entity, FastMap, FastSet};

use super::library::{FlattenedPrefab, FlattenedPrefabs};
use super::{PrefabError, Prefabs};
use crate::record::{block_needs, replace_in_block, repoint};
use crate::{Document, EntityAddress, PrefabInstance, Record, StoredComponents};

/// What one record stands for.
#[derive(Clone, Debug, PartialEq)]
pub struct Expansion<'a> {
    /// The record's own entity, then those inside its prefab, as the hierarchy lists them.
    pub entities: Vec<ExpandedEntity<'a>>,
    /// What is wrong with its prefab, or with prefabs inside that.
    pub problems: Vec<PrefabError>,
}

/// One entity of the world.
#[derive(Clone, Debug, PartialEq)]
pub struct ExpandedEntity<'a> {
    /// Its id in the world.
    pub id: Entity,
    /// Its name.
    pub name: Cow<'a, str>,
    /// Its parent's id in the world, or [`Entity::NONE`].
    pub parent: Entity,
    /// Where an edit of it is written: see [`DocumentDelta::own_layer`](crate::DocumentDelta::own_layer).
    pub address: EntityAddress,
    /// What is said about its components, from the innermost prefab outwards.
    pub layers: Vec<ComponentLayer<'a>>,
}

/// What one document says about one component of an entity.
#[derive(Clone, Debug, PartialEq)]
pub struct ComponentLayer<'a> {
    /// The name that this document knows the type by.
    pub type_name: Cow<'a, str>,
    /// The values, with references in the world's ids; or `None` if the component is taken off.
    pub stored: Option<Cow<'a, Stored>>,
    /// 0 for the entity's own layer, 1 for its prefab's, and so on inwards.
    pub depth: usize,
}

/// The layers that make up one component of an entity.
#[derive(Clone, Debug, PartialEq)]
pub struct ComponentStack<'a> {
    /// The type's current name, or its stored one if the catalog lacks it.
    pub type_name: &'a str,
    /// The type's place in the catalog.
    pub position: Option<usize>,
    /// At least one, to be fitted in this order. None of them takes the component off.
    pub layers: Vec<&'a ComponentLayer<'a>>,
}

impl ExpandedEntity<'_> {
    /// The entity's components: its layers by type, whatever they call it, less what is taken off.
    pub fn stacks<'s>(&'s self, catalog: &'s Catalog) -> Vec<ComponentStack<'s>> {
        let mut stacks: Vec<ComponentStack> = Vec::with_capacity(self.layers.len());
        // A search is quicker for the usual few, but a file can give one entity any number.
        let mut by_name = (self.layers.len() > 32).then(FastMap::<&str, usize>::default);
        for layer in &self.layers {
            let position = catalog.position(&layer.type_name);
            let type_name = position.map_or(&*layer.type_name, |position| {
                &catalog.types()[position].name
            });
            let latest = match &by_name {
                Some(by_name) => by_name.get(type_name).copied(),
                None => stacks.iter().rposition(|it| it.type_name == type_name),
            };
            let stack = latest.map(|index| &mut stacks[index]);
            match (stack.filter(|it| !it.layers.is_empty()), &layer.stored) {
                (None, None) => {}
                (Some(stack), None) => stack.layers.clear(),
                (None, Some(_)) => {
                    if let Some(by_name) = &mut by_name {
                        by_name.insert(type_name, stacks.len());
                    }
                    stacks.push(ComponentStack {
                        type_name,
                        position,
                        layers: vec![layer],
                    });
                }
                (Some(stack), Some(_)) => {
                    // Where one document has a type under two names, the current one wins.
                    let current = stack.layers.iter().position(|other| {
                        other.depth == layer.depth && other.type_name == type_name
                    });
                    let index = current.unwrap_or(stack.layers.len());
                    stack.layers.insert(index, layer);
                }
            }
        }
        stacks.retain(|stack| !stack.layers.is_empty());
        stacks
    }

    /// A copy that borrows nothing.
    pub fn into_owned(self) -> ExpandedEntity<'static> {
        let layers = self.layers.into_iter().map(|layer| ComponentLayer {
            type_name: Cow::Owned(layer.type_name.into_owned()),
            stored: layer.stored.map(|stored| Cow::Owned(stored.into_owned())),
            depth: layer.depth,
        });
        ExpandedEntity {
            id: self.id,
            name: Cow::Owned(self.name.into_owned()),
            parent: self.parent,
            address: self.address,
            layers: layers.collect(),
        }
    }
}

/// The entities that `record` stands for. If its prefab cannot be used, that is its root alone.
///
/// A parent inside another instance is taken to exist; [`Document::expand`] checks that it does.
pub fn expand<'a>(record: &'a Record, prefabs: &'a Prefabs) -> Expansion<'a> {
    expand_in(record, prefabs.flattened())
}

impl Document {
    /// [Expands](expand) one record. If its parent is an entity that an instance no longer has, it
    /// hangs on that instance's root for the time being.
    pub fn expand<'a>(&'a self, id: Entity, prefabs: &'a Prefabs) -> Option<Expansion<'a>> {
        let record = self.get(id)?;
        let mut expansion = expand(record, prefabs);
        if let Some(EntityAddress {
            record: owner,
            inner: Some(inner),
        }) = record.parent
        {
            let instance = self.get(owner).and_then(|owner| owner.prefab.as_deref());
            if !instance.is_some_and(|instance| has_inner(instance, inner, prefabs.flattened())) {
                expansion.entities[0].parent = owner;
            }
        }
        Some(expansion)
    }
}

fn has_inner(instance: &PrefabInstance, inner: Entity, flattened: &FlattenedPrefabs) -> bool {
    let Ok(flat) = flattened.get(&instance.path) else {
        return false;
    };
    let below_root = |id: Entity| {
        let index = *flat.index_of.get(&id)?;
        (index > 0).then(|| &flat.entities[index])
    };
    let mut lineage =
        std::iter::successors(below_root(inner), |entity| below_root(entity.parent)).peekable();
    let is_removed = |id| instance.overrides.get(&id).is_some_and(|it| it.removed);
    lineage.peek().is_some() && lineage.all(|entity| !is_removed(entity.id))
}

pub(super) fn expand_in<'a>(record: &'a Record, flattened: &'a FlattenedPrefabs) -> Expansion<'a> {
    let (mut entities, mut problems, mut layers) = (Vec::with_capacity(1), Vec::new(), Vec::new());
    if let Some(instance) = &record.prefab {
        match flattened.get(&instance.path) {
            Ok(flat) => {
                entities = instantiate(record.id, instance, flat);
                layers = entities.remove(0).layers;
                problems.clone_from(&flat.problems);
            }
            Err(problem) => problems.push(problem),
        }
        layers.extend(removals(&instance.without));
    }
    layers.extend(blocks(&record.components));
    let root = ExpandedEntity {
        id: record.id,
        name: Cow::Borrowed(&record.name),
        parent: record.parent.map_or(Entity::NONE, EntityAddress::id),
        address: record.id.into(),
        layers,
    };
    entities.insert(0, root);
    Expansion { entities, problems }
}

fn instantiate<'a>(
    record: Entity,
    instance: &'a PrefabInstance,
    flat: &'a FlattenedPrefab,
) -> Vec<ExpandedEntity<'a>> {
    let root = flat.entities[0].id;
    let address_of = |id| EntityAddress {
        record,
        inner: Some(id).filter(|&id| id != root),
    };
    let replace = repoint(|id| flat.index_of.contains_key(&id).then(|| address_of(id).id()));
    let inherit = |layer: &'a ComponentLayer| {
        let mut stored = layer.stored.as_deref().map(Cow::Borrowed);
        if let Some(stored) = stored.as_mut().filter(|it| block_needs(it, &replace)) {
            replace_in_block(stored.to_mut(), &replace);
        }
        ComponentLayer {
            type_name: Cow::Borrowed(&*layer.type_name),
            stored,
            depth: layer.depth + 1,
        }
    };
    let (mut entities, mut removed) = (Vec::with_capacity(flat.entities.len()), FastSet::default());
    for entity in &flat.entities {
        let change = instance.overrides.get(&entity.id);
        if entity.id != root
            && (removed.contains(&entity.parent) || change.is_some_and(|change| change.removed))
        {
            removed.insert(entity.id);
            continue;
        }
        let own = change
            .into_iter()
            .flat_map(|change| removals(&change.without).chain(blocks(&change.components)));
        let layers = entity.layers.iter().map(inherit).chain(own).collect();
        let name = change.and_then(|change| change.name.as_deref());
        let address = address_of(entity.id);
        entities.push(ExpandedEntity {
            id: address.id(),
            name: Cow::Borrowed(name.unwrap_or(&entity.name)),
            parent: address_of(entity.parent).id(),
            address,
            layers,
        });
    }
    entities
}

fn removals(without: &BTreeSet<String>) -> impl Iterator<Item = ComponentLayer<'_>> {
    without.iter().map(|name| ComponentLayer {
        type_name: name.into(),
        stored: None,
        depth: 0,
    })
}

fn blocks(components: &StoredComponents) -> impl Iterator<Item = ComponentLayer<'_>> {
    components.iter().map(|(name, stored)| ComponentLayer {
        type_name: name.into(),
        stored: Some(Cow::Borrowed(stored)),
        depth: 0,
    })
}
