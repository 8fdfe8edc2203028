//! The Assets panel.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use egui::{Key, Modifiers, Rect, Role, pos2, vec2};
use egui_kittest::kittest::Queryable;
use tenon_core::{Look, Origin};

use super::harness::Window;
use crate::asset_files::png;
use crate::support::{LIB, MAIN, TestProject, assert_mentions, json};

#[derive(Debug)]
struct Dropped(PathBuf);

impl egui::DroppedFile for Dropped {
    fn path(&self) -> &Path {
        &self.0
    }

    fn bytes(&self) -> Result<Vec<u8>, String> {
        std::fs::read(&self.0).map_err(|error| error.to_string())
    }
}

fn drop_file(window: &mut Window, project: &TestProject, path: &str) {
    let file = Arc::new(Dropped(project.dir().join(path)));
    window.harness.input_mut().dropped_files.push(file);
    window.settle();
}

fn prefab(entities: serde_json::Value) -> String {
    json!({"format": 1, "entities": entities}).to_string()
}

/// A prefab of one cube with a picture on it.
fn painted_cube(texture: &str) -> String {
    let components = json!({"Mesh": {}, "Material": {"texture": {"$asset": texture}}});
    prefab(json!({"1": {"name": "Box", "order": 0, "components": components}}))
}

#[test]
fn shelves_hold_built_ins_then_kinds_which_drag_into_the_scene() {
    let project = TestProject::with(
        "#[derive(EntityPlugin)] #[plugin(shelf = Primitives)] struct Arch {} impl ScenePlugin for Arch {}
         #[derive(EntityPlugin)] struct Beacon {} impl ScenePlugin for Beacon {}",
    );
    let mut window = Window::built(&project);
    let (capsule, arch) = (window.item("Capsule"), window.item("Arch"));
    assert!(capsule.x < arch.x);

    window.drag(arch, pos2(600.0, 350.0));
    assert_eq!(window.selected(), ["Arch"]);
    let kind = window.view(|view| view.inspected[0].blocks[0].type_name.clone());
    assert_eq!(kind, "Arch");
    window.key(Modifiers::COMMAND, Key::Z);
    assert!(!window.has_row("Arch"));

    window.click("Entities shelf");
    let beacon = window.item("Beacon");
    window.drag(beacon, window.row("Ground"));
    assert_eq!(window.children("Ground"), ["Beacon"]);

    window.click("Lights shelf");
    let spot = window.item("Spot Light");
    window.double_click(spot);
    let look = window.view(|view| view.outline.get(view.selection[0]).unwrap().look);
    assert_eq!(look, Look::Light);

    let source = "#[derive(EntityPlugin)] struct Beacon {} impl ScenePlugin for Beacon {}";
    project.replace(LIB, source, "");
    window.until_built("the reload", |view| view.build.revision == 2);
    assert!(!window.shows("Entities shelf"));
}

#[test]
fn a_prefab_is_made_renamed_moved_placed_and_opened() {
    let project = TestProject::new();
    project.write("assets/props/readme.txt", "");
    let mut window = Window::unbuilt(&project);
    window.drag(window.row("Cube"), window.row("assets"));
    window.enter("crate");
    let origin = |window: &Window| {
        let cube = window.entity("Cube");
        window.view(|view| match view.outline.get(cube).unwrap().origin {
            Origin::Prefab(path) => path.to_owned(),
            other => panic!("{other:?}"),
        })
    };
    assert_eq!(origin(&window), "assets/crate.prefab.json");

    window.click("crate");
    window.key(Modifiers::NONE, Key::F2);
    window.enter("box");
    let tile = window.item("box");
    window.drag(tile, window.row("assets/props"));
    assert_eq!(origin(&window), "assets/props/box.prefab.json");

    window.click("Search assets");
    window.type_text("BOX");
    let tile = window.item("box");
    window.drag(tile, window.row("Ground"));
    assert_eq!(window.children("Ground").len(), 1);

    window.double_click(tile);
    window.until("the prefab", |window| window.shows("Back to main"));
    assert_eq!(window.roots().len(), 1);
    window.click("Back to main");
    assert_eq!(window.view(|view| view.scene.path.clone()).unwrap(), MAIN);
    assert_eq!(window.children("Ground").len(), 1);
}

#[test]
fn a_folder_is_made_and_a_dropped_file_is_imported_into_it() {
    let project = TestProject::new();
    project.write("../wood.png", png([200, 120, 40]));
    let mut window = Window::unbuilt(&project);
    window.choose(&["New Asset", "Folder…"]);
    window.enter(".art");
    window.until("the refusal", |window| window.shows_part("is hidden"));
    window.enter("art");
    let folder = window.item("art");
    window.double_click(folder);

    for name in ["wood.png", "wood-2.png"] {
        drop_file(&mut window, &project, "../wood.png");
        window.item(name);
        assert!(project.dir().join("assets/art").join(name).is_file());
    }
    drop_file(&mut window, &project, "../absent.png");
    window.until("the failure", |window| {
        window.shows_part("absent.png cannot be imported")
    });
    window.click("OK");
    window.key(Modifiers::COMMAND, Key::Z);
    assert!(window.shows("wood.png") && !window.shows("wood-2.png"));
}

