//! A gizmo on the screen. The same outlines are painted and hit.

use std::f32::consts::TAU;

use egui::{Color32, Painter, Pos2, Rect, Shape, Stroke, Vec2};
use glam::Vec3;
use tenon_widgets::Palette;

use super::{Gizmo, GizmoMode, GizmoPart, SIZE};
use crate::screen::{Screen, distance_to_segment};

/// How near an outline the pointer must be, in points.
const REACH: f32 = 8.0;
const FINGER_REACH: f32 = 16.0;
const CENTRE_RADIUS: f32 = 10.0;
const HIGHLIGHT: Color32 = Color32::from_rgb(255, 226, 80);
const EDGE: Color32 = Color32::from_black_alpha(90);

/// The pieces, with those that win a tie first.
#[derive(Default)]
pub(crate) struct GizmoGeometry(Vec<(GizmoPart, GizmoShape)>);

enum GizmoShape {
    Centre(Pos2),
    Square([Pos2; 4]),
    Arrow([Pos2; 2]),
    ScaleArm([Pos2; 2]),
    Arc(Vec<Pos2>),
}

impl GizmoGeometry {
    /// Pieces that are seen end on or edge on, and so could not be dragged, are left out.
    pub fn of(gizmo: &Gizmo, screen: &Screen) -> Self {
        let Some(centre) = screen.project(gizmo.pivot) else {
            return Self::default();
        };
        let size = SIZE * screen.metres_per_point(gizmo.pivot);
        let show = |offset: Vec3| {
            let point = gizmo.pivot + offset * size;
            screen.project(point).unwrap_or(centre)
        };
        let to_eye = (screen.view.position - gizmo.pivot).normalize_or(Vec3::Z);
        let mut pieces = Vec::new();
        if gizmo.mode == GizmoMode::Rotate {
            let ring = |axis: Vec3, radius: f32| {
                let near = to_eye.reject_from_normalized(axis).try_normalize();
                let near = near.unwrap_or(axis.any_orthonormal_vector());
                // The far half would only be in the way, until the ring faces the eye.
                let faces_eye = axis.dot(to_eye).abs() > 0.9;
                let sweep = if faces_eye { TAU } else { TAU * 0.56 };
                let angles = (-24..=24_i8).map(|step| (f32::from(step) / 48.0 * sweep).sin_cos());
                let offsets =
                    angles.map(|(sin, cos)| (near * cos + axis.cross(near) * sin) * radius);
                GizmoShape::Arc(offsets.map(show).collect())
            };
            pieces.extend((0..3).map(|axis| (GizmoPart::Axis(axis), ring(gizmo.axis(axis), 1.0))));
            let outer = (0..=64_u8)
                .map(|step| centre + Vec2::angled(f32::from(step) / 64.0 * TAU) * SIZE * 1.2);
            pieces.push((GizmoPart::Free, GizmoShape::Arc(outer.collect())));
            return Self(pieces);
        }
        pieces.push((GizmoPart::Free, GizmoShape::Centre(centre)));
        for normal in (0..3).filter(|&normal| {
            gizmo.mode == GizmoMode::Move && gizmo.axis(normal).dot(to_eye).abs() > 0.2
        }) {
            let [u, v] = [1, 2]
                .map(|next| gizmo.axis(normal + next))
                .map(|side| side * side.dot(to_eye).signum());
            let corners = [(0.25, 0.25), (0.48, 0.25), (0.48, 0.48), (0.25, 0.48)];
            let square = GizmoShape::Square(corners.map(|(a, b)| show(u * a + v * b)));
            pieces.push((GizmoPart::Plane(normal), square));
        }
        for axis in (0..3).filter(|&axis| gizmo.axis(axis).dot(to_eye).abs() < 0.97) {
            let tip = show(gizmo.axis(axis));
            let ends = [centre + (tip - centre).normalized() * CENTRE_RADIUS, tip];
            let arm = match gizmo.mode {
                GizmoMode::Move => GizmoShape::Arrow(ends),
                _ => GizmoShape::ScaleArm(ends),
            };
            pieces.push((GizmoPart::Axis(axis), arm));
        }
        Self(pieces)
    }

    pub fn part_at(&self, pointer: Pos2, finger: bool) -> Option<GizmoPart> {
        let reach = if finger { FINGER_REACH } else { REACH };
        (self.0.iter())
            .map(|(part, piece)| (*part, piece.distance(pointer)))
            .filter(|&(_, distance)| distance <= reach)
            .min_by(|a, b| a.1.total_cmp(&b.1))
            .map(|(part, _)| part)
    }

