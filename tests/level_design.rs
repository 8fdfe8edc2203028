//! Overrides inside lists, unpacking instances, and fitting colliders.

use crate::support::{Drive, Json, LIB, MAIN, TestProject, assert_mentions, json, repository};

const TANK: &str = "assets/tank.prefab.json";
const SQUAD: &str = "assets/squad.prefab.json";

const SOURCE: &str = r#"
#[derive(Attribute, Clone, Default, PartialEq)]
struct Weapon { name: String, damage: u32, range: u32 }

#[derive(ComponentPlugin)]
#[plugin(expose_all)]
struct Rack { weapons: Vec<Weapon>, owner: EntityRef, armour: u32 }
impl ScenePlugin for Rack {
    fn on_start(&mut self, _: &mut Context) {
        let all = self.weapons.iter().map(|it| format!("{}:{}:{}", it.name, it.damage, it.range));
        println!("{}", all.collect::<Vec<_>>().join(" "));
    }
}
#[actions]
impl Rack {
    fn sharpen(&mut self, _: &mut Context) { self.weapons[0].range += 100; }
}
"#;

/// Two instances, A and B, of a tank whose child Turret has a Rack.
fn two_tanks() -> (TestProject, Drive) {
    let (project, mut drive) = TestProject::with(SOURCE).driven();
    drive.ok(json!({"do": "spawn", "name": "Tank"}));
    let weapons = json!([
        {"name": "Sword", "damage": 10, "range": 1},
        {"name": "Bow", "damage": 5, "range": 9},
    ]);
    let values = json!({"weapons": weapons, "owner": "Tank", "armour": 3});
    drive.spawn_set("Turret", "Rack", &values);
    drive.ok(json!({"do": "reparent", "entity": "Turret", "parent": "Tank"}));
    drive.ok(json!({"do": "make_prefab", "entity": "Tank", "path": TANK}));
    drive.ok(json!({"do": "rename", "entity": "Tank", "name": "A"}));
    drive.ok(json!({"do": "spawn", "name": "B", "prefab": TANK}));
    (project, drive)
}

/// Sends a command about a field of the Rack at `path`, with the further keys of `more`.
#[track_caller]
fn edit(drive: &mut Drive, path: &str, command: &str, field: &str, mut more: Json) {
    let keys = json!({"do": command, "entity": drive.at(path), "type": "Rack", "field": field});
    (more.as_object_mut().unwrap()).extend(keys.as_object().unwrap().clone());
    drive.ok(more);
}

#[track_caller]
fn set(drive: &mut Drive, path: &str, field: &str, value: impl Into<Json>) {
    edit(drive, path, "set", field, json!({"value": value.into()}));
}

/// The weapons as the plugin prints them.
#[track_caller]
fn weapons(drive: &mut Drive, path: &str) -> String {
    let id = drive.at(path);
    let rack = drive.get(&id, "Rack");
    let text = |it: &Json| {
        let damage = it.get("damage").unwrap_or(&it["power"]);
        format!("{}:{damage}:{}", it["name"].as_str().unwrap(), it["range"])
    };
    Vec::from_iter(rack["weapons"].as_array().unwrap().iter().map(text)).join(" ")
}

#[track_caller]
fn overrides(drive: &mut Drive, path: &str) -> Json {
    let id = drive.at(path);
    drive.block(&id, "Rack")["set"].take()
}

#[track_caller]
fn unused(drive: &mut Drive, path: &str) -> Json {
    let id = drive.at(path);
    drive.unused(&id, "Rack")
}

/// Changes a prefab in a tab of its own, saves it, and goes back to the scene.
#[track_caller]
fn in_prefab(drive: &mut Drive, path: &str, change: impl FnOnce(&mut Drive)) {
    drive.ok(json!({"do": "open_beside", "path": path}));
    change(drive);
    drive.just("save");
    drive.ok(json!({"do": "open_beside", "path": MAIN}));
}

