//! Holds what plugins put in the world to the game's memory budget, before it is stored.

use tenon_schema::{BuiltinId, Cursor, HookName, HostError, Instance, Level, Mode, Slot, Space};

use super::WorldHost;
use crate::session::frame::engine_fault;
use crate::session::{Faulted, Session};
use crate::world::EntityStore;
use crate::world::memory::{MemoryUse, builtin_bytes, entity_bytes};

impl WorldHost<'_> {
    /// Whether there is room for `wanted` in place of what `replaced` measures. What does not grow
    /// is always let in, so a world that a file has filled still runs.
    pub(super) fn afford(
        &self,
        wanted: MemoryUse,
        replaced: impl FnOnce(&EntityStore) -> u64,
    ) -> Result<(), HostError> {
        let used = self.store.memory_use();
        let budget = self.context.content.game.world_budget_bytes();
        let after = used.total() + wanted.total();
        if after <= budget {
            return Ok(());
        }
        let replaced = replaced(self.store);
        if after - replaced <= budget || wanted.total() <= replaced {
            return Ok(());
        }
        let is_mostly_new = wanted.total() > used.total();
        let most = if is_mostly_new { wanted } else { used };
        Err(HostError::Limit(format!(
            "the world needs more than its memory budget of {} MiB, most of it for {}; destroy what \
             is no longer used, or raise `world-budget-mib`",
            budget >> 20,
            most.largest()
        )))
    }

    pub(super) fn afford_entity(&self, name: &str, replaced: u64) -> Result<(), HostError> {
        let wanted = MemoryUse {
            entities: entity_bytes(name),
            ..MemoryUse::default()
        };
        self.afford(wanted, |_| replaced)
    }

    pub(super) fn afford_builtin(
        &self,
        slot: Slot,
        id: BuiltinId,
        packed_len: usize,
    ) -> Result<(), HostError> {
        // A transform is part of its entity.
        if id == BuiltinId::Transform {
            return Ok(());
        }
        let wanted = MemoryUse {
            builtins: builtin_bytes(id.name(), packed_len),
            ..MemoryUse::default()
        };
        self.afford(wanted, |store| store.builtins.bytes_of(slot, id))
    }

    /// A prefab is made whole or not at all, so only its first entity can be refused. One prefab can
    /// therefore pass the budget, by as much as it holds.
    pub(super) fn afford_prefab(&self) -> Result<(), HostError> {
        self.afford_entity("", 0)
    }

    /// Reports a mesh or markers that there is no room for, since their calls return no error. In
    /// play, it becomes a fault once the guest's call is over.
    pub(super) fn report_overspending(
        &mut self,
        space: &Space,
        instance: Instance,
        hook: HookName,
        error: &HostError,
    ) {
        let type_name = self.type_name(instance).unwrap_or_default();
        let (entity, hook_name) = (instance.entity, hook.name());
        if self.context.settings.mode == Mode::Edit {
            let text = format!("The {hook_name} of a {type_name} cannot be drawn: {error}.");
            return self.context.note(Level::Error, text, Some(entity));
        }
        let name = self.store.name(space, entity);
        let name = name.map(|name| (entity, name.to_string()));
        let mut report = engine_fault(&type_name, name, error);
        let slot = space.slot(entity).unwrap_or(Space::NO_SLOT);
        report.hook = Some(hook_name.into());
        report.fault.cursor = Cursor::at(instance.type_index, slot, hook);
        self.store.overspending.get_or_insert(report);
    }
}

impl Session {
    /// The fault, if a mesh has been refused since the last call.
    pub(in crate::session) fn check_memory_budget(&mut self) -> Faulted<()> {
        self.world.store.overspending.take().map_or(Ok(()), Err)
    }
}
