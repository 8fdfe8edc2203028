//! The project's files: where they are, what has changed, and how several change together.

mod import;
mod listing;
mod missing;
mod moving;
mod new_component;
mod paths;
mod references;
mod transaction;
mod watch;

use std::cell::OnceCell;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use tenon_engine::AssetRoot;
use tenon_project::Project;
use tenon_scene::{DATA_ENDING, Document, PREFAB_ENDING, Prefabs, SceneFile};
use tenon_schema::{Level, category};
use tenon_stage::Assets;

pub(crate) use self::moving::{FileMove, Relink, TrashMove};
pub(crate) use self::new_component::new_component;
use self::paths::{DATA_DIRS, is_document};
pub(crate) use self::paths::{
    JOURNAL, MENU_VALUES_FILE, RECOVERY_DIR, SAVED_COPY, is_within, plain_path, rust_sources,
};
pub use self::paths::{PREBUILT_DIR, TRASH_DIR};
pub(crate) use self::references::ReferenceSearch;
use self::transaction::STAGING_DIR;
pub(crate) use self::transaction::{Rewrite, Transaction};
use self::watch::{FileChanges, FileWatcher};
use crate::command::{Result, refuse, refused};
use crate::console::Console;
use crate::view::Folder;

/// Models and textures, which are read on other threads.
pub(crate) struct GuardedAssets {
    pub(crate) assets: Assets,
    /// It reads nothing that this refuses at the time.
    root: Arc<Mutex<AssetRoot>>,
}

impl GuardedAssets {
    pub(crate) fn new(project: &Project, granted: &[PathBuf]) -> Self {
        let root = Arc::new(Mutex::new(AssetRoot::new(project.dir()).approving(granted)));
        let shared = root.clone();
        let assets = Assets::new(move |path: &str| {
            let root = shared
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .clone();
            tenon_assets::AssetFiles::read(&root, path)
        });
        Self { assets, root }
    }
}

/// Owns the project's folder, as the editor last saw it.
pub(crate) struct ProjectFiles {
    project: Project,
    root: AssetRoot,
    store: GuardedAssets,
    watcher: FileWatcher,
    prefabs: Prefabs,
    /// The view's copy of them, which is made again after a change.
    shared_prefabs: OnceCell<Arc<Prefabs>>,
    relinkings: u64,
}

impl ProjectFiles {
    pub(crate) fn open(
        project: Project,
        store: GuardedAssets,
        console: &Console,
        on_change: impl Fn(Vec<PathBuf>) + Send + 'static,
    ) -> Self {
        let root = store
            .root
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .clone();
        repair_after_kill(&root, console);
        Self {
            watcher: FileWatcher::start(&root, on_change),
            prefabs: root.load_prefabs(),
            shared_prefabs: OnceCell::new(),
            relinkings: 0,
            project,
            root,
            store,
        }
    }

    pub(crate) fn project(&self) -> &Project {
        &self.project
    }

    pub(crate) fn root(&self) -> &AssetRoot {
        &self.root
    }

    pub(crate) fn assets(&self) -> &Assets {
        &self.store.assets
    }

    pub(crate) fn watcher(&mut self) -> &mut FileWatcher {
        &mut self.watcher
    }

    /// The files under `assets/` and `scenes/`, project-relative and sorted.
    pub(crate) fn list(&self) -> &Arc<Vec<String>> {
        &self.watcher.list().paths
    }

    pub(crate) fn folders(&self) -> &Arc<Folder> {
        &self.watcher.list().tree
    }

    /// Rises when references may have broken.
    pub(crate) fn breakages(&self) -> u64 {
        self.watcher.list().removals + self.relinkings
    }

    pub(crate) fn note_relinking(&mut self) {
        self.relinkings += 1;
    }

    pub(crate) fn shared_prefabs(&self) -> &Arc<Prefabs> {
        (self.shared_prefabs).get_or_init(|| Arc::new(self.prefabs.clone()))
    }

    pub(crate) fn prefabs(&self) -> &Prefabs {
        &self.prefabs
    }

    /// For an edit that also writes their files.
    pub(crate) fn prefabs_mut(&mut self) -> &mut Prefabs {
        self.shared_prefabs.take();
        &mut self.prefabs
    }

    /// Reads the prefabs again. If any has changed, returns them as they were.
    pub(crate) fn reload_prefabs(&mut self) -> Option<Prefabs> {
        let fresh = self.root.load_prefabs();
        let read =
            |prefabs: &Prefabs, path| prefabs.get(path).cloned().map_err(|it| it.to_string());
        let is_same = self.prefabs.paths().eq(fresh.paths())
            && fresh
                .paths()
                .all(|path| read(&self.prefabs, path) == read(&fresh, path));
        (!is_same).then(|| std::mem::replace(self.prefabs_mut(), fresh))
    }

    /// Has the watcher note the packages that a build has added or removed. Returns whether there are any.
    pub(crate) fn follow_packages(&mut self) -> bool {
        let has_changed = self.root.reload_packages();
        if has_changed {
            let folders = self.watcher.watch_packages();
            self.watcher.note_paths(folders);
        }
        has_changed
    }

