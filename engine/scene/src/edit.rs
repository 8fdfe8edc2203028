//! Builds the deltas that change a document's tree. None of them changes the document.

use tenon_schema::{Entity, FastMap, FastSet};

use crate::record::repoint;
use crate::{
    Document, DocumentDelta, EntityAddress, Prefabs, Record, SiblingOrder, expand, new_entity_id,
};

/// Why records do not, or would not, form a forest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TreeError {
    /// No record has this id.
    #[error("there is no entity {0}")]
    NoSuchEntity(Entity),
    /// Two records have this id.
    #[error("duplicate id: two entities are {0}")]
    DuplicateId(Entity),
    /// The id is zero, or has its top bit set.
    #[error("{0} cannot be an entity's id: ids go from 1 to 7fffffffffffffff")]
    BadId(Entity),
    /// A record's parent is not in the document.
    #[error("the parent {parent} of entity {child} does not exist")]
    MissingParent {
        /// The record.
        child: Entity,
        /// Its parent.
        parent: Entity,
    },
    /// This record is under itself.
    #[error("parent cycle: entity {0} cannot be its own ancestor")]
    Cycle(Entity),
}

impl Document {
    pub(crate) fn require(&self, id: Entity) -> Result<&Record, TreeError> {
        self.get(id)
            .map(|record| &**record)
            .ok_or(TreeError::NoSuchEntity(id))
    }

    /// Adds `record` under `parent`, before the sibling `before` or else last.
    pub fn insert(
        &self,
        record: Record,
        parent: Option<EntityAddress>,
        before: Option<Entity>,
    ) -> Result<DocumentDelta, TreeError> {
        if record.id == Entity::NONE || record.id.is_spawned() {
            return Err(TreeError::BadId(record.id));
        }
        if self.get(record.id).is_some() {
            return Err(TreeError::DuplicateId(record.id));
        }
        self.put_among_siblings(vec![record], parent, before)
    }

    /// Moves a record under `parent`, before the sibling `before` or else last. Its values stay.
    pub fn reparent(
        &self,
        id: Entity,
        parent: Option<EntityAddress>,
        before: Option<Entity>,
    ) -> Result<DocumentDelta, TreeError> {
        if parent.is_some_and(|parent| self.lineage(parent.record).any(|it| it.id == id)) {
            return Err(TreeError::Cycle(id));
        }
        self.put_among_siblings(vec![self.require(id)?.clone()], parent, before)
    }

    /// Puts `records` side by side. A `before` that is not under `parent` counts as none.
    fn put_among_siblings(
        &self,
        mut records: Vec<Record>,
        parent: Option<EntityAddress>,
        before: Option<Entity>,
    ) -> Result<DocumentDelta, TreeError> {
        let parent_id = parent.map_or(Ok(Entity::NONE), |parent| {
            self.require(parent.record).map(|record| record.id)
        })?;
        let before = before
            .map(|id| self.require(id))
            .transpose()?
            .filter(|record| record.parent_record() == parent_id);
        let moving: FastSet<_> = records.iter().map(|record| record.id).collect();
        let staying = |id: Entity| self.get(id).filter(|_| !moving.contains(&id));
        for record in &mut records {
            (record.parent, record.missing_parent) = (parent, None);
        }
        let (low, high) = match before {
            None => (self.children(parent_id).rev().find_map(staying), None),
            Some(before) => {
                let [earlier, later] = self.siblings(before);
                let low = earlier.rev().find_map(staying);
                let later = [before.id].into_iter().chain(later);
                let mut later = later.filter_map(staying).peekable();
                // A merge can leave siblings with one key, and then no key lies between them.
                while let Some(tied) =
                    later.next_if(|next| low.is_some_and(|low| low.order == next.order))
                {
                    records.push(Record::clone(tied));
                }
                (low, later.next())
            }
        };
        let (mut delta, mut low) = (DocumentDelta::default(), low.map(|low| low.order.clone()));
        for record in records {
            let order = SiblingOrder::between(low.as_ref(), high.map(|high| &high.order));
            low = Some(order.clone());
            delta.put(Record { order, ..record });
        }
        Ok(delta)
    }

