//! A play's input as a file of JSON lines. `docs/file-formats.md` has the format.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use serde::de::{Error as _, IgnoredAny};
use serde::{Deserialize, Deserializer, Serialize};
use tenon_schema::{Input, InputEvent, Key};

use super::saves::SaveTexts;
use crate::FIXED_DT;

const VERSION: u32 = 1;
const MAX_FILE_BYTES: u64 = 256 << 20;

/// All that is needed to play a game again: where it started, and each frame's time and input.
#[derive(Clone, Debug, PartialEq)]
pub struct Recording {
    start: RecordingStart,
    dts: Vec<f32>,
    /// Each event with its frame, in order.
    events: Vec<(usize, InputEvent)>,
}

#[derive(Clone, Debug, Deserialize, Serialize, PartialEq)]
#[serde(deny_unknown_fields)]
struct RecordingStart {
    #[serde(deserialize_with = "whole")]
    tenon_recording: u32,
    scene: String,
    #[serde(default, deserialize_with = "whole")]
    seed: u64,
    #[serde(default, skip_serializing_if = "SaveTexts::is_empty")]
    saves: SaveTexts,
}

/// A run of frames of one length. The input belongs to the first.
#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct FrameRun {
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    input: Vec<StoredEvent>,
    #[serde(skip_serializing_if = "Option::is_none")]
    frames: Option<FrameCount>,
    #[serde(skip_serializing_if = "Option::is_none")]
    dt: Option<f32>,
}

