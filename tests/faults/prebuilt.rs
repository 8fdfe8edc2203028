//! Components that were built elsewhere, beside the project's own.

use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs};

use super::configure;
use crate::support::{Drive, TestProject, assert_mentions, json, repository, run};

const FILE: &str = "prebuilt/gift.wasm";

const GIFT: &str = r#"#[derive(ComponentPlugin)]
struct Gift { #[attribute] fuse: u32, #[attribute] count: u32, rolls: Vec<u64> }
impl ScenePlugin for Gift {
    fn on_reload(&mut self, _: &mut Context) { /* reload */ }
    fn on_update(&mut self, cx: &mut Context, _: f32) {
        self.count += 1;
        self.rolls.push(cx.random_bits());
        assert!(self.count != self.fuse, "boom");
    }
}"#;

struct Editions {
    first: Vec<u8>,
    /// It counts in tens, and never fails.
    second: Vec<u8>,
    fails_on_reload: Vec<u8>,
}

static GIFTS: LazyLock<Editions> = LazyLock::new(|| {
    let project = TestProject::new();
    let build = |source: &str| {
        project.write_plugins(source);
        project.component()
    };
    let in_tens = GIFT.replace("+= 1", "+= 10");
    Editions {
        first: build(GIFT),
        second: build(&in_tens.replace("self.count !=", "u32::MAX !=")),
        fails_on_reload: build(&GIFT.replace("/* reload */", "panic!(\"no way\")")),
    }
});

fn open(project: &TestProject) -> Drive {
    let mut drive = project.drive_built();
    drive.spawn_with("Own", "Spinner");
    drive
}

/// Writes the file, and waits for the watcher alone to make it live.
#[track_caller]
fn swap(project: &TestProject, drive: &mut Drive, component: &[u8]) {
    let revision = drive.status()["revision"].as_u64().unwrap();
    project.write(FILE, component);
    drive.wait(revision + 1);
}

#[track_caller]
fn assert_own_has_run(drive: &mut Drive, frames: u32) {
    let turned = drive.runtime_fields("Own", "Spinner")["turned"].take();
    assert_eq!((turned.as_f64().unwrap() / 1.5).round(), f64::from(frames));
}

#[test]
fn one_swaps_in_both_modes_and_its_fault_leaves_the_rest_running() {
    let project = TestProject::new();
    let mut drive = open(&project);
    swap(&project, &mut drive, &GIFTS.second);
    drive.spawn_with("Gone", "Gift");
    drive.spawn_with("A", "Gift");
    drive.set("A", "Gift", "fuse", 70);
    swap(&project, &mut drive, &GIFTS.first);
    assert_eq!(drive.get("A", "Gift"), json!({"fuse": 70, "count": 0}));

    drive.play(10);
    project.write(FILE, &GIFTS.fails_on_reload);
    let error = drive.build_fails();
    assert_mentions(&error, &["the old goes on", "Gift.on_reload", "no way"]);
    drive.step(10);
    assert_eq!(drive.get("A", "Gift")["count"], 20);

    let error = drive.step_into_fault(200);
    assert_mentions(&error, &["Gift.on_update on \"A\"", "boom"]);
    assert_eq!(drive.play_state(), ("paused".into(), 220));
    assert_own_has_run(&mut drive, 220);
    drive.ok(json!({"do": "delete", "entity": "Gone"}));

    // A fix goes on from the last state that the component had.
    swap(&project, &mut drive, &GIFTS.second);
    let count = drive.get("A", "Gift")["count"].as_u64().unwrap();
    assert!((10..70).contains(&count), "{count}");
    drive.step(1);
    assert_eq!(drive.get("A", "Gift")["count"], count + 10);
    let mut rolls = drive.runtime_fields("A", "Gift")["rolls"].take();
    let rolls = rolls.as_array_mut().unwrap();
    assert_eq!(rolls.len() as u64, count + 1);
    assert!(!rolls[..count as usize].contains(&rolls[count as usize]));
    assert_eq!(drive.status()["usage"]["Gift"]["instances"], 1);
    assert_own_has_run(&mut drive, 221);

    // The project's own reloads leave it as it is, and without the file its values stay stored.
    drive.build_edited(&project, "Degrees", "Turns");
    assert_eq!(drive.get("A", "Gift")["count"], count + 10);
    fs::remove_file(project.dir().join(FILE)).unwrap();
    drive.build();
    drive.step(1);
    assert_own_has_run(&mut drive, 222);
    drive.just("stop");
    assert_eq!(drive.block("A", "Gift")["unused"][0]["value"], 70);
}

#[test]
fn a_file_that_is_refused_is_named_and_stops_nothing_else() {
    let project = TestProject::new();
    let own = project.component();
    let mut newer = GIFTS.first.clone();
    for start in 0..newer.len() {
        if newer[start..].starts_with(b"@0.1.0") {
            newer[start + 3] = b'7';
        }
    }
    project.write(FILE, &GIFTS.first);
    project.write("prebuilt/bad.wasm", &own);
    let mut drive = project.drive();
    let cases: [(&[u8], &str); 5] = [
        (&own, "Spinner"),
        (
            &newer,
            "built for tenon:plugin@0.7.0, but this Tenon has tenon:plugin@0.1.0",
        ),
        (b"hello", "not a WebAssembly component"),
        (
            b"\0asm\x01\0\0\0",
            "a core WebAssembly module, not a component",
        ),
        (&GIFTS.first[..5000], "damaged"),
    ];
    for (bytes, complaint) in cases {
        project.write("prebuilt/bad.wasm", bytes);
        let error = drive.build_fails();
        assert_mentions(&error, &["prebuilt/bad.wasm is refused", complaint]);
        drive.spawn_with("A", "Gift");
        drive.spawn_with("B", "Spinner");
    }
    fs::remove_file(project.dir().join("prebuilt/bad.wasm")).unwrap();
    drive.build();
}

#[test]
fn a_project_can_require_signatures() {
    let project = TestProject::new();
    let keygen = |file| run(project.command().args(["keygen", file])).ok();
    let (listed, _) = (keygen("listed.key"), keygen("other.key"));
    let sign = |key| {
        let file = project.dir().join(FILE);
        run(project.command().arg("sign").arg(file).args(["--key", key])).ok()
    };
    let refused = |drive: &mut Drive, why: &str| {
        let error = drive.build_fails();
        assert_mentions(&error, &["prebuilt/gift.wasm is refused", why]);
    };
    let add = json!({"do": "add", "entity": "Own", "type": "Gift"});
    project.write(FILE, &GIFTS.first);
    let mut drive = open(&project);

    let keys = format!("signing-keys = [{:?}]", listed.trim_end());
    configure(&project, &keys);
    refused(&mut drive, "requires a signature");
    drive.fails(add.clone());
    sign("other.key");
    refused(&mut drive, "key");
    drive.fails(add.clone());
    sign("listed.key");
    drive.build();
    drive.ok(add);

    project.write(FILE, &GIFTS.second);
    refused(&mut drive, "changed");
    drive.play(1);
    assert_eq!(drive.get("Own", "Gift")["count"], 1);
    sign("listed.key");
    drive.build();
    drive.step(1);
    assert_eq!(drive.get("Own", "Gift")["count"], 11);
}

#[test]
fn a_game_that_needs_one_does_not_run_and_names_it() {
    let project = TestProject::new();
    project.write(FILE, &GIFTS.first);
    project.run_native(1).ok();
    let mut drive = open(&project);
    drive.spawn_with("A", "Gift");
    drive.save_and_finish();
    assert_mentions(&project.run_native(1).failed(), &[FILE, "Gift"]);
}

/// `examples/bare-rust` as plain cargo builds it, with `edit` made to its source.
fn bare_rust(edit: impl Fn(String) -> String) -> Vec<u8> {
    let example = repository().join("examples/bare-rust");
    let copy = tempfile::tempdir().unwrap();
    fs::create_dir(copy.path().join("src")).unwrap();
    let wit = format!("{:?}", repository().join("wit"));
    for file in ["Cargo.toml", "Cargo.lock", "src/lib.rs"] {
        let text = fs::read_to_string(example.join(file)).unwrap();
        let text = text
            .replace("bare-rust", "bare-copy")
            .replace("\"../../wit\"", &wit);
        fs::write(copy.path().join(file), edit(text)).unwrap();
    }
    // The sandbox's own tests build the example there, so its dependencies are compiled once.
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).join("sandbox-target/bare-rust");
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--target=wasm32-wasip2", "--target-dir"]);
    cargo.arg(&target).env("CARGO_ENCODED_RUSTFLAGS", "");
    run(cargo.current_dir(&copy)).ok();
    fs::read(target.join("wasm32-wasip2/debug/bare_copy.wasm")).unwrap()
}

