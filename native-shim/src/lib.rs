//! The native game: hands the plugins that are linked in straight to the engine. No code is loaded.
//!
//! A game's whole `main.rs` is `use plugins as _;` and:
//!
//! ```no_run
//! fn main() -> std::process::ExitCode {
//!     tenon_native_shim::main()
//! }
//! ```
//!
//! In a static library, this crate gives the C entry points of `include/tenon.h`.

mod arguments;
mod embed;
mod folders;
mod game;
mod headless;
#[cfg(feature = "media")]
mod media;
mod play;
mod reporting;
#[cfg(any(feature = "window", all(feature = "media", target_vendor = "apple")))]
mod screen;
#[cfg(feature = "window")]
mod window;

use std::ffi::OsString;
use std::process::ExitCode;

use tenon_kit::Runtime;
use tenon_schema::Guest;

use crate::arguments::{Arguments, CommandLineTask, HELP};
pub use crate::game::Game;

/// Plays the main scene as the command line says, and reports any failure on standard error.
pub fn main() -> ExitCode {
    run(std::env::args_os().skip(1).collect()).into()
}

/// Returns the exit status.
fn run(words: Vec<OsString>) -> u8 {
    reporting::install();
    reporting::exit_status(reporting::guard(|| {
        let arguments = Arguments::parse(words)?;
        match arguments.task {
            CommandLineTask::Help => println!("{HELP}"),
            CommandLineTask::Types => println!("{}", Runtime::default().type_names()?.join("\n")),
            #[cfg(feature = "window")]
            CommandLineTask::Play if !arguments.headless => window::run(&arguments)?,
            CommandLineTask::Play => headless::run(&arguments)?,
        }
        Ok(())
    }))
}