#[derive(Clone, Copy, Deserialize, Serialize)]
struct FrameCount(#[serde(deserialize_with = "whole")] u64);

/// A whole number, which a script may have written as `1.0` or `1e3`.
fn whole<'de, D: Deserializer<'de>, T: TryFrom<u64>>(deserializer: D) -> Result<T, D::Error> {
    /// From here on, a float may not be the number that was written.
    const EXACT: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;
    let number = serde_json::Number::deserialize(deserializer)?;
    let is_whole = |float: &f64| float.fract() == 0.0 && (0.0..EXACT).contains(float);
    let float = || Some(number.as_f64().filter(is_whole)? as u64);
    let whole = number.as_u64().or_else(float);
    let refusal = || format!("{number} is not a whole number, or is out of range");
    let whole = whole.and_then(|it| it.try_into().ok());
    whole.ok_or_else(|| D::Error::custom(refusal()))
}

/// Why a recording cannot be read or written.
#[derive(Debug, thiserror::Error)]
pub enum RecordingError {
    /// The system refused.
    #[error("cannot use the recording {}: {}", .0.display(), .1)]
    Io(PathBuf, io::Error),
    /// The line with this number makes no sense.
    #[error("line {0} of the recording: {1}")]
    Line(usize, String),
}

impl Recording {
    /// The most frames that one holds: ten hours at 60 a second. A longer play keeps its start.
    pub const MAX_FRAMES: usize = 2_160_000;

    pub(super) fn new(scene: &str, seed: u64) -> Self {
        let start = RecordingStart {
            tenon_recording: VERSION,
            scene: scene.into(),
            seed,
            saves: SaveTexts::new(),
        };
        Self {
            start,
            dts: Vec::new(),
            events: Vec::new(),
        }
    }

    /// Reads a file.
    pub fn open(path: &Path) -> Result<Self, RecordingError> {
        let read = || {
            let file = std::fs::File::open(path)?;
            if file.metadata()?.len() > MAX_FILE_BYTES {
                let mib = MAX_FILE_BYTES >> 20;
                return Err(io::Error::other(format!("it is over {mib} MiB")));
            }
            io::read_to_string(file.take(MAX_FILE_BYTES))
        };
        Self::from_text(&read().map_err(|error| RecordingError::Io(path.into(), error))?)
    }

    /// Writes a file. It replaces only an earlier recording, so that a slip cannot cost a scene.
    pub fn save(&self, path: &Path) -> Result<(), RecordingError> {
        if path.metadata().is_ok_and(|file| file.len() > 0) && Self::open(path).is_err() {
            let error = io::Error::other("something else has that name");
            return Err(RecordingError::Io(path.into(), error));
        }
        tenon_scene::write_atomically(path, self.to_text().as_bytes())
            .map_err(|error| RecordingError::Io(path.into(), error))
    }

    /// Reads a file's text.
    pub fn from_text(text: &str) -> Result<Self, RecordingError> {
        #[derive(Deserialize)]
        struct Version {
            #[serde(deserialize_with = "whole")]
            tenon_recording: u32,
        }

        let lines = text.trim_start_matches('\u{feff}').lines().zip(1..);
        let mut lines = lines.filter(|(line, _)| !line.trim().is_empty());
        let (first, number) = lines
            .next()
            .ok_or(RecordingError::Line(1, "the file is empty".into()))?;
        let Version { tenon_recording } = parse(first, number)?;
        if tenon_recording != VERSION {
            let reason = format!("it has format {tenon_recording}, and this Tenon reads {VERSION}");
            return Err(RecordingError::Line(number, reason));
        }
        let mut recording = Self {
            start: parse(first, number)?,
            dts: Vec::new(),
            events: Vec::new(),
        };
        for (line, number) in lines {
            let run: FrameRun = parse(line, number)?;
            let (first, frames) = (recording.dts.len(), run.frames.map_or(1, |count| count.0));
            let dt = run.dt.unwrap_or(FIXED_DT);
            let events: Vec<_> = run.input.into_iter().map(InputEvent::from).collect();
            let problem = if frames == 0 {
                "a run has at least one frame".into()
            } else if frames > (Self::MAX_FRAMES - first) as u64 {
                format!("a recording has at most {} frames", Self::MAX_FRAMES)
            } else if events.len() > super::Player::MAX_QUEUED {
                format!("a frame has at most {} events", super::Player::MAX_QUEUED)
            } else if !(0.0..=f32::MAX).contains(&dt)
                || !events.iter().all(|&it| super::is_valid(it))
            {
                "a number is out of range".into()
            } else {
                let events = events.into_iter().map(|event| (first, event));
                recording.events.extend(events);
                recording.dts.resize(first + frames as usize, dt);
                continue;
            };
            return Err(RecordingError::Line(number, problem));
        }
        Ok(recording)
    }

    /// The file's text.
    pub fn to_text(&self) -> String {
        let mut runs: Vec<FrameRun> = Vec::new();
        for frame in 0..self.frames() {
            let (dt, events) = self.frame(frame).expect("it is below the count");
            let dt = Some(dt).filter(|&dt| dt != FIXED_DT);
            match runs.last_mut() {
                Some(run) if events.is_empty() && run.dt == dt => {
                    run.frames = Some(FrameCount(run.frames.map_or(1, |count| count.0) + 1));
                }
                _ => runs.push(FrameRun {
                    input: events.into_iter().map(Into::into).collect(),
                    frames: None,
                    dt,
                }),
            }
        }
        std::iter::once(line(&self.start))
            .chain(runs.iter().map(line))
            .collect()
    }

    /// How many frames it has.
    pub fn frames(&self) -> u64 {
        self.dts.len() as u64
    }

    /// The project-relative path of the scene that it starts with.
    pub fn scene(&self) -> &str {
        &self.start.scene
    }

    pub(super) fn seed(&self) -> u64 {
        self.start.seed
    }

    pub(super) fn saves(&self) -> &SaveTexts {
        &self.start.saves
    }

    pub(super) fn with_saves(mut self, saves: SaveTexts) -> Self {
        self.start.saves = saves;
        self
    }

    pub(super) fn frame(&self, frame: u64) -> Option<(f32, Vec<InputEvent>)> {
        let frame = usize::try_from(frame).ok()?;
        let events = self.events[self.first_event(frame)..].iter();
        let events = events.take_while(|(of, _)| *of == frame);
        Some((*self.dts.get(frame)?, events.map(|it| it.1).collect()))
    }

    /// After a fault the game goes back to a checkpoint, so the frames since then are dropped.
    pub(super) fn set_last_frame(&mut self, frame: u64, dt: f32, events: &[InputEvent]) {
        let frame = frame as usize;
        if frame < Self::MAX_FRAMES && frame <= self.dts.len() {
            self.dts.truncate(frame);
            self.events.truncate(self.first_event(frame));
            self.dts.push(dt);
            self.events
                .extend(events.iter().map(|&event| (frame, event)));
        }
    }

    fn first_event(&self, frame: usize) -> usize {
        self.events.partition_point(|(of, _)| *of < frame)
    }
}

fn parse<'a, T: Deserialize<'a>>(line: &'a str, number: usize) -> Result<T, RecordingError> {
    serde_json::from_str(line).map_err(|error| {
        let mut reason = error.to_string().replace(" at line 1 column", " at column");
        // In sound JSON, this is all that the parser says of an enum that is no single variant.
        if serde_json::from_str::<IgnoredAny>(line).is_ok() {
            reason = reason.replace("expected value", "expected an event with exactly one key");
        }
        RecordingError::Line(number, reason)
    })
}

fn line(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("every part has a JSON form") + "\n"
}

/// A key, stored as its name.
#[derive(Clone, Copy, Debug, Deserialize, Serialize, PartialEq)]
#[serde(try_from = "String", into = "String")]
pub struct NamedKey(pub(crate) Key);

impl TryFrom<String> for NamedKey {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        Key::named(&name).map(Self).ok_or_else(|| {
            let alike = Key::ALL
                .iter()
                .find(|key| key.name().eq_ignore_ascii_case(&name));
            let example = alike.map_or(
                "`W`, `Digit1`, `Space`, `MouseLeft` or `PadSouth`".into(),
                |key| format!("`{}`", key.name()),
            );
            format!("there is no key `{name}`; try {example}")
        })
    }
}

