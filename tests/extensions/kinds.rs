//! Kinds of entity, their geometry, markers and handles.

use super::saved;
use crate::migration::text;
use crate::support::{Drive, Json, LIB, TestProject, assert_mentions, json};

const KINDS: &str = r#"
#[derive(EntityPlugin)]
#[plugin(shelf = Primitives)]
struct Sail {
    #[attribute(default = vec3(0.0, 1.0, 0.0))] tip: Vec3,
    #[attribute] ropes: Vec<Vec3>,
    #[attribute] flaw: u8,
}
impl ScenePlugin for Sail {
    fn geometry(&self) -> Option<Geometry> {
        println!("sail to {}", self.tip);
        let tip = if self.flaw == 1 { Vec3::NAN } else { self.tip };
        let indices = vec![0, 1, if self.flaw == 2 { 9 } else { 2 }];
        Some(Geometry { positions: vec![-Vec3::X, Vec3::X, tip], indices, ..Geometry::default() })
    }
    fn markers(&self, markers: &mut Markers) {
        markers.polyline([Vec3::ZERO, self.tip], Color::WHITE);
        markers.handle("tip", Color::RED);
        (0..self.ropes.len()).for_each(|index| markers.handle(format!("ropes[{index}]"), Color::RED));
        if self.flaw == 3 { markers.handle("flaw", Color::RED); }
    }
}

