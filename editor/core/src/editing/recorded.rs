//! Actions, menu commands, tools and `on_create`: hooks whose effects the document stores.

use tenon_engine::{CallJournal, RecordedChange};
use tenon_migrate::value_in;
use tenon_scene::{DocumentDelta, Record};
use tenon_schema::{BuiltinId, Call, Entity, FastSet, Shape, Value};

use super::EditStep;
use super::sync::ChangedAttribute;
use crate::command::{Result, refused};
use crate::edit::{Destination, names_spawned_entity, require_finite};
use crate::reading::lineage;

impl EditStep<'_> {
    /// Runs a hook. All that it does joins the step.
    pub(super) fn record_hook(
        &mut self,
        entity: Entity,
        position: usize,
        call: Call,
    ) -> Result<()> {
        let is_action = matches!(call, Call::Action(_) | Call::Tool(_));
        let mut journal = std::mem::take(self.on.action_journal);
        let session = self.on.session_for_hook();
        let components = session.record(entity, position, call, &mut journal);
        if components.is_err() && is_action {
            self.blame_action();
        }
        let (components, session) = (components?, &mut *self.on.session);
        self.on.document.selection = std::mem::take(session.selection_mut());
        self.on.menus.keep_values(session, position)?;
        let mut undo = DocumentDelta::default();
        let stored = self.store(&journal, &components, &mut undo);
        *self.on.action_journal = journal;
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
    pub(super) fn record_changed_hooks(&mut self, changed: Vec<ChangedAttribute>) -> Result<()> {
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
    ) -> Result<()> {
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
            let delta = (self.records()).insert(Record { id: *id, ..record }, parent, None);
            self.swap(delta.map_err(refused)?, undo);
        }
        // Only an entity's last move counts. All go to the top first, so that none makes a cycle.
        let mut seen = FastSet::default();
        let mut moved = Vec::from_iter(journal.reparented.iter().rev().copied());
        moved.retain(|&entity| seen.insert(entity) && self.can_store(entity));
        moved.reverse();
        for to_top in [true, false] {
            for &entity in &moved {
                let parent = match to_top {
                    true => None,
                    false => self.parent_address(self.on.session.world().parent(entity))?,
                };
                self.reader().whole_record(entity)?;
                let delta = self.records().reparent(entity, parent, None);
                self.swap(delta.map_err(refused)?, undo);
            }
        }
        let mut delta = DocumentDelta::default();
        for &entity in &journal.renamed {
            let name = self.on.session.world().name(entity);
            match (self.on.document.address(entity), name) {
                (Some(address), Some(name)) => delta
                    .own_layer(self.records(), address)
                    .expect("the address is the document's")
                    .set_name(name),
                _ => self.on.session.note_derived(),
            }
        }
        (components.iter()).try_for_each(|change| self.store_component(&mut delta, change))?;
        self.swap(delta, undo);
        for &entity in &journal.destroyed {
            if let Some(address) = self.on.document.address(entity) {
                let delta = self.records().delete(address, self.on.files.prefabs());
                self.swap(delta.map_err(refused)?, undo);
            }
        }
        Ok(())
    }

    /// Whether an entity still exists, and is not under one that a hook derived.
    fn can_store(&mut self, entity: Entity) -> bool {
        let world = self.on.session.world();
        let exists = world.contains(entity);
        let derived = lineage(world, entity).any(Entity::is_spawned);
        if derived {
            self.on.session.note_derived();
        }
        exists && !derived
    }

    fn store_component(
        &mut self,
        delta: &mut DocumentDelta,
        change: &RecordedChange,
    ) -> Result<()> {
        let descriptor = self.on.session.catalog().types()[change.position].clone();
        let mut layers = self.reader().layers(change.entity, change.position)?;
        let builtin = self.on.session.catalog().builtin(change.position);
        let is_derived =
            change.before.is_some() && !layers.exists() && builtin != Some(BuiltinId::Transform);
        let address = self.on.document.address(change.entity);
        let Some(address) = address.filter(|_| !is_derived) else {
            self.on.session.note_derived();
            return Ok(());
        };
        let Some(after) = &change.after else {
            self.remove_block(delta, address, &descriptor.name);
            return Ok(());
        };
        let in_document = layers.values(&descriptor);
        let before = change.before.as_ref().unwrap_or(&in_document);
        let (was, mut stored) = layers.take_own(&descriptor);
        let pairs = before.iter().zip(after).enumerate();
        for (field, (before, after)) in pairs.filter(|(_, (before, after))| before != after) {
            if builtin.is_some() {
                let name = format!("{}.{}", descriptor.name, descriptor.fields[field].name);
                require_finite(&name, after)?;
            }
            // Such an id means nothing once the scene is bound again.
            if !names_spawned_entity(after) {
                let shape = &descriptor.fields[field].shape;
                let after = changed_lanes(shape, &in_document[field], before, after);
                let below = (layers.inherited.as_ref()).map(|it| value_in(&descriptor, it, field));
                // If a hook has derived other items, the indices are not those of the document.
                match below.filter(|_| *before == in_document[field]) {
                    Some(below) => {
                        stored.override_difference(&descriptor, field, below, [before, &after])
                    }
                    None => stored.set_difference(&descriptor, field, before, &after),
                }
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
    let lanes = lanes.map(|((stored, old), new)| if old == new { stored } else { new });
    Value::List(lanes.cloned().collect())
}
