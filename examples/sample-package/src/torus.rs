//! A kind of entity with a generated mesh.

use std::f32::consts::TAU;

use tenon_kit::prelude::*;

/// A ring around the vertical axis.
#[derive(EntityPlugin)]
#[plugin(shelf = Primitives)]
pub struct Torus {
    /// From the centre to the middle of the tube.
    #[attribute(default = 0.5, range = 0.01..=100.0, unit = "m")]
    pub radius: f32,
    /// Half the thickness of the tube.
    #[attribute(default = 0.15, range = 0.01..=10.0, unit = "m")]
    pub tube_radius: f32,
    /// Quads around the ring.
    #[attribute(default = 48, range = 3..=256, group = "Detail")]
    pub segments: u32,
    /// Quads around the tube.
    #[attribute(default = 20, range = 3..=64, group = "Detail")]
    pub sides: u32,
}

impl ScenePlugin for Torus {
    fn on_create(&mut self, cx: &mut Context) {
        cx.set_builtin(cx.entity(), Material::from(Color::hex(0xf2b134)));
    }

    fn geometry(&self) -> Option<Geometry> {
        Some(Geometry::surface(self.segments, self.sides, |u, v| {
            let outward = Quat::from_rotation_y(u * TAU) * Vec3::Z;
            let (sin, cos) = (v * TAU).sin_cos();
            let normal = outward * cos + Vec3::Y * sin;
            (outward * self.radius + normal * self.tube_radius, normal)
        }))
    }
}
