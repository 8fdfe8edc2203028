//! Copies files from anywhere into the project, under names that are free.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tenon_schema::{Level, category};

use super::moving::{TrashBin, models};
use super::paths::{DATA_DIRS, file_name, folder_of, from_the_top, plain_path, split_ending};
use super::{ProjectFiles, TrashMove};
use crate::command::{Error, Result, refuse, refused};
use crate::console::Console;

/// More than this is sure to be the wrong folder.
const MAX_ENTRIES: usize = 100_000;

impl ProjectFiles {
    /// Copies `sources` into the trash. Returns the move that brings them into `folder`, and the path
    /// that each will have.
    pub(crate) fn stage_import(
        &self,
        sources: &[PathBuf],
        folder: &str,
        console: &Console,
    ) -> Result<(TrashMove, Vec<String>)> {
        let folder = plain_path(folder);
        self.require_own(&folder)?;
        if !DATA_DIRS.contains(&&*folder) && self.data_file(&folder)?.is_file() {
            refuse!("`{folder}` is not a folder");
        }
        if folder.split('/').any(|name| name.starts_with('.')) {
            refuse!("`{folder}` is hidden, so its files would not go with the game");
        }
        let mut plan = ImportPlan::new(self);
        let paths = sources.iter().map(|source| plan.add(source, &folder));
        let paths = paths.collect::<Result<Vec<_>>>()?;
        let label = match &paths[..] {
            [] => refuse!("there is no file to import"),
            [only] => format!("Import {}", file_name(only)),
            several => format!("Import {} Files", several.len()),
        };
        plan.add_what_models_name()?;

        let bin = TrashBin::create(self)?;
        if let Err(error) = plan.copy_into(&bin) {
            bin.discard();
            return Err(error);
        }
        for warning in &plan.warnings {
            console.say(Level::Warning, warning);
        }
        let new = plan.copies.keys().chain(&plan.folders).map(String::as_str);
        Ok((bin.restoring(self, label, new), paths))
    }
}

/// What to copy where. Its strings are project-relative paths.
struct ImportPlan<'a> {
    files: &'a ProjectFiles,
    /// The source of each new file.
    copies: BTreeMap<String, PathBuf>,
    folders: Vec<String>,
    /// Where each source will be found, by its real path.
    places: BTreeMap<PathBuf, String>,
    /// The new paths in lower case, as some systems tell no cases apart, and whether each is a folder.
    taken: BTreeMap<String, bool>,
    /// For each model, the file that each of its URIs is to name.
    targets: BTreeMap<String, BTreeMap<String, String>>,
    warnings: BTreeSet<String>,
}

impl<'a> ImportPlan<'a> {
    fn new(files: &'a ProjectFiles) -> Self {
        Self {
            files,
            copies: BTreeMap::new(),
            folders: Vec::new(),
            places: BTreeMap::new(),
            taken: BTreeMap::new(),
            targets: BTreeMap::new(),
            warnings: BTreeSet::new(),
        }
    }

    /// Adds a file or a folder that the user has chosen, and returns its new path.
    fn add(&mut self, source: &Path, folder: &str) -> Result<String> {
        let real = source.canonicalize().map_err(failed(source))?;
        let shown = source.display();
        let name = source.file_name().or(real.file_name()).unwrap_or_default();
        let Some(name) = name.to_str().filter(|it| !it.is_empty()) else {
            refuse!("{shown} cannot be imported: it has no name in UTF-8");
        };
        if self.files.project.dir().starts_with(&real) {
            refuse!("{shown} cannot be imported: it holds the project itself");
        }
        if !real.is_dir() && !real.is_file() {
            refuse!("{shown} cannot be imported: it is neither a file nor a folder");
        }
        if !folder.starts_with("assets") && real.is_file() && !category::accepts("scene", name) {
            refuse!("{shown} is not a scene, so it belongs under assets/");
        }
        let path = self.free_path(folder, name, real.is_dir());
        match real.is_dir() {
            true => self.add_folder(source, &path)?,
            false => self.add_file(source, &path)?,
        }
        Ok(path)
    }

