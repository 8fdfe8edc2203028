//! The `tenon` command: the editor's window, and all that works without one.

mod check;
mod cli;
mod describe;
mod doctor;
mod drive;
mod export;
mod headless;
mod logging;
mod making;
mod run;
mod signing;
mod verify;

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser};
use tenon_core::{Command, Console, Project, Reply};

use crate::cli::{Cli, Task};

fn main() -> ExitCode {
    match perform(Cli::parse().task) {
        Ok(code) => code,
        // The reader has all that it wants, as with `tenon describe | head`.
        Err(error) if is_broken_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn perform(task: Task) -> Result<ExitCode> {
    let console = Console::default();
    let echo_console = matches!(task, Task::Open { .. } | Task::Drive(_));
    logging::start(console.clone(), echo_console)?;
    match task {
        Task::New(options) => making::new(&options)?,
        Task::Init(options) => making::init(options)?,
        Task::Upgrade(project) => making::upgrade(&project.dir)?,
        Task::Doctor(project) => return doctor::report(&project.dir),
        Task::Open { dir } => tenon_window::run(dir.map(Project::open).transpose()?, console)?,
        Task::Build(project) => {
            let built = headless::Built::new(Project::open(project.dir)?, console)?;
            print(built.path.display())?;
        }
        Task::Describe(project) => {
            let core = headless::load(Project::open(project.dir)?, console)?;
            let catalog = core.shown().view.catalog.clone();
            print(format_args!("{:#}", describe::catalog(&catalog)))?;
        }
        Task::Drive(project) => drive::serve(Project::open(project.dir)?, console)?,
        Task::Run(options) => return run::game(&options, console),
        Task::Verify(options) => print(verify::both_ways(&options, console)?)?,
        Task::Export(options) => export::game(&options, console)?,
        Task::Check(options) => return check::report(&options, console),
        Task::Migrate { project, dry_run } => {
            let core = headless::load(Project::open(project.dir)?, console)?;
            if let Reply::Text(report) = core.ask(Command::Migrate { dry_run }).wait()? {
                print(report.trim_end())?;
            }
        }
        Task::Keygen { secret_key } => signing::keygen(&secret_key)?,
        Task::Sign { file, key } => signing::sign(&file, &key)?,
        Task::VerifySignature { file, key } => signing::verify(&file, &key)?,
        Task::Completions { shell } => {
            // The generator panics if it cannot write.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "tenon", &mut script);
            io::stdout().write_all(&script)?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// Like `println!`, which panics on a closed pipe.
fn print(text: impl std::fmt::Display) -> io::Result<()> {
    let mut out = io::stdout().lock();
    writeln!(out, "{text}")?;
    out.flush()
}

fn is_broken_pipe(error: &anyhow::Error) -> bool {
    let error = error.downcast_ref::<io::Error>();
    error.is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}
