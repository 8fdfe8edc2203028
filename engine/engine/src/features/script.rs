//! Scripts: the calls that each `Script` makes at its start, on timers and on events.

use std::rc::Rc;

use tenon_schema::{Call, Catalog, Entity, FastMap, Level, Script, ScriptCall, Slot, Trigger};

use super::Feature;
use crate::session::{Faulted, engine_fault};
use crate::{OptionalBuiltin, Session};

/// Each event makes every call that waits for it, so their product can be any size.
const MAX_CALLS_A_FRAME: usize = 1_000_000;

#[derive(Clone, Default)]
pub(super) struct Scripts {
    /// Seconds that each script has played.
    ages: FastMap<Slot, f64>,
}

impl Feature for Scripts {
    fn after_update(session: &mut Session, dt: f32, events: &[usize]) -> Faulted<()> {
        let mut scripts: Vec<_> = Script::column(&session.world.store.builtins)
            .iter()
            .filter(|(slot, _)| session.world.space.is_enabled(**slot))
            .collect();
        scripts.sort_unstable_by_key(|(slot, _)| **slot);
        let mut sent: FastMap<usize, usize> = FastMap::default();
        if !scripts.is_empty() {
            (events.iter()).for_each(|&event| *sent.entry(event).or_default() += 1);
        }
        let mut due: Vec<(Entity, Rc<ScriptCall>)> = Vec::new();
        for (&slot, script) in scripts {
            let ages = &mut session.world.store.features.script.ages;
            let before = ages.get(&slot).copied();
            let age = before.unwrap_or(0.0) + f64::from(dt);
            ages.insert(slot, age);
            for call in &script.calls {
                let times = match &call.when {
                    Trigger::Start => usize::from(before.is_none()),
                    Trigger::Timer { seconds, repeat } => {
                        usize::from(timer_fires(before, age, (*seconds).into(), *repeat))
                    }
                    Trigger::Event(name) => {
                        let position = session.context.catalog.position(name);
                        position.and_then(|it| sent.get(&it)).copied().unwrap_or(0)
                    }
                };
                let owner = session.world.space.entities()[slot as usize];
                if due.len() + times > MAX_CALLS_A_FRAME {
                    let named = session.world.name(owner).map(|name| (owner, name.into()));
                    let text =
                        format!("scripts make more than {MAX_CALLS_A_FRAME} calls in one frame");
                    return Err(engine_fault("A script", named, text));
                }
                if times > 0 {
                    due.extend(std::iter::repeat_n((owner, Rc::new(call.clone())), times));
                }
            }
        }
        for (owner, call) in due {
            let target = call.target.id().some().unwrap_or(owner);
            session.run_named_action("A script", owner, target, &call.action)?;
        }
        Ok(())
    }

    fn free_slot(&mut self, slot: Slot) {
        self.ages.remove(&slot);
    }
}

impl Session {
    /// Runs `Type.action` for `caller`, which is on `owner`. If there is no such action, the console says so.
    pub(super) fn run_named_action(
        &mut self,
        caller: &str,
        owner: Entity,
        target: Entity,
        name: &str,
    ) -> Faulted<()> {
        match Self::find_action(&self.context.catalog, name) {
            // Entities come and go in a game, so that is no mistake.
            Some(_) if !self.world.contains(owner) || !self.world.contains(target) => {}
            Some((position, action)) if self.types_on(target)?.contains(&position) => {
                self.call(target, position, Call::Action(action))?
            }
            Some((position, _)) => {
                let type_name = &self.context.catalog.types()[position].name;
                let text = format!("{caller} calls `{name}` on an entity that has no {type_name}.");
                self.context.note(Level::Warning, text, Some(owner));
            }
            None => {
                let text = format!("{caller} calls `{name}`, which does not exist.");
                self.context.note(Level::Error, text, Some(owner));
            }
        }
        Ok(())
    }

    /// The type and the index of the action that is or was called `Type.action`.
    pub fn find_action(catalog: &Catalog, name: &str) -> Option<(usize, u32)> {
        let (type_name, action) = name.split_once('.')?;
        let position = catalog.position(type_name)?;
        let descriptor = &catalog.types()[position];
        // Menu plugins are not in the game, so a script could not count on theirs.
        let index = descriptor.action(action)? as u32;
        (descriptor.role.is_on_entities()).then_some((position, index))
    }
}

/// Whether a timer is due between two ages of its script. It fires at most once a frame.
fn timer_fires(before: Option<f64>, age: f64, seconds: f64, repeat: bool) -> bool {
    if seconds <= 0.0 {
        return repeat || before.is_none();
    }
    let [earlier, now] = [before.unwrap_or(0.0), age].map(|age| (age / seconds).floor());
    now > earlier && (repeat || earlier == 0.0)
}
