//! One guarded cargo build, for the component and the native game alike.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

use cargo_metadata::{Artifact, CompilerMessage, Message, Target};

use crate::attempt::{Attempt, Retries};
use crate::kit_cache::KitCache;
use crate::ledger::Ledger;
use crate::plan::BuildPlan;
use crate::process::{self, BuildError, OutputLine, Supervisor};
use crate::wrapper::Wrapper;
use crate::{
    BuildConfig, BuildShortcutReason, Diagnostic, Failure, Level, Progress, diagnostics, inputs,
    package_list, unlinked,
};

/// A cargo build that is ready to run.
pub(crate) struct Cargo<'a> {
    pub command: Command,
    /// The cache to share the compiled kit through.
    pub kit_cache: Result<&'a Path, BuildShortcutReason>,
    /// Compiles the user's packages even if they have not changed.
    pub always_compile: bool,
    config: &'a BuildConfig,
    plan: &'a BuildPlan,
    target_dir: PathBuf,
}

/// What a successful cargo build reported.
pub(crate) struct CargoReport {
    /// The component, the program or the library.
    pub product: PathBuf,
    /// Every local file that went into it, generated ones aside.
    pub read: BTreeSet<PathBuf>,
    pub dependencies: Vec<Artifact>,
    pub diagnostics: Vec<Diagnostic>,
    pub kit_cache: Result<(), BuildShortcutReason>,
    pub wrapper: Wrapper,
    /// Keeps other projects from replacing the product.
    _ledger: Ledger,
}

/// All that one run of cargo said.
#[derive(Default)]
struct CargoMessages {
    success: bool,
    artifacts: Vec<Artifact>,
    /// The files and folders that were made for the kit and its dependencies.
    kit_outputs: Vec<PathBuf>,
    diagnostics: Vec<Diagnostic>,
    stderr: Vec<String>,
}

impl<'a> Cargo<'a> {
    /// A release build in the target folder `name`. The `profile` settings outrank the manifest's.
    pub fn new(
        config: &'a BuildConfig,
        plan: &'a BuildPlan,
        subcommand: &str,
        name: &str,
        profile: &[String],
    ) -> Self {
        let target_dir = plan.toolchain.target_root.join(name);
        let mut command = release_command(config, plan, subcommand, &plan.root.name, &target_dir);
        command.arg("--message-format=json");
        for setting in profile {
            command.args(["--config", &format!("profile.release.{setting}")]);
        }
        Self {
            command,
            kit_cache: Err(BuildShortcutReason::NoCache),
            always_compile: false,
            config,
            plan,
            target_dir,
        }
    }

    /// Builds the sources of `attempt`. `None` if that must be done again, as when they changed meanwhile.
    pub fn run(
        mut self,
        attempt: &mut Attempt,
        retries: &mut Retries,
        supervisor: &mut dyn Supervisor,
    ) -> Result<Option<CargoReport>, BuildError> {
        let Self { config, plan, .. } = self;
        let mut ledger = Ledger::open(&self.target_dir, supervisor)?;
        let sources = std::mem::take(&mut attempt.sources);
        attempt.sources = sources.with(ledger.inputs(&config.workspace));
        ledger.drop_stale_outputs(config, plan, &attempt.sources, self.always_compile)?;
        let cache = (self.kit_cache)
            .map(|dir| KitCache::new(dir, &self.target_dir, plan, &attempt.sources));
        let mut kit_cache = match &cache {
            Err(reason) => Err(reason.clone()),
            Ok(_) if ledger.knows_compiler(plan) => Err(BuildShortcutReason::KitInPlace),
            Ok(cache) => cache.fetch(supervisor),
        };
        ledger.begin(plan)?;
        let wrapper = Wrapper::of(&self.target_dir);
        wrapper.install(&mut self.command, config, &plan.toolchain.rustc, supervisor)?;

        let mut said = CargoMessages::of(self.command, config, plan, supervisor)?;
        package_list::write(config, plan, &said.artifacts)?;
        let stale = ledger.wrongly_kept(plan, &said.artifacts);
        if !stale.is_empty() {
            retries.allow_clean(&stale, &self.target_dir)?;
            return clean(config, plan, &stale, &self.target_dir, supervisor).map(|()| None);
        }
        if !said.success || diagnostics::has_error(&said.diagnostics) {
            return Err(said.into_failure(config, plan).into());
        }
        let product = take_product(plan, &mut said.artifacts)?;
        let read = files_read(config, plan, &product, &said.artifacts)?;
        if !retries.accept(attempt.conclude(&read)) {
            return Ok(None);
        }
        ledger.commit(config, &attempt.sources, &read)?;

        let is_new_kit = |it: &Artifact| !it.fresh && Some(&it.target.name) == config.kit.as_ref();
        if let Ok(cache) = cache
            && said.artifacts.iter().any(is_new_kit)
        {
            let why_compiled = match kit_cache {
                Ok(()) | Err(BuildShortcutReason::KitInPlace) => BuildShortcutReason::KitDiffers,
                Err(reason) => reason,
            };
            kit_cache = (cache.store(&said.kit_outputs, supervisor)).and(Err(why_compiled));
        }
        Ok(Some(CargoReport {
            product,
            read,
            dependencies: said.artifacts,
            diagnostics: said.diagnostics,
            kit_cache,
            wrapper,
            _ledger: ledger,
        }))
    }
}

