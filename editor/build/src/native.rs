//! Builds a native program or library whose arithmetic agrees with the component's.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use cargo_metadata::Message;
use cargo_metadata::diagnostic::DiagnosticLevel;

use crate::attempt::{Attempt, Judge};
use crate::cargo::{self, Cargo, replace_file};
use crate::inputs::Snapshot;
use crate::ledger::Ledger;
use crate::lock::Lock;
use crate::plan::Plan;
use crate::process::{self, Halt, Line, Supervisor};
use crate::rustc::Rustc;
use crate::toolchain::Platform;
use crate::{Config, Failure, diagnostics};

/// A program to build for this machine.
#[derive(Clone, Debug)]
pub struct Native {
    /// The package. It has one binary.
    pub package: String,
    /// Whether the package's default features are on.
    pub default_features: bool,
    /// What to favour.
    pub optimisation: Optimisation,
}

/// What a native build favours.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Optimisation {
    /// Breakpoints: the user's own packages are not optimised, and have full debug information.
    Debug,
    /// The workspace's release profile.
    Release,
    /// That, optimised across crates at link time.
    Lto,
}

/// A static library that was built.
#[derive(Clone, Debug)]
pub struct Library {
    /// The archive, inside [`Config::out_dir`].
    pub path: PathBuf,
    /// The linker's arguments for the system libraries that it needs.
    pub links: Vec<String>,
}

/// Builds the program and returns its path, inside [`Config::out_dir`]. What cargo and the
/// compiler print goes to `on_output` as it comes.
pub fn build_native(
    config: &Config,
    program: &Native,
    on_output: impl FnMut(&str),
) -> Result<PathBuf, Failure> {
    let built = program.link(&config.resolved()?, false, &mut Listener(on_output));
    built.map_err(Halt::into_failure)
}

struct Listener<F>(F);

impl<F: FnMut(&str)> Supervisor for Listener<F> {
    fn said(&mut self, text: &str) {
        self.0(text);
    }
}

impl Native {
    /// Like [`build_native`], for other machines: with no symbols, and not for this processor alone.
    pub fn build_to_ship(
        &self,
        config: &Config,
        on_output: impl FnMut(&str),
    ) -> Result<PathBuf, Failure> {
        let built = self.link(&config.resolved()?, true, &mut Listener(on_output));
        built.map_err(Halt::into_failure)
    }

    /// Builds the package's example called `library` as a static library, for the triple `target`
    /// or else this machine, with `features` on top of [`Native::default_features`].
    pub fn build_library(
        &self,
        config: &Config,
        target: Option<&str>,
        features: &[&str],
        on_output: impl FnMut(&str),
    ) -> Result<Library, Failure> {
        let mut flags = self.feature_flags();
        flags.extend(features.iter().flat_map(|&name| ["--features", name]));
        let supervisor = &mut Listener(on_output);
        (self.archive(&config.resolved()?, target, &flags, supervisor)).map_err(Halt::into_failure)
    }

    fn link(
        &self,
        config: &Config,
        to_ship: bool,
        supervisor: &mut dyn Supervisor,
    ) -> Result<PathBuf, Halt> {
        let features = self.feature_flags();
        let out_dir = self.out_dir(config, if to_ship { "-ship" } else { "" });
        let _lock = Lock::acquire(&out_dir, supervisor)?;

        let mut judge = Judge::default();
        let mut expected = Vec::new();
        loop {
            let plan = Plan::make(config, &self.package, &features, Platform::Host, supervisor)?;
            let mut cargo = self.cargo(config, &plan, "build", self.target_dir(), to_ship);
            cargo.command.args(&features);
            if to_ship {
                let strip = format!("profile.release.package.'{}'.strip=true", self.package);
                cargo.command.args(["--config", &strip]);
            }

            expected.extend(plan.inputs(&config.workspace));
            let mut attempt = Attempt::begin(config, &expected)?;
            if let Some(report) = cargo.run(&mut attempt, &mut judge, supervisor)? {
                return Ok(keep(&report.product, &out_dir)?);
            }
            expected = attempt.sources.paths().map(PathBuf::from).collect();
        }
    }

