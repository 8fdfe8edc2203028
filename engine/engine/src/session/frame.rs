//! The frame loop.

use tenon_schema::{Clock, Entity, Fault, FaultCause, Pass, Sound, Status};

use super::{Faulted, Session};
use crate::features::{Feature, Features};
use crate::player::UpdateKind;
use crate::{FaultReport, Player};

/// The seconds of one fixed update, and of one frame where time is stepped.
pub const FIXED_DT: f32 = 1.0 / 60.0;

/// A longer frame slows the game down, instead of making it jump.
const MAX_DT: f32 = 0.1;

/// Once a frame's fixed steps have done this much work, it takes no more, and the game slows
/// down. At a high time scale, hundreds can be due.
const MAX_FIXED_WORK: usize = 500_000;

/// A fault that the engine has found in `what`, and that no guest has trapped on.
pub(crate) fn engine_fault(
    what: &str,
    entity: Option<(Entity, String)>,
    message: impl std::fmt::Display,
) -> Box<FaultReport> {
    Box::new(FaultReport {
        type_name: Some(what.into()),
        entity,
        hook: None,
        fault: Fault::new(FaultCause::Crash, message),
    })
}

fn clamp_dt(dt: f32) -> f32 {
    if dt > 0.0 { dt.min(MAX_DT) } else { 0.0 }
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct PlayTime {
    pub(super) frame: u64,
    elapsed: f64,
    fixed_steps: u64,
}

impl Session {
    /// How many frames have finished.
    pub fn frames(&self) -> u64 {
        self.time.frame
    }

    /// Seconds of play so far.
    pub fn elapsed(&self) -> f64 {
        self.time.elapsed
    }

    /// How the game runs, and whether it wants to end.
    pub fn status(&self) -> Status {
        self.context.status
    }

    /// Where input goes.
    pub fn player(&self) -> &Player {
        &self.context.settings.player
    }

    /// The sounds that hooks have played since the last call.
    /// Each comes with its bus.
    pub fn take_sounds(&mut self) -> Vec<(Sound, String)> {
        std::mem::take(&mut self.context.sounds)
    }

    /// Plays one frame of `dt` real seconds, or the next frame of a replay: input, the fixed updates
    /// that are due, the update, then any change of scene. Built-in features run around each update.
    pub fn frame(&mut self, dt: f32) -> Faulted<()> {
        self.frame_with(dt, &mut |_| Ok(()))
    }

    /// Like [`Session::frame`]. If the scene changes, `on_scene_loaded` runs before its first hooks.
    pub fn frame_with(
        &mut self,
        dt: f32,
        on_scene_loaded: &mut dyn FnMut(&mut Self) -> Faulted<()>,
    ) -> Faulted<()> {
        let frame = self.time.frame;
        let (real_dt, input) = self.player().begin_frame(frame, clamp_dt(dt));
        self.context.status.real_dt = clamp_dt(real_dt);
        let mut dt = self.context.status.real_dt * self.context.status.time_scale;
        let mut elapsed = self.time.elapsed + f64::from(dt);
        self.context.drawn.clear();
        Features::sync_with_world(self);
        Features::begin_frame(self, &input);
        let end_of_step = |steps: u64| steps as f64 * f64::from(FIXED_DT);
        let mut fixed_work = 0;
        // Sums of an `f32` are exact in an `f64`, so frames of `FIXED_DT` have one step each.
        while end_of_step(self.time.fixed_steps + 1) <= elapsed {
            if fixed_work >= MAX_FIXED_WORK {
                elapsed = end_of_step(self.time.fixed_steps);
                dt = (elapsed - self.time.elapsed) as f32;
                break;
            }
            self.time.fixed_steps += 1;
            let elapsed = end_of_step(self.time.fixed_steps);
            Features::before_fixed_update(self);
            let dt = FIXED_DT;
            self.update(UpdateKind::Fixed, Clock { dt, elapsed, frame })?;
            fixed_work += Features::after_fixed_update(self)?;
        }
        if self.context.status.time_scale == 0.0 {
            // What was pressed in a pause must not happen once it is over.
            self.player().inner().controls.seen_by(UpdateKind::Fixed);
        }
        let since_step = elapsed - end_of_step(self.time.fixed_steps);
        Features::before_update(self, dt, (since_step / f64::from(FIXED_DT)) as f32)?;
        let events = self.update(UpdateKind::Frame, Clock { dt, elapsed, frame })?;
        Features::after_update(self, dt, &events)?;
        self.time = PlayTime {
            frame: frame + 1,
            elapsed,
            ..self.time
        };
        if let Some(next) = self.context.next_scene.take() {
            self.end()?;
            for root in self.world.children(None).collect::<Vec<_>>() {
                self.world.remove(root);
            }
            self.world.store.features.end_scene();
            self.load_next_scene(next)?;
            on_scene_loaded(self)?;
            self.settle()?;
        }
        Features::sync_with_world(self);
        self.check_memory_budget()
    }

    fn update(&mut self, update_kind: UpdateKind, clock: Clock) -> Faulted<Vec<usize>> {
        let pass = match update_kind {
            UpdateKind::Fixed => Pass::FixedUpdate,
            UpdateKind::Frame => Pass::Update,
        };
        self.check_memory_budget()?;
        self.context.update_kind = Some(update_kind);
        let events = self.pass(pass, clock);
        self.context.update_kind = None;
        self.context.signals.clear();
        self.player().inner().controls.seen_by(update_kind);
        events
    }

    /// Stops and detaches every instance. The entities stay.
    pub fn end(&mut self) -> Faulted<()> {
        for guest in &mut self.guests {
            guest.bound.retain(|it| it.entity == Entity::NONE);
        }
        self.pass(Pass::End, self.clock()).map(drop)
    }

    /// Tells the instances that new code has taken them over.
    pub fn reloaded(&mut self) -> Faulted<()> {
        self.pass(Pass::Reload, self.clock()).map(drop)
    }

    fn clock(&self) -> Clock {
        Clock {
            dt: 0.0,
            elapsed: self.time.elapsed,
            frame: self.time.frame,
        }
    }

    /// Returns the type of each event that was delivered.
    fn pass(&mut self, pass: Pass, clock: Clock) -> Faulted<Vec<usize>> {
        let mut events = Vec::new();
        for guest_index in 0..self.guests.len() {
            let delivered =
                self.with_guest(guest_index, |guest, scene| guest.run(scene, pass, clock))?;
            events.extend(self.guests[guest_index].positions_of(delivered));
            self.settle_if_due()?;
        }
        Ok(events)
    }
}
