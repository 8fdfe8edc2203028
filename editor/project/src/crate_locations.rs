//! Where a project's two crates are, and what they are called.

use std::path::{Component, Path};

use crate::Error;
use crate::manifest::{self, Manifest};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct CrateLocation {
    /// Relative to the project, with `/` between its parts.
    pub dir: String,
    pub package: String,
}

#[derive(Clone, Debug)]
pub(crate) struct CrateLocations {
    pub plugins: CrateLocation,
    pub game: CrateLocation,
}

impl Default for CrateLocations {
    fn default() -> Self {
        let usual = |name: &str| CrateLocation {
            dir: name.into(),
            package: name.into(),
        };
        Self {
            plugins: usual("plugins"),
            game: usual("game"),
        }
    }
}

impl CrateLocations {
    /// Follows the settings in the root `manifest` of the project in `dir`.
    pub fn read(dir: &Path, manifest: &Manifest) -> Result<Self, Error> {
        let location = |name: &str| -> Result<CrateLocation, Error> {
            let key = format!("{name}-dir");
            let setting = manifest.get(&["workspace", "metadata", "tenon", &key]);
            let folder = setting.map_or(Some(name), |setting| setting.as_str());
            let folder = folder.and_then(|folder| inside(folder.as_ref()).ok());
            let reason = format!("`{key}` must be a relative path in quotes, with no `..`");
            let folder =
                folder.ok_or_else(|| Error::settings(&dir.join(manifest::NAME))(reason))?;
            // A manifest with errors is cargo's to report.
            let own = Manifest::read(&dir.join(&folder)).ok();
            let package = own.as_ref().and_then(|own| own.text(&["package", "name"]));
            Ok(CrateLocation {
                package: package.unwrap_or(name).into(),
                dir: folder,
            })
        };
        let (mut plugins, game) = (location("plugins")?, location("game")?);
        // The game still knows the name of a plugins crate that is gone.
        if !dir.join(&plugins.dir).exists()
            && let Ok(game) = Manifest::read(&dir.join(&game.dir))
            && let Some(package) = game.text(&["dependencies", "plugins", "package"])
        {
            plugins.package = package.into();
        }
        Ok(Self { plugins, game })
    }

    /// The path from the game's folder to the plugins'.
    pub fn plugins_from_game(&self) -> String {
        "../".repeat(self.game.dir.split('/').count()) + &self.plugins.dir
    }
}

/// The plain spelling of a relative path that stays inside the project.
pub(crate) fn inside(path: &Path) -> Result<String, Error> {
    let parts = path.components().filter(|part| *part != Component::CurDir);
    let parts: Option<Vec<_>> = parts
        .map(|part| match part {
            Component::Normal(name) => name.to_str(),
            _ => None,
        })
        .collect();
    match parts.as_deref() {
        Some([]) => Ok(".".into()),
        Some(parts) => Ok(parts.join("/")),
        None => Err(Error::BadCrateFolder(path.display().to_string())),
    }
}
