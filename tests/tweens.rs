//! Tweens through reloads, renames and faults, and in the game.

use crate::support::{TestProject, assert_mentions, json};

const SOURCE: &str = r#"
use tenon_kit::{Ease, Tween, TweenId};

#[derive(Event)]
struct Shut { tenths: u32 }

#[derive(ComponentPlugin)]
struct Door { #[attribute] gap: f32, #[attribute] spare: f32, motion: TweenId }

#[actions]
impl Door {
    fn creak(&mut self, _: &mut Context) { println!("creak at {}", self.gap) }
}

impl ScenePlugin for Door {
    fn on_attach(&mut self, cx: &mut Context) {
        let tween = Tween::new()
            .to("Door.gap", 60.0, 1.0).and().to("Door.spare", 1.0, 1.0).ease(Ease::InOutElastic)
            .and().rotate_to(Quat::from_rotation_x(2.0), 1.0).ease(Ease::OutSine)
            .and().color_to(Color::RED, 1.0).ease(Ease::InExpo)
            .action("Door.creak")
            .move_by(Vec3::Y, 1.0)
            .send(Shut { tenths: 130 });
        self.motion = cx.tween(cx.entity(), tween);
    }

    fn on_update(&mut self, cx: &mut Context, _: f32) {
        /* trap */
        for shut in cx.events::<Shut>() {
            println!("shut {} in {} {}", shut.tenths, cx.frame(), cx.is_tweening(self.motion));
        }
    }
}
"#;

#[test]
fn a_tween_goes_on_through_renames_migration_and_a_fault() {
    let project = TestProject::with(SOURCE);
    project.save_with("D", "Door");
    assert_eq!(
        project.both_ways(130),
        ["creak at 60", "shut 130 in 119 false"]
    );
    assert_mentions(
        &project.tenon("verify", &["--frames", "130"]).ok(),
        &["identical"],
    );

    let mut drive = project.drive_built();
    assert_eq!(drive.get("D", "Door")["gap"], 0.0);
    drive.play(20);
    let mut source = (SOURCE.replace("Door", "Gate").replace("gap", "width").replace("creak(", "groan("))
        .replace("struct Gate { #[attribute]", "#[plugin(was = \"Door\")] struct Gate { #[attribute(was = \"gap\")]")
        .replace("width: f32, #[attribute] spare: f32", "width: u8")
        .replace("fn groan", "#[action(was = \"creak\")] fn groan")
        .replace("/* trap */", "assert!(cx.frame() != 100);")
        .replace(
            "struct Shut",
            "#[plugin(version = 1, migrate = |_, it| { let old = it.take::<u32>(\"tenths\").unwrap(); it.set(\"whole\", old / 10) })]
            struct Shut",
        )
        .replace("tenths:", "whole:")
        .replace(".tenths", ".whole");
    drive.build_source(&project, &source);
    drive.step(10);
    assert_eq!(drive.get("D", "Gate"), json!({"width": 30}));
    assert_eq!(drive.count_logged("a tween cannot ease `Door.spare`"), 1);

    drive.step_into_fault(100);
    let frames = drive.status()["play"]["frame"].as_f64().unwrap();
    let height = drive.translation("D")[1].as_f64().unwrap();
    assert!(
        frames > 60.0 && (height - (frames - 60.0) / 60.0).abs() < 1e-4,
        "{height} in {frames}"
    );
    drive.assert_logged(&["creak at 60"]);
    source = source.replace("!= 100", "!= 999");
    drive.build_source(&project, &source);
    drive.step(60);
    assert_eq!(drive.logs().last().unwrap(), "shut 13 in 119 false");
    assert_eq!(drive.translation("D"), json!([0.0, 1.0, 0.0]));
}

#[test]
fn endless_tweens_end_at_their_budget() {
    let project = TestProject::with(
        "#[derive(ComponentPlugin)] struct Leak;
        #[derive(Event)] struct Letter { text: String }
        impl ScenePlugin for Leak {
            fn on_update(&mut self, cx: &mut Context, _: f32) {
                let letter = Letter { text: \"x\".repeat(8 << 20) };
                cx.tween(cx.entity(), tenon_kit::Tween::new().wait(99.0).send(letter));
            }
        }",
    );
    let mut drive = project.drive_with("L", "Leak");
    drive.just("play");
    assert_mentions(
        &drive.step_into_fault(40),
        &["Leak.on_update", "more than 256 MiB", "lib.rs:6"],
    );
}
