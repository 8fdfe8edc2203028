//! The files that a build reads, by their contents.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use walkdir::{DirEntry, WalkDir};

use crate::{Failure, InputHash};

/// A hash of a file, or of all the files in a folder. `None` if it is missing or unreadable.
pub(crate) type Digest = Option<blake3::Hash>;

/// The contents of some files and folders at one moment.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct InputSnapshot(BTreeMap<PathBuf, Digest>);

impl InputSnapshot {
    pub fn take<P: AsRef<Path>>(paths: impl IntoIterator<Item = P>) -> Self {
        Self::default().with(paths)
    }

    /// Adds those of `paths` that are not in yet.
    pub fn with<P: AsRef<Path>>(mut self, paths: impl IntoIterator<Item = P>) -> Self {
        for path in paths {
            let entry = self.0.entry(path.as_ref().into());
            entry.or_insert_with_key(|path| digest(path));
        }
        self
    }

    pub fn filter(&self, keep: impl Fn(&Path) -> bool) -> Self {
        let kept = self.0.iter().filter(|(path, _)| keep(path));
        Self(kept.map(|(path, digest)| (path.clone(), *digest)).collect())
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.0.keys().map(PathBuf::as_path)
    }

    pub fn get(&self, path: &Path) -> Option<Digest> {
        self.0.get(path).copied()
    }

    /// Whether the disk still holds these contents.
    pub fn is_current(&self) -> bool {
        self.first_change().is_none()
    }

    /// A path whose contents are no longer these.
    pub fn first_change(&self) -> Option<&Path> {
        let changed = self.0.iter().find(|(path, then)| digest(path) != **then);
        changed.map(|(path, _)| path.as_path())
    }

    /// Names count relative to `workspace`, so that moving a project changes nothing.
    pub fn hash(&self, workspace: &Path) -> InputHash {
        let mut hasher = blake3::Hasher::new();
        for (path, digest) in &self.0 {
            feed(&mut hasher, path, workspace, *digest);
        }
        InputHash(hasher.finalize())
    }
}

pub(crate) fn digest(path: &Path) -> Digest {
    let metadata = fs::metadata(path).ok()?;
    if metadata.is_file() {
        return file_digest(path, &metadata);
    }
    let mut hasher = blake3::Hasher::new();
    for file in walk(path).filter(|entry| entry.file_type().is_file()) {
        feed(&mut hasher, file.path(), path, digest(file.path()));
    }
    Some(hasher.finalize())
}

/// A build checks each input several times, so a file that has long been as it is is read once.
#[cfg(unix)]
fn file_digest(path: &Path, metadata: &fs::Metadata) -> Digest {
    use std::os::unix::fs::MetadataExt;
    use std::sync::{Mutex, PoisonError};

    type KnownDigest = BTreeMap<std::ffi::OsString, ((u64, u64, i64, i64), blake3::Hash)>;
    static KNOWN: Mutex<KnownDigest> = Mutex::new(KnownDigest::new());
    let known = || KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    // No program can set the time of the last change back.
    let (seconds, nanoseconds) = (metadata.ctime(), metadata.ctime_nsec());
    let stamp = (metadata.ino(), metadata.len(), seconds, nanoseconds);
    if let Some(&(_, digest)) = known().get(path.as_os_str()).filter(|it| it.0 == stamp) {
        return Some(digest);
    }
    // Within a coarse clock's tick, a file could change again and keep its stamp.
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    let digest = blake3::hash(&fs::read(path).ok()?);
    if now.as_secs() as i64 - seconds > 3 {
        known().insert(path.into(), (stamp, digest));
    }
    Some(digest)
}

#[cfg(not(unix))]
fn file_digest(path: &Path, _: &fs::Metadata) -> Digest {
    Some(blake3::hash(&fs::read(path).ok()?))
}

fn feed(hasher: &mut blake3::Hasher, path: &Path, base: &Path, digest: Digest) {
    if let Some(digest) = digest {
        let name = path.strip_prefix(base).unwrap_or(path);
        hasher.update(name.as_os_str().as_encoded_bytes());
        hasher.update(&[0]).update(digest.as_bytes());
    }
}

/// A folder and its contents, without hidden entries, target folders and other packages.
pub(crate) fn walk(folder: &Path) -> impl Iterator<Item = DirEntry> + use<> {
    let is_source = |entry: &DirEntry| {
        let name = entry.file_name();
        let holds = |file| entry.file_type().is_dir() && entry.path().join(file).exists();
        let foreign = name.as_encoded_bytes().starts_with(b".")
            || (entry.depth() == 1 && name == "target")
            || holds("CACHEDIR.TAG")
            || holds("Cargo.toml");
        entry.depth() == 0 || !foreign
    };
    let entries = WalkDir::new(folder).follow_links(true).sort_by_file_name();
    let sources = entries.into_iter().filter_entry(is_source);
    sources.filter_map(Result::ok)
}

pub(crate) fn modified(path: &Path) -> Option<SystemTime> {
    fs::metadata(path).and_then(|file| file.modified()).ok()
}

/// The time that a file in `dir` would get now. That clock is coarser than the system's.
pub(crate) fn file_system_time(dir: &Path) -> Result<SystemTime, Failure> {
    let clock = dir.join("clock");
    let written = fs::write(&clock, "tick").and_then(|()| fs::metadata(&clock)?.modified());
    written.map_err(Failure::io("write", &clock))
}

/// The files that a Makefile-style `.d` file lists for its first output.
pub(crate) fn read_dep_info(path: &Path, workspace: &Path) -> Result<Vec<PathBuf>, Failure> {
    let text = fs::read_to_string(path).map_err(Failure::io("read", path))?;
    Ok(parse_dep_info(&text, workspace))
}

fn parse_dep_info(text: &str, workspace: &Path) -> Vec<PathBuf> {
    let rule = text.lines().next().and_then(|line| line.split_once(": "));
    let files = rule.map_or("", |(_, files)| files).replace("\\ ", "\0");
    let files = files.split(' ').filter(|file| !file.is_empty());
    let path = |file: &str| workspace.join(file.replace('\0', " "));
    files.map(path).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dep_info_keeps_spaces_in_names() {
        let text = "/my\\ game/a.d: src/lib.rs /my\\ game/a\\ b.txt\n\nsrc/lib.rs:\n";
        assert_eq!(
            parse_dep_info(text, "/my game".as_ref()),
            ["/my game/src/lib.rs", "/my game/a b.txt"].map(PathBuf::from)
        );
    }
}
