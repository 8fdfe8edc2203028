//! Puts the game on fresh guests: at its start, after a fault, and for new code.

use tenon_engine::{Checkpoint, Session, SourceDocument};
use tenon_migrate::Stored;
use tenon_schema::{Call, Entity, Level, Mode, TypeDescriptor};

use super::Playing;
use super::faults::SwitchedOff;
use crate::command::Faulted;
use crate::menus;
use crate::view::PlayState;

impl Playing<'_> {
    /// Hands the game to the code that has just become the live one, in which the prebuilt types
    /// `changed` are new. After a failure, call [`Playing::resume_on_old_code`].
    pub(crate) fn reload(&mut self, changed: &[usize]) -> Faulted {
        let off = self.game.off.after_reload();
        if self.game.is_runnable {
            self.unload();
        }
        // The old code goes on from the checkpoint, and must not see what the new code has saved.
        let mut session =
            (self.reloaded_session(&off, changed)).inspect_err(|_| self.roll_back_player())?;
        // The checkpoint was taken just now, so the view need not be made afresh.
        if self.game.is_runnable {
            session
                .world_mut()
                .take_identity_of(self.game.session.world());
        }
        self.game.take_session(session);
        self.game.off = off;
        if matches!(self.game.state, PlayState::Faulted(_)) {
            self.game.resume();
        }
        Ok(())
    }

    pub(crate) fn resume_on_old_code(&mut self) {
        if self.game.is_runnable && !self.game.is_rewound {
            // A fault here pauses the game and is in the console.
            let _ = self.guarded(|it| it.menus.load(&mut it.game.session));
        }
    }

    /// Gives the old code its last hooks, and takes a checkpoint of it.
    fn unload(&mut self) {
        let unloaded = match self.game.is_rewound {
            true => Ok(()),
            false => menus::call_all(&mut self.game.session, &Call::Unload),
        };
        let result = unloaded.and_then(|()| self.take_checkpoint());
        let mut reports = self.game.session.take_contained();
        // The new code may be the cure, so it takes over from the last checkpoint.
        if let Err(report) = result {
            (self.game.is_runnable, self.game.state) = (false, PlayState::Faulted(report.clone()));
            reports.push(*report);
            if self.game.checkpoint.is_some() {
                self.tuned.roll_back();
            }
        }
        reports
            .iter()
            .for_each(|it| self.inputs.console.say_fault(it));
    }

    fn reloaded_session(&mut self, off: &SwitchedOff, changed: &[usize]) -> Faulted<Session> {
        let mut session = self.running_session(off)?;
        // A prebuilt component's fault ends only itself, but its old version can do better than that.
        if changed.iter().any(|&at| !session.is_available(at))
            && let Some(report) = session.take_contained().pop()
        {
            return Err(Box::new(report));
        }
        self.tuned.say_unused(&mut session, self.inputs.console)?;
        Ok(session)
    }

    pub(super) fn make_runnable(&mut self) -> Faulted {
        if !self.game.is_runnable {
            let session = self.running_session(&self.game.off.clone())?;
            self.game.take_session(session);
        }
        if std::mem::take(&mut self.game.is_rewound) {
            self.menus.load(&mut self.game.session)?;
            self.game.session.reloaded()?;
        }
        Ok(())
    }

    /// The game on fresh guests, which have been told that they take it over.
    fn running_session(&mut self, off: &SwitchedOff) -> Faulted<Session> {
        let mut session = self.fresh_session(off)?;
        self.menus.load(&mut session)?;
        match self.game.checkpoint {
            Some(_) => session.reloaded()?,
            None => menus::call_all(&mut session, &Call::PlayModeChanged(true))?,
        }
        Ok(session)
    }

    /// The game on fresh guests.
    pub(super) fn fresh_session(&self, off: &SwitchedOff) -> Faulted<Session> {
        // Of the types that fail in edit mode, only menu plugins stay off: the game would run the others.
        let code = self.inputs.code.live();
        let mut types_off = code.types_off();
        types_off.retain(|name| code.catalog().get(name).is_some_and(|it| it.role.is_menu()));
        types_off.extend(off.types());
        let mut session =
            self.inputs
                .new_session(Mode::Play, self.game.player.clone(), types_off)?;
        session.set_unsaved_data(self.game.unsaved_data.clone())?;
        self.fill(&mut session)?;
        for (entity, position) in off.instances(session.catalog()) {
            session.switch_off(entity, position)?;
        }
        session.settle()?;
        Ok(session)
    }

    /// Puts the game into a new session: from the checkpoint, or else from the start, as the native
    /// game loads it. No hook runs.
    pub(super) fn fill(&self, session: &mut Session) -> Faulted {
        self.roll_back_player();
        let (checkpoint, records) = (
            self.game.checkpoint.as_ref(),
            self.inputs.document.records(),
        );
        if let Some(checkpoint) = checkpoint {
            let other_scene = self.inputs.other_scene(checkpoint.origins());
            let blocks = |entity, descriptor: &_| self.blocks_at(checkpoint, entity, descriptor);
            session.restore(
                checkpoint.clone(),
                other_scene.map_or(records, SourceDocument::document),
                &blocks,
            )?;
        } else {
            session.load(records)?;
        }
        self.tuned.apply_missing_from(checkpoint, session)
    }

    /// Takes held keys and saves back to the checkpoint, or else to the start.
    fn roll_back_player(&self) {
        if let Err(error) = self.game.player.roll_back(self.game.checkpoint.as_ref()) {
            self.inputs.console.say(Level::Error, error);
        }
    }

    /// Every block that sets values of one of the checkpoint's instances: its origin's, and the tuned.
    fn blocks_at(
        &self,
        checkpoint: &Checkpoint,
        entity: Entity,
        descriptor: &TypeDescriptor,
    ) -> Vec<Stored> {
        let origin = self
            .inputs
            .expanded_in_game(checkpoint.origins(), checkpoint.world(), entity);
        let catalog = self.inputs.code.live().catalog();
        let stacks = origin.iter().flat_map(|origin| origin.stacks(catalog));
        let stacks = stacks.filter(|stack| stack.type_name == descriptor.name);
        let layers = stacks.flat_map(|stack| stack.layers);
        let tuned = self.tuned.block(entity, descriptor);
        layers
            .filter_map(|layer| layer.stored.as_deref())
            .chain(tuned.map(|block| &block.values))
            .cloned()
            .collect()
    }
}
