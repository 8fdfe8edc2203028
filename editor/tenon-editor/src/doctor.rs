//! `tenon doctor`: tries each thing that Tenon needs from the machine.

use std::path::Path;
use std::process::{Command, ExitCode};

use anyhow::{Context, Result, bail, ensure};
use tenon_build::{Tools, WASM_TARGET};
use tenon_core::Shortcut;
use tenon_project::{Error, Project, VERSION};
use tenon_render::{Gpu, wgpu};
use tenon_wasm::{Reuse, Sandbox};

use crate::print;

/// Prints a line for each check, and fails if any does.
pub fn report(dir: &Path) -> Result<ExitCode> {
    ensure!(dir.is_dir(), Error::NoFolder(dir.into()));
    let scratch = tempfile::tempdir().context("cannot make a temporary folder")?;
    let (tools, scratch) = (Tools::of(&dir.canonicalize()?), scratch.path());
    let mut problems = 0;
    let mut show = |name: &str, result: Result<String>| -> Result<bool> {
        problems += usize::from(result.is_err());
        let (mark, text) = match &result {
            Ok(found) => ("ok", found.clone()),
            Err(error) => ("FAIL", error.to_string()),
        };
        let text = text.replace('\n', "\n              ");
        print(format_args!("{mark:<6}{name:<8}{text}"))?;
        Ok(result.is_ok())
    };

    let has_cargo = show("cargo", tools.cargo_version().map_err(Into::into))?;
    let rustc = tools.rustc_version(env!("CARGO_PKG_RUST_VERSION"));
    // Without a compiler, these would only repeat its message.
    if show("rustc", rustc.map_err(Into::into))? {
        let can_build = show("target", target(&tools))? & show("linker", linker(&tools, scratch))?;
        if can_build && has_cargo {
            show("reload", shortcuts(dir, scratch))?;
        }
    }
    if cfg!(target_os = "linux") {
        let alsa = library("alsa", "sound", "libasound2-dev", "alsa-lib-devel");
        show("ALSA", alsa)?;
        let udev = library("libudev", "gamepads", "libudev-dev", "systemd-devel");
        show("udev", udev)?;
    }
    show("GPU", gpu())?;
    if has_cargo {
        show("SDK", sdk(scratch))?;
    }
    if dir.join("Cargo.toml").exists() && dir.join("scenes").is_dir() {
        show("project", project(dir, has_cargo))?;
    }

    match problems {
        0 => eprintln!("All is well."),
        1 => eprintln!("1 check failed."),
        _ => eprintln!("{problems} checks failed."),
    }
    Ok(ExitCode::from(u8::from(problems > 0)))
}

fn target(tools: &Tools) -> Result<String> {
    tools.require_target(WASM_TARGET)?;
    Ok(WASM_TARGET.into())
}

fn linker(tools: &Tools, scratch: &Path) -> Result<String> {
    tools.try_linker(scratch)?;
    Ok("links a program".into())
}

/// Builds and saves a tiny project. A shortcut that does not apply costs only time, and is no failure.
fn shortcuts(dir: &Path, scratch: &Path) -> Result<String> {
    // Inside a project, its toolchain file and cargo's settings apply.
    let parent = Some(dir.join(".tenon")).filter(|it| it.is_dir());
    let folder = tempfile::tempdir_in(parent.as_deref().unwrap_or(scratch));
    let folder = folder.context("cannot make a temporary folder")?;
    let trial = tenon_build::try_shortcuts(folder.path())?;

    let (sandbox, file) = (Sandbox::new()?, folder.path().join("component"));
    let [first, second] = &trial.saves;
    // Each of these needs an earlier compilation to build on.
    let twice = |reuse, then: &[u8]| {
        sandbox.try_shortcuts(first, reuse)?;
        sandbox.try_shortcuts(then, reuse)
    };
    let loading = tenon_wasm::CompileShortcuts {
        code_cache: twice(Reuse::Beside(&file), first)?.code_cache,
        ..twice(Reuse::LastSave(&file), second)?
    };

    let mut all = Shortcut::of_build(&trial.shortcuts);
    all.extend(Shortcut::of_program(&loading));
    let (mut allowed, mut others) = (Vec::new(), String::new());
    for shortcut in all {
        match shortcut.unused_because {
            None => allowed.push(shortcut.name),
            Some(reason) => others += &format!("\nNo {}, because {reason}", shortcut.name),
        }
    }
    Ok(match allowed.is_empty() {
        true => format!("works, with no shortcut{others}"),
        false => format!("works, with the shortcuts {}{others}", allowed.join(", ")),
    })
}

/// Asks as the build scripts of a game with a window will.
fn library(name: &str, purpose: &str, debian: &str, fedora: &str) -> Result<String> {
    let program = std::env::var_os("PKG_CONFIG").unwrap_or("pkg-config".into());
    let problem = match Command::new(program).args(["--modversion", name]).output() {
        Ok(output) if output.status.success() => {
            return Ok(String::from_utf8_lossy(&output.stdout).trim().into());
        }
        Ok(_) => format!("pkg-config does not find `{name}`"),
        Err(error) => format!("cannot run pkg-config: {error}"),
    };
    bail!(
        "{problem}. Games need it for {purpose}. On Debian, run `sudo apt install pkg-config \
         {debian}`; on Fedora, `sudo dnf install pkgconf {fedora}`"
    )
}

fn gpu() -> Result<String> {
    let settings = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
    let gpu = Gpu::open(&wgpu::Instance::new(settings), None)?;
    let about = gpu.adapter.get_info();
    let remark = match about.device_type {
        wgpu::DeviceType::Cpu => ". It draws in software, which is slow",
        _ => "",
    };
    Ok(format!("{}, with {:?}{remark}", about.name, about.backend))
}

/// Lays out the SDK that this binary carries, and has cargo read it.
fn sdk(scratch: &Path) -> Result<String> {
    let project = Project::create(scratch.join("project"))?;
    match Tools::of(&project.sdk_dir()).workspace() {
        Ok(sdk) => Ok(format!("Tenon {VERSION}, {} crates", sdk.packages.len())),
        Err(error) => {
            bail!("cargo cannot read it: {error}\nRun `rustup update`, or install Tenon again")
        }
    }
}

fn project(dir: &Path, has_cargo: bool) -> Result<String> {
    let project = Project::open(dir)?;
    if has_cargo {
        Tools::of(project.dir()).workspace()?;
    }
    Ok(format!("{}, with a current SDK", project.dir().display()))
}
