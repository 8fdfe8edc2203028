//! The play controls, faults, and plugin code that takes long.

use egui::{Modifiers, PointerButton};
use tenon_core::{Command, Edit, PlayState};
use tenon_schema::{Path, Value};

use super::harness::Window;
use crate::support::TestProject;

const TROUBLE: &str = r#"#[derive(ComponentPlugin)] struct Bomb {}
impl ScenePlugin for Bomb {
    fn on_update(&mut self, _cx: &mut Context, _dt: f32) { panic!("boom") }
}
#[actions]
impl Bomb {
    fn ponder(&mut self, _cx: &mut Context) { loop { std::hint::black_box(()) } }
}
#[derive(Resource)] struct Score { #[attribute] points: u32 }
#[derive(ComponentPlugin)] struct Scorer { #[attribute] rate: u32 }
impl ScenePlugin for Scorer {
    fn on_update(&mut self, cx: &mut Context, _dt: f32) { cx.resource_mut::<Score>().points += self.rate; }
}
"#;

#[test]
fn the_game_is_played_stepped_and_tuned() {
    let project = TestProject::with(TROUBLE);
    let mut window = Window::built(&project);
    let scorer = window.add_to_cube("Scorer");
    window.choose(&["Play", "Pause"]);
    let paused_at = window.view(|view| view.play.frame);
    window.click("Step");
    let play = window.view(|view| (view.play.state.clone(), view.play.frame));
    assert_eq!(play, (PlayState::Paused, paused_at + 1));
    window.click("Tools tab");
    assert!(window.shows("Score") && window.shows("Points"));

    window.run(Command::Edit {
        target: scorer.clone(),
        path: Path::field("rate"),
        edit: Edit::Set(Value::Int(7)),
    });
    window.choose(&["Resume", "Stop"]);
    assert_eq!(window.field(&scorer, "rate"), Value::Int(0));
    window.click("Keep 1 tuned value");
    assert_eq!(window.field(&scorer, "rate"), Value::Int(7));
}

#[test]
fn the_game_has_the_keys_and_the_pointer_while_it_plays() {
    let project = TestProject::with(
        r#"#[derive(ComponentPlugin)] struct Ears;
        impl ScenePlugin for Ears {
            fn on_update(&mut self, cx: &mut Context, _dt: f32) {
                for key in cx.input().controls.iter().filter(|key| key.presses > 0) {
                    println!("heard {}", key.name);
                }
            }
        }"#,
    );
    let mut window = Window::built(&project);
    window.add_to_cube("Ears");
    window.click_row("Cube");
    window.click("Play");
    let hears = |window: &mut Window, name: &str| {
        let message = format!("heard {name}");
        window.until(&message, |window| window.messages().contains(&message));
    };
    for key in [egui::Key::Enter, egui::Key::Delete, egui::Key::Tab] {
        window.key(Modifiers::NONE, key);
        hears(&mut window, key.name());
    }
    assert!(window.has_row("Cube"), "Delete was the game's");
    window.click("Scene View");
    hears(&mut window, "MouseLeft");
}

#[test]
fn a_fault_shows_a_banner_that_leads_to_the_line() {
    let project = TestProject::with(TROUBLE);
    let mut window = Window::built(&project);
    let opened = window.fake_code_editor(&project);
    window.add_to_cube("Bomb");
    window.choose(&["Play", "plugins/src/lib.rs:3"]);
    assert!(window.shows_part("boom"));
    window.until("the code editor", |_| {
        opened() == format!("{}/plugins/src/lib.rs:3", project.dir().display())
    });
    window.click("Switch off");
    let state = window.view(|view| view.play.state.clone());
    assert_eq!(state, PlayState::Playing);
    window.choose(&["Stop", "Play", "Stop playing"]);
    let state = window.view(|view| view.play.state.clone());
    assert_eq!(state, PlayState::Editing);
}

#[test]
fn an_endless_action_shows_as_busy_and_is_cancelled() {
    let project = TestProject::with(TROUBLE);
    let mut window = Window::built(&project);
    let target = window.add_to_cube("Bomb");
    window.core().send(Command::Action {
        target,
        action: "ponder".into(),
    });
    let cancel = window.node("Cancel Plugin Code").rect().center();
    window.press(cancel, PointerButton::Primary, Modifiers::NONE, 1);
    window.until("the action to end", |window| {
        !window.shows("Cancel Plugin Code")
    });
    window.click_row("Sun");
    assert_eq!(window.selected(), ["Sun"]);
}
