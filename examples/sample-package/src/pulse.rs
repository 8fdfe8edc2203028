//! State that the package's components share with its menu.

use std::f64::consts::TAU;

use tenon_kit::prelude::*;

const SLOW: f64 = 0.5;
const FAST: f64 = 2.0;

/// One beat for everything that pulses.
#[derive(Resource)]
pub struct PulseClock {
    #[state(default = SLOW)]
    beats_per_second: f64,
    beats: f64,
    /// The game's time when `beats` was last brought up to date.
    counted_to: f64,
}

impl PulseClock {
    /// The pulse at the game's `time`: 0 at rest, and 1 at the height of a beat.
    pub fn level(&mut self, time: f64) -> f32 {
        self.count_to(time);
        (0.5 - 0.5 * (self.beats * TAU).cos()) as f32
    }

    fn count_to(&mut self, time: f64) {
        self.beats += (time - self.counted_to) * self.beats_per_second;
        self.counted_to = time;
    }
}

/// The pulse's items in the Debug menu. The game leaves them out.
#[derive(EditorMenuPlugin)]
struct PulseMenu;

#[actions]
impl PulseMenu {
    /// Beats four times as often.
    #[menu(Debug, "Pulse/Fast Pulse")]
    fn fast_pulse(&mut self, cx: &mut Context, on: bool) {
        let mut clock = cx.resource_mut::<PulseClock>();
        clock.count_to(cx.time_f64());
        clock.beats_per_second = if on { FAST } else { SLOW };
    }

    /// Starts the beat again, from rest.
    #[menu(Debug, "Pulse/Reset Pulse Clock")]
    fn reset_pulse_clock(&mut self, cx: &mut Context) {
        let mut clock = cx.resource_mut::<PulseClock>();
        clock.count_to(cx.time_f64());
        clock.beats = 0.0;
    }
}
