//! Replaces a file so that a crash or a full disk leaves the old one whole.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::Path;

/// Writes `bytes` beside `path`, flushes them to the disk, and renames them into place.
///
/// The file keeps its permissions, a link is written through, and missing folders are made.
/// A read-only file is refused.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let (path, permissions) = match fs::canonicalize(path) {
        Ok(real) => {
            let permissions = fs::metadata(&real)?.permissions();
            (real, Some(permissions))
        }
        Err(error) if error.kind() == ErrorKind::NotFound => match fs::read_link(path) {
            Ok(target) => return write_atomically(&path.with_file_name("").join(target), bytes),
            Err(_) => (std::path::absolute(path)?, None),
        },
        Err(error) => return Err(error),
    };
    if permissions.as_ref().is_some_and(fs::Permissions::readonly) {
        return Err(io::Error::new(
            ErrorKind::PermissionDenied,
            "the file is read-only",
        ));
    }
    let folder = path.parent().ok_or(ErrorKind::IsADirectory)?;
    fs::create_dir_all(folder)?;
    // Made by hand, a new file gets the user's usual permissions rather than a temporary file's.
    let mut file = tempfile::Builder::new()
        .prefix(".tenon-")
        .suffix(".tmp")
        .make_in(folder, |path| fs::File::create_new(path))?;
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
