//! What checkpoints add to a frame.

use tenon_engine::{FIXED_DT, Session};

use crate::measure::{Samples, compare, seconds, time};
use crate::movers;

/// The editor takes one for each 0.9 s of game time.
const FRAMES_APART: u32 = 54;
const FRAMES: u32 = 10 * FRAMES_APART;

pub fn run() {
    let component = movers::component(&movers::project());
    let scene = movers::scene(10_000, |index, record| {
        movers::add_mover(index, record);
        movers::add_cube(record);
    });
    let [mut with, mut without] = [(); 2].map(|()| movers::session(&component, &scene));
    let (mut held, mut worst) = (None, Vec::new());
    let frame = |session: &mut Session| session.frame(FIXED_DT).unwrap();
    compare(
        "Mean frame with checkpoints, 10,000 / without",
        1.1,
        15,
        |_| {
            let times: Vec<f64> = (0..FRAMES)
                .map(|index| {
                    seconds(|| {
                        if index % FRAMES_APART == 0 {
                            with.renew_checkpoint(&mut held).unwrap();
                        }
                        frame(&mut with);
                    })
                })
                .collect();
            worst.push(times.iter().copied().fold(0.0, f64::max));
            times.iter().sum::<f64>() / f64::from(FRAMES)
        },
        |_| {
            (0..FRAMES)
                .map(|_| seconds(|| frame(&mut without)))
                .sum::<f64>()
                / f64::from(FRAMES)
        },
    );
    println!(
        "  the worst frame in {FRAMES}: {}",
        time(worst.into_iter().collect::<Samples>().median())
    );
}
