//! The background thread that builds on request and on every save.

use std::sync::Mutex;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::JoinHandle;

use crate::component::Session;
use crate::inputs::Snapshot;
use crate::process::{Halt, Supervisor};
use crate::watch::Watch;
use crate::{Config, Event, Outcome, Progress, Ticket};

/// Builds a component in the background. Dropping it ends the build and its processes.
pub struct Builder {
    sender: Sender<Message>,
    last_ticket: Mutex<Ticket>,
    thread: Option<JoinHandle<()>>,
}

enum Message {
    Build(Ticket),
    Cancel,
    RebuildOnSave(bool),
    Disk(notify::Result<notify::Event>),
    Quit,
}

impl Builder {
    /// Starts the service, which calls `on_event` on its own thread. It runs nothing of the
    /// project's until the first [`build`](Self::build); from then on it also builds on save.
    pub fn start(config: Config, on_event: impl Fn(Event) + Send + 'static) -> Self {
        let (sender, inbox) = mpsc::channel();
        let disk = sender.clone();
        let thread = std::thread::spawn(move || {
            let watch = Watch::new(&config.workspace, move |event| {
                // Nobody listens once the service has ended.
                let _ = disk.send(Message::Disk(event));
            });
            let watch = watch.inspect_err(|error| tracing::warn!("saves go unseen: {error}"));
            let service = Service {
                inbox,
                on_event: Box::new(on_event),
                watch: watch.ok(),
                sources: Snapshot::default(),
                rebuild_on_save: true,
                asked: Ticket::default(),
                answered: Ticket::default(),
                building: false,
                suspect: false,
                cancelled: None,
                quit: false,
            };
            service.run(Session::new(config));
        });
        Self {
            sender,
            last_ticket: Mutex::default(),
            thread: Some(thread),
        }
    }

    /// Asks for the sources now on disk. The answer is the first [`Event::Finished`] that covers
    /// the ticket; it comes at once if the last good build is still current.
    pub fn build(&self) -> Ticket {
        // Sending under the lock keeps tickets in order.
        let mut ticket = self.last_ticket.lock().expect("sending does not panic");
        ticket.0 += 1;
        self.send(Message::Build(*ticket));
        *ticket
    }

    /// Ends the build in progress, if there is one, as [`Outcome::Cancelled`].
    pub fn cancel(&self) {
        self.send(Message::Cancel);
    }

    /// Sets whether a save starts a build. Switching it on catches up with earlier saves.
    pub fn set_rebuild_on_save(&self, on: bool) {
        self.send(Message::RebuildOnSave(on));
    }

    fn send(&self, message: Message) {
        // The thread ends early only if `on_event` panics, which reports itself.
        let _ = self.sender.send(message);
    }
}

impl Drop for Builder {
    fn drop(&mut self) {
        self.send(Message::Quit);
        if let Some(thread) = self.thread.take() {
            let _ = thread.join();
        }
    }
}

struct Service {
    inbox: Receiver<Message>,
    on_event: Box<dyn Fn(Event)>,
    watch: Option<Watch>,
    /// What the current or the last build started from.
    sources: Snapshot,
    rebuild_on_save: bool,
    asked: Ticket,
    answered: Ticket,
    /// Whether a `Started` awaits its `Finished`.
    building: bool,
    /// Whether the disk may differ from `sources`.
    suspect: bool,
    /// The last request before a cancel. Later ones stand.
    cancelled: Option<Ticket>,
    quit: bool,
}

impl Service {
    fn run(mut self, mut session: Session) {
        loop {
            self.read_inbox();
            if self.quit {
                return;
            }
            if let Some(covers) = self.cancelled.take() {
                if self.building || covers > self.answered {
                    // The saves so far are cancelled too.
                    self.sources = Snapshot::take(self.sources.paths());
                    self.finish(covers, Outcome::Cancelled);
                }
            } else if self.building
                || self.asked > self.answered
                || (self.rebuild_on_save && self.sources_changed())
            {
                let result = session.build(&mut self);
                self.compiling(session.tried());
                let outcome = match result {
                    Ok(built) => Outcome::Built(built),
                    Err(Halt::Failed(failure)) => Outcome::Failed(failure),
                    Err(Halt::Interrupted) => continue,
                };
                self.finish(self.asked, outcome);
            } else if let Ok(message) = self.inbox.recv() {
                self.handle(message);
            } else {
                return;
            }
        }
    }

    fn finish(&mut self, covers: Ticket, outcome: Outcome) {
        self.building = false;
        self.answered = self.answered.max(covers);
        let covers = self.answered;
        (self.on_event)(Event::Finished { covers, outcome });
    }

    fn read_inbox(&mut self) {
        while let Ok(message) = self.inbox.try_recv() {
            self.handle(message);
        }
    }

    fn handle(&mut self, message: Message) {
        match message {
            Message::Build(ticket) => self.asked = ticket,
            Message::Cancel => self.cancelled = Some(self.asked),
            Message::RebuildOnSave(on) => self.rebuild_on_save = on,
            Message::Disk(event) => {
                self.suspect |= (self.watch.as_mut()).is_some_and(|watch| watch.matters(event));
            }
            Message::Quit => self.quit = true,
        }
    }

    fn sources_changed(&mut self) -> bool {
        if !std::mem::take(&mut self.suspect) {
            return false;
        }
        // A known change needs no more watching: the build that it starts sees to that.
        if !self.sources.is_current() {
            return true;
        }
        let widened = (self.watch.as_mut()).is_some_and(|watch| watch.follow(&self.sources));
        widened && !self.sources.is_current()
    }
}

impl Supervisor for Service {
    fn started(&mut self) {
        self.sources = Snapshot::default();
        if !std::mem::replace(&mut self.building, true) {
            (self.on_event)(Event::Started);
        }
    }

    fn compiling(&mut self, inputs: &Snapshot) {
        self.sources = inputs.clone();
        // The watches catch up at the next check, when the compiler is already running.
        self.suspect = true;
    }

    fn progress(&mut self, progress: Progress) {
        (self.on_event)(Event::Progress(progress));
    }

    fn interrupted(&mut self) -> bool {
        self.read_inbox();
        self.quit || self.cancelled.is_some() || self.sources_changed()
    }

    fn may_interrupt(&self) -> bool {
        true
    }
}
