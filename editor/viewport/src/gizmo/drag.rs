//! From the pointer's path to a change of transform. Each is measured from the start of the drag,
//! so no error builds up.

use egui::Pos2;
use glam::{BVec3, Quat, Vec3};
use tenon_schema::Transform;

use super::{Gizmo, GizmoMode, GizmoPart, SIZE, SnapSteps};
use crate::screen::{Screen, on_plane};

#[derive(Clone, Copy, Debug)]
pub(crate) struct GizmoDrag {
    /// As it was at the start.
    pub gizmo: Gizmo,
    pub part: GizmoPart,
    screen: Screen,
    start: Pos2,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum DragResult {
    /// The pivot goes here.
    MoveTo(Vec3),
    Turn {
        axis: Vec3,
        degrees: f32,
    },
    /// Factors along the gizmo's axes.
    Scale(Vec3),
}

fn snapped(amount: f32, step: f64) -> f32 {
    ((f64::from(amount) / step).round() * step) as f32 + 0.0
}

impl GizmoDrag {
    pub fn new(gizmo: Gizmo, part: GizmoPart, screen: Screen, start: Pos2) -> Self {
        Self {
            gizmo,
            part,
            screen,
            start,
        }
    }

    /// What the pointer at `at` asks for, unless it points past the horizon.
    pub fn change(&self, screen: &Screen, at: Pos2, snap: Option<SnapSteps>) -> Option<DragResult> {
        // With no snapping, digits that the pointer cannot express would only clutter the file.
        let metres_per_point = f64::from(self.screen.metres_per_point(self.gizmo.pivot));
        let steps = snap.unwrap_or(SnapSteps {
            metres: 10f64.powf(metres_per_point.log10().floor()),
            degrees: 0.1,
            factor: 0.01,
        });
        match self.gizmo.mode {
            GizmoMode::Move => self.moved(screen, at, steps.metres).map(DragResult::MoveTo),
            GizmoMode::Rotate => {
                let (axis, radians) = self.turned(screen, at)?;
                let degrees = snapped(radians.to_degrees(), steps.degrees);
                Some(DragResult::Turn { axis, degrees })
            }
            GizmoMode::Scale => {
                let factor = 1.0 + snapped(self.scaled(screen, at)? - 1.0, steps.factor);
                let factor = factor.max(steps.factor.min(1.0) as f32);
                let factors = Vec3::select(self.free_axes(), Vec3::splat(factor), Vec3::ONE);
                Some(DragResult::Scale(factors))
            }
        }
    }

    fn free_axes(&self) -> BVec3 {
        BVec3::from_array([0, 1, 2].map(|index| match self.part {
            GizmoPart::Axis(axis) => index == axis,
            GizmoPart::Plane(normal) => index != normal,
            GizmoPart::Free => true,
        }))
    }

    /// Where the pointer was and is on a plane through the pivot, relative to the pivot.
    fn ends_on(&self, normal: Vec3, screen: &Screen, at: Pos2) -> Option<[Vec3; 2]> {
        let pivot = self.gizmo.pivot;
        let from = on_plane(self.screen.ray(self.start), pivot, normal)?;
        let to = on_plane(screen.ray(at), pivot, normal)?;
        Some([from - pivot, to - pivot])
    }

    /// How far the pointer has slid, along the gizmo's axes.
    fn slid(&self, screen: &Screen, at: Pos2) -> Option<Vec3> {
        let normal = match self.part {
            GizmoPart::Axis(axis) => {
                let to_eye = self.screen.view.position - self.gizmo.pivot;
                let across = to_eye.reject_from_normalized(self.gizmo.axis(axis));
                across.try_normalize()?
            }
            GizmoPart::Plane(normal) => self.gizmo.axis(normal),
            GizmoPart::Free => self.screen.view.forward(),
        };
        let [from, to] = self.ends_on(normal, screen, at)?;
        let slid = self.gizmo.world_from_gizmo.inverse() * (to - from);
        Some(Vec3::select(self.free_axes(), slid, Vec3::ZERO))
    }

    fn moved(&self, screen: &Screen, at: Pos2, step: f64) -> Option<Vec3> {
        let (pivot, world_from_gizmo) = (self.gizmo.pivot, self.gizmo.world_from_gizmo);
        let slid = self.slid(screen, at)?;
        // Along the world's axes it is the place that snaps, to the grid; along others, the distance.
        Some(if world_from_gizmo == Quat::IDENTITY {
            let on_grid = (pivot + slid).map(|place| snapped(place, step));
            Vec3::select(self.free_axes(), on_grid, pivot)
        } else {
            pivot + world_from_gizmo * slid.map(|distance| snapped(distance, step))
        })
    }

