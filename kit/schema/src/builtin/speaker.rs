//! Sound that lasts.

use tenon_macros::Attribute;

use crate::SoundRef;

/// Plays music or a lasting sound while the game runs.
///
/// ```
/// # use tenon_schema::{glam::*, *};
/// let music = Speaker { sound: "assets/theme.ogg".into(), ..Speaker::default() };
/// ```
#[derive(Attribute, Clone, Debug, PartialEq)]
pub struct Speaker {
    /// What it plays. Choosing another starts that one.
    pub sound: SoundRef,
    /// Switching this off pauses it.
    pub playing: bool,
    /// Whether it starts again at its end.
    pub looping: bool,
    /// 1 is as recorded.
    #[attribute(range = 0.0..=4.0)]
    pub volume: f32,
    /// The bus whose volume multiplies that.
    pub bus: String,
    /// 2 is twice as fast, and an octave higher.
    #[attribute(range = 0.1..=10.0)]
    pub pitch: f32,
    /// Whether it comes from the entity's place, as the camera hears it.
    pub positional: bool,
    /// How far a positional sound carries.
    #[attribute(range = 0.1.., unit = "m", show_if = positional)]
    pub range: f32,
}

impl Default for Speaker {
    fn default() -> Self {
        Self {
            sound: SoundRef::default(),
            playing: true,
            looping: true,
            volume: 1.0,
            bus: "music".into(),
            pitch: 1.0,
            positional: false,
            range: 50.0,
        }
    }
}
