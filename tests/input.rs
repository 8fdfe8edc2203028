//! Input, time, enabling, saves and recordings, in the editor and in the game.

use crate::support::{Drive, Json, TestProject, assert_mentions, json};

const SOURCE: &str = r#"
#[derive(Attribute, Clone, Default, PartialEq)]
struct Progress { runs: u32, best: f32 }

#[derive(ComponentPlugin)]
struct Pilot {
    #[attribute] jumps: u32,
    #[attribute] fixed_jumps: u32,
    #[attribute] runs: u32,
    #[attribute] rings: u32,
    #[attribute] aim: Vec3,
    #[state(default = Timer::every(0.25))] bell: Timer,
    seen: StableMap<String, u32>,
}

impl ScenePlugin for Pilot {
    fn on_start(&mut self, cx: &mut Context) {
        let before: Progress = cx.load("../progress").unwrap().unwrap_or_default();
        self.runs = before.runs + 1;
        cx.save("../progress", &Progress { runs: self.runs, best: before.best + 0.1 }).unwrap();
        let ticker = cx.spawn_with("Ticker", Ticker::default());
        cx.set_parent(ticker, cx.find("Ground"));
    }

    fn on_fixed_update(&mut self, cx: &mut Context, _dt: f32) {
        self.fixed_jumps += cx.input().presses("jump");
    }

    fn on_update(&mut self, cx: &mut Context, dt: f32) {
        let input = cx.input();
        self.jumps += input.presses("jump");
        self.rings += self.bell.ticks(dt);
        cx.transform_mut().translation.x += input.axis(Key::A, "right") * dt;
        if let Some(spot) = cx.pointer_ray().and_then(|ray| ray.meet_plane(Vec3::ZERO, Vec3::Y)) {
            self.aim = spot;
            assert!(cx.screen_point(spot).unwrap().abs_diff_eq(input.pointer.unwrap(), 1e-4));
        }
        for control in input.controls.iter().filter(|control| control.presses > 0) {
            *self.seen.entry(control.name.clone()).or_default() += 1;
        }
        let (ground, ticker) = (cx.find("Ground").unwrap(), cx.find("Ticker").unwrap());
        if input.pressed(Key::E) {
            cx.set_enabled(ground, !cx.is_enabled(ticker));
        }
        if input.pressed(Key::C) {
            cx.set_component_enabled::<Ticker>(ticker, !cx.is_component_enabled::<Ticker>(ticker));
        }
        if input.pressed(Key::S) {
            cx.set_time_scale(0.25);
        }
        if input.pressed(Key::Q) {
            cx.quit();
        }
        if input.pressed(Key::X) {
            input.held("jmup");
        }
    }

    fn on_stop(&mut self, cx: &mut Context) {
        println!("{} {} {} {:?} {:?}", self.runs, self.jumps, cx.frame(), cx.position(), self.seen);
    }
}

#[derive(ComponentPlugin)]
struct Ticker { #[attribute] ticks: u32 }

impl ScenePlugin for Ticker {
    fn on_update(&mut self, _cx: &mut Context, _dt: f32) {
        self.ticks += 1; // marker
    }
}
"#;

const ACTIONS: &str = "
[workspace.metadata.tenon.game.actions]
jump = ['Space', 'PadSouth']
right = ['D', 'LeftStickRight']
";

fn project() -> (TestProject, Drive) {
    let project = TestProject::with(SOURCE);
    project.append("Cargo.toml", ACTIONS);
    let mut drive = project.drive_with("Pilot", "Pilot");
    drive.just("save");
    (project, drive)
}

fn send(drive: &mut Drive, events: Json, frames: u32) {
    drive.input(events);
    drive.step(frames);
}

fn tap(drive: &mut Drive, key: &str, frames: u32) {
    send(drive, json!([{"down": key}, {"up": key}]), frames);
}

#[test]
fn input_time_and_enabling_carry_over_a_reload() {
    let (project, mut drive) = project();
    drive.fails_with(json!({"do": "input", "events": []}), &["not playing"]);
    drive.just("play");
    let ticks = |drive: &mut Drive| drive.get("Ticker", "Ticker")["ticks"].as_u64().unwrap();
    tap(&mut drive, "E", 10);
    assert_eq!(ticks(&mut drive), 0, "its parent is disabled");
    tap(&mut drive, "E", 10);
    assert_eq!(ticks(&mut drive), 10);

    // Three of four frames now have no fixed step.
    tap(&mut drive, "C", 1);
    tap(&mut drive, "S", 1);
    (0..9).for_each(|_| tap(&mut drive, "Space", 1));
    let events = json!([{"tilt": ["LeftStickRight", 0.5]}, {"down": "PadSouth"}]);
    send(&mut drive, events, 1);
    drive.build_edited(&project, "+= 1; // marker", "+= 100;");
    drive.step(239);
    let pilot = drive.get("Pilot", "Pilot");
    let counts = [&pilot["jumps"], &pilot["fixed_jumps"], &pilot["rings"]];
    assert_eq!(counts, [10, 10, 5]);
    let moved = drive.translation("Pilot")[0].as_f64().unwrap();
    assert!((moved - 0.5).abs() < 1e-4, "{moved}");
    assert_eq!(ticks(&mut drive), 10, "it stays disabled");
    tap(&mut drive, "C", 1);
    assert_eq!(ticks(&mut drive), 110);

    drive.ok(json!({"do": "input", "events": [{"down": "X"}]}));
    drive.fails_with(json!({"do": "step"}), &["Pilot", "no action `jmup`"]);
    let misspelt = json!({"do": "input", "events": [{"down": "space"}]});
    drive.fails_with(misspelt, &["try `Space`"]);
}

#[test]
fn the_game_replays_the_editors_recording_with_its_saves() {
    let (project, mut drive) = project();
    for _ in 0..2 {
        drive.just("play");
        drive.just("stop");
    }
    drive.logs();
    drive.just("play");
    let events = json!([{"screen": [800, 600]}, {"pointer": [0.3, 0.8]}, {"down": "D"}]);
    send(&mut drive, events, 7);
    assert_ne!(drive.get("Pilot", "Pilot")["aim"][0], 0.0);
    for key in ["Space", "E", "S", "PadSouth", "C"] {
        tap(&mut drive, key, 5);
    }
    tap(&mut drive, "Q", 100);
    assert_eq!(drive.status()["play"]["state"], "editing");
    let ending = drive.logs().pop().unwrap();
    assert!(ending.starts_with("3 2 33 "), "{ending}");

    let file = project.dir().join("run.jsonl");
    drive.ok(json!({"do": "save_recording", "path": file}));
    let scene = project.dir().join("scenes/main.scene.json");
    let overwrite = json!({"do": "save_recording", "path": scene});
    drive.fails_with(overwrite, &["something else"]);
    let progress = ".tenon/saves/save-%2e%2e%2fprogress.json";
    let saved = project.read(progress);
    drive.ok(json!({"do": "replay", "path": file}));
    drive.step(100);
    assert_eq!(drive.logs().pop().unwrap(), ending);
    assert_eq!(project.read(progress), saved);
    drive.finish();

    let file = file.to_str().unwrap();
    let verdict = project.tenon("verify", &["--replay", file]).ok();
    assert_mentions(&verdict, &["All 33 frames"]);
    let again = project.dir().join("again.jsonl");
    let tapes = ["--replay", file, "--record", again.to_str().unwrap()];
    let flags = [&["--headless", "--frames", "100"][..], &tapes].concat();
    assert_eq!(project.tenon("run", &flags).ok().trim(), ending);
    assert_eq!(project.read("again.jsonl"), project.read("run.jsonl"));
}
