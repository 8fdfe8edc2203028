//! Creates and opens Tenon projects, and carries the SDK that they build against.
//!
//! A project is a Cargo workspace with `plugins/`, `game/`, `scenes/` and `assets/`. Its manifests
//! refer by relative paths to an SDK in `.tenon/sdk`, which opening the project lays out.
//!
//! ```
//! # let temp = tempfile::tempdir()?;
//! # let dir = temp.path();
//! let project = tenon_project::Project::create(dir)?;
//! assert!(project.main_scene().is_file());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod embedded;
mod error;
mod project;
mod sdk;

pub use error::Error;
pub use project::{GameOptions, Project};
