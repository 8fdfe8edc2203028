//! Builds a native program or library whose arithmetic agrees with the component's.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, fs};

use crate::attempt::{Attempt, Retries};
use crate::cargo::{self, Cargo, CargoReport, replace_file};
use crate::lock::FolderLock;
use crate::plan::BuildPlan;
use crate::process::{BuildError, Supervisor};
use crate::toolchain::{BuildPlatform, Toolchain};
use crate::{BuildConfig, Failure};

/// A program to build for this machine.
#[derive(Clone, Debug)]
pub struct NativeBuild {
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
pub struct StaticLibrary {
    /// The archive, inside [`BuildConfig::out_dir`].
    pub path: PathBuf,
    /// The linker's arguments for the system libraries that it needs.
    pub links: Vec<String>,
}

/// Builds the program and returns its path, inside [`BuildConfig::out_dir`]. What cargo and the
/// compiler print goes to `on_output` as it comes.
pub fn build_native(
    config: &BuildConfig,
    program: &NativeBuild,
    on_output: impl FnMut(&str),
) -> Result<PathBuf, Failure> {
    let built = program.link(&config.resolved()?, false, &mut OutputListener(on_output));
    built.map_err(BuildError::into_failure)
}

struct OutputListener<F>(F);

impl<F: FnMut(&str)> Supervisor for OutputListener<F> {
    fn printed(&mut self, text: &str) {
        self.0(text);
    }
}

impl NativeBuild {
    /// Like [`build_native`], for other machines: with no symbols, and not for this processor alone.
    pub fn build_to_ship(
        &self,
        config: &BuildConfig,
        on_output: impl FnMut(&str),
    ) -> Result<PathBuf, Failure> {
        let built = self.link(&config.resolved()?, true, &mut OutputListener(on_output));
        built.map_err(BuildError::into_failure)
    }

    /// Builds the package's example called `library` as a static library, for the triple `target`
    /// or else this machine, with `features` on top of [`NativeBuild::default_features`].
    pub fn build_library(
        &self,
        config: &BuildConfig,
        target: Option<&str>,
        features: &[&str],
        on_output: impl FnMut(&str),
    ) -> Result<StaticLibrary, Failure> {
        let mut flags = self.feature_flags();
        flags.extend(features.iter().flat_map(|&name| ["--features", name]));
        let supervisor = &mut OutputListener(on_output);
        (self.archive(&config.resolved()?, target, &flags, supervisor))
            .map_err(BuildError::into_failure)
    }

    fn link(
        &self,
        config: &BuildConfig,
        to_ship: bool,
        supervisor: &mut dyn Supervisor,
    ) -> Result<PathBuf, BuildError> {
        let features = self.feature_flags();
        let out_dir = self.out_dir(config, if to_ship { "-ship" } else { "" });
        let _lock = FolderLock::acquire(&out_dir, supervisor)?;
        let report = self.build(config, None, &features, supervisor, |config, plan| {
            let mut cargo = self.cargo(config, plan, "build", to_ship);
            cargo.command.args(&features);
            if to_ship {
                let strip = format!("profile.release.package.'{}'.strip=true", self.package);
                cargo.command.args(["--config", &strip]);
            }
            cargo
        })?;
        Ok(copy_product(&report.product, &out_dir)?)
    }

    fn archive(
        &self,
        config: &BuildConfig,
        target: Option<&str>,
        features: &[&str],
        supervisor: &mut dyn Supervisor,
    ) -> Result<StaticLibrary, BuildError> {
        let out_dir = self.out_dir(config, &format!("-{}", target.unwrap_or("library")));
        let _lock = FolderLock::acquire(&out_dir, supervisor)?;
        let links = out_dir.join("links");
        let mut print = OsString::from("--print=native-static-libs=");
        print.push(&links);
        let report = self.build(config, target, features, supervisor, |config, plan| {
            let mut cargo = self.cargo(config, plan, "rustc", true);
            // Only then does the compiler list the system libraries.
            cargo.always_compile = true;
            let as_library = ["--example=library", "--crate-type=staticlib", "--"];
            cargo.command.args(features).args(as_library).arg(&print);
            cargo
        })?;
        let links = fs::read_to_string(&links).map_err(Failure::io("read", &links))?;
        Ok(StaticLibrary {
            path: copy_product(&report.product, &out_dir)?,
            links: links.split_whitespace().map(String::from).collect(),
        })
    }

