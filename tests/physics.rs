//! Physics as a plugin uses it: the same in the editor, in the game, and across a reload.

use crate::support::{TestProject, assert_mentions, items, json};

const PLUGINS: &str = r#"
const EDITION: u32 = 1;

fn solid(cx: &mut Context, name: &str, at: [f32; 3], collider: impl Into<Collider>) -> Entity {
    let entity = cx.spawn(name);
    cx.set_position(entity, at.into());
    cx.set_builtin(entity, collider.into());
    entity
}

fn body(cx: &mut Context, name: &str, at: [f32; 3], shape: ColliderShape) -> Entity {
    let entity = solid(cx, name, at, shape);
    cx.set_builtin(entity, RigidBody::default());
    entity
}

#[derive(ComponentPlugin)]
struct Yard {
    pile: Vec<Entity>,
    seen: Vec<f32>,
}

impl ScenePlugin for Yard {
    fn on_start(&mut self, cx: &mut Context) {
        use ColliderShape::*;
        solid(cx, "Floor", [0.0, -0.5, 0.0], Collider { size: Vec3::new(99.0, 1.0, 99.0), ..Box.into() });
        let statue = solid(cx, "Statue", [0.0, 0.0, -20.0], Mesh);
        cx.set_builtin(statue, tenon_kit::prelude::Mesh { model: "assets/statue.gltf".into(), ..Default::default() });
        for (index, shape) in [Box, Sphere, Capsule, Cylinder, Mesh].repeat(3).into_iter().enumerate() {
            let part = body(cx, "Part", [20.0, 1.0 + index as f32 * 1.2, 0.0], shape);
            cx.set_builtin(part, tenon_kit::prelude::Mesh::from(Primitive::Cone));
            let (spin, kick) = (cx.random_direction(), cx.random_direction());
            cx.set_spin(part, spin * 3.0);
            cx.apply_impulse_at(part, kick, Vec3::X * 20.0);
            let handle = solid(cx, "Handle", (kick * 0.6).into(), Collider { size: Vec3::splat(0.4), ..Box.into() });
            cx.set_parent(handle, part);
            self.pile.push(part);
        }
        let ball = body(cx, "Ball", [-9.0, 2.0, 0.0], Sphere);
        cx.add::<Listener>(ball);
        cx.set_velocity(ball, Vec3::Y);
        println!("thrown at {}", cx.velocity(ball));

        solid(cx, "Gate", [2.0, 0.5, 9.0], Collider { trigger: true, ..Box.into() });
        solid(cx, "Wall", [5.0, 0.5, 9.0], Box);
        let hero = cx.spawn_with("Hero", Hero::default());
        cx.set_position(hero, Vec3::Z * 9.0);
        cx.set_builtin(hero, CharacterController::default());
        cx.add::<Listener>(hero);
    }

    fn on_fixed_update(&mut self, cx: &mut Context, _dt: f32) {
        cx.apply_force(self.pile[0], Vec3::X);
        cx.apply_torque(self.pile[1], Vec3::Y);
        let hit = cx.cast(Probe::sphere(Vec3::new(20.0, 40.0, 0.0), 1.0), Vec3::NEG_Y * 50.0);
        self.seen = vec![hit.unwrap().distance, cx.spin(self.pile[2]).x];
    }

    fn on_update(&mut self, cx: &mut Context, _dt: f32) {
        match cx.frame() {
            100 => {
                let (floor, probe) = (cx.find("Floor").unwrap(), Probe::sphere(Vec3::X * -9.0, 1.0));
                assert_eq!(cx.overlap(probe).len(), 2);
                cx.destroy(cx.find("Ball").unwrap());
                assert_eq!(cx.overlap(probe), [floor]);
                let ray = Ray { origin: Vec3::new(0.2, 9.0, -19.8), direction: Vec3::NEG_Y };
                let hit = cx.raycast(ray, f32::INFINITY).unwrap();
                println!("{} is {:.1} m high", cx.name_of(hit.entity), hit.point.y);
            }
            140 => {
                let hero = cx.find("Hero").unwrap();
                let gun = cx.spawn("Gun");
                cx.set_parent(gun, hero);
                let muzzle = Probe::point(cx.position_of(hero) + Vec3::Y * 0.5).except(gun);
                let hit = cx.cast(muzzle, Vec3::X).unwrap();
                println!("{} is {:.1} m ahead", cx.name_of(hit.entity), hit.distance);
                let places: Vec<_> = self.pile.iter().map(|&part| cx.position_of(part)).collect();
                assert!(places.iter().all(|place| place.y > 0.0 && place.y < 6.0));
                println!("{places:?} {:?}", self.seen);
            }
            _ => {}
        }
    }

    fn on_reload(&mut self, _cx: &mut Context) {
        println!("edition {EDITION}");
    }
}

#[derive(ComponentPlugin)]
struct Hero;

impl ScenePlugin for Hero {
    fn on_fixed_update(&mut self, cx: &mut Context, dt: f32) {
        assert!(cx.move_character(Vec3::new(3.0, -1.0, 0.0) * dt).grounded);
    }
}

#[derive(ComponentPlugin)]
struct Listener;

impl ScenePlugin for Listener {
    fn on_contact(&mut self, cx: &mut Context, contact: &Contact) {
        println!("{} meets {} with {:.0} Ns", cx.name(), cx.name_of(contact.other), contact.impulse);
    }

