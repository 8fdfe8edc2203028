//! Runtime state that a reload carries without `Attribute`, or at a great depth.

use super::holding;
use crate::support::{TestProject, assert_mentions, json};

const SERDE: &str = r#"
#[derive(Debug, Default, serde::Serialize, serde::Deserialize)]
enum Phase { #[default] Idle, Chase { since: u32 } }

#[derive(Default)]
enum Plain { #[default] Only }

#[derive(ComponentPlugin)]
#[plugin(expose_all)]
struct Guard {
    phase: Phase,
    seen: std::collections::HashMap<u32, Phase>,
    dice: Dice,
    _plain: Plain,
    #[state(rebuilt)] _cache: Plain,
}

#[derive(Default, serde::Serialize, serde::Deserialize)]
struct Dice(u32);

impl ScenePlugin for Guard {
    fn on_update(&mut self, cx: &mut Context, _: f32) {
        self.dice.0 += 7;
        self.seen.insert(self.dice.0, Phase::Idle);
        if cx.frame() == 1 { self.phase = Phase::Chase { since: 1 } }
        assert!(cx.frame() != 70 || !cfg!(tenon_editor) || cx.name() != "Doomed");
        println!("{:?} {} {}", self.phase, self.dice.0, self.seen.len());
    }
}
"#;

#[test]
fn serde_state_is_carried_and_the_build_warns_of_the_rest() {
    let project = TestProject::with(SERDE);
    let serde = "[dependencies]\nserde = { version = \"1\", features = [\"derive\"] }";
    project.replace("plugins/Cargo.toml", "[dependencies]", serde);
    let mut drive = project.drive_with("A", "Guard");
    drive.just("save");
    let warned = project.tenon("build", &[]).stderr;
    assert_eq!(warned.matches("starts afresh").count(), 1, "{warned}");
    assert_mentions(
        &warned,
        &[
            "warning: this field starts",
            "lib.rs:14:5",
            "#[state(rebuilt)]",
        ],
    );
    assert!(!warned.contains("deprecated"), "{warned}");
    assert_mentions(
        &project.tenon("verify", &["--frames", "20"]).ok(),
        &["identical"],
    );

    drive.ok(json!({"do": "rename", "entity": "A", "name": "Doomed"}));
    drive.play(3);
    assert_eq!(drive.block("Doomed", "Guard")["state"], json!({}));
    let reordered = "Chase { #[serde(default)] at: u8, since: u64 }, #[default] Idle";
    project.replace("plugins/src/lib.rs", "since: 1 }", "since: 1, at: 9 }");
    drive.build_edited(&project, "#[default] Idle, Chase { since: u32 }", reordered);
    drive.step(1);
    let logs = drive.logs();
    assert_eq!(logs.last().unwrap(), "Chase { at: 0, since: 1 } 28 4");
    assert_eq!(holding(&logs, "afresh").len(), 1, "{logs:#?}");

    // A checkpoint holds it too. The variant is gone in the fix, and only that field starts afresh.
    drive.step_into_fault(100);
    let frames = drive.play_state().1 + 1;
    project.write_plugins(&SERDE.replace("Chase", "Hunt").replace("70", "700"));
    drive.build();
    drive.step(1);
    let logs = drive.logs();
    assert_eq!(
        *logs.last().unwrap(),
        format!("Idle {} {frames}", frames * 7)
    );
    assert_eq!(
        holding(&logs, "unknown variant `Chase`").len(),
        1,
        "{logs:#?}"
    );
}

const LINKS: &str = r#"
#[derive(Attribute, Default)]
struct Link { value: u16, spare: u8, next: Option<Box<Link>> }

#[derive(ComponentPlugin)]
struct Chain { #[attribute] length: u16, head: Link }

impl ScenePlugin for Chain {
    fn on_start(&mut self, _: &mut Context) {
        for value in 1..=self.length {
            let next = Some(Box::new(std::mem::take(&mut self.head)));
            self.head = Link { value: value.into(), next, ..Link::default() };
        }
    }
    fn on_update(&mut self, _: &mut Context, _: f32) {
        let links = std::iter::successors(Some(&self.head), |link| link.next.as_deref());
        println!("sum {}", links.map(|link| link.value as u64).sum::<u64>());
    }
}
"#;

#[test]
fn deeply_nested_state_is_converted_up_to_its_limit() {
    let project = TestProject::with(LINKS);
    let mut drive = project.drive();
    drive.spawn_set("A", "Chain", &json!({"length": 990}));
    drive.play(1);
    let versioned = "#[plugin(version = 1, migrate = |_, _| {})] struct Chain";
    for (old, new) in [
        ("value: u16, spare: u8", "value: u32"),
        ("struct Chain", versioned),
    ] {
        drive.build_edited(&project, old, new);
        drive.step(1);
        assert_eq!(drive.logs().last().unwrap(), "sum 490545");
    }
    drive.just("stop");

    drive.set("A", "Chain", "length", 1010);
    drive.play(1);
    drive.build_edited(&project, "sum {}", "total {}");
    project.replace("plugins/src/lib.rs", "value: u32", "value: u64");
    assert_mentions(
        &drive.build_fails(),
        &["`Chain.head` nests more than 2000 levels"],
    );
    drive.step(1);
    assert_eq!(drive.logs().last().unwrap(), "total 510555");
}
