//! Plugin packages, added and edited while the editor is open.

use std::process::Command;

use super::{choose, menus};
use crate::asset_files::{corners, gltf, until_listed};
use crate::support::{Drive, TestProject, assert_mentions, items, json, run};

const MANIFEST: &str = "plugins/Cargo.toml";

const PULSE: &str = r#"use tenon_kit::prelude::*;
#[derive(Resource)]
struct Clock { fast: bool }

#[derive(ComponentPlugin)]
pub struct Pulse { #[attribute] beats: u32 }
impl ScenePlugin for Pulse {
    fn on_update(&mut self, cx: &mut Context, _: f32) {
        self.beats += if cx.resource::<Clock>().fast { 10 } else { 1 };
        println!("{} beats", self.beats);
    }
}

#[derive(EditorMenuPlugin)]
struct PulseMenu;
#[actions]
impl PulseMenu {
    #[menu(Debug, "Pulse/Fast Pulse")]
    fn fast(&mut self, cx: &mut Context, on: bool) { cx.resource_mut::<Clock>().fast = on; }
}
"#;

/// Writes a package beside the project. It asks for the kit by version, as a published one would.
fn write_package(project: &TestProject) {
    let version = env!("CARGO_PKG_VERSION");
    let manifest = format!(
        "[package]\nname = \"pulse\"\nversion = \"0.1.0\"\nedition = \"2024\"\n\n\
        [dependencies]\ntenon-kit = \"{version}\"\n\n[workspace]\n"
    );
    project.write("../pulse/Cargo.toml", manifest);
    project.write("../pulse/src/lib.rs", PULSE);
}

/// Makes the package a repository, and gives the way to depend on that.
fn commit_package(project: &TestProject) -> String {
    let repository = project.dir().with_file_name("pulse");
    let identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
    for arguments in [
        &["init"][..],
        &["add", "."],
        &["commit", "--no-gpg-sign", "-m", "Pulse"],
    ] {
        let mut git = Command::new("git");
        run(git.current_dir(&repository).args(identity).args(arguments)).ok();
    }
    format!(
        "git = {}",
        json!(format!("file://{}", repository.display()))
    )
}

const BELL: &str = "assets/@pulse/bell.prefab.json";

/// Gives the package a prefab with a model, and a component in it that reads a text.
fn write_assets(project: &TestProject) {
    project.append(
        "../pulse/src/lib.rs",
        r#"
#[derive(ComponentPlugin)]
pub struct Bell { #[attribute] tone: FileRef }
impl ScenePlugin for Bell {
    fn on_start(&mut self, cx: &mut Context) {
        let tone = cx.read_asset(self.tone.path().unwrap()).unwrap();
        println!("{}", String::from_utf8_lossy(&tone));
    }
}

#[derive(ComponentPlugin)]
pub struct Belfry;
impl ScenePlugin for Belfry {
    fn on_start(&mut self, cx: &mut Context) {
        cx.instantiate("assets/@pulse/bell.prefab.json").unwrap();
    }
}
"#,
    );
    let components = json!({
        "Bell": {"tone": {"$asset": "assets/@pulse/tone.txt"}},
        "Mesh": {"model": {"$asset": "assets/@pulse/models/bell.gltf"}},
    });
    let bell = json!({"name": "Bell", "order": 0, "components": components});
    let prefab = json!({"format": 1, "entities": {"1": bell}});
    project.write("../pulse/assets/bell.prefab.json", prefab.to_string());
    project.write("../pulse/assets/models/bell.gltf", gltf("../bell.bin", &[]));
    project.write("../pulse/assets/bell.bin", corners());
    project.write("../pulse/assets/tone.txt", "ding");
}

fn depend_on(project: &TestProject, source: &str) {
    let dependency = format!("[dependencies]\npulse = {{ {source} }}");
    project.replace(MANIFEST, "[dependencies]", &dependency);
}

#[test]
fn a_path_package_is_added_edited_and_removed_while_open() {
    let project = TestProject::new();
    write_package(&project);
    let mut drive = project.drive_built();
    depend_on(&project, "path = \"../../pulse\"");
    drive.wait(2);
    drive.spawn_set("P", "Pulse", &json!({"beats": 100}));
    drive.just("save");

    drive.just("play");
    let beats = |drive: &mut Drive| {
        drive.step(1);
        drive.get("P", "Pulse")["beats"].take()
    };
    assert_eq!(beats(&mut drive), 101);
    choose(&mut drive, "Debug/Pulse/Fast Pulse");
    assert_eq!(beats(&mut drive), 111);
    project.replace("../pulse/src/lib.rs", "{ 10 }", "{ 20 }");
    drive.wait(3);
    assert_eq!(beats(&mut drive), 131);
    drive.just("stop");
    assert_eq!(drive.played(1), ["120 beats"]);
    assert_eq!(project.run_native(1).ok(), "101 beats\n");

    project.replace(MANIFEST, "pulse = ", "# pulse = ");
    drive.wait(4);
    assert_eq!(menus(&mut drive, "value"), json!([]));
    assert_eq!(drive.unused("P", "Pulse"), json!({"beats": 100}));
    project.replace(MANIFEST, "# pulse = ", "pulse = ");
    drive.wait(5);
    assert_eq!(drive.played(1), ["120 beats"]);
}

#[test]
fn a_git_package_is_added_while_open() {
    let project = TestProject::new();
    write_package(&project);
    let source = commit_package(&project);
    let mut drive = project.drive_built();
    depend_on(&project, &source);
    drive.wait(2);
    drive.spawn_with("P", "Pulse");
    drive.just("save");
    choose(&mut drive, "Debug/Pulse/Fast Pulse");
    assert_eq!(drive.played(1), ["10 beats"]);
    assert_eq!(project.run_native(1).ok(), "1 beats\n");
}

#[test]
fn a_path_packages_assets_are_used_and_watched_but_never_written() {
    let project = TestProject::new();
    write_package(&project);
    write_assets(&project);
    #[cfg(unix)]
    std::os::unix::fs::symlink("../Cargo.toml", project.dir().join("../pulse/assets/out")).unwrap();
    let mut drive = project.drive_built();
    depend_on(&project, "path = \"../../pulse\"");
    drive.wait(2);
    let names = [
        "bell.bin",
        "bell.prefab.json",
        "models/bell.gltf",
        "tone.txt",
    ];
    let paths = names.map(|name| json!(format!("assets/@pulse/{name}")));
    assert_eq!(items(&drive.just("files")["files"])[..4], paths);
    drive.ok(json!({"do": "spawn", "name": "Mine", "prefab": BELL}));
    drive.spawn_with("Tower", "Belfry");
    drive.just("save");
    assert_eq!(drive.played(2), ["ding", "ding"]);

    project.write("../pulse/assets/deep/dong.txt", "dong");
    project.replace(
        "../pulse/assets/bell.prefab.json",
        "tone.txt",
        "deep/dong.txt",
    );
    project.write("../pulse/assets/last.txt", "");
    until_listed(&mut drive, "assets/@pulse/last.txt");
    assert_eq!(drive.played(2), ["dong", "dong"]);
    assert_eq!(project.native_lines(2), ["dong", "dong"]);

    let prefab = project.read("../pulse/assets/bell.prefab.json");
    drive.set("Mine", "Bell", "tone", "assets/@pulse/tone.txt");
    for command in [
        json!({"do": "apply", "entity": "Mine", "type": "Bell", "field": "tone"}),
        json!({"do": "move_asset", "from": BELL, "to": "assets/bell.prefab.json"}),
        json!({"do": "delete_asset", "path": "assets/@pulse", "force": true}),
        json!({"do": "new_folder", "path": "assets/@pulse/new"}),
        json!({"do": "import", "files": [project.dir().join("Cargo.toml")], "folder": "assets/@pulse"}),
        json!({"do": "make_prefab", "entity": "Cube", "path": "assets/@pulse/cube.prefab.json"}),
        json!({"do": "save_as", "path": "assets/@pulse/a.scene.json"}),
    ] {
        drive.fails_with(command, &["belongs to the package pulse"]);
    }
    drive.just("save");
    drive.ok(json!({"do": "open_beside", "path": BELL}));
    drive.ok(json!({"do": "rename", "entity": "Bell", "name": "Gong"}));
    drive.fails_with(json!({"do": "save"}), &["read-only"]);
    drive.ok(json!({"do": "save_as", "path": "assets/gong.prefab.json"}));
    drive.just("close");
    drive.ok(json!({"do": "move_asset", "from": "assets/gong.prefab.json", "to": "assets/g.prefab.json"}));
    drive.just("migrate");
    assert_eq!(project.read("../pulse/assets/bell.prefab.json"), prefab);
    assert!(!project.dir().join("assets/@pulse").exists());

    #[cfg(unix)]
    {
        drive.set("Mine", "Bell", "tone", "assets/@pulse/out");
        drive.fails_with(json!({"do": "play"}), &["outside its package's assets"]);
        drive.just("stop");
    }

    project.replace(MANIFEST, "pulse = ", "# pulse = ");
    drive.wait(3);
    assert_eq!(drive.just("files")["files"][0], "assets/g.prefab.json");
    assert_eq!(drive.just("missing_files")["missing"][0]["path"], BELL);
}

#[test]
fn a_git_packages_assets_are_checked_verified_and_exported() {
    let project = TestProject::new();
    write_package(&project);
    write_assets(&project);
    project.write("../pulse/assets/damaged.png", "no picture");
    #[cfg(unix)]
    std::os::unix::fs::symlink("../Cargo.toml", project.dir().join("../pulse/assets/out")).unwrap();
    depend_on(&project, &commit_package(&project));
    let mut drive = project.drive();
    drive.ok(json!({"do": "spawn", "prefab": BELL}));
    drive.save_and_finish();

    // As in a fresh checkout, where no build has listed the packages yet.
    let forget = || std::fs::remove_file(project.dir().join(".tenon/build/packages.json")).unwrap();
    forget();
    let report = project.tenon("check", &[]).ok();
    assert_mentions(&report, &["warning: assets/@pulse/damaged.png", "0 errors"]);
    forget();
    assert_eq!(project.native_lines(1), ["ding"]);
    forget();
    project.tenon("verify", &["--frames", "2"]).ok();

    project
        .tenon("export", &["--out", "out", "--headless"])
        .ok();
    let out = project.dir().with_file_name("out");
    assert!(out.join("assets/@pulse/models/bell.gltf").is_file());
    assert!(!out.join("assets/@pulse/out").exists());
    let played = run(Command::new(out.join("project")).args(["--headless", "--frames", "1"]));
    assert_eq!(played.ok(), "ding\n");
}
