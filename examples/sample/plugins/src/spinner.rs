//! The smallest useful component, with an action.

use tenon_kit::prelude::*;

/// Turns its entity around the vertical axis.
#[derive(ComponentPlugin)]
struct Spinner {
    /// Degrees per second.
    #[attribute(default = 90.0, range = -360.0..=360.0, unit = "°/s")]
    speed: f32,
}

impl ScenePlugin for Spinner {
    fn on_update(&mut self, cx: &mut Context, dt: f32) {
        let turn = Quat::from_rotation_y(self.speed.to_radians() * dt);
        let rotation = &mut cx.transform_mut().rotation;
        *rotation = (turn * *rotation).normalize();
    }
}

#[actions]
impl Spinner {
    /// Turns the other way.
    fn reverse(&mut self, _cx: &mut Context) {
        self.speed = -self.speed;
    }
}
