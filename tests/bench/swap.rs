//! How long a playing game stands still while new code takes it over.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use tenon_core::Command;

use crate::measure::{compare, seconds};
use crate::movers;

/// All that the game holds of one mover.
#[derive(Clone, Default, Deserialize, Serialize)]
struct State {
    id: u64,
    translation: [f32; 3],
    rotation: [f32; 4],
    scale: [f32; 3],
    speed: f32,
    velocity: [f32; 3],
    turned: f32,
}

pub fn run() {
    for count in [1000, 100_000] {
        let project = movers::project();
        movers::save(&project, &movers::scene(count, movers::add_mover));
        let core = project.core();
        let ask = |command| core.ask(command).wait().unwrap();
        ask(Command::Build);
        ask(Command::Play);
        let one = |index| {
            let turned = movers::speed(index) / 60.0;
            let (sin, cos) = (turned.to_radians() * 0.5).sin_cos();
            State {
                id: index as u64 * 0x9e37_79b9,
                translation: [index as f32 * 0.01, 0.5, 1.0],
                rotation: [0.0, sin, 0.0, cos],
                scale: [1.0; 3],
                speed: movers::speed(index),
                velocity: [0.1, 0.0, 0.05],
                turned,
            }
        };
        let state: Vec<_> = (0..count).map(one).collect();
        // The pause is how long the core leaves a trivial command waiting as the revision changes.
        let pause = |round| {
            ask(Command::Step { frames: 1 });
            let (revision, mut waits) = (core.shown().view.build.revision, [0.0_f64; 2]);
            project.replace(
                "plugins/src/lib.rs",
                "self.speed * dt",
                &format!("self.speed * dt * 1.000{round}1"),
            );
            while core.shown().view.build.revision == revision {
                waits = [
                    waits[1],
                    seconds(|| {
                        std::thread::sleep(Duration::from_micros(100));
                        ask(Command::Pause);
                        drop(core.shown());
                    }),
                ];
            }
            waits[0].max(waits[1])
        };
        let round_trip = |_| {
            0.002
                + seconds(|| {
                    serde_json::from_str::<Vec<State>>(&serde_json::to_string(&state).unwrap())
                        .unwrap()
                })
        };
        compare(
            &format!("Pause for a swap, {count} / JSON and 2 ms"),
            1.0,
            9,
            pause,
            round_trip,
        );
    }
}
