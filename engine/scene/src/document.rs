//! The records of one scene or prefab, and the index of their children.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use tenon_schema::{Entity, FastMap};

use crate::{DocumentDelta, Record, SiblingOrder, TreeError};

/// A scene or a prefab. It changes only by [`Document::swap`], at a cost that follows the change.
#[derive(Clone, Debug, Default)]
pub struct Document {
    records: BTreeMap<Entity, Arc<Record>>,
    tree: BTreeSet<TreeKey>,
}

/// A record's parent record, order and id.
type TreeKey = (Entity, SiblingOrder, Entity);

fn tree_key(record: &Record) -> TreeKey {
    (record.parent_record(), record.order.clone(), record.id)
}

fn start_of(parent: Entity) -> TreeKey {
    (parent, SiblingOrder::from(i64::MIN), Entity::NONE)
}

impl Document {
    /// A document of these records, which must form a forest.
    pub fn from_records(records: impl IntoIterator<Item = Record>) -> Result<Self, TreeError> {
        Self::from_shared(records.into_iter().map(Arc::new).collect())
    }

    /// The same, with no copy of the records.
    pub fn from_shared(mut records: Vec<Arc<Record>>) -> Result<Self, TreeError> {
        records.sort_by_key(|record| record.id);
        if let Some(pair) = records.windows(2).find(|pair| pair[0].id == pair[1].id) {
            return Err(TreeError::DuplicateId(pair[0].id));
        }
        check_forest(records.iter())?;
        let tree = records.iter().map(|record| tree_key(record)).collect();
        let records = records.into_iter().map(|it| (it.id, it)).collect();
        Ok(Self { records, tree })
    }

    /// How many records there are.
    pub fn len(&self) -> usize {
        self.records.len()
    }

    /// Whether there is no record.
    pub fn is_empty(&self) -> bool {
        self.records.is_empty()
    }

    /// The record with this id.
    pub fn get(&self, id: Entity) -> Option<&Arc<Record>> {
        self.records.get(&id)
    }

    /// Every record, in the order of ids.
    pub fn records(&self) -> impl ExactSizeIterator<Item = &Arc<Record>> + Clone {
        self.records.values()
    }

    /// The records under `parent` or under an entity inside it, in order. [`Entity::NONE`] gives the roots.
    pub fn children(&self, parent: Entity) -> impl DoubleEndedIterator<Item = Entity> {
        self.tree
            .range(start_of(parent)..start_of(Entity(parent.0.saturating_add(1))))
            .map(|&(.., id)| id)
    }

    /// The siblings before `record`, and those after it.
    pub(crate) fn siblings(&self, record: &Record) -> [impl DoubleEndedIterator<Item = Entity>; 2] {
        use std::ops::Bound::{Excluded, Included};
        let parent = record.parent_record();
        let before = (Included(start_of(parent)), Excluded(tree_key(record)));
        let end = start_of(Entity(parent.0.saturating_add(1)));
        let after = (Excluded(tree_key(record)), Excluded(end));
        [before, after].map(|range| self.tree.range(range).map(|&(.., id)| id))
    }

    /// `root` and the records under it, as the hierarchy lists them. [`Entity::NONE`] gives them all.
    pub fn subtree(&self, root: Entity) -> impl Iterator<Item = &Arc<Record>> {
        let mut pending: Vec<_> = if root == Entity::NONE {
            self.children(root).rev().collect()
        } else {
            vec![root]
        };
        std::iter::from_fn(move || {
            let record = self.get(pending.pop()?)?;
            pending.extend(self.children(record.id).rev());
            Some(record)
        })
    }

    /// The record `id`, then its parent, and so on up.
    pub fn lineage(&self, id: Entity) -> impl Iterator<Item = &Arc<Record>> {
        std::iter::successors(self.get(id), |record| self.get(record.parent_record()))
            .take(self.len())
    }

    /// Exchanges the delta's records with the document's. A second swap undoes the first.
    pub fn swap(&mut self, delta: &mut DocumentDelta) {
        for (&id, slot) in &mut delta.records {
            let old = self.records.remove(&id);
            if let Some(old) = &old {
                self.tree.remove(&tree_key(old));
            }
            if let Some(new) = std::mem::replace(slot, old) {
                self.tree.insert(tree_key(&new));
                self.records.insert(id, new);
            }
        }
    }
}

/// Checks that ids can be stored, that parents exist, and that none is its own ancestor.
pub(crate) fn check_forest<'a>(
    records: impl ExactSizeIterator<Item = &'a Arc<Record>>,
) -> Result<(), TreeError> {
    let links: Vec<_> = records
        .map(|record| (record.id, record.parent.map(|parent| parent.record)))
        .collect();
    let index_of: FastMap<_, usize> = links.iter().map(|&(id, _)| id).zip(0..).collect();
    // For each record, the first walk upwards that passed it.
    let mut walks = vec![usize::MAX; links.len()];
    for start in 0..links.len() {
        let mut at = start;
        while walks[at] == usize::MAX {
            walks[at] = start;
            let (id, parent) = links[at];
            if id == Entity::NONE || id.is_spawned() {
                return Err(TreeError::BadId(id));
            }
            let Some(parent) = parent else { break };
            at = *index_of
                .get(&parent)
                .ok_or(TreeError::MissingParent { child: id, parent })?;
            if walks[at] == start {
                return Err(TreeError::Cycle(parent));
            }
        }
    }
    Ok(())
}

pub(crate) fn same_records<'a>(
    a: impl ExactSizeIterator<Item = &'a Arc<Record>>,
    b: impl ExactSizeIterator<Item = &'a Arc<Record>>,
) -> bool {
    a.len() == b.len() && a.zip(b).all(|(a, b)| Arc::ptr_eq(a, b) || a == b)
}

impl PartialEq for Document {
    fn eq(&self, other: &Self) -> bool {
        same_records(self.records(), other.records())
    }
}