#[test]
fn an_overridden_item_leaves_the_rest_of_its_list_to_the_prefab() {
    let (project, mut drive) = two_tanks();
    let (a, turret) = ("A/Turret", "Tank/Turret");
    set(&mut drive, a, "weapons[1].damage", 40);
    assert_eq!(overrides(&mut drive, a), json!(["weapons[1].damage"]));
    in_prefab(&mut drive, TANK, |drive| {
        set(drive, turret, "weapons[0].damage", 11);
        set(drive, turret, "weapons[1].range", 8);
        edit(drive, turret, "insert_item", "weapons", json!({"index": 0}));
        set(drive, turret, "weapons[0].name", "Club");
    });
    let expected = [
        "Club:0:0 Sword:11:1 Bow:40:8",
        "Club:0:0 Sword:11:1 Bow:5:8",
    ];
    assert_eq!(weapons(&mut drive, a), expected[0]);
    assert_eq!(overrides(&mut drive, a), json!(["weapons[2].damage"]));
    drive.just("save");
    assert_eq!(drive.played(1), expected);
    assert_eq!(project.native_lines(1), expected);
    assert!(!project.tenon("check", &[]).ok().contains("unused"));

    edit(&mut drive, a, "unset", "weapons[2].damage", json!({}));
    assert_eq!(weapons(&mut drive, a), expected[1]);
    drive.just("undo");
    let id = drive.at(a);
    drive.act(&id, "Rack.sharpen");
    drive.just("play");
    set(&mut drive, a, "weapons[1].range", 2);
    drive.just("stop");
    drive.just("keep_tuned");
    let all = json!(["weapons[0].range", "weapons[1].range", "weapons[2].damage"]);
    assert_eq!(overrides(&mut drive, a), all);

    let before = project.read(TANK);
    edit(&mut drive, a, "apply", "weapons[2].damage", json!({}));
    assert_eq!(weapons(&mut drive, "B/Turret"), expected[0]);
    assert_eq!(weapons(&mut drive, a), "Club:0:100 Sword:11:2 Bow:40:8");
    assert_eq!(overrides(&mut drive, a), json!([all[0], all[1]]));
    drive.just("undo");
    assert_eq!(
        (project.read(TANK), overrides(&mut drive, a)),
        (before, all)
    );

    // The file must stand by itself once the earlier name is dropped.
    drive.just("save");
    let was = "#[attribute(was = \"damage\")] ";
    project.replace(LIB, "damage: u32", &format!("{was}power: u32"));
    drive.build_edited(&project, "it.damage", "it.power");
    drive.just("save");
    drive.ok(json!({"do": "open_beside", "path": TANK}));
    drive.just("save");
    drive.just("migrate");
    drive.finish();
    project.replace(LIB, was, "");
    assert!(!project.read(MAIN).contains("damage"));
    let mut drive = project.drive_built();
    assert_eq!(weapons(&mut drive, a), "Club:0:100 Sword:11:2 Bow:40:8");
}

#[test]
fn an_override_whose_item_has_gone_is_kept_until_it_is_moved_or_discarded() {
    let (project, mut drive) = two_tanks();
    let a = "A/Turret";
    set(&mut drive, a, "weapons[0].damage", 40);
    set(&mut drive, a, "weapons[0].range", 4);
    drive.just("save");
    in_prefab(&mut drive, TANK, |drive| {
        edit(
            drive,
            "Tank/Turret",
            "remove_item",
            "weapons",
            json!({"index": 0}),
        );
    });
    assert_eq!(weapons(&mut drive, a), "Bow:5:9");
    let (damage, range) = ("weapons.removed[0].damage", "weapons.removed[0].range");
    assert_eq!(unused(&mut drive, a), json!({damage: 40, range: 4}));
    drive.assert_logged(&[damage, "its item is no longer in the list"]);
    assert_mentions(&project.tenon("check", &[]).ok(), &[damage, "40 is unused"]);

    in_prefab(&mut drive, TANK, |drive| drop(drive.just("undo")));
    assert_eq!(weapons(&mut drive, a), "Sword:40:4 Bow:5:9");
    in_prefab(&mut drive, TANK, |drive| drop(drive.just("redo")));
    let from = json!({"from": damage});
    edit(&mut drive, a, "take_unused", "weapons[0].damage", from);
    edit(&mut drive, a, "discard_unused", range, json!({}));
    assert_eq!(weapons(&mut drive, a), "Bow:40:9");
    assert_eq!(overrides(&mut drive, a), json!(["weapons[0].damage"]));
    assert_eq!(unused(&mut drive, a), json!({}));
}

/// A squad of the two tanks, in which B's bow does 20.
fn squad() -> (TestProject, Drive) {
    let (project, mut drive) = two_tanks();
    set(&mut drive, "B/Turret", "weapons[1].damage", 20);
    drive.ok(json!({"do": "spawn", "name": "Squad"}));
    drive.ok(json!({"do": "reparent", "entity": ["A", "B"], "parent": "Squad"}));
    drive.ok(json!({"do": "make_prefab", "entity": "Squad", "path": SQUAD}));
    (project, drive)
}

