//! Going on after a fault: from the checkpoint, without the instance, or from the recovery file.

use std::process::Command;

use crate::support::{Drive, LIB, MAIN, TestProject, assert_mentions, json, run};

const BOMB: &str = r#"#[derive(ComponentPlugin)]
struct Bomb {
    #[attribute] fuse: u32,
    #[attribute] ticks: u32,
    #[attribute] dud_at: u32,
    #[attribute] live_at: u32,
    #[attribute] dud: bool,
    rolls: u64,
    reloads: u32,
}
fn explode() { panic!("boom") }
impl ScenePlugin for Bomb {
    fn on_attach(&mut self, _: &mut Context) { /* attach */ }
    fn on_start(&mut self, _: &mut Context) { if self.dud { explode() } }
    fn on_reload(&mut self, _: &mut Context) { self.reloads += 1 }
    fn on_update(&mut self, cx: &mut Context, _: f32) {
        self.ticks += 1;
        self.rolls ^= cx.random_bits();
        if self.ticks == self.fuse { explode() }
        if self.ticks == self.live_at { cx.spawn_with("Child", Bomb { fuse: 2, ..Bomb::default() }); }
        if self.ticks == self.dud_at { cx.spawn_with("Dud", Bomb { dud: true, ..Bomb::default() }); }
    }
}"#;

fn two_bombs(project: &TestProject) -> Drive {
    let mut drive = project.drive_built();
    drive.spawn_with("A", "Bomb");
    drive.spawn_with("B", "Bomb");
    drive
}

fn ticks<const N: usize>(drive: &mut Drive, names: [&str; N]) -> [u64; N] {
    names.map(|name| drive.get(name, "Bomb")["ticks"].as_u64().unwrap())
}

#[test]
fn saving_a_fix_resumes_from_at_most_a_second_back() {
    let project = TestProject::with(BOMB);
    let mut drive = two_bombs(&project);
    drive.play(300);
    let undisturbed = drive.runtime_fields("B", "Bomb")["rolls"].take();
    drive.just("stop");

    drive.set("B", "Bomb", "fuse", 215);
    drive.just("play");
    let error = drive.step_into_fault(300);
    let (headline, backtrace) = error.split_once('\n').unwrap();
    let cause = "Bomb.on_update on \"B\": panicked: boom (at plugins/src/lib.rs:11)";
    assert_eq!(headline, cause);
    assert_mentions(backtrace, &["explode at ", "on_update at ", "lib.rs:19"]);
    assert_eq!(backtrace.lines().count(), 3, "{backtrace}");
    let (state, frame) = drive.play_state();
    assert_eq!(state, "faulted");
    assert!((155..215).contains(&frame), "{frame}");
    assert_eq!(ticks(&mut drive, ["A", "B"]), [frame; 2]);

    // Neither a save that does not compile nor one that is no fix loses the place.
    project.replace(LIB, "/* attach */", "oops");
    drive.build_fails();
    assert_eq!(drive.play_state(), ("faulted".into(), frame));
    drive.build_edited(&project, "oops", "");
    drive.step_into_fault(300);
    let (_, frame) = drive.play_state();
    assert!((155..215).contains(&frame), "{frame}");

    project.replace(LIB, "panic!(\"boom\")", "");
    drive.wait(3);
    assert_eq!(drive.play_state(), ("playing".into(), frame));
    drive.step(300 - frame as u32);
    assert_eq!(ticks(&mut drive, ["A", "B"]), [300; 2]);
    let state = json!({"rolls": undisturbed, "reloads": 2});
    assert_eq!(drive.runtime_fields("B", "Bomb"), state);
}

#[test]
fn the_game_goes_on_without_the_instance_that_failed() {
    let project = TestProject::with(BOMB);
    let mut drive = two_bombs(&project);
    drive.spawn_with("C", "Bomb");
    let refusal = drive.fails(json!({"do": "switch_off_faulty"}));
    assert_mentions(&refusal, &["not playing"]);

    // Two fail before the game has begun.
    drive.set("A", "Bomb", "dud", true);
    drive.set("B", "Bomb", "dud", true);
    drive.fails_with(json!({"do": "play"}), &["on_start on \"A\""]);
    let second = drive.fails(json!({"do": "switch_off_faulty"}));
    assert_mentions(&second, &["on_start on \"B\""]);
    drive.just("switch_off_faulty");
    drive.step(5);
    assert_eq!(ticks(&mut drive, ["A", "B", "C"]), [0, 0, 5]);
    drive.just("stop");

    // One that does not exist yet at the checkpoint.
    drive.just("undo");
    drive.set("B", "Bomb", "live_at", 3);
    drive.fails(json!({"do": "play"}));
    drive.just("switch_off_faulty");
    assert_mentions(&drive.step_into_fault(10), &["on \"Child\""]);
    drive.set("C", "Bomb", "fuse", 15);
    drive.just("switch_off_faulty");
    drive.step(10);
    assert_eq!(ticks(&mut drive, ["A", "B", "C", "Child"]), [0, 10, 10, 0]);
    // Fresh guests have lost what cannot be carried, so they are told.
    assert_eq!(drive.runtime_fields("B", "Bomb")["reloads"], 1);

    // The edit that was made while the game waited has stayed.
    drive.set("B", "Bomb", "dud_at", 30);
    assert_mentions(&drive.step_into_fault(10), &["on \"C\""]);
    drive.logs();
    drive.just("switch_off_faulty");
    let notice = ["The Bomb on \"C\" is switched off until the next revision."];
    assert_eq!(drive.logs(), notice);
    drive.step(10);
    assert_eq!(ticks(&mut drive, ["A", "B", "C", "Child"]), [0, 20, 10, 0]);

    // New code gets back those that had started.
    drive.build_edited(&project, "self.ticks == self.fuse", "false");
    drive.step(5);
    assert_eq!(ticks(&mut drive, ["A", "B", "C", "Child"]), [0, 25, 15, 5]);

    // One that fails as it is made is the only one that stays off.
    assert_mentions(&drive.step_into_fault(10), &["on_start on \"Dud\""]);
    drive.just("switch_off_faulty");
    drive.step(10);
    assert_eq!(drive.play_state(), ("paused".into(), 30));
    let notice = "The Bomb on \"Dud\" is switched off until Stop";
    assert_eq!(drive.count_logged(notice), 1);
    assert_eq!(ticks(&mut drive, ["B", "C", "Dud"])[..], [30, 20, 0]);
}

