//! From the command to plugins that are live: with nothing changed, and with nothing built.

use crate::measure::{compare, seconds};
use crate::projects;
use crate::reload::{DYLIB, cargo};
use crate::support::{Drive, TestProject, run as finish};

/// Each project gets a target folder of its own, as it has by default.
fn launch(project: &TestProject, target: &str) -> f64 {
    let mut tenon = project.command();
    tenon.arg("drive").arg(project.dir());
    tenon.env("CARGO_TARGET_DIR", project.dir().join(target));
    seconds(|| {
        let mut drive = Drive::start(&mut tenon);
        assert_eq!(drive.build(), 1);
        drive
    })
}

pub fn run() {
    for subject in &projects::ALL {
        let (project, bare) = ((subject.make)(), (subject.make)());
        bare.write("plugins/src/lib.rs", "");
        bare.write(
            "plugins/Cargo.toml",
            "[package]\nname = 'plugins'\nversion = '0.1.0'\nedition = '2024'\n",
        );
        let label = format!("Launch, {} / with no plugins", subject.name);
        compare(
            &label,
            1.5,
            9,
            |_| launch(&project, "target"),
            |_| launch(&bare, "target"),
        );
    }
    compare(
        "First build / cold native dev build",
        1.5,
        3,
        |_| launch(&TestProject::new(), "target"),
        |_| {
            let project = TestProject::new();
            let mut cargo = cargo(&project, &DYLIB);
            seconds(|| finish(cargo.env("CARGO_TARGET_DIR", project.dir().join("target"))).ok())
        },
    );
}