/// Plain cargo's build, and any others that `examples/test-bare-guests` lists.
#[test]
fn guests_on_the_bare_contract_swap_and_fail_alone() {
    let others = env::var_os("TENON_BARE_GUESTS");
    let others = others.iter().flat_map(env::split_paths);
    for component in others.map(|path| fs::read(path).unwrap()) {
        exercise(&TestProject::new(), &component);
    }
    let project = TestProject::new();
    let mut drive = exercise(&project, &bare_rust(|text| text));

    // It keeps no cursor, so it does not say which of its types was running.
    let faulty = bare_rust(|text| {
        let text = text.replace("println!(\"Reversed", "panic!(\"Reversed");
        text.replace("*y += self.speed * dt;", "*y += dt; assert!(*y < 0.5);")
    });
    swap(&project, &mut drive, &faulty);
    drive.just("play");
    assert_mentions(&drive.step_into_fault(100), &["Riser", "*y < 0.5"]);
    assert_own_has_run(&mut drive, 100);
    drive.just("stop");
    let error = drive.fails(json!({"do": "menu", "path": "Tools/Risers/Reverse All"}));
    assert_mentions(&error, &["RiserMenu.reverse_all", "Reversed 1"]);
    assert!(drive.types_off().is_empty());

    // A fault that is no one type's takes all of its own, and none of the project's.
    let settle = "fn settle() -> bool {";
    let faulty = bare_rust(|text| text.replace(settle, &format!("{settle} panic!();")));
    swap(&project, &mut drive, &faulty);
    assert_eq!(drive.types_off(), ["Riser", "RiserMenu"]);
    drive.act("Own", "Spinner.reverse");
}

