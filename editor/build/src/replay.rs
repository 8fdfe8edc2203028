//! Runs the compiler on the user's crates as cargo last did, which saves cargo's own time.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::SystemTime;

use crate::cargo::{self, Report};
use crate::inputs::{self, Snapshot};
use crate::invocation::Invocation;
use crate::link::QuickLink;
use crate::plan::{Package, Plan};
use crate::process::{self, Halt, Supervisor};
use crate::{Config, Diagnostic, Failure, diagnostics, toolchain};

/// Compiler commands, and the conditions under which they do what cargo would.
pub(crate) struct Replay {
    /// Each after those that it uses. The root crate is last.
    crates: Vec<Crate>,
    /// The inputs that anything besides these commands reads.
    fixed: Snapshot,
    /// The compiler and the dependencies' outputs, which others may replace.
    tools: Vec<(PathBuf, Option<SystemTime>)>,
    /// The warnings of other packages, which these commands do not repeat.
    other_warnings: Vec<Diagnostic>,
    /// Our own folder, so that cargo's outputs still match its records.
    out_dir: PathBuf,
    /// `None` once it has failed where the compiler's own link did not.
    link: Option<QuickLink>,
}

struct Crate {
    package: Package,
    rustc: Invocation,
    /// Its name in the names of its outputs.
    stem: String,
    files: Vec<PathBuf>,
    /// What those held when its output was made; `None` if it must be made again.
    compiled_from: Option<Snapshot>,
    /// Whether that output is in our folder, and no longer cargo's.
    is_ours: bool,
    warnings: Vec<Diagnostic>,
}

impl Crate {
    fn is_library(&self, path: &str) -> bool {
        let stem = Path::new(path).file_stem().and_then(|stem| stem.to_str());
        stem.and_then(|stem| stem.strip_prefix("lib")) == Some(&self.stem)
    }

    fn uses(&self, other: &Self) -> bool {
        let externs = self.rustc.values_of("--extern");
        externs
            .filter_map(|it| it.split_once('='))
            .any(|(_, path)| other.is_library(path))
    }
}

/// A component, fresh from the compiler.
pub(crate) struct Compiled {
    pub component: Vec<u8>,
    pub read: BTreeSet<PathBuf>,
    pub warnings: Vec<Diagnostic>,
}

impl Replay {
    /// Takes the commands of the build that `report` tells of. `None` if the root's is not known.
    pub fn capture(
        config: &Config,
        plan: &Plan,
        report: &Report,
        sources: &Snapshot,
    ) -> Option<Self> {
        let package_of = |rustc: &Invocation| {
            let is_for_target = rustc
                .values_of("--target")
                .eq([plan.toolchain.target.as_str()]);
            plan.own
                .iter()
                .find(|own| is_for_target && rustc.package_dir() == Some(&own.dir))
        };
        let file = config.out_dir.join("commands.json");
        let known =
            Invocation::remember(&file, &report.stderr, |rustc| package_of(rustc).is_some());
        let read = |dep_info: &Path| inputs::read_dep_info(dep_info, &config.workspace).ok();
        let crate_of = |dep_info: &Path| {
            let (rustc, files) = (known.get(dep_info)?, read(dep_info)?);
            let warnings = report
                .diagnostics
                .iter()
                .filter(|it| files.contains(&it.file));
            Some(Crate {
                package: package_of(rustc)?.clone(),
                rustc: rustc.clone(),
                stem: dep_info.file_stem()?.to_str()?.into(),
                compiled_from: Some(sources.filter(|path| files.iter().any(|file| file == path))),
                is_ours: false,
                warnings: warnings.cloned().collect(),
                files,
            })
        };
        let root = report
            .product
            .with_file_name("deps")
            .join(report.product.file_name()?);
        let root = crate_of(&root.with_extension("d"))?;

        let mut used_by_others = plan.inputs(&config.workspace);
        let (mut libraries, mut are_all_known) = (Vec::new(), !plan.has_patched_dependency);
        for library in &report.dependencies {
            let dir = library.manifest_path.parent()?;
            if !library.target.is_custom_build() && plan.own.iter().any(|own| own.dir == dir) {
                let file = library.filenames.first()?;
                let stem = file.file_stem()?.strip_prefix("lib")?;
                let dep_info = PathBuf::from(file.with_file_name(format!("{stem}.d")));
                if let Some(library) = crate_of(&dep_info) {
                    libraries.push(library);
                } else {
                    are_all_known &= !dep_info.starts_with(report.product.parent()?);
                    used_by_others.extend(read(&dep_info)?);
                }
            }
        }
        // A library that stays as cargo built it may use one of these, and would keep its old code.
        if !are_all_known {
            used_by_others.extend(libraries.drain(..).flat_map(|library| library.files));
        }
        let mut crates = Vec::new();
        while let Some(next) = libraries
            .iter()
            .position(|it| !libraries.iter().any(|other| it.uses(other)))
        {
            crates.push(libraries.remove(next));
        }
        crates.push(root);

        let is_replayed = |path: &Path| {
            let holds = |it: &Crate| {
                path.starts_with(&it.package.dir) && it.files.iter().any(|file| file == path)
            };
            crates.iter().any(holds) && !used_by_others.iter().any(|file| file == path)
        };
        let outputs = report.dependencies.iter().flat_map(|a| &a.filenames);
        let tools = outputs
            .map(PathBuf::from)
            .chain([PathBuf::from(&crates[0].rustc.program)]);
        let others = report.diagnostics.iter();
        let others = others.filter(|it| !crates.iter().any(|own| own.warnings.contains(it)));
        let out_dir = config.out_dir.join("replay");
        // Whatever stays is told apart from newer outputs by its hash.
        let _ = fs::remove_dir_all(&out_dir);
        Some(Self {
            fixed: sources.filter(|path| !is_replayed(path)),
            tools: tools
                .map(|path| (path.clone(), inputs::modified(&path)))
                .collect(),
            other_warnings: others.cloned().collect(),
            link: QuickLink::new(&crates.last()?.rustc, &out_dir),
            out_dir,
            crates,
        })
    }

