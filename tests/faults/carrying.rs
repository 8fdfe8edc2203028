//! What a reload in play carries over, and what Stop puts back.

use super::{eventually, holding};
use crate::support::{Drive, TestProject, assert_mentions, json};

fn playing(project: &TestProject, type_name: &str) -> Drive {
    let mut drive = project.drive_built();
    drive.spawn_with("A", type_name);
    drive.just("play");
    drive
}

/// Uses all that a game can hold, and prints it in every frame.
const BUSY_GAME: &str = r#"
use std::collections::*;

#[derive(Attribute, Clone, Debug, Default, PartialEq)]
enum Mood { #[default] Calm, Angry { at: Entity, by: f32 } }

#[derive(Resource)]
struct Score { points: u64, last: Option<Entity> }

#[derive(Event)]
struct Hit { force: f32 }

#[derive(ComponentPlugin)]
struct Spark { life: u32, velocity: Vec3 }

impl ScenePlugin for Spark {
    fn on_start(&mut self, cx: &mut Context) { println!("spark {:?}", cx.entity()); }
    fn on_fixed_update(&mut self, cx: &mut Context, dt: f32) {
        cx.transform_mut().translation += self.velocity * dt;
        println!("fixed {:?} {}", cx.position(), cx.events::<Hit>().count());
    }
    fn on_update(&mut self, cx: &mut Context, _: f32) {
        self.life -= 1;
        if self.life == 0 {
            cx.send(Hit { force: cx.random() });
            cx.destroy(cx.entity());
        }
    }
}

#[derive(ComponentPlugin)]
struct Forge {
    #[attribute] heat: f32,
    recent: VecDeque<(u64, Vec2)>,
    by_frame: BTreeMap<u64, Vec<f32>>,
    by_entity: HashMap<Entity, String>,
    seen: HashSet<u8>,
    heap: BinaryHeap<i64>,
    turn: Quat,
    grid: [[bool; 2]; 2],
    boxed: Option<Box<f64>>,
    mood: Mood,
}

impl ScenePlugin for Forge {
    fn on_attach(&mut self, _: &mut Context) { println!("attach"); }
    fn on_start(&mut self, _: &mut Context) { println!("start"); }
    fn on_update(&mut self, cx: &mut Context, dt: f32) {
        let spark = Spark { life: cx.random_range(1..6), velocity: cx.random_direction() };
        let spark = cx.spawn_with("Spark", spark);
        cx.set_parent(spark, cx.entity());
        for hit in cx.events::<Hit>() {
            self.heat += hit.force;
            self.by_frame.entry(cx.frame() % 3).or_default().push(hit.force);
            self.mood = Mood::Angry { at: spark, by: hit.force };
            cx.resource_mut::<Score>().points += 1;
        }
        let last = cx.resource_mut::<Score>().last.replace(spark);
        self.recent.push_front((cx.frame(), vec2(cx.time(), self.heat)));
        self.recent.truncate(3);
        self.by_entity.retain(|&entity, _| cx.exists(entity));
        self.by_entity.insert(spark, format!("é{}", cx.frame()));
        self.seen.insert(cx.random_range(0..20));
        self.heap.push(cx.random_range(-9..9));
        self.turn *= Quat::from_rotation_y(dt);
        self.grid[cx.random_range(0..2_usize)][cx.random_range(0..2_usize)] ^= true;
        self.boxed = cx.chance(0.7).then(|| Box::new(self.boxed.as_deref().unwrap_or(&0.1) * 1.5));
        println!("{:?}", (self.heat, &self.recent, &self.by_frame, &self.heap, self.turn, self.grid, &self.boxed, &self.mood));
        println!("{:?}", (BTreeMap::from_iter(&self.by_entity), BTreeSet::from_iter(&self.seen)));
        println!("{:?}", (cx.resource::<Score>().points, last, cx.children(cx.entity())));
    }
}
"#;

#[test]
fn reloads_that_change_no_behaviour_give_the_same_frames() {
    let project = TestProject::with(BUSY_GAME);
    let mut drive = playing(&project, "Forge");
    drive.just("stop");
    drive.logs();
    drive.play(40);
    let (undisturbed, entities) = (drive.logs(), drive.just("entities"));
    assert!(holding(&undisturbed, "Angry").len() > 30);
    drive.just("stop");
    drive.logs();

    drive.just("play");
    let harmless = [
        ("struct Score {", "/// Points.\nstruct Score {"),
        (
            "life: u32, velocity: Vec3",
            "velocity: Vec3, #[state(default = 0)] life: u64",
        ),
        (
            "#[derive(Event)]",
            "#[derive(ComponentPlugin)] struct Aardvark;
            impl ScenePlugin for Aardvark {}
            #[derive(Event)]",
        ),
        ("#[default] Calm,", "Sleepy, #[default] Calm,"),
    ];
    for (old, new) in harmless {
        drive.step(8);
        drive.build_edited(&project, old, new);
    }
    drive.step(8);
    let mut reloaded = drive.logs();
    assert_eq!(holding(&reloaded, "is live").len(), harmless.len());
    reloaded.retain(|line| !line.contains("is live"));
    assert_eq!(reloaded, undisturbed);
    assert_eq!(drive.just("entities"), entities);
    assert_eq!(entities["entities"][5]["origin"], "spawned");
}

const BEFORE: &str = r#"
#[derive(Attribute, Clone, Default, PartialEq)]
struct Bag { coins: u8, lint: u8 }

#[derive(Attribute, Clone, Default, PartialEq)]
enum Phase { #[default] Early, Late }

#[derive(Resource)]
struct Bank { total: u32, gone: u32 }

#[derive(Event)]
struct Letter { words: u8, stamp: bool }

#[derive(ComponentPlugin)]
struct Hero {
    #[attribute(default = 1.0)] follows: f32,
    #[attribute(default = 1.0)] pinned: f32,
    #[attribute(default = 1.0)] tuned: f32,
    #[attribute] rate: u32,
    #[attribute] demoted: u32,
    promoted: u32,
    widened: u8,
    floated: i32,
    wrapped: u32,
    unfit: String,
    too_big: u32,
    removed: u32,
    old_name: u32,
    bags: Vec<Bag>,
    phase: Phase,
}

impl ScenePlugin for Hero {
    fn on_start(&mut self, cx: &mut Context) {
        println!("start");
        (self.rate, self.demoted, self.promoted, self.widened, self.floated) = (2, 3, 4, 200, -6);
        (self.wrapped, self.unfit, self.too_big, self.removed, self.old_name) = (7, "x".into(), 300, 8, 9);
        (self.bags, self.phase) = (vec![Bag { coins: 10, lint: 1 }], Phase::Late);
        *cx.resource_mut::<Bank>() = Bank { total: 11, gone: 1 };
    }
    fn on_update(&mut self, cx: &mut Context, _: f32) {
        cx.send(Letter { words: 12, stamp: true });
        cx.spawn_with("Pet", Pet { tenths: 130 });
    }
}

#[derive(ComponentPlugin)]
struct Pet { tenths: u32 }
impl ScenePlugin for Pet {}
"#;

const AFTER: &str = r#"
#[derive(Attribute, Clone, Default, PartialEq)]
struct Bag { gems: u8, coins: u32 }

#[derive(Attribute, Clone, Default, PartialEq)]
enum Phase { Late, Middle, #[default] Early }

#[derive(Resource)]
struct Bank { #[state(default = 5)] fee: u32, total: f64 }

#[derive(Event)]
struct Letter { urgent: bool, words: u64 }

#[derive(ComponentPlugin)]
#[plugin(was = "Hero")]
struct Knight {
    phase: Phase,
    bags: std::collections::VecDeque<Bag>,
    #[state(was = "old_name")] new_name: u32,
    #[state(default = 14)] added: u32,
    #[state(default = 15)] too_big: u8,
    #[state(default = 16)] unfit: u32,
    wrapped: Option<u32>,
    floated: f32,
    widened: i64,
    demoted: u32,
    #[attribute] promoted: u32,
    #[attribute(was = "rate")] speed: f32,
    #[attribute(default = 2.0)] tuned: f32,
    #[attribute(default = 2.0)] pinned: f32,
    #[attribute(default = 2.0)] follows: f32,
}

impl ScenePlugin for Knight {
    fn on_start(&mut self, _: &mut Context) { println!("start"); }
    fn on_reload(&mut self, _: &mut Context) { println!("reload {}", self.new_name); }
    fn on_update(&mut self, cx: &mut Context, _: f32) {
        cx.events::<Letter>().for_each(|it| println!("letter {} {}", it.words, it.urgent));
    }
}

#[derive(ComponentPlugin)]
#[plugin(version = 1, migrate = Self::migrate)]
struct Pet { age: u32 }
impl ScenePlugin for Pet {}
impl Pet {
    fn migrate(_: u32, values: &mut OldValues) {
        let tenths = values.take::<u32>("tenths").unwrap();
        values.set("age", tenths / 10);
    }
}
"#;

#[test]
fn values_survive_every_kind_of_change_to_their_types() {
    let project = TestProject::with(BEFORE);
    let mut drive = project.drive_with("A", "Hero");
    drive.set("A", "Hero", "pinned", 1.0);
    drive.just("play");
    drive.set("A", "Hero", "tuned", 1.5);
    drive.step(1);
    drive.logs();

    drive.build_source(&project, AFTER);
    let knight = drive.block("A", "Knight");
    assert_eq!(
        knight["value"],
        json!({"follows": 2.0, "pinned": 1.0, "tuned": 1.5, "speed": 2.0, "promoted": 4})
    );
    assert_eq!(knight["tuned"], json!(["tuned"]));
    assert_eq!(
        knight["state"],
        json!({
            "phase": "Late", "bags": [{"gems": 0, "coins": 10}], "new_name": 9, "added": 14,
            "too_big": 15, "unfit": 16, "wrapped": 7, "floated": -6.0, "widened": 200, "demoted": 3,
        })
    );
    assert_eq!(drive.runtime_fields("Pet", "Pet"), json!({"age": 13}));
    let bank = drive.just("inspect")["resources"][0].take();
    assert_eq!(bank["state"], json!({"fee": 5, "total": 11.0}));

    drive.step(2);
    let logs = drive.logs();
    assert!(!logs.contains(&"start".into()));
    assert_eq!(holding(&logs, "reload 9").len(), 1);
    assert_eq!(holding(&logs, "letter"), ["letter 12 false"]);
    for lost in [
        "Knight.too_big",
        "Knight.unfit",
        "Knight.removed",
        "Bank.gone",
    ] {
        assert_eq!(holding(&logs, lost).len(), 1, "{lost} in {logs:#?}");
    }
}

const COUNTER: &str = r#"
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

static GLOBAL: AtomicU32 = AtomicU32::new(0);

struct Cache(u32);

#[derive(Resource)]
struct Total { frames: u32 }

#[derive(ComponentPlugin)]
struct Counter {
    #[attribute(default = 1)] stride: u32,
    #[attribute] offset: Vec3,
    #[attribute] count: u32,
    #[state(default = Cache(100))] cache: Cache,
}

impl ScenePlugin for Counter {
    fn on_reload(&mut self, _: &mut Context) { /* reload */ }
    fn on_update(&mut self, cx: &mut Context, _: f32) {
        self.count += self.stride;
        self.cache.0 += 1;
        cx.resource_mut::<Total>().frames += 1;
        cx.transform_mut().translation.x += cx.random();
        cx.spawn("Crumb");
        let (global, total) = (GLOBAL.fetch_add(1, Relaxed), cx.resource::<Total>().frames);
        println!("count {} cache {} static {global} total {total}", self.count, self.cache.0);
        cx.debug_line(Vec3::ZERO, Vec3::X, Color::WHITE);
        cx.debug_text(Vec3::Y, format!("{}", self.count), Color::WHITE);
    }
}
"#;

#[test]
fn what_cannot_be_carried_starts_afresh_and_is_named_once() {
    let project = TestProject::with(COUNTER);
    let mut drive = playing(&project, "Counter");
    for _ in 0..2 {
        drive.step(2);
        drive.build_edited(&project, "/* reload */", "/* reload */ ");
    }
    drive.step(1);
    let logs = drive.logs();
    let notes = holding(&logs, "Counter.cache");
    assert_eq!(notes.len(), 1, "{logs:#?}");
    let reason = ["afresh", "`Cache` implements neither `Attribute`"];
    assert_mentions(notes[0], &reason);
    assert_eq!(logs.last().unwrap(), "count 5 cache 101 static 0 total 5");

    let drawn = drive.just("markers")["markers"].take();
    let line = json!([[0.0, 0.0, 0.0], [1.0, 0.0, 0.0]]);
    assert_eq!(drawn[0]["polyline"], line);
    assert_eq!((&drawn[1]["text"], &drawn[2]), (&json!("5"), &json!(null)));
}

#[test]
fn the_old_code_goes_on_while_the_new_builds_and_if_it_faults_as_it_loads() {
    let project = TestProject::with(COUNTER);
    let mut drive = playing(&project, "Counter");
    drive.just("pause");
    let migrate = "#[plugin(version = 1, migrate = |_, _| panic!(\"no way\"))] struct Counter";
    let breakages = [
        (
            "/* reload */",
            "panic!(\"no way\")",
            "Counter.on_reload on \"A\"",
        ),
        (
            "default = 1",
            "default = None::<u32>.expect(\"no way\")",
            "Counter.default",
        ),
        ("struct Counter", migrate, "Counter.migrate"),
    ];
    for ((old, new, place), frame) in breakages.into_iter().zip(1..) {
        drive.step(1);
        project.write_plugins(&COUNTER.replacen(old, new, 1));
        let error = drive.build_fails();
        assert_mentions(&error, &["the old goes on", place, "no way"]);
        assert_eq!(drive.play_state(), ("paused".into(), frame));
    }

    // This build lasts until the game has played on.
    let script = r#"fn main() {
        std::fs::write("../../building", "").unwrap();
        while !std::path::Path::new("../../played").exists() {
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
    }"#;
    project.write("plugins/build.rs", script);
    project.write_plugins(&format!("{COUNTER}\n"));
    eventually("it builds", || project.dir().join("../building").exists());
    drive.logs();
    drive.step(1);
    let old_code = ["count 4 cache 104 static 3 total 4"];
    assert_eq!(holding(&drive.logs(), "static"), old_code);
    assert_eq!(drive.status()["revision"], 1);
    project.write("../played", "");
    drive.build();
    drive.step(1);
    let last = drive.logs().pop().unwrap();
    assert_eq!(last, "count 5 cache 101 static 0 total 5");
}

#[test]
fn stop_restores_all_but_the_tuned_values_that_are_kept_and_the_next_play_is_clean() {
    let project = TestProject::with(COUNTER);
    let mut drive = playing(&project, "Counter");
    let play = |drive: &mut Drive| {
        drive.logs();
        drive.step(3);
        (
            drive.logs(),
            drive.get("A", "Transform"),
            drive.just("entities"),
        )
    };
    let first = play(&mut drive);
    drive.set("A", "Counter", "stride", 7);
    drive.set("A", "Counter", "offset.y", 2.0);
    drive.ok(json!({"do": "delete", "entity": "Cube"}));
    drive.step(1);
    let tuned = drive.block("A", "Counter")["tuned"].take();
    assert_eq!(tuned, json!(["stride", "offset"]));
    drive.just("stop");
    let untouched = json!({"stride": 1, "offset": [0.0, 0.0, 0.0], "count": 0});
    assert_eq!(drive.get("A", "Counter"), untouched);
    assert_eq!(drive.names(), ["Camera", "Sun", "Ground", "Cube", "A"]);

    drive.just("keep_tuned");
    let kept = json!({"stride": 7, "offset": [0.0, 2.0, 0.0], "count": 0});
    assert_eq!(drive.get("A", "Counter"), kept);
    assert_eq!(drive.translation("A")[0], 0.0);
    drive.just("undo");
    assert_eq!(drive.get("A", "Counter"), untouched);

    drive.just("play");
    assert_eq!(play(&mut drive), first);

    // Keeping them does not have to wait for Stop, and follows a rename.
    drive.set("A", "Counter", "stride", 9);
    drive.set("Cube", "Transform", "scale.x", 3.0);
    drive.step(1);
    assert_ne!(drive.translation("A")[0], 0.0);
    drive.set("A", "Transform", "translation.z", 5.0);
    let renamed = COUNTER.replace("stride", "pace");
    project.write_plugins(&renamed.replace("default = 1)", "default = 1, was = \"stride\")"));
    drive.build();
    drive.just("keep_tuned");
    drive.step(1);
    assert_eq!(drive.get("A", "Counter")["count"], 21);
    drive.just("stop");
    assert_eq!(drive.get("A", "Counter")["pace"], 9);
    assert_eq!(drive.get("Cube", "Transform")["scale"][0], 3.0);
    assert_eq!(drive.translation("A"), json!([0.0, 0.0, 5.0]));
}
