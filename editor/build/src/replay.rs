//! Runs the compiler on the user's crates as cargo last did, which saves cargo's own time.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::SystemTime;

use crate::cargo::{self, CargoReport};
use crate::inputs::{self, InputSnapshot};
use crate::invocation::Invocation;
use crate::link::QuickLink;
use crate::plan::{BuildPlan, PathPackage};
use crate::process::{self, BuildError, Supervisor};
use crate::{
    BuildConfig, BuildShortcutReason, BuildShortcuts, Diagnostic, Failure, Level, diagnostics,
    toolchain,
};

/// In bytes. Windows allows little more, so a longer command goes through a file.
const LONGEST_COMMAND: usize = 30_000;

/// Compiler commands, and the conditions under which they do what cargo would.
pub(crate) struct Replay {
    /// Each after those that it uses. The root crate is last.
    crates: Vec<ReplayedCrate>,
    /// The inputs that anything besides these commands reads.
    fixed: InputSnapshot,
    /// Files that these commands need, and that others may replace or delete.
    needed: Vec<(PathBuf, Option<SystemTime>)>,
    /// The warnings of other packages, which these commands do not repeat.
    other_warnings: Vec<Diagnostic>,
    /// Our own folder, so that cargo's outputs still match its records.
    out_dir: PathBuf,
    link: Result<QuickLink, BuildShortcutReason>,
}

struct ReplayedCrate {
    package: PathPackage,
    rustc: Invocation,
    files: Vec<PathBuf>,
    /// What those held when its output was made; `None` if it must be made again.
    compiled_from: Option<InputSnapshot>,
    /// When that output was written in our folder. `None` while it is cargo's.
    replayed_at: Option<SystemTime>,
    warnings: Vec<Diagnostic>,
}

impl ReplayedCrate {
    /// The last command for `package` that `is_wanted`, in the build that `report` tells of.
    fn capture(
        config: &BuildConfig,
        plan: &BuildPlan,
        report: &CargoReport,
        package: &PathPackage,
        is_wanted: impl FnMut(&Invocation) -> bool,
    ) -> Result<Self, BuildShortcutReason> {
        let unknown = || BuildShortcutReason::CommandUnknown(package.name.clone());
        let rustc = (report.wrapper.commands(&package.name).into_iter())
            .filter(|it| it.compiler == plan.toolchain.rustc.identity)
            .filter(|it| it.package_dir() == Some(&package.dir))
            .rfind(is_wanted)
            .ok_or_else(unknown)?;
        let dep_info = rustc.output_in(&rustc.out_dir, "d");
        let files = inputs::read_dep_info(&dep_info, &config.workspace).map_err(|_| unknown())?;
        let warnings = report.diagnostics.iter();
        let warnings = warnings.filter(|it| files.contains(&it.file));
        Ok(Self {
            package: package.clone(),
            rustc,
            compiled_from: None,
            replayed_at: None,
            warnings: warnings.cloned().collect(),
            files,
        })
    }

    fn reads(&self, path: &Path) -> bool {
        self.files.iter().any(|file| file == path)
    }

    /// When it was last compiled into `dir`. The compiler always lists the sources that it read.
    fn written_at(&self, dir: &Path) -> Option<SystemTime> {
        inputs::modified(&self.rustc.output_in(dir, "d"))
    }

    fn uses(&self, other: &Self) -> bool {
        self.rustc.externs().any(|path| other.rustc.writes(path))
    }
}

/// A component, fresh from the compiler.
pub(crate) struct CompilerOutput {
    pub component: Vec<u8>,
    pub read: BTreeSet<PathBuf>,
    pub warnings: Vec<Diagnostic>,
    pub shortcuts: BuildShortcuts,
}

