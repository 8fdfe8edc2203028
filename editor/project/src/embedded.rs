//! The files that the build script put in the binary.

use std::fs;
use std::path::Path;

use crate::Error;

pub(crate) struct Embedded {
    pub path: &'static str,
    /// When it last changed in Tenon's own sources, since the Unix epoch.
    pub modified_seconds: u64,
    pub bytes: &'static [u8],
}

pub(crate) const SDK: &[Embedded] = include!(concat!(env!("OUT_DIR"), "/sdk.rs"));
pub(crate) const TEMPLATE: &[Embedded] = include!(concat!(env!("OUT_DIR"), "/template.rs"));

impl Embedded {
    /// Writes the file at its path in `dir`.
    pub fn write(&self, dir: &Path) -> Result<(), Error> {
        let path = dir.join(self.path);
        fs::create_dir_all(path.parent().unwrap_or(dir))
            .and_then(|()| fs::write(&path, self.bytes))
            .map_err(Error::io("write", &path))
    }
}
