//! What a guest asks of the running game.

use glam::Vec3;

use super::calls::declare_calls;
use crate::{Contact, Control, Entity, HostError, Input, Value};

/// The table of the `game` calls that need only forwarding; see `calls.rs`.
#[doc(hidden)]
#[macro_export]
macro_rules! with_game_calls {
    ($macro:ident) => {
        $macro! {
            game:

            /// The player's input, as the current pass sees it.
            fn input() -> Input;

            /// As [`Input::controls`], for one gamepad alone.
            fn gamepad(number: u32) -> Vec<Control>;

            /// The names of an action's keys.
            fn action_keys(action: &str) -> Result<Vec<String>, HostError>;

            /// Gives an action other keys, by their names. Outside play, nothing happens.
            fn rebind(action: &str, keys: Vec<String>) -> Result<(), HostError>;

            /// Gives every action its keys from the project's settings again.
            fn reset_bindings();

            /// What has happened to entities since the last pass.
            fn signals() -> Vec<(Entity, Signal)>;

            /// How the game runs.
            fn status() -> Status;

            /// Changes how the game runs. Outside play, nothing happens.
            fn request(request: Request) -> Result<(), HostError>;

            /// Plays a sound once, through a bus.
            fn play_on_bus(bus: &str, sound: Sound) -> Result<(), HostError>;

            /// The loudness of a bus.
            fn bus_volume(bus: &str) -> f32;

            /// Sets it. Outside play, nothing happens.
            fn set_bus_volume(bus: &str, volume: f32) -> Result<(), HostError>;

            /// The entity whose camera the game looks through.
            fn camera(&space) -> Option<Entity>;

            /// How far an entity's animator has come.
            fn playback(&space, entity: Entity) -> Option<Playback>;

            /// What was saved under `key`.
            fn load(key: &str) -> Result<Option<Value>, HostError>;

            /// Saves a value under `key` for later runs, or forgets it.
            fn save(key: &str, value: Option<Value>) -> Result<(), HostError>;
        }
    };
}

/// The `game` interface.
pub trait GameHost {
    with_game_calls!(declare_calls);
}

/// Something that happened to an entity, for a hook of each of its instances.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Signal {
    /// `on_click`.
    Click,
    /// `on_contact`.
    ContactBegan(Contact),
    /// `on_contact_end`.
    ContactEnded(Contact),
}

/// How the game runs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Status {
    /// The game's seconds in one real second.
    pub time_scale: f32,
    /// The real seconds of this frame.
    pub real_dt: f32,
    /// The loudness of all sound.
    pub volume: f32,
    /// The acceleration of free fall, in metres a second squared.
    pub gravity: Vec3,
    /// Whether the pointer is hidden and held in place.
    pub cursor_locked: bool,
    /// Whether the game ends after this frame.
    pub quitting: bool,
}

impl Default for Status {
    fn default() -> Self {
        Self {
            time_scale: 1.0,
            real_dt: 0.0,
            volume: 1.0,
            gravity: Vec3::new(0.0, -9.81, 0.0),
            cursor_locked: false,
            quitting: false,
        }
    }
}

/// A change to how the game runs.
#[derive(Clone, Debug, PartialEq)]
pub enum Request {
    /// Sets [`Status::time_scale`], from 0 to 100, for the frames after this one.
    TimeScale(f32),
    /// Sets [`Status::volume`], from 0 to 4.
    Volume(f32),
    /// Sets [`Status::gravity`].
    Gravity(Vec3),
    /// Sets [`Status::cursor_locked`].
    LockCursor(bool),
    /// Plays a sound once.
    Play(Sound),
    /// Starts an entity's clip again.
    Rewind(Entity),
    /// Ends the game after this frame.
    Quit,
}

/// A sound to play once.
///
/// ```
/// # use tenon_schema::{glam::*, *};
/// let step = Sound::new("assets/step.wav").pitch(1.1).at(Vec3::ZERO, 15.0);
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Sound {
    /// The project-relative path of its file.
    pub path: String,
    /// 1 is as recorded.
    pub volume: f32,
    /// 2 is twice as fast, and an octave higher.
    pub pitch: f32,
    /// Where it comes from, in world space, and how many metres it carries.
    pub place: Option<(Vec3, f32)>,
}

impl Sound {
    /// The file at a project-relative path, as recorded.
    pub fn new(path: impl AsRef<str>) -> Self {
        Self {
            path: path.as_ref().into(),
            volume: 1.0,
            pitch: 1.0,
            place: None,
        }
    }

    /// Sets its loudness.
    #[must_use]
    pub fn volume(self, volume: f32) -> Self {
        Self { volume, ..self }
    }

    /// Sets its speed and pitch.
    #[must_use]
    pub fn pitch(self, pitch: f32) -> Self {
        Self { pitch, ..self }
    }

    /// Makes it come from a point in the world, and fade out over `range` metres.
    #[must_use]
    pub fn at(self, position: Vec3, range: f32) -> Self {
        Self {
            place: Some((position, range)),
            ..self
        }
    }
}

/// How far an animator has come.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Playback {
    /// Seconds into the clip.
    pub time: f32,
    /// The clip's seconds.
    pub length: f32,
    /// Whether a clip that does not loop has reached its end.
    pub finished: bool,
}
