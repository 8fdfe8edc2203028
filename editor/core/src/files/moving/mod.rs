//! The undo steps that change where files are, or what references name. Each is one transaction.

pub(super) mod models;
pub(super) mod other_files;
mod relink;
mod trash;

use std::fs::{self, File};
use std::io::{self, ErrorKind};

use serde_json::value::RawValue;
use tenon_scene::{Record, moved_path};
use tenon_schema::{Catalog, Level, category};

pub(crate) use self::relink::Relink;
pub(super) use self::trash::TrashBin;
pub(crate) use self::trash::TrashMove;
use super::paths::{file_name, is_within, plain_path, project_files, relative, rust_sources};
use super::references::with_references_marked;
use super::{ProjectFiles, Transaction};
use crate::command::{Result, refuse, refused};
use crate::console::Console;

pub(super) const MANIFEST: &str = "Cargo.toml";

/// A file's contents before and after a move, if it names something that moves.
type Rewritten = Option<(Vec<u8>, Vec<u8>)>;

/// A file or a folder that goes from one project-relative path to another.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct PathChange {
    from: String,
    to: String,
}

impl PathChange {
    fn new(from: &str, to: &str) -> Self {
        let [from, to] = [from, to].map(plain_path);
        Self { from, to }
    }

    fn reverse(&mut self) {
        std::mem::swap(&mut self.from, &mut self.to);
    }

    fn changed_path(&self, path: &str) -> Option<String> {
        moved_path(path, &self.from, &self.to)
    }

    fn path(&self, path: &str) -> String {
        self.changed_path(path).unwrap_or_else(|| path.into())
    }

