//! Builds and opens a project with no window.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use anyhow::{Result, ensure};
use tenon_core::{Command, Console, Core, Diagnostic, Options, Progress, Project};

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

/// Opens the project with all of its plugins' types known.
pub fn load(project: Project, console: Console) -> Result<Core> {
    let core = open(project, console);
    showing_progress(&core, || core.ask(Command::Build).wait())?;
    let (catalog, switched_off) = {
        let view = &core.shown().view;
        (view.catalog.clone(), view.build.switched_off.clone())
    };
    for (name, report) in switched_off {
        ensure!(catalog.get(&name).is_some(), report);
        tracing::warn!("{report}");
    }
    Ok(core)
}

/// Builds the component, with the compiler's messages on standard error, and returns its path.
pub fn build(project: Project, console: Console) -> Result<PathBuf> {
    let show = |said: &[Diagnostic]| {
        for diagnostic in said {
            eprintln!("{}", diagnostic.rendered.trim_end());
        }
    };
    let built = tenon_build::build_once(&project.build_config(), |now| show_progress(&now))
        .inspect_err(|failure| show(&failure.diagnostics))?;
    show(&built.warnings);
    // Some mistakes, such as two types with one name, show only when it is loaded.
    load(project, console)?;
    Ok(built.path)
}

/// Runs `work`, and meanwhile reports on any build that is slow enough to wonder about.
pub fn showing_progress<R>(core: &Core, work: impl FnOnce() -> R) -> R {
    std::thread::scope(|scope| {
        let (_working, ended) = mpsc::channel::<()>();
        scope.spawn(move || {
            let mut shown = None;
            while ended.recv_timeout(Duration::from_secs(1)) == Err(RecvTimeoutError::Timeout) {
                let now = core.shown().view.build.progress.clone();
                if now != shown {
                    now.iter().for_each(show_progress);
                    shown = now;
                }
            }
        });
        work()
    })
}

fn show_progress(Progress { done, total, name }: &Progress) {
    eprintln!("[{done}/{total}] Compiling {name}");
}
