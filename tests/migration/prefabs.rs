//! Prefabs: instances, overrides, nesting, and files that change or go.

use super::look_at_files;
use crate::support::{Drive, Json, LIB, MAIN, TestProject, json};

const TANK: &str = "assets/tank.prefab.json";
const SQUAD: &str = "assets/squad.prefab.json";

const SOURCE: &str = r#"
#[derive(ComponentPlugin)]
#[plugin(expose_all)]
struct Gun { damage: u32, ammo: Vec<u8>, hull: EntityRef }
impl ScenePlugin for Gun {
    fn on_start(&mut self, cx: &mut Context) {
        let is_own = cx.resolve(self.hull) == cx.parent(cx.entity());
        println!("{}: {} {:?} {is_own}", cx.name_of(self.hull), self.damage, self.ammo);
    }
    fn on_editor_changed(&mut self, cx: &mut Context, field: &str) {
        println!("{} of {}", field, cx.name_of(self.hull));
    }
}

#[derive(ComponentPlugin)]
struct Factory { #[attribute] makes: PrefabRef }
impl ScenePlugin for Factory {
    fn on_update(&mut self, cx: &mut Context, _: f32) { cx.instantiate(&self.makes).unwrap(); }
}
"#;

/// Two instances, A and B, of a tank whose child Barrel has a Gun.
fn two_tanks() -> (TestProject, Drive) {
    let (project, mut drive) = TestProject::with(SOURCE).driven();
    drive.ok(json!({"do": "spawn", "name": "Tank"}));
    let values = json!({"damage": 10, "ammo": [1], "hull": "Tank"});
    drive.spawn_set("Barrel", "Gun", &values);
    drive.ok(json!({"do": "reparent", "entity": "Barrel", "parent": "Tank"}));
    drive.ok(json!({"do": "make_prefab", "entity": "Tank", "path": TANK}));
    drive.ok(json!({"do": "rename", "entity": "Tank", "name": "A"}));
    drive.ok(json!({"do": "spawn", "name": "B", "prefab": TANK}));
    (project, drive)
}

#[track_caller]
fn gun(drive: &mut Drive, path: &str, field: &str) -> Json {
    let id = drive.at(path);
    drive.get(&id, "Gun")[field].take()
}

#[track_caller]
fn open(drive: &mut Drive, path: &str) {
    drive.just("save");
    drive.ok(json!({"do": "open", "path": path}));
}

#[test]
fn overrides_are_reverted_applied_and_kept_through_changes_to_the_prefab() {
    let (project, mut drive) = two_tanks();
    let barrel = drive.at("A/Barrel");
    let on_damage =
        |command: &str| json!({"do": command, "entity": barrel, "type": "Gun", "field": "damage"});
    let damages =
        |drive: &mut Drive| ["A/Barrel", "B/Barrel"].map(|path| gun(drive, path, "damage"));
    drive.set(&barrel, "Gun", "damage", 20);
    assert_eq!(drive.block(&barrel, "Gun")["set"], json!(["damage"]));
    assert_eq!(damages(&mut drive), [20, 10]);
    drive.ok(on_damage("unset"));
    assert_eq!(damages(&mut drive), [10, 10]);
    drive.just("undo");
    let original = project.read(TANK);
    drive.logs();
    drive.ok(on_damage("apply"));
    assert_eq!(drive.logs(), ["damage of B"]);
    assert_eq!(drive.block(&barrel, "Gun")["set"], json!([]));
    assert_eq!(damages(&mut drive), [20, 20]);
    drive.just("undo");
    assert_eq!(damages(&mut drive), [20, 10]);
    assert_eq!(project.read(TANK), original);
    drive.set(&barrel, "Gun", "ammo[0]", 2);
    assert_eq!(gun(&mut drive, "B/Barrel", "ammo"), json!([1]));

    open(&mut drive, TANK);
    drive.ok(json!({"do": "spawn", "name": "Turret"}));
    drive.ok(json!({"do": "rename", "entity": "Barrel", "name": "Cannon"}));
    drive.ok(json!({"do": "reparent", "entity": "Cannon", "parent": "Turret"}));
    drive.set("Cannon", "Gun", "damage", 11);
    open(&mut drive, MAIN);
    let renamed = "#[attribute(was = \"damage\")] power: f32";
    project.replace(LIB, "damage: u32", renamed);
    drive.build_edited(&project, "self.damage", "self.power");
    let powers = ["A/Turret/Cannon", "B/Turret/Cannon"].map(|path| gun(&mut drive, path, "power"));
    assert_eq!(powers, [20.0, 11.0]);
    assert_eq!(drive.at("A/Turret/Cannon"), barrel);
}

#[test]
fn nested_prefabs_reach_the_game_and_what_code_spawns_next() {
    let (project, mut drive) = two_tanks();
    drive.ok(json!({"do": "spawn", "name": "Squad"}));
    drive.ok(json!({"do": "reparent", "entity": ["A", "B"], "parent": "Squad"}));
    let barrel = drive.at("Squad/B/Barrel");
    drive.set(&barrel, "Gun", "damage", 20);
    drive.ok(json!({"do": "make_prefab", "entity": "Squad", "path": SQUAD}));
    let barrel = drive.at("Squad/B/Barrel");
    drive.set(&barrel, "Gun", "ammo", json!([7]));
    drive.spawn_set("F", "Factory", &json!({"makes": SQUAD}));
    drive.just("save");
    let expected = [
        "A: 10 [1] true",
        "B: 20 [7] true",
        "A: 10 [1] true",
        "B: 20 [1] true",
    ];
    assert_eq!(drive.played(1), expected);
    assert_eq!(project.native_lines(1), expected);

    drive.just("play");
    project.replace(TANK, "\"damage\": 10", "\"damage\": 15");
    look_at_files(&mut drive);
    drive.logs();
    drive.step(1);
    assert_eq!(drive.logs(), ["A: 15 [1] true", "B: 20 [1] true"]);
    drive.just("stop");
    assert_eq!(gun(&mut drive, "Squad/A/Barrel", "damage"), 15);

    drive.ok(json!({"do": "move_asset", "from": TANK, "to": "assets/units/tank.prefab.json"}));
    assert_eq!(gun(&mut drive, "Squad/B/Barrel", "ammo"), json!([7]));
    open(&mut drive, "assets/units/tank.prefab.json");
    drive.fails_with(json!({"do": "spawn", "prefab": SQUAD}), &["contain itself"]);
}

#[test]
fn a_prefab_that_is_missing_or_inside_itself_costs_its_instances_nothing() {
    let (project, mut drive) = two_tanks();
    let barrel = drive.at("A/Barrel");
    drive.set(&barrel, "Gun", "damage", 20);
    drive.ok(json!({"do": "spawn", "name": "Flag", "parent": barrel}));
    drive.just("save");
    let (tank, root) = (project.read(TANK), drive.at("A"));
    let with = |entity: String| tank.replace("\"#end\"", &format!("\"5\": {entity}, \"#end\""));

    let inside_itself = with(json!({"parent": root, "prefab": {"path": TANK}}).to_string());
    project.write(TANK, inside_itself);
    look_at_files(&mut drive);
    drive.assert_logged(&["tank.prefab.json contains itself"]);
    std::fs::remove_file(project.dir().join(TANK)).unwrap();
    look_at_files(&mut drive);
    drive.assert_logged(&["tank.prefab.json is missing"]);
    assert_eq!(drive.tree("A"), ["A", "A/Flag"]);
    drive.set("A", "Transform", "translation.x", 1);
    open(&mut drive, MAIN);

    // As a merge can leave it, with a child of an entity that is gone.
    let merged = with(json!({"name": "Stray", "parent": "6", "order": -1}).to_string());
    project.write(TANK, merged);
    look_at_files(&mut drive);
    let tree = ["A", "A/Barrel", "A/Barrel/Flag", "A/Stray"];
    assert_eq!(drive.tree("A"), tree);
    assert_eq!(gun(&mut drive, "A/Barrel", "damage"), 20);
}
