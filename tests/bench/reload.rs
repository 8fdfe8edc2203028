//! Save to live, through the real watcher and `tenon drive`.

use std::fs;
use std::process::Command;

use crate::measure::{compare, seconds};
use crate::support::{TestProject, json, run as finish};

const TYPES: u32 = 12;
const LIB: &str = "plugins/src/lib.rs";

/// Twelve types. The one line that holds `marker` is the edit.
fn source(marker: u32) -> String {
    let one = |index| {
        let seen = if index == 0 { marker } else { index };
        format!(
            "
#[derive(ComponentPlugin)]
struct Part{index} {{
    /// Degrees per second.
    #[attribute(default = 90.0, range = -360.0..=360.0)]
    speed: f32,
    #[attribute(default = Vec3::X)]
    drift: Vec3,
    #[attribute]
    seen: u32,
    turned: f32,
}}

impl ScenePlugin for Part{index} {{
    fn on_update(&mut self, cx: &mut Context, dt: f32) {{
        self.seen = {seen};
        self.turned += self.speed * dt;
        let transform = cx.transform_mut();
        transform.rotation = Quat::from_rotation_y(self.turned.to_radians());
        transform.translation += self.drift * dt;
    }}
}}

#[actions]
impl Part{index} {{
    fn reverse(&mut self, _cx: &mut Context) {{
        self.speed = -self.speed;
    }}
}}
"
        )
    };
    (0..TYPES).fold(
        "use tenon_kit::prelude::*;\n".into(),
        |source: String, index| source + &one(index),
    )
}

pub fn run() {
    let (project, native) = (TestProject::new(), TestProject::new());
    project.write(LIB, source(0));
    let mut drive = project.drive();
    let mut revision = drive.build();
    for index in 0..TYPES {
        drive.spawn_with(&format!("E{index}"), &format!("Part{index}"));
    }
    drive.just("play");

    let cargo = |arguments: &[&str]| {
        let mut cargo = Command::new("cargo");
        finish(
            cargo
                .args(arguments)
                .args(["--quiet", "--package", "plugins"])
                .current_dir(native.dir()),
        )
    };
    // No cache has seen any of these texts.
    let unseen = std::process::id() % 10_000 * 1000;
    let save =
        |project: &TestProject, text: String| fs::write(project.dir().join(LIB), text).unwrap();
    compare(
        "Save to live, 12 types / native dylib rebuild",
        2.5,
        30,
        |round| {
            revision += 1;
            let took = seconds(|| {
                save(&project, source(unseen + round + 100));
                drive.ok(json!({"do": "wait", "revision": revision}));
                drive.step(1);
            });
            assert_eq!(
                drive.get("E0", "Part0")["seen"],
                unseen + round + 100,
                "old code ran"
            );
            took
        },
        |round| {
            seconds(|| {
                save(&native, source(unseen + round + 100));
                cargo(&["rustc", "--crate-type", "cdylib"]).ok()
            })
        },
    );
}
