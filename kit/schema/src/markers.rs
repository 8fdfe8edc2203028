//! What the editor draws over the scene for a plugin.

use glam::Vec3;

use crate::Color;

/// One thing that the editor draws over the scene.
#[derive(Clone, Debug, PartialEq)]
pub struct Marker {
    /// What it is.
    pub shape: MarkerShape,
    /// Its tint.
    pub color: Color,
}

/// What a [`Marker`] is.
#[derive(Clone, Debug, PartialEq)]
pub enum MarkerShape {
    /// A symbol at the entity's origin. An entity with a mesh shows none.
    Icon(Icon),
    /// A dot.
    Point(Vec3),
    /// Lines from each point to the next.
    Polyline(Vec<Vec3>),
    /// Text at a point.
    Text((Vec3, String)),
    /// A dot that drags the `Vec3` attribute at this path, such as `tip` or `points[2]`.
    Handle(String),
}

/// A symbol for an entity that has no mesh.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "each is named after its picture")]
pub enum Icon {
    Flag,
    Pin,
    Star,
    Gear,
    Target,
    Bolt,
    Speaker,
    Person,
}

/// Collects an instance's editor representation, in its entity's own space.
///
/// ```
/// # use tenon_schema::{glam::*, *};
/// let mut markers = Markers::default();
/// markers.circle(Vec3::ZERO, Vec3::Y, 2.0, Color::GREEN);
/// markers.handle("tip", Color::YELLOW);
/// ```
#[derive(Clone, Debug, Default)]
pub struct Markers(pub Vec<Marker>);

impl Markers {
    /// Adds a tinted symbol at the origin.
    pub fn icon(&mut self, icon: Icon, color: Color) {
        self.add(MarkerShape::Icon(icon), color);
    }

    /// Adds a dot.
    pub fn point(&mut self, position: Vec3, color: Color) {
        self.add(MarkerShape::Point(position), color);
    }

    /// Adds lines from each point to the next.
    pub fn polyline(&mut self, points: impl IntoIterator<Item = Vec3>, color: Color) {
        self.add(MarkerShape::Polyline(points.into_iter().collect()), color);
    }

    /// Adds a circle that faces along `normal`.
    pub fn circle(&mut self, center: Vec3, normal: Vec3, radius: f32, color: Color) {
        const SEGMENTS: u8 = 48;
        let (x, y) = normal.normalize_or(Vec3::Y).any_orthonormal_pair();
        let points = (0..=SEGMENTS).map(|step| {
            let (sin, cos) =
                (f32::from(step) / f32::from(SEGMENTS) * std::f32::consts::TAU).sin_cos();
            center + (x * cos + y * sin) * radius
        });
        self.polyline(points, color);
    }

    /// Adds a sphere, as three circles.
    pub fn sphere(&mut self, center: Vec3, radius: f32, color: Color) {
        Vec3::AXES
            .into_iter()
            .for_each(|axis| self.circle(center, axis, radius, color));
    }

    /// Adds the edges of a box.
    pub fn cuboid(&mut self, center: Vec3, size: Vec3, color: Color) {
        let corner = |(x, z): (f32, f32), y: f32| center + Vec3::new(x, y, z) * size;
        let ring = [
            (-0.5, -0.5),
            (0.5, -0.5),
            (0.5, 0.5),
            (-0.5, 0.5),
            (-0.5, -0.5),
        ];
        for y in [-0.5, 0.5] {
            self.polyline(ring.map(|at| corner(at, y)), color);
        }
        for &at in &ring[1..] {
            self.polyline([corner(at, -0.5), corner(at, 0.5)], color);
        }
    }

    /// Adds a label.
    pub fn text(&mut self, position: Vec3, text: impl Into<String>, color: Color) {
        self.add(MarkerShape::Text((position, text.into())), color);
    }

    /// Adds a dot that drags the `Vec3` attribute at `path`, such as `tip` or `points[2]`.
    pub fn handle(&mut self, path: impl Into<String>, color: Color) {
        self.add(MarkerShape::Handle(path.into()), color);
    }

    fn add(&mut self, shape: MarkerShape, color: Color) {
        self.0.push(Marker { shape, color });
    }
}
