//! Steers a project's lock file to the versions that Tenon was tested with.
//!
//! Cargo prefers any version that the file lists, and drops the entries that nothing needs.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use semver::Version;
use toml_edit::{ArrayOfTables, DocumentMut, Item, Table};

use crate::Error;
use crate::changes::FolderTransaction;
use crate::embedded::{self, SDK};

const NAME: &str = "Cargo.lock";

/// Which stays, where the project and the SDK have compatible versions of a package.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum VersionPreference {
    Project,
    Newer,
}

/// Writes a lock file if there is none.
pub(crate) fn start(project: &Path) -> Result<(), Error> {
    let path = project.join(NAME);
    if path.symlink_metadata().is_err() {
        fs::write(&path, embedded::text(SDK, NAME)).map_err(Error::io("write", &path))?;
    }
    Ok(())
}

/// Adds the SDK's versions to a lock file, if there is one.
pub(crate) fn merge(
    changes: &mut FolderTransaction,
    preference: VersionPreference,
) -> Result<(), Error> {
    if !changes.exists(NAME) {
        return Ok(());
    }
    let path = changes.dir().join(NAME);
    let text = fs::read_to_string(&path).map_err(Error::io("read", &path))?;
    let mut lock: DocumentMut = text.parse().map_err(Error::settings(&path))?;
    add(&mut lock, &embedded::toml(SDK, NAME), preference);
    changes.edit(NAME, &lock.to_string())
}

fn add(lock: &mut DocumentMut, tested: &DocumentMut, preference: VersionPreference) {
    let mut merged = packages(lock);
    let theirs: Vec<_> = merged.iter().map(LockedVersion::of).collect();
    let mut successors = HashMap::new();
    for package in packages(tested) {
        let Some(ours) = LockedVersion::of(&package) else {
            continue;
        };
        let rival = (theirs.iter().enumerate())
            .filter_map(|(index, pin)| Some((index, pin.as_ref()?)))
            .find(|(_, pin)| pin.series == ours.series);
        match rival {
            None => merged.push(package),
            Some((index, pin))
                if preference == VersionPreference::Newer && pin.version < ours.version =>
            {
                successors.insert(link_to(&merged[index]), link_to(&package));
                merged[index] = package;
            }
            Some((index, _)) => drop(successors.insert(link_to(&package), link_to(&merged[index]))),
        }
    }
    relink(&mut merged, &successors);
    merged.iter_mut().for_each(|table| table.set_position(None));
    lock["package"] = ArrayOfTables::from_iter(merged).into();
}

/// The entries, with a version in every link. A bare name would not say which is meant once the
/// file has two, and cargo might then choose the other.
fn packages(lock: &DocumentMut) -> Vec<Table> {
    let list = lock.get("package").and_then(Item::as_array_of_tables);
    let mut packages: Vec<_> = list.into_iter().flatten().cloned().collect();
    let link = |package: &Table| (text(package, "name").into(), link_to(package));
    let links = packages.iter().map(link).collect();
    relink(&mut packages, &links);
    packages
}

fn relink(packages: &mut [Table], new_links: &HashMap<String, String>) {
    let lists = (packages.iter_mut()).filter_map(|it| it.get_mut("dependencies")?.as_array_mut());
    for link in lists.flat_map(|list| list.iter_mut()) {
        if let Some(new) = link.as_str().and_then(|old| new_links.get(old)) {
            let decor = link.decor().clone();
            *link = new.into();
            *link.decor_mut() = decor;
        }
    }
}

fn link_to(package: &Table) -> String {
    format!("{} {}", text(package, "name"), text(package, "version"))
}

fn text<'a>(package: &'a Table, key: &str) -> &'a str {
    package.get(key).and_then(Item::as_str).unwrap_or_default()
}

/// A package from a registry.
struct LockedVersion {
    /// Cargo allows one package with this name, source and leading part of its version.
    series: (String, String, [u64; 3]),
    version: Version,
}

impl LockedVersion {
    fn of(package: &Table) -> Option<Self> {
        let source = package.get("source")?.as_str()?;
        let version = Version::parse(text(package, "version")).ok()?;
        let leading = match (version.major, version.minor) {
            (0, 0) => [0, 0, version.patch],
            (0, minor) => [0, minor, 0],
            (major, _) => [major, 0, 0],
        };
        let series = (text(package, "name").into(), source.into(), leading);
        Some(Self { series, version })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lock(pins: &str) -> DocumentMut {
        let entry = |pin: &str| {
            let (name, version) = pin.split_once('@').unwrap();
            format!("[[package]]\nname = '{name}'\nversion = '{version}'\nsource = 'registry'\n")
        };
        let text = String::from_iter(pins.split(' ').map(entry));
        text.parse().unwrap()
    }

    #[test]
    fn nothing_is_dropped_or_lowered() {
        let tested = lock("a@1.2.0 b@1.2.0 c@0.2.0 d@1.0.0");
        for (preference, a) in [
            (VersionPreference::Project, "1.1.0"),
            (VersionPreference::Newer, "1.2.0"),
        ] {
            let mut theirs = lock("a@1.1.0 b@1.3.0 c@0.1.0 own@1.0.0");
            add(&mut theirs, &tested, preference);
            let expected = lock(&format!("a@{a} b@1.3.0 c@0.1.0 own@1.0.0 c@0.2.0 d@1.0.0"));
            assert_eq!(theirs.to_string(), expected.to_string());
        }
    }
}
