//! One undo step: changes to the document, which are committed whole or dropped.

use tenon_engine::{FaultReport, Session};
use tenon_migrate::Stored;
use tenon_scene::{Document, DocumentDelta, EntityAddress, Record};
use tenon_schema::{BuiltinId, Call, Entity, FastSet, Level, Path, TypeDescriptor};

use super::prefabs::{OnConflict, PendingPrefabs};
use super::{Blame, Editing};
use crate::command::{Answer, Error, Faulted, Result, Target, refuse, refused};
use crate::documents::{Direction, SceneEdit};
use crate::edit::{Destination, EditedField};
use crate::menus::Menus;
use crate::reading::Reader;

/// The step that a command is making.
pub(crate) struct EditStep<'a> {
    pub(super) on: Editing<'a>,
    /// What undoes it so far.
    pub(super) undo: DocumentDelta,
    pub(super) prefabs: PendingPrefabs,
    blame: Blame,
    /// The fault of a hook that only followed one of its changes. The step goes on.
    pub(super) survived: Option<Box<FaultReport>>,
}

impl<'a> Editing<'a> {
    /// Runs `edit` as one undo step. An outer error has dropped the step. An inner one is the fault
    /// of a hook that only followed it, and the step stands. Both have been recovered from.
    pub(crate) fn step(
        self,
        label: &str,
        edit: impl FnOnce(&mut EditStep<'a>) -> Answer,
    ) -> Result<Answer> {
        self.document.require_readable()?;
        let selection = self.document.selection.clone();
        let mut step = EditStep {
            on: self,
            undo: DocumentDelta::default(),
            prefabs: PendingPrefabs::default(),
            blame: Blame::Type,
            survived: None,
        };
        let result = edit(&mut step).and_then(|reply| Ok((reply, step.commit_prefabs()?)));
        let EditStep {
            mut on,
            undo: mut delta,
            prefabs: pending,
            blame,
            survived,
        } = step;
        delta.drop_unchanged(on.document.records());
        match result {
            Ok((reply, prefabs)) => {
                if !delta.is_empty() || !prefabs.is_empty() {
                    on.document.history.commit(
                        label.into(),
                        SceneEdit {
                            delta,
                            prefabs,
                            selection,
                        },
                    );
                }
                Ok(survived.map_or(Ok(reply), |it| Err(it.into())))
            }
            Err(error) => {
                let dropped_prefabs = pending.roll_back(on.files.prefabs_mut());
                on.document.swap(&mut delta, on.files.prefabs());
                on.document.selection = selection;
                match &error {
                    Error::Fault(report) => on.recover_from(report, blame),
                    _ => on.sync(&delta, dropped_prefabs.as_ref())?,
                }
                Err(survived.map_or(error, Error::Fault))
            }
        }
    }

    /// Exchanges an edit with the present, so that it then holds the way back. The errors are as
    /// in [`Editing::step`].
    pub(crate) fn swap_edit(
        &mut self,
        edit: &mut SceneEdit,
        direction: Direction,
    ) -> Result<Faulted> {
        let old_prefabs = (!edit.prefabs.is_empty()).then(|| self.files.prefabs().clone());
        if old_prefabs.is_some() {
            // Undo gives an instance its override back, so leaving the prefab alone loses no value.
            let on_conflict = match direction {
                Direction::Undo => OnConflict::KeepFile,
                Direction::Redo => OnConflict::Refuse,
            };
            self.document.flush_journal();
            for (path, prefab) in
                self.write_prefabs(&[], &edit.prefabs, &edit.delta, on_conflict)?
            {
                self.files.prefabs_mut().insert(path, Ok(prefab));
            }
            (edit.prefabs.values_mut()).for_each(|edits| *edits = edits.reversed());
        }
        self.document.swap(&mut edit.delta, self.files.prefabs());
        let synced = self.sync(&edit.delta, old_prefabs.as_ref());
        std::mem::swap(&mut self.document.selection, &mut edit.selection);
        Ok(synced)
    }
}

impl EditStep<'_> {
    pub(super) fn records(&self) -> &Document {
        self.on.document.records()
    }

    /// Swaps a delta into the document, and adds the way back to `undo`. The world does not follow.
    pub(super) fn swap(&mut self, mut delta: DocumentDelta, undo: &mut DocumentDelta) {
        self.on.document.swap(&mut delta, self.on.files.prefabs());
        undo.absorb(delta);
    }

    /// Changes the document where the world is in line already.
    pub(super) fn apply_quietly(&mut self, mut delta: DocumentDelta) {
        self.on.document.swap(&mut delta, self.on.files.prefabs());
        self.undo.absorb(delta);
    }