    fn archive(
        &self,
        config: &Config,
        target: Option<&str>,
        features: &[&str],
        supervisor: &mut dyn Supervisor,
    ) -> Result<Library, Halt> {
        let mut plan = Plan::make(config, &self.package, features, Platform::Host, supervisor)?;
        let rustc = Rustc::find(config, supervisor)?;
        let mut name = self.target_dir().to_owned();
        if let Some(target) = target.filter(|&target| target != plan.toolchain.target) {
            rustc.require_target(target, supervisor)?;
            plan.toolchain.target = target.into();
            // A ledger vouches for one target only.
            name = format!("{name}-{target}");
        }
        let out_dir = self.out_dir(config, &format!("-{}", plan.toolchain.target));
        let _lock = Lock::acquire(&out_dir, supervisor)?;
        // The ledger is never committed, so the user's packages are always compiled afresh. That is
        // also what makes the compiler list the system libraries.
        let target_dir = plan.toolchain.target_root.join(&name);
        let mut ledger = Ledger::open(&target_dir, supervisor)?;
        let sources = Snapshot::take(plan.inputs(&config.workspace));
        ledger.begin(config, &plan, &sources, supervisor)?;

        let links = out_dir.join("links");
        let mut print = OsString::from("--print=native-static-libs=");
        print.push(&links);
        let mut cargo = self.cargo(config, &plan, "rustc", &name, true).command;
        // The plan's flags start with the user's for this machine.
        let (flags, for_host) = (rustflags(&cargo), rustc.flags(&rustc.host)?.len());
        let mut for_target = rustc.flags(&plan.toolchain.target)?;
        for_target.extend(flags.split('\x1f').skip(for_host).map(String::from));
        cargo.env(RUSTFLAGS, for_target.join("\x1f")).args(features);
        cargo.args(["--example=library", "--crate-type=staticlib", "--"]);
        cargo.arg(print);
        let (mut product, mut stderr) = (None, Vec::new());
        let success = process::run(cargo, supervisor, |line, supervisor| match line {
            Line::Out(text) => match serde_json::from_str(&text) {
                Ok(Message::CompilerArtifact(artifact)) if artifact.target.is_example() => {
                    product = artifact.filenames.into_iter().next();
                }
                Ok(Message::CompilerMessage(said))
                    if said.message.level == DiagnosticLevel::Error =>
                {
                    supervisor.said(&said.message.rendered.unwrap_or_default());
                }
                _ => {}
            },
            Line::Err(text) => {
                supervisor.said(&text);
                stderr.push(text);
            }
        })?;
        let product = product.filter(|_| success);
        let product =
            product.ok_or_else(|| diagnostics::cargo_failure(&stderr, &config.workspace))?;
        let links = fs::read_to_string(&links).map_err(Failure::io("read", &links))?;
        Ok(Library {
            path: keep(product.as_ref(), &out_dir)?,
            links: links.split_whitespace().map(String::from).collect(),
        })
    }

    fn feature_flags(&self) -> Vec<&str> {
        Vec::from_iter((!self.default_features).then_some("--no-default-features"))
    }

    fn out_dir(&self, config: &Config, suffix: &str) -> PathBuf {
        let name = match self.optimisation {
            Optimisation::Debug => "debug",
            Optimisation::Release => "release",
            Optimisation::Lto => "lto",
        };
        let features = if self.default_features {
            ""
        } else {
            "-minimal"
        };
        config.out_dir.join(format!("{name}{features}{suffix}"))
    }

    /// A debug build shares its dependencies with a release build.
    fn target_dir(&self) -> &'static str {
        match self.optimisation {
            Optimisation::Debug | Optimisation::Release => "native",
            Optimisation::Lto => "native-lto",
        }
    }

    fn cargo<'a>(
        &self,
        config: &'a Config,
        plan: &'a Plan,
        task: &str,
        target_dir: &str,
        to_ship: bool,
    ) -> Cargo<'a> {
        // A panic is reported by catching it.
        let mut profile = vec!["panic='unwind'".to_owned()];
        match self.optimisation {
            Optimisation::Debug => {
                let settings = ["opt-level=0", "debug=true", "incremental=true"];
                profile.extend(cargo::for_own_packages(plan, &settings));
            }
            Optimisation::Release => {}
            Optimisation::Lto => profile.push("lto='thin'".into()),
        }
        let mut cargo = Cargo::new(config, plan, task, target_dir, &profile);
        let mut flags = rustflags(&cargo.command);
        if to_ship && flags.contains("target-cpu=native") {
            flags += "\x1f-Ctarget-cpu=generic";
        }
        // Every native build has these, so that an export compiles nothing that `run` has.
        flags += "\x1f--remap-path-scope=macro";
        for (folder, name) in private_folders(config, plan) {
            flags += &format!("\x1f--remap-path-prefix={}={name}", folder.display());
        }
        cargo.command.env(RUSTFLAGS, flags);
        cargo
    }
}

const RUSTFLAGS: &str = "CARGO_ENCODED_RUSTFLAGS";

fn rustflags(cargo: &Command) -> String {
    let flags = cargo.get_envs().find(|(name, _)| *name == RUSTFLAGS);
    let flags = flags.and_then(|(_, flags)| flags).unwrap_or_default();
    flags.to_string_lossy().into_owned()
}

/// The folders that panic messages would give away, and what to call them instead. The last that
/// fits wins. None depends on the project's place, so projects can share compiled dependencies.
fn private_folders(config: &Config, plan: &Plan) -> Vec<(PathBuf, &'static str)> {
    let home = env::home_dir();
    let tool = |variable, usual| {
        let chosen = env::var_os(variable).map(PathBuf::from);
        chosen.or_else(|| Some(home.as_ref()?.join(usual)))
    };
    let holds_sources = |home: &PathBuf| {
        let others = [config.workspace.clone(), plan.toolchain.target_root.clone()];
        home.parent().is_some()
            && plan
                .own_dirs()
                .chain(others)
                .any(|dir| dir.starts_with(home))
    };
    let real_home = home.as_ref().and_then(|home| home.canonicalize().ok());
    let folders = [
        (real_home.filter(holds_sources), "~"),
        (tool("RUSTUP_HOME", ".rustup"), "rustup"),
        (tool("CARGO_HOME", ".cargo"), "cargo"),
    ];
    (folders.into_iter())
        .filter_map(|(folder, name)| Some((folder?, name)))
        .collect()
}

/// Copies `product` out of the target folder, where another project may build one of the same name.
fn keep(product: &Path, out_dir: &Path) -> Result<PathBuf, Failure> {
    let path = out_dir.join(product.file_name().unwrap_or_default());
    replace_file(&path, |new| fs::copy(product, new).map(drop))?;
    Ok(path)
}
