//! Reads and writes an open document's file.

use std::path::Path;
use std::sync::Arc;

use tenon_engine::MAIN_SCENE;
use tenon_scene::{Document, DocumentDelta, Edits, FileError, PREFAB_ENDING, Record, SceneFile};
use tenon_schema::{Catalog, Level};

use super::OpenDocument;
use crate::command::{Error, Result, refuse, refused};
use crate::documents::checkout::ChangedTogether;
use crate::documents::history::History;
use crate::documents::names::renamed;
use crate::files::{FileMove, ProjectFiles, Transaction};

impl OpenDocument {
    /// Drops all that it holds for the file at `path`, or else for an untitled scene.
    pub(crate) fn load(&mut self, path: Option<&str>, files: &ProjectFiles) -> Result<()> {
        let (file, records) = path.map(|it| files.read_document(it)).transpose()?.unzip();
        if path != self.path() {
            self.selection.clear();
        }
        (self.path, self.file) = (path.map(Into::into), file);
        self.start_over(records.unwrap_or_default(), files);
        Ok(())
    }

    /// A main scene that cannot be read still opens, as its problem, and is tried again when it changes.
    pub(in crate::documents) fn load_main_scene(&mut self, files: &ProjectFiles) -> bool {
        let Err(error) = self.load(Some(MAIN_SCENE), files) else {
            return true;
        };
        if self.problem != Some(error.to_string()) {
            self.console.say(Level::Error, &error);
        }
        (self.path, self.problem) = (Some(MAIN_SCENE.into()), Some(error.to_string()));
        false
    }

    fn start_over(&mut self, records: Document, files: &ProjectFiles) {
        (self.records, self.history) = (records, History::default());
        (self.changed_on_disk, self.problem) = (false, None);
        self.inner_addresses.clear();
        self.restart_journal();
        self.changed_with_sources = ChangedTogether::now(files.project().dir(), self.file_path());
    }

    /// Loads a file that changed on disk, and says so. With unsaved edits, the user must choose.
    pub(in crate::documents) fn follow_file(&mut self, files: &ProjectFiles) -> bool {
        if self.problem.is_some() {
            return self.load_main_scene(files);
        }
        let (Some(path), Some(file)) = (self.path.clone(), &mut self.file) else {
            return false;
        };
        let was_changed = std::mem::replace(&mut self.changed_on_disk, file.changed_on_disk());
        if !self.changed_on_disk {
            return false;
        }
        let reloaded = match self.history.is_unsaved() {
            true => Err(format!(
                "{path} changed on disk, and the editor has unsaved edits to it."
            )),
            false => file
                .reload()
                .map_err(|error| format!("{error}. The editor keeps the version that it had.")),
        };
        match reloaded {
            Ok(records) => {
                self.start_over(records, files);
                let text = format!("{path} changed on disk, and was loaded again.");
                self.console.say(Level::Info, text);
            }
            Err(_) if was_changed => {}
            Err(problem) => self.console.say(Level::Warning, problem),
        }
        !self.changed_on_disk
    }

    /// Writes it to `path`, which is its own or a new one. With `names`, it first takes their current ones.
    pub(in crate::documents) fn save(
        &mut self,
        path: &str,
        overwrite: bool,
        names: Option<&Catalog>,
        files: &ProjectFiles,
    ) -> Result<()> {
        let mut new_file = None;
        if self.path() != Some(path) {
            files.document_file(path)?;
            new_file = Some(files.staged(SceneFile::new(files.new_file(path)?)));
        }
        self.require_readable()?;
        if path.ends_with(PREFAB_ENDING)
            && let Err(roots) = self.records.prefab_root()
        {
            refuse!("a prefab has one root entity, and this has {roots}");
        }
        if tenon_scene::is_data_file(path) != self.is_data() {
            refuse!(
                "a data asset is saved as a {} file, and nothing else is",
                tenon_scene::DATA_ENDING
            );
        }
        if let Some(catalog) = names {
            self.rewrite(|record| renamed(catalog, record), files.prefabs());
        }
        let is_new = new_file.is_some();
        let file = (new_file.as_mut().or(self.file.as_mut()))
            .expect("a scene with a path and no problem has a file");
        let result = match overwrite {
            true => file.overwrite(&self.records),
            false => file.save(&self.records).map(drop),
        };
        if !is_new && matches!(result, Err(FileError::ChangedOnDisk(_))) {
            self.changed_on_disk = true;
            return Err(Error::ChangedOnDisk(path.into()));
        }
        result.map_err(refused)?;
        (self.path, self.file) = (Some(path.into()), new_file.or(self.file.take()));
        self.changed_on_disk = false;
        self.history.mark_saved();
        self.restart_journal();
        Ok(())
    }

    /// Its file, if it has one.
    pub(crate) fn file_path(&self) -> Option<&Path> {
        self.file.as_ref().map(SceneFile::path)
    }

    /// Takes what a transaction has written to its file, when it had no unsaved edits. Returns the way back.
    pub(crate) fn adopt_file(
        &mut self,
        file: SceneFile,
        records: &Document,
        files: &ProjectFiles,
    ) -> DocumentDelta {
        let mut delta = Edits::between(&self.records, records).after;
        self.file = Some(files.staged(file));
        self.swap(&mut delta, files.prefabs());
        self.restart_journal();
        delta
    }

    /// Goes on with the file at `path`, which something else has renamed its own to.
    pub(crate) fn follow_rename(&mut self, path: String, files: &ProjectFiles) -> Result<()> {
        if let Some(file) = &mut self.file {
            file.moved_to(files.root().locate(&path));
        }
        self.path = Some(path);
        self.journal.rebase(self.path.clone(), self.saved_records());
        match self.history.is_unsaved() {
            true => self.sync_journal(),
            false => Ok(()),
        }
    }

    /// Has the transaction of a move write the journal as it is to be afterwards.
    pub(in crate::documents) fn stage_move(
        &mut self,
        transaction: &mut Transaction,
        moved: &FileMove,
        catalog: &Catalog,
    ) -> Result<()> {
        if self.file.as_mut().is_some_and(SceneFile::changed_on_disk) {
            return Err(Error::ChangedOnDisk(self.path.clone().unwrap_or_default()));
        }
        self.flush_journal();
        let follow = |record: &Record| moved.follow(catalog, record);
        (self.journal)
            .stage(
                transaction,
                &DocumentDelta::default(),
                &|path| moved.path(path),
                &follow,
            )
            .map_err(refused)
    }

    /// After that transaction, which has left its file as `file`.
    pub(in crate::documents) fn finish_move(
        &mut self,
        file: Option<SceneFile>,
        moved: &FileMove,
        catalog: &Catalog,
        files: &ProjectFiles,
    ) {
        self.path = self.path().map(|path| moved.path(path));
        if let Some((mut file, path)) = file.zip(self.path()) {
            file.moved_to(files.project().dir().join(path));
            self.file = Some(files.staged(file));
        }
        self.rewrite(|record| moved.follow(catalog, record), files.prefabs());
        self.journal.rebase(self.path.clone(), self.saved_records());
    }

    /// What its file held when that was last read or written.
    pub(super) fn saved_records(&self) -> Arc<[Arc<Record>]> {
        let saved = self.file.as_ref().map(SceneFile::saved_records);
        saved.cloned().unwrap_or_default()
    }
}
