//! One sound that is playing, and how it is heard.

use kira::sound::static_sound::{StaticSoundData, StaticSoundHandle};
use kira::sound::{PlaybackState, Region};
use kira::track::TrackHandle;
use kira::{Decibels, Tween};
use tenon_engine::World;
use tenon_schema::glam::Vec3;

use crate::library::Clip;
use crate::stream::Stream;

/// A sound straight to one side still reaches the other ear.
const MAX_PAN: f32 = 0.8;

/// The game's camera, and the volume of all sound.
pub(crate) struct AudioListener {
    position: Vec3,
    right: Vec3,
    volume: f32,
}

/// How a sound reaches the listener. Every number is finite.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct VoiceLevels {
    pub(crate) amplitude: f32,
    pub(crate) pan: f32,
    pub(crate) pitch: f32,
}

impl AudioListener {
    pub(crate) fn new(world: &World, volume: f32) -> Self {
        let world_from_camera = world.world_from_local(world.game_camera());
        Self {
            position: world_from_camera.translation.into(),
            right: Vec3::from(world_from_camera.x_axis).normalize_or_zero(),
            volume,
        }
    }

    /// `place` is a point in the world, and how far the sound carries from there.
    pub(crate) fn levels_of(
        &self,
        volume: f32,
        pitch: f32,
        place: Option<(Vec3, f32)>,
    ) -> VoiceLevels {
        let (nearness, side) = place.map_or((1.0, 0.0), |(position, range)| {
            let offset = position - self.position;
            // Within a metre it moves to the middle, so that passing through it makes no jump.
            let side = offset.dot(self.right) / offset.length().max(1.0);
            (1.0 - offset.length() / range.max(0.0), side)
        });
        VoiceLevels {
            amplitude: within(volume, 0.0, 4.0, 0.0)
                * within(nearness, 0.0, 1.0, 0.0).powi(2)
                * self.volume,
            pan: within(side, -1.0, 1.0, 0.0) * MAX_PAN,
            pitch: within(pitch, 0.1, 10.0, 1.0),
        }
    }
}

fn within(number: f32, low: f32, high: f32, if_nan: f32) -> f32 {
    if number.is_nan() {
        if_nan
    } else {
        number.clamp(low, high)
    }
}

impl VoiceLevels {
    fn decibels(self) -> Decibels {
        Decibels((20.0 * self.amplitude.log10()).max(Decibels::SILENCE.0))
    }
}

/// Dropping it stops the sound.
pub(crate) enum Voice {
    Short(ShortVoice),
    Long(Stream),
}

impl Voice {
    /// `None` if the track is full.
    pub(crate) fn start(
        track: &mut TrackHandle,
        clip: &Clip,
        levels: VoiceLevels,
        looping: bool,
        from_seconds: f64,
    ) -> Option<Self> {
        match clip {
            Clip::Short(data) => {
                ShortVoice::start(track, data, levels, looping, from_seconds).map(Self::Short)
            }
            Clip::Long(file) => {
                Stream::start(track, file, levels, looping, from_seconds).map(Self::Long)
            }
        }
    }

    pub(crate) fn adjust(&mut self, levels: VoiceLevels, looping: bool) {
        match self {
            Self::Short(voice) => voice.adjust(levels, looping),
            Self::Long(stream) => stream.adjust(levels, looping),
        }
    }

    pub(crate) fn seconds(&self) -> f64 {
        match self {
            Self::Short(voice) => voice.handle.position(),
            Self::Long(stream) => stream.seconds(),
        }
    }

    pub(crate) fn has_ended(&self) -> bool {
        match self {
            Self::Short(voice) => voice.handle.state() == PlaybackState::Stopped,
            Self::Long(stream) => stream.has_ended(),
        }
    }
}

/// A sound that plays from memory.
pub(crate) struct ShortVoice {
    handle: StaticSoundHandle,
    levels: VoiceLevels,
    looping: bool,
}

impl ShortVoice {
    fn start(
        track: &mut TrackHandle,
        data: &StaticSoundData,
        levels: VoiceLevels,
        looping: bool,
        from_seconds: f64,
    ) -> Option<Self> {
        let data = data
            .volume(levels.decibels())
            .panning(levels.pan)
            .playback_rate(f64::from(levels.pitch))
            .loop_region(looping.then(Region::default))
            .start_position(from_seconds);
        Some(Self {
            handle: track.play(data).ok()?,
            levels,
            looping,
        })
    }

    fn adjust(&mut self, levels: VoiceLevels, looping: bool) {
        if std::mem::replace(&mut self.levels, levels) != levels {
            let tween = Tween::default();
            self.handle.set_volume(levels.decibels(), tween);
            self.handle.set_panning(levels.pan, tween);
            self.handle
                .set_playback_rate(f64::from(levels.pitch), tween);
        }
        if std::mem::replace(&mut self.looping, looping) != looping {
            self.handle.set_loop_region(looping.then(Region::default));
        }
    }
}

impl Drop for ShortVoice {
    fn drop(&mut self) {
        self.handle.stop(Tween::default());
    }
}
