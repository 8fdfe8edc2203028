//! Starts a new target folder with the kit as it was compiled for another project.
//!
//! Cargo checks all that is planted as it would its own work, and compiles again what does not fit.
//! So nothing here can fail a build: an error costs only time.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use walkdir::WalkDir;

use crate::inputs::{self, Snapshot};
use crate::lock::Lock;
use crate::plan::Plan;
use crate::process::Supervisor;

/// One is about 50 MB. Each serves one compiler, one version of the SDK and one set of flags.
const KEPT: usize = 3;

/// The place in the cache for one way of compiling the kit.
pub(crate) struct Seed<'a> {
    cache: &'a Path,
    dir: PathBuf,
    plan: &'a Plan,
    target_dir: &'a Path,
}

impl<'a> Seed<'a> {
    /// `None` unless nothing has been built in `target_dir`, which the caller must have locked.
    pub fn for_empty(
        target_dir: &'a Path,
        cache: &'a Path,
        plan: &'a Plan,
        sources: &Snapshot,
    ) -> Option<Self> {
        if platforms(plan)
            .iter()
            .any(|it| target_dir.join(it).exists())
        {
            return None;
        }
        let toolchain = &plan.toolchain;
        let mut key = format!("{} {:?}", toolchain.rustc_version, toolchain.rustflags);
        // Cargo goes by timestamps for these.
        for package in &plan.sdk {
            key += &sources.get(&package.dir)??.to_hex();
        }
        Some(Self {
            cache,
            dir: cache.join(&blake3::hash(key.as_bytes()).to_hex()[..32]),
            plan,
            target_dir,
        })
    }

    /// Copies it into the target folder, if the cache has it.
    pub fn plant(&self, supervisor: &mut dyn Supervisor) {
        self.with_cache(supervisor, || {
            let new = fresh(self.target_dir.join("seed"))?;
            // With one time, no output is older than its inputs.
            copy(&self.dir, &new, SystemTime::now())?;
            for platform in platforms(self.plan) {
                fs::rename(new.join(platform), self.target_dir.join(platform))?;
            }
            fs::remove_dir(new)
        });
    }

    /// Keeps the kit and its dependencies from a finished build, for the next project.
    pub fn harvest(&self, supervisor: &mut dyn Supervisor) {
        self.with_cache(supervisor, || {
            let new = fresh(self.cache.join("new"))?;
            let [_, target] = platforms(self.plan);
            for profile in [Path::new("release"), &Path::new(target).join("release")] {
                self.copy_kit(&self.target_dir.join(profile), &new.join(profile))?;
            }
            let mut others = entries(self.cache)?;
            others.retain(|dir| dir.is_dir() && *dir != new);
            others.sort_by_key(|dir| (*dir != self.dir, inputs::modified(dir)));
            let spare = (others.len() + 1).saturating_sub(KEPT);
            for old in &others[..spare.max(usize::from(self.dir.exists()))] {
                // Half a seed must never have a seed's name.
                let doomed = fresh(self.cache.join("old"))?;
                fs::rename(old, doomed.join("seed")).and_then(|()| fs::remove_dir_all(doomed))?;
            }
            fs::rename(new, &self.dir)
        });
    }

    /// Cargo ends the names of all that it makes for a unit with the same hash.
    fn copy_kit(&self, from: &Path, to: &Path) -> io::Result<()> {
        let split = |path: &Path| {
            let (name, hash) = path.file_stem()?.to_str()?.rsplit_once('-')?;
            Some((name.to_owned(), hash.to_owned()))
        };
        let units = entries(&from.join(".fingerprint"))?;
        let hashes: BTreeSet<String> = (units.iter().filter_map(|unit| split(unit)))
            .filter_map(|(package, hash)| self.plan.under_kit.contains(&package).then_some(hash))
            .collect();
        for kind in [".fingerprint", "build", "deps"] {
            fs::create_dir_all(to.join(kind))?;
            for path in entries(&from.join(kind))? {
                if let (Some((_, hash)), Some(name)) = (split(&path), path.file_name())
                    && hashes.contains(&hash)
                {
                    copy(&path, &to.join(kind).join(name), SystemTime::now())?;
                }
            }
        }
        Ok(())
    }

    fn with_cache(&self, supervisor: &mut dyn Supervisor, work: impl FnOnce() -> io::Result<()>) {
        if let Ok(_lock) = Lock::acquire(self.cache, supervisor)
            && let Err(error) = work()
        {
            tracing::debug!(
                "the kit was not shared through {}: {error}",
                self.dir.display()
            );
        }
    }
}

/// A target folder's parts: for the host, which runs macros, and for the target.
fn platforms(plan: &Plan) -> [&str; 2] {
    ["release", &plan.toolchain.target]
}

fn entries(dir: &Path) -> io::Result<Vec<PathBuf>> {
    fs::read_dir(dir)?.map(|entry| Ok(entry?.path())).collect()
}

fn fresh(dir: PathBuf) -> io::Result<PathBuf> {
    if dir.exists() {
        fs::remove_dir_all(&dir)?;
    }
    fs::create_dir(&dir).map(|()| dir)
}

/// Copies a file or a folder, with `time` as every file's.
fn copy(from: &Path, to: &Path, time: SystemTime) -> io::Result<()> {
    for entry in WalkDir::new(from) {
        let entry = entry?;
        let inside = entry.path().strip_prefix(from).map_err(io::Error::other)?;
        let copy: PathBuf = to.components().chain(inside.components()).collect();
        if entry.file_type().is_dir() {
            fs::create_dir_all(copy)?;
        } else {
            fs::copy(entry.path(), &copy)?;
            File::options().write(true).open(copy)?.set_modified(time)?;
        }
    }
    Ok(())
}
