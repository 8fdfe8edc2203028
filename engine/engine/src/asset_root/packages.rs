//! Makes each package's `assets` folder appear in the project, as `assets/@<package>`.
//!
//! A folder of the project's own with that name is used instead. An exported game has only those.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, PoisonError, RwLock};

use tenon_scene::Prefabs;

use super::AssetRoot;

/// Each build writes this: a JSON object with the folder of each package, by its name.
const LIST_FILE: &str = ".tenon/build/packages.json";

/// The real path of each package, by its name. The clones of a root share them.
pub(super) type PackageDirs = Arc<RwLock<BTreeMap<String, PathBuf>>>;

/// A path in a package's assets.
pub(super) struct PackagePath<'a> {
    package: &'a str,
    pub(super) assets_dir: PathBuf,
    below: &'a Path,
}

impl PackagePath<'_> {
    pub(super) fn path(&self) -> PathBuf {
        self.assets_dir.iter().chain(self.below).collect()
    }
}

impl AssetRoot {
    /// Takes the packages that the last build found, for this root and its clones. Returns whether
    /// they have changed.
    pub fn reload_packages(&self) -> bool {
        let list = Some(self.project.join(LIST_FILE)).filter(|file| file.is_file());
        let listed: Option<BTreeMap<String, PathBuf>> =
            list.and_then(|file| serde_json::from_slice(&fs::read(file).ok()?).ok());
        let listed = listed.into_iter().flatten();
        let new = BTreeMap::from_iter(listed.filter_map(|(name, dir)| package(&name, &dir)));
        let mut packages = (self.packages.write()).unwrap_or_else(PoisonError::into_inner);
        std::mem::replace(&mut *packages, new) != *packages
    }

    /// Adds the package in `dir`, as for its own unit tests.
    pub fn add_package(&self, name: &str, dir: &Path) {
        let mut packages = (self.packages.write()).unwrap_or_else(PoisonError::into_inner);
        packages.extend(package(name, dir));
    }

    /// For each package, the project-relative path that its assets have or would have, and the
    /// package's own folder.
    pub fn package_dirs(&self) -> Vec<(String, PathBuf)> {
        let packages = (self.packages.read()).unwrap_or_else(PoisonError::into_inner);
        let named = |(name, dir): (&String, &PathBuf)| (format!("assets/@{name}"), dir.clone());
        packages.iter().map(named).collect()
    }

    /// The project-relative paths of the packages' folders that are in use.
    pub fn package_folders(&self) -> Vec<String> {
        let folders = self.package_dirs().into_iter().map(|(folder, _)| folder);
        Vec::from_iter(folders.filter(|folder| self.package_of(folder).is_some()))
    }

    /// The name of the package that a project-relative path belongs to.
    pub fn package_of<'a>(&self, relative: &'a str) -> Option<&'a str> {
        Some(self.in_package(Path::new(relative))?.package)
    }

    /// Where a project-relative path is on disk. Unlike [`AssetRoot::resolve`], this checks nothing.
    pub fn locate(&self, relative: &str) -> PathBuf {
        let in_package = self.in_package(Path::new(relative));
        in_package.map_or_else(|| self.project.join(relative), |it| it.path())
    }

    /// Reads the prefabs and data assets of the project and of its packages.
    pub fn load_prefabs(&self) -> Prefabs {
        let mut prefabs = Prefabs::load(&self.project);
        for folder in self.package_folders() {
            prefabs.load_folder(&self.locate(&folder), &folder);
        }
        prefabs
    }

    pub(super) fn in_package<'a>(&self, path: &'a Path) -> Option<PackagePath<'a>> {
        let mut names = path.strip_prefix("assets").ok()?.iter();
        let folder = names.next()?.to_str()?;
        let package = folder.strip_prefix('@')?;
        let packages = (self.packages.read()).unwrap_or_else(PoisonError::into_inner);
        let assets_dir = packages.get(package)?.join("assets");
        let own = self.project.join("assets").join(folder);
        // A link could lead anywhere, so it does not count as a folder.
        let has_assets = assets_dir.symlink_metadata().is_ok_and(|it| it.is_dir());
        (has_assets && own.symlink_metadata().is_err()).then_some(PackagePath {
            package,
            assets_dir,
            below: names.as_path(),
        })
    }
}

/// The list can come with a project that is not trusted, so it counts only where it names a package.
fn package(name: &str, dir: &Path) -> Option<(String, PathBuf)> {
    let is_name = name
        .chars()
        .all(|c| c.is_alphanumeric() || "-_".contains(c));
    let dir = dir.canonicalize().ok()?;
    (is_name && dir.join("Cargo.toml").is_file()).then(|| (name.into(), dir))
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::symlink;

    use tenon_scene::write_atomically;

    use super::*;
    use crate::PathError;

    #[test]
    fn a_package_gives_its_assets_and_nothing_else() {
        let temp = tempfile::tempdir().unwrap();
        let dir = temp.path().canonicalize().unwrap();
        let write = |path: &str, text: &str| write_atomically(&dir.join(path), text.as_bytes());
        for file in ["pulse/Cargo.toml", "pulse/assets/a.png", "granted/b.png"] {
            write(file, "").unwrap();
        }
        symlink("../Cargo.toml", dir.join("pulse/assets/up")).unwrap();
        symlink(dir.join("granted"), dir.join("pulse/assets/out")).unwrap();
        symlink("a.png", dir.join("pulse/assets/same.png")).unwrap();
        let root = AssetRoot::new(dir.join("game")).approving(&[dir.join("granted")]);
        let earlier_clone = root.clone();

        let list = serde_json::json!({ "pulse": dir.join("pulse"), "none": dir.join("granted") });
        write(&format!("game/{LIST_FILE}"), &list.to_string()).unwrap();
        assert!(root.reload_packages() && !root.reload_packages());
        assert_eq!(root.package_dirs().len(), 1);
        let found = earlier_clone.resolve("assets/@pulse/a.png").unwrap();
        assert_eq!(found, dir.join("pulse/assets/a.png"));
        assert!(root.resolve("assets/@pulse/same.png").is_ok());
        for path in ["assets/@pulse/up", "assets/@pulse/out/b.png"] {
            assert!(matches!(root.resolve(path), Err(PathError::Link(..))));
        }
        let climbed = root.resolve_in_project("assets/@pulse/../Cargo.toml");
        assert!(matches!(climbed, Err(PathError::Outside(..))));

        write("game/assets/@pulse/a.png", "").unwrap();
        let own = root.resolve("assets/@pulse/a.png").unwrap();
        assert_eq!(own, dir.join("game/assets/@pulse/a.png"));
        assert!(root.package_folders().is_empty());
    }
}
