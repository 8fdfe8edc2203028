//! What crosses the data channel, and the strict reader of what a client sends.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use crate::overlay::OverlaySection;

/// The version of the whole protocol, the overlay's schema included.
pub(crate) const VERSION: u32 = 1;
pub(crate) const MAX_MESSAGE_BYTES: usize = 512;
/// A client may send a message this often, and be [`BURST`] ahead of that.
const MESSAGE_COST: Duration = Duration::from_millis(1);
const BURST: Duration = Duration::from_secs(2);

/// A point of the picture, from (0, 0) at the top left to (1, 1) at the bottom right.
pub(crate) type PicturePoint = [f32; 2];

// The empty braces make serde refuse unknown keys there too.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case", deny_unknown_fields)]
#[rustfmt::skip]
pub(crate) enum Incoming {
    Size(ClientSize),
    Ping { id: u32 },
    Pointer { at: Option<PicturePoint>, buttons: u8, trace: Option<u32> },
    Touch { id: u32, at: Option<PicturePoint>, trace: Option<u32> },
    Ray { origin: [f32; 3], direction: [f32; 3], pinch: bool, trace: Option<u32> },
    Wheel { by: [f32; 2] },
    Look { by: [f32; 2] },
    Key { code: String, down: bool },
    Release {},
    Press { id: String },
    Set { id: String, value: Scalar, #[serde(default)] held: bool },
    Open { id: String },
    Typing { id: String },
}

/// The room that the client has for the picture.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ClientSize {
    /// In the client's points, as is the height.
    pub width: f32,
    pub height: f32,
    /// Pixels a point.
    pub scale: f32,
    /// Whether it is steered by fingers or gaze, which need larger gizmos.
    pub coarse: bool,
}

/// A control's value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(
    untagged,
    expecting = "a value is true, false, a number or a choice's id"
)]
pub(crate) enum Scalar {
    Bool(bool),
    Number(f64),
    Text(String),
    /// A plot's points, with `None` for a gap. Only the editor sends these.
    #[serde(skip_deserializing)]
    Points(Vec<Option<f32>>),
    /// A gradient's colours, likewise.
    #[serde(skip_deserializing)]
    Colors(Vec<String>),
}

#[derive(Debug, Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
#[rustfmt::skip]
pub(crate) enum Outgoing {
    Overlay { version: u32, sections: Vec<OverlaySection>, values: BTreeMap<String, Scalar> },
    Values { values: BTreeMap<String, Scalar> },
    Image { id: String, width: u32, height: u32, pixels: String },
    View(ViewStatus),
    Pong { id: u32, bitrate: u32 },
    Trace(LatencyTrace),
    Notice { text: String },
    Bye { reason: String },
}

/// What the picture is of.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(crate) struct ViewStatus {
    pub game: bool,
    pub cursor_locked: bool,
    /// In radians; `None` for an orthographic camera.
    pub fov_y: Option<f32>,
}

/// The frame that first shows an input, and the milliseconds of each stage on the way to it.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub(crate) struct LatencyTrace {
    pub id: u32,
    pub rtp: u32,
    pub apply: f32,
    pub pace: f32,
    pub render: f32,
    pub encode: f32,
}

pub(crate) fn milliseconds(duration: Duration) -> f32 {
    duration.as_secs_f32() * 1e3
}

/// How a client broke the protocol.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Violation {
    #[error("a message is longer than {MAX_MESSAGE_BYTES} bytes")]
    TooLong,
    #[error("messages come too fast")]
    TooFast,
    #[error("a message is not a JSON object")]
    NoObject,
    #[error("a message does not fit the schema: {0}")]
    Malformed(#[from] serde_json::Error),
    #[error("a message has a number outside its range")]
    OutOfRange,
}

/// Reads one client's messages.
pub(crate) struct MessageReader {
    /// When the messages so far would have come, at the highest steady rate.
    rate_clock: Instant,
}

impl MessageReader {
    pub fn new(now: Instant) -> Self {
        Self { rate_clock: now }
    }

