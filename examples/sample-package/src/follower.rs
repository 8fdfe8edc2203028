//! A component that uses another entity's type, and a resource.

use tenon_kit::prelude::*;

use crate::{PulseClock, SplinePath};

/// Travels to and fro along a Spline Path, and swells with the pulse.
#[derive(ComponentPlugin)]
pub struct PathFollower {
    /// The Spline Path to follow.
    #[attribute]
    pub path: EntityRef,
    /// The time from one end to the other.
    #[attribute(default = 4.0, range = 0.1..=600.0, unit = "s")]
    pub duration: f32,
    /// Where it sets out, from 0 at the start to 1 at the end.
    #[attribute(range = 0.0..=1.0)]
    pub offset: f32,
    /// How much it grows at the height of the pulse.
    #[attribute(default = 0.3, range = 0.0..=2.0)]
    pub swell: f32,
    /// Lengths of the path so far.
    travelled: f32,
    rest_scale: Vec3,
}

impl ScenePlugin for PathFollower {
    fn on_start(&mut self, cx: &mut Context) {
        self.rest_scale = cx.transform().scale;
    }

    fn on_update(&mut self, cx: &mut Context, dt: f32) {
        let pulse = cx.resource_mut::<PulseClock>().level(cx.time_f64());
        cx.transform_mut().scale = self.rest_scale * (1.0 + self.swell * pulse);

        let Some(spline) = cx.get::<SplinePath>(self.path) else {
            return;
        };
        self.travelled = (self.travelled + dt / self.duration) % 2.0;
        let along = 1.0 - ((self.offset + self.travelled) % 2.0 - 1.0).abs();
        let world_from_path = cx.world_matrix_of(self.path);
        cx.set_position(
            cx.entity(),
            world_from_path.transform_point3(spline.point(along)),
        );
    }
}

#[actions]
impl PathFollower {
    /// Goes back to where it set out.
    fn restart(&mut self, _cx: &mut Context) {
        self.travelled = 0.0;
    }
}
