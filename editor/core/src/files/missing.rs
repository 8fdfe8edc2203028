//! Finds the files that are referred to and are not there, and where each may have gone.

use std::collections::{BTreeMap, BTreeSet};

use tenon_schema::{FastMap, category};

use super::paths::{file_name, folder_of, is_within};
use super::references::{ReferenceSearch, visit_references};
use crate::view::MissingFile;

impl ReferenceSearch {
    /// In the order of their paths. What only a package refers to cannot be relinked, and is left out.
    pub(crate) fn missing(&self) -> Vec<MissingFile> {
        let mut unlisted = BTreeMap::<String, BTreeSet<_>>::new();
        let mut add = |file: &str, place, reference: &str| {
            let (path, _clip) = category::split_clip(reference);
            if !self.list.contains(path) && self.root.package_of(file).is_none() {
                let places = unlisted.entry(path.into()).or_default();
                places.insert((file.to_owned(), place));
            }
        };
        self.each_record(|file, record| {
            let (id, mut count) = (record.id, 0);
            visit_references(record, |_, reference| {
                count += 1;
                add(file, Some((id, count)), reference);
            });
        });
        self.each_other_reference(false, |file, _, reference| add(file, None, reference));
        // The list has no hidden files, and none that is behind a link.
        unlisted.retain(|path, _| !self.exists(path));

        let mut by_name = FastMap::<&str, Vec<&String>>::default();
        for path in self.list.paths.iter().take_while(|_| !unlisted.is_empty()) {
            by_name.entry(file_name(path)).or_default().push(path);
        }
        let missing = unlisted.into_iter().map(|(path, places)| {
            let namesakes = by_name.get(file_name(&path));
            let only_namesake = namesakes.filter(|it| it.len() == 1).map(|it| it[0]);
            MissingFile {
                found: self.list.renames.get(&path).or(only_namesake).cloned(),
                is_folder: false,
                references: places.len(),
                path,
            }
        });
        self.with_whole_folders(missing.collect())
    }

    /// Puts one entry in place of the files of a folder that has moved as a whole.
    fn with_whole_folders(&self, files: Vec<MissingFile>) -> Vec<MissingFile> {
        let (mut entries, mut rest) = (Vec::new(), &files[..]);
        // Sorted by path, the files of a folder are together.
        while let Some(first) = rest.first() {
            let whole = self.moved_folder(first).and_then(|(from, to)| {
                let count = rest
                    .iter()
                    .take_while(|it| is_within(&it.path, from))
                    .count();
                let is_there = |it: &MissingFile| {
                    self.list
                        .contains(&format!("{to}{}", &it.path[from.len()..]))
                };
                let has_earlier =
                    (entries.last()).is_some_and(|it: &MissingFile| is_within(&it.path, from));
                (count > 1 && !has_earlier && rest[..count].iter().all(is_there))
                    .then_some((from, to, count))
            });
            let (entry, count) = whole.map_or((first.clone(), 1), |(from, to, count)| {
                let folder = MissingFile {
                    path: from.into(),
                    is_folder: true,
                    references: rest[..count].iter().map(|it| it.references).sum(),
                    found: Some(to.into()),
                };
                (folder, count)
            });
            entries.push(entry);
            rest = &rest[count..];
        }
        entries
    }

    /// The highest folder that is gone and whose move would explain that of `file`, and where it went.
    fn moved_folder<'a>(&self, file: &'a MissingFile) -> Option<(&'a str, &'a str)> {
        let (mut from, mut to) = (file.path.as_str(), file.found.as_deref()?);
        while file_name(from) == file_name(to) && to.contains('/') && !self.exists(folder_of(from))
        {
            (from, to) = (folder_of(from), folder_of(to));
        }
        (from != file.path).then_some((from, to))
    }

    fn exists(&self, path: &str) -> bool {
        self.root.locate(path).symlink_metadata().is_ok()
    }
}
