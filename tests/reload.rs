//! Saving a source file, with the editor open.

use std::fs;
use std::process::Command;

use crate::support::{Drive, LIB, TestProject, assert_mentions, json, run};

/// A component whose `edition` tells which code is live.
fn probe(edition: &str) -> String {
    format!(
        "#[derive(ComponentPlugin)]
        struct Probe {{
            #[attribute(default = {edition})] edition: u32,
            #[attribute] tuned: f32,
            #[attribute] frames: u32,
        }}
        impl ScenePlugin for Probe {{
            fn on_update(&mut self, _: &mut Context, _: f32) {{ self.frames += {edition}; }}
        }}"
    )
}

fn open(project: &TestProject) -> Drive {
    let mut drive = project.drive_with("A", "Probe");
    drive.set("A", "Probe", "tuned", 12.5);
    drive
}

/// Waits for the watcher to make `edition` live, through any revisions on the way.
#[track_caller]
fn await_edition(drive: &mut Drive, edition: u32) {
    loop {
        let revision = drive.status()["revision"].as_u64().unwrap();
        let live = drive.get("A", "Probe");
        assert_eq!(live["tuned"], 12.5);
        if live["edition"] == edition {
            return;
        }
        // A build of half of several saves may fail.
        drive.ask(json!({"do": "wait", "revision": revision + 1}));
    }
}

#[test]
fn a_save_goes_live_by_itself_and_each_change_is_one_revision() {
    let project = TestProject::with(&probe("1"));
    let mut drive = open(&project);
    assert_eq!(drive.build(), 1);

    project.write_plugins(&probe("2"));
    assert_eq!(drive.wait(2)["revision"], 2);
    let reloaded = json!({"edition": 2, "tuned": 12.5, "frames": 0});
    assert_eq!(drive.get("A", "Probe"), reloaded);

    project.write_plugins(&probe("2"));
    assert_eq!(drive.build(), 2, "the same text is no new revision");
    assert_eq!(drive.wait(1)["revision"], 2);

    project.write_plugins(&probe("1"));
    assert_eq!(drive.wait(3)["revision"], 3);
    assert_eq!(drive.get("A", "Probe")["edition"], 1);
    drive.just("undo");
    assert_eq!(drive.get("A", "Probe")["tuned"], 0.0);
}

#[test]
fn a_broken_save_shows_its_line_while_the_last_good_revision_plays_on() {
    let project = TestProject::with(&probe("1"));
    let mut drive = open(&project);
    drive.play(2);

    project.write_plugins(&probe("nonsense"));
    for command in [json!({"do": "wait", "revision": 2}), json!({"do": "build"})] {
        let answer = drive.ask(command);
        assert_eq!(answer["ok"], false);
        let first = &answer["diagnostics"][0];
        assert!(first["file"].as_str().unwrap().ends_with(LIB), "{answer}");
        assert_eq!(first["line"], 3);
        assert_mentions(first["message"].as_str().unwrap(), &["nonsense"]);
    }
    drive.step(1);
    assert_eq!(drive.get("A", "Probe")["frames"], 3);
    assert_eq!(drive.status()["revision"], 1);

    project.write_plugins(&probe("100"));
    assert_eq!(drive.wait(2)["revision"], 2);
    drive.step(1);
    assert_eq!(drive.get("A", "Probe")["frames"], 103);
    assert_mentions(&drive.finish(), &["plugins/src/lib.rs:3"]);
}

#[test]
fn the_scene_can_be_edited_when_the_first_build_fails() {
    let (project, mut drive) = TestProject::with(&probe("nonsense")).driven();
    drive.set("Cube", "Transform", "scale", json!([2, 2, 2]));
    drive.fails(json!({"do": "add", "entity": "Cube", "type": "Probe"}));
    assert_eq!(drive.status()["revision"], 0);

    project.write_plugins(&probe("1"));
    drive.wait(1);
    drive.ok(json!({"do": "add", "entity": "Cube", "type": "Probe"}));
    let scale = drive.get("Cube", "Transform")["scale"].take();
    assert_eq!(scale, json!([2.0, 2.0, 2.0]));
}

#[test]
fn code_that_compiles_but_cannot_load_leaves_the_old_revision_running() {
    let project = TestProject::with(&probe("1"));
    let mut drive = open(&project);
    let twins = probe("2") + "mod twin { #[derive(tenon_kit::ComponentPlugin)] struct Probe; }";
    project.write_plugins(&twins);
    assert_mentions(&drive.build_fails(), &["plugins::twin::Probe"]);
    drive.play(2);
    let old = json!({"edition": 1, "tuned": 12.5, "frames": 2});
    assert_eq!(drive.get("A", "Probe"), old);
}

