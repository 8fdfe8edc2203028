//! What the browser lists. It is worked out again only when the files, the place or the search change.

use std::sync::Arc;

use tenon_core::{Folder, ListedPath, View};
use tenon_widgets::SearchQuery;

use super::tile::AssetTile;
use super::{ASSETS, AssetLocation};
use crate::panels::shelves::{self, ShelfRow};

#[derive(Default)]
pub(super) struct Contents {
    /// What the rest was made from: the project's folders, the place, the search and the code's revision.
    tree: Arc<Folder>,
    source: Option<(AssetLocation, String, u64)>,
    /// The folders on the left, with their depths.
    pub(super) rows: Vec<(Arc<Folder>, usize)>,
    /// The tiles are these three, in this order.
    shelved: Vec<ShelfRow>,
    folder: Option<Arc<Folder>>,
    found: Vec<Arc<ListedPath>>,
}

impl Contents {
    pub(super) fn refresh(&mut self, view: &View, location: &AssetLocation, search: &str) {
        let is_gone = match location {
            AssetLocation::Shelf(shelf) => shelves::rows(&view.catalog, *shelf).is_empty(),
            AssetLocation::Folder(folder) => view.folders.find(folder).is_none(),
        };
        // The browser keeps its location, since a folder that is gone may come back.
        let location = match is_gone {
            true => AssetLocation::Folder(ASSETS.into()),
            false => location.clone(),
        };
        let source = Some((location.clone(), search.into(), view.build.revision));
        if self.source == source && Arc::ptr_eq(&self.tree, &view.folders) {
            return;
        }
        *self = Self {
            tree: view.folders.clone(),
            source,
            ..Self::default()
        };
        let query = SearchQuery::new(search);
        match location {
            _ if !query.is_empty() => self.search(view, &query),
            AssetLocation::Shelf(shelf) => self.shelved = shelves::rows(&view.catalog, shelf),
            AssetLocation::Folder(folder) => self.folder = view.folders.find(&folder).cloned(),
        }
        self.add_rows(&view.folders, 0);
    }

    fn search(&mut self, view: &View, query: &SearchQuery) {
        let all = shelves::ALL.into_iter();
        let rows = all.flat_map(|shelf| shelves::rows(&view.catalog, shelf));
        self.shelved = rows.filter(|row| query.matches(&row.label)).collect();
        for top in &view.folders.folders {
            // The top folder's name is in every path.
            let skipped = top.path().len() + 1;
            let matches = |it: &&Arc<ListedPath>| query.matches_lowercase(&it.lowercase[skipped..]);
            self.found.extend(top.all_files().filter(matches).cloned());
        }
    }

    /// `assets` is always open, and so are the folders that lead to the one that is shown.
    fn add_rows(&mut self, parent: &Folder, depth: usize) {
        for folder in &parent.folders {
            self.rows.push((folder.clone(), depth));
            let shown = self.folder.as_ref().map_or("", |it| it.path());
            let below = shown.strip_prefix(folder.path());
            if folder.path() == ASSETS
                || below.is_some_and(|it| it.is_empty() || it.starts_with('/'))
            {
                self.add_rows(folder, depth + 1);
            }
        }
    }

    /// `None` during a search.
    pub(super) fn location(&self) -> Option<&AssetLocation> {
        let (location, search, _) = self.source.as_ref()?;
        search.trim().is_empty().then_some(location)
    }

    pub(super) fn folder(&self) -> Option<&Arc<Folder>> {
        self.folder.as_ref()
    }

    /// The folder that is shown, if it can take any kind of file.
    pub(super) fn folder_for_new_files(&self) -> &str {
        let folder = self.folder.as_ref().filter(|it| it.package_dir.is_none());
        let path = folder.map(|it| it.path());
        path.filter(|it| it.starts_with(ASSETS)).unwrap_or(ASSETS)
    }

    fn folders_and_files(&self) -> (&[Arc<Folder>], &[Arc<ListedPath>]) {
        match &self.folder {
            Some(folder) => (&folder.folders, &folder.files),
            None => (&[], &self.found),
        }
    }

    pub(super) fn tile_count(&self) -> usize {
        let (folders, files) = self.folders_and_files();
        self.shelved.len() + folders.len() + files.len()
    }

    pub(super) fn tile(&self, index: usize) -> Option<AssetTile> {
        let (folders, files) = self.folders_and_files();
        let Some(index) = index.checked_sub(self.shelved.len()) else {
            return Some(AssetTile::Shelved(self.shelved[index].clone()));
        };
        match index.checked_sub(folders.len()) {
            None => Some(AssetTile::Folder(folders[index].clone())),
            Some(index) => files.get(index).cloned().map(AssetTile::File),
        }
    }

    /// The index of a tile of the folder that is shown.
    pub(super) fn index_of(&self, path: &str) -> Option<usize> {
        let folder = self.folder.as_ref()?;
        let among_files = || Some(folder.folders.len() + folder.file_index(path).ok()?);
        folder.folder_index(path).ok().or_else(among_files)
    }
}
