//! Records what the files in a target folder were compiled from, and makes cargo compile again those
//! whose sources changed in a way that timestamps hide.
//!
//! Cargo rebuilds a package only if a source is newer than its output. It misses a file that is
//! put back with its old time, and it takes two projects with one layout for the same project.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use cargo_metadata::Artifact;
use serde::{Deserialize, Serialize};

use crate::inputs::{self, Digest, InputSnapshot};
use crate::lock::FolderLock;
use crate::plan::{BuildPlan, PathPackage};
use crate::process::{BuildError, Supervisor};
use crate::wrapper::Wrapper;
use crate::{BuildConfig, Failure};

const FILE: &str = "ledger.json";

#[derive(Default, Serialize, Deserialize)]
struct LedgerRecord {
    /// The project that built here last. `None` unless that build finished undisturbed.
    workspace: Option<PathBuf>,
    /// The identity of the compiler that it had.
    compiler: String,
    /// The folders of its own packages.
    packages: Vec<PathBuf>,
    /// The digest of each of its inputs.
    files: BTreeMap<PathBuf, String>,
    /// The digest of each SDK package, by name.
    sdk: BTreeMap<String, String>,
    /// For each package, by name: what was compiled before this time must not be used.
    stale_before: BTreeMap<String, SystemTime>,
}

/// The sole right to build in one target folder, and the record of what is in it.
pub(crate) struct Ledger {
    dir: PathBuf,
    record: LedgerRecord,
    _lock: FolderLock,
}

impl Ledger {
    /// Waits until no other build uses `dir`.
    pub fn open(dir: &Path, supervisor: &mut dyn Supervisor) -> Result<Self, BuildError> {
        let lock = FolderLock::acquire(dir, supervisor)?;
        // With no record, nothing in the folder is trusted.
        let bytes = fs::read(dir.join(FILE)).unwrap_or_default();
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

    /// Whether the last build here was by the plan's compiler.
    pub fn knows_compiler(&self, plan: &BuildPlan) -> bool {
        self.record.compiler == plan.toolchain.rustc.identity
    }

    /// Deletes the outputs that cargo might wrongly keep for `sources`, which must cover
    /// [`Self::inputs`]. With `distrust_own`, those are all of the user's packages.
    pub fn drop_stale_outputs(
        &mut self,
        config: &BuildConfig,
        plan: &BuildPlan,
        sources: &InputSnapshot,
        distrust_own: bool,
    ) -> Result<(), Failure> {
        let recorded_at = inputs::modified(&self.dir.join(FILE));
        let hidden_from_cargo = |(path, then): (&PathBuf, &String)| {
            let changed = *then != hex(sources.get(path).flatten());
            changed && (path.is_dir() || inputs::modified(path) <= recorded_at)
        };
        // Any package can include any file, so one doubtful file makes all stale. They keep
        // their incremental caches, which go by contents.
        let is_tainted = distrust_own
            || self.record.workspace.as_ref() != Some(&config.workspace)
            || self.record.files.iter().any(hidden_from_cargo);
        let mut stale: Vec<&PathPackage> = plan.own.iter().collect();
        stale.retain(|package| {
            is_tainted || package.uses_foreign_macro || !self.record.packages.contains(&package.dir)
        });
        for package in &plan.sdk {
            let now = hex(sources.get(&package.dir).flatten());
            if self.record.sdk.insert(package.name.clone(), now.clone()) != Some(now) {
                stale.push(package);
            }
        }
        let (wrapper, now) = (Wrapper::of(&self.dir), inputs::file_system_time(&self.dir)?);
        for package in stale {
            self.record.stale_before.insert(package.name.clone(), now);
            for command in wrapper.commands(&package.name) {
                // A folder that was moved or copied holds commands for the old place.
                let outputs = command.outputs().filter(|it| it.starts_with(&self.dir));
                for file in outputs {
                    fs::remove_file(&file).map_err(Failure::io("remove", &file))?;
                }
            }
        }
        Ok(())
    }

    /// Notes that cargo is about to run, so that nothing is trusted if it never finishes.
    pub fn begin(&mut self, plan: &BuildPlan) -> Result<(), Failure> {
        self.record.workspace = None;
        self.record.compiler = plan.toolchain.rustc.identity.clone();
        self.record.packages = plan.own_dirs().collect();
        self.save()
    }

    /// The packages for which cargo kept a stale output all the same, as no command for it was known.
    pub fn wrongly_kept<'a>(
        &self,
        plan: &'a BuildPlan,
        artifacts: &[Artifact],
    ) -> BTreeSet<&'a str> {
        let stale = |artifact: &Artifact| {
            let name = plan.path_package_of(artifact)?.name.as_str();
            let files = artifact.filenames.iter();
            let compiled_at = files.filter_map(|it| inputs::modified(it.as_ref())).max()?;
            (artifact.fresh && compiled_at < *self.record.stale_before.get(name)?).then_some(name)
        };
        artifacts.iter().filter_map(stale).collect()
    }

    /// Notes that everything was compiled from `sources`.
    pub fn commit(
        &mut self,
        config: &BuildConfig,
        sources: &InputSnapshot,
        read: &BTreeSet<PathBuf>,
    ) -> Result<(), Failure> {
        // A file that this build did not read may be part of one with other features.
        let is_kept = |path: &&Path| read.contains(*path) || path.is_file();
        let entry = |path: &Path| (path.into(), hex(sources.get(path).flatten()));
        self.record.files = sources.paths().filter(is_kept).map(entry).collect();
        self.record.workspace = Some(config.workspace.clone());
        self.save()
    }

    fn save(&self) -> Result<(), Failure> {
        let path = self.dir.join(FILE);
        let write = || fs::write(&path, serde_json::to_vec(&self.record)?);
        write().map_err(Failure::io("write", &path))
    }
}

fn hex(digest: Digest) -> String {
    digest.map_or_else(String::new, |digest| digest.to_string())
}
