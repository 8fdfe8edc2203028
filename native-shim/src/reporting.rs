//! Logs, and panics as errors that know their line.

use std::cell::Cell;
use std::io::IsTerminal;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use tenon_engine::FaultReport;
use tenon_schema::SourceLine;
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

thread_local! {
    /// The message and the place of this thread's last panic.
    static LAST_PANIC: Cell<Option<(String, SourceLine)>> = const { Cell::new(None) };
}

/// Sends logs to standard error, and notes where panics happen.
pub(crate) fn install() {
    static INSTALLED: Once = Once::new();
    INSTALLED.call_once(|| {
        let logger = tracing_subscriber::fmt()
            .with_writer(std::io::stderr)
            .with_ansi(std::io::stderr().is_terminal())
            .without_time()
            .with_target(false)
            .with_file(true)
            .with_line_number(true);
        let filter = Targets::new()
            .with_default(Level::INFO)
            .with_target("winit", Level::ERROR);
        // A game that has set up its own logging keeps it.
        let _ = logger.finish().with(filter).try_init();

        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            let message = panic.payload_as_str().unwrap_or("no message");
            let source = panic.location().map(|at| SourceLine {
                file: at.file().into(),
                line: at.line(),
            });
            // This fails only while the thread ends.
            let _ = LAST_PANIC.try_with(|last| last.set(source.map(|at| (message.into(), at))));
            usual(panic);
        }));
    });
}

/// Runs `work`, and lets no panic out. A plugin's panic, which the kit catches, gets its line.
pub(crate) fn guard<T>(work: impl FnOnce() -> anyhow::Result<T>) -> anyhow::Result<T> {
    let result = panic::catch_unwind(AssertUnwindSafe(work));
    match (result, LAST_PANIC.take()) {
        (Ok(Err(mut error)), Some((message, source))) => {
            if let Some(report) = fault_in(&mut error)
                && report.fault.message.ends_with(&message)
            {
                report.fault.source = Some(source);
            }
            Err(error)
        }
        (Ok(result), _) => result,
        (Err(_), Some((message, source))) => anyhow::bail!("panicked: {message} (at {source})"),
        (Err(_), None) => anyhow::bail!("panicked"),
    }
}

fn fault_in(error: &mut anyhow::Error) -> Option<&mut Box<FaultReport>> {
    if error.is::<Box<FaultReport>>() {
        return error.downcast_mut();
    }
    match error.downcast_mut()? {
        tenon_engine::StartError::Fault(report) => Some(report),
        _ => None,
    }
}

/// Prints a failure, and returns the process's exit status.
pub(crate) fn exit_status(outcome: anyhow::Result<()>) -> u8 {
    outcome
        .inspect_err(|error| eprintln!("error: {error:#}"))
        .map_or(1, |()| 0)
}
