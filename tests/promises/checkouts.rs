//! A change of branch is no rename, whatever the timing of git and of the build.

use std::process::Command;
use std::time::{Duration, Instant};

use crate::support::*;

const RENAMED: &str = "#[attribute(was = \"damage\")] hurt: u32";

fn gun(fields: &str) -> String {
    format!("#[derive(ComponentPlugin)] #[plugin(expose_all)] struct Gun {{ {fields} }}")
}

fn git(project: &TestProject, words: &[&str]) {
    let user = ["-c", "user.name=t", "-c", "user.email=t@example.com"];
    let mut git = Command::new("git");
    run(git.args(user).args(words).current_dir(project.dir())).ok();
}

fn commit(project: &TestProject, branch: &str) {
    git(project, &["checkout", "-b", branch]);
    git(project, &["add", "plugins", "scenes"]);
    git(project, &["commit", "-m", branch]);
}

/// The branch `both` has two fields. In `renamed`, which is checked out, one has taken the other's value.
fn two_branches() -> TestProject {
    let project = TestProject::with(&gun("hurt: u32, damage: u32"));
    git(&project, &["init"]);
    let mut drive = project.drive();
    drive.spawn_set("G", "Gun", &json!({"damage": 77}));
    drive.save_and_finish();
    project.write("scenes/notes.txt", "both");
    commit(&project, "both");
    project.write_plugins(&gun(RENAMED));
    project.write("scenes/notes.txt", "renamed");
    commit(&project, "renamed");
    project
}

#[track_caller]
fn assert_gun(drive: &mut Drive, expected: &Json, branch: &str) {
    drive.build();
    assert_eq!(drive.get("G", "Gun"), *expected, "on {branch}");
    assert_eq!(drive.status()["scene"]["unsaved"], false, "on {branch}");
}

#[test]
fn a_checkout_brings_its_own_names() {
    let project = two_branches();
    project.write_plugins(&gun("hurt: u32"));
    project.replace(MAIN, "\"damage\": 77", "\"damage\": 88");
    commit(&project, "unused");
    project.write_plugins(&gun("hurt: u32, damage: u32"));
    commit(&project, "both-and-another-scene");

    git(&project, &["checkout", "renamed"]);
    let mut drive = project.drive();
    for (branch, expected) in [
        ("both-and-another-scene", json!({"hurt": 0, "damage": 88})),
        ("unused", json!({"hurt": 0})),
        ("both", json!({"hurt": 0, "damage": 77})),
    ] {
        for (branch, expected) in [("renamed", json!({"hurt": 77})), (branch, expected)] {
            git(&project, &["checkout", branch]);
            assert_gun(&mut drive, &expected, branch);
        }
    }
}

#[test]
fn code_that_is_still_loading_does_not_hide_a_checkout() {
    let project = two_branches();
    let mut drive = project.drive_built();
    let slow = r#"
        #[derive(Resource)] struct Slow { #[state(default = dawdle())] _it: () }
        fn dawdle() {
            println!("loading");
            let start = std::time::Instant::now();
            while start.elapsed().as_secs() < 1 {}
        }"#;
    project.append(LIB, slow);
    let deadline = Instant::now() + PATIENCE;
    while drive.count_logged("loading") == 0 {
        assert!(Instant::now() < deadline, "the save was not built");
        std::thread::sleep(Duration::from_millis(10));
    }
    git(&project, &["checkout", "--force", "both"]);
    assert_gun(&mut drive, &json!({"hurt": 0, "damage": 77}), "both");
}

#[test]
fn a_checkout_may_take_longer_than_its_build() {
    let project = two_branches();
    let mut drive = project.drive_built();
    // Git writes the sources first, and then waits in this filter, as for a download.
    project.write(".git/info/attributes", "notes.txt filter=slow\n");
    let filter = "filter.slow.smudge=until [ -e .git/go-on ]; do sleep 0.05; done; cat";
    std::thread::scope(|scope| {
        scope.spawn(|| git(&project, &["-c", filter, "checkout", "both"]));
        while drive.ask(json!({"do": "wait", "revision": 2}))["ok"] == false {
            // The sources are missing for a moment, so a first build may fail.
            assert!(project.dir().join(".git/index.lock").exists());
        }
        project.write(".git/go-on", "");
    });
    assert_gun(&mut drive, &json!({"hurt": 0, "damage": 77}), "both");
}