impl Replay {
    /// Takes the commands of the build that `report` tells of, which made `component`.
    pub fn capture(
        config: &BuildConfig,
        plan: &BuildPlan,
        report: &CargoReport,
        component: &[u8],
        sources: &InputSnapshot,
    ) -> Result<Self, BuildShortcutReason> {
        let outputs = report.dependencies.iter().flat_map(|it| &it.filenames);
        let outputs: BTreeSet<&Path> = outputs.map(AsRef::as_ref).collect();
        // Cargo names only its copy of the product.
        let root = ReplayedCrate::capture(config, plan, report, &plan.root, |rustc| {
            rustc.externs().all(|library| outputs.contains(library))
                && fs::read(rustc.output_in(&rustc.out_dir, "wasm")).is_ok_and(|it| it == component)
        })?;
        // Macros are cargo's to build, and so is a library that a package of others would keep.
        let (libraries, left_to_cargo): (Vec<_>, Vec<_>) =
            (own_libraries(config, plan, report)?.into_iter()).partition(|library| {
                library.rustc.is_for(&plan.toolchain.target) && !plan.has_patched_dependency
            });

        let out_dir = config.out_dir.join("replay");
        // Whatever stays is told apart from newer outputs by its hash.
        let _ = fs::remove_dir_all(&out_dir);
        let link = QuickLink::new(&root.rustc, &report.wrapper.program, &out_dir);
        let mut crates = in_dependency_order(libraries);
        crates.push(root);
        let needed = outputs.into_iter().chain([&*report.wrapper.program]);
        let others = report.diagnostics.iter();
        let others = others.filter(|it| !crates.iter().any(|own| own.warnings.contains(it)));
        let mut replay = Self {
            fixed: fixed_inputs(sources, plan, &crates, &left_to_cargo),
            needed: (needed.map(|path| (path.into(), inputs::modified(path)))).collect(),
            other_warnings: others.cloned().collect(),
            link,
            out_dir,
            crates,
        };
        replay.accept(sources);
        Ok(replay)
    }

    /// Fails unless only these crates' own files have changed since the capture.
    pub fn check(&self, config: &BuildConfig) -> Result<(), BuildShortcutReason> {
        if let Some(path) = self.fixed.first_change() {
            return Err(BuildShortcutReason::InputChanged(config.relative(path)));
        }
        let mut needed = self.needed.iter();
        match needed.find(|(path, time)| inputs::modified(path) != *time) {
            Some((path, _)) => Err(BuildShortcutReason::OutputChanged(config.relative(path))),
            None => Ok(()),
        }
    }

    /// Makes the next run compile each crate whose macros may have opened files.
    pub fn run_macros_again(&mut self) {
        for it in &mut self.crates {
            it.compiled_from.take_if(|_| it.package.uses_foreign_macro);
        }
    }

    /// Compiles the crates that have changed, and those that use them. If the result stands, call
    /// [`Self::accept`].
    pub fn run(
        &mut self,
        config: &BuildConfig,
        plan: &BuildPlan,
        supervisor: &mut dyn Supervisor,
    ) -> Result<CompilerOutput, BuildError> {
        fs::create_dir_all(&self.out_dir).map_err(Failure::io("create", &self.out_dir))?;
        let root = self.crates.len() - 1;
        for index in 0..=root {
            let (earlier, [this, ..]) = self.crates.split_at_mut(index) else {
                break;
            };
            let follows = (earlier.iter()).any(|it| it.compiled_from.is_none() && this.uses(it));
            // Another editor of this project uses the same folder.
            let is_gone =
                (this.replayed_at).is_some_and(|then| this.written_at(&self.out_dir) != Some(then));
            this.compiled_from
                .take_if(|sources| follows || is_gone || !sources.is_current());
        }
        for index in 0..root {
            if self.crates[index].compiled_from.is_none() {
                let command = self.command(index, config)?;
                self.compile(index, command, config, plan, supervisor)?;
            }
        }
        let component = self.compile_root(config, plan, supervisor)?;
        let files = self.crates.iter().flat_map(|it| &it.files).cloned();
        Ok(CompilerOutput {
            component,
            read: (files.filter(|path| cargo::is_source(plan, path)))
                .chain(self.fixed.paths().map(PathBuf::from))
                .collect(),
            warnings: self.warnings(),
            shortcuts: BuildShortcuts {
                replay: Ok(()),
                quick_link: self.link.as_ref().map(drop).map_err(Clone::clone),
                kit_cache: Err(BuildShortcutReason::KitInPlace),
            },
        })
    }

