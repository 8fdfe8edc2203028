//! Documents in tabs, and the menu items for instances and colliders.

use egui::{Key, Modifiers, PointerButton};
use tenon_core::{Command, Origin, Target};
use tenon_schema::Attribute;
use tenon_schema::glam::Vec3;

use super::harness::Window;
use crate::support::{MAIN, TestProject};

const CRATE: &str = "assets/crate.prefab.json";

/// The starter scene, with its cube made a prefab.
fn with_prefab(project: &TestProject) -> Window {
    let mut window = Window::unbuilt(project);
    let (entity, path) = (window.entity("Cube"), CRATE.into());
    window.run(Command::MakePrefab { entity, path });
    window
}

fn active(window: &Window) -> Option<String> {
    window.view(|view| view.scene.path.clone())
}

#[test]
fn going_into_a_prefab_and_back_keeps_the_history_the_selection_and_the_locks() {
    let project = TestProject::new();
    let mut window = with_prefab(&project);
    window.rename("Cube", "Mine");
    window.choose(&["Hide Sun", "Lock Ground"]);
    window.right_click(window.row("Mine"));
    window.click("Open Prefab");
    assert_eq!(window.roots(), ["Cube"]);
    assert!(window.shows("Document main *") && !window.shows("Don't Save"));
    // The prefab's root has the id of the instance that it was made from.
    window.click("Hide Cube");

    window.click("Back to main");
    assert_eq!(window.selected(), ["Mine"]);
    for label in ["Show Sun", "Unlock Ground", "Hide Mine"] {
        assert!(window.shows(label), "{label}");
    }
    window.key(Modifiers::COMMAND, Key::Z);
    assert!(window.has_row("Cube"));
    window.key(Modifiers::COMMAND, Key::PageDown);
    assert!(active(&window).unwrap() == CRATE && window.shows("Show Cube"));
    window.key(Modifiers::CTRL, Key::Tab);
    assert_eq!(active(&window).unwrap(), MAIN);

    window.key(Modifiers::COMMAND, Key::P);
    window.click("Document crate");
    assert!(active(&window).unwrap() == MAIN && !window.shows("That did not work"));
}

#[test]
fn closing_a_tab_asks_about_that_document_by_name() {
    let project = TestProject::new();
    let mut window = with_prefab(&project);
    window.key(Modifiers::COMMAND, Key::O);
    window.enter("crate");
    window.rename("Cube", "Saved");
    window.key(Modifiers::COMMAND, Key::N);
    assert_eq!(active(&window), None);

    window.click("Close crate");
    window.until("the question", |it| {
        it.shows_part("assets/crate.prefab.json has edits")
    });
    window.click("Cancel");
    assert!(window.shows("Document crate *"));
    window.key(Modifiers::COMMAND, Key::W);
    window.click("Save");
    window.until("the tab to close", |it| !it.shows_part("Document crate"));
    assert!(project.read(CRATE).contains("Saved"));

    let tab = window.node("Document Untitled").rect().center();
    window.press(tab, PointerButton::Middle, Modifiers::NONE, 1);
    window.settle();
    assert!(window.view(|view| view.documents.len() == 1 && view.scene.unsaved));
}

#[test]
fn a_click_on_a_tab_commits_a_field_to_its_own_document() {
    let project = TestProject::new();
    project.write("scenes/old/main.scene.json", project.read(MAIN));
    let mut window = Window::unbuilt(&project);
    let path = "scenes/old/main.scene.json".into();
    window.run(Command::OpenBeside { path });
    window.click_row("Cube");
    window.key(Modifiers::NONE, Key::F2);
    window.type_text("Typed");
    window.click("Document scenes/main");
    assert!(window.has_row("Cube"));
    window.click("Document scenes/old/main *");
    assert!(window.has_row("Typed"));
}

#[test]
fn the_menu_unpacks_an_instance_and_fits_a_collider() {
    let project = TestProject::new();
    let mut window = with_prefab(&project);
    let (cube, collider) = (window.entity("Cube"), window.add_to_cube("Collider"));
    let is_plain =
        |it: &Window| it.view(|it| it.outline.get(cube).unwrap().origin == Origin::Document);
    assert!(!is_plain(&window));
    window.right_click(window.row("Cube"));
    window.click("Unpack Prefab");
    assert!(is_plain(&window));

    window.run(Command::Edit {
        target: Target::new(cube, "Collider"),
        path: "size".parse().unwrap(),
        edit: tenon_core::Edit::Set(Vec3::splat(3.0).to_value()),
    });
    window.choose(&["Edit", "Fit Collider to Mesh"]);
    assert_eq!(window.field(&collider, "size"), Vec3::ONE.to_value());
}
