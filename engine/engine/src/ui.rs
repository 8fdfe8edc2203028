//! Where the game's widgets are on the screen.

use tenon_schema::Entity;
use tenon_schema::glam::Vec2;

use crate::World;

/// A panel or a button that has the pointer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Pointed {
    pub(crate) entity: Entity,
    pub(crate) clickable: bool,
}

/// The buttons that should look hovered and pressed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct UiPointer {
    /// The one under the pointer.
    pub hovered: Option<Entity>,
    /// The one that a release would click.
    pub pressed: Option<Entity>,
}

/// The frontmost panel or button at a point, on a screen of so many pixels.
pub(crate) fn widget_at(_world: &World, _point: Vec2, _screen: Vec2) -> Option<Pointed> {
    None
}
