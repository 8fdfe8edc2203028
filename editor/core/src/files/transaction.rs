//! Changes to several of a project's files, which are made together or not at all.
//!
//! Before any file changes, its old contents and a list of all the changes go into a folder of their
//! own. Removing that list commits. While it is there, the changes can be taken back: at once after
//! a failed write, or by the next editor after a kill.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tenon_engine::AssetRoot;
use tenon_scene::{Document, DocumentDelta, Record, SceneFile, write_atomically, write_staged};

use super::paths::{MENU_VALUES_FILE, RECOVERY_DIR, is_journal_name};
use super::require_own;
use crate::command::{Result, refuse, refused};

/// Where the editor's writes wait until they are whole. These paths are project-relative.
pub(crate) const STAGING_DIR: &str = ".tenon/staging";
const BACKUP_DIR: &str = ".tenon/transaction";
const LIST_FILE: &str = ".tenon/transaction/changes.json";
const LOCK_FILE: &str = ".tenon/transaction.lock";

/// Gives the record that is to take another's place, if there is one.
pub(crate) type Rewrite<'a> = dyn FnMut(&Record) -> Result<Option<Record>> + 'a;

/// Nothing on disk changes before [`Transaction::commit`].
pub(crate) struct Transaction {
    root: AssetRoot,
    changes: Vec<FileOperation>,
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
enum FileOperation {
    /// `before` and `after` are hashes. A new file has no `before`.
    Write {
        path: String,
        before: Option<String>,
        after: String,
        #[serde(skip)]
        bytes: Vec<u8>,
    },
    Move {
        from: String,
        to: String,
    },
    CreateFolder {
        path: String,
    },
}

/// A scene or a prefab as it will be once its transaction is committed.
pub(crate) struct RewrittenDocument {
    pub(crate) file: SceneFile,
    pub(crate) document: Document,
    /// How many of its records change.
    pub(crate) changed: usize,
}

impl Transaction {
    pub(crate) fn new(root: &AssetRoot) -> Self {
        Self {
            root: root.clone(),
            changes: Vec::new(),
        }
    }

    /// Gives a file new contents, provided that it still holds `old`, or for `None` does not exist.
    pub(crate) fn write(&mut self, path: &str, old: Option<&[u8]>, new: Vec<u8>) {
        if old != Some(&new) {
            self.create_folders_above(path);
            self.changes.push(FileOperation::Write {
                path: path.into(),
                before: old.map(hash),
                after: hash(&new),
                bytes: new,
            });
        }
    }

    /// Replaces one of the editor's own files, whatever it holds now.
    pub(crate) fn overwrite(&mut self, path: &str, new: Vec<u8>) {
        let old = fs::read(self.root.project().join(path)).ok();
        self.write(path, old.as_deref(), new);
    }

    /// Moves a file or a folder. Changes are made in the order that they were added.
    pub(crate) fn rename(&mut self, from: &str, to: &str) {
        self.create_folders_above(to);
        self.changes.push(FileOperation::Move {
            from: from.into(),
            to: to.into(),
        });
    }

    /// Reads a scene or a prefab, and writes it with the delta that `change` gives, unless that is empty.
    pub(crate) fn change_document(
        &mut self,
        path: &str,
        change: impl FnOnce(&Document) -> Result<DocumentDelta>,
    ) -> Result<RewrittenDocument> {
        let mut file = SceneFile::new(self.resolve(path).map_err(refused)?);
        let (text, mut document) = file.read().map_err(refused)?;
        let mut delta = change(&document)?;
        document.swap(&mut delta);
        if !delta.is_empty() {
            let bytes = file.encode(&document).map_err(refused)?;
            file.remember(&bytes, &document);
            self.write(path, Some(text.as_bytes()), bytes);
        }
        Ok(RewrittenDocument {
            file,
            document,
            changed: delta.iter().len(),
        })
    }

    /// The same, record by record.
    pub(crate) fn rewrite_document(
        &mut self,
        path: &str,
        rewrite: &mut Rewrite<'_>,
    ) -> Result<RewrittenDocument> {
        self.change_document(path, |document| {
            let mut delta = DocumentDelta::default();
            for record in document.records() {
                rewrite(record)?.into_iter().for_each(|new| delta.put(new));
            }
            Ok(delta)
        })
    }

