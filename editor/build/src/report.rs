//! What a build tells its caller.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};
use std::{fmt, io};

use serde::Serialize;

use crate::BuildShortcuts;

/// Names one call to [`Builder::build`](crate::Builder::build). Later calls get greater tickets,
/// and the default is less than all of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Ticket(pub(crate) u64);

/// A notification from a [`Builder`](crate::Builder).
#[derive(Clone, Debug)]
pub enum BuildEvent {
    /// There is work to do. One `Finished` follows, however often further saves restart the work.
    Started,
    /// A crate began to compile.
    Progress(Progress),
    /// A build ended. A request that needs no work gets this with no `Started` before it.
    Finished {
        /// This answers every request up to and including this ticket. The outcome is that of
        /// the sources that were on disk at some moment after those requests.
        covers: Ticket,
        /// How it ended.
        outcome: BuildOutcome,
    },
}

/// How far a build has come.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Progress {
    /// Crates that are finished.
    pub done: usize,
    /// Crates in all.
    pub total: usize,
    /// The crate that began last.
    pub name: String,
}

/// How a build ended.
#[derive(Clone, Debug)]
pub enum BuildOutcome {
    /// There is a component.
    Built(Box<Built>),
    /// There is none.
    Failed(Failure),
    /// [`Builder::cancel`](crate::Builder::cancel) stopped it.
    Cancelled,
}

/// A finished component.
#[derive(Clone)]
pub struct Built {
    /// Its bytes.
    pub component: Arc<[u8]>,
    /// A file with those bytes, until the next build replaces it.
    pub path: PathBuf,
    /// Equal for two builds exactly when their sources are.
    pub inputs: InputHash,
    /// When the sources were read, by the file system's clock.
    pub read_at: SystemTime,
    /// What the compiler said about the project's own packages.
    pub warnings: Vec<Diagnostic>,
    /// How it was made.
    pub shortcuts: BuildShortcuts,
    /// Where the time went.
    pub timings: Timings,
    /// What `rustc --version` prints.
    pub rustc_version: String,
}

impl fmt::Debug for Built {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Built")
            .field("path", &self.path)
            .field("inputs", &self.inputs)
            .field("shortcuts", &self.shortcuts)
            .field("timings", &self.timings)
            .finish_non_exhaustive()
    }
}

/// The stages of a build, not counting attempts that a later save cut short.
#[derive(Clone, Copy, Debug, Default)]
pub struct Timings {
    /// Reading the manifests and hashing the inputs.
    pub prepare: Duration,
    /// Cargo or the compiler, and checking the inputs again.
    pub compile: Duration,
    /// Writing the component's file.
    pub store: Duration,
}

/// A hash of the names and contents of all the files that a build read. It displays as hex.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct InputHash(pub(crate) blake3::Hash);

impl fmt::Display for InputHash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Why a build failed.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Failure {
    /// The cause, and the command that fixes it where there is one.
    pub message: String,
    /// What the compiler or cargo said, errors first.
    pub diagnostics: Vec<Diagnostic>,
}

impl Failure {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self {
            message: message.into(),
            diagnostics: Vec::new(),
        }
    }

    /// For `map_err`: says that we could not `verb` this path.
    pub(crate) fn io<'a>(verb: &'a str, path: &'a Path) -> impl FnOnce(io::Error) -> Self + 'a {
        move |error| Self::new(format!("cannot {verb} {}: {error}", path.display()))
    }
}

/// One message from the compiler or cargo.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Diagnostic {
    /// How serious it is.
    pub level: Level,
    /// An absolute path. A message with no place, such as a linker's, has the package's manifest.
    pub file: PathBuf,
    /// Counts from 1.
    pub line: usize,
    /// Counts from 1.
    pub column: usize,
    /// The headline.
    pub message: String,
    /// The whole message as a terminal would show it, without colours.
    pub rendered: String,
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let file = self.file.display();
        write!(f, "{file}:{}:{}: {}", self.line, self.column, self.message)
    }
}

/// How serious a [`Diagnostic`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    /// It stops the build.
    Error,
    /// It does not.
    Warning,
}
