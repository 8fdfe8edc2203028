//! Keeps the names in the open documents in step with code that is reloaded.

use std::time::SystemTime;

use tenon_migrate::remember_names;
use tenon_scene::Record;
use tenon_schema::{Catalog, CatalogError, Level};

use super::checkout::has_switched_branch;
use super::names::{renamed, rescued, stored_names};
use super::{Documents, OpenDocument};
use crate::files::ProjectFiles;

/// Whether two catalogs store anything under other names.
pub(crate) fn names_differ(a: &Catalog, b: &Catalog) -> bool {
    stored_names(a) != stored_names(b)
}

impl Documents {
    /// The catalog for new code, which has `declared` its types. It also knows the names that `old`
    /// had, unless they are another branch's. The flag says whether it has a new rename.
    ///
    /// A value that is stored under an earlier name stays with its field, even if the new code uses
    /// that name for something else. The old code reads the result as before.
    pub(crate) fn carry_names(
        &mut self,
        old: &Catalog,
        declared: &Catalog,
        old_sources_read_at: Option<SystemTime>,
        is_playing: bool,
        files: &ProjectFiles,
    ) -> Result<(Catalog, bool), CatalogError> {
        let types = Vec::from_iter(declared.plugin_types().iter().map(|it| (**it).clone()));
        let may_be_checkout = !old.plugin_types().is_empty() && names_differ(old, declared);
        let live = old_sources_read_at.filter(|_| may_be_checkout);
        let has_switched =
            live.is_some_and(|live| has_switched_branch(files.project().dir(), live));
        // Whether it belongs to the sources that are on disk now, and not to the old code.
        let is_ahead = |it: &OpenDocument| {
            live.is_some_and(|live| it.changed_with_sources.is_after(live))
                || has_switched && !it.history.is_unsaved()
        };
        let is_checkout = self.open.iter().any(is_ahead);
        let has_old_names =
            |it: &OpenDocument| !is_checkout || it.history.is_unsaved() && !is_ahead(it);
        // A game or an undo step from before the checkout still needs the names.
        let needs_names = |it: &OpenDocument| has_old_names(it) || !it.history.is_empty();
        let (types, has_new_rename) = if is_playing || self.open.iter().any(needs_names) {
            remember_names(old, types)
        } else {
            self.has_renames = false;
            (types, false)
        };
        let new = Catalog::new(types)?;
        if names_differ(old, &new) {
            let rescue = |record: &Record| rescued(old, &new, record);
            for document in self.open.iter_mut().filter(|it| has_old_names(it)) {
                document.history.rewrite(rescue);
                if document.rewrite(rescue, files.prefabs()) {
                    document.history.mark_unsaved();
                }
            }
        }
        Ok((new, has_new_rename))
    }

    /// After `new` has taken over from `old`. Returns whether any name has changed.
    pub(crate) fn follow_names(
        &mut self,
        [old, declared, new]: [&Catalog; 3],
        has_new_rename: bool,
        files: &mut ProjectFiles,
    ) -> bool {
        self.has_renames |= has_new_rename;
        for document in &mut self.open {
            let is_outdated = |record: &_| renamed(new, record).is_some();
            if has_new_rename
                && document
                    .records()
                    .records()
                    .any(|it| is_outdated(it.as_ref()))
            {
                document.history.mark_unsaved();
                // An editor that recovers this scene will not know the names that only this one remembers.
                if names_differ(declared, new) {
                    document.rewrite(|record| rescued(new, declared, record), files.prefabs());
                }
            }
        }
        let has_changed = has_new_rename || names_differ(old, new);
        if has_changed && self.has_renames {
            self.report_names_in_other_files(old, new, files);
        }
        has_changed
    }

    /// Gives the undo steps the current names, as the files have been given them.
    pub(crate) fn rename_in_histories(&mut self, catalog: &Catalog) {
        for document in &mut self.open {
            document.history.rewrite(|record| renamed(catalog, record));
        }
    }

    /// The editor remembers names that the code has dropped. The game and the next launch will not.
    fn report_names_in_other_files(&self, old: &Catalog, new: &Catalog, files: &mut ProjectFiles) {
        for path in files.document_paths() {
            if self.find(&path).is_some() {
                continue;
            }
            // A file that cannot be read says so where it is used.
            let Ok((_, document)) = files.read_document(&path) else {
                continue;
            };
            let mut records = document.records();
            let (level, text) = if records.clone().any(|it| rescued(old, new, it).is_some()) {
                let text = "stores values under an earlier name that the code now uses for \
                            something else. Take that change back, migrate, and make it again.";
                (Level::Warning, text)
            } else if records.any(|record| renamed(new, record).is_some()) {
                let text = "uses earlier names. Keep them in `was`, or migrate now.";
                (Level::Info, text)
            } else {
                continue;
            };
            self.console.say_once(level, format!("{path} {text}"));
        }
    }
}
