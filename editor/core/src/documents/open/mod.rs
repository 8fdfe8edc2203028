//! One open scene or prefab: its records, its file, its history and its selection.

mod file;
mod journal;

use std::borrow::Cow;
use std::sync::Arc;

use tenon_scene::{
    Document, DocumentDelta, EntityAddress, ExpandedEntity, PREFAB_ENDING, Prefabs, Record,
    SceneFile,
};
use tenon_schema::{Entity, FastMap};

use super::checkout::ChangedTogether;
use super::history::History;
use super::recovery::RecoveryJournal;
use crate::command::{Error, Result, refused};
use crate::console::Console;
use crate::files::ProjectFiles;
use crate::view::{DocumentId, Origin, SceneStatus};

pub(crate) struct OpenDocument {
    id: DocumentId,
    records: Document,
    /// Project-relative; `None` for an untitled scene.
    path: Option<String>,
    file: Option<SceneFile>,
    changed_on_disk: bool,
    /// Why the file could not be opened.
    problem: Option<String>,
    pub(crate) history: History,
    pub(crate) selection: Vec<Entity>,
    /// The entities inside prefab instances. Entries may outlive them.
    inner_addresses: FastMap<Entity, EntityAddress>,
    /// Rises when an entity gains, loses or changes its prefab, which the world cannot tell.
    origins_revision: u64,
    /// When it was last indexed, there was no room to expand all of its instances.
    has_too_many_copies: bool,
    journal: RecoveryJournal,
    /// The records that have been swapped in since the journal last took them.
    unjournaled: DocumentDelta,
    pub(super) changed_with_sources: ChangedTogether,
    console: Console,
}

impl OpenDocument {
    /// An untitled scene.
    pub(super) fn new(id: DocumentId, files: &ProjectFiles, console: Console) -> Self {
        Self {
            id,
            records: Document::default(),
            path: None,
            file: None,
            changed_on_disk: false,
            problem: None,
            history: History::default(),
            selection: Vec::new(),
            inner_addresses: FastMap::default(),
            origins_revision: 0,
            has_too_many_copies: false,
            journal: RecoveryJournal::open(files.root()),
            unjournaled: DocumentDelta::default(),
            changed_with_sources: ChangedTogether::default(),
            console,
        }
    }

    pub(crate) fn id(&self) -> DocumentId {
        self.id
    }

    pub(crate) fn records(&self) -> &Document {
        &self.records
    }

    pub(crate) fn path(&self) -> Option<&str> {
        self.path.as_deref()
    }

    pub(crate) fn is_prefab(&self) -> bool {
        self.path().is_some_and(|it| it.ends_with(PREFAB_ENDING))
    }

    pub(crate) fn is_data(&self) -> bool {
        self.path().is_some_and(tenon_scene::is_data_file)
    }

    pub(crate) fn origins_revision(&self) -> u64 {
        self.origins_revision
    }

    pub(crate) fn has_too_many_copies(&self) -> bool {
        self.has_too_many_copies
    }

    pub(super) fn status(&self, can_recover: bool) -> SceneStatus {
        let [undo, redo] = self.history.labels();
        SceneStatus {
            id: self.id,
            path: self.path.clone(),
            unsaved: self.history.is_unsaved(),
            changed_on_disk: self.changed_on_disk,
            problem: self.problem.clone(),
            can_recover,
            undo,
            redo,
        }
    }

    pub(crate) fn require_readable(&self) -> Result<()> {
        self.problem.as_ref().map_or(Ok(()), |it| Err(refused(it)))
    }

    pub(crate) fn require_closable(&self, discard: bool) -> Result<()> {
        match self.history.is_unsaved() && !discard {
            true => Err(Error::Unsaved),
            false => Ok(()),
        }
    }

    /// Where an entity is written.
    pub(crate) fn address(&self, entity: Entity) -> Option<EntityAddress> {
        let own = self.records.get(entity).map(|_| entity.into());
        own.or_else(|| {
            self.inner_addresses
                .get(&entity)
                .copied()
                .filter(|address| self.records.get(address.record).is_some())
        })
    }

    pub(crate) fn origin(&self, entity: Entity) -> Origin<'_> {
        match (
            self.address(entity),
            self.records
                .get(entity)
                .and_then(|record| record.prefab.as_ref()),
        ) {
            (None, _) => Origin::Spawned,
            (_, Some(prefab)) => Origin::Prefab(&prefab.path),
            (Some(EntityAddress { inner: Some(_), .. }), _) => Origin::InPrefab,
            _ => Origin::Document,
        }
    }

    /// All that the document and its prefabs say about an entity.
    pub(crate) fn expanded(
        &self,
        entity: Entity,
        prefabs: &Prefabs,
    ) -> Option<ExpandedEntity<'static>> {
        let expansion = self.records.expand(self.address(entity)?.record, prefabs)?;
        expansion
            .entities
            .into_iter()
            .find(|expanded| expanded.id == entity)
            .map(ExpandedEntity::into_owned)
    }

    /// Swaps a delta in. It then holds what undoes it.
    pub(crate) fn swap(&mut self, delta: &mut DocumentDelta, prefabs: &Prefabs) {
        let records = || delta.iter().filter_map(|(_, record)| record);
        let prefabs = prefabs.affordable_for(records().map(Arc::as_ref));
        for record in records() {
            index(&mut self.inner_addresses, record, &prefabs);
            let old = self.records.get(record.id);
            self.origins_revision +=
                u64::from(old.is_some_and(|old| prefab_path(old) != prefab_path(record)));
        }
        for (id, record) in delta.iter() {
            self.unjournaled.set(id, record.cloned());
        }
        self.records.swap(delta);
    }

    pub(crate) fn index_prefabs(&mut self, prefabs: &Prefabs) {
        self.inner_addresses.clear();
        let prefabs = &prefabs.affordable_for(self.records.records().map(Arc::as_ref));
        self.has_too_many_copies = matches!(prefabs, Cow::Owned(_));
        self.records
            .records()
            .for_each(|record| index(&mut self.inner_addresses, record, prefabs));
    }

    /// Replaces each record for which `rewrite` has another, outside the history. Says whether any changed.
    pub(super) fn rewrite(
        &mut self,
        rewrite: impl Fn(&Record) -> Option<Record>,
        prefabs: &Prefabs,
    ) -> bool {
        let mut delta = self.records.rewritten(rewrite);
        self.swap(&mut delta, prefabs);
        !delta.is_empty()
    }
}

fn prefab_path(record: &Record) -> Option<&str> {
    Some(&record.prefab.as_ref()?.path)
}

fn index(inner_addresses: &mut FastMap<Entity, EntityAddress>, record: &Record, prefabs: &Prefabs) {
    if record.prefab.is_some() {
        inner_addresses.extend(
            tenon_scene::expand(record, prefabs)
                .entities
                .iter()
                .skip(1)
                .map(|inner| (inner.id, inner.address)),
        );
    }
}
