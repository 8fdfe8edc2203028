//! Gives guests the values of the project's data assets, and the world its materials.

use std::collections::BTreeMap;
use std::sync::Arc;

use tenon_migrate::{Stored, fit};
use tenon_scene::{Document, Outranked, is_data_file};
use tenon_schema::{Assignment, BuiltinId, Level, Role};

use super::{Faulted, Session};
use crate::world::AnyBuiltin;

/// A file that a guest has been given.
pub(super) struct LoadedData {
    /// Its type's, in the catalog.
    position: usize,
    document: Arc<Document>,
}

impl Session {
    /// Has these data assets stand in for their files, and no others.
    pub fn set_unsaved_data(&mut self, documents: BTreeMap<String, Arc<Document>>) -> Faulted<()> {
        if self.context.unsaved_data == documents {
            return Ok(());
        }
        self.context.unsaved_data = documents;
        self.sync_data()
    }

    /// Tells the guests of each data asset that is new, has changed or has gone.
    pub(super) fn sync_data(&mut self) -> Faulted<()> {
        let wanted = self.data_files();
        self.share_materials(&wanted);
        let loaded = std::mem::take(&mut self.context.data);
        for (path, old) in &loaded {
            // A resource that goes on under another path must not pass through its defaults.
            let is_resource = self.context.catalog.types()[old.position].role == Role::Resource;
            let stays = wanted
                .get(path)
                .is_some_and(|it| it.position == old.position)
                || is_resource && wanted.values().any(|it| it.position == old.position);
            if !stays {
                self.send_data(old.position, path, None)?;
            }
        }
        for (path, new) in &wanted {
            if loaded.get(path).is_some_and(|old| {
                Arc::ptr_eq(&old.document, &new.document) || old.document == new.document
            }) {
                continue;
            }
            let (_, _, stored) = new
                .document
                .data_block()
                .expect("`data_files` has checked it");
            let stored = self.upgraded(new.position, stored)?;
            let fitted = fit(&self.context.catalog.types()[new.position], &stored, None);
            for unused in fitted.unused {
                let text = format!(
                    "{path}: the value of `{}` is unused: {}. It stays in the file.",
                    unused.path, unused.reason
                );
                self.context.note(Level::Warning, text, None);
            }
            self.send_data(new.position, path, Some(fitted.values))?;
        }
        self.context.data = wanted;
        Ok(())
    }

    /// The files that code can take. Each of the others gets a note.
    fn data_files(&mut self) -> BTreeMap<String, LoadedData> {
        let (library, catalog) = (
            self.context.content.prefabs.clone(),
            self.context.catalog.clone(),
        );
        let mut files = BTreeMap::new();
        // Until there is a guest, every plugin's type is missing.
        let is_wanted = |path: &&str| match self.guests.is_empty() {
            true => library.data_type(&catalog, path).is_some(),
            false => is_data_file(path),
        };
        for path in Vec::from_iter(library.paths().filter(is_wanted)) {
            let read = || {
                let unsaved = self.context.unsaved_data.get(path);
                let document = unsaved
                    .map_or_else(|| library.get(path), Ok)
                    .map_err(|it| it.to_string())?
                    .clone();
                let (_, name, _) = document
                    .data_block()
                    .map_err(|it| format!("{path}: {it}."))?;
                let position = catalog
                    .position(name)
                    .filter(|&it| catalog.types()[it].is_in_files());
                let position = position.ok_or_else(|| {
                    format!("{path}: no code has a data asset or a resource called `{name}`. Its values are kept.")
                })?;
                match library.outranked(&catalog, &catalog.types()[position], path) {
                    None => Ok(Some(LoadedData { position, document })),
                    Some(Outranked::ByProject) => Ok(None),
                    Some(Outranked::ByRival(first)) => Err(format!(
                        "{path} is left out, since `{name}` takes its first values from {first}."
                    )),
                }
            };
            match read() {
                Ok(data) => files.extend(data.map(|it| (path.to_owned(), it))),
                Err(text) => self.context.note(Level::Warning, text, None),
            }
        }
        files
    }

    fn share_materials(&mut self, files: &BTreeMap<String, LoadedData>) {
        let id = BuiltinId::Material;
        let files = files.iter().filter(|(_, it)| it.position == id.position());
        let materials = files.filter_map(|(path, file)| {
            let values = fit(id.descriptor(), file.document.data_block().ok()?.2, None).values;
            match AnyBuiltin::from_values(id, &values, None) {
                AnyBuiltin::Material(material) => Some((path.clone(), material?)),
                _ => None,
            }
        });
        self.world.set_shared_materials(materials.collect());
    }

    fn send_data(
        &mut self,
        position: usize,
        path: &str,
        values: Option<Vec<Assignment>>,
    ) -> Faulted<()> {
        let Some((guest_index, type_index)) = self.running_owner(position) else {
            return Ok(());
        };
        self.with_guest(guest_index, |guest, _| {
            guest.set_data(type_index, path, values)
        })
    }

    /// What the file that gives a resource its first values sets.
    pub(super) fn first_values(&self, position: usize) -> Option<Stored> {
        let is_resource = self.context.catalog.types()[position].role == Role::Resource;
        let mut files = self.context.data.values().take_while(|_| is_resource);
        let file = files.find(|it| it.position == position)?;
        let (_, _, stored) = file.document.data_block().ok()?;
        Some(stored.clone())
    }
}
