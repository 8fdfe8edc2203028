//! The game inside the editor: its frames and its checkpoints.

mod edits;
mod faults;
mod sessions;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use tenon_devices::{Gamepads, Mixer};
use tenon_engine::{Checkpoint, FIXED_DT, FaultReport, Player, Session, SourceDocument};
use tenon_scene::Document;
use tenon_schema::{Call, Level, Mode};

use self::faults::SwitchedOff;
use crate::command::Faulted;
use crate::menus::{self, Menus};
use crate::session_inputs::{SessionInputs, empty_session};
use crate::tuned::Tuned;
use crate::view::PlayState;

/// With the longest frame, a checkpoint is then at most a second of game time old.
const CHECKPOINT_SECONDS: f64 = 0.9;
const FRAME: Duration = Duration::from_nanos(1_000_000_000 / 60);

/// Owns one play, from Play to Stop.
pub(crate) struct Game {
    pub(crate) session: Session,
    player: Player,
    state: PlayState,
    /// `None` while the game has never started without a fault.
    checkpoint: Option<Checkpoint>,
    /// The game's time at the checkpoint; `None` if the user has changed the game since.
    checkpoint_time: Option<f64>,
    /// Whether `session` has guests that can go on.
    is_runnable: bool,
    /// Its guests were replaced after a fault, and have not had `on_reload` yet.
    is_rewound: bool,
    off: SwitchedOff,
    /// The open data assets that have unsaved edits, by path.
    unsaved_data: BTreeMap<String, Arc<Document>>,
    /// Only while a person is there.
    devices: Option<(Mixer, Gamepads)>,
    last_frame: Instant,
    next_frame: Instant,
}

/// All that play may change: the game, the tuned values and the menus' values. Never a document.
pub(crate) struct Playing<'a> {
    pub(crate) game: &'a mut Game,
    pub(crate) tuned: &'a mut Tuned,
    pub(crate) menus: &'a mut Menus,
    pub(crate) inputs: SessionInputs<'a>,
}

impl Game {
    /// A paused game that has not loaded its scene yet.
    pub(crate) fn new(inputs: SessionInputs<'_>, player: Player) -> Self {
        let devices = || (Mixer::new(inputs.files.root().clone()), Gamepads::new());
        Self {
            session: empty_session(),
            player,
            state: PlayState::Paused,
            checkpoint: None,
            checkpoint_time: None,
            is_runnable: false,
            is_rewound: false,
            off: SwitchedOff::default(),
            unsaved_data: BTreeMap::new(),
            devices: inputs.code.is_interactive().then(devices),
            last_frame: Instant::now(),
            next_frame: Instant::now(),
        }
    }

    pub(crate) fn state(&self) -> &PlayState {
        &self.state
    }

    pub(crate) fn player(&self) -> &Player {
        &self.player
    }

    pub(crate) fn has_quit(&self) -> bool {
        self.session.status().quitting
    }

    pub(crate) fn asset_changed(&mut self, path: &str) {
        self.devices
            .iter_mut()
            .for_each(|(mixer, _)| mixer.file_changed(path));
    }

    /// Sound stands still while time does.
    pub(crate) fn pause_sound_with_time(&mut self) {
        let is_paused = self.state != PlayState::Playing;
        self.devices
            .iter_mut()
            .for_each(|(mixer, _)| mixer.set_paused(is_paused));
    }

    /// When the next frame is due. Time runs by itself only while a person is there.
    pub(crate) fn next_frame(&self) -> Option<Instant> {
        let is_running = self.state == PlayState::Playing && self.is_runnable;
        (is_running && self.devices.is_some()).then_some(self.next_frame)
    }

    pub(crate) fn pause(&mut self) {
        if self.state == PlayState::Playing {
            self.state = PlayState::Paused;
        }
    }

    fn resume(&mut self) {
        (self.state, self.next_frame) = (PlayState::Playing, Instant::now());
        self.last_frame = self.next_frame - FRAME;
    }

