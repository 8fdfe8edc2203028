//! Values in play: saved games, tuning and recordings.

use crate::support::{Drive, Json, LIB, MAIN, TestProject, assert_mentions, json};

fn reload(project: &TestProject, drive: &mut Drive, changes: &[(&str, &str)]) {
    for (old, new) in changes {
        project.replace(LIB, old, new);
    }
    drive.build();
}

const PURSE: &str = r#"
#[derive(Attribute, Clone, Debug, Default, PartialEq)]
enum Item { #[default] Stick, Sword, Staff }

#[derive(Attribute, Clone, Debug, Default, PartialEq)]
/* version */
struct Progress { #[attribute(was = "level")] stage: u32, gold: u32, items: Vec<Item> }

#[derive(ComponentPlugin)]
struct Purse { #[attribute] loaded: String, #[attribute] unused: Vec<String> }

impl ScenePlugin for Purse {
    fn on_start(&mut self, cx: &mut Context) {
        let mut progress: Progress = cx.load("progress").unwrap().unwrap();
        self.loaded = format!("{progress:?}");
        let unused = cx.unused_in_save::<Progress>("progress").unwrap();
        self.unused = unused.iter().map(|it| format!("{} {}", it.path, it.value)).collect();
        progress.stage += 1;
        progress.items.insert(0, Item::Sword);
        cx.save("progress", &progress).unwrap();
    }
}"#;

#[test]
fn a_save_outlasts_code_that_it_does_not_fit() {
    const SAVE: &str = ".tenon/saves/save-progress.json";
    let project = TestProject::with(PURSE);
    project.write(SAVE, r#"{"level":7,"gold":120.5,"items":["Wand"]}"#);
    let mut drive = project.drive_with("Purse", "Purse");
    drive.just("save");
    let play = |drive: &mut Drive| {
        drive.logs();
        drive.play(1);
        let purse = drive.get("Purse", "Purse");
        drive.just("stop");
        (purse, drive.logs())
    };
    let (purse, logs) = play(&mut drive);
    let loaded = "Progress { stage: 7, gold: 0, items: [Stick] }";
    let unused = ["gold 120.5", "items[0] \"Wand\""];
    assert_eq!(purse, json!({"loaded": loaded, "unused": unused}));
    assert_mentions(&logs[0], &["`progress`", "`gold` (it does not fit u32)"]);
    let saved: Json = serde_json::from_str(&project.read(SAVE)).unwrap();
    let kept = json!({"stage": 8, "gold": 120.5, "items": ["Sword", "Wand"]});
    assert_eq!(saved, kept);

    let migration = r#"
        #[attribute(version = 1, migrate = |_, values| {
            let gold: f32 = values.take("gold").unwrap();
            values.set("gold", gold * 100.0);
        })]"#;
    let renamed = r#"#[attribute(was = "Wand")] Staff"#;
    let changes = [("/* version */", migration), ("Staff", renamed)];
    reload(&project, &mut drive, &changes);
    let (purse, logs) = play(&mut drive);
    let loaded = "Progress { stage: 8, gold: 12050, items: [Sword, Staff] }";
    assert_eq!(purse, json!({"loaded": loaded, "unused": []}));
    assert_eq!(logs, [""; 0]);
    let recording = project.dir().join("run.jsonl");
    drive.ok(json!({"do": "save_recording", "path": recording}));
    let loaded = "Progress { stage: 9, gold: 12050, items: [Sword, Sword, Staff] }";
    assert_eq!(play(&mut drive).0["loaded"], loaded);
    drive.finish();

