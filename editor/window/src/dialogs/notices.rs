//! The questions that the core's state raises by itself: trust, grants, recovery and a changed file.

use std::path::{Path, PathBuf};

use egui::Context;
use tenon_core::{Command, View};

use super::{buttons, modal};
use crate::action::{LeaveTo, UiAction};

/// What has been answered or put off, so that it is not asked again and again.
#[derive(Default)]
pub struct Notices {
    trust: bool,
    grants: Vec<PathBuf>,
    recovery: bool,
    disk: bool,
    /// A save was refused, perhaps before the watcher saw the change.
    save_refused: bool,
}

impl Notices {
    pub fn save_refused(&mut self) {
        self.save_refused = true;
    }

    pub fn ui(
        &mut self,
        ctx: &Context,
        view: &View,
        project_dir: &Path,
        actions: &mut Vec<UiAction>,
    ) {
        let (scene, build) = (&view.scene, &view.build);
        self.recovery &= scene.can_recover;
        self.disk &= scene.changed_on_disk;
        let path = scene.path.as_deref().unwrap_or("an untitled scene");
        // Enter answers none of these, since they can appear while the user is typing.
        let ask = |title, paragraphs: &[&str], labels: &[&str]| {
            let (clicked, escaped) = modal(ctx, title, |ui| {
                paragraphs.iter().for_each(|text| _ = ui.label(*text));
                buttons(ui, labels)
            });
            (clicked, clicked.is_some() || escaped)
        };
        if build.needs_trust && !self.trust {
            let text = [
                &project_dir.display().to_string(),
                "Building a project runs its build scripts and macros, which can do whatever you can on this computer. \
                 Until you trust it, you can look at its scenes, and none of its code runs.",
            ];
            let labels = ["Not Now", "Trust and Build"];
            let (clicked, closed) = ask("Do you trust this project?", &text, &labels);
            self.trust = closed;
            actions.extend((clicked == Some(1)).then(|| Command::Trust.into()));
        } else if scene.can_recover && !self.recovery {
            let text =
                format!("The editor did not close properly, and left unsaved edits to {path}.");
            let labels = ["Discard Them", "Recover"];
            let (clicked, _) = ask("Recover unsaved edits?", &[&text], &labels);
            self.recovery = clicked.is_some();
            actions.extend(clicked.map(|index| Command::Recover(index == 1).into()));
        } else if self.save_refused || scene.changed_on_disk && !self.disk {
            let text = format!(
                "Another program changed {path} while you had unsaved edits. Only one version can stay in that file."
            );
            let labels = ["Load from Disk", "Overwrite with Mine", "Decide Later"];
            let (clicked, closed) = ask("The scene changed on disk", &[&text], &labels);
            (self.disk, self.save_refused) = (closed, self.save_refused && !closed);
            match clicked {
                Some(0) => actions.push(UiAction::Discard(LeaveTo::Scene(path.into()))),
                Some(1) => actions.push(Command::Save { overwrite: true }.into()),
                _ => {}
            }
        } else if !build.needs_trust
            && !build.unapproved_grants.is_empty()
            && self.grants != build.unapproved_grants
        {
            let folders = build.unapproved_grants.iter();
            let folders: Vec<_> = folders.map(|it| it.display().to_string()).collect();
            let text = [
                "Plugins reach no files unless you allow it. This project asks for these folders:",
                &folders.join("\n"),
            ];
            let labels = ["Not Now", "Allow"];
            let (clicked, closed) = ask("Let plugins reach these folders?", &text, &labels);
            if closed {
                self.grants.clone_from(&build.unapproved_grants);
            }
            actions.extend((clicked == Some(1)).then(|| Command::ApproveGrants.into()));
        }
    }
}
