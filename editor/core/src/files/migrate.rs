//! Rewrites documents to the code's current names and versions.

use std::fmt::Write;

use tenon_scene::{Document, Patch, Record, SceneFile};
use tenon_schema::fit;

use crate::command::refused;
use crate::editor::{Answer, Editor};
use crate::{Error, Reply};

impl Editor {
    /// Nothing is written unless every file can be read and migrated.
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
        let (mut report, mut changed) = (String::new(), Vec::new());
        for path in self.files.documents() {
            let (file, mut document) = SceneFile::open(self.data_file(&path)?).map_err(refused)?;
            let mut upgrades = self.current_versions(&document)?;
            document.swap(&mut upgrades);
            let mut renames = self.current_names(&document);
            document.swap(&mut renames);
            upgrades.absorb(renames);
            let catalog = &self.code.live.catalog;
            let unused_in = |(name, stored): (&str, &tenon_schema::Stored)| {
                catalog.get(name).map_or(stored.values.len(), |descriptor| {
                    fit(descriptor, stored, None).unused.len()
                })
            };
            let unused: usize = document
                .records()
                .flat_map(|record| record.blocks())
                .map(unused_in)
                .sum();
            let state = match (upgrades.iter().len(), dry_run) {
                (0, _) => "up to date".into(),
                (count, true) => format!("would rewrite {count} of {} entities", document.len()),
                (count, false) => format!("rewrote {count} of {} entities", document.len()),
            };
            let kept = if unused > 0 {
                format!("; unused values kept: {unused}")
            } else {
                String::new()
            };
            writeln!(report, "{path}: {state}{kept}").expect("writing to a string");
            changed.extend((!upgrades.is_empty() && !dry_run).then_some((file, document)));
        }
        changed
            .iter_mut()
            .try_for_each(|(file, document)| file.save(document).map(drop))
            .map_err(refused)?;
        self.files.note_everything();
        self.take_file_changes();
        Ok(Reply::Text(report))
    }

    fn current_versions(&mut self, document: &Document) -> Result<Patch, Error> {
        let (catalog, mut patch) = (self.edit.catalog().clone(), Patch::default());
        for original in document.records() {
            let mut record = Record::clone(original);
            for (name, stored) in record
                .all_components_mut()
                .flat_map(|components| components.iter_mut())
            {
                if let Some(position) = catalog.position(name).filter(|&position| {
                    tenon_schema::needs_upgrade(&catalog.types()[position], stored)
                }) {
                    self.require_available(position)?;
                    *stored = self.edit.upgraded(position, stored)?.into_owned();
                }
            }
            patch.put(record);
        }
        patch.drop_unchanged(document);
        Ok(patch)
    }
}
