//! Points the references to a file that is gone at another file.

use std::collections::BTreeSet;

use tenon_scene::Record;
use tenon_schema::{Catalog, Entity, category};

use super::{PathChange, has_scene_within};
use crate::command::{Result, refuse};
use crate::files::ProjectFiles;
use crate::files::paths::{file_name, is_within, split_ending};
use crate::files::references::{ReferenceSearch, visit_references, with_references_marked};

/// Some references may have named the new path all along, and undo must leave those. So this knows
/// which ones it has changed.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Relink {
    pub(super) change: PathChange,
    /// Each is a record, and a place among its references to either path.
    in_records: BTreeSet<(Entity, usize)>,
    /// Models, the manifest and recordings.
    in_files: BTreeSet<String>,
    pub(super) is_undo: bool,
}

impl Relink {
    pub(crate) fn plan(
        files: &ProjectFiles,
        search: &ReferenceSearch,
        from: &str,
        to: &str,
    ) -> Result<Self> {
        let change = PathChange::new(from, to);
        require_relinkable(files, &change)?;
        let is_old = |reference: &str| is_within(reference, &change.from);

        // Each pair has the places of the new path, and then those of the old one.
        let mut in_records = [BTreeSet::new(), BTreeSet::new()];
        search.each_record(|_, record| {
            visit_either(&change, record, |place, reference| {
                in_records[usize::from(is_old(reference))].insert(place);
            })
        });
        let mut in_files = [BTreeSet::new(), BTreeSet::new()];
        let has_scene = has_scene_within(files.list(), &change.to);
        search.each_other_reference(has_scene, |file, _, reference| {
            if is_old(reference) || is_within(reference, &change.to) {
                in_files[usize::from(is_old(reference))].insert(file.to_owned());
            }
        });
        if in_records[1].is_empty() && in_files[1].is_empty() && !search.is_open(&change.from) {
            refuse!("nothing refers to `{}`", change.from);
        }
        // A copied document has the same ids. Where they clash, undo leaves the link that works.
        Ok(Self {
            change,
            in_records: &in_records[1] - &in_records[0],
            in_files: &in_files[1] - &in_files[0],
            is_undo: false,
        })
    }

    pub(super) fn take_back(&self, catalog: &Catalog, record: &Record) -> Option<Record> {
        let places = (record.id, 0)..=(record.id, usize::MAX);
        self.in_records.range(places).next()?;
        let (mut new, back) = (with_references_marked(catalog, record), self.back());
        visit_either(&self.change, &mut new, |place, reference| {
            if self.in_records.contains(&place) && !is_within(reference, &self.change.from) {
                *reference = back.path(reference);
            }
        });
        (new != *record).then_some(new)
    }

    /// The change to make there, and the files that it is limited to.
    pub(super) fn in_other_files(&self) -> (PathChange, Option<&BTreeSet<String>>) {
        match self.is_undo {
            true => (self.back(), Some(&self.in_files)),
            false => (self.change.clone(), None),
        }
    }

    /// Follows a later move.
    pub(super) fn follow_change(&mut self, later: &PathChange) {
        self.change = PathChange::new(&later.path(&self.change.from), &later.path(&self.change.to));
        self.in_files = self.in_files.iter().map(|it| later.path(it)).collect();
    }

    fn back(&self) -> PathChange {
        PathChange::new(&self.change.to, &self.change.from)
    }
}

/// Visits a record's references to either end of `change`, each with its place among those.
fn visit_either(
    change: &PathChange,
    record: &mut Record,
    mut visit: impl FnMut((Entity, usize), &mut String),
) {
    let (id, mut count) = (record.id, 0);
    visit_references(record, |_, reference| {
        if is_within(reference, &change.from) || is_within(reference, &change.to) {
            visit((id, count), reference);
            count += 1;
        }
    });
}

fn require_relinkable(files: &ProjectFiles, PathChange { from, to }: &PathChange) -> Result<()> {
    if files.data_file(from)?.symlink_metadata().is_ok() {
        refuse!("`{from}` is not missing; to rename a file, move it");
    }
    files.require_not_main_scene(from)?;
    // The files of a folder can also have gone up into a top folder.
    if files.folders().find(to).is_none() && !files.data_file(to)?.exists() {
        refuse!("`{to}` does not exist");
    }
    let kind = |path: &str| {
        let mut kinds = ["model", "texture", "sound", "prefab", "scene"].into_iter();
        let (_, ending) = split_ending(file_name(path));
        let is_data = ending.eq_ignore_ascii_case(tenon_scene::DATA_ENDING);
        (kinds.find(|kind| category::accepts(kind, path))).or(is_data.then_some("data asset"))
    };
    match kind(from) {
        Some(wanted) if kind(to) != Some(wanted) => {
            refuse!("`{from}` was a {wanted}, and `{to}` is not one")
        }
        _ => Ok(()),
    }
}
