//! Changes to a folder that are kept together or not at all.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use crate::{Error, sdk};

/// One file or folder that was written, by its path in the project.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum WrittenPath {
    /// It is new.
    Created(String),
    /// It was there before.
    Edited(String),
}

enum FileRollback {
    RemoveFile,
    RemoveFolder,
    RemoveTree,
    Restore(Vec<u8>),
}

/// Writes at once. Dropping it takes everything back.
pub(crate) struct FolderTransaction {
    dir: PathBuf,
    undo: Vec<(PathBuf, FileRollback)>,
    made: Vec<WrittenPath>,
}

impl FolderTransaction {
    pub fn new(dir: &Path) -> Self {
        Self {
            dir: dir.into(),
            undo: Vec::new(),
            made: Vec::new(),
        }
    }

    pub fn dir(&self) -> &Path {
        &self.dir
    }

    /// Whether anything is at `name`, even a link that leads nowhere.
    pub fn exists(&self, name: &str) -> bool {
        self.dir.join(name).symlink_metadata().is_ok()
    }

    /// Writes a file where there is none.
    pub fn create(&mut self, name: &str, bytes: impl AsRef<[u8]>) -> Result<(), Error> {
        let path = self.dir.join(name);
        let folders = path.ancestors().skip(1);
        let missing: Vec<_> = folders
            .take_while(|folder| !folder.as_os_str().is_empty() && !folder.is_dir())
            .collect();
        for folder in missing.into_iter().rev() {
            // With `..` in the path, a folder can come into being with an earlier one.
            if !folder.is_dir() {
                fs::create_dir(folder).map_err(Error::io("create", folder))?;
                self.undo.push((folder.into(), FileRollback::RemoveFolder));
            }
        }
        let mut file = File::create_new(&path).map_err(|error| match error.kind() {
            ErrorKind::AlreadyExists => Error::Taken(path.clone()),
            _ => Error::io("create", &path)(error),
        })?;
        self.undo.push((path.clone(), FileRollback::RemoveFile));
        self.made.push(WrittenPath::Created(name.into()));
        (file.write_all(bytes.as_ref())).map_err(Error::io("write", &path))
    }

    /// Gives a file that exists a new text, unless it has that already.
    pub fn edit(&mut self, name: &str, text: &str) -> Result<(), Error> {
        let path = self.dir.join(name);
        let old = fs::read(&path).map_err(Error::io("read", &path))?;
        if old != text.as_bytes() {
            tenon_scene::write_atomically(&path, text.as_bytes())
                .map_err(Error::io("write", &path))?;
            self.undo.push((path, FileRollback::Restore(old)));
            self.made.push(WrittenPath::Edited(name.into()));
        }
        Ok(())
    }

    /// Lays out the SDK, and a lock file if there is none.
    pub fn lay_out_sdk(&mut self) -> Result<(), Error> {
        for (name, undo) in [
            (sdk::STATE_DIR, FileRollback::RemoveTree),
            ("Cargo.lock", FileRollback::RemoveFile),
        ] {
            if !self.exists(name) {
                self.undo.push((self.dir.join(name), undo));
                self.made.push(WrittenPath::Created(name.into()));
            }
        }
        sdk::lay_out(&self.dir)
    }

    /// Makes the changes final, and lists them.
    pub fn commit(mut self) -> Vec<WrittenPath> {
        self.undo.clear();
        std::mem::take(&mut self.made)
    }
}

impl Drop for FolderTransaction {
    fn drop(&mut self) {
        for (path, undo) in self.undo.drain(..).rev() {
            // The error that led here is the one to report.
            let _ = match undo {
                FileRollback::RemoveFile => fs::remove_file(path),
                FileRollback::RemoveFolder => fs::remove_dir(path),
                FileRollback::RemoveTree => fs::remove_dir_all(path),
                FileRollback::Restore(bytes) => tenon_scene::write_atomically(&path, &bytes),
            };
        }
    }
}

/// Fails unless `dir` is missing, or holds nothing but a git repository's own folder.
pub(crate) fn require_empty(dir: &Path) -> Result<(), Error> {
    match fs::read_dir(dir) {
        Ok(mut entries) => match entries.all(|it| it.is_ok_and(|it| it.file_name() == ".git")) {
            true => Ok(()),
            false => Err(Error::NotEmpty(dir.into())),
        },
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        Err(error) => Err(Error::io("read", dir)(error)),
    }
}
