//! Follows `docs/tutorial.md`, with the code that is in it.

use crate::support::{LIB, TestProject, json};

fn blocks(language: &str) -> Vec<&'static str> {
    let fenced = include_str!("../docs/tutorial.md")
        .split("```")
        .skip(1)
        .step_by(2);
    fenced
        .filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n'))
        .collect()
}

#[test]
fn the_tutorial_does_what_it_says() {
    let [hopper, button, referee] = blocks("rust")[..] else {
        panic!("the tutorial has other steps now")
    };
    let project = TestProject::new();
    project.write(LIB, hopper);
    let mut drive = project.drive();
    drive.ok(json!({"do": "add", "entity": "Cube", "type": "Hopper"}));
    drive.set("Cube", "Hopper", "jump_speed", 5);

    drive.play(10);
    let height = |transform: serde_json::Value| transform["translation"][1].as_f64().unwrap();
    let before = height(drive.get("Cube", "Transform"));
    project.write(LIB, [hopper, button].concat());
    drive.wait(2);
    drive.step(1);
    let is_rising = before > 1.0 && height(drive.get("Cube", "Transform")) > before;
    assert!(is_rising, "it goes on rising");
    let paint = drive.get("Cube", "Material");
    drive.act("Cube", "Hopper.repaint");
    assert_ne!(drive.get("Cube", "Material"), paint);
    drive.just("stop");

    project.write(LIB, [hopper, button, referee].concat());
    drive.build();
    assert_eq!(drive.status()["build"]["diagnostics"], json!([]));
    drive.ok(json!({"do": "add", "entity": "Ground", "type": "Referee"}));
    drive.set("Ground", "Referee", "athlete", "Cube");
    drive.just("save");
    let promised = blocks("text")[0].lines().collect::<Vec<_>>();
    assert_eq!(project.both_ways(120), promised);
}
