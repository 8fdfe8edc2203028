//! Asset paths, and where their bytes come from.

use std::io;

use crate::AssetErrorCause;

/// Reads a project's assets.
///
/// Paths arrive relative to the project, with `/` between names and no `.` or `..`. It is for the
/// implementation to refuse those outside the assets folder, and links that lead out of it.
pub trait AssetFiles: Send + Sync + 'static {
    /// The contents of the file at `path`.
    fn read(&self, path: &str) -> io::Result<Vec<u8>>;
}

impl<F: Fn(&str) -> io::Result<Vec<u8>> + Send + Sync + 'static> AssetFiles for F {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        self(path)
    }
}

/// The one spelling of `path` as seen from the file `from` (empty for the project itself).
pub fn normalize(from: &str, path: &str) -> Result<String, AssetErrorCause> {
    let outside = || AssetErrorCause::Outside(path.to_owned());
    // A colon starts a URL scheme or a drive.
    if path.starts_with(['/', '\\']) || path.contains(':') {
        return Err(outside());
    }
    let mut names: Vec<&str> = from.split('/').collect();
    names.pop();
    for name in path.split(['/', '\\']) {
        match name {
            "" | "." => {}
            ".." => drop(names.pop().ok_or_else(outside)?),
            _ => names.push(name),
        }
    }
    Ok(names.join("/"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_may_climb_only_within_the_folder() {
        let climbed = normalize("models/a.glb", "../maps/./b.png");
        assert_eq!(climbed.unwrap(), "maps/b.png");
        assert_eq!(normalize("", "maps\\b.png").unwrap(), "maps/b.png");
        for path in [
            "../../b.png",
            "x/../../../b.png",
            "/b.png",
            "C:\\b.png",
            "file:///b.png",
        ] {
            let result = normalize("models/a.glb", path);
            assert!(matches!(result, Err(AssetErrorCause::Outside(_))), "{path}");
        }
    }
}
