//! Makes new code the live one, in the documents and in the session that runs.

use tenon_scene::Record;
use tenon_schema::Level;

use super::{Active, Workspace};
use crate::code::{CodeVersion, LiveCode, LoaderEvent, build_failure, timed_stage};
use crate::command::{Faulted, Result};
use crate::documents::{names_differ, rescued};

impl Workspace {
    pub(crate) fn take_loader_event(&mut self, event: LoaderEvent) {
        let Some(build) = self.code.note(event) else {
            return;
        };
        let (settings, grants) = (self.code.settings().clone(), self.code.grants().to_vec());
        let version = self.code.take_build(build);
        if self.code.grants() != grants {
            self.files.follow_links_into(self.code.grants());
        }
        if version.is_none() && (self.code.settings(), self.code.grants()) != (&settings, &grants) {
            self.renew_edit_session();
        }
        let refusal = version.and_then(|version| self.go_live(version).err());
        self.code.conclude_build(refusal);
    }

    pub(crate) fn approve_grants(&mut self) -> Result<()> {
        self.code.approve_grants()?;
        self.files.follow_links_into(self.code.grants());
        self.renew_edit_session();
        Ok(())
    }

    /// After play: takes the code that the game could not. Returns whether any went live.
    pub(super) fn retry_rejected_code(&mut self) -> bool {
        let Some(version) = self.code.take_rejected() else {
            return false;
        };
        let refusal = self.go_live(version).err();
        self.code.conclude_retry(refusal.clone());
        refusal.is_none()
    }

    /// If this fails, the old code goes on.
    fn go_live(&mut self, version: CodeVersion) -> Result<()> {
        let (old, declared) = (
            self.code.live().catalog().clone(),
            version.catalog().map_err(build_failure)?,
        );
        if !old.plugin_types().is_empty() && names_differ(&old, &declared) {
            // This may be a checkout, of which the watcher has not spoken yet.
            self.follow_document_files();
        }
        let is_playing = self.game().is_some();
        let read_at = self.code.live().sources_read_at();
        let carried =
            (self.documents).carry_names(&old, &declared, read_at, is_playing, &self.files);
        let (catalog, has_new_rename) = carried.map_err(build_failure)?;
        if names_differ(&old, &catalog) {
            self.rewrite_tuned(|record| rescued(&old, &catalog, record));
        }
        self.documents.flush_journals();
        let (old_code, mut stages) = (self.code.swap_in(version, catalog), Vec::new());
        if let Err(report) = timed_stage("Swap", &mut stages, || self.swap_sessions(&old_code)) {
            self.code.reject(old_code);
            self.playing()?.resume_on_old_code();
            return Err(build_failure(format!(
                "The new code cannot take over, so the old goes on. {report}"
            )));
        }
        let revision = self.code.confirm(stages);
        for text in declared.name_warnings() {
            self.console.say_once(Level::Warning, text);
        }
        let catalogs = [&*old, &declared, self.code.live().catalog()];
        if (self.documents).follow_names(catalogs, has_new_rename, &mut self.files) {
            match self.active() {
                Active::Editing(it) => it.menus.rename_values(it.session),
                Active::Playing(it) => it.menus.rename_values(&it.game.session),
            }
        }
        (self.console).say(Level::Info, format!("Revision {revision} is live."));
        Ok(())
    }

    /// Only a game can refuse new code.
    fn swap_sessions(&mut self, old: &LiveCode) -> Faulted {
        if let Ok(mut playing) = self.playing() {
            playing.reload(&playing.inputs.code.live().prebuilt_changes_since(old)?)?;
        }
        self.renew_edit_session();
        Ok(())
    }

    pub(super) fn rewrite_tuned(&mut self, rewrite: impl Fn(&Record) -> Option<Record>) {
        self.tuned.values_mut().for_each(|it| it.rewrite(&rewrite));
    }
}
