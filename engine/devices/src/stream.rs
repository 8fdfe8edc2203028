//! Plays a long file while a thread decodes it.
//!
//! kira can stream too, but its thread spins on a damaged file, and outlives a device that is closed.

use std::convert::Infallible;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, SyncSender, TryRecvError, sync_channel};
use std::sync::{Arc, Mutex, OnceLock};

use kira::info::Info;
use kira::sound::{Sound, SoundData};
use kira::track::TrackHandle;
use kira::{Frame, Panning, interpolate_frame};

use crate::decode::{DecodeError, SoundReader};
use crate::voice::VoiceLevels;

/// The decoder keeps this many chunks of this many frames ready: over half a second.
const CHUNKS_AHEAD: usize = 8;
const CHUNK_FRAMES: usize = 4096;
/// A change of level is spread over about this long, so that it does not click.
const FADE_SECONDS: f32 = 0.002;

/// A file that is too long to keep decoded.
pub(crate) struct LongFile {
    pub(crate) file: PathBuf,
    pub(crate) sample_rate: u32,
    /// Set by the stream that first comes to a damaged part.
    pub(crate) damage: Arc<OnceLock<DecodeError>>,
}

/// Controls a long file that is playing. Dropping it stops the sound.
pub(crate) struct Stream {
    shared: Arc<Shared>,
    sample_rate: u32,
}

struct Shared {
    /// `None` once it is to stop.
    wanted: Mutex<Option<(VoiceLevels, bool)>>,
    frame: AtomicU64,
    has_ended: AtomicBool,
}

enum Chunk {
    Frames(Vec<Frame>),
    /// What follows is the file's start again.
    End,
}

impl Stream {
    /// `None` if the track is full, or no thread can be started.
    pub(crate) fn start(
        track: &mut TrackHandle,
        long: &LongFile,
        levels: VoiceLevels,
        looping: bool,
        from_seconds: f64,
    ) -> Option<Self> {
        let (sample_rate, (sender, chunks)) = (long.sample_rate, sync_channel(CHUNKS_AHEAD));
        let frame = (from_seconds * f64::from(sample_rate)) as u64;
        let shared = Arc::new(Shared {
            wanted: Mutex::new(Some((levels, looping))),
            frame: frame.into(),
            has_ended: false.into(),
        });
        let (file, damage) = (long.file.clone(), long.damage.clone());
        let decode = move || drop(feed(&file, frame, &sender).map_err(|error| damage.set(error)));
        std::thread::Builder::new()
            .name("sound stream".into())
            .spawn(decode)
            .ok()?;
        let playback = Playback {
            shared: shared.clone(),
            sample_rate,
            chunks,
            chunk: Vec::new().into_iter(),
            window: [Frame::ZERO; 4],
            fraction: 0.0,
            frame,
            levels,
            wanted: Some((levels, looping)),
        };
        track.play(playback).ok()?;
        Some(Self {
            shared,
            sample_rate,
        })
    }

    pub(crate) fn adjust(&mut self, levels: VoiceLevels, looping: bool) {
        self.shared.want(Some((levels, looping)));
    }

    pub(crate) fn seconds(&self) -> f64 {
        self.shared.frame.load(Relaxed) as f64 / f64::from(self.sample_rate)
    }

    pub(crate) fn has_ended(&self) -> bool {
        self.shared.has_ended.load(Relaxed)
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        self.shared.want(None);
    }
}

impl Shared {
    fn want(&self, new: Option<(VoiceLevels, bool)>) {
        *self.wanted.lock().expect("nothing panics with the lock") = new;
    }
}

/// Sends the file round and round, until nobody listens.
fn feed(file: &Path, mut first_frame: u64, sender: &SyncSender<Chunk>) -> Result<(), DecodeError> {
    loop {
        let mut reader = SoundReader::open(File::open(file)?)?;
        let (mut frames, mut has_more) = (reader.skip_to(std::mem::take(&mut first_frame))?, true);
        while has_more {
            while has_more && frames.len() < CHUNK_FRAMES {
                has_more = reader.read(&mut frames)?;
            }
            if sender
                .send(Chunk::Frames(std::mem::take(&mut frames)))
                .is_err()
            {
                return Ok(());
            }
        }
        if sender.send(Chunk::End).is_err() {
            return Ok(());
        }
    }
}

/// The audio thread's side, which never waits.
struct Playback {
    shared: Arc<Shared>,
    sample_rate: u32,
    chunks: Receiver<Chunk>,
    chunk: std::vec::IntoIter<Frame>,
    /// What is heard lies `fraction` of the way between the middle two.
    window: [Frame; 4],
    fraction: f64,
    frame: u64,
    levels: VoiceLevels,
    wanted: Option<(VoiceLevels, bool)>,
}

impl Playback {
    /// `None` at the end, or while the decoder is behind.
    fn next_frame(&mut self) -> Option<Frame> {
        loop {
            if let Some(frame) = self.chunk.next() {
                self.frame += 1;
                return Some(frame);
            }
            match self.chunks.try_recv() {
                Ok(Chunk::Frames(frames)) => self.chunk = frames.into_iter(),
                Ok(Chunk::End) if self.wanted.is_some_and(|(_, looping)| looping) => self.frame = 0,
                Err(TryRecvError::Empty) => return None,
                Ok(Chunk::End) | Err(TryRecvError::Disconnected) => {
                    self.shared.has_ended.store(true, Relaxed);
                    return None;
                }
            }
        }
    }
}

impl Sound for Playback {
    fn on_start_processing(&mut self) {
        if let Ok(wanted) = self.shared.wanted.try_lock() {
            self.wanted = *wanted;
        }
    }

    fn process(&mut self, out: &mut [Frame], dt: f64, _: &Info) {
        out.fill(Frame::ZERO);
        let silent = VoiceLevels {
            amplitude: 0.0,
            ..self.levels
        };
        let goal = self.wanted.map_or(silent, |(levels, _)| levels);
        let part = (dt as f32 / FADE_SECONDS).min(1.0);
        'frames: for heard in out {
            self.levels.amplitude += (goal.amplitude - self.levels.amplitude) * part;
            self.levels.pan += (goal.pan - self.levels.pan) * part;
            while self.fraction >= 1.0 {
                let Some(next) = self.next_frame().filter(|_| !self.finished()) else {
                    break 'frames;
                };
                self.window.rotate_left(1);
                (self.window[3], self.fraction) = (next, self.fraction - 1.0);
            }
            let [a, b, c, d] = self.window;
            let frame = interpolate_frame(a, b, c, d, self.fraction as f32);
            *heard = (frame * self.levels.amplitude).panned(Panning(self.levels.pan));
            self.fraction += f64::from(self.sample_rate) * f64::from(goal.pitch) * dt;
        }
        self.shared.frame.store(self.frame, Relaxed);
        if self.wanted.is_none() && self.levels.amplitude < 1e-4 {
            self.shared.has_ended.store(true, Relaxed);
        }
    }

    fn finished(&self) -> bool {
        self.shared.has_ended.load(Relaxed)
    }
}

impl SoundData for Playback {
    type Error = Infallible;
    type Handle = ();

    fn into_sound(self) -> Result<(Box<dyn Sound>, ()), Infallible> {
        Ok((Box::new(self), ()))
    }
}
