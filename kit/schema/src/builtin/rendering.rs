//! When, and for which cameras, things are drawn.

use tenon_macros::Attribute;

/// How an entity and all below it are drawn, down to the next that has one of these.
///
/// ```
/// # use tenon_schema::*;
/// let weapon = Rendering { layer: 1, casts_shadow: false, ..Rendering::default() };
/// ```
#[derive(Attribute, Clone, Copy, Debug, PartialEq)]
pub struct Rendering {
    /// Only cameras with this among their `layers` see it.
    #[attribute(range = 0..=31)]
    pub layer: u8,
    /// Whether it keeps light from what is behind it.
    pub casts_shadow: bool,
    /// Without this, it shows through whatever is in front.
    pub depth_test: bool,
    /// Higher orders are drawn later, and so over lower ones.
    pub order: i16,
    /// How far a shader may move its vertices without its vanishing at the screen's edge.
    #[attribute(range = 0.0.., unit = "m")]
    pub margin: f32,
}

impl Default for Rendering {
    fn default() -> Self {
        Self {
            layer: 0,
            casts_shadow: true,
            depth_test: true,
            order: 0,
            margin: 0.0,
        }
    }
}
