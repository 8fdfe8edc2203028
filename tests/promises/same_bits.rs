//! The editor and the game compute the same bits.

use crate::support::{Json, LIB, TestProject, assert_mentions, items, json};

/// Harmless ties come before and after the one that `facing` depends on.
const TIES: &str = "
#[derive(ComponentPlugin)]
struct Hero { facing: f32, rest: f32 }
impl ScenePlugin for Hero {
    fn on_update(&mut self, cx: &mut Context, _dt: f32) {
        let speed = -cx.input().axis(Key::A, Key::D) * 3.0;
        let zero = cx.input().axis(Key::S, Key::W);
        self.rest = speed.max(zero) + 0.0;
        if cx.frame() == 4 {
            let slowest = zero.min(speed);
            self.facing = 2.0 * slowest.signum();
        }
        self.rest += (zero * 2.0).min(speed * 2.0) + 0.0;
    }
}";

/// ARM64 orders the zeros as the editor does.
#[cfg(target_arch = "x86_64")]
#[test]
fn verify_names_the_min_of_two_zeros_that_a_difference_comes_from() {
    let project = TestProject::with(TIES);
    project.save_with("Ada", "Hero");
    assert_mentions(
        &project.tenon("verify", &["--frames", "9"]).failed(),
        &[
            "frame 5 differs: Hero.facing on \"Ada\"",
            "The likely cause is `min` or `max` of +0 and -0 at plugins/src/lib.rs:10",
        ],
    );

    project.replace(LIB, "zero.min(speed);", "zero.min(speed) + 0.0;");
    project.tenon("verify", &["--frames", "9"]).ok();
}

const HAZARDS: &str = "
#[derive(ComponentPlugin)]
struct Camp { tents: std::collections::HashSet<u32> }
impl ScenePlugin for Camp {
    fn on_update(&mut self, cx: &mut Context, _dt: f32) {
        for tent in &self.tents { cx.spawn(&tent.to_string()); }
    }
}";

#[test]
fn the_build_and_check_warn_at_the_line_that_can_differ() {
    let project = TestProject::with(HAZARDS);
    let clock = "\npub fn now() -> std::time::Instant { std::time::Instant::now() }";
    project.add_package("timing", clock);
    let dependency = "[dependencies]\nglam = { path = \"../glam\" }";
    project.replace("packages/timing/Cargo.toml", "[dependencies]", dependency);
    let manifest = "[package]\nname = \"glam\"\nversion = \"0.1.0\"\nedition = \"2024\"\n";
    project.write("packages/glam/Cargo.toml", manifest);
    project.write("packages/glam/src/lib.rs", "");
    let manifest = project.read("packages/timing/Cargo.toml");
    let glam_index = manifest.lines().position(|line| line.starts_with("glam"));
    let line = glam_index.unwrap() + 1;

    let checked = project.tenon("check", &["--json", "--strict"]);
    let report: Json = checked.stdout.parse().unwrap();
    checked.failed();
    let summary = |it: &Json| json!([it["level"], it["kind"], it["file"], it["line"]]);
    assert_eq!(
        Vec::from_iter(items(&report["problems"]).iter().map(summary)),
        [
            json!(["warning", "same-bits", "packages/timing/Cargo.toml", line]),
            json!(["warning", "same-bits", "packages/timing/src/lib.rs", 2]),
            json!(["warning", "same-bits", "plugins/src/lib.rs", 6]),
        ]
    );

    // A save's build says the same, and follows the fix.
    let mut drive = project.drive();
    let mut order_warnings = || {
        drive.build();
        let said = drive.status().to_string();
        said.contains("the order of a hash map or set")
    };
    assert!(order_warnings());
    project.replace(LIB, "std::collections::HashSet", "StableSet");
    assert!(!order_warnings());
    project.replace(LIB, "StableSet", "std::collections::HashSet");
    assert!(order_warnings());
}