    let verdict = project.tenon("verify", &["--replay", recording.to_str().unwrap()]);
    assert_mentions(&verdict.ok(), &["identical"]);
}

const GUN: &str = r#"
#[derive(ComponentPlugin)]
struct Gun {
    #[attribute(default = 10)] damage: i32,
    #[attribute(default = 1.0)] reach: f32,
    #[attribute] at_start: i32,
    #[attribute] owner: EntityRef,
}

#[derive(ComponentPlugin)]
struct Scope { #[attribute] zoom: u32 }
impl ScenePlugin for Scope {}

impl ScenePlugin for Gun {
    fn on_start(&mut self, _: &mut Context) { self.at_start = self.damage }
    fn on_update(&mut self, cx: &mut Context, _: f32) { cx.transform_mut().translation.x += 1.0 }
    fn on_editor_changed(&mut self, _: &mut Context, _: &str) { assert_ne!(self.damage, 666) }
}

#[actions]
impl Gun {
    fn copy(&mut self, cx: &mut Context) {
        let tank = cx.instantiate("assets/tank.prefab.json").unwrap();
        cx.set_name(tank, "Spawned Tank");
        cx.set_name(cx.children(tank)[0], "Spawned");
    }
    fn again(&mut self, cx: &mut Context) { cx.load_scene("scenes/main.scene.json").unwrap() }
    fn onward(&mut self, cx: &mut Context) { cx.load_scene("scenes/next.scene.json").unwrap() }
    fn jam(&mut self, _: &mut Context) { panic!("jammed") }
}"#;

const SCOPE: (&str, &str) = (
    "#[derive(ComponentPlugin)]\nstruct Scope",
    "#[derive(ComponentPlugin)] #[plugin(name = \"Gone\")]\nstruct Scope",
);

fn damage<const N: usize>(drive: &mut Drive, names: [&str; N]) -> [i64; N] {
    names.map(|name| drive.get(name, "Gun")["damage"].as_i64().unwrap())
}

#[test]
fn a_value_keeps_its_origin_in_play() {
    let (project, mut drive) = TestProject::with(GUN).driven();
    let tank = drive.ok(json!({"do": "spawn", "name": "Tank"}))["id"].take();
    drive.spawn_with("Turret", "Gun");
    drive.set("Turret", "Gun", "damage", 10);
    drive.ok(json!({"do": "add", "entity": "Turret", "type": "Scope"}));
    drive.set("Turret", "Scope", "zoom", 4);
    drive.ok(json!({"do": "make_prefab", "entity": "Turret", "path": "assets/turret.prefab.json"}));
    drive.ok(json!({"do": "reparent", "entity": "Turret", "parent": "Tank"}));
    drive.set("Turret", "Gun", "owner", json!({"$entity": tank}));
    drive.ok(json!({"do": "make_prefab", "entity": "Tank", "path": "assets/tank.prefab.json"}));
    // The two scenes have the same ids, and each sets what the other does not.
    drive.spawn_with("A", "Gun");
    drive.spawn_with("B", "Gun");
    drive.set("B", "Gun", "damage", 10);
    drive.just("save");
    project.write("scenes/next.scene.json", project.read(MAIN));
    drive.ok(json!({"do": "unset", "entity": "B", "type": "Gun", "field": "damage"}));
    drive.set("A", "Gun", "damage", 10);
    reload(&project, &mut drive, &[SCOPE]);

    drive.just("play");
    drive.act("A", "Gun.onward");
    drive.step(1);
    drive.act("A", "Gun.copy");
    drive.ok(json!({"do": "spawn", "name": "Placed", "prefab": "assets/turret.prefab.json"}));
    drive.fails(json!({"do": "action", "entity": "A", "name": "Gun.jam"}));
    let changes = [("default = 10", "default = 50"), (SCOPE.1, SCOPE.0)];
    reload(&project, &mut drive, &changes);
    let names = ["A", "B", "Turret", "Spawned", "Placed"];
    assert_eq!(damage(&mut drive, names), [50, 10, 10, 10, 10]);
    for name in ["Turret", "Spawned", "Placed"] {
        assert_eq!(drive.get(name, "Scope"), json!({"zoom": 4}), "{name}");
    }

    // Unsetting goes back to the prefab, with references into the entity's own copy.
    let spawned = drive.get("Spawned", "Gun");
    assert_ne!(spawned["owner"], Json::Null);
    for (field, value) in [("damage", json!(3)), ("owner", Json::Null)] {
        drive.set("Spawned", "Gun", field, value);
        drive.ok(json!({"do": "unset", "entity": "Spawned", "type": "Gun", "field": field}));
    }
    assert_eq!(drive.get("Spawned", "Gun"), spawned);

    // What is tuned in another scene stays there.
    drive.set("A", "Gun", "damage", 7);
    assert_eq!(drive.status()["play"]["tuned"], 0);
    drive.act("A", "Gun.again");
    drive.step(1);
    assert_eq!(damage(&mut drive, ["A", "B"]), [10, 50]);
    drive.act("A", "Gun.onward");
    drive.step(1);
    assert_eq!(damage(&mut drive, ["A", "B"]), [7, 10]);
}

#[test]
fn a_tuned_value_stays_in_force_and_is_kept_whatever_the_code_does() {
    let project = TestProject::with(GUN);
    let mut drive = project.drive_with("A", "Gun");
    drive.set("A", "Gun", "reach", 2.0);
    drive.ok(json!({"do": "add", "entity": "A", "type": "Scope"}));
    drive.just("save");
    drive.play(3);
    drive.set("A", "Gun", "damage", 7);
    drive.set("A", "Transform", "translation.y", 5.0);
    let fails = json!({"do": "set", "entity": "A", "type": "Gun", "field": "damage", "value": 666});
    drive.fails(fails);
    let load_again = |drive: &mut Drive| {
        drive.act("A", "Gun.again");
        drive.step(1);
        let (gun, place) = (drive.get("A", "Gun"), drive.get("A", "Transform"));
        assert_eq!([&gun["damage"], &gun["at_start"]], [7, 7]);
        assert_eq!(place["translation"], json!([0.0, 5.0, 0.0]));
    };
    load_again(&mut drive);
    assert_eq!(drive.block("A", "Gun")["tuned"], json!(["damage"]));
    drive.just("keep_tuned");
    load_again(&mut drive);

    drive.set("A", "Gun", "reach", 2.5);
    drive.set("A", "Scope", "zoom", 8);
    let (float, whole) = ("1.0)] reach: f32", "1)] reach: u32");
    let away = [(float, whole), SCOPE];
    let back = [(whole, float), (SCOPE.1, SCOPE.0)];
    let tuned = |drive: &mut Drive| {
        let (gun, scope) = (drive.get("A", "Gun"), drive.get("A", "Scope"));
        assert_eq!((&gun["reach"], &scope["zoom"]), (&json!(2.5), &json!(8)));
    };
    drive.logs();
    reload(&project, &mut drive, &away);
    let said = "The tuned value of `Gun.reach` is unused: it does not fit u32";
    assert_mentions(&drive.logs().join("\n"), &[said]);
    reload(&project, &mut drive, &back);
    tuned(&mut drive);

    drive.just("stop");
    reload(&project, &mut drive, &away);
    drive.just("keep_tuned");
    let gun = drive.block("A", "Gun");
    assert_eq!(gun["value"]["reach"], 2);
    assert_mentions(&gun["unused"].to_string(), &["reach", "2.5"]);
    reload(&project, &mut drive, &back);
    tuned(&mut drive);
    drive.just("undo");
    assert_eq!(drive.get("A", "Gun")["reach"], 2.0);
}

const HERO: &str = r#"
#[derive(ComponentPlugin)]
struct Hero { #[attribute] walked: [u32; 2], #[attribute] presses: u32, #[attribute] count: u32 }

fn count(cx: &mut Context) -> u32 {
    let count = cx.load("count").unwrap().unwrap_or(0) + 1;
    cx.save("count", &count).unwrap();
    count
}

impl ScenePlugin for Hero {
    fn on_start(&mut self, cx: &mut Context) { self.count = count(cx); panic!("start") }
    fn on_reload(&mut self, _cx: &mut Context) { /* reload */ }
    fn on_update(&mut self, cx: &mut Context, _: f32) {
        let input = cx.input();
        self.walked[0] += u32::from(input.held(Key::A));
        self.walked[1] += u32::from(input.held(Key::D));
        self.presses += input.presses(Key::D);
        if cx.frame() % 10 == 0 { self.count = count(cx) }
        if cx.frame() == 100 { panic!("update") }
    }
}"#;

#[test]
fn a_recording_replays_what_was_played_through_faults() {
    let project = TestProject::with(HERO);
    let saved = || project.read(".tenon/saves/save-count.json");
    let frame = |drive: &mut Drive| drive.status()["play"]["frame"].as_u64().unwrap() as u32;
    let step_into_fault = |drive: &mut Drive| {
        let fault = drive.step_into_fault(200);
        assert_mentions(&fault, &["panicked: update"]);
    };
    project.write(".tenon/saves/save-count.json", "100");
    let mut drive = project.drive_with("Hero", "Hero");
    drive.fails(json!({"do": "play"}));
    assert_eq!(saved(), "100");
    reload(&project, &mut drive, &[("panic!(\"start\")", "")]);
    assert_eq!(saved(), "101");

    drive.input(json!([{"down": "A"}]));
    drive.step(70);
    drive.input(json!([{"up": "A"}, {"down": "D"}]));
    step_into_fault(&mut drive);
    let back_at = frame(&mut drive);
    assert!((40..70).contains(&back_at), "{back_at}");
    assert_eq!(saved(), (101 + back_at.div_ceil(10)).to_string());
    let fix = ("cx.frame() == 100", "cx.frame() == 1000");
    reload(&project, &mut drive, &[fix]);
    drive.step(110 - back_at);

    // New code that saves and then fails leaves no trace.
    let bad = "count(_cx); panic!()";
    project.replace(LIB, "/* reload */", bad);
    assert_mentions(&drive.build_fails(), &["the old goes on"]);
    drive.step(5);
    // Nor does code that is turned away before it takes a checkpoint.
    let (field, bad_default) = (
        "#[attribute] count",
        "#[attribute(default = \"x\".parse().unwrap())] count",
    );
    project.replace(LIB, field, bad_default);
    assert_mentions(&drive.build_fails(), &["the old goes on"]);
    drive.step(5);
    let played = json!({"walked": [back_at, 120 - back_at], "presses": 1, "count": 113});
    assert_eq!(drive.get("Hero", "Hero"), played);
    let recording = project.dir().join("run.jsonl");
    drive.ok(json!({"do": "save_recording", "path": recording}));
    drive.just("stop");

    // The replay has a fault of its own.
    let changes = [(bad, ""), (bad_default, field), (fix.1, fix.0)];
    reload(&project, &mut drive, &changes);
    drive.ok(json!({"do": "replay", "path": recording}));
    step_into_fault(&mut drive);
    reload(&project, &mut drive, &[fix]);
    let rest = 120 - frame(&mut drive);
    drive.step(rest);
    assert_eq!(drive.get("Hero", "Hero"), played);
    assert_eq!(saved(), "113");
}
