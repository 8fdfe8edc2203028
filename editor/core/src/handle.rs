//! The core on its own thread, so that no plugin can stall whoever shows it.

use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;
use std::time::Duration;

use tenon_project::Project;
use tenon_stage::Stage;
use tenon_wasm::Watch;

use crate::command::refused;
use crate::editor::{Editor, Input};
use crate::{Command, Console, Error, Reply, View};

/// How a [`Core`] behaves.
pub struct Options {
    /// A person is there: play runs in real time, and a slow action can be cancelled instead of
    /// timing out.
    pub interactive: bool,
    /// The user named this project in a way that means consent to build it.
    pub consented: bool,
    /// Where this user's own answers are kept, outside any project; see [`user_dir`](crate::user_dir).
    pub user_dir: PathBuf,
    /// Where messages go.
    pub console: Console,
    /// Called after the view or the stage has changed, from any thread.
    pub wake: Arc<dyn Fn() + Send + Sync>,
}

/// What the core shares with its owner. Hold it only briefly: the core waits for it.
pub struct Shown {
    /// All but the picture.
    pub view: View,
    /// What there is to draw and pick, for the same moment.
    pub stage: Stage,
}

/// An open project. Dropping it closes the project, without saving.
pub struct Core {
    project: Project,
    inputs: Sender<Input>,
    shown: Arc<Mutex<Shown>>,
    watch: Watch,
    thread: Option<JoinHandle<()>>,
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
    pub fn open(project: Project, options: Options) -> Self {
        let (inputs, receiver) = mpsc::channel();
        let watch = Watch::default();
        let (start, shown) =
            Editor::prepare(project.clone(), options, inputs.clone(), watch.clone());
        let thread = std::thread::Builder::new()
            .name("tenon-core".into())
            // Guests run on this stack, and wasmtime's limit for them must fit inside it.
            .stack_size(32 << 20)
            .spawn(move || start().serve(&receiver))
            .expect("the system can start a thread");
        Self {
            project,
            inputs,
            shown,
            watch,
            thread: Some(thread),
        }
    }

    /// The project.
    pub fn project(&self) -> &Project {
        &self.project
    }

    /// Queues a command. If it fails, the console says why.
    pub fn send(&self, command: Command) {
        // The thread ends only on drop, or after a panic that it has reported.
        let _ = self.inputs.send(Input::Command(command, None));
    }

    /// Queues a command. The view shows its effect by the time that the answer comes.
    pub fn ask(&self, command: Command) -> Pending {
        let (reply, answer) = mpsc::channel();
        let _ = self.inputs.send(Input::Command(command, Some(reply)));
        Pending(answer)
    }

    /// The view and the stage.
    pub fn shown(&self) -> MutexGuard<'_, Shown> {
        self.shown.lock().unwrap_or_else(PoisonError::into_inner)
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

impl Drop for Core {
    fn drop(&mut self) {
        let _ = self.inputs.send(Input::Close);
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
