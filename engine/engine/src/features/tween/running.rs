//! One tween's way through its steps.

use std::sync::Arc;

use tenon_schema::glam::Quat;
use tenon_schema::{Ease, Entity, Level, Slot, TweenStep};

use super::ease::eased;
use super::plan::{CheckedPlan, property_of};
use super::property::{Lanes, Number, Property, PropertyAccess, as_rotation, as_vector, padded};
use crate::Session;
use crate::session::Faulted;

/// A step that is this close to its end has ended, so that 30 frames of 1/60 s make half a second.
const SLACK_SECONDS: f64 = 1e-6;

#[derive(Clone)]
pub(super) struct RunningTween {
    pub(super) id: u64,
    pub(super) owner: Entity,
    pub(super) owner_slot: Slot,
    pub(super) is_over: bool,
    pub(super) real_time: bool,
    pub(super) plan: Arc<CheckedPlan>,
    /// After this one; `None` is for ever.
    rounds_left: Option<u32>,
    next_step: u32,
    /// Seconds since the current steps began, and how many they take.
    elapsed: f64,
    duration: f64,
    /// The changes in progress. Most tweens have one, which is kept close at hand.
    first: Option<Track>,
    others: Vec<Track>,
}

/// One change in progress.
#[derive(Clone, Debug)]
struct Track {
    entity: Entity,
    slot: Slot,
    step: u32,
    property: Property,
    motion: Motion,
    ease: Ease,
    seconds: f32,
    from: Lanes,
    to: Lanes,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Motion {
    Straight,
    ShortestArc,
    /// `to` is an axis times an angle.
    Turn,
}

/// Why [`RunningTween::begin_next`] has returned.
pub(super) enum Begun {
    /// Steps that take time, or the end.
    Timed,
    /// The step with this index, which the caller is to carry out.
    Effect(usize),
}

impl RunningTween {
    pub(super) fn new(
        id: u64,
        owner: (Entity, Slot),
        plan: CheckedPlan,
        rounds: Option<u32>,
        real_time: bool,
    ) -> Self {
        Self {
            id,
            owner: owner.0,
            owner_slot: owner.1,
            is_over: rounds == Some(0),
            real_time,
            plan: Arc::new(plan),
            rounds_left: rounds.map(|it| it.saturating_sub(1)),
            next_step: 0,
            elapsed: 0.0,
            duration: 0.0,
            first: None,
            others: Vec::new(),
        }
    }

    /// Lets time pass for the current steps. Returns whether they have ended.
    #[inline(always)]
    pub(super) fn advance(
        &mut self,
        dt: f32,
        session: &mut Session,
        access: &mut PropertyAccess,
    ) -> Faulted<bool> {
        let before = self.elapsed + SLACK_SECONDS;
        self.elapsed += f64::from(dt);
        // One that has ended leaves its value alone while the longer ones go on.
        let is_due = |track: &&Track| dt == 0.0 || before < track.seconds.into();
        if let Some(track) = self.first.as_ref().filter(is_due) {
            track.write(self.elapsed, session, access)?;
        }
        if !self.others.is_empty() {
            for track in self.others.iter().filter(is_due) {
                track.write_apart(self.elapsed, session, access)?;
            }
        }
        Ok(self.elapsed + SLACK_SECONDS >= self.duration)
    }

    /// After the current steps have ended. The next get the time that is left over.
    pub(super) fn begin_next(
        &mut self,
        session: &mut Session,
        access: &mut PropertyAccess,
    ) -> Faulted<Begun> {
        self.elapsed = (self.elapsed - std::mem::take(&mut self.duration)).max(0.0);
        self.first = None;
        self.others.clear();
        if self.next_step as usize == self.plan.steps.len() {
            if self.rounds_left == Some(0) {
                self.is_over = true;
                return Ok(Begun::Timed);
            }
            (self.next_step, self.rounds_left) = (0, self.rounds_left.map(|it| it - 1));
        }
        loop {
            let step = self.next_step;
            self.next_step += 1;
            match self.plan.steps[step as usize] {
                TweenStep::Wait(seconds) => self.duration = seconds.into(),
                TweenStep::Change(ref change) => {
                    self.duration = self.duration.max(change.seconds.into());
                    let track = self.begin_track(step, session, access)?;
                    self.add(track);
                }
                _ => return Ok(Begun::Effect(step as usize)),
            }
            if !matches!(self.plan.steps.get(self.next_step as usize), Some(TweenStep::Change(next)) if next.together)
            {
                return Ok(Begun::Timed);
            }
        }
    }

