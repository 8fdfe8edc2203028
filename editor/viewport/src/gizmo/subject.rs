//! What a gizmo acts on.

use glam::{Affine3A, Quat, Vec3};
use tenon_core::{Command, Edit, Shown, Target};
use tenon_schema::{Attribute, Builtin, Entity, FastSet, Path, Transform};
use tenon_widgets::HiddenAndLocked;

use super::{DragResult, Gizmo, GizmoMode};
use crate::builtin_markers::inspected;
use crate::collider_handles::ColliderSide;
use crate::overlay::HandleId;

#[derive(Clone)]
pub(crate) struct GizmoSubject {
    pivot: Vec3,
    /// The active entity's rotation in the world.
    rotation: Quat,
    movers: MovedObjects,
}

#[derive(Clone)]
enum MovedObjects {
    Entities(Vec<(Entity, EntityPlacement)>),
    Handle(HandleId),
    ColliderSide(Box<ColliderSide>),
}

/// An entity's transform. A stretched parent shears its matrix, which no transform can hold, so changes
/// are made to its own transform, part by part.
#[derive(Clone, Copy)]
struct EntityPlacement {
    world_from_parent: Affine3A,
    local: Transform,
    /// `local` was recovered from a mirrored matrix, so its rotation and scale only hold together.
    ambiguous: bool,
}

impl GizmoSubject {
    /// The selected entities that can be moved, less those that move with a selected ancestor.
    pub fn of_selection(shown: &Shown, hidden: &HiddenAndLocked) -> Option<Self> {
        let Shown { view, stage } = shown;
        // A data asset has no place to be moved from.
        if (view.scene.path.as_deref()).is_some_and(tenon_scene::is_data_file) {
            return None;
        }
        let is_free =
            |&entity: &Entity| !stage.is_hidden(entity) && !hidden.locks(&view.outline, entity);
        let free: FastSet<Entity> = view.selection.iter().copied().filter(is_free).collect();
        let ancestors =
            |entity| std::iter::successors(stage.parent(entity), |&below| stage.parent(below));
        let is_top = |&entity: &Entity| {
            free.contains(&entity) && !ancestors(entity).any(|above| free.contains(&above))
        };
        let tops = view.selection.iter().copied().filter(is_top);
        let movers: Vec<_> = tops
            .filter_map(|entity| Some((entity, EntityPlacement::of(shown, entity)?)))
            .collect();
        let rotation = movers.last()?.1.in_world().rotation;
        let sum: Vec3 = movers.iter().map(|(_, mover)| mover.position()).sum();
        Some(Self {
            pivot: sum / movers.len() as f32,
            rotation,
            movers: MovedObjects::Entities(movers),
        })
    }

    pub fn of_handle(shown: &Shown, handle: &HandleId) -> Option<Self> {
        let placement = EntityPlacement::of(shown, handle.target.entity)?;
        Some(Self {
            pivot: handle.position(shown)?,
            rotation: placement.in_world().rotation,
            movers: MovedObjects::Handle(handle.clone()),
        })
    }

    pub fn of_collider_side(side: &ColliderSide) -> Self {
        Self {
            pivot: side.position(),
            rotation: side.rotation(),
            movers: MovedObjects::ColliderSide(Box::new(side.clone())),
        }
    }

    pub fn pivot(&self) -> Vec3 {
        self.pivot
    }

    pub fn gizmo(&self, mode: GizmoMode, local: bool) -> Gizmo {
        Gizmo {
            mode,
            pivot: self.pivot,
            world_from_gizmo: if local { self.rotation } else { Quat::IDENTITY },
        }
    }

    pub fn command(&self, gizmo: &Gizmo, change: DragResult) -> Command {
        let movers = match &self.movers {
            MovedObjects::Entities(movers) => movers,
            MovedObjects::Handle(HandleId { target, path }) => {
                let moved = change.applied(gizmo, Transform::from_translation(self.pivot));
                let (target, path, to) = (target.clone(), path.clone(), moved.translation);
                return Command::MoveHandle { target, path, to };
            }
            MovedObjects::ColliderSide(side) => {
                let moved = change.applied(gizmo, Transform::from_translation(self.pivot));
                return side.moved_to(moved.translation);
            }
        };
        let edits = movers.iter().flat_map(|&(entity, mover)| {
            let local = mover.changed(gizmo, change);
            let both = mover.ambiguous && gizmo.mode != GizmoMode::Move;
            let parts = [
                (gizmo.mode == GizmoMode::Move || movers.len() > 1)
                    .then(|| ("translation", local.translation.to_value())),
                (gizmo.mode == GizmoMode::Rotate || both)
                    .then(|| ("rotation", local.rotation.to_value())),
                (gizmo.mode == GizmoMode::Scale || both).then(|| ("scale", local.scale.to_value())),
            ];
            let parts = parts.into_iter().flatten();
            parts.map(move |(field, value)| Command::Edit {
                target: Target::new(entity, Transform::NAME),
                path: Path::field(field),
                edit: Edit::Set(value),
            })
        });
        Command::Batch(edits.collect())
    }
}

