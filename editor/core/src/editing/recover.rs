//! Merges the edits of an editor that was killed onto the document.

use std::fs;

use tenon_scene::{Document, MergeConflict, MergeOutcome, new_entity_id, write_atomically};
use tenon_schema::Level;

use super::EditStep;
use crate::command::{Result, refused};
use crate::console::Message;
use crate::documents::{Orphan, migrated};

/// Project-relative.
const CONFLICTS_DIR: &str = ".tenon/conflicts";
/// More would push all else out of the console.
const MAX_NAMED_CONFLICTS: usize = 1000;

impl EditStep<'_> {
    /// `saved_copy` stands in for a scene whose file is gone.
    pub(crate) fn recover(&mut self, orphan: &Orphan, saved_copy: Option<Document>) -> Result<()> {
        if let Some(copy) = saved_copy {
            self.apply(copy.rewritten(|record| Some(record.clone())));
        }
        let (records, session) = (self.on.document.records(), &mut *self.on.session);
        let mut merged = orphan
            .edits
            .merge_onto(records, |it| migrated(session, it))?;
        if orphan.has_guessed_base {
            self.doubt_deletions(&mut merged);
        }
        self.report_conflicts(&merged.conflicts)?;
        self.apply(merged.delta);
        Ok(())
    }

    fn doubt_deletions(&self, MergeOutcome { delta, conflicts }: &mut MergeOutcome) {
        let deleted = delta.iter().filter(|(_, record)| record.is_none());
        let deleted = deleted.filter_map(|(id, _)| self.records().get(id));
        conflicts.extend(deleted.map(|record| MergeConflict {
            entity: record.id,
            text: format!(
                "\"{}\": it is removed, as the edits of an earlier Tenon lack it",
                record.name
            ),
        }));
    }

    /// Names each conflict, and keeps the file as it is now, since a save will replace its side.
    fn report_conflicts(&self, conflicts: &[MergeConflict]) -> Result<()> {
        let Some(file) = self
            .on
            .document
            .file_path()
            .filter(|_| !conflicts.is_empty())
        else {
            return Ok(());
        };
        let name = file.file_name().unwrap_or_default().display();
        let kept = format!("{CONFLICTS_DIR}/{}-{name}", new_entity_id());
        fs::read(file)
            .and_then(|bytes| write_atomically(&self.on.files.project().dir().join(&kept), &bytes))
            .map_err(|error| refused(format!("{kept} cannot be written: {error}")))?;
        for conflict in conflicts.iter().take(MAX_NAMED_CONFLICTS) {
            self.on.console.push(Message {
                entity: Some(conflict.entity),
                ..Message::new(Level::Warning, format!("{conflict}."))
            });
        }
        let text = format!(
            "Conflicts between the recovered edits and the file: {}. The edits' values are used, and \
             what either side changed is not removed. Undo shows the file's side, and {kept} keeps it.",
            conflicts.len()
        );
        self.on.console.say(Level::Warning, text);
        Ok(())
    }
}
