//! Reaches one node of a model.

use tenon_macros::Attribute;

use crate::Transform;

/// Makes the entity stand for a node of the model above it. The entity follows the node, and moving
/// the entity moves the node.
///
/// ```
/// # use tenon_schema::{glam::*, *};
/// let hand = ModelNode::from("Hand.R");
/// ```
#[derive(Attribute, Clone, Debug, Default, PartialEq)]
pub struct ModelNode {
    /// The node's name in the model's file. The second node of a name is `Name#2`.
    pub name: String,
    /// How far the node is from where its file and its clips put it, along its own axes.
    pub offset: Transform,
    /// The transform that the engine first gave the entity.
    ///
    /// The engine moves no entity during a hook. So code that needs a new node's place at once
    /// writes the entity's transform here while this is none, reads the answer back and applies it.
    #[attribute(hidden)]
    pub first_transform: Option<Transform>,
}

impl From<&str> for ModelNode {
    fn from(name: &str) -> Self {
        Self {
            name: name.into(),
            ..Self::default()
        }
    }
}