#[test]
fn the_watcher_sees_new_folders_packages_and_manifests() {
    let project = TestProject::with(&probe("1"));
    let mut drive = open(&project);

    project.write("plugins/src/deep/er/mod.rs", "pub const N: u32 = 2;");
    project.write_plugins(&(probe("deep::er::N") + "mod deep { pub mod er; }"));
    await_edition(&mut drive, 2);
    let deeper = project.dir().join("plugins/src/deep/er/mod.rs");
    fs::write(deeper, "pub const N: u32 = 3;").unwrap();
    await_edition(&mut drive, 3);

    let numbers = r#"pub const N: u32 = if cfg!(feature = "more") { 6 } else { 4 };"#;
    project.add_package("numbers", numbers);
    project.write_plugins(&probe("numbers::N"));
    await_edition(&mut drive, 4);
    project.replace("packages/numbers/src/lib.rs", "4", "5");
    await_edition(&mut drive, 5);
    let features = "[features]\ndefault = [\"more\"]\nmore = []\n[dependencies]";
    project.replace("packages/numbers/Cargo.toml", "[dependencies]", features);
    await_edition(&mut drive, 6);
}

#[test]
fn the_last_of_many_saves_wins_whatever_its_timestamp() {
    let project = TestProject::with(&probe("1"));
    let mut drive = open(&project);
    (2..=20).for_each(|edition| project.write_plugins(&probe(&edition.to_string())));
    await_edition(&mut drive, 20);

    let restored = project.dir().join("../restored.rs");
    fs::write(&restored, project.read(LIB).replace("20", "21")).unwrap();
    let file = fs::File::options().write(true).open(&restored).unwrap();
    file.set_modified(std::time::UNIX_EPOCH).unwrap();
    fs::rename(restored, project.dir().join(LIB)).unwrap();
    let revision = drive.build();
    assert_eq!(drive.get("A", "Probe")["edition"], 21);

    drive.just("save");
    let after_save = drive.build();
    assert_eq!(after_save, revision, "the editor's own files are no input");
}

#[test]
fn rebuilding_on_save_can_be_switched_off() {
    let project = TestProject::with(&probe("1"));
    let mut drive = open(&project);
    drive.ok(json!({"do": "rebuild_on_save", "on": false}));
    assert_eq!(drive.build(), 1);
    project.write_plugins(&probe("2"));
    // The same sources compile elsewhere in the meantime, so the watcher has had its chance.
    project.tenon("build", &[]).ok();
    assert_eq!(drive.get("A", "Probe")["edition"], 1);
    drive.ok(json!({"do": "rebuild_on_save", "on": true}));
    await_edition(&mut drive, 2);
}

#[test]
fn a_cargo_check_of_the_same_save_does_not_disturb_it() {
    let project = TestProject::with(&probe("1"));
    let mut drive = open(&project);
    project.write_plugins(&probe("2"));
    std::thread::scope(|scope| {
        let mut check = Command::new("cargo");
        check
            .current_dir(project.dir())
            .args(["check", "--package=plugins"]);
        // If the tests have a target folder set, it is not this project's to use.
        scope.spawn(move || run(check.env_remove("CARGO_TARGET_DIR")).ok());
        await_edition(&mut drive, 2);
    });
    assert_eq!(drive.build(), 2);
}

#[test]
fn each_stage_of_a_reload_has_a_span() {
    let project = TestProject::with(&probe("1"));
    let mut tenon = project.command();
    tenon.env("TENON_LOG", "tenon=debug");
    let mut drive = Drive::start(tenon.args(["drive", "project"]));
    drive.build();
    assert_mentions(&drive.finish(), &["plan", "compile", "reload", "time.busy"]);
}

#[test]
fn a_save_changes_little_code_in_whichever_module_it_is() {
    let project = TestProject::with("mod m0; mod m1; mod m2; mod m3;");
    let module = |number: usize, field: &str| {
        let lines: String = (0..300)
            .map(|line| format!("println!(\"{line} {{}}\", cx.name());"))
            .collect();
        let source = format!(
            "use tenon_kit::prelude::*;
            #[derive(ComponentPlugin)] struct Part{number} {{ #[attribute] first: u32, {field} }}
            impl ScenePlugin for Part{number} {{ fn on_start(&mut self, cx: &mut Context) {{ {lines} }} }}"
        );
        project.write(&format!("plugins/src/m{number}.rs"), source);
    };
    (0..4).for_each(|number| module(number, ""));
    let mut tenon = project.command();
    tenon
        .arg("drive")
        .arg(project.dir())
        .env("TENON_LOG", "tenon_wasm::patch=debug");
    let mut drive = Drive::start(&mut tenon);
    drive.build();
    // The first of these makes the base that the rest are patches of.
    let edits = [
        (0, "#[attribute] a: u32"),
        (1, "#[attribute] b: u32"),
        (2, "#[attribute] c: u32"),
        (3, "#[attribute] d: u32"),
    ];
    for (number, field) in edits {
        module(number, field);
        drive.build();
    }
    drive.spawn_with("A", "Part3");
    assert_eq!(drive.get("A", "Part3"), json!({"first": 0, "d": 0}));
    let log = drive.finish();
    let sizes = log.split("changed_bytes=").skip(1);
    let sizes: Vec<usize> = sizes
        .map(|rest| rest.split_whitespace().next().unwrap().parse().unwrap())
        .collect();
    // The modules are alike, so each edit adds one's code to the patch unless it moves another's.
    let modules = sizes.iter().map(|size| (size + sizes[0] / 2) / sizes[0]);
    assert_eq!(Vec::from_iter(modules), [1, 2, 3], "{log}");
}
