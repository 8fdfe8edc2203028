//! Brings the edit session in line with the document, at the cost of what changed.

use std::borrow::Cow;
use std::sync::Arc;

use tenon_engine::{ResolvedComponent, ResolvedEntity, Session};
use tenon_migrate::value_in;
use tenon_scene::{DocumentDelta, Prefabs, Record, expand};
use tenon_schema::{
    Assignment, BuiltinId, Call, Entity, FastMap, FastSet, Level, Mode, TypeDescriptor,
};

use super::{Blame, Editing};
use crate::command::Faulted;
use crate::reading::lineage;

/// An attribute that has another value now: its entity, its type's position and its field.
pub(super) type ChangedAttribute = (Entity, usize, u32);

impl Editing<'_> {
    /// After undo, redo or a file has changed the document. `undo` holds the records as they were,
    /// and `old_prefabs` the prefabs, if those have changed.
    ///
    /// A fault has been recovered from when it is returned, and costs no edit.
    pub(crate) fn sync(&mut self, undo: &DocumentDelta, old_prefabs: Option<&Prefabs>) -> Faulted {
        let result = self.sync_entities(undo, old_prefabs).and_then(|changed| {
            for (entity, position, field) in changed {
                (self.session_for_hook()).call(entity, position, Call::EditorChanged(field))?;
            }
            Ok(())
        });
        result.inspect_err(|report| self.recover_from(report, Blame::Type))
    }

    /// The session, once it knows the selection.
    pub(crate) fn session_for_hook(&mut self) -> &mut Session {
        *self.session.selection_mut() = self.document.selection.clone();
        self.session
    }

    /// The world may already be partly in line, after a recorded call.
    pub(super) fn sync_entities(
        &mut self,
        undo: &DocumentDelta,
        old_prefabs: Option<&Prefabs>,
    ) -> Faulted<Vec<ChangedAttribute>> {
        let prefabs = self.files.prefabs().clone();
        if old_prefabs.is_some() {
            self.session
                .set_content(self.inputs().content(Mode::Edit))?;
            self.document.index_prefabs(&prefabs);
        }
        let document = self.document.records();
        let mut records = FastMap::from_iter(undo.iter().map(|(id, old)| (id, old.cloned())));
        let is_instance = |record: &&Arc<Record>| record.prefab.is_some();
        if old_prefabs.is_some() {
            for record in document.records().filter(is_instance) {
                records.entry(record.id).or_insert(Some(record.clone()));
            }
        }
        // A record may hang on an entity that an instance has just gained or lost.
        let current = records.keys().filter_map(|&id| document.get(id));
        let children = (current.filter(is_instance)).flat_map(|it| document.children(it.id));
        for child in Vec::from_iter(children) {
            records.entry(child).or_insert(document.get(child).cloned());
        }
        let (mut records, old_prefabs) = (Vec::from_iter(records), old_prefabs.unwrap_or(&prefabs));
        let old = records.iter().filter_map(|(_, old)| old.as_deref());
        let new = (records.iter()).filter_map(|(id, _)| document.get(*id).map(Arc::as_ref));
        let affordable = [old_prefabs.affordable_for(old), prefabs.affordable_for(new)];
        let is_too_much = affordable.iter().any(|it| matches!(it, Cow::Owned(_)));
        if is_too_much || self.document.has_too_many_copies() {
            // Loading leaves out the instances that there is no room for.
            self.renew();
            return Ok(Vec::new());
        }
        records.sort_by_cached_key(|(id, _)| {
            let order = document.get(*id).map(|record| record.order.clone());
            (document.lineage(*id).count(), order, *id)
        });

        let (mut before, mut after, mut moved) =
            (FastMap::default(), Vec::new(), FastSet::default());
        for (id, old) in &records {
            for expanded in old.iter().flat_map(|it| expand(it, old_prefabs).entities) {
                before.insert(expanded.id, self.session.resolve(&expanded)?);
            }
            let Some(expansion) = document.expand(*id, &prefabs) else {
                continue;
            };
            for problem in &expansion.problems {
                self.console.say_once(Level::Error, problem);
            }
            for expanded in &expansion.entities {
                after.push(self.session.resolve(expanded)?);
            }
            let both = old.as_ref().zip(document.get(*id));
            if both.is_none_or(|(old, new)| (&old.order, old.parent) != (&new.order, new.parent)) {
                moved.insert(*id);
            }
        }
        self.place_entities(&after, &before, &moved);

        let (mut bindings, mut changed, mut removed_types) =
            (Vec::new(), Vec::new(), FastSet::default());
        let catalog = self.session.catalog().clone();
        for entity in after {
            let (id, mut components) = (entity.id, entity.components);
            let mut old = before.remove(&id).map_or(Vec::new(), |old| old.components);
            // Every entity has a transform, whether or not it stores one.
            let position = BuiltinId::Transform.position();
            let has_transform =
                |all: &[ResolvedComponent]| all.iter().any(|it| it.position == position);
            if has_transform(&old) && !has_transform(&components) {
                let values = Vec::new();
                components.push(ResolvedComponent { position, values });
            }
            for mut new in components {
                let Some(index) = old.iter().position(|old| old.position == new.position) else {
                    bindings.push((id, new));
                    continue;
                };
                let descriptor = &catalog.types()[new.position];
                new.values = differences(descriptor, &old.swap_remove(index).values, &new.values);
                if catalog.builtin(new.position).is_none() {
                    changed.extend(new.values.iter().map(|it| (id, new.position, it.field)));
                }
                bindings.extend((!new.values.is_empty()).then_some((id, new)));
            }
            for gone in old {
                removed_types.insert(gone.position);
                self.session.unbind(id, gone.position)?;
            }
        }
        let mut gone: Vec<_> = before.into_values().collect();
        // Parents first, so that each subtree goes as one, children first.
        gone.sort_by_cached_key(|it| (lineage(self.session.world(), it.id).count(), it.id));
        for resolved in gone {
            removed_types.extend(resolved.components.iter().map(|it| it.position));
            self.session.destroy(resolved.id)?;
        }
        removed_types.retain(|&position| catalog.builtin(position).is_none());
        let is_prebuilt = |&at: &usize| self.code.live().is_prebuilt(&catalog.types()[at].name);
        // A prebuilt component may not say whether the instance was one that derived something.
        let mut leaves_traces = self.session.has_derived() && removed_types.iter().any(is_prebuilt);
        if !leaves_traces {
            self.session.bind(bindings)?;
            leaves_traces = self.session.settle_removals()? && !removed_types.is_empty();
        }
        if leaves_traces {
            // What a removed instance's hooks did is not known apart, so all of it is derived again.
            self.renew();
        }
        Ok(changed)
    }

    /// Makes the entities exist, with their names, parents and places among their siblings.
    fn place_entities(
        &mut self,
        entities: &[ResolvedEntity],
        before: &FastMap<Entity, ResolvedEntity>,
        moved: &FastSet<Entity>,
    ) {
        let (document, world) = (self.document.records(), self.session.world_mut());
        let needs_place = |entity: &&ResolvedEntity| {
            moved.contains(&entity.id)
                || before.get(&entity.id).is_none_or(|old| {
                    old.parent != entity.parent
                        || world.parent(entity.id) != entity.parent
                            && !world.parent(entity.id).is_some_and(Entity::is_spawned)
                })
        };
        let placed: Vec<&ResolvedEntity> = entities.iter().filter(needs_place).collect();
        let mut results = Vec::new();
        for entity in entities {
            if !world.contains(entity.id) {
                results.push(world.insert(entity.id, &entity.name, None));
            } else if (before.get(&entity.id)).is_none_or(|old| old.name != entity.name) {
                results.push(world.set_name(entity.id, &entity.name));
            }
        }
        // All leave their parents first, so that no order of moves makes a cycle on the way.
        results.extend(placed.iter().map(|it| world.set_parent(it.id, None, None)));
        for entity in &placed {
            results.push(world.set_parent(entity.id, entity.parent, None));
        }
        let mut parents: FastMap<Entity, FastSet<Entity>> = FastMap::default();
        for record in placed.iter().filter_map(|entity| document.get(entity.id)) {
            let parent = record.parent.map_or(Entity::NONE, |address| address.record);
            parents.entry(parent).or_default().insert(record.id);
        }
        for (parent, mut waiting) in parents {
            // From the back, so that adding at the end costs nothing however many siblings there are.
            let mut next_under: FastMap<Option<Entity>, Entity> = FastMap::default();
            for sibling in document.children(parent).rev() {
                let parent = world.parent(sibling);
                let next = next_under.insert(parent, sibling);
                if waiting.remove(&sibling) {
                    results.push(world.set_parent(sibling, parent, next));
                }
                if waiting.is_empty() {
                    break;
                }
            }
        }
        if let Some(error) = results.into_iter().find_map(Result::err) {
            self.console.say(Level::Error, error);
        }
    }
}

/// The attributes to which `new` gives other values than `old`.
fn differences(of: &TypeDescriptor, old: &[Assignment], new: &[Assignment]) -> Vec<Assignment> {
    let changed = (0..of.fields.len()).filter(|&it| value_in(of, old, it) != value_in(of, new, it));
    let assignment = |field| Assignment {
        field: field as u32,
        value: value_in(of, new, field).clone(),
    };
    changed.map(assignment).collect()
}