#[test]
fn a_file_is_deleted_after_its_referrers_are_shown_and_another_takes_its_place() {
    let project = TestProject::new();
    project.write("assets/red.png", png([255, 0, 0]));
    project.write("assets/blue.png", png([0, 0, 255]));
    project.write("assets/box.prefab.json", painted_cube("assets/red.png"));
    let mut window = Window::unbuilt(&project);
    window.click_row("assets");
    let delete = |window: &mut Window, name| {
        let tile = window.item(name);
        window.right_click(tile);
        window.click("Delete…");
    };
    delete(&mut window, "blue.png");
    window.node("Nothing refers to it.");
    window.key(Modifiers::NONE, Key::Enter);
    window.until("the deletion", |window| !window.shows("Cancel"));
    assert!(!window.shows("blue.png"));
    window.key(Modifiers::COMMAND, Key::Z);

    delete(&mut window, "red.png");
    window.item("assets/box.prefab.json: \"Box\": Material.texture");
    window.key(Modifiers::NONE, Key::Enter);
    assert!(project.dir().join("assets/red.png").exists());
    window.click("Delete Anyway");
    window.choose(&["Relink…", "Choose for assets/red.png"]);
    window.enter("blue");
    window.until("the relinking", |window| !window.shows_part("issing"));
    assert_mentions(
        &project.read("assets/box.prefab.json"),
        &["assets/blue.png"],
    );

    // The editor sees a rename, so that takes one click.
    if cfg!(unix) {
        let [old, new] = ["blue", "sky"].map(|it| project.dir().join(format!("assets/{it}.png")));
        std::fs::rename(old, new).unwrap();
        window.click("Relink");
        assert_mentions(&project.read("assets/box.prefab.json"), &["assets/sky.png"]);
    }
}

#[test]
fn a_prefabs_thumbnail_follows_what_it_nests() {
    let project = TestProject::new();
    project.write("assets/paint.png", png([255, 0, 0]));
    project.write("assets/green.png", png([0, 255, 0]));
    project.write("assets/box.prefab.json", painted_cube("assets/paint.png"));
    let nested = json!({
        "1": {"name": "Stack", "order": 0, "components": {"Light": {"kind": "Point"}}},
        "2": {"name": "Box", "parent": "1", "order": 0, "prefab": {"path": "assets/box.prefab.json"}},
    });
    project.write("assets/stack.prefab.json", prefab(nested));
    let mut window = Window::unbuilt(&project);
    window.click_row("assets");
    let picture = Rect::from_center_size(window.item("stack") - vec2(0.0, 16.0), vec2(8.0, 8.0));
    let mut until_it_is = |channel: usize| {
        let is_there = (0..200).any(|_| {
            std::thread::sleep(std::time::Duration::from_millis(50));
            window.harness.run_steps(4);
            let [x, y] = [picture.min.x, picture.max.y].map(|it| it as u32);
            let pixel = window.harness.render().unwrap()[(x, y)].0.map(u32::from);
            (0..3).all(|other| other == channel || pixel[channel] > 2 * pixel[other] + 20)
        });
        assert!(is_there, "the thumbnail is not of colour {channel}");
    };
    until_it_is(0);
    project.write("assets/paint.png", png([0, 0, 255]));
    until_it_is(2);
    project.write("assets/box.prefab.json", painted_cube("assets/green.png"));
    until_it_is(1);
}

#[test]
fn only_the_rows_and_tiles_in_sight_are_drawn() {
    let project = TestProject::new();
    for index in 0..500 {
        std::fs::create_dir_all(project.dir().join(format!("assets/f{index:03}"))).unwrap();
        std::fs::write(project.dir().join(format!("assets/T{index:03}.txt")), "").unwrap();
    }
    let mut window = Window::unbuilt(&project);
    window.click_row("assets");
    for role in [Role::ListItem, Role::TreeItem] {
        assert!((5..60).contains(&window.harness.query_all_by_role(role).count()));
    }
    project.write("../z.txt", "");
    drop_file(&mut window, &project, "../z.txt");
    window.item("z.txt");
    assert!(window.shows("T499.txt") && !window.shows("f000"));
    window.click("Search assets");
    window.type_text("t25 TXT");
    assert!(window.shows("10 results") && window.shows("T250.txt"));
}

#[test]
fn the_delete_key_and_a_drop_reach_the_browser() {
    let project = TestProject::new();
    project.write("../note.txt", "");
    let mut window = Window::unbuilt(&project);
    window.click_row("Cube");
    window.click("Console tab");
    drop_file(&mut window, &project, "../note.txt");
    window.click("note.txt");
    window.key(Modifiers::NONE, Key::Delete);
    window.node("Nothing refers to it.");
    window.click("Cancel");
    window.run(tenon_core::Command::Select(Vec::new()));
    window.key(Modifiers::NONE, Key::Delete);
    window.node("Nothing refers to it.");
    window.click("Move to Trash");
    assert!(window.has_row("Cube") && !project.dir().join("assets/note.txt").exists());
}