    /// Makes all the changes, or else none.
    pub(crate) fn commit(self) -> Result<()> {
        if self.changes.is_empty() {
            return Ok(());
        }
        let failed = |error| refused(format!("{error}; no file was changed"));
        let _lock = self.lock().map_err(failed)?;
        Self::roll_back_listed(&self.root).map_err(failed)?;
        let made = self.back_up().and_then(|()| {
            self.changes.iter().try_for_each(|it| self.make(it))?;
            fs::remove_file(self.own(LIST_FILE))
        });
        // Without its list, this only clears the backups away.
        match (made, Self::roll_back_listed(&self.root)) {
            (Ok(()), _) => Ok(()),
            (Err(error), Ok(_)) => Err(failed(error)),
            (Err(error), Err(second)) => refuse!(
                "{error}. The next start will put back the files that had changed: {second}"
            ),
        }
    }

    /// Takes back a transaction that a kill has cut short. If there was one, this gives the files
    /// that something else has changed since, which stay as they are.
    pub(crate) fn roll_back_interrupted(root: &AssetRoot) -> io::Result<Option<Vec<String>>> {
        let this = Self::new(root);
        if !this.own(BACKUP_DIR).exists() {
            return Ok(None);
        }
        // Another editor may be in the middle of it.
        let _lock = this.lock()?;
        Self::roll_back_listed(root)
    }

    fn roll_back_listed(root: &AssetRoot) -> io::Result<Option<Vec<String>>> {
        let mut this = Self::new(root);
        let mut changed_since = None;
        if let Some(list) = read_if_there(&this.own(LIST_FILE)).map_err(about(LIST_FILE))? {
            let changes = serde_json::from_slice(&list).map_err(io::Error::from);
            this.changes = changes.map_err(about(LIST_FILE))?;
            let changed_since = changed_since.insert(Vec::new());
            for (index, change) in this.changes.iter().enumerate().rev() {
                changed_since.extend(this.take_back(change, &this.backup(index))?);
            }
            fs::remove_file(this.own(LIST_FILE)).map_err(about(LIST_FILE))?;
        }
        if this.own(BACKUP_DIR).exists() {
            fs::remove_dir_all(this.own(BACKUP_DIR)).map_err(about(BACKUP_DIR))?;
        }
        Ok(changed_since)
    }

    fn create_folders_above(&mut self, path: &str) {
        for (end, _) in path.match_indices('/') {
            let folder = &path[..end];
            if !folder.starts_with('.') && self.own(folder).symlink_metadata().is_err() {
                let path = folder.into();
                self.changes.push(FileOperation::CreateFolder { path });
            }
        }
    }

    fn lock(&self) -> io::Result<File> {
        let lock = || {
            fs::create_dir_all(self.own(STAGING_DIR))?;
            let file = File::options()
                .create(true)
                .append(true)
                .open(self.own(LOCK_FILE))?;
            file.lock().map(|()| file)
        };
        lock().map_err(about(LOCK_FILE))
    }

    fn back_up(&self) -> io::Result<()> {
        fs::create_dir_all(self.own(BACKUP_DIR)).map_err(about(BACKUP_DIR))?;
        for (index, change) in self.changes.iter().enumerate() {
            if let FileOperation::Write {
                path,
                before: Some(_),
                ..
            } = change
            {
                let (file, backup) = (self.resolve(path)?, self.backup(index));
                let keep = || {
                    // A second name for the old file takes no room, and nor does putting it back.
                    fs::hard_link(file.canonicalize()?, &backup)
                        .or_else(|_| write_atomically(&backup, &fs::read(&file)?))
                };
                keep().map_err(about(path))?;
            }
        }
        write_atomically(&self.own(LIST_FILE), &serde_json::to_vec(&self.changes)?)
            .map_err(about(LIST_FILE))
    }

    fn make(&self, change: &FileOperation) -> io::Result<()> {
        match change {
            FileOperation::Write {
                path,
                before,
                after,
                bytes,
            } => {
                let file = self.resolve(path)?;
                let now = hash_of_file(&file).map_err(about(path))?;
                // Through a link, one file can be listed under two paths.
                if before.is_some() && now.as_ref() == Some(after) {
                    return Ok(());
                }
                if now != *before {
                    return Err(io::Error::other(format!("{path} changed on disk")));
                }
                write_staged(&file, bytes, &self.own(STAGING_DIR)).map_err(about(path))
            }
            FileOperation::Move { from, to } => self.move_file(from, to),
            FileOperation::CreateFolder { path } => {
                fs::create_dir_all(self.resolve(path)?).map_err(about(path))
            }
        }
    }

