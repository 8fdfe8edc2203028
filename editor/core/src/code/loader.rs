//! Compiles and describes components on a thread of its own, so that no frame waits for them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, Sender};
use std::time::{Duration, Instant, SystemTime};

use tenon_build::{
    BuildEvent, BuildOutcome, BuildShortcutReason, Built, Diagnostic, InputHash, Progress, Ticket,
};
use tenon_engine::FaultReport;
use tenon_project::Project;
use tenon_schema::{Catalog, CatalogError, Guest, HookName, Level, Setup, TypeDescriptor};
use tenon_wasm::{GuestMonitor, GuestOptions, LoadError, Program, Reuse, Sandbox};

use crate::command::Error;
use crate::console::Console;
use crate::files::PREBUILT_DIR;
use crate::settings::Settings;
use crate::view::Shortcut;

/// Takes an event from the loader's thread to the core's.
pub(crate) type LoaderListener = Arc<dyn Fn(LoaderEvent) + Send + Sync>;

/// One component, ready to run.
pub(crate) struct LoadedComponent {
    pub(crate) program: Program,
    /// Its project-relative path, unless it is the project's own.
    pub(crate) prebuilt: Option<String>,
    pub(crate) types: Vec<TypeDescriptor>,
    /// The types that could not be described.
    pub(crate) faults: Vec<FaultReport>,
}

/// The last good version of every component.
#[derive(Clone, Default)]
pub(crate) struct CodeVersion {
    /// Counts the versions of the project's own code, which may have no component to be told by.
    own_version: u64,
    pub(crate) components: Vec<Arc<LoadedComponent>>,
    pub(crate) component: Option<PathBuf>,
    pub(crate) built_at: Option<SystemTime>,
    /// When its sources were last read, by the file system's clock.
    pub(crate) sources_read_at: Option<SystemTime>,
    pub(crate) compiler: String,
    pub(crate) stages: Vec<(&'static str, Duration)>,
    pub(crate) shortcuts: Vec<Shortcut>,
}

impl CodeVersion {
    /// Its types as the code declares them, checked.
    pub(crate) fn catalog(&self) -> Result<Catalog, CatalogError> {
        catalog_of(&self.components)
    }

    pub(crate) fn has_same_code(&self, other: &Self) -> bool {
        self.own_version == other.own_version
            && (self.components.iter().map(Arc::as_ptr))
                .eq(other.components.iter().map(Arc::as_ptr))
    }

