//! Where a game's files are.

use std::path::{Path, PathBuf};

use anyhow::Context;
use tenon_engine::{GameSettings, MAIN_SCENE};

/// The folder with the scenes and assets: an export's, an Apple bundle's, or else the project's that
/// plain cargo is run in or has built into.
pub(crate) fn data_dir() -> anyhow::Result<PathBuf> {
    let program = std::env::current_exe().and_then(|program| program.canonicalize());
    let program = program.context("cannot find the program's folder; pass --data")?;
    let beside = program.parent().unwrap_or(&program);
    let shipped = [
        beside.into(),
        beside.join("data"),
        beside.join("../Resources/data"),
    ];
    let is_project = |dir: &&Path| dir.join("Cargo.toml").exists();
    let projects = beside.ancestors().filter(is_project).map(PathBuf::from);
    // With one of the two missing, the folder is still found, and the error names that file.
    let marks = [GameSettings::EXPORTED, MAIN_SCENE];
    (shipped.into_iter().chain([".".into()]).chain(projects))
        .find(|dir| marks.iter().any(|file| dir.join(file).exists()))
        .with_context(|| {
            format!(
                "{}, scenes/ and assets/ are missing from {}; keep them beside the program",
                GameSettings::EXPORTED,
                beside.display()
            )
        })
}

/// The folder of the saves and the crash log of the game with this `id`.
pub(crate) fn user_dir(chosen: Option<&Path>, id: &str) -> Option<PathBuf> {
    let base = chosen.map(PathBuf::from).or_else(dirs::data_local_dir)?;
    Some(base.join(id))
}
