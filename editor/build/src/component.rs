//! Brings the component up to date with the sources: with a shortcut if one applies, or else with cargo.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use crate::attempt::{Attempt, Freshness, Retries};
use crate::cargo::{self, Cargo, replace_file};
use crate::inputs::InputSnapshot;
use crate::lock::FolderLock;
use crate::plan::BuildPlan;
use crate::process::{BuildError, Supervisor};
use crate::replay::{self, CompilerOutput, Replay};
use crate::toolchain::BuildPlatform;
use crate::{
    BuildConfig, BuildShortcutReason, BuildShortcuts, Built, Failure, Progress, Timings,
    diagnostics, parity, rustc, settings,
};

/// Dependencies are compiled once, so they are optimised in full.
const PROFILE: [&str; 8] = [
    "opt-level=3",
    "lto=false",
    "codegen-units=16",
    "incremental=false",
    "debug=false",
    "strip='none'",
    "build-override.opt-level=0",
    "build-override.codegen-units=256",
];

/// The user's packages are compiled on every save. Fault reports need their line tables.
const OWN_PROFILE: [&str; 4] = [
    "opt-level=1",
    "incremental=true",
    "codegen-units=256",
    "debug='line-tables-only'",
];

/// Builds the component once, on this thread.
pub fn build_once(
    config: &BuildConfig,
    on_progress: impl FnMut(Progress),
) -> Result<Built, Failure> {
    struct ProgressListener<F>(F);
    impl<F: FnMut(Progress)> Supervisor for ProgressListener<F> {
        fn progress(&mut self, progress: Progress) {
            self.0(progress);
        }
    }
    let result = ComponentPipeline::new(config.clone()).build(&mut ProgressListener(on_progress));
    result.map_err(BuildError::into_failure)
}

/// What one build of a component passes on to the next.
pub(crate) struct ComponentPipeline {
    config: BuildConfig,
    plan: Option<BuildPlan>,
    /// Cargo's commands, or why the next build must do without them.
    replay: Result<Replay, BuildShortcutReason>,
    good: Option<GoodBuild>,
    /// Someone has asked for a build, and no macro has run since.
    is_requested: bool,
    /// What the next build is expected to read.
    expected: BTreeSet<PathBuf>,
    /// What the last attempt started from, however it ended.
    tried: InputSnapshot,
}

/// The last build that succeeded, and what it depended on.
struct GoodBuild {
    built: Built,
    sources: InputSnapshot,
    compiler: String,
    uses_foreign_macros: bool,
}

impl ComponentPipeline {
    pub fn new(config: BuildConfig) -> Self {
        Self {
            config,
            plan: None,
            replay: Err(BuildShortcutReason::FirstBuild),
            good: None,
            is_requested: false,
            expected: BTreeSet::new(),
            tried: InputSnapshot::default(),
        }
    }

    /// Another build is worth trying once these have changed.
    pub fn tried(&self) -> &InputSnapshot {
        &self.tried
    }

    /// Drops the last build, which failed to load with `error`, and leaves the next to cargo.
    pub fn build_next_plainly(&mut self, error: String) {
        (self.good, self.replay) = (None, Err(BuildShortcutReason::DidNotLoad(error)));
    }

    /// Builds until the outcome is that of the sources on disk. That check comes after the last
    /// call to the supervisor, so it covers every request that the supervisor has seen.
    pub fn build(&mut self, supervisor: &mut dyn Supervisor) -> Result<Built, BuildError> {
        let mut retries = Retries::default();
        loop {
            self.config = self.config.resolved()?;
            self.is_requested |= supervisor.take_request();
            if let Some(built) = self.unchanged() {
                self.is_requested = false;
                return Ok(built);
            }
            let outcome = self.attempt(&mut retries, supervisor).transpose();
            // A macro may have opened its file just before a request that came meanwhile.
            let uses_macros = (self.plan.as_ref()).is_some_and(BuildPlan::uses_foreign_macros);
            let is_overtaken = uses_macros && supervisor.take_request();
            self.is_requested |= is_overtaken;
            match outcome {
                Some(Err(BuildError::Interrupted)) => return Err(BuildError::Interrupted),
                Some(outcome) if !is_overtaken => return outcome,
                _ => {}
            }
        }
    }

    fn unchanged(&mut self) -> Option<Built> {
        let good = self.good.as_ref()?;
        if !good.sources.is_current() || !good.built.path.exists() {
            return None;
        }
        if self.is_requested && good.uses_foreign_macros {
            // Only a component that was linked in the same way can be compared with it.
            if good.built.shortcuts.replay.is_err() {
                self.replay = Err(BuildShortcutReason::MacrosRunAgain);
            }
            return None;
        }
        rustc::is_still(&good.compiler, &self.config).then(|| {
            self.tried = good.sources.clone();
            good.built.clone()
        })
    }

