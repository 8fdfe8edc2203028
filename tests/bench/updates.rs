//! The cost of one instance's update, in the editor and in the game.

use std::hint::black_box;

use tenon_engine::FIXED_DT;
use tenon_migrate::Stored;

use crate::measure::{Samples, compare, seconds};
use crate::movers;

const COUNT: usize = 100_000;
const FRAMES: u32 = 100;

/// The plugin's arithmetic, on the platform's own `sin` and `cos`.
struct Plain {
    speed: f32,
    velocity: [f32; 3],
    turned: f32,
    translation: [f32; 3],
    rotation: [f32; 4],
}

fn plain() -> Vec<Plain> {
    let one = |index| Plain {
        speed: movers::speed(index),
        velocity: [0.1, 0.0, 0.05],
        turned: 0.0,
        translation: [0.0; 3],
        rotation: [0.0; 4],
    };
    (0..COUNT).map(one).collect()
}

fn play_plain(all: &mut [Plain]) -> f64 {
    per_update(seconds(|| {
        for _ in 0..FRAMES {
            let dt = black_box(FIXED_DT);
            for one in black_box(&mut *all) {
                one.turned += one.speed * dt;
                let (sin, cos) = (one.turned.to_radians() * 0.5).sin_cos();
                one.rotation = [0.0, sin, 0.0, cos];
                one.translation =
                    std::array::from_fn(|axis| one.translation[axis] + one.velocity[axis] * dt);
            }
        }
    }))
}

fn per_update(seconds: f64) -> f64 {
    seconds / f64::from(FRAMES) / COUNT as f64
}

pub fn run() {
    let project = movers::project();
    movers::save(&project, &movers::scene(COUNT, movers::add_mover));
    let (mut drive, mut baseline) = (project.drive(), plain());
    drive.build();
    drive.just("play");
    compare(
        "Update, 100,000, in the editor / plain loop",
        3.0,
        9,
        |_| per_update(seconds(|| drive.step(FRAMES))),
        |_| play_plain(&mut baseline),
    );
    assert_eq!(
        drive.get("E7", "Transform")["rotation"][1]
            .as_f64()
            .map(|sin| (sin as f32 - baseline[7].rotation[1]).abs() < 1e-5),
        Some(true)
    );
    // The second save is a patch, whose calls into unchanged code cross between modules.
    for (old, new) in [
        ("self.speed * dt", "self.speed * dt + 1e-9"),
        ("1e-9", "2e-9"),
    ] {
        project.replace("plugins/src/lib.rs", old, new);
        drive.build();
    }
    compare(
        "The same after a save",
        3.0,
        9,
        |_| per_update(seconds(|| drive.step(FRAMES))),
        |_| play_plain(&mut baseline),
    );
    drive.finish();
    project.replace("plugins/src/lib.rs", " + 2e-9", "");

    let timed = movers::scene(COUNT, |index, record| {
        movers::add_mover(index, record);
        if index == 0 {
            record.components.insert("Stopwatch", Stored::default());
        }
    });
    movers::save(&project, &timed);
    compare(
        "Update, 100,000, in the game / plain loop",
        1.25,
        5,
        |_| crate::both_ways::in_game(&project, 0, 5, &[]) / COUNT as f64,
        |_| {
            let mut all = plain();
            (0..5)
                .map(|_| play_plain(&mut all))
                .collect::<Samples>()
                .median()
        },
    );
}