#[derive(EntityPlugin)]
struct Camp { #[attribute] tents: u8 }
impl ScenePlugin for Camp {
    fn on_create(&mut self, cx: &mut Context) {
        println!("create {}", cx.name());
        self.tents = 2;
        cx.add::<Beacon>(cx.entity()).radius = 3.0;
        let fire = cx.spawn_child("Fire");
        cx.set_builtin(fire, Light::default());
        cx.transform_of_mut(fire).translation.y = 0.5;
    }
    fn on_start(&mut self, cx: &mut Context) {
        println!("{} has {} tents and {} child", cx.name(), self.tents, cx.children(cx.entity()).len());
    }
}

#[derive(ComponentPlugin)]
struct Beacon { #[attribute] radius: f32 }
impl ScenePlugin for Beacon {
    fn markers(&self, markers: &mut Markers) {
        markers.icon(Icon::Flag, Color::GREEN);
        markers.circle(Vec3::ZERO, Vec3::Y, self.radius, Color::GREEN);
    }
}

#[derive(ComponentPlugin)]
struct Settler;
impl ScenePlugin for Settler {
    fn on_start(&mut self, cx: &mut Context) { cx.spawn_with("Outpost", Camp::default()); }
}

#[derive(EditorMenuPlugin)]
#[plugin(tool)]
struct Probe;
impl MenuPlugin for Probe {
    fn on_tool_input(&mut self, cx: &mut Context, input: &ToolInput) {
        println!("hit {:?}", input.hit.map(|hit| cx.name_of(hit.entity)));
    }
}
"#;

#[track_caller]
fn markers(drive: &mut Drive, entity: &str) -> Json {
    drive.ok(json!({"do": "markers", "entity": entity}))["markers"].take()
}

/// Whether the entity `S` has a surface on its axis, at this height.
#[track_caller]
fn reaches(drive: &mut Drive, height: f32) -> bool {
    drive.logs();
    drive.ok(json!({"do": "tool", "type": "Probe", "phase": "release", "origin": [0, height, -19], "direction": [0, 0, -1]}));
    drive.logs() == ["hit Some(\"S\")"]
}

#[test]
fn a_kind_is_created_once_and_bound_again_everywhere() {
    let (project, mut drive) = TestProject::with(KINDS).driven();
    let empty = saved(&project, &mut drive);
    drive.build();
    drive.logs();
    drive.ok(json!({"do": "spawn", "name": "Base", "kind": "Camp"}));
    assert_eq!(drive.logs(), ["create Base"]);
    let made = saved(&project, &mut drive);
    drive.just("undo");
    assert_eq!(saved(&project, &mut drive), empty);
    drive.just("redo");
    assert_eq!(saved(&project, &mut drive), made);
    drive.ok(json!({"do": "duplicate", "entity": "Base"}));
    drive.just("undo");
    assert_eq!(drive.logs(), [""; 0]);

    for (command, type_name, cause) in [
        ("add", "Sail", "spawn one"),
        ("remove", "Camp", "cannot be removed"),
    ] {
        let edit = json!({"do": command, "entity": "Base", "type": type_name});
        drive.fails_with(edit, &[cause]);
    }
    drive.fails_with(json!({"do": "spawn", "kind": "Beacon"}), &["not a kind"]);
    drive.ok(json!({"do": "add", "entity": "Sun", "type": "Settler"}));
    drive.save_and_finish();

    let mut drive = project.drive();
    assert_eq!(drive.types("Base"), ["Camp", "Transform", "Beacon"]);
    assert_eq!(drive.types("Fire"), ["Transform", "Light"]);
    assert_eq!(drive.tree("Base"), ["Base", "Base/Fire"]);
    assert_eq!(drive.translation("Fire"), json!([0.0, 0.5, 0.0]));
    let expected = [
        "Base has 2 tents and 1 child",
        "create Outpost",
        "Outpost has 2 tents and 1 child",
    ];
    assert_eq!(drive.played(1), expected);
    assert_eq!(project.native_lines(1), expected);

    let drawn = markers(&mut drive, "Base");
    let icon = json!({"icon": "Flag", "color": [0.0, 1.0, 0.0, 1.0]});
    assert_eq!(drawn[0], icon);
    assert_eq!(drawn[1]["polyline"][0], json!([3.0, 0.0, 0.0]));
    drive.just("play");
    assert_eq!(markers(&mut drive, "Base"), json!([]));
    drive.just("stop");
    assert_eq!(markers(&mut drive, "Base"), drawn);

    // A component becomes a kind, which leaves this entity with two.
    project.replace(
        LIB,
        "#[derive(ComponentPlugin)]\nstruct Beacon",
        "#[derive(EntityPlugin)]\nstruct Beacon",
    );
    drive.build();
    assert_eq!(drive.unused("Base", "Camp"), json!({"tents": 2}));
    drive.ok(json!({"do": "remove", "entity": "Base", "type": "Camp"}));
    assert_eq!(drive.types("Base"), ["Beacon", "Transform"]);
    drive.just("undo");
    drive.ok(json!({"do": "unset", "entity": "Base", "type": "Beacon", "field": "radius"}));
    drive.build_source(&project, "");
    assert_eq!(markers(&mut drive, "Base"), json!([]));
}

#[test]
fn geometry_follows_the_fields_and_its_errors_crash_nothing() {
    let (project, mut drive) = TestProject::with(KINDS).driven();
    drive.ok(json!({"do": "spawn", "name": "S", "kind": "Sail", "at": [0, 0, -20]}));
    assert_eq!(drive.just("describe")["types"][3]["shelf"], "Primitives");
    assert!(reaches(&mut drive, 0.5) && !reaches(&mut drive, 2.0));
    assert_eq!(drive.types("S"), ["Sail", "Transform", "Material"]);
    drive.fails(json!({"do": "remove", "entity": "S", "type": "Mesh"}));
    drive.set("S", "Material", "roughness", 0.25);
    drive.set("S", "Transform", "scale.x", 2);
    assert_eq!(drive.logs(), [""; 0]);
    drive.set("S", "Sail", "tip.y", 3);
    assert_eq!(drive.logs(), ["sail to [0, 3, 0]"]);
    assert!(reaches(&mut drive, 2.0));

    for (flaw, cause) in [(1, "`positions[2]` is NaN"), (2, "index 9 is past")] {
        drive.set("S", "Sail", "flaw", flaw);
        drive.assert_logged(&["geometry of a Sail", cause]);
        assert!(!reaches(&mut drive, 0.5));
        drive.just("undo");
        assert!(reaches(&mut drive, 2.0));
    }

    drive.build_edited(&project, "else { self.tip }", "else { self.tip * 2.0 }");
    assert!(reaches(&mut drive, 5.0));
    assert_eq!(drive.get("S", "Material")["roughness"], 0.25);
    drive.just("play");
    assert!(reaches(&mut drive, 5.0));
    drive.set("S", "Sail", "tip.y", 1);
    assert!(!reaches(&mut drive, 5.0));
    drive.just("stop");
    drive.set("S", "Sail", "flaw", 2);
    drive.just("save");
    let game = project.run_native(1);
    assert_mentions(&game.stderr, &["index 9 is past"]);
    assert_eq!(game.ok(), "sail to [0, 3, 0]\n");
}

#[test]
fn a_handle_is_dragged_in_world_space_as_one_undo_step() {
    #[track_caller]
    fn assert_near(actual: &Json, expected: [f64; 3]) {
        let near = |lane: usize| (actual[lane].as_f64().unwrap() - expected[lane]).abs() < 1e-5;
        assert!((0..3).all(near), "{actual} is not {expected:?}");
    }
    let (_project, mut drive) = TestProject::with(KINDS).driven();
    let half = std::f64::consts::FRAC_1_SQRT_2;
    drive.ok(json!({"do": "spawn", "name": "Mast", "at": [10, 0, 0]}));
    drive.set("Mast", "Transform", "rotation", json!([0, 0, half, half]));
    drive.set("Mast", "Transform", "scale", json!([1, 2, 4]));
    drive.ok(json!({"do": "spawn", "name": "S", "kind": "Sail", "parent": "Mast"}));
    drive.set("S", "Sail", "ropes", json!([[1, 0, 0]]));
    let handles =
        |drive: &mut Drive| drive.ok(json!({"do": "handles", "entity": "S"}))["handles"].take();
    let at_first = handles(&mut drive);
    let fields = [0, 1].map(|index| text(&at_first[index]["field"]));
    assert_eq!(fields, ["tip", "ropes[0]"]);
    assert_near(&at_first[0]["world"], [8.0, 0.0, 0.0]);

    let drag = |field: &str, z: u8| json!({"do": "move_handle", "entity": "S", "type": "Sail", "field": field, "to": [6, 3, z]});
    drive.just("begin_gesture");
    drive.logs();
    for z in [4, 8] {
        drive.ok(drag("tip", z));
        drive.assert_logged(&["sail to"]);
        assert_near(&handles(&mut drive)[0]["world"], [6.0, 3.0, z.into()]);
    }
    drive.just("end_gesture");
    assert_near(&markers(&mut drive, "S")[0]["polyline"][1], [3.0, 2.0, 2.0]);
    drive.ok(drag("ropes[0]", 4));
    assert_near(&drive.get("S", "Sail")["ropes"][0], [3.0, 2.0, 1.0]);
    drive.repeat("undo", 2);
    assert_eq!(handles(&mut drive), at_first);
    assert_eq!(drive.block("S", "Sail")["set"], json!(["ropes"]));

    drive.set("S", "Sail", "flaw", 3);
    drive.assert_logged(&["`flaw`, which is no Vec3"]);
    drive.set("Mast", "Transform", "scale.x", 0);
    drive.fails_with(drag("tip", 0), &["scaled to nothing"]);
}
