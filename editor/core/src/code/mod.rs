//! The plugins' code: building it, and answering those who wait for it.

mod loader;
mod reload;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::Sender;
use std::time::{Duration, Instant};

use tenon_build::{Builder, Ticket};
use tenon_engine::FaultReport;
use tenon_schema::{Catalog, Level, SourceLine};

use self::loader::{Candidate, Finished, Job};
pub(crate) use self::loader::{News, PREBUILT_DIR};
pub(crate) use self::reload::empty_session;
use crate::command::refused;
use crate::editor::{Editor, ReplyTo};
use crate::settings::Settings;
use crate::{BuildStatus, Diagnostic, Error, Message, Progress, Reply, trust};

/// How long `Wait` gives the watcher to notice a save, after a build that failed and otherwise.
const PATIENCE_AFTER_FAILURE: Duration = Duration::from_secs(2);
const PATIENCE: Duration = Duration::from_secs(60);

#[derive(Default)]
pub(crate) struct Code {
    /// `None` until the project is trusted.
    services: Option<(Builder, Sender<Job>)>,
    pub(crate) live: Live,
    revision: u64,
    /// Newer code that could not take over the game. Stop tries it again.
    rejected: Option<Candidate>,
    settings: Settings,
    grants: Vec<PathBuf>,
    unapproved_grants: Vec<PathBuf>,
    /// Whether a type, field or variant was renamed since the project was opened.
    pub(crate) has_renames: bool,
    paused_watching: bool,
    building: bool,
    progress: Option<Progress>,
    failure: Option<Error>,
    warnings: Vec<Diagnostic>,
    covered: Ticket,
    waiters: Vec<(Awaited, ReplyTo)>,
}

/// The code that runs.
#[derive(Clone, Default)]
pub(crate) struct Live {
    candidate: Candidate,
    pub(crate) catalog: Arc<Catalog>,
    switched_off: BTreeMap<String, FaultReport>,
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
    /// Leaves the faulty type out of edit mode until the next revision; all, if none is to blame.
    pub(crate) fn switch_off(&mut self, report: &FaultReport) {
        let live = &mut self.live;
        let blamed = report
            .type_name
            .clone()
            .filter(|name| !live.switched_off.contains_key(name));
        let names = blamed.map_or_else(
            || {
                live.catalog
                    .plugin_types()
                    .iter()
                    .map(|t| t.name.clone())
                    .collect()
            },
            |name| vec![name],
        );
        for name in names {
            live.switched_off
                .entry(name)
                .or_insert_with(|| report.clone());
        }
    }

    pub(crate) fn why_switched_off(&self, type_name: &str) -> Option<&FaultReport> {
        self.live.switched_off.get(type_name)
    }

    pub(crate) fn prebuilt_changed(&self) {
        if let Some((_, jobs)) = &self.services {
            let _ = jobs.send(Job::PrebuiltChanged);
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
        let candidate = &self.live.candidate;
        BuildStatus {
            revision: self.revision,
            needs_trust: self.services.is_none(),
            unapproved_grants: self.unapproved_grants.clone(),
            rebuild_on_save: !self.paused_watching,
            building: self.building,
            progress: self.progress.clone(),
            failure: self.failure.as_ref().map(ToString::to_string),
            diagnostics: match &self.failure {
                Some(Error::Build { diagnostics, .. }) if !diagnostics.is_empty() => {
                    diagnostics.clone()
                }
                _ => self.warnings.clone(),
            },
            built_at: candidate.built_at,
            compiler: candidate.compiler.clone(),
            stages: candidate.stages.clone(),
            switched_off: self.live.switched_off.clone(),
        }
    }

    fn builder(&self) -> Result<&Builder, Error> {
        self.services
            .as_ref()
            .map(|(builder, _)| builder)
            .ok_or_else(|| refused("this project is not trusted yet, so nothing of it is built"))
    }
}

impl Editor {
    pub(crate) fn start_building(&mut self) {
        if self.code.services.is_some()
            || !self.options.consented
                && !trust::is_trusted(&self.options.user_dir, self.project.dir())
        {
            return;
        }
        let jobs = loader::start(
            self.project.clone(),
            self.options.console.clone(),
            self.inputs.clone(),
        );
        let to_loader = jobs.clone();
        let builder = Builder::start(self.project.build_config(), move |event| {
            drop(to_loader.send(Job::Build(event)))
        });
        builder.build();
        self.code.services = Some((builder, jobs));
        self.code.building = true;
    }

    pub(crate) fn trust_project(&mut self) -> Result<(), Error> {
        trust::trust(&self.options.user_dir, self.project.dir()).map_err(refused)?;
        self.start_building();
        Ok(())
    }

