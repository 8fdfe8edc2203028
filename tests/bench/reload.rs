//! Save to live, and to an error, through the real watcher and `tenon drive`.

use std::fs;
use std::process::Command;

use crate::measure::{compare, seconds};
use crate::projects::{self, Subject};
use crate::support::{Drive, Finished, TestProject, json, run as finish};

const ROUNDS: u32 = 11;
const PACKAGE: &str = "probed/src/lib.rs";

/// It joins one of the project's own modules, and shows which code runs.
const PROBE: &str = "
#[derive(ComponentPlugin)]
struct Probe0 {
    #[attribute]
    from_body: u32,
    #[attribute]
    from_package: u32,
}

impl ScenePlugin for Probe0 {
    fn on_update(&mut self, _cx: &mut Context, _dt: f32) {
        self.from_body = 0;
        self.from_package = probed::number();
    }
}
";

#[derive(Clone, Copy, Debug)]
enum Edit {
    Body,
    Field,
    Type,
    Package,
    Broken,
}

impl Edit {
    /// The file to write, and its text, which holds the number.
    fn of(self, project: &TestProject, file: &'static str, number: u32) -> (&'static str, String) {
        let text = project.read(file);
        let field = format!("#[attribute(default = {number})]\n    field{number}: u32,");
        let with_body = |body: String| {
            let (before, rest) = text.split_once("self.from_body = ").unwrap();
            format!(
                "{before}self.from_body = {body};{}",
                rest.split_once(';').unwrap().1
            )
        };
        match self {
            Self::Body => (file, with_body(number.to_string())),
            Self::Broken => (file, with_body(format!("\"{number}\""))),
            Self::Field => (
                file,
                text.replace("struct Probe0 {", &format!("struct Probe0 {{\n    {field}")),
            ),
            Self::Type => (
                file,
                format!(
                    "{text}\n#[derive(ComponentPlugin)]\nstruct Probe{number} {{\n    {field}\n}}\n\n\
                 impl ScenePlugin for Probe{number} {{\n    fn on_update(&mut self, _cx: &mut Context, _dt: f32) {{\n        \
                 self.field{number} += 1;\n    }}\n}}\n"
                ),
            ),
            Self::Package => (
                PACKAGE,
                format!("pub fn number() -> u32 {{\n    {number}\n}}\n"),
            ),
        }
    }

    /// The number that the running code has.
    fn seen(self, drive: &mut Drive, number: u32) -> serde_json::Value {
        let (field, mut type_name) = (format!("field{number}"), "Probe0".to_owned());
        let field = match self {
            Self::Body | Self::Broken => "from_body",
            Self::Package => "from_package",
            Self::Field => &field,
            Self::Type => {
                type_name = format!("Probe{number}");
                drive.ok(json!({"do": "add", "entity": "Probe", "type": type_name}));
                &field
            }
        };
        drive.get("Probe", &type_name)[field].take()
    }
}

fn probed(subject: &Subject) -> TestProject {
    let project = (subject.make)();
    project.write(
        "probed/Cargo.toml",
        "[package]\nname = 'probed'\nversion = '0.1.0'\nedition = '2024'\n",
    );
    project.write(PACKAGE, "pub fn number() -> u32 { 0 }");
    project.replace(
        "plugins/Cargo.toml",
        "[dependencies]",
        "[dependencies]\nprobed.path = '../probed'",
    );
    project.write(subject.file, project.read(subject.file) + PROBE);
    project.open();
    project
}

/// Plain cargo on a project's plugins, without the flags that Tenon's builds need.
pub fn cargo(project: &TestProject, arguments: &[&str]) -> Command {
    let mut cargo = Command::new("cargo");
    cargo
        .args(arguments)
        .args(["--quiet", "--package", "plugins"]);
    cargo.env("RUSTFLAGS", "").current_dir(project.dir());
    cargo
}

fn refused(cargo: Finished) -> String {
    assert!(
        cargo.stderr.contains("mismatched types"),
        "{}",
        cargo.stderr
    );
    cargo.stderr
}

pub const DYLIB: [&str; 3] = ["rustc", "--crate-type", "cdylib"];

pub fn run() {
    projects::ALL.iter().for_each(time_saves);
}

/// A save under cargo's new layout of the target folder, against one under the old.
pub fn layouts() {
    let subject = &projects::ALL[0];
    let playing = |project: &TestProject, is_new| {
        let mut tenon = project.command_in_layout(is_new);
        let mut drive = Drive::start(tenon.arg("drive").arg(project.dir()));
        drive.spawn_with("Probe", "Probe0");
        drive.just("play");
        drive
    };
    let (new, old) = (probed(subject), probed(subject));
    let mut in_new = playing(&new, true);
    let mut in_old = playing(&old, false);
    for edit in [Edit::Body, Edit::Package] {
        compare(
            &format!("Save to live, {edit:?}, new layout / old"),
            1.1,
            2 * ROUNDS,
            |round| time_save(&new, &mut in_new, subject, edit, unseen(edit, round)),
            |round| time_save(&old, &mut in_old, subject, edit, unseen(edit, round)),
        );
    }
}

