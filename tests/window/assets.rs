//! The Assets panel.

use egui::{Key, Modifiers, pos2};
use tenon_core::{Look, Origin};

use super::harness::Window;
use crate::support::{LIB, MAIN, TestProject};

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
    window.click("Save");
    window.until("the prefab", |window| window.shows("Back to main"));
    assert_eq!(window.roots().len(), 1);
    window.click("Back to main");
    assert_eq!(window.view(|view| view.scene.path.clone()).unwrap(), MAIN);
    assert_eq!(window.children("Ground").len(), 1);
}
