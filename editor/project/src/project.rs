//! A project's folder: where things are in it, and how it is built.

use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use tenon_build::{Config, Failure, Native, Optimisation};

use crate::embedded::TEMPLATE;
use crate::{Error, sdk};

/// A project on disk, with its SDK in place.
#[derive(Clone, Debug)]
pub struct Project {
    dir: PathBuf,
}

/// Which build of the game to make. The default is optimised and headless.
#[derive(Clone, Copy, Debug, Default)]
pub struct GameOptions {
    /// Whether it can open a window. Without one, it needs neither wgpu nor winit.
    pub window: bool,
    /// Leaves the project's own code unoptimised, with full debug information. Outranks `lto`.
    pub debug: bool,
    /// Optimises across crates at link time.
    pub lto: bool,
}

impl Project {
    /// Writes a new project into `dir`, which must be missing or empty.
    pub fn create(dir: impl AsRef<Path>) -> Result<Self, Error> {
        let dir = dir.as_ref();
        fs::create_dir_all(dir).map_err(Error::io("create", dir))?;
        let mut entries = fs::read_dir(dir).map_err(Error::io("read", dir))?;
        if entries.next().is_some() {
            return Err(Error::NotEmpty(dir.into()));
        }
        TEMPLATE.iter().try_for_each(|file| file.write(dir))?;
        Self::open(dir)
    }

    /// Opens the project in `dir`, and brings its SDK up to date. This runs nothing that the
    /// project supplies, and a manifest with errors does not stop it.
    pub fn open(dir: impl AsRef<Path>) -> Result<Self, Error> {
        let dir = dir.as_ref();
        if !dir.is_dir() {
            return Err(Error::NoFolder(dir.into()));
        }
        let dir = dir.canonicalize().map_err(Error::io("open", dir))?;
        for missing in ["Cargo.toml", "plugins/Cargo.toml"] {
            if !dir.join(missing).is_file() {
                return Err(Error::NotAProject { dir, missing });
            }
        }
        let project = Self { dir };
        sdk::lay_out(&project)?;
        Ok(project)
    }

    /// The project's folder, as an absolute path. The game takes it as `--data`.
    pub fn dir(&self) -> &Path {
        &self.dir
    }

    /// The crate that holds the plugins.
    pub fn plugins_dir(&self) -> PathBuf {
        self.dir.join("plugins")
    }

    /// The scene that the editor and the game start with.
    pub fn main_scene(&self) -> PathBuf {
        self.dir.join("scenes/main.scene.json")
    }

    /// Models, textures and other data.
    pub fn assets_dir(&self) -> PathBuf {
        self.dir.join("assets")
    }

    /// For files that git ignores. `sdk`, `sdk.lock` and `build` in it are taken.
    pub fn state_dir(&self) -> PathBuf {
        self.dir.join(".tenon")
    }

    /// The project's copy of the kit, the engine and the WIT.
    pub fn sdk_dir(&self) -> PathBuf {
        self.state_dir().join("sdk")
    }

    /// Reads `[workspace.metadata.tenon]` from the root manifest, or the default if it is absent.
    pub fn metadata<T: DeserializeOwned + Default>(&self) -> Result<T, Error> {
        #[derive(Deserialize)]
        struct Manifest<T> {
            workspace: Option<Workspace<T>>,
        }
        #[derive(Deserialize)]
        struct Workspace<T> {
            metadata: Option<Metadata<T>>,
        }
        #[derive(Deserialize)]
        struct Metadata<T> {
            tenon: Option<T>,
        }

        let path = self.dir.join("Cargo.toml");
        let text = fs::read_to_string(&path).map_err(Error::io("read", &path))?;
        let manifest: Manifest<T> = toml::from_str(&text).map_err(|reason| Error::Settings {
            path,
            reason: Box::new(reason),
        })?;
        let settings = manifest.workspace.and_then(|w| w.metadata?.tenon);
        Ok(settings.unwrap_or_default())
    }

    /// How to build the plugins for the editor.
    pub fn build_config(&self) -> Config {
        Config {
            sdk: Some(self.sdk_dir()),
            kit: Some("tenon_kit".into()),
            ..Config::new(&self.dir, "plugins", self.state_dir().join("build"))
        }
    }

    /// Builds the native game and returns its path. Cargo's progress and the compiler's messages
    /// go to standard error.
    pub fn build_game(&self, options: GameOptions) -> Result<PathBuf, Failure> {
        let game = options.into();
        tenon_build::build_native(&self.build_config(), &game, |text| eprintln!("{text}"))
    }
}

impl From<GameOptions> for Native {
    fn from(options: GameOptions) -> Self {
        Self {
            package: "game".into(),
            default_features: options.window,
            optimisation: match options {
                GameOptions { debug: true, .. } => Optimisation::Debug,
                GameOptions { lto: true, .. } => Optimisation::Lto,
                GameOptions { .. } => Optimisation::Release,
            },
        }
    }
}
