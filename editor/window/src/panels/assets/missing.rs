//! Keeps asking the core which files are missing, whenever that may have changed.

use std::sync::Arc;

use egui::Context;
use tenon_core::{Command, Core, MissingFile, Pending, Reply, SceneStatus, View};

use crate::dialogs::take_answer;

#[derive(Default)]
pub(super) struct MissingFiles {
    pub(super) list: Vec<MissingFile>,
    /// The view's breakages, files and open documents, as of the last question.
    asked_at: Option<(u64, Arc<Vec<String>>, Vec<SceneStatus>)>,
    pending: Option<Pending>,
}

impl MissingFiles {
    pub(super) fn follow(&mut self, ctx: &Context, core: &Core, view: &View) {
        if let Some(Ok(Reply::MissingFiles(list))) = take_answer(ctx, &mut self.pending) {
            self.list = list;
            ctx.request_repaint();
        }
        let is_current = (self.asked_at.as_ref()).is_some_and(|(breakages, files, documents)| {
            // A new file or an edit can only mend what is missing.
            let may_be_mended = || !Arc::ptr_eq(files, &view.files) || *documents != view.documents;
            *breakages == view.breakages && (self.list.is_empty() || !may_be_mended())
        });
        if !is_current && self.pending.is_none() {
            self.asked_at = Some((view.breakages, view.files.clone(), view.documents.clone()));
            self.pending = Some(core.ask(Command::MissingFiles));
            ctx.request_repaint();
        }
    }
}
