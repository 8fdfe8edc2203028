//! Loads assets on background threads and keeps them.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use crate::budget::{AssetBudget, MAX_STORE_BYTES, Reservation};
use crate::files::normalize;
use crate::import::AssetLoad;
use crate::loader::{AnyAsset, ErasedLoader};
use crate::texture::SharedTextures;
use crate::{AssetError, AssetFiles, AssetLoader, Clips, Model, Texture};

const MAX_WORKERS: usize = 4;
/// Past either of these, a new asset makes the store forget those that are no longer used.
const KEPT_BYTES: u64 = MAX_STORE_BYTES / 8;
const KEPT_ENTRIES: usize = 4096;

/// The models, clips, textures and other assets of one assets folder. Clones share them.
///
/// Asking for an asset starts loading it and never blocks. One that is missing or broken is logged
/// once and becomes a placeholder, until [`Assets::file_changed`] says to try again.
#[derive(Clone)]
pub struct Assets(Arc<AssetStore>);

struct AssetStore {
    files: Box<dyn AssetFiles>,
    textures: SharedTextures,
    budget: AssetBudget,
    state: Mutex<LoadState>,
    /// Told when a load ends, and when a worker does.
    idle: Condvar,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum AssetKind {
    Model,
    Texture,
    Clips,
    Other(ErasedLoader),
}

type AssetKey = (AssetKind, String);

#[derive(Default)]
struct LoadState {
    entries: HashMap<AssetKey, AssetEntry>,
    queue: VecDeque<AssetKey>,
    workers: usize,
    revision: u64,
    /// The entries and the bytes that were left when it last made room.
    kept: (usize, u64),
    on_loaded: Option<Arc<dyn Fn() + Send + Sync>>,
}

#[derive(Default)]
struct AssetEntry {
    /// Kept during a reload, so that nothing flickers.
    value: Option<LoadedAsset>,
    inputs: Vec<String>,
    problems: Vec<Arc<AssetError>>,
    phase: LoadPhase,
    /// Whether anyone has had the value. Until then, it is still wanted though nothing holds it.
    was_given: bool,
    has_failed: bool,
    _memory: Reservation,
}

#[derive(Default)]
enum LoadPhase {
    #[default]
    Queued,
    /// With the files that changed meanwhile: which of them it reads is known only at the end.
    Loading(Vec<String>),
    Done,
}

#[derive(Clone)]
enum LoadedAsset {
    Model(Arc<Model>),
    Texture(Arc<Texture>),
    Clips(Arc<Clips>),
    Other(AnyAsset),
}

impl AssetEntry {
    fn is_unused(&self) -> bool {
        let holders = match &self.value {
            Some(LoadedAsset::Model(model)) => Arc::strong_count(model),
            Some(LoadedAsset::Texture(texture)) => Arc::strong_count(texture),
            Some(LoadedAsset::Clips(clips)) => Arc::strong_count(clips),
            Some(LoadedAsset::Other(asset)) => Arc::strong_count(asset),
            None => return false,
        };
        matches!(self.phase, LoadPhase::Done) && holders == 1
    }

    /// A placeholder has many holders, so it cannot tell whether this entry is used.
    fn is_placeholder(&self) -> bool {
        matches!(self.phase, LoadPhase::Done) && self.has_failed
    }
}

impl Assets {
    /// A store that reads through `files`.
    pub fn new(files: impl AssetFiles) -> Self {
        Self(Arc::new(AssetStore {
            files: Box::new(files),
            textures: SharedTextures::default(),
            budget: AssetBudget::default(),
            state: Mutex::default(),
            idle: Condvar::new(),
        }))
    }

    /// The model at `path`, or `None` while it first loads.
    pub fn model(&self, path: &str) -> Option<Arc<Model>> {
        match self.get(AssetKind::Model, path)? {
            LoadedAsset::Model(model) => Some(model),
            _ => None,
        }
    }

    /// The texture at `path`, or `None` while it first loads.
    pub fn texture(&self, path: &str) -> Option<Arc<Texture>> {
        match self.get(AssetKind::Texture, path)? {
            LoadedAsset::Texture(texture) => Some(texture),
            _ => None,
        }
    }

    /// The clips of the model at `path`, or `None` while they first load.
    pub fn clips(&self, path: &str) -> Option<Arc<Clips>> {
        match self.get(AssetKind::Clips, path)? {
            LoadedAsset::Clips(clips) => Some(clips),
            _ => None,
        }
    }

