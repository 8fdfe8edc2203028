//! The stage, the sound and the gamepads, whoever owns the window.

use tenon_devices::{Gamepads, Mixer};
use tenon_stage::{Stage, open_assets};

use crate::Game;

pub(crate) struct Media {
    stage: Stage,
    mixer: Mixer,
    gamepads: Gamepads,
}

impl Media {
    /// Waits for the first scene's models and textures, so that the first picture is whole.
    pub(crate) fn new(game: &Game) -> Self {
        let mut stage = Stage::new(open_assets(game.root().clone()));
        stage.sync(game.world());
        let (mixer, gamepads) = (Mixer::new(game.root().clone()), Gamepads::new());
        stage.finish_loading();
        Self {
            stage,
            mixer,
            gamepads,
        }
    }

    /// Plays a frame with its sound. Gamepads count only if the game `has_focus`.
    pub(crate) fn frame(
        &mut self,
        game: &mut Game,
        dt: f32,
        has_focus: bool,
    ) -> anyhow::Result<()> {
        for event in self.gamepads.poll().filter(|_| has_focus) {
            game.session.player().send(event);
        }
        game.frame(dt)?;
        for problem in self.mixer.update(&mut game.session) {
            tracing::warn!("{problem}");
        }
        Ok(())
    }

    pub(crate) fn set_suspended(&mut self, suspended: bool) {
        self.mixer.set_paused(suspended);
        if !suspended {
            // Buttons that were pressed meanwhile were for another program.
            self.gamepads.poll().for_each(drop);
        }
    }

    /// What there is to draw now.
    pub(crate) fn stage(&mut self, game: &Game) -> &Stage {
        self.stage.sync(game.world());
        &self.stage
    }
}
