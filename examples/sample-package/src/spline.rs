//! A kind of entity with a generated mesh and handles.

use std::f32::consts::TAU;

use tenon_kit::prelude::*;

const SEGMENTS: u32 = 64;
const SIDES: u32 = 12;

/// A tube along a cubic Bézier curve. Drag its four handles to shape it.
#[derive(EntityPlugin)]
pub struct SplinePath {
    /// Where the curve begins.
    #[attribute(default = vec3(-2.0, 0.0, 0.0))]
    pub start: Vec3,
    /// The curve leaves its start towards this.
    #[attribute(default = vec3(-1.0, 1.5, 0.0))]
    pub start_control: Vec3,
    /// The curve comes to its end from this.
    #[attribute(default = vec3(1.0, 1.5, 0.0))]
    pub end_control: Vec3,
    /// Where the curve ends.
    #[attribute(default = vec3(2.0, 0.0, 0.0))]
    pub end: Vec3,
    /// Half the thickness of the tube.
    #[attribute(default = 0.06, range = 0.005..=2.0, unit = "m")]
    pub radius: f32,
}

impl SplinePath {
    /// The point at `t`, from 0 to 1, in the entity's own space.
    pub fn point(&self, t: f32) -> Vec3 {
        let (from, to) = self.tangent(t);
        from.lerp(to, t)
    }

    /// The direction of travel at `t`, of length one.
    pub fn direction(&self, t: f32) -> Vec3 {
        let (from, to) = self.tangent(t);
        (to - from).normalize_or((self.end - self.start).normalize_or(Vec3::X))
    }

    /// The last line of de Casteljau's construction, which touches the curve at `t`.
    fn tangent(&self, t: f32) -> (Vec3, Vec3) {
        let first = self.start.lerp(self.start_control, t);
        let middle = self.start_control.lerp(self.end_control, t);
        let last = self.end_control.lerp(self.end, t);
        (first.lerp(middle, t), middle.lerp(last, t))
    }
}

impl ScenePlugin for SplinePath {
    fn on_create(&mut self, cx: &mut Context) {
        cx.set_builtin(cx.entity(), Material::from(Color::hex(0x3aa6b9)));
    }

    fn geometry(&self) -> Option<Geometry> {
        // Each ring is turned as little as possible from the one before, so the tube never twists.
        let mut ring = Quat::IDENTITY;
        Some(Geometry::surface(SIDES, SEGMENTS, |around, along| {
            if around == 0.0 {
                let turn = Quat::from_rotation_arc(ring * Vec3::Y, self.direction(along));
                ring = (turn * ring).normalize();
            }
            let normal = ring * Quat::from_rotation_y(around * TAU) * Vec3::Z;
            (self.point(along) + normal * self.radius, normal)
        }))
    }

    fn markers(&self, markers: &mut Markers) {
        let (end, control) = (Color::hex(0xffd23f), Color::hex(0xff6b9d));
        let polygon = [self.start, self.start_control, self.end_control, self.end];
        markers.polyline(polygon, Color::hex(0xf4f4f4));
        markers.handle("start", end);
        markers.handle("start_control", control);
        markers.handle("end_control", control);
        markers.handle("end", end);
    }
}
