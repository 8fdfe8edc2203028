//! A project's prefabs, and what each expands to.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use tenon_schema::{Entity, FastMap, FastSet, Value};

use super::copies::{MAX_INSTANCE_BYTES, record_bytes};
use super::expand::{ExpandedEntity, expand_in};
use super::{MAX_PREFAB_DEPTH, MAX_PREFAB_ENTITIES, PrefabError};
use crate::record::{replace_in_value, repoint};
use crate::{Document, EntityAddress, FileError, Record};

/// Every instance repeats its prefab's problems, so only the first are kept.
const MAX_PROBLEMS: usize = 16;

/// The prefabs of a project, by project-relative path. Cloning is cheap.
#[derive(Clone, Debug, Default)]
pub struct Prefabs {
    documents: BTreeMap<String, Result<Arc<Document>, PrefabError>>,
    /// Worked out on first use after a change.
    flattened: OnceLock<Arc<FlattenedPrefabs>>,
}

/// A prefab with its nested prefabs expanded.
#[derive(Debug, Default)]
pub(super) struct FlattenedPrefab {
    /// In the prefab's own ids; parents come first.
    pub entities: Vec<ExpandedEntity<'static>>,
    pub index_of: FastMap<Entity, usize>,
    /// What is wrong with nested prefabs.
    pub problems: Vec<PrefabError>,
    depth: usize,
    /// What one instance counts as.
    bytes: u64,
}

#[derive(Debug, Default)]
pub(super) struct FlattenedPrefabs {
    by_path: FastMap<String, Result<FlattenedPrefab, PrefabError>>,
    /// What the nested instances in all of them count as.
    nested_bytes: u64,
}

impl FlattenedPrefabs {
    pub fn get(&self, path: &str) -> Result<&FlattenedPrefab, PrefabError> {
        found(self.by_path.get(path), path)
    }
}

fn found<'a, T>(
    entry: Option<&'a Result<T, PrefabError>>,
    path: &str,
) -> Result<&'a T, PrefabError> {
    let entry = entry.ok_or_else(|| PrefabError::Missing(path.into()))?;
    entry.as_ref().map_err(Clone::clone)
}

impl Prefabs {
    /// Adds or replaces a prefab.
    pub fn insert(&mut self, path: impl Into<String>, loaded: Result<Document, FileError>) {
        let path = path.into();
        let entry = loaded
            .map(Arc::new)
            .map_err(|error| PrefabError::Unreadable(path.clone(), error.to_string()));
        self.documents.insert(path, entry);
        self.flattened.take();
    }

    /// Forgets a prefab.
    pub fn remove(&mut self, path: &str) {
        self.documents.remove(path);
        self.flattened.take();
    }

    /// A prefab's document.
    pub fn get(&self, path: &str) -> Result<&Arc<Document>, PrefabError> {
        found(self.documents.get(path), path)
    }

