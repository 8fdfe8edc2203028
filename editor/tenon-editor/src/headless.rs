//! Builds and opens a project with no window.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use tenon_build::{Diagnostic, Progress};
use tenon_core::{Command, Console, Core, Options, Project};

/// Opens the project, which starts to build it. Naming it on the command line is consent to that.
pub fn open(project: Project, console: Console) -> Core {
    let options = Options {
        interactive: false,
        consented: true,
        user_dir: tenon_core::user_dir(),
        console,
        wake: Arc::new(|| {}),
    };
    Core::open(project, options)
}

/// Builds the component, with progress and the compiler's messages on standard error.
pub fn build(project: &Project) -> Result<PathBuf> {
    let show_progress = |Progress { done, total, name }| eprintln!("[{done}/{total}] {name}");
    let show = |said: &[Diagnostic]| {
        said.iter()
            .for_each(|it| eprintln!("{}", it.rendered.trim_end()))
    };
    let built = tenon_build::build_once(&project.build_config(), show_progress)
        .inspect_err(|failure| show(&failure.diagnostics))?;
    show(&built.warnings);
    Ok(built.path)
}

/// Opens the project with its plugins live.
pub fn load(project: Project, console: Console) -> Result<Core> {
    let core = open(project, console);
    core.ask(Command::Build).wait()?;
    Ok(core)
}
