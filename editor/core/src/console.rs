//! Messages for the user, from plugins and from the editor.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tenon_schema::{Entity, Level, LogRecord, SourceLine};

/// One message.
#[derive(Clone, Debug, PartialEq)]
pub struct Message {
    /// How much it matters.
    pub level: Level,
    /// The text. Lines after the first are detail, such as a backtrace.
    pub text: String,
    /// The line that it is about. A relative path starts at the project.
    pub source: Option<SourceLine>,
    /// The entity that it is about.
    pub entity: Option<Entity>,
    /// How many times it came in a row.
    pub count: u32,
}

impl Message {
    /// A message about no particular place.
    pub fn new(level: Level, text: impl ToString) -> Self {
        Self {
            level,
            text: text.to_string(),
            source: None,
            entity: None,
            count: 1,
        }
    }
}

impl From<LogRecord> for Message {
    fn from(record: LogRecord) -> Self {
        Self {
            source: record.source,
            ..Self::new(record.level, record.message)
        }
    }
}

/// The latest messages. Clones share them, across threads.
#[derive(Clone, Default)]
pub struct Console(Arc<Mutex<Messages>>);

/// What a [`Console`] holds.
#[derive(Default)]
pub struct Messages {
    /// Oldest first.
    pub list: VecDeque<Message>,
    /// Rises with every change.
    pub revision: u64,
    listener: Option<Box<dyn Fn() + Send>>,
}

impl Console {
    /// The most messages that are kept.
    pub const CAPACITY: usize = 10_000;
    /// The `tracing` target under which each message is also logged.
    pub const TARGET: &str = "console";

    /// Adds a message, and logs it through `tracing`.
    pub fn push(&self, message: Message) {
        let (text, at) = (
            &message.text,
            message.source.as_ref().map(tracing::field::display),
        );
        match message.level {
            Level::Debug => tracing::debug!(target: Console::TARGET, at, "{text}"),
            Level::Info => tracing::info!(target: Console::TARGET, at, "{text}"),
            Level::Warning => tracing::warn!(target: Console::TARGET, at, "{text}"),
            Level::Error => tracing::error!(target: Console::TARGET, at, "{text}"),
        }
        self.show(message);
    }

    /// Adds a message that has been logged already.
    pub fn show(&self, message: Message) {
        let mut messages = self.lock();
        match messages.list.back_mut() {
            Some(last)
                if *last
                    == (Message {
                        count: last.count,
                        ..message.clone()
                    }) =>
            {
                last.count = last.count.saturating_add(1)
            }
            _ => messages.list.push_back(message),
        }
        if messages.list.len() > Self::CAPACITY {
            messages.list.pop_front();
        }
        messages.revision += 1;
        messages.listener.iter().for_each(|listener| listener());
    }

    /// Forgets every message.
    pub fn clear(&self) {
        let mut messages = self.lock();
        messages.list.clear();
        messages.revision += 1;
    }

    /// Sets what to call after each new message. It must not use the console.
    pub fn on_message(&self, listener: impl Fn() + Send + 'static) {
        self.lock().listener = Some(Box::new(listener));
    }

    /// The messages. Log nothing while holding them.
    pub fn lock(&self) -> MutexGuard<'_, Messages> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
