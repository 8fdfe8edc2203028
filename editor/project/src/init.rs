//! Adds Tenon to a folder, a package or a workspace that exists.

use std::path::{Path, PathBuf};

use tenon_build::Tools;
use toml_edit::{DocumentMut, value};

use crate::changes::{self, FolderTransaction};
use crate::crate_locations::{self, CrateLocation, CrateLocations};
use crate::manifest::{self, Manifest};
use crate::{Error, Project, WrittenPath, pins, template, version};

/// Where the new crates go, relative to the project. Each defaults to its usual folder, or to that
/// with `tenon-` in front if it is taken.
#[derive(Clone, Debug, Default)]
pub struct InitOptions {
    /// The plugins' folder.
    pub plugins_dir: Option<PathBuf>,
    /// The game's folder.
    pub game_dir: Option<PathBuf>,
}

/// Makes `dir` a project, and lists what that changed. Files that exist are only added to, and
/// after an error the folder is as it was. A project gets only a plugins folder that it has lost.
pub fn init(dir: &Path, options: &InitOptions) -> Result<Vec<WrittenPath>, Error> {
    let mut changes = FolderTransaction::new(dir);
    if !changes.exists(manifest::NAME) {
        let crates = choose_locations(dir, options, &[])?;
        template::write_workspace(&mut changes, &crates)?;
        template::write_contents(&mut changes, &crates)?;
        pins::merge(&mut changes, pins::VersionPreference::Project)?;
        changes.lay_out_sdk()?;
        return Ok(changes.commit());
    }

    let mut manifest = Manifest::read(dir)?;
    if manifest.is_project() {
        let mut made = Vec::new();
        if Project::lacks_only_plugins(dir) {
            Project::create_plugins(dir)?;
            let crates = CrateLocations::read(dir, &manifest)?;
            made.push(WrittenPath::Created(crates.plugins.dir));
        }
        return Project::open(dir).map(|_| made);
    }
    version::require_current(dir, &manifest)?;
    let (dir, tools) = (manifest::root(dir)?, Tools::of(dir));
    let workspace = tools.workspace()?;
    if manifest::root(&workspace.root)? != dir {
        let root = workspace.root;
        return Err(Error::Member { dir, root });
    }
    // Settings that are there already stay, so the crates go where they say.
    let setting = |key| manifest.text(&["workspace", "metadata", "tenon", key]);
    let folder = |key| setting(key).map(PathBuf::from);
    let options = InitOptions {
        plugins_dir: folder("plugins-dir").or(options.plugins_dir.clone()),
        game_dir: folder("game-dir").or(options.game_dir.clone()),
    };
    let crates = choose_locations(&dir, &options, &workspace.packages)?;
    manifest.add(&additions(&manifest, &crates));
    version::record(&mut manifest.document);
    template::write_contents(&mut changes, &crates)?;
    manifest.save(&mut changes)?;
    pins::merge(&mut changes, pins::VersionPreference::Project)?;
    changes.lay_out_sdk()?;
    tools.workspace()?;
    Ok(changes.commit())
}

fn choose_locations(
    dir: &Path,
    options: &InitOptions,
    packages: &[String],
) -> Result<CrateLocations, Error> {
    let is_free = |folder: &str| changes::require_empty(&dir.join(folder)).is_ok();
    let choose = |name: &str, asked: &Option<PathBuf>| -> Result<CrateLocation, Error> {
        let other = format!("tenon-{name}");
        let folder = match asked {
            Some(asked) => crate_locations::inside(asked)?,
            None if is_free(name) => name.into(),
            None => other.clone(),
        };
        if folder.starts_with('.') {
            return Err(Error::BadCrateFolder(folder));
        }
        if !is_free(&folder) {
            return Err(Error::Taken(dir.join(folder)));
        }
        let is_taken = packages.iter().any(|package| package == name);
        Ok(CrateLocation {
            dir: folder,
            package: if is_taken { other } else { name.into() },
        })
    };
    Ok(CrateLocations {
        plugins: choose("plugins", &options.plugins_dir)?,
        game: choose("game", &options.game_dir)?,
    })
}

fn additions(manifest: &Manifest, crates: &CrateLocations) -> DocumentMut {
    let (mut wanted, whole) = (template::needed(), template::root_manifest(crates));
    for key in ["members", "metadata"] {
        wanted["workspace"][key] = whole["workspace"][key].clone();
    }
    // Cargo would use its first resolver, which mixes the features of all targets.
    let edition = manifest.get(&["package", "edition"]);
    let inherited = manifest.text(&["workspace", "package", "edition"]);
    let edition = edition.and_then(|it| it.as_str().or(inherited));
    if matches!(edition, None | Some("2015" | "2018"))
        && manifest.get(&["package", "resolver"]).is_none()
    {
        wanted["workspace"]["resolver"] = value("2");
    }
    wanted
}
