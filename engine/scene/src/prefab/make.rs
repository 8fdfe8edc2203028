//! Makes a prefab from a subtree.

use tenon_migrate::Stored;
use tenon_schema::{Builtin, Entity, FastMap, Transform};

use crate::record::repoint;
use crate::{Document, DocumentDelta, EntityAddress, Prefabs, Record, TreeError};

impl Document {
    /// The root of this document as a prefab, or else how many it has. In an instance, entities
    /// whose parent is missing hang on it.
    pub fn prefab_root(&self) -> Result<Entity, usize> {
        let is_root = |id: &Entity| self.get(*id).is_some_and(|it| it.missing_parent.is_none());
        match Vec::from_iter(self.children(Entity::NONE).filter(is_root))[..] {
            [root] => Ok(root),
            ref roots => Err(roots.len()),
        }
    }

    /// The subtree at `root` as a prefab to be saved at `path`, and the delta that makes the
    /// subtree an instance of it. References into and out of the subtree keep working.
    ///
    /// The root's translation stays with the instance, so that the prefab sits at its own origin.
    pub fn make_prefab(
        &self,
        root: Entity,
        path: &str,
        prefabs: &Prefabs,
    ) -> Result<(Self, DocumentDelta), TreeError> {
        let original = self.require(root)?;
        let (parent, order) = (original.parent, original.order.clone());
        let mut instance = Record {
            id: root,
            parent,
            order,
            ..Record::instance(&original.name, path)
        };
        let mut prefab = self.copy(&[root])?;
        let mut centre = DocumentDelta::default();
        if let Some(root) = centre.edit(&prefab, root)
            && let Some(transform) = root.components.get_mut(Transform::NAME)
        {
            let values = (transform.values).extract_if(.., |(name, _)| name == "translation");
            let block = Stored {
                version: transform.version,
                values: values.collect(),
                unused: Vec::new(),
            };
            instance.components.insert(Transform::NAME, block);
        }
        prefab.swap(&mut centre);

        let addresses = prefab
            .records()
            .flat_map(|record| prefabs.inner_addresses(record).chain([record.id.into()]));
        let inner_ids = addresses.map(EntityAddress::id).filter(|&id| id != root);
        let new_ids: FastMap<_, _> = inner_ids
            .map(|id| (id, EntityAddress::inside(root, id).id()))
            .collect();
        let replace = repoint(|id| new_ids.get(&id).copied());
        let mut delta = DocumentDelta::default();
        for record in self.records() {
            if prefab.get(record.id).is_some() {
                delta.remove(record.id);
            } else if record.needs(&replace) {
                let mut record = Record::clone(record);
                record.replace_values(&replace);
                delta.put(record);
            }
        }
        delta.put(instance);
        Ok((prefab, delta))
    }
}