    /// The same, blocking until they are loaded or reloaded.
    pub fn wait_for_clips(&self, path: &str) -> Arc<Clips> {
        match self.wait_for_asset(AssetKind::Clips, path) {
            LoadedAsset::Clips(clips) => clips,
            _ => unreachable!("a kind has one type"),
        }
    }

    /// What `L` makes of the file at `path`, or `None` while it first loads.
    pub fn load<L: AssetLoader>(&self, path: &str) -> Option<Arc<L::Asset>> {
        match self.get(AssetKind::Other(ErasedLoader::of::<L>()), path)? {
            LoadedAsset::Other(asset) => asset.downcast().ok(),
            _ => None,
        }
    }

    /// The same, blocking until it is loaded or reloaded.
    pub fn wait_for<L: AssetLoader>(&self, path: &str) -> Arc<L::Asset> {
        match self.wait_for_asset(AssetKind::Other(ErasedLoader::of::<L>()), path) {
            LoadedAsset::Other(asset) => asset.downcast().expect("a kind has one type"),
            _ => unreachable!("a kind has one type"),
        }
    }

    /// Why `L` could not load the file at `path`, the last time that it tried.
    pub fn problem<L: AssetLoader>(&self, path: &str) -> Option<Arc<AssetError>> {
        let key = (AssetKind::Other(ErasedLoader::of::<L>()), path.to_owned());
        self.state().entries.get(&key)?.problems.first().cloned()
    }

    fn wait_for_asset(&self, kind: AssetKind, path: &str) -> LoadedAsset {
        let (key, mut state) = ((kind, path.to_owned()), self.state());
        loop {
            match state.entries.get(&key).map(|it| (&it.phase, &it.value)) {
                Some((LoadPhase::Done, Some(asset))) => return asset.clone(),
                Some(_) => {
                    state = (self.0.idle.wait(state)).unwrap_or_else(PoisonError::into_inner)
                }
                None => self.enqueue(&mut state, key.clone()),
            }
        }
    }

    /// Reloads whatever was made from `path`, a file or a folder that was written, made or removed.
    pub fn file_changed(&self, path: &str) {
        // Nothing was read from a path that leads outside.
        let Ok(path) = normalize("", path) else {
            return;
        };
        let mut state = self.state();
        let mut stale = Vec::new();
        for (key, entry) in &mut state.entries {
            match &mut entry.phase {
                LoadPhase::Loading(changed) => changed.push(path.clone()),
                LoadPhase::Done if touches(&path, &entry.inputs) => stale.push(key.clone()),
                LoadPhase::Done | LoadPhase::Queued => {}
            }
        }
        for key in stale {
            self.enqueue(&mut state, key);
        }
    }

    /// Blocks until all that has been asked for is loaded.
    pub fn wait(&self) {
        drop(self.0.idle.wait_while(self.state(), |it| it.workers > 0));
    }

    /// How many assets are still to load.
    pub fn pending(&self) -> usize {
        let state = self.state();
        state.queue.len() + state.workers
    }

    /// Rises each time an asset finishes loading.
    pub fn revision(&self) -> u64 {
        self.state().revision
    }

    /// Sets what to call, on a loading thread, after each load: an idle window wakes up with it.
    pub fn on_loaded(&self, wake: impl Fn() + Send + Sync + 'static) {
        self.state().on_loaded = Some(Arc::new(wake));
    }

    /// What is wrong now with the files that have been asked for, in order of path.
    pub fn problems(&self) -> Vec<Arc<AssetError>> {
        let mut all: Vec<_> = self
            .state()
            .entries
            .values()
            .flat_map(|entry| entry.problems.clone())
            .collect();
        all.sort_by_cached_key(ToString::to_string);
        all.dedup_by_key(|problem| problem.to_string());
        all
    }

    /// Frees the assets that nothing else holds.
    pub fn forget_unused(&self) {
        self.state().entries.retain(|_, entry| !entry.is_unused());
    }

    /// Runs each time the store has grown by a share of what it kept, so it costs little for each asset.
    fn make_room(&self, state: &mut LoadState) {
        let (entries, bytes) = state.kept;
        let has_many = state.entries.len() > KEPT_ENTRIES + 2 * entries;
        let used = self.0.budget.used();
        if has_many || used > (bytes + KEPT_BYTES).min(MAX_STORE_BYTES / 2) {
            state.entries.retain(|_, entry| {
                !(entry.was_given && entry.is_unused() || has_many && entry.is_placeholder())
            });
            state.kept = (state.entries.len(), self.0.budget.used());
        }
    }

