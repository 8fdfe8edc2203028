//! The plugins' code: building it, making it the live one, and answering those who wait for it.

mod live;
mod loader;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::Sender;
use std::time::{Duration, Instant};

use tenon_build::{Builder, Diagnostic, Progress, Ticket};
use tenon_engine::{FaultReport, NewGuest, Session};
use tenon_project::Project;
use tenon_schema::{Catalog, Level, LogRecord, SourceLine};
use tenon_wasm::{GuestMonitor, GuestOptions};

pub(crate) use self::live::LiveCode;
use self::loader::LoaderJob;
pub(crate) use self::loader::{
    CodeVersion, FinishedBuild, LoaderEvent, LoaderListener, build_failure, timed_stage,
};
use crate::command::{Answer, Error, Faulted, Reply, ReplyTo, Result, refused};
use crate::console::Message;
use crate::options::Options;
use crate::settings::Settings;
use crate::trust;
use crate::view::BuildStatus;

/// How long `Wait` gives the watcher to notice a save, after a build that failed and otherwise.
const PATIENCE_AFTER_FAILURE: Duration = Duration::from_secs(2);
const PATIENCE: Duration = Duration::from_secs(60);

/// Owns the builder, the loader and what they have made.
pub(crate) struct Code {
    project: Project,
    options: Options,
    watch: GuestMonitor,
    listener: LoaderListener,
    /// `None` until the project is trusted.
    services: Option<(Builder, Sender<LoaderJob>)>,
    live: LiveCode,
    /// Newer code that could not take over the game. Stop tries it again.
    rejected: Option<CodeVersion>,
    settings: Settings,
    grants: Vec<PathBuf>,
    unapproved_grants: Vec<PathBuf>,
    revision: u64,
    rebuild_on_save: bool,
    building: bool,
    progress: Option<Progress>,
    /// Why what is on disk is not live: `load_failure`, or else that it could not take over.
    failure: Option<Error>,
    /// Why some of what is on disk did not build or load.
    load_failure: Option<Error>,
    warnings: Vec<Diagnostic>,
    covered: Ticket,
    waiters: Vec<(Awaited, ReplyTo)>,
}

enum Awaited {
    Ticket(Ticket),
    Revision {
        at_least: u64,
        idle_since: Instant,
        saw_failure: bool,
    },
}

impl Code {
    /// Starts the first build, if the project is trusted.
    pub(crate) fn new(
        project: Project,
        options: Options,
        watch: GuestMonitor,
        listener: LoaderListener,
    ) -> Self {
        let mut code = Self {
            project,
            options,
            watch,
            listener,
            services: None,
            live: LiveCode::default(),
            rejected: None,
            settings: Settings::default(),
            grants: Vec::new(),
            unapproved_grants: Vec::new(),
            revision: 0,
            rebuild_on_save: true,
            building: false,
            progress: None,
            failure: None,
            load_failure: None,
            warnings: Vec::new(),
            covered: Ticket::default(),
            waiters: Vec::new(),
        };
        code.start_building();
        code
    }

    pub(crate) fn live(&self) -> &LiveCode {
        &self.live
    }

    pub(crate) fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The folders that the user has approved.
    pub(crate) fn grants(&self) -> &[PathBuf] {
        &self.grants
    }

    /// Whether a person is there.
    pub(crate) fn is_interactive(&self) -> bool {
        self.options.interactive
    }

    /// The bytes of memory that the guests hold.
    pub(crate) fn guest_memory(&self) -> usize {
        self.watch.memory_bytes()
    }

    /// Fresh guests of the live code.
    pub(crate) fn instantiate(&self, types_off: &BTreeSet<String>) -> Faulted<Vec<NewGuest>> {
        let console = self.options.console.clone();
        let options = GuestOptions {
            budgets: self.settings.budgets(self.options.interactive),
            grants: self.grants.clone(),
            log: Arc::new(move |record: LogRecord| console.push(record.into())),
            watch: self.watch.clone(),
            ..GuestOptions::default()
        };
        self.live.instantiate(&options, types_off)
    }

    /// See [`LiveCode::switch_off`].
    pub(crate) fn switch_off(&mut self, report: &FaultReport, session: Option<&Session>) -> bool {
        self.live.switch_off(report, session)
    }

    pub(crate) fn prebuilt_changed(&self) {
        if let Some((_, jobs)) = &self.services {
            let _ = jobs.send(LoaderJob::PrebuiltChanged);
        }
    }

    fn patience(&self) -> Duration {
        if self.failure.is_some() {
            PATIENCE_AFTER_FAILURE
        } else {
            PATIENCE
        }
    }

