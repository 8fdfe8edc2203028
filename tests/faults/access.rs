//! What a running plugin can reach.

#![cfg(unix)]

use std::io::ErrorKind;
use std::net::TcpListener;
use std::os::unix::fs::symlink;

use tenon_core::{Command, Core};

use super::configure;
use crate::support::{Drive, TestProject, assert_mentions, json};

const PROBE: &str = r#"
#[derive(ComponentPlugin)]
struct Probe { #[attribute] input: String, #[attribute] output: String }

impl ScenePlugin for Probe {}

#[actions]
impl Probe {
    fn read(&mut self, _: &mut Context) { self.output = format!("{:?}", std::fs::read_to_string(&self.input)) }
    fn write(&mut self, _: &mut Context) { self.output = format!("{:?}", std::fs::write(&self.input, "written")) }
    fn connect(&mut self, _: &mut Context) { self.output = format!("{:?}", std::net::TcpStream::connect(&self.input).map(drop)) }
    fn environment(&mut self, _: &mut Context) { self.output = format!("{:?}", (std::env::vars().count(), std::env::args().count())) }
    fn asset(&mut self, cx: &mut Context) { self.output = format!("{:?}", cx.read_asset(&self.input).map(String::from_utf8)) }
}
"#;

fn probe(drive: &mut Drive, action: &str, input: impl AsRef<std::path::Path>) -> String {
    drive.set("A", "Probe", "input", input.as_ref().to_str().unwrap());
    drive.ok(json!({"do": "action", "entity": "A", "name": format!("Probe.{action}")}));
    drive.get("A", "Probe")["output"].as_str().unwrap().into()
}

#[track_caller]
fn assert_refused(output: String) {
    assert!(output.starts_with("Err("), "{output}");
}

#[test]
fn a_plugin_has_no_files_network_or_environment_but_the_folders_that_the_user_approved() {
    let project = TestProject::with(PROBE);
    let above = project.dir().parent().unwrap();
    let (shared, private) = (above.join("shared"), above.join("private"));
    project.write("../shared/open.txt", "open");
    project.write("../private/closed.txt", "closed");
    symlink(&private, shared.join("door")).unwrap();
    symlink(&shared, project.dir().join("assets/linked")).unwrap();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();

    let mut drive = project.drive_with("A", "Probe");
    for mode in ["play", "stop"] {
        drive.just(mode);
        assert_eq!(probe(&mut drive, "environment", ""), "(0, 0)");
        assert_refused(probe(&mut drive, "read", project.dir().join("Cargo.toml")));
        assert_refused(probe(&mut drive, "read", "project/Cargo.toml"));
        assert_refused(probe(&mut drive, "write", shared.join("new.txt")));
        let address = listener.local_addr().unwrap().to_string();
        assert_refused(probe(&mut drive, "connect", address));
    }
    assert_eq!(listener.accept().unwrap_err().kind(), ErrorKind::WouldBlock);

    configure(&project, "grants = [\"../shared\", \"../misspelt\"]");
    drive.build();
    assert_eq!(drive.count_logged("../misspelt does not exist"), 1);
    let asked = |drive: &mut Drive| drive.status()["build"]["unapproved_grants"].take();
    assert_eq!(asked(&mut drive), json!([shared]));
    assert_refused(probe(&mut drive, "read", shared.join("open.txt")));
    assert_refused(probe(&mut drive, "asset", "assets/linked/open.txt"));

    drive.just("approve_grants");
    let opened = probe(&mut drive, "read", shared.join("open.txt"));
    assert_eq!(opened, "Ok(\"open\")");
    assert_eq!(probe(&mut drive, "write", shared.join("new.txt")), "Ok(())");
    assert_eq!(project.read("../shared/new.txt"), "written");
    let asset = probe(&mut drive, "asset", "assets/linked/open.txt");
    assert_mentions(&asset, &["Ok(\"open\")"]);
    for way_out in ["../private/closed.txt", "door/closed.txt"] {
        assert_refused(probe(&mut drive, "read", shared.join(way_out)));
    }
    assert_refused(probe(&mut drive, "asset", "assets/linked/door/closed.txt"));
    drive.finish();

    // Approval is remembered, and is of that folder alone.
    configure(&project, "grants = [\"../shared\", \"../private\"]");
    let mut drive = project.drive_with("A", "Probe");
    assert_eq!(asked(&mut drive), json!([private]));
    let opened = probe(&mut drive, "read", shared.join("open.txt"));
    assert_eq!(opened, "Ok(\"open\")");
    assert_refused(probe(&mut drive, "read", private.join("closed.txt")));

    configure(&project, "");
    drive.build();
    assert_refused(probe(&mut drive, "read", shared.join("open.txt")));
    assert_refused(probe(&mut drive, "asset", "assets/linked/open.txt"));
}

#[test]
fn assets_are_read_alike_both_ways_and_no_path_leads_out() {
    let project = TestProject::with(
        r#"#[derive(ComponentPlugin)] struct Reader { #[attribute] paths: Vec<String> }
        impl ScenePlugin for Reader {
            fn on_start(&mut self, cx: &mut Context) {
                for path in &self.paths {
                    match cx.read_asset(path) {
                        Ok(bytes) => println!("read {}", String::from_utf8_lossy(&bytes)),
                        Err(error) => println!("refused: {error}"),
                    }
                }
            }
        }"#,
    );
    project.write("assets/data/level.txt", "level");
    project.write("../secret.txt", "secret");
    let secret = project.dir().parent().unwrap().join("secret.txt");
    symlink(&secret, project.dir().join("assets/out.txt")).unwrap();
    symlink("data/level.txt", project.dir().join("assets/in.txt")).unwrap();
    let cases = [
        ("assets/data/level.txt", "read level"),
        ("assets/in.txt", "read level"),
        ("assets/out.txt", "is a link to"),
        ("assets/../../secret.txt", "not a path inside assets/"),
        ("Cargo.toml", "not a path inside assets/"),
        (secret.to_str().unwrap(), "not a path inside assets/"),
        ("assets/data", "not a file"),
        ("assets/none.txt", "refused: `assets/none.txt`"),
    ];
    let mut drive = project.drive_with("A", "Reader");
    drive.set("A", "Reader", "paths", json!(cases.map(|(path, _)| path)));
    drive.save_and_finish();
    let lines = project.both_ways(1);
    assert_eq!(lines.len(), cases.len());
    for (line, (_, expected)) in lines.iter().zip(cases) {
        assert_mentions(line, &[expected]);
    }
}

/// A triangle whose corners are in the file at `uri`.
fn model(uri: &str) -> String {
    let model = json!({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [0, 0, 0], "max": [1, 1, 0]}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "buffers": [{"uri": uri, "byteLength": 36}],
    });
    model.to_string()
}

