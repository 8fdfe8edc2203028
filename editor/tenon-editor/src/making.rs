//! `tenon new`, `init` and `upgrade`: the commands that write a project's own files.

use std::path::Path;

use anyhow::Result;
use tenon_build::Tools;
use tenon_project::{InitOptions, Project, VERSION, WrittenPath};

use crate::cli::{Init, New};

pub fn new(options: &New) -> Result<()> {
    let dir = &options.dir;
    if options.package {
        return new_package(dir);
    }
    let project = Project::create(dir)?;
    settle_lock_file(project.dir());
    // The project is whole either way; the window will ask.
    if let Err(error) = tenon_core::trust(&tenon_core::user_dir(), project.dir()) {
        tracing::warn!("cannot mark the project as trusted: {error}");
    }
    let (name, quoted) = (dir.display(), for_shell(dir)?);
    eprintln!("Made a project in {name}. Open it with: tenon open {quoted}");
    Ok(())
}

fn new_package(dir: &Path) -> Result<()> {
    let package = tenon_project::create_package(dir)?;
    if package.project.is_none() {
        settle_lock_file(&package.dir);
    }
    eprintln!("Made the package `{}` in {}.", package.name, dir.display());
    let place = match &package.project {
        Some(project) => project.plugins_dir().display().to_string(),
        None => "a project's plugins folder".into(),
    };
    let path = for_shell(&package.dir)?;
    eprintln!("To use it, run this in {place}: cargo add --path {path}");
    Ok(())
}

/// It starts as a copy of Tenon's own. Trimmed now, it is ready to commit before the first build.
fn settle_lock_file(dir: &Path) {
    if let Err(error) = Tools::of(dir).settle_lock_file() {
        tracing::debug!("the first build will trim Cargo.lock: {error}");
    }
}

pub fn init(options: Init) -> Result<()> {
    let dir = &options.project.dir;
    let folders = InitOptions {
        plugins_dir: options.plugins_dir,
        game_dir: options.game_dir,
    };
    let changes = tenon_project::init(dir, &folders)?;
    list(&changes);
    let done = match changes.is_empty() {
        true => "This is a Tenon project already",
        false => "Added Tenon",
    };
    eprintln!("{done}. Open it with: tenon open {}", for_shell(dir)?);
    Ok(())
}

pub fn upgrade(dir: &Path) -> Result<()> {
    let upgrade = tenon_project::upgrade(dir)?;
    list(&upgrade.changes);
    match upgrade.from.map(|from| from.to_string()) {
        Some(from) if from == VERSION => eprintln!("It is on Tenon {VERSION} already."),
        Some(from) => eprintln!("Upgraded from Tenon {from} to {VERSION}."),
        None => eprintln!("Upgraded to Tenon {VERSION}."),
    }
    Ok(())
}

fn list(changes: &[WrittenPath]) {
    for change in changes {
        match change {
            WrittenPath::Created(path) => eprintln!("Created {path}"),
            WrittenPath::Edited(path) => eprintln!(" Edited {path}"),
        }
    }
}

fn for_shell(path: &Path) -> Result<String> {
    Ok(shlex::try_quote(&path.to_string_lossy())?.into())
}
