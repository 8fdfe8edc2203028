//! Sparks, smoke and rain.

use glam::{UVec2, Vec3};
use tenon_macros::Attribute;

use crate::{Color, Curve, Gradient, TextureRef};

/// Sends out many small pictures along the entity's +Y. They are not entities, and touch nothing.
///
/// ```
/// # use tenon_schema::*;
/// let bursts = vec![Burst { seconds: 0.0, count: 200 }];
/// let blast = Particles { rate: 0.0, bursts, looping: false, spread_degrees: 360.0, ..Particles::default() };
/// ```
#[derive(Attribute, Clone, Debug, PartialEq)]
pub struct Particles {
    /// Without this, those that are out live on. Switching it on starts a new cycle.
    pub emitting: bool,
    /// How many start in a second.
    #[attribute(range = 0.0..)]
    pub rate: f32,
    /// Those that start together.
    pub bursts: Vec<Burst>,
    /// The length of a cycle.
    #[attribute(range = 0.01.., unit = "s")]
    pub duration: f32,
    /// Whether one cycle follows another.
    pub looping: bool,
    /// How many more start at the end of this frame, when this goes back to 0.
    #[attribute(hidden)]
    pub requested: u32,
    /// How long each lives.
    #[attribute(range = 0.001.., unit = "s")]
    pub lifetime: f32,
    /// How much less than the full lifetime, speed and size each may have.
    #[attribute(range = 0.0..=1.0)]
    pub variation: f32,
    /// Where they start.
    #[attribute(group = "Motion")]
    pub shape: EmitterShape,
    /// The shape's width, height and depth.
    #[attribute(group = "Motion", show_if = shape != EmitterShape::Point)]
    pub shape_size: Vec3,
    /// The full width of the cone that they start in.
    #[attribute(group = "Motion", label = "Spread", range = 0.0..=360.0, unit = "°")]
    pub spread_degrees: f32,
    /// How fast they start.
    #[attribute(group = "Motion", unit = "m/s")]
    pub speed: f32,
    /// What pulls them, in world space.
    #[attribute(group = "Motion")]
    pub gravity: Vec3,
    /// How quickly the air slows them.
    #[attribute(group = "Motion", range = 0.0..)]
    pub drag: f32,
    /// How far they wander.
    #[attribute(group = "Motion", range = 0.0.., unit = "m")]
    pub turbulence: f32,
    /// The fastest that they turn, either way. Unless it is 0, each starts at any angle.
    #[attribute(group = "Motion", label = "Spin", unit = "°/s")]
    pub spin_degrees: f32,
    /// Whether those that are out move with the entity.
    #[attribute(group = "Motion")]
    pub attached: bool,
    /// Their width.
    #[attribute(group = "Look", range = 0.0.., unit = "m")]
    pub size: f32,
    /// Multiplies that, from birth at 0 to death at 1.
    #[attribute(group = "Look")]
    pub size_over_life: Curve,
    /// Their colour. One that is brighter than white blooms.
    #[attribute(group = "Look")]
    pub color: Color,
    /// Multiplies that, from birth at 0 to death at 1.
    #[attribute(group = "Look")]
    pub color_over_life: Gradient,
    /// Their picture. With none, each is a soft dot.
    #[attribute(group = "Look")]
    pub image: TextureRef,
    /// The columns and the rows of frames in the picture, which play once in a life.
    #[attribute(group = "Look")]
    pub grid: UVec2,
    /// Whether their light is added to what is behind them, as for fire.
    #[attribute(group = "Look")]
    pub additive: bool,
    /// How much of its past path each draws.
    #[attribute(group = "Look", range = 0.0.., unit = "s")]
    pub trail: f32,
}

impl Default for Particles {
    fn default() -> Self {
        let clear = Color {
            a: 0.0,
            ..Color::WHITE
        };
        Self {
            emitting: true,
            rate: 40.0,
            bursts: Vec::new(),
            duration: 1.0,
            looping: true,
            requested: 0,
            lifetime: 1.5,
            variation: 0.3,
            shape: EmitterShape::Point,
            shape_size: Vec3::ONE,
            spread_degrees: 40.0,
            speed: 2.0,
            gravity: Vec3::ZERO,
            drag: 0.0,
            turbulence: 0.0,
            spin_degrees: 0.0,
            attached: false,
            size: 0.2,
            size_over_life: Curve::constant(1.0),
            color: Color::WHITE,
            color_over_life: Gradient::linear([(0.5, Color::WHITE), (1.0, clear)]),
            image: TextureRef::default(),
            grid: UVec2::ONE,
            additive: false,
            trail: 0.0,
        }
    }
}

/// Particles that start together.
#[derive(Attribute, Clone, Copy, Debug, PartialEq)]
pub struct Burst {
    /// How far into each cycle.
    #[attribute(range = 0.0.., unit = "s")]
    pub seconds: f32,
    /// How many.
    pub count: u32,
}

impl Default for Burst {
    fn default() -> Self {
        Self {
            seconds: 0.0,
            count: 30,
        }
    }
}

/// Where particles start, round their entity.
#[derive(Attribute, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum EmitterShape {
    /// At its centre.
    #[default]
    Point,
    /// Anywhere in a box.
    Box,
    /// Anywhere in a ball, or a disc if it has no height.
    Sphere,
    /// On a level circle.
    Ring,
}
