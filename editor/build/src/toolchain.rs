//! The user's cargo and compiler, and the flags that make wasm and native builds agree.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::Command;

use crate::process::{BuildError, Supervisor};
use crate::rustc::Rustc;
use crate::{BuildConfig, Failure, lock, unlinked};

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
pub(crate) enum BuildPlatform<'a> {
    Wasm,
    /// The target with this triple, or else this machine.
    Native(Option<&'a str>),
}

/// Cargo's settings for one workspace and one platform.
pub(crate) struct Toolchain {
    /// The target triple.
    pub target: String,
    /// Holds all of our target folders. Plain cargo and rust-analyzer never lock or write it.
    pub target_root: PathBuf,
    pub rustc: Rustc,
    pub rustflags: Vec<String>,
}

impl Toolchain {
    /// Reads cargo's settings, and checks that the compiler can build for `platform`.
    pub fn find(
        config: &BuildConfig,
        platform: BuildPlatform<'_>,
        supervisor: &mut dyn Supervisor,
    ) -> Result<Self, BuildError> {
        let rustc = Rustc::find(config, supervisor)?;
        let (target, mut rustflags) = match platform {
            BuildPlatform::Native(triple) => {
                let triple = triple.unwrap_or(&rustc.host);
                (triple, rustc.flags(triple)?)
            }
            BuildPlatform::Wasm => {
                let mut flags = portable(&rustc.flags(WASM_TARGET)?, &rustc.flags(&rustc.host)?);
                flags.push("--cfg=tenon_editor".into());
                (WASM_TARGET, flags)
            }
        };
        if target != rustc.host {
            rustc.require_target(config, target, supervisor)?;
        }
        rustflags.extend(PARITY_FLAGS.map(String::from));
        rustflags.push(unlinked::FLAG.into());

        let target_dir = rustc.settings.build.target_dir.as_deref();
        let target_dir = target_dir.unwrap_or("target".as_ref());
        let target_root = config.workspace.join(target_dir).join("tenon");
        lock::create_output_dir(&target_root)?;
        Ok(Self {
            target: target.into(),
            target_root: (target_root.canonicalize()).map_err(Failure::io("open", &target_root))?,
            rustc,
            rustflags,
        })
    }

    /// A cargo `subcommand` for `package` on this platform, with the flags set.
    pub fn cargo(&self, config: &BuildConfig, subcommand: &str, package: &str) -> Command {
        let mut cargo = command(config, "cargo");
        cargo
            .args([subcommand, "--color=never", "--package", package])
            .args(["--target", &self.target])
            // This variable outranks every other source of flags.
            .env("CARGO_ENCODED_RUSTFLAGS", self.rustflags.join("\x1f"))
            // Since 1.97, `deny` would fail what a replay builds, and `allow` would hide an unlinked package.
            .env("CARGO_BUILD_WARNINGS", "warn")
            .env("CARGO_TERM_QUIET", "false")
            .env("CARGO_TERM_PROGRESS_WHEN", "never")
            .env_remove("CARGO_INCREMENTAL");
        cargo
    }
}

/// A command in the workspace, where rustup and cargo find the project's settings.
pub(crate) fn command(config: &BuildConfig, program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    command.current_dir(&config.workspace);
    command.envs(config.env.iter().cloned());
    command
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
        let kept = words("--cfg mine -Ctarget-feature=+simd128");
        assert_eq!(portable(&wasm, &host), kept);
    }
}
