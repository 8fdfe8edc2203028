//! Rewrites documents to the code's current names and versions.

use std::fmt::Write;

use tenon_scene::{Document, Patch, Record, SceneFile};
use tenon_schema::fit;

use crate::command::refused;
use crate::editor::{Answer, Editor};
use crate::{Error, Reply};

impl Editor {
    /// The patch that gives types, fields and variants their current names. No value changes.
    pub(crate) fn current_names(&self, document: &Document) -> Patch {
        let (catalog, mut patch) = (&self.code.live.catalog, Patch::default());
        for original in document.records() {
            let (mut record, mut changed) = (Record::clone(original), false);
            for components in record.all_components_mut() {
                for name in components
                    .iter()
                    .map(|(name, _)| name.to_owned())
                    .collect::<Vec<_>>()
                {
                    let Some(descriptor) = catalog.get(&name) else {
                        continue;
                    };
                    changed |= components
                        .get_mut(&name)
                        .is_some_and(|stored| stored.rename_to_current(descriptor));
                    changed |=
                        name != descriptor.name && components.rename(&name, &descriptor.name);
                    if descriptor.name == "Script" {
                        changed |= components
                            .get_mut(&name)
                            .is_some_and(|stored| self.rename_in_script(stored));
                    }
                }
            }
            let instance = record.prefab.as_deref_mut();
            for without in instance.into_iter().flat_map(|i| {
                i.overrides
                    .values_mut()
                    .map(|inner| &mut inner.without)
                    .chain([&mut i.without])
            }) {
                let current = without
                    .iter()
                    .map(|name| {
                        catalog
                            .get(name)
                            .map_or(name, |descriptor| &descriptor.name)
                            .clone()
                    })
                    .collect();
                changed |= std::mem::replace(without, current) != *without;
            }
            if changed {
                patch.put(record);
            }
        }
        patch
    }

    /// A script holds the names of actions and events as text.
    fn rename_in_script(&self, script: &mut tenon_schema::Stored) -> bool {
        use tenon_schema::Value;
        let (catalog, mut changed) = (&self.code.live.catalog, false);
        let mut rename = |value: &mut Value| {
            let Value::Map(entries) = value else { return };
            for (key, value) in entries {
                let Value::String(name) = value else { continue };
                let current = match key.as_str() {
                    "action" => tenon_engine::Session::find_action(catalog, name).map(
                        |(position, action)| {
                            let descriptor = &catalog.types()[position];
                            format!(
                                "{}.{}",
                                descriptor.name, descriptor.actions[action as usize].name
                            )
                        },
                    ),
                    "Event" => catalog.get(name).map(|descriptor| descriptor.name.clone()),
                    _ => None,
                };
                changed |= current.is_some_and(|current| std::mem::replace(name, current) != *name);
            }
        };
        script
            .values
            .iter_mut()
            .for_each(|(_, value)| value.visit_mut(&mut rename));
        changed
    }

    /// Nothing is written unless every file can be read and migrated.
    pub(crate) fn migrate_files(&mut self, dry_run: bool) -> Answer {
        self.require_editing("migration")?;
        if self.history.is_unsaved() {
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
