//! Nodes and clip events from code: in the editor, in the game, and in an author's unit test.

use std::process::Command;

use super::{assert_at, drive_tank, spawn_node};
use crate::support::{TestProject, assert_mentions, json, run};

const GUNNER: &str = r#"
#[derive(ComponentPlugin)]
struct Gunner { shell: Entity }

fn say(what: &str, at: Vec3) { println!("{what} {}", (at * 100.0).round().as_ivec3()) }

impl ScenePlugin for Gunner {
    fn on_start(&mut self, cx: &mut Context) {
        let muzzle = cx.node(cx.entity(), "Muzzle");
        say("new", cx.position_of(muzzle));
        assert_eq!(cx.node(cx.entity(), "Muzzle"), muzzle);
        self.shell = cx.spawn("Shell");
        cx.set_builtin(self.shell, Collider { size: Vec3::splat(0.2), ..Collider::default() });
        cx.set_parent(self.shell, muzzle);
        cx.play_clip(cx.entity(), "assets/tank.gltf#rise");

        let copy = cx.instantiate("assets/turned.prefab.json").unwrap();
        let turret = cx.node(copy, "Turret");
        let gun = cx.node(turret, "Gun");
        say("prefab", cx.position_of(gun));
    }

    fn on_update(&mut self, cx: &mut Context, _dt: f32) {
        /* trap */
        let turret = cx.node(cx.entity(), "Turret");
        match cx.frame() {
            30 | 90 | 111 | 113 => say("shell", cx.position_of(self.shell)),
            31..=60 => cx.transform_of_mut(turret).rotation *= Quat::from_rotation_y(3f32.to_radians()),
            100 => {
                let hit = cx.raycast(Ray { origin: vec3(-1.6, 9.0, 0.0), direction: Vec3::NEG_Y }, 20.0);
                println!("hit {}", cx.name_of(hit.unwrap().entity));
            }
            110 => cx.transform_of_mut(turret).rotation = Quat::IDENTITY,
            112 => cx.transform_of_mut(turret).scale = vec3(1.0, 1.0, -2.0),
            114 => *cx.transform_of_mut(turret) = Transform::from_translation(Vec3::NAN),
            115 => say("after NaN", cx.position_of(self.shell)),
            _ => {}
        }
    }
}

#[test]
fn the_shell_rises() {
    let mut world = tenon_test::TestWorld::load("scenes/main.scene.json");
    world.step(90);
    assert!(world.position(world.find("Shell")).abs_diff_eq(vec3(-1.6, 1.75, 0.0), 1e-4));
}

#[test]
fn tweens_and_morphs_reach_a_node() {
    let mut world = tenon_test::TestWorld::new();
    let tank = world.spawn("Tank", Mesh { model: "assets/tank.gltf".into(), ..Mesh::default() });
    let muzzle = world.run(|cx| {
        let turret = cx.node(tank, "Turret");
        cx.tween(turret, tenon_kit::Tween::new().move_by(Vec3::Y, 0.5));
        ["Tall", "Lean", "Tall"].into_iter().for_each(|name| cx.set_morph(tank, name, 0.0));
        cx.clear_morph(tank, "Lean");
        cx.tween(tank, tenon_kit::Tween::new().to("tenon::Morphs.weights[0].weight", 1.0, 0.5));
        cx.node(tank, "Muzzle")
    });
    world.step(40);
    assert!(world.position(muzzle).abs_diff_eq(vec3(0.0, 1.75, -1.6), 1e-4));
    let weights = world.builtin::<tenon_kit::schema::Morphs>(tank).weights;
    assert_eq!(Vec::from_iter(weights.iter().map(|it| (&*it.name, it.weight))), [("Tall", 1.0)]);
    world.run(|cx| {
        cx.destroy(tank);
        assert_eq!((cx.node(tank, "Gun"), cx.roots()), (tank, Vec::new()));
    });
}
"#;

fn gunner_project() -> TestProject {
    let project = TestProject::with(GUNNER);
    let mut drive = drive_tank(&project);
    drive.ok(json!({"do": "duplicate", "entity": "Tank"}));
    drive.ok(spawn_node("Turret", "Tank 2"));
    drive.set(
        "Turret",
        "Transform",
        "rotation",
        json!(super::tank::QUARTER),
    );
    drive.ok(json!({"do": "make_prefab", "entity": "Tank 2", "path": "assets/turned.prefab.json"}));
    drive.ok(json!({"do": "delete", "entity": "Tank 2"}));
    drive.ok(json!({"do": "add", "entity": "Tank", "type": "Gunner"}));
    drive.save_and_finish();
    project
}

