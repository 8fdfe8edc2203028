//! A package of Tenon plugins. A project that depends on it gets its components, kinds and menus.

use tenon_kit::prelude::*;

/// Moves its entity at a steady velocity.
#[derive(ComponentPlugin)]
pub struct Drifter {
    /// Metres per second.
    #[attribute(default = Vec3::X)]
    pub velocity: Vec3,
}

impl ScenePlugin for Drifter {
    fn on_update(&mut self, cx: &mut Context, dt: f32) {
        cx.transform_mut().translation += self.velocity * dt;
    }
}

#[cfg(test)]
mod tests {
    use tenon_test::TestWorld;

    use super::*;

    #[test]
    fn it_drifts_at_its_velocity() {
        let mut world = TestWorld::new();
        let raft = world.spawn("Raft", Drifter { velocity: Vec3::Z });
        world.step(120);
        assert!(world.position(raft).abs_diff_eq(Vec3::Z * 2.0, 0.001));
    }
}