    fn turned(&self, screen: &Screen, at: Pos2) -> Option<(Vec3, f32)> {
        let to_eye = (self.screen.view.position - self.gizmo.pivot).normalize_or(Vec3::Z);
        let axis = match self.part {
            GizmoPart::Axis(axis) | GizmoPart::Plane(axis) => self.gizmo.axis(axis),
            GizmoPart::Free => -self.screen.view.forward(),
        };
        if axis.dot(to_eye).abs() > 0.25 {
            let [from, to] = self.ends_on(axis, screen, at)?;
            return Some((axis, axis.dot(from.cross(to)).atan2(from.dot(to))));
        }
        // Seen edge on, a ring turns by the pointer's travel along it.
        let [from, to] = self.ends_on(to_eye, screen, at)?;
        let travel = (to - from).dot(axis.cross(to_eye).normalize());
        Some((axis, travel / self.arm_metres()))
    }

    fn scaled(&self, screen: &Screen, at: Pos2) -> Option<f32> {
        Some(match self.part {
            GizmoPart::Axis(axis) => 1.0 + self.slid(screen, at)?[axis] / self.arm_metres(),
            GizmoPart::Plane(_) | GizmoPart::Free => {
                let moved = at - self.start;
                ((moved.x - moved.y) / SIZE).exp2()
            }
        })
    }

    fn arm_metres(&self) -> f32 {
        SIZE * self.screen.metres_per_point(self.gizmo.pivot)
    }
}

impl DragResult {
    /// What becomes of a world transform, with the gizmo as it was at the start.
    pub fn applied(self, gizmo: &Gizmo, mut world: Transform) -> Transform {
        let offset = world.translation - gizmo.pivot;
        match self {
            Self::MoveTo(to) => {
                world.translation =
                    Vec3::select(to.cmpeq(gizmo.pivot), world.translation, to + offset)
            }
            Self::Turn { degrees: 0.0, .. } => {}
            Self::Turn { axis, degrees } => {
                let turn = Quat::from_axis_angle(axis, degrees.to_radians());
                world.translation += turn * offset - offset;
                world.rotation = (turn * world.rotation).normalize();
            }
            Self::Scale(factors) => {
                let gizmo_from_world = gizmo.world_from_gizmo.inverse();
                world.translation +=
                    gizmo.world_from_gizmo * (gizmo_from_world * offset * (factors - 1.0));
                // A transform cannot shear, so each of its axes follows the gizmo's nearest.
                let axes = Vec3::AXES.map(|axis| gizmo_from_world * world.rotation * axis);
                world.scale *= Vec3::from(axes.map(|axis| factors[axis.abs().max_position()]));
            }
        }
        world
    }

