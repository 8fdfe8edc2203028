//! Calls into guests, and keeps several in step with one world.

use std::collections::BTreeSet;

use tenon_schema::{
    Binding, Entity, Fault, FaultCause, Guest, GuestScene, HookName, Instance, Mode, Role,
    TypeIndex, Value, pack_value,
};

use super::host::WorldHost;
use super::{Faulted, Session};
use crate::FaultReport;
use crate::features::{Feature, Features};

/// One guest of a session.
pub(super) struct RunningGuest {
    /// `None` after its fault.
    pub(super) guest: Option<Box<dyn Guest>>,
    pub(super) isolated: bool,
    pub(super) names: Vec<String>,
    /// Each of its types' position in the catalog, unless that type is switched off.
    pub(super) positions: Vec<Option<usize>>,
    /// For an isolated guest, which may have no snapshots: the instances that the host has made.
    pub(super) bound: BTreeSet<Instance>,
}

impl RunningGuest {
    pub(super) fn position(&self, index: TypeIndex) -> Option<usize> {
        *self.positions.get(index as usize)?
    }

    /// The catalog's positions of those types that have one.
    pub(super) fn positions_of(&self, indices: Vec<TypeIndex>) -> impl Iterator<Item = usize> {
        indices.into_iter().filter_map(|index| self.position(index))
    }
}

impl Session {
    pub(super) fn instance(&self, entity: Entity, position: usize) -> Option<(usize, Instance)> {
        let is_resource = || self.context.catalog.types()[position].role == Role::Resource;
        let entity = if self.context.settings.shows_data && is_resource() {
            Entity::NONE
        } else {
            entity
        };
        self.running_owner(position)
            .map(|(guest_index, type_index)| (guest_index, Instance { entity, type_index }))
    }

