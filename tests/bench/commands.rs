//! Every other command, on a small project and on a large one.

use std::fmt::Write;

use crate::measure::{Samples, seconds, time};
use crate::support::{Json, TestProject, json};
use crate::{movers, projects};

/// The generated project, with 20,000 entities of all its types in families of ten, and 2,000 assets.
fn large() -> TestProject {
    let (project, mut head) = (projects::generated(), None);
    let scene = movers::scene(20_000, |index, record| {
        record.components.insert(
            &format!("Part{}", index % 200),
            movers::block([("points", tenon_schema::Value::List(Vec::new()))]),
        );
        movers::add_cube(record);
        match index % 10 {
            0 => head = Some(record.id),
            _ => record.parent = head.map(Into::into),
        }
    });
    movers::save(&project, &scene);
    for index in 0..2000 {
        project.write(&format!("assets/notes{}/{index}.txt", index % 40), "text");
    }
    project
}

/// The median seconds of each command.
fn measure(project: &TestProject, entity: &str) -> Vec<(String, f64)> {
    let mut times = Vec::new();
    let commands: [(&str, &[&str]); 6] = [
        ("build", &[]),
        ("describe", &[]),
        ("check", &[]),
        ("migrate", &["--dry-run"]),
        ("run", &["--headless", "--frames", "0"]),
        ("verify", &["--frames", "0"]),
    ];
    for (command, flags) in commands {
        project.tenon(command, flags).ok();
        let runs: Samples = (0..3)
            .map(|_| seconds(|| project.tenon(command, flags).ok()))
            .collect();
        times.push((format!("tenon {command}"), runs.median()));
    }
    let mut drive = project.drive();
    drive.build();
    let just = |name: &str| json!({"do": name});
    let script = [
        json!({"do": "select", "entity": entity}),
        json!({"do": "duplicate", "entity": entity}),
        just("undo"),
        json!({"do": "spawn", "name": "New", "primitive": "Cube"}),
        json!({"do": "rename", "entity": "New", "name": "Newer"}),
        json!({"do": "reparent", "entity": "Newer", "parent": entity}),
        json!({"do": "copy", "entity": entity}),
        json!({"do": "delete", "entity": "Newer"}),
        just("save"),
        json!({"do": "open", "path": "scenes/main.scene.json"}),
        just("play"),
        json!({"do": "place", "entity": entity, "translation": [1, 2, 3]}),
        just("stop"),
        just("entities"),
    ];
    let mut round = || {
        script
            .each_ref()
            .map(|command: &Json| seconds(|| drive.ok(command.clone())))
    };
    let rounds: Vec<_> = (0..5).map(|_| round()).collect();
    for (index, command) in script.iter().enumerate() {
        let runs: Samples = rounds.iter().map(|round| round[index]).collect();
        times.push((
            format!("drive {}", command["do"].as_str().unwrap()),
            runs.median(),
        ));
    }
    times
}

pub fn run() {
    let (small, large) = (
        measure(&TestProject::sample(), "Sun"),
        measure(&large(), "E5000"),
    );
    let mut table = format!(
        "{:<52} {:>10} {:>10}\n",
        "Commands, with nothing to compile", "sample", "large"
    );
    for ((name, small), (_, large)) in small.into_iter().zip(large) {
        writeln!(
            table,
            "    {name:<48} {:>10} {:>10}",
            time(small),
            time(large)
        )
        .unwrap();
    }
    print!("{table}");
}
