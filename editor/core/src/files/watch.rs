//! Lists the project's data files, and collects the changes to them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use notify::{RecommendedWatcher, RecursiveMode, Watcher};
use tenon_build::report_watch_failure;
use tenon_scene::is_library_file;

use super::paths::{DATA_DIRS, PREBUILT_DIR, relative};

/// Long enough for a program to finish writing a file.
const SETTLE_TIME: Duration = Duration::from_millis(60);

/// What has changed on disk.
pub(crate) struct FileChanges {
    /// Project-relative.
    pub(crate) paths: BTreeSet<String>,
    pub(crate) may_affect_prefabs: bool,
}

impl FileChanges {
    pub(crate) fn assets(&self) -> impl Iterator<Item = &String> {
        self.paths.iter().filter(|path| path.starts_with("assets"))
    }
}

pub(crate) struct FileWatcher {
    dir: PathBuf,
    watcher: Option<RecommendedWatcher>,
    /// Project-relative and sorted.
    list: Arc<Vec<String>>,
    changed: BTreeSet<String>,
    /// Whether to look at everything, as the watcher may not have spoken yet.
    look_again: bool,
    due: Option<Instant>,
}

impl FileWatcher {
    /// `on_change` is called from another thread, with what to pass to [`FileWatcher::note`].
    pub(super) fn start(project: &Path, on_change: impl Fn(Vec<PathBuf>) + Send + 'static) -> Self {
        let dir = project.to_owned();
        let root = dir.clone();
        let watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
            let paths = match event.inspect_err(report_watch_failure) {
                Ok(event) if event.kind.is_access() => return,
                Ok(event) if !event.need_rescan() => event.paths,
                // Some events were lost, so anything may have changed.
                _ => DATA_DIRS.map(|folder| root.join(folder)).into(),
            };
            on_change(paths);
        });
        let watcher = watcher.and_then(|mut watcher| {
            watcher
                .watch(&dir, RecursiveMode::NonRecursive)
                .map(|()| watcher)
        });
        let watcher = watcher.inspect_err(report_watch_failure).ok();
        let mut files = Self {
            dir,
            watcher,
            list: Arc::default(),
            changed: BTreeSet::new(),
            look_again: false,
            due: None,
        };
        DATA_DIRS
            .into_iter()
            .chain([PREBUILT_DIR])
            .for_each(|folder| files.watch_folder(folder));
        files.list_again();
        files
    }

    fn watch_folder(&mut self, folder: &str) {
        let folder = self.dir.join(folder);
        // A folder that is missing is watched once the project's own watch sees it appear.
        if let Some(watcher) = &mut self.watcher
            && let Err(error) = watcher.watch(&folder, RecursiveMode::Recursive)
            && folder.exists()
        {
            report_watch_failure(&error);
        }
    }

    pub(crate) fn note(&mut self, paths: Vec<PathBuf>) {
        for path in paths {
            let Some(path) = relative(&self.dir, &path) else {
                continue;
            };
            let top = path.split('/').next().unwrap_or_default();
            if DATA_DIRS.contains(&top) || top == PREBUILT_DIR {
                if top == path {
                    self.watch_folder(top);
                }
                self.changed.insert(path);
                self.due = Some(Instant::now() + SETTLE_TIME);
            }
        }
    }

    pub(crate) fn note_everything(&mut self) {
        (self.look_again, self.due) = (true, Some(Instant::now()));
    }

    pub(crate) fn due(&self) -> Option<Instant> {
        self.due
    }

    pub(crate) fn list_again(&mut self) {
        let is_shown =
            |entry: &walkdir::DirEntry| !entry.file_name().to_string_lossy().starts_with('.');
        let entries = DATA_DIRS
            .iter()
            .flat_map(|folder| {
                walkdir::WalkDir::new(self.dir.join(folder))
                    .into_iter()
                    .filter_entry(is_shown)
            })
            .flatten();
        let mut list: Vec<_> = entries
            .filter(|entry| !entry.file_type().is_dir())
            .filter_map(|entry| relative(&self.dir, entry.path()))
            .collect();
        list.sort();
        if *self.list != list {
            self.list = Arc::new(list);
        }
    }

    pub(super) fn list(&self) -> &Arc<Vec<String>> {
        &self.list
    }

    pub(super) fn take_changes(&mut self) -> Option<FileChanges> {
        self.due.take()?;
        let (paths, before) = (std::mem::take(&mut self.changed), self.list.clone());
        self.list_again();
        let may_affect_prefabs = std::mem::take(&mut self.look_again)
            || before != self.list
            || (paths.iter()).any(|path| is_library_file(path) || path == "assets");
        Some(FileChanges {
            paths,
            may_affect_prefabs,
        })
    }
}
