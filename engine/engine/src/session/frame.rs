//! The frame loop.

use tenon_schema::{Clock, Pass};

use super::{Faulted, Session};

/// The seconds of one fixed update, and of one frame where time is stepped.
pub const FIXED_DT: f32 = 1.0 / 60.0;

/// A longer frame slows the game down, instead of making it jump.
const MAX_DT: f32 = 0.1;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Time {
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

    /// Plays one frame: the fixed updates that are due, the update, scripts, then any change of scene.
    pub fn frame(&mut self, dt: f32) -> Faulted<()> {
        let dt = dt.clamp(0.0, MAX_DT);
        let (frame, elapsed) = (self.time.frame, self.time.elapsed + f64::from(dt));
        self.shared.drawn.clear();
        // Sums of an `f32` are exact in an `f64`, so frames of `FIXED_DT` have one step each.
        while (self.time.fixed_steps + 1) as f64 * f64::from(FIXED_DT) <= elapsed {
            self.time.fixed_steps += 1;
            let elapsed = self.time.fixed_steps as f64 * f64::from(FIXED_DT);
            self.pass(
                Pass::FixedUpdate,
                Clock {
                    dt: FIXED_DT,
                    elapsed,
                    frame,
                },
            )?;
        }
        let events = self.pass(Pass::Update, Clock { dt, elapsed, frame })?;
        self.run_scripts(dt, &events)?;
        self.time = Time {
            frame: frame + 1,
            elapsed,
            ..self.time
        };
        if let Some(next) = self.shared.next_scene.take() {
            self.end()?;
            for root in self.world.children(None).collect::<Vec<_>>() {
                self.world.remove(root);
            }
            self.load(&next)?;
            self.settle()?;
        }
        Ok(())
    }

    /// Stops and detaches every instance. The entities stay.
    pub fn end(&mut self) -> Faulted<()> {
        self.seats.iter_mut().for_each(|seat| {
            seat.bound
                .retain(|instance| instance.entity.some().is_none())
        });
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
        for seat in 0..self.seats.len() {
            let delivered = self.with_guest(seat, |guest, scene| guest.run(scene, pass, clock))?;
            events.extend(
                delivered
                    .into_iter()
                    .filter_map(|index| self.seats[seat].position(index)),
            );
            self.tidy()?;
        }
        Ok(events)
    }
}
