//! Moves a file or a folder, and every reference to it, as one transaction.

use std::collections::BTreeMap;

use tenon_scene::{Prefabs, Record};

use super::Workspace;
use crate::command::Result;
use crate::documents::Orphans;
use crate::files::{FileMove, Transaction};

impl Workspace {
    /// This is an undo step, though it leaves the scene as saved or unsaved as it was.
    pub(crate) fn move_asset(&mut self, from: &str, to: &str) -> Result<()> {
        self.require_editing("moving a file")?;
        let moved = FileMove::new(from, to);
        self.move_files(&moved)?;
        self.files.report_paths_in_code(&moved, &self.console);
        self.documents.active_mut().history.commit_move(moved);
        Ok(())
    }

    pub(super) fn move_files(&mut self, moved: &FileMove) -> Result<()> {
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
        *self.files.prefabs_mut() = Prefabs::load(self.files.project().dir());
        self.documents
            .finish_move(written, moved, &catalog, &self.files);
        self.renew_edit_session();
        Ok(())
    }
}
