//! Files on disk: recovery, transactions and moves.

use std::collections::BTreeMap;
use std::fs;

use tenon_scene::{Document, DocumentDelta, Record};

use crate::support::{Drive, Json, LIB, MAIN, TestProject, assert_mentions, json};

const GUN: &str = r#"
#[derive(Attribute, Clone, Default, PartialEq)]
struct Aim { at: EntityRef, spread: u32 }
#[derive(ComponentPlugin)]
#[plugin(expose_all)]
struct Gun { damage: u32, range: u32, skin: TextureRef, aim: Aim }
"#;
const PREFAB: &str = "assets/gun.prefab.json";

fn recover(drive: &mut Drive) {
    drive.ok(json!({"do": "recover", "accept": true}));
}

fn move_asset(from: &str, to: &str) -> Json {
    json!({"do": "move_asset", "from": from, "to": to})
}

/// Every file that a user would commit, but for the code.
fn files(project: &TestProject) -> BTreeMap<String, String> {
    let tops = ["assets", "scenes", "recordings", "Cargo.toml"];
    let entries = tops.map(|top| walkdir::WalkDir::new(project.dir().join(top)));
    let read = |entry: walkdir::DirEntry| {
        let text = String::from_utf8_lossy(&fs::read(entry.path()).ok()?).into();
        Some((entry.path().display().to_string(), text))
    };
    let entries = entries.into_iter().flatten().flatten();
    entries.filter_map(read).collect()
}

fn set_read_only(project: &TestProject, path: &str, on: bool) {
    let file = project.dir().join(path);
    let mut permissions = file.metadata().unwrap().permissions();
    permissions.set_readonly(on);
    fs::set_permissions(file, permissions).unwrap();
}

#[test]
fn recovery_merges_the_edits_onto_what_a_pull_brought() {
    let (project, mut drive) = TestProject::with(GUN).driven();
    drive.spawn_set("A", "Gun", &json!({"damage": 1, "range": 1}));
    drive.just("save");
    drive.set("A", "Gun", "damage", 2);
    drive.ok(json!({"do": "rename", "entity": "Cube", "name": "Mine"}));
    drive.ok(json!({"do": "delete", "entity": "Ground"}));
    drive.ok(json!({"do": "spawn", "name": "New"}));
    drive.kill();

    // The teammate has also renamed a field, and migrated the file.
    let renamed = "#[attribute(was = \"damage\")] hurt: u32";
    project.replace(LIB, "damage: u32", renamed);
    project.replace(MAIN, "\"damage\": 1", "\"hurt\": 1");
    project.replace(MAIN, "\"range\": 1", "\"range\": 3");
    project.replace(MAIN, "\"Cube\"", "\"Theirs\"");
    let teammate = r##""7777": {"name": "Teammate", "order": 9}, "#end""##;
    project.replace(MAIN, "\"#end\"", teammate);
    let pulled = project.read(MAIN);

    let mut drive = project.drive();
    recover(&mut drive);
    let logs = drive.logs().concat();
    let conflict = r#""Mine": its name is "Mine" in the edits, and "Theirs" in the file"#;
    assert_mentions(&logs, &[conflict, "and the file: 1.", ".tenon/conflicts/"]);
    let mut kept = fs::read_dir(project.dir().join(".tenon/conflicts")).unwrap();
    let kept = fs::read_to_string(kept.next().unwrap().unwrap().path());
    assert_eq!(kept.unwrap(), pulled);
    drive.just("undo");
    let theirs = ["Camera", "Sun", "Ground", "Theirs", "A", "Teammate"];
    assert_eq!(drive.names(), theirs);
    drive.just("redo");

    // What was recovered is itself recoverable, and so is a name that only the editor remembers.
    project.replace(LIB, "#[attribute(was = \"damage\")] ", "");
    let renamed = "#[attribute(was = \"range\")] reach: u32";
    project.replace(LIB, "range: u32", renamed);
    drive.build();
    drive.build_edited(&project, "#[attribute(was = \"range\")] ", "");
    drive.kill();
    let mut drive = project.drive();
    recover(&mut drive);
    drive.just("save");
    drive.ok(json!({"do": "open", "path": MAIN}));
    let merged = ["Camera", "Sun", "Mine", "A", "New", "Teammate"];
    assert_eq!(drive.names(), merged);
    let gun = drive.get("A", "Gun");
    assert_eq!((&gun["hurt"], &gun["reach"]), (&json!(2), &json!(3)));
    assert_eq!(drive.status()["scene"]["can_recover"], false);
    drive.finish();

    // The first release left the whole scene.
    let mut scene = Document::from_text(&project.read(MAIN)).unwrap();
    let mut delta = DocumentDelta::default();
    delta.put(Record {
        order: 99.into(),
        ..Record::new("Old")
    });
    scene.swap(&mut delta);
    let left = format!("\"{MAIN}\"\n{}", scene.to_text().unwrap());
    project.write(".tenon/recovery/1.edits", &left);
    let mut drive = project.drive();
    recover(&mut drive);
    assert_eq!(drive.names(), [&merged[..], &["Old"]].concat());
    drive.finish();

    // Its scene's file is gone.
    project.write(".tenon/recovery/2.edits", left.replacen("main", "gone", 1));
    let mut drive = project.drive();
    recover(&mut drive);
    assert_eq!(drive.status()["scene"]["path"], Json::Null);
    assert_eq!(drive.names(), [&merged[..], &["Old"]].concat());
}

