//! Making projects, and parts of them, from the window.

use std::path::Path;

use anyhow::Context as _;
use tenon_core::Project;

/// Writes a new project, and trusts it.
pub fn create(dir: &Path, user_dir: &Path) -> anyhow::Result<Project> {
    let project = Project::create(dir)?;
    tenon_core::trust(user_dir, project.dir())?;
    Ok(project)
}

/// Gives the project in `dir` the plugins folder of a new one.
pub fn create_plugins(dir: &Path) -> anyhow::Result<()> {
    Project::create_plugins(dir).context("cannot create the plugins folder")
}

/// What to call the project in `dir`.
pub fn name(dir: &Path) -> String {
    let name = dir.file_name().unwrap_or(dir.as_os_str());
    name.display().to_string()
}
