//! What can go wrong with a project's folder.

use std::io;
use std::path::{Path, PathBuf};

use semver::Version;

use crate::VERSION;

/// Why a project could not be created, opened, read or upgraded.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// There is no such folder.
    #[error("there is no folder {0}. To start a project there, use `tenon new`")]
    NoFolder(PathBuf),
    /// The folder lacks a file that every project has.
    #[error("{dir} is not a Tenon project: it has no {missing}. To make it one, use `tenon init`")]
    NotAProject {
        /// The folder.
        dir: PathBuf,
        /// The file, relative to it.
        missing: String,
    },
    /// A new project would mix with other files.
    #[error(
        "{0} is not empty. Name a new or an empty folder, or add Tenon there with `tenon init`"
    )]
    NotEmpty(PathBuf),
    /// Something is already where a new file or folder would go.
    #[error("{0} exists already. Name another folder")]
    Taken(PathBuf),
    /// A folder for one of the project's crates is not a plain path inside the project.
    #[error(
        "`{0}` cannot hold a project's crate: write a relative path with no `..`, and no leading dot"
    )]
    BadCrateFolder(String),
    /// The folder's name is not one that a package can have.
    #[error(
        "a package cannot be called `{0}`: name its folder with ASCII letters, digits, `-` and \
         `_`, start with a letter, and avoid the names that Rust and Tenon use"
    )]
    BadPackageName(String),
    /// The folder is a package of a larger workspace.
    #[error(
        "{dir} is a member of the workspace in {root}. Run `tenon init` there, and place the \
         plugins with `--plugins-dir`"
    )]
    Member {
        /// The folder.
        dir: PathBuf,
        /// The workspace's root.
        root: PathBuf,
    },
    /// Cargo cannot read the workspace, or could not once Tenon was in it.
    #[error("nothing was changed, because cargo cannot use the workspace: {0}")]
    Cargo(#[from] tenon_build::Failure),
    /// It is for an earlier Tenon.
    #[error(
        "{dir} was made with Tenon {version}, and this is {VERSION}. Run `tenon upgrade` in that \
         folder"
    )]
    Older {
        /// The folder.
        dir: PathBuf,
        /// Its version.
        version: Version,
    },
    /// It is for a later Tenon.
    #[error(
        "{dir} was made with Tenon {version}, and this is {VERSION}. Install Tenon {version} or \
         later: `tenon upgrade` cannot go back"
    )]
    Newer {
        /// The folder.
        dir: PathBuf,
        /// Its version.
        version: Version,
    },
    /// The state folder leads somewhere else, where Tenon must not replace files.
    #[error("{0} is a link, and Tenon needs a folder of its own there. Remove the link")]
    StateIsLink(PathBuf),
    /// A manifest, the settings in it, or the lock file cannot be read.
    #[error("cannot read the settings in {path}: {reason}")]
    Settings {
        /// The manifest.
        path: PathBuf,
        /// What is wrong, and on which line.
        reason: Box<dyn std::error::Error + Send + Sync>,
    },
    /// The file system refused.
    #[error("cannot {verb} {path}: {reason}")]
    Io {
        /// What was tried.
        verb: &'static str,
        /// On what.
        path: PathBuf,
        /// The system's answer.
        reason: io::Error,
    },
}

impl Error {
    pub(crate) fn settings<E>(path: &Path) -> impl FnOnce(E) -> Self
    where
        E: Into<Box<dyn std::error::Error + Send + Sync>>,
    {
        move |reason| Self::Settings {
            path: path.into(),
            reason: reason.into(),
        }
    }

    pub(crate) fn io(verb: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |reason| Self::Io {
            verb,
            path: path.into(),
            reason,
        }
    }
}
