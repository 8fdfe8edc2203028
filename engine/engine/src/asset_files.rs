//! Lets assets be read through a project's root.

use std::io;

use crate::{AssetRoot, PathError};

impl tenon_assets::AssetFiles for AssetRoot {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        match self.resolve(path) {
            // Reading a pipe or a device could wait for ever.
            Ok(file) if !file.is_file() => Err(io::Error::other("it is not a file")),
            Ok(file) if file.metadata()?.len() > tenon_assets::MAX_ASSET_BYTES => {
                let mib = tenon_assets::MAX_ASSET_BYTES >> 20;
                Err(io::Error::other(format!("it is larger than {mib} MiB")))
            }
            Ok(file) => std::fs::read(file),
            // The asset's own message names the path already.
            Err(PathError::Io(_, error)) => Err(error),
            Err(refusal) => Err(io::Error::other(refusal)),
        }
    }
}
