//! The compiler that cargo would run in a workspace.

use std::error::Error;
use std::path::Path;
use std::process::Command;

use cargo_config2::ResolveOptions;

use crate::process::{self, BuildError, Supervisor};
use crate::toolchain::command;
use crate::{BuildConfig, Failure, diagnostics};

pub(crate) struct Rustc {
    pub settings: cargo_config2::Config,
    /// Such as `rustc 1.95.0 (59807616e 2026-04-14)`.
    pub version: String,
    /// A hash of its exact version, with its commit, host and LLVM. All that is kept between builds
    /// is kept with this.
    pub identity: String,
    /// This machine's target triple.
    pub host: String,
}

impl Rustc {
    /// Reads cargo's settings, and checks that the compiler runs.
    pub fn find(config: &BuildConfig, supervisor: &mut dyn Supervisor) -> Result<Self, BuildError> {
        let options = ResolveOptions::default().env(config.environment());
        let settings = cargo_config2::Config::load_with_options(&config.workspace, options)
            .map_err(bad_settings)?;
        let about = ask(config, &settings, &["--version", "--verbose"], supervisor)?;
        let host = about.iter().find_map(|line| line.strip_prefix("host: "));
        let host = host.ok_or_else(|| Failure::new("`rustc -vV` names no host"))?;
        Ok(Self {
            settings,
            version: about[0].clone(),
            identity: blake3::hash(about.join("\n").as_bytes()).to_string(),
            host: host.into(),
        })
    }

    /// The user's flags for `target`.
    pub fn flags(&self, target: &str) -> Result<Vec<String>, Failure> {
        let flags = self.settings.rustflags(target).map_err(bad_settings)?;
        Ok(flags.unwrap_or_default().flags)
    }

    /// Fails unless the standard library for `target` is installed.
    pub fn require_target(
        &self,
        config: &BuildConfig,
        target: &str,
        supervisor: &mut dyn Supervisor,
    ) -> Result<(), BuildError> {
        let question = ["--print=target-libdir", "--target", target];
        if Path::new(&ask(config, &self.settings, &question, supervisor)?[0]).is_dir() {
            return Ok(());
        }
        let fix = format!("the {target} target is not installed. Run `rustup target add {target}`");
        Err(Failure::new(fix).into())
    }

    /// Builds a program of one file for this machine, with the user's linker.
    pub fn link_program(
        &self,
        config: &BuildConfig,
        source: &Path,
        program: &Path,
        flags: &[String],
        supervisor: &mut dyn Supervisor,
    ) -> Result<(), BuildError> {
        let mut link = compiler(config, &self.settings);
        link.arg("--edition=2024").arg(source);
        link.arg("-o").arg(program);
        if let Some(linker) = self.settings.linker(&*self.host).map_err(bad_settings)? {
            link.arg(format!("-Clinker={}", linker.display()));
        }
        link.args(flags);
        let output = process::output(link, supervisor)?;
        if output.success {
            return Ok(());
        }
        let said = output.stderr.iter().find(|line| line.starts_with("error"));
        let said = said.map_or("rustc failed", |line| line.trim_start_matches("error: "));
        Err(diagnostics::linker_failure(said).into())
    }
}

/// Whether the workspace's compiler is still the one with this `identity`. A rustup update, a new
/// default and an override all change it, and no file of the project shows that.
pub(crate) fn is_still(identity: &str, config: &BuildConfig) -> bool {
    Rustc::find(config, &mut process::Unsupervised).is_ok_and(|now| now.identity == identity)
}

fn compiler(config: &BuildConfig, settings: &cargo_config2::Config) -> Command {
    let program = settings.build.rustc.as_deref();
    command(config, program.unwrap_or("rustc".as_ref()))
}

/// The lines that the compiler prints, of which there is at least one.
fn ask(
    config: &BuildConfig,
    settings: &cargo_config2::Config,
    args: &[&str],
    supervisor: &mut dyn Supervisor,
) -> Result<Vec<String>, BuildError> {
    let mut command = compiler(config, settings);
    command.args(args);
    let output = process::output(command, supervisor)?;
    if !output.success || output.stdout.is_empty() {
        let said = output.stderr.join("\n");
        return Err(Failure::new(format!("rustc does not work here: {said}")).into());
    }
    Ok(output.stdout)
}

fn bad_settings(error: cargo_config2::Error) -> Failure {
    let causes = std::iter::successors(Some(&error as &dyn Error), |&error| error.source());
    let causes: Vec<String> = causes.map(ToString::to_string).collect();
    Failure::new(causes.join(": "))
}