    /// Runs what `cargo` gives until it has built the sources on disk.
    fn build(
        &self,
        config: &BuildConfig,
        target: Option<&str>,
        features: &[&str],
        supervisor: &mut dyn Supervisor,
        cargo: impl for<'a> Fn(&'a BuildConfig, &'a BuildPlan) -> Cargo<'a>,
    ) -> Result<CargoReport, BuildError> {
        let (mut retries, mut expected) = (Retries::default(), Vec::new());
        loop {
            let platform = BuildPlatform::Native(target);
            let plan = BuildPlan::make(config, &self.package, features, platform, supervisor)?;
            expected.extend(plan.inputs());
            let mut attempt = Attempt::begin(config, &expected)?;
            match cargo(config, &plan).run(&mut attempt, &mut retries, supervisor)? {
                Some(report) => return Ok(report),
                None => expected = attempt.sources.paths().map(PathBuf::from).collect(),
            }
        }
    }

    fn feature_flags(&self) -> Vec<&str> {
        Vec::from_iter((!self.default_features).then_some("--no-default-features"))
    }

    fn out_dir(&self, config: &BuildConfig, suffix: &str) -> PathBuf {
        let name = match self.optimisation {
            Optimisation::Debug => "debug",
            Optimisation::Release => "release",
            Optimisation::Lto => "lto",
        };
        let features = match self.default_features {
            true => "",
            false => "-minimal",
        };
        config.out_dir.join(format!("{name}{features}{suffix}"))
    }

    /// A debug build shares its dependencies with a release build. A ledger vouches for one target only.
    fn target_dir(&self, toolchain: &Toolchain) -> String {
        let name = match self.optimisation {
            Optimisation::Debug | Optimisation::Release => "native",
            Optimisation::Lto => "native-lto",
        };
        match toolchain.target == toolchain.rustc.host {
            true => name.into(),
            false => format!("{name}-{}", toolchain.target),
        }
    }

    fn cargo<'a>(
        &self,
        config: &'a BuildConfig,
        plan: &'a BuildPlan,
        task: &str,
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
        let target_dir = self.target_dir(&plan.toolchain);
        let mut cargo = Cargo::new(config, plan, task, &target_dir, &profile);
        let mut flags = plan.toolchain.rustflags.join("\x1f");
        if to_ship && flags.contains("target-cpu=native") {
            flags += "\x1f-Ctarget-cpu=generic";
        }
        // Every native build has these, so that an export compiles nothing that `run` has.
        flags += "\x1f--remap-path-scope=macro";
        for (folder, name) in private_folders(config, plan) {
            flags += &format!("\x1f--remap-path-prefix={}={name}", folder.display());
        }
        cargo.command.env("CARGO_ENCODED_RUSTFLAGS", flags);
        cargo
    }
}

/// The folders that panic messages would give away, and what to call them instead. The last that
/// fits wins. None depends on the project's place, so projects can share compiled dependencies.
fn private_folders(config: &BuildConfig, plan: &BuildPlan) -> Vec<(PathBuf, &'static str)> {
    let home = env::home_dir();
    let tool = |variable, usual| {
        let chosen = env::var_os(variable).map(PathBuf::from);
        chosen.or_else(|| Some(home.as_ref()?.join(usual)))
    };
    let holds_sources = |home: &PathBuf| {
        let others = [config.workspace.clone(), plan.toolchain.target_root.clone()];
        let mut dirs = plan.own_dirs().chain(others);
        home.parent().is_some() && dirs.any(|dir| dir.starts_with(home))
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
fn copy_product(product: &Path, out_dir: &Path) -> Result<PathBuf, Failure> {
    let path = out_dir.join(product.file_name().unwrap_or_default());
    replace_file(&path, |new| fs::copy(product, new).map(drop))?;
    Ok(path)
}
