//! Tweens: changes over time, and the events and actions between them.

mod ease;
mod plan;
mod property;
mod running;

use std::sync::{Arc, Weak};

use tenon_migrate::{Stored, fit_value};
use tenon_schema::{
    Assignment, Catalog, Entity, FastMap, HostError, Level, Mode, Role, Space, TweenEvent,
    TweenHost, TweenPlan, TweenStep,
};

use self::plan::CheckedPlan;
use self::property::PropertyAccess;
use self::running::{Begun, RunningTween};
use super::{Fact, Feature};
use crate::session::{Faulted, WorldHost, engine_fault};
use crate::{ResolvedComponent, Session, World};

/// What all running tweens may hold.
const MAX_BYTES: usize = 256 << 20;
/// Tweens of very short steps could otherwise begin any number.
const MAX_STEPS_A_FRAME: usize = 1_000_000;

#[derive(Clone, Default)]
pub(super) struct Tweens {
    /// By rising id. Those that are over stay until the end of the next pass.
    running: Vec<RunningTween>,
    last_id: u64,
    /// The last id there was when an owner's tweens were cancelled. Finding them waits for the next pass.
    cancelled: FastMap<Entity, u64>,
    bytes: usize,
    /// The code that their properties were found in.
    catalog: Weak<Catalog>,
}

/// What one frame's pass keeps track of.
#[derive(Default)]
struct Pass {
    access: PropertyAccess,
    /// The tweens that wait for one of their steps to be carried out, and that step.
    effects: Vec<(usize, usize)>,
    steps_begun: usize,
    /// Whether a tween was seen to be over, or a hook may have cancelled one.
    may_have_ended: bool,
}

fn tweens(session: &mut Session) -> &mut Tweens {
    &mut session.world.store.features.tween
}

impl Feature for Tweens {
    fn before_update(session: &mut Session, dt: f32, _step_fraction: f32) -> Faulted<()> {
        if tweens(session).running.is_empty() {
            return Ok(());
        }
        let (catalog, mut pass) = (Arc::downgrade(&session.context.catalog), Pass::default());
        let is_new_code =
            !std::mem::replace(&mut tweens(session).catalog, catalog.clone()).ptr_eq(&catalog);
        tweens(session).sweep_cancelled();
        pass.over_running(session, |pass, running, session| {
            if is_new_code {
                running
                    .iter_mut()
                    .for_each(|it| it.follow_new_code(session));
            }
            let real_dt = session.context.status.real_dt;
            for (index, tween) in running.iter_mut().enumerate() {
                let space = &session.world.space;
                tween.is_over |= space.entities()[tween.owner_slot as usize] != tween.owner;
                let dt = if tween.real_time { real_dt } else { dt };
                if !tween.is_over
                    && dt > 0.0
                    && space.is_enabled(tween.owner_slot)
                    && tween.advance(dt, session, &mut pass.access)?
                {
                    pass.go_on(index, tween, session)?;
                }
                pass.may_have_ended |= tween.is_over;
            }
            Ok(())
        })?;
        // Hooks run only here, where they can start and cancel tweens.
        while !pass.effects.is_empty() {
            pass.may_have_ended = true;
            let effects = std::mem::take(&mut pass.effects);
            for &(index, step) in &effects {
                carry_out(session, index, step)?;
            }
            let World { store, space, .. } = &session.world;
            let is_running = |&index: &usize| store.features.tween.is_running(space, index);
            let waiting = Vec::from_iter(effects.iter().map(|it| it.0).filter(is_running));
            pass.over_running(session, |pass, running, session| {
                (waiting.into_iter())
                    .try_for_each(|index| pass.go_on(index, &mut running[index], session))
            })?;
        }
        if !pass.may_have_ended {
            return Ok(());
        }
        let Tweens { running, bytes, .. } = tweens(session);
        running.retain(|tween| {
            if tween.is_over {
                *bytes -= tween.plan().bytes;
            }
            !tween.is_over
        });
        Ok(())
    }

    /// An entity of the next scene can have the id and the slot of one that has gone.
    fn end_scene(&mut self) {
        *self = Self {
            last_id: self.last_id,
            ..Self::default()
        };
    }

    fn shared_facts(&self, facts: &mut Vec<Fact>) {
        let running = self.running.iter().filter(|it| !it.is_over);
        facts.push((
            "the tweens",
            Vec::from_iter(running.map(RunningTween::describe)).join(", "),
        ));
    }
}

impl Tweens {
    fn is_cancelled(&self, tween: &RunningTween) -> bool {
        (self.cancelled.get(&tween.owner)).is_some_and(|&last| tween.id() <= last)
    }

    fn is_running(&self, space: &Space, index: usize) -> bool {
        let tween = &self.running[index];
        !tween.is_over && !self.is_cancelled(tween) && space.live_slot(tween.owner).is_some()
    }

    fn sweep_cancelled(&mut self) {
        if !self.cancelled.is_empty() {
            for index in 0..self.running.len() {
                self.running[index].is_over |= self.is_cancelled(&self.running[index]);
            }
            self.cancelled.clear();
        }
    }

    fn index_of(&self, id: u64) -> Option<usize> {
        self.running
            .binary_search_by_key(&id, RunningTween::id)
            .ok()
    }
}