#[test]
fn a_move_takes_every_reference_along_or_none_and_can_be_undone() {
    let project = TestProject::with(GUN);
    let picture = fs::read(crate::support::repository().join("docs/images/editor.png")).unwrap();
    project.write("assets/art/a.png", picture);
    let corners = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0].map(f32::to_le_bytes);
    project.write("assets/art/tri angle.bin", corners.as_flattened());
    let model = json!({
        "asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3",
            "min": [0, 0, 0], "max": [1, 1, 0]}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "buffers": [{"uri": "art/tri%20angle.bin", "byteLength": 36}], "images": [{"uri": "art/a.png"}],
    });
    project.write("assets/tri.gltf", model.to_string());
    project.set_setting("game.icon = \"assets/art/a.png\"");
    let skin = |drive: &mut Drive, entity: &str| drive.get(entity, "Gun")["skin"]["$asset"].take();

    let mut killed = project.drive();
    killed.spawn_set("Saved", "Gun", &json!({"skin": "assets/art/a.png"}));
    killed.ok(json!({"do": "spawn", "name": "Model", "model": "assets/tri.gltf"}));
    killed.just("save");
    killed.spawn_set("Orphan", "Gun", &json!({"skin": "assets/art/a.png"}));
    killed.kill();
    let level = "scenes/z.scene.json";
    project.write(level, project.read(MAIN));
    let start = json!({"tenon_recording": 1, "scene": level});
    project.write("recordings/run", format!("{start}\n"));

    let mut drive = project.drive_with("Tuned", "Gun");
    drive.spawn_set("Unsaved", "Gun", &json!({"skin": "assets/art/a.png"}));
    drive.just("play");
    drive.set("Tuned", "Gun", "skin", "assets/art/a.png");
    drive.just("stop");
    let before = files(&project);
    set_read_only(&project, level, true);
    let error = drive.fails(move_asset("assets/art", "assets/b/é"));
    assert_mentions(&error, &[level, "read-only", "no file was changed"]);
    assert_eq!(files(&project), before);
    assert_eq!(skin(&mut drive, "Saved"), "assets/art/a.png");
    set_read_only(&project, level, false);

    let moves = [
        ("assets/art/", "assets/b/é"),
        ("assets/tri.gltf", "assets/props/tri.gltf"),
        (level, "scenes/y.scene.json"),
    ];
    for (from, to) in moves {
        drive.ok(move_asset(from, to));
    }
    let after = files(&project);
    let is_stale = |text: &String| text.contains("art/") || text.contains(level);
    assert!(!after.values().any(is_stale));
    let uris = ["\"../b/%C3%A9/tri%20angle.bin\"", "\"../b/%C3%A9/a.png\""];
    assert_mentions(&project.read("assets/props/tri.gltf"), &uris);
    assert_mentions(&project.read("Cargo.toml"), &["assets/b/é/a.png"]);
    for (command, expected) in [("undo", &before), ("redo", &after)] {
        moves.iter().for_each(|_| drop(drive.just(command)));
        assert_eq!(files(&project), *expected, "after {command}");
    }
    drive.just("keep_tuned");
    drive.kill();

    let mut drive = project.drive();
    for entities in [&["Saved", "Unsaved", "Tuned"][..], &["Orphan", "Tuned"]] {
        recover(&mut drive);
        for entity in entities {
            assert_eq!(skin(&mut drive, entity), "assets/b/é/a.png", "{entity}");
        }
        drive.just("save");
    }
    assert!(!drive.logs().concat().contains("Conflicts"));
    drive.finish();
    let problems = project.tenon("check", &["--json"]).stdout;
    assert!(!problems.contains("tri"), "{problems}");
}

