//! Messages for the user, from plugins and from the editor.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tenon_engine::FaultReport;
use tenon_schema::{Entity, FastSet, Level, LogRecord, SourceLine};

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
    /// The texts that [`Console::push_once`] has had.
    said: FastSet<String>,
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

    pub(crate) fn say(&self, level: Level, text: impl ToString) {
        self.push(Message::new(level, text));
    }

    pub(crate) fn say_fault(&self, report: &FaultReport) {
        self.push(Message {
            source: report.fault.source.clone(),
            entity: report.entity.as_ref().map(|(entity, _)| *entity),
            ..Message::new(Level::Error, report)
        });
    }

    /// For a problem that is found again and again.
    pub(crate) fn push_once(&self, message: Message) {
        if self.lock().said.insert(message.text.clone()) {
            self.push(message);
        }
    }

    pub(crate) fn say_once(&self, level: Level, text: impl ToString) {
        self.push_once(Message::new(level, text));
    }

    /// Lets each text be said once more.
    pub(crate) fn forget_said(&self) {
        self.lock().said.clear();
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
