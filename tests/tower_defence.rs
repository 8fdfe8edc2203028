//! The example game, won and lost.

use crate::support::{TestProject, assert_mentions, items, json};

#[test]
fn the_recorded_run_wins_both_ways_and_doing_nothing_loses() {
    let project = TestProject::example("tower-defence");
    let recording = project.dir().join("recordings/win.jsonl");
    let replay = ["--replay", recording.to_str().unwrap()];
    let verdict = project.tenon("verify", &replay).ok();
    assert_mentions(&verdict, &["frames are identical"]);
    let flags = ["--headless", "--frames", "100000", replay[0], replay[1]];
    let game = project.tenon("run", &flags);
    assert_mentions(&game.stderr, &["The siege is over: Won"]);
    game.ok();

    project.tenon("check", &["--strict"]).ok();

    let mut drive = project.drive();
    drive.just("play");
    let mut tap = |key: &str, frames| {
        drive.ok(json!({"do": "input", "events": [{"down": key}, {"up": key}]}));
        drive.step(frames);
    };
    tap("Enter", 2);
    tap("F", 1);
    (0..2).for_each(|_| tap("Space", 900));
    let headline = drive.get("Headline", "Widget")["text"].take();
    assert_eq!(headline, "The keep has fallen");
    let problems = drive.just("console")["messages"].take();
    let is_info = |message: &serde_json::Value| message["level"] == "info";
    assert!(items(&problems).iter().all(is_info), "{problems}");
}
