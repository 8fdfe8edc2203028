//! Loads assets on background threads and keeps them.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use crate::files::normalize;
use crate::import::Load;
use crate::texture::SharedTextures;
use crate::{AssetError, Clips, Files, Model, Texture};

const MAX_WORKERS: usize = 4;

/// The models, clips and textures of one assets folder. Clones share them.
///
/// Asking for an asset starts loading it and never blocks. One that is missing or broken is logged
/// once and becomes a placeholder, until [`Assets::file_changed`] says to try again.
#[derive(Clone)]
pub struct Assets(Arc<Shared>);

struct Shared {
    files: Box<dyn Files>,
    textures: SharedTextures,
    state: Mutex<State>,
    /// Told when a load ends, and when a worker does.
    idle: Condvar,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum AssetKind {
    Model,
    Texture,
    Clips,
}

type Key = (AssetKind, String);

#[derive(Default)]
struct State {
    entries: HashMap<Key, Entry>,
    queue: VecDeque<Key>,
    workers: usize,
    revision: u64,
    on_loaded: Option<Arc<dyn Fn() + Send + Sync>>,
}

#[derive(Default)]
struct Entry {
    /// Kept during a reload, so that nothing flickers.
    value: Option<Value>,
    inputs: Vec<String>,
    problems: Vec<Arc<AssetError>>,
    phase: Phase,
}

#[derive(Default)]
enum Phase {
    #[default]
    Queued,
    /// With the files that changed meanwhile: which of them it reads is known only at the end.
    Loading(Vec<String>),
    Done,
}

#[derive(Clone)]
enum Value {
    Model(Arc<Model>),
    Texture(Arc<Texture>),
    Clips(Arc<Clips>),
}

impl Assets {
    /// A store that reads through `files`.
    pub fn new(files: impl Files) -> Self {
        Self(Arc::new(Shared {
            files: Box::new(files),
            textures: SharedTextures::default(),
            state: Mutex::default(),
            idle: Condvar::new(),
        }))
    }

    /// The model at `path`, or `None` while it first loads.
    pub fn model(&self, path: &str) -> Option<Arc<Model>> {
        match self.get(AssetKind::Model, path)? {
            Value::Model(model) => Some(model),
            _ => None,
        }
    }

    /// The texture at `path`, or `None` while it first loads.
    pub fn texture(&self, path: &str) -> Option<Arc<Texture>> {
        match self.get(AssetKind::Texture, path)? {
            Value::Texture(texture) => Some(texture),
            _ => None,
        }
    }

    /// The clips of the model at `path`, or `None` while they first load.
    pub fn clips(&self, path: &str) -> Option<Arc<Clips>> {
        match self.get(AssetKind::Clips, path)? {
            Value::Clips(clips) => Some(clips),
            _ => None,
        }
    }

    /// The same, blocking until they are loaded or reloaded.
    pub fn wait_for_clips(&self, path: &str) -> Arc<Clips> {
        let (key, mut state) = ((AssetKind::Clips, path.to_owned()), self.state());
        loop {
            match state.entries.get(&key).map(|it| (&it.phase, &it.value)) {
                Some((Phase::Done, Some(Value::Clips(clips)))) => return clips.clone(),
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
                Phase::Loading(changed) => changed.push(path.clone()),
                Phase::Done if touches(&path, &entry.inputs) => stale.push(key.clone()),
                Phase::Done | Phase::Queued => {}
            }
        }
        for key in stale {
            self.enqueue(&mut state, key);
        }
    }

    /// Blocks until all that has been asked for is loaded.
    pub fn wait(&self) {
        drop(
            self.0
                .idle
                .wait_while(self.state(), |state| state.workers > 0),
        );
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
        self.state()
            .entries
            .retain(|_, entry| match (&entry.phase, &entry.value) {
                (Phase::Done, Some(Value::Model(model))) => Arc::strong_count(model) > 1,
                (Phase::Done, Some(Value::Texture(texture))) => Arc::strong_count(texture) > 1,
                (Phase::Done, Some(Value::Clips(clips))) => Arc::strong_count(clips) > 1,
                _ => true,
            });
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn get(&self, kind: AssetKind, path: &str) -> Option<Value> {
        let key = (kind, path.to_owned());
        let mut state = self.state();
        if let Some(entry) = state.entries.get(&key) {
            return entry.value.clone();
        }
        self.enqueue(&mut state, key);
        None
    }

    fn enqueue(&self, state: &mut State, key: Key) {
        state.entries.entry(key.clone()).or_default().phase = Phase::Queued;
        match key.0 {
            // Someone may be waiting for them.
            AssetKind::Clips => state.queue.push_front(key),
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
            state.entries.entry(key.clone()).or_default().phase = Phase::Loading(Vec::new());
            drop(state);
            let loaded = self.load(&key);
            self.finish(key, loaded);
            state = self.state();
        }
        state.workers -= 1;
        self.0.idle.notify_all();
    }

    fn load(&self, (kind, path): &Key) -> Entry {
        let mut load = Load::new(&*self.0.files, &self.0.textures);
        let result = load.guarded(|load| match kind {
            AssetKind::Model => load.model(path).map(|model| Value::Model(Arc::new(model))),
            AssetKind::Texture => load.texture(path).map(Value::Texture),
            AssetKind::Clips => load.clips(path).map(|clips| Value::Clips(Arc::new(clips))),
        });
        let value = result.unwrap_or_else(|cause| {
            let error = AssetError {
                path: path.clone(),
                cause,
            };
            let value = match kind {
                AssetKind::Model => Value::Model(Model::placeholder()),
                AssetKind::Texture => Value::Texture(Texture::placeholder()),
                AssetKind::Clips => Value::Clips(Arc::new(Clips::unreadable(&error))),
            };
            load.problems.push(error);
            value
        });
        let problems = load.problems.into_iter().map(Arc::new).collect();
        Entry {
            value: Some(value),
            inputs: load.inputs,
            problems,
            phase: Phase::Done,
        }
    }

    fn finish(&self, key: Key, loaded: Entry) {
        let mut state = self.state();
        if let Phase::Loading(changed) = &state.entries[&key].phase
            && changed.iter().any(|path| touches(path, &loaded.inputs))
        {
            // It may have read a half-written file, so its result and its complaints are void.
            return self.enqueue(&mut state, key);
        }
        let mut news: Vec<_> = loaded.problems.iter().map(ToString::to_string).collect();
        news.retain(|message| {
            let mut known = state.entries.values().flat_map(|entry| &entry.problems);
            !known.any(|problem| problem.to_string() == *message)
        });
        state.entries.insert(key, loaded);
        state.revision += 1;
        self.0.idle.notify_all();
        let wake = state.on_loaded.clone();
        drop(state);
        for message in news {
            tracing::warn!("{message}");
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
