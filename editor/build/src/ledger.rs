//! Records what the files in a target folder were compiled from, and makes cargo forget those
//! whose sources changed in a way that timestamps hide.
//!
//! Cargo rebuilds a package only if a source is newer than its output. It misses a file that is
//! put back with its old time, and it takes two projects with one layout for the same project.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::inputs::{self, Digest, Snapshot};
use crate::lock::Lock;
use crate::plan::{Package, Plan};
use crate::process::{self, Halt, Supervisor};
use crate::{Config, Failure, diagnostics};

#[derive(Default, Serialize, Deserialize)]
struct Record {
    /// The project that built here last. `None` unless that build finished undisturbed.
    workspace: Option<PathBuf>,
    /// The folders of its own packages.
    packages: Vec<PathBuf>,
    /// The digest of each of its inputs.
    files: BTreeMap<PathBuf, String>,
    /// The digest of each SDK package, by name.
    sdk: BTreeMap<String, String>,
}

/// The sole right to build in one target folder, and the record of what is in it.
pub(crate) struct Ledger {
    dir: PathBuf,
    record: Record,
    _lock: Lock,
}

impl Ledger {
    /// Waits until no other build uses `dir`.
    pub fn open(dir: &Path, supervisor: &mut dyn Supervisor) -> Result<Self, Halt> {
        let lock = Lock::acquire(dir, supervisor)?;
        // With no record, nothing in the folder is trusted.
        let bytes = fs::read(dir.join("ledger.json")).unwrap_or_default();
        Ok(Self {
            dir: dir.into(),
            record: serde_json::from_slice(&bytes).unwrap_or_default(),
            _lock: lock,
        })
    }

    /// The inputs of the last build, if it was of this workspace.
    pub fn inputs(&self, workspace: &Path) -> impl Iterator<Item = &PathBuf> {
        let ours = self.record.workspace.as_deref() == Some(workspace);
        self.record.files.keys().filter(move |_| ours)
    }

    /// Sees to it that cargo compiles `sources`, which must cover [`Self::inputs`].
    pub fn begin(
        &mut self,
        config: &Config,
        plan: &Plan,
        sources: &Snapshot,
        supervisor: &mut dyn Supervisor,
    ) -> Result<(), Halt> {
        let recorded_at = inputs::modified(&self.dir.join("ledger.json"));
        let hidden_from_cargo = |(path, then): (&PathBuf, &String)| {
            let changed = *then != hex(sources.get(path).flatten());
            changed && (path.is_dir() || inputs::modified(path) <= recorded_at)
        };
        let trusted = self.record.workspace.as_ref() == Some(&config.workspace)
            && !self.record.files.iter().any(hidden_from_cargo);
        // Any package can include any file, so one doubtful file taints them all. They keep
        // their incremental caches, which go by contents.
        let mut stale: Vec<&Package> = plan.own.iter().collect();
        stale.retain(|package| !trusted || !self.record.packages.contains(&package.dir));
        for package in &plan.sdk {
            let now = hex(sources.get(&package.dir).flatten());
            if self.record.sdk.insert(package.name.clone(), now.clone()) != Some(now) {
                stale.push(package);
            }
        }
        for package in stale {
            self.forget(config, plan, package, supervisor)?;
        }
        self.record.workspace = None;
        self.record.packages = plan.own_dirs().collect();
        Ok(self.save()?)
    }

    /// Notes that everything was compiled from `sources`.
    pub fn commit(
        &mut self,
        config: &Config,
        sources: &Snapshot,
        read: &BTreeSet<PathBuf>,
    ) -> Result<(), Failure> {
        // A file that this build did not read may be part of one with other features.
        let kept = sources
            .paths()
            .filter(|path| read.contains(*path) || path.is_file());
        let entry = |path: &Path| (path.into(), hex(sources.get(path).flatten()));
        self.record.files = kept.map(entry).collect();
        self.record.workspace = Some(config.workspace.clone());
        self.save()
    }

    fn save(&self) -> Result<(), Failure> {
        let path = self.dir.join("ledger.json");
        serde_json::to_vec(&self.record)
            .map_err(std::io::Error::from)
            .and_then(|bytes| fs::write(&path, bytes))
            .map_err(Failure::io("write", &path))
    }

    /// Makes cargo compile `package` again.
    fn forget(
        &self,
        config: &Config,
        plan: &Plan,
        package: &Package,
        supervisor: &mut dyn Supervisor,
    ) -> Result<(), Halt> {
        let profile_dirs = [self.dir.clone(), self.dir.join(&plan.toolchain.target)]
            .map(|platform| platform.join("release"));
        for dir in profile_dirs.iter().filter(|dir| dir.exists()) {
            let Ok(fingerprints) = fs::read_dir(dir.join(".fingerprint")) else {
                // Cargo's layout is not a stable interface. This way is, but it is slower and
                // drops the incremental cache.
                let mut clean = plan.toolchain.cargo(config, "clean", &package.name);
                use_target_dir(clean.arg("--release"), &self.dir);
                let output = process::output(clean, supervisor)?;
                if output.success {
                    return Ok(());
                }
                return Err(diagnostics::cargo_failure(&output.stderr, &config.workspace).into());
            };
            for entry in fingerprints.filter_map(Result::ok) {
                let name = entry.file_name();
                let owner = name.to_str().and_then(|name| name.rsplit_once('-'));
                if owner.is_some_and(|(owner, _hash)| owner == package.name) {
                    let path = entry.path();
                    fs::remove_dir_all(&path).map_err(Failure::io("remove", &path))?;
                }
            }
        }
        Ok(())
    }
}

/// Keeps all of cargo's files in `dir`, whatever the user's settings say.
pub(crate) fn use_target_dir(cargo: &mut std::process::Command, dir: &Path) {
    cargo.arg("--target-dir").arg(dir);
    cargo.env("CARGO_BUILD_BUILD_DIR", dir);
}

fn hex(digest: Digest) -> String {
    digest.map_or_else(String::new, |digest| digest.to_string())
}
