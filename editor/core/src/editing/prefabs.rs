//! Edits that change a prefab. Its file is written when their step is committed.

use std::collections::BTreeSet;

use tenon_migrate::{Locate, Stored, apply_edit, value_in};
use tenon_scene::{
    Document, DocumentDelta, Edits, EntityAddress, PREFAB_ENDING, Prefabs, SceneFile,
};
use tenon_schema::{Entity, Level, Mode, Path, Value};

use super::unpack::nested_values;
use super::{EditStep, Editing};
use crate::command::{Result, refuse, refused};
use crate::documents::{PrefabEdits, migrated};
use crate::edit::Destination;
use crate::files::Transaction;

/// What a step has done to prefabs, so far only in memory.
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

impl EditStep<'_> {
    /// Undo leaves the file: other scenes may use it by then.
    pub(crate) fn make_prefab(&mut self, entity: Entity, path: &str) -> Result<()> {
        if !path.starts_with("assets/") || !path.ends_with(PREFAB_ENDING) {
            refuse!("a prefab's path starts with assets/ and ends with {PREFAB_ENDING}");
        }
        self.on.files.new_file(path)?;
        self.reader().whole_record(entity)?;
        let (prefab, delta) = self
            .records()
            .make_prefab(entity, path, self.on.files.prefabs())
            .map_err(refused)?;
        let prefabs = self.on.files.prefabs_mut();
        // The watcher may not have seen yet that an earlier file of this name is gone.
        prefabs.remove(path);
        self.prefabs.replace(prefabs, path, prefab);
        let content = self.on.inputs().content(Mode::Edit);
        self.on.session.set_content(content)?;
        self.apply(delta);
        Ok(())
    }

    /// Moves what an instance overrides at `path` into its prefab, as far as a prefab can hold it.
    pub(super) fn move_override_to_prefab(
        &mut self,
        address: EntityAddress,
        position: usize,
        path: &Path,
    ) -> Result<()> {
        let (descriptor, owner) = (
            self.reader().descriptor(position),
            self.reader().name_of(address.id())?,
        );
        let instance = self.records().get(address.record).cloned();
        let instance = instance.expect("the address is the document's");
        let old_prefabs = self.on.files.prefabs().clone();
        let in_prefab = old_prefabs.address_in_prefab(&instance, address.inner);
        let (Some(used), Some(address_in_prefab)) = (&instance.prefab, in_prefab) else {
            refuse!("{owner} is not from a prefab that can be read");
        };
        let location = path.locate(&descriptor).map_err(refused)?;
        let attribute = location.attribute;
        let mut layers = self.reader().layers(address.id(), position)?;
        let whole = layers.values(&descriptor).swap_remove(attribute);
        let (was, mut own) = layers.take_own(&descriptor);
        let below = layers.inherited.as_deref();
        let mut inherited = value_in(&descriptor, below.unwrap_or_default(), attribute).clone();
        match below {
            Some(_) => own.rebase(&descriptor, attribute, &inherited),
            None => own.detach_items(&descriptor, attribute).map_err(refused)?,
        }
        let path = own.stored_path(&descriptor, path).map_err(refused)?;
        if !own.is_set(&descriptor, &path) {
            refuse!("{}.{path} is not overridden", descriptor.name);
        }
        let is_outside = |part: &Value| {
            let is_inside = |target| {
                (self.on.document.address(target)).is_some_and(|it| it.record == address.record)
            };
            matches!(part, Value::Entity(target) if !is_inside(*target))
        };
        let set = own.set_paths(&descriptor).into_iter();
        let with_value = |it: Path| (it.get(&descriptor, &whole).cloned().unwrap_or_default(), it);
        let (left_out, values): (Vec<_>, Vec<_>) =
            (set.filter(|it| it.starts_with(&path)).map(with_value))
                .partition(|(value, _)| value.any(&mut |part| is_outside(part)));
        let field = |(_, path): &(Value, Path)| format!("{}.{path} of {owner}", descriptor.name);
        self.prefabs.left_out.extend(left_out.iter().map(field));
        if values.is_empty() {
            return Ok(());
        }

        let before = old_prefabs.get(&used.path).map_err(refused)?;
        let mut delta = DocumentDelta::default();
        let layer = delta.own_layer(before, address_in_prefab);
        let blocks = layer.expect("the address is the prefab's").components;
        let is_of_type = |name: &&str| self.on.session.catalog().position(name) == Some(position);
        let stored_as = blocks.iter().map(|(name, _)| name).find(is_of_type);
        let stored_as = stored_as.unwrap_or(&descriptor.name).to_owned();
        let block = blocks.get_or_insert_with(&stored_as, || Stored::new(&descriptor));
        *block = self.on.session.upgraded(position, block)?.into_owned();
        let in_prefab_ids = |value: &Value| {
            let mut value = value.clone();
            old_prefabs.to_prefab_ids(&instance, &mut value);
            value
        };
        // The prefab's block may in turn lie over that of a prefab inside it.
        let nested = match self.reader().expanded(address.id()) {
            Some(entity) => nested_values(self.on.session, &entity, position)?,
            None => None,
        };
        let nested = nested.map(|it| in_prefab_ids(value_in(&descriptor, &it, attribute)));
        let live = in_prefab_ids(&inherited);
        if let Some(nested) = &nested {
            block.rebase(&descriptor, attribute, nested);
        }
        for (value, path) in values {
            if let Some(nested) = &nested {
                (block.follow_items(&descriptor, &path, nested)).map_err(refused)?;
            }
            (block.set(&descriptor, &path, in_prefab_ids(&value), &live)).map_err(refused)?;
            own.unset(&descriptor, &path).map_err(refused)?;
            inherited = apply_edit(&descriptor, &path, value, &inherited).map_err(refused)?;
        }
        own.rebase_in_place(&descriptor, attribute, &inherited);
        let mut after = Document::clone(before);
        after.swap(&mut delta);

        let mut delta = self.block_delta(address.id(), &descriptor, (was, own))?;
        self.prefabs
            .replace(self.on.files.prefabs_mut(), &used.path, after);
        self.on.document.swap(&mut delta, self.on.files.prefabs());
        self.undo.absorb(delta.clone());
        if let Err(report) = self.on.sync(&delta, Some(&old_prefabs)) {
            self.survived = Some(report);
        }
        Ok(())
    }

    /// Writes what a step has done to prefabs, and returns the edits that undo it.
    pub(super) fn commit_prefabs(&mut self) -> Result<PrefabEdits> {
        let pending = &self.prefabs;
        let left_out = (!pending.left_out.is_empty()).then(|| {
            let fields = pending.left_out.join(", ");
            format!("a prefab cannot refer to an entity outside itself, so this stays an override: {fields}")
        });
        let Some(before) = &pending.before else {
            return left_out.map_or(Ok(PrefabEdits::new()), |text| Err(refused(text)));
        };
        let (mut created, mut edits) = (Vec::new(), PrefabEdits::new());
        for path in &pending.changed {
            match (before.get(path), self.on.files.prefabs().get(path)) {
                (Ok(old), Ok(new)) => drop(edits.insert(path.clone(), Edits::between(old, new))),
                _ => created.push(path.clone()),
            }
        }
        // If a file had more than the editor knew, the watcher brings that in.
        let no_more = &DocumentDelta::default();
        self.on
            .write_prefabs(&created, &edits, no_more, OnConflict::Refuse)?;
        if let Some(text) = left_out {
            let text = format!("The rest is applied, but {text}.");
            self.on.console.say(Level::Warning, text);
        }
        (edits.values_mut()).for_each(|edits| *edits = edits.reversed());
        Ok(edits)
    }
}

