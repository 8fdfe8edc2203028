//! The game with no window, sound or gamepad.

use std::fs::{self, File};
use std::io::Write;
use std::time::{Duration, Instant};

use anyhow::Context;
use tenon_engine::FIXED_DT;

use crate::arguments::Arguments;
use crate::play::GameRun;
use crate::reporting::guard;

/// Plays until the game quits, or to the last frame that `arguments` ask for.
pub(crate) fn run(arguments: &Arguments) -> anyhow::Result<()> {
    let mut play = GameRun::start(arguments)?;
    let outcome = guard(|| play_out(&mut play, arguments));
    play.finish(outcome)
}

fn play_out(play: &mut GameRun, arguments: &Arguments) -> anyhow::Result<()> {
    let (game, frames) = (&mut play.game, arguments.frames.or(play.replay_frames));
    let started = Instant::now();
    let mut digests = (arguments.digests.as_ref())
        .map(|path| File::create(path).with_context(|| format!("cannot write {}", path.display())))
        .transpose()?;
    loop {
        if let Some(file) = &mut digests {
            writeln!(file, "{}", game.state()?.digest())?;
        }
        if frames == Some(game.frames()) || game.is_quitting() {
            break;
        }
        game.frame(FIXED_DT)?;
        // With no last frame given, keep to real time.
        if frames.is_none() {
            let due = Duration::from_secs_f32(FIXED_DT).mul_f64(game.frames() as f64);
            std::thread::sleep(due.saturating_sub(started.elapsed()));
        }
    }
    if let Some(path) = &arguments.facts {
        fs::write(path, game.state()?.facts())
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(())
}
