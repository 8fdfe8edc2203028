//! Writes the starter project's parts, wherever its crates are to go.

use std::fs;

use toml_edit::{Array, DocumentMut, Item, TableLike, value};

use crate::changes::FolderTransaction;
use crate::crate_locations::{CrateLocation, CrateLocations};
use crate::embedded::{self, PROJECT};
use crate::manifest::NAME;
use crate::{Error, version};

/// A new root manifest, and Cargo's settings beside it unless there are some.
pub(crate) fn write_workspace(
    changes: &mut FolderTransaction,
    crates: &CrateLocations,
) -> Result<(), Error> {
    changes.create(NAME, root_manifest(crates).to_string())?;
    write_cargo_settings(changes)
}

pub(crate) fn write_cargo_settings(changes: &mut FolderTransaction) -> Result<(), Error> {
    const SETTINGS: &str = ".cargo/config.toml";
    if changes.exists(SETTINGS) || changes.exists(".cargo/config") {
        return Ok(());
    }
    changes.create(SETTINGS, embedded::text(PROJECT, SETTINGS))
}

/// The crates, and the scene, the assets folder and git's rules as far as they are missing.
pub(crate) fn write_contents(
    changes: &mut FolderTransaction,
    crates: &CrateLocations,
) -> Result<(), Error> {
    write_plugins(changes, crates)?;
    write_crate(changes, "game/", &crates.game, |manifest| {
        let plugins = &mut manifest["dependencies"]["plugins"];
        plugins["path"] = value(crates.plugins_from_game());
        if crates.plugins.package != "plugins" {
            plugins["package"] = value(&crates.plugins.package);
        }
        tidy(plugins);
    })?;
    for file in PROJECT {
        let is_wanted = match file.path.split_once('/') {
            Some(("plugins" | "game" | ".cargo", _)) => false,
            Some((folder, ".gitkeep")) => !changes.exists(folder),
            _ => !changes.exists(file.path),
        };
        if is_wanted {
            changes.create(file.path, file.bytes)?;
        }
    }
    write_ignore_rules(changes)
}

pub(crate) fn write_plugins(
    changes: &mut FolderTransaction,
    crates: &CrateLocations,
) -> Result<(), Error> {
    write_crate(changes, "plugins/", &crates.plugins, |_| {})
}

fn write_crate(
    changes: &mut FolderTransaction,
    folder: &str,
    location: &CrateLocation,
    adjust: impl Fn(&mut DocumentMut),
) -> Result<(), Error> {
    for file in PROJECT {
        let Some(name) = file.path.strip_prefix(folder) else {
            continue;
        };
        let path = format!("{}/{name}", location.dir);
        if name == NAME {
            let mut manifest = embedded::toml(PROJECT, file.path);
            manifest["package"]["name"] = value(&location.package);
            adjust(&mut manifest);
            changes.create(&path, manifest.to_string())?;
        } else {
            changes.create(&path, file.bytes)?;
        }
    }
    Ok(())
}

/// Appends the rules that `.gitignore` lacks.
pub(crate) fn write_ignore_rules(changes: &mut FolderTransaction) -> Result<(), Error> {
    const FILE: &str = ".gitignore";
    let rules = embedded::text(PROJECT, FILE);
    if !changes.exists(FILE) {
        return changes.create(FILE, rules);
    }
    let path = changes.dir().join(FILE);
    let mut text = fs::read_to_string(&path).map_err(Error::io("read", &path))?;
    for rule in rules.lines() {
        let is_same = |line: &str| line.trim().trim_matches('/') == rule.trim_matches('/');
        if !text.lines().any(is_same) {
            if !text.is_empty() && !text.ends_with('\n') {
                text.push('\n');
            }
            text += &format!("{rule}\n");
        }
    }
    changes.edit(FILE, &text)
}

/// A whole root manifest, for this version of Tenon.
pub(crate) fn root_manifest(crates: &CrateLocations) -> DocumentMut {
    let mut manifest = embedded::toml(PROJECT, NAME);
    let workspace = &mut manifest["workspace"];
    workspace["members"] = value(Array::from_iter([&crates.plugins.dir, &crates.game.dir]));
    for (name, location) in [("plugins", &crates.plugins), ("game", &crates.game)] {
        if location.dir != name {
            workspace["metadata"]["tenon"][&format!("{name}-dir")] = value(&location.dir);
        }
    }
    version::record(&mut manifest);
    manifest
}

/// The part of the root manifest that suits any workspace, since it leaves other crates as they were.
pub(crate) fn needed() -> DocumentMut {
    let mut manifest = embedded::toml(PROJECT, NAME);
    let mut remove = |keys: &[&str], last: &str| {
        let table = (keys.iter()).fold(manifest.as_item_mut(), |item, key| &mut item[key]);
        table.as_table_like_mut()?.remove(last)
    };
    remove(&["workspace"], "resolver");
    remove(&["workspace"], "members");
    remove(&["profile"], "release");
    remove(&["profile", "dev", "package"], "*");
    if let Some(profiles) = manifest["profile"]["dev"]["package"].as_table_mut() {
        (profiles.decor_mut()).set_prefix("\n# Physics crawls unless optimised.\n");
    }
    manifest
}

/// Spaces an inline table evenly after a key was added.
pub(crate) fn tidy(item: &mut Item) {
    if let Some(table) = item.as_inline_table_mut() {
        TableLike::fmt(table);
    }
}
