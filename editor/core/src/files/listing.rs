//! The list of the project's data files. A change on disk reads only the paths that it names.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;
use std::sync::Arc;

use tenon_engine::AssetRoot;
use tenon_schema::{FastMap, FastSet};

use super::paths::{DATA_DIRS, file_name, from_the_top, split_ending};
use crate::view::{Folder, ListedPath};

/// Cloning is cheap.
#[derive(Clone, Default)]
pub(super) struct FileList {
    pub(super) tree: Arc<Folder>,
    /// The paths of the tree's files, sorted.
    pub(super) paths: Arc<Vec<String>>,
    /// The new path of each file that was seen to be renamed, by its old one.
    pub(super) renames: Arc<BTreeMap<String, String>>,
    /// How many updates have found a file gone.
    pub(super) removals: u64,
}

enum Entry {
    File(Arc<ListedPath>),
    Folder(Arc<Folder>),
}

impl Entry {
    fn add_files_to(&self, files: &mut Vec<Arc<ListedPath>>) {
        match self {
            Self::File(file) => files.push(file.clone()),
            Self::Folder(folder) => files.extend(folder.all_files().cloned()),
        }
    }
}

impl FileList {
    /// Reads these project-relative paths again, with all that is under them. Give a folder before
    /// what it holds. Returns whether any of them is or was a folder.
    pub(super) fn update<'a>(
        &mut self,
        root: &AssetRoot,
        changed: impl IntoIterator<Item = &'a str>,
    ) -> bool {
        let (mut before, mut after, mut has_folder) = (Vec::new(), Vec::new(), false);
        let mut done = FastSet::default();
        for path in changed {
            let is_data = from_the_top(path).take(1).any(|it| DATA_DIRS.contains(&it));
            let first_unlisted = from_the_top(path).find(|it| self.tree.find(it).is_none());
            let path = first_unlisted.unwrap_or(path);
            let is_done = from_the_top(path).any(|it| done.contains(it));
            if !is_data || is_done || file_name(path).starts_with('.') {
                continue;
            }
            done.insert(path);
            let new = read(root, path);
            new.iter().for_each(|it| it.add_files_to(&mut after));
            has_folder |= matches!(new, Some(Entry::Folder(_)));
            let old = self.replace(path, new);
            old.iter().for_each(|it| it.add_files_to(&mut before));
            has_folder |= matches!(old, Some(Entry::Folder(_)));
        }
        let (gone, new) = (only_in(&before, &after), only_in(&after, &before));
        if !gone.is_empty() || !new.is_empty() {
            self.update_paths(&gone, &new);
            self.note_renames(&gone, &new);
            self.removals += u64::from(!gone.is_empty());
        }
        has_folder
    }

    pub(super) fn contains(&self, path: &str) -> bool {
        let found = self.paths.binary_search_by(|it| it.as_str().cmp(path));
        found.is_ok()
    }

    /// The folders above `path` must be in the tree.
    fn replace(&mut self, path: &str, new: Option<Entry>) -> Option<Entry> {
        let mut parent = Arc::make_mut(&mut self.tree);
        for above in from_the_top(path).filter(|&it| it != path) {
            let index = parent.folder_index(above).expect("the folder is listed");
            parent = Arc::make_mut(&mut parent.folders[index]);
        }
        let (folder_index, file_index) = (parent.folder_index(path), parent.file_index(path));
        let old = match (folder_index, file_index) {
            (Ok(index), _) => Some(Entry::Folder(parent.folders.remove(index))),
            (_, Ok(index)) => Some(Entry::File(parent.files.remove(index))),
            _ => None,
        };
        let place = |(Ok(index) | Err(index)): Result<usize, usize>| index;
        match new {
            Some(Entry::Folder(folder)) => parent.folders.insert(place(folder_index), folder),
            Some(Entry::File(file)) => parent.files.insert(place(file_index), file),
            None => {}
        }
        old
    }

    fn update_paths(&mut self, gone: &[&ListedPath], new: &[&ListedPath]) {
        let paths = Arc::make_mut(&mut self.paths);
        if !gone.is_empty() {
            let gone = BTreeSet::from_iter(gone.iter().map(|it| it.path.as_str()));
            paths.retain(|path| !gone.contains(path.as_str()));
        }
        paths.extend(new.iter().map(|it| it.path.clone()));
        // This sort makes use of the run that is in order already.
        paths.sort();
    }

    fn note_renames(&mut self, gone: &[&ListedPath], new: &[&ListedPath]) {
        // A deleted file's inode may go to the next file that is made, which is seldom of its kind.
        let key = |file: &ListedPath| {
            let (_, ending) = split_ending(file_name(&file.lowercase));
            Some((file.inode?, ending.to_owned()))
        };
        let gone = FastMap::from_iter(gone.iter().filter_map(|it| Some((key(it)?, &it.path))));
        if gone.is_empty() && self.renames.is_empty() {
            return;
        }
        let pairs = (new.iter()).filter_map(|it| Some((*gone.get(&key(it)?)?, &it.path)));
        let pairs = BTreeMap::from_iter(pairs);
        let earlier = self.renames.iter();
        let earlier = earlier.map(|(old, now)| (old, *pairs.get(now).unwrap_or(&now)));
        let all = earlier.chain(pairs.iter().map(|(old, now)| (*old, *now)));
        let all = all.filter(|(old, now)| !self.contains(old) && self.contains(now));
        let renames = all.map(|(old, now)| (old.clone(), now.clone())).collect();
        self.renames = Arc::new(renames);
    }
}