    fn follow(&self, catalog: &Catalog, record: &Record) -> Option<Record> {
        with_references_marked(catalog, record).with_asset_moved(&self.from, &self.to)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum FileMove {
    /// The file moves, and its references follow.
    Rename(PathChange),
    /// Only references change.
    Relink(Relink),
    /// Only files move: into the trash, or out of it.
    Trash(TrashMove),
}

impl FileMove {
    pub(crate) fn new(from: &str, to: &str) -> Self {
        Self::Rename(PathChange::new(from, to))
    }

    /// Makes it the move that takes itself back.
    pub(crate) fn reverse(&mut self) {
        match self {
            Self::Rename(change) => change.reverse(),
            Self::Relink(relink) => relink.is_undo ^= true,
            Self::Trash(trash) => trash.is_restoring ^= true,
        }
    }

    /// Add it last, as a transaction's writes use the paths from before it.
    pub(crate) fn add_to(&self, transaction: &mut Transaction) {
        if let Self::Rename(PathChange { from, to }) = self {
            transaction.rename(from, to);
        }
    }

    pub(crate) fn label(&self) -> String {
        match self {
            Self::Rename(change) => format!("Move {}", file_name(&change.from)),
            Self::Relink(relink) => format!("Relink {}", file_name(&relink.change.from)),
            Self::Trash(trash) => trash.label.clone(),
        }
    }

    /// What it does to every path, if it treats them all alike.
    fn change(&self) -> Option<&PathChange> {
        match self {
            Self::Rename(change) => Some(change),
            Self::Relink(relink) if !relink.is_undo => Some(&relink.change),
            Self::Relink(_) | Self::Trash(_) => None,
        }
    }

    /// The record with its references moved, if it has any that move.
    pub(crate) fn follow(&self, catalog: &Catalog, record: &Record) -> Option<Record> {
        match self {
            Self::Relink(relink) if relink.is_undo => relink.take_back(catalog, record),
            _ => self.change()?.follow(catalog, record),
        }
    }

    /// Where the file at `path` is afterwards.
    pub(crate) fn path(&self, path: &str) -> String {
        self.change().map_or(path.into(), |it| it.path(path))
    }

    /// Rewrites `undo`, the way back from an earlier move, to start from where this one has put
    /// things. Returns this move in the paths from before the earlier one, if it moves anything there.
    pub(crate) fn pass(&self, undo: &mut Self) -> Option<Self> {
        let Some(change) = self.change() else {
            return Some(self.clone());
        };
        match undo {
            Self::Rename(back) if back.from == change.from => {
                back.from.clone_from(&change.to);
                return None;
            }
            Self::Rename(back) => {
                let earlier = Self::new(&back.path(&change.from), &back.path(&change.to));
                (back.from, back.to) = (change.path(&back.from), change.path(&back.to));
                return Some(earlier);
            }
            Self::Relink(relink) => relink.follow_change(change),
            Self::Trash(trash) => trash.follow_change(change),
        }
        Some(self.clone())
    }
}

impl ProjectFiles {
    pub(crate) fn require_movable(&self, moved: &FileMove) -> Result<()> {
        let FileMove::Rename(change @ PathChange { from, to }) = moved else {
            return Ok(());
        };
        self.require_removable(from)?;
        self.new_file(to)?;
        if change.changed_path(to).is_some() {
            refuse!("a folder cannot move into itself");
        }
        if from.starts_with("assets/") != to.starts_with("assets/")
            && !category::accepts("scene", from)
        {
            refuse!("only a scene can move between assets/ and scenes/");
        }
        Ok(())
    }

    /// Whether the file or folder at `path` may leave its place.
    pub(crate) fn require_removable(&self, path: &str) -> Result<()> {
        self.require_own(path)?;
        if self.data_file(path)?.symlink_metadata().is_err() {
            refuse!("`{path}` does not exist");
        }
        self.require_not_main_scene(path)
    }

    fn require_not_main_scene(&self, path: &str) -> Result<()> {
        if is_within(tenon_engine::MAIN_SCENE, path) {
            refuse!("the game starts with the main scene, so it must stay where it is");
        }
        Ok(())
    }

    /// Models, shaders, the manifest and recordings.
    pub(crate) fn follow_in_other_files(
        &self,
        transaction: &mut Transaction,
        moved: &FileMove,
    ) -> Result<()> {
        let (change, only) = match moved {
            FileMove::Rename(change) => (change.clone(), None),
            FileMove::Relink(relink) => relink.in_other_files(),
            FileMove::Trash(_) => return Ok(()),
        };
        let mut follow =
            |path: &str, rewrite: &dyn Fn(File, &str, &PathChange) -> io::Result<Rewritten>| {
                if only.is_some_and(|it| !it.contains(path)) || self.require_own(path).is_err() {
                    return Ok(());
                }
                // What the project cannot reach names nothing in it.
                let file = self.root.resolve_in_project(path).ok();
                let Some(file) = file.filter(|file| file.is_file()) else {
                    return Ok(());
                };
                if let Some((old, new)) = rewrite(File::open(file)?, path, &change)? {
                    transaction.write(path, Some(&old), new);
                }
                Ok::<_, io::Error>(())
            };
        let failed = |path: &str, error| refused(format!("{path}: {error}"));
        let files = self.list();
        for path in files.iter().filter(|it| category::accepts("model", it)) {
            follow(path, &models::follow).map_err(|error| failed(path, error))?;
        }
        let shaders = Vec::from_iter(files.iter().filter(|it| category::accepts("shader", it)));
        let known: std::collections::HashSet<&str> = shaders.iter().map(|it| it.as_str()).collect();
        let rewrite = |file, path: &str, change: &PathChange| {
            other_files::follow_in_shader(file, path, change, &|it| known.contains(it))
        };
        for path in shaders {
            follow(path, &rewrite).map_err(|error| failed(path, error))?;
        }
        follow(MANIFEST, &other_files::follow_in_manifest)
            .map_err(|error| failed(MANIFEST, error))?;

        // A scene that is relinked has moved already.
        if has_scene_within(files, &change.from) || has_scene_within(files, &change.to) {
            let all = project_files(self.project.dir(), &[]);
            for path in all.filter_map(|file| relative(self.project.dir(), &file)) {
                match follow(&path, &other_files::follow_in_recording) {
                    // It is no recording that this user could play.
                    Err(error) if error.kind() == ErrorKind::PermissionDenied => {}
                    result => result.map_err(|error| failed(&path, error))?,
                }
            }
        }
        Ok(())
    }

    /// Code is its author's to change, so a path in it is only pointed out.
    pub(crate) fn report_paths_in_code(&self, moved: &FileMove, console: &Console) {
        let Some(PathChange { from, to }) = moved.change() else {
            return;
        };
        for file in rust_sources(self.project.dir()) {
            let source = fs::read_to_string(&file).unwrap_or_default();
            if lines_that_name(&source, from).next().is_some() {
                let file = relative(self.project.dir(), &file).unwrap_or_default();
                let text = format!("{file} still names {from}, which is now {to}.");
                console.say(Level::Warning, text);
            }
        }
    }
}

pub(super) fn has_scene_within(files: &[String], place: &str) -> bool {
    (files.iter()).any(|path| is_within(path, place) && category::accepts("scene", path))
}

/// The numbers of the lines of Rust that have a string with `path`, or with a path under it.
pub(super) fn lines_that_name(source: &str, path: &str) -> impl Iterator<Item = usize> {
    let quoted = ['"', '/', '#'].map(|next| format!("\"{path}{next}"));
    let lines = (1..).zip(source.lines());
    let lines = lines.filter(move |(_, line)| quoted.iter().any(|quoted| line.contains(quoted)));
    lines.map(|(number, _)| number)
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