    /// Changes the document, and brings the world in line.
    pub(super) fn apply(&mut self, mut delta: DocumentDelta) {
        self.on.document.swap(&mut delta, self.on.files.prefabs());
        self.adopt(delta);
    }

    /// Like [`EditStep::apply`], for a delta that has been swapped in.
    pub(super) fn adopt(&mut self, undo: DocumentDelta) {
        self.undo.absorb(undo.clone());
        let changed = self.on.sync_entities(&undo, None).map_err(Error::Fault);
        match changed.and_then(|changed| self.record_changed_hooks(changed)) {
            Ok(()) => {}
            Err(Error::Fault(report)) => {
                self.on.recover_from(&report, Blame::Type);
                self.survived = Some(report);
            }
            Err(error) => self.on.console.say(Level::Warning, error),
        }
    }

    /// Swaps in one delta for each entity, then brings the world in line once.
    fn apply_each(
        &mut self,
        entities: Vec<Entity>,
        mut delta_for: impl FnMut(&Reader<'_>, Entity) -> Result<DocumentDelta>,
    ) -> Result<()> {
        let mut undo = DocumentDelta::default();
        let result = entities.into_iter().try_for_each(|entity| {
            let delta = delta_for(&self.reader(), entity)?;
            self.swap(delta, &mut undo);
            Ok(())
        });
        self.adopt(undo);
        result
    }

    /// Where a child of `parent` is written. A prefab has one root, so all else goes under that.
    pub(super) fn parent_address(
        &mut self,
        parent: Option<Entity>,
    ) -> Result<Option<EntityAddress>> {
        let only_root = || {
            Some(self.records())
                .filter(|_| self.on.document.is_prefab())?
                .prefab_root()
                .ok()
        };
        (parent.or_else(only_root))
            .map(|parent| self.reader().address(parent))
            .transpose()
    }

    /// Puts an entity's own block into a delta, under its type's current name.
    pub(super) fn write_block(
        &self,
        delta: &mut DocumentDelta,
        address: EntityAddress,
        descriptor: &TypeDescriptor,
        (was, stored): (Option<String>, Stored),
    ) {
        let layer = delta
            .own_layer(self.records(), address)
            .expect("the address is the document's");
        let name = match was.as_deref() {
            Some(was) if BuiltinId::is_qualified(was) => was,
            Some(was) if !layer.components.rename(was, &descriptor.name) => was,
            _ => &descriptor.name,
        };
        layer.components.insert(name, stored);
    }

    /// Takes a type off an entity, whatever its layers call it. Returns whether it was there.
    pub(super) fn remove_block(
        &self,
        delta: &mut DocumentDelta,
        address: EntityAddress,
        type_name: &str,
    ) -> bool {
        let catalog = self.on.session.catalog();
        let type_name = catalog
            .get(type_name)
            .map_or(type_name, |descriptor| &descriptor.name);
        let Some(expanded) = self.on.inputs().expanded(address.id()) else {
            return false;
        };
        let Some(stack) = expanded
            .stacks(catalog)
            .into_iter()
            .find(|stack| stack.type_name == type_name)
        else {
            return false;
        };
        let mut own = delta
            .own_layer(self.records(), address)
            .expect("the address is the document's");
        for layer in &stack.layers {
            own.remove_component(&layer.type_name, false);
        }
        own.remove_component(type_name, stack.layers.iter().any(|layer| layer.depth > 0));
        true
    }

    /// A delta that replaces an entity's own block.
    pub(super) fn block_delta(
        &mut self,
        entity: Entity,
        descriptor: &TypeDescriptor,
        block: (Option<String>, Stored),
    ) -> Result<DocumentDelta> {
        let (address, mut delta) = (self.reader().address(entity)?, DocumentDelta::default());
        self.write_block(&mut delta, address, descriptor, block);
        Ok(delta)
    }
}

impl Destination for EditStep<'_> {
    fn reader(&mut self) -> Reader<'_> {
        self.on.reader()
    }

    fn selection(&mut self) -> &mut Vec<Entity> {
        &mut self.on.document.selection
    }

    fn menus(&mut self) -> (&mut Menus, &mut Session) {
        (self.on.menus, self.on.session)
    }

    fn insert(&mut self, record: Record, parent: Option<Entity>) -> Result<()> {
        let parent = self.parent_address(parent)?;
        self.apply(
            self.records()
                .insert(record, parent, None)
                .map_err(refused)?,
        );
        Ok(())
    }

    fn delete(&mut self, roots: Vec<Entity>) -> Result<()> {
        self.apply_each(roots, |reader, root| {
            let (records, prefabs) = (
                reader.inputs.document.records(),
                reader.inputs.files.prefabs(),
            );
            records
                .delete(reader.address(root)?, prefabs)
                .map_err(refused)
        })
    }

    fn rename(&mut self, entity: Entity, name: &str) -> Result<()> {
        let (address, mut delta) = (self.reader().address(entity)?, DocumentDelta::default());
        let layer = delta.own_layer(self.records(), address);
        layer.expect("the address is the document's").set_name(name);
        self.apply(delta);
        Ok(())
    }

    fn reparent(
        &mut self,
        roots: Vec<Entity>,
        parent: Option<Entity>,
        before: Option<Entity>,
    ) -> Result<()> {
        let parent = self.parent_address(parent)?;
        let before = before.filter(|&it| self.records().get(it).is_some());
        self.apply_each(roots, |reader, root| {
            let records = reader.inputs.document.records();
            records
                .reparent(reader.whole_record(root)?, parent, before)
                .map_err(refused)
        })
    }

    fn keep_component(&mut self, entity: Entity, position: usize) -> Result<()> {
        let descriptor = self.reader().descriptor(position);
        let delta = self.block_delta(entity, &descriptor, (None, Stored::new(&descriptor)))?;
        self.apply_quietly(delta);
        Ok(())
    }

    fn remove_component(&mut self, Target { entity, type_name }: &Target) -> Result<()> {
        let (address, mut delta) = (self.reader().address(*entity)?, DocumentDelta::default());
        if !self.remove_block(&mut delta, address, type_name) {
            let name = self.reader().name_of(*entity)?;
            refuse!("{name} has no {type_name}");
        }
        self.apply(delta);
        Ok(())
    }

    fn keep_edit(&mut self, edit: EditedField<'_>) -> Result<()> {
        if self.reader().stores(edit.entity) {
            let descriptor = self.reader().descriptor(edit.position);
            let delta = self.block_delta(edit.entity, &descriptor, edit.block)?;
            self.apply(delta);
        }
        Ok(())
    }

    fn perform(&mut self, entity: Entity, position: usize, call: Call) -> Result<()> {
        self.record_hook(entity, position, call)
    }

    fn blame_action(&mut self) {
        self.blame = Blame::Action;
    }

    fn duplicate(&mut self, roots: Vec<Entity>) -> Result<Vec<Entity>> {
        let (mut copies, mut given) = (Vec::new(), FastSet::<String>::default());
        self.apply_each(roots, |reader, root| {
            let (records, prefabs) = (
                reader.inputs.document.records(),
                reader.inputs.files.prefabs(),
            );
            let (mut delta, copy) = records
                .duplicate(reader.whole_record(root)?, prefabs)
                .map_err(refused)?;
            let record = delta.edit(records, copy).expect("the patch adds the copy");
            record.name = next_name(&record.name, |name| {
                given.contains(name) || reader.session.world().named(name).next().is_some()
            });
            given.insert(record.name.clone());
            copies.push(copy);
            Ok(delta)
        })?;
        Ok(copies)
    }

    fn paste(&mut self, text: &str, parent: Option<Entity>) -> Result<Vec<Entity>> {
        let copied = Document::from_text(text)
            .map_err(|error| refused(format!("the clipboard holds no entities: {error}")))?;
        let parent = self.parent_address(parent)?;
        let (prefabs, open) = (
            self.on.files.prefabs(),
            self.on.document.path().unwrap_or_default(),
        );
        let instances = copied.records().filter_map(|record| record.prefab.as_ref());
        if instances
            .into_iter()
            .any(|it| prefabs.contains(&it.path, open))
        {
            refuse!("this cannot be pasted here: the prefab would contain itself");
        }
        let (delta, roots) = self
            .records()
            .paste(&copied, parent, None, prefabs)
            .map_err(refused)?;
        self.apply(delta);
        Ok(roots)
    }

    fn apply_to_prefab(&mut self, entity: Entity, position: usize, path: &Path) -> Result<()> {
        let address = self.reader().address(entity)?;
        self.move_override_to_prefab(address, position, path)
    }

    fn unpack(&mut self, entity: Entity) -> Result<()> {
        self.unpack_instance(entity)
    }
}

/// `Cube` and `Cube 2` both give `Cube 3`, if that is the first of them that is free.
fn next_name(name: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let numbered = name
        .rsplit_once(' ')
        .and_then(|(stem, number)| Some((stem, number.parse::<u32>().ok()?)));
    let (stem, number) = numbered.unwrap_or((name, 1));
    let mut names = (u64::from(number) + 1..).map(|number| format!("{stem} {number}"));
    names
        .find(|name| !is_taken(name))
        .expect("there are more numbers than entities")
}
