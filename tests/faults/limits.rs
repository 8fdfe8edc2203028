//! Budgets, cancelling, and bounds on what a plugin can pile up.

use std::time::Duration;

use tenon_core::{Command, Core, Error, PlayState, Reply, Spawnable, Target};
use tenon_schema::{Entity, FaultCause, Value};

use super::{configure, eventually, holding, window_core};
use crate::support::{Json, TestProject, assert_mentions, items, json};

const GREEDY: &str = r#"
fn spin() { loop { std::hint::black_box(0); } }

#[derive(ComponentPlugin)]
struct Greedy { #[attribute] runs: u32, #[attribute] hangs: bool }

impl ScenePlugin for Greedy {
    fn on_update(&mut self, _: &mut Context, _: f32) { if self.hangs { spin() } }
}

#[actions]
impl Greedy {
    fn quick(&mut self, _: &mut Context) { self.runs += 1 }
    fn slow(&mut self, _: &mut Context) {
        let started = std::time::Instant::now();
        while started.elapsed().as_secs_f32() < 2.5 {}
        self.runs += 1;
    }
    fn endless(&mut self, cx: &mut Context) { self.runs += 100; cx.spawn("Half"); println!("spinning"); spin() }
    fn chatter(&mut self, _: &mut Context) {
        println!("{}", "long ".repeat(1 << 18));
        (0..60_000).for_each(|line| println!("line {line}"));
    }
    fn sketch(&mut self, cx: &mut Context) { cx.debug_line(Vec3::ZERO, Vec3::X, Color::WHITE) }
    fn scribble(&mut self, cx: &mut Context) {
        (0..30_000).for_each(|_| cx.debug_line(Vec3::ZERO, Vec3::X, Color::WHITE));
    }
    fn breed(&mut self, cx: &mut Context) { loop { cx.instantiate("assets/crowd.prefab.json").unwrap(); } }
    fn christen(&mut self, cx: &mut Context) { cx.spawn(&"x".repeat(1 << 20)); }
}

#[derive(EditorMenuPlugin)]
struct Watcher;

impl MenuPlugin for Watcher {
    fn on_editor_update(&mut self, cx: &mut Context, _: f32) { if cx.find("Trap").is_some() { panic!("trapped") } }
}
"#;

fn action(name: &str) -> Json {
    json!({"do": "action", "entity": "A", "name": format!("Greedy.{name}")})
}

#[test]
fn a_frame_has_two_seconds_by_default_and_an_action_has_longer() {
    let project = TestProject::with(GREEDY);
    let mut drive = project.drive_with("A", "Greedy");
    drive.spawn_with("B", "Greedy");
    drive.ok(action("slow"));
    assert_eq!(drive.get("A", "Greedy")["runs"], 1);
    drive.set("B", "Greedy", "hangs", true);
    drive.just("play");
    let error = drive.step_into_fault(1);
    let overrun = ["Greedy.on_update on \"B\": ran for more than 2 s"];
    assert_mentions(&error, &overrun);

    for (setting, complaint) in [
        ("frame-budget-seconds = -1", "from 0.001 to 86400 seconds"),
        ("frame-budget = 1", "frame-budget-seconds"),
    ] {
        configure(&project, setting);
        let error = drive.build_fails();
        assert_mentions(&error, &["Cargo.toml", complaint]);
    }
}

#[test]
fn a_tight_loop_that_is_inlined_into_the_runtime_still_has_its_line() {
    let loops = [
        "loop {}",
        "loop { std::hint::black_box(0); }",
        "while self.count < 9 { self.count *= 1 }",
        "loop { self.count = self.count.wrapping_add(1) }",
    ];
    let types = loops.iter().enumerate().map(|(index, body)| {
        format!(
            "#[derive(ComponentPlugin)] struct T{index} {{ count: u32 }}
            impl ScenePlugin for T{index} {{ fn on_update(&mut self, _: &mut Context, _: f32) {{ {body} }} }}
            #[actions] impl T{index} {{ fn act(&mut self, _: &mut Context) {{ {body} }} }}\n"
        )
    });
    let project = TestProject::with(&String::from_iter(types));
    let budgets = "frame-budget-seconds = 0.1\naction-budget-seconds = 0.5";
    configure(&project, budgets);
    let mut drive = project.drive();
    for (index, body) in loops.iter().enumerate() {
        drive.just("play");
        drive.spawn_with("A", &format!("T{index}"));
        let act = json!({"do": "action", "entity": "A", "name": format!("T{index}.act")});
        for (error, line) in [(drive.step_into_fault(1), 2), (drive.fails(act), 3)] {
            let place = format!("plugins/src/lib.rs:{})", index * 3 + line);
            assert!(error.contains(&place), "{body}: {error}");
        }
        drive.just("stop");
    }
}

#[test]
fn messages_markers_and_spawns_are_bounded() {
    let project = TestProject::with(GREEDY);
    configure(&project, "action-budget-seconds = 600");
    let member = |index: u32| {
        let parent = (index > 1).then(|| format!("{:016x}", 1));
        (
            format!("{index:016x}"),
            json!({"name": "Member", "parent": parent, "order": index}),
        )
    };
    let mut members: serde_json::Map<_, _> = (1..=1000).map(member).collect();
    for member in members.values_mut() {
        let keys = member.as_object_mut().unwrap();
        keys.retain(|_, value| !value.is_null());
    }
    let crowd = json!({"format": 1, "entities": members});
    project.write("assets/crowd.prefab.json", crowd.to_string());
    let mut drive = project.drive_with("A", "Greedy");
    // With no frames to clear them, lines must still not pile up.
    for name in ["sketch", "sketch", "quick"] {
        drive.ok(action(name));
        assert_eq!(items(&drive.just("markers")["markers"]).len(), 1);
    }
    drive.just("play");

    drive.ok(action("chatter"));
    let logs = drive.logs();
    assert!(logs.len() <= tenon_core::Console::CAPACITY);
    assert!(!holding(&logs, "logs too much").is_empty());

    drive.ok(action("scribble"));
    let drawn = drive.just("markers")["markers"].take();
    assert_eq!(items(&drawn).len(), 20_000);
    assert_eq!(drive.count_logged("Some markers are not drawn"), 1);

    drive.fails_with(action("christen"), &["name has at most"]);
    drive.fails_with(action("breed"), &["Greedy.breed", "a world holds at most"]);
    assert_eq!(drive.names().len(), 5);
    assert!(drive.finish().lines().all(|line| line.len() < 10_000));
}

fn spawn(core: &Core, name: &str) -> Entity {
    let command = Command::Spawn {
        name: name.into(),
        what: Spawnable::Empty,
        parent: None,
        at: None,
    };
    match core.ask(command).wait() {
        Ok(Reply::Entities(made)) => made[0],
        other => panic!("{other:?}"),
    }
}

#[test]
fn in_the_window_a_slow_action_shows_as_busy_and_can_be_cancelled() {
    let project = TestProject::with(GREEDY);
    let (core, _) = window_core(&project);
    core.ask(Command::Build).wait().unwrap();
    let target = Target::new(spawn(&core, "A"), "Greedy");
    core.ask(Command::Add(target.clone())).wait().unwrap();
    let act = |name: &str| {
        core.ask(Command::Action {
            target: target.clone(),
            action: name.into(),
        })
    };
    let recovery = project.dir().join(".tenon/recovery");

    let pending = act("endless");
    eventually("it is busy", || {
        core.busy_for() > Some(Duration::from_millis(300))
    });
    // A user who kills the editor now loses nothing.
    eventually("the edits are on disk", || {
        let mut files = std::fs::read_dir(&recovery).into_iter().flatten().flatten();
        files.any(|file| std::fs::read_to_string(file.path()).is_ok_and(|it| it.contains("Greedy")))
    });
    assert_eq!(core.shown().view.outline.roots().len(), 5);
    core.cancel();
    let answer = pending.wait();
    assert!(
        matches!(&answer, Err(Error::Fault(report)) if report.fault.cause == FaultCause::Cancelled),
        "{answer:?}"
    );
    act("quick").wait().unwrap();
    let Ok(Reply::Value(values)) = core.ask(Command::Get(target.clone())).wait() else {
        panic!("the type is still on");
    };
    assert_eq!(values.get("runs").and_then(Value::as_f64), Some(1.0));
    assert_eq!(core.shown().view.outline.roots().len(), 5);

    // Time moves by itself here, in edit mode and in play.
    spawn(&core, "Trap");
    eventually("the menu plugin is off", || {
        core.shown().view.build.switched_off.keys().eq(["Watcher"])
    });
    core.ask(Command::Play).wait().unwrap();
    eventually("frames pass", || core.shown().view.play.frame > 2);
    core.ask(Command::Pause).wait().unwrap();
    let paused_at = core.shown().view.play.frame;
    core.ask(Command::Step { frames: 1 }).wait().unwrap();
    let play = core.shown().view.play.clone();
    assert_eq!((play.state, play.frame), (PlayState::Paused, paused_at + 1));
}

#[test]
fn code_that_hangs_before_any_hook_is_stopped_too() {
    let project = TestProject::with(
        r#"#[derive(ComponentPlugin)] struct Idle;
        extern "C" fn construct() { loop { std::hint::black_box(0); } }
        #[used] #[unsafe(link_section = ".init_array")] static CONSTRUCT: extern "C" fn() = construct;"#,
    );
    configure(&project, "action-budget-seconds = 0.25");
    let mut drive = project.drive();
    assert_mentions(&drive.build_fails(), &["ran for more than 0.25 s"]);
    drive.build_source(&project, "#[derive(ComponentPlugin)] struct Idle;");
    drive.spawn_with("A", "Idle");
}