    fn on_contact_end(&mut self, cx: &mut Context, contact: &Contact) {
        println!("{} leaves {}", cx.name(), cx.name_of(contact.other));
    }
}
"#;

/// One level triangle, 2 m up.
fn write_statue(project: &TestProject) {
    let model = json!({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0, "translation": [0, 2, 0]}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{
            "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3",
            "min": [0, 0, 0], "max": [1, 0, 1],
        }],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "buffers": [{"uri": "statue.bin", "byteLength": 36}],
    });
    let corners = [0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 1.0, 0.0, 0.0];
    project.write("assets/statue.gltf", model.to_string());
    project.write("assets/statue.bin", corners.map(f32::to_le_bytes).concat());
}

#[test]
fn a_yard_of_bodies_is_identical_both_ways_and_across_a_reload() {
    let project = TestProject::with(PLUGINS);
    write_statue(&project);
    let mut drive = project.drive_with("Yard", "Yard");
    drive.just("save");

    drive.spawn_with("Crate", "Collider");
    for (selected, lines) in [("Crate", 6), ("Yard", 0)] {
        drive.ok(json!({"do": "select", "entity": selected}));
        let markers = drive.just("markers");
        assert_eq!(items(&markers["markers"]).len(), lines);
    }
    drive.just("undo");

    drive.logs();
    drive.play(70);
    let mut in_editor = drive.logs();
    drive.build_edited(&project, "u32 = 1", "u32 = 2");
    assert!(drive.logs().contains(&"edition 2".into()));
    drive.step(80);
    in_editor.extend(drive.logs());
    drive.finish();
    let in_game = project.run_native(150).ok();
    assert_eq!(in_editor, in_game.lines().collect::<Vec<_>>());
    let expected = [
        "thrown at [0, 1, 0]",
        "Hero meets Gate with 0 Ns",
        "Ball meets Floor with 6 Ns",
        "Hero leaves Gate",
        "Statue is 2.0 m high",
        "Wall is 0.3 m ahead",
    ];
    assert_eq!(in_editor[..expected.len()], expected);

    let verdict = project.tenon("verify", &["--frames", "200"]).ok();
    assert_mentions(&verdict, &["All 200 frames"]);
}

const LIFT_AND_TRIGGER: &str = r#"
#[derive(ComponentPlugin)]
struct Lift;

impl ScenePlugin for Lift {
    fn on_fixed_update(&mut self, cx: &mut Context, dt: f32) {
        if cx.frame() > 0 { cx.transform_mut().translation += Vec3::splat(8.0) * dt }
    }
}

#[derive(ComponentPlugin)]
struct Rider;

impl ScenePlugin for Rider {
    fn on_fixed_update(&mut self, cx: &mut Context, dt: f32) {
        cx.move_character(Vec3::NEG_Y * dt);
    }

    fn on_update(&mut self, cx: &mut Context, _: f32) {
        let zone = cx.find("Zone").unwrap();
        let floor = cx.position_of(cx.find("Lift").unwrap()) + Vec3::Y * 0.5;
        assert!(cx.position().distance(floor) < 0.005, "{} is off {floor}", cx.position());
        match cx.frame() {
            2 | 4 => cx.set_enabled(zone, cx.frame() == 4),
            6 | 14 => cx.set_component_enabled::<Zone>(zone, cx.frame() == 14),
            8 | 10 | 16 | 18 => cx.set_position(zone, Vec3::X * [900.0, 0.0][cx.frame() as usize % 8 / 2]),
            20 => cx.remove_builtin::<Collider>(zone),
            _ => {}
        }
    }
}

#[derive(ComponentPlugin)]
struct Zone;

impl ScenePlugin for Zone {
    fn on_contact(&mut self, cx: &mut Context, contact: &Contact) {
        if cx.name_of(contact.other) == "Rider" { println!("in at {}", cx.frame()) }
    }

    fn on_contact_end(&mut self, cx: &mut Context, contact: &Contact) {
        if cx.name_of(contact.other) == "Rider" { println!("out at {}", cx.frame()) }
    }
}
"#;

#[test]
fn a_rider_stays_on_its_lift_and_a_trigger_hears_an_end_for_each_beginning() {
    let (project, mut drive) = TestProject::with(LIFT_AND_TRIGGER).driven();
    for (name, builtin) in [
        ("Lift", "Collider"),
        ("Rider", "CharacterController"),
        ("Zone", "Collider"),
    ] {
        drive.spawn_with(name, name);
        drive.ok(json!({"do": "add", "entity": name, "type": builtin}));
    }
    drive.set("Lift", "Transform", "translation.y", -0.5);
    drive.set("Zone", "Collider", "trigger", true);
    drive.set("Zone", "Collider", "size", json!([99, 99, 99]));
    drive.save_and_finish();
    // It misses the contact of frames 11 to 17, which began while its component was disabled.
    let heard = [0, 3, 5, 9, 19, 21]
        .into_iter()
        .zip(["in", "out"].repeat(3));
    let heard: Vec<_> = heard
        .map(|(frame, way)| format!("{way} at {frame}"))
        .collect();
    assert_eq!(project.both_ways(24), heard);
}