    fn add(&mut self, track: Option<Track>) {
        match self.first {
            None => self.first = track,
            Some(_) => self.others.extend(track),
        }
    }

    /// A change that cannot be made still takes its time.
    fn begin_track(
        &self,
        step: u32,
        session: &mut Session,
        access: &mut PropertyAccess,
    ) -> Faulted<Option<Track>> {
        let TweenStep::Change(change) = &self.plan.steps[step as usize] else {
            return Ok(None);
        };
        let slot = session.world.space.live_slot(change.entity);
        let Some((slot, property)) =
            slot.and_then(|slot| Some((slot, self.look_up(step, session)?)))
        else {
            return Ok(None);
        };
        let Some(from) = access.read(session, slot, &property)? else {
            let text = format!(
                "A tween eases `{}` on an entity that has none.",
                change.property
            );
            session
                .context
                .note(Level::Warning, text, Some(change.entity));
            return Ok(None);
        };
        let given = padded(change.to.iter().copied());
        let (motion, to) = match (property.number(), change.relative) {
            (Number::Rotation, true) => (Motion::Turn, given),
            (Number::Rotation, false) => (Motion::ShortestArc, given),
            (_, true) => (
                Motion::Straight,
                std::array::from_fn(|it| from[it] + given[it]),
            ),
            (_, false) => (Motion::Straight, given),
        };
        let (entity, ease, seconds) = (change.entity, change.ease, change.seconds);
        Ok(Some(Track {
            entity,
            slot,
            step,
            property,
            motion,
            ease,
            seconds,
            from,
            to,
        }))
    }

    fn look_up(&self, step: u32, session: &mut Session) -> Option<Property> {
        let TweenStep::Change(change) = &self.plan.steps[step as usize] else {
            return None;
        };
        let found = property_of(change, &session.context.catalog);
        let report = |problem| {
            let text = format!("With the new code, {problem}.");
            session.context.note(Level::Warning, text, Some(self.owner));
        };
        found.map_err(report).ok()
    }

    /// Finds the changes in progress in code that has been reloaded.
    pub(super) fn follow_new_code(&mut self, session: &mut Session) {
        for track in self
            .first
            .take()
            .into_iter()
            .chain(std::mem::take(&mut self.others))
        {
            let is_alike = |it: &Property| {
                (it.number() == Number::Rotation) == (track.motion != Motion::Straight)
            };
            let property = self.look_up(track.step, session).filter(is_alike);
            self.add(property.map(|property| Track { property, ..track }));
        }
    }

    /// All that two runs must agree on. A property's place is left out, as the editor has more types.
    pub(super) fn describe(&self) -> String {
        let ends = Vec::from_iter(
            self.first
                .iter()
                .chain(&self.others)
                .map(|it| (it.from, it.to)),
        );
        let place = (self.rounds_left, self.next_step, self.elapsed);
        format!(
            "{} on {} at {place:?} between {ends:?}",
            self.id, self.owner
        )
    }
}

impl Track {
    #[inline(always)]
    fn write(
        &self,
        elapsed: f64,
        session: &mut Session,
        access: &mut PropertyAccess,
    ) -> Faulted<()> {
        if session.world.space.entities()[self.slot as usize] != self.entity {
            return Ok(());
        }
        let has_ended = elapsed + SLACK_SECONDS >= self.seconds.into();
        let lanes = if has_ended && self.motion != Motion::Turn {
            self.to
        } else {
            let part = if has_ended {
                1.0
            } else {
                eased(self.ease, elapsed as f32 / self.seconds)
            };
            match self.motion {
                Motion::Straight => std::array::from_fn(|it| {
                    self.from[it] + (self.to[it] - self.from[it]) * f64::from(part)
                }),
                _ => self.rotation_at(part),
            }
        };
        access.write(session, self.slot, &self.property, lanes)
    }

    #[inline(never)]
    fn write_apart(
        &self,
        elapsed: f64,
        session: &mut Session,
        access: &mut PropertyAccess,
    ) -> Faulted<()> {
        self.write(elapsed, session, access)
    }

    fn rotation_at(&self, part: f32) -> Lanes {
        let from = as_rotation(self.from);
        let rotation = match self.motion {
            Motion::Turn => from * Quat::from_scaled_axis(as_vector(self.to) * part),
            _ => from.slerp(as_rotation(self.to), part),
        };
        rotation.normalize().to_array().map(f64::from)
    }
}