    /// Does nothing if the change was not made. Returns the path of a file that has changed since.
    fn take_back(&self, change: &FileOperation, backup: &Path) -> io::Result<Option<String>> {
        match change {
            FileOperation::Write {
                path,
                before,
                after,
                ..
            } => {
                let file = self.resolve(path)?;
                let now = hash_of_file(&file).map_err(about(path))?;
                if now.as_ref() != Some(after) {
                    return Ok((now != *before).then(|| path.clone()));
                }
                let restore = || match before {
                    None => fs::remove_file(&file),
                    Some(_) => match fs::rename(backup, file.canonicalize()?) {
                        Err(error) if error.kind() == ErrorKind::CrossesDevices => {
                            write_atomically(&file, &fs::read(backup)?)
                        }
                        result => result,
                    },
                };
                restore().map_err(about(path))?;
            }
            FileOperation::Move { from, to } => {
                let exists = |path| self.own(path).symlink_metadata().is_ok();
                if exists(to) && !exists(from) {
                    self.move_file(to, from)?;
                }
            }
            // One that has been given files since stays.
            FileOperation::CreateFolder { path } => drop(fs::remove_dir(self.resolve(path)?)),
        }
        Ok(None)
    }

    fn move_file(&self, from: &str, to: &str) -> io::Result<()> {
        let (source, target) = (self.resolve(from)?, self.resolve(to)?);
        let rename = || {
            if target.symlink_metadata().is_ok() {
                return Err(ErrorKind::AlreadyExists.into());
            }
            fs::create_dir_all(target.parent().unwrap_or(&target))?;
            fs::rename(&source, &target)?;
            #[cfg(unix)]
            for folder in [&source, &target].into_iter().filter_map(|it| it.parent()) {
                File::open(folder)?.sync_all()?;
            }
            Ok(())
        };
        rename().map_err(about(&format!("`{from}` cannot be moved to `{to}`")))
    }

    /// A list of changes can arrive with a project that is not trusted, so its paths must not lead
    /// out of the project, or to git's hooks.
    fn resolve(&self, path: &str) -> io::Result<PathBuf> {
        let journal = path.strip_prefix(RECOVERY_DIR);
        let is_journal = journal.is_some_and(is_journal_name);
        if is_journal || path == MENU_VALUES_FILE {
            return Ok(self.own(path));
        }
        require_own(&self.root, path).map_err(io::Error::other)?;
        let file = (self.root.resolve_in_project(path)).map_err(io::Error::other)?;
        let real = file.ancestors().find_map(|it| it.canonicalize().ok());
        let mut names = (real.iter().flat_map(|it| it.iter())).chain(Path::new(path));
        match names.any(|name| name.eq_ignore_ascii_case(".git")) {
            true => Err(io::Error::other(format!("`{path}` is git's own"))),
            false => Ok(file),
        }
    }

    fn own(&self, path: &str) -> PathBuf {
        self.root.project().join(path)
    }

    fn backup(&self, index: usize) -> PathBuf {
        self.own(BACKUP_DIR).join(index.to_string())
    }
}

fn hash(bytes: &[u8]) -> String {
    blake3::hash(bytes).to_string()
}

fn hash_of_file(file: &Path) -> io::Result<Option<String>> {
    Ok(read_if_there(file)?.as_deref().map(hash))
}

fn read_if_there(file: &Path) -> io::Result<Option<Vec<u8>>> {
    match fs::read(file) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        result => result.map(Some),
    }
}