/// Past a limit on the size of files, the system ends a process in the middle of its write.
#[cfg(unix)]
#[test]
fn a_move_that_is_killed_half_way_is_taken_back_by_the_next_start() {
    let project = TestProject::new();
    // No compiler must run under the limit, as the build folder is shared.
    project.write("plugins/Cargo.toml", "not a manifest");
    project.write("assets/a.png", "");
    let scene = |name: &str| {
        let components = json!({"Material": {"texture": {"$asset": "assets/a.png"}}});
        json!({"format": 1, "entities": {"1": {"name": name, "components": components}}})
            .to_string()
    };
    project.write("scenes/a.scene.json", scene("Small"));
    project.write("scenes/b.scene.json", scene(&"Large".repeat(100_000)));
    project.drive().finish();
    let before = files(&project);

    let command = move_asset("assets/a.png", "assets/b.png");
    assert!(!project.send_under_limit(&command).success());
    assert_mentions(&project.read("scenes/a.scene.json"), &["assets/b.png"]);
    assert!(files(&project).keys().eq(before.keys()));

    let mut drive = project.drive();
    drive.assert_logged(&["they were put back"]);
    assert!(files(&project) == before);
    drive.ok(command);
    assert!(!files(&project).values().any(|it| it.contains("a.png")));
}

#[test]
fn apply_does_what_it_can_and_its_undo_follows_the_prefab() {
    let (project, mut drive) = TestProject::with(GUN).driven();
    drive.spawn_set("A", "Gun", &json!({"damage": 1, "range": 1}));
    drive.ok(json!({"do": "make_prefab", "entity": "A", "path": PREFAB}));
    drive.ok(json!({"do": "spawn", "name": "B", "prefab": PREFAB}));
    for (field, value) in [
        ("damage", json!(2)),
        ("aim.at", json!("Sun")),
        ("aim.spread", json!(5)),
    ] {
        drive.set("A", "Gun", field, value);
    }
    let apply = |field| json!({"do": "apply", "entity": "A", "type": "Gun", "field": field});
    let all = json!({"do": "batch", "commands": [apply("damage"), apply("aim")]});
    let overrides = |drive: &mut Drive| drive.block("A", "Gun")["set"].take();
    drive.fails_with(apply("aim.at"), &["Gun.aim.at of \"A\"", "outside"]);

    set_read_only(&project, PREFAB, true);
    drive.fails_with(all.clone(), &[PREFAB, "read-only"]);
    let unapplied = json!(["damage", "aim.at", "aim.spread"]);
    assert_eq!(overrides(&mut drive), unapplied);
    assert_eq!(drive.get("B", "Gun")["damage"], 1);
    set_read_only(&project, PREFAB, false);
    drive.ok(all);
    drive.assert_logged(&["Gun.aim.at of \"A\""]);
    assert_eq!(overrides(&mut drive), json!(["aim.at"]));
    let aim = drive.get("B", "Gun")["aim"].take();
    assert_eq!(aim, json!({"at": null, "spread": 5}));

    // The prefab is migrated, and someone changes another of its fields.
    let renamed = "#[attribute(was = \"damage\")] hurt: u32";
    project.replace(LIB, "damage: u32", renamed);
    drive.build();
    drive.just("save");
    drive.just("migrate");
    project.replace(PREFAB, "\"range\": 1", "\"range\": 9");
    set_read_only(&project, PREFAB, true);
    drive.fails_with(json!({"do": "undo"}), &[PREFAB, "read-only"]);
    assert_eq!(overrides(&mut drive), json!(["aim.at"]));
    set_read_only(&project, PREFAB, false);
    let values = |drive: &mut Drive| {
        let [a, b] = ["A", "B"].map(|name| drive.get(name, "Gun"));
        json!([a["hurt"], b["hurt"], b["range"], b["aim"]["spread"]])
    };
    drive.just("undo");
    assert_eq!(values(&mut drive), json!([2, 1, 9, 0]));
    assert_mentions(&project.read(PREFAB), &["\"hurt\": 1", "\"range\": 9"]);
    drive.just("redo");
    assert_eq!(values(&mut drive), json!([2, 2, 9, 5]));

    // Someone's later value for the same field is not undone, and not overwritten.
    project.replace(PREFAB, "\"hurt\": 2", "\"hurt\": 7");
    drive.just("undo");
    assert_eq!(values(&mut drive), json!([2, 7, 9, 5]));
    drive.fails_with(json!({"do": "redo"}), &[PREFAB, "Gun.hurt"]);
}

