//! From the command to plugins that are live: with nothing changed, and with nothing built.

use crate::measure::{compare, seconds};
use crate::projects;
use crate::reload::{DYLIB, cargo};
use crate::support::{Drive, TestProject, run as finish};

/// Each project gets a target folder of its own, as it has by default.
fn launch(project: &TestProject, user_of: &TestProject) -> f64 {
    let mut tenon = user_of.command();
    tenon.arg("drive").arg(project.dir());
    tenon.env("CARGO_TARGET_DIR", project.dir().join("target"));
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
            |_| launch(&project, &project),
            |_| launch(&bare, &bare),
        );
    }
    let natively = |_| {
        let project = TestProject::new();
        let mut cargo = cargo(&project, &DYLIB);
        seconds(|| finish(cargo.env("CARGO_TARGET_DIR", project.dir().join("target"))).ok())
    };
    let earlier = TestProject::new();
    let label = "A new project's first build / cold native dev build";
    compare(
        label,
        1.5,
        3,
        |_| launch(&TestProject::new(), &earlier),
        natively,
    );
    let first_ever = |_| {
        let project = TestProject::new();
        launch(&project, &project)
    };
    compare(
        "A new user's first build / the same",
        1.5,
        3,
        first_ever,
        natively,
    );
}