    fn add_file(&mut self, source: &Path, path: &str) -> Result<()> {
        let real = source.canonicalize().map_err(failed(source))?;
        self.places.entry(real).or_insert_with(|| path.into());
        self.copies.insert(path.into(), source.into());
        self.take(path, false)
    }

    fn add_folder(&mut self, source: &Path, path: &str) -> Result<()> {
        self.folders.push(path.into());
        self.take(path, true)?;
        let entries = fs::read_dir(source).and_then(Iterator::collect::<io::Result<Vec<_>>>);
        let mut entries = entries.map_err(failed(source))?;
        entries.sort_by_key(fs::DirEntry::file_name);
        for entry in entries {
            let (inner, name) = (entry.path(), entry.file_name());
            let kind = entry.file_type().map_err(failed(&inner))?;
            match name.to_str() {
                Some(name) if name.starts_with('.') => {}
                Some(name) if kind.is_dir() => {
                    self.add_folder(&inner, &self.free_path(path, name, true))?
                }
                Some(name) if kind.is_file() => {
                    self.add_file(&inner, &self.free_path(path, name, false))?
                }
                _ => {
                    let why = "it is a link or a device, or its name is not UTF-8";
                    (self.warnings).insert(format!("{} is left out: {why}.", inner.display()));
                }
            }
        }
        Ok(())
    }

    fn take(&mut self, path: &str, is_folder: bool) -> Result<()> {
        for above in from_the_top(folder_of(path)) {
            self.taken.insert(above.to_lowercase(), true);
        }
        self.taken.insert(path.to_lowercase(), is_folder);
        if self.copies.len() + self.folders.len() > MAX_ENTRIES {
            refuse!("more than {MAX_ENTRIES} files cannot be imported at once");
        }
        Ok(())
    }

    fn free_path(&self, folder: &str, name: &str, is_folder: bool) -> String {
        let mut paths = possible_paths(folder, name, is_folder);
        let free = paths.find(|path| self.is_free(path));
        free.expect("there is no end to the names")
    }

    fn is_free(&self, path: &str) -> bool {
        !self.taken.contains_key(&path.to_lowercase())
            && self.files.root.locate(path).symlink_metadata().is_err()
    }

    fn add_what_models_name(&mut self) -> Result<()> {
        let mut copies = self.copies.clone();
        copies.retain(|path, _| category::accepts("model", path));
        for (model, source) in copies {
            let uris = File::open(&source).and_then(models::uris);
            for uri in uris.map_err(failed(&source))? {
                match self.add_named_file(&model, &source, &uri)? {
                    Ok(target) => {
                        let targets = self.targets.entry(model.clone()).or_default();
                        targets.insert(uri, target);
                    }
                    Err(why) => {
                        (self.warnings).insert(format!("{model} names {uri}, which {why}."));
                    }
                }
            }
        }
        Ok(())
    }

    /// Gives the path that a buffer or an image will have, or else why it is not brought along.
    fn add_named_file(
        &mut self,
        model: &str,
        model_source: &Path,
        uri: &str,
    ) -> Result<Result<String, &'static str>> {
        let relative = uri.replace('\\', "/");
        if relative.starts_with('/') || relative.contains(':') {
            return Ok(Err("is not a relative path, and is left out"));
        }
        let source = model_source.with_file_name("").join(&relative);
        let Some(real) = source.canonicalize().ok().filter(|it| it.is_file()) else {
            return Ok(Err("was not found"));
        };
        let in_place = models::resolve(model, &relative);
        let copy = in_place
            .as_ref()
            .filter(|it| self.copies.get(*it) == Some(&source));
        if let Some(path) = copy.or(self.places.get(&real)) {
            return Ok(Ok(path.clone()));
        }
        // A stranger's model must not get just any of the user's files into their game.
        let name = real.to_string_lossy().to_lowercase();
        let mut endings = ["bin", "glbin", "png", "jpg", "jpeg", "webp", "ktx2"].into_iter();
        if !endings.any(|ending| name.rsplit('.').next() == Some(ending)) {
            return Ok(Err("is neither a .bin file nor an image, and is left out"));
        }

