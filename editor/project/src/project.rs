//! A project's folder: where things are in it, and how it is built.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use tenon_build::{BuildConfig, Failure, NativeBuild, Optimisation};

use crate::changes::{self, FolderTransaction};
use crate::crate_locations::CrateLocations;
use crate::manifest::{self, Manifest};
use crate::{Error, sdk, template, version};

/// A project on disk, with its SDK in place.
#[derive(Clone, Debug)]
pub struct Project {
    dir: PathBuf,
    crates: CrateLocations,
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
        let (dir, crates) = (dir.as_ref(), CrateLocations::default());
        changes::require_empty(dir)?;
        let mut changes = FolderTransaction::new(dir);
        template::write_workspace(&mut changes, &crates)?;
        template::write_contents(&mut changes, &crates)?;
        changes.lay_out_sdk()?;
        changes.commit();
        Self::open(dir)
    }

    /// Opens the project in `dir`, and brings its SDK up to date. This runs nothing that the
    /// project supplies, and a manifest with errors does not stop it. One from another version of
    /// Tenon is refused untouched.
    pub fn open(dir: impl AsRef<Path>) -> Result<Self, Error> {
        let dir = manifest::root(dir.as_ref())?;
        let (crates, unreadable) = match Manifest::read(&dir) {
            Ok(manifest) => {
                version::require_current(&dir, &manifest)?;
                (CrateLocations::read(&dir, &manifest)?, None)
            }
            Err(error) => (CrateLocations::default(), Some(error)),
        };
        let missing = format!("{}/Cargo.toml", crates.plugins.dir);
        if !dir.join(&missing).is_file() {
            return Err(unreadable.unwrap_or(Error::NotAProject { dir, missing }));
        }
        // With no version to go by, an SDK that is there may be another Tenon's.
        if unreadable.is_none() || !dir.join(sdk::STATE_DIR).join("sdk").is_dir() {
            sdk::lay_out(&dir)?;
        }
        Ok(Self { dir, crates })
    }

    /// Whether `dir` is a project whose plugins folder is gone.
    pub fn lacks_only_plugins(dir: &Path) -> bool {
        let crates = Manifest::read(dir).and_then(|manifest| CrateLocations::read(dir, &manifest));
        dir.join("scenes").is_dir() && crates.is_ok_and(|it| !dir.join(it.plugins.dir).exists())
    }

    /// Gives the project in `dir` the plugins folder of a new one. It replaces no file.
    pub fn create_plugins(dir: &Path) -> Result<(), Error> {
        let mut manifest = Manifest::read(dir)?;
        version::require_current(dir, &manifest)?;
        let mut changes = FolderTransaction::new(dir);
        template::write_plugins(&mut changes, &CrateLocations::read(dir, &manifest)?)?;
        manifest.add(&template::needed());
        manifest.save(&mut changes)?;
        changes.commit();
        Ok(())
    }

    /// The project's folder, as an absolute path. The game takes it as `--data`.
    pub fn dir(&self) -> &Path {
        &self.dir
    }

    /// The crate that holds the plugins.
    pub fn plugins_dir(&self) -> PathBuf {
        self.dir.join(&self.crates.plugins.dir)
    }

    /// The crate that holds the game's `main`.
    pub fn game_dir(&self) -> PathBuf {
        self.dir.join(&self.crates.game.dir)
    }

    /// That crate's package.
    pub fn game_package(&self) -> &str {
        &self.crates.game.package
    }

    /// The scene that the editor and the game start with.
    pub fn main_scene(&self) -> PathBuf {
        self.dir.join("scenes/main.scene.json")
    }

    /// Models, textures and other data.
    pub fn assets_dir(&self) -> PathBuf {
        self.dir.join("assets")
    }

    /// For Tenon's own files. `sdk`, `sdk.lock` and `build` are taken, and git ignores all but `sdk`.
    pub fn state_dir(&self) -> PathBuf {
        self.dir.join(sdk::STATE_DIR)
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
        let manifest: Manifest<T> = toml::from_str(&text).map_err(Error::settings(&path))?;
        let settings = manifest.workspace.and_then(|w| w.metadata?.tenon);
        Ok(settings.unwrap_or_default())
    }

    /// How to build the plugins for the editor.
    pub fn build_config(&self) -> BuildConfig {
        let dir = self.dir.clone();
        let restore = move || match sdk::await_deleted(&dir) {
            true => Self::open(&dir).map(drop).map_err(|it| it.to_string()),
            false => Ok(()),
        };
        let out_dir = self.state_dir().join("build");
        BuildConfig {
            sdk: Some(self.sdk_dir()),
            restore_sdk: Some(Arc::new(restore)),
            kit: Some("tenon_kit".into()),
            cache: match std::env::var_os("TENON_USER_DIR") {
                Some(dir) => Some(Path::new(&dir).join("kits")),
                None => dirs::cache_dir().map(|dir| dir.join("tenon/kits")),
            },
            ..BuildConfig::new(&self.dir, &self.crates.plugins.package, out_dir)
        }
    }

    /// The native game, as a program to build.
    pub fn native(&self, options: GameOptions) -> NativeBuild {
        NativeBuild {
            package: self.game_package().into(),
            ..options.into()
        }
    }

    /// Builds the native game and returns its path. Cargo's progress and the compiler's messages
    /// go to standard error.
    pub fn build_game(&self, options: GameOptions) -> Result<PathBuf, Failure> {
        let game = self.native(options);
        tenon_build::build_native(&self.build_config(), &game, |text| eprintln!("{text}"))
    }
}

/// For a package called `game`; [`Project::native`] knows the project's own.
impl From<GameOptions> for NativeBuild {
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