/// What to do if something else has since changed the very value that the edits change.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum OnConflict {
    Refuse,
    /// Leave that prefab as it is, with a warning.
    KeepFile,
}

impl Editing<'_> {
    /// Makes the edits on what the files hold now, and returns the prefabs that result. `created`
    /// are prefabs that have no file yet, and `scene_changes` is what is about to go with it
    /// all in the scene. The recovery journal is written in the same transaction.
    pub(super) fn write_prefabs(
        &mut self,
        created: &[String],
        edits: &PrefabEdits,
        scene_changes: &DocumentDelta,
        on_conflict: OnConflict,
    ) -> Result<Vec<(String, Document)>> {
        let (mut transaction, mut written) = (Transaction::new(self.files.root()), Vec::new());
        for path in created {
            let prefab = self.files.prefabs().get(path).map_err(refused)?;
            let bytes = SceneFile::new(path).encode(prefab).map_err(refused)?;
            transaction.write(path, None, bytes);
        }
        for (path, edits) in edits {
            let rewritten = transaction.change_document(path, |on_disk| {
                let merged = edits.merge_onto(on_disk, |record| migrated(self.session, record))?;
                let Some(conflict) = merged.conflicts.first() else {
                    return Ok(merged.delta);
                };
                let text = format!("{path} has changed since, so it is left as it is. {conflict}");
                if on_conflict == OnConflict::Refuse {
                    return Err(refused(text));
                }
                self.console.say(Level::Warning, text);
                Ok(DocumentDelta::default())
            })?;
            written.push((path.clone(), rewritten.document));
        }
        self.document
            .stage_journal(&mut transaction, scene_changes)?;
        transaction.commit()?;
        Ok(written)
    }
}
