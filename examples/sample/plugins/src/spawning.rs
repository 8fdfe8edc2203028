//! Two kinds of entity with no mesh: one that only the editor draws, and one that nothing draws.

use std::f32::consts::TAU;

use tenon_kit::prelude::*;

use crate::bobber::Bobber;

/// A disc on which Game Rules puts pickups.
#[derive(EntityPlugin)]
pub struct SpawnPoint {
    /// How far from the flag a pickup can appear.
    #[attribute(default = 1.0, range = 0.0..=50.0, unit = "m")]
    pub radius: f32,
    /// The colour of the flag and the circle.
    #[attribute(default = Color::hex(0xffa62b))]
    pub tint: Color,
}

impl ScenePlugin for SpawnPoint {
    fn markers(&self, markers: &mut Markers) {
        markers.icon(Icon::Flag, self.tint);
        markers.circle(Vec3::ZERO, Vec3::Y, self.radius, self.tint);
    }
}

/// Fills every Spawn Point with pickups when the game starts.
#[derive(EntityPlugin)]
struct GameRules {
    /// What to spawn.
    #[attribute(default = PrefabRef::new("assets/gem.prefab.json"))]
    pickup: PrefabRef,
    /// How many each point gets.
    #[attribute(default = 3, range = 0..=100)]
    per_point: u32,
}

impl ScenePlugin for GameRules {
    fn on_start(&mut self, cx: &mut Context) {
        self.spawn_wave(cx);
    }
}

#[actions]
impl GameRules {
    /// Puts more pickups on every Spawn Point.
    fn spawn_wave(&mut self, cx: &mut Context) {
        for point in cx.all::<SpawnPoint>() {
            for _ in 0..self.per_point {
                let pickup = match cx.instantiate(&self.pickup) {
                    Ok(pickup) => pickup,
                    Err(error) => return tracing::warn!("cannot spawn a pickup: {error}"),
                };
                // The square root spreads them evenly over the disc.
                let reach = point.radius * cx.random().sqrt();
                let offset = Quat::from_rotation_y(cx.random() * TAU) * Vec3::X * reach;
                cx.set_position(pickup, cx.world_matrix_of(&point).transform_point3(offset));
                cx.add::<Bobber>(pickup).period = cx.random_range(1.5..2.5);
            }
        }
    }
}
