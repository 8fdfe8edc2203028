//! One run of the game, and what it leaves behind: a recording, and after a failure a log.

use std::fs;
use std::path::{Path, PathBuf};

use tenon_engine::{AssetRoot, GameSettings, MAIN_SCENE, Player, Recording};
use tenon_schema::InputEvent;

use crate::arguments::Arguments;
use crate::reporting::guard;
use crate::{Game, folders};

pub(crate) struct GameRun {
    pub(crate) game: Game,
    #[cfg(feature = "window")]
    pub(crate) settings: GameSettings,
    /// The length of the recording that it replays.
    pub(crate) replay_frames: Option<u64>,
    outputs: RunOutputs,
}

struct RunOutputs {
    heading: String,
    user_dir: Option<PathBuf>,
    record: Option<(PathBuf, Player)>,
}

impl GameRun {
    pub(crate) fn start(arguments: &Arguments) -> anyhow::Result<Self> {
        let data = arguments.data.clone().map_or_else(folders::data_dir, Ok)?;
        let settings = GameSettings::load(&data)?;
        let user_dir = folders::user_dir(arguments.user_dir.as_deref(), &settings.id_in(&data));
        let replay = arguments.replay.as_deref().map(Recording::open);
        let replay = replay.transpose()?;
        let replay_frames = replay.as_ref().map(Recording::frames);
        let player = replay.map(Player::replaying).unwrap_or_else(|| {
            if user_dir.is_none() {
                tracing::warn!("there is no home folder, so saves are not kept; pass --user-dir");
            }
            let seed = arguments.seed.unwrap_or_else(|| settings.seed());
            let saves = user_dir.as_ref().map(|dir| dir.join("saves"));
            Player::new(MAIN_SCENE, seed, saves)
        });
        let version = settings.version.as_deref().unwrap_or("with no version");
        let outputs = RunOutputs {
            heading: format!(
                "{} {version}, on {} {}, with the seed {}",
                settings.title_in(&data),
                std::env::consts::OS,
                std::env::consts::ARCH,
                player.seed()
            ),
            user_dir,
            record: arguments.record.clone().map(|path| (path, player.clone())),
        };
        if arguments.record.is_some() {
            player.record();
            // A bad path shows now, and not after an hour's play.
            outputs.save_recording()?;
        }
        let root = AssetRoot::new(data).approving(&arguments.allowed);
        let game = guard(|| Game::with_settings(root, settings.clone(), player));
        Ok(Self {
            game: game.map_err(|error| outputs.fail(error, 0))?,
            #[cfg(feature = "window")]
            settings,
            replay_frames,
            outputs,
        })
    }

    pub(crate) fn send(&self, event: InputEvent) {
        self.game.session.player().send(event);
    }

    /// Lets go of every key, and writes the recording: the system may end the game with no warning.
    pub(crate) fn suspend(&self) -> anyhow::Result<()> {
        self.send(InputEvent::ReleaseAll);
        self.outputs.save_recording()
    }

    /// Ends the game. After a failure, no more hooks run.
    pub(crate) fn finish(self, outcome: anyhow::Result<()>) -> anyhow::Result<()> {
        let Self { game, outputs, .. } = self;
        let frames = game.frames();
        let outcome = match outcome {
            Ok(()) => guard(|| game.finish()),
            Err(error) => {
                // Dropping runs authors' code, whose own panic must not hide the first.
                let _ = guard(move || {
                    drop(game);
                    Ok(())
                });
                Err(error)
            }
        };
        outcome.map_err(|error| outputs.fail(error, frames))?;
        outputs.save_recording()
    }
}

impl RunOutputs {
    fn save_recording(&self) -> anyhow::Result<()> {
        if let Some((path, player)) = &self.record {
            player.recording().save(path)?;
        }
        Ok(())
    }

    /// Returns `error`, with where it was logged.
    fn fail(&self, error: anyhow::Error, frames: u64) -> anyhow::Error {
        let mut text = format!("{error:#}");
        if let Err(error) = self.save_recording() {
            text += &format!("\n{error:#}");
        }
        let entry = format!("{}\nFailed after {frames} frames:\n{text}\n", self.heading);
        match self.user_dir.as_deref().map(|dir| write_log(dir, &entry)) {
            Some(Ok(log)) => anyhow::anyhow!("{text}\nThis is also in {}", log.display()),
            Some(Err(error)) => anyhow::anyhow!("{text}\nThe log cannot be written: {error}"),
            None => anyhow::anyhow!(text),
        }
    }
}

fn write_log(dir: &Path, entry: &str) -> std::io::Result<PathBuf> {
    let path = dir.join("crash.log");
    fs::create_dir_all(dir)?;
    fs::write(&path, entry).map(|()| path)
}
