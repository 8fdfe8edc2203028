//! Joints in prefabs and across reloads, and layers by name.

use crate::support::{TestProject, assert_mentions, json};

const JOINT: &str = "tenon::Joint";

const SOURCE: &str = r#"
use tenon_kit::schema::{Hinge, Joint, JointKind, Slider, Spring};

#[derive(ComponentPlugin)]
struct Yard;

impl ScenePlugin for Yard {
    fn on_start(&mut self, cx: &mut Context) {
        cx.instantiate_at("assets/gate.prefab.json", vec3(9.0, 5.0, 0.0));
        let hinge = Hinge { axis: vec3(1.0, 0.2, 0.4), limits: Some(vec2(-20.0, 75.0)), motor_speed: 30.0, motor_torque: 2.0 };
        let slider = Slider { limits: Some(vec2(-0.3, 0.2)), ..Slider::default() };
        let kinds = [JointKind::Ball, JointKind::Hinge(hinge), JointKind::Slider(slider), JointKind::Spring(Spring::default()), JointKind::Fixed];
        let mut other = EntityRef::default();
        for (kind, x) in kinds.into_iter().cycle().zip(0..20) {
            let link = cx.spawn("Link");
            cx.set_position(link, vec3(x as f32, 30.0, 9.0));
            cx.set_builtin(link, RigidBody::default());
            cx.set_builtin(link, Collider { layer: cx.layer("chains"), ..Collider::default() });
            cx.set_builtin(link, Joint { kind, other, anchor: Vec3::X * -0.5, collides: false });
            other = link.into();
        }
    }

    fn on_update(&mut self, cx: &mut Context, _: f32) {
        if cx.frame() == 149 {
            let links = cx.overlap(Probe::sphere(Vec3::ZERO, 99.0).on_layers(&[cx.layer("chains")]));
            let leaves = Vec::from_iter(cx.find_all("Leaf").into_iter().map(|it| format!("{:.1}", cx.position_of(it).truncate())));
            println!("{} {leaves:?} {:?}", links.len(), cx.position_of(links[19]));
        }
    }
}
"#;

#[test]
fn joints_in_prefabs_and_from_code_play_alike_both_ways_and_across_a_reload() {
    let project = TestProject::with(SOURCE);
    project.set_setting("game.layers = [\"scenery\", \"chains\"]");
    let mut drive = project.drive_with("Yard", "Yard");
    let post = drive.spawn_set("Post", "RigidBody", &json!({"kinematic": true}));
    drive.set("Post", "Transform", "translation", json!([5, 5, 0]));
    drive.ok(json!({"do": "spawn", "name": "Leaf", "parent": "Post"}));
    for type_name in ["RigidBody", "Collider", JOINT] {
        drive.ok(json!({"do": "add", "entity": "Leaf", "type": type_name}));
    }
    drive.set("Leaf", "Transform", "translation.x", 2);
    drive.set("Leaf", JOINT, "anchor.x", -2);
    drive.set("Leaf", JOINT, "other", json!({"$entity": post}));
    drive.set(
        "Leaf",
        JOINT,
        "kind",
        json!({"Hinge": {"axis": [0, 0, 1], "limits": [-30, 0]}}),
    );
    drive.ok(json!({"do": "make_prefab", "entity": "Post", "path": "assets/gate.prefab.json"}));
    drive.save_and_finish();

    let printed = project.both_ways(150);
    assert_mentions(&printed[0], &[r#"20 ["[6.7, 4.0]", "[10.7, 4.0]"]"#]);
    assert_mentions(
        &project.tenon("verify", &["--frames", "300"]).ok(),
        &["identical"],
    );

    let mut drive = project.drive_built();
    drive.play(70);
    drive.build_edited(&project, "Yard;", "Yard; ");
    drive.step(80);
    assert_eq!(drive.logs().last(), printed.last());
    drive.build_edited(&project, "== 149", "== 150 && cx.layer(\"chain\") > 0");
    assert_mentions(
        &drive.step_into_fault(1),
        &["there is no layer `chain`", "lib.rs:"],
    );
}