impl From<NamedKey> for String {
    fn from(key: NamedKey) -> Self {
        key.0.name().into()
    }
}

/// An [`InputEvent`] in the JSON of recordings and of `tenon drive`.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "they mirror `InputEvent`")]
pub enum StoredEvent {
    Down(NamedKey),
    Up(NamedKey),
    Tilt(NamedKey, f32),
    Pad(
        #[serde(deserialize_with = "gamepad_number")] u8,
        #[serde(deserialize_with = "gamepad_key")] NamedKey,
        f32,
    ),
    Pointer(Option<[f32; 2]>),
    Look([f32; 2]),
    Scroll([f32; 2]),
    Touch(#[serde(deserialize_with = "whole")] u32, Option<[f32; 2]>),
    Screen([f32; 2]),
    SafeArea([[f32; 2]; 2]),
    Text(char),
    Compose(Option<char>),
    ReleaseAll,
}

fn gamepad_number<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u8, D::Error> {
    match whole(deserializer)? {
        number @ 0..Input::MAX_GAMEPADS => Ok(number),
        number => Err(D::Error::custom(format!(
            "there is no gamepad {number}; the last is {}",
            Input::MAX_GAMEPADS - 1
        ))),
    }
}

fn gamepad_key<'de, D: Deserializer<'de>>(deserializer: D) -> Result<NamedKey, D::Error> {
    match NamedKey::deserialize(deserializer)? {
        key if key.0.is_on_gamepad() => Ok(key),
        key => Err(D::Error::custom(format!(
            "`{}` is not on a gamepad",
            key.0.name()
        ))),
    }
}

impl From<StoredEvent> for InputEvent {
    fn from(event: StoredEvent) -> Self {
        match event {
            StoredEvent::Down(key) => Self::Key(key.0, 1.0),
            StoredEvent::Up(key) => Self::Key(key.0, 0.0),
            StoredEvent::Tilt(key, value) => Self::Key(key.0, value),
            StoredEvent::Pad(number, key, value) => Self::Pad(number, key.0, value),
            StoredEvent::Pointer(point) => Self::Pointer(point.map(Into::into)),
            StoredEvent::Look(by) => Self::Look(by.into()),
            StoredEvent::Scroll(by) => Self::Scroll(by.into()),
            StoredEvent::Touch(id, point) => Self::Touch(id, point.map(Into::into)),
            StoredEvent::Screen(size) => Self::Screen(size.into()),
            StoredEvent::SafeArea(insets) => Self::SafeArea(insets.map(Into::into)),
            StoredEvent::Text(character) => Self::Text(character),
            StoredEvent::Compose(character) => Self::Compose(character),
            StoredEvent::ReleaseAll => Self::ReleaseAll,
        }
    }
}

impl From<InputEvent> for StoredEvent {
    fn from(event: InputEvent) -> Self {
        match event {
            InputEvent::Key(key, 1.0) => Self::Down(NamedKey(key)),
            InputEvent::Key(key, 0.0) => Self::Up(NamedKey(key)),
            InputEvent::Key(key, value) => Self::Tilt(NamedKey(key), value),
            InputEvent::Pad(number, key, value) => Self::Pad(number, NamedKey(key), value),
            InputEvent::Pointer(point) => Self::Pointer(point.map(Into::into)),
            InputEvent::Look(by) => Self::Look(by.into()),
            InputEvent::Scroll(by) => Self::Scroll(by.into()),
            InputEvent::Touch(id, point) => Self::Touch(id, point.map(Into::into)),
            InputEvent::Screen(size) => Self::Screen(size.into()),
            InputEvent::SafeArea(insets) => Self::SafeArea(insets.map(Into::into)),
            InputEvent::Text(character) => Self::Text(character),
            InputEvent::Compose(character) => Self::Compose(character),
            InputEvent::ReleaseAll => Self::ReleaseAll,
        }
    }
}

#[cfg(test)]
mod tests {
    use tenon_schema::glam::Vec2;

