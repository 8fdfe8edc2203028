//! Curves, gradients and timers as attributes: in files, through reloads, and in the game.

use crate::support::{MAIN, TestProject, assert_mentions, json};

const SOURCE: &str = r#"
use tenon_kit::{Curve, Gradient};

#[derive(ComponentPlugin)]
struct Flame {
    #[attribute(default = Curve::smooth([(0.0, 0.1), (0.3, 1.7), (0.4, 1.9), (1.0, 0.2)]))] size: Curve,
    #[attribute] tint: Gradient,
    #[attribute] wind: Curve,
    #[attribute] spark: Timer,
    age: f32,
}

impl ScenePlugin for Flame {
    fn on_update(&mut self, cx: &mut Context, dt: f32) {
        self.age += dt;
        let (size, tint) = (self.size.sample(self.age), self.tint.sample(self.age));
        cx.transform_mut().scale = Vec3::splat(size);
        println!("{size} {tint:?}");
        if self.spark.tick(dt) {
            println!("wind {:?}", [0.0, 0.25, 0.5, 0.75].map(|time| self.wind.sample(time)));
        }
    }
}
"#;

#[test]
fn keys_from_a_hand_edited_file_give_the_same_bits_in_the_game() {
    let project = TestProject::with(SOURCE);
    let mut drive = project.drive_built();
    let tint = json!({"keys": [{"time": 0.1, "color": [3, 0.7, 0, 1]}, {"time": 0.9, "color": [0, 0.1, 0.3, 0]}]});
    let wind = json!({"keys": [
        {"time": 1, "value": 8}, {"time": 0.5, "value": 1}, {"time": 0.5, "value": 4},
        {"time": 0.3, "value": 777}, {"time": 0, "value": 0}
    ]});
    drive.spawn_set(
        "F",
        "Flame",
        &json!({"tint": tint, "wind": wind, "spark": [0.5, 0]}),
    );
    drive.save_and_finish();
    project.replace(MAIN, "777.0", r#"{"$float": "NaN"}"#);

    let lines = project.both_ways(70);
    assert_eq!(lines.len(), 71);
    assert!(
        lines.contains(&"wind [0.0, 0.5, 4.0, 6.0]".into()),
        "{lines:#?}"
    );
    assert_eq!(lines[70], "0.2 Color { r: 0.0, g: 0.1, b: 0.3, a: 0.0 }");
    assert_mentions(
        &project.tenon("verify", &["--frames", "70"]).ok(),
        &["identical"],
    );
}

#[test]
fn keys_outlast_a_rename_in_play_and_undo_after_it() {
    let project = TestProject::with(SOURCE);
    let mut drive = project.drive_with("F", "Flame");
    let default = drive.get("F", "Flame")["size"].take();
    let step = json!({"keys": [{"time": 0.0, "value": 2.0, "interpolation": "Step"}, {"time": 0.5, "value": 3.0, "interpolation": "Linear"}]});
    drive.set("F", "Flame", "size", step.clone());
    drive.set("F", "Flame", "size.keys[1].value", 5);
    drive.play(20);

    let renamed = SOURCE.replace(")] size:", ", was = \"size\")] girth:");
    drive.build_source(&project, &renamed.replace("self.size", "self.girth"));
    for (frames, scale) in [(5, 2.0), (10, 5.0)] {
        drive.step(frames);
        assert_eq!(drive.get("F", "Transform")["scale"][0], scale);
    }
    drive.just("stop");
    for earlier in [step, default] {
        drive.just("undo");
        assert_eq!(drive.get("F", "Flame")["girth"], earlier);
    }
}
