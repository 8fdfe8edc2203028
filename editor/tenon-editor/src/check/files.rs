//! The files that go with the game, and whether references to them hold.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, ensure};
use tenon_assets::Shader;
use tenon_engine::AssetRoot;
use tenon_scene::Prefabs;
use tenon_schema::category;
use tenon_shader::ShaderLoader;
use tenon_stage::Assets;
use walkdir::WalkDir;

use super::finding::{Finding, FindingLocation, Kind};

/// Links can make a few folders look like very many.
const MAX_ENTRIES: usize = 1_000_000;

type Verdict = Result<(), String>;

pub struct Files {
    pub root: AssetRoot,
    pub prefabs: Prefabs,
    /// Each file's project-relative path, under the form in which spellings compare equal.
    listed: Arc<BTreeMap<PathBuf, String>>,
    /// By category and reference.
    verdicts: BTreeMap<(String, String), Verdict>,
    /// Keeps them, as every material that has one asks for its parameters.
    shaders: Assets,
}

impl Files {
    /// Finds the scenes under `scenes/` and all under `assets/`, apart from hidden files and links
    /// that `root` refuses.
    pub fn list(root: AssetRoot, findings: &mut Vec<Finding>) -> Result<Self> {
        let mut listed = BTreeMap::new();
        let own = ["assets", "scenes"].map(String::from);
        for folder in own.into_iter().chain(root.package_folders()) {
            list_folder(&root, &folder, &mut listed, findings)?;
        }
        let listed = Arc::new(listed);
        Ok(Self {
            prefabs: root.load_prefabs(),
            shaders: listed_assets(&root, &listed),
            root,
            listed,
            verdicts: BTreeMap::new(),
        })
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.listed.values().map(String::as_str)
    }

    /// Whether the exported game could use `reference` as a file of `category`.
    pub fn check(&mut self, category: &str, reference: &str) -> Verdict {
        let key = (category.into(), reference.into());
        if !self.verdicts.contains_key(&key) {
            let verdict = self.check_reference(category, reference);
            self.verdicts.insert(key.clone(), verdict);
        }
        self.verdicts[&key].clone()
    }

    /// Looks for damage in the files that no document names, since code may.
    pub fn check_the_rest(&self) -> Vec<Finding> {
        let references = self.verdicts.keys();
        let named = BTreeSet::from_iter(references.map(|(_, it)| category::split_clip(it).0));
        let check = |path: &str| {
            let mut categories =
                ["model", "texture", "sound", "shader", "font", "panorama"].into_iter();
            let category = categories.find(|category| category::accepts(category, path))?;
            let problem = self.check_reference(category, path).err()?;
            let is_for_importing = problem.ends_with(tenon_shader::NO_HOOK);
            (!is_for_importing).then(|| FindingLocation::file(path).warning(Kind::Asset, problem))
        };
        let unnamed = self.paths().filter(|path| !named.contains(path));
        unnamed.filter_map(check).collect()
    }

    fn check_reference(&self, category: &str, reference: &str) -> Verdict {
        let (path, clip) = match category {
            "clip" => category::split_clip(reference),
            _ => (reference, None),
        };
        if !self.listed.contains_key(Path::new(path)) {
            return Err(self.why_unlisted(path));
        }
        if !category::accepts(category, path) {
            let endings = category::endings(category).join(", ");
            return Err(format!("`{path}` is not a {category} ({endings})"));
        }
        let assets = listed_assets(&self.root, &self.listed);
        match category {
            "model" => drop(assets.model(path)),
            "clip" => {
                let found = assets.wait_for_clips(path).get(clip).map(drop);
                found.map_err(|problem| format!("`{reference}`: {problem}"))?;
            }
            "texture" => drop(assets.texture(path)),
            "font" => drop(assets.load::<tenon_text::Font>(path)),
            "panorama" => drop(assets.load::<tenon_assets::Panorama>(path)),
            "shader" => tenon_shader::check_backends(&*self.shader(path)?)
                .map_err(|it| format!("{path}: {it}"))?,
            "sound" => tenon_devices::check_sound(&self.root, path).map_err(text)?,
            "prefab" => self.prefabs.check(path).map_err(text)?,
            _ => {}
        }
        assets.wait();
        assets.problems().first().map(text).map_or(Ok(()), Err)
    }

