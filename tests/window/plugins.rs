//! The Plugins and Console panels.

use egui::{Key, Modifiers};
use tenon_core::Message;
use tenon_schema::{Level, SourceLine};

use super::harness::Window;
use crate::support::{LIB, TestProject};

#[test]
fn a_build_error_is_listed_and_opens_its_line() {
    let project = TestProject::new();
    let mut window = Window::built(&project);
    let opened = window.fake_code_editor(&project);
    window.choose(&["Plugins tab", "Rebuild on save"]);
    assert!(window.shows("Spinner") && window.shows_part("rustc"));
    assert!(window.view(|view| !view.build.rebuild_on_save));

    project.write_plugins("\nfn broken() -> u8 { nothing }");
    window.click("Build");
    window.until_built("the failure", |view| view.build.failure.is_some());
    assert!(window.shows("Build failed") && window.shows("Spinner"));
    let error = window.view(|view| view.build.diagnostics[0].message.clone());
    window.click(error.lines().next().unwrap());
    window.until("the code editor", |_| {
        opened() == format!("{}/plugins/src/lib.rs:2", project.dir().display())
    });
}

#[test]
fn a_new_component_is_written_opened_and_built() {
    let project = TestProject::new();
    let mut window = Window::built(&project);
    let opened = window.fake_code_editor(&project);
    window.choose(&["Game", "New Component…"]);
    window.enter("JumpPad");
    window.until("the code editor", |_| {
        opened().ends_with("plugins/src/jump_pad.rs:1")
    });
    window.until_built("the component", |view| {
        view.catalog.get("JumpPad").is_some()
    });
}

#[test]
fn a_missing_plugins_folder_is_created() {
    let project = TestProject::new();
    let starter = project.read(LIB);
    let mut window = Window::unbuilt(&project);
    std::fs::remove_dir_all(project.dir().join("plugins")).unwrap();
    window.choose(&["Plugins tab", "Create plugins folder"]);
    assert_eq!(project.read(LIB), starter);
    assert!(window.shows("Build"));
}

#[test]
fn messages_are_filtered_and_lead_to_their_entity_and_line() {
    let project = TestProject::new();
    let mut window = Window::unbuilt(&project);
    let opened = window.fake_code_editor(&project);
    let source = Some(SourceLine {
        file: "plugins/src/lib.rs".into(),
        line: 9,
    });
    window.console.push(Message {
        source,
        entity: Some(window.entity("Sun")),
        ..Message::new(Level::Warning, "too bright")
    });
    (0..3).for_each(|_| window.console.push(Message::new(Level::Info, "tick")));
    window.click("Latest Message");
    window.item("tick");

    window.click("Information");
    assert!(window.shows("too bright") && !window.shows("tick"));
    window.choose(&["Information", "Search messages"]);
    window.type_text("TICK");
    assert!(!window.shows("too bright") && window.shows("tick"));
    window.key(Modifiers::COMMAND, Key::A);
    window.key(Modifiers::NONE, Key::Backspace);

    window.click("too bright");
    assert_eq!(window.selected(), ["Sun"]);
    window.click("plugins/src/lib.rs:9");
    window.until("the code editor", |_| {
        opened().ends_with("plugins/src/lib.rs:9")
    });
    window.click("Clear Console");
    assert!(window.messages().is_empty());
}
