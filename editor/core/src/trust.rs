//! What this user has allowed each project. It is kept where no project can write it.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tenon_project::Project;

use crate::settings::Settings;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Allowed {
    trusted: bool,
    grants: Vec<PathBuf>,
}

const FILE: &str = "trust.json";

/// The folder for this user's own answers and layout: `TENON_USER_DIR`, or the platform's usual one.
pub fn user_dir() -> PathBuf {
    let usual = || {
        dirs::config_dir()
            .or_else(dirs::home_dir)
            .unwrap_or_else(std::env::temp_dir)
            .join("tenon")
    };
    std::env::var_os("TENON_USER_DIR").map_or_else(usual, PathBuf::from)
}

/// Records that the project in `project_dir` may be built and run.
pub fn trust(user_dir: &Path, project_dir: &Path) -> io::Result<()> {
    update(user_dir, project_dir, |allowed| allowed.trusted = true)
}

/// The folders that a project asks for and the user has approved.
pub fn approved_grants(user_dir: &Path, project: &Project) -> Vec<PathBuf> {
    let approved = allowed(user_dir, project.dir()).grants;
    let mut wanted = project
        .metadata::<Settings>()
        .unwrap_or_default()
        .grants(project);
    wanted.retain(|folder| approved.contains(folder));
    wanted
}

pub(crate) fn is_trusted(user_dir: &Path, project_dir: &Path) -> bool {
    allowed(user_dir, project_dir).trusted
}

pub(crate) fn approve_grants(
    user_dir: &Path,
    project_dir: &Path,
    grants: Vec<PathBuf>,
) -> io::Result<()> {
    update(user_dir, project_dir, |allowed| allowed.grants = grants)
}

/// A file that is missing or damaged allows nothing.
fn read(user_dir: &Path) -> BTreeMap<PathBuf, Allowed> {
    std::fs::read(user_dir.join(FILE))
        .ok()
        .and_then(|bytes| serde_json::from_slice(&bytes).ok())
        .unwrap_or_default()
}

fn allowed(user_dir: &Path, project_dir: &Path) -> Allowed {
    project_dir
        .canonicalize()
        .ok()
        .and_then(|dir| read(user_dir).remove(&dir))
        .unwrap_or_default()
}

fn update(
    user_dir: &Path,
    project_dir: &Path,
    change: impl FnOnce(&mut Allowed),
) -> io::Result<()> {
    std::fs::create_dir_all(user_dir)?;
    // Two editors must not drop each other's answers.
    let lock = std::fs::File::create(user_dir.join("trust.lock"))?;
    lock.lock()?;
    let mut projects = read(user_dir);
    change(projects.entry(project_dir.canonicalize()?).or_default());
    tenon_scene::write_atomically(&user_dir.join(FILE), &serde_json::to_vec_pretty(&projects)?)
}
