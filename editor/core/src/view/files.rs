//! The project's folders, and what refers to the files in them.

use std::cmp::Ordering;
use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

/// A folder and all that is in it. What a change leaves alone is shared with the version before.
#[derive(Clone, Debug, Default)]
pub struct Folder {
    /// Its path. That of the project itself is empty.
    pub listed: ListedPath,
    /// Where it is on disk, if it belongs to a package. It is read-only then.
    pub package_dir: Option<PathBuf>,
    /// The folders in it, in the order of their names, whatever the case.
    pub folders: Vec<Arc<Folder>>,
    /// The files in it, in that order too.
    pub files: Vec<Arc<ListedPath>>,
}

/// The path of a file or a folder.
#[derive(Clone, Debug, Default)]
pub struct ListedPath {
    /// It is project-relative.
    pub path: String,
    /// The same in lower case, to sort and search by.
    pub lowercase: String,
    /// A file keeps this when it is renamed. Not every system has one.
    pub(crate) inode: Option<u64>,
}

impl ListedPath {
    pub(crate) fn new(path: String) -> Self {
        Self {
            lowercase: path.to_lowercase(),
            path,
            inode: None,
        }
    }

    pub(crate) fn order(&self, other: &Self) -> Ordering {
        (&self.lowercase, &self.path).cmp(&(&other.lowercase, &other.path))
    }
}

impl Folder {
    /// Its project-relative path.
    pub fn path(&self) -> &str {
        &self.listed.path
    }

    /// The folder at a project-relative path. Ask this of the project's own folder.
    pub fn find(&self, path: &str) -> Option<&Arc<Self>> {
        let parent = match path.rsplit_once('/') {
            Some((parent, _)) => self.find(parent)?,
            None => self,
        };
        Some(&parent.folders[parent.folder_index(path).ok()?])
    }

    /// The place in [`Folder::folders`] that the folder at `path` has, or else would have.
    pub fn folder_index(&self, path: &str) -> Result<usize, usize> {
        let wanted = ListedPath::new(path.into());
        self.folders.binary_search_by(|it| it.listed.order(&wanted))
    }

    /// The same, for [`Folder::files`].
    pub fn file_index(&self, path: &str) -> Result<usize, usize> {
        let wanted = ListedPath::new(path.into());
        self.files.binary_search_by(|it| it.order(&wanted))
    }

    /// Itself and every folder under it, each before those that it holds.
    pub fn descendants(&self) -> impl Iterator<Item = &Self> {
        let mut waiting = vec![self];
        std::iter::from_fn(move || {
            let folder = waiting.pop()?;
            waiting.extend(folder.folders.iter().rev().map(Arc::as_ref));
            Some(folder)
        })
    }

    /// The files in it, at any depth.
    pub fn all_files(&self) -> impl Iterator<Item = &Arc<ListedPath>> {
        self.descendants().flat_map(|folder| &folder.files)
    }
}

/// A place that refers to a file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Referrer {
    /// The project-relative path of the file that it is in. An untitled scene's is empty.
    pub file: String,
    /// In a document, the entity's name.
    pub entity: Option<String>,
    /// What holds the reference, such as `Mesh.model` or `line 12`.
    pub place: String,
}

impl fmt::Display for Referrer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.file.as_str() {
            "" => f.write_str("the untitled scene")?,
            file => f.write_str(file)?,
        }
        if let Some(entity) = &self.entity {
            write!(f, ": {entity:?}")?;
        }
        write!(f, ": {}", self.place)
    }
}

/// A file or a folder that is referred to, and is not there.
#[derive(Clone, Debug, PartialEq)]
pub struct MissingFile {
    /// Its project-relative path.
    pub path: String,
    /// Whether it stands for all the missing files in a folder.
    pub is_folder: bool,
    /// How many references name it.
    pub references: usize,
    /// Where it seems to be now: it was seen to go there, or only that file has its name.
    pub found: Option<String>,
}