impl CargoMessages {
    /// Runs `cargo`, and passes its progress on.
    fn of(
        cargo: Command,
        config: &BuildConfig,
        plan: &BuildPlan,
        supervisor: &mut dyn Supervisor,
    ) -> Result<Self, BuildError> {
        let (mut all, mut done, mut kit_scripts) = (Self::default(), BTreeSet::new(), Vec::new());
        all.success = process::run(cargo, supervisor, |line, supervisor| match line {
            OutputLine::Out(text) => match serde_json::from_str(&text) {
                Ok(Message::CompilerArtifact(artifact)) => {
                    if plan.is_under_kit(&artifact) {
                        (all.kit_outputs).extend(artifact.filenames.iter().map(PathBuf::from));
                        kit_scripts.push(artifact.package_id.clone());
                    }
                    if !artifact.target.is_custom_build() {
                        done.insert(artifact.package_id.clone());
                    }
                    all.artifacts.push(artifact);
                }
                Ok(Message::BuildScriptExecuted(run)) if kit_scripts.contains(&run.package_id) => {
                    all.kit_outputs.push(run.out_dir.into());
                }
                Ok(Message::CompilerMessage(message)) => {
                    if let Some(diagnostic) = relevant(config, plan, message) {
                        supervisor.printed(diagnostic.rendered.trim_end());
                        all.diagnostics.push(diagnostic);
                    }
                }
                // Build scripts and macros may print anything.
                _ => {}
            },
            OutputLine::Err(text) => {
                supervisor.printed(&text);
                if let Some(package) = text.strip_prefix("   Compiling ") {
                    supervisor.progress(Progress {
                        done: done.len().min(plan.graph.nodes.len()),
                        total: plan.graph.nodes.len(),
                        name: package.split(' ').next().unwrap_or(package).into(),
                    });
                }
                all.stderr.push(text);
            }
        })?;
        Ok(all)
    }

    fn into_failure(self, config: &BuildConfig, plan: &BuildPlan) -> Failure {
        let root = self.success.then_some(plan.root.name.as_str());
        match root.or(diagnostics::failed_package(&self.stderr)) {
            Some(name) => diagnostics::compile_failure(plan, name, self.diagnostics, &self.stderr),
            None => diagnostics::cargo_failure(&self.stderr, &config.workspace),
        }
    }
}

/// A cargo command that keeps all of its files in `target_dir`, whatever the user's settings say.
fn release_command(
    config: &BuildConfig,
    plan: &BuildPlan,
    subcommand: &str,
    package: &str,
    target_dir: &Path,
) -> Command {
    let mut cargo = plan.toolchain.cargo(config, subcommand, package);
    cargo.arg("--release").arg("--target-dir").arg(target_dir);
    cargo.env("CARGO_BUILD_BUILD_DIR", target_dir);
    cargo
}

