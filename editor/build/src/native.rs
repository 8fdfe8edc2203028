//! Builds a native program whose arithmetic agrees with the component's.

use std::fs;
use std::path::PathBuf;

use crate::attempt::{Attempt, Judge};
use crate::cargo::{self, Cargo, replace_file};
use crate::lock::Lock;
use crate::plan::Plan;
use crate::process::{Halt, Supervisor};
use crate::toolchain::Platform;
use crate::{Config, Failure};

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

/// Builds the program and returns its path, inside [`Config::out_dir`]. What cargo and the
/// compiler print goes to `on_output` as it comes.
pub fn build_native(
    config: &Config,
    program: &Native,
    on_output: impl FnMut(&str),
) -> Result<PathBuf, Failure> {
    struct Listener<F>(F);
    impl<F: FnMut(&str)> Supervisor for Listener<F> {
        fn said(&mut self, text: &str) {
            self.0(text);
        }
    }
    build(&config.resolved()?, program, &mut Listener(on_output)).map_err(Halt::into_failure)
}

fn build(
    config: &Config,
    program: &Native,
    supervisor: &mut dyn Supervisor,
) -> Result<PathBuf, Halt> {
    let (features, suffix): (&[&str], _) = match program.default_features {
        true => (&[], ""),
        false => (&["--no-default-features"], "-minimal"),
    };
    // A debug build shares its dependencies with a release build.
    let (name, target_dir, for_all, for_own): (_, _, &[&str], &[&str]) = match program.optimisation
    {
        Optimisation::Debug => (
            "debug",
            "native",
            &[],
            &["opt-level=0", "debug=true", "incremental=true"],
        ),
        Optimisation::Release => ("release", "native", &[], &[]),
        Optimisation::Lto => ("lto", "native-lto", &["lto='thin'"], &[]),
    };
    let out_dir = config.out_dir.join(format!("{name}{suffix}"));
    let _lock = Lock::acquire(&out_dir, supervisor)?;

    let mut judge = Judge::default();
    let mut expected = Vec::new();
    loop {
        let plan = Plan::make(
            config,
            &program.package,
            features,
            Platform::Host,
            supervisor,
        )?;
        let mut profile: Vec<String> = for_all.iter().map(|&setting| setting.into()).collect();
        profile.extend(cargo::for_own_packages(&plan, for_own));
        let mut cargo = Cargo::new(config, &plan, "build", target_dir, &profile);
        cargo.command.args(features);

        expected.extend(plan.inputs(&config.workspace));
        let mut attempt = Attempt::begin(config, &expected)?;
        if let Some(report) = cargo.run(&mut attempt, &mut judge, supervisor)? {
            // Another project may build a program of the same name in the target folder.
            let path = out_dir.join(report.product.file_name().unwrap_or_default());
            replace_file(&path, |new| fs::copy(&report.product, new).map(drop))?;
            return Ok(path);
        }
        expected = attempt.sources.paths().map(PathBuf::from).collect();
    }
}
