//! The version of Tenon that a project or a package is for, and moving it to this one.

use std::cmp::Ordering;
use std::path::Path;

use semver::Version;
use toml_edit::{DocumentMut, Item, Value};

use crate::changes::FolderTransaction;
use crate::crate_locations::CrateLocations;
use crate::manifest::{self, Manifest};
use crate::{Error, WrittenPath, pins, template};

/// This Tenon's version.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// The entry whose `version` is the record. Cargo holds the SDK to it too.
const KIT: [&str; 3] = ["patch", "crates-io", "tenon-kit"];

/// What [`upgrade`] did.
#[derive(Debug)]
pub struct Upgrade {
    /// The version that was recorded before, if any.
    pub from: Option<Version>,
    /// The files that changed, beside the SDK's.
    pub changes: Vec<WrittenPath>,
}

/// Moves the project or package in `dir` to this Tenon: its record, its SDK, and the versions in its
/// lock file that are older than the SDK's. Sources, scenes and assets are not touched.
pub fn upgrade(dir: &Path) -> Result<Upgrade, Error> {
    let dir = manifest::root(dir)?;
    let mut manifest = Manifest::read(&dir)?;
    let from = recorded(&manifest);
    let is_current = match require_current(&dir, &manifest) {
        Ok(()) => from.is_some(),
        Err(Error::Older { .. }) => false,
        Err(error) => return Err(error),
    };
    let crates = CrateLocations::read(&dir, &manifest)?;
    let missing = format!("{}/Cargo.toml", crates.plugins.dir);
    let is_project = manifest.is_project();
    if !is_project && manifest.get(&KIT).is_none() {
        return Err(Error::NotAProject { dir, missing });
    }

    let mut changes = FolderTransaction::new(&dir);
    if !is_current {
        if is_project {
            manifest.add(&template::needed());
        } else {
            require_this_kit(&mut manifest.document);
        }
        record(&mut manifest.document);
        manifest.save(&mut changes)?;
        pins::merge(&mut changes, pins::VersionPreference::Newer)?;
    }
    changes.lay_out_sdk()?;
    let changes = changes.commit();
    Ok(Upgrade { from, changes })
}

/// Fails if the manifest is for another Tenon. One with no record follows any.
pub(crate) fn require_current(dir: &Path, manifest: &Manifest) -> Result<(), Error> {
    let (Some(version), dir) = (recorded(manifest), dir.into()) else {
        return Ok(());
    };
    let current = Version::parse(VERSION).expect("cargo has checked it");
    match version.cmp_precedence(&current) {
        Ordering::Less => Err(Error::Older { dir, version }),
        Ordering::Equal => Ok(()),
        Ordering::Greater => Err(Error::Newer { dir, version }),
    }
}

fn recorded(manifest: &Manifest) -> Option<Version> {
    let text = manifest.get(&KIT)?.get("version")?.as_str()?;
    Version::parse(text.trim_start_matches('=').trim()).ok()
}

/// Notes this version in a manifest that patches the kit.
pub(crate) fn record(manifest: &mut DocumentMut) {
    let kit = (KIT.iter()).try_fold(manifest.as_item_mut(), |item, key| item.get_mut(key));
    if let Some(kit) = kit.filter(|kit| kit.is_table_like()) {
        set_version(kit, format!("={VERSION}"));
    }
}

/// Makes a package ask for this kit, or any that is compatible with it.
pub(crate) fn require_this_kit(manifest: &mut DocumentMut) {
    let dependencies = (manifest.get_mut("dependencies")).and_then(Item::as_table_like_mut);
    if let Some(kit) = dependencies.and_then(|table| table.get_mut("tenon-kit")) {
        set_version(kit, VERSION.into());
    }
}

/// Keeps the comments around it.
fn set_version(dependency: &mut Item, version: String) {
    let entry = match dependency.is_table_like() {
        true => &mut dependency["version"],
        false => &mut *dependency,
    };
    let mut version = Value::from(version);
    let old = entry.as_value().map(|old| old.decor().clone());
    *version.decor_mut() = old.clone().unwrap_or_default();
    *entry = version.into();
    if old.is_none() {
        template::tidy(dependency);
    }
}
