//! Replaces a file so that a crash or a full disk leaves the old one whole.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::Path;

const TEMPORARY_PREFIX: &str = ".tenon-";
const TEMPORARY_SUFFIX: &str = ".tmp";

/// Writes `bytes` beside `path`, flushes them to the disk, and renames them into place.
///
/// The file keeps its permissions, a link is written through, and missing folders are made.
/// A read-only file is refused.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    write(path, bytes, None)
}

/// Like [`write_atomically`], but the bytes wait in the folder `staging`, so that a kill leaves
/// nothing beside `path`. No rename leads to another file system, so there they do wait beside it.
pub fn write_staged(path: &Path, bytes: &[u8], staging: &Path) -> io::Result<()> {
    if fs::create_dir_all(staging).is_err() {
        return write_atomically(path, bytes);
    }
    let is_unusable = |kind| {
        matches!(
            kind,
            ErrorKind::CrossesDevices | ErrorKind::PermissionDenied
        )
    };
    match write(path, bytes, Some(staging)) {
        Err(error) if is_unusable(error.kind()) => write_atomically(path, bytes),
        result => result,
    }
}

/// Removes the temporary files that killed writers have left in `folder` or under it.
pub fn remove_abandoned_writes(folder: &Path) {
    let entries = walkdir::WalkDir::new(folder).follow_root_links(false);
    for entry in entries.into_iter().flatten() {
        let name = entry.file_name().to_string_lossy();
        if name.starts_with(TEMPORARY_PREFIX)
            && name.ends_with(TEMPORARY_SUFFIX)
            && entry.file_type().is_file()
            && fs::File::open(entry.path()).is_ok_and(|file| file.try_lock().is_ok())
        {
            // One that stays does no harm, and is tried again the next time.
            let _ = fs::remove_file(entry.path());
        }
    }
}

fn write(path: &Path, bytes: &[u8], staging: Option<&Path>) -> io::Result<()> {
    let (path, permissions) = match fs::canonicalize(path) {
        Ok(real) => {
            let permissions = fs::metadata(&real)?.permissions();
            (real, Some(permissions))
        }
        Err(error) if error.kind() == ErrorKind::NotFound => match fs::read_link(path) {
            Ok(target) => return write(&path.with_file_name("").join(target), bytes, staging),
            Err(_) => (std::path::absolute(path)?, None),
        },
        Err(error) => return Err(error),
    };
    if permissions.as_ref().is_some_and(fs::Permissions::readonly) {
        let text = "the file is read-only";
        return Err(io::Error::new(ErrorKind::PermissionDenied, text));
    }
    let folder = path.parent().ok_or(ErrorKind::IsADirectory)?;
    fs::create_dir_all(folder)?;
    // Made by hand, a new file gets the user's usual permissions rather than a temporary file's.
    let mut file = tempfile::Builder::new()
        .prefix(TEMPORARY_PREFIX)
        .suffix(TEMPORARY_SUFFIX)
        .make_in(staging.unwrap_or(folder), |path| fs::File::create_new(path))?;
    // The lock marks it as in use. Where there are no locks, no file is taken for abandoned.
    let _ = file.as_file().try_lock();
    if let Some(permissions) = permissions {
        file.as_file().set_permissions(permissions)?;
    }
    file.as_file_mut().write_all(bytes)?;
    file.as_file().sync_all()?;
    file.persist(&path)?;
    #[cfg(unix)]
    fs::File::open(folder)?.sync_all()?;
    Ok(())
}
