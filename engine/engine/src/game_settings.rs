//! A game's title, window and named actions.

use std::collections::BTreeMap;
use std::num::{NonZeroU16, NonZeroU32};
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
    /// The memory that plugins may fill the world with, in the editor and in the game.
    pub world_budget_mib: Option<NonZeroU32>,
    /// The keys of each named action.
    pub actions: Actions,
    /// The names of the first collision layers.
    pub layers: Layers,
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

/// The names of collision layers, by number.
#[derive(Clone, Debug, Default, Deserialize, Serialize, PartialEq)]
#[serde(try_from = "Vec<String>")]
pub struct Layers(Vec<String>);

impl TryFrom<Vec<String>> for Layers {
    type Error = String;

    fn try_from(names: Vec<String>) -> Result<Self, String> {
        if names.len() > 32 {
            return Err(format!(
                "there are 32 layers, and this names {}",
                names.len()
            ));
        }
        match (0..names.len()).find(|&it| names[..it].contains(&names[it])) {
            Some(layer) => Err(format!("two layers are called `{}`", names[layer])),
            None => Ok(Self(names)),
        }
    }
}

impl std::ops::Deref for Layers {
    type Target = [String];

    fn deref(&self) -> &[String] {
        &self.0
    }
}

/// Why a game's settings cannot be read.
#[derive(Debug, thiserror::Error)]
#[error("cannot read {}: {reason}", path.display())]
pub struct SettingsError {
    path: PathBuf,
    reason: Reason,
}

type Reason = Box<dyn std::error::Error + Send + Sync>;

impl GameSettings {
    /// The file that holds them as JSON in an exported game, which has no manifest.
    pub const EXPORTED: &str = "game.json";

    /// Reads those of the project, or else the exported game, in `dir`.
    pub fn load(dir: &Path) -> Result<Self, SettingsError> {
        let manifest = dir.join("Cargo.toml");
        let is_project = manifest.exists();
        let exported = dir.join(Self::EXPORTED);
        let path = if is_project { manifest } else { exported };
        let read = || -> Result<Self, Reason> {
            let text = std::fs::read_to_string(&path)?;
            if !is_project {
                return Ok(serde_json::from_str(&text)?);
            }
            let manifest: toml::Value = toml::from_str(&text)?;
            let keys = ["workspace", "metadata", "tenon", "game"];
            let table = keys.into_iter().try_fold(&manifest, toml::Value::get);
            let settings = table.cloned().map(toml::Value::try_into).transpose()?;
            Ok(settings.unwrap_or_default())
        };
        (read().and_then(Self::checked)).map_err(|reason| SettingsError { path, reason })
    }

    fn checked(self) -> Result<Self, Reason> {
        let is_word = |word: &str| {
            !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')
        };
        let is_id = |id: &str| id.len() <= 150 && id.contains('.') && id.split('.').all(is_word);
        if let Some(id) = self.id.as_deref().filter(|id| !is_id(id)) {
            return Err(format!(
                "the id {id:?} is not like \"com.example.my-game\": up to 150 letters, digits, \
                 hyphens and dots"
            )
            .into());
        }
        let is_line =
            |text: &str| (1..=200).contains(&text.len()) && !text.contains(char::is_control);
        if !self.title.as_deref().is_none_or(is_line) {
            return Err("the title must be one line of 1 to 200 bytes".into());
        }
        Ok(self)
    }

    /// The title, or else the name of the game's folder `dir`.
    pub fn title_in(&self, dir: &Path) -> String {
        self.title.clone().unwrap_or_else(|| {
            let dir = dir.canonicalize().unwrap_or_default();
            let name = dir.file_name().unwrap_or("Game".as_ref()).to_string_lossy();
            let letters = name.chars().filter(|c| !c.is_control());
            letters.take(50).collect()
        })
    }

    /// The title in lower-case ASCII letters, digits and hyphens, which is safe in any file's name.
    pub fn short_name_in(&self, dir: &Path) -> String {
        let title = self.title_in(dir).to_ascii_lowercase();
        let words = title.split(|c: char| !c.is_ascii_alphanumeric());
        let mut name = Vec::from_iter(words.filter(|word| !word.is_empty())).join("-");
        name.truncate(40);
        if name.is_empty() { "game".into() } else { name }
    }

    /// The id, or else one that is made from the title, or with no title from the path of the game's
    /// folder `dir`. It is safe as a folder's name.
    pub fn id_in(&self, dir: &Path) -> String {
        self.id.clone().unwrap_or_else(|| {
            let dir = dir.canonicalize().unwrap_or_else(|_| dir.into());
            let source = (self.title.as_ref()).map_or(dir.as_os_str(), |title| title.as_ref());
            // FNV-1a. Players' saves are found by it, so it must never change.
            let hash = (source.as_encoded_bytes().iter()).fold(0x811c_9dc5_u32, |hash, &byte| {
                (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193)
            });
            format!("tenon.{}-{hash:08x}", self.short_name_in(&dir))
        })
    }

    pub(crate) fn world_budget_bytes(&self) -> u64 {
        u64::from(self.world_budget_mib.map_or(2048, NonZeroU32::get)) << 20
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

#[cfg(test)]
mod tests {
    use super::*;

    fn load(json: serde_json::Value) -> Result<GameSettings, SettingsError> {
        let dir = tempfile::tempdir().unwrap();
        std::fs::write(dir.path().join(GameSettings::EXPORTED), json.to_string()).unwrap();
        GameSettings::load(dir.path())
    }

    #[test]
    fn every_game_has_an_id_of_its_own_that_is_no_path() {
        let id = |title: &str| {
            let settings = load(serde_json::json!({ "title": title })).unwrap();
            settings.id_in("anywhere".as_ref())
        };
        assert_eq!(id("foobar"), "tenon.foobar-bf9cf968");
        assert!(id("../../My Game!").starts_with("tenon.my-game-"));
        assert_ne!(id("塔"), id("城"));
        let untitled = |dir: &str| GameSettings::default().id_in(dir.as_ref());
        assert_ne!(untitled("one/project"), untitled("two/project"));
    }

    #[test]
    fn layers_have_names_of_their_own_and_are_at_most_32() {
        let problem = |layers: Vec<String>| {
            load(serde_json::json!({ "layers": layers }))
                .unwrap_err()
                .to_string()
        };
        assert!(problem(vec!["a".into(); 2]).contains("two layers are called `a`"));
        assert!(problem((0..33).map(|it| it.to_string()).collect()).contains("this names 33"));
    }

    #[test]
    fn an_unsafe_id_or_title_is_refused() {
        for id in ["..", "../x.y", "a.b/c", "/a.b", "a.", "plain", ""] {
            let error = load(serde_json::json!({ "id": id })).unwrap_err();
            assert!(error.to_string().contains("com.example"), "{id}");
        }
        assert!(load(serde_json::json!({ "title": "a\u{0}b" })).is_err());
    }
}
