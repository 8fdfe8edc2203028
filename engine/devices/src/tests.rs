//! Listens to what the mixer would send to a device.

use std::fs;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use kira::backend::{Backend, Renderer};
use kira::{AudioManager, AudioManagerSettings};
use tempfile::TempDir;
use tenon_engine::{AssetRoot, World};
use tenon_schema::glam::{Quat, Vec3};
use tenon_schema::{Camera, Entity, Sound, Speaker, Transform};

use crate::Mixer;
use crate::library::MAX_SHORT_SAMPLES;
use crate::output::{CHECK_INTERVAL, Device, Output};

const RATE: u32 = 8000;
const SPEAKER: Entity = Entity(1);

/// Like kira's mock backend, which keeps its samples to itself.
#[derive(Clone, Default)]
struct Tap(Arc<Mutex<Option<Renderer>>>);

impl Backend for Tap {
    type Settings = Self;
    type Error = ();

    fn setup(tap: Self, _: usize) -> Result<(Self, u32), ()> {
        Ok((tap, RATE))
    }

    fn start(&mut self, renderer: Renderer) -> Result<(), ()> {
        *self.0.lock().unwrap() = Some(renderer);
        Ok(())
    }
}

impl Tap {
    /// The left and right sample after a tenth of a second, in hundredths.
    fn listen(&self) -> [i32; 2] {
        let mut renderer = self.0.lock().unwrap();
        let (renderer, mut samples) = (renderer.as_mut().unwrap(), [0.0; 16]);
        for _ in 0..100 {
            renderer.on_start_processing();
            renderer.process(&mut samples, 2);
        }
        assert!(samples.iter().all(|sample| sample.is_finite()));
        [samples[14], samples[15]].map(|sample| (sample * 100.0).round() as i32)
    }
}

/// A mono WAV file of floats.
fn wav(rate: u32, samples: impl Iterator<Item = f32>) -> Vec<u8> {
    let data: Vec<_> = samples.flat_map(f32::to_le_bytes).collect();
    let length = data.len() as u32;
    let format = [16, 0x1_0003, rate, rate * 4, 0x20_0004].map(u32::to_le_bytes);
    [
        &b"RIFF"[..],
        &(36 + length).to_le_bytes(),
        b"WAVEfmt ",
        format.as_flattened(),
        b"data",
        &length.to_le_bytes(),
        &data,
    ]
    .concat()
}

/// A second at one level.
fn level(level: f32) -> Vec<u8> {
    wav(RATE, (0..RATE).map(|_| level))
}

struct Rig {
    dir: TempDir,
    tap: Tap,
    mixer: Mixer,
    world: World,
    volume: f32,
    is_unplugged: Arc<AtomicBool>,
    now: Instant,
    problems: Vec<String>,
}

impl Rig {
    /// `ramp.wav` rises from 0 to 1 in a second, so its level tells how far it has come.
    fn new() -> Self {
        let (dir, tap) = (tempfile::tempdir().unwrap(), Tap::default());
        let is_unplugged = Arc::<AtomicBool>::default();
        let (backend, is_gone) = (tap.clone(), is_unplugged.clone());
        let output = Output::new(move || {
            let backend_settings =
                Some(backend.clone()).filter(|_| !is_gone.load(Ordering::Relaxed))?;
            let settings = AudioManagerSettings::<Tap> {
                backend_settings,
                ..Default::default()
            };
            Device::on(AudioManager::new(settings).ok()?)
        });
        let mut rig = Self {
            mixer: Mixer::on(AssetRoot::new(dir.path()), output),
            is_unplugged,
            now: Instant::now(),
            dir,
            tap,
            world: World::default(),
            volume: 1.0,
            problems: Vec::new(),
        };
        fs::create_dir(rig.dir.path().join("assets")).unwrap();
        rig.write("flat.wav", level(0.4));
        let ramp = (0..RATE).map(|index| index as f32 / RATE as f32);
        rig.write("ramp.wav", wav(RATE, ramp));
        rig.world.insert(SPEAKER, "Speaker", None).unwrap();
        rig
    }

    fn write(&self, name: &str, bytes: Vec<u8>) {
        fs::write(self.dir.path().join("assets").join(name), bytes).unwrap();
    }

    fn speaker(&mut self, change: impl FnOnce(&mut Speaker)) {
        let mut speaker = self.world.get(SPEAKER).cloned().unwrap_or_default();
        change(&mut speaker);
        self.world.set(SPEAKER, &speaker);
    }

