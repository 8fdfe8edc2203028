//! One guarded cargo build, for the component and the native game alike.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

use cargo_metadata::{Artifact, CompilerMessage, Message};

use crate::attempt::{Attempt, Judge};
use crate::ledger::{self, Ledger};
use crate::plan::Plan;
use crate::process::{self, Halt, Line, Supervisor};
use crate::seed::Seed;
use crate::{
    Config, Diagnostic, Failure, Level, Progress, WASM_TARGET, diagnostics, inputs, unlinked,
};

/// A cargo build that is ready to run.
pub(crate) struct Cargo<'a> {
    pub command: Command,
    config: &'a Config,
    plan: &'a Plan,
    target_dir: PathBuf,
}

/// What a successful cargo build reported.
pub(crate) struct Report {
    /// The component or the program.
    pub product: PathBuf,
    /// Every local file that went into it, generated ones aside.
    pub read: BTreeSet<PathBuf>,
    pub dependencies: Vec<Artifact>,
    pub diagnostics: Vec<Diagnostic>,
    pub stderr: Vec<String>,
    /// Keeps other projects from replacing the product.
    _ledger: Ledger,
}

impl<'a> Cargo<'a> {
    /// A release build in the target folder `name`. The `profile` settings outrank the manifest's.
    pub fn new(
        config: &'a Config,
        plan: &'a Plan,
        subcommand: &str,
        name: &str,
        profile: &[String],
    ) -> Self {
        let target_dir = plan.toolchain.target_root.join(name);
        let mut command = plan.toolchain.cargo(config, subcommand, &plan.root.name);
        command.args(["--release", "--message-format=json"]);
        ledger::use_target_dir(&mut command, &target_dir);
        for setting in profile {
            command.args(["--config", &format!("profile.release.{setting}")]);
        }
        Self {
            command,
            config,
            plan,
            target_dir,
        }
    }

    /// Builds the sources of `attempt`. `None` if they changed meanwhile.
    pub fn run(
        self,
        attempt: &mut Attempt,
        judge: &mut Judge,
        supervisor: &mut dyn Supervisor,
    ) -> Result<Option<Report>, Halt> {
        let Self { config, plan, .. } = self;
        let mut ledger = Ledger::open(&self.target_dir, supervisor)?;
        let sources = std::mem::take(&mut attempt.sources);
        attempt.sources = sources.with(ledger.inputs(&config.workspace));
        ledger.begin(config, plan, &attempt.sources, supervisor)?;
        let cache = config
            .cache
            .as_deref()
            .filter(|_| plan.toolchain.target == WASM_TARGET);
        let seed =
            cache.and_then(|it| Seed::for_empty(&self.target_dir, it, plan, &attempt.sources));
        seed.iter().for_each(|seed| seed.plant(supervisor));

        let (mut artifacts, mut said, mut stderr) = (Vec::new(), Vec::new(), Vec::new());
        let mut done = BTreeSet::new();
        let success = process::run(self.command, supervisor, |line, supervisor| match line {
            Line::Out(text) => match serde_json::from_str(&text) {
                Ok(Message::CompilerArtifact(artifact)) => {
                    if !artifact.target.is_custom_build() {
                        done.insert(artifact.package_id.clone());
                    }
                    artifacts.push(artifact);
                }
                Ok(Message::CompilerMessage(message)) => {
                    if let Some(diagnostic) = relevant(config, plan, message) {
                        supervisor.said(diagnostic.rendered.trim_end());
                        said.push(diagnostic);
                    }
                }
                // Build scripts and macros may print anything.
                _ => {}
            },
            Line::Err(text) => {
                supervisor.said(&text);
                if let Some(package) = text.strip_prefix("   Compiling ") {
                    supervisor.progress(Progress {
                        done: done.len().min(plan.package_count),
                        total: plan.package_count,
                        name: package.split(' ').next().unwrap_or(package).into(),
                    });
                }
                stderr.push(text);
            }
        })?;
        if !success {
            return Err(Halt::Failed(match diagnostics::failed_package(&stderr) {
                Some(name) => diagnostics::compile_failure(plan, name, said, &stderr),
                None => diagnostics::cargo_failure(&stderr, &config.workspace),
            }));
        }

        if diagnostics::has_error(&said) {
            return Err(diagnostics::compile_failure(plan, &plan.root.name, said, &stderr).into());
        }

        let product = take_product(plan, &mut artifacts)?;
        let read = files_read(config, plan, &product, &artifacts)?;
        if !judge.accepts(attempt.conclude(&read)) {
            return Ok(None);
        }
        ledger.commit(config, &attempt.sources, &read)?;
        let is_new_kit = |it: &Artifact| !it.fresh && Some(&it.target.name) == config.kit.as_ref();
        if let Some(seed) = seed.filter(|_| artifacts.iter().any(is_new_kit)) {
            seed.harvest(supervisor);
        }
        Ok(Some(Report {
            product,
            read,
            dependencies: artifacts,
            diagnostics: said,
            stderr,
            _ledger: ledger,
        }))
    }
}

/// Errors, and the warnings that the user can do something about.
fn relevant(config: &Config, plan: &Plan, message: CompilerMessage) -> Option<Diagnostic> {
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

fn take_product(plan: &Plan, artifacts: &mut Vec<Artifact>) -> Result<PathBuf, Failure> {
    let manifest = plan.root.dir.join("Cargo.toml");
    let index = artifacts.iter().rposition(|artifact| {
        artifact.manifest_path == manifest
            && (artifact.target.is_cdylib() || artifact.target.is_bin())
    });
    let product = index.map(|index| artifacts.remove(index));
    let file = product.and_then(|p| p.executable.or(p.filenames.into_iter().next()));
    let missing = || Failure::new(format!("cargo built nothing for `{}`", plan.root.name));
    file.map(PathBuf::from).ok_or_else(missing)
}

fn files_read(
    config: &Config,
    plan: &Plan,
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
        .chain(plan.inputs(&config.workspace))
        .collect())
}

/// False for generated files, and for the SDK's, which count as whole packages.
pub(crate) fn is_source(plan: &Plan, path: &Path) -> bool {
    !path.starts_with(&plan.toolchain.target_root)
        && !plan.sdk.iter().any(|sdk| path.starts_with(&sdk.dir))
}

/// Profile `settings` for each of the user's own packages but macros.
pub(crate) fn for_own_packages(plan: &Plan, settings: &[&str]) -> Vec<String> {
    let packages = plan.own.iter().filter(|package| !package.is_macro);
    let each = |name| {
        settings
            .iter()
            .map(move |s| format!("package.'{name}'.{s}"))
    };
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
