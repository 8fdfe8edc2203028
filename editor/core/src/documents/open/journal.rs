//! Keeps an open document's unsaved edits in its recovery journal.

use std::io;
use std::time::Instant;

use tenon_scene::DocumentDelta;
use tenon_schema::Level;

use super::OpenDocument;
use crate::command::{Result, refused};
use crate::files::Transaction;

impl OpenDocument {
    /// Before a command is answered. A drag changes the same records many times a second, so it waits.
    pub(in crate::documents) fn schedule_journal(&mut self) {
        if !self.history.is_in_gesture() {
            self.flush_journal();
        } else if !self.unjournaled.is_empty() {
            self.journal.schedule_upkeep();
        }
    }

    /// Also before plugin code that may run for so long that the user kills the editor.
    pub(crate) fn flush_journal(&mut self) {
        let changes = std::mem::take(&mut self.unjournaled);
        if self.history.is_unsaved() {
            let result = self.journal.record(&changes);
            self.report_journal(result);
        } else {
            self.journal.clear();
        }
    }

    /// Makes sure that its edits are on the disk.
    pub(crate) fn sync_journal(&mut self) -> Result<()> {
        self.flush_journal();
        self.journal.write_whole().map_err(refused)
    }

    /// Has a transaction write the journal, with the edits that it lacks and then `more`.
    pub(crate) fn stage_journal(
        &mut self,
        transaction: &mut Transaction,
        more: &DocumentDelta,
    ) -> Result<()> {
        let mut changes = more.clone();
        changes.absorb(self.unjournaled.clone());
        (self
            .journal
            .stage(transaction, &changes, &str::to_owned, &|_| None))
        .map_err(refused)
    }

    pub(in crate::documents) fn journal_due(&self) -> Option<Instant> {
        self.journal.due()
    }

    pub(in crate::documents) fn keep_up_journal(&mut self) {
        self.flush_journal();
        let result = self.journal.keep_up();
        self.report_journal(result);
    }

    pub(in crate::documents) fn close(&mut self) {
        self.journal.close();
    }

    pub(super) fn restart_journal(&mut self) {
        self.unjournaled = DocumentDelta::default();
        self.journal
            .restart(self.path.clone(), self.saved_records());
    }

    fn report_journal(&self, result: io::Result<()>) {
        if let Err(error) = result {
            let text = format!("Unsaved edits cannot be kept for recovery: {error}");
            self.console.say(Level::Warning, text);
        }
    }
}
