//! The background thread that builds on request and on every save.

use std::sync::Mutex;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::JoinHandle;

use crate::component::ComponentPipeline;
use crate::inputs::InputSnapshot;
use crate::process::{BuildError, Supervisor};
use crate::watch::{InputWatcher, report_watch_failure};
use crate::{BuildConfig, BuildEvent, BuildOutcome, Progress, Ticket};

/// Builds a component in the background. Dropping it ends the build and its processes.
pub struct Builder {
    sender: Sender<BuilderMessage>,
    last_ticket: Mutex<Ticket>,
    thread: Option<JoinHandle<()>>,
}

enum BuilderMessage {
    Build(Ticket),
    BuildPlainly(String),
    Cancel,
    RebuildOnSave(bool),
    Disk(notify::Result<notify::Event>),
    Quit,
}

impl Builder {
    /// Starts the service, which calls `on_event` on its own thread. It runs nothing of the
    /// project's until the first [`build`](Self::build); from then on it also builds on save.
    pub fn start(config: BuildConfig, on_event: impl Fn(BuildEvent) + Send + 'static) -> Self {
        let (sender, inbox) = mpsc::channel();
        let disk = sender.clone();
        let thread = std::thread::spawn(move || {
            let watch = InputWatcher::new(&config.workspace, move |event| {
                // Nobody listens once the service has ended.
                let _ = disk.send(BuilderMessage::Disk(event));
            });
            let watch = watch.inspect_err(report_watch_failure);
            let service = BuilderThread {
                inbox,
                on_event: Box::new(on_event),
                watch: watch.ok(),
                sources: InputSnapshot::default(),
                rebuild_on_save: true,
                asked: Ticket::default(),
                taken: Ticket::default(),
                answered: Ticket::default(),
                load_error: None,
                building: false,
                may_have_changed: false,
                cancelled: None,
                quit: false,
            };
            service.run(ComponentPipeline::new(config));
        });
        Self {
            sender,
            last_ticket: Mutex::default(),
            thread: Some(thread),
        }
    }

    /// Asks for the sources now on disk. The answer is the first [`BuildEvent::Finished`] that covers
    /// the ticket; it comes at once if the last good build is known to be current. Unlike a save, this
    /// also takes in the files that macros open for themselves.
    pub fn build(&self) -> Ticket {
        // Sending under the lock keeps tickets in order.
        let mut ticket = self.last_ticket.lock().expect("sending does not panic");
        ticket.0 += 1;
        self.send(BuilderMessage::Build(*ticket));
        *ticket
    }

    /// Builds again with cargo alone, because what the shortcuts made failed to load with `error`.
    pub fn build_plainly(&self, error: String) {
        self.send(BuilderMessage::BuildPlainly(error));
    }

    /// Ends the build in progress, if there is one, as [`BuildOutcome::Cancelled`].
    pub fn cancel(&self) {
        self.send(BuilderMessage::Cancel);
    }

    /// Sets whether a save starts a build. Switching it on catches up with earlier saves.
    pub fn set_rebuild_on_save(&self, on: bool) {
        self.send(BuilderMessage::RebuildOnSave(on));
    }

    fn send(&self, message: BuilderMessage) {
        // The thread ends early only if `on_event` panics, which reports itself.
        let _ = self.sender.send(message);
    }
}

impl Drop for Builder {
    fn drop(&mut self) {
        self.send(BuilderMessage::Quit);
        if let Some(thread) = self.thread.take() {
            let _ = thread.join();
        }
    }
}

struct BuilderThread {
    inbox: Receiver<BuilderMessage>,
    on_event: Box<dyn Fn(BuildEvent)>,
    watch: Option<InputWatcher>,
    /// What the current or the last build started from.
    sources: InputSnapshot,
    rebuild_on_save: bool,
    asked: Ticket,
    /// The last request that the pipeline was told of.
    taken: Ticket,
    answered: Ticket,
    /// Why the last component must be built again with no shortcut.
    load_error: Option<String>,
    /// Whether a `Started` awaits its `Finished`.
    building: bool,
    /// Whether the disk may differ from `sources`.
    may_have_changed: bool,
    /// The last request before a cancel. Later ones stand.
    cancelled: Option<Ticket>,
    quit: bool,
}

impl BuilderThread {
    fn run(mut self, mut pipeline: ComponentPipeline) {
        loop {
            self.read_inbox();
            if self.quit {
                return;
            }
            if let Some(error) = self.load_error.take() {
                pipeline.build_next_plainly(error);
                self.started();
            }
            if let Some(covers) = self.cancelled.take() {
                if self.building || covers > self.answered {
                    // The saves so far are cancelled too.
                    self.sources = InputSnapshot::take(self.sources.paths());
                    self.finish(covers, BuildOutcome::Cancelled);
                }
            } else if self.building
                || self.asked > self.answered
                || (self.rebuild_on_save && self.sources_changed())
            {
                let result = pipeline.build(&mut self);
                self.compiling(pipeline.tried());
                let outcome = match result {
                    Ok(built) => BuildOutcome::Built(Box::new(built)),
                    Err(BuildError::Failed(failure)) => BuildOutcome::Failed(failure),
                    Err(BuildError::Interrupted) => continue,
                };
                self.finish(self.asked, outcome);
            } else if let Ok(message) = self.inbox.recv() {
                self.handle(message);
            } else {
                return;
            }
        }
    }

    fn finish(&mut self, covers: Ticket, outcome: BuildOutcome) {
        self.building = false;
        self.answered = self.answered.max(covers);
        let covers = self.answered;
        (self.on_event)(BuildEvent::Finished { covers, outcome });
    }

    fn read_inbox(&mut self) {
        while let Ok(message) = self.inbox.try_recv() {
            self.handle(message);
        }
    }

    fn handle(&mut self, message: BuilderMessage) {
        match message {
            BuilderMessage::Build(ticket) => self.asked = ticket,
            BuilderMessage::BuildPlainly(error) => self.load_error = Some(error),
            BuilderMessage::Cancel => self.cancelled = Some(self.asked),
            BuilderMessage::RebuildOnSave(on) => self.rebuild_on_save = on,
            BuilderMessage::Disk(event) => {
                self.may_have_changed |=
                    (self.watch.as_mut()).is_some_and(|watch| watch.matters(event));
            }
            BuilderMessage::Quit => self.quit = true,
        }
    }

    fn sources_changed(&mut self) -> bool {
        if !std::mem::take(&mut self.may_have_changed) {
            return false;
        }
        // A known change needs no more watching: the build that it starts sets the watches.
        if !self.sources.is_current() {
            return true;
        }
        let widened = (self.watch.as_mut()).is_some_and(|watch| watch.follow(&self.sources));
        widened && !self.sources.is_current()
    }
}

impl Supervisor for BuilderThread {
    fn started(&mut self) {
        self.sources = InputSnapshot::default();
        if !std::mem::replace(&mut self.building, true) {
            (self.on_event)(BuildEvent::Started);
        }
    }

    fn take_request(&mut self) -> bool {
        std::mem::replace(&mut self.taken, self.asked) < self.asked
    }

    fn compiling(&mut self, inputs: &InputSnapshot) {
        self.sources = inputs.clone();
        // The watches catch up at the next check, when the compiler is already running.
        self.may_have_changed = true;
    }

    fn progress(&mut self, progress: Progress) {
        (self.on_event)(BuildEvent::Progress(progress));
    }

    fn interrupted(&mut self) -> bool {
        self.read_inbox();
        self.quit || self.cancelled.is_some() || self.sources_changed()
    }

    fn may_interrupt(&self) -> bool {
        true
    }
}
