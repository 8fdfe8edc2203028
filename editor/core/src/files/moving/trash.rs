//! The trash, which holds what was deleted, and what an undo has taken out of the project.
//!
//! New files come in through it too. They are put together there and then restored, so that they
//! appear whole or not at all.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::PathBuf;
use std::time::SystemTime;

use tenon_schema::Level;

use super::PathChange;
use crate::command::{Result, refuse, refused};
use crate::console::Console;
use crate::files::paths::{TRASH_DIR, file_name, from_the_top};
use crate::files::{ProjectFiles, Transaction};

/// Files and folders that go into the trash, or come out of it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct TrashMove {
    pub(super) label: String,
    /// The project-relative paths of each: in its place, and in the trash.
    places: Vec<(String, String)>,
    pub(super) is_restoring: bool,
}

impl TrashMove {
    pub(crate) fn deleting(files: &ProjectFiles, path: &str) -> Result<Self> {
        let bin = TrashBin::create(files)?;
        Ok(Self {
            label: format!("Delete {}", file_name(path)),
            places: vec![(path.into(), bin.path_of(path))],
            is_restoring: false,
        })
    }

    pub(crate) fn making_folder(files: &ProjectFiles, path: &str) -> Result<Self> {
        files.new_file(path)?;
        if path.split('/').any(|name| name.starts_with('.')) {
            refuse!("a name that starts with a dot is hidden, and does not go with the game");
        }
        if path.contains([':', '\\']) {
            refuse!("the path of an asset cannot hold a colon or a backslash");
        }
        let bin = TrashBin::create(files)?;
        if let Err(error) = fs::create_dir_all(bin.file_of(path)) {
            bin.discard();
            refuse!("`{path}` cannot be made: {error}");
        }
        Ok(bin.restoring(files, format!("New Folder {}", file_name(path)), [path]))
    }

    /// The paths that it takes out of the project.
    pub(crate) fn removed(&self) -> impl Iterator<Item = &str> {
        let places = self.places.iter().filter(|_| !self.is_restoring);
        places.map(|(path, _)| path.as_str())
    }

    /// Follows a later move.
    pub(super) fn follow_change(&mut self, later: &PathChange) {
        for (path, _) in &mut self.places {
            *path = later.path(path);
        }
    }

    /// Makes the move. A file that has vanished is passed over, or the steps before this one could
    /// never be undone.
    pub(crate) fn make(&self, files: &mut ProjectFiles, console: &Console) -> Result<()> {
        let exists = |path: &str| files.project.dir().join(path).symlink_metadata().is_ok();
        let (mut transaction, mut vanished) = (Transaction::new(&files.root), Vec::new());
        for (path, in_trash) in &self.places {
            let (from, to) = match self.is_restoring {
                true => (in_trash, path),
                false => (path, in_trash),
            };
            if !exists(from) {
                vanished.push(from);
            } else if exists(to) {
                refuse!("`{to}` exists already");
            } else {
                transaction.rename(from, to);
            }
        }
        let result = transaction.commit();
        self.remove_empty_folders(files);
        result?;
        for path in vanished {
            console.say(Level::Warning, format!("{path} is not there any more."));
        }
        let paths = self.places.iter().map(|(path, _)| path.clone());
        files.watcher.note_paths(paths);
        Ok(())
    }

    /// After a move that could not bring new files in: they are only copies.
    pub(crate) fn discard_copies(&self, files: &ProjectFiles) {
        for (_, in_trash) in &self.places {
            let copy = files.project.dir().join(in_trash);
            // One that stays only takes room.
            let _ = fs::remove_dir_all(&copy).or_else(|_| fs::remove_file(&copy));
        }
        self.remove_empty_folders(files);
    }

    fn remove_empty_folders(&self, files: &ProjectFiles) {
        for (_, in_trash) in &self.places {
            let above = from_the_top(in_trash).filter(|it| it.len() > TRASH_DIR.len());
            for folder in Vec::from_iter(above).into_iter().rev().skip(1) {
                // This fails for one that holds anything.
                let _ = fs::remove_dir(files.project.dir().join(folder));
            }
        }
    }
}

/// One step's folder in the trash. Files have the same paths in it as in the project.
pub(in crate::files) struct TrashBin {
    path: String,
    dir: PathBuf,
}

impl TrashBin {
    /// It is named after the time, so that the newest sorts last.
    pub(in crate::files) fn create(files: &ProjectFiles) -> Result<Self> {
        let trash = files.root.resolve_in_project(TRASH_DIR).map_err(refused)?;
        let create = || -> io::Result<Self> {
            fs::create_dir_all(&trash)?;
            let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
            let mut name = now.as_micros();
            loop {
                let (path, dir) = (format!("{TRASH_DIR}/{name}"), trash.join(name.to_string()));
                match fs::create_dir(&dir) {
                    Err(error) if error.kind() == ErrorKind::AlreadyExists => name += 1,
                    result => return result.map(|()| Self { path, dir }),
                }
            }
        };
        create().map_err(|error| refused(format!("{TRASH_DIR}: {error}")))
    }

    pub(in crate::files) fn file_of(&self, path: &str) -> PathBuf {
        self.dir.join(path)
    }

    fn path_of(&self, path: &str) -> String {
        format!("{}/{path}", self.path)
    }

    pub(in crate::files) fn discard(self) {
        // What stays only takes room.
        let _ = fs::remove_dir_all(self.dir);
    }

    /// The move that brings these paths into the project, with the folders that it lacks for them.
    pub(in crate::files) fn restoring<'a>(
        self,
        files: &ProjectFiles,
        label: String,
        paths: impl IntoIterator<Item = &'a str>,
    ) -> TrashMove {
        let is_new = |path: &&str| files.project.dir().join(path).symlink_metadata().is_err();
        let top = |path| from_the_top(path).skip(1).find(is_new).unwrap_or(path);
        let tops = BTreeSet::from_iter(paths.into_iter().map(top));
        let place = |path: &str| (path.to_owned(), self.path_of(path));
        TrashMove {
            label,
            places: tops.into_iter().map(place).collect(),
            is_restoring: true,
        }
    }
}
