//! The spline that enemies follow.

use tenon_kit::prelude::*;

/// The distance between two points of a [`Route`].
const STRIDE: f32 = 0.2;

/// A smooth road through some points. Drag their handles to shape it.
#[derive(EntityPlugin)]
pub struct Road {
    /// From the portal to the castle.
    #[attribute(default = vec![vec3(-4.0, 0.0, 0.0), vec3(4.0, 0.0, 0.0)])]
    points: Vec<Vec3>,
    /// From edge to edge.
    #[attribute(default = 1.7, range = 0.2..=10.0, unit = "m")]
    width: f32,
}

impl Road {
    /// Points along the Catmull-Rom spline, one stride apart.
    fn strides(&self) -> Vec<Vec3> {
        let mut strides: Vec<Vec3> = self.points.first().copied().into_iter().collect();
        for span in 1..self.points.len() {
            let near = [span.saturating_sub(2), span - 1, span, span + 1];
            let [a, b, c, d] = near.map(|index| self.points[index.min(self.points.len() - 1)]);
            let (linear, square) = (c - a, a * 2.0 - b * 5.0 + c * 4.0 - d);
            let cubic = (b - c) * 3.0 + d - a;
            for step in 1..=64 {
                let t = step as f32 / 64.0;
                let point = b + (linear + (square + cubic * t) * t) * t * 0.5;
                while let Some(&last) = strides.last().filter(|last| last.distance(point) > STRIDE)
                {
                    strides.push(last.move_towards(point, STRIDE));
                }
            }
        }
        strides
    }
}

impl ScenePlugin for Road {
    fn on_attach(&mut self, cx: &mut Context) {
        let world_from_road = cx.world_matrix_of(cx.entity());
        let points = self.strides().into_iter();
        *cx.resource_mut::<Route>() = Route {
            points: points
                .map(|point| world_from_road.transform_point3(point))
                .collect(),
            width: self.width,
        };
    }

    fn on_editor_changed(&mut self, cx: &mut Context, _field: &str) {
        self.on_attach(cx);
    }

    fn geometry(&self) -> Option<Geometry> {
        let route = Route {
            points: self.strides(),
            width: self.width,
        };
        let rows = route.points.len().checked_sub(1).filter(|&rows| rows > 0)?;
        Some(Geometry::surface(4, rows as u32, |across, along| {
            let (middle, ahead) = route.at(along * route.length());
            let side = across * 2.0 - 1.0;
            // A slight camber lets the edges sink into the grass.
            let rise = Vec3::Y * (0.07 - 0.07 * side.powi(4));
            (
                middle + ahead.cross(Vec3::Y) * side * self.width * 0.5 + rise,
                Vec3::Y,
            )
        }))
    }

    fn markers(&self, markers: &mut Markers) {
        for index in 0..self.points.len() {
            markers.handle(format!("points[{index}]"), Color::hex(0xffd23f));
        }
    }
}

/// The scene's road in world space, measured out for quick use.
#[derive(Resource)]
pub struct Route {
    points: Vec<Vec3>,
    /// From edge to edge.
    pub width: f32,
}

impl Route {
    /// In metres.
    #[inline]
    pub fn length(&self) -> f32 {
        self.points.len().saturating_sub(1) as f32 * STRIDE
    }

    /// The middle of the road after so many metres, and its direction there.
    #[inline]
    pub fn at(&self, distance: f32) -> (Vec3, Vec3) {
        let strides = distance / STRIDE;
        let index = (strides as usize).min(self.points.len().saturating_sub(2));
        let Some(&[from, to]) = self.points.get(index..index + 2) else {
            return (Vec3::ZERO, Vec3::X);
        };
        (from.lerp(to, strides - index as f32), (to - from) / STRIDE)
    }

    /// Whether a disc would touch the road.
    pub fn touches(&self, center: Vec3, radius: f32) -> bool {
        let reach = radius + self.width * 0.5;
        self.points
            .iter()
            .any(|point| point.distance(center) < reach)
    }
}
