//! Moves a file or a folder, and the references to it, as one transaction.

mod models;
mod other_files;

use std::fs::{self, File};
use std::io::{self, ErrorKind};

use serde_json::value::RawValue;
use tenon_migrate::Locate;
use tenon_migrate::fit;
use tenon_scene::{Record, moved_path};
use tenon_schema::{Catalog, Level, Path, Value, category};

use super::paths::{project_files, relative, rust_sources};
use super::{ProjectFiles, Transaction};
use crate::command::{Result, refused};
use crate::console::Console;

/// A file's contents before and after a move, if it names something that moves.
type Rewritten = Option<(Vec<u8>, Vec<u8>)>;

/// A file or a folder that goes from one project-relative path to another.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct FileMove {
    from: String,
    to: String,
}

impl FileMove {
    pub(crate) fn new(from: &str, to: &str) -> Self {
        // References are compared as text, and have no `./`, `//` or closing `/`.
        let [from, to] = [from, to].map(|path| {
            let names = path.split('/').enumerate();
            let names = names.filter(|&(index, name)| index == 0 || !matches!(name, "" | "."));
            Vec::from_iter(names.map(|(_, name)| name)).join("/")
        });
        Self { from, to }
    }

    /// Makes it the move that takes itself back.
    pub(crate) fn reverse(&mut self) {
        std::mem::swap(&mut self.from, &mut self.to);
    }

    /// Add it last, as a transaction's writes use the paths from before it.
    pub(crate) fn add_to(&self, transaction: &mut Transaction) {
        transaction.rename(&self.from, &self.to);
    }

    pub(crate) fn label(&self) -> String {
        format!("Move {}", self.from.rsplit('/').next().unwrap_or_default())
    }

    /// The record with its references moved, if it has any that move.
    pub(crate) fn follow(&self, catalog: &Catalog, record: &Record) -> Option<Record> {
        with_references_marked(catalog, record).with_asset_moved(&self.from, &self.to)
    }

    /// Rewrites `undo`, the way back from an earlier move, to start from where this one has put
    /// things. Returns this move in the paths from before the earlier one, if it moves anything there.
    pub(crate) fn pass(&self, undo: &mut Self) -> Option<Self> {
        if self.from == undo.from {
            undo.from.clone_from(&self.to);
            return None;
        }
        let earlier = Self {
            from: undo.path(&self.from),
            to: undo.path(&self.to),
        };
        (undo.from, undo.to) = (self.path(&undo.from), self.path(&undo.to));
        Some(earlier)
    }

    fn changed_path(&self, path: &str) -> Option<String> {
        moved_path(path, &self.from, &self.to)
    }

    /// Where `path` is afterwards.
    pub(crate) fn path(&self, path: &str) -> String {
        self.changed_path(path).unwrap_or_else(|| path.into())
    }
}

impl ProjectFiles {
    pub(crate) fn require_movable(&self, moved @ FileMove { from, to }: &FileMove) -> Result<()> {
        let (source, _) = (self.data_file(from)?, self.new_file(to)?);
        let main_scene = self.project.main_scene();
        let problem = if source.symlink_metadata().is_err() {
            &format!("`{from}` does not exist")
        } else if moved.changed_path(to).is_some() {
            "a folder cannot move into itself"
        } else if main_scene.starts_with(self.project.dir().join(from)) {
            "the game starts with the main scene, so it must stay where it is"
        } else if from.starts_with("assets/") != to.starts_with("assets/")
            && !category::accepts("scene", from)
        {
            "only a scene can move between assets/ and scenes/"
        } else {
            return Ok(());
        };
        Err(refused(problem))
    }

    /// Models, the manifest and recordings.
    pub(crate) fn follow_in_other_files(
        &self,
        transaction: &mut Transaction,
        moved: &FileMove,
    ) -> Result<()> {
        let mut follow =
            |path: &str, rewrite: fn(File, &str, &FileMove) -> io::Result<Rewritten>| {
                // What the project cannot reach names nothing in it.
                let file = self.root.resolve_in_project(path).ok();
                let Some(file) = file.filter(|file| file.is_file()) else {
                    return Ok(());
                };
                if let Some((old, new)) = rewrite(File::open(file)?, path, moved)? {
                    transaction.write(path, Some(&old), new);
                }
                Ok::<_, io::Error>(())
            };
        let failed = |path: &str, error| refused(format!("{path}: {error}"));
        let (files, manifest) = (self.list(), "Cargo.toml");
        for path in files.iter().filter(|it| category::accepts("model", it)) {
            follow(path, models::follow).map_err(|error| failed(path, error))?;
        }
        follow(manifest, other_files::follow_in_manifest)
            .map_err(|error| failed(manifest, error))?;

        let is_moved_scene =
            |path: &String| category::accepts("scene", path) && moved.changed_path(path).is_some();
        if files.iter().any(is_moved_scene) {
            let all = project_files(self.project.dir(), &[]);
            for path in all.filter_map(|file| relative(self.project.dir(), &file)) {
                match follow(&path, other_files::follow_in_recording) {
                    // It is no recording that this user could play.
                    Err(error) if error.kind() == ErrorKind::PermissionDenied => {}
                    result => result.map_err(|error| failed(&path, error))?,
                }
            }
        }
        Ok(())
    }

    /// Code is its author's to change, so a path in it is only pointed out.
    pub(crate) fn report_paths_in_code(&self, FileMove { from, to }: &FileMove, console: &Console) {
        let quoted = ['"', '/', '#'].map(|next| format!("\"{from}{next}"));
        for file in rust_sources(self.project.dir()) {
            let source = fs::read_to_string(&file).unwrap_or_default();
            if quoted.iter().any(|quoted| source.contains(quoted)) {
                let file = relative(self.project.dir(), &file).unwrap_or_default();
                let text = format!("{file} still names {from}, which is now {to}.");
                console.say(Level::Warning, text);
            }
        }
    }
}

/// `text` with other strings in place of values that were borrowed from it, if there are any.
fn replace_json_strings(text: &str, mut replacements: Vec<(&RawValue, String)>) -> Option<String> {
    let start_of = |value: &RawValue| value.get().as_ptr().addr() - text.as_ptr().addr();
    replacements.sort_by_key(|(old, _)| start_of(old));
    let (mut result, mut copied) = (String::new(), 0);
    for (old, new) in &replacements {
        result.push_str(&text[copied..start_of(old)]);
        result.push_str(&serde_json::Value::from(new.as_str()).to_string());
        copied = start_of(old) + old.get().len();
    }
    (!replacements.is_empty()).then(|| result + &text[copied..])
}

/// The record with each plain string that the code reads as an asset reference written as one. A
/// hand leaves such strings, and so does a `String` field that became a reference.
fn with_references_marked(catalog: &Catalog, record: &Record) -> Record {
    let mut record = record.clone();
    for (name, stored) in record.all_components_mut().flat_map(|it| it.iter_mut()) {
        let Some(descriptor) = catalog.get(name) else {
            continue;
        };
        let fitted = fit(descriptor, stored, None).values;
        for (key, value) in &mut stored.values {
            let location = Path::field(&*key).locate(descriptor);
            let field = location.ok().map(|it| it.attribute);
            let Some(read) = fitted.iter().find(|it| Some(it.field as usize) == field) else {
                continue;
            };
            value.visit_mut(&mut |part| {
                if let Value::String(text) = part
                    && read
                        .value
                        .any(&mut |it| matches!(it, Value::Asset(path) if path == text))
                {
                    *part = Value::Asset(std::mem::take(text));
                }
            });
        }
    }
    record
}
