//! A change to a document: whole records, to be swapped in.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use tenon_schema::Entity;

use crate::{Document, EntityAddress, Override, Record, StoredComponents};

/// Records to put in a document or take out of it. Once swapped in, it holds what undoes it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct DocumentDelta {
    pub(crate) records: BTreeMap<Entity, Option<Arc<Record>>>,
}

impl DocumentDelta {
    /// Whether it touches no record.
    pub fn is_empty(&self) -> bool {
        self.records.is_empty()
    }

    /// The ids that it touches, each with the record that a swap would put there.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (Entity, Option<&Arc<Record>>)> {
        self.records.iter().map(|(&id, it)| (id, it.as_ref()))
    }

    /// The record that a swap would put under `id`, if it would put one there.
    pub fn get(&self, id: Entity) -> Option<&Arc<Record>> {
        self.records.get(&id)?.as_ref()
    }

    /// Whether it adds, replaces or removes the record `id`.
    pub fn touches(&self, id: Entity) -> bool {
        self.records.contains_key(&id)
    }

    /// Puts a record under its `id`, or with `None` removes that one.
    pub fn set(&mut self, id: Entity, record: Option<Arc<Record>>) {
        self.records.insert(id, record);
    }

    /// Adds or replaces a record.
    pub fn put(&mut self, record: Record) {
        self.records.insert(record.id, Some(Arc::new(record)));
    }

    /// Replaces each of its records for which `rewrite` has another.
    pub fn rewrite(&mut self, rewrite: impl Fn(&Record) -> Option<Record>) {
        for record in self.records.values_mut().flatten() {
            if let Some(new) = rewrite(record) {
                *record = Arc::new(new);
            }
        }
    }

    /// Removes one record, whatever is under it.
    pub fn remove(&mut self, id: Entity) {
        self.records.insert(id, None);
    }

    /// The record as this delta will leave it, copied from `document` on first use.
    ///
    /// Leave its id alone, and change its parent with [`Document::reparent`].
    pub fn edit(&mut self, document: &Document, id: Entity) -> Option<&mut Record> {
        let slot = match self.records.entry(id) {
            Entry::Occupied(slot) => slot.into_mut(),
            Entry::Vacant(slot) => slot.insert(Some(document.get(id)?.clone())),
        };
        slot.as_mut().map(Arc::make_mut)
    }

    /// What `document` itself says of an entity, whether that is a record or an override.
    pub fn own_layer(
        &mut self,
        document: &Document,
        address: EntityAddress,
    ) -> Option<OwnLayer<'_>> {
        let record = self.edit(document, address.record)?;
        let Some(inner) = address.inner else {
            return Some(OwnLayer {
                components: &mut record.components,
                without: record.prefab.as_mut().map(|prefab| &mut prefab.without),
                name: NameField::Own(&mut record.name),
            });
        };
        let change = record.prefab.as_mut()?.overrides.entry(inner).or_default();
        Some(OwnLayer {
            components: &mut change.components,
            without: Some(&mut change.without),
            name: NameField::Override(&mut change.name),
        })
    }

    /// Adds the records of `other` that this delta does not touch.
    ///
    /// After both were swapped in, this one first, it then undoes both.
    pub fn absorb(&mut self, other: Self) {
        for (id, record) in other.records {
            self.records.entry(id).or_insert(record);
        }
    }

    /// Leaves out the records that a swap with `document` would not change.
    pub fn drop_unchanged(&mut self, document: &Document) {
        self.records.retain(|&id, record| {
            let prefab = record.as_ref().and_then(|record| record.prefab.as_ref());
            if prefab.is_some_and(|prefab| prefab.overrides.values().any(Override::is_empty))
                && let Some(record) = record
                && let Some(prefab) = &mut Arc::make_mut(record).prefab
            {
                prefab.overrides.retain(|_, change| !change.is_empty());
            }
            record.as_ref() != document.get(id)
        });
    }
}

/// The topmost layer of an entity, which edits are written to.
#[derive(Debug)]
pub struct OwnLayer<'a> {
    /// The blocks of this layer.
    pub components: &'a mut StoredComponents,
    /// The types that it takes off the layers below, if there are any layers below.
    pub without: Option<&'a mut BTreeSet<String>>,
    name: NameField<'a>,
}

#[derive(Debug)]
enum NameField<'a> {
    Own(&'a mut String),
    Override(&'a mut Option<String>),
}

impl OwnLayer<'_> {
    /// Renames the entity.
    pub fn set_name(&mut self, name: impl Into<String>) {
        match &mut self.name {
            NameField::Own(own) => **own = name.into(),
            NameField::Override(own) => **own = Some(name.into()),
        }
    }

    /// Takes a type off the entity; `inherited` says whether a layer below has it too.
    pub fn remove_component(&mut self, name: &str, inherited: bool) {
        self.components.remove(name);
        if let Some(without) = self.without.as_mut().filter(|_| inherited) {
            without.insert(name.into());
        }
    }
}
