//! The game's widgets, in the scene view.

use egui::{Key, Modifiers, vec2};
use tenon_core::{Command, Target};
use tenon_schema::Attribute;
use tenon_schema::glam::Vec2;

use super::harness::Window;
use crate::support::TestProject;

#[test]
fn a_widget_is_added_picked_dragged_and_resized_in_single_steps() {
    let project = TestProject::new();
    let mut window = Window::unbuilt(&project);
    window.choose(&["Entity", "Widgets", "Button"]);
    let target = Target::new(window.entity("Button"), "Widget");
    let view = window.node("Scene View").rect();
    let scale = tenon_stage::WidgetTree::pixels_per_point(Vec2::new(view.width(), view.height()));
    let at = |x, y| view.center() + vec2(x, y) * scale;
    let place = |window: &mut Window| ["offset", "size"].map(|it| window.field(&target, it));
    let values = |offset: [f32; 2], size| [offset, size].map(|it| Vec2::from(it).to_value());

    window.run(Command::Reparent {
        entities: vec![window.entity("Button")],
        parent: Some(window.entity("Sun")),
        before: None,
    });
    // It shows only while something of its tree is selected.
    window.click_row("Cube");
    window.click_at(at(0.0, 0.0), Modifiers::NONE);
    assert_eq!(window.selected(), ["Cube"]);
    window.click_row("Sun");
    window.click_at(at(0.0, 0.0), Modifiers::NONE);
    assert_eq!(window.selected(), ["Button"]);
    window.drag(at(0.0, 0.0), at(100.0, 60.0));
    let moved = values([100.0, 60.0], [240.0, 56.0]);
    assert_eq!(place(&mut window), moved);
    // By its right side, so its left one stays.
    window.drag(at(220.0, 60.0), at(300.0, 90.0));
    assert_eq!(place(&mut window), values([140.0, 60.0], [320.0, 56.0]));

    window.key(Modifiers::COMMAND, Key::Z);
    assert_eq!(place(&mut window), moved);
    window.key(Modifiers::COMMAND, Key::Z);
    assert_eq!(place(&mut window), values([0.0; 2], [240.0, 56.0]));
}