/// Times a save of one number in the sample, in each round that it is given.
pub fn sample_saves() -> impl FnMut(u32) -> f64 {
    let subject = &projects::ALL[0];
    let project = probed(subject);
    let mut drive = project.drive_with("Probe", "Probe0");
    drive.just("play");
    move |round| {
        time_save(
            &project,
            &mut drive,
            subject,
            Edit::Body,
            unseen(Edit::Body, round),
        )
    }
}

/// A number for an edit, which no cache has seen.
fn unseen(edit: Edit, round: u32) -> u32 {
    std::process::id() % 10_000 * 1000 + edit as u32 * 100 + round + 1
}

/// The seconds from writing an edit to the end of the first frame that has it.
fn time_save(
    project: &TestProject,
    drive: &mut Drive,
    subject: &Subject,
    edit: Edit,
    number: u32,
) -> f64 {
    let (file, text) = edit.of(project, subject.file, number);
    let revision = drive.build() + 1;
    let took = seconds(|| {
        fs::write(project.dir().join(file), text).unwrap();
        drive.ok(json!({"do": "wait", "revision": revision}));
        drive.step(1);
    });
    assert_eq!(edit.seen(drive, number), number, "old code ran");
    took
}

fn time_saves(subject: &Subject) {
    let (project, native) = (probed(subject), probed(subject));
    let mut drive = project.drive();
    drive.spawn_with("Probe", "Probe0");
    drive.just("play");
    let save = |project: &TestProject, (file, text): &(&str, String)| {
        fs::write(project.dir().join(file), text).unwrap()
    };
    let natively = |edit: Edit, number, arguments: &[&str], check: fn(Finished) -> String| {
        let edit = edit.of(&native, subject.file, number);
        seconds(|| {
            save(&native, &edit);
            check(finish(&mut cargo(&native, arguments)))
        })
    };
    let edits = [Edit::Body, Edit::Field, Edit::Type, Edit::Package];
    for edit in edits {
        let live = |round| time_save(&project, &mut drive, subject, edit, unseen(edit, round));
        let label = format!("Save to live, {}, {edit:?} / dylib", subject.name);
        compare(&label, 1.0, ROUNDS, live, |round| {
            natively(edit, unseen(edit, round), &DYLIB, Finished::ok)
        });
        let stages = drive.just("status")["build"]["stages"].take();
        let stage = |it: &serde_json::Value| {
            format!(
                "{} {:.0}",
                it["name"].as_str().unwrap(),
                it["seconds"].as_f64().unwrap() * 1e3
            )
        };
        println!(
            "    last, in ms: {}",
            stages
                .as_array()
                .unwrap()
                .iter()
                .map(stage)
                .collect::<Vec<_>>()
                .join(", ")
        );
    }

    // A mended save comes before each broken one, as it would from a person.
    let broken = |round| {
        save(
            &project,
            &Edit::Body.of(&project, subject.file, unseen(Edit::Broken, round)),
        );
        let revision = drive.build();
        let text = Edit::Broken.of(&project, subject.file, unseen(Edit::Broken, round));
        seconds(|| {
            save(&project, &text);
            assert!(
                drive
                    .fails(json!({"do": "wait", "revision": revision + 1}))
                    .contains("mismatched types")
            );
        })
    };
    let checked = |round| {
        natively(
            Edit::Body,
            unseen(Edit::Broken, round),
            &["check"],
            Finished::ok,
        );
        natively(
            Edit::Broken,
            unseen(Edit::Broken, round),
            &["check"],
            refused,
        )
    };
    compare(
        &format!("Save to error, {} / cargo check", subject.name),
        1.0,
        ROUNDS,
        broken,
        checked,
    );
    drive.finish();

    let first = |round| {
        let [before, number] = [50, 60].map(|more| unseen(Edit::Body, round + more));
        save(&project, &Edit::Body.of(&project, subject.file, before));
        let mut drive = project.drive();
        drive.spawn_with("Probe", "Probe0");
        drive.just("play");
        time_save(&project, &mut drive, subject, Edit::Body, number)
    };
    let label = format!("First save after a launch, {} / dylib", subject.name);
    compare(&label, 1.0, 3, first, |round| {
        natively(
            Edit::Body,
            unseen(Edit::Body, round + 60),
            &DYLIB,
            Finished::ok,
        )
    });
}
