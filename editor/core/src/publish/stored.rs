//! Remembers what the document says about the inspected entities.
//!
//! Working that out copies all their stored values, and the view is made again after every frame.

use std::sync::Arc;

use tenon_migrate::{Unused, fit, needs_upgrade, value_in};
use tenon_scene::{ExpandedEntity, Prefabs, Record};
use tenon_schema::{Catalog, Entity, FastMap, FastSet, Path};

use super::inspect::Inspection;
use crate::command::Result;
use crate::view::View;

/// What the document says about one component, apart from its values.
#[derive(Clone, Default)]
pub(super) struct StoredFacts {
    /// As in a [`Block`](crate::Block).
    pub(super) set: Vec<Path>,
    /// As in a [`Block`](crate::Block).
    pub(super) unused: Vec<Unused>,
    pub(super) is_inherited: bool,
    pub(super) exists: bool,
}

#[derive(Default)]
pub(super) struct StoredCache {
    entities: FastMap<Entity, StoredEntity>,
    /// What the entries were made from. The prefabs matter only while one is of an instance.
    catalog: Arc<Catalog>,
    prefabs: Option<Prefabs>,
}

struct StoredEntity {
    /// A change to a record replaces it.
    record: Arc<Record>,
    expanded: Arc<ExpandedEntity<'static>>,
    /// By the type's position in the catalog.
    facts: FastMap<usize, StoredFacts>,
}

fn are_same(a: &Prefabs, b: &Prefabs) -> bool {
    let address = |prefabs: &Prefabs, path| prefabs.get(path).ok().map(Arc::as_ptr);
    a.paths().eq(b.paths()) && a.paths().all(|path| address(a, path) == address(b, path))
}

impl Inspection<'_> {
    /// Call this before inspecting. It drops what is outdated or no longer selected.
    pub(super) fn prune_stored_cache(&mut self) {
        let catalog = self.reader.session.catalog().clone();
        let inputs = self.reader.inputs;
        let inspected = inputs
            .document
            .selection
            .iter()
            .rev()
            .take(View::MAX_INSPECTED);
        let inspected: FastSet<_> = inspected.collect();
        let cache = &mut *self.cache;
        let is_current = Arc::ptr_eq(&cache.catalog, &catalog)
            && (cache.prefabs.iter()).all(|prefabs| are_same(prefabs, inputs.files.prefabs()));
        (cache.entities).retain(|entity, _| is_current && inspected.contains(entity));
        if cache.entities.values().all(|it| it.record.prefab.is_none()) {
            cache.prefabs = None;
        }
        cache.catalog = catalog;
    }

    fn stored_entity(&mut self, entity: Entity) -> Option<&mut StoredEntity> {
        let inputs = self.reader.inputs;
        let record = inputs
            .document
            .records()
            .get(inputs.document.address(entity)?.record)?;
        let cache = &mut *self.cache;
        if (cache.entities.get(&entity)).is_none_or(|it| !Arc::ptr_eq(&it.record, record)) {
            if record.prefab.is_some() {
                cache
                    .prefabs
                    .get_or_insert_with(|| inputs.files.prefabs().clone());
            }
            let stored = StoredEntity {
                record: record.clone(),
                expanded: Arc::new(inputs.expanded(entity)?),
                facts: FastMap::default(),
            };
            cache.entities.insert(entity, stored);
        }
        cache.entities.get_mut(&entity)
    }

    /// All that the document and its prefabs say about an entity.
    pub(super) fn stored_layers(&mut self, entity: Entity) -> Option<Arc<ExpandedEntity<'static>>> {
        Some(self.stored_entity(entity)?.expanded.clone())
    }

    pub(super) fn stored_facts(&mut self, entity: Entity, position: usize) -> Result<StoredFacts> {
        let Some(stored) = self.stored_entity(entity) else {
            return Ok(StoredFacts::default());
        };
        if let Some(facts) = stored.facts.get(&position) {
            return Ok(facts.clone());
        }
        let (expanded, catalog) = (
            stored.expanded.clone(),
            self.reader.session.catalog().clone(),
        );
        let descriptor = &catalog.types()[position];
        let mut layers = self.reader.layers(entity, position)?;
        let mut facts = StoredFacts {
            is_inherited: layers.inherited.is_some(),
            exists: layers.exists(),
            ..StoredFacts::default()
        };
        if let Some((_, own)) = &mut layers.own {
            // Overridden items are named by the indices that they have now.
            if let Some(below) = &layers.inherited {
                for field in 0..descriptor.fields.len() {
                    own.rebase(descriptor, field, value_in(descriptor, below, field));
                }
            }
            facts.set = own.set_paths(descriptor);
            facts.unused = fit(descriptor, own, None).unused;
        }
        // What a migrate function gives depends on the code, and on whether that is switched off.
        let was_migrated = (expanded.layers.iter())
            .filter(|layer| catalog.position(&layer.type_name) == Some(position))
            .filter_map(|layer| layer.stored.as_deref())
            .any(|stored| needs_upgrade(descriptor, stored));
        if let Some(stored) = self.stored_entity(entity).filter(|_| !was_migrated) {
            stored.facts.insert(position, facts.clone());
        }
        Ok(facts)
    }
}
