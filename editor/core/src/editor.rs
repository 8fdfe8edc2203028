//! The core's loop, which routes commands, builds and file events to the workspace.

use std::path::PathBuf;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex};
use std::time::Instant;

use tenon_project::Project;
use tenon_schema::Level;
use tenon_stage::Stage;
use tenon_wasm::GuestMonitor;

use crate::code::{Code, LoaderEvent};
use crate::command::{Answer, Command, Error, Reply, ReplyTo, refused};
use crate::documents::Direction;
use crate::edit;
use crate::files::{GuardedAssets, ProjectFiles, new_component};
use crate::options::Options;
use crate::publish::Publisher;
use crate::trust;
use crate::view::{Shown, View};
use crate::workspace::Workspace;

/// The most inputs between two publications. A drag's commands share one, and frames still get their turn.
const MAX_INPUTS: usize = 256;

/// All that wakes the core.
pub(crate) enum CoreInput {
    Command(Command, ReplyTo),
    Code(LoaderEvent),
    FilesChanged(Vec<PathBuf>),
    Close,
}

pub(crate) struct Editor {
    workspace: Workspace,
    publisher: Publisher,
    /// Answers that wait for the view to show their commands' effects.
    answers: Vec<(Sender<Answer>, Answer)>,
}

impl Editor {
    /// Returns what makes the editor, on its own thread, and what it will share.
    pub(crate) fn prepare(
        project: Project,
        options: Options,
        inputs: Sender<CoreInput>,
        watch: GuestMonitor,
    ) -> (impl FnOnce() -> Self + Send, Arc<Mutex<Shown>>) {
        let store = GuardedAssets::new(
            &project,
            &trust::approved_grants(&options.user_dir, &project),
        );
        let wake = options.wake.clone();
        store.assets.on_loaded(move || wake());
        let (view, stage) = (View::default(), Stage::new(store.assets.clone()));
        let shown = Arc::new(Mutex::new(Shown { view, stage }));
        let publisher = Publisher::new(shown.clone(), options.wake.clone());
        let start = move || {
            let (console, sender) = (options.console.clone(), inputs.clone());
            console.forget_said();
            // A send fails only once the core has ended.
            let on_change = move |paths| drop(sender.send(CoreInput::FilesChanged(paths)));
            let on_load = Arc::new(move |event| drop(inputs.send(CoreInput::Code(event))));
            let files = ProjectFiles::open(project.clone(), store, &console, on_change);
            let code = Code::new(project, options, watch, on_load);
            Self {
                workspace: Workspace::open(files, code, console),
                publisher,
                answers: Vec::new(),
            }
        };
        (start, shown)
    }

    pub(crate) fn serve(mut self, inputs: &Receiver<CoreInput>) {
        loop {
            self.workspace.documents.schedule_journals();
            self.publisher.publish(&mut self.workspace);
            for (reply_to, answer) in self.answers.drain(..) {
                // Whoever asked may have stopped waiting.
                let _ = reply_to.send(answer);
            }
            let first = match self.workspace.due() {
                Some(due) => inputs.recv_timeout(due.saturating_duration_since(Instant::now())),
                None => inputs.recv().map_err(|_| RecvTimeoutError::Disconnected),
            };
            for input in first.into_iter().chain(inputs.try_iter().take(MAX_INPUTS)) {
                match input {
                    CoreInput::Command(command, reply_to) => self.handle(command, reply_to),
                    CoreInput::Code(event) => {
                        // New code may use a new package's assets in its first hooks.
                        if let LoaderEvent::Finished(_) = event {
                            self.workspace.follow_packages();
                        }
                        self.workspace.take_loader_event(event);
                        self.answer_waiters();
                    }
                    CoreInput::FilesChanged(paths) => self.workspace.files.watcher().note(paths),
                    CoreInput::Close => return self.workspace.close(),
                }
            }
            self.workspace.tick();
            self.answer_waiters();
        }
    }

    fn handle(&mut self, command: Command, reply_to: ReplyTo) {
        use Command::*;
        let workspace = &mut self.workspace;
        workspace.take_file_changes();
        workspace.report_contained_faults();
        if let Action { .. } | Menu { .. } | Add(_) | Play | Replay(_) | Step { .. } = command {
            workspace.documents.flush_journals();
        }
        let waiting = match command {
            Build => {
                workspace.look_at_all_files();
                workspace.code.build(reply_to.clone())
            }
            Wait { revision } => workspace.code.wait_for_revision(revision, reply_to.clone()),
            Referrers { path } => {
                let search = workspace.reference_search();
                return answer_later(reply_to, move || Reply::Referrers(search.referrers(&path)));
            }
            MissingFiles => {
                let search = workspace.reference_search();
                return answer_later(reply_to, move || Reply::MissingFiles(search.missing()));
            }
            command => {
                let run = |it: &mut _, command| route(it, &mut self.publisher, command);
                let answer = workspace.with_fresh_drawing(|it| it.dispatch(command, run));
                let contained = workspace.report_contained_faults();
                return self.answer(
                    reply_to,
                    contained.map_or(answer, |it| Err(Box::new(it).into())),
                );
            }
        };
        if let Err(error) = waiting {
            self.answer(reply_to, Err(error));
        }
    }