    pub fn read(&mut self, bytes: &[u8], now: Instant) -> Result<Incoming, Violation> {
        self.rate_clock = self.rate_clock.max(now) + MESSAGE_COST;
        if self.rate_clock > now + BURST {
            return Err(Violation::TooFast);
        }
        if bytes.len() > MAX_MESSAGE_BYTES {
            return Err(Violation::TooLong);
        }
        // Serde would also take an array, with its keys by position.
        if !bytes.trim_ascii_start().starts_with(b"{") {
            return Err(Violation::NoObject);
        }
        let message: Incoming = serde_json::from_slice(bytes)?;
        match message.is_in_range() {
            true => Ok(message),
            false => Err(Violation::OutOfRange),
        }
    }
}

impl Incoming {
    fn is_in_range(&self) -> bool {
        let within = |lanes: &[f32], limit: f32| lanes.iter().all(|lane| lane.abs() <= limit);
        let is_near = |at: &Option<PicturePoint>| at.is_none_or(|at| within(&at, 10.0));
        match self {
            Self::Size(size) => {
                let sides = [size.width, size.height];
                sides.iter().all(|side| (64.0..=8192.0).contains(side))
                    && (0.25..=4.0).contains(&size.scale)
            }
            Self::Pointer { at, buttons, .. } => is_near(at) && *buttons < 8,
            Self::Touch { at, .. } => is_near(at),
            Self::Ray {
                origin, direction, ..
            } => within(origin, 1e3) && within(direction, 1e3) && !within(direction, 1e-3),
            Self::Wheel { by } => within(by, 100.0),
            Self::Look { by } => within(by, 1e4),
            _ => true,
        }
    }

    /// The number under which the client wants to hear of the frame that shows this.
    pub fn trace(&self) -> Option<u32> {
        match *self {
            Self::Pointer { trace, .. } | Self::Touch { trace, .. } | Self::Ray { trace, .. } => {
                trace
            }
            _ => None,
        }
    }
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;

    const VALID: [&str; 17] = [
        r#"{"type":"size","width":390,"height":700.5,"scale":3,"coarse":true}"#,
        r#"{"type":"ping","id":7}"#,
        r#"{"type":"pointer","at":[0.5,0.5],"buttons":1,"trace":3}"#,
        r#"{"type":"pointer","at":[0.75,0.25],"buttons":1}"#,
        r#"{"type":"touch","id":1,"at":[0.5,0.5]}"#,
        r#"{"type":"pointer","at":null,"buttons":0}"#,
        r#"{"type":"touch","id":1,"at":[0.25,0.75]}"#,
        r#"{"type":"touch","id":2,"at":null}"#,
        r#"{"type":"ray","origin":[0.1,0,0],"direction":[0,0.1,-1],"pinch":true}"#,
        r#"{"type":"wheel","by":[0,-1.5]}"#,
        r#"{"type":"look","by":[3,4]}"#,
        r#"{"type":"key","code":"KeyW","down":true}"#,
        r#"{"type":"release"}"#,
        r#"{"type":"press","id":"play"}"#,
        r#"{"type":"set","id":"a1","value":1.5,"held":true}"#,
        r#"{"type":"open","id":"b2"}"#,
        r#"{"type":"typing","id":"a1"}"#,
    ];

    fn read(bytes: impl AsRef<[u8]>) -> Result<Incoming, Violation> {
        let now = Instant::now();
        MessageReader::new(now).read(bytes.as_ref(), now)
    }