#[test]
fn a_failed_action_is_rolled_back_and_leaves_its_type_on() {
    let project = TestProject::with(
        r#"#[derive(ComponentPlugin)] struct Counter { #[attribute] count: u32 }
        #[actions] impl Counter {
            fn bad(&mut self, cx: &mut Context) { self.count += 10; cx.spawn("Debris"); panic!("boom") }
            fn good(&mut self, _: &mut Context) { self.count += 1 }
        }
        #[derive(EditorMenuPlugin)] #[plugin(tool)] struct Brush;
        impl MenuPlugin for Brush {
            fn on_tool_input(&mut self, cx: &mut Context, input: &ToolInput) {
                cx.spawn("Dab");
                assert!(input.phase != ToolPhase::Drag, "boom");
            }
        }
        #[actions] impl Brush {
            #[menu(Tools, "Command")]
            fn command(&mut self, cx: &mut Context) { cx.spawn("Debris"); panic!("boom") }
            #[menu(Tools, "Toggle")]
            fn toggle(&mut self, _: &mut Context, on: bool) { assert!(!on, "boom") }
        }"#,
    );
    let mut drive = project.drive_with("A", "Counter");
    let names = drive.names();
    let tool = |phase| json!({"do": "tool", "type": "Brush", "phase": phase, "origin": [0, 9, 0], "direction": [0, -1, 0]});
    drive.ok(tool("press"));
    for (command, cause) in [
        (tool("drag"), "boom"),
        (tool("release"), "press again"),
        (
            json!({"do": "action", "entity": "A", "name": "Counter.bad"}),
            "boom",
        ),
        (json!({"do": "menu", "path": "Tools/Command"}), "boom"),
        (json!({"do": "menu", "path": "Tools/Toggle"}), "boom"),
    ] {
        drive.fails_with(command, &[cause]);
        assert_eq!(drive.names(), names);
        assert_eq!(drive.status()["build"]["switched_off"], json!({}));
    }
    drive.act("A", "Counter.good");
    assert_eq!(drive.get("A", "Counter")["count"], 1);
    drive.ok(tool("press"));
    drive.ok(tool("release"));
    assert_eq!(drive.names()[names.len()..], ["Dab", "Dab"]);
}

#[test]
fn only_removing_an_instance_that_derived_something_binds_the_scene_again() {
    let derives = [
        "cx.spawn(\"Post\");",
        "cx.transform_mut().translation.y += 1.0;",
        "cx.set_name(cx.entity(), \"Other\");",
        "cx.set_builtin(cx.entity(), Light::default());",
        "let witness = cx.find(\"W\").unwrap(); cx.get_mut::<Witness>(witness).unwrap().n += 1;",
    ];
    let arms = derives.iter().zip(1..);
    let arms = String::from_iter(arms.map(|(code, kind)| format!("{kind} => {{ {code} }}")));
    let project = TestProject::with(&format!(
        r#"#[derive(ComponentPlugin)] struct Witness {{ #[attribute] n: u32 }}
        impl ScenePlugin for Witness {{
            fn on_attach(&mut self, cx: &mut Context) {{ cx.spawn_child("Halo"); println!("bound"); }}
        }}
        #[derive(ComponentPlugin)] struct Deriver {{ #[attribute] kind: u32 }}
        impl ScenePlugin for Deriver {{
            fn on_attach(&mut self, cx: &mut Context) {{ match self.kind {{ {arms} _ => {{}} }} }}
            fn on_editor_changed(&mut self, cx: &mut Context, _: &str) {{ self.on_attach(cx) }}
        }}"#
    ));
    let mut drive = project.drive_with("W", "Witness");
    for kind in 0..=derives.len() {
        let id = drive.spawn_set("D", "Deriver", &json!({"kind": kind}));
        // The first time it has derived in `on_editor_changed`, and after the undo in `on_attach`.
        for next in ["undo", "status"] {
            drive.logs();
            drive.ok(json!({"do": "remove", "entity": id, "type": "Deriver"}));
            assert_eq!(drive.logs(), ["bound"][..kind.min(1)], "kind {kind}");
            drive.just(next);
        }
    }
}
