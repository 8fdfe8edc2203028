//! Wakes the builder when one of a build's inputs may have changed.
//!
//! It watches the folders that hold the inputs, one by one. Watching the files would lose one
//! that is saved by renaming, and watching whole trees would take in the target folder.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use notify::{ErrorKind, Event, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};

use crate::inputs::{self, InputSnapshot};

pub(crate) struct InputWatcher {
    watcher: RecommendedWatcher,
    /// Above this, folders are not expected to be replaced.
    workspace: PathBuf,
    /// Spelled without links or `..`, as events spell them.
    inputs: BTreeSet<PathBuf>,
    folders: BTreeSet<PathBuf>,
}

impl InputWatcher {
    pub fn new(
        workspace: &Path,
        on_event: impl FnMut(notify::Result<Event>) + Send + 'static,
    ) -> notify::Result<Self> {
        // Reads would wake us, and a build reads every input.
        let config = notify::Config::default().with_event_kinds(EventKindMask::CORE);
        Ok(Self {
            watcher: RecommendedWatcher::new(on_event, config)?,
            workspace: real_path(workspace),
            inputs: BTreeSet::new(),
            folders: BTreeSet::new(),
        })
    }

    /// Watches these inputs from now on. Returns whether that took a new folder, in which an
    /// earlier change will have gone unseen.
    pub fn follow(&mut self, sources: &InputSnapshot) -> bool {
        self.inputs.clear();
        for path in sources.paths() {
            // A link and its target can each be replaced.
            self.inputs.insert(real_path(path));
            if let (Some(parent), Some(name)) = (path.parent(), path.file_name()) {
                self.inputs.insert(real_path(parent).join(name));
            }
        }
        let mut wanted = BTreeSet::new();
        for input in &self.inputs {
            let mut above = input.ancestors().skip(1).filter(|folder| folder.is_dir());
            wanted.extend(above.next().map(PathBuf::from));
            let within = above.take_while(|folder| folder.starts_with(&self.workspace));
            wanted.extend(within.map(PathBuf::from));
            let below = inputs::walk(input).filter(|entry| entry.file_type().is_dir());
            wanted.extend(below.map(walkdir::DirEntry::into_path));
        }

        self.unwatch(|folder| !wanted.contains(folder));
        let mut added = false;
        for folder in wanted {
            if self.folders.insert(folder.clone()) {
                added = true;
                let result = self.watcher.watch(&folder, RecursiveMode::NonRecursive);
                match result {
                    Ok(()) => {}
                    Err(_) if !folder.is_dir() => drop(self.folders.remove(&folder)),
                    Err(error) => report_watch_failure(&error),
                }
            }
        }
        added
    }

    /// Whether an input may have changed. If so, call [`Self::follow`] before looking.
    pub fn matters(&mut self, event: notify::Result<Event>) -> bool {
        let Some(event) = event.ok().filter(|event| !event.need_rescan()) else {
            self.unwatch(|_| true);
            return true;
        };
        let mut matters = false;
        for path in &event.paths {
            // A watch stays with a folder that is moved away, and ends with one that is deleted.
            self.unwatch(|folder| folder.starts_with(path));
            let related = |input: &PathBuf| input.starts_with(path) || path.starts_with(input);
            matters |= self.inputs.iter().any(related);
        }
        matters
    }

    fn unwatch(&mut self, condition: impl Fn(&Path) -> bool) {
        for folder in self.folders.extract_if(.., |folder| condition(folder)) {
            // This fails if the folder is gone, and then so is the watch.
            let _ = self.watcher.unwatch(&folder);
        }
    }
}

/// Logs a warning that changes on disk go unseen. Once the system's watches have run out, every later
/// one fails too, so each cause is said once in a process.
pub fn report_watch_failure(error: &notify::Error) {
    static SAID: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    const TOO_MANY_OPEN_FILES: i32 = 24;
    let raise = |what: &str, number: u32| {
        format!(
            "the system has run out of inotify {what}. Run `sudo sysctl \
             fs.inotify.max_user_{what}={number}`, and open the project again"
        )
    };
    let cause = match &error.kind {
        ErrorKind::MaxFilesWatch => raise("watches", 524_288),
        ErrorKind::Io(error)
            if cfg!(target_os = "linux") && error.raw_os_error() == Some(TOO_MANY_OPEN_FILES) =>
        {
            raise("instances", 1024)
        }
        _ => error.to_string(),
    };
    if (SAID.lock().unwrap_or_else(PoisonError::into_inner)).insert(cause.clone()) {
        tracing::warn!("Some changes on disk will be seen only on Build, because {cause}.");
    }
}

/// Resolves as much of `path` as exists.
fn real_path(path: &Path) -> PathBuf {
    let resolved = path.ancestors().find_map(|start| {
        let rest = path.strip_prefix(start).ok()?;
        Some(start.canonicalize().ok()?.iter().chain(rest).collect())
    });
    resolved.unwrap_or_else(|| path.into())
}
