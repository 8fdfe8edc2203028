//! The core on its own thread, so that no plugin can stall whoever shows it.

mod turns;

use std::ops::Deref;
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::thread::JoinHandle;
use std::time::Duration;

use tenon_project::Project;
use tenon_wasm::GuestMonitor;

use self::turns::{Party, Turns};
use crate::command::{Command, Error, Reply, ReplyTo, refused};
use crate::editor::{CoreInput, Editor};
use crate::files::reference_problem;
use crate::options::Options;
use crate::view::Shown;

/// An open project. Dropping it closes the project, without saving.
pub struct Core {
    project: Project,
    own: CoreHandle,
    watch: GuestMonitor,
    thread: Option<JoinHandle<()>>,
}

type Wakers = Mutex<Vec<Weak<dyn Fn() + Send + Sync>>>;

/// One party's way to a [`Core`], from any thread. It does not keep the project open.
///
/// Each party's gestures are its own. An edit by one ends another's gesture as it stands, and the
/// rest of that gesture is refused, so no undo step holds the work of two.
pub struct CoreHandle {
    inputs: Sender<CoreInput>,
    shown: Arc<Mutex<Shown>>,
    wakers: Arc<Wakers>,
    turns: Arc<Mutex<Turns>>,
    party: Party,
}

/// The answer to a command, once it comes.
pub struct Pending(Receiver<Result<Reply, Error>>);

impl Pending {
    /// The answer, if it is there. It is given once. A core that has ended answers with an error.
    pub fn poll(&self) -> Option<Result<Reply, Error>> {
        match self.0.try_recv() {
            Err(mpsc::TryRecvError::Disconnected) => Some(Err(refused("the editor has closed"))),
            answer => answer.ok(),
        }
    }

    /// Waits for the answer.
    pub fn wait(self) -> Result<Reply, Error> {
        self.0
            .recv()
            .unwrap_or_else(|_| Err(refused("the editor has closed")))
    }
}

impl Core {
    /// Opens the main scene, and starts to build the plugins. This returns at once.
    pub fn open(project: Project, mut options: Options) -> Self {
        let wakers = Arc::<Wakers>::default();
        let (owner, others) = (options.wake, wakers.clone());
        options.wake = Arc::new(move || {
            owner();
            lock(&others).retain(|waker| waker.upgrade().inspect(|wake| wake()).is_some());
        });
        let (inputs, receiver) = mpsc::channel();
        let watch = GuestMonitor::default();
        let (start, shown) =
            Editor::prepare(project.clone(), options, inputs.clone(), watch.clone());
        let thread = std::thread::Builder::new()
            .name("tenon-core".into())
            // Guests run on this stack, and wasmtime's limit for them must fit inside it.
            .stack_size(32 << 20)
            .spawn(move || start().serve(&receiver))
            .expect("the system can start a thread");
        let mut turns = Turns::default();
        Self {
            project,
            own: CoreHandle {
                inputs,
                shown,
                wakers,
                party: turns.join(),
                turns: Arc::new(Mutex::new(turns)),
            },
            watch,
            thread: Some(thread),
        }
    }

    /// The project.
    pub fn project(&self) -> &Project {
        &self.project
    }

    /// What is wrong with a reference to an asset of `category`, as the inspector would flag it: a
    /// missing file, or for `file#clip`, a clip that is missing or broken. This may read the file.
    pub fn reference_problem(&self, category: &str, reference: &str) -> Option<String> {
        let shown = self.shown();
        let (files, assets) = (shown.view.files.clone(), shown.stage.assets().clone());
        drop(shown);
        reference_problem(&files, &assets, category == "clip", reference)
    }

    /// How long the plugin code that is running now has taken.
    pub fn busy_for(&self) -> Option<Duration> {
        self.watch.busy_for()
    }

    /// Interrupts the plugin code that is running now. What it did to the document is dropped.
    pub fn cancel(&self) {
        self.watch.cancel();
    }
}

impl Deref for Core {
    type Target = CoreHandle;

    fn deref(&self) -> &CoreHandle {
        &self.own
    }
}

impl CoreHandle {
    /// A handle for another party.
    pub fn another(&self) -> Self {
        Self {
            inputs: self.inputs.clone(),
            shown: self.shown.clone(),
            wakers: self.wakers.clone(),
            turns: self.turns.clone(),
            party: lock(&self.turns).join(),
        }
    }

    /// Queues a command. If it fails, the console says why.
    pub fn send(&self, command: Command) {
        self.queue(command, None);
    }

    /// Queues a command. The view shows its effect by the time that the answer comes.
    pub fn ask(&self, command: Command) -> Pending {
        let (reply, answer) = mpsc::channel();
        self.queue(command, Some(reply));
        Pending(answer)
    }

    /// The view and the stage.
    pub fn shown(&self) -> MutexGuard<'_, Shown> {
        lock(&self.shown)
    }

    /// Calls `wake` whenever [`Options::wake`] is called, for as long as the caller keeps it.
    pub fn also_wake(&self, wake: &Arc<dyn Fn() + Send + Sync>) {
        lock(&self.wakers).push(Arc::downgrade(wake));
    }

    fn queue(&self, command: Command, reply_to: ReplyTo) {
        // Held until the command is queued, so that the core sees the order that was judged.
        let mut turns = lock(&self.turns);
        match turns.admit(self.party, &command) {
            Some(first) => {
                first.into_iter().for_each(|it| self.post(it, None));
                self.post(command, reply_to);
            }
            None => {
                let refusal = refused("someone else's edit has ended this drag");
                if let Some(reply_to) = reply_to {
                    let _ = reply_to.send(Err(refusal));
                }
            }
        }
    }

    fn post(&self, command: Command, reply_to: ReplyTo) {
        // The thread ends only with the project, or after a panic that it has reported.
        let _ = self.inputs.send(CoreInput::Command(command, reply_to));
    }
}

impl Drop for CoreHandle {
    fn drop(&mut self) {
        let mut turns = lock(&self.turns);
        if let Some(end) = turns.leave(self.party) {
            self.post(end, None);
        }
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Drop for Core {
    fn drop(&mut self) {
        let _ = self.own.inputs.send(CoreInput::Close);
        let Some(thread) = self.thread.take() else {
            return;
        };
        // Nobody is left to cancel a hook that never returns.
        while !thread.is_finished() {
            if self
                .busy_for()
                .is_some_and(|busy| busy > Duration::from_secs(2))
            {
                self.cancel();
            }
            std::thread::sleep(Duration::from_millis(2));
        }
    }
}
