//! Carries a guest's messages to the log, within bounds.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use tenon_schema::{Level, LogRecord, SourceLine};

use crate::lock;

/// A longer message is cut.
pub(crate) const MAX_MESSAGE_BYTES: usize = 8 << 10;
/// How many short messages may come at once.
const BURST: f64 = 10_000.0;
/// How many short messages a second may come in the long run.
const RATE: f64 = 1_000.0;
/// A message counts once more for each so many bytes.
const BYTES_A_MESSAGE: usize = 512;

const FLOOD_NOTICE: &str = "the plugin logs too much; its messages are dropped until it slows down";

/// Shortens `text` to about `max_bytes`, and shows that it did.
pub(crate) fn cut(mut text: String, max_bytes: usize) -> String {
    if text.len() > max_bytes {
        text.truncate(text.floor_char_boundary(max_bytes));
        text.push('…');
        text.shrink_to_fit();
    }
    text
}

/// Bounds a place that the guest names.
pub(crate) fn cut_source(source: Option<SourceLine>) -> Option<SourceLine> {
    source.map(|at| SourceLine {
        file: cut(at.file, MAX_MESSAGE_BYTES),
        ..at
    })
}

/// One guest's messages. They wait here until [`Console::deliver`], which can add their source.
#[derive(Clone)]
pub(crate) struct Console {
    log: Arc<dyn Fn(LogRecord) + Send + Sync>,
    pending: Arc<Mutex<PendingOutput>>,
}

struct PendingOutput {
    records: Vec<LogRecord>,
    /// The unfinished lines of standard output and standard error.
    partial: [Vec<u8>; 2],
    allowance: f64,
    counted_at: Instant,
    flooded: bool,
}

/// Standard output or standard error.
#[derive(Clone, Copy)]
pub(crate) enum Stream {
    Out,
    Err,
}

impl Console {
    pub fn new(log: Arc<dyn Fn(LogRecord) + Send + Sync>) -> Self {
        let pending = PendingOutput {
            records: Vec::new(),
            partial: Default::default(),
            allowance: BURST,
            counted_at: Instant::now(),
            flooded: false,
        };
        Self {
            log,
            pending: Arc::new(Mutex::new(pending)),
        }
    }

    /// Logs a whole message at once.
    pub fn log(&self, record: LogRecord) {
        lock(&self.pending).add(record, Instant::now());
        self.deliver(None);
    }

    /// Takes bytes that the guest printed.
    pub fn print(&self, stream: Stream, bytes: &[u8]) {
        let mut pending = lock(&self.pending);
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            let text = piece.strip_suffix(b"\n");
            let partial = &mut pending.partial[stream as usize];
            // One byte too many is kept, so that the line is seen to be cut.
            let room = MAX_MESSAGE_BYTES + 1 - partial.len();
            let kept = text.unwrap_or(piece);
            partial.extend_from_slice(&kept[..kept.len().min(room)]);
            if text.is_some() {
                pending.end_line(stream);
            }
        }
    }

    /// Leaves time that the host just spent on a message out of the rate limit, or a slow host
    /// would never see a flood.
    pub fn exclude_time(&self, time: Duration) {
        lock(&self.pending).counted_at += time;
    }

    pub fn has_waiting(&self) -> bool {
        !lock(&self.pending).records.is_empty()
    }

    /// Logs the finished lines, as printed at `source`.
    pub fn deliver(&self, source: Option<SourceLine>) {
        let records = std::mem::take(&mut lock(&self.pending).records);
        for mut record in records {
            record.source = record.source.or_else(|| source.clone());
            (self.log)(record);
        }
    }

    /// Logs all that is left, unfinished lines included.
    pub fn flush(&self) {
        for stream in [Stream::Out, Stream::Err] {
            let mut pending = lock(&self.pending);
            if !pending.partial[stream as usize].is_empty() {
                pending.end_line(stream);
            }
        }
        self.deliver(None);
    }
}

impl PendingOutput {
    fn end_line(&mut self, stream: Stream) {
        let line = std::mem::take(&mut self.partial[stream as usize]);
        let level = match stream {
            Stream::Out => Level::Info,
            Stream::Err => Level::Warning,
        };
        let record = LogRecord {
            level,
            message: String::from_utf8_lossy(&line).into_owned(),
            source: None,
        };
        self.add(record, Instant::now());
    }

    fn add(&mut self, mut record: LogRecord, now: Instant) {
        record.message = cut(record.message, MAX_MESSAGE_BYTES);
        record.source = cut_source(record.source);
        let earned = (now - self.counted_at).as_secs_f64() * RATE;
        let cost = (1 + record.message.len() / BYTES_A_MESSAGE) as f64;
        let left = (self.allowance + earned).min(BURST) - cost;
        // Dropped messages count too, so a steady flood stays one flood.
        (self.allowance, self.counted_at) = (left.max(0.0), now);
        let was_flooded = self.flooded;
        self.flooded = left < if was_flooded { RATE } else { 0.0 };
        if !self.flooded {
            self.records.push(record);
        } else if !was_flooded {
            self.records.push(LogRecord {
                level: Level::Warning,
                message: FLOOD_NOTICE.into(),
                ..record
            });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flood_gets_one_notice_and_logging_resumes_after_it() {
        let console = Console::new(Arc::new(drop));
        let mut pending = lock(&console.pending);
        let start = pending.counted_at;
        let mut say = |message: &str, micros| {
            let record = LogRecord {
                level: Level::Info,
                message: message.into(),
                source: None,
            };
            pending.add(record, start + Duration::from_micros(micros));
        };
        (0..100_000).for_each(|index| say("flood", index * 100));
        say("calm", 12_000_000);
        let messages = Vec::from_iter(pending.records.iter().map(|record| &record.message));
        assert!((10_000..12_000).contains(&messages.len()));
        let last = &messages[messages.len() - 3..];
        assert_eq!(last, ["flood", FLOOD_NOTICE, "calm"]);
    }

    #[test]
    fn a_character_split_between_writes_stays_whole() {
        let console = Console::new(Arc::new(drop));
        "é\n\nb"
            .bytes()
            .for_each(|byte| console.print(Stream::Out, &[byte]));
        let pending = lock(&console.pending);
        let messages = Vec::from_iter(pending.records.iter().map(|record| &record.message));
        assert_eq!(messages, ["é", ""]);
    }
}
