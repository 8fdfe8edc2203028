//! The native game: hands the plugins that are linked in straight to the engine. No code is loaded.
//!
//! A game's whole `main.rs` is `use plugins as _;` and:
//!
//! ```no_run
//! fn main() -> std::process::ExitCode {
//!     tenon_native_shim::main()
//! }
//! ```

mod arguments;
mod game;
#[cfg(feature = "window")]
mod window;

use std::fs::{self, File};
use std::io::{IsTerminal, Write};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use tenon_engine::{FIXED_DT, Player, Recording};
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::arguments::Arguments;
pub use crate::game::Game;

/// Plays the main scene as the command line says, and reports any failure on standard error.
pub fn main() -> ExitCode {
    let logger = tracing_subscriber::fmt()
        .with_writer(std::io::stderr)
        .with_ansi(std::io::stderr().is_terminal());
    let logger = logger
        .without_time()
        .with_target(false)
        .with_file(true)
        .with_line_number(true);
    let filter = Targets::new()
        .with_default(Level::INFO)
        .with_target("winit", Level::ERROR);
    // A game that has set up its own logging keeps it.
    let _ = logger.finish().with(filter).try_init();
    match Arguments::from_env().and_then(run) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(arguments: Arguments) -> anyhow::Result<()> {
    let recording = arguments
        .replay
        .as_deref()
        .map(Recording::open)
        .transpose()?;
    let mut game = Game::open(
        arguments.root,
        recording.map(Player::replaying).unwrap_or_default(),
    )?;
    if !arguments.headless {
        #[cfg(feature = "window")]
        return window::run(game, arguments.frames);
        #[cfg(not(feature = "window"))]
        anyhow::bail!(
            "this build has no window; pass --headless, or build it with the `window` feature"
        );
    }
    let started = Instant::now();
    let mut digests = arguments.digests.map(File::create).transpose()?;
    loop {
        if let Some(file) = &mut digests {
            writeln!(file, "{}", game.state()?.digest())?;
        }
        if arguments.frames == Some(game.frames()) {
            break;
        }
        game.frame(FIXED_DT)?;
        // With no end to hurry to, keep to real time.
        if arguments.frames.is_none() {
            let due = Duration::from_secs_f32(FIXED_DT).mul_f64(game.frames() as f64);
            std::thread::sleep(due.saturating_sub(started.elapsed()));
        }
    }
    if let Some(path) = arguments.facts {
        fs::write(path, game.state()?.facts())?;
    }
    game.finish()
}
