//! Keeps the paths that scenes, models and plugins name inside the project.

mod packages;

use std::io;
use std::path::{Component, Path, PathBuf};

use self::packages::PackageDirs;

/// A project's folder, as the base of project-relative paths.
#[derive(Clone, Debug, Default)]
pub struct AssetRoot {
    project: PathBuf,
    approved: Vec<PathBuf>,
    packages: PackageDirs,
}

/// Why a project-relative path cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum PathError {
    /// It is absolute, climbs with `..`, or starts elsewhere than in the named folder.
    #[error("`{0}` is not a path inside {1}")]
    Outside(String, &'static str),
    /// A link on the way leads out. The text says out of what, and what to do.
    #[error("`{0}` is a link to {1}, outside {2}")]
    Link(String, PathBuf, &'static str),
    /// The file is missing, or the system refused.
    #[error("`{0}`: {1}")]
    Io(String, io::Error),
}

impl AssetRoot {
    /// The project in the folder `project`, with the packages that its last build found.
    pub fn new(project: impl Into<PathBuf>) -> Self {
        let root = Self {
            project: project.into(),
            ..Self::default()
        };
        root.reload_packages();
        root
    }

    /// Lets links lead into `folders`, which the user has approved.
    pub fn approving(self, folders: &[PathBuf]) -> Self {
        let approved = folders.iter().filter_map(|it| it.canonicalize().ok());
        let approved = approved.collect();
        Self { approved, ..self }
    }

    /// The project's folder.
    pub fn project(&self) -> &Path {
        &self.project
    }

    /// The existing file at a project-relative path under `assets/`.
    pub fn resolve(&self, relative: &str) -> Result<PathBuf, PathError> {
        let advice = "assets/; move the file there, or grant its folder";
        self.resolve_under("assets", ["assets/", advice], relative, false)
    }

    /// The file at a project-relative path anywhere in the project. It need not exist yet.
    pub fn resolve_in_project(&self, relative: &str) -> Result<PathBuf, PathError> {
        let advice = "the project; move the file there, or grant its folder";
        self.resolve_under("", ["the project", advice], relative, true)
    }

    fn resolve_under(
        &self,
        folder: &str,
        [label, advice]: [&'static str; 2],
        relative: &str,
        may_be_new: bool,
    ) -> Result<PathBuf, PathError> {
        let path = Path::new(relative);
        let is_name = |part| matches!(part, Component::Normal(_));
        if relative.is_empty() || !path.starts_with(folder) || !path.components().all(is_name) {
            return Err(PathError::Outside(relative.into(), label));
        }
        let io = |error| PathError::Io(relative.into(), error);
        let real_path = |full: &Path| {
            let mut parts = full.ancestors();
            let existing = parts.find(|part| !may_be_new || part.symlink_metadata().is_ok());
            existing.unwrap_or(full).canonicalize().map_err(io)
        };
        if let Some(file) = self.in_package(path) {
            let (full, real) = (file.path(), real_path(&file.path())?);
            // What the user has granted to the project is not granted to its packages.
            return match real.starts_with(&file.assets_dir) {
                true => Ok(full),
                false => Err(PathError::Link(
                    relative.into(),
                    real,
                    "its package's assets",
                )),
            };
        }
        let project = self.project.canonicalize().map_err(io)?;
        let full = project.join(path);
        let real = real_path(&full)?;
        // The folder itself is not resolved: it could be the link.
        if real.starts_with(project.join(folder))
            || self.approved.iter().any(|folder| real.starts_with(folder))
        {
            Ok(full)
        } else {
            Err(PathError::Link(relative.into(), real, advice))
        }
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::fs;
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn nothing_leads_out_of_the_assets_unless_approved() {
        let dir = tempfile::tempdir().unwrap();
        let (project, outside) = (dir.path().join("project"), dir.path().join("outside"));
        fs::create_dir_all(project.join("assets")).unwrap();
        fs::create_dir(&outside).unwrap();
        for file in [
            project.join("assets/a.png"),
            project.join("Cargo.toml"),
            outside.join("b.png"),
        ] {
            fs::write(file, "").unwrap();
        }
        symlink(&outside, project.join("assets/linked")).unwrap();
        let root = AssetRoot::new(&project);

        assert!(root.resolve("assets/a.png").is_ok());
        for path in [
            "Cargo.toml",
            "assets/../Cargo.toml",
            outside.join("b.png").to_str().unwrap(),
        ] {
            let refused = root.resolve(path);
            assert!(matches!(refused, Err(PathError::Outside(..))), "{path}");
        }
        let linked = root.resolve("assets/linked/b.png");
        assert!(matches!(linked, Err(PathError::Link(..))));
        let linked = root.resolve_in_project("assets/linked/new/c.png");
        assert!(matches!(linked, Err(PathError::Link(..))));
        assert!(root.resolve_in_project("scenes/new.scene.json").is_ok());
        let root = root.approving(&[outside]);
        assert!(root.resolve("assets/linked/b.png").is_ok());
    }
}