#[test]
fn items_are_overridden_and_applied_through_nested_prefabs() {
    let (_project, mut drive) = squad();
    let (a, b) = ("Squad/A/Turret", "Squad/B/Turret");
    set(&mut drive, b, "weapons[1].range", 2);
    set(&mut drive, a, "weapons[0].damage", 7);
    edit(&mut drive, a, "apply", "weapons", json!({}));
    in_prefab(&mut drive, TANK, |drive| {
        let (turret, moved) = ("Tank/Turret", json!({"from": 1, "to": 0}));
        edit(drive, turret, "move_item", "weapons", moved);
        set(drive, turret, "weapons[1].range", 6);
    });
    assert_eq!(weapons(&mut drive, a), "Bow:5:9 Sword:7:6");
    assert_eq!(weapons(&mut drive, b), "Bow:20:2 Sword:10:6");
    assert_eq!(overrides(&mut drive, a), json!([]));
}

#[test]
fn an_unpacked_instance_keeps_its_ids_values_and_references() {
    let (project, mut drive) = two_tanks();
    in_prefab(&mut drive, TANK, |drive| {
        for name in ["Hatch", "Aerial"] {
            drive.ok(json!({"do": "spawn", "name": name}));
        }
    });
    let [root, turret, hatch, aerial] =
        ["A", "A/Turret", "A/Hatch", "A/Aerial"].map(|it| drive.at(it));
    set(&mut drive, "A/Turret", "weapons[1].damage", 40);
    set(&mut drive, "A/Turret", "armour", 9);
    set(&mut drive, "B/Turret", "owner", turret.clone());
    drive.set(&aerial, "Transform", "translation.y", 2);
    drive.ok(json!({"do": "delete", "entity": hatch}));
    drive.ok(json!({"do": "rename", "entity": turret, "name": "Top"}));
    drive.ok(json!({"do": "spawn", "name": "Flag", "parent": turret}));
    drive.ok(json!({"do": "spawn", "name": "Trailer", "parent": root}));
    in_prefab(&mut drive, TANK, |drive| {
        drive.ok(json!({"do": "delete", "entity": "Aerial"}));
    });
    drive.build_edited(&project, ", armour: u32", "");
    drive.just("save");
    let (packed, rack) = (project.read(MAIN), drive.get(&turret, "Rack"));
    let tree = ["A", "A/Top", "A/Top/Flag", "A/Trailer"];

    let unpack = |entity: &str| json!({"do": "unpack", "entity": entity});
    drive.fails_with(unpack(&turret), &["\"Top\" is inside an instance"]);
    drive.fails_with(unpack("Cube"), &["\"Cube\"", "not an instance"]);
    drive.just("play");
    drive.fails_with(unpack("A"), &["stop the game"]);
    drive.just("stop");
    drive.ok(unpack("A"));
    assert_eq!(drive.tree("A"), tree);
    drive.just("undo");
    drive.just("save");
    assert_eq!(project.read(MAIN), packed);
    drive.just("redo");
    in_prefab(&mut drive, TANK, |drive| {
        set(drive, "Tank/Turret", "weapons[0].damage", 11)
    });
    drive.save_and_finish();

    let mut drive = project.drive_built();
    assert_eq!(drive.tree("A"), tree);
    assert_eq!(
        [drive.at("A"), drive.at("A/Top")],
        [root.clone(), turret.clone()]
    );
    assert_eq!(drive.get(&turret, "Rack"), rack);
    assert_eq!(weapons(&mut drive, "B/Turret"), "Sword:11:1 Bow:5:9");
    let other = drive.at("B/Turret");
    assert_eq!(
        drive.get(&other, "Rack")["owner"],
        json!({"$entity": turret})
    );
    assert_mentions(
        &drive.unused(&root, "Transform").to_string(),
        &["Transform.translation"],
    );
    assert_eq!(unused(&mut drive, "A/Top")["armour"], 9);
    drive.build_edited(
        &project,
        "owner: EntityRef",
        "owner: EntityRef, armour: u32",
    );
    assert_eq!(drive.get(&turret, "Rack")["armour"], 9);
}

