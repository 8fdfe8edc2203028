//! `tenon verify`: plays the game in wasm and natively, and compares every frame.

use std::path::Path;
use std::process::{Command, Output};

use anyhow::{Context, Result, bail};
use tenon_core::{Console, Project};
use tenon_engine::{AssetRoot, FIXED_DT, Session};
use tenon_project::GameOptions;
use tenon_wasm::{GuestOptions, Sandbox};

use crate::cli::Verify;
use crate::{headless, run};

/// Fails at the first frame that differs. Frame 0 is the scene once it has started.
pub fn both_ways(verify: &Verify, console: Console) -> Result<String> {
    let project = Project::open(&verify.project.dir)?;
    let component = std::fs::read(headless::build(project.clone(), console.clone())?)?;
    let options = GameOptions {
        lto: verify.lto,
        ..GameOptions::default()
    };
    let program = run::build(&project, options, console)?;
    let scratch = tempfile::tempdir_in(project.state_dir())?;
    let native = |flag, frames| {
        play_natively(
            &project,
            &program,
            flag,
            &scratch.path().join("report"),
            frames,
        )
    };
    let (digests, ending) = native("--digests", verify.frames)?;

    let grants = tenon_core::approved_grants(&tenon_core::user_dir(), &project);
    let root = AssetRoot::new(project.dir()).approving(&grants);
    let guest = Sandbox::new()?
        .compile(&component)?
        .instantiate(&GuestOptions {
            grants,
            ..GuestOptions::default()
        })?;
    let mut session =
        Session::start_game(Box::new(guest), root).context("the editor's game cannot start")?;
    let mut digests = digests.lines();
    for frame in 0..=verify.frames {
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
    }
    Ok(format!(
        "All {} frames are identical in the editor and the game.",
        verify.frames
    ))
}

/// Returns the file that `flag` makes the game write, and how the game ended.
fn play_natively(
    project: &Project,
    program: &Path,
    flag: &str,
    file: &Path,
    frames: u64,
) -> Result<(String, Output)> {
    std::fs::write(file, "")?;
    let mut game: Command = run::command(project, program);
    game.args(["--headless", "--frames", &frames.to_string(), flag])
        .arg(file);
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
