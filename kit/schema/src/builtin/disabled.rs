//! Takes an entity out of the game for a while.

use tenon_macros::Attribute;

/// The entity and its descendants are not drawn or heard, take no part in physics, and get no
/// updates, contacts or clicks.
#[derive(Attribute, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Disabled {}
