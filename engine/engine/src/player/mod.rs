//! All that reaches a game from outside: its seed, the passing of time, input and saved values.

pub(crate) mod controls;
mod held;
mod keys;
mod recording;
mod saves;
#[cfg(test)]
mod tests;

use std::cell::{RefCell, RefMut};
use std::path::PathBuf;
use std::rc::Rc;

use tenon_schema::glam::Vec2;
use tenon_schema::{HostError, Input, InputEvent, Value};

pub(crate) use self::controls::{Controls, UpdateKind};
use self::held::HeldInput;
pub(crate) use self::recording::NamedKey;
pub use self::recording::{Recording, RecordingError, StoredEvent};
use self::saves::{Saves, WrittenSaves};
use crate::{Checkpoint, MAIN_SCENE};

/// The source of one play's input, live or replayed. Clones are the same player, so keys stay held
/// and a recording goes on when a new session takes the game over.
#[derive(Clone)]
pub struct Player(Rc<RefCell<PlayerInner>>);

pub(crate) struct PlayerInner {
    queue: Vec<InputEvent>,
    pub(crate) controls: Controls,
    /// What the frames so far have been given.
    held: HeldInput,
    /// After a rollback: what the person holds by now, which the next live frame catches up with.
    really_held: Option<HeldInput>,
    /// Whether `held` is the person's doing, and not a replay's or a rollback's.
    is_live: bool,
    saves: Saves,
    /// The start of this play, and its frames if it records.
    recording: Recording,
    is_recording: bool,
    replay: Option<Recording>,
}

/// The part of a player that belongs to the game's state, and so to a checkpoint.
#[derive(Clone, Default)]
pub(crate) struct PlayerCheckpoint {
    controls: Controls,
    held: HeldInput,
    written: WrittenSaves,
}

/// Plays the main scene with a seed of 0, and keeps saves only in memory.
impl Default for Player {
    fn default() -> Self {
        Self::new(MAIN_SCENE, 0, None)
    }
}

impl Player {
    /// Events past this many for one frame are dropped, and every key is let go.
    pub const MAX_QUEUED: usize = 4096;

    /// A live player of the scene at a project-relative path. With no folder, saves stay in memory.
    pub fn new(scene: &str, seed: u64, saves: Option<PathBuf>) -> Self {
        Self(Rc::new(RefCell::new(PlayerInner {
            queue: Vec::new(),
            controls: Controls::default(),
            held: HeldInput::default(),
            really_held: None,
            is_live: false,
            saves: Saves::new(saves),
            recording: Recording::new(scene, seed),
            is_recording: false,
            replay: None,
        })))
    }

    /// Plays a recording, with its own saves in memory. Live input counts again once it ends.
    pub fn replaying(recording: Recording) -> Self {
        let player = Self::new(recording.scene(), recording.seed(), None);
        let mut inner = player.inner();
        inner.saves = Saves::holding(recording.saves());
        inner.replay = Some(recording);
        drop(inner);
        player
    }

    /// Keeps every frame's input from now on. Call it before the first frame.
    pub fn record(&self) {
        self.inner().is_recording = true;
    }

    /// The play so far.
    pub fn recording(&self) -> Recording {
        let inner = self.inner();
        inner.recording.clone().with_saves(inner.saves.found())
    }

    /// The project-relative path of the scene that the play starts with.
    pub fn scene(&self) -> String {
        self.inner().recording.scene().into()
    }

    /// The seed of the plugins' random numbers.
    pub fn seed(&self) -> u64 {
        self.inner().recording.seed()
    }

    /// Queues an event for the next frame. One with a number that is not finite is dropped.
    pub fn send(&self, event: InputEvent) {
        let queue = &mut self.inner().queue;
        match (queue.last_mut(), event) {
            _ if !is_valid(event) => {}
            // A mouse can report many times a frame, and goes on doing so while the game is paused.
            (Some(last @ InputEvent::Pointer(_)), InputEvent::Pointer(_))
            | (Some(last @ InputEvent::Screen(_)), InputEvent::Screen(_)) => *last = event,
            (Some(InputEvent::Look(sum)), InputEvent::Look(more)) if (*sum + more).is_finite() => {
                *sum += more
            }
            _ => queue.push(event),
        }
        truncate_events(queue);
    }