fn only_in<'a>(these: &'a [Arc<ListedPath>], others: &[Arc<ListedPath>]) -> Vec<&'a ListedPath> {
    let others = FastSet::from_iter(others.iter().map(|it| it.path.as_str()));
    let these = these.iter().map(Arc::as_ref);
    Vec::from_iter(these.filter(|it| !others.contains(it.path.as_str())))
}

/// The top folders are listed even while they do not exist, and may be links.
fn read(root: &AssetRoot, path: &str) -> Option<Entry> {
    let location = root.locate(path);
    if DATA_DIRS.contains(&path) {
        return Some(Entry::Folder(read_folder(root, path.into(), &location)));
    }
    let metadata = location.symlink_metadata().ok()?;
    #[cfg(unix)]
    let inode = Some(std::os::unix::fs::MetadataExt::ino(&metadata));
    #[cfg(not(unix))]
    let inode = None;
    match metadata.is_dir() {
        true => Some(Entry::Folder(read_folder(root, path.into(), &location))),
        false => listed_file(root, path.into(), metadata.file_type(), inode).map(Entry::File),
    }
}

fn read_folder(root: &AssetRoot, path: String, dir: &Path) -> Arc<Folder> {
    let (mut folders, mut files) = (Vec::new(), Vec::new());
    for entry in fs::read_dir(dir).into_iter().flatten().flatten() {
        let name = entry.file_name();
        let name = name.to_str().filter(|name| !name.starts_with('.'));
        let (Some(name), Ok(kind)) = (name, entry.file_type()) else {
            continue;
        };
        #[cfg(unix)]
        let inode = Some(std::os::unix::fs::DirEntryExt::ino(&entry));
        #[cfg(not(unix))]
        let inode = None;
        let path = format!("{path}/{name}");
        match kind.is_dir() {
            true => folders.push(read_folder(root, path, &entry.path())),
            false => files.extend(listed_file(root, path, kind, inode)),
        }
    }
    if path == "assets" {
        for folder in root.package_folders() {
            let dir = root.locate(&folder);
            folders.push(read_folder(root, folder, &dir));
        }
    }
    folders.sort_unstable_by(|a, b| a.listed.order(&b.listed));
    files.sort_unstable_by(|a, b| a.order(b));
    Arc::new(Folder {
        package_dir: root.package_of(&path).map(|_| dir.into()),
        listed: ListedPath::new(path),
        folders,
        files,
    })
}

/// A link of the user's own is listed wherever it leads, since they can grant that folder.
fn listed_file(
    root: &AssetRoot,
    path: String,
    kind: fs::FileType,
    inode: Option<u64>,
) -> Option<Arc<ListedPath>> {
    if kind.is_symlink() && root.package_of(&path).is_some() && root.resolve(&path).is_err() {
        return None;
    }
    let listed = ListedPath::new(path);
    Some(Arc::new(ListedPath { inode, ..listed }))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn outline(list: &FileList) -> Vec<String> {
        let with_files = |folder: &Folder| {
            let files = Vec::from_iter(folder.files.iter().map(|it| it.path.as_str()));
            format!("{}: {files:?}", folder.path())
        };
        list.tree.descendants().map(with_files).collect()
    }

    #[test]
    fn following_changes_gives_what_listing_again_does() {
        let dir = tempfile::tempdir().unwrap();
        let (root, mut random) = (AssetRoot::new(dir.path()), fastrand::Rng::with_seed(1));
        let mut list = FileList::default();
        list.update(&root, DATA_DIRS);
        let mut most_paths = 0;
        for _ in 0..300 {
            let mut changed = BTreeSet::new();
            for _ in 0..random.usize(1..4) {
                let [path, other] = [(); 2].map(|()| {
                    let names = (0..random.usize(1..4))
                        .map(|_| random.choice(["a", "B", "a b", "a.png", ".x"]).unwrap());
                    format!("assets/{}", Vec::from_iter(names).join("/"))
                });
                let file = dir.path().join(&path);
                // Many of these fail, and then change nothing.
                let _ = match random.u8(..5) {
                    0 => fs::create_dir_all(file),
                    1 => fs::remove_dir_all(&file).or_else(|_| fs::remove_file(&file)),
                    2 => fs::rename(file, dir.path().join(&other)),
                    _ => fs::create_dir_all(file.with_file_name("")).and(fs::write(file, "")),
                };
                changed.extend([path, other]);
            }
            list.update(&root, changed.iter().map(String::as_str));
            let mut fresh = FileList::default();
            fresh.update(&root, DATA_DIRS);
            assert_eq!(outline(&list), outline(&fresh), "after {changed:?}");
            assert_eq!(list.paths, fresh.paths);
            most_paths = list.paths.len().max(most_paths);
        }
        assert!(most_paths > 5 && list.removals > 5);
    }

    #[cfg(unix)]
    #[test]
    fn a_file_is_followed_through_several_renames() {
        let dir = tempfile::tempdir().unwrap();
        let (root, mut list) = (AssetRoot::new(dir.path()), FileList::default());
        tenon_scene::write_atomically(&dir.path().join("assets/a.png"), b"").unwrap();
        list.update(&root, DATA_DIRS);
        let mut rename = |from: &str, to: &str| {
            fs::rename(dir.path().join(from), dir.path().join(to)).unwrap();
            list.update(&root, [from, to]);
            format!("{:?}", list.renames).replace("assets/", "")
        };
        rename("assets/a.png", "assets/b.png");
        let both = r#"{"a.png": "c.png", "b.png": "c.png"}"#;
        assert_eq!(rename("assets/b.png", "assets/c.png"), both);
        assert_eq!(rename("assets/c.png", "assets/c.txt"), "{}");
    }
}
