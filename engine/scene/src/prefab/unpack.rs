//! Replaces an instance by the records of its prefab.

use std::collections::BTreeSet;

use tenon_migrate::Stored;
use tenon_schema::{Builtin, Entity, FastMap, Path, Transform, Value};

use super::{ExpandedEntity, PrefabError, Prefabs, expand};
use crate::record::repoint;
use crate::{
    Document, DocumentDelta, EntityAddress, Override, Record, SiblingOrder, StoredComponents,
};

/// Why an entity cannot be unpacked.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum UnpackError {
    /// It has no prefab.
    #[error("it is not an instance of a prefab")]
    NoInstance,
    /// Its prefab, or one inside that, cannot be used.
    #[error(transparent)]
    Prefab(#[from] PrefabError),
}

/// Makes two blocks one, which takes the project's code.
pub trait LayerMerger {
    /// Why that, or the unpacking, failed.
    type Error: From<UnpackError>;

    /// Whether two stored names are one type's.
    fn is_same_type(&self, a: &str, b: &str) -> bool;

    /// The block that stands for a prefab's and the instance's over it, on `entity`.
    fn merge(
        &mut self,
        entity: &ExpandedEntity<'_>,
        type_name: &str,
        blocks: [&Stored; 2],
    ) -> Result<Stored, Self::Error>;
}

impl Document {
    /// The delta that makes the instance `id` plain records, with the same ids and values.
    ///
    /// Instances inside the prefab stay instances. The ids of the entities inside those change, and
    /// this document's references follow.
    pub fn unpack<M: LayerMerger>(
        &self,
        id: Entity,
        prefabs: &Prefabs,
        merger: &mut M,
    ) -> Result<DocumentDelta, M::Error> {
        let record = self.get(id).ok_or(UnpackError::NoInstance)?;
        let instance = record.prefab.as_ref().ok_or(UnpackError::NoInstance)?;
        let expansion = expand(record, prefabs);
        if let Some(problem) = expansion.problems.first() {
            return Err(UnpackError::from(problem.clone()).into());
        }
        let mut unpacked = Unpacked::new(record, &expansion.entities, prefabs)?;
        let entities = FastMap::from_iter(expansion.entities.iter().map(|it| (it.id, it)));
        for (&inner, change) in &instance.overrides {
            let Some(address) = unpacked.address_of(Some(inner)) else {
                unpacked.keep_as_unused(inner, change);
                continue;
            };
            match entities.get(&unpacked.world_id(inner)) {
                Some(entity) => unpacked.apply(address, entity, change, merger)?,
                None => unpacked.leave_out(address, change),
            }
        }
        let own = Override {
            name: Some(record.name.clone()),
            removed: false,
            without: instance.without.clone(),
            components: record.components.clone(),
        };
        unpacked.apply(id.into(), &expansion.entities[0], &own, merger)?;
        for child in self.children(id).filter_map(|it| self.get(it)) {
            let parent = child.parent.map_or(id, EntityAddress::id);
            unpacked.add(Record::clone(child), parent);
        }

        let addresses = &unpacked.addresses;
        let replace = repoint(|old| Some(addresses.get(&old)?.id()).filter(|&new| new != old));
        let mut delta = DocumentDelta::default();
        let others = self.records().filter(|it| it.needs(&replace));
        let others = others.map(|it| Record::clone(it));
        for mut record in others.chain(unpacked.records.into_values()) {
            record.replace_values(&replace);
            delta.put(record);
        }
        Ok(delta)
    }
}

/// The records that take an instance's place. Their references are in the instance's ids.
struct Unpacked<'a> {
    instance: &'a Record,
    prefabs: &'a Prefabs,
    /// The id of the prefab's root, in the prefab.
    root: Entity,
    records: FastMap<Entity, Record>,
    /// Where each entity of the instance is written from now on.
    addresses: FastMap<Entity, EntityAddress>,
    child_counts: FastMap<Entity, i64>,
}

