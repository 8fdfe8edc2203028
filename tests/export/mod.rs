//! `tenon export`, and the game that it makes. These builds are headless; `scripts/test-ship` has
//! those with a window.

#[cfg(target_os = "linux")]
mod library;
mod program;

use std::path::{Path, PathBuf};

use crate::support::{Finished, LIB, TestProject};

const PLUGINS: &str = include_str!("fixture/plugins.rs");

/// The starter scene, with a Narrator on the Cube and a Loner. `settings` are lines of TOML.
fn game(settings: &str) -> TestProject {
    let project = TestProject::new();
    project.write(LIB, PLUGINS);
    project.write("assets/note.txt", "hello");
    let manifest = project.read("Cargo.toml");
    let table = "[workspace.metadata.tenon.game]";
    let manifest = match manifest.lines().any(|line| line == table) {
        true => manifest.replace(table, &format!("{table}\n{settings}")),
        false => format!("{manifest}\n{table}\n{settings}\n"),
    };
    project.write("Cargo.toml", manifest);
    let mut drive = project.drive();
    for line in include_str!("fixture/scene.jsonl").lines() {
        drive.ok(line.parse().unwrap());
    }
    drive.finish();
    project
}

/// Exports into [`out`].
fn export(project: &TestProject, flags: &[&str]) -> Finished {
    project.tenon("export", &[&["--out", "out", "--headless"], flags].concat())
}

fn out(project: &TestProject) -> PathBuf {
    project.dir().with_file_name("out")
}

fn holds(file: &[u8], text: &str) -> bool {
    memchr::memmem::find(file, text.as_bytes()).is_some()
}

fn text(path: impl AsRef<Path>) -> String {
    std::fs::read_to_string(path).unwrap()
}
