//! Importing, making, deleting and relinking files.

use std::collections::BTreeMap;
use std::fs;
use std::time::{Duration, Instant};

use crate::support::{Drive, Json, MAIN, TestProject, assert_mentions, items, json};

const GUN: &str = r#"
#[derive(ComponentPlugin)]
struct Gun { #[attribute] skins: Vec<TextureRef>, #[attribute] bullet: PrefabRef }
impl ScenePlugin for Gun {
    fn on_start(&mut self, cx: &mut Context) { let _ = cx.read_asset("assets/art/a.png"); }
}
"#;

/// A square picture of one colour.
pub fn png(color: [u8; 3]) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    let picture = image::RgbImage::from_pixel(4, 4, image::Rgb(color));
    (picture.write_to(&mut bytes, image::ImageFormat::Png)).unwrap();
    bytes.into_inner()
}

/// The buffer of a [`gltf`].
pub fn corners() -> Vec<u8> {
    let corners = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0];
    corners.map(f32::to_le_bytes).concat()
}

/// A triangle, whose buffer and images are files of their own.
pub fn gltf(buffer: &str, images: &[&str]) -> String {
    let images = Json::from_iter(images.iter().map(|uri| json!({ "uri": uri })));
    let model = json!({
        "asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3",
            "min": [0, 0, 0], "max": [1, 1, 0]}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "buffers": [{"uri": buffer, "byteLength": 36}], "images": images,
    });
    model.to_string()
}

/// Each file of the project's data with its bytes, and each folder with none.
fn contents(project: &TestProject) -> BTreeMap<String, Option<Vec<u8>>> {
    let tops = ["assets", "scenes", "recordings", "Cargo.toml"];
    let entries = tops.map(|top| walkdir::WalkDir::new(project.dir().join(top)));
    let read = |entry: walkdir::DirEntry| {
        let path = entry.path().strip_prefix(project.dir()).unwrap();
        (path.display().to_string(), fs::read(entry.path()).ok())
    };
    entries.into_iter().flatten().flatten().map(read).collect()
}

fn import(project: &TestProject, names: &[&str], folder: &str) -> Json {
    let files = names.iter().map(|it| project.dir().join("..").join(it));
    json!({"do": "import", "files": Vec::from_iter(files), "folder": folder})
}

fn relink(from: &str, to: &str) -> Json {
    json!({"do": "relink", "from": from, "to": to})
}

fn asset(path: &str) -> Json {
    json!({ "$asset": path })
}

/// Waits for the watcher.
#[track_caller]
pub fn until_listed(drive: &mut Drive, path: &str) {
    let started = Instant::now();
    while !items(&drive.just("files")["files"]).contains(&json!(path)) {
        assert!(started.elapsed().as_secs() < 60, "{path} is not listed");
        std::thread::sleep(Duration::from_millis(20));
    }
}

fn rename(project: &TestProject, from: &str, to: &str) {
    fs::rename(project.dir().join(from), project.dir().join(to)).unwrap();
}

