//! Saving and opening scenes, and the questions that guard unsaved work.

use egui::{Key, Modifiers, ViewportCommand, ViewportEvent, ViewportId};

use super::harness::Window;
use crate::support::{MAIN, TestProject};

#[test]
fn closing_a_scene_asks_about_unsaved_edits() {
    let project = TestProject::new();
    let mut window = Window::unbuilt(&project);
    window.rename("Cube", "Crate");
    assert!(window.shows("main *"));
    window.key(Modifiers::COMMAND, Key::N);
    window.click("Close main");
    window.click("Cancel");
    assert!(window.has_row("Crate"));
    window.key(Modifiers::COMMAND, Key::W);
    window.click("Save");
    window.until("a new scene", |window| window.shows("Untitled"));
    assert!(project.read(MAIN).contains("Crate"));

    window.choose(&["Entity", "Primitives", "Cone"]);
    window.key(Modifiers::COMMAND, Key::S);
    window.enter("main");
    assert!(window.shows_part("exists already"));
    window.enter("second");
    assert!(project.read("scenes/second.scene.json").contains("Cone"));

    window.rename("Cone", "Lost");
    window.key(Modifiers::COMMAND, Key::O);
    window.enter("main");
    window.click("Close second");
    window.click("Don't Save");
    assert!(window.has_row("Crate"));
    assert!(!project.read("scenes/second.scene.json").contains("Lost"));
}

#[test]
fn closing_the_project_asks_about_each_unsaved_document() {
    let project = TestProject::new();
    for name in ["second", "third"] {
        project.write(&format!("scenes/{name}.scene.json"), project.read(MAIN));
    }
    let mut window = Window::unbuilt(&project);
    window.rename("Cube", "Kept");
    for (name, cube) in [("second", "Dropped"), ("third", "Closed")] {
        let path = format!("scenes/{name}.scene.json");
        window.run(tenon_core::Command::OpenBeside { path });
        window.rename("Cube", cube);
    }
    window.click("Close third");
    window.click("Don't Save");
    assert!(window.has_row("Dropped") && !window.shows("Document third *"));
    window.click("Document main *");
    assert!(window.has_row("Kept"));
    window.click("Document second *");

    window.choose(&["File", "Close Project"]);
    window.click("Don't Save");
    window.until("the next question", |it| {
        it.shows("Don't Save") && it.shows("main *")
    });
    window.harness.key_down(Key::Enter);
    window.until("the save", |_| project.read(MAIN).contains("Kept"));
    assert!(!project.read("scenes/second.scene.json").contains("Dropped"));
}

#[test]
fn closing_the_window_waits_for_the_save() {
    let project = TestProject::new();
    let mut window = Window::unbuilt(&project);
    let sent = |window: &Window, command| {
        window.harness.output().viewport_output[&ViewportId::ROOT]
            .commands
            .contains(&command)
    };
    window.rename("Cube", "Crate");
    let viewports = &mut window.harness.input_mut().viewports;
    let root = viewports.entry(ViewportId::ROOT).or_default();
    root.events.push(ViewportEvent::Close);
    window.harness.step();
    assert!(sent(&window, ViewportCommand::CancelClose));
    window.node("Don't Save");
    window.harness.key_down(Key::Enter);
    window.until("the window to close", |window| {
        sent(window, ViewportCommand::Close)
    });
    assert!(project.read(MAIN).contains("Crate"));
}

#[test]
fn the_user_chooses_between_their_edits_and_a_changed_file() {
    let project = TestProject::new();
    let mut window = Window::unbuilt(&project);
    window.rename("Cube", "Mine");
    project.replace(MAIN, "\"Sun\"", "\"Moon\"");
    window.click("Decide Later");
    window.key(Modifiers::COMMAND, Key::S);
    assert!(project.read(MAIN).contains("Moon"));
    window.click("Load from Disk");
    assert_eq!(window.roots(), ["Camera", "Moon", "Ground", "Cube"]);

    window.rename("Cube", "Mine");
    project.replace(MAIN, "\"Moon\"", "\"Star\"");
    window.click("Overwrite with Mine");
    let saved = project.read(MAIN);
    assert!(saved.contains("Mine") && !saved.contains("Star"));
}

#[test]
fn the_edits_of_an_editor_that_was_killed_are_offered() {
    let project = TestProject::new();
    let mut window = Window::unbuilt(&project);
    window.rename("Cube", "Rescued");
    let edits = || {
        let files = std::fs::read_dir(project.dir().join(".tenon/recovery"))
            .into_iter()
            .flatten();
        files
            .map(|entry| entry.unwrap().path())
            .find(|file| file.extension().is_some_and(|ending| ending == "edits"))
    };
    window.until("a recovery file", |_| edits().is_some());
    // A kill leaves the file, which closing removes.
    let left_behind = std::fs::read(edits().unwrap()).unwrap();
    drop(window);
    project.write(".tenon/recovery/killed.edits", left_behind);

    let mut window = Window::unbuilt(&project);
    window.click("Recover");
    assert!(window.has_row("Rescued") && window.shows("main *"));
}