impl EntityPlacement {
    /// `None` under a parent that is scaled to nothing, where no edit would move it.
    fn of(shown: &Shown, entity: Entity) -> Option<Self> {
        let stage = &shown.stage;
        let world_from_parent = stage
            .parent(entity)
            .and_then(|parent| stage.world_from_local(parent))
            .unwrap_or_default();
        let matrix = Some(world_from_parent.inverse() * stage.world_from_local(entity)?)
            .filter(|matrix| matrix.is_finite())?;
        let exact = inspected::<Transform>(shown, entity);
        let ambiguous = exact.is_none() && matrix.matrix3.determinant() < 0.0;
        Some(Self {
            world_from_parent,
            local: exact.unwrap_or_else(|| Transform::from_affine(matrix)),
            ambiguous,
        })
    }

    fn position(&self) -> Vec3 {
        self.world_from_parent
            .transform_point3(self.local.translation)
    }

    /// Its position and rotation in the world, with its own scale.
    fn in_world(&self) -> Transform {
        let parent = Transform::from_affine(self.world_from_parent);
        let rotation =
            (parent.rotation * mirrored_by_parent(parent, self.local.rotation)).normalize();
        Transform {
            translation: self.position(),
            rotation,
            scale: self.local.scale,
        }
    }

    fn changed(&self, gizmo: &Gizmo, change: DragResult) -> Transform {
        let parent = Transform::from_affine(self.world_from_parent);
        let before = self.in_world();
        let after = change.applied(gizmo, before);
        let parent_from_world = self.world_from_parent.inverse();
        let moved = parent_from_world.transform_point3(after.translation);
        // What differs only by the rounding of the way there and back stays as it was stored.
        let rounding = 1e-6 * moved.abs().max(after.translation.abs()).max_element();
        let difference = (moved - self.local.translation).abs();
        let stays = difference.cmple(Vec3::splat(rounding));
        let turned = mirrored_by_parent(parent, parent.rotation.inverse() * after.rotation);
        Transform {
            translation: Vec3::select(stays, self.local.translation, moved),
            rotation: if after.rotation == before.rotation {
                self.local.rotation
            } else {
                turned
            },
            scale: after.scale,
        }
    }
}

/// A rotation as it looks through its parent's mirror, which a split matrix always has along X.
fn mirrored_by_parent(parent: Transform, rotation: Quat) -> Quat {
    if parent.scale.x < 0.0 {
        Quat::from_xyzw(rotation.x, -rotation.y, -rotation.z, rotation.w)
    } else {
        rotation
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn under(parent_scale: Vec3) -> (EntityPlacement, Gizmo) {
        let turn = Quat::from_rotation_y(0.7);
        let world_from_parent =
            Affine3A::from_scale_rotation_translation(parent_scale, turn, Vec3::ONE);
        let local = Transform {
            translation: Vec3::new(0.1, 0.2, 0.3),
            rotation: Quat::from_rotation_z(0.5),
            scale: Vec3::new(1.0, -2.0, 1.0),
        };
        let mover = EntityPlacement {
            world_from_parent,
            local,
            ambiguous: false,
        };
        let gizmo = Gizmo {
            mode: GizmoMode::Move,
            pivot: mover.position(),
            world_from_gizmo: Quat::IDENTITY,
        };
        (mover, gizmo)
    }

    #[test]
    fn a_move_under_a_stretched_parent_changes_nothing_else() {
        let (mover, gizmo) = under(Vec3::new(1.0, 4.0, 2.0));
        let mut local = mover.changed(&gizmo, DragResult::MoveTo(gizmo.pivot + Vec3::Y * 2.0));
        assert!((local.translation.y - 0.7).abs() < 1e-6);
        local.translation.y = 0.2;
        assert_eq!(local, mover.local);
    }

    #[test]
    fn a_turn_goes_the_same_way_under_a_mirrored_parent() {
        for parent_scale in [Vec3::splat(2.0), Vec3::new(2.0, 2.0, -2.0)] {
            let (mover, gizmo) = under(parent_scale);
            let (axis, degrees) = (Vec3::Z, 40.0);
            let local = mover.changed(&gizmo, DragResult::Turn { axis, degrees });
            let axes = |local: Transform| (mover.world_from_parent * local.to_affine()).matrix3;
            let turned = glam::Mat3A::from_rotation_z(40f32.to_radians()) * axes(mover.local);
            assert!(axes(local).abs_diff_eq(turned, 1e-5));
            assert_eq!(local.translation, mover.local.translation);
            assert_eq!(local.scale, mover.local.scale);
        }
    }
}