impl Pass {
    /// Lends the tweens out of the world, so that `run` can have both. It must run no hook.
    fn over_running(
        &mut self,
        session: &mut Session,
        run: impl FnOnce(&mut Self, &mut [RunningTween], &mut Session) -> Faulted<()>,
    ) -> Faulted<()> {
        let mut running = std::mem::take(&mut tweens(session).running);
        let result = run(self, &mut running, session);
        running.append(&mut tweens(session).running);
        tweens(session).running = running;
        result.and_then(|()| self.access.flush(session))
    }

    /// Begins a tween's next steps, until its time is used up or it comes to an effect.
    #[inline(never)]
    fn go_on(
        &mut self,
        index: usize,
        tween: &mut RunningTween,
        session: &mut Session,
    ) -> Faulted<()> {
        loop {
            self.steps_begun += 1;
            if self.steps_begun > MAX_STEPS_A_FRAME {
                let named =
                    (session.world.name(tween.owner)).map(|name| (tween.owner, name.into()));
                let text = format!("tweens take more than {MAX_STEPS_A_FRAME} steps in one frame");
                return Err(engine_fault("A tween", named, text));
            }
            if let Begun::Effect(step) = tween.begin_next(session, &mut self.access)? {
                self.effects.push((index, step));
                return Ok(());
            }
            if tween.is_over || !tween.advance(0.0, session, &mut self.access)? {
                return Ok(());
            }
        }
    }
}

/// Does nothing if an earlier effect has ended the tween.
fn carry_out(session: &mut Session, index: usize, step: usize) -> Faulted<()> {
    let tweens = &session.world.store.features.tween;
    if !tweens.is_running(&session.world.space, index) {
        return Ok(());
    }
    let (owner, plan) = (
        tweens.running[index].owner,
        tweens.running[index].plan().clone(),
    );
    match &plan.steps[step] {
        TweenStep::Send(event) => send(
            session,
            owner,
            event,
            plan.stored_event(step, &event.fields),
        ),
        TweenStep::Action((entity, name)) => {
            session.run_named_action("A tween", owner, *entity, name)
        }
        TweenStep::Destroy(entity) => {
            session.destroy(*entity)?;
            session.settle_if_due()
        }
        TweenStep::Change(_) | TweenStep::Wait(_) => Ok(()),
    }
}

/// The code may have changed since the event was made, so its fields are fitted by name.
fn send(session: &mut Session, owner: Entity, event: &TweenEvent, stored: Stored) -> Faulted<()> {
    let catalog = session.context.catalog.clone();
    let is_event = |&position: &usize| catalog.types()[position].role == Role::Event;
    let Some(position) = catalog.position(&event.type_name).filter(is_event) else {
        let text = format!(
            "A tween sends `{}`, which is no event now.",
            event.type_name
        );
        session.context.note(Level::Warning, text, Some(owner));
        return Ok(());
    };
    let (descriptor, mut values) = (&catalog.types()[position], Vec::new());
    for (name, value) in &session.upgraded(position, &stored)?.values {
        let mut columns = descriptor.columns().zip(0..);
        let column = columns.find(|(it, _)| it.name == *name || it.was.contains(name));
        let fitted = column.and_then(|(it, field)| {
            Some((field, fit_value(&it.shape, &descriptor.definitions, value)?))
        });
        if fitted
            .as_ref()
            .is_none_or(|(_, (_, unused))| !unused.is_empty())
        {
            let text = format!(
                "A tween's value for `{}.{name}` does not fit the new code.",
                descriptor.name
            );
            session.context.note(Level::Warning, text, Some(owner));
        }
        values.extend(fitted.map(|(field, (value, _))| Assignment { field, value }));
    }
    session.bind(vec![(Entity::NONE, ResolvedComponent { position, values })])
}

impl TweenHost for WorldHost<'_> {
    fn start_tween(&mut self, space: &Space, plan: TweenPlan) -> Result<u64, HostError> {
        let (owner, rounds, real_time) = (plan.owner, plan.rounds, plan.real_time);
        let plan = CheckedPlan::new(plan, &self.context.catalog).map_err(HostError::Refused)?;
        let slot = space
            .live_slot(owner)
            .filter(|_| self.context.settings.mode == Mode::Play);
        let (Some(slot), tweens) = (slot, &mut self.store.features.tween) else {
            return Ok(0);
        };
        if tweens.bytes + plan.bytes > MAX_BYTES {
            let mib = MAX_BYTES >> 20;
            return Err(HostError::Limit(format!(
                "the running tweens need more than {mib} MiB; cancel those that repeat for ever"
            )));
        }
        tweens.bytes += plan.bytes;
        tweens.last_id += 1;
        (tweens.running).push(RunningTween::new(
            tweens.last_id,
            (owner, slot),
            plan,
            rounds,
            real_time,
        ));
        Ok(tweens.last_id)
    }

    fn cancel_tween(&mut self, id: u64) {
        let tweens = &mut self.store.features.tween;
        if let Some(index) = tweens.index_of(id) {
            tweens.running[index].is_over = true;
        }
    }

    fn cancel_tweens(&mut self, space: &Space, owner: Entity) {
        let tweens = &mut self.store.features.tween;
        if !tweens.running.is_empty() && space.slot(owner).is_some() {
            tweens.cancelled.insert(owner, tweens.last_id);
        }
    }

    fn is_tweening(&mut self, space: &Space, id: u64) -> bool {
        let tweens = &self.store.features.tween;
        (tweens.index_of(id)).is_some_and(|index| tweens.is_running(space, index))
    }
}