/// `assets/art/a.png` is in the main scene, a prefab, a data asset, a model, the settings and the code.
fn project_with_references() -> (TestProject, Drive) {
    let project = TestProject::with(GUN);
    project.write("assets/art/a.png", png([255, 0, 0]));
    project.write("assets/art/other.png", png([0, 255, 0]));
    project.write("assets/art/m.bin", corners());
    project.write("assets/m.gltf", gltf("art/m.bin", &["art/a.png"]));
    project.set_setting(r#"game.icon = "assets/art/a.png""#);
    let mut drive = project.drive();
    let skins = json!({"skins": ["assets/art/a.png"]});
    drive.spawn_set("Turret", "Gun", &skins);
    drive.ok(json!({"do": "make_prefab", "entity": "Turret", "path": "assets/turret.prefab.json"}));
    project.write(
        "assets/gun.data.json",
        project.read("assets/turret.prefab.json"),
    );
    let skins = json!({"skins": ["assets/art/other.png", "assets/art/a.png"]});
    drive.spawn_set("Saved", "Gun", &skins);
    drive.just("save");
    until_listed(&mut drive, "assets/gun.data.json");
    (project, drive)
}

#[test]
fn an_import_overwrites_nothing_brings_a_models_files_and_can_be_undone() {
    let project = TestProject::new();
    let images = [
        "maps/skin.png",
        "../shared/wood%20grain.png",
        "same.png",
        "gone.png",
        "../notes.txt",
    ];
    project.write("../kit/ship.gltf", gltf("ship.bin", &images));
    project.write("../kit/ship.bin", corners());
    project.write("../kit/maps/skin.png", png([1, 0, 0]));
    project.write("../kit/same.png", png([2, 0, 0]));
    project.write("../shared/wood grain.png", png([3, 0, 0]));
    project.write("../notes.txt", "private");
    project.write("assets/ships/ship.bin", "mine");
    project.write("assets/ships/same.png", png([2, 0, 0]));
    let (before, mut drive) = (contents(&project), project.drive());

    let answer = drive.ok(import(&project, &["kit/ship.gltf"], "assets/ships/"));
    assert_eq!(answer["paths"], json!(["assets/ships/ship.gltf"]));
    let names = [
        "maps/skin.png",
        "same.png",
        "ship-2.bin",
        "ship.bin",
        "ship.gltf",
        "wood grain.png",
    ];
    let mut listed = Vec::from(names.map(|name| format!("assets/ships/{name}")));
    listed.push(MAIN.into());
    assert_eq!(drive.just("files")["files"], json!(listed));
    assert_eq!(project.read("assets/ships/ship.bin"), "mine");
    let images = [
        "maps/skin.png",
        "wood%20grain.png",
        "same.png",
        "gone.png",
        "../notes.txt",
    ];
    assert_eq!(
        project.read("assets/ships/ship.gltf"),
        gltf("ship-2.bin", &images)
    );
    drive.assert_logged(&[
        "gone.png, which was not found",
        "notes.txt, which is neither",
    ]);
    let (after, status) = (contents(&project), drive.status());
    assert_eq!(status["scene"]["undo"], "Import ship.gltf");
    assert_eq!(status["scene"]["unsaved"], false);
    drive.just("undo");
    assert_eq!(contents(&project), before);
    drive.just("redo");
    assert_eq!(contents(&project), after);

    // A folder comes whole, and a document's ending stays at the end of its name.
    project.write("../kit/.DS_Store", "");
    project.write("../main.scene.json", project.read(MAIN));
    let answer = drive.ok(import(
        &project,
        &["kit", "kit/same.png", "kit"],
        "assets/new/deep",
    ));
    let paths = ["kit", "same.png", "kit-2"].map(|name| format!("assets/new/deep/{name}"));
    assert_eq!(answer["paths"], json!(paths));
    assert!(!project.dir().join("assets/new/deep/kit/.DS_Store").exists());
    assert_mentions(
        &project.read("assets/new/deep/kit-2/ship.gltf"),
        &["\"ship.bin\""],
    );
    let answer = drive.ok(import(&project, &["main.scene.json"], "scenes"));
    assert_eq!(answer["paths"], json!(["scenes/main-2.scene.json"]));
    drive.repeat("undo", 2);

    for (names, folder, problem) in [
        (
            &["notes.txt", "absent.png"][..],
            "assets",
            "absent.png cannot be imported",
        ),
        (&["."], "assets", "holds the project"),
        (&[], "assets", "no file"),
        (&["notes.txt"], "scenes", "belongs under assets/"),
        (&["notes.txt"], "plugins", "not under assets/"),
        (&["notes.txt"], "assets/ships/ship.bin", "not a folder"),
        (&["notes.txt"], "assets/ships/ship.bin/x", "ship.bin"),
    ] {
        drive.fails_with(import(&project, names, folder), &[problem]);
    }
    assert_eq!(contents(&project), after);
}

#[cfg(unix)]
#[test]
fn an_import_that_finds_the_disk_full_leaves_nothing() {
    let project = TestProject::new();
    project.write("../small.txt", "fits");
    project.write("../very-large.txt", vec![0; 1 << 20]);
    project.drive_built().finish();
    let before = contents(&project);
    let mut drive = Drive::start(&mut project.limited_drive("trap '' XFSZ;"));
    let both = import(&project, &["small.txt", "very-large.txt"], "assets");
    drive.fails_with(both, &["very-large.txt cannot be imported"]);
    assert_eq!(contents(&project), before);
    let trash = fs::read_dir(project.dir().join(".tenon/trash")).unwrap();
    assert_eq!(trash.count(), 0);
}

#[test]
fn a_new_folder_is_listed_while_it_is_empty_and_follows_a_move_in_another_document() {
    let (project, mut drive) = TestProject::new().driven();
    let new_folder = |path: &str| json!({"do": "new_folder", "path": path});
    let folders = |drive: &mut Drive| drive.just("files")["folders"].take();
    project.write("assets/a/keep.txt", "");
    drive.ok(new_folder("assets/a/B/c"));
    let all = ["assets", "assets/a", "assets/a/B", "assets/a/B/c", "scenes"];
    assert_eq!(folders(&mut drive), json!(all));
    drive.fails_with(new_folder("assets/a/B"), &["exists already"]);
    drive.fails_with(new_folder("assets/.x"), &["hidden"]);
    drive.fails_with(new_folder("docs"), &["not under assets/"]);

    project.write("scenes/b.scene.json", project.read(MAIN));
    drive.ok(json!({"do": "open_beside", "path": "scenes/b.scene.json"}));
    drive.ok(json!({"do": "move_asset", "from": "assets/a", "to": "assets/z"}));
    drive.ok(json!({"do": "open_beside", "path": MAIN}));
    drive.just("undo");
    assert_eq!(folders(&mut drive), json!(["assets", "assets/z", "scenes"]));
    drive.just("redo");
    assert!(project.dir().join("assets/z/B/c").is_dir());
}

#[test]
fn a_deletion_says_what_refers_to_the_file_and_can_be_undone() {
    let (project, mut drive) = project_with_references();
    drive.spawn_set(
        "Unsaved",
        "Material",
        &json!({"texture": "assets/art/a.png"}),
    );
    project.write("scenes/broken.scene.json", "{\n\"assets/art/a.png\"");
    until_listed(&mut drive, "scenes/broken.scene.json");
    let referrers = |drive: &mut Drive, path: &str| {
        let answer = drive.ok(json!({"do": "referrers", "path": path}));
        let line = |it: &Json| format!("{} {} {}", it["file"], it["entity"], it["place"]);
        let lines = items(&answer["referrers"]).iter().map(line);
        Vec::from_iter(lines.map(|line| line.replace('"', "").replace(" null", "")))
    };
    let expected = [
        "Cargo.toml the game's icon",
        "assets/gun.data.json Turret Gun.skins",
        "assets/m.gltf a buffer or an image",
        "assets/turret.prefab.json Turret Gun.skins",
        "plugins/src/lib.rs line 5",
        "scenes/broken.scene.json line 2",
        "scenes/main.scene.json Saved Gun.skins",
        "scenes/main.scene.json Unsaved Material.texture",
    ];
    assert_eq!(referrers(&mut drive, "assets/art/a.png"), expected);
    assert_eq!(referrers(&mut drive, "assets/art"), expected);
    assert_eq!(referrers(&mut drive, "assets/ar"), [""; 0]);
    let prefab = "assets/turret.prefab.json";
    assert_eq!(
        referrers(&mut drive, prefab),
        ["scenes/main.scene.json Turret its prefab"]
    );

    let delete =
        |path: &str, force: bool| json!({"do": "delete_asset", "path": path, "force": force});
    let before = contents(&project);
    drive.fails_with(
        delete("assets/art", false),
        &["`force`", "\"Saved\": Gun.skins"],
    );
    drive.fails_with(delete(MAIN, true), &["main scene"]);
    drive.fails_with(delete("assets", true), &["not under"]);
    drive.fails_with(delete("assets/none", true), &["does not exist"]);
    drive.ok(delete("assets/m.gltf", false));
    drive.ok(delete("assets/art", true));
    assert!(!project.dir().join("assets/art").exists());
    let missing = drive.just("missing_files")["missing"].take();
    let paths = Json::from_iter(items(&missing).iter().map(|it| it["path"].clone()));
    assert_eq!(paths, json!(["assets/art/a.png", "assets/art/other.png"]));

    // Undo overwrites nothing.
    project.write("assets/art", "new");
    drive.fails_with(json!({"do": "undo"}), &["`assets/art` exists already"]);
    fs::remove_file(project.dir().join("assets/art")).unwrap();
    drive.repeat("undo", 2);
    assert_eq!(contents(&project), before);

    // A prefab's instances keep their data, and its tab closes unless it has edits.
    drive.ok(json!({"do": "open_beside", "path": prefab}));
    drive.ok(json!({"do": "rename", "entity": "Turret", "name": "Edited"}));
    drive.fails_with(delete(prefab, true), &["unsaved edits"]);
    drive.just("undo");
    drive.ok(delete(prefab, true));
    assert_eq!(items(&drive.status()["documents"]).len(), 1);
    drive.fails(json!({"do": "get", "entity": "Turret", "type": "Gun"}));
    drive.just("undo");
    assert_eq!(
        drive.get("Turret", "Gun")["skins"],
        json!([asset("assets/art/a.png")])
    );

    // The trash outlives the editor.
    drive.just("redo");
    drive.finish();
    let bins = Vec::from_iter(fs::read_dir(project.dir().join(".tenon/trash")).unwrap());
    let [Ok(bin)] = &bins[..] else {
        panic!("{bins:?}")
    };
    assert_eq!(fs::read(bin.path().join(prefab)).ok(), before[prefab]);
}

#[test]
fn a_file_that_was_renamed_outside_is_relinked_everywhere_in_one_step() {
    let (project, mut drive) = project_with_references();
    let (old, new) = ("assets/art/a.png", "assets/b.png");
    drive.spawn_set("Unsaved", "Material", &json!({"texture": old}));
    drive.fails_with(relink(old, "assets/art/other.png"), &["is not missing"]);
    rename(&project, old, new);
    until_listed(&mut drive, new);
    let found = if cfg!(unix) { json!(new) } else { Json::Null };
    let missing = json!([{"path": old, "references": 6, "found": found}]);
    assert_eq!(drive.just("missing_files")["missing"], missing);
    drive.fails_with(relink(old, "assets/m.gltf"), &["was a texture"]);
    drive.fails_with(relink(old, "assets/c.png"), &["does not exist"]);
    drive.fails_with(relink("assets/typo.png", new), &["nothing refers"]);

    let before = contents(&project);
    drive.ok(relink(old, new));
    drive.assert_logged(&["plugins/src/lib.rs still names assets/art/a.png"]);
    assert_eq!(drive.just("missing_files")["missing"], json!([]));
    for file in [
        MAIN,
        "Cargo.toml",
        "assets/turret.prefab.json",
        "assets/gun.data.json",
    ] {
        assert_mentions(&project.read(file), &[new]);
    }
    assert_eq!(project.read("assets/m.gltf"), gltf("art/m.bin", &["b.png"]));
    assert_eq!(drive.get("Unsaved", "Material")["texture"], asset(new));
    assert_eq!(drive.get("Turret", "Gun")["skins"], json!([asset(new)]));
    assert!(!project.read(MAIN).contains("Unsaved"));
    drive.just("undo");
    assert_eq!(contents(&project), before);

    // Undo leaves the references that named the other file all along.
    let other = "assets/art/other.png";
    drive.ok(relink(old, other));
    assert_eq!(
        drive.get("Saved", "Gun")["skins"],
        json!([asset(other), asset(other)])
    );
    drive.just("undo");
    assert_eq!(
        drive.get("Saved", "Gun")["skins"],
        json!([asset(other), asset(old)])
    );
    assert_eq!(contents(&project), before);

    // The unsaved edits are relinked in their journal too.
    drive.just("redo");
    drive.kill();
    let mut drive = project.drive();
    drive.ok(json!({"do": "recover", "accept": true}));
    assert_eq!(drive.get("Unsaved", "Material")["texture"], asset(other));
}

#[test]
fn a_folder_that_was_renamed_while_the_editor_was_closed_is_relinked_as_one() {
    let (project, drive) = project_with_references();
    drive.finish();
    rename(&project, "assets/art", "assets/pictures");
    rename(
        &project,
        "assets/turret.prefab.json",
        "assets/tower.prefab.json",
    );
    let mut drive = project.drive();
    let missing = json!([
        {"path": "assets/art", "references": 7, "found": "assets/pictures"},
        {"path": "assets/turret.prefab.json", "references": 1, "found": null},
    ]);
    assert_eq!(drive.just("missing_files")["missing"], missing);
    drive.ok(relink("assets/art", "assets/pictures"));
    drive.ok(relink(
        "assets/turret.prefab.json",
        "assets/tower.prefab.json",
    ));
    assert_eq!(
        drive.get("Turret", "Gun")["skins"],
        json!([asset("assets/pictures/a.png")])
    );
    assert_eq!(drive.just("missing_files")["missing"], json!([]));
}

#[test]
fn an_open_document_follows_its_renamed_file_with_its_unsaved_edits() {
    let (project, mut drive) = project_with_references();
    let (old, new) = ("assets/turret.prefab.json", "assets/tower.prefab.json");
    drive.ok(json!({"do": "open_beside", "path": old}));
    drive.ok(json!({"do": "rename", "entity": "Turret", "name": "Edited"}));
    rename(&project, old, new);
    drive.ok(relink(old, new));
    let scene = drive.status()["scene"].take();
    assert_eq!(scene["path"], new);
    assert!(scene["unsaved"] == true && scene["changed_on_disk"] == false);
    drive.just("save");
    assert_mentions(&project.read(new), &["Edited"]);
    assert_mentions(&project.read(MAIN), &[new]);
    assert!(!project.dir().join(old).exists());
}
