//! Why physics refuses to go on.

use tenon_schema::Entity;
use tenon_schema::glam::Vec3;

use crate::joints::MAX_JOINTS;
use crate::shapes::MAX_TRIANGLES_IN_ALL;

/// A step that would take too much time or memory. It is not taken.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum PhysicsOverload {
    /// Too many colliders overlap.
    #[error(
        "too many colliders overlap near {near:.1}: the limit for this scene is {max_pairs} pairs; \
         spread them out, put them on a layer that ignores itself, or give meshes fewer triangles"
    )]
    Crowded {
        /// One that is in the crowd.
        entity: Entity,
        /// Where it is.
        near: Vec3,
        /// The limit, which grows with the scene.
        max_pairs: u64,
    },
    /// The mesh colliders have too many triangles together.
    #[error(
        "the mesh colliders have more than {MAX_TRIANGLES_IN_ALL} triangles in all; destroy those \
         that are no longer used, or give them simpler shapes"
    )]
    TooManyTriangles,
    /// There are too many joints.
    #[error("there are more than {MAX_JOINTS} joints; destroy those that are no longer used")]
    TooManyJoints,
}

impl PhysicsOverload {
    /// The entity to look at first.
    pub fn entity(&self) -> Option<Entity> {
        match self {
            Self::Crowded { entity, .. } => Some(*entity),
            Self::TooManyTriangles | Self::TooManyJoints => None,
        }
    }
}
