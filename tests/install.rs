//! What a newcomer and a team meet first: `init`, packages, `upgrade`, `doctor` and `cargo test`.

use std::fs;
use std::process::Command;

use crate::support::{LIB, TestProject, assert_mentions, json, run};

const OWN_TESTS: &str = r#"
#[cfg(test)]
mod more {
    use tenon_kit::prelude::*;
    use tenon_test::TestWorld;

    #[derive(ComponentPlugin)]
    struct Fragile;

    impl ScenePlugin for Fragile {
        fn on_update(&mut self, cx: &mut Context, _dt: f32) {
            assert!(!cx.input().pressed("jump"), "it broke");
        }
    }

    #[test]
    fn breaks() {
        let mut world = TestWorld::load("scenes/main.scene.json");
        world.insert(world.find("Cube"), Fragile);
        world.step(1);
        world.tap(Key::Space);
        world.step(1); // Here.
    }
}
"#;

#[test]
fn plain_cargo_runs_the_templates_tests_and_reports_a_plugins_panic() {
    let project = TestProject::new();
    let mut tree = Command::new(env!("CARGO"));
    run(tree.args(["tree", "--locked"]).current_dir(project.dir())).ok();
    let package = project.dir().join("packages/drift");
    run(project.command().args(["new", "--package"]).arg(package)).ok();
    let source = project.read(LIB) + OWN_TESTS;
    project.write(LIB, &source);
    let actions = "\n[workspace.metadata.tenon.game.actions]\njump = [\"Space\"]\n";
    project.append("Cargo.toml", actions);

    let mut cargo = Command::new(env!("CARGO"));
    cargo.args([
        "test",
        "--package=plugins",
        "--package=drift",
        "--no-fail-fast",
    ]);
    let finished = run(cargo.current_dir(project.dir()));
    assert!(!finished.stderr.contains("warning"), "{}", finished.stderr);
    let line = 1 + source
        .lines()
        .position(|it| it.ends_with("// Here."))
        .unwrap();
    assert_mentions(
        &(finished.stdout + &finished.stderr),
        &[
            "it_turns_a_quarter_in_a_second ... ok",
            "it_drifts_at_its_velocity ... ok",
            "breaks ... FAILED",
            "Fragile.on_update on \"Cube\": panicked: it broke",
            &format!("panicked at plugins/src/lib.rs:{line}:"),
        ],
    );
}

#[test]
fn every_command_follows_the_crates_of_an_existing_workspace() {
    let project = TestProject::unmade("our gäme");
    let manifest = "[package]\nname = \"game\"\nedition = \"2024\"\n\n[workspace]\n";
    // With the template's profile and flags, it shares the SDK that other tests have compiled.
    let profile = "\n[profile.release]\noverflow-checks = true\n";
    let flags = include_str!("../guest-template/.cargo/config.toml");
    project.write("Cargo.toml", [manifest, profile].concat());
    project.write(".cargo/config.toml", flags);
    project.write("src/lib.rs", "compile_error!(\"not Tenon's to build\");");
    let made = project.tenon("init", &["--plugins-dir", "crates/my logic"]);
    let changes = ["Created crates/my logic/src/lib.rs", "Edited Cargo.toml"];
    assert_mentions(&made.stderr, &changes);
    run(project.command().args(["new", "--package", "drift"])).ok();
    let dependency = "[dependencies]\ndrift = { path = \"../../../drift\" }";
    project.replace("crates/my logic/Cargo.toml", "[dependencies]", dependency);

    let mut drive = project.drive_with("Raft", "Drifter");
    drive.just("save");
    let source = "crates/my logic/src/lib.rs";
    project.replace(source, "default = 90.0", "default = 45.0");
    drive.wait(2);
    drive.spawn_with("Top", "Spinner");
    assert_eq!(drive.get("Top", "Spinner"), json!({"speed": 45.0}));
    drive.finish();
    project.tenon("verify", &["--frames", "30"]).ok();
}

#[test]
fn another_versions_project_gets_one_message_and_one_command() {
    let project = TestProject::new();
    let current = project.read("Cargo.toml");
    let version = concat!("=", env!("CARGO_PKG_VERSION"));
    project.replace("Cargo.toml", version, "=0.0.1");
    for command in ["build", "open", "drive", "run", "verify", "init"] {
        let said = project.tenon(command, &[]).failed();
        assert_mentions(&said, &["made with Tenon 0.0.1", "`tenon upgrade`"]);
        assert_eq!(said.lines().count(), 1, "{said}");
    }
    let report = project.tenon("doctor", &[]).stdout;
    assert_mentions(&report, &["FAIL  project", "`tenon upgrade`"]);
    let said = project.tenon("upgrade", &[]).stderr;
    assert_mentions(&said, &["Upgraded from Tenon 0.0.1"]);
    assert_eq!(project.read("Cargo.toml"), current);
}

#[cfg(target_os = "linux")]
#[test]
fn the_doctor_passes_here_and_gives_the_fix_for_each_lack() {
    use std::os::unix::fs::PermissionsExt;

    let project = TestProject::new();
    let names = [
        "cargo", "rustc", "target", "linker", "reload", "ALSA", "udev", "GPU", "SDK", "project",
    ];
    let report = project.tenon("doctor", &[]).ok();
    let passed = report
        .lines()
        .filter_map(|line| line.strip_prefix("ok")?.split_whitespace().next());
    assert_eq!(passed.collect::<Vec<_>>(), names);
    let all = "the shortcuts kit cache, replay, quick link, code cache, patch, brakes\n";
    assert_mentions(&report, &[all]);
    let settings = "target.wasm32-wasip2.linker = 'wasm-component-ld'";
    project.write(".cargo/config.toml", settings);
    let reason = ["No quick link, because the project chooses its own linker"];
    assert_mentions(&project.tenon("doctor", &[]).ok(), &reason);

    let nothing = project.dir().join("assets");
    let fails_with = |variables: &[(&str, &std::ffi::OsStr)], fixes: &[&str]| {
        let mut doctor = project.command();
        let finished = run(doctor
            .envs(variables.iter().copied())
            .args(["doctor", "project"]));
        assert_mentions(&finished.stdout, fixes);
        assert_mentions(&finished.failed(), &["failed"]);
    };
    let compiler = |name: &str, script: &str| {
        let path = project.dir().join(name);
        fs::write(&path, format!("#!/bin/sh\n{script}\n")).unwrap();
        fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
        path
    };
    fails_with(
        &[
            ("PATH", nothing.as_ref()),
            ("WGPU_BACKEND", "metal".as_ref()),
        ],
        &[
            "FAIL  cargo",
            "rustup.rs",
            "libasound2-dev",
            "libudev-dev",
            "mesa-vulkan-drivers",
        ],
    );
    let old = compiler(
        "old",
        "printf 'rustc 1.80.0\\nhost: x86_64-unknown-linux-gnu\\n'",
    );
    let fixes = ["FAIL  rustc", "`rustup update`"];
    fails_with(&[("RUSTC", old.as_ref())], &fixes);
    let bare = compiler("bare", "exec rustc --sysroot . \"$@\"");
    let fixes = ["`rustup target add wasm32-wasip2`"];
    fails_with(&[("RUSTC", bare.as_ref())], &fixes);
    fails_with(
        &[("CARGO_ENCODED_RUSTFLAGS", "-Clinker=absent".as_ref())],
        &["FAIL  linker", "`absent` not found", "build-essential"],
    );
}
