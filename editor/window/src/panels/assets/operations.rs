//! The browser's dialogs, and the commands whose answers it waits for.

use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver};

use egui::Context;
use tenon_core::{Command, Core, MissingFile, Pending, Reply, View};

use super::missing::MissingFiles;
use crate::action::UiAction;
use crate::dialogs::{self, DeleteDialog, NamingDialog, NewAsset, RelinkDialog, take_answer};

#[derive(Default)]
pub(super) struct FileOperations {
    dialog: Option<AssetDialog>,
    missing: MissingFiles,
    /// The system's file dialog, and the folder that its files go to.
    browsing: Option<(Receiver<Vec<PathBuf>>, String)>,
    waiting: Vec<Option<Pending>>,
    failure: Option<String>,
}

enum AssetDialog {
    Naming(NamingDialog),
    Delete(DeleteDialog),
    Relink(RelinkDialog),
}

impl FileOperations {
    pub(super) fn missing(&self) -> &[MissingFile] {
        &self.missing.list
    }

    pub(super) fn import(&mut self, core: &Core, files: Vec<PathBuf>, folder: &str) {
        let folder = folder.into();
        let pending = core.ask(Command::ImportFiles { files, folder });
        self.waiting.push(Some(pending));
    }

    pub(super) fn ask_to_delete(&mut self, core: &Core, path: &str) {
        self.dialog = Some(AssetDialog::Delete(DeleteDialog::new(core, path)));
    }

    /// Takes what the panel has `asked` for, and passes on to `actions` what is not its own.
    pub(super) fn ui(
        &mut self,
        ctx: &Context,
        core: &Core,
        view: &View,
        mut asked: Vec<UiAction>,
        actions: &mut Vec<UiAction>,
    ) {
        self.missing.follow(ctx, core, view);
        let missing = &self.missing.list;
        let closed = self.dialog.take_if(|dialog| match dialog {
            AssetDialog::Naming(dialog) => !dialog.ui(ctx, core, &mut asked),
            AssetDialog::Delete(dialog) => !dialog.ui(ctx, core),
            AssetDialog::Relink(dialog) => !dialog.ui(ctx, view, missing, &mut asked),
        });
        let dismissed = self.failure.take_if(|text| !dialogs::failure(ctx, text));
        if closed.is_some() || dismissed.is_some() || !asked.is_empty() {
            ctx.request_repaint();
        }
        for action in asked {
            match action {
                UiAction::Core(command) => actions.extend(self.begin(ctx, core, view, command)),
                other => actions.push(other),
            }
        }
        self.take_answers(ctx, core, actions);
    }

    /// Gives the command back if it needs nothing more.
    fn begin(
        &mut self,
        ctx: &Context,
        core: &Core,
        view: &View,
        command: Command,
    ) -> Option<UiAction> {
        let naming =
            |what, label, folder| AssetDialog::Naming(NamingDialog::new(what, label, folder));
        match &command {
            Command::NewFolder { path } => {
                self.dialog = Some(naming(NewAsset::Folder, "Folder", path))
            }
            Command::NewData { type_name, path } => {
                let label = &view.catalog.get(type_name)?.label;
                self.dialog = Some(naming(NewAsset::Data(type_name.clone()), label, path));
            }
            Command::DeleteAsset { path, .. } => self.ask_to_delete(core, path),
            Command::MissingFiles => {
                self.dialog = Some(AssetDialog::Relink(RelinkDialog::default()))
            }
            Command::ImportFiles { folder, .. } => self.browse(ctx, folder),
            Command::Relink { .. } => self.waiting.push(Some(core.ask(command))),
            _ => return Some(command.into()),
        }
        None
    }

    fn browse(&mut self, ctx: &Context, folder: &str) {
        let (sender, receiver) = mpsc::channel();
        let picking = rfd::AsyncFileDialog::new().set_title("Import").pick_files();
        let ctx = ctx.clone();
        std::thread::spawn(move || {
            let files = pollster::block_on(picking).unwrap_or_default();
            // The project may have closed meanwhile.
            let _ = sender.send(files.iter().map(|it| it.path().to_owned()).collect());
            ctx.request_repaint();
        });
        self.browsing = Some((receiver, folder.into()));
    }

    fn take_answers(&mut self, ctx: &Context, core: &Core, actions: &mut Vec<UiAction>) {
        if let Some(files) = self
            .browsing
            .as_ref()
            .and_then(|(it, _)| it.try_recv().ok())
            && let Some((_, folder)) = self.browsing.take()
            && !files.is_empty()
        {
            self.import(core, files, &folder);
        }
        for pending in &mut self.waiting {
            match take_answer(ctx, pending) {
                Some(Ok(Reply::Paths(paths))) => {
                    actions.extend(paths.into_iter().next().map(UiAction::RevealAsset))
                }
                Some(Err(error)) => {
                    self.failure = Some(error.to_string());
                    ctx.request_repaint();
                }
                _ => {}
            }
        }
        self.waiting.retain(Option::is_some);
    }
}
