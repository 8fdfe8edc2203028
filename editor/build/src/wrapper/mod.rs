//! The rustc wrapper through which cargo tells what it runs.
//!
//! It needs no more of the machine than a build script does, so every build has it.

mod program;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs};

pub(crate) use self::program::{LINK_FILE, OBJECTS_DIR};
use crate::invocation::Invocation;
use crate::process::{BuildError, Supervisor};
use crate::rustc::Rustc;
use crate::{BuildConfig, Failure};

const SOURCE: &str = include_str!("program.rs");

/// The program's file in a target folder. It changes with the source, so an older one is never run.
pub(crate) static FILE_NAME: LazyLock<String> = LazyLock::new(|| {
    let hash = blake3::hash(SOURCE.as_bytes()).to_hex();
    format!("wrapper-{}{}", &hash[..8], env::consts::EXE_SUFFIX)
});

/// The wrapper of one target folder, and the commands that it has kept there.
#[derive(Clone)]
pub(crate) struct Wrapper {
    pub program: PathBuf,
    commands_dir: PathBuf,
}

impl Wrapper {
    pub fn of(target_dir: &Path) -> Self {
        Self {
            program: target_dir.join(&*FILE_NAME),
            commands_dir: target_dir.join("commands"),
        }
    }

    /// Builds the program if it is missing, and has `cargo` run the compiler through it. The caller
    /// must have locked the target folder.
    pub fn install(
        &self,
        cargo: &mut Command,
        config: &BuildConfig,
        rustc: &Rustc,
        supervisor: &mut dyn Supervisor,
    ) -> Result<(), BuildError> {
        let dir = &self.commands_dir;
        fs::create_dir_all(dir).map_err(Failure::io("create", dir))?;
        if !self.program.exists() {
            let _span = tracing::debug_span!("wrapper").entered();
            let (source, new) = (dir.join("wrapper.rs"), self.program.with_extension("new"));
            fs::write(&source, SOURCE).map_err(Failure::io("write", &source))?;
            let flags = ["--cap-lints=allow", "-Cpanic=abort", "-Cstrip=symbols"];
            rustc.link_program(config, &source, &new, &flags.map(String::from), supervisor)?;
            fs::rename(new, &self.program).map_err(Failure::io("write", &self.program))?;
        }
        match &rustc.settings.build.rustc_wrapper {
            Some(users) if !users.as_os_str().is_empty() => {
                cargo.env(program::USERS_WRAPPER, users)
            }
            _ => cargo.env_remove(program::USERS_WRAPPER),
        };
        cargo
            .env("RUSTC_WRAPPER", &self.program)
            .env(program::COMMANDS_DIR, dir)
            .env(program::COMPILER, &rustc.identity)
            .env(program::INHERITED, inherited(config.environment()));
        Ok(())
    }

    /// The last command for each output of `package`, by any compiler, oldest first.
    pub fn commands(&self, package: &str) -> Vec<Invocation> {
        let entries = fs::read_dir(&self.commands_dir).into_iter().flatten();
        let mut files: Vec<PathBuf> = entries.flatten().map(|entry| entry.path()).collect();
        files.retain(|file| file.file_stem().is_some_and(|stem| stem == package));
        files.sort_by_cached_key(|file| crate::inputs::modified(file));
        let read = |file: &PathBuf| Invocation::parse(&fs::read_to_string(file).ok()?);
        files.iter().filter_map(read).collect()
    }
}

fn inherited(mut environment: BTreeMap<OsString, OsString>) -> String {
    // Under `cargo run`, Tenon has these too, and by chance they may be what cargo will set.
    let cargos = ["CARGO_PKG_", "CARGO_MANIFEST_", "CARGO_CRATE_"];
    environment.retain(|name, _| {
        let name = name.to_string_lossy();
        name != "CARGO" && !cargos.iter().any(|start| name.starts_with(start))
    });
    let hashes = environment.iter();
    Vec::from_iter(hashes.map(|(name, value)| program::hash([name, value]))).join(",")
}