    /// Mixes until nothing loads any more.
    fn mix(&mut self, mut sounds: Vec<Sound>) {
        loop {
            let sounds = std::mem::take(&mut sounds);
            let problems = self.mixer.mix(
                &self.world,
                self.volume,
                sounds
                    .into_iter()
                    .map(|it| (it, "effects".into()))
                    .collect(),
                self.now,
            );
            (self.problems).extend(problems.iter().map(ToString::to_string));
            if !self.mixer.library.is_loading() && self.mixer.output.search.is_none() {
                return;
            }
            std::thread::yield_now();
        }
    }

    fn play(&mut self, sounds: Vec<Sound>) -> [i32; 2] {
        self.mix(sounds);
        self.tap.listen()
    }

    /// The next level that is neither silence nor `last`. A stream waits whenever its decoder is behind.
    fn next_other_than(&mut self, last: i32) -> i32 {
        let deadline = Instant::now() + Duration::from_secs(120);
        loop {
            match self.next() {
                level if level != 0 && level != last || !self.problems.is_empty() => return level,
                _ => assert!(Instant::now() < deadline, "it stays at {last}"),
            }
        }
    }

    fn next(&mut self) -> i32 {
        self.play(Vec::new())[0]
    }
}

#[test]
fn effects_add_up_at_their_volume_and_pitch_and_end() {
    let mut rig = Rig::new();
    let quiet = Sound::new("assets/flat.wav").volume(0.5);
    assert_eq!(rig.play(vec![quiet]), [20; 2]);
    let fast = Sound::new("assets/ramp.wav").pitch(2.0);
    assert_eq!(rig.play(vec![fast]), [40; 2]);
    rig.volume = 0.5;
    assert_eq!(rig.next(), 30);
    assert_eq!((0..9).map(|_| rig.next()).last(), Some(0));
}

#[test]
fn a_bus_scales_what_is_already_playing_on_it_and_nothing_else() {
    let mut rig = Rig::new();
    rig.speaker(|speaker| {
        (speaker.sound, speaker.bus) = ("assets/flat.wav".into(), "voices".into())
    });
    assert_eq!(rig.play(vec![Sound::new("assets/flat.wav")]), [80; 2]);
    rig.world.set_bus_volume("effects", 0.25).unwrap();
    assert_eq!(rig.next(), 50);
    rig.world.set_bus_volume("voices", 0.5).unwrap();
    assert_eq!(rig.next(), 30);
}

#[test]
fn a_placed_sound_is_heard_from_the_camera() {
    let (mut rig, camera) = (Rig::new(), Entity(2));
    rig.world.insert(camera, "Camera", None).unwrap();
    rig.world.set(camera, &Camera::default());
    let sound = Sound::new("assets/flat.wav").at(Vec3::NEG_Z * 5.0, 10.0);
    assert_eq!(rig.play(vec![sound]), [10; 2]);

    let mut transform = Transform {
        rotation: Quat::from_rotation_y(90_f32.to_radians()),
        ..Transform::default()
    };
    rig.world.set(camera, &transform);
    assert_eq!(rig.play(Vec::new()), [4, 13]);
    transform.translation.z = 6.0;
    rig.world.set(camera, &transform);
    assert_eq!(rig.play(Vec::new()), [0; 2]);
}

#[test]
fn a_speaker_goes_on_through_pauses_and_reloads_and_loops() {
    let mut rig = Rig::new();
    rig.speaker(|speaker| speaker.sound = "assets/ramp.wav".into());
    assert_eq!(rig.next(), 10);
    rig.world = rig.world.clone();
    assert_eq!(rig.next(), 20);
    rig.speaker(|speaker| speaker.playing = false);
    assert_eq!(rig.next(), 0);
    rig.speaker(|speaker| speaker.playing = true);
    assert_eq!(rig.next(), 30);
    rig.mixer.set_paused(true);
    assert_eq!(rig.play(vec![Sound::new("assets/flat.wav")]), [0; 2]);
    rig.mixer.set_paused(false);
    assert!((39..=42).contains(&rig.next()));
    assert!((9..=12).contains(&(0..7).map(|_| rig.next()).last().unwrap()));
    drop(rig.mixer);
    assert_eq!(rig.tap.listen(), [0; 2]);
}

#[test]
fn a_speaker_that_has_ended_starts_again_only_when_asked() {
    let mut rig = Rig::new();
    rig.speaker(|speaker| (speaker.sound, speaker.looping) = ("assets/flat.wav".into(), false));
    assert_eq!(rig.next(), 40);
    assert_eq!((0..13).map(|_| rig.next()).last(), Some(0));
    rig.speaker(|speaker| speaker.playing = false);
    rig.next();
    rig.speaker(|speaker| speaker.playing = true);
    assert_eq!(rig.next(), 40);
    rig.speaker(|speaker| speaker.sound = "assets/ramp.wav".into());
    assert_eq!(rig.next(), 10);
    rig.world.remove(SPEAKER);
    assert_eq!(rig.next(), 0);
}