    /// These prebuilt components, with the project's own code from `other`.
    pub(crate) fn with_own_code_of(self, other: &Self) -> Self {
        let own = other
            .components
            .iter()
            .filter(|component| component.prebuilt.is_none());
        let prebuilt = self
            .components
            .iter()
            .filter(|component| component.prebuilt.is_some());
        Self {
            components: own.chain(prebuilt).cloned().collect(),
            ..other.clone()
        }
    }
}

pub(crate) enum LoaderEvent {
    Started,
    Progress(Progress),
    /// What the shortcuts made failed to load with this error, so the build is not over.
    ShortcutsFailed(String),
    Finished(Box<FinishedBuild>),
}

pub(crate) struct FinishedBuild {
    /// The requests that this answers.
    pub(crate) covers: Ticket,
    pub(crate) version: CodeVersion,
    pub(crate) settings: Settings,
    pub(crate) warnings: Vec<Diagnostic>,
    /// Why some of what is on disk is not in the version.
    pub(crate) failure: Option<Error>,
    /// Whether that is the project's own code, so that the version has an earlier version of it.
    pub(crate) is_own_code_outdated: bool,
}

pub(crate) enum LoaderJob {
    Build(BuildEvent),
    PrebuiltChanged,
}

/// Starts the thread, which ends when every sender is gone.
pub(crate) fn start(
    project: Project,
    console: Console,
    listener: LoaderListener,
) -> Sender<LoaderJob> {
    let (jobs, receiver) = mpsc::channel();
    let serve = move || {
        let mut loader = Loader {
            project,
            console,
            sandbox: Sandbox::new().map_err(|error| error.to_string()),
            state: LoaderState::default(),
            said: BTreeSet::new(),
        };
        for job in receiver {
            let event = match job {
                LoaderJob::Build(BuildEvent::Started) => LoaderEvent::Started,
                LoaderJob::Build(BuildEvent::Progress(progress)) => LoaderEvent::Progress(progress),
                LoaderJob::Build(BuildEvent::Finished { covers, outcome }) => {
                    loader.finish(Some((covers, outcome)))
                }
                LoaderJob::PrebuiltChanged => loader.finish(None),
            };
            listener(event);
        }
    };
    let thread = std::thread::Builder::new()
        .name("tenon-loader".into())
        .stack_size(32 << 20);
    thread.spawn(serve).expect("the system can start a thread");
    jobs
}

struct Loader {
    project: Project,
    console: Console,
    sandbox: Result<Sandbox, String>,
    state: LoaderState,
    /// The failures of shortcuts that the console has had.
    said: BTreeSet<String>,
}

#[derive(Default)]
struct LoaderState {
    version: CodeVersion,
    covers: Ticket,
    /// The sources and the bytes that `own` is from.
    own_build: Option<(InputHash, Arc<[u8]>)>,
    own: Option<Arc<LoadedComponent>>,
    own_failure: Option<Error>,
    warnings: Vec<Diagnostic>,
    prebuilt: BTreeMap<PathBuf, (Vec<u8>, Arc<LoadedComponent>)>,
}

impl LoaderState {
    /// The components that can run together. A prebuilt one that clashes must not stop the rest.
    fn components(&self) -> (Vec<Arc<LoadedComponent>>, Option<String>) {
        let mut components = Vec::from_iter(self.own.clone());
        let mut clash = None;
        // The project's own mistakes are reported when it goes live.
        if !self.prebuilt.is_empty() && catalog_of(&components).is_ok() {
            for (path, (_, component)) in &self.prebuilt {
                components.push(component.clone());
                if let Err(error) = catalog_of(&components) {
                    components.pop();
                    clash.get_or_insert_with(|| refusal(path, error));
                }
            }
        }
        (components, clash)
    }
}

fn catalog_of(components: &[Arc<LoadedComponent>]) -> Result<Catalog, CatalogError> {
    Catalog::new(components.iter().flat_map(|it| it.types.clone()).collect())
}

fn name_of(prebuilt: &Path) -> String {
    let name = prebuilt.file_name().unwrap_or_default().display();
    format!("{PREBUILT_DIR}/{name}")
}

fn refusal(path: &Path, problem: impl std::fmt::Display) -> String {
    format!("{} is refused: {problem}", name_of(path))
}

pub(crate) fn build_failure(message: impl ToString) -> Error {
    Error::Build {
        message: message.to_string(),
        diagnostics: Vec::new(),
    }
}

impl Loader {
    fn finish(&mut self, build: Option<(Ticket, BuildOutcome)>) -> LoaderEvent {
        let read = self.project.metadata::<Settings>();
        let settings = read.as_ref().cloned().unwrap_or_default();
        if let Some((covers, outcome)) = build {
            self.state.own_failure = match outcome {
                BuildOutcome::Built(built) => match self.load_own(&built, &settings) {
                    Err(error) if plain_way_reason(&built).is_none() => {
                        return LoaderEvent::ShortcutsFailed(error);
                    }
                    loaded => loaded.err().map(build_failure),
                },
                BuildOutcome::Failed(failed) => Some(Error::Build {
                    message: failed.message,
                    diagnostics: failed.diagnostics,
                }),
                BuildOutcome::Cancelled => Some(build_failure("the build was cancelled")),
            };
            self.state.covers = covers;
        }
        // Settings that cannot be read may require signatures, so then no prebuilt file is taken.
        let other_failure = read
            .map_err(|error| error.to_string())
            .and_then(|settings| self.load_prebuilt(&settings))
            .err();
        let state = &mut self.state;
        let (components, clash) = state.components();
        state.version.components = components;
        LoaderEvent::Finished(Box::new(FinishedBuild {
            covers: state.covers,
            version: state.version.clone(),
            settings,
            warnings: state.warnings.clone(),
            is_own_code_outdated: state.own_failure.is_some(),
            failure: (state.own_failure.clone()).or(other_failure.or(clash).map(build_failure)),
        }))
    }

