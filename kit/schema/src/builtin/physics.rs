//! What physics moves, and what it bumps into.

use glam::Vec3;
use tenon_macros::Attribute;

/// Lets physics move the entity. Its shape is its [`Collider`] and those of its descendants.
///
/// ```
/// # use tenon_schema::{glam::*, *};
/// let anvil = RigidBody { mass: 80.0, ..RigidBody::default() };
/// ```
#[derive(Attribute, Clone, Debug, PartialEq)]
pub struct RigidBody {
    /// Code moves it by its transform instead. It pushes other bodies, and nothing pushes it.
    pub kinematic: bool,
    /// How heavy it is.
    #[attribute(range = 0.001.., unit = "kg")]
    pub mass: f32,
    /// How much of gravity it feels.
    pub gravity_scale: f32,
    /// How quickly it slows down by itself.
    #[attribute(range = 0.0..)]
    pub linear_damping: f32,
    /// How quickly it stops turning by itself.
    #[attribute(range = 0.0..)]
    pub angular_damping: f32,
    /// Physics never turns it.
    pub lock_rotation: bool,
    /// It cannot pass through other bodies, however fast it is. Scenery stops it anyway.
    pub continuous: bool,
}

impl Default for RigidBody {
    fn default() -> Self {
        Self {
            kinematic: false,
            mass: 1.0,
            gravity_scale: 1.0,
            linear_damping: 0.0,
            angular_damping: 0.05,
            lock_rotation: false,
            continuous: false,
        }
    }
}

/// A solid shape, or a trigger. It scales with its entity. With no [`RigidBody`] on or above the
/// entity, it is part of the scenery.
///
/// ```
/// # use tenon_schema::{glam::*, *};
/// let ball = Collider { bounce: 0.8, ..ColliderShape::Sphere.into() };
/// ```
#[derive(Attribute, Clone, Debug, PartialEq)]
pub struct Collider {
    /// Its form.
    pub shape: ColliderShape,
    /// The box that the shape fills. A mesh is stretched by it.
    #[attribute(unit = "m")]
    pub size: Vec3,
    /// Its centre, in the entity's space.
    #[attribute(unit = "m")]
    pub offset: Vec3,
    /// Things pass through it, and hooks hear of that.
    pub trigger: bool,
    /// 0 is ice, 1 is rubber.
    #[attribute(range = 0.0..)]
    pub friction: f32,
    /// How much speed a bounce keeps. Of two colliders, the higher counts.
    #[attribute(range = 0.0..=1.0)]
    pub bounce: f32,
    /// The layer that it is on.
    #[attribute(range = 0..=31)]
    pub layer: u8,
    /// The layers that it passes through.
    pub ignores: Vec<u8>,
}

impl Default for Collider {
    fn default() -> Self {
        Self {
            shape: ColliderShape::Box,
            size: Vec3::ONE,
            offset: Vec3::ZERO,
            trigger: false,
            friction: 0.5,
            bounce: 0.0,
            layer: 0,
            ignores: Vec::new(),
        }
    }
}

impl From<ColliderShape> for Collider {
    fn from(shape: ColliderShape) -> Self {
        Self {
            shape,
            ..Self::default()
        }
    }
}

/// The form of a [`Collider`].
#[derive(Attribute, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ColliderShape {
    /// A box.
    #[default]
    Box,
    /// A ball, as wide as the largest side.
    Sphere,
    /// An upright capsule.
    Capsule,
    /// An upright cylinder.
    Cylinder,
    /// The triangles of the entity's mesh. As a trigger, or on a body that physics moves, their convex hull.
    Mesh,
}

/// An upright capsule that code walks with `cx.move_character`: it slides along walls and climbs steps.
///
/// ```
/// # use tenon_schema::{glam::*, *};
/// let child = CharacterController { height: 1.2, ..CharacterController::default() };
/// ```
#[derive(Attribute, Clone, Debug, PartialEq)]
pub struct CharacterController {
    /// From the feet, which are at the entity's origin, to the top of the head.
    #[attribute(range = 0.01.., unit = "m")]
    pub height: f32,
    /// Half its width.
    #[attribute(range = 0.005.., unit = "m")]
    pub radius: f32,
    /// The highest step that it climbs.
    #[attribute(range = 0.0.., unit = "m")]
    pub step_height: f32,
    /// The steepest slope that it climbs.
    #[attribute(label = "Max Slope", range = 0.0..=90.0, unit = "°")]
    pub max_slope_degrees: f32,
    /// The layer that it is on.
    #[attribute(range = 0..=31)]
    pub layer: u8,
    /// The layers that it passes through.
    pub ignores: Vec<u8>,
}

impl Default for CharacterController {
    fn default() -> Self {
        Self {
            height: 1.8,
            radius: 0.3,
            step_height: 0.3,
            max_slope_degrees: 45.0,
            layer: 0,
            ignores: Vec::new(),
        }
    }
}
