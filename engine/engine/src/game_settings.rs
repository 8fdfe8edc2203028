//! A game's title, window and named actions.

use std::collections::BTreeMap;
use std::num::NonZeroU16;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tenon_schema::Key;

use crate::player::NamedKey;

/// A project's `[workspace.metadata.tenon.game]`.
#[derive(Clone, Debug, Default, Deserialize, Serialize, PartialEq)]
#[serde(default, rename_all = "kebab-case", deny_unknown_fields)]
pub struct GameSettings {
    /// What players see it called.
    pub title: Option<String>,
    /// What the system knows it by, such as `com.example.towers`. It names the folder of its saves.
    pub id: Option<String>,
    /// Such as `1.2.0`.
    pub version: Option<String>,
    /// The project-relative path of a square PNG under `assets/`.
    pub icon: Option<String>,
    /// The window's width and height at the start.
    pub window: Option<[NonZeroU16; 2]>,
    /// Whether it starts on the whole screen.
    pub fullscreen: bool,
    /// Whether each run gets other random numbers.
    pub fresh_seed: bool,
    /// The keys of each named action.
    pub actions: Actions,
}

/// Named actions, each with its keys.
#[derive(Clone, Debug, Default, Deserialize, Serialize, PartialEq)]
#[serde(try_from = "BTreeMap<String, Vec<NamedKey>>")]
pub struct Actions(BTreeMap<String, Vec<NamedKey>>);

impl TryFrom<BTreeMap<String, Vec<NamedKey>>> for Actions {
    type Error = String;

    fn try_from(actions: BTreeMap<String, Vec<NamedKey>>) -> Result<Self, String> {
        match actions.keys().find(|name| Key::named(name).is_some()) {
            Some(name) => Err(format!(
                "the action `{name}` has the name of a key; write it in lower case"
            )),
            None => Ok(Self(actions)),
        }
    }
}

impl Actions {
    pub(crate) fn iter(&self) -> impl Iterator<Item = (&str, &[NamedKey])> {
        (self.0.iter()).map(|(name, keys)| (name.as_str(), keys.as_slice()))
    }
}

/// Why a game's settings cannot be read.
#[derive(Debug, thiserror::Error)]
#[error("cannot read {}: {reason}", path.display())]
pub struct SettingsError {
    path: PathBuf,
    reason: Box<dyn std::error::Error + Send + Sync>,
}

impl GameSettings {
    /// The file that holds them as JSON in an exported game, which has no manifest.
    pub const EXPORTED: &str = "game.json";

    /// Reads those of the project, or else the exported game, in `dir`.
    pub fn load(dir: &Path) -> Result<Self, SettingsError> {
        let manifest = dir.join("Cargo.toml");
        let is_project = manifest.exists();
        let path = if is_project {
            manifest
        } else {
            dir.join(Self::EXPORTED)
        };
        let read = || -> Result<Self, Box<dyn std::error::Error + Send + Sync>> {
            let text = std::fs::read_to_string(&path)?;
            if !is_project {
                return Ok(serde_json::from_str(&text)?);
            }
            let manifest: toml::Value = toml::from_str(&text)?;
            let table = ["workspace", "metadata", "tenon", "game"]
                .into_iter()
                .try_fold(&manifest, toml::Value::get);
            Ok(table
                .cloned()
                .map(toml::Value::try_into)
                .transpose()?
                .unwrap_or_default())
        };
        read().map_err(|reason| SettingsError { path, reason })
    }

    /// The seed for a new run.
    pub fn seed(&self) -> u64 {
        if self.fresh_seed {
            fastrand::u64(..)
        } else {
            0
        }
    }
}