#[test]
fn unpacking_leaves_nested_instances_to_their_prefabs() {
    let (project, mut drive) = squad();
    let b = "Squad/B/Turret";
    set(&mut drive, b, "weapons[1].range", 2);
    let (inner, doomed) = (drive.at(b), drive.at("Squad/A/Turret"));
    drive.ok(json!({"do": "delete", "entity": doomed}));
    drive.ok(json!({"do": "spawn", "name": "Flag", "parent": inner}));
    drive.spawn_set("Watcher", "Rack", &json!({"owner": inner}));
    let (tree, tank) = (drive.tree("Squad"), drive.at("Squad/B"));

    let saved = project.read(TANK);
    project.write(TANK, "{");
    drive.build();
    let unpack = json!({"do": "unpack", "entity": "Squad"});
    drive.fails_with(unpack.clone(), &["cannot be unpacked", TANK]);
    project.write(TANK, saved);
    drive.build();
    drive.ok(unpack);
    in_prefab(&mut drive, TANK, |drive| {
        set(drive, "Tank/Turret", "weapons[0].damage", 11)
    });
    assert_eq!(
        (drive.tree("Squad"), drive.at("Squad/B")),
        (tree, tank.clone())
    );
    assert_eq!(weapons(&mut drive, b), "Sword:11:1 Bow:20:2");
    let inner = drive.at(b);
    assert_eq!(
        drive.get("Watcher", "Rack")["owner"],
        json!({"$entity": inner})
    );
    assert_eq!(drive.get(&inner, "Rack")["owner"], json!({"$entity": tank}));
    drive.just("save");
    assert!(!project.read(MAIN).contains(SQUAD));
}

#[test]
fn a_new_collider_fits_its_mesh_and_a_stored_one_stays() {
    let project = TestProject::new();
    let castle = repository().join("examples/tower-defence/assets/models/castle.glb");
    project.write("assets/castle.glb", std::fs::read(castle).unwrap());
    let model = |path| json!({"model": {"$asset": path}});
    let entities = json!({
        "1": {"name": "Old", "components": {"Mesh": model("assets/castle.glb"), "Collider": {}}},
        "2": {"name": "New", "components": {"Mesh": model("assets/castle.glb")}},
        "3": {"name": "Ball", "parent": "4",
            "components": {"Mesh": {"primitive": "Sphere"}, "Transform": {"translation": [2, 0, 0]}}},
        "4": {"name": "Group"},
        "5": {"name": "Floor", "parent": "4", "components": {"Mesh": {"primitive": "Plane"}}},
        "6": {"name": "Lost", "components": {"Mesh": model("assets/lost.glb")}},
    });
    project.write(MAIN, json!({"format": 1, "entities": entities}).to_string());
    let mut drive = project.drive();
    let extent = |drive: &mut Drive, entity: &str| {
        let collider = drive.get(entity, "Collider");
        json!([collider["size"], collider["offset"]])
    };
    let unit = json!([[1.0, 1.0, 1.0], [0.0, 0.0, 0.0]]);
    for entity in ["Ball", "Group", "Floor", "Lost", "New"] {
        drive.ok(json!({"do": "add", "entity": entity, "type": "Collider"}));
    }
    for entity in ["Old", "Ball", "Group", "Lost"] {
        assert_eq!(extent(&mut drive, entity), unit, "{entity}");
    }
    assert_eq!(drive.block("Ball", "Collider")["set"], json!(["shape"]));
    assert_eq!(drive.get("Ball", "Collider")["shape"], "Sphere");
    assert_eq!(extent(&mut drive, "Floor")[0], json!([1.0, 0.01, 1.0]));
    let fitted = extent(&mut drive, "New");
    let [height, centre] = [0, 1].map(|it| fitted[it][1].as_f64().unwrap());
    assert!(
        height > 1.5 && (centre - height / 2.0).abs() < 0.1,
        "{fitted}"
    );
    drive.just("undo");
    assert_eq!(drive.types("New"), ["Transform", "Mesh"]);
    drive.just("redo");

    // `size` stretches the shape Mesh, so a fitted one must not be carried over.
    drive.set("New", "Collider", "shape", "Mesh");
    assert_eq!(extent(&mut drive, "New"), unit);
    drive.set("New", "Collider", "shape", "Box");
    assert_eq!(extent(&mut drive, "New"), fitted);

    let fit = |entity| json!({"do": "fit_collider", "entity": entity});
    drive.ok(fit("Old"));
    assert_eq!(extent(&mut drive, "Old"), fitted);
    drive.just("undo");
    assert_eq!(extent(&mut drive, "Old"), unit);
    drive.ok(fit("Group"));
    assert_eq!(
        extent(&mut drive, "Group"),
        json!([[3.0, 1.0, 1.0], [1.0, 0.0, 0.0]])
    );
    drive.fails_with(fit("Lost"), &["assets/lost.glb"]);
    drive.spawn_with("Zone", "Collider");
    drive.fails_with(fit("Zone"), &["\"Zone\" has no mesh"]);
    drive.ok(json!({"do": "remove", "entity": "Zone", "type": "Collider"}));
    drive.fails_with(fit("Zone"), &["\"Zone\" has no Collider"]);
}
