//! The files that the build script put in the binary.

use std::fs;
use std::path::Path;

use toml_edit::DocumentMut;

use crate::Error;

pub(crate) struct Embedded {
    pub path: &'static str,
    /// When it last changed in Tenon's own sources, since the Unix epoch.
    pub modified_seconds: u64,
    pub bytes: &'static [u8],
}

pub(crate) const SDK: &[Embedded] = include!(concat!(env!("OUT_DIR"), "/sdk.rs"));
pub(crate) const PROJECT: &[Embedded] = include!(concat!(env!("OUT_DIR"), "/guest-template.rs"));
pub(crate) const PACKAGE: &[Embedded] = include!(concat!(env!("OUT_DIR"), "/package-template.rs"));

/// The text of a file that `files` is known to have.
pub(crate) fn text(files: &[Embedded], path: &str) -> &'static str {
    let file = files.iter().find(|file| file.path == path);
    let text = file.and_then(|file| str::from_utf8(file.bytes).ok());
    text.expect("the build script embeds it")
}

/// A TOML file that `files` is known to have.
pub(crate) fn toml(files: &[Embedded], path: &str) -> DocumentMut {
    text(files, path).parse().expect("Tenon's own files parse")
}

impl Embedded {
    /// Writes the file at its path in `dir`.
    pub fn write(&self, dir: &Path) -> Result<(), Error> {
        let path = dir.join(self.path);
        fs::create_dir_all(path.parent().unwrap_or(dir))
            .and_then(|()| fs::write(&path, self.bytes))
            .map_err(Error::io("write", &path))
    }
}
