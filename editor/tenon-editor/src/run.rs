//! `tenon run`: builds the native game and plays it.

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::{Context, Result};
use tenon_core::{Console, PREBUILT_DIR, Project};
use tenon_engine::AssetRoot;
use tenon_project::GameOptions;

use crate::cli::Run;
use crate::headless;

/// Plays the saved main scene, and ends as the game does.
pub fn game(run: &Run, console: Console) -> Result<ExitCode> {
    let project = Project::open(&run.project.dir)?;
    let options = GameOptions {
        window: !run.headless,
        debug: run.debug,
        lto: run.lto,
    };
    let program = build(&project, options, console)?;
    let mut game = command(&project, &program);
    if run.headless {
        game.arg("--headless");
    }
    for (flag, number) in [("--frames", run.frames), ("--seed", run.seed)] {
        if let Some(number) = number {
            game.arg(flag).arg(number.to_string());
        }
    }
    for (flag, file) in [("--record", &run.record), ("--replay", &run.replay)] {
        game.args(file.iter().flat_map(|file| [Path::new(flag), file]));
    }
    hand_over(&mut game).with_context(|| format!("cannot run {}", program.display()))
}

/// Builds the native game, unless it would lack a type that only a prebuilt component has.
pub fn build(project: &Project, options: GameOptions, console: Console) -> Result<PathBuf> {
    let grants = tenon_core::approved_grants(&tenon_core::user_dir(), project);
    tenon_core::repair_after_kill(&AssetRoot::new(project.dir()).approving(&grants), &console);
    // Only loading them tells which types the prebuilt components have.
    if project.dir().join(PREBUILT_DIR).exists() {
        let core = headless::load(project.clone(), console)?;
        core.ask(tenon_core::Command::CheckNative).wait()?;
    }
    Ok(project.build_game(options)?)
}

/// Runs a game that was built from `project` on that project's files.
pub fn command(project: &Project, program: &Path) -> Command {
    let mut game = Command::new(program);
    game.arg("--data").arg(project.dir());
    // Whoever keeps Tenon's own files apart, as tests do, wants the game's saves kept apart too.
    if std::env::var_os("TENON_USER_DIR").is_some() {
        game.arg("--user-dir")
            .arg(tenon_core::user_dir().join("games"));
    }
    for folder in tenon_core::approved_grants(&tenon_core::user_dir(), project) {
        game.arg("--allow").arg(folder);
    }
    game
}

/// The game takes this process's place, so a signal meant for it leaves no game running.
#[cfg(unix)]
fn hand_over(game: &mut Command) -> std::io::Result<ExitCode> {
    Err(std::os::unix::process::CommandExt::exec(game))
}

#[cfg(not(unix))]
fn hand_over(game: &mut Command) -> std::io::Result<ExitCode> {
    let code = (game.status()?.code()).and_then(|code| u8::try_from(code).ok());
    Ok(code.map_or(ExitCode::FAILURE, ExitCode::from))
}