    /// Lets links under `assets/` lead into these folders, and no others.
    pub(crate) fn follow_links_into(&mut self, folders: &[PathBuf]) {
        self.root = self.root.clone().approving(folders);
        *self
            .store
            .root
            .lock()
            .unwrap_or_else(PoisonError::into_inner) = self.root.clone();
        self.store.assets.file_changed("assets");
    }

    /// Takes in what the watcher has noted, if there is anything.
    pub(crate) fn take_changes(&mut self) -> Option<FileChanges> {
        let (changes, assets) = (self.watcher.take_changes()?, &self.store.assets);
        if (changes.paths.iter()).any(|path| !self.root.locate(path).exists()) {
            // A file that only a thumbnail used is not missed once it is moved or deleted.
            assets.forget_unused();
        }
        changes.assets().for_each(|path| assets.file_changed(path));
        Some(changes)
    }

    /// The paths of the project's own scenes, prefabs and data assets.
    pub(crate) fn document_paths(&mut self) -> Vec<String> {
        self.watcher.list_again();
        let is_own = |it: &&String| is_document(it) && self.root.package_of(it).is_none();
        self.list().iter().filter(is_own).cloned().collect()
    }

    pub(crate) fn read_document(&self, path: &str) -> Result<(SceneFile, Document)> {
        let (file, document) = SceneFile::open(self.document_file(path)?).map_err(refused)?;
        Ok((self.staged(file), document))
    }

    /// A scene's file whose saves leave nothing beside it when they are killed.
    pub(crate) fn staged(&self, file: SceneFile) -> SceneFile {
        file.staged_in(self.project.dir().join(STAGING_DIR))
    }

    pub(crate) fn document_file(&self, path: &str) -> Result<PathBuf> {
        if !is_document(path) {
            refuse!(
                "`{path}` is neither a .scene.json file, nor a {PREFAB_ENDING} or {DATA_ENDING} file under assets/"
            );
        }
        self.data_file(path)
    }

    /// The file at a path under `assets/` or `scenes/`.
    fn data_file(&self, path: &str) -> Result<PathBuf> {
        if !path
            .split_once('/')
            .is_some_and(|(top, rest)| DATA_DIRS.contains(&top) && !rest.is_empty())
        {
            refuse!("`{path}` is not under assets/ or scenes/");
        }
        self.root.resolve_in_project(path).map_err(refused)
    }

    /// Refuses a path that belongs to a package.
    pub(crate) fn require_own(&self, path: &str) -> Result<()> {
        require_own(&self.root, path)
    }

    /// Like [`Self::data_file`], for one that must not exist yet.
    pub(crate) fn new_file(&self, path: &str) -> Result<PathBuf> {
        self.require_own(path)?;
        Some(self.data_file(path)?)
            .filter(|file| file.symlink_metadata().is_err())
            .ok_or_else(|| refused(format!("`{path}` exists already")))
    }

    pub(crate) fn reference_problem(&self, is_clip: bool, reference: &str) -> Option<String> {
        reference_problem(self.list(), &self.store.assets, is_clip, reference)
    }
}

fn require_own(root: &AssetRoot, path: &str) -> Result<()> {
    match root.package_of(path) {
        Some(package) => refuse!("`{path}` belongs to the package {package}, so it is read-only"),
        None => Ok(()),
    }
}

/// What is wrong with a reference to an asset. `files` is sorted.
pub(crate) fn reference_problem(
    files: &[String],
    assets: &Assets,
    is_clip: bool,
    reference: &str,
) -> Option<String> {
    let (file, clip) = if is_clip {
        category::split_clip(reference)
    } else {
        (reference, None)
    };
    if files.binary_search_by(|it| it.as_str().cmp(file)).is_err() {
        return Some(format!("{file} is missing"));
    }
    let clips = is_clip.then(|| assets.wait_for_clips(file))?;
    let error = clips.get(clip).err()?;
    Some(format!("{reference} cannot be played: {error}"))
}

/// Puts right what a killed editor has left half done, before anything reads the project. A
/// [`Core`](crate::Core) does this as it opens.
pub fn repair_after_kill(root: &AssetRoot, console: &Console) {
    let what = "The editor was killed while it changed several files";
    match Transaction::roll_back_interrupted(root) {
        Ok(None) => {}
        Ok(Some(changed_since)) => {
            console.say(Level::Info, format!("{what}, so they were put back."));
            for path in changed_since {
                let text = format!("{path} has changed since then, and is left as it is.");
                console.say(Level::Warning, text);
            }
        }
        Err(error) => console.say(
            Level::Error,
            format!("{what}, and they cannot be put back: {error}"),
        ),
    }
    for folder in DATA_DIRS.iter().chain(&[STAGING_DIR, RECOVERY_DIR]) {
        tenon_scene::remove_abandoned_writes(&root.project().join(folder));
    }
}
