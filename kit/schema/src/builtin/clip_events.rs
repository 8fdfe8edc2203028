//! Tells code when a clip has come to a moment.

use tenon_macros::Attribute;

use crate::ClipRef;

/// Sends plugins' events as the entity's animator passes moments of its clips.
///
/// ```
/// # use tenon_schema::{glam::*, *};
/// let clip = "assets/hero.glb#walk".into();
/// let step = ClipEvent { clip, seconds: 0.4, event: "Footstep".into(), label: "left".into() };
/// let steps = ClipEvents { events: vec![step] };
/// ```
#[derive(Attribute, Clone, Debug, Default, PartialEq)]
pub struct ClipEvents {
    /// What to send, and when.
    pub events: Vec<ClipEvent>,
}

/// One line of [`ClipEvents`].
#[derive(Attribute, Clone, Debug, Default, PartialEq)]
pub struct ClipEvent {
    /// The clip. With none, whichever plays.
    pub clip: ClipRef,
    /// How far into the clip. A time past its end means the end.
    #[attribute(label = "Time", range = 0.0.., unit = "s")]
    pub seconds: f32,
    /// The name of the event's type. If it has a field `entity`, that gets this entity.
    pub event: String,
    /// The text for the event's field `label`, if it has one.
    pub label: String,
}
