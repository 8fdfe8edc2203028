//! Creates, opens and upgrades Tenon projects, and carries the SDK that they build against.
//!
//! A project is a Cargo workspace with `plugins/`, `game/`, `scenes/` and `assets/`. Its manifests
//! refer by relative paths to an SDK in `.tenon/sdk`, which opening the project keeps up to date.
//!
//! ```
//! # let temp = tempfile::tempdir()?;
//! # let dir = temp.path();
//! let project = tenon_project::Project::create(dir)?;
//! assert!(project.main_scene().is_file());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod changes;
mod crate_locations;
mod embedded;
mod error;
mod init;
mod manifest;
mod package;
mod pins;
mod project;
mod sdk;
mod template;
mod version;

pub use changes::WrittenPath;
pub use error::Error;
pub use init::{InitOptions, init};
pub use package::{Package, create_package};
pub use project::{GameOptions, Project};
pub use version::{Upgrade, VERSION, upgrade};
