//! Collects the changes to the project's data files, and keeps their list up to date.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use notify::{RecommendedWatcher, RecursiveMode, Watcher};
use tenon_build::report_watch_failure;
use tenon_engine::AssetRoot;
use tenon_scene::is_library_file;

use super::listing::FileList;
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
    root: AssetRoot,
    watcher: Option<RecommendedWatcher>,
    /// What is watched of [`AssetRoot::package_dirs`].
    packages: Vec<(String, PathBuf)>,
    list: FileList,
    changed: BTreeSet<String>,
    /// Whether to look at everything, as the watcher may not have spoken yet.
    look_again: bool,
    /// The list has lost files ahead of the watcher, so it cannot tell any more what they were.
    has_unseen_removals: bool,
    due: Option<Instant>,
}

impl FileWatcher {
    /// `on_change` is called from another thread, with what to pass to [`FileWatcher::note`].
    pub(super) fn start(
        root: &AssetRoot,
        on_change: impl Fn(Vec<PathBuf>) + Send + 'static,
    ) -> Self {
        let project = root.project().to_owned();
        let watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
            let paths = match event.inspect_err(report_watch_failure) {
                Ok(event) if event.kind.is_access() => return,
                Ok(event) if !event.need_rescan() => event.paths,
                // Some events were lost, so anything may have changed.
                _ => DATA_DIRS.map(|folder| project.join(folder)).into(),
            };
            on_change(paths);
        });
        let watcher = watcher.and_then(|mut watcher| {
            watcher
                .watch(root.project(), RecursiveMode::NonRecursive)
                .map(|()| watcher)
        });
        let watcher = watcher.inspect_err(report_watch_failure).ok();
        let mut files = Self {
            root: root.clone(),
            watcher,
            packages: Vec::new(),
            list: FileList::default(),
            changed: BTreeSet::new(),
            look_again: false,
            has_unseen_removals: false,
            due: None,
        };
        for folder in DATA_DIRS.into_iter().chain([PREBUILT_DIR]) {
            files.watch(&root.project().join(folder), RecursiveMode::Recursive);
        }
        files.watch_packages();
        files.list_again();
        files
    }

    fn watch(&mut self, folder: &Path, mode: RecursiveMode) {
        // A folder that is missing is watched once the watch above it sees it appear.
        if let Some(watcher) = &mut self.watcher
            && let Err(error) = watcher.watch(folder, mode)
            && folder.exists()
        {
            report_watch_failure(&error);
        }
    }

    /// Returns the folders of the packages that have come, gone or moved.
    pub(super) fn watch_packages(&mut self) -> Vec<String> {
        let now = self.root.package_dirs();
        let before = std::mem::replace(&mut self.packages, now.clone());
        let mut changed = Vec::new();
        for (folder, dir) in before.iter().filter(|it| !now.contains(it)) {
            for dir in [dir, &dir.join("assets")] {
                // This fails if the folder is gone, and then so is the watch.
                let _ = self.watcher.as_mut().map(|watcher| watcher.unwatch(dir));
            }
            changed.push(folder.clone());
        }
        for (folder, dir) in now.iter().filter(|it| !before.contains(it)) {
            self.watch(dir, RecursiveMode::NonRecursive);
            self.watch(&dir.join("assets"), RecursiveMode::Recursive);
            changed.push(folder.clone());
        }
        changed
    }

    pub(crate) fn note(&mut self, files: Vec<PathBuf>) {
        for file in files {
            let in_package = self.packages.iter().find_map(|(folder, dir)| {
                Some(match relative(&dir.join("assets"), &file)?.as_str() {
                    "" => (folder.clone(), true),
                    below => (format!("{folder}/{below}"), false),
                })
            });
            let in_project = || {
                let path = relative(self.root.project(), &file)?;
                let top = path.split('/').next().unwrap_or_default();
                let is_watched = DATA_DIRS.contains(&top) || top == PREBUILT_DIR;
                is_watched.then(|| (path.clone(), top == path))
            };
            if let Some((path, is_top)) = in_package.or_else(in_project) {
                if is_top {
                    self.watch(&file, RecursiveMode::Recursive);
                }
                self.note_paths([path]);
            }
        }
    }

    /// The same, for project-relative paths.
    pub(crate) fn note_paths(&mut self, paths: impl IntoIterator<Item = String>) {
        self.changed.extend(paths);
        self.due = Some(Instant::now() + SETTLE_TIME);
    }

    pub(crate) fn note_everything(&mut self) {
        (self.look_again, self.due) = (true, Some(Instant::now()));
    }

    pub(crate) fn due(&self) -> Option<Instant> {
        self.due
    }

    pub(crate) fn list_again(&mut self) {
        let removals = self.list.removals;
        self.list.update(&self.root, DATA_DIRS);
        self.has_unseen_removals |= self.list.removals != removals;
    }

    pub(super) fn list(&self) -> &FileList {
        &self.list
    }

    pub(super) fn take_changes(&mut self) -> Option<FileChanges> {
        self.due.take()?;
        let paths = std::mem::take(&mut self.changed);
        let everything = std::mem::take(&mut self.look_again).then_some(DATA_DIRS);
        let changed = (everything.into_iter().flatten()).chain(paths.iter().map(String::as_str));
        let has_folder = self.list.update(&self.root, changed);
        Some(FileChanges {
            may_affect_prefabs: std::mem::take(&mut self.has_unseen_removals)
                || has_folder
                || paths.iter().any(|it| is_library_file(it)),
            paths,
        })
    }
}
