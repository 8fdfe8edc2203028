//! Connects the asset store to a project's folder.

use std::io;

use tenon_assets::Assets;
use tenon_engine::{AssetRoot, PathError};

/// A store for a project's assets, which reads nothing that `root` refuses.
pub fn open_assets(root: AssetRoot) -> Assets {
    Assets::new(move |path: &str| match root.resolve(path) {
        Ok(file) => std::fs::read(file),
        // The store's message names the path already.
        Err(PathError::Io(_, error)) => Err(error),
        Err(refusal) => Err(io::Error::other(refusal)),
    })
}
