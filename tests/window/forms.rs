//! The inspector's editors, among the window's shortcuts.

use egui::{Key, Modifiers};
use tenon_core::Command;
use tenon_schema::{Attribute, Color, Gradient};

use super::harness::Window;
use crate::support::TestProject;

#[test]
fn delete_removes_the_selected_key_and_not_its_entity() {
    let project = TestProject::with(
        "#[derive(ComponentPlugin)] struct Flame { #[attribute] tint: tenon_kit::Gradient }
        impl ScenePlugin for Flame {}",
    );
    let mut window = Window::built(&project);
    let flame = window.add_to_cube("Flame");
    window.run(Command::Select(vec![flame.entity]));
    window.choose(&["Transform", "Mesh", "Material", "Tint", "Tint Key 1"]);
    window.key(Modifiers::NONE, Key::Delete);
    assert_eq!(
        window.field(&flame, "tint"),
        Gradient::constant(Color::BLACK).to_value()
    );
    window.key(Modifiers::COMMAND, Key::Z);
    assert_eq!(window.field(&flame, "tint"), Gradient::default().to_value());

    window.click_row("Cube");
    window.key(Modifiers::NONE, Key::Delete);
    assert!(!window.has_row("Cube"));
}