    /// Notes that the last run compiled `sources`.
    pub fn accept(&mut self, sources: &InputSnapshot) {
        for it in &mut self.crates {
            it.compiled_from = Some(sources.filter(|path| it.reads(path)));
        }
    }

    fn compile_root(
        &mut self,
        config: &BuildConfig,
        plan: &BuildPlan,
        supervisor: &mut dyn Supervisor,
    ) -> Result<Vec<u8>, BuildError> {
        let root = self.crates.len() - 1;
        let wasm = self.crates[root].rustc.output_in(&self.out_dir, "wasm");
        let failure = match self.compile_and_link_quickly(&wasm, config, plan, supervisor) {
            Ok(Some(component)) => return Ok(component),
            Ok(None) => None,
            Err(BuildError::Failed(failure)) if !is_in_source(&failure) => Some(failure),
            Err(error) => return Err(error),
        };
        self.compile(root, self.command(root, config)?, config, plan, supervisor)?;
        // The compiler's own link worked, so the fault was the quick one's, and would come again.
        if let Some(failure) = failure {
            self.link = Err(BuildShortcutReason::Failed(failure.message));
        }
        Ok(fs::read(&wasm).map_err(Failure::io("read", &wasm))?)
    }

    /// `None` if the quick link does not apply.
    fn compile_and_link_quickly(
        &mut self,
        wasm: &Path,
        config: &BuildConfig,
        plan: &BuildPlan,
        supervisor: &mut dyn Supervisor,
    ) -> Result<Option<Vec<u8>>, BuildError> {
        let root = self.crates.len() - 1;
        if let Ok(link) = &self.link {
            let mut command = self.command(root, config)?;
            link.take_over(&mut command)?;
            self.compile(root, command, config, plan, supervisor)?;
        }
        let link = self.link.as_mut().ok();
        (link.map(|link| link.finish(config, wasm, supervisor))).transpose()
    }

    fn command(&self, index: usize, config: &BuildConfig) -> Result<Command, Failure> {
        let rustc = &self.crates[index].rustc;
        let is_ours = |path: &Path| {
            let mut crates = self.crates.iter();
            crates.any(|it| it.replayed_at.is_some() && it.rustc.writes(path))
        };
        let out_dir = self.out_dir.display();
        let (mut args, mut before) = (Vec::new(), "");
        for arg in &rustc.args {
            args.extend(match (before, arg.split_once('=')) {
                ("--out-dir", _) => Some(out_dir.to_string()),
                ("--extern", Some((name, path))) if is_ours(path.as_ref()) => {
                    let file = Path::new(path).file_name().unwrap_or_default();
                    Some(format!("{name}={}", self.out_dir.join(file).display()))
                }
                // That one asks for colours, and for notices that only cargo needs.
                (_, Some(("--json", _))) => None,
                _ => Some(arg.clone()),
            });
            before = arg;
        }
        // The last of these counts. Cached code is good for one output folder only, so cargo and we
        // would spoil each other's; and since 1.99, cargo keeps no cache where `CI` is set.
        let cache = config.out_dir.join("incremental");
        args.push(format!("-Cincremental={}", cache.display()));
        args.push(format!("-Ldependency={out_dir}"));
        if args.iter().map(String::len).sum::<usize>() > LONGEST_COMMAND {
            // Any before the first option are a wrapper's.
            let first = args.iter().position(|it| it.starts_with('-'));
            let options = args.split_off(first.unwrap_or(0));
            let file = self.out_dir.join("options");
            fs::write(&file, options.join("\n")).map_err(Failure::io("write", &file))?;
            args.push(format!("@{}", file.display()));
        }
        let mut command = toolchain::command(config, &rustc.program);
        command.args(args).envs(rustc.env.iter().cloned());
        Ok(command)
    }

