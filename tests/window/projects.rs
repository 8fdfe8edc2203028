//! The start screen, trust, and what is remembered between launches.

use egui::{Key, Modifiers, Theme};
use tenon_core::Message;
use tenon_schema::Level;

use super::harness::Window;
use crate::support::TestProject;

#[test]
fn a_project_made_on_the_start_screen_is_trusted_and_remembered() {
    let (project, other) = (TestProject::unmade("my game"), TestProject::new());
    let mut window = Window::start(None, &project.user_dir());
    window.click("New Project");
    window.enter_whole(other.dir().to_str().unwrap());
    assert!(window.shows_part("is not empty"));
    window.enter_whole(project.dir().to_str().unwrap());
    window.until_built("the first build", |view| view.build.revision == 1);
    window.rename("Cube", "First");
    window.click("Hide Sun");
    window
        .console
        .push(Message::new(Level::Info, "from the first"));

    window.choose(&["File", "Open Project…"]);
    window.enter_whole(other.dir().to_str().unwrap());
    window.choose(&["Don't Save", "Not Now"]);
    assert!(window.has_row("Cube") && window.shows("Hide Sun"));
    assert!(window.view(|view| view.catalog.plugin_types().is_empty()));
    assert!(!window.messages().contains(&"from the first".into()));
    drop(window);

    let mut window = Window::start(None, &project.user_dir());
    window.click("my game");
    assert_eq!(window.core().project().dir(), project.dir());
}

#[test]
fn nothing_is_built_or_granted_until_the_user_agrees() {
    let project = TestProject::new();
    project.set_setting("grants = [\"scenes\"]");
    let mut window = Window::unbuilt(&project);
    assert!(window.view(|view| view.build.needs_trust && !view.build.building));
    window.choose(&["Review…", "Trust and Build"]);
    window.until_built("the first build", |view| view.build.revision > 0);
    assert!(window.shows(project.dir().join("scenes").to_str().unwrap()));
    window.click("Allow");
    assert!(window.view(|view| view.build.unapproved_grants.is_empty()));
}

#[test]
fn the_theme_and_the_layout_are_remembered() {
    let project = TestProject::new();
    let mut window = Window::unbuilt(&project);
    window.key(Modifiers::COMMAND, Key::K);
    window.enter("theme light");
    let tab = window.node("Console tab").rect();
    let beside = window.node("Tools tab").rect();
    window.drag(tab.center(), beside.right_center());
    let moved = window.node("Console tab").rect();
    assert_eq!(moved.top(), beside.top());
    drop(window);

    let mut window = Window::start(Some(project.open()), &project.user_dir());
    window.click("Not Now");
    assert_eq!(window.harness.ctx.theme(), Theme::Light);
    assert_eq!(window.node("Console tab").rect(), moved);
    window.choose(&["View", "Reset Layout"]);
    assert_eq!(window.node("Console tab").rect(), tab);
}

#[test]
fn an_idle_window_asks_for_no_frames() {
    let project = TestProject::with(
        r#"#[derive(EditorMenuPlugin)] struct Flags { #[menu(Debug, "Flag")] flag: bool }"#,
    );
    let mut window = Window::built(&project);
    window.click_row("Cube");
    window.click("Search entities");
    // Work in the background may still wake it once. Twenty looks outlast several updates of the menu plugin.
    let quiet_looks = std::cell::Cell::new(0);
    window.until("rest", |window| {
        let is_quiet = !window.harness.ctx.has_requested_repaint();
        quiet_looks.set(if is_quiet { quiet_looks.get() + 1 } else { 0 });
        quiet_looks.get() == 20
    });
}
