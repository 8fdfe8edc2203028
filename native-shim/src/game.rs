//! A running game, with or without a window.

use std::sync::Arc;

use tenon_engine::{AssetRoot, Content, Hosted, Session, Settings, World};
use tenon_kit::Runtime;
use tenon_scene::{Prefabs, SceneFile};
use tenon_schema::{Catalog, Guest, Level, Mode};

pub(crate) const MAIN_SCENE: &str = "scenes/main.scene.json";

/// The linked-in plugins, playing a project's scenes.
pub struct Game {
    session: Session,
    root: AssetRoot,
}

impl Game {
    /// Loads the main scene, and attaches and starts its instances.
    pub fn open(root: AssetRoot) -> anyhow::Result<Self> {
        let (_, scene) = SceneFile::open(root.project().join(MAIN_SCENE))?;
        let mut runtime = Runtime::default();
        let types = (0..runtime.type_names()?.len() as u32).map(|index| runtime.describe(index));
        let catalog = Arc::new(Catalog::new(types.collect::<Result<_, _>>()?)?);
        let content = Content {
            prefabs: Prefabs::load(root.project()),
            root: root.clone(),
            unsaved_scene: None,
        };
        let guests = vec![Hosted {
            guest: Box::new(runtime),
            isolated: false,
        }];
        let mut session = Session::new(
            guests,
            catalog,
            content,
            Settings {
                mode: Mode::Play,
                ..Settings::default()
            },
        )?;
        session.load(&scene)?;
        session.settle()?;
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
