//! What can go wrong with a project's folder.

use std::io;
use std::path::{Path, PathBuf};

/// Why a project could not be created, opened or read.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// There is no such folder.
    #[error("there is no folder {0}. To start a project there, use `tenon new`")]
    NoFolder(PathBuf),
    /// The folder lacks a file that every project has.
    #[error("{dir} is not a Tenon project: it has no {missing}. To start one, use `tenon new`")]
    NotAProject {
        /// The folder.
        dir: PathBuf,
        /// The file, relative to it.
        missing: &'static str,
    },
    /// A new project would mix with other files.
    #[error("{0} is not empty. A new project needs a new or an empty folder")]
    NotEmpty(PathBuf),
    /// The state folder leads somewhere else, where Tenon must not replace files.
    #[error("{0} is a link, and Tenon needs a folder of its own there. Remove the link")]
    StateIsLink(PathBuf),
    /// The root manifest, or the settings in it, cannot be read.
    #[error("cannot read the settings in {path}: {reason}")]
    Settings {
        /// The manifest.
        path: PathBuf,
        /// What is wrong, and on which line.
        reason: Box<toml::de::Error>,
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
    pub(crate) fn io(verb: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |reason| Self::Io {
            verb,
            path: path.into(),
            reason,
        }
    }
}
