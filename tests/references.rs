//! Required and unset references, and the short ways to reach and move entities.

use crate::support::{TestProject, assert_mentions, json};

const TURRET: &str = r#"
#[derive(Attribute, Clone, PartialEq)]
struct Stop {
    #[attribute(required)] at: EntityRef,
    #[attribute(default = 2.5, range = 1.0..)] seconds: f32,
}

#[derive(ComponentPlugin)]
struct Turret {
    #[attribute(required)] target: EntityRef,
    #[attribute(required)] shots: [PrefabRef; 1],
    #[attribute] spare: EntityRef,
    #[attribute] stops: Vec<Stop>,
}

#[actions]
impl Turret {
    fn aim(&mut self, cx: &mut Context) { cx.look_at(cx.position_of(&self.target)) }
    fn patrol(&mut self, cx: &mut Context) {
        self.stops.iter().for_each(|stop| cx.transform_of_mut(stop.at).scale.x = stop.seconds);
    }
}
"#;

#[test]
fn an_unset_reference_is_flagged_checked_and_named_in_its_fault() {
    let project = TestProject::with(TURRET);
    let mut drive = project.drive_with("T", "Turret");
    let cube = json!({"$entity": drive.ok(json!({"do": "spawn", "name": "Goal"}))["id"]});
    drive.set("T", "Turret", "stops", json!([{"at": cube}, {}]));
    assert_eq!(drive.get("T", "Turret")["stops"][1]["seconds"], 2.5);
    let flag = |field| json!({"field": field, "message": "This is required"});
    let unset = ["target", "shots[0]", "stops[1].at"];
    assert_eq!(drive.block("T", "Turret")["flags"], json!(unset.map(flag)));
    drive.just("save");
    let checked = project.tenon("check", &[]);
    assert_eq!(
        checked.stdout.matches("is required").count(),
        3,
        "{}",
        checked.stdout
    );
    assert_mentions(
        &checked.stdout,
        &["error: scenes/main.scene.json: \"T\": Turret.stops[1].at"],
    );
    let described = project.describe().to_string();
    assert_eq!(described.matches("\"required\":true").count(), 3);

    let action = |name| json!({"do": "action", "entity": "T", "name": name});
    drive.fails_with(
        action("Turret.aim"),
        &["`Turret.target` is unset", "lib.rs:18"],
    );
    drive.fails_with(action("Turret.patrol"), &["`Stop.at` is unset"]);
    drive.set("T", "Turret", "target", cube);
    assert_eq!(drive.block("T", "Turret")["flags"][0], flag("shots[0]"));
    drive.act("T", "Turret.aim");

    drive.play(1);
    drive.ok(json!({"do": "delete", "entity": "Goal"}));
    drive.build_edited(&project, "spare", "reserve");
    drive.fails_with(
        action("Turret.aim"),
        &["`Turret.target` refers to does not exist"],
    );
}

const ARM: &str = r#"
#[derive(Resource)]
struct Tries { count: u32 }

#[derive(ComponentPlugin)]
struct Body { #[attribute] mark: u32 }

#[derive(ComponentPlugin)]
struct Hand;

impl ScenePlugin for Body {
    fn on_start(&mut self, cx: &mut Context) {
        cx.resource_mut::<Tries>().count += 1;
        println!("try {} of {} {}", cx.resource::<Tries>().count, self.mark, cx.children(cx.entity()).len());
        let (rotation, scale) = (Quat::from_rotation_z(0.7), vec3(1.0, 3.0, 0.5));
        *cx.transform_mut() = Transform { translation: Vec3::X, rotation, scale };
        let (arm, hand) = (cx.spawn_child("Arm"), cx.spawn_with("Hand", Hand));
        cx.set_parent(hand, arm);
        assert_eq!([cx.child("Arm/Hand"), cx.child("Hand"), cx.child("..")], [Some(hand), None, None]);
        assert_eq!(cx.child_of(hand, "../../Arm"), Some(arm));
        assert_eq!(ModelRef::from(format!("assets/{}.glb", 1)).path(), Some("assets/1.glb"));
    }
    fn on_update(&mut self, cx: &mut Context, _: f32) { cx.reload_scene().unwrap() }
}

impl ScenePlugin for Hand {
    fn on_start(&mut self, cx: &mut Context) {
        cx.translate(vec3(0.0, 2.0, 0.0));
        assert!(cx.position().abs_diff_eq(vec3(1.0, 2.0, 0.0), 1e-5));
        cx.look_at(vec3(4.0, 6.0, 0.0));
        cx.look_at(cx.position());
        let ahead = cx.world_matrix_of(cx.entity()).transform_vector3(Vec3::NEG_Z).normalize();
        assert!(ahead.abs_diff_eq(vec3(0.6, 0.8, 0.0), 1e-5), "{ahead}");
    }
}
"#;

#[test]
fn a_scene_reloads_itself_whether_it_is_saved_edited_or_untitled() {
    let project = TestProject::with(ARM);
    project.save_with("B", "Body");
    assert_eq!(
        project.both_ways(2),
        ["try 1 of 0 0", "try 2 of 0 0", "try 3 of 0 0"]
    );

    let mut drive = project.drive_built();
    drive.set("B", "Body", "mark", 5);
    assert_eq!(drive.played(1), ["try 1 of 5 0", "try 2 of 5 0"]);
    drive.ok(json!({"do": "new_scene", "discard": true}));
    drive.spawn_set("U", "Body", &json!({"mark": 7}));
    drive.play(1);
    drive.set("U", "Body", "mark", 8);
    drive.step(1);
    assert_eq!(drive.logs().last().unwrap(), "try 3 of 8 0");
    assert_eq!(drive.names(), ["U", "Arm", "Hand"]);
}
