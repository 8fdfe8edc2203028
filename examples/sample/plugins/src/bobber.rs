//! A component with runtime state.

use std::f32::consts::TAU;

use tenon_kit::prelude::*;

/// Floats its entity up from where it stands, and down again.
#[derive(ComponentPlugin)]
pub struct Bobber {
    /// How far it rises.
    #[attribute(default = 0.4, range = 0.0..=10.0, unit = "m")]
    pub height: f32,
    /// The time for one rise and fall.
    #[attribute(default = 2.0, range = 0.1..=60.0, unit = "s")]
    pub period: f32,
    // Unmarked fields are not shown or saved, but they survive a reload.
    cycle: f32,
    lift: f32,
}

impl ScenePlugin for Bobber {
    fn on_update(&mut self, cx: &mut Context, dt: f32) {
        self.cycle = (self.cycle + dt / self.period).fract();
        let lift = self.height * (0.5 - 0.5 * (self.cycle * TAU).cos());
        // Adding the difference lets other components move the entity too.
        cx.transform_mut().translation.y += lift - self.lift;
        self.lift = lift;
    }
}
