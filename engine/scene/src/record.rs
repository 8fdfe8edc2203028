//! What a document holds for one entity.

use std::collections::{BTreeMap, BTreeSet};

use tenon_migrate::Stored;
use tenon_schema::{Entity, Value};

use crate::SiblingOrder;

/// A random id for a new entity, so that two branches of a project never pick the same.
pub fn new_entity_id() -> Entity {
    Entity(fastrand::u64(1..Entity::SPAWNED_BIT))
}

/// One entity of a document, or one instance of a prefab.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Record {
    /// Its stable id.
    pub id: Entity,
    /// What the hierarchy shows. It need not be unique.
    pub name: String,
    /// Its parent, which may be inside a prefab instance.
    pub parent: Option<EntityAddress>,
    /// The parent that its file names but lacks, as after a merge. It is a root until it is moved.
    pub missing_parent: Option<EntityAddress>,
    /// Its place among its siblings.
    pub order: SiblingOrder,
    /// Its components. For an instance, these lie over those of the prefab's root.
    pub components: StoredComponents,
    /// Present if it is an instance of a prefab.
    pub prefab: Option<Box<PrefabInstance>>,
}

/// Where an entity is written in a document: in a record, or in that record's overrides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EntityAddress {
    /// The record.
    pub record: Entity,
    /// The entity's id inside the record's prefab, unless it is the record's own entity.
    pub inner: Option<Entity>,
}

/// What makes a record an instance of a prefab.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PrefabInstance {
    /// The prefab's project-relative path.
    pub path: String,
    /// The types that are taken off the prefab's root.
    pub without: BTreeSet<String>,
    /// Changes to the other entities, by their ids inside the prefab.
    pub overrides: BTreeMap<Entity, Override>,
}

/// How an instance changes one entity of its prefab.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Override {
    /// Another name.
    pub name: Option<String>,
    /// Whether it is left out, with all that is under it.
    pub removed: bool,
    /// The types that are taken off it.
    pub without: BTreeSet<String>,
    /// Values that lie over the prefab's, and components that are added.
    pub components: StoredComponents,
}

/// Blocks of stored values, in the order of their types' stored names.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct StoredComponents(pub(crate) Vec<(String, Stored)>);

impl Record {
    /// An entity with a new id and no components.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            id: new_entity_id(),
            name: name.into(),
            ..Self::default()
        }
    }

    /// An instance, with a new id, of the prefab at the project-relative `path`.
    pub fn instance(name: impl Into<String>, path: impl Into<String>) -> Self {
        let prefab = PrefabInstance {
            path: path.into(),
            ..PrefabInstance::default()
        };
        Self {
            prefab: Some(Box::new(prefab)),
            ..Self::new(name)
        }
    }

    /// Every block with its type's stored name, those of overrides included.
    pub fn blocks(&self) -> impl Iterator<Item = (&str, &Stored)> {
        let overrides = self.prefab.iter().flat_map(|it| it.overrides.values());
        let overridden = overrides.flat_map(|change| change.components.iter());
        self.components.iter().chain(overridden)
    }

    /// Its own components, then those of each override.
    pub fn all_components_mut(&mut self) -> impl Iterator<Item = &mut StoredComponents> {
        let prefab = self.prefab.iter_mut();
        let overrides = prefab.flat_map(|prefab| prefab.overrides.values_mut());
        let overridden = overrides.map(|change| &mut change.components);
        [&mut self.components].into_iter().chain(overridden)
    }

    /// The record once a file or a folder has moved from one project-relative path to another, if
    /// it names that: in asset references, unused ones included, or as its prefab.
    pub fn with_asset_moved(&self, from: &str, to: &str) -> Option<Self> {
        let replace = |value: &Value| match value {
            Value::Asset(path) => moved_path(path, from, to).map(Value::Asset),
            _ => None,
        };
        let prefab = self.prefab.as_ref();
        let new_path = prefab.and_then(|prefab| moved_path(&prefab.path, from, to));
        (new_path.is_some() || self.needs(&replace)).then(|| {
            let mut record = self.clone();
            record.replace_values(&replace);
            if let Some((prefab, path)) = record.prefab.as_mut().zip(new_path) {
                prefab.path = path;
            }
            record
        })
    }

    pub(crate) fn parent_record(&self) -> Entity {
        self.parent.map_or(Entity::NONE, |parent| parent.record)
    }

    /// Whether `replace` has a replacement for any value, at any depth.
    pub(crate) fn needs(&self, replace: &impl Fn(&Value) -> Option<Value>) -> bool {
        self.blocks()
            .any(|(_, stored)| block_needs(stored, replace))
    }

    pub(crate) fn replace_values(&mut self, replace: &impl Fn(&Value) -> Option<Value>) {
        let components = self.all_components_mut();
        for (_, stored) in components.flat_map(StoredComponents::iter_mut) {
            replace_in_block(stored, replace);
        }
    }
}