    /// What to show beside the pointer.
    pub fn readout(self, gizmo: &Gizmo) -> String {
        match self {
            Self::MoveTo(to) => format!("{:.2} m", to.distance(gizmo.pivot)),
            Self::Turn { degrees, .. } => format!("{degrees:.1}°"),
            Self::Scale(factors) => {
                format!("{:.2}×", factors[(factors - 1.0).abs().max_position()])
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::f32::consts::FRAC_PI_2;

    use super::*;

    const EYE: Vec3 = Vec3::new(4.0, 5.0, 7.0);
    const PIVOT: Vec3 = Vec3::new(0.3, 0.123_456, -0.2);

    fn gizmo(mode: GizmoMode, world_from_gizmo: Quat) -> Gizmo {
        Gizmo {
            mode,
            pivot: PIVOT,
            world_from_gizmo,
        }
    }

    /// Drags between two offsets from the pivot.
    fn drag(
        eye: Vec3,
        gizmo: Gizmo,
        part: GizmoPart,
        [from, to]: [Vec3; 2],
        snap: Option<SnapSteps>,
    ) -> DragResult {
        let screen = Screen::from_eye(eye);
        let [from, to] = [from, to].map(|offset| screen.project(PIVOT + offset).unwrap());
        GizmoDrag::new(gizmo, part, screen, from)
            .change(&screen, to, snap)
            .unwrap()
    }

    #[test]
    fn an_arm_follows_the_pointer_and_leaves_the_other_axes_exact() {
        let gizmo = gizmo(GizmoMode::Move, Quat::IDENTITY);
        let ends = [Vec3::X, Vec3::X * 3.0];
        let change = drag(EYE, gizmo, GizmoPart::Axis(0), ends, None);
        assert_eq!(change, DragResult::MoveTo(PIVOT.with_x(2.3)));
        let other = Transform::from_translation(Vec3::new(1.0, 0.7, 1e-3));
        let other = change.applied(&gizmo, other);
        assert_eq!(other.translation, Vec3::new(3.0, 0.7, 1e-3));
    }

    #[test]
    fn moves_snap_to_the_grid_in_world_space_and_by_distance_in_local_space() {
        let snap = Some(SnapSteps::default());
        let ends = [Vec3::ZERO, Vec3::new(1.1, 0.0, -0.9)];
        let upright = gizmo(GizmoMode::Move, Quat::IDENTITY);
        let change = drag(EYE, upright, GizmoPart::Plane(1), ends, snap);
        assert_eq!(change, DragResult::MoveTo(Vec3::new(1.5, PIVOT.y, -1.0)));

        let turned = gizmo(GizmoMode::Move, Quat::from_rotation_y(0.5));
        let ends = [turned.axis(2), turned.axis(2) * 2.1];
        let change = drag(EYE, turned, GizmoPart::Axis(2), ends, snap);
        assert_eq!(change, DragResult::MoveTo(PIVOT + turned.axis(2)));
    }

    #[test]
    fn a_ring_turns_the_same_way_from_either_side_and_edge_on() {
        let gizmo = gizmo(GizmoMode::Rotate, Quat::IDENTITY);
        let (ring, snap) = (GizmoPart::Axis(1), Some(SnapSteps::default()));
        let (axis, degrees) = (Vec3::Y, 90.0);
        for eye in [EYE, -EYE] {
            let change = drag(eye, gizmo, ring, [Vec3::Z, Vec3::new(1.0, 0.0, 0.05)], snap);
            assert_eq!(change, DragResult::Turn { axis, degrees });
        }
        let ends = [Vec3::Z, Vec3::new(0.5, 0.0, 0.9)];
        let edge_on = drag(PIVOT + Vec3::Z * 8.0, gizmo, ring, ends, None);
        assert!(
            matches!(edge_on, DragResult::Turn { degrees, .. } if (20.0..45.0).contains(&degrees)),
            "{edge_on:?}"
        );
    }

    #[test]
    fn several_entities_turn_and_scale_about_the_pivot() {
        let beside = Transform::from_translation(PIVOT + Vec3::Z);
        let turned = DragResult::Turn {
            axis: Vec3::Y,
            degrees: 90.0,
        }
        .applied(&gizmo(GizmoMode::Rotate, Quat::IDENTITY), beside);
        assert!(turned.translation.abs_diff_eq(PIVOT + Vec3::X, 1e-5));
        let quarter = Quat::from_rotation_y(FRAC_PI_2);
        assert!(turned.rotation.abs_diff_eq(quarter, 1e-6));

        // Its own Z now lies along the world's X.
        let scaled = DragResult::Scale(Vec3::new(2.0, 1.0, 1.0))
            .applied(&gizmo(GizmoMode::Scale, Quat::IDENTITY), turned);
        assert!(scaled.translation.abs_diff_eq(PIVOT + Vec3::X * 2.0, 1e-5));
        assert_eq!(scaled.scale, Vec3::new(1.0, 1.0, 2.0));
    }

    #[test]
    fn scaling_doubles_at_twice_the_arm_and_never_reaches_zero() {
        let gizmo = gizmo(GizmoMode::Scale, Quat::IDENTITY);
        let arm = Vec3::Y * SIZE * Screen::from_eye(EYE).metres_per_point(PIVOT);
        let drag_to = |end| drag(EYE, gizmo, GizmoPart::Axis(1), [arm, end], None);
        let stretch = |y| DragResult::Scale(Vec3::new(1.0, y, 1.0));
        assert_eq!(drag_to(arm * 2.0), stretch(2.0));
        assert_eq!(drag_to(-arm), stretch(0.01));
    }

    #[test]
    fn pointing_above_the_horizon_moves_nothing() {
        let screen = Screen::from_eye(Vec3::new(0.0, 1.0, 9.0));
        let gizmo = gizmo(GizmoMode::Move, Quat::IDENTITY);
        let drag = GizmoDrag::new(gizmo, GizmoPart::Plane(1), screen, screen.rect.center());
        assert_eq!(drag.change(&screen, screen.rect.center_top(), None), None);
    }
}