        // It keeps its place below the model if it can, so that the model stays as it is.
        let home = folder_of(model);
        let below = in_place.filter(|_| !relative.contains(".."));
        let folder = below.as_deref().map(folder_of);
        let folder = folder.filter(|it| self.can_be_folder(it)).unwrap_or(home);
        for path in possible_paths(folder, file_name(&relative), false) {
            if self.is_free(&path) {
                self.add_file(&source, &path)?;
                return Ok(Ok(path));
            }
            let existing = self.files.root.resolve(&path);
            if existing.is_ok_and(|file| has_same_bytes(&file, &real).unwrap_or(false)) {
                self.places.insert(real, path.clone());
                return Ok(Ok(path));
            }
        }
        unreachable!("there is no end to the names")
    }

    fn can_be_folder(&self, path: &str) -> bool {
        from_the_top(path).all(|path| {
            let on_disk = self.files.root.locate(path).symlink_metadata();
            !file_name(path).starts_with('.')
                && self.files.require_own(path).is_ok()
                && self.taken.get(&path.to_lowercase()) != Some(&false)
                && !on_disk.is_ok_and(|it| !it.is_dir())
        })
    }

    fn copy_into(&self, bin: &TrashBin) -> Result<()> {
        for path in &self.folders {
            fs::create_dir_all(bin.file_of(path)).map_err(failed(Path::new(path)))?;
        }
        for (path, source) in &self.copies {
            (self.copy(source, path, &bin.file_of(path))).map_err(failed(source))?;
        }
        Ok(())
    }

    /// The copy gets the user's usual permissions, also if its source is read-only.
    fn copy(&self, source: &Path, path: &str, copy: &Path) -> io::Result<()> {
        let rewritten = match self.targets.get(path) {
            Some(targets) => models::rewrite_uris(File::open(source)?, |uri| {
                (targets.get(uri)).map_or(Ok(None), |target| models::uri_for(path, target, uri))
            })?,
            None => None,
        };
        fs::create_dir_all(copy.with_file_name(""))?;
        let mut file = File::create_new(copy)?;
        match rewritten {
            Some((_, bytes)) => file.write_all(&bytes),
            None => io::copy(&mut File::open(source)?, &mut file).map(drop),
        }
    }
}

/// `tree.glb`, `tree-2.glb` and so on, without what would hide the file or keep it from being named.
fn possible_paths(folder: &str, name: &str, is_folder: bool) -> impl Iterator<Item = String> {
    let name = name.replace([':', '\\'], "-");
    let name = match name.strip_prefix('.') {
        Some(rest) => format!("_{rest}"),
        None => name,
    };
    (1..).map(move |number| {
        let (stem, ending) = match is_folder {
            true => (name.as_str(), ""),
            false => split_ending(&name),
        };
        match number {
            1 => format!("{folder}/{name}"),
            _ => format!("{folder}/{stem}-{number}{ending}"),
        }
    })
}

fn has_same_bytes(a: &Path, b: &Path) -> io::Result<bool> {
    let hash = |path| {
        io::Result::Ok(
            blake3::Hasher::new()
                .update_reader(File::open(path)?)?
                .finalize(),
        )
    };
    Ok(a.is_file() && a.metadata()?.len() == b.metadata()?.len() && hash(a)? == hash(b)?)
}

fn failed(source: &Path) -> impl Fn(io::Error) -> Error {
    move |error| refused(format!("{} cannot be imported: {error}", source.display()))
}