    pub fn shader(&self, path: &str) -> Result<Arc<Shader>, String> {
        let shader = self.shaders.wait_for::<ShaderLoader>(path);
        (self.shaders.problem::<ShaderLoader>(path))
            .map_or(Ok(shader), |it| Err(it.cause.to_string()))
    }

    fn why_unlisted(&self, path: &str) -> String {
        match self.root.resolve_in_project(path) {
            Ok(file) if !file.exists() => format!("`{path}` is missing"),
            Ok(_) => format!(
                "`{path}` does not go with the game: only scenes under scenes/ and files under \
                 assets/ do, spelt in the same case, and none that is hidden or a refused link"
            ),
            Err(refusal) => refusal.to_string(),
        }
    }
}

/// A store that, like the exported game, has only the listed files.
fn listed_assets(root: &AssetRoot, listed: &Arc<BTreeMap<PathBuf, String>>) -> Assets {
    let (root, listed) = (root.clone(), listed.clone());
    Assets::new(move |path: &str| {
        if !listed.contains_key(Path::new(path)) {
            return Err(io::ErrorKind::NotFound.into());
        }
        std::fs::read(root.resolve(path).map_err(io::Error::other)?)
    })
}

fn text(error: impl ToString) -> String {
    error.to_string()
}

fn list_folder(
    root: &AssetRoot,
    folder: &str,
    listed: &mut BTreeMap<PathBuf, String>,
    findings: &mut Vec<Finding>,
) -> Result<()> {
    let top = root.locate(folder);
    if top.symlink_metadata().is_err() {
        return Ok(());
    }
    let relative = |path: &Path| Path::new(folder).join(path.strip_prefix(&top).unwrap_or(path));
    let spelt = |path: &Path| {
        let names = relative(path);
        Vec::from_iter(names.iter().map(|name| name.to_string_lossy())).join("/")
    };
    let mut entries = (WalkDir::new(&top).follow_links(true).into_iter())
        .filter_entry(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    let mut count = 0;
    while let Some(entry) = entries.next() {
        count += 1;
        ensure!(
            count <= MAX_ENTRIES,
            "{folder}/ has over {MAX_ENTRIES} files"
        );
        let entry = match entry {
            Ok(entry) => entry,
            Err(error) => {
                let path = error.path().unwrap_or(&top);
                let place = FindingLocation::file(spelt(path));
                findings.push(match error.io_error() {
                    Some(cause) if !path.is_symlink() => place.error(Kind::File, cause),
                    _ => place.warning(Kind::File, "left out: it is a broken link, or a loop"),
                });
                continue;
            }
        };
        let (path, kind) = (spelt(entry.path()), entry.file_type());
        let resolved = match folder {
            "scenes" => root.resolve_in_project(&path),
            _ => root.resolve(&path),
        };
        let refusal = match resolved {
            _ if relative(entry.path()).to_str().is_none() => "its name is not UTF-8".into(),
            Err(refusal) => refusal.to_string(),
            Ok(_) if kind.is_dir() => continue,
            Ok(_) if !kind.is_file() => "it is not a file".into(),
            Ok(_) => {
                if folder != "scenes" || category::accepts("scene", &path) {
                    listed.insert(path.clone().into(), path);
                }
                continue;
            }
        };
        findings
            .push(FindingLocation::file(path).warning(Kind::File, format!("left out: {refusal}")));
        if kind.is_dir() {
            entries.skip_current_dir();
        }
    }
    Ok(())
}