    fn load_own(&mut self, built: &Built, settings: &Settings) -> Result<(), String> {
        self.state.warnings = built.warnings.clone();
        // The same sources give other bytes with another compiler, or other files for a macro.
        let build = Some((built.inputs, built.component.clone()));
        if self.state.own_build == build {
            self.state.version.sources_read_at = Some(built.read_at);
            return Ok(());
        }
        let (reading, compiling) = (
            built.timings.prepare,
            built.timings.compile + built.timings.store,
        );
        let mut stages = vec![("Read sources", reading), ("Compile to wasm", compiling)];
        let reuse = match (plain_way_reason(built), &built.shortcuts.replay) {
            (Some(_), _) => Reuse::Nothing,
            // Cargo links in another order than a save does, so what it made is no use as a base.
            (None, Err(_)) => Reuse::Beside(&built.path),
            (None, Ok(())) => Reuse::LastSave(&built.path),
        };
        let component = self.load(&built.component, reuse, None, settings, &mut stages)?;
        let shortcuts = shortcuts(built, component.as_ref().map(|it| &it.program));
        self.say_failed_shortcuts(&shortcuts);
        (self.state.own_build, self.state.own) = (build, component.map(Arc::new));
        self.state.version = CodeVersion {
            own_version: self.state.version.own_version + 1,
            components: Vec::new(),
            component: Some(built.path.clone()),
            built_at: Some(SystemTime::now()),
            sources_read_at: Some(built.read_at),
            compiler: built.rustc_version.clone(),
            stages,
            shortcuts,
        };
        Ok(())
    }

    fn say_failed_shortcuts(&mut self, shortcuts: &[Shortcut]) {
        for shortcut in shortcuts.iter().filter(|it| it.has_failed) {
            let reason = shortcut.unused_because.as_deref().unwrap_or_default();
            if self.said.insert(reason.into()) {
                let name = shortcut.name;
                let text = format!("This build was slower, with no {name}, because {reason}");
                self.console.say(Level::Warning, text);
            }
        }
    }

    /// A file that is refused leaves its last good version loaded.
    fn load_prebuilt(&mut self, settings: &Settings) -> Result<(), String> {
        let entries = std::fs::read_dir(self.project.dir().join(PREBUILT_DIR));
        let mut paths = Vec::from_iter(entries.into_iter().flatten().flatten().map(|it| it.path()));
        paths.retain(|path| path.extension().is_some_and(|it| it == "wasm") && path.is_file());
        paths.sort();
        self.state.prebuilt.retain(|path, _| paths.contains(path));
        let mut problems = Vec::new();
        for path in paths {
            if let Err(problem) = self.load_prebuilt_file(&path, settings) {
                problems.push(refusal(&path, problem));
            }
        }
        if problems.is_empty() {
            Ok(())
        } else {
            Err(problems.join("\n"))
        }
    }

    fn load_prebuilt_file(&mut self, path: &Path, settings: &Settings) -> Result<(), String> {
        let bytes = std::fs::read(path).map_err(|error| error.to_string())?;
        let is_loaded = (self.state.prebuilt.get(path)).is_some_and(|(old, _)| *old == bytes);
        if let Err(problem) = check_signature(path, &bytes, settings) {
            // These very bytes are running, from before the project asked for signatures.
            if is_loaded {
                self.state.prebuilt.remove(path);
            }
            return Err(problem);
        }
        let (name, stages) = (Some(name_of(path)), &mut Vec::new());
        if !is_loaded
            && let Some(component) = self.load(&bytes, Reuse::Nothing, name, settings, stages)?
        {
            (self.state.prebuilt).insert(path.into(), (bytes, Arc::new(component)));
        }
        Ok(())
    }

