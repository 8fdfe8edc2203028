//! Plays a session's sounds. Nothing flows back, so sound never changes a game's state.

use std::collections::{BTreeMap, VecDeque};
use std::time::Instant;

use kira::Tween;
use tenon_engine::{AssetRoot, Session, World};
use tenon_schema::{Entity, FastMap, Sound, Speaker};

use crate::SoundError;
use crate::library::{SoundFile, SoundLibrary};
use crate::output::{Device, Output};
use crate::voice::{AudioListener, Voice};

/// Past this many, a new effect ends the oldest.
const MAX_EFFECTS: usize = 64;
/// Past this many, the quietest speakers wait.
const MAX_SPEAKERS: usize = 64;

/// A sound that plays once, and its bus.
type Effect = (Sound, String);

/// The sound of one play. Dropping it stops every sound.
pub struct Mixer {
    pub(crate) output: Output,
    pub(crate) library: SoundLibrary,
    paused: bool,
    effects: VecDeque<(Effect, Voice)>,
    /// The last effect of each file that is still loading.
    waiting: BTreeMap<String, Effect>,
    speakers: FastMap<Entity, SpeakerProgress>,
}

/// How far a speaker has come.
#[derive(Default)]
struct SpeakerProgress {
    path: String,
    voice: Option<Voice>,
    /// Where it goes on, once it has a voice again.
    seconds: f64,
    ended: bool,
}

impl Mixer {
    /// Opens the system's sound device. With none it is silent until one comes, and still reports bad files.
    pub fn new(root: AssetRoot) -> Self {
        Self::on(root, Output::new(Device::open))
    }

    pub(crate) fn on(root: AssetRoot, output: Output) -> Self {
        Self {
            output,
            library: SoundLibrary::new(root),
            paused: false,
            effects: VecDeque::new(),
            waiting: BTreeMap::new(),
            speakers: FastMap::default(),
        }
    }

    /// Plays the effects that hooks have asked for, and follows the speakers and the camera. Call it
    /// once a frame; it never waits for a file. Speakers are known by their entity, so they go on
    /// when another session takes the game over.
    ///
    /// Returns the files that turned out to be bad, each only once.
    #[must_use = "bad files are reported nowhere else"]
    pub fn update(&mut self, session: &mut Session) -> Vec<SoundError> {
        let sounds = session.take_sounds();
        self.mix(
            session.world(),
            session.status().volume,
            sounds,
            Instant::now(),
        )
    }

    /// Holds every sound where it is, or lets it go on. Effects asked for in a pause are dropped.
    pub fn set_paused(&mut self, paused: bool) {
        if std::mem::replace(&mut self.paused, paused) != paused
            && let Some(track) = self.output.track()
        {
            if paused {
                track.pause(Tween::default());
            } else {
                track.resume(Tween::default());
            }
        }
    }

    /// Reads the file at a project-relative path again, and starts its speakers again.
    pub fn file_changed(&mut self, path: &str) {
        self.library.forget(path);
        self.speakers.retain(|_, progress| progress.path != path);
    }

    pub(crate) fn mix(
        &mut self,
        world: &World,
        volume: f32,
        sounds: Vec<Effect>,
        now: Instant,
    ) -> Vec<SoundError> {
        let mut problems = self.library.collect();
        let effects = self
            .effects
            .iter()
            .map(|(sound, voice)| (&sound.0.path, voice));
        let speakers =
            (self.speakers.values()).filter_map(|it| Some((&it.path, it.voice.as_ref()?)));
        let ended = effects
            .chain(speakers)
            .filter(|(_, voice)| voice.has_ended());
        problems.extend(ended.filter_map(|(path, _)| self.library.take_damage(path)));
        if !self.paused {
            if self.output.check(now, !self.library.is_empty()) {
                self.effects.clear();
                self.speakers.values_mut().for_each(SpeakerProgress::hold);
            }
            let listener = AudioListener::new(world, volume);
            self.play_effects(&listener, world, sounds);
            self.follow_speakers(&listener, world);
        }
        problems
    }

