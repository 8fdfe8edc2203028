//! Edits that write a prefab's file.

use std::sync::Arc;

use tenon_scene::{Document, Home, PREFAB_ENDING, Patch, SceneFile};
use tenon_schema::{Entity, Level, Mode, Path, Stored, Value};

use super::Changer;
use crate::Error;
use crate::command::refused;
use crate::editor::Editor;

impl Editor {
    /// Undo leaves the file: other scenes may use it by then.
    pub(crate) fn make_prefab(&mut self, entity: Entity, path: &str) -> Result<(), Error> {
        self.require_editing("Make Prefab")?;
        if !path.starts_with("assets/") || !path.ends_with(PREFAB_ENDING) {
            return Err(refused(format!(
                "a prefab's path starts with assets/ and ends with {PREFAB_ENDING}"
            )));
        }
        let file = self.new_file(path)?;
        let (prefab, patch) = self
            .scene
            .document
            .make_prefab(self.whole_record(entity)?, path, &self.prefabs)
            .map_err(refused)?;
        SceneFile::new(file).save(&prefab).map_err(refused)?;
        self.prefabs.insert(path, Ok(prefab));
        self.edit.set_content(self.content(Mode::Edit))?;
        self.apply(patch);
        Ok(())
    }

    /// Moves an instance's value at `path` into its prefab.
    pub(super) fn apply_to_prefab(
        &mut self,
        home: Home,
        position: usize,
        path: &Path,
    ) -> Result<(), Error> {
        let descriptor = self.edit.catalog().types()[position].clone();
        let instance = self
            .scene
            .document
            .get(home.record)
            .expect("the home is the document's")
            .clone();
        let (Some(used), Some(home_in_prefab)) = (
            &instance.prefab,
            self.prefabs.home_in_prefab(&instance, home.inner),
        ) else {
            return Err(refused(format!(
                "{} is not from a prefab that can be read",
                self.name_of(home.id())?
            )));
        };
        let place = path.locate(&descriptor).map_err(refused)?;
        let path = Path(place.path.0[..place.stored_steps].to_vec());
        let layers = self.layers(home.id(), position)?;
        let whole = layers.values(&descriptor).swap_remove(place.attribute);
        let Some((was, mut own)) = layers.own.filter(|(_, own)| own.is_set(&descriptor, &path))
        else {
            return Err(refused(format!(
                "{}.{path} is not overridden",
                descriptor.name
            )));
        };
        let mut value = path.get(&descriptor, &whole).cloned().unwrap_or_default();
        let outside = |part: &Value| matches!(part, Value::Entity(target) if self.scene.home(*target).is_none_or(|other| other.record != home.record));
        if value.any(&mut |part| outside(part)) {
            return Err(refused("a prefab cannot refer to an entity outside itself"));
        }
        self.prefabs.to_prefab_ids(&instance, &mut value);

        let before = self.prefabs.get(&used.path).map_err(refused)?.clone();
        let mut patch = Patch::default();
        let layer = patch
            .own_layer(&before, home_in_prefab)
            .expect("the home is the prefab's");
        let stored_as = layer
            .components
            .iter()
            .map(|(name, _)| name.to_owned())
            .find(|name| self.edit.catalog().position(name) == Some(position));
        let block = layer
            .components
            .get_or_insert_with(stored_as.as_ref().unwrap_or(&descriptor.name), || {
                Stored::new(&descriptor)
            });
        *block = self.edit.upgraded(position, block)?.into_owned();
        block
            .set(&descriptor, &path, value, &whole)
            .map_err(refused)?;
        let mut after = Document::clone(&before);
        after.swap(&mut patch);

        own.unset(&descriptor, &path).map_err(refused)?;
        let mut patch = Patch::default();
        self.write_block(&mut patch, home, &descriptor, Some(&was), own);

        let (old_prefabs, after) = (self.prefabs.clone(), Arc::new(after));
        self.replace_prefab_file(&used.path, &before, &after)?;
        self.history
            .pending()
            .prefabs
            .push((used.path.clone(), after, before));
        self.scene.swap(&mut patch, &self.prefabs);
        self.history.pending().patch.absorb(patch.clone());
        self.sync(&patch, Some(&old_prefabs), Changer::History);
        Ok(())
    }

    /// Takes back, or makes again, a step's writes to prefab files.
    pub(super) fn swap_prefab_files(
        &mut self,
        writes: &mut [(String, Arc<Document>, Arc<Document>)],
    ) {
        writes.reverse();
        for (path, now, other) in writes {
            match self.replace_prefab_file(path, now, other) {
                Ok(()) => std::mem::swap(now, other),
                Err(error) => self.say(Level::Warning, error),
            }
        }
    }

    fn replace_prefab_file(
        &mut self,
        path: &str,
        expected: &Document,
        new: &Document,
    ) -> Result<(), Error> {
        let (mut file, on_disk) =
            SceneFile::open(self.root.resolve(path).map_err(refused)?).map_err(refused)?;
        // Through text, since a file gives numbers back in another form than they were set in.
        if on_disk.to_text().ok() != expected.to_text().ok() {
            return Err(refused(format!(
                "{path} has changed since, so it is left as it is"
            )));
        }
        file.save(new).map_err(refused)?;
        self.prefabs.insert(path, Ok(new.clone()));
        Ok(())
    }
}