    pub(crate) fn next_timeout(&self) -> Option<Instant> {
        let idle = self
            .waiters
            .iter()
            .filter_map(|(awaited, _)| match awaited {
                Awaited::Revision { idle_since, .. } if !self.building => Some(*idle_since),
                _ => None,
            });
        Some(idle.min()? + self.patience())
    }

    pub(crate) fn status(&self) -> BuildStatus {
        let version = &self.live.version;
        BuildStatus {
            revision: self.revision,
            needs_trust: self.services.is_none(),
            unapproved_grants: self.unapproved_grants.clone(),
            rebuild_on_save: self.rebuild_on_save,
            building: self.building,
            progress: self.progress.clone(),
            failure: self.failure.as_ref().map(ToString::to_string),
            diagnostics: match &self.failure {
                Some(Error::Build { diagnostics, .. }) if !diagnostics.is_empty() => {
                    diagnostics.clone()
                }
                _ => self.warnings.clone(),
            },
            component: version.component.clone(),
            built_at: version.built_at,
            compiler: version.compiler.clone(),
            stages: version.stages.clone(),
            shortcuts: version.shortcuts.clone(),
            switched_off: self.live.switched_off.clone(),
        }
    }

    fn builder(&self) -> Result<&Builder> {
        self.services
            .as_ref()
            .map(|(builder, _)| builder)
            .ok_or_else(|| refused("this project is not trusted yet, so nothing of it is built"))
    }

    fn start_building(&mut self) {
        if self.services.is_some()
            || !self.options.consented
                && !trust::is_trusted(&self.options.user_dir, self.project.dir())
        {
            return;
        }
        let jobs = loader::start(
            self.project.clone(),
            self.options.console.clone(),
            self.listener.clone(),
        );
        let to_loader = jobs.clone();
        let builder = Builder::start(self.project.build_config(), move |event| {
            drop(to_loader.send(LoaderJob::Build(event)))
        });
        builder.build();
        self.services = Some((builder, jobs));
        self.building = true;
    }

    pub(crate) fn trust_project(&mut self) -> Result<()> {
        trust::trust(&self.options.user_dir, self.project.dir()).map_err(refused)?;
        self.start_building();
        Ok(())
    }

    /// Approves those that the user was shown, not those that the manifest may ask for by now.
    pub(crate) fn approve_grants(&mut self) -> Result<()> {
        let shown = [&self.grants[..], &self.unapproved_grants].concat();
        trust::approve_grants(&self.options.user_dir, self.project.dir(), shown)
            .map_err(refused)?;
        self.take_settings(self.settings.clone());
        Ok(())
    }

    fn take_settings(&mut self, settings: Settings) {
        self.grants = trust::approved_grants(&self.options.user_dir, &self.project);
        self.unapproved_grants = settings.grants(&self.project);
        self.unapproved_grants
            .retain(|it| !self.grants.contains(it));
        for folder in settings.missing_grants(&self.project) {
            let text = format!("The granted folder {} does not exist.", folder.display());
            self.options.console.say_once(Level::Warning, text);
        }
        self.settings = settings;
    }

    /// Asks for a build. [`Code::take_answers`] has the answer, unless this fails.
    pub(crate) fn build(&mut self, reply_to: ReplyTo) -> Result<()> {
        let ticket = self.builder()?.build();
        self.waiters.push((Awaited::Ticket(ticket), reply_to));
        Ok(())
    }

    /// Like [`Code::build`], for a revision that a save will bring.
    pub(crate) fn wait_for_revision(&mut self, at_least: u64, reply_to: ReplyTo) -> Result<()> {
        self.builder()?;
        let awaited = Awaited::Revision {
            at_least,
            idle_since: Instant::now(),
            saw_failure: false,
        };
        self.waiters.push((awaited, reply_to));
        Ok(())
    }

    pub(crate) fn cancel_build(&self) -> Result<()> {
        self.builder().map(Builder::cancel)
    }

    pub(crate) fn set_rebuild_on_save(&mut self, on: bool) -> Result<()> {
        self.builder()?.set_rebuild_on_save(on);
        self.rebuild_on_save = on;
        Ok(())
    }

    /// Follows the loader, and gives back a build that has finished.
    pub(crate) fn note(&mut self, event: LoaderEvent) -> Option<FinishedBuild> {
        match event {
            LoaderEvent::Started => self.building = true,
            LoaderEvent::Progress(progress) => self.progress = Some(progress),
            LoaderEvent::ShortcutsFailed(error) => self.builder().ok()?.build_plainly(error),
            LoaderEvent::Finished(finished) => return Some(*finished),
        }
        None
    }