/// Where `path` is once `from`, a file or a folder, has moved to `to`, unless it stays. A
/// reference to a clip follows its model.
pub fn moved_path(path: &str, from: &str, to: &str) -> Option<String> {
    let rest = path.strip_prefix(from)?;
    let (file, _clip) = tenon_schema::category::split_clip(path);
    (rest.is_empty() || file == from || rest.starts_with('/')).then(|| format!("{to}{rest}"))
}

pub(crate) fn block_needs(stored: &Stored, replace: &impl Fn(&Value) -> Option<Value>) -> bool {
    let mut entries = stored.values.iter().chain(&stored.unused);
    entries.any(|(_, value)| value.any(&mut |value| replace(value).is_some()))
}

pub(crate) fn replace_in_block(stored: &mut Stored, replace: &impl Fn(&Value) -> Option<Value>) {
    for (_, value) in stored.values.iter_mut().chain(&mut stored.unused) {
        replace_in_value(value, replace);
    }
}

pub(crate) fn replace_in_value(value: &mut Value, replace: &impl Fn(&Value) -> Option<Value>) {
    value.visit_mut(&mut |value| {
        if let Some(new) = replace(value) {
            *value = new;
        }
    });
}

/// A replacement of entity references.
pub(crate) fn repoint(
    new_id: impl Fn(Entity) -> Option<Entity>,
) -> impl Fn(&Value) -> Option<Value> {
    move |value| match value {
        Value::Entity(entity) => new_id(*entity).map(Value::Entity),
        _ => None,
    }
}

impl EntityAddress {
    /// The address of an entity inside the prefab instance `record`.
    pub fn inside(record: Entity, inner: Entity) -> Self {
        let inner = Some(inner);
        Self { record, inner }
    }

    /// The entity's id in the world. That of an inner entity is a hash, which files rely on.
    pub fn id(self) -> Entity {
        // SplitMix64's finaliser.
        fn mix(mut bits: u64) -> u64 {
            bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
            bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
            bits ^ (bits >> 31)
        }
        let Some(inner) = self.inner else {
            return self.record;
        };
        Entity((mix(mix(self.record.0).wrapping_add(inner.0)) & !Entity::SPAWNED_BIT).max(1))
    }
}

/// The address of a record's own entity.
impl From<Entity> for EntityAddress {
    fn from(record: Entity) -> Self {
        Self {
            record,
            inner: None,
        }
    }
}

impl Override {
    /// Whether it changes nothing.
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

impl StoredComponents {
    fn search(&self, name: &str) -> Result<usize, usize> {
        self.0.binary_search_by(|(key, _)| key.as_str().cmp(name))
    }

    /// The block that is stored under `name`.
    pub fn get(&self, name: &str) -> Option<&Stored> {
        Some(&self.0[self.search(name).ok()?].1)
    }

    /// The block that is stored under `name`.
    pub fn get_mut(&mut self, name: &str) -> Option<&mut Stored> {
        let index = self.search(name).ok()?;
        Some(&mut self.0[index].1)
    }

    /// The block under `name`, which is added if there is none.
    pub fn get_or_insert_with(&mut self, name: &str, new: impl FnOnce() -> Stored) -> &mut Stored {
        let index = self.search(name).unwrap_or_else(|index| {
            self.0.insert(index, (name.into(), new()));
            index
        });
        &mut self.0[index].1
    }

    /// Adds or replaces a block.
    pub fn insert(&mut self, name: &str, stored: Stored) {
        *self.get_or_insert_with(name, Stored::default) = stored;
    }

    /// Takes a block out.
    pub fn remove(&mut self, name: &str) -> Option<Stored> {
        Some(self.0.remove(self.search(name).ok()?).1)
    }

    /// Stores a block under another name, and says whether it did: it does not if that is taken.
    pub fn rename(&mut self, from: &str, to: &str) -> bool {
        if self.get(to).is_some() {
            return false;
        }
        self.remove(from).map(|it| self.insert(to, it)).is_some()
    }

    /// The blocks, with their types' stored names.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &Stored)> {
        self.0.iter().map(|(name, stored)| (name.as_str(), stored))
    }

    /// The blocks, with their types' stored names.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = (&str, &mut Stored)> {
        self.0.iter_mut().map(|(name, it)| (name.as_str(), it))
    }

    /// Whether there is no block.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}
