//! What the end-to-end tests share.

mod drive;
mod process;
mod project;

pub use drive::Drive;
pub use process::{Finished, PATIENCE, run};
pub use project::{TestProject, repository};
pub use serde_json::{Value as Json, json};

/// The scene that a project starts with.
pub const MAIN: &str = "scenes/main.scene.json";
/// The root of a project's plugins.
pub const LIB: &str = "plugins/src/lib.rs";

/// The items of what must be an array.
#[track_caller]
pub fn items(array: &Json) -> &[Json] {
    array.as_array().unwrap()
}

/// Asserts that `text` holds each of `parts`.
#[track_caller]
pub fn assert_mentions(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}
