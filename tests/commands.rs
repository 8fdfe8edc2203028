//! The `tenon` command.

use std::fs;

use walkdir::WalkDir;

use crate::support::{TestProject, assert_mentions, items, json, repository, run};

#[test]
fn build_prints_a_component_or_the_compilers_errors() {
    let project = TestProject::new();
    assert_eq!(project.component()[..8], *b"\0asm\x0d\0\x01\0");

    project.write_plugins("\npub fn broken() -> u8 { \"text\" }");
    for (subcommand, flags) in [
        ("build", &[][..]),
        ("describe", &[]),
        ("migrate", &[]),
        ("run", &["--headless"]),
    ] {
        let finished = project.tenon(subcommand, flags);
        assert_eq!(finished.stdout, "");
        let said = finished.failed();
        assert_mentions(&said, &["plugins/src/lib.rs:2", "mismatched types"]);
    }
}

#[test]
fn describe_prints_all_that_an_author_declared() {
    let project = TestProject::with(
        r#"
        #[derive(Attribute, Clone, Default, PartialEq)]
        enum Gait { #[default] Walk, #[attribute(was = "Jog")] Run }
        /// Hops about.
        #[derive(ComponentPlugin)]
        #[plugin(version = 3, was = "Toad")]
        struct Frog {
            /// How high.
            #[attribute(default = 1.5, range = 0.0..4.0, step = 0.5, unit = "m", was = "height", group = "Legs")]
            jump_height: f32,
            #[attribute(hidden, read_only)]
            gait: Gait,
            hops: u32,
        }
        #[actions]
        impl Frog { fn croak(&mut self, _: &mut Context) { self.hops = 0; } }
        #[derive(EditorMenuPlugin)]
        struct Pond { #[menu(View, "Pond/Ripples", shortcut = "Ctrl+R", persist = false)] ripples: bool }"#,
    );
    let described = project.describe();
    let named = |list: &str, name: &str| {
        let mut types = items(&described[list]).iter();
        types.find(|it| it["name"] == name).unwrap()
    };
    let frog = json!({
        "name": "Frog", "was": ["Toad"], "label": "Frog", "tooltip": "Hops about.", "role": "component",
        "path": "plugins::Frog", "source": {"file": "plugins/src/lib.rs", "line": 5}, "version": 3,
        "fields": [
            {
                "name": "jump_height", "was": ["height"], "label": "Jump Height", "tooltip": "How high.",
                "type": "f32", "default": 1.5, "range": {"min": 0.0, "max": 4.0, "excludes_max": true},
                "step": 0.5, "unit": "m", "group": "Legs",
            },
            {"name": "gait", "label": "Gait", "type": "Gait", "default": "Walk", "hidden": true, "read_only": true},
        ],
        "state": [{"name": "hops", "type": "u32"}],
        "definitions": [{
            "name": "Gait", "default": "Walk",
            "variants": [{"name": "Walk", "label": "Walk"}, {"name": "Run", "label": "Run", "was": ["Jog"]}],
        }],
        "actions": [{"name": "croak", "id": "Frog.croak", "label": "Croak"}],
        "menus": [],
    });
    assert_eq!(*named("types", "Frog"), frog);
    let ripples = json!({
        "root": "View", "path": "Pond/Ripples", "kind": "toggle", "field": "ripples",
        "shortcut": "Ctrl+R", "persist": false,
    });
    assert_eq!(named("types", "Pond")["menus"], json!([ripples]));
    assert_eq!(
        named("builtins", "Transform")["fields"][0]["name"],
        "translation"
    );
}

#[test]
fn describe_does_not_leave_out_a_type_whose_default_panics() {
    let project = TestProject::with(
        r#"#[derive(ComponentPlugin)] struct Odd { #[attribute(default = "x".parse::<u8>().unwrap())] n: u8 }"#,
    );
    let said = project.tenon("describe", &[]).failed();
    assert_mentions(&said, &["Odd", "InvalidDigit"]);
}

#[test]
fn run_refuses_a_type_that_only_a_prebuilt_component_has() {
    let vendor = TestProject::with("#[derive(ComponentPlugin)] struct Bought;");
    let component = vendor.component();
    let project = TestProject::new();
    project.write("prebuilt/bought.wasm", component);
    project.run_native(1).ok();

    let mut drive = project.drive_with("A", "Bought");
    drive.ok(json!({"do": "make_prefab", "entity": "A", "path": "assets/a.prefab.json"}));
    drive.finish();
    let cause = ["prebuilt", "assets/a.prefab.json uses Bought"];
    assert_mentions(&project.run_native(1).failed(), &cause);
}

#[cfg(unix)]
#[test]
fn run_reads_through_a_link_only_once_its_grant_is_approved() {
    let project = TestProject::with(
        r#"
        #[derive(ComponentPlugin)] struct Reader;
        impl ScenePlugin for Reader {
            fn on_start(&mut self, cx: &mut Context) { println!("{}", cx.read_asset("assets/art/a.txt").is_ok()); }
        }"#,
    );
    project.write("../art/a.txt", "shared");
    std::os::unix::fs::symlink("../../art", project.dir().join("assets/art")).unwrap();
    project.set_setting("grants = [\"../art\"]");
    let mut drive = project.drive_with("A", "Reader");
    drive.just("save");
    assert_eq!(project.run_native(1).ok(), "false\n");
    drive.just("approve_grants");
    assert_eq!(project.run_native(1).ok(), "true\n");
}

#[test]
fn mistakes_on_the_command_line_name_their_cause() {
    let project = TestProject::new();
    let tenon = |arguments: &[&str]| run(project.command().args(arguments));
    let said = tenon(&["new", "project"]).failed();
    assert_mentions(&said, &["project is not empty"]);
    let said = tenon(&["build", "nowhere"]).failed();
    assert_mentions(&said, &["no folder nowhere"]);
    assert_mentions(&tenon(&["drive"]).failed(), &["not a Tenon project"]);
    assert_eq!(
        tenon(&["run", "project", "--frames", "many"]).status.code(),
        Some(2)
    );
    assert_eq!(tenon(&[]).status.code(), Some(2));
    assert_mentions(&tenon(&["completions", "bash"]).ok(), &["--dry-run"]);
    let mut build = project.command();
    let bad_filter = run(build.env("TENON_LOG", "a=b=c").args(["build", "project"]));
    assert_mentions(&bad_filter.failed(), &["TENON_LOG"]);
}

#[test]
fn only_an_unchanged_file_from_a_given_key_verifies() {
    let project = TestProject::new();
    let tenon = |arguments: &[&str]| run(project.command().args(arguments));
    let [ours, theirs] = ["ours.key", "theirs.key"].map(|file| tenon(&["keygen", file]).ok());
    let said = tenon(&["keygen", "ours.key"]).failed();
    assert_mentions(&said, &["cannot create ours.key"]);
    let verify = |key: &str| tenon(&["verify-signature", "project/a.wasm", "--key", key.trim()]);

    project.write("a.wasm", "contents");
    assert_mentions(&verify(&ours).failed(), &["a.wasm.minisig"]);
    tenon(&["sign", "project/a.wasm", "--key", "ours.key"]).ok();
    verify(&ours).ok();
    assert_mentions(&verify(&theirs).failed(), &["not a listed key"]);
    project.write("a.wasm", "other contents");
    assert_mentions(&verify(&ours).failed(), &["has changed"]);
}

#[test]
fn a_new_project_is_trusted_and_another_is_not() {
    let needs_trust = |project: &TestProject| {
        let options = tenon_core::Options {
            consented: false,
            ..project.options()
        };
        let core = tenon_core::Core::open(project.open(), options);
        core.ask(tenon_core::Command::Select(Vec::new()))
            .wait()
            .unwrap();
        core.shown().view.build.needs_trust
    };
    assert!(!needs_trust(&TestProject::new()));
    assert!(needs_trust(&TestProject::sample()));
}

#[test]
fn committed_files_hold_no_path_of_this_machine() {
    let project = TestProject::unmade("my gäme");
    project.tenon("new", &[]).ok();
    let mut drive = project.drive_with("A", "Spinner");
    drive.ok(json!({"do": "make_prefab", "entity": "A", "path": "assets/a.prefab.json"}));
    drive.save_and_finish();

    let ignored = project.read(".gitignore");
    assert_eq!(ignored, "/target\n/.tenon/*\n!/.tenon/sdk\n");
    let local = [
        repository(),
        env!("CARGO_TARGET_TMPDIR").as_ref(),
        env!("CARGO_HOME").as_ref(),
    ];
    let entries = WalkDir::new(project.dir())
        .into_iter()
        .filter_entry(|it| it.file_name() != ".tenon");
    let files: Vec<_> = entries
        .map(Result::unwrap)
        .filter(|it| it.file_type().is_file())
        .collect();
    assert!(files.len() > 8);
    for file in files {
        let text = fs::read_to_string(file.path()).unwrap();
        for path in local {
            assert!(
                !text.contains(path.to_str().unwrap()),
                "{path:?} is in {file:?}"
            );
        }
    }
}

#[test]
fn the_game_links_no_wasmtime_and_no_editor_crate() {
    let project = TestProject::new();
    let mut cargo = std::process::Command::new("cargo");
    cargo
        .current_dir(project.dir())
        .args(["tree", "--package=game", "--prefix=none"]);
    let tree = run(&mut cargo).ok();
    let linked = ["plugins v", "tenon-native-shim v", "tenon-engine v"];
    assert_mentions(&tree, &linked);

    let editor_crates = fs::read_dir(repository().join("editor"))
        .unwrap()
        .map(|entry| {
            let folder = entry.unwrap().file_name().into_string().unwrap();
            format!("tenon-{} ", folder.trim_start_matches("tenon-"))
        });
    for banned in editor_crates.chain(["wasmtime", "cranelift", "egui"].map(String::from)) {
        assert!(
            !tree.lines().any(|line| line.starts_with(&banned)),
            "the game has {banned}"
        );
    }
}

#[cfg(unix)]
#[test]
fn a_missing_tool_or_target_gives_its_fix() {
    use std::os::unix::fs::PermissionsExt;

    let project = TestProject::new();
    let build_with = |name: &str, value: std::path::PathBuf| {
        let mut build = project.command();
        run(build.env(name, value).args(["build", "project"])).failed()
    };
    let said = build_with("PATH", project.user_dir());
    assert_mentions(&said, &["cannot run", "rustup.rs"]);

    // The real compiler, looking for its targets in a folder that has none.
    let rustc = project.dir().join("../rustc");
    fs::write(&rustc, "#!/bin/sh\nexec rustc --sysroot . \"$@\"\n").unwrap();
    fs::set_permissions(&rustc, fs::Permissions::from_mode(0o755)).unwrap();
    let said = build_with("RUSTC", rustc);
    assert_mentions(&said, &["rustup target add wasm32-wasip2"]);
    assert_eq!(said.lines().count(), 1, "{said}");
}

#[test]
fn a_dependency_that_cannot_build_for_wasm_is_named() {
    let project = TestProject::new();
    let source = r#"#[cfg(target_family = "wasm")] compile_error!("needs a desktop");"#;
    project.add_package("desktop", source);
    let said = project.tenon("build", &[]).failed();
    assert_mentions(&said, &["`desktop` does not build for wasm32-wasip2"]);
}
