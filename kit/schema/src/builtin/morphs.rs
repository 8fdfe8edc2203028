//! Changes the shape of a model's meshes.

use tenon_macros::Attribute;

/// Sets morph targets by name, in place of the model's own weights and its clips'. On an entity that
/// stands for a node, it reaches only the meshes at and below that node.
///
/// ```
/// # use tenon_schema::{glam::*, *};
/// let smile = Morphs { weights: vec![MorphWeight { name: "Smile".into(), weight: 0.8 }] };
/// ```
#[derive(Attribute, Clone, Debug, Default, PartialEq)]
pub struct Morphs {
    /// The targets that it sets.
    pub weights: Vec<MorphWeight>,
}

/// One line of [`Morphs`].
#[derive(Attribute, Clone, Debug, Default, PartialEq)]
pub struct MorphWeight {
    /// The target's name in the model's file, or else its number, from 0.
    pub name: String,
    /// 0 leaves the target out, and 1 is its whole shape.
    #[attribute(step = 0.01)]
    pub weight: f32,
}