    pub(crate) fn approve_grants(&mut self) -> Result<(), Error> {
        // Those that the user was shown, not those that the manifest may ask for by now.
        let shown = [
            self.code.grants.clone(),
            self.code.unapproved_grants.clone(),
        ]
        .concat();
        trust::approve_grants(&self.options.user_dir, self.project.dir(), shown)
            .map_err(refused)?;
        self.take_settings(self.code.settings.clone());
        self.renew_edit_session();
        Ok(())
    }

    /// Returns whether guests now start with other options.
    fn take_settings(&mut self, settings: Settings) -> bool {
        let grants = trust::approved_grants(&self.options.user_dir, &self.project);
        self.code.unapproved_grants = settings
            .grants(&self.project)
            .into_iter()
            .filter(|folder| !grants.contains(folder))
            .collect();
        self.root = self.root.clone().approving(&grants);
        let changed = (&self.code.settings, &self.code.grants) != (&settings, &grants);
        (self.code.settings, self.code.grants) = (settings, grants);
        changed
    }

    pub(crate) fn build(&mut self, reply_to: ReplyTo) {
        self.files.note_everything();
        self.take_file_changes();
        match self.code.builder().map(Builder::build) {
            Ok(ticket) => self.code.waiters.push((Awaited::Ticket(ticket), reply_to)),
            Err(error) => self.answer(reply_to, Err(error)),
        }
    }

    pub(crate) fn wait_for_revision(&mut self, at_least: u64, reply_to: ReplyTo) {
        self.code.waiters.push((
            Awaited::Revision {
                at_least,
                idle_since: Instant::now(),
                saw_failure: false,
            },
            reply_to,
        ));
    }

    pub(crate) fn cancel_build(&mut self) -> Result<(), Error> {
        self.code.builder().map(Builder::cancel)
    }

    pub(crate) fn set_rebuild_on_save(&mut self, on: bool) -> Result<(), Error> {
        self.code.builder()?.set_rebuild_on_save(on);
        self.code.paused_watching = !on;
        Ok(())
    }

    pub(crate) fn take_news(&mut self, news: News) {
        match news {
            News::Started => self.code.building = true,
            News::Progress(progress) => self.code.progress = Some(progress),
            News::Finished(finished) => self.take_build(*finished),
        }
    }

    fn take_build(
        &mut self,
        Finished {
            covers,
            candidate,
            settings,
            warnings,
            failure,
        }: Finished,
    ) {
        let was_building = std::mem::take(&mut self.code.building);
        (self.code.progress, self.code.covered, self.code.warnings) = (None, covers, warnings);
        let options_changed = self.take_settings(settings);
        let is_new = candidate.generation != self.code.live.candidate.generation;
        let refusal = if is_new {
            self.go_live(candidate).err()
        } else {
            None
        };
        let failure = failure.or(refusal);
        if options_changed && !is_new {
            self.renew_edit_session();
        }
        if let Some(failure) = failure
            .as_ref()
            .filter(|_| was_building || failure != self.code.failure)
        {
            self.say_build_failure(failure);
        }
        for (awaited, _) in &mut self.code.waiters {
            if let Awaited::Revision {
                idle_since,
                saw_failure,
                ..
            } = awaited
            {
                (*idle_since, *saw_failure) = (Instant::now(), failure.is_some() && was_building);
            }
        }
        self.code.failure = failure;
        self.answer_waiters();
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
            self.say(Level::Error, message);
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

    pub(crate) fn answer_waiters(&mut self) {
        for (awaited, reply_to) in std::mem::take(&mut self.code.waiters) {
            let code = &self.code;
            let outcome = || {
                code.failure
                    .clone()
                    .map_or(Ok(Reply::Revision(code.revision)), Err)
            };
            let answer = match awaited {
                Awaited::Ticket(ticket) => (code.covered >= ticket).then(outcome),
                Awaited::Revision { at_least, .. } if code.revision >= at_least => {
                    Some(Ok(Reply::Revision(code.revision)))
                }
                Awaited::Revision {
                    saw_failure,
                    idle_since,
                    ..
                } => (saw_failure || !code.building && idle_since.elapsed() >= code.patience())
                    .then(|| {
                        outcome().and(Err(refused(format!(
                            "the revision is {}, and no source has changed for {} s",
                            code.revision,
                            PATIENCE.as_secs()
                        ))))
                    }),
            };
            match answer {
                Some(answer) => self.answer(reply_to, answer),
                None => self.code.waiters.push((awaited, reply_to)),
            }
        }
    }
}
