//! Times the same frames in `tenon drive` and in the native game.

use crate::measure::seconds;
use crate::support::{Drive, TestProject};

/// A component that prints the seconds of each hundred frames, for a game that has no other clock.
pub const STOPWATCH: &str = "
#[derive(tenon_kit::ComponentPlugin)]
struct Stopwatch {
    #[state(rebuilt)]
    started: Option<std::time::Instant>,
}

impl tenon_kit::ScenePlugin for Stopwatch {
    fn on_update(&mut self, cx: &mut tenon_kit::Context, _dt: f32) {
        if cx.frame() % 100 == 0 && let Some(started) = self.started.replace(std::time::Instant::now()) {
            println!(\"{}\", started.elapsed().as_secs_f64());
        }
    }
}
";

/// The mean seconds of a frame, over `hundreds` of them, after `skipped` hundreds. The game must
/// be at its start, and is stopped.
pub fn in_editor(drive: &mut Drive, skipped: u32, hundreds: u32) -> f64 {
    drive.step(skipped * 100);
    // In one command, since each ends by making the scene ready to draw, which the headless game does not.
    let time = seconds(|| drive.step(hundreds * 100));
    drive.just("stop");
    time / f64::from(hundreds * 100)
}

/// The same for the saved scene, which must have a [`STOPWATCH`].
pub fn in_game(project: &TestProject, skipped: u32, hundreds: u32, flags: &[&str]) -> f64 {
    let frames = ((skipped + hundreds) * 100 + 1).to_string();
    let printed = project
        .tenon(
            "run",
            &[&["--headless", "--frames", &frames], flags].concat(),
        )
        .ok();
    let times = printed.lines().filter_map(|line| line.parse::<f64>().ok());
    times.skip(skipped as usize).sum::<f64>() / f64::from(hundreds * 100)
}