#[test]
fn a_model_reaches_outside_the_assets_only_by_an_approved_link() {
    let project = TestProject::new();
    let corners = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0].map(f32::to_le_bytes);
    let outside = project.dir().join("outside");
    project.write("outside/corners.bin", corners.as_flattened());
    project.write("outside/whole.gltf", model("corners.bin"));
    project.write("assets/corners.bin", corners.as_flattened());
    symlink(&outside, project.dir().join("assets/linked")).unwrap();
    let absolute = outside.join("corners.bin");
    for (name, uri) in [
        ("inside", "corners.bin"),
        ("climbs", "../outside/corners.bin"),
        ("encoded", "%2e%2e/outside/corners.bin"),
        ("absolute", absolute.to_str().unwrap()),
        ("links", "linked/corners.bin"),
    ] {
        project.write(&format!("assets/{name}.gltf"), model(uri));
    }
    configure(&project, "grants = [\"outside\"]");
    let core = project.core();
    core.ask(Command::Build).wait().unwrap();
    let names = [
        "inside",
        "climbs",
        "encoded",
        "absolute",
        "links",
        "linked/whole",
        "../outside/whole",
    ];
    let loaded = |core: &Core| {
        let assets = core.shown().stage.assets().clone();
        let loads = |name: &&str| {
            let path = format!("assets/{name}.gltf");
            assets.model(&path);
            assets.wait();
            !(assets.problems().iter()).any(|problem| problem.to_string().contains(&path))
        };
        names.into_iter().filter(loads).collect::<Vec<_>>()
    };
    assert_eq!(loaded(&core), ["inside"]);
    core.ask(Command::ApproveGrants).wait().unwrap();
    assert_eq!(loaded(&core), ["inside", "links", "linked/whole"]);
}

#[test]
fn no_prefab_is_read_through_a_linked_assets_folder() {
    let (project, mut drive) = TestProject::new().driven();
    let path = "assets/cube.prefab.json";
    drive.ok(json!({"do": "make_prefab", "entity": "Cube", "path": path}));
    drive.finish();
    let assets = project.dir().join("assets");
    let outside = project.dir().join("../outside");
    std::fs::rename(&assets, &outside).unwrap();
    symlink(&outside, &assets).unwrap();
    project
        .drive()
        .fails(json!({"do": "spawn", "prefab": path}));
}
