//! Keeps two builds, of this process or of two, out of one folder.

use std::fs::{self, File, TryLockError};
use std::path::Path;

use crate::Failure;
use crate::process::{BuildError, POLL, Supervisor};

/// Tells backup programs, and our own search for sources, to skip a folder.
const CACHE_TAG: &str = "Signature: 8a477f597d28d172789f06886806bc55\n";

/// The sole right to write in a folder of build outputs.
pub(crate) struct FolderLock(File);

impl FolderLock {
    /// Creates `dir` if need be, and waits until no other build uses it.
    pub fn acquire(dir: &Path, supervisor: &mut dyn Supervisor) -> Result<Self, BuildError> {
        create_output_dir(dir)?;
        let path = dir.join("lock");
        let file = File::create(&path).map_err(Failure::io("create", &path))?;
        let mut waited = false;
        while let Err(error) = file.try_lock() {
            if let TryLockError::Error(error) = error {
                return Err(Failure::io("lock", &path)(error).into());
            }
            if supervisor.interrupted() {
                return Err(BuildError::Interrupted);
            }
            if !std::mem::replace(&mut waited, true) {
                supervisor.printed(&format!("Waiting for another build in {}", dir.display()));
            }
            std::thread::sleep(POLL);
        }
        Ok(Self(file))
    }
}

impl Drop for FolderLock {
    fn drop(&mut self) {
        // Closing is not enough while a child that another thread is starting shares the file.
        let _ = self.0.unlock();
    }
}

pub(crate) fn create_output_dir(dir: &Path) -> Result<(), Failure> {
    let tag = dir.join("CACHEDIR.TAG");
    if tag.exists() {
        return Ok(());
    }
    fs::create_dir_all(dir)
        .and_then(|()| fs::write(tag, CACHE_TAG))
        .map_err(Failure::io("create", dir))
}
