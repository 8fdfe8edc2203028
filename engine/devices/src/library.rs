//! Sound files, loaded on other threads. Short ones are kept decoded, and long ones are streamed.

use std::error::Error;
use std::fs::File;
use std::path::PathBuf;
use std::sync::Arc;
use std::thread::{self, JoinHandle};

use kira::sound::static_sound::StaticSoundData;
use tenon_engine::{AssetRoot, PathError};
use tenon_schema::FastMap;

use crate::decode::SoundReader;
use crate::stream::LongFile;

const MAX_FILES: usize = 4096;
const MAX_DECODERS: usize = 4;
/// A file with more is streamed: about 20 seconds at 48 kHz, and 8 MiB.
pub(crate) const MAX_SHORT_SAMPLES: usize = 1 << 20;
/// For all files in memory: about 90 minutes at 48 kHz, and 2 GiB.
const MAX_SAMPLES_IN_ALL: usize = 256 << 20;
/// Past this many samples in memory, sounds that are not playing are forgotten.
const KEPT_SAMPLES: usize = 16 << 20;

type Reason = Box<dyn Error + Send + Sync>;
type Decoder = std::io::Result<JoinHandle<Result<Clip, Reason>>>;

/// Why a sound cannot be played.
#[derive(Debug, thiserror::Error)]
#[error("cannot play `{path}`: {reason}")]
pub struct SoundError {
    path: String,
    reason: Reason,
}

/// Decodes the sound at a project-relative path, to see that it can be played.
pub fn check_sound(root: &AssetRoot, path: &str) -> Result<(), SoundError> {
    let (root, owned) = (root.clone(), path.to_owned());
    let read_through = move || {
        let mut reader = SoundReader::open(File::open(find(&root, &owned)?)?)?;
        while reader.read(&mut Vec::new())? {}
        Ok(())
    };
    finish(path, thread::Builder::new().spawn(read_through))
}

pub(crate) enum SoundFile {
    Loading,
    Ready(Clip),
    Bad,
}

/// A file that can be played.
pub(crate) enum Clip {
    Short(Box<StaticSoundData>),
    Long(LongFile),
}

pub(crate) struct SoundLibrary {
    root: AssetRoot,
    files: FastMap<String, SoundFile>,
    decoders: Vec<(String, Decoder)>,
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

    /// Whether no sound has been asked for.
    pub(crate) fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    #[cfg(test)]
    pub(crate) fn is_loading(&self) -> bool {
        !self.decoders.is_empty()
    }

    /// Takes in what the decoders have finished.
    pub(crate) fn collect(&mut self) -> Vec<SoundError> {
        let is_done = |(_, decoder): &mut (String, Decoder)| {
            decoder.as_ref().map_or(true, JoinHandle::is_finished)
        };
        let done: Vec<_> = self.decoders.extract_if(.., is_done).collect();
        if !done.is_empty() {
            self.make_room();
        }
        let mut problems = Vec::new();
        for (path, decoder) in done {
            let file = match finish(&path, decoder).and_then(|data| self.admit(&path, data)) {
                Ok(data) => SoundFile::Ready(data),
                Err(problem) => {
                    problems.push(problem);
                    SoundFile::Bad
                }
            };
            self.files.insert(path, file);
        }
        problems
    }

    /// Gives up a long file if its stream has come to a damaged part.
    pub(crate) fn take_damage(&mut self, path: &str) -> Option<SoundError> {
        let file = self.files.get_mut(path)?;
        let SoundFile::Ready(Clip::Long(long)) = file else {
            return None;
        };
        let reason = long.damage.get()?.to_string().into();
        *file = SoundFile::Bad;
        Some(SoundError {
            path: path.into(),
            reason,
        })
    }

    fn admit(&self, path: &str, clip: Clip) -> Result<Clip, SoundError> {
        let Clip::Short(data) = &clip else {
            return Ok(clip);
        };
        let samples = |file: &SoundFile| match file {
            SoundFile::Ready(Clip::Short(data)) => data.frames.len(),
            _ => 0,
        };
        if self.files.values().map(samples).sum::<usize>() + data.frames.len() > MAX_SAMPLES_IN_ALL
        {
            return Err(SoundError {
                path: path.into(),
                reason: "the sounds that are playing would be more than about 90 minutes long"
                    .into(),
            });
        }
        Ok(clip)
    }

    fn make_room(&mut self) {
        let idle_samples = |file: &SoundFile| match file {
            SoundFile::Ready(Clip::Short(data)) if Arc::strong_count(&data.frames) == 1 => {
                data.frames.len()
            }
            _ => 0,
        };
        if self.files.values().map(idle_samples).sum::<usize>() > KEPT_SAMPLES {
            self.files.retain(|_, file| idle_samples(file) == 0);
        }
    }
}

fn start(root: &AssetRoot, path: &str) -> Decoder {
    let (root, path) = (root.clone(), path.to_owned());
    let thread = thread::Builder::new().name("sound decoder".into());
    thread.spawn(move || load(find(&root, &path)?))
}

fn finish<T>(
    path: &str,
    thread: std::io::Result<JoinHandle<Result<T, Reason>>>,
) -> Result<T, SoundError> {
    let decoded = match thread.map(JoinHandle::join) {
        Ok(Ok(decoded)) => decoded,
        Ok(Err(_panic)) => Err("the file is damaged".into()),
        Err(error) => Err(error.into()),
    };
    decoded.map_err(|reason| SoundError {
        path: path.into(),
        reason,
    })
}

fn find(root: &AssetRoot, path: &str) -> Result<PathBuf, Reason> {
    match root.resolve(path) {
        Err(PathError::Io(_, error)) => Err(error.into()),
        Ok(file) if !file.is_file() => Err("it is not a file".into()),
        resolved => Ok(resolved?),
    }
}

fn load(file: PathBuf) -> Result<Clip, Reason> {
    let (mut reader, mut frames) = (SoundReader::open(File::open(&file)?)?, Vec::new());
    let sample_rate = reader.sample_rate;
    while reader.read(&mut frames)? {
        if frames.len() > MAX_SHORT_SAMPLES {
            return Ok(Clip::Long(LongFile {
                file,
                sample_rate,
                damage: Arc::default(),
            }));
        }
    }
    Ok(Clip::Short(Box::new(StaticSoundData {
        sample_rate,
        frames: frames.into(),
        settings: Default::default(),
        slice: None,
    })))
}
