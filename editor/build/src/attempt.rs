//! Tells whether a build compiled what is now on disk.

use std::collections::BTreeSet;
use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::inputs::{self, InputSnapshot};
use crate::{BuildConfig, Failure};

/// One run of the compiler or cargo, and the sources that it started from.
pub(crate) struct Attempt {
    pub sources: InputSnapshot,
    /// By the file system's clock, which is coarser than the system's.
    pub started: SystemTime,
}

/// How sure it is that an [`Attempt`] compiled what is now on disk.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Freshness {
    Current,
    /// The contents are the same, but a file was written meanwhile and may have differed.
    Doubtful,
    Outdated,
}

impl Attempt {
    pub fn begin<P: AsRef<Path>>(
        config: &BuildConfig,
        inputs: impl IntoIterator<Item = P>,
    ) -> Result<Self, Failure> {
        Ok(Self {
            started: inputs::file_system_time(&config.out_dir)?,
            sources: InputSnapshot::take(inputs),
        })
    }

    /// Takes in the files that the build turned out to `read`, and checks whether any has changed.
    pub fn conclude(&mut self, read: &BTreeSet<PathBuf>) -> Freshness {
        let before = self.sources.clone();
        self.sources = before.clone().with(read);

        let changed_at = |path: &Path| {
            let file = fs::metadata(path).ok().filter(Metadata::is_file);
            file.map(|metadata| last_change(&metadata))
        };
        // With no earlier contents to compare, only the clock can vouch for a new input.
        let is_old = |path: &PathBuf| {
            let entries = inputs::walk(path).filter(|entry| before.get(entry.path()).is_none());
            let mut times = entries.filter_map(|entry| changed_at(entry.path()));
            path.exists() && times.all(|time| time < self.started)
        };
        let mut new = read.iter().filter(|path| before.get(path).is_none());
        let mut times = self.sources.paths().filter_map(changed_at);
        if !before.is_current() || !new.all(is_old) {
            Freshness::Outdated
        } else if times.any(|time| time > self.started) {
            Freshness::Doubtful
        } else {
            Freshness::Current
        }
    }
}

/// Limits how often a build tries again.
#[derive(Default)]
pub(crate) struct Retries {
    doubts: u8,
    cleaned: BTreeSet<String>,
}

impl Retries {
    /// Whether a finished attempt stands. Only three doubtful ones are repeated, as a build script
    /// may rewrite a source in every build.
    pub fn accept(&mut self, freshness: Freshness) -> bool {
        self.doubts += u8::from(freshness == Freshness::Doubtful);
        freshness == Freshness::Current || (freshness == Freshness::Doubtful && self.doubts > 3)
    }

    /// Fails if cleaning these packages has not helped before.
    pub fn allow_clean(&mut self, packages: &BTreeSet<&str>, dir: &Path) -> Result<(), Failure> {
        let mut names = packages.iter();
        match names.find(|name| !self.cleaned.insert(name.to_string())) {
            None => Ok(()),
            Some(name) => Err(Failure::new(format!(
                "cargo keeps old code for `{name}`, even after `cargo clean`. Delete {}",
                dir.display()
            ))),
        }
    }
}

/// Unlike the modification time, no program can set this back.
#[cfg(unix)]
fn last_change(metadata: &Metadata) -> SystemTime {
    use std::os::unix::fs::MetadataExt;
    let (seconds, nanoseconds) = (metadata.ctime().max(0), metadata.ctime_nsec());
    SystemTime::UNIX_EPOCH + std::time::Duration::new(seconds as u64, nanoseconds as u32)
}

#[cfg(not(unix))]
fn last_change(metadata: &Metadata) -> SystemTime {
    metadata.modified().unwrap_or(SystemTime::UNIX_EPOCH)
}
