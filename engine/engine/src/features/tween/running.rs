//! One tween's way through its steps.

use std::sync::Arc;

use tenon_schema::glam::{Quat, Vec3};
use tenon_schema::{Ease, Entity, Level, Slot, TweenChange, TweenStep};

use super::ease::eased;
use super::plan::{CheckedPlan, property_of};
use super::property::{Lanes, Number, Property, PropertyAccess, as_rotation, as_vector, padded};
use crate::Session;
use crate::session::Faulted;

/// A step that is this close to its end has ended, so that 30 frames of 1/60 s make half a second.
const SLACK_SECONDS: f64 = 1e-6;

/// What every frame looks at. It fits in one line of the processor's cache.
#[derive(Clone)]
pub(super) struct RunningTween {
    pub(super) owner: Entity,
    pub(super) owner_slot: Slot,
    pub(super) is_over: bool,
    pub(super) real_time: bool,
    /// Seconds since the current steps began, and how many they take.
    elapsed: f64,
    duration: f32,
    glide: Option<Glide>,
    /// Shared with checkpoints until the next step begins.
    progress: Arc<Progress>,
}

#[derive(Clone)]
struct Progress {
    id: u64,
    plan: Arc<CheckedPlan>,
    /// After this one; `None` is for ever.
    rounds_left: Option<u32>,
    next_step: u32,
    tracks: Vec<Track>,
}

