//! A wave of 5,000 enemies in the tower-defence game.

use crate::both_ways::{STOPWATCH, in_editor, in_game};
use crate::measure::compare;
use crate::support::{TestProject, json};

const RECORDING: &str = r#"{"tenon_recording":1,"scene":"scenes/level.scene.json"}
{"input":[{"down":"Space"}]}
"#;

pub fn run() {
    let project = TestProject::example("tower-defence");
    project.write(
        "plugins/src/lib.rs",
        project.read("plugins/src/lib.rs") + STOPWATCH,
    );
    project.write("wave.jsonl", RECORDING);
    let recording = project.dir().join("wave.jsonl");
    let mut drive = project.drive();
    drive.ok(json!({"do": "open", "path": "scenes/level.scene.json"}));
    drive.spawn_with("Stopwatch", "Stopwatch");
    // They set out over ten seconds, and the road takes thirty. Most survive it.
    let squad = json!({"enemy": {"$asset": "assets/prefabs/imp.prefab.json"}, "count": 5300, "delay": 0, "gap": 0.0019});
    drive.set(
        "Director",
        "Director",
        "waves",
        json!([{"squads": [squad], "toughness": 5}]),
    );
    for index in 0..120 {
        let prefab = format!(
            "assets/prefabs/{}.prefab.json",
            ["archer", "cannon", "frost"][index % 3]
        );
        let at = [
            (index % 15) as f32 * 1.5 - 11.0,
            0.0,
            (index / 15) as f32 * 1.5 - 6.0,
        ];
        drive.ok(json!({"do": "spawn", "prefab": prefab, "at": at}));
    }
    drive.just("save");

    drive.ok(json!({"do": "replay", "path": recording}));
    drive.step(1000);
    let usage = drive.just("status")["usage"].take();
    let [enemies, towers, shots] =
        ["Enemy", "Tower", "Shot"].map(|name| usage[name]["instances"].as_u64().unwrap());
    assert!(enemies >= 5000 && shots > 0, "{usage}");
    drive.just("stop");
    let editor = |_| {
        drive.ok(json!({"do": "replay", "path": recording}));
        in_editor(&mut drive, 7, 3)
    };
    let game = |_| in_game(&project, 7, 3, &["--replay", recording.to_str().unwrap()]);
    compare("A tower-defence frame, editor / game", 2.0, 5, editor, game);
    println!("    {enemies} enemies, {towers} towers and {shots} shots in flight");
}
