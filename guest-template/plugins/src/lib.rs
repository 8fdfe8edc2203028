//! The game's behaviour. Save this file, and the editor swaps the new code in.

use tenon_kit::prelude::*;

/// Turns its entity around the vertical axis.
#[derive(ComponentPlugin)]
struct Spinner {
    /// Degrees per second.
    #[attribute(default = 90.0, range = -360.0..=360.0, was = "rate")]
    speed: f32,
    turned: f32, // Unmarked: runtime state. Not shown or saved, but it survives a reload.
}

impl ScenePlugin for Spinner {
    fn on_update(&mut self, cx: &mut Context, dt: f32) {
        self.turned += self.speed * dt;
        cx.transform_mut().rotation = Quat::from_rotation_y(self.turned.to_radians());
    }
}

#[actions]
impl Spinner {
    fn reverse(&mut self, _cx: &mut Context) {
        self.speed = -self.speed;
    }
}

#[cfg(test)]
mod tests {
    use tenon_test::TestWorld;

    use super::*;

    #[test]
    fn it_turns_a_quarter_in_a_second() {
        let mut world = TestWorld::new();
        let cube = world.spawn("Cube", Spinner::default());
        world.step(60);
        assert!((world.get::<Spinner>(cube).turned - 90.0).abs() < 0.01);
        assert!(
            world
                .transform(cube)
                .forward()
                .abs_diff_eq(Vec3::NEG_X, 0.01)
        );
    }
}