    fn answer_waiters(&mut self) {
        for (reply_to, answer) in self.workspace.code.take_answers() {
            self.answer(reply_to, answer);
        }
    }

    fn answer(&mut self, reply_to: ReplyTo, answer: Answer) {
        match (reply_to, answer) {
            (Some(reply_to), answer) => self.answers.push((reply_to, answer)),
            // The console has heard of these two where they happened.
            (None, Ok(_) | Err(Error::Fault(_) | Error::Build { .. })) => {}
            (None, Err(error)) => self.workspace.console.say(Level::Warning, error),
        }
    }
}

/// For a question that reads many files and changes nothing. Edits and frames go on meanwhile.
fn answer_later(reply_to: ReplyTo, answer: impl FnOnce() -> Reply + Send + 'static) {
    if let Some(reply_to) = reply_to {
        std::thread::spawn(move || drop(reply_to.send(Ok(answer()))));
    }
}

fn route(workspace: &mut Workspace, publisher: &mut Publisher, command: Command) -> Answer {
    use Command::*;
    let history = &mut workspace.documents.active_mut().history;
    match command {
        CancelBuild => workspace.code.cancel_build()?,
        RebuildOnSave(on) => workspace.code.set_rebuild_on_save(on)?,
        Trust => workspace.code.trust_project()?,
        ApproveGrants => workspace.approve_grants()?,
        NewComponent { name } => {
            let files = &workspace.files;
            return new_component(files.project(), files.root(), &name).map(Reply::Text);
        }

        Copy(entities) => return workspace.reader().0.copy(&entities),
        Get(target) => return workspace.guarded(|it| it.reader().0.get(&target)),
        GetPage {
            target,
            path,
            range,
        } => {
            return workspace.guarded(|it| {
                it.reader()
                    .0
                    .get_page(&target, path, range)
                    .map(Reply::Page)
            });
        }
        Inspect(entity) => {
            return workspace.guarded(|it| publisher.whole_blocks(it, entity).map(Reply::Blocks));
        }
        ShowPage { page, shown } => publisher.pages.set(page, shown),
        Select(entities) => {
            workspace.documents.active_mut().selection = workspace.reader().0.selectable(entities)
        }

        BeginGesture => history.begin_gesture(),
        EndGesture => history.end_gesture(),
        CancelGesture => workspace.cancel_gesture()?,
        Undo => workspace.travel(Direction::Undo)??,
        Redo => workspace.travel(Direction::Redo)??,

        Save { overwrite } => {
            let path = workspace.documents.active().path();
            path.map_or(Ok(()), |path| workspace.files.require_own(path))?;
            workspace.save(None, overwrite)?
        }
        SaveAs { path } => {
            workspace.files.require_own(&path)?;
            workspace.save(Some(&path), false)?
        }
        Open { path, discard } => workspace.open_in_place(Some(&path), discard)?,
        NewScene { discard } => workspace.open_in_place(None, discard)?,
        OpenBeside { path } => workspace.open_beside(Some(&path))?,
        Activate(document) => workspace.activate(document)?,
        Close { document, discard } => workspace.close_document(document, discard)?,
        Recover(accept) => return workspace.recover(accept),
        MakePrefab { entity, path } => return workspace.make_prefab(entity, &path),
        NewData { type_name, path } => workspace.new_data(&type_name, &path)?,
        MoveAsset { from, to } => workspace.move_asset(&from, &to)?,
        ImportFiles { files, folder } => {
            return workspace.import_files(&files, &folder).map(Reply::Paths);
        }
        NewFolder { path } => workspace.new_folder(&path)?,
        DeleteAsset { path, force } => workspace.delete_asset(&path, force)?,
        Relink { from, to } => workspace.relink(&from, &to)?,
        CheckNative => workspace.check_native()?,
        Migrate { dry_run } => return workspace.guarded(|it| it.migrate_files(dry_run))?,

        Play => workspace.start_or_resume()?,
        Replay(path) => workspace.replay(&path)?,
        SaveRecording(path) => workspace.save_recording(&path)?,
        Input(events) => {
            if let Some(game) = workspace.game() {
                events.into_iter().for_each(|it| game.player().send(it));
            }
        }
        Pause => workspace.playing()?.game.pause(),
        Step { frames } => workspace.step_frames(frames)?,
        Stop => workspace.stop()?,
        SwitchOffFaulty => workspace.playing()?.switch_off_faulty()?,
        KeepTuned => return workspace.keep_tuned(),

        MenuWillOpen(root) => workspace.menu_will_open(root)?,
        Tool { type_name, input } => return workspace.use_tool(&type_name, input),
        Menu { ref path, .. } => {
            return workspace.edit(&path.clone(), |to| edit::run(to, command))?;
        }
        command => {
            let label = edit::label(&command)
                .ok_or_else(|| refused("a batch holds only edits of the scene"))?;
            return workspace.edit(&label, |to| edit::run(to, command))?;
        }
    }
    Ok(Reply::Done)
}
