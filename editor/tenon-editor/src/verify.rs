//! `tenon verify`: plays the game in wasm and natively, and compares every frame.

use std::path::Path;
use std::process::{Command, Output};

use anyhow::{Context, Result, bail};
use tenon_core::{Console, Project};
use tenon_engine::{AssetRoot, FIXED_DT, GameSettings, Player, Recording, Session};
use tenon_project::GameOptions;
use tenon_wasm::GuestOptions;

use crate::cli::Verify;
use crate::{headless, run};

/// Fails at the first frame that differs. Frame 0 is the scene once it has started.
pub fn both_ways(verify: &Verify, console: Console) -> Result<String> {
    let project = Project::open(&verify.project.dir)?;
    let recording = verify.replay.as_deref().map(Recording::open).transpose()?;
    let frames = verify
        .frames
        .or(recording.as_ref().map(Recording::frames))
        .unwrap_or(600);
    let player = recording.map(Player::replaying).unwrap_or_default();
    let component = headless::Built::new(project.clone(), console.clone())?.program()?;
    let options = GameOptions {
        lto: verify.lto,
        ..GameOptions::default()
    };
    let program = run::build(&project, options, console)?;
    let scratch = tempfile::tempdir_in(project.state_dir())?;
    // With nothing to replay, an empty recording still gives both sides one seed and no saves.
    let empty = scratch.path().join("empty");
    player.recording().save(&empty)?;
    let replay = verify.replay.as_ref().unwrap_or(&empty);
    let native = |flag, frames| {
        play_natively(
            &project,
            &program,
            replay,
            flag,
            &scratch.path().join("report"),
            frames,
        )
    };
    let (digests, ending) = native("--digests", frames)?;

    let grants = tenon_core::approved_grants(&tenon_core::user_dir(), &project);
    let root = AssetRoot::new(project.dir()).approving(&grants);
    let guest = component.instantiate(&GuestOptions {
        grants,
        ..GuestOptions::default()
    })?;
    let mut session = Session::start_game(
        Box::new(guest),
        root,
        GameSettings::load(project.dir())?,
        player,
    )
    .context("the editor's game cannot start")?;
    let mut digests = digests.lines();
    for frame in 0..=frames {
        if frame > 0 {
            session
                .frame(FIXED_DT)
                .with_context(|| format!("the editor's game failed in frame {frame}"))?;
        }
        let Some(digest) = digests.next() else {
            bail!(
                "the native game failed in frame {frame}:\n{}",
                String::from_utf8_lossy(&ending.stderr).trim_end()
            );
        };
        let state = session.checkpoint()?;
        if state.digest().to_string() != digest {
            bail!(
                "frame {frame} differs: {}",
                difference(&state.facts(), &native("--facts", frame)?.0)
            );
        }
        if session.status().quitting {
            break;
        }
    }
    Ok(format!(
        "All {} frames are identical in the editor and the game.",
        session.frames()
    ))
}

/// Returns the file that `flag` makes the game write, and how the game ended.
fn play_natively(
    project: &Project,
    program: &Path,
    replay: &Path,
    flag: &str,
    file: &Path,
    frames: u64,
) -> Result<(String, Output)> {
    std::fs::write(file, "")?;
    let mut game: Command = run::command(project, program);
    game.args(["--headless", "--frames", &frames.to_string(), flag])
        .arg(file)
        .arg("--replay")
        .arg(replay);
    let ending = game
        .output()
        .with_context(|| format!("cannot run {}", program.display()))?;
    Ok((std::fs::read_to_string(file)?, ending))
}

/// Both are lines of a place, a tab and a value.
fn difference(editor: &str, game: &str) -> String {
    let [editor, game] = [editor, game].map(|facts| {
        facts
            .lines()
            .filter_map(|line| line.split_once('\t'))
            .collect::<Vec<_>>()
    });
    let first =
        (0..editor.len().max(game.len())).find(|&index| editor.get(index) != game.get(index));
    let Some(index) = first else {
        return "a second native run did not repeat it, so a plugin depends on the clock, threads or other outside state".into();
    };
    let place = editor
        .get(index)
        .filter(|(place, _)| game.iter().all(|(other, _)| other != place))
        .or(game.get(index))
        .map_or("", |fact| fact.0);
    let value = |facts: &[(&str, &str)]| {
        facts
            .iter()
            .find(|fact| fact.0 == place)
            .map_or("absent", |fact| fact.1)
            .to_owned()
    };
    format!(
        "{place} is {} in the editor, and {} in the game",
        value(&editor),
        value(&game)
    )
}
