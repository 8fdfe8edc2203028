//! What a plugin makes the engine spend is bounded, and the fault names the cause.

use crate::support::{Json, TestProject, assert_mentions, items, json};

const SPENDERS: &str = r#"
use tenon_kit::schema::{Script, ScriptCall, Trigger};

#[derive(EntityPlugin)]
struct Chunk;

impl ScenePlugin for Chunk {
    fn geometry(&self) -> Option<Geometry> {
        Some(Geometry::surface(63, 63, |u, v| (vec3(u, 0.0, v), Vec3::Y)))
    }
}

#[derive(ComponentPlugin)]
struct Scribble;

impl ScenePlugin for Scribble {
    fn markers(&self, markers: &mut Markers) {
        (0..200).for_each(|_| markers.text(Vec3::ZERO, "x".repeat(4000), Color::WHITE));
    }
}

#[derive(ComponentPlugin)]
struct Spender { #[attribute] on: String, last: Option<Entity>, #[attribute] steps: u32 }

#[derive(Event)]
struct Ping;

const TIDY: bool = false;

fn ball(cx: &mut Context, at: Vec3) {
    let ball = cx.spawn("Ball");
    cx.set_position(ball, at);
    cx.set_builtin(ball, Collider::from(ColliderShape::Sphere));
    cx.set_builtin(ball, RigidBody::default());
}

impl ScenePlugin for Spender {
    fn on_fixed_update(&mut self, _: &mut Context, _: f32) { self.steps += 1 }

    fn on_update(&mut self, cx: &mut Context, _: f32) {
        match self.on.as_str() {
            "meshes" => {
                if let Some(last) = self.last.filter(|_| TIDY) { cx.destroy(last); }
                self.last = Some(cx.spawn_with("Chunk", Chunk));
            }
            "names" => loop { cx.spawn(&"x".repeat(1000)); },
            "text" => loop { let label = cx.spawn("Label"); cx.set_text(label, "x".repeat(100_000)); },
            "bodies" => (0..1000).for_each(|_| ball(cx, Vec3::Y)),
            "calls" => {
                let call = ScriptCall { when: Trigger::Event("Ping".into()), ..Default::default() };
                cx.set_builtin(cx.entity(), Script { calls: vec![call; 1001] });
                (0..1000).for_each(|_| cx.send(Ping));
            }
            "lines" => (0..600).for_each(|_| cx.debug_text(Vec3::ZERO, "x".repeat(4000), Color::WHITE)),
            "steps" if cx.frame() == 0 => {
                cx.set_time_scale(100.0);
                for index in 0..240 {
                    let zone = cx.spawn("Zone");
                    cx.set_builtin(zone, Collider { trigger: true, ..ColliderShape::Sphere.into() });
                    if index % 2 == 0 { cx.set_builtin(zone, RigidBody { kinematic: true, ..Default::default() }); }
                }
            }
            _ => {}
        }
    }
}
"#;

#[test]
fn leaks_and_crowds_are_faults_that_name_their_cause() {
    let project = TestProject::with(SPENDERS);
    let budget = "\n[workspace.metadata.tenon.game]\nworld-budget-mib = 16\n";
    project.append("Cargo.toml", budget);
    let mut drive = project.drive_with("Pen", "Scribble");
    let refusal = ["The markers of a Scribble cannot be drawn", "16 MiB"];
    assert_mentions(&drive.logs().join("\n"), &refusal);

    drive.spawn_with("A", "Spender");
    drive.just("play");
    drive.set("A", "Spender", "on", "steps");
    drive.step(2);
    // The second frame is due 100 steps. Each has 120 bodies, and 21,660 pairs with the ground's.
    let steps = drive.get("A", "Spender")["steps"].take();
    assert_eq!(steps, 1 + 500_000_u32.div_ceil(21_780));
    drive.just("stop");

    drive.just("play");
    drive.set("A", "Spender", "on", "lines");
    drive.step(2);
    let drawn = drive.just("markers")["markers"].take();
    assert_eq!(items(&drawn).len(), 500);
    drive.just("stop");

    for (on, expected) in [
        (
            "bodies",
            ["The physics step on \"Ball\"", "[0.0, 1.0, 0.0]"],
        ),
        ("calls", ["A script on \"A\"", "1000000 calls"]),
        ("names", ["Spender.on_update", "entities and their names"]),
        ("text", ["Spender.on_update", "built-in components"]),
        ("meshes", ["Chunk.geometry", "generated meshes"]),
    ] {
        drive.set("A", "Spender", "on", on);
        drive.just("play");
        assert_mentions(&drive.step_into_fault(100), &expected);
        if on != "meshes" {
            drive.just("stop");
        }
    }

    // A fix takes the game over, and what is destroyed is given back.
    drive.build_edited(&project, "TIDY: bool = false", "TIDY: bool = true");
    drive.step(100);
}

#[test]
fn small_files_that_copy_a_large_prefab_many_times_are_refused_and_lose_nothing() {
    let project = TestProject::with("");
    let file = |entities: Vec<Json>| {
        let entities = (1..).map(|id: u32| format!("{id:x}")).zip(entities);
        json!({"format": 1, "entities": serde_json::Map::from_iter(entities)}).to_string()
    };
    let copies = |count: usize| {
        let instance =
            json!({"name": "Copy", "parent": "1", "prefab": {"path": "assets/large.prefab.json"}});
        [vec![json!({"name": "Root"})], vec![instance; count]].concat()
    };
    let label = json!({"Widget": {"text": "x".repeat(4 << 20)}});
    let large = vec![
        json!({"name": "Large"}),
        json!({"name": "Label", "parent": "1", "components": label}),
    ];
    project.write("assets/large.prefab.json", file(large));
    project.write("assets/nest.prefab.json", file(copies(5000)));
    let scene = "scenes/main.scene.json";
    project.write(scene, file(copies(5000)));

    let mut drive = project.drive_built();
    let refusal =
        "large.prefab.json is not expanded, as the copies of prefabs would take over 2 GiB";
    assert_mentions(&drive.logs().join("\n"), &[refusal]);
    drive.ok(json!({"do": "delete", "entity": "0000000000000002"}));
    for command in ["undo", "play", "step", "stop", "save"] {
        drive.just(command);
    }
    assert_eq!(drive.names().len(), 5001);
    let problems = project.tenon("check", &[]);
    let said = problems.stdout + &problems.stderr;
    assert_mentions(&said, &[refusal, "nest.prefab.json is not expanded"]);

    for (count, entities) in [(2, 5), (5000, 5001)] {
        project.write(scene, file(copies(count)));
        drive.build();
        assert_eq!(drive.names().len(), entities);
    }
}
