//! The editors of curves and gradients.

use tenon_schema::{Color, Curve, Gradient};

use super::*;

#[derive(Attribute, Clone, PartialEq)]
struct Flame {
    #[attribute(default = Curve::linear([(0.0, 0.0), (0.5, 0.5), (1.0, 1.0)]))]
    size: Curve,
    tint: Gradient,
    #[attribute(range = 0.0..=10.0)]
    heat: Curve,
    #[attribute(read_only)]
    fixed: Curve,
}

fn opened(name: &str) -> Rig {
    let mut rig = Rig::of(&probe::<Flame>());
    assert_eq!(rig.click(name).sent(), []);
    rig
}

/// The last value of a gesture.
fn dragged<T: Attribute>(sent: &[Command]) -> T {
    let [
        Command::BeginGesture,
        ..,
        Command::Edit {
            edit: Edit::Set(value),
            ..
        },
        Command::EndGesture,
    ] = sent
    else {
        panic!("not one gesture: {sent:?}")
    };
    T::from_value(value).unwrap()
}

#[test]
fn a_key_is_dragged_past_another_in_one_gesture_which_escape_cancels() {
    let mut rig = opened("Size");
    let [first, last] = ["Size Key 0", "Size Key 2"].map(|key| rig.centre(key));
    let [width, height]: [f32; 2] = (last - first).into();
    let sent = rig.drag(first, &[[20.0, 0.0], [width * 0.75, height * 1.5]]);
    let wanted = Curve::linear([(0.5, 0.5), (0.75, 1.5), (1.0, 1.0)]);
    assert_eq!(dragged::<Curve>(&sent), wanted);
    assert!(rig.paints_whole("Key 2 of 3"));

    let end = rig.hold(last, &[[-20.0, 20.0]]);
    rig.key(Key::Escape).0.drop_at(end);
    assert_eq!(rig.sent().last(), Some(&Command::CancelGesture));
}

#[test]
fn a_drag_stops_at_the_fields_range_and_a_read_only_curve_takes_none() {
    let mut rig = opened("Heat");
    let sent = rig.drag(rig.centre("Heat Key 1"), &[[30.0, -20.0], [30.0, -200.0]]);
    assert_eq!(
        dragged::<Curve>(&sent),
        Curve::linear([(0.0, 0.0), (1.0, 10.0)])
    );
    rig.click("Fixed");
    assert_eq!(rig.drag(rig.centre("Fixed Key 1"), &[[-30.0, 20.0]]), []);
    assert_eq!(rig.key(Key::Delete).sent(), []);
    assert!(!rig.shows("Add a Key to Fixed"));
}

#[test]
fn keys_are_added_typed_and_removed() {
    let mut rig = opened("Size");
    let to = |points: &[(f32, f32)]| [set("size", Curve::linear(points.to_vec()).to_value())];
    let [first, last] = ["Size Key 0", "Size Key 2"].map(|key| rig.centre(key));
    let pos = egui::pos2(first.lerp(last, 0.2).x, first.lerp(last, 0.9).y);
    // Time passes, so that this is no triple click.
    rig.0.run_steps(50);
    rig.0.hover_at(pos);
    for pressed in [true, false, true, false] {
        let (button, modifiers) = (egui::PointerButton::Primary, Default::default());
        (rig.0).event(egui::Event::PointerButton {
            pos,
            button,
            pressed,
            modifiers,
        });
    }
    assert_eq!(
        rig.sent(),
        to(&[(0.0, 0.0), (0.2, 0.9), (0.5, 0.5), (1.0, 1.0)])
    );
    let sent = rig.click("Add a Key to Size").sent();
    assert_eq!(
        sent,
        to(&[(0.0, 0.0), (0.25, 0.25), (0.5, 0.5), (1.0, 1.0)])
    );

    let sent = rig.click("Size Key 2").enter("Size Keys 2 Value", "7");
    assert_eq!(sent, [set("size.keys[2].value", Value::F32(7.0))]);
    assert_eq!(rig.key(Key::Delete).sent(), []);
    let sent = rig.click("Size Key 1").key(Key::Delete).sent();
    assert_eq!(sent, to(&[(0.0, 0.0), (1.0, 1.0)]));
    let sent = rig
        .click("Previous Key of Size")
        .click("Remove the Key of Size")
        .sent();
    assert_eq!(sent, to(&[(0.0, 0.0), (0.5, 0.5)]));
}

#[test]
fn a_gradients_keys_slide_and_a_new_one_has_the_colour_that_was_there() {
    let mut rig = opened("Tint");
    let [first, last] = ["Tint Key 0", "Tint Key 1"].map(|key| rig.centre(key));
    let sent = rig.drag(last, &[[-20.0, 0.0], [(first.x - last.x) * 0.4, 50.0]]);
    let wanted = Gradient::linear([(0.0, Color::BLACK), (0.6, Color::WHITE)]);
    assert_eq!(dragged::<Gradient>(&sent), wanted);
    let grey = Color::rgb(0.5, 0.5, 0.5);
    let wanted = Gradient::linear([(0.0, Color::BLACK), (0.5, grey), (1.0, Color::WHITE)]);
    assert_eq!(
        rig.click("Add a Key to Tint").sent(),
        [set("tint", wanted.to_value())]
    );
    let sent = rig.click("Tint Keys 1 Color").click("Hex");
    sent.0.key_press_modifiers(egui::Modifiers::COMMAND, Key::A);
    let sent = rig.write("#ff0000").key(Key::Enter).sent();
    assert_eq!(sent, [set("tint.keys[1].color", Color::RED.to_value())]);
}

#[test]
fn odd_keys_are_drawn_and_a_cut_curve_is_never_written_back() {
    let mut rig = opened("Size");
    let odd = [(f32::MAX, f32::MIN), (f32::NAN, 0.0), (f32::MIN, f32::MAX)];
    rig.view().inspected[0].blocks[0].values[0] = Curve::smooth(odd).to_value();
    assert_eq!(rig.sent(), []);
    assert!(rig.shows("Size Key 2") && !rig.shows("Size Key 1"));
    rig.0.get_by_label_contains("not finite");
    let sent = rig.drag(rig.centre("Size Key 2"), &[[40.0, -300.0]]);
    assert_eq!(dragged::<Curve>(&sent).keys()[0].value, f32::MAX);

    rig.view().inspected[0].blocks[0].values[0] = Curve::new([]).to_value();
    rig.0.run();
    let sent = rig.click("Add a Key to Size").sent();
    assert_eq!(sent, [set("size", Curve::constant(0.0).to_value())]);

    let (path, total) = ("size.keys".parse().unwrap(), 250);
    rig.view().inspected[0].blocks[0].cuts = vec![tenon_schema::Cut { path, total }];
    rig.0.run();
    assert!(rig.paints_whole("250 keys") && !rig.shows("Add a Key to Size"));
}

#[test]
fn an_authors_own_curve_is_a_plain_struct() {
    #[derive(Attribute, Default)]
    struct Curve {
        keys: Vec<tenon_schema::CurveKey>,
    }
    #[derive(Attribute, Default)]
    struct Road {
        bend: Curve,
    }
    let rig = Rig::of(&probe::<Road>());
    assert!(rig.shows("Add to Bend Keys") && !rig.shows("Bend"));
}
