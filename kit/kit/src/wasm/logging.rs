//! Sends `tracing` events and panics to the editor's console.

use std::fmt::{self, Write};

use tracing::field::{Field, Visit};
use tracing::{Event, Metadata, Subscriber, span};

use super::console::{self, Level, LogRecord, SourceLine};

pub(super) fn install() {
    std::panic::set_hook(Box::new(|info| {
        let source = info.location().map(|at| SourceLine {
            file: at.file().into(),
            line: at.line(),
        });
        console::panicking(
            info.payload_as_str().unwrap_or("no message"),
            source.as_ref(),
        );
    }));
    tracing::subscriber::set_global_default(Console).expect("this runs before any author's code");
}

struct Console;

impl Subscriber for Console {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        metadata.is_event() && *metadata.level() <= tracing::Level::DEBUG
    }

    fn event(&self, event: &Event<'_>) {
        let metadata = event.metadata();
        let mut message = Message::default();
        event.record(&mut message);
        console::log(&LogRecord {
            level: match *metadata.level() {
                tracing::Level::ERROR => Level::Error,
                tracing::Level::WARN => Level::Warning,
                tracing::Level::INFO => Level::Info,
                _ => Level::Debug,
            },
            message: message.0,
            source: metadata
                .file()
                .zip(metadata.line())
                .map(|(file, line)| SourceLine {
                    file: file.into(),
                    line,
                }),
        });
    }

    // Spans are never enabled.
    fn new_span(&self, _: &span::Attributes<'_>) -> span::Id {
        span::Id::from_u64(1)
    }
    fn record(&self, _: &span::Id, _: &span::Record<'_>) {}
    fn record_follows_from(&self, _: &span::Id, _: &span::Id) {}
    fn enter(&self, _: &span::Id) {}
    fn exit(&self, _: &span::Id) {}
}

#[derive(Default)]
struct Message(String);

impl Visit for Message {
    fn record_debug(&mut self, field: &Field, value: &dyn fmt::Debug) {
        let separator = if self.0.is_empty() { "" } else { " " };
        // Writing to a string fails only if the value's `Debug` does, and then the rest is still worth logging.
        let _ = match field.name() {
            "message" => write!(self.0, "{separator}{value:?}"),
            name => write!(self.0, "{separator}{name}={value:?}"),
        };
    }
}
