//! Saving, and files that change behind the editor's back.

use std::process::Command;
use std::time::{Duration, Instant};

use super::look_at_files;
use crate::support::{Drive, MAIN, PATIENCE, TestProject, assert_mentions, json, run};

fn scene(entities: &str) -> String {
    format!("{{\"format\": 1, \"entities\": {{\n{entities}}}}}")
}

#[test]
fn a_scene_that_changes_on_disk_is_never_overwritten_silently() {
    let project = TestProject::new();
    let mut drive = project.drive_built();
    let rename = |drive: &mut Drive, from: &str, to: &str| {
        drive.ok(json!({"do": "rename", "entity": from, "name": to}))
    };
    project.replace(MAIN, "\"Sun\"", "\"Moon\"");
    let started = Instant::now();
    while drive.names() != ["Camera", "Moon", "Ground", "Cube"] {
        assert!(started.elapsed() < PATIENCE, "the watcher saw nothing");
        std::thread::sleep(Duration::from_millis(10));
    }

    rename(&mut drive, "Cube", "Mine");
    project.replace(MAIN, "\"Moon\"", "\"Star\"");
    let theirs = project.read(MAIN);
    drive.fails_with(json!({"do": "save"}), &["changed on disk"]);
    look_at_files(&mut drive);
    assert_eq!(drive.status()["scene"]["changed_on_disk"], true);
    assert_eq!(drive.names(), ["Camera", "Moon", "Ground", "Mine"]);
    drive.fails_with(json!({"do": "open", "path": MAIN}), &["unsaved"]);
    assert_eq!(project.read(MAIN), theirs);
    drive.ok(json!({"do": "open", "path": MAIN, "discard": true}));
    assert_eq!(drive.names(), ["Camera", "Star", "Ground", "Cube"]);

    // A merge goes wrong while there is nothing to save.
    project.replace(MAIN, "      \"name\": \"Star\"", "<<<<<<< HEAD\n");
    look_at_files(&mut drive);
    drive.assert_logged(&["main.scene.json:", "merge conflict"]);
    drive.fails_with(json!({"do": "save"}), &["changed on disk"]);
    drive.ok(json!({"do": "save", "overwrite": true}));
    assert_eq!(project.read(MAIN), theirs);
}

#[test]
fn a_file_that_cannot_be_read_gives_its_line_and_is_left_alone() {
    let project = TestProject::new();
    let newer = r#"{"format": 2, "entities": [], "layers": {}}"#;
    project.write(MAIN, newer);
    let mut drive = project.drive();
    for command in [
        json!({"do": "save", "overwrite": true}),
        json!({"do": "spawn"}),
        json!({"do": "play"}),
        json!({"do": "migrate"}),
    ] {
        drive.fails_with(command, &["main.scene.json:1", "newer Tenon"]);
    }
    assert_eq!(project.read(MAIN), newer);

    let deep = format!(
        r#""1": {{"components": {{"T": {{"a": {}}}}}}}"#,
        "[".repeat(100_000)
    );
    for (entities, cause) in [
        ("\"1\": {},\n\"2\": {,}", ":3: broken JSON"),
        (
            "\"1\": {},\n=======\n\"2\": {}",
            ":3: a merge conflict marker",
        ),
        ("\"1\": {},\n\"01\": {}", ":3: duplicate id"),
        (
            "\"1\": {\"name\": \"a\",\n\"name\": \"b\"}",
            ":3: duplicate",
        ),
        (
            "\"1\": {\"parent\": \"2\"},\n\"2\": {\"parent\": \"1\"}",
            ":2: parent cycle",
        ),
        (&deep, ":2: "),
    ] {
        project.write("scenes/bad.scene.json", scene(entities));
        let error = drive.fails(json!({"do": "open", "path": "scenes/bad.scene.json"}));
        assert_mentions(&error, &[&format!("bad.scene.json{cause}")]);
    }

    let typed = "\u{feff}{\"entities\": {\r\n\"a\": {\"components\": {\"Spinner\": {\"speed\": 1}},\r\n\
        \"name\": \"A\"}},\r\n\"format\": 1.0}";
    project.write(MAIN, typed);
    look_at_files(&mut drive);
    assert_eq!(drive.get("A", "Spinner"), json!({"speed": 1.0}));
    drive.just("save");
    assert_eq!(project.read(MAIN), typed);
}

