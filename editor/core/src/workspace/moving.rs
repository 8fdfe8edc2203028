//! Imports, moves, deletes and relinks files. Each is one transaction, and one undo step that leaves
//! the scene as saved or unsaved as it was.

use std::collections::BTreeMap;
use std::path::PathBuf;

use tenon_scene::Record;

use super::Workspace;
use crate::command::{Result, refuse};
use crate::documents::Orphans;
use crate::files::{
    FileMove, ReferenceSearch, Relink, Transaction, TrashMove, is_within, plain_path,
};

/// How many referrers a refusal names.
const MAX_NAMED: usize = 10;

impl Workspace {
    pub(crate) fn move_asset(&mut self, from: &str, to: &str) -> Result<()> {
        self.require_editing("moving a file")?;
        self.make_step(FileMove::new(from, to))
    }

    pub(crate) fn relink(&mut self, from: &str, to: &str) -> Result<()> {
        self.require_editing("relinking")?;
        self.look_at_all_files();
        let search = self.reference_search();
        let moved = FileMove::Relink(Relink::plan(&self.files, &search, from, to)?);
        let (_, open) = self.documents.status();
        for document in self.documents.iter_mut() {
            let new_path = document.path().map(|path| moved.path(path));
            let is_free = |path: &String| open.iter().all(|it| it.path.as_ref() != Some(path));
            if let Some(path) = new_path.filter(is_free) {
                document.follow_rename(path, &self.files)?;
            }
        }
        self.follow_document_files();
        self.make_step(moved)
    }

    pub(crate) fn import_files(&mut self, files: &[PathBuf], folder: &str) -> Result<Vec<String>> {
        self.require_editing("importing")?;
        let (staged, paths) = self.files.stage_import(files, folder, &self.console)?;
        self.bring_in(staged).map(|()| paths)
    }

    pub(crate) fn new_folder(&mut self, path: &str) -> Result<()> {
        self.require_editing("making a folder")?;
        self.bring_in(TrashMove::making_folder(&self.files, &plain_path(path))?)
    }

    /// Documents that are open from there are closed, if that loses no edit.
    pub(crate) fn delete_asset(&mut self, path: &str, force: bool) -> Result<()> {
        self.require_editing("deleting a file")?;
        let path = &plain_path(path);
        self.files.require_removable(path)?;
        let (_, mut open) = self.documents.status();
        let count = open.len();
        open.retain(|it| it.path.as_ref().is_some_and(|it| is_within(it, path)));
        if let Some(unsaved) = open.iter().find(|it| it.unsaved) {
            let path = unsaved.path.as_deref().unwrap_or_default();
            refuse!("`{path}` has unsaved edits; save or discard them first");
        }
        if open.len() == count {
            refuse!("`{path}` is all that is open; open another scene first");
        }
        if !force {
            self.require_unused(path)?;
        }
        let deleted = TrashMove::deleting(&self.files, path)?;
        deleted.make(&mut self.files, &self.console)?;
        for document in open {
            self.close_document(document.id, false)?;
        }
        self.take_file_changes();
        let history = &mut self.documents.active_mut().history;
        history.commit_move(FileMove::Trash(deleted));
        Ok(())
    }

    /// The files and the open documents as they are now.
    pub(crate) fn reference_search(&mut self) -> ReferenceSearch {
        let mut search = ReferenceSearch::new(&self.files, self.code.live().catalog().clone());
        for document in self.documents.iter_mut() {
            let (records, is_unsaved) = (document.records().clone(), document.history.is_unsaved());
            search.add_open(document.path(), records, is_unsaved);
        }
        search
    }

    /// After a build, which may have found other packages.
    pub(crate) fn follow_packages(&mut self) {
        if self.files.follow_packages() {
            self.take_file_changes();
        }
    }

    fn require_unused(&mut self, path: &str) -> Result<()> {
        self.look_at_all_files();
        let referrers = self.reference_search().referrers(path);
        let named = referrers.iter().take(MAX_NAMED);
        let mut list = String::from_iter(named.map(|it| format!("\n  {it}")));
        if referrers.len() > MAX_NAMED {
            list += &format!("\n  and {} more", referrers.len() - MAX_NAMED);
        }
        if !referrers.is_empty() {
            refuse!("`{path}` is in use, so deleting it needs `force`. These refer to it:{list}");
        }
        Ok(())
    }

    fn bring_in(&mut self, staged: TrashMove) -> Result<()> {
        (self.make_step(FileMove::Trash(staged.clone())))
            .inspect_err(|_| staged.discard_copies(&self.files))
    }

    fn make_step(&mut self, moved: FileMove) -> Result<()> {
        self.move_files(&moved)?;
        self.files.report_paths_in_code(&moved, &self.console);
        self.documents.active_mut().history.commit_move(moved);
        Ok(())
    }

    /// Also for undo and redo.
    pub(super) fn move_files(&mut self, moved: &FileMove) -> Result<()> {
        match moved {
            FileMove::Trash(moved) => self.move_through_trash(moved),
            FileMove::Rename(_) => self.move_references(moved),
            FileMove::Relink(_) => {
                (self.move_references(moved)).inspect(|()| self.files.note_relinking())
            }
        }
    }

    fn move_through_trash(&mut self, moved: &TrashMove) -> Result<()> {
        let (_, open) = self.documents.status();
        let mut open = open.into_iter().filter_map(|it| it.path);
        if let Some(path) = open.find(|path| moved.removed().any(|it| is_within(path, it))) {
            refuse!("`{path}` would go to the trash, and is open; close it first");
        }
        moved.make(&mut self.files, &self.console)?;
        self.take_file_changes();
        Ok(())
    }

    fn move_references(&mut self, moved: &FileMove) -> Result<()> {
        self.files.require_movable(moved)?;
        let catalog = self.code.live().catalog().clone();
        let follow = |record: &Record| moved.follow(&catalog, record);
        let mut rewrite = |record: &Record| Ok(follow(record));

        // Every document must be readable: one that is not would be left with a broken reference.
        let (mut transaction, mut written) = (Transaction::new(self.files.root()), BTreeMap::new());
        for path in self.files.document_paths() {
            let file = transaction.rewrite_document(&path, &mut rewrite)?.file;
            written.extend(self.documents.find(&path).map(|_| (path, file)));
        }
        self.documents
            .stage_move(&mut transaction, moved, &catalog)?;
        self.files.follow_in_other_files(&mut transaction, moved)?;
        Orphans::find(self.files.root()).rewrite(
            &mut transaction,
            &|path| moved.path(path),
            &mut rewrite,
        )?;
        moved.add_to(&mut transaction);
        self.menus.commit_rewritten(transaction, &catalog, follow)?;

        self.rewrite_tuned(follow);
        self.files.watcher().list_again();
        *self.files.prefabs_mut() = self.files.root().load_prefabs();
        self.documents
            .finish_move(written, moved, &catalog, &self.files);
        self.renew_edit_session();
        Ok(())
    }
}