    /// Deletes an entity and all that is under it. References to them stay, so that they work again after undo.
    pub fn delete(
        &self,
        address: EntityAddress,
        prefabs: &Prefabs,
    ) -> Result<DocumentDelta, TreeError> {
        let (record, mut delta) = (self.require(address.record)?, DocumentDelta::default());
        let mut roots = vec![address.record];
        if let Some(inner) = address.inner {
            let edited = delta.edit(self, address.record);
            let prefab = edited.and_then(|record| record.prefab.as_mut());
            let prefab = prefab.ok_or(TreeError::NoSuchEntity(address.id()))?;
            prefab.overrides.entry(inner).or_default().removed = true;
            let mut gone = FastSet::from_iter([address.id()]);
            for entity in expand(record, prefabs).entities {
                if gone.contains(&entity.parent) {
                    gone.insert(entity.id);
                }
            }
            let hangs_on_gone = |&id: &Entity| {
                let parent = self.get(id).and_then(|child| child.parent);
                parent.is_some_and(|on| gone.contains(&on.id()))
            };
            roots = Vec::from_iter(self.children(address.record).filter(hangs_on_gone));
        }
        for record in roots.into_iter().flat_map(|root| self.subtree(root)) {
            delta.remove(record.id);
        }
        Ok(delta)
    }

    /// The subtrees at `roots` as a document of their own; [`Document::to_text`] suits a clipboard.
    pub fn copy(&self, roots: &[Entity]) -> Result<Self, TreeError> {
        let (chosen, mut copied): (FastSet<_>, _) =
            (roots.iter().copied().collect(), FastSet::default());
        let mut records = Vec::new();
        for (&root, position) in roots.iter().zip(0..) {
            let record = self.require(root)?;
            let mut ancestors = self.lineage(root).skip(1);
            if copied.insert(root) && !ancestors.any(|ancestor| chosen.contains(&ancestor.id)) {
                let top = Record {
                    parent: None,
                    missing_parent: None,
                    order: SiblingOrder::from(position),
                    ..record.clone()
                };
                records.push(top.into());
                records.extend(self.subtree(root).skip(1).cloned());
            }
        }
        Self::from_shared(records)
    }

    /// Adds all of `copied` with new ids, and returns those of its roots. References to what was
    /// copied point at the copies, also where that is inside a prefab instance.
    pub fn paste(
        &self,
        copied: &Self,
        parent: Option<EntityAddress>,
        before: Option<Entity>,
        prefabs: &Prefabs,
    ) -> Result<(DocumentDelta, Vec<Entity>), TreeError> {
        let mut new_ids = FastMap::default();
        for record in copied.records() {
            let id = new_entity_id();
            new_ids.insert(record.id, id);
            for old in prefabs.inner_addresses(record) {
                new_ids.insert(old.id(), EntityAddress { record: id, ..old }.id());
            }
        }
        let (mut roots, mut others) = (Vec::new(), DocumentDelta::default());
        for record in copied.subtree(Entity::NONE) {
            let parent = record.parent.map(|parent| EntityAddress {
                record: new_ids[&parent.record],
                ..parent
            });
            let mut copy = Record {
                id: new_ids[&record.id],
                parent,
                ..Record::clone(record)
            };
            copy.replace_values(&repoint(|id| new_ids.get(&id).copied()));
            if parent.is_some() {
                others.put(copy)
            } else {
                roots.push(copy)
            }
        }
        let ids = roots.iter().map(|root| root.id).collect();
        others.absorb(self.put_among_siblings(roots, parent, before)?);
        Ok((others, ids))
    }

    /// Pastes a copy of the subtree at `id` just after it, and returns the copy's id.
    pub fn duplicate(
        &self,
        id: Entity,
        prefabs: &Prefabs,
    ) -> Result<(DocumentDelta, Entity), TreeError> {
        let record = self.require(id)?;
        let [_, mut later] = self.siblings(record);
        let (delta, roots) =
            self.paste(&self.copy(&[id])?, record.parent, later.next(), prefabs)?;
        Ok((delta, roots[0]))
    }

    /// Replaces each record for which `rewrite` has another.
    pub fn rewritten(&self, rewrite: impl Fn(&Record) -> Option<Record>) -> DocumentDelta {
        let mut delta = DocumentDelta::default();
        self.records()
            .filter_map(|record| rewrite(record))
            .for_each(|record| delta.put(record));
        delta
    }
}