    fn compile(
        &mut self,
        index: usize,
        command: Command,
        config: &BuildConfig,
        plan: &BuildPlan,
        supervisor: &mut dyn Supervisor,
    ) -> Result<(), BuildError> {
        let this = &mut self.crates[index];
        let _span = tracing::debug_span!("rustc", package = this.package.name).entered();
        let output = process::output(command, supervisor)?;
        this.replayed_at = this.written_at(&self.out_dir);
        this.warnings = (output.stderr.iter())
            .filter_map(|line| serde_json::from_str(line).ok())
            .filter_map(|said| {
                diagnostics::convert(said, plan, &config.workspace, &this.package.dir)
            })
            .collect();
        if !output.success || diagnostics::has_error(&this.warnings) {
            let (name, said) = (this.package.name.clone(), self.warnings());
            self.crates[index].warnings.clear();
            return Err(diagnostics::compile_failure(plan, &name, said, &output.stderr).into());
        }
        let dep_info = this.rustc.output_in(&self.out_dir, "d");
        this.files = inputs::read_dep_info(&dep_info, &config.workspace)?;
        Ok(())
    }

    fn warnings(&self) -> Vec<Diagnostic> {
        let own = self.crates.iter().flat_map(|it| &it.warnings);
        let own = own.filter(|warning| !self.other_warnings.contains(warning));
        self.other_warnings.iter().chain(own).cloned().collect()
    }
}

/// The user's libraries and macros in the build that `report` tells of.
fn own_libraries(
    config: &BuildConfig,
    plan: &BuildPlan,
    report: &CargoReport,
) -> Result<Vec<ReplayedCrate>, BuildShortcutReason> {
    let artifacts = report.dependencies.iter();
    let libraries = artifacts.filter(|it| !it.target.is_custom_build());
    let own = libraries.filter_map(|artifact| {
        let package = (plan.path_package_of(artifact)).filter(|it| plan.own.contains(it))?;
        let files = &artifact.filenames;
        let made_it = |rustc: &Invocation| files.iter().any(|file| rustc.writes(file.as_ref()));
        let library = ReplayedCrate::capture(config, plan, report, package, made_it);
        Some(library)
    });
    own.collect()
}

/// Puts each crate after those that it uses.
fn in_dependency_order(mut crates: Vec<ReplayedCrate>) -> Vec<ReplayedCrate> {
    let mut ordered = Vec::new();
    while let Some(next) = (crates.iter()).position(|it| !crates.iter().any(|other| it.uses(other)))
    {
        ordered.push(crates.remove(next));
    }
    ordered
}

/// Those of `sources` that anything besides the `replayed` crates reads.
fn fixed_inputs(
    sources: &InputSnapshot,
    plan: &BuildPlan,
    replayed: &[ReplayedCrate],
    left_to_cargo: &[ReplayedCrate],
) -> InputSnapshot {
    let known_to_cargo = plan.inputs();
    sources.filter(|path| {
        !(replayed.iter()).any(|it| path.starts_with(&it.package.dir) && it.reads(path))
            || known_to_cargo.iter().any(|input| input == path)
            || left_to_cargo.iter().any(|it| it.reads(path))
    })
}

/// Whether an error points into a source. Any other failure may be a shortcut's own.
pub(crate) fn is_in_source(failure: &Failure) -> bool {
    let mut diagnostics = failure.diagnostics.iter();
    diagnostics.any(|it| it.level == Level::Error && !it.file.ends_with("Cargo.toml"))
}