    /// Runs its plugins' last hooks, and returns their faults.
    pub(crate) fn end(mut self) -> Vec<FaultReport> {
        let session = &mut self.session;
        let ended = menus::call_all(session, &Call::PlayModeChanged(false))
            .and_then(|()| menus::call_all(session, &Call::Unload))
            .and_then(|()| session.end());
        let mut faults = session.take_contained();
        faults.extend(ended.err().map(|report| *report));
        faults
    }

    fn take_session(&mut self, session: Session) {
        (self.session, self.checkpoint_time) = (session, None);
        (self.is_runnable, self.is_rewound) = (true, false);
    }
}

/// A fault that these return has been recovered from: the game waits at its checkpoint.
impl Playing<'_> {
    pub(crate) fn start_or_resume(&mut self) -> Faulted {
        self.guarded(Self::make_runnable)
            .map(|()| self.game.resume())
    }

    /// Stops early if the game quits.
    pub(crate) fn step_frames(&mut self, frames: u32) -> Faulted {
        self.game.state = PlayState::Paused;
        self.guarded(|playing| {
            playing.make_runnable()?;
            for _ in 0..frames {
                playing.frame(FIXED_DT)?;
                if playing.game.has_quit() {
                    break;
                }
            }
            Ok(())
        })
    }

    pub(crate) fn frame_in_real_time(&mut self, now: Instant) -> Faulted {
        let dt = now - std::mem::replace(&mut self.game.last_frame, now);
        self.game.next_frame = (self.game.next_frame + FRAME).max(now);
        self.guarded(|playing| playing.frame(dt.as_secs_f32()))
    }

    /// Has these data assets stand in for their files.
    pub(crate) fn set_unsaved_data(
        &mut self,
        documents: BTreeMap<String, Arc<Document>>,
    ) -> Faulted {
        if self.game.unsaved_data == documents {
            return Ok(());
        }
        (self.game.unsaved_data, self.game.checkpoint_time) = (documents.clone(), None);
        self.guarded(|it| it.game.session.set_unsaved_data(documents))
    }

    /// Gives the game the data assets as they are now, and the prefabs and the document for what it loads next.
    pub(crate) fn renew_content(&mut self) -> Faulted {
        // A resource may take new values, which a later fault must not undo.
        self.game.checkpoint_time = None;
        self.guarded(|it| it.game.session.set_content(it.inputs.content(Mode::Play)))
    }
}

impl Playing<'_> {
    fn frame(&mut self, dt: f32) -> Faulted {
        let now = self.game.session.elapsed();
        if (self.game.checkpoint_time).is_none_or(|time| now - time >= CHECKPOINT_SECONDS) {
            self.take_checkpoint()?;
            self.game.checkpoint_time = Some(now);
        }
        let Game {
            session,
            devices,
            player,
            ..
        } = &mut *self.game;
        if let Some((_, gamepads)) = devices {
            gamepads.poll().for_each(|event| player.send(event));
        }
        session.frame_with(dt, &mut |session| {
            let scene = self.inputs.other_scene(session.origins());
            self.tuned.enter_scene(scene.map(SourceDocument::path));
            self.tuned.apply(session)
        })?;
        for problem in devices
            .iter_mut()
            .flat_map(|(mixer, _)| mixer.update(session))
        {
            self.inputs.console.say(Level::Error, problem);
        }
        Ok(())
    }

    fn take_checkpoint(&mut self) -> Faulted {
        self.game
            .session
            .renew_checkpoint(&mut self.game.checkpoint)?;
        self.tuned.take_checkpoint();
        Ok(())
    }

    /// Before the user changes the game: a fault will then cost no frame and no earlier change.
    fn prepare_for_change(&mut self) -> Faulted {
        if self.game.is_runnable {
            self.take_checkpoint()?;
            self.game.checkpoint_time = None;
        }
        Ok(())
    }
}