    /// Takes a build's settings, and returns its code if that is new. Try to make that live, and
    /// then call [`Code::conclude_build`].
    pub(crate) fn take_build(&mut self, build: FinishedBuild) -> Option<CodeVersion> {
        (self.progress, self.covered, self.warnings) = (None, build.covers, build.warnings);
        (self.rejected, self.load_failure) = (None, build.failure);
        self.take_settings(build.settings);
        // A version that never went live must not do so now that the sources have moved on.
        let version = match build.is_own_code_outdated {
            true => build.version.with_own_code_of(&self.live.version),
            false => build.version,
        };
        if !version.has_same_code(&self.live.version) {
            return Some(version);
        }
        self.live.version.sources_read_at = version.sources_read_at;
        None
    }

    /// `refusal` is why the build's code could not take over.
    pub(crate) fn conclude_build(&mut self, refusal: Option<Error>) {
        let was_building = std::mem::take(&mut self.building);
        let failure = self.load_failure.clone().or(refusal);
        if let Some(failure) =
            (failure.as_ref()).filter(|_| was_building || failure != self.failure)
        {
            self.say_build_failure(failure);
        }
        for (awaited, _) in &mut self.waiters {
            if let Awaited::Revision {
                idle_since,
                saw_failure,
                ..
            } = awaited
            {
                (*idle_since, *saw_failure) = (Instant::now(), failure.is_some() && was_building);
            }
        }
        self.failure = failure;
    }

    /// The code that a game could not take, unless a build in progress will bring newer.
    pub(crate) fn take_rejected(&mut self) -> Option<CodeVersion> {
        self.rejected.take_if(|_| !self.building)
    }

    /// Like [`Code::conclude_build`], after trying [`Code::take_rejected`]'s.
    pub(crate) fn conclude_retry(&mut self, refusal: Option<Error>) {
        self.failure = self.load_failure.clone().or(refusal);
    }

    /// Makes `version` the live code on trial, and returns the old. Then confirm or reject it.
    pub(crate) fn swap_in(&mut self, version: CodeVersion, catalog: Catalog) -> LiveCode {
        let new = LiveCode::new(version, catalog);
        (new.switched_off.values()).for_each(|it| self.options.console.say_fault(it));
        std::mem::replace(&mut self.live, new)
    }

    pub(crate) fn reject(&mut self, old: LiveCode) {
        self.rejected = Some(std::mem::replace(&mut self.live, old).version);
    }

    /// Returns the new revision.
    pub(crate) fn confirm(&mut self, stages: Vec<(&'static str, Duration)>) -> u64 {
        self.live.version.stages.extend(stages);
        self.revision += 1;
        self.revision
    }

    fn say_build_failure(&self, failure: &Error) {
        let Error::Build {
            message,
            diagnostics,
        } = failure
        else {
            return;
        };
        let mut errors = diagnostics
            .iter()
            .filter(|diagnostic| diagnostic.level == tenon_build::Level::Error)
            .peekable();
        if errors
            .peek()
            .is_none_or(|first| !message.contains(&first.message))
        {
            self.options.console.say(Level::Error, message);
        }
        for error in errors {
            let source = Some(SourceLine {
                file: error.file.display().to_string(),
                line: error.line as u32,
            });
            self.options.console.push(Message {
                source,
                ..Message::new(Level::Error, error.rendered.trim_end())
            });
        }
    }

    /// The answers that are ready for those who wait.
    pub(crate) fn take_answers(&mut self) -> Vec<(ReplyTo, Answer)> {
        let mut answers = Vec::new();
        for (awaited, reply_to) in std::mem::take(&mut self.waiters) {
            let outcome = || {
                self.failure
                    .clone()
                    .map_or(Ok(Reply::Revision(self.revision)), Err)
            };
            let answer = match awaited {
                Awaited::Ticket(ticket) => (self.covered >= ticket).then(outcome),
                Awaited::Revision { at_least, .. } if self.revision >= at_least => {
                    Some(Ok(Reply::Revision(self.revision)))
                }
                Awaited::Revision {
                    saw_failure,
                    idle_since,
                    ..
                } => (saw_failure || !self.building && idle_since.elapsed() >= self.patience())
                    .then(|| {
                        outcome().and(Err(refused(format!(
                            "the revision is {}, and no source has changed for {} s",
                            self.revision,
                            PATIENCE.as_secs()
                        ))))
                    }),
            };
            match answer {
                Some(answer) => answers.push((reply_to, answer)),
                None => self.waiters.push((awaited, reply_to)),
            }
        }
        answers
    }
}
