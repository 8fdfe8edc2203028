//! Keeps the paths that scenes, models and plugins name inside the project.

use std::io;
use std::path::{Component, Path, PathBuf};

/// A project's folder, as the base of project-relative paths.
#[derive(Clone, Debug, Default)]
pub struct AssetRoot {
    project: PathBuf,
    approved: Vec<PathBuf>,
}

/// Why a project-relative path cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum PathError {
    /// It is absolute, climbs with `..`, or starts elsewhere than in the named folder.
    #[error("`{0}` is not a path inside {1}")]
    Outside(String, &'static str),
    /// A link on the way leads out.
    #[error("`{0}` is a link to {1}, outside {2}; move the file there, or grant its folder")]
    Link(String, PathBuf, &'static str),
    /// The file is missing, or the system refused.
    #[error("`{0}`: {1}")]
    Io(String, io::Error),
}

impl AssetRoot {
    /// The project in the folder `project`.
    pub fn new(project: impl Into<PathBuf>) -> Self {
        Self {
            project: project.into(),
            approved: Vec::new(),
        }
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
        self.resolve_under("assets", "assets/", relative, false)
    }

    /// The file at a project-relative path anywhere in the project. It need not exist yet.
    pub fn resolve_in_project(&self, relative: &str) -> Result<PathBuf, PathError> {
        self.resolve_under("", "the project", relative, true)
    }

    fn resolve_under(
        &self,
        folder: &str,
        label: &'static str,
        relative: &str,
        may_be_new: bool,
    ) -> Result<PathBuf, PathError> {
        let path = Path::new(relative);
        let is_name = |part| matches!(part, Component::Normal(_));
        if relative.is_empty() || !path.starts_with(folder) || !path.components().all(is_name) {
            return Err(PathError::Outside(relative.into(), label));
        }
        let io = |error| PathError::Io(relative.into(), error);
        let project = self.project.canonicalize().map_err(io)?;
        let full = project.join(path);
        let existing = full
            .ancestors()
            .find(|part| !may_be_new || part.symlink_metadata().is_ok());
        let real = existing.unwrap_or(&project).canonicalize().map_err(io)?;
        // The folder itself is not resolved: it could be the link.
        if real.starts_with(project.join(folder))
            || self.approved.iter().any(|folder| real.starts_with(folder))
        {
            Ok(full)
        } else {
            Err(PathError::Link(relative.into(), real, label))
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
