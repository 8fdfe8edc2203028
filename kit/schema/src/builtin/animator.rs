//! Moves a model's parts and bones.

use tenon_macros::Attribute;

use crate::ClipRef;

/// Plays a clip on the entity's model. Choosing another clip fades over to it, from its start.
///
/// ```
/// # use tenon_schema::{glam::*, *};
/// let walking = Animator { clip: "assets/hero.glb#walk".into(), ..Animator::default() };
/// ```
#[derive(Attribute, Clone, Debug, PartialEq)]
pub struct Animator {
    /// The clip, such as `assets/hero.glb#walk`. A file alone means its first clip.
    pub clip: ClipRef,
    /// Whether its time moves.
    pub playing: bool,
    /// Whether it starts again at its end, instead of holding its last pose.
    pub looping: bool,
    /// 1 is as it was made; below 0 it runs backwards.
    pub speed: f32,
    /// How long a change of clip takes.
    #[attribute(label = "Fade", range = 0.0.., unit = "s")]
    pub fade_seconds: f32,
}

impl Default for Animator {
    fn default() -> Self {
        Self {
            clip: ClipRef::default(),
            playing: true,
            looping: true,
            speed: 1.0,
            fade_seconds: 0.2,
        }
    }
}
