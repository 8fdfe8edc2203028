//! The files of settings that affect every package, and the few values that a build needs from them.

use std::fs;
use std::path::{Path, PathBuf};

use crate::BuildConfig;

/// Those of the workspace itself count even while they are missing.
pub(crate) fn files(config: &BuildConfig) -> Vec<PathBuf> {
    let toolchains = ["rust-toolchain.toml", "rust-toolchain"];
    let own = ["Cargo.toml", ".cargo/config.toml", ".cargo/config"];
    let above = config.workspace.ancestors().skip(1);
    let inherited = above.flat_map(|folder| toolchains.map(|name| folder.join(name)));
    (own.iter().chain(&toolchains))
        .map(|name| config.workspace.join(name))
        .chain(inherited.filter(|file| file.is_file()))
        .chain(cargo_configs(config))
        .collect()
}

/// Since 1.97, `resolver.lockfile-path` can move it.
pub(crate) fn lock_file(config: &BuildConfig) -> PathBuf {
    let name = std::ffi::OsStr::new("CARGO_RESOLVER_LOCKFILE_PATH");
    let variable = config.environment().remove(name);
    let in_file = |file: PathBuf| {
        let path = value_in(&file, &["resolver", "lockfile-path"])?;
        Some(file.parent()?.parent()?.join(path.as_str()?))
    };
    let chosen = (variable.map(PathBuf::from)).or_else(|| cargo_configs(config).find_map(in_file));
    config.workspace.join(chosen.unwrap_or("Cargo.lock".into()))
}

/// A setting that cannot be read is the editor's to report.
pub(crate) fn allows_shortcuts(config: &BuildConfig) -> bool {
    let key = ["workspace", "metadata", "tenon", "shortcuts"];
    value_in(&config.workspace.join("Cargo.toml"), &key) != Some(false.into())
}

/// Nearest first, which is the order in which they count.
fn cargo_configs(config: &BuildConfig) -> impl Iterator<Item = PathBuf> {
    cargo_config2::Walk::new(&config.workspace)
}

fn value_in(file: &Path, key: &[&str]) -> Option<toml::Value> {
    let top = toml::Value::Table(fs::read_to_string(file).ok()?.parse().ok()?);
    key.iter().try_fold(&top, |it, name| it.get(name)).cloned()
}
