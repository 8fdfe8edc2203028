//! Questions for cargo and the compiler that need no build.

use std::fs;
use std::path::{Path, PathBuf};

use cargo_metadata::Metadata;
use cargo_metadata::semver::Version;

use crate::process::{self, BuildError, Unsupervised};
use crate::rustc::Rustc;
use crate::toolchain::command;
use crate::{BuildConfig, Failure};

/// Cargo and the compiler, as they are set up in one folder. Failures name their fix.
pub struct Tools(BuildConfig);

/// A Cargo workspace.
pub struct CargoWorkspace {
    /// The folder of its root manifest.
    pub root: PathBuf,
    /// Its members' names.
    pub packages: Vec<String>,
}

impl Tools {
    /// The tools for the folder `dir`.
    pub fn of(dir: &Path) -> Self {
        Self(BuildConfig::new(dir, "", dir))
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
        let rustc = self.rustc()?;
        let found = rustc.require_target(&self.0, target, &mut Unsupervised);
        found.map_err(BuildError::into_failure)
    }

    /// Links an empty program in the folder `scratch`, with the user's linker and flags.
    pub fn try_linker(&self, scratch: &Path) -> Result<(), Failure> {
        let (rustc, source) = (self.rustc()?, scratch.join("empty.rs"));
        fs::write(&source, "fn main() {}").map_err(Failure::io("write", &source))?;
        let (program, flags) = (scratch.join("empty"), rustc.flags(&rustc.host)?);
        (rustc.link_program(&self.0, &source, &program, &flags, &mut Unsupervised))
            .map_err(BuildError::into_failure)
    }

    /// The workspace that the folder's manifest belongs to. This writes and downloads nothing.
    pub fn workspace(&self) -> Result<CargoWorkspace, Failure> {
        let json = self.cargo(&["metadata", "--no-deps", "--offline", "--format-version=1"])?;
        let metadata: Metadata = serde_json::from_str(&json)
            .map_err(|error| Failure::new(format!("cannot read `cargo metadata`: {error}")))?;
        Ok(CargoWorkspace {
            packages: (metadata.packages.iter().map(|it| it.name.to_string())).collect(),
            root: metadata.workspace_root.into(),
        })
    }

    /// Brings the lock file in line with the manifests, if that needs no network.
    pub fn settle_lock_file(&self) -> Result<(), Failure> {
        self.cargo(&["update", "--workspace", "--offline"])
            .map(drop)
    }

    fn rustc(&self) -> Result<Rustc, Failure> {
        Rustc::find(&self.0, &mut Unsupervised).map_err(BuildError::into_failure)
    }

    fn cargo(&self, args: &[&str]) -> Result<String, Failure> {
        let mut cargo = command(&self.0, "cargo");
        cargo.arg("--color=never").args(args);
        let output = process::output(cargo, &mut Unsupervised).map_err(BuildError::into_failure)?;
        Ok(output.of_cargo(&self.0)?.join("\n"))
    }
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
