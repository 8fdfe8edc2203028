//! Plugin packages, added and edited while the editor is open.

use std::process::Command;

use super::{choose, menus};
use crate::support::{Drive, TestProject, json, run};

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
    let mut drive = project.drive_built();
    let url = json!(format!("file://{}", repository.display()));
    depend_on(&project, &format!("git = {url}"));
    drive.wait(2);
    drive.spawn_with("P", "Pulse");
    drive.just("save");
    choose(&mut drive, "Debug/Pulse/Fast Pulse");
    assert_eq!(drive.played(1), ["10 beats"]);
    assert_eq!(project.run_native(1).ok(), "1 beats\n");
}
