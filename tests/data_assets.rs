//! Data assets, and resources' first values: in the editor, through reloads and faults, and in the game.

use crate::support::{Drive, TestProject, assert_mentions, json};

const RIFLE: &str = "assets/rifle.data.json";
const RULES: &str = "assets/rules.data.json";

const SOURCE: &str = r#"
use tenon_kit::{DataAsset, DataRef};

#[derive(DataAsset)]
struct Weapon { #[attribute(default = 10, range = 1..)] damage: u32, upgrade: DataRef<Weapon> }

#[derive(DataAsset)]
struct Armour { #[attribute(required)] look: TextureRef }

#[derive(Resource)]
struct Rules { #[attribute(default = 3)] lives: u32, #[attribute] coins: u32 }

#[derive(ComponentPlugin)]
struct Turret { #[attribute] weapon: DataRef<Weapon> }

impl ScenePlugin for Turret {
    fn on_update(&mut self, cx: &mut Context, _: f32) {
        /* trap */
        cx.resource_mut::<Rules>().coins += 1;
        let (weapon, rules) = (cx.data(&self.weapon), cx.resource::<Rules>());
        let count = cx.all_data::<Weapon>().len();
        println!("{} of {count}, {} lives, {} coins", weapon.damage, rules.lives, rules.coins);
    }
}
"#;

fn make(drive: &mut Drive, type_name: &str, path: &str) {
    drive.ok(json!({"do": "new_data", "type": type_name, "path": path}));
}

fn set(drive: &mut Drive, type_name: &str, field: &str, value: u32) {
    drive.ok(json!({"do": "set", "type": type_name, "field": field, "value": value}));
}

fn open(drive: &mut Drive, path: &str) {
    drive.ok(json!({"do": "open_beside", "path": path}));
}

fn next_line(drive: &mut Drive) -> String {
    drive.step(1);
    drive.logs().pop().unwrap()
}

/// A turret with a rifle of 25, and 5 lives. All is saved, and the scene is active.
fn armed() -> (TestProject, Drive) {
    let project = TestProject::with(SOURCE);
    let mut drive = project.drive_with("T", "Turret");
    for (type_name, path, field, value) in [
        ("Weapon", RIFLE, "damage", 25),
        ("Rules", RULES, "lives", 5),
    ] {
        make(&mut drive, type_name, path);
        set(&mut drive, type_name, field, value);
        drive.just("save");
    }
    open(&mut drive, "scenes/main.scene.json");
    drive.set("T", "Turret", "weapon", RIFLE);
    drive.just("save");
    (project, drive)
}

#[test]
fn both_builds_read_the_files_and_check_covers_them() {
    let (project, mut drive) = armed();
    open(&mut drive, RIFLE);
    drive.fails_with(
        json!({"do": "spawn", "name": "X"}),
        &["holds only its values"],
    );
    drive.fails_with(
        json!({"do": "set", "type": "Weapon", "field": "damage", "value": 0}),
        &["damage", "1"],
    );
    drive.fails_with(
        json!({"do": "save_as", "path": "assets/x.prefab.json"}),
        &[".data.json"],
    );
    drive.fails_with(
        json!({"do": "new_data", "type": "Rules", "path": "assets/b.data.json"}),
        &[RULES],
    );
    drive.fails_with(
        json!({"do": "new_data", "type": "Turret", "path": "assets/b.data.json"}),
        &["neither"],
    );
    drive.fails_with(
        json!({"do": "new_data", "type": "Weapon", "path": RIFLE}),
        &["exists already"],
    );
    open(&mut drive, "scenes/main.scene.json");
    drive.fails_with(
        json!({"do": "add", "entity": "T", "type": "Weapon"}),
        &["not a component"],
    );
    drive.finish();

    assert_eq!(
        project.both_ways(2),
        ["25 of 1, 5 lives, 1 coins", "25 of 1, 5 lives, 2 coins"]
    );
    project.tenon("check", &[]).ok();

    let mut drive = project.drive_built();
    make(&mut drive, "Armour", "assets/mail.data.json");
    open(&mut drive, "scenes/main.scene.json");
    drive.set("T", "Turret", "weapon", "assets/mail.data.json");
    assert_eq!(
        drive.block("T", "Turret")["flags"][0]["message"],
        "assets/mail.data.json holds no Weapon"
    );
    drive.just("play");
    assert_mentions(
        &drive.step_into_fault(1),
        &["Turret.on_update", "mail.data.json", "holds no `Weapon`"],
    );
    drive.save_and_finish();
    project.write("assets/again.data.json", project.read(RULES));
    project.write(
        "assets/lost.data.json",
        project.read(RIFLE).replace("Weapon", "Spell"),
    );
    assert_mentions(
        &project.tenon("check", &[]).failed_report(),
        &[
            "holds no `Weapon`",
            "it is required",
            "takes its first values from",
            "no code has this data asset",
        ],
    );
}

#[test]
fn edits_reach_the_running_game_and_outlast_it() {
    let (project, mut drive) = armed();
    drive.play(1);
    open(&mut drive, RIFLE);
    set(&mut drive, "Weapon", "damage", 30);
    assert_eq!(next_line(&mut drive), "30 of 1, 5 lives, 2 coins");
    drive.just("undo");
    assert_eq!(next_line(&mut drive), "25 of 1, 5 lives, 3 coins");
    drive.just("redo");
    assert_eq!(drive.get("T", "Turret")["weapon"]["$asset"], RIFLE);

    open(&mut drive, RULES);
    set(&mut drive, "Rules", "lives", 9);
    assert_eq!(next_line(&mut drive), "30 of 1, 9 lives, 4 coins");
    drive.ok(json!({"do": "unset", "type": "Rules", "field": "lives"}));
    assert_eq!(
        drive.ok(json!({"do": "get", "type": "Rules"}))["value"]["lives"],
        3
    );
    assert_eq!(next_line(&mut drive), "30 of 1, 3 lives, 5 coins");
    drive.ok(json!({"do": "close", "discard": true}));
    assert_eq!(next_line(&mut drive), "30 of 1, 5 lives, 6 coins");

    // A reload and a fault both put the game on new guests, which need the unsaved values too.
    let trapped = SOURCE.replace("/* trap */", "assert!(cx.frame() != 7);");
    drive.build_source(&project, &trapped);
    assert_eq!(next_line(&mut drive), "30 of 1, 5 lives, 7 coins");
    drive.step_into_fault(1);
    drive.build_source(&project, SOURCE);
    assert!(next_line(&mut drive).starts_with("30 of 1, 5 lives"));

    drive.just("stop");
    open(&mut drive, RIFLE);
    assert_eq!(drive.played(1), ["30 of 1, 5 lives, 1 coins"]);
    assert_eq!(drive.status()["scene"]["path"], RIFLE);
    drive.save_and_finish();
    assert_mentions(&project.read(RIFLE), &[": 30"]);
}

#[test]
fn files_follow_renames_moves_and_changes_on_disk() {
    let (project, mut drive) = armed();
    // A rename is an unsaved edit of an open document, and that would stand in for the file.
    open(&mut drive, RIFLE);
    drive.just("close");
    open(&mut drive, "scenes/main.scene.json");
    drive.play(1);
    let renamed = (SOURCE.replace("Weapon", "Gun").replace("damage", "hurt"))
        .replace(
            "struct Gun { #[attribute(",
            "#[plugin(was = \"Weapon\")] struct Gun { #[attribute(was = \"damage\", ",
        )
        .replace("default = 3", "default = 4");
    drive.build_source(&project, &renamed);
    assert_eq!(next_line(&mut drive), "25 of 1, 5 lives, 2 coins");

    project.write("assets/copy.data.json", project.read(RIFLE));
    project.replace(RIFLE, ": 25", ": 26");
    let deadline = std::time::Instant::now() + std::time::Duration::from_secs(60);
    while let line = next_line(&mut drive)
        && !line.starts_with("26 of 2")
    {
        assert!(std::time::Instant::now() < deadline, "{line}");
        std::thread::sleep(std::time::Duration::from_millis(50));
    }
    drive.just("stop");
    drive.ok(json!({"do": "move_asset", "from": RIFLE, "to": "assets/guns/long.data.json"}));
    drive.just("migrate");
    assert_mentions(
        &project.read("assets/guns/long.data.json"),
        &["\"Gun\"", "\"hurt\""],
    );
    assert_eq!(drive.played(1), ["26 of 2, 5 lives, 1 coins"]);
}

#[test]
fn the_projects_first_values_win_over_a_packages() {
    let (project, mut drive) = armed();
    let packaged = project.read(RULES).replace("\"lives\": 5", "\"lives\": 7");
    project.write("assets/@arena/rules.data.json", packaged);
    drive.just("build");
    assert_eq!(drive.played(1), ["25 of 1, 5 lives, 1 coins"]);
    drive.finish();
    assert_mentions(&project.tenon("check", &[]).ok(), &["0 errors"]);
    std::fs::remove_file(project.dir().join(RULES)).unwrap();
    assert_eq!(project.both_ways(1), ["25 of 1, 7 lives, 1 coins"]);
}