    /// Whether only these crates' own files have changed since the capture.
    pub fn applies(&self) -> bool {
        (self.tools.iter()).all(|(path, time)| inputs::modified(path) == *time)
            && self.fixed.is_current()
    }

    /// Compiles the crates that have changed, and those that use them. If the result stands, call
    /// [`Self::accept`].
    pub fn run(
        &mut self,
        config: &Config,
        plan: &Plan,
        supervisor: &mut dyn Supervisor,
    ) -> Result<Compiled, Halt> {
        fs::create_dir_all(&self.out_dir).map_err(Failure::io("create", &self.out_dir))?;
        let root = self.crates.len() - 1;
        for index in 0..=root {
            let (earlier, [this, ..]) = self.crates.split_at_mut(index) else {
                break;
            };
            let follows = earlier
                .iter()
                .any(|it| it.compiled_from.is_none() && this.uses(it));
            this.compiled_from
                .take_if(|sources| follows || !sources.is_current());
        }
        for index in 0..root {
            if self.crates[index].compiled_from.is_none() {
                self.compile(index, self.command(index, config), config, plan, supervisor)?;
            }
        }
        let component = self.compile_root(config, plan, supervisor)?;
        let files = self.crates.iter().flat_map(|it| &it.files).cloned();
        Ok(Compiled {
            component,
            read: (files.filter(|path| cargo::is_source(plan, path)))
                .chain(self.fixed.paths().map(PathBuf::from))
                .collect(),
            warnings: self.warnings(),
        })
    }

    /// Notes that the last run compiled `sources`.
    pub fn accept(&mut self, sources: &Snapshot) {
        for it in &mut self.crates {
            it.compiled_from =
                Some(sources.filter(|path| it.files.iter().any(|file| file == path)));
        }
    }

    fn compile_root(
        &mut self,
        config: &Config,
        plan: &Plan,
        supervisor: &mut dyn Supervisor,
    ) -> Result<Vec<u8>, Halt> {
        let root = self.crates.len() - 1;
        let wasm = self
            .out_dir
            .join(format!("{}.wasm", self.crates[root].stem));
        if let Some(stand_in) = self.link.as_ref().and_then(QuickLink::stand_in) {
            let mut command = self.command(root, config);
            command.arg(stand_in);
            match self.compile(root, command, config, plan, supervisor) {
                // An error with no place in a source is the stand-in's, or will come again below.
                Err(Halt::Failed(failure))
                    if !failure.diagnostics.iter().any(is_error_in_source) => {}
                Err(halt) => return Err(halt),
                Ok(()) => {
                    let link = self.link.as_mut().expect("it gave the stand-in");
                    if let Some(component) = link.finish(config, &wasm, supervisor)? {
                        return Ok(component);
                    }
                }
            }
        }
        self.compile(root, self.command(root, config), config, plan, supervisor)?;
        self.link = None;
        Ok(fs::read(&wasm).map_err(Failure::io("read", &wasm))?)
    }

    fn command(&self, index: usize, config: &Config) -> Command {
        let rustc = &self.crates[index].rustc;
        let mut command = toolchain::command(config, &rustc.program);
        command.envs(rustc.env.iter().cloned());
        let is_ours = |path: &str| {
            self.crates
                .iter()
                .any(|it| it.is_ours && it.is_library(path))
        };
        let mut before = "";
        for arg in &rustc.args {
            match (before, arg.split_once('=')) {
                ("--out-dir", _) => command.arg(&self.out_dir),
                ("--extern", Some((name, path))) if is_ours(path) => {
                    let file = self
                        .out_dir
                        .join(Path::new(path).file_name().unwrap_or_default());
                    command.arg(format!("{name}={}", file.display()))
                }
                // That one asks for colours, and for notices that only cargo needs.
                (_, Some(("--json", _))) => &mut command,
                // Cached code is good for one output folder only, so cargo and we would spoil each other's.
                ("-C", Some(("incremental", _))) => {
                    let cache = config.out_dir.join("incremental");
                    command.arg(format!("incremental={}", cache.display()))
                }
                _ => command.arg(arg),
            };
            before = arg;
        }
        command.arg(format!("-Ldependency={}", self.out_dir.display()));
        command
    }

    fn compile(
        &mut self,
        index: usize,
        command: Command,
        config: &Config,
        plan: &Plan,
        supervisor: &mut dyn Supervisor,
    ) -> Result<(), Halt> {
        let this = &mut self.crates[index];
        let _span = tracing::debug_span!("rustc", package = this.package.name).entered();
        let output = process::output(command, supervisor)?;
        this.is_ours = true;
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
        let dep_info = self.out_dir.join(format!("{}.d", this.stem));
        this.files = inputs::read_dep_info(&dep_info, &config.workspace)?;
        Ok(())
    }

    fn warnings(&self) -> Vec<Diagnostic> {
        let own = self.crates.iter().flat_map(|it| &it.warnings);
        let own = own.filter(|warning| !self.other_warnings.contains(warning));
        self.other_warnings.iter().chain(own).cloned().collect()
    }
}

fn is_error_in_source(diagnostic: &Diagnostic) -> bool {
    diagnostic.level == crate::Level::Error && !diagnostic.file.ends_with("Cargo.toml")
}
