//! Position, rotation and scale.

use glam::{Affine3A, Mat3, Quat, Vec3};
use tenon_macros::Attribute;

/// Where an entity is, relative to its parent. Y is up, -Z is forward, and units are metres.
///
/// ```
/// # use tenon_schema::{glam::*, *};
/// let mut eye = Transform::from_translation(Vec3::X);
/// eye.look_at(Vec3::ZERO);
/// assert!(eye.forward().abs_diff_eq(Vec3::NEG_X, 1e-6));
/// ```
#[derive(Attribute, Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Transform {
    /// The offset from the parent, in metres.
    pub translation: Vec3,
    /// The rotation, relative to the parent.
    pub rotation: Quat,
    /// The size along each of the entity's own axes.
    pub scale: Vec3,
}

const _: () = assert!(size_of::<Transform>() == Transform::FLOATS * size_of::<f32>());
// SAFETY: a transform is ten `f32`s with no padding, as asserted above.
unsafe impl bytemuck::Zeroable for Transform {}
// SAFETY: as above, and every bit pattern is an `f32`.
unsafe impl bytemuck::Pod for Transform {}

impl Transform {
    /// No offset, no rotation and a scale of one.
    pub const IDENTITY: Self = Self::from_translation(Vec3::ZERO);
    /// How many `f32`s one takes in a flat list.
    pub const FLOATS: usize = 10;

    /// An unrotated, unscaled transform.
    pub const fn from_translation(translation: Vec3) -> Self {
        Self {
            translation,
            rotation: Quat::IDENTITY,
            scale: Vec3::ONE,
        }
    }

    /// The nearest transform to a matrix. Shear is lost.
    pub fn from_affine(matrix: Affine3A) -> Self {
        let (scale, rotation, translation) = matrix.to_scale_rotation_translation();
        // An axis scaled to nothing leaves the rotation undefined.
        let rotation = if rotation.is_finite() {
            rotation.normalize()
        } else {
            Quat::IDENTITY
        };
        Self {
            translation,
            rotation,
            scale,
        }
    }

    /// The matrix from the entity's space to its parent's.
    #[inline]
    pub fn to_affine(&self) -> Affine3A {
        Affine3A::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }

    /// The direction that it faces.
    #[inline]
    pub fn forward(&self) -> Vec3 {
        self.rotation * Vec3::NEG_Z
    }

    /// Turns to face `target`, staying upright. A target at the same place changes nothing.
    pub fn look_at(&mut self, target: Vec3) {
        self.look_along(-(self.translation - target), Vec3::Y);
    }

    /// Turns to face a direction, with its top towards `up`. A direction of zero changes nothing.
    pub fn look_along(&mut self, direction: Vec3, up: Vec3) {
        if let Some(back) = (-direction).try_normalize() {
            let right = up.cross(back).try_normalize().unwrap_or(Vec3::X);
            self.rotation = Quat::from_mat3(&Mat3::from_cols(right, back.cross(right), back));
        }
    }
}

impl Default for Transform {
    fn default() -> Self {
        Self::IDENTITY
    }
}