impl<'a> Unpacked<'a> {
    /// Copies the records of the prefab that `entities` come from.
    fn new(
        instance: &'a Record,
        entities: &[ExpandedEntity<'_>],
        prefabs: &'a Prefabs,
    ) -> Result<Self, UnpackError> {
        let used = instance.prefab.as_ref().ok_or(UnpackError::NoInstance)?;
        let prefab = prefabs.get(&used.path)?;
        let in_prefab = |inner| prefabs.address_in_prefab(instance, inner);
        let mut unpacked = Self {
            instance,
            prefabs,
            root: in_prefab(None).ok_or(UnpackError::NoInstance)?.record,
            records: FastMap::default(),
            addresses: FastMap::default(),
            child_counts: FastMap::default(),
        };
        for entity in entities {
            let inner = entity.address.inner;
            let (Some(source), Some(address)) = (in_prefab(inner), unpacked.address_of(inner))
            else {
                continue;
            };
            unpacked.addresses.insert(entity.id, address);
            let Some(source) = prefab.get(source.record).filter(|_| source.inner.is_none()) else {
                continue;
            };
            let mut record = Record {
                id: entity.id,
                ..Record::clone(source)
            };
            record.replace_values(&repoint(|it| {
                in_prefab(Some(it)).map(|_| unpacked.world_id(it))
            }));
            if inner.is_some() {
                unpacked.add(record, entity.parent);
            } else {
                (record.parent, record.missing_parent) = (instance.parent, instance.missing_parent);
                record.order = instance.order.clone();
                unpacked.records.insert(record.id, record);
            }
        }
        Ok(unpacked)
    }

    /// The id that the instance gives an entity of its prefab.
    fn world_id(&self, inner: Entity) -> Entity {
        match inner == self.root {
            true => self.instance.id,
            false => EntityAddress::inside(self.instance.id, inner).id(),
        }
    }

    /// Where an entity of the prefab, or else its root, is written from now on.
    fn address_of(&self, inner: Option<Entity>) -> Option<EntityAddress> {
        let address = self.prefabs.address_in_prefab(self.instance, inner)?;
        let record = self.world_id(address.record);
        Some(EntityAddress { record, ..address })
    }

    /// Adds a record as the last child of `parent`, or of the root if that has gone.
    fn add(&mut self, mut record: Record, parent: Entity) {
        let parent = self.addresses.get(&parent).copied();
        let parent = parent.unwrap_or(self.instance.id.into());
        let count = self.child_counts.entry(parent.record).or_default();
        (record.parent, record.missing_parent) = (Some(parent), None);
        record.order = SiblingOrder::from(*count);
        *count += 1;
        self.records.insert(record.id, record);
    }

    fn apply<M: LayerMerger>(
        &mut self,
        address: EntityAddress,
        entity: &ExpandedEntity<'_>,
        change: &Override,
        merger: &mut M,
    ) -> Result<(), M::Error> {
        let Some(record) = self.records.get_mut(&address.record) else {
            return Ok(());
        };
        let (components, without) = match (address.inner, &mut record.prefab) {
            (Some(inner), Some(nested)) => {
                let own = nested.overrides.entry(inner).or_default();
                own.name = change.name.clone().or(own.name.take());
                (&mut own.components, Some(&mut own.without))
            }
            (_, nested) => {
                record.name = change.name.as_ref().unwrap_or(&record.name).clone();
                let without = nested.as_mut().map(|it| &mut it.without);
                (&mut record.components, without)
            }
        };
        take_off(components, &change.without, merger);
        if let Some(without) = without {
            without.extend(change.without.iter().cloned());
        }
        for (name, upper) in change.components.iter() {
            let index = (components.iter()).position(|(it, _)| merger.is_same_type(it, name));
            let lower = index.map(|index| components.0.remove(index).1);
            let block = match lower {
                Some(lower) => merger.merge(entity, name, [&lower, upper])?,
                None => upper.clone(),
            };
            components.insert(name, block);
        }
        Ok(())
    }

    /// An entity that the instance deleted has no record, unless it is inside a nested instance.
    fn leave_out(&mut self, address: EntityAddress, change: &Override) {
        let record = self.records.get_mut(&address.record);
        let nested = record.and_then(|it| it.prefab.as_mut());
        if let Some((nested, inner)) = nested.zip(address.inner).filter(|_| change.removed) {
            nested.overrides.entry(inner).or_default().removed = true;
        }
    }

    /// Values for an entity that the prefab no longer has go to the one block that every root can have.
    fn keep_as_unused(&mut self, inner: Entity, change: &Override) {
        let outer = Path::field("overrides").key(inner.to_string());
        let name = change.name.clone().map(Value::String);
        let mut unused = Vec::from_iter(name.map(|it| (outer.key("name").to_string(), it)));
        for (type_name, stored) in change.components.iter() {
            let values = stored.unused.iter().chain(&stored.values);
            let path = outer.key(type_name);
            unused.extend(values.map(|(key, it)| (path.key(key).to_string(), it.clone())));
        }
        let root = self.records.get_mut(&self.instance.id);
        if let Some(root) = root.filter(|_| !unused.is_empty()) {
            let block = (root.components).get_or_insert_with(Transform::NAME, Stored::default);
            block.unused.extend(unused);
        }
    }
}

fn take_off(
    components: &mut StoredComponents,
    types: &BTreeSet<String>,
    merger: &impl LayerMerger,
) {
    let is_taken_off = |name: &str| types.iter().any(|it| merger.is_same_type(it, name));
    components.0.retain(|(name, _)| !is_taken_off(name));
}
