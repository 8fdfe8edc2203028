//! The inspector's edits, through the core.

use egui::{Key, vec2};
use egui_kittest::kittest::Queryable;

use super::*;

const TUNED: &str = "#[derive(ComponentPlugin)]
    struct Tuned { #[attribute(default = 90.0)] speed: f32 }
    impl ScenePlugin for Tuned {}";

#[test]
fn half_typed_text_and_its_focus_outlast_a_reload() {
    let mut bench = Bench::new(TUNED, 1.0);
    let entity = bench.spawn(Spawnable::Empty, None, Vec3::ZERO);
    bench.ask(Command::Add(Target::new(entity, "Tuned")));
    bench.ask(Command::Select(vec![entity]));
    bench.harness.get_by_label("Speed").click();
    bench.harness.run();
    bench.harness.event(Event::Text("12".into()));
    bench.harness.run();

    let renamed =
        "#[attribute] first: bool, #[attribute(default = 90.0, was = \"speed\")] rate: f32";
    bench
        .project
        .write_plugins(&TUNED.replace("#[attribute(default = 90.0)] speed: f32", renamed));
    bench.ask(Command::Build);
    assert!(bench.harness.get_by_label("Rate").is_focused());
    assert_eq!(bench.get::<f32>(entity, "Tuned", "rate"), 90.0);
    bench.harness.event(Event::Text(".5".into()));
    bench.key(Key::Enter);
    assert_eq!(bench.get::<f32>(entity, "Tuned", "rate"), 12.5);
}

#[test]
fn dragging_x_of_two_entities_is_one_undo_step() {
    let mut bench = Bench::new(TUNED, 1.0);
    let places = [Vec3::new(1.0, 2.0, 3.0), Vec3::new(2.0, 5.0, 6.0)];
    let entities = places.map(|at| bench.spawn(Spawnable::Empty, None, at));
    bench.ask(Command::Select(entities.into()));
    let from = bench.harness.get_by_label("Translation X").rect().center();
    bench.hold(from, from + vec2(50.5, 0.0));
    bench.release(from + vec2(50.5, 0.0));
    let read = |bench: &mut Bench| {
        entities.map(|entity| bench.get::<Vec3>(entity, "Transform", "translation"))
    };
    assert_eq!(read(&mut bench), places.map(|at| at.with_x(2.5)));
    bench.ask(Command::Undo);
    assert_eq!(read(&mut bench), places);
}
