//! Questions for cargo and the compiler that need no build.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use cargo_metadata::Metadata;
use cargo_metadata::semver::Version;

use crate::process::{self, Halt, Output, Supervisor};
use crate::rustc::{Rustc, bad_settings};
use crate::toolchain::command;
use crate::{Config, Failure, diagnostics};

/// Cargo and the compiler, as they are set up in one folder. Failures name their fix.
pub struct Tools(Config);

/// A Cargo workspace.
pub struct Workspace {
    /// The folder of its root manifest.
    pub root: PathBuf,
    /// Its members' names.
    pub packages: Vec<String>,
}

struct Quiet;

impl Supervisor for Quiet {}

impl Tools {
    /// The tools for the folder `dir`.
    pub fn of(dir: &Path) -> Self {
        Self(Config::new(dir, "", dir))
    }

    /// The line that cargo gives as its version.
    pub fn cargo_version(&self) -> Result<String, Failure> {
        self.cargo(&["--version"])
    }

    /// The line that the compiler gives as its version. It must be at least `oldest`, such as `1.95`.
    pub fn rustc_version(&self, oldest: &str) -> Result<String, Failure> {
        let line = self.rustc()?.version;
        if is_at_least(&line, oldest) {
            return Ok(line);
        }
        Err(Failure::new(format!(
            "this is {line}, and {oldest} or later is needed. Run `rustup update`"
        )))
    }

    /// Fails unless the compiler can build for the target triple.
    pub fn require_target(&self, target: &str) -> Result<(), Failure> {
        let found = self.rustc()?.require_target(target, &mut Quiet);
        found.map_err(Halt::into_failure)
    }

    /// Links an empty program in the folder `scratch`, with the user's linker and flags.
    pub fn try_linker(&self, scratch: &Path) -> Result<(), Failure> {
        let (rustc, source) = (self.rustc()?, scratch.join("empty.rs"));
        fs::write(&source, "fn main() {}").map_err(Failure::io("write", &source))?;
        let mut link = rustc.command();
        link.arg(source).arg("--out-dir").arg(scratch);
        if let Some(linker) = rustc.settings.linker(&*rustc.host).map_err(bad_settings)? {
            link.arg(format!("-Clinker={}", linker.display()));
        }
        link.args(rustc.flags(&rustc.host)?);
        let output = output(link)?;
        if output.success {
            return Ok(());
        }
        let said = output.stderr.iter().find(|line| line.starts_with("error"));
        let said = said.map_or("rustc failed", |line| line.trim_start_matches("error: "));
        let install = match std::env::consts::OS {
            "macos" => "Run `xcode-select --install`",
            "windows" => "Install the Visual Studio C++ Build Tools",
            _ => "Install a C toolchain (on Debian: `sudo apt install build-essential`)",
        };
        Err(Failure::new(format!(
            "{said}. {install}, and check any linker that RUSTFLAGS or Cargo's settings name"
        )))
    }

    /// The workspace that the folder's manifest belongs to. This writes and downloads nothing.
    pub fn workspace(&self) -> Result<Workspace, Failure> {
        let json = self.cargo(&["metadata", "--no-deps", "--offline", "--format-version=1"])?;
        let metadata: Metadata = serde_json::from_str(&json)
            .map_err(|error| Failure::new(format!("cannot read `cargo metadata`: {error}")))?;
        Ok(Workspace {
            packages: (metadata.packages.iter().map(|it| it.name.to_string())).collect(),
            root: metadata.workspace_root.into(),
        })
    }

    /// Brings the lock file in line with the manifests, if that needs no network.
    pub fn settle_lock_file(&self) -> Result<(), Failure> {
        self.cargo(&["update", "--workspace", "--offline"])
            .map(drop)
    }

    fn rustc(&self) -> Result<Rustc<'_>, Failure> {
        Rustc::find(&self.0, &mut Quiet).map_err(Halt::into_failure)
    }

    fn cargo(&self, args: &[&str]) -> Result<String, Failure> {
        let mut cargo = command(&self.0, "cargo");
        cargo.arg("--color=never").args(args);
        let output = output(cargo)?;
        if output.success {
            return Ok(output.stdout.join("\n"));
        }
        Err(diagnostics::cargo_failure(
            &output.stderr,
            &self.0.workspace,
        ))
    }
}

fn output(command: Command) -> Result<Output, Failure> {
    process::output(command, &mut Quiet).map_err(Halt::into_failure)
}

/// As in cargo, a nightly counts as the release that it leads to.
fn is_at_least(version_line: &str, oldest: &str) -> bool {
    let found = version_line.split(' ').nth(1).map(Version::parse);
    let oldest = oldest.split('.').map(|part| part.parse().unwrap_or(0));
    matches!(found, Some(Ok(it)) if [it.major, it.minor, it.patch].into_iter().ge(oldest))
}

#[cfg(test)]
mod tests {
    use super::is_at_least;

    #[test]
    fn versions_compare_as_numbers() {
        for line in [
            "rustc 1.95.0 (a b)",
            "rustc 1.100.1",
            "rustc 1.95.0-nightly",
        ] {
            assert!(is_at_least(line, "1.95"), "{line}");
        }
        for line in ["rustc 1.94.1 (a b)", "rustc 1.9.0", "rustc"] {
            assert!(!is_at_least(line, "1.95"), "{line}");
        }
    }
}