fn exercise(project: &TestProject, component: &[u8]) -> Drive {
    let mut drive = open(project);
    swap(project, &mut drive, component);
    let mover = drive.just("describe")["types"][1]["name"].take();
    let mover = mover.as_str().unwrap();
    drive.spawn_with("A", mover);
    drive.set("A", mover, "speed", -6.0);
    drive.ok(json!({"do": "action", "entity": "A", "name": format!("{mover}.reverse")}));
    assert_eq!(drive.get("A", mover)["speed"], 6.0);
    let item = drive.just("menus")["menus"][0]["path"].take();
    drive.ok(json!({"do": "menu", "path": item}));
    assert_eq!(drive.count_logged("Reversed 1"), 1);
    assert_eq!(drive.get("A", mover)["speed"], -6.0);
    drive.just("undo");

    drive.play(10);
    drive.set("A", mover, "speed", 12.0);
    // An empty custom section makes it another file.
    swap(project, &mut drive, &[component, b"\0\x02\x01x"].concat());
    drive.step(10);
    let height = drive.get("A", "Transform")["translation"][1].take();
    assert!((height.as_f64().unwrap() - 3.0).abs() < 1e-4, "{height}");
    drive.just("stop");
    assert_eq!(drive.get("A", mover)["speed"], 6.0);
    drive
}
