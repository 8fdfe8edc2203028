//! Starts a target folder with the kit as it was compiled for another project.
//!
//! Cargo checks all that is copied in as it would its own work, and compiles again what does not fit.
//! So nothing here can fail a build: an error costs only time.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use walkdir::WalkDir;

use crate::inputs::{self, InputSnapshot};
use crate::lock::FolderLock;
use crate::plan::BuildPlan;
use crate::process::Supervisor;
use crate::{BuildShortcutReason, wrapper};

/// One is about 60 MB. Each serves one compiler, one version of the SDK and one set of flags.
const KEPT: usize = 3;
/// Lists an entry's files with their hashes. Cargo would not notice that one is damaged.
const INDEX: &str = "index.json";

/// The place in the cache for one way of compiling the kit.
pub(crate) struct KitCache<'a> {
    cache: &'a Path,
    entry: PathBuf,
    /// The caller has locked it.
    target_dir: &'a Path,
}

impl<'a> KitCache<'a> {
    pub fn new(
        cache: &'a Path,
        target_dir: &'a Path,
        plan: &BuildPlan,
        sources: &InputSnapshot,
    ) -> Self {
        let toolchain = &plan.toolchain;
        let mut key = format!("{} {:?}", toolchain.rustc.identity, toolchain.rustflags);
        // Cargo goes by timestamps for these.
        for package in &plan.sdk {
            key += &format!("{:?}", sources.get(&package.dir));
        }
        Self {
            cache,
            entry: cache.join(&blake3::hash(key.as_bytes()).to_hex()[..32]),
            target_dir,
        }
    }

    /// Copies the kit into the target folder, or else leaves none of it there.
    pub fn fetch(&self, supervisor: &mut dyn Supervisor) -> Result<(), BuildShortcutReason> {
        let _lock = self.lock(supervisor)?;
        let index =
            fs::read(self.entry.join(INDEX)).map_err(|_| BuildShortcutReason::KitNotCached)?;
        let index: BTreeMap<PathBuf, String> = serde_json::from_slice(&index).map_err(unusable)?;
        // With one time, no output is older than its inputs.
        let now = SystemTime::now();
        let fetch = |(name, hash): (&PathBuf, &String)| {
            let (from, to) = (self.entry.join(name), self.target_dir.join(name));
            if copy(&from, &to)? != *hash {
                return Err(io::Error::other(format!("{} is damaged", from.display())));
            }
            File::options().write(true).open(to)?.set_modified(now)
        };
        index.iter().try_for_each(fetch).map_err(|error| {
            for name in index.keys() {
                // Those after the one that failed may not exist.
                let _ = fs::remove_file(self.target_dir.join(name));
            }
            unusable(error)
        })
    }

    /// Keeps the kit for the next project. `outputs` are what cargo says that it made for the kit and
    /// its dependencies.
    pub fn store(
        &self,
        outputs: &[PathBuf],
        supervisor: &mut dyn Supervisor,
    ) -> Result<(), BuildShortcutReason> {
        let _lock = self.lock(supervisor)?;
        let store = || {
            let new = empty_folder(self.cache.join("new"))?;
            let mut index = BTreeMap::new();
            for name in self.files_beside(outputs)? {
                let hash = copy(&self.target_dir.join(&name), &new.join(&name))?;
                index.insert(name, hash);
            }
            fs::write(new.join(INDEX), serde_json::to_vec(&index)?)?;
            self.make_room(&new)?;
            fs::rename(new, &self.entry)
        };
        store().map_err(unusable)
    }

    /// `outputs`, cargo's records of them, and the wrapper, relative to the target folder. Wherever
    /// cargo puts the files of a unit of work, their paths hold that unit's hash.
    fn files_beside(&self, outputs: &[PathBuf]) -> io::Result<Vec<PathBuf>> {
        let inside = |path: &Path| Some(path.strip_prefix(self.target_dir).ok()?.to_owned());
        let outputs = outputs.iter().filter_map(|output| inside(output));
        let units: BTreeSet<String> = outputs.flat_map(|it| hashes_in(&it)).collect();
        let mut files = vec![PathBuf::from(&*wrapper::FILE_NAME)];
        for entry in WalkDir::new(self.target_dir) {
            let entry = entry?;
            let is_kits = |name: &PathBuf| hashes_in(name).iter().any(|it| units.contains(it));
            files.extend(inside(entry.path()).filter(|it| entry.path().is_file() && is_kits(it)));
        }
        Ok(files)
    }

    /// Removes this entry, and the oldest beyond [`KEPT`].
    fn make_room(&self, new: &Path) -> io::Result<()> {
        let entries = fs::read_dir(self.cache)?.map(|entry| Ok(entry?.path()));
        let mut others = entries.collect::<io::Result<Vec<_>>>()?;
        others.retain(|dir| dir.is_dir() && dir != new);
        others.sort_by_key(|dir| (*dir != self.entry, inputs::modified(dir)));
        let spare = (others.len() + 1).saturating_sub(KEPT);
        let old = &others[..spare.max(usize::from(self.entry.exists()))];
        old.iter().try_for_each(fs::remove_dir_all)
    }

    fn lock(&self, supervisor: &mut dyn Supervisor) -> Result<FolderLock, BuildShortcutReason> {
        FolderLock::acquire(self.cache, supervisor).map_err(|error| unusable(error.into_failure()))
    }
}

fn unusable(error: impl ToString) -> BuildShortcutReason {
    BuildShortcutReason::CacheUnusable(error.to_string())
}

/// The words of sixteen hexadecimal digits in a path.
fn hashes_in(path: &Path) -> Vec<String> {
    let path = path.to_string_lossy();
    let words = path.split(|letter: char| !letter.is_ascii_alphanumeric());
    let is_hash = |word: &&str| word.len() == 16 && word.bytes().all(|it| it.is_ascii_hexdigit());
    words.filter(is_hash).map(String::from).collect()
}

fn empty_folder(dir: PathBuf) -> io::Result<PathBuf> {
    if dir.exists() {
        fs::remove_dir_all(&dir)?;
    }
    fs::create_dir(&dir).map(|()| dir)
}

/// Copies a file, and returns the hash of the copy.
fn copy(from: &Path, to: &Path) -> io::Result<String> {
    to.parent().map_or(Ok(()), fs::create_dir_all)?;
    // Writing over it would change the files that are linked to it.
    if to.exists() {
        fs::remove_file(to)?;
    }
    fs::copy(from, to)?;
    Ok(blake3::hash(&fs::read(to)?).to_string())
}