    fn state(&self) -> MutexGuard<'_, LoadState> {
        self.0.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn get(&self, kind: AssetKind, path: &str) -> Option<LoadedAsset> {
        let key = (kind, path.to_owned());
        let mut state = self.state();
        if let Some(entry) = state.entries.get_mut(&key) {
            entry.was_given = entry.value.is_some();
            return entry.value.clone();
        }
        self.make_room(&mut state);
        self.enqueue(&mut state, key);
        None
    }

    fn enqueue(&self, state: &mut LoadState, key: AssetKey) {
        state.entries.entry(key.clone()).or_default().phase = LoadPhase::Queued;
        match key.0 {
            // Someone may be waiting for them.
            AssetKind::Clips | AssetKind::Other(_) => state.queue.push_front(key),
            _ => state.queue.push_back(key),
        }
        if state.workers < MAX_WORKERS {
            let assets = self.clone();
            std::thread::spawn(move || assets.work());
            state.workers += 1;
        }
    }

    /// Runs until the queue is empty, so that an idle store has no threads.
    fn work(&self) {
        let mut state = self.state();
        while let Some(key) = state.queue.pop_front() {
            state.entries.entry(key.clone()).or_default().phase = LoadPhase::Loading(Vec::new());
            drop(state);
            let loaded = self.read(&key);
            self.finish(key, loaded);
            state = self.state();
        }
        state.workers -= 1;
        self.0.idle.notify_all();
    }

    fn read(&self, (kind, path): &AssetKey) -> AssetEntry {
        let mut load = AssetLoad::new(&*self.0.files, &self.0.textures, &self.0.budget);
        let result = load.guarded(|load| match kind {
            AssetKind::Model => Ok(LoadedAsset::Model(Arc::new(load.model(path)?))),
            AssetKind::Texture => Ok(LoadedAsset::Texture(load.texture(path)?)),
            AssetKind::Clips => Ok(LoadedAsset::Clips(Arc::new(load.clips(path)?))),
            AssetKind::Other(loader) => (loader.load)(path, load).map(LoadedAsset::Other),
        });
        let has_failed = result.is_err();
        let value = result.unwrap_or_else(|cause| {
            let error = cause.in_file(path);
            let value = match kind {
                AssetKind::Model => LoadedAsset::Model(Model::placeholder()),
                AssetKind::Texture => LoadedAsset::Texture(Texture::placeholder()),
                AssetKind::Clips => LoadedAsset::Clips(Arc::new(Clips::unreadable(&error))),
                AssetKind::Other(loader) => LoadedAsset::Other((loader.placeholder)()),
            };
            load.problems.push(error);
            value
        });
        let problems = load.problems.into_iter().map(Arc::new).collect();
        AssetEntry {
            value: Some(value),
            inputs: load.inputs,
            problems,
            phase: LoadPhase::Done,
            was_given: false,
            has_failed,
            _memory: if has_failed {
                Reservation::default()
            } else {
                load.memory
            },
        }
    }

    fn finish(&self, key: AssetKey, mut loaded: AssetEntry) {
        let mut state = self.state();
        if let LoadPhase::Loading(changed) = &state.entries[&key].phase
            && changed.iter().any(|path| touches(path, &loaded.inputs))
        {
            // It may have read a half-written file, so its result and its complaints are void.
            return self.enqueue(&mut state, key);
        }
        let is_new = |new: &&Arc<AssetError>| {
            let mut known = state.entries.values().flat_map(|entry| &entry.problems);
            !known.any(|old| old.path == new.path && old.to_string() == new.to_string())
        };
        let news: Vec<_> = (loaded.problems.iter().filter(is_new))
            .map(ToString::to_string)
            .collect();
        if loaded.has_failed && matches!(key.0, AssetKind::Other(it) if it.keeps_last_good) {
            loaded.value = state.entries[&key].value.clone().or(loaded.value);
        }
        let is_mended = loaded.problems.is_empty() && state.entries[&key].has_failed;
        let mended = is_mended.then(|| key.1.clone());
        state.entries.insert(key, loaded);
        state.revision += 1;
        self.0.idle.notify_all();
        let wake = state.on_loaded.clone();
        drop(state);
        for message in news {
            tracing::warn!("{message}");
        }
        if let Some(path) = mended {
            tracing::info!("`{path}` loads now.");
        }
        if let Some(wake) = wake {
            wake();
        }
    }
}

/// Whether any of `inputs` is `changed` or lies under it.
fn touches(changed: &str, inputs: &[String]) -> bool {
    inputs
        .iter()
        .any(|input| std::path::Path::new(input).starts_with(changed))
}