#[test]
fn the_loudest_of_many_speakers_play() {
    let mut rig = Rig::new();
    for index in 0..1000 {
        let entity = rig.world.spawn("Hum", None).unwrap();
        let speaker = Speaker {
            sound: "assets/flat.wav".into(),
            volume: if index == 700 { 1.0 } else { 0.0 },
            ..Speaker::default()
        };
        rig.world.set(entity, &speaker);
    }
    assert_eq!(rig.next(), 40);
}

#[test]
fn a_bad_file_is_reported_once_and_plays_when_mended() {
    let mut rig = Rig::new();
    rig.write("text.wav", b"no sound".into());
    rig.write("empty.wav", wav(RATE, [].into_iter()));
    rig.write("nan.wav", level(f32::NAN));
    rig.write("fast.wav", wav(1 << 29, [0.5].into_iter()));
    for name in ["text", "empty", "nan", "fast", "missing", "../flat"] {
        let path = format!("assets/{name}.wav");
        rig.speaker(|speaker| speaker.sound = path.as_str().into());
        assert_eq!([rig.play(vec![Sound::new(&path)])[0], rig.next()], [0; 2]);
        let problems = std::mem::take(&mut rig.problems);
        assert!(
            matches!(&problems[..], [only] if only.contains(&path)),
            "{problems:?}"
        );
    }
    rig.speaker(|speaker| speaker.sound = "assets/text.wav".into());
    rig.write("text.wav", level(0.3));
    rig.mixer.file_changed("assets/text.wav");
    assert_eq!(rig.next(), 30);
}

#[test]
fn no_number_upsets_the_mix() {
    let mut rig = Rig::new();
    for number in [f32::NAN, f32::INFINITY, f32::MAX, f32::MIN, 0.0] {
        let transform = Transform::from_translation(Vec3::splat(number));
        rig.world.set(SPEAKER, &transform);
        rig.speaker(|speaker| {
            (speaker.sound, speaker.positional) = ("assets/flat.wav".into(), true);
            (speaker.volume, speaker.pitch, speaker.range) = (number, number, number);
        });
        assert_eq!(rig.next(), 0, "{number}");
    }
}

/// A file that is just too long to be kept decoded, at 0.2 and then for the last second at `last`.
fn long_wav(last: f32) -> Vec<u8> {
    let first = std::iter::repeat_n(0.2, MAX_SHORT_SAMPLES + 50_000);
    wav(
        RATE * 12,
        first.chain(std::iter::repeat_n(last, RATE as usize * 12)),
    )
}

#[test]
fn a_long_file_is_streamed_goes_on_after_a_pause_and_loops() {
    let mut rig = Rig::new();
    rig.write("music.wav", long_wav(0.6));
    rig.speaker(|speaker| speaker.sound = "assets/music.wav".into());
    assert_eq!(rig.next_other_than(0), 20);
    assert_eq!(rig.next_other_than(20), 60);
    rig.speaker(|speaker| speaker.playing = false);
    assert_eq!(rig.next(), 0);
    rig.speaker(|speaker| (speaker.playing, speaker.volume) = (true, 0.5));
    assert_eq!(rig.next_other_than(0), 30);
    assert_eq!(rig.next_other_than(30), 10);
}

#[test]
fn damage_late_in_a_long_file_ends_it_and_is_reported_once() {
    let mut rig = Rig::new();
    rig.write("music.wav", long_wav(f32::NAN));
    let checked = crate::check_sound(&AssetRoot::new(rig.dir.path()), "assets/music.wav");
    assert!(checked.unwrap_err().to_string().contains("not numbers"));
    rig.speaker(|speaker| speaker.sound = "assets/music.wav".into());
    assert_eq!(rig.next_other_than(0), 20);
    assert_eq!([rig.next_other_than(20), rig.next(), rig.next()], [0; 3]);
    assert!(
        matches!(&rig.problems[..], [only] if only.contains("music.wav`: it has samples")),
        "{:?}",
        rig.problems
    );
}

#[test]
fn sound_goes_on_when_a_device_is_plugged_in_again() {
    let mut rig = Rig::new();
    rig.speaker(|speaker| speaker.sound = "assets/ramp.wav".into());
    for expected in [10, 20, 30] {
        rig.now += CHECK_INTERVAL;
        assert_eq!(rig.next(), expected);
    }
    rig.is_unplugged.store(true, Ordering::Relaxed);
    for _ in 0..4 {
        rig.now += CHECK_INTERVAL;
        rig.mix(Vec::new());
    }
    assert!(rig.mixer.output.track().is_none());
    rig.is_unplugged.store(false, Ordering::Relaxed);
    rig.now += CHECK_INTERVAL;
    assert_eq!(rig.next(), 40);
}
