//! Going into play and out of it.

use std::path::Path;
use std::time::Instant;

use tenon_engine::{Player, Recording};
use tenon_schema::{Call, Level};

use super::{EditorMode, Workspace};
use crate::command::{Answer, Error, Reply, Result, refuse, refused};
use crate::play::{Game, Playing};
use crate::tuned::Tuned;
use crate::view::PlayStatus;

fn not_playing() -> Error {
    refused("the game is not playing")
}

impl Workspace {
    pub(crate) fn game(&self) -> Option<&Game> {
        match &self.mode {
            EditorMode::Editing => None,
            EditorMode::Playing { game, .. } => Some(game),
        }
    }

    pub(crate) fn playing(&mut self) -> Result<Playing<'_>> {
        self.game_parts().ok_or_else(not_playing)
    }

    pub(crate) fn play_status(&self) -> PlayStatus {
        let (game, tuned) = (self.game(), self.tuned.get(&self.played_or_active()));
        PlayStatus {
            state: game.map(|it| it.state().clone()).unwrap_or_default(),
            document: game.map(|_| self.played_or_active()),
            cursor_locked: game.is_some_and(|it| it.session.status().cursor_locked),
            has_recording: self.last_player.is_some(),
            frame: game.map_or(0, |it| it.session.frames()),
            tuned: tuned.map_or(0, Tuned::count),
        }
    }

    pub(crate) fn start_or_resume(&mut self) -> Result<()> {
        if let EditorMode::Editing = self.mode {
            if self.documents.active().is_data() {
                return self.play_beside_data();
            }
            let inputs = self.reader().0.inputs;
            let player = inputs.live_player(inputs.code.settings().game.seed());
            self.begin_play(player)?;
        }
        Ok(self.playing()?.start_or_resume()?)
    }

    pub(crate) fn replay(&mut self, path: &Path) -> Result<()> {
        if self.game().is_some() {
            refuse!("a replay starts the game afresh; stop it first");
        }
        let recording = Recording::open(path).map_err(refused)?;
        let scene = recording.scene();
        if self.documents.active().path() != Some(scene) {
            refuse!("the recording starts in {scene}; open that scene first");
        }
        self.begin_play(Player::replaying(recording))?;
        self.start_or_resume()
    }

    pub(crate) fn save_recording(&self, path: &Path) -> Result<()> {
        let player = self.last_player.as_ref();
        let player = player.ok_or_else(|| refused("nothing has been played yet"))?;
        player.recording().save(path).map_err(refused)
    }

    fn begin_play(&mut self, player: Player) -> Result<()> {
        self.documents.active().require_readable()?;
        self.editing().tell_menus(&Call::PlayModeChanged(true))?;
        self.documents.active_mut().history.end_gesture();
        (self.tuned).insert(self.documents.active().id(), Tuned::default());
        player.record();
        self.last_player = Some(player.clone());
        self.mode = EditorMode::Playing {
            game: Box::new(Game::new(self.reader().0.inputs, player)),
            scene: self.documents.active().id(),
            edit_session_has: Some(self.menus.revision()),
        };
        Ok(self.show_data_to_game()?)
    }

    pub(crate) fn step_frames(&mut self, frames: u32) -> Result<()> {
        self.show_data_to_game()?;
        self.playing()?.step_frames(frames)?;
        self.stop_if_quit()
    }

    pub(super) fn play_in_real_time(&mut self, now: Instant) {
        let Ok(mut playing) = self.playing() else {
            return;
        };
        let is_due = playing.game.next_frame().is_some_and(|due| due <= now);
        let has_run = is_due && playing.frame_in_real_time(now).is_ok();
        playing.game.pause_sound_with_time();
        if has_run {
            // A fault is in the console.
            let _ = self.stop_if_quit();
        }
    }

    fn stop_if_quit(&mut self) -> Result<()> {
        if !self.game().is_some_and(Game::has_quit) {
            return Ok(());
        }
        self.console.say(Level::Info, "The game quit.");
        self.stop()
    }

    /// The game has stopped also if this returns a fault.
    pub(crate) fn stop(&mut self) -> Result<()> {
        let EditorMode::Playing {
            game,
            edit_session_has,
            ..
        } = std::mem::replace(&mut self.mode, EditorMode::Editing)
        else {
            return Err(not_playing());
        };
        let mut faults = game.end();
        faults.iter().for_each(|it| self.console.say_fault(it));
        if !self.retry_rejected_code() && edit_session_has != Some(self.menus.revision()) {
            self.renew_edit_session();
        }
        let told = self.editing().tell_menus(&Call::PlayModeChanged(false));
        Ok(faults.pop().map_or(told, |it| Err(Box::new(it)))?)
    }

    /// In play too, this is a step in the document.
    pub(crate) fn keep_tuned(&mut self) -> Answer {
        let revision = self.menus.revision();
        if let EditorMode::Playing {
            edit_session_has, ..
        } = &mut self.mode
            && edit_session_has.replace(revision) != Some(revision)
        {
            self.editing().renew();
        }
        let id = self.documents.active().id();
        let mut tuned = self.tuned.remove(&id).unwrap_or_default();
        let result = (self.editing()).step("Keep Tuned Values", |step| {
            step.keep_tuned(&tuned).map(|()| Reply::Done)
        });
        if result.is_ok() {
            tuned.forget_kept();
        }
        self.tuned.insert(id, tuned);
        let answer = result?;
        // If the game loads this scene again, it is now the document that has the values.
        if let Ok(mut playing) = self.playing() {
            playing.renew_content()?;
        }
        answer
    }
}
