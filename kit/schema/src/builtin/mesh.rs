//! What an entity looks like.

use tenon_macros::Attribute;

use crate::ModelRef;

/// Draws a primitive or a model.
///
/// ```
/// # use tenon_schema::{glam::*, *};
/// let ball = Mesh::from(Primitive::Sphere);
/// let tree = Mesh { model: "assets/tree.glb".into(), ..Mesh::default() };
/// ```
#[derive(Attribute, Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    /// The shape that is drawn when no model is chosen.
    pub primitive: Primitive,
    /// A glTF model to draw instead.
    pub model: ModelRef,
}

impl From<Primitive> for Mesh {
    fn from(primitive: Primitive) -> Self {
        Self {
            primitive,
            ..Self::default()
        }
    }
}

/// A simple shape of unit size, centred on the entity.
#[derive(Attribute, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "each is named after its shape")]
pub enum Primitive {
    #[default]
    Cube,
    Sphere,
    Plane,
    Cylinder,
    Cone,
    Capsule,
}