    /// `None` if the sources or the compiler changed under it.
    fn attempt(
        &mut self,
        retries: &mut Retries,
        supervisor: &mut dyn Supervisor,
    ) -> Result<Option<Built>, BuildError> {
        supervisor.started();
        let began = Instant::now();
        if let Some(changed) = (self.plan.as_ref()).and_then(|plan| plan.settings.first_change()) {
            let changed = self.config.relative(changed);
            self.replay = Err(BuildShortcutReason::InputChanged(changed));
            self.plan = None;
        }
        let plan = match self.plan.take() {
            Some(plan) => plan,
            None => match self.make_plan(supervisor)? {
                Some(plan) => plan,
                None => return Ok(None),
            },
        };
        // Asking for the compiler's version first would add a tenth to every save.
        let (compiler, config) = (plan.toolchain.rustc.identity.clone(), self.config.clone());
        let is_same_compiler = std::thread::spawn(move || rustc::is_still(&compiler, &config));
        let result = self.compile(&plan, began, retries, supervisor);
        if !matches!(result, Err(BuildError::Interrupted))
            && !is_same_compiler.join().expect("asking does not panic")
        {
            (self.good, self.replay) = (None, Err(BuildShortcutReason::CompilerChanged));
            return Ok(None);
        }
        self.plan = Some(plan);
        result
    }

    fn make_plan(
        &mut self,
        supervisor: &mut dyn Supervisor,
    ) -> Result<Option<BuildPlan>, BuildError> {
        let _span = tracing::debug_span!("plan").entered();
        let lock_file = settings::lock_file(&self.config);
        self.expected.extend(settings::files(&self.config));
        self.expected.insert(lock_file.clone());
        let attempt = self.begin()?;
        // Cargo itself writes the lock file in this step.
        supervisor.compiling(&self.tried.filter(|path| path != lock_file));
        let (config, platform) = (&self.config, BuildPlatform::Wasm);
        match BuildPlan::make(config, &config.package, &[], platform, supervisor) {
            Ok(plan) => {
                self.expected.extend(plan.inputs());
                self.expected.extend(plan.own_dirs());
                Ok(Some(plan))
            }
            Err(error) => self.handle_error(error, attempt, None).map(|()| None),
        }
    }

    fn compile(
        &mut self,
        plan: &BuildPlan,
        began: Instant,
        retries: &mut Retries,
        supervisor: &mut dyn Supervisor,
    ) -> Result<Option<Built>, BuildError> {
        let _lock = FolderLock::acquire(&self.config.out_dir, supervisor)?;
        self.is_requested |= supervisor.take_request();
        let mut attempt = self.begin()?;
        supervisor.compiling(&attempt.sources);
        if !plan.allows_shortcuts {
            self.replay = Err(BuildShortcutReason::SwitchedOff);
        }
        self.check_replay();

        let prepared = Instant::now();
        let span = tracing::debug_span!("compile", replay = self.replay.is_ok()).entered();
        let result = match self.replay.as_ref().err().cloned() {
            None => self.run_replay(plan, &mut attempt, retries, supervisor),
            Some(reason) => self.run_cargo(reason, plan, &mut attempt, retries, supervisor),
        };
        drop(span);
        let compiled = match result {
            Ok(Some(compiled)) => compiled,
            Ok(None) => {
                self.expected
                    .extend(attempt.sources.paths().map(PathBuf::from));
                return Ok(None);
            }
            Err(error) => return self.handle_error(error, attempt, Some(plan)).map(|()| None),
        };
        if !plan.settings.is_current() {
            return Ok(None);
        }

        let finishing = Instant::now();
        let name = plan.root.name.replace('-', "_");
        let path = self.config.out_dir.join(format!("{name}.wasm"));
        replace_file(&path, |new| fs::write(new, &compiled.component))?;
        let sources = attempt.sources.filter(|path| compiled.read.contains(path));
        let same_bits = parity::warnings(sources.paths(), &plan.graph, self.config.kit.as_deref());
        let built = Built {
            component: Arc::from(compiled.component),
            path,
            inputs: sources.hash(&self.config.workspace),
            read_at: attempt.started,
            warnings: [compiled.warnings, same_bits].concat(),
            shortcuts: compiled.shortcuts,
            timings: Timings {
                prepare: prepared - began,
                compile: finishing - prepared,
                store: finishing.elapsed(),
            },
            rustc_version: plan.toolchain.rustc.version.clone(),
        };
        (self.expected, self.is_requested) = (compiled.read, false);
        self.tried = sources.clone();
        self.good = Some(GoodBuild {
            built: built.clone(),
            sources,
            compiler: plan.toolchain.rustc.identity.clone(),
            uses_foreign_macros: plan.uses_foreign_macros(),
        });
        Ok(Some(built))
    }

    /// Drops the replay if it no longer applies, and returns whether it does.
    fn check_replay(&mut self) -> bool {
        if let Ok(Err(reason)) = self.replay.as_ref().map(|it| it.check(&self.config)) {
            self.replay = Err(reason);
        }
        self.replay.is_ok()
    }