/// Starts an error's text with what it is about.
fn about(subject: &str) -> impl Fn(io::Error) -> io::Error {
    move |error| io::Error::new(error.kind(), format!("{subject}: {error}"))
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    fn project() -> (tempfile::TempDir, AssetRoot) {
        let dir = tempfile::tempdir().unwrap();
        for path in ["assets/a/model", "scenes/one", "scenes/two"] {
            write_atomically(&dir.path().join(path), b"old").unwrap();
        }
        let root = AssetRoot::new(dir.path());
        (dir, root)
    }

    fn transaction(root: &AssetRoot) -> Transaction {
        let mut transaction = Transaction::new(root);
        for path in ["scenes/one", "assets/a/model", "scenes/two"] {
            transaction.write(path, Some(b"old"), b"new".into());
        }
        transaction.write("scenes/deep/three", None, b"new".into());
        transaction.rename("assets/a", "assets/b/c");
        transaction
    }

    /// Each file with its text, and each folder with none, but for the editor's own.
    fn contents(root: &AssetRoot) -> BTreeMap<String, Option<String>> {
        let entries = walkdir::WalkDir::new(root.project()).min_depth(1);
        let entries = (entries.into_iter()).filter_entry(|it| it.file_name() != ".tenon");
        let read = |entry: walkdir::DirEntry| {
            let path = entry.path().strip_prefix(root.project()).unwrap();
            let path = path.to_str().unwrap().replace('\\', "/");
            (path, fs::read_to_string(entry.path()).ok())
        };
        entries.map(|entry| read(entry.unwrap())).collect()
    }

    /// Stops as a kill would, after so many changes.
    fn interrupt(transaction: &Transaction, made: usize) {
        transaction.back_up().unwrap();
        for change in &transaction.changes[..made] {
            transaction.make(change).unwrap();
        }
    }

    #[test]
    fn a_kill_at_any_point_is_taken_back_and_the_changes_can_be_made_again() {
        let (_dir, root) = project();
        let before = contents(&root);
        for made in 0..=transaction(&root).changes.len() {
            let killed = transaction(&root);
            interrupt(&killed, made);
            // The first editor to take it back is killed as well.
            for (index, change) in killed.changes.iter().enumerate().skip(made / 2).rev() {
                killed.take_back(change, &killed.backup(index)).unwrap();
            }
            let changed_since = Transaction::roll_back_interrupted(&root).unwrap();
            assert_eq!(changed_since, Some(Vec::new()));
            assert_eq!(contents(&root), before, "after {made} changes");
        }
        transaction(&root).commit().unwrap();
        assert_eq!(Transaction::roll_back_interrupted(&root).unwrap(), None);
        let mut files = contents(&root);
        files.retain(|_, text| text.is_some());
        assert!(files.values().all(|text| text.as_deref() == Some("new")));
        let paths = [
            "assets/b/c/model",
            "scenes/deep/three",
            "scenes/one",
            "scenes/two",
        ];
        assert!(files.keys().eq(paths));
    }

    #[test]
    fn a_file_that_changes_meanwhile_is_never_overwritten() {
        let (dir, root) = project();
        let late = transaction(&root);
        fs::write(dir.path().join("scenes/two"), "theirs").unwrap();
        let before = contents(&root);
        let error = late.commit().unwrap_err().to_string();
        assert_eq!(error, "scenes/two changed on disk; no file was changed");
        assert_eq!(contents(&root), before);

        fs::write(dir.path().join("scenes/two"), "old").unwrap();
        interrupt(&transaction(&root), 3);
        fs::write(dir.path().join("scenes/two"), "theirs").unwrap();
        let changed_since = Transaction::roll_back_interrupted(&root).unwrap();
        assert_eq!(changed_since.unwrap(), ["scenes/two"]);
        assert_eq!(contents(&root), before);
    }

    #[cfg(unix)]
    #[test]
    fn a_file_can_be_written_through_a_link_as_well() {
        let (dir, root) = project();
        let link = dir.path().join("scenes/link");
        std::os::unix::fs::symlink("one", &link).unwrap();
        let mut transaction = transaction(&root);
        transaction.write("scenes/link", Some(b"old"), b"new".into());
        let before = contents(&root);
        interrupt(&transaction, transaction.changes.len());
        assert_eq!(fs::read(&link).unwrap(), b"new");
        Transaction::roll_back_interrupted(&root).unwrap();
        assert_eq!(contents(&root), before);
        assert!(link.is_symlink());
    }

    #[test]
    fn a_list_cannot_reach_outside_the_project_or_into_git() {
        let (dir, _) = project();
        let root = AssetRoot::new(dir.path().join("assets"));
        let before = contents(&root);
        for to in [
            "../stolen",
            ".git/hooks/model",
            ".tenon/recovery/../../../x",
        ] {
            let list = serde_json::json!([{"move": {"from": to, "to": "a/model"}}]);
            write_atomically(&root.project().join(LIST_FILE), list.to_string().as_bytes()).unwrap();
            assert!(Transaction::roll_back_interrupted(&root).is_err(), "{to}");
            assert_eq!(contents(&root), before);
        }
    }
}
