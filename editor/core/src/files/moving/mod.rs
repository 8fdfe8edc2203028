//! Moves a file or a folder, and the references to it, as one transaction.

mod models;
mod other_files;

use std::fs::{self, File};
use std::io::{self, ErrorKind};

use serde_json::value::RawValue;
use tenon_migrate::Locate;
use tenon_migrate::fit;
use tenon_scene::{Patch, Prefabs, Record, SceneFile, moved_path};
use tenon_schema::{Catalog, Level, Path, Value, category};

use super::transaction::Transaction;
use crate::Error;
use crate::command::refused;
use crate::editor::Editor;

/// A file's contents before and after a move, if it names something that moves.
type Rewritten = Option<(Vec<u8>, Vec<u8>)>;

/// A file or a folder that goes from one project-relative path to another.
pub(crate) struct Move {
    from: String,
    to: String,
}

impl Move {
    fn new(from: &str, to: &str) -> Self {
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

    fn changed_path(&self, path: &str) -> Option<String> {
        moved_path(path, &self.from, &self.to)
    }

    /// Where `path` is afterwards.
    fn path(&self, path: &str) -> String {
        self.changed_path(path).unwrap_or_else(|| path.into())
    }
}

impl Editor {
    /// This is an undo step, though it leaves the scene as saved or unsaved as it was.
    pub(crate) fn move_asset(&mut self, from: &str, to: &str) -> Result<(), Error> {
        self.require_editing("moving a file")?;
        let mut moved = Move::new(from, to);
        self.move_files(&moved)?;
        self.report_paths_in_code(&moved);
        let label = format!("Move {}", moved.from.rsplit('/').next().unwrap_or_default());
        moved.reverse();
        self.history.commit_move(label, moved);
        Ok(())
    }

    pub(crate) fn move_files(&mut self, moved: &Move) -> Result<(), Error> {
        self.require_movable(moved)?;
        self.flush_recovery();
        let catalog = self.code.live.catalog.clone();
        let follow = |record: &Record| {
            with_references_marked(&catalog, record).with_asset_moved(&moved.from, &moved.to)
        };
        let (new_path, mut rewrite) = (|path: &str| moved.path(path), |it: &Record| Ok(follow(it)));

        // Every document must be readable: one that is not would be left with a broken reference.
        let (mut transaction, mut open_file) = (Transaction::new(&self.root), None);
        for path in self.files.documents() {
            let rewritten = transaction.rewrite_document(&path, &mut rewrite)?;
            if self.scene.path.as_ref() == Some(&path) {
                open_file = Some(rewritten.file);
            }
        }
        if (self.scene.file.as_mut()).is_some_and(SceneFile::changed_on_disk) {
            let path = self.scene.path.clone().unwrap_or_default();
            return Err(Error::ChangedOnDisk(path));
        }
        self.follow_in_other_files(&mut transaction, moved)?;
        for orphan in self.recovery.all_orphans() {
            orphan.rewrite(&mut transaction, &new_path, &mut rewrite)?;
        }
        self.recovery
            .stage(&mut transaction, &Patch::default(), &new_path, &follow)
            .map_err(refused)?;
        let menu_values = (self.menus.values()).rewritten(&mut transaction, &catalog, follow)?;
        transaction.rename(&moved.from, &moved.to);
        transaction.commit()?;

        self.menus.set_values(menu_values);
        self.tuned.rewrite(follow);
        self.files.list_again();
        self.prefabs = Prefabs::load(self.project.dir());
        self.scene.path = self.scene.path.as_deref().map(new_path);
        if let Some((mut file, path)) = open_file.zip(self.scene.path.as_ref()) {
            file.moved_to(self.project.dir().join(path));
            self.scene.file = Some(self.files.staged(file));
        }
        let mut patch = self.scene.document.rewritten(follow);
        self.scene.swap(&mut patch, &self.prefabs);
        let (path, saved) = (self.scene.path.clone(), self.scene.saved_records());
        self.recovery.rebase(path, saved);
        self.renew_edit_session();
        Ok(())
    }

    fn require_movable(&self, moved @ Move { from, to }: &Move) -> Result<(), Error> {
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
    fn follow_in_other_files(
        &self,
        transaction: &mut Transaction,
        moved: &Move,
    ) -> Result<(), Error> {
        let mut follow = |path: &str, rewrite: fn(File, &str, &Move) -> io::Result<Rewritten>| {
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
        let (files, manifest) = (&self.files.list, "Cargo.toml");
        for path in files.iter().filter(|it| category::accepts("model", it)) {
            follow(path, models::follow).map_err(|error| failed(path, error))?;
        }
        follow(manifest, other_files::follow_in_manifest)
            .map_err(|error| failed(manifest, error))?;

        let is_moved_scene =
            |path: &String| category::accepts("scene", path) && moved.changed_path(path).is_some();
        if files.iter().any(is_moved_scene) {
            let all = super::project_files(self.project.dir(), &[]);
            for path in all.filter_map(|file| super::relative(self.project.dir(), &file)) {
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
    fn report_paths_in_code(&self, Move { from, to }: &Move) {
        let quoted = ['"', '/', '#'].map(|next| format!("\"{from}{next}"));
        for file in super::rust_sources(self.project.dir()) {
            let source = fs::read_to_string(&file).unwrap_or_default();
            if quoted.iter().any(|quoted| source.contains(quoted)) {
                let file = super::relative(self.project.dir(), &file).unwrap_or_default();
                let text = format!("{file} still names {from}, which is now {to}.");
                self.say(Level::Warning, text);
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
            let field = Path::field(&*key)
                .locate(descriptor)
                .ok()
                .map(|place| place.attribute);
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