    /// The paths of all of them, in order.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.documents.keys().map(String::as_str)
    }

    /// Whether the prefab at `path` can be expanded.
    pub fn check(&self, path: &str) -> Result<(), PrefabError> {
        self.flattened().get(path).map(drop)
    }

    /// The prefabs to expand `records` with. If their instances are beyond [`MAX_INSTANCE_BYTES`], the
    /// prefabs that take most are left out, so that their instances show only their roots.
    pub fn affordable_for<'r>(&self, records: impl Iterator<Item = &'r Record>) -> Cow<'_, Self> {
        let mut bytes = BTreeMap::<&str, u64>::new();
        for instance in records.filter_map(|record| record.prefab.as_ref()) {
            let flat = self.flattened().get(&instance.path);
            *bytes.entry(&instance.path).or_default() += flat.map_or(0, |flat| flat.bytes);
        }
        let mut bytes = Vec::from_iter(bytes);
        bytes.sort_by_key(|&(_, bytes)| bytes);
        let (mut prefabs, mut total) = (Cow::Borrowed(self), 0);
        for (path, bytes) in bytes {
            total += bytes;
            if total > MAX_INSTANCE_BYTES {
                let (prefabs, error) = (prefabs.to_mut(), PrefabError::TooManyCopies(path.into()));
                prefabs.documents.insert(path.into(), Err(error));
                prefabs.flattened.take();
            }
        }
        prefabs
    }

    /// Whether `outer` is `inner`, or holds an instance of it at any depth.
    pub fn contains(&self, outer: &str, inner: &str) -> bool {
        let (mut pending, mut seen) = (vec![outer], FastSet::default());
        while let Some(path) = pending.pop() {
            if path == inner {
                return true;
            }
            pending.extend(self.nested_in(path).filter(|&path| seen.insert(path)));
        }
        false
    }

    /// Where the prefab's own document holds an entity of `instance`: `inner`, or else its root.
    /// That is where an override is applied.
    pub fn address_in_prefab(
        &self,
        instance: &Record,
        inner: Option<Entity>,
    ) -> Option<EntityAddress> {
        let flat = self.flattened_for(instance)?;
        let index = inner.map_or(Some(&0), |inner| flat.index_of.get(&inner))?;
        Some(flat.entities[*index].address)
    }

    /// Turns references to the entities of `instance` into the ids that its prefab knows them by.
    pub fn to_prefab_ids(&self, instance: &Record, value: &mut Value) {
        let flat = self.flattened_for(instance);
        let root = flat.map(|flat| (instance.id, flat.entities[0].id));
        let inner = self
            .inner_addresses(instance)
            .filter_map(|address| Some((address.id(), address.inner?)));
        let ids: FastMap<_, _> = inner.chain(root).collect();
        replace_in_value(value, &repoint(|id| ids.get(&id).copied()));
    }

    /// The entities inside `instance`, as far as its prefab or its overrides tell.
    pub(crate) fn inner_addresses(&self, instance: &Record) -> impl Iterator<Item = EntityAddress> {
        let flat = self.flattened_for(instance).into_iter();
        let known = flat.flat_map(|flat| &flat.entities[1..]).map(|it| it.id);
        let overridden = instance.prefab.iter().flat_map(|it| it.overrides.keys());
        let ids = known.chain(overridden.copied());
        ids.map(|inner| EntityAddress::inside(instance.id, inner))
    }

    fn nested_in(&self, path: &str) -> impl Iterator<Item = &str> {
        self.get(path).into_iter().flat_map(|it| nested(it))
    }

    fn flattened_for(&self, instance: &Record) -> Option<&FlattenedPrefab> {
        self.flattened().get(&instance.prefab.as_ref()?.path).ok()
    }

    pub(super) fn flattened(&self) -> &FlattenedPrefabs {
        self.flattened.get_or_init(|| {
            let mut flattened = FlattenedPrefabs::default();
            self.paths()
                .for_each(|path| self.flatten(path, &mut flattened));
            Arc::new(flattened)
        })
    }

    /// Flattens `start` and what it nests, innermost first.
    fn flatten<'a>(&'a self, start: &'a str, flattened: &mut FlattenedPrefabs) {
        let visit = |path| (path, self.nested_in(path));
        let mut chain = vec![visit(start)];
        while let Some((path, waiting)) = chain
            .last_mut()
            .filter(|_| !flattened.by_path.contains_key(start))
        {
            let path = *path;
            let flat = match waiting.find(|&inner| !flattened.by_path.contains_key(inner)) {
                None => self
                    .get(path)
                    .and_then(|document| flatten_document(path, document, flattened)),
                Some(inner) => match chain.iter().position(|&(outer, _)| outer == inner) {
                    Some(first) => {
                        let paths = chain[first..].iter().map(|&(path, _)| path).chain([inner]);
                        let paths = paths.map(Into::into).collect();
                        Err(PrefabError::Cycle(inner.into(), paths))
                    }
                    None => {
                        chain.push(visit(inner));
                        continue;
                    }
                },
            };
            flattened.by_path.insert(path.into(), flat);
            chain.pop();
        }
    }
}

fn nested(document: &Document) -> impl Iterator<Item = &str> {
    document
        .records()
        .filter_map(|record| Some(record.prefab.as_ref()?.path.as_str()))
}

fn flatten_document(
    path: &str,
    document: &Document,
    flattened: &mut FlattenedPrefabs,
) -> Result<FlattenedPrefab, PrefabError> {
    use PrefabError::{Cycle, TooLarge, TooManyCopies};
    let root = document
        .prefab_root()
        .map_err(|roots| PrefabError::Roots(path.into(), roots))?;
    let (mut flat, mut size) = (FlattenedPrefab::default(), document.len());
    for inner in nested(document) {
        match flattened.get(inner) {
            Ok(inner) => {
                flat.bytes += inner.bytes;
                size = size + inner.entities.len() - 1;
                flat.depth = flat.depth.max(inner.depth + 1);
            }
            Err(error @ (Cycle(..) | TooLarge(_) | TooManyCopies(_))) => return Err(error),
            Err(_) => {}
        }
    }
    if size > MAX_PREFAB_ENTITIES || flat.depth >= MAX_PREFAB_DEPTH {
        return Err(TooLarge(path.into()));
    }
    if flattened.nested_bytes + flat.bytes > MAX_INSTANCE_BYTES {
        return Err(TooManyCopies(path.into()));
    }
    flattened.nested_bytes += flat.bytes;
    flat.bytes += document.records().map(|it| record_bytes(it)).sum::<u64>();
    let orphans = document.children(Entity::NONE).filter(|&id| id != root);
    let tops = [root].into_iter().chain(orphans);
    for record in tops.flat_map(|top| document.subtree(top)) {
        let mut expansion = expand_in(record, flattened);
        if record.id != root && !flat.index_of.contains_key(&expansion.entities[0].parent) {
            expansion.entities[0].parent = record.parent_record().some().unwrap_or(root);
        }
        for problem in expansion.problems {
            if flat.problems.len() < MAX_PROBLEMS && !flat.problems.contains(&problem) {
                flat.problems.push(problem);
            }
        }
        for entity in expansion.entities {
            flat.index_of.insert(entity.id, flat.entities.len());
            flat.entities.push(entity.into_owned());
        }
    }
    Ok(flat)
}
