//! Sound files, decoded whole on other threads.
//!
//! kira can stream, but its streaming thread spins for ever on a file that is cut short.

use std::error::Error;
use std::sync::{Arc, Weak};
use std::thread::{self, JoinHandle};

use kira::sound::static_sound::StaticSoundData;
use tenon_engine::{AssetRoot, PathError};
use tenon_schema::FastMap;

use crate::decode::{MAX_FILE_BYTES, decode};

const MAX_FILES: usize = 4096;
const MAX_DECODERS: usize = 4;
/// For all files in memory: about 90 minutes at 48 kHz, and 2 GiB.
const MAX_SAMPLES_IN_ALL: usize = 256 << 20;
/// Past this many samples in memory, sounds that are not playing are forgotten.
const KEPT_SAMPLES: usize = 16 << 20;

type Decoded = Result<StaticSoundData, Box<dyn Error + Send + Sync>>;

/// Why a sound cannot be played.
#[derive(Debug, thiserror::Error)]
#[error("cannot play `{path}`: {reason}")]
pub struct SoundError {
    path: String,
    reason: Box<dyn Error + Send + Sync>,
}

/// Decodes the sound at a project-relative path, to see that it can be played.
pub fn check_sound(root: &AssetRoot, path: &str) -> Result<(), SoundError> {
    finish(path, start(root, path)).map(drop)
}

pub(crate) enum SoundFile {
    Loading,
    Ready(Box<StaticSoundData>),
    Bad,
}

pub(crate) struct SoundLibrary {
    root: AssetRoot,
    files: FastMap<String, SoundFile>,
    decoders: Vec<(String, Decoder)>,
}

struct Decoder {
    thread: std::io::Result<JoinHandle<Decoded>>,
    /// The thread stops once this is gone, so that none outlives its play.
    _wanted: Arc<()>,
}

impl SoundLibrary {
    pub(crate) fn new(root: AssetRoot) -> Self {
        Self {
            root,
            files: FastMap::default(),
            decoders: Vec::new(),
        }
    }

    /// Starts to load a file that is new, if a decoder is free.
    pub(crate) fn get(&mut self, path: &str) -> &SoundFile {
        if !self.files.contains_key(path) {
            if self.files.len() >= MAX_FILES {
                return &SoundFile::Bad;
            }
            if self.decoders.len() >= MAX_DECODERS {
                return &SoundFile::Loading;
            }
            self.decoders.push((path.into(), start(&self.root, path)));
            self.files.insert(path.into(), SoundFile::Loading);
        }
        &self.files[path]
    }

    pub(crate) fn forget(&mut self, path: &str) {
        self.files.remove(path);
        self.decoders.retain(|(loading, _)| loading != path);
    }

    #[cfg(test)]
    pub(crate) fn is_loading(&self) -> bool {
        !self.decoders.is_empty()
    }

    /// Takes in what the decoders have finished.
    pub(crate) fn collect(&mut self) -> Vec<SoundError> {
        let is_done = |(_, decoder): &mut (String, Decoder)| {
            let thread = decoder.thread.as_ref();
            thread.map_or(true, JoinHandle::is_finished)
        };
        let done: Vec<_> = self.decoders.extract_if(.., is_done).collect();
        if !done.is_empty() {
            self.make_room();
        }
        let mut problems = Vec::new();
        for (path, decoder) in done {
            let file = match finish(&path, decoder).and_then(|data| self.admit(&path, data)) {
                Ok(data) => SoundFile::Ready(Box::new(data)),
                Err(problem) => {
                    problems.push(problem);
                    SoundFile::Bad
                }
            };
            self.files.insert(path, file);
        }
        problems
    }

    fn admit(&self, path: &str, data: StaticSoundData) -> Result<StaticSoundData, SoundError> {
        let samples = |file: &SoundFile| match file {
            SoundFile::Ready(data) => data.frames.len(),
            SoundFile::Loading | SoundFile::Bad => 0,
        };
        if self.files.values().map(samples).sum::<usize>() + data.frames.len() > MAX_SAMPLES_IN_ALL
        {
            return Err(SoundError {
                path: path.into(),
                reason: "the sounds that are playing would be more than about 90 minutes long"
                    .into(),
            });
        }
        Ok(data)
    }

    fn make_room(&mut self) {
        let idle_samples = |file: &SoundFile| match file {
            SoundFile::Ready(data) if Arc::strong_count(&data.frames) == 1 => data.frames.len(),
            _ => 0,
        };
        if self.files.values().map(idle_samples).sum::<usize>() > KEPT_SAMPLES {
            self.files.retain(|_, file| idle_samples(file) == 0);
        }
    }
}

fn start(root: &AssetRoot, path: &str) -> Decoder {
    let (root, path) = (root.clone(), path.to_owned());
    let wanted = Arc::new(());
    let seen = Arc::downgrade(&wanted);
    let thread = thread::Builder::new().name("sound decoder".into());
    Decoder {
        thread: thread.spawn(move || load(&root, &path, &seen)),
        _wanted: wanted,
    }
}

fn finish(path: &str, decoder: Decoder) -> Result<StaticSoundData, SoundError> {
    let decoded = match decoder.thread.map(JoinHandle::join) {
        Ok(Ok(decoded)) => decoded,
        Ok(Err(_panic)) => Err("the file is damaged".into()),
        Err(error) => Err(error.into()),
    };
    decoded.map_err(|reason| SoundError {
        path: path.into(),
        reason,
    })
}

fn load(root: &AssetRoot, path: &str, wanted: &Weak<()>) -> Decoded {
    let file = match root.resolve(path) {
        Err(PathError::Io(_, error)) => return Err(error.into()),
        resolved => resolved?,
    };
    if !file.is_file() {
        return Err("it is not a file".into());
    }
    if file.metadata()?.len() > MAX_FILE_BYTES {
        return Err(format!("it is larger than {} MiB", MAX_FILE_BYTES >> 20).into());
    }
    Ok(decode(std::fs::read(file)?, || wanted.strong_count() > 0)?)
}