    /// A valid message after a few random changes, if the reader still takes it.
    pub fn mutant(rng: &mut fastrand::Rng) -> Option<Incoming> {
        let parts = [
            "1e39",
            "e38",
            "e-45",
            "-",
            "0",
            "9",
            ".",
            "null",
            "true",
            "[",
            "]",
            "{",
            "}",
            "\"",
            ",",
            "\\ud800",
            "\"x\":1,",
            "4294967296",
            "[[[[[[[[",
        ];
        let mut bytes = rng.choice(VALID).unwrap().as_bytes().to_vec();
        for _ in 0..rng.usize(..4) {
            let start = rng.usize(..=bytes.len());
            let end = (start + rng.usize(..3)).min(bytes.len());
            let with = match rng.u8(..4) {
                0 => vec![rng.u8(..)],
                1 => rng.choice(VALID).unwrap().as_bytes()[rng.usize(..16)..].to_vec(),
                2 => rng.choice(parts).unwrap().repeat(rng.usize(..70)).into(),
                _ => rng.choice(parts).unwrap().into(),
            };
            bytes.splice(start..end, with);
        }
        let message = read(&bytes).ok()?;
        let json: serde_json::Value = serde_json::from_slice(&bytes).unwrap();
        assert!(bytes.len() <= MAX_MESSAGE_BYTES && json["type"].is_string());
        assert!(json.get("x").is_none(), "{json} has an unknown key");
        Some(message)
    }

    /// `scripts/fuzz` runs this from other seeds.
    #[test]
    fn damaged_messages_are_refused_or_have_only_usable_numbers() {
        let setting = |name, usual| std::env::var(name).map_or(usual, |it| it.parse().unwrap());
        let rounds: u64 = setting("TENON_FUZZ_ROUNDS", 1000) * 40;
        let mut rng = fastrand::Rng::with_seed(setting("TENON_FUZZ_SEED", 8));
        let taken: Vec<_> = (0..rounds).filter_map(|_| mutant(&mut rng)).collect();
        let count = taken.len() as u64;
        assert!((rounds / 5..rounds / 2).contains(&count), "{count}");
        for message in taken {
            let numbers = match message {
                Incoming::Size(size) => vec![size.width, 1.0 / size.height, 1.0 / size.scale],
                Incoming::Pointer { at, .. } | Incoming::Touch { at, .. } => {
                    at.into_iter().flatten().collect()
                }
                Incoming::Ray {
                    origin, direction, ..
                } => [origin, direction].concat(),
                Incoming::Wheel { by } | Incoming::Look { by } => by.into(),
                _ => Vec::new(),
            };
            assert!(numbers.iter().all(|it| it.abs() <= 1e4), "{numbers:?}");
        }
    }

    #[test]
    fn only_the_schema_is_taken() {
        VALID.iter().for_each(|text| _ = read(text).unwrap());
        let long = format!(r#"{{"type":"press","id":"{}"}}"#, "a".repeat(500));
        for (text, complaint) in [
            (r#"{"type":"save"}"#, "unknown variant"),
            (r#"{"type":"release","path":"a"}"#, "unknown field"),
            (
                r#"{"type":"size","width":99,"height":99,"scale":1,"coarse":true,"a":1}"#,
                "unknown field",
            ),
            (r#"{"type":"ping","id":1,"id":2}"#, "duplicate"),
            (
                r#"{"type":"set","id":"a","value":{"$asset":"a"}}"#,
                "a value is",
            ),
            (r#"["ping",1]"#, "not a JSON object"),
            (r#"{"type":"wheel","by":[0,1e39]}"#, "range"),
            (
                r#"{"type":"ray","origin":[0,0,0],"direction":[0,0,0],"pinch":true}"#,
                "range",
            ),
            (&long, "longer"),
        ] {
            let error = read(text).unwrap_err().to_string();
            assert!(error.contains(complaint), "{text}: {error}");
        }
    }

    #[test]
    fn a_steady_rate_passes_and_a_flood_does_not() {
        let (start, ping) = (Instant::now(), VALID[1].as_bytes());
        let mut reader = MessageReader::new(start);
        assert!((0..5000).all(|count| reader.read(ping, start + MESSAGE_COST * count).is_ok()));
        let later = start + Duration::from_secs(60);
        let burst = (0..5000).take_while(|_| reader.read(ping, later).is_ok());
        assert_eq!(burst.count(), 2000);
    }
}