    /// Takes input and saves back to a checkpoint, or with none to the start of the play. The next
    /// live frame gets the presses and releases that lead to what the person holds by then.
    ///
    /// The recording keeps the later frames until another is played, so it can still show a fault.
    /// After an error, which names a save's file that cannot be put back, the game goes on as if
    /// it had been.
    pub fn roll_back(&self, checkpoint: Option<&Checkpoint>) -> Result<(), HostError> {
        match checkpoint {
            Some(checkpoint) => self.restore(&checkpoint.player),
            None => self.restore(&PlayerCheckpoint::default()),
        }
    }

    fn restore(&self, state: &PlayerCheckpoint) -> Result<(), HostError> {
        let inner = &mut *self.inner();
        let held = std::mem::replace(&mut inner.held, state.held.clone());
        if std::mem::take(&mut inner.is_live) {
            inner.really_held = Some(held);
        }
        inner.controls = state.controls.clone();
        inner.saves.roll_back(&state.written)
    }

    pub(crate) fn checkpoint(&self) -> PlayerCheckpoint {
        let inner = self.inner();
        PlayerCheckpoint {
            controls: inner.controls.clone(),
            held: inner.held.clone(),
            written: inner.saves.written().clone(),
        }
    }

    /// The seconds and the events of frame number `frame`, which really took `dt`.
    pub(crate) fn begin_frame(&self, frame: u64, dt: f32) -> (f32, Vec<InputEvent>) {
        let inner = &mut *self.inner();
        let mut live = std::mem::take(&mut inner.queue);
        let replayed = inner.replay.as_ref().and_then(|replay| replay.frame(frame));
        inner.is_live = replayed.is_none();
        if let Some(really_held) = inner.really_held.take_if(|_| replayed.is_none()) {
            live.splice(..0, inner.held.events_to(&really_held));
            truncate_events(&mut live);
        } else if let Some(really_held) = &mut inner.really_held {
            really_held.take(&live);
        }
        let (dt, events) = replayed.unwrap_or((dt, live));
        inner.held.take(&events);
        if inner.is_recording {
            inner.recording.set_last_frame(frame, dt, &events);
        }
        (dt, events)
    }

    pub(crate) fn load(&self, key: &str) -> Result<Option<Value>, HostError> {
        self.inner().saves.load(key)
    }

    pub(crate) fn save(&self, key: &str, value: Option<&Value>) -> Result<(), HostError> {
        self.inner().saves.save(key, value)
    }

    pub(crate) fn inner(&self) -> RefMut<'_, PlayerInner> {
        self.0.borrow_mut()
    }
}

fn truncate_events(events: &mut Vec<InputEvent>) {
    if events.len() > Player::MAX_QUEUED {
        events.truncate(Player::MAX_QUEUED - 1);
        events.push(InputEvent::ReleaseAll);
    }
}

fn is_valid(event: InputEvent) -> bool {
    match event {
        InputEvent::Key(_, value) => value.is_finite(),
        InputEvent::Pad(number, key, value) => {
            number < Input::MAX_GAMEPADS && key.is_on_gamepad() && value.is_finite()
        }
        InputEvent::Pointer(point) | InputEvent::Touch(_, point) => {
            point.is_none_or(|point| point.is_finite())
        }
        InputEvent::Look(by) | InputEvent::Scroll(by) => by.is_finite(),
        InputEvent::Screen(size) => size.is_finite() && size.min_element() >= 1.0,
        InputEvent::SafeArea(insets) => insets
            .iter()
            .all(|it| it.cmpge(Vec2::ZERO).all() && it.cmplt(Vec2::splat(0.5)).all()),
        InputEvent::Text(_) | InputEvent::Compose(_) | InputEvent::ReleaseAll => true,
    }
}
