//! Finds the files of a project's prefabs and data assets.

use std::path::Path;

use super::{PREFAB_ENDING, Prefabs};
use crate::{SceneFile, is_data_file};

/// Whether [`Prefabs`] holds a file of this name.
pub fn is_library_file(path: &str) -> bool {
    path.to_lowercase().ends_with(PREFAB_ENDING) || is_data_file(path)
}

impl Prefabs {
    /// Reads every prefab and data asset under the project's own `assets` folder. Links are not followed.
    pub fn load(project: &Path) -> Self {
        let mut prefabs = Self::default();
        prefabs.load_folder(&project.join("assets"), "assets");
        prefabs
    }

    /// Adds those under `dir`, which the project knows by the path `folder`.
    pub fn load_folder(&mut self, dir: &Path, folder: &str) {
        // A prefab in a folder that cannot be listed is reported where it is used, as missing.
        let entries = walkdir::WalkDir::new(dir).follow_root_links(false);
        for entry in entries.into_iter().flatten() {
            let name = entry.file_name().to_str();
            if !entry.file_type().is_file() || !name.is_some_and(is_library_file) {
                continue;
            }
            let relative = entry.path().strip_prefix(dir).ok();
            let parts: Option<Vec<_>> =
                relative.and_then(|path| path.iter().map(|part| part.to_str()).collect());
            if let Some(parts) = parts {
                let loaded = SceneFile::open(entry.path()).map(|(_, document)| document);
                self.insert(format!("{folder}/{}", parts.join("/")), loaded);
            }
        }
    }
}
