//! A project from a stranger.

#![cfg(unix)]

use std::fs;
use std::os::unix::fs::PermissionsExt;

use tenon_core::{Command, Core, Reply};

use super::window_core;
use crate::support::{LIB, TestProject, assert_mentions};

/// What has run, of all that the project supplies.
fn traces(project: &TestProject) -> Vec<String> {
    let files = fs::read_dir(project.dir().join("../traces")).unwrap();
    let mut names: Vec<_> = files
        .map(|file| file.unwrap().file_name().into_string().unwrap())
        .collect();
    names.sort();
    names
}

/// Writes a program that leaves a trace, and then runs its arguments.
fn write_program(project: &TestProject, path: &str, trace: &str) {
    let trace = project.dir().join("../traces").join(trace);
    let trace = shlex::try_quote(trace.to_str().unwrap()).unwrap();
    project.write(path, format!("#!/bin/sh\n: > {trace}\nexec \"$@\"\n"));
    fs::set_permissions(project.dir().join(path), fs::Permissions::from_mode(0o755)).unwrap();
}

fn needs_trust(core: &Core) -> bool {
    core.ask(Command::Select(Vec::new())).wait().unwrap();
    core.shown().view.build.needs_trust
}

#[test]
fn nothing_of_an_untrusted_project_runs_and_its_scene_is_shown() {
    let project = TestProject::new();
    fs::create_dir(project.dir().join("../traces")).unwrap();
    let script = r#"fn main() { std::fs::write("../../traces/build-script", "").unwrap() }"#;
    project.write("plugins/build.rs", script);
    // The stranger's own editor has left a cached build, a prebuilt file and their answer behind.
    let mut drive = project.drive_with("A", "Spinner");
    drive.set("A", "Spinner", "speed", 12.5);
    drive.save_and_finish();
    let other =
        TestProject::with("#[derive(ComponentPlugin)] struct Gift; impl ScenePlugin for Gift {}");
    project.write("prebuilt/gift.wasm", other.component());
    for folder in [".", ".tenon"] {
        let answer = project.read("../user/trust.json");
        project.write(&format!("{folder}/trust.json"), answer);
    }
    fs::remove_dir_all(project.user_dir()).unwrap();
    fs::remove_file(project.dir().join("../traces/build-script")).unwrap();

    project.write("plugins/build.rs", format!("{script}\n"));
    write_program(&project, "wrapper", "cargo-config");
    let wrapper = "[build]\nrustc-workspace-wrapper = \"./wrapper\"";
    project.replace(".cargo/config.toml", "[build]", wrapper);
    for tool in ["cargo", "rustc"] {
        write_program(&project, &format!("toolchain/bin/{tool}"), "toolchain");
    }
    let toolchain = project.dir().join("toolchain");
    let choice = format!("[toolchain]\npath = {toolchain:?}\n");
    project.write("rust-toolchain.toml", choice);

    let (core, _) = window_core(&project);
    assert!(needs_trust(&core));
    for command in [
        Command::Build,
        Command::Wait { revision: 1 },
        Command::RebuildOnSave(true),
    ] {
        let refusal = core.ask(command).wait().unwrap_err();
        assert_mentions(&refusal.to_string(), &["not trusted"]);
    }
    project.replace(LIB, "90.0", "45.0");
    let last = *core.shown().view.outline.roots().last().unwrap();
    for command in [
        Command::Play,
        Command::Step { frames: 3 },
        Command::Stop,
        Command::Select(vec![last]),
    ] {
        core.ask(command).wait().unwrap();
    }
    {
        let shown = core.shown();
        assert_eq!(shown.view.outline.roots().len(), 5);
        let spinner = shown.view.inspected[0].blocks.last().unwrap();
        let found = (&*spinner.type_name, &spinner.descriptor);
        assert_eq!(found, ("Spinner", &None));
        assert_eq!(spinner.unused[0].value.as_f64(), Some(12.5));
        assert!(shown.view.catalog.plugin_types().is_empty());
        assert_eq!(shown.view.guest_memory, 0);
    }
    drop(core);
    assert_eq!(traces(&project), [""; 0]);

    // That toolchain builds nothing. The rest now runs, which shows that the traces work.
    fs::remove_file(project.dir().join("rust-toolchain.toml")).unwrap();
    let (core, _) = window_core(&project);
    assert!(needs_trust(&core));
    core.ask(Command::Trust).wait().unwrap();
    assert_eq!(core.ask(Command::Build).wait(), Ok(Reply::Revision(1)));
    assert_eq!(core.shown().view.catalog.plugin_types().len(), 2);
    assert!(core.shown().view.build.rebuild_on_save);
    assert_eq!(traces(&project), ["build-script", "cargo-config"]);
    drop(core);
    assert!(!needs_trust(&window_core(&project).0));
}

#[test]
fn naming_a_project_on_the_command_line_is_consent_for_that_command_only() {
    let project = TestProject::new();
    fs::remove_dir_all(project.user_dir()).unwrap();
    assert_eq!(project.drive().build(), 1);
    assert!(needs_trust(&window_core(&project).0));
}
