//! Sends `tracing` events to standard error, and the editor's own warnings to the console too.

use std::fmt::{self, Write};
use std::io::{self, IsTerminal};

use anyhow::{Context as _, Result};
use tenon_core::{Console, Message};
use tracing::field::Field;
use tracing::{Event, Level, Subscriber};
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::fmt::format::FmtSpan;
use tracing_subscriber::fmt::time::Uptime;
use tracing_subscriber::layer::Context;
use tracing_subscriber::prelude::*;
use tracing_subscriber::{Layer, registry};

/// Starts logging. Unless `TENON_LOG` says otherwise, standard error gets the editor's warnings,
/// and with `echo_console` all that the console shows.
pub fn start(console: Console, echo_console: bool) -> Result<()> {
    let terminal = tracing_subscriber::fmt::layer()
        .with_writer(io::stderr)
        .with_ansi(io::stderr().is_terminal());
    // Word of a mended asset takes the place of its warning in the status bar.
    let warnings = Targets::new()
        .with_target("tenon", Level::WARN)
        .with_target("tenon_assets", Level::INFO);
    let terminal = match std::env::var_os("TENON_LOG").filter(|filter| !filter.is_empty()) {
        Some(filter) => {
            let filter: Targets = (filter.to_string_lossy().parse())
                .context("TENON_LOG must be like `debug` or `warn,tenon_build=debug`")?;
            let timed = terminal.with_timer(Uptime::default());
            let timed = timed.with_span_events(FmtSpan::CLOSE);
            timed.with_filter(filter).boxed()
        }
        None => {
            let echoed = LevelFilter::from(echo_console.then_some(Level::DEBUG));
            let filter = warnings.clone().with_target(Console::TARGET, echoed);
            let plain = terminal.without_time().with_target(false);
            plain.with_filter(filter).boxed()
        }
    };
    let to_console = ToConsole(console).with_filter(warnings);
    Ok(registry().with(terminal).with(to_console).try_init()?)
}

struct ToConsole(Console);

impl<S: Subscriber> Layer<S> for ToConsole {
    fn on_event(&self, event: &Event<'_>, _: Context<'_, S>) {
        let mut text = String::new();
        event.record(&mut |field: &Field, value: &dyn fmt::Debug| {
            // Writing to a string cannot fail.
            let _ = match field.name() {
                "message" => write!(text, "{value:?}"),
                name => write!(text, " {name}={value:?}"),
            };
        });
        let level = match *event.metadata().level() {
            Level::ERROR => tenon_schema::Level::Error,
            Level::WARN => tenon_schema::Level::Warning,
            _ => tenon_schema::Level::Info,
        };
        self.0.show(Message::new(level, text));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_console_gets_the_editors_warnings_and_nothing_twice() {
        let console = Console::default();
        start(console.clone(), false).unwrap();
        tracing::warn!(target: "tenon_build", tries = 2, "saves go unseen");
        tracing::info!(target: "tenon_build", "routine");
        tracing::warn!(target: "wgpu", "a library's");
        console.push(Message::new(tenon_schema::Level::Error, "a plugin's"));
        let messages = console.lock();
        let shown = Vec::from_iter(messages.list.iter().map(|it| (it.text.as_str(), it.count)));
        assert_eq!(shown, [("saves go unseen tries=2", 1), ("a plugin's", 1)]);
    }
}
