//! Play never stops: reloads in play, contained faults, and plugins that need no trust.

mod access;
mod carrying;
mod limits;
mod matrix;
mod prebuilt;
mod resuming;
mod state;
mod trust;

use std::time::{Duration, Instant};

use tenon_core::{Core, Options};

use crate::support::{Drive, Json, PATIENCE, TestProject};

/// Replaces the project's `[workspace.metadata.tenon]` with `lines`.
fn configure(project: &TestProject, lines: &str) {
    const HEADING: &str = "[workspace.metadata.tenon]\n";
    let manifest = project.read("Cargo.toml");
    let (before, rest) = manifest.split_once(HEADING).unwrap();
    let after = &rest[rest.find("\n#").unwrap()..];
    project.write("Cargo.toml", format!("{before}{HEADING}{lines}\n{after}"));
}

/// The core as the window opens it: in real time, and with no consent given.
fn window_core(project: &TestProject) -> (Core, tenon_core::Console) {
    let options = Options {
        interactive: true,
        consented: false,
        ..project.options()
    };
    let console = options.console.clone();
    (Core::open(project.open(), options), console)
}

/// Waits until `is_so`.
#[track_caller]
fn eventually(what: &str, mut is_so: impl FnMut() -> bool) {
    let started = Instant::now();
    while !is_so() {
        assert!(started.elapsed() < PATIENCE / 3, "never so: {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// The lines that hold `part`.
fn holding<'a>(lines: &'a [String], part: &str) -> Vec<&'a str> {
    let lines = lines.iter().map(String::as_str);
    lines.filter(|line| line.contains(part)).collect()
}

impl Drive {
    /// A component's runtime fields, in play.
    #[track_caller]
    fn runtime_fields(&mut self, entity: &str, type_name: &str) -> Json {
        self.block(entity, type_name)["state"].take()
    }

    /// What the game is doing, and its frame.
    #[track_caller]
    fn play_state(&mut self) -> (String, u64) {
        let play = self.just("status")["play"].take();
        let state = play["state"].as_str().unwrap().into();
        (state, play["frame"].as_u64().unwrap())
    }

    /// The types that are switched off in edit mode.
    #[track_caller]
    fn types_off(&mut self) -> Vec<String> {
        let status = self.just("status");
        let types = status["build"]["switched_off"].as_object().unwrap();
        types.keys().cloned().collect()
    }
}
