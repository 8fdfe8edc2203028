//! Runs a child process line by line, and ends it with all that it started.

use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;

use crate::inputs::InputSnapshot;
use crate::{BuildConfig, Failure, Progress, diagnostics};

/// How long a build goes without asking its supervisor whether to stop.
pub(crate) const POLL: Duration = Duration::from_millis(3);

/// Whoever waits for a build.
pub(crate) trait Supervisor {
    /// There is work to do.
    fn started(&mut self) {}

    /// Whether someone has asked for a build since the last call. A save does not count.
    fn take_request(&mut self) -> bool {
        false
    }

    /// The work that starts now is wasted if these files change.
    fn compiling(&mut self, _inputs: &InputSnapshot) {}

    /// Cargo or the compiler printed this.
    fn printed(&mut self, text: &str) {
        tracing::trace!("{text}");
    }

    /// A crate began to compile.
    fn progress(&mut self, _progress: Progress) {}

    /// Whether to give up the work in hand.
    fn interrupted(&mut self) -> bool {
        false
    }

    /// Whether `interrupted` can be true. If not, children stay in this process's group, where
    /// the terminal's Ctrl-C reaches them.
    fn may_interrupt(&self) -> bool {
        false
    }
}

/// For work that nobody watches or interrupts.
pub(crate) struct Unsupervised;

impl Supervisor for Unsupervised {}

/// Why work ended early.
#[derive(Debug)]
pub(crate) enum BuildError {
    Interrupted,
    Failed(Failure),
}

impl BuildError {
    /// For work that nothing interrupts.
    pub fn into_failure(self) -> Failure {
        match self {
            Self::Interrupted => Failure::new("the build was cancelled"),
            Self::Failed(failure) => failure,
        }
    }
}

impl From<Failure> for BuildError {
    fn from(failure: Failure) -> Self {
        Self::Failed(failure)
    }
}

/// A line of a child's output, without its end.
pub(crate) enum OutputLine {
    Out(String),
    Err(String),
}

/// All of a child's output.
#[derive(Default)]
pub(crate) struct ProcessOutput {
    pub success: bool,
    pub stdout: Vec<String>,
    pub stderr: Vec<String>,
}

impl ProcessOutput {
    /// What cargo printed, or why it failed.
    pub fn of_cargo(self, config: &BuildConfig) -> Result<Vec<String>, Failure> {
        let failure = || diagnostics::cargo_failure(&self.stderr, &config.workspace);
        self.success.then_some(self.stdout).ok_or_else(failure)
    }
}

/// Runs `command` to its end.
pub(crate) fn output(
    command: Command,
    supervisor: &mut dyn Supervisor,
) -> Result<ProcessOutput, BuildError> {
    let mut output = ProcessOutput::default();
    output.success = run(command, supervisor, |line, _| match line {
        OutputLine::Out(text) => output.stdout.push(text),
        OutputLine::Err(text) => output.stderr.push(text),
    })?;
    Ok(output)
}

/// Runs `command` to its end, handing over each line as it comes. Returns whether it succeeded.
pub(crate) fn run(
    mut command: Command,
    supervisor: &mut dyn Supervisor,
    mut on_line: impl FnMut(OutputLine, &mut dyn Supervisor),
) -> Result<bool, BuildError> {
    #[cfg(unix)]
    if supervisor.may_interrupt() {
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
    }
    command.stdin(Stdio::null());
    command.stdout(Stdio::piped()).stderr(Stdio::piped());
    let program = command.get_program().to_owned();
    let mut child = command.spawn().map_err(|error| {
        Failure::new(format!(
            "cannot run `{}`: {error}. Install Rust from https://rustup.rs, then run \
             `rustup default stable`",
            program.display()
        ))
    })?;

    let (sender, lines) = mpsc::channel();
    forward(child.stdout.take(), sender.clone(), OutputLine::Out);
    forward(child.stderr.take(), sender, OutputLine::Err);
    loop {
        match lines.recv_timeout(POLL) {
            Ok(line) => on_line(line, supervisor),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => break,
        }
        if supervisor.interrupted() {
            kill_tree(&mut child);
            return Err(BuildError::Interrupted);
        }
    }
    let cannot_wait = Failure::io("wait for", program.as_ref());
    Ok(child.wait().map_err(cannot_wait)?.success())
}

fn forward(
    pipe: Option<impl Read + Send + 'static>,
    to: Sender<OutputLine>,
    line: fn(String) -> OutputLine,
) {
    let pipe = BufReader::new(pipe.expect("both outputs are piped"));
    std::thread::spawn(move || {
        for bytes in pipe.split(b'\n').map_while(Result::ok) {
            let text = String::from_utf8_lossy(&bytes);
            if to.send(line(text.trim_end_matches('\r').into())).is_err() {
                break;
            }
        }
    });
}

/// Errors are dropped: they mean that the processes have ended already.
fn kill_tree(child: &mut Child) {
    #[cfg(unix)]
    {
        use rustix::process::{Pid, Signal, kill_process_group};
        let _ = kill_process_group(Pid::from_child(child), Signal::KILL);
    }
    // On Windows, cargo keeps its children in a job that ends with it.
    let _ = child.kill();
    let _ = child.wait();
}
