//! The user's cargo and compiler, and the flags that make wasm and native builds agree.

use std::collections::BTreeMap;
use std::error::Error;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;

use cargo_config2::ResolveOptions;

use crate::process::{self, Halt, Supervisor};
use crate::{Config, Failure, lock, unlinked};

/// The target that components are built for.
pub const WASM_TARGET: &str = "wasm32-wasip2";

/// Both builds get these after the user's flags, so that they win. Without the last, LLVM folds
/// maths calls on constants with its host's C library, differently at each optimisation level.
const PARITY_FLAGS: [&str; 3] = [
    "-Coverflow-checks=on",
    "-Cdebug-assertions=off",
    "-Cllvm-args=-disable-fp-call-folding",
];

/// Codegen options that describe one kind of machine, such as `link-arg=-fuse-ld=mold`.
const MACHINE_OPTIONS: [&str; 5] = [
    "target-cpu",
    "target-feature",
    "linker",
    "link-arg",
    "link-args",
];

/// Where the result of a build runs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Platform {
    Wasm,
    Host,
}

/// Cargo's settings for one workspace and one platform.
pub(crate) struct Toolchain {
    /// The target triple.
    pub target: String,
    /// Holds all of our target folders. Plain cargo and rust-analyzer never lock or write it.
    pub target_root: PathBuf,
    pub rustc_version: String,
    rustflags: Vec<String>,
}

impl Toolchain {
    /// Reads cargo's settings, and checks that the compiler can build for `platform`.
    pub fn find(
        config: &Config,
        platform: Platform,
        supervisor: &mut dyn Supervisor,
    ) -> Result<Self, Halt> {
        let env: BTreeMap<OsString, OsString> =
            std::env::vars_os().chain(config.env.clone()).collect();
        let options = ResolveOptions::default().env(env);
        let settings = cargo_config2::Config::load_with_options(&config.workspace, options)
            .map_err(bad_settings)?;

        let mut rustc = |args: &[&str]| -> Result<Vec<String>, Halt> {
            let program = settings.build.rustc.as_deref();
            let mut command = command(config, program.unwrap_or("rustc".as_ref()));
            command.args(args);
            let output = process::output(command, supervisor)?;
            if !output.success || output.stdout.is_empty() {
                let said = output.stderr.join("\n");
                return Err(Failure::new(format!("rustc does not work here: {said}")).into());
            }
            Ok(output.stdout)
        };
        let about = rustc(&["--version", "--verbose"])?;
        let host = about.iter().find_map(|line| line.strip_prefix("host: "));
        let host = host.ok_or_else(|| Failure::new("`rustc -vV` names no host"))?;

        let flags_for = |target: &str| -> Result<Vec<String>, Failure> {
            let flags = settings.rustflags(target).map_err(bad_settings)?;
            Ok(flags.unwrap_or_default().flags)
        };
        let (target, mut rustflags) = match platform {
            Platform::Host => (host, flags_for(host)?),
            Platform::Wasm => {
                let libraries = rustc(&["--print=target-libdir", "--target", WASM_TARGET])?;
                if !Path::new(&libraries[0]).is_dir() {
                    return Err(Failure::new(format!(
                        "the {WASM_TARGET} target is not installed. \
                         Run `rustup target add {WASM_TARGET}`"
                    ))
                    .into());
                }
                let mut flags = portable(&flags_for(WASM_TARGET)?, &flags_for(host)?);
                flags.push("--cfg=tenon_editor".into());
                (WASM_TARGET, flags)
            }
        };
        rustflags.extend(PARITY_FLAGS.map(String::from));
        rustflags.push(unlinked::FLAG.into());

        let target_dir = settings.build.target_dir.as_deref();
        let target_dir = target_dir.unwrap_or("target".as_ref());
        let target_root = config.workspace.join(target_dir).join("tenon");
        lock::create_output_dir(&target_root)?;
        Ok(Self {
            target: target.into(),
            target_root: (target_root.canonicalize()).map_err(Failure::io("open", &target_root))?,
            rustc_version: about[0].clone(),
            rustflags,
        })
    }

    /// A cargo `subcommand` for `package` on this platform, with the flags set.
    pub fn cargo(&self, config: &Config, subcommand: &str, package: &str) -> Command {
        let mut cargo = command(config, "cargo");
        cargo
            .args([subcommand, "--color=never", "--package", package])
            .args(["--target", &self.target])
            // This variable outranks every other source of flags.
            .env("CARGO_ENCODED_RUSTFLAGS", self.rustflags.join("\x1f"))
            .env("CARGO_TERM_QUIET", "false")
            .env("CARGO_TERM_PROGRESS_WHEN", "never")
            .env_remove("CARGO_INCREMENTAL");
        cargo
    }
}

/// A command in the workspace, where rustup and cargo find the project's settings.
pub(crate) fn command(config: &Config, program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    command.current_dir(&config.workspace);
    command.envs(config.env.iter().cloned());
    command
}

fn bad_settings(error: cargo_config2::Error) -> Failure {
    let causes = std::iter::successors(Some(&error as &dyn Error), |&error| error.source());
    let causes: Vec<String> = causes.map(ToString::to_string).collect();
    Failure::new(causes.join(": "))
}

/// `wasm` without the machine options that it shares with `host`. Those came from a setting for
/// all targets, such as `RUSTFLAGS`, and were written for the host.
fn portable(wasm: &[String], host: &[String]) -> Vec<String> {
    let host = one_word_each(host);
    let mut flags = one_word_each(wasm);
    flags.retain(|flag| {
        let option = flag.strip_prefix("-C").and_then(|f| f.split('=').next());
        !(option.is_some_and(|name| MACHINE_OPTIONS.contains(&name)) && host.contains(flag))
    });
    flags
}

/// Spells `-C name` as `-Cname`.
fn one_word_each(flags: &[String]) -> Vec<String> {
    let mut joined: Vec<String> = Vec::new();
    for flag in flags {
        match joined.last_mut() {
            Some(last) if last == "-C" => last.push_str(flag),
            _ => joined.push(flag.clone()),
        }
    }
    joined
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_hosts_machine_options_are_dropped() {
        let words = |text: &str| text.split(' ').map(String::from).collect::<Vec<_>>();
        let host = words("-C target-cpu=native --cfg mine");
        let wasm = words("-C target-cpu=native --cfg mine -C target-feature=+simd128");
        assert_eq!(
            portable(&wasm, &host),
            words("--cfg mine -Ctarget-feature=+simd128")
        );
    }
}
