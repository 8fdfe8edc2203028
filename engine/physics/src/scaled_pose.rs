//! Transforms as physics has them: a rigid pose, and a scale that goes into the shapes.

use rapier3d::math::Pose;
use tenon_schema::glam::{Quat, Vec3, Vec4};
use tenon_schema::{Slot, Space, Transform};

/// Metres from the origin, along any axis. An `f32` is no finer than a metre out there.
pub(crate) const MAX_DISTANCE: f32 = 1e7;

/// Unlike a matrix, this keeps its scale to the bit while it turns, so turning rebuilds no shape.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct ScaledPose {
    pub(crate) pose: Pose,
    pub(crate) scale: Vec3,
}

impl ScaledPose {
    pub(crate) const IDENTITY: Self = Self {
        pose: Pose::IDENTITY,
        scale: Vec3::ONE,
    };

    /// In the world, by the transforms that `space` holds. With no slot, the identity.
    pub(crate) fn in_space(space: &Space, slot: Option<Slot>) -> Self {
        let parent = |&slot: &Slot| Some(space.parents()[slot as usize]);
        let lineage =
            std::iter::successors(slot, |it| parent(it).filter(|&it| it != Space::NO_SLOT));
        let downwards = lineage.collect::<Vec<_>>().into_iter().rev();
        let transforms = downwards.map(|slot| &space.transforms()[slot as usize]);
        transforms.fold(Self::IDENTITY, |above, local| above.child(local))
    }

    /// The pose of a child. Shear is lost.
    pub(crate) fn child(&self, local: &Transform) -> Self {
        let rotation = self.mirrored(unit(local.rotation));
        let size = self.scale.abs();
        let stretch = match size == Vec3::splat(size.x) {
            true => size,
            false => Vec3::AXES
                .map(|axis| (size * (rotation * axis)).length())
                .into(),
        };
        Self {
            pose: self.pose * Pose::from_parts(self.scale * local.translation, rotation),
            scale: stretch * self.scale.signum() * local.scale,
        }
    }

    /// Changes a child's transform so that it has `pose`.
    pub(crate) fn set_child_pose(&self, local: &mut Transform, pose: &Pose) {
        if *self == Self::IDENTITY {
            (local.translation, local.rotation) = (pose.translation, pose.rotation);
            return;
        }
        let relative = self.pose.inv_mul(pose);
        let translation = relative.translation / self.scale;
        // An axis that is scaled to nothing has no way to say where the child is.
        local.translation =
            Vec3::select(translation.is_finite_mask(), translation, local.translation);
        local.rotation = self.mirrored(relative.rotation);
    }

    /// A move in the world, as a child's transform has it. It is none along an axis with no scale.
    pub(crate) fn local_vector(&self, vector: Vec3) -> Vec3 {
        let local = self.pose.rotation.inverse() * vector / self.scale;
        Vec3::select(local.is_finite_mask(), local, Vec3::ZERO)
    }

    /// A rotation as it looks through the negative scales.
    fn mirrored(&self, rotation: Quat) -> Quat {
        let signs = self.scale.signum();
        let axis = rotation.xyz() * signs * signs.element_product();
        Quat::from_vec4(axis.extend(rotation.w))
    }

    pub(crate) fn is_usable(&self) -> bool {
        is_in_range(self.pose.translation) && is_in_range(self.scale)
    }
}

/// False for NaN.
pub(crate) fn is_in_range(point: Vec3) -> bool {
    point.abs().cmple(Vec3::splat(MAX_DISTANCE)).all()
}

/// A proper rotation, from any four numbers.
pub(crate) fn unit(rotation: Quat) -> Quat {
    Quat::from_vec4(Vec4::from(rotation).normalize_or(Vec4::W))
}
