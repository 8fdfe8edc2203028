//! The open scenes and prefabs, with their histories and their recovery journals.

mod checkout;
mod history;
mod names;
mod open;
mod recovery;
mod renames;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::time::Instant;

use tenon_scene::SceneFile;
use tenon_schema::Catalog;

pub(crate) use self::history::{Direction, PrefabEdits, SceneEdit, UndoChange};
pub(crate) use self::names::{migrated, outdated_type, renamed, rescued};
pub(crate) use self::open::OpenDocument;
pub(crate) use self::recovery::{Orphan, Orphans};
pub(crate) use self::renames::names_differ;
use crate::command::{Result, refuse, refused};
use crate::console::Console;
use crate::files::{FileMove, ProjectFiles, Transaction};
use crate::view::{DocumentId, SceneStatus};

/// Owns the open documents. There is always one, and no two have the same path.
pub(crate) struct Documents {
    open: Vec<OpenDocument>,
    active: usize,
    last_id: u32,
    /// The edits of editors that were killed before this one opened.
    pub(crate) orphans: Orphans,
    /// Whether a type, field or variant was renamed since the project was opened. The editor
    /// remembers the names that the code has dropped, but the game and the next launch will not.
    has_renames: bool,
    console: Console,
}

impl Documents {
    /// Opens the main scene.
    pub(crate) fn new(files: &ProjectFiles, console: Console) -> Self {
        let mut main = OpenDocument::new(DocumentId(1), files, console.clone());
        main.load_main_scene(files);
        Self {
            open: vec![main],
            active: 0,
            last_id: 1,
            orphans: Orphans::find(files.root()),
            has_renames: false,
            console,
        }
    }

    pub(crate) fn active(&self) -> &OpenDocument {
        &self.open[self.active]
    }

    pub(crate) fn active_mut(&mut self) -> &mut OpenDocument {
        &mut self.open[self.active]
    }

    pub(crate) fn get(&self, id: DocumentId) -> Option<&OpenDocument> {
        self.open.iter().find(|it| it.id() == id)
    }

    pub(crate) fn iter_mut(&mut self) -> impl Iterator<Item = &mut OpenDocument> {
        self.open.iter_mut()
    }

    pub(crate) fn find(&self, path: &str) -> Option<DocumentId> {
        Some(self.open.iter().find(|it| it.path() == Some(path))?.id())
    }

    /// The active one's status, and everyone's.
    pub(crate) fn status(&self) -> (SceneStatus, Vec<SceneStatus>) {
        let can_recover = !self.orphans.is_empty();
        let all = Vec::from_iter(self.open.iter().map(|it| it.status(can_recover)));
        (all[self.active].clone(), all)
    }

    fn index_of(&self, id: DocumentId) -> Result<usize> {
        let index = self.open.iter().position(|it| it.id() == id);
        index.ok_or_else(|| refused(format!("there is no open document {}", id.0)))
    }

    pub(crate) fn activate(&mut self, id: DocumentId) -> Result<()> {
        let index = self.index_of(id)?;
        self.active_mut().history.end_gesture();
        self.active = index;
        Ok(())
    }

    /// Makes the file at `path` the active document. With none, or an empty one, that is a new
    /// untitled scene.
    pub(crate) fn open_beside(&mut self, path: Option<&str>, files: &ProjectFiles) -> Result<()> {
        let path = path.filter(|it| !it.is_empty());
        if let Some(id) = path.and_then(|path| self.find(path)) {
            return self.activate(id);
        }
        let id = DocumentId(self.last_id + 1);
        let mut document = OpenDocument::new(id, files, self.console.clone());
        document.load(path, files)?;
        self.open.push(document);
        self.last_id = id.0;
        self.activate(id)
    }

    /// If it is the active one, the one before it takes its place.
    pub(crate) fn close(&mut self, id: DocumentId, discard: bool) -> Result<()> {
        let index = self.index_of(id)?;
        if self.open.len() == 1 {
            refuse!("the only open document cannot be closed");
        }
        self.open[index].require_closable(discard)?;
        self.open.remove(index).close();
        self.active -= usize::from(index <= self.active && self.active > 0);
        Ok(())
    }

    /// Drops their unsaved edits.
    pub(crate) fn close_all(mut self) {
        self.iter_mut().for_each(OpenDocument::close);
    }

    /// Writes the active one to its own file, or to a new one at `path`.
    pub(crate) fn save(
        &mut self,
        path: Option<&str>,
        overwrite: bool,
        catalog: &Catalog,
        files: &mut ProjectFiles,
    ) -> Result<()> {
        let path = path.or(self.active().path()).map(str::to_owned);
        let path = path.ok_or_else(|| refused("this scene has no file yet; use Save As"))?;
        if self.find(&path).is_some_and(|id| id != self.active().id()) {
            refuse!("`{path}` is open already");
        }
        let names = self.has_renames.then_some(catalog);
        self.active_mut().save(&path, overwrite, names, files)?;
        files.watcher().list_again();
        Ok(())
    }

    /// Loads those again that changed on disk. Returns whether the active one did.
    pub(crate) fn follow_files(&mut self, files: &ProjectFiles) -> bool {
        let loaded = Vec::from_iter(self.iter_mut().map(|it| it.follow_file(files)));
        loaded[self.active]
    }

    pub(crate) fn stage_move(
        &mut self,
        transaction: &mut Transaction,
        moved: &FileMove,
        catalog: &Catalog,
    ) -> Result<()> {
        (self.iter_mut()).try_for_each(|it| it.stage_move(transaction, moved, catalog))
    }

    /// `written` has the documents' files as the move has left them, by their earlier paths.
    pub(crate) fn finish_move(
        &mut self,
        mut written: BTreeMap<String, SceneFile>,
        moved: &FileMove,
        catalog: &Catalog,
        files: &ProjectFiles,
    ) {
        for (index, document) in self.open.iter_mut().enumerate() {
            let file = document.path().and_then(|path| written.remove(path));
            document.finish_move(file, moved, catalog, files);
            // The move is a step in the active one's history.
            if index != self.active {
                document.history.follow_move(moved, catalog);
            }
        }
    }

    pub(crate) fn flush_journals(&mut self) {
        self.iter_mut().for_each(OpenDocument::flush_journal);
    }

    /// Before commands are answered.
    pub(crate) fn schedule_journals(&mut self) {
        self.iter_mut().for_each(OpenDocument::schedule_journal);
    }

    /// When [`Documents::keep_up_journals`] has something to do.
    pub(crate) fn journals_due(&self) -> Option<Instant> {
        self.open.iter().filter_map(OpenDocument::journal_due).min()
    }

    pub(crate) fn keep_up_journals(&mut self, now: Instant) {
        let due = (self.iter_mut()).filter(|it| it.journal_due().is_some_and(|due| due <= now));
        due.for_each(OpenDocument::keep_up_journal);
    }
}