    /// While a part is `held`, the others fade.
    pub fn paint(&self, painter: &Painter, highlighted: Option<GizmoPart>, held: bool) {
        for (part, piece) in self.0.iter().rev() {
            let color = match *part {
                _ if highlighted == Some(*part) => HIGHLIGHT,
                // The scene behind is the same in either theme.
                GizmoPart::Axis(axis) | GizmoPart::Plane(axis) => Palette::DARK.axes[axis],
                GizmoPart::Free => Color32::from_gray(235),
            };
            let mut painter = painter.clone();
            let fades = held && highlighted != Some(*part);
            painter.multiply_opacity(if fades { 0.25 } else { 1.0 });
            piece.paint(&painter, color);
        }
    }
}

impl GizmoShape {
    fn distance(&self, pointer: Pos2) -> f32 {
        match self {
            Self::Centre(at) if at.distance(pointer) <= CENTRE_RADIUS => 0.0,
            Self::Square(corners) if encloses(corners, pointer) => 0.0,
            Self::Centre(_) | Self::Square(_) => f32::INFINITY,
            Self::Arrow(ends) | Self::ScaleArm(ends) => distance_to_segment(pointer, *ends),
            Self::Arc(points) => points
                .windows(2)
                .map(|ends| distance_to_segment(pointer, [ends[0], ends[1]]))
                .fold(f32::INFINITY, f32::min),
        }
    }

    fn paint(&self, painter: &Painter, color: Color32) {
        let line = |points: Vec<Pos2>| {
            painter.line(points.clone(), Stroke::new(4.5, EDGE));
            painter.line(points, Stroke::new(2.5, color));
        };
        match *self {
            Self::Centre(at) => {
                painter.circle_stroke(at, CENTRE_RADIUS - 2.0, (3.5, EDGE));
                painter.circle_stroke(at, CENTRE_RADIUS - 2.0, (1.5, color));
            }
            Self::Square(mut corners) => {
                // egui feathers the wrong side of an anticlockwise polygon.
                let [a, b, c, _] = corners;
                if (b - a).rot90().dot(c - b) > 0.0 {
                    corners.reverse();
                }
                let fill = color.gamma_multiply(0.45);
                painter.add(Shape::convex_polygon(corners.into(), fill, (1.2, color)));
            }
            Self::Arrow([from, tip]) => {
                let along = (tip - from).normalized();
                let (base, side) = (tip - along * 10.0, along.rot90() * 6.0);
                line(vec![from, base]);
                let head = vec![tip + along * 6.0, base - side, base + side];
                painter.add(Shape::convex_polygon(head, color, (1.0, EDGE)));
            }
            Self::ScaleArm([from, tip]) => {
                line(vec![from, tip]);
                let end = Rect::from_center_size(tip, Vec2::splat(11.0));
                painter.rect(end, 2.0, color, (1.0, EDGE), egui::StrokeKind::Outside);
            }
            Self::Arc(ref points) => line(points.clone()),
        }
    }
}

fn encloses(corners: &[Pos2; 4], point: Pos2) -> bool {
    let sides = [0, 1, 2, 3].map(|index| {
        let side = corners[(index + 1) % 4] - corners[index];
        side.rot90().dot(point - corners[index])
    });
    sides.iter().all(|&side| side > 0.0) || sides.iter().all(|&side| side < 0.0)
}

#[cfg(test)]
mod tests {
    use glam::Quat;

    use super::*;

    fn part_at(mode: GizmoMode, eye: Vec3, arms: Vec3) -> Option<GizmoPart> {
        let screen = Screen::from_eye(eye);
        let gizmo = Gizmo {
            mode,
            pivot: Vec3::ZERO,
            world_from_gizmo: Quat::IDENTITY,
        };
        let at = screen.project(arms * SIZE * screen.metres_per_point(Vec3::ZERO));
        GizmoGeometry::of(&gizmo, &screen).part_at(at.unwrap(), false)
    }

    #[test]
    fn each_piece_is_hit_where_it_shows_at_any_distance() {
        use GizmoMode::{Move, Rotate, Scale};
        use GizmoPart::{Axis, Free, Plane};
        for eye in [Vec3::new(4.0, 5.0, 7.0), Vec3::new(400.0, 500.0, 700.0)] {
            let hit = |mode, arms| part_at(mode, eye, arms);
            assert_eq!(hit(Move, Vec3::ZERO), Some(Free));
            assert_eq!(hit(Move, Vec3::Z * 0.9), Some(Axis(2)));
            assert_eq!(hit(Move, Vec3::new(0.35, 0.0, 0.35)), Some(Plane(1)));
            assert_eq!(hit(Move, Vec3::Y * 1.5), None);
            assert_eq!(hit(Rotate, Vec3::new(0.6, 0.0, 0.8)), Some(Axis(1)));
            assert_eq!(hit(Scale, Vec3::X), Some(Axis(0)));
        }
    }
}
