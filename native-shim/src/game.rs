//! A running game, with or without a window.

use tenon_engine::{AssetRoot, Checkpoint, GameSettings, Player, Session, World};
use tenon_kit::Runtime;
use tenon_schema::Level;

/// The linked-in plugins, playing a project's scenes.
pub struct Game {
    pub(crate) session: Session,
    root: AssetRoot,
}

impl Game {
    /// Loads the main scene, and attaches and starts its instances.
    pub fn open(root: AssetRoot, player: Player) -> anyhow::Result<Self> {
        let settings = GameSettings::load(root.project())?;
        Self::with_settings(root, settings, player)
    }

    pub(crate) fn with_settings(
        root: AssetRoot,
        settings: GameSettings,
        player: Player,
    ) -> anyhow::Result<Self> {
        let session =
            Session::start_game(Box::new(Runtime::default()), root.clone(), settings, player)?;
        let mut game = Self { session, root };
        game.log_notes();
        Ok(game)
    }

    /// Plays one frame of `dt` seconds.
    pub fn frame(&mut self, dt: f32) -> anyhow::Result<()> {
        self.session.frame(dt)?;
        self.log_notes();
        Ok(())
    }

    /// Stops and detaches every instance.
    pub fn finish(mut self) -> anyhow::Result<()> {
        Ok(self.session.end()?)
    }

    /// How many frames have finished.
    pub fn frames(&self) -> u64 {
        self.session.frames()
    }

    /// Whether a plugin has asked for the game to end.
    pub fn is_quitting(&self) -> bool {
        self.session.status().quitting
    }

    /// All of the game's state.
    pub fn state(&mut self) -> anyhow::Result<Checkpoint> {
        Ok(self.session.checkpoint()?)
    }

    /// The world.
    pub fn world(&self) -> &World {
        self.session.world()
    }

    /// The project's files.
    pub fn root(&self) -> &AssetRoot {
        &self.root
    }

    fn log_notes(&mut self) {
        for note in self.session.take_notes() {
            match note.level {
                Level::Error => tracing::error!("{}", note.text),
                _ => tracing::warn!("{}", note.text),
            }
        }
    }
}
