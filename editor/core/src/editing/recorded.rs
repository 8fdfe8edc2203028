//! Actions, menu commands, tools and `on_create`: hooks whose effects the document stores.

use tenon_engine::{Journal, Recorded};
use tenon_migrate::Stored;
use tenon_scene::{Patch, Record};
use tenon_schema::{Call, Entity, FastSet, Shape, Value};

use super::fields::require_finite;
use crate::Error;
use crate::command::refused;
use crate::editor::Editor;

impl Editor {
    /// Runs a hook. In edit mode, all that it does joins the pending step.
    pub(crate) fn perform(
        &mut self,
        entity: Entity,
        position: usize,
        call: Call,
    ) -> Result<(), Error> {
        let selection = self.selection.clone();
        *self.session_mut().selection_mut() = selection;
        if self.play.is_some() {
            self.session_mut().call(entity, position, call)?;
            self.selection = std::mem::take(self.session_mut().selection_mut());
            return self.keep_menu_values(position);
        }
        let is_action = matches!(call, Call::Action(_) | Call::Tool(_));
        let mut journal = std::mem::take(&mut self.action_journal);
        let components = self.edit.record(entity, position, call, &mut journal);
        if components.is_err() && is_action {
            self.history.blame_action();
        }
        let components = components?;
        self.selection = std::mem::take(self.edit.selection_mut());
        self.keep_menu_values(position)?;
        let mut undo = Patch::default();
        let stored = self.store(&journal, &components, &mut undo);
        self.action_journal = journal;
        if stored.is_err() {
            // The world has what the document has not, so it starts again from the document.
            self.scene.swap(&mut undo, &self.prefabs);
            self.rebuild_edit_session();
            return stored;
        }
        self.adopt(undo);
        Ok(())
    }

    /// Makes the document say what the world now shows. `undo` collects the way back.
    fn store(
        &mut self,
        journal: &Journal,
        components: &[Recorded],
        undo: &mut Patch,
    ) -> Result<(), Error> {
        let mut swap = |editor: &mut Self, mut patch: Patch| {
            editor.scene.swap(&mut patch, &editor.prefabs);
            undo.absorb(patch);
        };
        for (id, prefab) in &journal.spawned {
            if !self.can_store(*id) {
                continue;
            }
            let name = self.edit.world().name(*id).unwrap_or_default();
            let record = match prefab {
                Some(path) => self.instance_record(name, path)?,
                None => Record::new(name),
            };
            let patch = self
                .scene
                .document
                .insert(Record { id: *id, ..record }, self.parent_home(None)?, None)
                .map_err(refused)?;
            swap(self, patch);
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
                    self.parent_home(self.edit.world().parent(entity))?
                };
                let patch = self
                    .scene
                    .document
                    .reparent(self.whole_record(entity)?, parent, None)
                    .map_err(refused)?;
                swap(self, patch);
            }
        }
        let mut patch = Patch::default();
        for &entity in &journal.renamed {
            match (self.scene.home(entity), self.edit.world().name(entity)) {
                (Some(home), Some(name)) => patch
                    .own_layer(&self.scene.document, home)
                    .expect("the home is the document's")
                    .set_name(name),
                _ => self.edit.note_derived(),
            }
        }
        components
            .iter()
            .try_for_each(|change| self.store_component(&mut patch, change))?;
        swap(self, patch);
        for &entity in &journal.destroyed {
            if let Some(home) = self.scene.home(entity) {
                let patch = self
                    .scene
                    .document
                    .delete(home, &self.prefabs)
                    .map_err(refused)?;
                swap(self, patch);
            }
        }
        Ok(())
    }

    /// Whether an entity still exists, and is not under one that a hook derived.
    fn can_store(&mut self, entity: Entity) -> bool {
        let world = self.edit.world();
        let (exists, derived) = (
            world.contains(entity),
            std::iter::successors(Some(entity), |&e| world.parent(e)).any(Entity::is_spawned),
        );
        if derived {
            self.edit.note_derived();
        }
        exists && !derived
    }

    pub(super) fn store_component(
        &mut self,
        patch: &mut Patch,
        change: &Recorded,
    ) -> Result<(), Error> {
        let descriptor = self.edit.catalog().types()[change.position].clone();
        let layers = self.layers(change.entity, change.position)?;
        let is_derived = change.before.is_some() && !layers.exists() && change.position != 0;
        let Some(home) = self.scene.home(change.entity).filter(|_| !is_derived) else {
            self.edit.note_derived();
            return Ok(());
        };
        let Some(after) = &change.after else {
            self.remove_block(patch, home, &descriptor.name);
            return Ok(());
        };
        let in_document = layers.values(&descriptor);
        let before = change.before.as_ref().unwrap_or(&in_document);
        let (was, mut stored) = layers.own.map_or_else(
            || (None, Stored::new(&descriptor)),
            |(name, stored)| (Some(name), stored),
        );
        for (field, (before, after)) in before
            .iter()
            .zip(after)
            .enumerate()
            .filter(|(_, (before, after))| before != after)
        {
            if change.position < self.edit.catalog().builtin_count() {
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
        self.write_block(patch, home, &descriptor, was.as_deref(), stored);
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
