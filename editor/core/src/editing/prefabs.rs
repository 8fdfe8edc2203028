//! Edits that change a prefab. Its file is written when their step is committed.

use std::collections::BTreeSet;

use tenon_migrate::Locate;
use tenon_migrate::Stored;
use tenon_scene::{Document, Edits, Home, PREFAB_ENDING, Patch, Prefabs};
use tenon_schema::{Entity, Level, Mode, Path, Value};

use super::Changer;
use crate::Error;
use crate::command::refused;
use crate::editor::Editor;
use crate::files::{OnConflict, PrefabEdits};

/// What the pending step has done to prefabs, so far only in memory.
#[derive(Default)]
pub(super) struct PendingPrefabs {
    /// All of them as they were, once one has changed.
    before: Option<Prefabs>,
    changed: BTreeSet<String>,
    /// The fields that could not be applied, as they refer to an entity outside their prefab.
    left_out: Vec<String>,
}

impl PendingPrefabs {
    fn replace(&mut self, prefabs: &mut Prefabs, path: &str, prefab: Document) {
        self.before.get_or_insert_with(|| prefabs.clone());
        self.changed.insert(path.into());
        prefabs.insert(path, Ok(prefab));
    }

    /// Returns the prefabs as the step had left them, if it changed any.
    pub(super) fn roll_back(self, prefabs: &mut Prefabs) -> Option<Prefabs> {
        self.before.map(|before| std::mem::replace(prefabs, before))
    }
}

impl Editor {
    /// Undo leaves the file: other scenes may use it by then.
    pub(crate) fn make_prefab(&mut self, entity: Entity, path: &str) -> Result<(), Error> {
        self.require_editing("Make Prefab")?;
        if !path.starts_with("assets/") || !path.ends_with(PREFAB_ENDING) {
            return Err(refused(format!(
                "a prefab's path starts with assets/ and ends with {PREFAB_ENDING}"
            )));
        }
        self.new_file(path)?;
        let (prefab, patch) = self
            .scene
            .document
            .make_prefab(self.whole_record(entity)?, path, &self.prefabs)
            .map_err(refused)?;
        let pending = &mut self.history.pending().prefabs;
        // The watcher may not have seen yet that an earlier file of this name is gone.
        self.prefabs.remove(path);
        pending.replace(&mut self.prefabs, path, prefab);
        self.edit.set_content(self.content(Mode::Edit))?;
        self.apply(patch);
        Ok(())
    }

    /// Moves what an instance overrides at `path` into its prefab, as far as a prefab can hold it.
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
        let is_outside = |part: &Value| {
            let is_inside =
                |target| (self.scene.home(target)).is_some_and(|it| it.record == home.record);
            matches!(part, Value::Entity(target) if !is_inside(*target))
        };
        let (left_out, values): (Vec<_>, Vec<_>) = crate::inspect::set_paths(&descriptor, &own)
            .into_iter()
            .filter(|set| set.starts_with(&path))
            .map(|set| {
                (
                    set.get(&descriptor, &whole).cloned().unwrap_or_default(),
                    set,
                )
            })
            .partition(|(value, _)| value.any(&mut |part| is_outside(part)));
        let owner = self.name_of(home.id())?;
        let field = |(_, path): &(Value, Path)| format!("{}.{path} of {owner}", descriptor.name);
        let pending = &mut self.history.pending().prefabs;
        pending.left_out.extend(left_out.iter().map(field));
        if values.is_empty() {
            return Ok(());
        }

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
        for (mut value, path) in values {
            self.prefabs.to_prefab_ids(&instance, &mut value);
            block
                .set(&descriptor, &path, value, &whole)
                .map_err(refused)?;
            own.unset(&descriptor, &path).map_err(refused)?;
        }
        let mut after = Document::clone(&before);
        after.swap(&mut patch);

        let mut patch = Patch::default();
        self.write_block(&mut patch, home, &descriptor, Some(&was), own);
        let (old_prefabs, step) = (self.prefabs.clone(), self.history.pending());
        step.prefabs.replace(&mut self.prefabs, &used.path, after);
        self.scene.swap(&mut patch, &self.prefabs);
        step.patch.absorb(patch.clone());
        self.sync(&patch, Some(&old_prefabs), Changer::History);
        Ok(())
    }

    /// Writes what a step has done to prefabs, and returns the edits that undo it.
    pub(super) fn commit_prefabs(
        &mut self,
        pending: &PendingPrefabs,
    ) -> Result<PrefabEdits, Error> {
        let left_out = (!pending.left_out.is_empty()).then(|| {
            let fields = pending.left_out.join(", ");
            format!("a prefab cannot refer to an entity outside itself, so this stays an override: {fields}")
        });
        let Some(before) = &pending.before else {
            return left_out.map_or(Ok(PrefabEdits::new()), |text| Err(refused(text)));
        };
        let (mut created, mut edits) = (Vec::new(), PrefabEdits::new());
        for path in &pending.changed {
            match (before.get(path), self.prefabs.get(path)) {
                (Ok(old), Ok(new)) => drop(edits.insert(path.clone(), Edits::between(old, new))),
                _ => created.push(path.clone()),
            }
        }
        // If a file had more than the editor knew, the watcher brings that in.
        let scene_changes = self.scene.changes().clone();
        self.write_prefabs(&created, &edits, &scene_changes, OnConflict::Refuse)?;
        if let Some(text) = left_out {
            self.say(Level::Warning, format!("The rest is applied, but {text}."));
        }
        (edits.values_mut()).for_each(|edits| *edits = edits.reversed());
        Ok(edits)
    }
}
