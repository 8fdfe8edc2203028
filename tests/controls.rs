//! The wheel as a key, separate gamepads, and rebinding.

use crate::support::{TestProject, assert_mentions, json};

const SOURCE: &str = r#"
#[derive(ComponentPlugin)]
struct Pilot { is_asking: bool }

impl ScenePlugin for Pilot {
    fn on_update(&mut self, cx: &mut Context, _: f32) {
        let input = cx.input();
        if let Some(key) = input.pressed_key().filter(|_| self.is_asking) {
            cx.rebind("jump", &[key, key]);
            cx.save("keys", &cx.action_keys("jump")).unwrap();
        }
        self.is_asking = input.pressed(Key::F1);
        if input.pressed(Key::F2) { cx.reset_bindings() }
        if input.pressed(Key::F3) { cx.rebind("fly", &[]) }
        let pads = [0, 1, 99].map(|number| cx.gamepad(number).presses("jump"));
        let way = input.vector(Key::A, Key::D, Key::S, Key::W);
        let saved = cx.load::<Vec<Key>>("keys").unwrap();
        println!("{} {pads:?} {} {way:.2} {saved:?}", input.presses("jump"), input.presses("next"));
    }
}
"#;

#[test]
fn wheel_gamepads_and_new_bindings_last_through_reloads_faults_and_replays() {
    let project = TestProject::with(SOURCE);
    project.set_setting("game.actions = { jump = [\"PadSouth\"], next = [\"WheelUp\"] }");
    project.save_with("P", "Pilot");
    let mut drive = project.drive_built();
    drive.just("play");
    for (pad, problem) in [
        (json!([8, "PadSouth", 1]), "no gamepad 8"),
        (json!([0, "J", 1]), "`J` is not on a gamepad"),
    ] {
        drive.fails_with(json!({"do": "input", "events": [{"pad": pad}]}), &[problem]);
    }
    let frame = |drive: &mut crate::support::Drive, events| {
        drive.input(events);
        drive.step(1);
        drive.logs().pop().unwrap()
    };
    for (events, expected) in [
        (
            json!([{"pad": [1, "PadSouth", 1]}]),
            "1 [0, 1, 0] 0 [0.00, 0.00] None",
        ),
        (
            json!([{"down": "PadSouth"}, {"scroll": [0, 0.6]}]),
            "0 [1, 0, 0] 0 [0.00, 0.00] None",
        ),
        (
            json!(["release_all", {"scroll": [0, 1.6]}, {"down": "D"}]),
            "0 [0, 0, 0] 2 [1.00, 0.00] None",
        ),
        (
            json!([{"scroll": [0, -3]}, {"down": "W"}, {"down": "F1"}]),
            "0 [0, 0, 0] 0 [0.71, 0.71] None",
        ),
        (
            json!(["release_all", {"down": "J"}, {"up": "J"}]),
            "0 [0, 0, 0] 0 [0.00, 0.00] Some([J])",
        ),
    ] {
        assert_eq!(frame(&mut drive, events), expected);
    }
    let both = json!([{"down": "J"}, {"up": "J"}, {"pad": [1, "PadSouth", 1]}, {"pad": [1, "PadSouth", 0]}]);
    drive.build_edited(&project, "F1", "F1 ");
    assert!(frame(&mut drive, both.clone()).starts_with("1 [0, 0, 0]"));

    // The fault takes the reset back too.
    drive.input(json!([{"down": "F2"}, {"up": "F2"}, {"down": "F3"}, {"up": "F3"}]));
    assert_mentions(&drive.step_into_fault(1), &["there is no action `fly`"]);
    drive.build_edited(&project, "F1 ", "F1");
    assert!(frame(&mut drive, both.clone()).starts_with("1 [0, 0, 0]"));
    frame(&mut drive, json!([{"down": "F2"}]));
    assert!(frame(&mut drive, both).starts_with("1 [0, 1, 0]"));

    let recording = project.dir().join("run.jsonl");
    drive.ok(json!({"do": "save_recording", "path": recording}));
    drive.finish();
    let replay = ["--headless", "--replay", recording.to_str().unwrap()];
    let printed = project.tenon("run", &replay).ok();
    assert_mentions(
        &printed,
        &[
            "1 [0, 1, 0] 0 [0.00, 0.00] None",
            "0 [0, 0, 0] 2",
            "1 [0, 1, 0] 0 [0.00, 0.00] Some([J])",
        ],
    );
    assert_mentions(&project.tenon("verify", &replay[1..]).ok(), &["identical"]);
}