#[test]
fn a_scene_whose_plugin_faults_on_attach_opens_with_only_that_type_off() {
    let project = TestProject::new();
    let source = format!("{}\n{BOMB}", project.read(LIB));
    project.write(LIB, &source);
    let mut drive = two_bombs(&project);
    drive.ok(json!({"do": "add", "entity": "A", "type": "Spinner"}));
    drive.set("A", "Bomb", "fuse", 40);
    drive.save_and_finish();
    let saved = project.read(MAIN);

    project.replace(LIB, "/* attach */", "explode()");
    let mut drive = project.drive_built();
    assert_eq!(drive.types_off(), ["Bomb"]);
    assert_eq!(drive.count_logged("Bomb.on_attach on \"A\""), 1);
    assert_eq!(drive.get("A", "Bomb")["fuse"], 40);
    drive.just("save");
    assert_eq!(project.read(MAIN), saved);
    drive.act("A", "Spinner.reverse");
    assert_eq!(drive.get("A", "Spinner")["speed"], -90.0);
    drive.set("B", "Bomb", "fuse", 50);

    // The game would run it, so play does; and a fix then starts the game.
    drive.fails(json!({"do": "play"}));
    project.write(LIB, &source);
    drive.build();
    drive.step(2);
    assert_eq!(ticks(&mut drive, ["A", "B"]), [2, 2]);
    drive.just("stop");
    assert!(drive.types_off().is_empty());
    assert_eq!(drive.get("B", "Bomb")["fuse"], 50);
}

#[test]
fn a_change_of_scene_that_is_still_to_come_survives_a_reload() {
    let project = TestProject::with(
        r#"#[derive(ComponentPlugin)] struct Door;
        impl ScenePlugin for Door {
            fn on_start(&mut self, cx: &mut Context) { cx.load_scene("scenes/next.scene.json").unwrap(); }
        }"#,
    );
    let scene = project.read(MAIN);
    let next = scene.replace("\"Sun\"", "\"Moon\"");
    project.write("scenes/next.scene.json", next);
    let mut drive = project.drive_with("A", "Door");
    drive.just("play");
    drive.build_edited(&project, "struct Door", "struct  Door");
    drive.step(1);
    assert_eq!(drive.names(), ["Camera", "Moon", "Ground", "Cube"]);
}

#[cfg(unix)]
#[test]
fn after_a_kill_the_next_start_offers_the_unsaved_edits() {
    let project = TestProject::new();
    let can_recover = |drive: &mut Drive| drive.status()["scene"]["can_recover"] == true;
    let saved = project.read(MAIN);
    let mut drive = project.drive_with("A", "Spinner");
    drive.set("A", "Spinner", "speed", 12.5);
    drive.ok(json!({"do": "delete", "entity": "Ground"}));
    let mut second = project.drive();
    second.just("entities");
    assert!(!can_recover(&mut second), "their editor is still running");
    second.finish();
    run(Command::new("kill").args(["-KILL", &drive.id().to_string()])).ok();
    drop(drive);

    // An editor that closes without an answer leaves the offer open.
    project.drive().finish();
    let mut drive = project.drive();
    assert_eq!(drive.names(), ["Camera", "Sun", "Ground", "Cube"]);
    assert!(can_recover(&mut drive));
    drive.ok(json!({"do": "recover", "accept": true}));
    assert_eq!(drive.names(), ["Camera", "Sun", "Cube", "A"]);
    assert_eq!(drive.get("A", "Spinner")["speed"], 12.5);
    assert_eq!(drive.status()["scene"]["unsaved"], true);
    assert_eq!(project.read(MAIN), saved);
    drive.finish();

    let mut drive = project.drive();
    drive.just("entities");
    assert!(!can_recover(&mut drive));
}