    fn play_effects(&mut self, listener: &AudioListener, world: &World, sounds: Vec<Effect>) {
        let levels_of = |(sound, bus): &Effect| {
            listener.levels_of(
                sound.volume * world.bus_volume(bus),
                sound.pitch,
                sound.place,
            )
        };
        self.effects.retain_mut(|(sound, voice)| {
            voice.adjust(levels_of(sound), false);
            !voice.has_ended()
        });
        let waiting = std::mem::take(&mut self.waiting).into_values();
        for sound in waiting.chain(sounds.into_iter().filter(|sound| !sound.0.path.is_empty())) {
            let levels = levels_of(&sound);
            match (self.library.get(&sound.0.path), self.output.track()) {
                (SoundFile::Loading, _) if self.waiting.len() < MAX_EFFECTS => {
                    self.waiting.insert(sound.0.path.clone(), sound);
                }
                (SoundFile::Ready(data), Some(track)) if levels.amplitude > 0.0 => {
                    let voice = Voice::start(track, data, levels, false, 0.0);
                    self.effects.extend(voice.map(|voice| (sound, voice)));
                    if self.effects.len() > MAX_EFFECTS {
                        self.effects.pop_front();
                    }
                }
                _ => {}
            }
        }
    }

    fn follow_speakers(&mut self, listener: &AudioListener, world: &World) {
        self.speakers.retain(|&entity, progress| {
            let speaker = world.get::<Speaker>(entity);
            let Some(speaker) = speaker.filter(|_| world.is_enabled(entity)) else {
                return false;
            };
            if progress.voice.take_if(|voice| voice.has_ended()).is_some() {
                progress.ended = true;
            }
            if !speaker.playing {
                progress.hold();
            }
            let starts_again = progress.ended && (speaker.looping || !speaker.playing);
            speaker.sound.as_ref() == progress.path && !starts_again
        });
        let mut due = Vec::new();
        for (entity, speaker) in world.all::<Speaker>() {
            let Some(path) = speaker.sound.path().filter(|_| world.is_enabled(entity)) else {
                continue;
            };
            let is_ready = matches!(self.library.get(path), SoundFile::Ready(_));
            let has_ended = (self.speakers.get(&entity)).is_some_and(|progress| progress.ended);
            if is_ready && speaker.playing && !has_ended {
                let position = || world.world_from_local(Some(entity)).translation.into();
                let place = speaker.positional.then(|| (position(), speaker.range));
                let levels = listener.levels_of(
                    speaker.volume * world.bus_volume(&speaker.bus),
                    speaker.pitch,
                    place,
                );
                due.push((entity, path, speaker.looping, levels));
            }
        }
        if due.len() > MAX_SPEAKERS {
            due.select_nth_unstable_by(MAX_SPEAKERS, |(a, .., a_heard), (b, .., b_heard)| {
                (b_heard.amplitude.total_cmp(&a_heard.amplitude)).then(a.cmp(b))
            });
            for (entity, ..) in due.drain(MAX_SPEAKERS..) {
                self.speakers
                    .entry(entity)
                    .and_modify(SpeakerProgress::hold);
            }
        }
        for (entity, path, looping, levels) in due {
            let unstarted = || SpeakerProgress {
                path: path.into(),
                ..SpeakerProgress::default()
            };
            let progress = self.speakers.entry(entity).or_insert_with(unstarted);
            match (
                &mut progress.voice,
                self.library.get(path),
                self.output.track(),
            ) {
                (Some(voice), ..) => voice.adjust(levels, looping),
                (None, SoundFile::Ready(data), Some(track)) => {
                    progress.voice = Voice::start(track, data, levels, looping, progress.seconds);
                }
                _ => {}
            }
        }
    }
}

impl SpeakerProgress {
    fn hold(&mut self) {
        if let Some(voice) = self.voice.take() {
            self.seconds = voice.seconds();
        }
    }
}
