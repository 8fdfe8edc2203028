//! The lines that show colliders and joints in the editor.

use std::f32::consts::{PI, TAU};

use rapier3d::parry::shape::{Shape, TypedShape};
use tenon_schema::glam::{Vec2, Vec3};
use tenon_schema::{
    Color, FastSet, Hinge, Joint, JointKind, Marker, MarkerShape, Markers, Slider, Slot, Space,
};

use crate::Physics;
use crate::scaled_pose::ScaledPose;

const SOLID: Color = Color::rgb(0.25, 0.95, 0.35);
const TRIGGER: Color = Color::rgb(0.1, 0.7, 1.0);
const JOINT: Color = Color::rgb(1.0, 0.6, 0.1);
/// No further collider is begun after this many lines.
const MAX_LINES: usize = 5000;
/// A mesh with more is drawn as its box.
const MAX_TRIANGLES: usize = 2000;

impl Physics {
    /// The colliders and capsules at and below some slots, in world space, where `space` shows them.
    pub fn outlines(&mut self, space: &Space, roots: impl Iterator<Item = Slot>) -> Vec<Marker> {
        let (mut lines, mut seen) = (Vec::new(), FastSet::default());
        let mut stack: Vec<_> = roots.filter(|&it| self.mirror.get(it).is_some()).collect();
        while let Some(slot) = stack.pop().filter(|_| lines.len() < MAX_LINES) {
            if !seen.insert(slot) {
                continue;
            }
            stack.extend(self.mirror.hierarchy.children(slot).take(MAX_LINES));
            let node = &mut self.mirror[slot];
            for part in node.parts.iter_mut().flatten() {
                // Smoothing keeps this a little behind the simulated one.
                let pose = ScaledPose::in_space(space, node.owner).pose * part.pose;
                let color = if part.surface.trigger { TRIGGER } else { SOLID };
                let Some(shape) = part.shape(node.entity, &mut self.shapes, &mut self.problems)
                else {
                    continue;
                };
                for mut line in draw(&**shape, color).0 {
                    if let MarkerShape::Polyline(points) = &mut line.shape {
                        points.iter_mut().for_each(|point| *point = pose * *point);
                    }
                    lines.push(line);
                }
            }
        }
        lines
    }
}

/// A joint's anchor, its axis, and a line to what it is held to.
pub fn joint_outline(space: &Space, slot: Slot, joint: &Joint) -> Vec<Marker> {
    let (ScaledPose { pose, scale }, mut lines) =
        (ScaledPose::in_space(space, Some(slot)), Markers::default());
    let anchor = pose * (joint.anchor * scale);
    lines.sphere(anchor, 0.06, JOINT);
    if let JointKind::Hinge(Hinge { axis, .. }) | JointKind::Slider(Slider { axis, .. }) =
        joint.kind
    {
        let axis = pose.rotation * (axis * scale.signum()).normalize_or(Vec3::Y);
        lines.polyline([anchor - axis * 0.75, anchor + axis * 0.75], JOINT);
        if let JointKind::Hinge(_) = joint.kind {
            lines.circle(anchor, axis, 0.25, JOINT);
        }
    }
    if let Some(other) = space.slot(joint.other.id()) {
        lines.polyline(
            [
                anchor,
                ScaledPose::in_space(space, Some(other)).pose.translation,
            ],
            JOINT,
        );
    }
    if anchor.is_finite() {
        lines.0
    } else {
        Vec::new()
    }
}

fn draw(shape: &dyn Shape, color: Color) -> Markers {
    let mut lines = Markers::default();
    let mut upright = |half: f32, radius: f32, is_rounded: bool| {
        for y in [-half, half] {
            lines.circle(Vec3::Y * y, Vec3::Y, radius, color);
        }
        let bulge = radius * f32::from(is_rounded);
        for side in [Vec3::X, Vec3::Z] {
            let at = |angle: f32, y: f32| {
                let on_circle = Vec2::from_angle(angle);
                side * on_circle.x * radius + Vec3::Y * (y + on_circle.y * bulge)
            };
            let arc = |from: f32, y| (0..=16).map(move |it| at(from + it as f32 * PI / 16.0, y));
            lines.polyline(
                arc(0.0, half).chain(arc(PI, -half)).chain([at(TAU, half)]),
                color,
            );
        }
    };
    match shape.as_typed_shape() {
        TypedShape::Capsule(it) => upright(it.half_height(), it.radius, true),
        TypedShape::Cylinder(it) => upright(it.half_height, it.radius, false),
        TypedShape::Ball(ball) => lines.sphere(Vec3::ZERO, ball.radius, color),
        TypedShape::TriMesh(mesh) if mesh.indices().len() <= MAX_TRIANGLES => {
            for it in mesh.triangles() {
                lines.polyline([it.a, it.b, it.c, it.a], color);
            }
        }
        TypedShape::ConvexPolyhedron(hull) => {
            for edge in hull.edges() {
                let ends = edge.vertices.map(|index| hull.points()[index as usize]);
                lines.polyline(ends, color);
            }
        }
        _ => {
            let bounds = shape.compute_local_aabb();
            lines.cuboid(bounds.center(), bounds.extents(), color);
        }
    }
    lines
}
