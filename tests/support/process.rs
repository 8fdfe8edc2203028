//! Child processes that cannot hang a test or outlive it.

use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

/// After this, a process counts as hung. It may be waiting for another test's cold build.
pub const PATIENCE: Duration = Duration::from_secs(900);

/// What a process left behind.
#[derive(Debug)]
pub struct Finished {
    pub status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
}

impl Finished {
    /// Its standard output. It must have succeeded.
    #[track_caller]
    pub fn ok(self) -> String {
        assert!(self.status.success(), "{}:\n{}", self.status, self.stderr);
        self.stdout
    }

    /// Its standard output. It must have ended with status 1.
    #[track_caller]
    pub fn failed_report(self) -> String {
        assert_eq!(
            self.status.code(),
            Some(1),
            "{}{}",
            self.stdout,
            self.stderr
        );
        self.stdout
    }

    /// Its standard error. It must have ended with status 1.
    #[track_caller]
    pub fn failed(self) -> String {
        let (stdout, stderr) = (self.stdout, self.stderr);
        assert_eq!(self.status.code(), Some(1), "{stdout}{stderr}");
        stderr
    }
}

/// Runs `command` to its end, with no input.
#[track_caller]
pub fn run(command: &mut Command) -> Finished {
    Running::start(command).finish()
}

/// A process whose output is read as it comes. Dropping it kills the process.
pub(super) struct Running {
    pub child: Child,
    pub stdout: Receiver<String>,
    stderr: Receiver<String>,
    said: String,
}

impl Running {
    #[track_caller]
    pub fn start(command: &mut Command) -> Self {
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let stdout = lines(child.stdout.take().unwrap());
        let stderr = lines(child.stderr.take().unwrap());
        Self {
            child,
            stdout,
            stderr,
            said: String::new(),
        }
    }

    /// Its standard error so far.
    pub fn stderr(&mut self) -> &str {
        self.said.extend(self.stderr.try_iter());
        &self.said
    }

    /// Closes its input, and waits for it to end.
    #[track_caller]
    pub fn finish(&mut self) -> Finished {
        drop(self.child.stdin.take());
        let Some(status) = self.status_within(PATIENCE) else {
            panic!("the process hangs. It said:\n{}", self.stderr());
        };
        self.said.extend(self.stderr.iter());
        Finished {
            status,
            stdout: self.stdout.iter().collect(),
            stderr: self.said.clone(),
        }
    }

    fn status_within(&mut self, patience: Duration) -> Option<ExitStatus> {
        let started = Instant::now();
        loop {
            let status = self.child.try_wait().unwrap();
            if status.is_some() || started.elapsed() > patience {
                return status;
            }
            thread::sleep(Duration::from_millis(5));
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        // Given the chance, `tenon drive` ends the compilers that it started.
        drop(self.child.stdin.take());
        if self.status_within(Duration::from_secs(10)).is_none() {
            self.child.kill().unwrap();
            self.child.wait().unwrap();
        }
    }
}

fn lines(pipe: impl Read + Send + 'static) -> Receiver<String> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let mut lines = BufReader::new(pipe).split(b'\n').map_while(Result::ok);
        lines.try_for_each(|line| sender.send(format!("{}\n", String::from_utf8_lossy(&line))))
    });
    receiver
}