#[test]
fn branches_merge_with_plain_git_even_if_one_deletes_the_others_parent() {
    let (project, mut drive) = TestProject::new().driven();
    drive.ok(json!({"do": "add", "entity": "Cube", "type": "Spinner"}));
    drive.set("Cube", "Spinner", "speed", 1);
    drive.just("save");
    let base = project.read(MAIN);
    drive.set("Cube", "Spinner", "speed", 0.1);
    drive.just("save");
    let tuned = base.replace("\"speed\": 1.0", "\"speed\": 0.1");
    assert_eq!(project.read(MAIN), tuned);
    drive.ok(json!({"do": "delete", "entity": "Sun"}));
    drive.ok(json!({"do": "save_as", "path": "scenes/ours.scene.json"}));

    project.write(MAIN, &base);
    project.write("scenes/base.scene.json", &base);
    drive.ok(json!({"do": "open", "path": MAIN}));
    let sun = drive.at("Sun");
    drive.set("Cube", "Transform", "translation.x", 4);
    drive.ok(json!({"do": "reparent", "entity": "Camera", "parent": "Sun"}));
    drive.just("save");
    let mut git = Command::new("git");
    git.args([
        "merge-file",
        "main.scene.json",
        "base.scene.json",
        "ours.scene.json",
    ]);
    run(git.current_dir(project.dir().join("scenes"))).ok();

    look_at_files(&mut drive);
    assert_eq!(drive.names(), ["Camera", "Ground", "Cube"]);
    assert_eq!(drive.get("Cube", "Spinner")["speed"], 0.1);
    assert_eq!(drive.translation("Cube")[0], 4.0);
    drive.assert_logged(&[&format!("The parent {sun} of \"Camera\"")]);
    drive.ok(json!({"do": "rename", "entity": "Camera", "name": "Eye"}));
    drive.just("save");
    assert_mentions(&project.read(MAIN), &[&format!("\"parent\": \"{sun}\"")]);
    drive.ok(json!({"do": "reparent", "entity": "Eye"}));
    drive.just("save");
    assert!(!project.read(MAIN).contains(&sun));
}

/// Past a limit on the size of files, the system ends a process in the middle of its write. With
/// that signal ignored, the write fails as on a full disk.
#[cfg(unix)]
#[test]
fn a_full_disk_or_a_kill_mid_save_leaves_the_old_file_whole() {
    use std::os::unix::process::ExitStatusExt;

    let project = TestProject::new();
    // No compiler must run under the limit, as the build folder is shared.
    project.write("plugins/Cargo.toml", "not a manifest");
    let before = project.read(MAIN);
    let large = json!({"do": "rename", "entity": "Sun", "name": "n".repeat(1000)});
    let mut growth = vec![large];
    let sun = "35d08b6c2e94f7a1";
    growth.extend((0..300).map(|_| json!({"do": "duplicate", "entity": sun})));
    let growth = json!({"do": "batch", "commands": growth});

    let mut drive = Drive::start(&mut project.limited_drive("trap '' XFSZ;"));
    drive.ok(growth);
    drive.fails_with(json!({"do": "save"}), &["main.scene.json", "too large"]);
    assert_eq!(drive.status()["scene"]["unsaved"], true);
    assert_eq!(project.read(MAIN), before);
    assert_eq!(project.dir().join("scenes").read_dir().unwrap().count(), 1);
    drive.finish();

    // With such edits, the recovery journal would pass the limit before the save did.
    let before = before.replace("\"Ground\"", &format!("\"{}\"", "n".repeat(300_000)));
    project.write(MAIN, &before);
    let save = json!({"do": "save", "overwrite": true});
    assert!(project.send_under_limit(&save).signal().is_some());
    assert_eq!(project.read(MAIN), before);
    let count = |folder: &str| project.dir().join(folder).read_dir().unwrap().count();
    assert_eq!(["scenes", ".tenon/staging"].map(count), [1, 1]);
    let mut drive = project.drive();
    assert_eq!(drive.names().len(), 4);
    assert_eq!(count(".tenon/staging"), 0);
    assert_eq!(drive.just("files")["files"], json!([MAIN]));
}

#[test]
fn a_game_loads_another_scene() {
    let project = TestProject::with(
        r#"#[derive(ComponentPlugin)]
        struct Exit { #[attribute] to: SceneRef }
        #[derive(Resource)]
        struct Visits { count: u32 }
        impl ScenePlugin for Exit {
            fn on_start(&mut self, cx: &mut Context) {
                cx.resource_mut::<Visits>().count += 1;
                let visit = cx.resource::<Visits>().count;
                println!("{} is visit {visit}, with {} roots", cx.name(), cx.roots().len());
                println!("leaves: {}", cx.load_scene(&self.to).is_ok());
            }
            fn on_stop(&mut self, cx: &mut Context) { println!("{} stops", cx.name()); }
        }"#,
    );
    let (mut drive, cave) = (project.drive(), "scenes/cave.scene.json");
    drive.spawn_set("Gate", "Exit", &json!({"to": cave}));
    drive.just("save");
    drive.just("new_scene");
    drive.spawn_set("Cave", "Exit", &json!({"to": "scenes/none.scene.json"}));
    drive.ok(json!({"do": "save_as", "path": cave}));
    drive.ok(json!({"do": "move_asset", "from": cave, "to": "scenes/deep/cave.scene.json"}));
    drive.finish();
    assert_eq!(
        project.both_ways(3),
        [
            "Gate is visit 1, with 5 roots",
            "leaves: true",
            "Gate stops",
            "Cave is visit 2, with 1 roots",
            "leaves: false",
            "Cave stops",
        ]
    );
}
