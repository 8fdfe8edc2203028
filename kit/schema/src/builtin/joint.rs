//! Holds one body to another.

use glam::{Vec2, Vec3};
use tenon_macros::Attribute;

use crate::EntityRef;

/// Holds the body at or above this entity to another, or to the world, as they stand when it first plays.
///
/// ```
/// # use tenon_schema::{glam::*, *};
/// let hinge = Hinge { limits: Some(vec2(0.0, 110.0)), ..Hinge::default() };
/// let door = Joint { kind: JointKind::Hinge(hinge), anchor: Vec3::X * -0.5, ..Joint::default() };
/// ```
#[derive(Attribute, Clone, Debug, Default, PartialEq)]
pub struct Joint {
    /// The motion that it allows.
    pub kind: JointKind,
    /// What it is held to: the body at or above that entity. With none, the world.
    pub other: EntityRef,
    /// Where it is, in this entity's space.
    #[attribute(unit = "m")]
    pub anchor: Vec3,
    /// Whether the two bodies bump into each other.
    pub collides: bool,
}

/// The motion that a [`Joint`] allows.
#[derive(Attribute, Clone, Copy, Debug, Default, PartialEq)]
pub enum JointKind {
    /// None.
    #[default]
    Fixed,
    /// Turning about one axis.
    Hinge(Hinge),
    /// Turning in any way.
    Ball,
    /// Moving along one axis.
    Slider(Slider),
    /// Any, against a pull towards the other entity's origin.
    Spring(Spring),
}

/// The settings of [`JointKind::Hinge`].
#[derive(Attribute, Clone, Copy, Debug, PartialEq)]
pub struct Hinge {
    /// In the entity's space.
    #[attribute(default = Vec3::Y)]
    pub axis: Vec3,
    /// The least and the greatest angle from where it starts. A range of a whole turn is no limit.
    #[attribute(unit = "°")]
    pub limits: Option<Vec2>,
    /// How fast the motor tries to turn it.
    #[attribute(unit = "°/s")]
    pub motor_speed: f32,
    /// The most that the motor gives. At 0 there is none, and with no speed it is a brake.
    #[attribute(range = 0.0.., unit = "N·m")]
    pub motor_torque: f32,
}

/// The settings of [`JointKind::Slider`].
#[derive(Attribute, Clone, Copy, Debug, PartialEq)]
pub struct Slider {
    /// In the entity's space.
    #[attribute(default = Vec3::X)]
    pub axis: Vec3,
    /// The least and the greatest distance from where it starts.
    #[attribute(unit = "m")]
    pub limits: Option<Vec2>,
    /// How fast the motor tries to move it.
    #[attribute(unit = "m/s")]
    pub motor_speed: f32,
    /// The most that the motor gives. At 0 there is none, and with no speed it is a brake.
    #[attribute(range = 0.0.., unit = "N")]
    pub motor_force: f32,
}

/// The settings of [`JointKind::Spring`].
#[derive(Attribute, Clone, Copy, Debug, PartialEq)]
pub struct Spring {
    /// At which it neither pulls nor pushes. With none, the length that it starts at.
    #[attribute(range = 0.0.., unit = "m")]
    pub length: Option<f32>,
    /// Its force for each metre from that length.
    #[attribute(default = 100.0, range = 0.0.., unit = "N/m")]
    pub stiffness: f32,
    /// Its force against each metre a second.
    #[attribute(default = 5.0, range = 0.0.., unit = "N·s/m")]
    pub damping: f32,
}

impl From<JointKind> for Joint {
    fn from(kind: JointKind) -> Self {
        Self {
            kind,
            ..Self::default()
        }
    }
}