#[test]
fn code_turns_and_follows_nodes_alike_everywhere_and_through_a_fault() {
    let project = gunner_project();
    let lines = [
        "new [0, 75, -160]",
        "prefab [-40, 75, 0]",
        "shell [0, 125, -160]",
        "shell [-160, 175, 0]",
        "hit Shell",
        "shell [0, 175, -160]",
        "shell [0, 175, 320]",
        "after NaN [0, 175, -160]",
    ];
    assert_eq!(project.both_ways(120), lines);
    assert_mentions(
        &project.tenon("verify", &["--frames", "120"]).ok(),
        &["identical"],
    );

    let mut drive = project.drive_built();
    drive.play(45);
    drive.build_edited(&project, "/* trap */", "assert!(cx.frame() != 55);");
    drive.step_into_fault(20);
    drive.build_edited(&project, "assert!(cx.frame() != 55);", "");
    drive.step(45);
    assert_at(&mut drive, "Muzzle", [-1.6, 1.75, 0.0]);
}

#[test]
fn an_authors_unit_test_has_nodes() {
    let project = gunner_project();
    let mut cargo = Command::new(env!("CARGO"));
    cargo
        .args(["test", "--package", "plugins", "--lib"])
        .current_dir(project.dir());
    assert_mentions(&run(&mut cargo).ok(), &["2 passed"]);
}

const LISTENER: &str = r##"
#[derive(Event)]
struct Step { entity: EntityRef, label: String }

#[derive(ComponentPlugin)]
struct Listener;

impl ScenePlugin for Listener {
    fn on_start(&mut self, cx: &mut Context) {
        for (clip, seconds, label) in [("", 0.51, "half"), ("", 0.0, "start"), ("#rise", 9.0, "top")] {
            cx.add_clip_event::<Step>(cx.entity(), format!("assets/tank.gltf{clip}"), seconds, label);
        }
        cx.loop_clip(cx.entity(), "assets/tank.gltf#sweep");
    }

    fn on_update(&mut self, cx: &mut Context, _dt: f32) {
        for step in cx.events::<Step>() {
            println!("{} {} of {}", cx.frame(), step.label, cx.name_of(step.entity));
        }
        let speed = match cx.frame() {
            70 => -1.0,
            120 => 130.0,
            121 => 0.0,
            125 => 1.0,
            400 => 1e30,
            _ => return,
        };
        cx.edit_builtin(cx.entity(), |it: &mut Animator| (it.speed, it.fade_seconds) = (speed, 2.0));
        match cx.frame() {
            125 => cx.play_clip(cx.entity(), "assets/tank.gltf#rise"),
            400 => cx.loop_clip(cx.entity(), "assets/tank.gltf"),
            _ => {}
        }
    }
}
"##;

#[test]
fn a_clip_sends_each_event_once_a_pass() {
    let project = TestProject::with(LISTENER);
    let mut drive = drive_tank(&project);
    drive.ok(json!({"do": "add", "entity": "Tank", "type": "Listener"}));
    drive.save_and_finish();
    // Sixty steps of a clip add up to just under a second.
    let passes = [
        "1 start",
        "31 half",
        "61 start", // Forwards, round the loop.
        "80 start",
        "110 half", // Backwards.
        "121 half",
        "121 start",
        "121 half",
        "121 start", // Twice round in a frame.
        "186 top",   // The clip that fades out is silent.
    ];
    let found = project.both_ways(300);
    assert_eq!(found, passes.map(|it| format!("{it} of Tank")));
    assert_mentions(
        &project.tenon("verify", &["--frames", "200"]).ok(),
        &["identical"],
    );

    // One that is on its way survives a reload that renames its type.
    let mut drive = project.drive_built();
    drive.play(31);
    let renamed = LISTENER
        .replace("Step", "Stride")
        .replace("struct Stride", "#[plugin(was = \"Step\")] struct Stride");
    drive.build_source(&project, &renamed);
    drive.step(31);
    drive.assert_logged(&["31 half", "61 start"]);
    drive.set("Tank", "tenon::ClipEvents", "events[1].event", "Listener");
    drive.step(30);
    assert_eq!(
        drive.count_logged("A clip sends `Listener`, which is no event"),
        1
    );
    assert_mentions(
        &drive.step_into_fault(400),
        &["Tank", "more than 100000 events"],
    );
}