    fn run_replay(
        &mut self,
        plan: &BuildPlan,
        attempt: &mut Attempt,
        retries: &mut Retries,
        supervisor: &mut dyn Supervisor,
    ) -> Result<Option<CompilerOutput>, BuildError> {
        supervisor.progress(Progress {
            done: plan.graph.nodes.len() - 1,
            total: plan.graph.nodes.len(),
            name: plan.root.name.clone(),
        });
        let replay = self.replay.as_mut().expect("the caller has checked");
        if self.is_requested {
            replay.run_macros_again();
        }
        let compiled = match replay.run(&self.config, plan, supervisor) {
            Err(BuildError::Interrupted) => return Err(BuildError::Interrupted),
            _ if !self.check_replay() => return Ok(None),
            // An error outside the user's code may be the replay's own, so cargo tries again.
            Err(BuildError::Failed(failure)) if !replay::is_in_source(&failure) => {
                self.replay = Err(BuildShortcutReason::Failed(failure.message));
                return Ok(None);
            }
            result => result?,
        };
        if !retries.accept(attempt.conclude(&compiled.read)) {
            return Ok(None);
        }
        (self.replay.iter_mut()).for_each(|replay| replay.accept(&attempt.sources));
        Ok(Some(compiled))
    }

    /// The plain way, taken for the reason `no_replay`.
    fn run_cargo(
        &mut self,
        no_replay: BuildShortcutReason,
        plan: &BuildPlan,
        attempt: &mut Attempt,
        retries: &mut Retries,
        supervisor: &mut dyn Supervisor,
    ) -> Result<Option<CompilerOutput>, BuildError> {
        let config = &self.config;
        let mut cargo = Cargo::new(config, plan, "rustc", "editor", &profile(plan));
        // Cargo's `lto=false` still optimises across the crate's codegen units, on every save.
        (cargo.command).args(["--lib", "--crate-type=cdylib", "--", "-Clto=off"]);
        cargo.kit_cache = match plan.allows_shortcuts {
            true => config.cache.as_deref().ok_or(BuildShortcutReason::NoCache),
            false => Err(BuildShortcutReason::SwitchedOff),
        };
        let report = cargo.run(attempt, retries, supervisor);
        if let (Err(BuildError::Failed(_)), BuildShortcutReason::Failed(_)) = (&report, &no_replay)
        {
            // It was not the replay's fault after all.
            self.replay = Err(BuildShortcutReason::CargoFailed);
        }
        let Some(report) = report? else {
            return Ok(None);
        };
        let component = fs::read(&report.product).map_err(Failure::io("read", &report.product))?;
        let sources = attempt.sources.filter(|path| report.read.contains(path));
        self.replay = Replay::capture(config, plan, &report, &component, &sources);
        Ok(Some(CompilerOutput {
            component,
            read: report.read,
            warnings: report.diagnostics,
            shortcuts: BuildShortcuts {
                replay: Err(no_replay),
                quick_link: Err(match plan.allows_shortcuts {
                    true => BuildShortcutReason::LinkedByCargo,
                    false => BuildShortcutReason::SwitchedOff,
                }),
                kit_cache: report.kit_cache,
            },
        }))
    }

    fn begin(&mut self) -> Result<Attempt, Failure> {
        let attempt = Attempt::begin(&self.config, &self.expected)?;
        self.tried = attempt.sources.clone();
        Ok(attempt)
    }

    /// Passes `error` on, unless it is a failure of sources that have changed since.
    fn handle_error(
        &mut self,
        error: BuildError,
        mut attempt: Attempt,
        plan: Option<&BuildPlan>,
    ) -> Result<(), BuildError> {
        let BuildError::Failed(failure) = &error else {
            return Err(error);
        };
        // A failed build lists no inputs, and its fix may be a file that does not exist yet.
        let named = diagnostics::files_named(failure, &self.config.workspace);
        let suspects = (named.into_iter())
            .filter(|path| plan.is_none_or(|plan| cargo::is_source(plan, path)))
            .chain(plan.into_iter().flat_map(BuildPlan::own_dirs))
            .collect();
        let freshness = attempt.conclude(&suspects);
        self.expected.extend(suspects);
        self.tried = attempt.sources;
        match freshness {
            Freshness::Outdated => Ok(()),
            Freshness::Current | Freshness::Doubtful => Err(error),
        }
    }
}

fn profile(plan: &BuildPlan) -> Vec<String> {
    let mut profile = PROFILE.map(String::from).to_vec();
    profile.extend(cargo::for_own_packages(plan, &OWN_PROFILE));
    // The kit's derives run on every save. Optimising `syn` too would double a first build.
    let macros = plan.sdk.iter().filter(|it| it.is_macro);
    let quick = (macros.map(|it| it.name.as_str()))
        .chain(["proc-macro2", "quote"])
        .filter(|&it| plan.under_kit.contains(it));
    profile.extend(quick.map(|name| format!("package.'{name}'.opt-level=1")));
    profile
}
