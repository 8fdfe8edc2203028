//! Makes a plugin package: on its own, or inside a project.

use std::path::{Path, PathBuf};

use toml_edit::{Array, DocumentMut, value};

use crate::changes::{self, FolderTransaction};
use crate::embedded::{self, PACKAGE, PROJECT, SDK};
use crate::manifest::{self, Manifest};
use crate::{Error, Project, crate_locations, template, version};

/// Names that cargo or the compiler refuses for a library, and those of a project's own crates.
const RESERVED: &str = "abstract alloc as async await become box break const continue core crate \
    do dyn else enum extern false final fn for game gen if impl in let loop macro match mod move \
    mut override plugins priv proc_macro pub ref return self static std struct super test trait \
    true try type typeof unsafe unsized use virtual where while yield";

/// A new plugin package.
#[derive(Debug)]
pub struct Package {
    /// Its name, which is its folder's.
    pub name: String,
    /// Its folder, as an absolute path.
    pub dir: PathBuf,
    /// The project whose workspace it joined.
    pub project: Option<Project>,
}

/// Writes a package into `dir`, which must be missing or empty. Inside a project it becomes a
/// member of the workspace. Anywhere else it gets an SDK of its own, for its tests.
pub fn create_package(dir: &Path) -> Result<Package, Error> {
    changes::require_empty(dir)?;
    let mut changes = FolderTransaction::new(dir);
    for file in PACKAGE.iter().filter(|file| file.path != manifest::NAME) {
        changes.create(file.path, file.bytes)?;
    }
    let dir = dir.canonicalize().map_err(Error::io("open", dir))?;
    let name = name_of(&dir)?;
    let mut manifest = embedded::toml(PACKAGE, manifest::NAME);
    manifest["package"]["name"] = value(&name);
    version::require_this_kit(&mut manifest);

    let mut above = (dir.ancestors()).filter_map(|dir| Some((dir, Manifest::read(dir).ok()?)));
    let project = match above.find(|(_, manifest)| manifest.get(&["workspace"]).is_some()) {
        Some((root, outer)) if outer.is_project() => {
            let project = Project::open(root)?;
            let starter = embedded::toml(PROJECT, "plugins/Cargo.toml");
            manifest["dev-dependencies"]["tenon-test"] =
                starter["dev-dependencies"]["tenon-test"].clone();
            changes.create(manifest::NAME, manifest.to_string())?;
            join(root, outer, dir.strip_prefix(root).unwrap_or(&dir))?;
            Some(project)
        }
        outer => {
            changes.create(manifest::NAME, stand_alone(manifest, outer.is_some()))?;
            template::write_cargo_settings(&mut changes)?;
            template::write_ignore_rules(&mut changes)?;
            changes.lay_out_sdk()?;
            None
        }
    };
    changes.commit();
    Ok(Package { name, dir, project })
}

fn name_of(dir: &Path) -> Result<String, Error> {
    let name = dir.file_name().unwrap_or_default().to_string_lossy();
    let library = name.replace('-', "_");
    let tested = embedded::toml(SDK, "Cargo.lock");
    let mut tested = tested["package"].as_array_of_tables().into_iter().flatten();
    let is_tenons =
        name.starts_with("tenon-") && tested.any(|it| it["name"].as_str() == Some(&name));
    let is_sound = name.starts_with(|first: char| first.is_ascii_alphabetic())
        && (library.chars()).all(|c| c.is_ascii_alphanumeric() || c == '_')
        && !RESERVED.split(' ').any(|word| word == library);
    match is_sound && !is_tenons {
        true => Ok(name.into()),
        false => Err(Error::BadPackageName(name.into())),
    }
}

fn join(root: &Path, mut manifest: Manifest, member: &Path) -> Result<(), Error> {
    let mut wanted = template::needed();
    wanted["workspace"]["members"] = value(Array::from_iter([crate_locations::inside(member)?]));
    manifest.add(&wanted);
    let mut changes = FolderTransaction::new(root);
    manifest.save(&mut changes)?;
    changes.commit();
    Ok(())
}

/// Adds what a project's root manifest would have supplied.
fn stand_alone(manifest: DocumentMut, is_in_a_workspace: bool) -> String {
    let mut more = template::needed();
    more.remove("workspace");
    version::record(&mut more);
    if let Some(patch) = more["patch"]["crates-io"].as_table_mut() {
        patch.decor_mut().set_prefix(
            "\n# The rest counts only when the package is built on its own, as by `cargo test`.\n\
             # `tenon upgrade` changes this version.\n",
        );
    }
    let workspace = match is_in_a_workspace {
        true => "\n[workspace]\nexclude = [\".tenon\"]\n",
        false => "",
    };
    format!("{manifest}{more}{workspace}")
}
