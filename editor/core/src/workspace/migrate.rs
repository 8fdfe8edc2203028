//! Goes through every scene and prefab with the live code: to migrate it, or to check it.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use tenon_migrate::{Stored, fit};
use tenon_scene::{Document, DocumentDelta, Record};
use tenon_schema::Catalog;

use super::Workspace;
use crate::command::{Answer, Error, Reply, Result, refuse, refused};
use crate::documents::{Orphans, migrated, outdated_type, renamed};
use crate::files::Transaction;

impl Workspace {
    /// One transaction: nothing is written unless every file can be read, migrated and written.
    /// The errors are as in [`Workspace::edit`], but an outer fault is not recovered from yet.
    pub(crate) fn migrate_files(&mut self, dry_run: bool) -> Result<Answer> {
        self.require_editing("migration")?;
        if self.code.status().revision == 0 {
            refuse!("the current names are not known until the code has built");
        }
        (self.documents.iter_mut()).try_for_each(|it| it.require_closable(dry_run))?;
        self.look_at_all_files();
        let (paths, catalog) = (
            self.files.document_paths(),
            self.code.live().catalog().clone(),
        );
        let (orphans, mut transaction) = (
            Orphans::find(self.files.root()),
            Transaction::new(self.files.root()),
        );
        let open = Vec::from_iter(paths.iter().map(|path| self.documents.find(path)));
        let (mut report, mut written, reader) = (String::new(), BTreeMap::new(), self.reader().0);
        let mut rewrite = |record: &Record| {
            let outdated = |(name, stored)| outdated_type(&catalog, name, stored);
            (record.blocks().filter_map(outdated))
                .try_for_each(|it| reader.require_available(it))?;
            Ok(Some(migrated(reader.session, record)?).filter(|it| it != record))
        };
        for (path, open) in paths.into_iter().zip(open) {
            let rewritten = transaction.rewrite_document(&path, &mut rewrite)?;
            let total = rewritten.document.len();
            let state = match (rewritten.changed, dry_run) {
                (0, _) => "up to date".into(),
                (count, true) => format!("would rewrite {count} of {total} entities"),
                (count, false) => format!("rewrote {count} of {total} entities"),
            };
            let kept = match count_unused(&catalog, &rewritten.document) {
                0 => String::new(),
                unused => format!("; unused values kept: {unused}"),
            };
            writeln!(report, "{path}: {state}{kept}").expect("writing to a string");
            written.extend(
                open.filter(|_| rewritten.changed > 0)
                    .map(|id| (id.0, rewritten)),
            );
        }
        if dry_run {
            return Ok(Ok(Reply::Text(report)));
        }
        // The author may drop the earlier names next, and edits that wait for recovery would need them.
        orphans.rewrite(&mut transaction, &str::to_owned, &mut rewrite)?;
        transaction.commit()?;

        self.documents.rename_in_histories(&catalog);
        self.rewrite_tuned(|record| renamed(&catalog, record));
        let (active, mut undo) = (self.documents.active().id(), DocumentDelta::default());
        for document in self.documents.iter_mut() {
            if let Some(rewritten) = written.remove(&document.id().0) {
                let delta = document.adopt_file(rewritten.file, &rewritten.document, &self.files);
                if document.id() == active {
                    undo = delta;
                }
            }
        }
        let synced = self.editing().sync(&undo, None);
        self.look_at_all_files();
        Ok(synced.map(|()| Reply::Text(report)).map_err(Error::Fault))
    }

    /// Fails if the native game could not play the saved documents.
    pub(crate) fn check_native(&mut self) -> Result<()> {
        let (live, mut problems) = (self.code.live(), BTreeSet::new());
        for path in self.files.document_paths() {
            // The game reports a file that it cannot read, if it ever needs it.
            let Ok((_, document)) = self.files.read_document(&path) else {
                continue;
            };
            let names = document.records().flat_map(|record| record.blocks());
            let types = names.filter_map(|(name, _)| live.catalog().get(name));
            let prebuilt = types.filter(|descriptor| live.is_prebuilt(&descriptor.name));
            problems.extend(prebuilt.map(|it| format!("\n  {path} uses {}", it.name)));
        }
        if problems.is_empty() {
            return Ok(());
        }
        let files = (live.prebuilt())
            .map(|(path, types)| format!("\n{path} has {}", Vec::from_iter(types).join(", ")));
        Err(refused(format!(
            "a native game cannot link types that only a prebuilt component has:{}",
            String::from_iter(problems.into_iter().chain(files))
        )))
    }
}

fn count_unused(catalog: &Catalog, document: &Document) -> usize {
    let unused_in = |(name, stored): (&str, &Stored)| {
        catalog.get(name).map_or(stored.values.len(), |descriptor| {
            fit(descriptor, stored, None).unused.len()
        })
    };
    let blocks = document.records().flat_map(|record| record.blocks());
    blocks.map(unused_in).sum()
}