    /// Calls one guest. One that is gone, or whose fault is contained, answers with the default.
    pub(super) fn with_guest<R: Default>(
        &mut self,
        guest_index: usize,
        call: impl FnOnce(&mut dyn Guest, GuestScene<'_>) -> Result<R, Fault>,
    ) -> Faulted<R> {
        Features::sync_with_world(self);
        let RunningGuest {
            guest: Some(guest),
            positions,
            bound,
            isolated,
            ..
        } = &mut self.guests[guest_index]
        else {
            return Ok(R::default());
        };
        let (space, context) = (&mut self.world.space, &mut self.context);
        let before = (context.settings.mode == Mode::Edit
            && context.journal.is_none()
            && !context.has_derived)
            .then(|| space.stamp());
        let host = &mut WorldHost {
            store: &mut self.world.store,
            context,
            positions,
            bound: isolated.then_some(bound),
        };
        let result = call(guest.as_mut(), GuestScene { space, host });
        if before.is_some_and(|before| space.moved_since(before).next().is_some()) {
            self.context.has_derived = true;
        }
        result.or_else(|fault| {
            let report = self.report(guest_index, fault);
            self.guests[guest_index].guest = None;
            if self.guests[guest_index].isolated && self.context.settings.mode == Mode::Play {
                self.contained_faults.push(report);
                return Ok(R::default());
            }
            Err(Box::new(report))
        })
    }

    fn report(&self, guest_index: usize, fault: Fault) -> FaultReport {
        let (guest, cursor) = (&self.guests[guest_index], fault.cursor);
        let descriptor = guest
            .position(cursor.type_index)
            .map(|position| &self.context.catalog.types()[position]);
        let action =
            descriptor.and_then(|descriptor| descriptor.actions.get(cursor.action as usize));
        let entity = self.world.space.entities().get(cursor.slot as usize);
        let entity = entity.and_then(|entity| entity.some());
        // A guest that keeps no cursor can still be named if only one of its types runs by itself.
        let types = self.context.catalog.types();
        let running = guest.positions.iter().flatten().map(|&at| &types[at]);
        let running: Vec<_> = running.filter(|it| it.role.is_on_entities()).collect();
        let only_type = match running[..] {
            [only] if guest.isolated => Some(&only.name),
            _ => None,
        };
        let type_name = guest.names.get(cursor.type_index as usize);
        FaultReport {
            type_name: type_name.or(only_type).cloned(),
            entity: entity
                .map(|entity| (entity, self.world.name(entity).unwrap_or_default().into())),
            hook: cursor.hook().map(|hook| match (hook, action) {
                (HookName::Action, Some(action)) => action.name.clone(),
                _ => hook.name().into(),
            }),
            fault,
        }
    }

    /// Refuses attribute values from a guest that do not fit their fields.
    pub(super) fn check_values<'v>(
        &self,
        position: usize,
        mut values: impl Iterator<Item = (usize, &'v Value)>,
    ) -> Faulted<()> {
        let descriptor = &self.context.catalog.types()[position];
        let mut scratch = Vec::new();
        let fits = |(index, value): (usize, &Value)| {
            descriptor.fields.get(index).is_some_and(|field| {
                pack_value(&field.shape, &descriptor.definitions, value, &mut scratch).is_ok()
            })
        };
        if values.all(fits) {
            return Ok(());
        }
        let text = "gave values that do not fit its attributes";
        Err(Box::new(FaultReport {
            type_name: Some(descriptor.name.clone()),
            entity: None,
            hook: None,
            fault: Fault::new(FaultCause::Invalid, text),
        }))
    }

    pub(super) fn bind_in_guests(&mut self, bindings: Vec<Vec<Binding>>) -> Faulted<()> {
        // A guest gets each call's list in its own memory, which never shrinks.
        const CHUNK: usize = 2048;
        for (guest_index, bindings) in bindings.into_iter().enumerate() {
            if self.guests[guest_index].isolated {
                let instances = bindings.iter().map(|binding| binding.instance);
                self.guests[guest_index].bound.extend(instances);
            }
            let mut rest = bindings.into_iter();
            while rest.len() > 0 {
                let chunk = rest.by_ref().take(CHUNK).collect();
                self.with_guest(guest_index, |guest, scene| guest.bind(scene, chunk))?;
            }
        }
        Ok(())
    }

    pub(super) fn unbind_all(&mut self, guest_index: usize, entities: &[Entity]) -> Faulted<()> {
        let mut instances = Vec::new();
        for &entity in entities {
            let types =
                self.with_guest(guest_index, |guest, scene| guest.types_on(scene, entity))?;
            let instance = |type_index| Instance { entity, type_index };
            instances.extend(types.into_iter().rev().map(instance));
        }
        self.guests[guest_index].bound.retain(|instance| {
            self.world.contains(instance.entity) || instance.entity == Entity::NONE
        });
        self.with_guest(guest_index, |guest, scene| guest.unbind(scene, instances))
    }

    /// Runs every hook that is due, and frees what was destroyed.
    pub fn settle(&mut self) -> Faulted<()> {
        let mut told = 0;
        loop {
            let doomed = self.world.store.doomed[told..].to_vec();
            told += doomed.len();
            let handed_over = std::mem::take(&mut self.context.handed_over);
            self.bind(handed_over)?;
            for guest_index in 0..self.guests.len() {
                // A guest knows what it destroyed itself, so only a second one needs telling.
                if self.guests.len() > 1 && !doomed.is_empty() {
                    self.unbind_all(guest_index, &doomed)?;
                }
                self.context.has_derived |=
                    self.with_guest(guest_index, |guest, scene| guest.settle(scene))?;
            }
            if self.guests.len() <= 1
                || told == self.world.store.doomed.len() && self.context.handed_over.is_empty()
            {
                self.world.store.free_doomed(&mut self.world.space);
                return Ok(());
            }
        }
    }

    /// Follows up a call in which a guest has settled itself.
    pub(crate) fn settle_if_due(&mut self) -> Faulted<()> {
        let idle = self.world.store.doomed.is_empty() && self.context.handed_over.is_empty();
        if idle { Ok(()) } else { self.settle() }
    }
}
