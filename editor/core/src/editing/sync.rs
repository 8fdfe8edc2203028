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

/// An attribute that has another value now: its entity, its type's position and its field.
pub(super) type ChangedAttribute = (Entity, usize, u32);

impl Editing<'_> {
    /// After undo, redo or a file has changed the document. `undo` holds the records as they were,
    /// and `old_prefabs` the prefabs, if those have changed.
    ///
    /// A fault has been recovered from when it is returned, and costs no edit.
    pub(crate) fn sync(&mut self, undo: &DocumentDelta, old_prefabs: Option<&Prefabs>) -> Faulted {
        let result = self.sync_entities(undo, old_prefabs).and_then(|changed| {
            changed
                .into_iter()
                .try_for_each(|(entity, position, field)| {
                    self.session_for_hook()
                        .call(entity, position, Call::EditorChanged(field))
                })
        });
        result.inspect_err(|report| self.recover_from(report, Blame::Type))
    }

    /// The session, once it knows the selection.
    pub(crate) fn session_for_hook(&mut self) -> &mut Session {
        self.edit
            .session
            .selection_mut()
            .clone_from(&self.document.selection);
        &mut self.edit.session
    }

    /// The world may already be partly in line, after a recorded call.
    pub(super) fn sync_entities(
        &mut self,
        undo: &DocumentDelta,
        old_prefabs: Option<&Prefabs>,
    ) -> Faulted<Vec<ChangedAttribute>> {
        let prefabs = self.files.prefabs().clone();
        let mut records: FastMap<Entity, Option<Arc<Record>>> = undo
            .iter()
            .map(|(id, record)| (id, record.cloned()))
            .collect();
        if old_prefabs.is_some() {
            let content = self.inputs().content(Mode::Edit);
            self.edit.session.set_content(content)?;
            self.document.index_prefabs(&prefabs);
            for record in self
                .document
                .records()
                .records()
                .filter(|record| record.prefab.is_some())
            {
                records
                    .entry(record.id)
                    .or_insert_with(|| Some(record.clone()));
            }
        }
        // A record may hang on an entity that an instance has just gained or lost.
        let instances = records
            .keys()
            .filter_map(|&id| self.document.records().get(id))
            .filter(|record| record.prefab.is_some());
        for child in instances
            .flat_map(|record| self.document.records().children(record.id))
            .collect::<Vec<_>>()
        {
            records
                .entry(child)
                .or_insert_with(|| self.document.records().get(child).cloned());
        }
        let mut records: Vec<_> = records.into_iter().collect();
        let document = self.document.records();
        let old = records.iter().filter_map(|(_, old)| old.as_deref());
        let new = (records.iter()).filter_map(|(id, _)| document.get(*id).map(Arc::as_ref));
        let affordable = [
            old_prefabs.unwrap_or(&prefabs).affordable_for(old),
            prefabs.affordable_for(new),
        ];
        let is_too_much = affordable.iter().any(|it| matches!(it, Cow::Owned(_)));
        if is_too_much || self.document.has_too_many_copies() {
            // Loading leaves out the instances that there is no room for.
            self.renew();
            return Ok(Vec::new());
        }
        records.sort_by_cached_key(|(id, _)| {
            (
                document.lineage(*id).count(),
                document.get(*id).map(|record| record.order.clone()),
                *id,
            )
        });

        let (mut before, mut after, mut moved) =
            (FastMap::default(), Vec::new(), FastSet::default());
        for (id, old) in &records {
            for expanded in old
                .iter()
                .flat_map(|record| expand(record, old_prefabs.unwrap_or(&prefabs)).entities)
            {
                before.insert(expanded.id, self.edit.session.resolve(&expanded)?);
            }
            let Some(expansion) = self.document.records().expand(*id, &prefabs) else {
                continue;
            };
            for problem in &expansion.problems {
                self.console.say_once(Level::Error, problem);
            }
            for expanded in &expansion.entities {
                after.push(self.edit.session.resolve(expanded)?);
            }
            if old
                .as_ref()
                .zip(self.document.records().get(*id))
                .is_none_or(|(old, new)| (&old.order, old.parent) != (&new.order, new.parent))
            {
                moved.insert(*id);
            }
        }
        self.place_entities(&after, &before, &moved);

        let (mut bindings, mut changed, mut removed_types) =
            (Vec::new(), Vec::new(), FastSet::default());
        let catalog = self.edit.session.catalog().clone();
        for ResolvedEntity { id, components, .. } in after {
            let mut old = before.remove(&id).map_or(Vec::new(), |old| old.components);
            // Every entity has a transform, whether or not it stores one.
            let position = BuiltinId::Transform.position();
            let has_transform =
                |all: &[ResolvedComponent]| all.iter().any(|it| it.position == position);
            let unset_transform = has_transform(&old) && !has_transform(&components);
            for new in components
                .into_iter()
                .chain(unset_transform.then(|| ResolvedComponent {
                    position,
                    values: Vec::new(),
                }))
            {
                let Some(index) = old.iter().position(|old| old.position == new.position) else {
                    bindings.push((id, new));
                    continue;
                };
                let values = differences(
                    &catalog.types()[new.position],
                    &old.swap_remove(index),
                    &new,
                );
                changed.extend(
                    values
                        .iter()
                        .filter(|_| catalog.builtin(new.position).is_none())
                        .map(|value| (id, new.position, value.field)),
                );
                bindings.extend(
                    (!values.is_empty()).then_some((id, ResolvedComponent { values, ..new })),
                );
            }
            for gone in old {
                removed_types.insert(gone.position);
                self.edit.session.unbind(id, gone.position)?;
            }
        }
        let mut gone: Vec<_> = before.into_values().collect();
        // Parents first, so that each subtree goes as one, children first.
        gone.sort_by_cached_key(|resolved| {
            (
                std::iter::successors(Some(resolved.id), |&e| self.edit.session.world().parent(e))
                    .count(),
                resolved.id,
            )
        });
        for resolved in gone {
            removed_types.extend(resolved.components.iter().map(|it| it.position));
            self.edit.session.destroy(resolved.id)?;
        }
        removed_types.retain(|&position| catalog.builtin(position).is_none());
        let is_prebuilt = |&at: &usize| self.code.live().is_prebuilt(&catalog.types()[at].name);
        // A prebuilt component may not say whether the instance was one that derived something.
        let mut leaves_traces =
            self.edit.session.has_derived() && removed_types.iter().any(is_prebuilt);
        if !leaves_traces {
            self.edit.session.bind(bindings)?;
            leaves_traces = self.edit.session.settle_removals()? && !removed_types.is_empty();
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
        let (document, world) = (self.document.records(), self.edit.session.world_mut());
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
            } else if before
                .get(&entity.id)
                .is_none_or(|old| old.name != entity.name)
            {
                results.push(world.set_name(entity.id, &entity.name));
            }
        }
        // All leave their parents first, so that no order of moves makes a cycle on the way.
        for parent_of in [
            |_: &ResolvedEntity| None,
            |entity: &ResolvedEntity| entity.parent,
        ] {
            results.extend(
                placed
                    .iter()
                    .map(|entity| world.set_parent(entity.id, parent_of(entity), None)),
            );
        }
        let mut parents: FastMap<Entity, FastSet<Entity>> = FastMap::default();
        for record in placed.iter().filter_map(|entity| document.get(entity.id)) {
            parents
                .entry(record.parent.map_or(Entity::NONE, |address| address.record))
                .or_default()
                .insert(record.id);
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

fn differences(
    descriptor: &TypeDescriptor,
    old: &ResolvedComponent,
    new: &ResolvedComponent,
) -> Vec<Assignment> {
    let changed = |&field: &usize| {
        value_in(descriptor, &old.values, field) != value_in(descriptor, &new.values, field)
    };
    let assignment = |field| Assignment {
        field: field as u32,
        value: value_in(descriptor, &new.values, field).clone(),
    };
    (0..descriptor.fields.len())
        .filter(changed)
        .map(assignment)
        .collect()
}
