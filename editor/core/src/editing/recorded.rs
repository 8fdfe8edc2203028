//! Actions, menu commands, tools and `on_create`: hooks whose effects the document stores.

use tenon_engine::{CallJournal, RecordedChange};
use tenon_scene::{DocumentDelta, Record};
use tenon_schema::{BuiltinId, Call, Entity, FastSet, Shape, Value};

use super::EditStep;
use super::sync::ChangedAttribute;
use crate::command::{Error, refused};
use crate::edit::{Destination, require_finite};

impl EditStep<'_> {
    /// Runs a hook. All that it does joins the step.
    pub(super) fn record_hook(
        &mut self,
        entity: Entity,
        position: usize,
        call: Call,
    ) -> Result<(), Error> {
        let is_action = matches!(call, Call::Action(_) | Call::Tool(_));
        let mut journal = std::mem::take(&mut self.on.edit.action_journal);
        let components = self
            .on
            .session_for_hook()
            .record(entity, position, call, &mut journal);
        if components.is_err() && is_action {
            self.blame_action();
        }
        let (components, session) = (components?, &mut self.on.edit.session);
        self.on.document.selection = std::mem::take(session.selection_mut());
        self.on.menus.keep_values(session, position)?;
        let mut undo = DocumentDelta::default();
        let stored = self.store(&journal, &components, &mut undo);
        self.on.edit.action_journal = journal;
        if stored.is_ok() {
            self.adopt(undo);
        } else {
            // The world has what the document has not, so it starts again from the document.
            self.swap(undo, &mut DocumentDelta::default());
            self.on.replace_session(false);
        }
        stored
    }

    /// Runs `on_editor_changed`. The attributes that it sets join the step.
    pub(super) fn record_changed_hooks(
        &mut self,
        changed: Vec<ChangedAttribute>,
    ) -> Result<(), Error> {
        for (entity, position, field) in changed {
            let session = self.on.session_for_hook();
            let changes =
                session.record_attributes(entity, position, Call::EditorChanged(field))?;
            let (kept, derived): (Vec<_>, Vec<_>) =
                (changes.into_iter()).partition(|it| it.before.is_some() && it.after.is_some());
            if !derived.is_empty() {
                session.note_derived();
            }
            session.settle()?;
            let mut delta = DocumentDelta::default();
            (kept.iter()).try_for_each(|change| self.store_component(&mut delta, change))?;
            self.apply_quietly(delta);
        }
        Ok(())
    }

    /// Makes the document say what the world now shows. `undo` collects the way back.
    fn store(
        &mut self,
        journal: &CallJournal,
        components: &[RecordedChange],
        undo: &mut DocumentDelta,
    ) -> Result<(), Error> {
        for (id, prefab) in &journal.spawned {
            if !self.can_store(*id) {
                continue;
            }
            let parent = self.parent_address(None)?;
            let reader = self.reader();
            let name = reader.session.world().name(*id).unwrap_or_default();
            let record = match prefab {
                Some(path) => reader.instance_record(name, path)?,
                None => Record::new(name),
            };
            let delta = self
                .records()
                .insert(Record { id: *id, ..record }, parent, None)
                .map_err(refused)?;
            self.swap(delta, undo);
        }
        // Only an entity's last move counts. All go to the top first, so that none makes a cycle.
        let mut seen = FastSet::default();
        let mut moved: Vec<_> = journal
            .reparented
            .iter()
            .rev()
            .copied()
            .filter(|&entity| seen.insert(entity) && self.can_store(entity))
            .collect();
        moved.reverse();
        for to_top in [true, false] {
            for &entity in &moved {
                let parent = if to_top {
                    None
                } else {
                    self.parent_address(self.on.edit.session.world().parent(entity))?
                };
                self.reader().whole_record(entity)?;
                let delta = self
                    .records()
                    .reparent(entity, parent, None)
                    .map_err(refused)?;
                self.swap(delta, undo);
            }
        }
        let mut delta = DocumentDelta::default();
        for &entity in &journal.renamed {
            match (
                self.on.document.address(entity),
                self.on.edit.session.world().name(entity),
            ) {
                (Some(address), Some(name)) => delta
                    .own_layer(self.records(), address)
                    .expect("the address is the document's")
                    .set_name(name),
                _ => self.on.edit.session.note_derived(),
            }
        }
        components
            .iter()
            .try_for_each(|change| self.store_component(&mut delta, change))?;
        self.swap(delta, undo);
        for &entity in &journal.destroyed {
            if let Some(address) = self.on.document.address(entity) {
                let delta = self
                    .records()
                    .delete(address, self.on.files.prefabs())
                    .map_err(refused)?;
                self.swap(delta, undo);
            }
        }
        Ok(())
    }

    /// Whether an entity still exists, and is not under one that a hook derived.
    fn can_store(&mut self, entity: Entity) -> bool {
        let world = self.on.edit.session.world();
        let (exists, derived) = (
            world.contains(entity),
            std::iter::successors(Some(entity), |&e| world.parent(e)).any(Entity::is_spawned),
        );
        if derived {
            self.on.edit.session.note_derived();
        }
        exists && !derived
    }

    fn store_component(
        &mut self,
        delta: &mut DocumentDelta,
        change: &RecordedChange,
    ) -> Result<(), Error> {
        let descriptor = self.on.edit.session.catalog().types()[change.position].clone();
        let mut layers = self.reader().layers(change.entity, change.position)?;
        let builtin = self.on.edit.session.catalog().builtin(change.position);
        let is_derived =
            change.before.is_some() && !layers.exists() && builtin != Some(BuiltinId::Transform);
        let Some(address) = self
            .on
            .document
            .address(change.entity)
            .filter(|_| !is_derived)
        else {
            self.on.edit.session.note_derived();
            return Ok(());
        };
        let Some(after) = &change.after else {
            self.remove_block(delta, address, &descriptor.name);
            return Ok(());
        };
        let in_document = layers.values(&descriptor);
        let before = change.before.as_ref().unwrap_or(&in_document);
        let (was, mut stored) = layers.take_own(&descriptor);
        for (field, (before, after)) in before
            .iter()
            .zip(after)
            .enumerate()
            .filter(|(_, (before, after))| before != after)
        {
            if builtin.is_some() {
                let name = format!("{}.{}", descriptor.name, descriptor.fields[field].name);
                require_finite(&name, after)?;
            }
            // Such an id means nothing once the scene is bound again.
            if !after.any(&mut |part| matches!(part, Value::Entity(target) if target.is_spawned()))
            {
                let shape = &descriptor.fields[field].shape;
                let after = changed_lanes(shape, &in_document[field], before, after);
                stored
                    .set_difference(&descriptor, field, before, &after)
                    .map_err(refused)?;
            }
        }
        self.write_block(delta, address, &descriptor, (was, stored));
        Ok(())
    }
}

/// A vector is stored whole, so the lanes that a hook left alone come from the document: in the
/// world they may hold what another hook derived.
fn changed_lanes(shape: &Shape, in_document: &Value, before: &Value, after: &Value) -> Value {
    let lanes = [in_document, before, after].map(Value::as_list);
    let (Shape::Vec2 | Shape::Vec3 | Shape::Vec4, [Some(stored), Some(old), Some(new)]) =
        (shape, lanes)
    else {
        return after.clone();
    };
    let lanes = stored.iter().zip(old).zip(new);
    Value::List(
        lanes
            .map(|((stored, old), new)| if old == new { stored } else { new }.clone())
            .collect(),
    )
}
