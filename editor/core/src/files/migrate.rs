//! Rewrites documents to the code's current names and versions.

use std::fmt::Write;

use tenon_migrate::{Stored, fit, needs_upgrade};
use tenon_scene::{Document, Edits, Record};
use tenon_schema::Catalog;

use super::names::renamed;
use super::transaction::{RewrittenDocument, Transaction};
use crate::command::refused;
use crate::editing::Changer;
use crate::editor::{Answer, Editor};
use crate::{Error, Reply};

impl Editor {
    /// One transaction: nothing is written unless every file can be read, migrated and written.
    pub(crate) fn migrate_files(&mut self, dry_run: bool) -> Answer {
        self.require_editing("migration")?;
        if self.code.status().revision == 0 {
            return Err(refused(
                "the current names are not known until the code has built",
            ));
        }
        if self.history.is_unsaved() && !dry_run {
            return Err(Error::Unsaved);
        }
        self.files.note_everything();
        self.take_file_changes();
        let (paths, open_path) = (self.files.documents(), self.scene.path.clone());
        let (catalog, orphans) = (self.code.live.catalog.clone(), self.recovery.all_orphans());
        let (mut transaction, mut report, mut open) =
            (Transaction::new(&self.root), String::new(), None);
        let mut rewrite = |record: &Record| {
            self.require_migratable(record)?;
            Ok(Some(self.migrated(record)?).filter(|migrated| migrated != record))
        };
        for path in paths {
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
            if open_path == Some(path) && rewritten.changed > 0 {
                open = Some(rewritten);
            }
        }
        if dry_run {
            return Ok(Reply::Text(report));
        }
        // The author may drop the earlier names next, and edits that wait for recovery would need them.
        for orphan in orphans {
            orphan.rewrite(&mut transaction, &str::to_owned, &mut rewrite)?;
        }
        transaction.commit()?;

        self.history.rewrite(|record| renamed(&catalog, record));
        self.tuned.rewrite(|record| renamed(&catalog, record));
        if let Some(RewrittenDocument { file, document, .. }) = open {
            let mut patch = Edits::between(&self.scene.document, &document).after;
            self.scene.file = Some(self.files.staged(file));
            self.scene.swap(&mut patch, &self.prefabs);
            self.restart_recovery();
            self.sync(&patch, None, Changer::History);
        }
        self.files.note_everything();
        self.take_file_changes();
        Ok(Reply::Text(report))
    }

    /// The record in the code's current names and versions. A type that is switched off keeps its version.
    pub(super) fn migrated(&mut self, record: &Record) -> Result<Record, Error> {
        let (catalog, mut record) = (self.edit.catalog().clone(), record.clone());
        for (name, stored) in record.all_components_mut().flat_map(|it| it.iter_mut()) {
            if let Some(position) = outdated_type(&catalog, name, stored) {
                *stored = self.edit.upgraded(position, stored)?.into_owned();
            }
        }
        Ok(renamed(&catalog, &record).unwrap_or(record))
    }

    fn require_migratable(&self, record: &Record) -> Result<(), Error> {
        let outdated = |(name, stored)| outdated_type(self.edit.catalog(), name, stored);
        let mut positions = record.blocks().filter_map(outdated);
        positions.try_for_each(|position| self.require_available(position))
    }
}

/// The position of a block's type, if the block needs that type's migrate function.
fn outdated_type(catalog: &Catalog, name: &str, stored: &Stored) -> Option<usize> {
    let position = catalog.position(name)?;
    needs_upgrade(&catalog.types()[position], stored).then_some(position)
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