/// A short form of the commonest tracks: the only one, of a value of the owner's.
#[derive(Clone, Copy)]
enum Glide {
    /// Its translation or scale.
    Transform {
        from: Vec3,
        by: Vec3,
        ease: Ease,
        is_scale: bool,
    },
    /// A plugin's `f32`.
    Attribute {
        from: f32,
        by: f32,
        ease: Ease,
        column: (u32, u32),
    },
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
        let progress = Progress {
            id,
            plan: Arc::new(plan),
            rounds_left: rounds.map(|it| it.saturating_sub(1)),
            next_step: 0,
            tracks: Vec::new(),
        };
        Self {
            owner: owner.0,
            owner_slot: owner.1,
            is_over: rounds == Some(0),
            real_time,
            elapsed: 0.0,
            duration: 0.0,
            glide: None,
            progress: Arc::new(progress),
        }
    }

    pub(super) fn id(&self) -> u64 {
        self.progress.id
    }

    pub(super) fn plan(&self) -> &Arc<CheckedPlan> {
        &self.progress.plan
    }

    /// Lets time pass for the current steps. Returns whether they have ended.
    #[inline(always)]
    pub(super) fn advance(
        &mut self,
        dt: f32,
        session: &mut Session,
        access: &mut PropertyAccess,
    ) -> Faulted<bool> {
        let before = self.elapsed;
        self.elapsed += f64::from(dt);
        let has_ended = self.elapsed + SLACK_SECONDS >= self.duration.into();
        let part = |ease| eased(ease, self.elapsed as f32 / self.duration);
        match self.glide {
            Some(Glide::Transform {
                from,
                by,
                ease,
                is_scale,
            }) if !has_ended => {
                let value = from + by * part(ease);
                let transform = session.world.space.transform_mut(self.owner_slot);
                match is_scale {
                    true => transform.scale = value,
                    false => transform.translation = value,
                }
            }
            Some(Glide::Attribute {
                from,
                by,
                ease,
                column,
            }) if !has_ended => {
                let bytes = (from + by * part(ease)).to_le_bytes();
                access
                    .pending_for(column, self.owner)
                    .extend_from_slice(&bytes);
            }
            _ => self.write_tracks((dt > 0.0).then_some(before), session, access)?,
        }
        Ok(has_ended)
    }

    /// One that had ended by the time `before` leaves its value alone, while longer ones go on.
    #[inline(never)]
    fn write_tracks(
        &self,
        before: Option<f64>,
        session: &mut Session,
        access: &mut PropertyAccess,
    ) -> Faulted<()> {
        for track in &self.progress.tracks {
            if before.is_none_or(|before| before + SLACK_SECONDS < track.seconds.into()) {
                track.write(self.elapsed, session, access)?;
            }
        }
        Ok(())
    }

    /// After the current steps have ended. The next get the time that is left over.
    pub(super) fn begin_next(
        &mut self,
        session: &mut Session,
        access: &mut PropertyAccess,
    ) -> Faulted<Begun> {
        self.elapsed = (self.elapsed - f64::from(std::mem::take(&mut self.duration))).max(0.0);
        self.glide = None;
        let progress = Arc::make_mut(&mut self.progress);
        progress.tracks.clear();
        if progress.next_step as usize == progress.plan.steps.len() {
            if progress.rounds_left == Some(0) {
                self.is_over = true;
                return Ok(Begun::Timed);
            }
            (progress.next_step, progress.rounds_left) = (0, progress.rounds_left.map(|it| it - 1));
        }
        loop {
            let step = progress.next_step;
            progress.next_step += 1;
            match &progress.plan.steps[step as usize] {
                TweenStep::Wait(seconds) => self.duration = *seconds,
                TweenStep::Change(change) => {
                    self.duration = self.duration.max(change.seconds);
                    let fixed = progress
                        .plan
                        .property(step as usize, &session.context.catalog);
                    let track = Track::begin(change, step, fixed, session, access)?;
                    progress.tracks.extend(track);
                }
                _ => return Ok(Begun::Effect(step as usize)),
            }
            let next = progress.plan.steps.get(progress.next_step as usize);
            if !matches!(next, Some(TweenStep::Change(next)) if next.together) {
                break;
            }
        }
        self.glide = self.short_form();
        Ok(Begun::Timed)
    }

    fn short_form(&self) -> Option<Glide> {
        let [track] = &self.progress.tracks[..] else {
            return None;
        };
        let (from, ease) = (as_vector(track.from), track.ease);
        let by = as_vector(track.to) - from;
        match track.property {
            _ if (track.entity, track.seconds) != (self.owner, self.duration) => None,
            // The ends may be too far apart for an `f32`.
            _ if !by.is_finite() => None,
            Property::Transform { first, count: 3 } => Some(Glide::Transform {
                from,
                by,
                ease,
                is_scale: first > 0,
            }),
            Property::Attribute {
                position,
                field,
                number: Number::F32,
            } => Some(Glide::Attribute {
                from: from.x,
                by: by.x,
                ease,
                column: (position, field),
            }),
            _ => None,
        }
    }

    /// Finds the changes in progress in code that has been reloaded.
    pub(super) fn follow_new_code(&mut self, session: &mut Session) {
        let Progress { plan, tracks, .. } = Arc::make_mut(&mut self.progress);
        tracks.retain_mut(|track| {
            let TweenStep::Change(change) = &plan.steps[track.step as usize] else {
                unreachable!("a track is of a change");
            };
            let is_alike = |it: &Property| {
                (it.number() == Number::Rotation) == (track.motion != Motion::Straight)
            };
            let property = look_up(change, session).filter(is_alike);
            property.map(|property| track.property = property).is_some()
        });
        self.glide = self.short_form();
    }

    /// All that two runs must agree on. A property's place is left out, as the editor has more types.
    pub(super) fn describe(&self) -> String {
        let Progress {
            id,
            rounds_left,
            next_step,
            tracks,
            ..
        } = &*self.progress;
        let ends = Vec::from_iter(tracks.iter().map(|it| (it.from, it.to)));
        let place = (rounds_left, next_step, self.elapsed);
        format!("{id} on {} at {place:?} between {ends:?}", self.owner)
    }
}

/// The code may have changed since the tween was checked.
fn look_up(change: &TweenChange, session: &mut Session) -> Option<Property> {
    let found = property_of(change, &session.context.catalog);
    let report = |problem| {
        let text = format!("With the new code, {problem}.");
        (session.context).note(Level::Warning, text, Some(change.entity));
    };
    found.map_err(report).ok()
}

impl Track {
    /// A change that cannot be made still takes its time.
    fn begin(
        change: &TweenChange,
        step: u32,
        fixed: Option<Property>,
        session: &mut Session,
        access: &mut PropertyAccess,
    ) -> Faulted<Option<Self>> {
        let slot = session.world.space.live_slot(change.entity);
        let Some((slot, property)) =
            slot.and_then(|slot| Some((slot, fixed.or_else(|| look_up(change, session))?)))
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
        Ok(Some(Self {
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

    fn rotation_at(&self, part: f32) -> Lanes {
        let from = as_rotation(self.from);
        let rotation = match self.motion {
            Motion::Turn => from * Quat::from_scaled_axis(as_vector(self.to) * part),
            _ => from.slerp(as_rotation(self.to), part),
        };
        rotation.normalize().to_array().map(f64::from)
    }
}
