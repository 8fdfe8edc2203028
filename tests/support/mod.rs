//! What the end-to-end tests share.

mod drive;
mod process;
mod project;

pub use drive::Drive;
pub use process::{Finished, PATIENCE, run};
pub use project::{TestProject, repository};
pub use serde_json::{Value as Json, json};

/// Asserts that `text` holds each of `parts`.
#[track_caller]
pub fn assert_mentions(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}
