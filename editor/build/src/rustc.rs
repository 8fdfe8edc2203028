//! The compiler that cargo would run in a workspace.

use std::collections::BTreeMap;
use std::error::Error;
use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

use cargo_config2::ResolveOptions;

use crate::process::{self, Halt, Supervisor};
use crate::toolchain::command;
use crate::{Config, Failure};

pub(crate) struct Rustc<'a> {
    config: &'a Config,
    pub settings: cargo_config2::Config,
    /// Such as `rustc 1.95.0 (59807616e 2026-04-14)`.
    pub version: String,
    /// This machine's target triple.
    pub host: String,
}

impl<'a> Rustc<'a> {
    /// Reads cargo's settings, and checks that the compiler runs.
    pub fn find(config: &'a Config, supervisor: &mut dyn Supervisor) -> Result<Self, Halt> {
        let env: BTreeMap<OsString, OsString> =
            std::env::vars_os().chain(config.env.clone()).collect();
        let options = ResolveOptions::default().env(env);
        let settings = cargo_config2::Config::load_with_options(&config.workspace, options)
            .map_err(bad_settings)?;
        let rustc = Self {
            config,
            settings,
            version: String::new(),
            host: String::new(),
        };
        let about = rustc.ask(&["--version", "--verbose"], supervisor)?;
        let host = about.iter().find_map(|line| line.strip_prefix("host: "));
        let host = host.ok_or_else(|| Failure::new("`rustc -vV` names no host"))?;
        Ok(Self {
            version: about[0].clone(),
            host: host.into(),
            ..rustc
        })
    }

    pub fn command(&self) -> Command {
        let program = self.settings.build.rustc.as_deref();
        command(self.config, program.unwrap_or("rustc".as_ref()))
    }

    /// The user's flags for `target`.
    pub fn flags(&self, target: &str) -> Result<Vec<String>, Failure> {
        let flags = self.settings.rustflags(target).map_err(bad_settings)?;
        Ok(flags.unwrap_or_default().flags)
    }

    /// Fails unless the standard library for `target` is installed.
    pub fn require_target(
        &self,
        target: &str,
        supervisor: &mut dyn Supervisor,
    ) -> Result<(), Halt> {
        let libraries = self.ask(&["--print=target-libdir", "--target", target], supervisor)?;
        if Path::new(&libraries[0]).is_dir() {
            return Ok(());
        }
        let fix = format!("the {target} target is not installed. Run `rustup target add {target}`");
        Err(Failure::new(fix).into())
    }

    /// The lines that it prints, of which there is at least one.
    fn ask(&self, args: &[&str], supervisor: &mut dyn Supervisor) -> Result<Vec<String>, Halt> {
        let mut command = self.command();
        command.args(args);
        let output = process::output(command, supervisor)?;
        if !output.success || output.stdout.is_empty() {
            let said = output.stderr.join("\n");
            return Err(Failure::new(format!("rustc does not work here: {said}")).into());
        }
        Ok(output.stdout)
    }
}

pub(crate) fn bad_settings(error: cargo_config2::Error) -> Failure {
    let causes = std::iter::successors(Some(&error as &dyn Error), |&error| error.source());
    let causes: Vec<String> = causes.map(ToString::to_string).collect();
    Failure::new(causes.join(": "))
}
