//! The move, rotate and scale gizmos.

mod drag;
mod geometry;
mod subject;

use glam::{Quat, Vec3};

pub(crate) use drag::{DragResult, GizmoDrag};
pub(crate) use geometry::GizmoGeometry;
pub(crate) use subject::GizmoSubject;

/// The length of an arm, and the radius of a ring, in points.
pub(crate) const SIZE: f32 = 84.0;

/// Which gizmo the selection has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum GizmoMode {
    /// Arrows and squares.
    #[default]
    Move,
    /// Rings.
    Rotate,
    /// Arms with square ends.
    Scale,
}

/// A gizmo in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Gizmo {
    pub mode: GizmoMode,
    pub pivot: Vec3,
    pub world_from_gizmo: Quat,
}

impl Gizmo {
    fn axis(&self, index: usize) -> Vec3 {
        self.world_from_gizmo * Vec3::AXES[index % 3]
    }
}

/// The part of a gizmo that is held.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum GizmoPart {
    /// An arm, or the ring round that axis.
    Axis(usize),
    /// The square that faces along an axis.
    Plane(usize),
    /// The centre, or the ring that faces the eye.
    Free,
}

/// What a drag snaps to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct SnapSteps {
    pub metres: f64,
    pub degrees: f64,
    pub factor: f64,
}

impl Default for SnapSteps {
    fn default() -> Self {
        Self {
            metres: 0.5,
            degrees: 15.0,
            factor: 0.1,
        }
    }
}
