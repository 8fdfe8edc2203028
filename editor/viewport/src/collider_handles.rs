//! The squares on a selected collider's sides. Dragging one moves that side, and keeps the opposite.

use egui::{Color32, Painter, Pos2, Rect, StrokeKind, Vec2};
use glam::{Affine3A, Quat, Vec3};
use tenon_core::{Command, Edit, Shown, Target};
use tenon_schema::{Attribute, Collider, ColliderShape, Entity, Path, Transform};
use tenon_widgets::HiddenAndLocked;

use crate::builtin_markers::inspected_block;
use crate::screen::Screen;
use crate::screen_markers::SHADE;

/// The least that a drag leaves of a collider, in metres of the world.
const MIN_SIZE: f32 = 0.01;
/// A handle this near the entity's origin, in points, would cover the middle of the gizmo.
const MIN_DISTANCE: f32 = 18.0;

/// One side of a collider.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ColliderSide {
    target: Target,
    collider: Collider,
    world_from_local: Affine3A,
    pub axis: usize,
    /// 1 or -1, along the axis.
    sign: f32,
}

impl ColliderSide {
    /// The sides of the only selected entity's collider that can be dragged, and where they show.
    pub fn all(shown: &Shown, hidden: &HiddenAndLocked, screen: &Screen) -> Vec<(Self, Pos2)> {
        let [entity] = shown.view.selection[..] else {
            return Vec::new();
        };
        if shown.stage.is_hidden(entity) || hidden.locks(&shown.view.outline, entity) {
            return Vec::new();
        }
        let Some(first) = Self::first(shown, entity) else {
            return Vec::new();
        };
        let origin = screen.project(first.world_from_local.translation.into());
        let sides = (0..3).flat_map(|axis| [1.0, -1.0].map(|sign| (axis, sign)));
        let placed = sides.filter_map(|(axis, sign)| {
            let side = Self {
                axis,
                sign,
                ..first.clone()
            };
            let at = screen.project(side.position())?;
            (origin.is_none_or(|it| it.distance(at) > MIN_DISTANCE)).then_some((side, at))
        });
        placed.collect()
    }

    fn first(shown: &Shown, entity: Entity) -> Option<Self> {
        let (type_name, collider) = inspected_block::<Collider>(shown, entity)?;
        let world_from_local = shown.stage.world_from_local(entity)?;
        let has_sides = collider.shape != ColliderShape::Mesh;
        (has_sides && world_from_local.inverse().is_finite()).then(|| Self {
            target: Target::new(entity, type_name),
            collider,
            world_from_local,
            axis: 0,
            sign: 1.0,
        })
    }

    fn scale(&self) -> Vec3 {
        let length = |axis| self.world_from_local.matrix3.col(axis).length();
        Vec3::from_array([0, 1, 2].map(length))
    }

    /// The axes along which the shape is as wide as along this one.
    fn linked_axes(&self) -> Vec<usize> {
        match (self.collider.shape, self.axis) {
            (ColliderShape::Sphere, _) => vec![0, 1, 2],
            (ColliderShape::Capsule | ColliderShape::Cylinder, 0 | 2) => vec![0, 2],
            (_, axis) => vec![axis],
        }
    }

    /// How far this side is from the opposite one, in the world.
    fn width(&self) -> f32 {
        let size = self.collider.size.abs() * self.scale();
        match (self.collider.shape, self.axis) {
            // A capsule is never lower than it is wide.
            (ColliderShape::Capsule, 1) => size.max_element(),
            _ => (self.linked_axes().into_iter()).fold(0.0, |width, axis| size[axis].max(width)),
        }
    }

    fn outwards(&self) -> Vec3 {
        Vec3::from(self.world_from_local.matrix3.col(self.axis)).normalize() * self.sign
    }

    pub fn position(&self) -> Vec3 {
        let centre = self.world_from_local.transform_point3(self.collider.offset);
        centre + self.outwards() * self.width() / 2.0
    }

    pub fn rotation(&self) -> Quat {
        Transform::from_affine(self.world_from_local).rotation
    }

    /// The edit that puts this side level with `point`.
    pub fn moved_to(&self, point: Vec3) -> Command {
        let (scale, axes, before) = (self.scale(), self.linked_axes(), self.width());
        let width = (before + (point - self.position()).dot(self.outwards())).max(MIN_SIZE);
        let widest = axes.iter().fold(0.0, |most, &it| scale[it].max(most));
        // Six digits leave out the noise of the way into the world and back.
        let round = |number: f32| format!("{number:.5e}").parse().unwrap_or(number);
        let (mut size, mut offset) = (self.collider.size, self.collider.offset);
        axes.iter().for_each(|&it| size[it] = round(width / widest));
        let shift = self.sign * (width - before) / 2.0 / scale[self.axis];
        offset[self.axis] = round(offset[self.axis] + shift);
        let set = |(field, value): (&str, Vec3)| Command::Edit {
            target: self.target.clone(),
            path: Path::field(field),
            edit: Edit::Set(value.to_value()),
        };
        Command::Batch([("size", size), ("offset", offset)].map(set).into())
    }

    pub fn paint(&self, painter: &Painter, at: Pos2, is_hovered: bool) {
        let color = match (is_hovered, self.collider.trigger) {
            (true, _) => Color32::WHITE,
            (_, true) => Color32::from_rgb(150, 225, 255),
            (_, false) => Color32::from_rgb(190, 255, 200),
        };
        let square = Rect::from_center_size(at, Vec2::splat(if is_hovered { 10.0 } else { 7.0 }));
        painter.rect(square, 1.0, color, (1.5, SHADE), StrokeKind::Outside);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The size and the offset once a side has been pulled out by `metres`.
    fn pulled(shape: ColliderShape, (axis, sign): (usize, f32), metres: f32) -> [Vec3; 2] {
        let (scale, turn) = (Vec3::new(2.0, 1.0, -4.0), Quat::from_rotation_y(0.7));
        let side = ColliderSide {
            target: Target::new(Entity(1), "Collider"),
            collider: shape.into(),
            world_from_local: Affine3A::from_scale_rotation_translation(scale, turn, Vec3::X),
            axis,
            sign,
        };
        let Command::Batch(edits) = side.moved_to(side.position() + side.outwards() * metres)
        else {
            panic!("not a batch")
        };
        [0, 1].map(|index| match &edits[index] {
            Command::Edit {
                edit: Edit::Set(value),
                ..
            } => Vec3::from_value(value).unwrap(),
            other => panic!("{other:?}"),
        })
    }

    #[test]
    fn a_side_moves_alone_and_round_shapes_stay_round() {
        use ColliderShape::{Box, Cylinder, Sphere};
        let cases = [
            (Box, (0, -1.0), 2.0, [2.0, 1.0, 1.0], [-0.5, 0.0, 0.0]),
            (Box, (2, 1.0), 4.0, [1.0, 1.0, 2.0], [0.0, 0.0, 0.5]),
            (Box, (1, 1.0), -9.0, [1.0, 0.01, 1.0], [0.0, -0.495, 0.0]),
            (Sphere, (1, 1.0), 4.0, [2.0, 2.0, 2.0], [0.0, 2.0, 0.0]),
            (Cylinder, (0, 1.0), 4.0, [2.0, 1.0, 2.0], [1.0, 0.0, 0.0]),
        ];
        for (shape, side, metres, size, offset) in cases {
            let expected = [size, offset].map(Vec3::from_array);
            assert_eq!(pulled(shape, side, metres), expected, "{shape:?} {side:?}");
        }
    }
}