    /// `None` for the project's own crate if it never names the kit, and so exports nothing.
    fn load(
        &self,
        bytes: &[u8],
        reuse: Reuse<'_>,
        prebuilt: Option<String>,
        settings: &Settings,
        stages: &mut Vec<(&'static str, Duration)>,
    ) -> Result<Option<LoadedComponent>, String> {
        let sandbox = self.sandbox.as_ref()?;
        let program = match timed_stage("Compile to machine code", stages, || {
            sandbox.compile_reusing(bytes, reuse)
        }) {
            Err(LoadError::NotAPlugin) if prebuilt.is_none() => return Ok(None),
            compiled => compiled.map_err(|error| error.to_string())?,
        };
        let console = self.console.clone();
        let log = Arc::new(move |record: tenon_schema::LogRecord| console.push(record.into()));
        let options = GuestOptions {
            budgets: settings.budgets(false),
            grants: Vec::new(),
            environment: Vec::new(),
            log,
            watch: GuestMonitor::default(),
        };
        let (types, faults) = timed_stage("Describe", stages, || describe(&program, &options))
            .map_err(|fault| fault.to_string())?;
        Ok(Some(LoadedComponent {
            program,
            prebuilt,
            types,
            faults,
        }))
    }
}

/// Why `built` must be loaded with no shortcut, if it must.
fn plain_way_reason(built: &Built) -> Option<&BuildShortcutReason> {
    use BuildShortcutReason::{DidNotLoad, SwitchedOff};
    let reason = built.shortcuts.replay.as_ref().err();
    reason.filter(|it| matches!(it, SwitchedOff | DidNotLoad(_)))
}

fn shortcuts(built: &Built, program: Option<&Program>) -> Vec<Shortcut> {
    let mut all = Shortcut::of_build(&built.shortcuts);
    let loading = program.map(|it| Shortcut::of_program(it.shortcuts()));
    all.extend(loading.into_iter().flatten().map(|mut shortcut| {
        if let Some(reason) = plain_way_reason(built) {
            shortcut.unused_because = Some(reason.to_string());
        }
        shortcut
    }));
    all
}

/// Runs one stage of a reload in a span, and notes how long it took.
pub(crate) fn timed_stage<R>(
    name: &'static str,
    stages: &mut Vec<(&'static str, Duration)>,
    run: impl FnOnce() -> R,
) -> R {
    let started = Instant::now();
    let result = tracing::debug_span!("reload", stage = name).in_scope(|| {
        let result = run();
        tracing::debug!(took = ?started.elapsed());
        result
    });
    stages.push((name, started.elapsed()));
    result
}

fn check_signature(path: &Path, bytes: &[u8], settings: &Settings) -> Result<(), String> {
    if settings.signing_keys.is_empty() {
        return Ok(());
    }
    let signature = std::fs::read_to_string(path.with_added_extension("minisig"));
    let signature = signature.map_err(|error| {
        format!("the project requires a signature, and its .minisig file cannot be read: {error}")
    })?;
    tenon_wasm::verify(bytes, &signature, &settings.signing_keys)
        .map(drop)
        .map_err(|error| error.to_string())
}

/// Describes every type. One whose defaults fault is left out, and a fresh guest does the rest.
fn describe(
    program: &Program,
    options: &GuestOptions,
) -> Result<(Vec<TypeDescriptor>, Vec<FaultReport>), tenon_schema::Fault> {
    let mut guest = program.instantiate(options)?;
    let (mut types, mut faults) = (Vec::new(), Vec::new());
    for (name, index) in guest.type_names()?.into_iter().zip(0..) {
        match guest.describe(index) {
            Ok(descriptor) => types.push(descriptor),
            Err(fault) if fault.cursor.hook() == Some(HookName::Default) => {
                faults.push(FaultReport {
                    type_name: Some(name),
                    entity: None,
                    hook: Some(HookName::Default.name().into()),
                    fault,
                });
                guest = program.instantiate(options)?;
            }
            Err(fault) => return Err(fault),
        }
    }
    // A fault here would otherwise come in every session, with no type to blame.
    guest.begin(Setup::default())?;
    Ok((types, faults))
}
