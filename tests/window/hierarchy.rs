//! The Hierarchy panel.

use egui::{Event, Key, Modifiers, OutputCommand, Role, vec2};
use egui_kittest::kittest::Queryable;
use tenon_core::{Command, Spawnable};
use tenon_schema::Ray;
use tenon_schema::glam::Vec3;

use super::harness::Window;
use crate::support::{TestProject, json};

#[test]
fn rows_are_selected_renamed_duplicated_and_deleted() {
    let project = TestProject::new();
    let mut window = Window::unbuilt(&project);
    window.click_row("Sun");
    window.click_at(window.row("Cube"), Modifiers::SHIFT);
    assert_eq!(window.selected(), ["Sun", "Ground", "Cube"]);
    window.click_at(window.row("Ground"), Modifiers::COMMAND);
    assert_eq!(window.selected(), ["Sun", "Cube"]);
    window.key(Modifiers::NONE, Key::ArrowUp);
    assert_eq!(window.selected(), ["Ground"]);

    window.key(Modifiers::NONE, Key::F2);
    window.type_text("Oops");
    window.key(Modifiers::NONE, Key::Escape);
    assert_eq!(window.selected(), ["Ground"]);
    window.key(Modifiers::NONE, Key::F2);
    window.key(Modifiers::NONE, Key::Delete);
    window.enter("Floor");
    assert_eq!(window.roots(), ["Camera", "Sun", "Floor", "Cube"]);

    window.key(Modifiers::COMMAND, Key::D);
    assert_eq!(window.roots().len(), 5);
    window.key(Modifiers::NONE, Key::Delete);
    window.right_click(window.row("Sun"));
    window.click("Delete");
    assert_eq!(window.roots(), ["Camera", "Floor", "Cube"]);
    window.key(Modifiers::COMMAND, Key::Z);
    assert_eq!(window.roots(), ["Camera", "Sun", "Floor", "Cube"]);
}

#[test]
fn dragging_reparents_and_reorders() {
    let project = TestProject::new();
    let mut window = Window::unbuilt(&project);
    let edge = vec2(0.0, 9.0);
    window.drag(window.row("Cube"), window.row("Camera") - edge);
    assert_eq!(window.roots(), ["Cube", "Camera", "Sun", "Ground"]);
    window.drag(window.row("Cube"), window.row("Camera") + edge);
    assert_eq!(window.roots(), ["Camera", "Cube", "Sun", "Ground"]);
    window.drag(window.row("Cube"), window.row("Ground"));
    assert_eq!(window.children("Ground"), ["Cube"]);

    window.click("Collapse Ground");
    assert!(!window.has_row("Cube"));
    window.run(Command::Select(vec![window.entity("Cube")]));
    window.drag(window.row("Cube"), window.row("Cube") + vec2(0.0, 100.0));
    assert_eq!(window.roots(), ["Camera", "Sun", "Ground", "Cube"]);
}

#[test]
fn entities_are_copied_to_another_scene() {
    let project = TestProject::new();
    let mut window = Window::unbuilt(&project);
    window.click_row("Cube");
    window.harness.event(Event::Copy);
    let copied = |window: &Window| {
        let commands = &window.harness.output().platform_output.commands;
        commands.iter().find_map(|command| match command {
            OutputCommand::CopyText(text) => Some(text.clone()),
            _ => None,
        })
    };
    window.until("the clipboard", |window| copied(window).is_some());
    let text = copied(&window).unwrap();
    window.key(Modifiers::COMMAND, Key::N);
    assert!(!window.has_row("Cube"));
    window.harness.event(Event::Paste(text));
    window.settle();
    assert!(window.has_row("Cube"));
}

#[test]
fn hiding_and_locking_leave_the_scene_as_it_is() {
    let project = TestProject::new();
    let mut window = Window::unbuilt(&project);
    window.choose(&["Hide Cube", "Lock Ground"]);
    assert!(window.shows("Show Cube") && window.shows("Unlock Ground"));
    assert!(window.view(|view| !view.scene.unsaved && view.selection.is_empty()));
    window.click("Show Cube");
    assert!(window.shows("Hide Cube"));
}

#[test]
fn only_the_rows_in_view_exist_and_a_search_finds_the_rest() {
    let project = TestProject::new();
    let mut window = Window::unbuilt(&project);
    let spawn = |index| Command::Spawn {
        name: format!("Rock {index}"),
        what: Spawnable::Empty,
        parent: None,
        at: None,
    };
    window.run(Command::Batch((0..2000).map(spawn).collect()));
    assert!(window.has_row("Rock 1999"), "the selection is scrolled to");
    assert!(window.harness.query_all_by_role(Role::TreeItem).count() < 40);
    window.click("Search entities");
    window.type_text("rock 1234");
    window.click_row("Rock 1234");
    assert_eq!(window.selected(), ["Rock 1234"]);
    assert!(!window.has_row("Rock 1999"));
}

#[test]
fn a_models_nodes_are_offered_and_hidden_with_their_rows() {
    let project = TestProject::new();
    let mut file = crate::models::tank::tank();
    let bolts = (0..40).map(|index| json!({"name": format!("Bolt {index}")}));
    file["nodes"].as_array_mut().unwrap().extend(bolts);
    project.write("assets/tank.gltf", file.to_string());
    let mut window = Window::unbuilt(&project);
    window.right_click(window.row("Sun"));
    assert!(window.shows("Add Child") && !window.shows("Add Model Node"));
    window.key(Modifiers::NONE, Key::Escape);
    let what = Spawnable::Model("assets/tank.gltf".into());
    let (name, parent, at) = (String::new(), None, Some(Vec3::X * 9.0));
    window.run(Command::Spawn {
        name,
        what,
        parent,
        at,
    });

    window.right_click(window.row("Tank"));
    window.choose(&["Add Model Node", "Turret"]);
    assert_eq!(window.children("Tank"), ["Turret"]);
    window.right_click(window.row("Turret"));
    window.click("Add Model Node");
    assert!(window.shows("Dome") && !window.shows("Mast"));
    window.click("Muzzle");
    assert_eq!(window.children("Turret"), ["Muzzle"]);
    window.right_click(window.row("Tank"));
    window.click("Add Model Node");
    assert!(!window.shows("Bolt 39"));
    window.click("Search nodes");
    window.type_text("bolt 39");
    window.click("Bolt 39");
    assert_eq!(window.children("Tank"), ["Turret", "Bolt 39"]);

    let height = |window: &Window| {
        let (origin, direction) = (Vec3::new(9.0, 5.0, 0.0), Vec3::NEG_Y);
        let hit = window.core().shown().stage.pick(Ray { origin, direction });
        hit.map(|hit| (hit.point.y * 100.0).round())
    };
    window.until("the turret", |window| height(window) == Some(100.0));
    window.click("Hide Turret");
    window.until("the hull", |window| height(window) == Some(50.0));
    window.click("Show Turret");
    window.until("the turret", |window| height(window) == Some(100.0));
}