    use super::*;

    const START: &str = r#"{"tenon_recording":1,"scene":"scenes/a.scene.json","seed":0}"#;

    #[test]
    fn every_bit_survives_the_file() {
        let (mut random, mut recording) =
            (fastrand::Rng::with_seed(2), Recording::new("a", u64::MAX));
        for frame in 0..5000 {
            let point = Vec2::new(random.f32(), random.f32() * 1e-20);
            let events = [
                InputEvent::Key(Key::ALL[random.usize(..Key::ALL.len())], random.f32()),
                InputEvent::Touch(random.u32(..), random.bool().then_some(point)),
                InputEvent::ReleaseAll,
            ];
            let dt = match random.bool() {
                true => FIXED_DT,
                false => random.f32() / 10.0,
            };
            recording.set_last_frame(frame, dt, &events[..random.usize(..8).saturating_sub(4)]);
        }
        let read = Recording::from_text(&recording.to_text()).unwrap();
        assert_eq!(read, recording);
    }

    #[test]
    fn a_file_from_another_editor_reads_like_a_clean_one() {
        let clean = format!("{START}\n{{\"input\":[{{\"down\":\"A\"}}],\"frames\":3}}\n");
        let messy = format!("\u{feff}{}\r\n  \r\n", clean.replace('\n', "\r\n"));
        assert_eq!(Recording::from_text(&messy).unwrap().to_text(), clean);
    }

    #[test]
    fn a_number_reads_the_same_however_it_is_spelt() {
        let plain = r#"{"tenon_recording":1,"scene":"a","seed":7}
            {"input":[{"touch":[3,[1.0,36.891018]]},{"look":[1.0000001,0.0]}],"frames":100,"dt":0.02}"#;
        // Read as an `f64` first, the look would be halfway between two `f32`s, and round down.
        let scripted = r#"{"tenon_recording":1.0,"scene":"a","seed":7.0}
            {"input":[{"touch":[3.0,[1,36.89101615137755]]},{"look":[1.0000000596046447754,1e-60]}],"frames":1e2,"dt":0.020000000000000004}"#;
        let read = |text| Recording::from_text(text).unwrap();
        assert_eq!(read(scripted), read(plain));
        let inexact = plain.replace(":7}", ":9007199254740993.0}");
        assert!(Recording::from_text(&inexact).is_err());
    }

    #[test]
    fn a_bad_line_is_named_with_its_cause() {
        for (line, cause) in [
            (r#"{"input":[{"down":"space"}]}"#, "try `Space`"),
            (
                r#"{"frames":18446744073709551615}"#,
                "at most 2160000 frames",
            ),
            (r#"{"frames":1.5}"#, "1.5 is not a whole number"),
            (r#"{"frames":0.0}"#, "at least one frame"),
            (r#"{"input":[{"touch":[5e9,null]}]}"#, "out of range"),
            (r#"{"input":[{"down":"A","up":"D"}]}"#, "exactly one key"),
            (r#"{"input":[{}]}"#, "exactly one key"),
            (r#"{"dt":-1}"#, "out of range"),
            (r#"{"input":[{"look":[1e99,0]}]}"#, "out of range"),
            (r#"{"input":[{"down":"A"}"#, "EOF"),
        ] {
            let text = format!("{START}\n{line}");
            let error = Recording::from_text(&text).unwrap_err().to_string();
            assert!(error.starts_with("line 2 "), "{error}");
            assert!(error.contains(cause), "{error}");
        }
        let newer = Recording::from_text(r#"{"tenon_recording":2,"more":0}"#).unwrap_err();
        assert!(newer.to_string().contains("format 2"), "{newer}");
    }
}
