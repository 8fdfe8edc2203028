//! Builds a library crate into a WebAssembly component with cargo, and rebuilds it on every save.
//!
//! Old code is never reported as new. Cargo decides by timestamps, so this crate compares the
//! contents of a build's inputs, both before and after the compiler runs. The plain way to build is
//! cargo. [`BuildShortcuts`] are steps over that, each of which applies or gives its [`BuildShortcutReason`].
//!
//! ```no_run
//! use tenon_build::{BuildConfig, BuildEvent, BuildOutcome, Builder};
//!
//! let config = BuildConfig::new("my-game", "plugins", "my-game/.tenon/build");
//! let builder = Builder::start(config, |event| {
//!     if let BuildEvent::Finished { outcome: BuildOutcome::Built(built), .. } = event {
//!         println!("{} bytes from sources {}", built.component.len(), built.inputs);
//!     }
//! });
//! builder.build();
//! ```
//!
//! [`build_once`] does one build with no watcher, and [`build_native`] links a native program
//! from the same sources with the same arithmetic.

mod attempt;
mod cargo;
mod component;
mod config;
mod diagnostics;
mod graph;
mod inputs;
mod invocation;
mod kit_cache;
mod ledger;
mod link;
mod lock;
mod native;
mod objects;
mod package_list;
mod parity;
mod plan;
mod process;
mod replay;
mod report;
mod rustc;
mod service;
mod settings;
mod shortcuts;
mod toolchain;
mod tools;
mod trial;
mod unlinked;
mod watch;
mod wrapper;

pub use component::build_once;
pub use config::BuildConfig;
pub use native::{NativeBuild, Optimisation, StaticLibrary, build_native};
pub use report::{
    BuildEvent, BuildOutcome, Built, Diagnostic, Failure, InputHash, Level, Progress, Ticket,
    Timings,
};
pub use service::Builder;
pub use shortcuts::{BuildShortcutReason, BuildShortcuts};
pub use toolchain::WASM_TARGET;
pub use tools::{CargoWorkspace, Tools};
pub use trial::{ShortcutTrial, try_shortcuts};
pub use watch::report_watch_failure;