/// Has cargo itself remove the outputs of `packages`. This drops their incremental caches too.
fn clean(
    config: &BuildConfig,
    plan: &BuildPlan,
    packages: &BTreeSet<&str>,
    target_dir: &Path,
    supervisor: &mut dyn Supervisor,
) -> Result<(), BuildError> {
    for package in packages {
        let clean = release_command(config, plan, "clean", package, target_dir);
        process::output(clean, supervisor)?.of_cargo(config)?;
    }
    Ok(())
}

/// Errors, and the warnings that the user can do something about.
fn relevant(
    config: &BuildConfig,
    plan: &BuildPlan,
    message: CompilerMessage,
) -> Option<Diagnostic> {
    let source = message.target.src_path.as_std_path();
    let own = plan.own_dirs().filter(|dir| source.starts_with(dir)).max();
    let is_own = own.is_some() && is_source(plan, source);
    // Cargo does not repeat the warnings of other packages, so this would fail only once.
    let code = message.message.code.as_ref();
    if !is_own && code.is_some_and(|code| code.code == unlinked::CODE) {
        return None;
    }
    let dir = own.as_ref().unwrap_or(&plan.root.dir);
    diagnostics::convert(message.message, plan, &config.workspace, dir)
        .filter(|diagnostic| is_own || diagnostic.level == Level::Error)
}

fn take_product(plan: &BuildPlan, artifacts: &mut Vec<Artifact>) -> Result<PathBuf, Failure> {
    let manifest = plan.root.dir.join("Cargo.toml");
    let is_program = |it: &Target| it.is_cdylib() || it.is_bin() || it.is_example();
    let is_product = |it: &Artifact| it.manifest_path == manifest && is_program(&it.target);
    let index = artifacts.iter().rposition(is_product);
    let product = index.map(|index| artifacts.remove(index));
    let file = product.and_then(|p| p.executable.or(p.filenames.into_iter().next()));
    let missing = || Failure::new(format!("cargo built nothing for `{}`", plan.root.name));
    file.map(PathBuf::from).ok_or_else(missing)
}

fn files_read(
    config: &BuildConfig,
    plan: &BuildPlan,
    product: &Path,
    dependencies: &[Artifact],
) -> Result<BTreeSet<PathBuf>, Failure> {
    let listed = inputs::read_dep_info(&product.with_extension("d"), &config.workspace)?;
    // A build script that names no inputs depends on its whole package.
    let scripted = (dependencies.iter())
        .filter(|artifact| artifact.target.is_custom_build())
        .filter_map(|script| script.manifest_path.parent().map(PathBuf::from))
        .filter(|dir| plan.own.iter().any(|own| own.dir == *dir));
    Ok((listed.into_iter().chain(scripted))
        .filter(|path| is_source(plan, path))
        .chain(plan.inputs())
        .collect())
}

/// False for generated files, and for the SDK's, which count as whole packages.
pub(crate) fn is_source(plan: &BuildPlan, path: &Path) -> bool {
    !path.starts_with(&plan.toolchain.target_root)
        && !plan.sdk.iter().any(|sdk| path.starts_with(&sdk.dir))
}

/// Profile `settings` for each of the user's own packages but macros.
pub(crate) fn for_own_packages(plan: &BuildPlan, settings: &[&str]) -> Vec<String> {
    let packages = plan.own.iter().filter(|package| !package.is_macro);
    let each = |name| (settings.iter()).map(move |it| format!("package.'{name}'.{it}"));
    packages.flat_map(|package| each(&package.name)).collect()
}

/// Has `create` make a file that then takes the place of `path`, so no reader sees half of it.
pub(crate) fn replace_file(
    path: &Path,
    create: impl FnOnce(&Path) -> io::Result<()>,
) -> Result<(), Failure> {
    let new = path.with_extension("new");
    create(&new)
        .and_then(|()| fs::rename(&new, path))
        .map_err(Failure::io("write", path))
}
