//! Each change to a node must look like a file that was saved with it.

use image::RgbaImage;

use super::tank::{BARREL, DOME, MAST, QUARTER, TURRET, tank};
use super::{TANK, drive_tank, spawn_node};
use crate::animation::roofs;
use crate::support::{Drive, Json, TestProject, json};

struct Studio {
    project: TestProject,
    drive: Drive,
    /// The picture that was last expected.
    last: RgbaImage,
}

impl Studio {
    fn new() -> Self {
        let project = TestProject::new();
        let drive = drive_tank(&project);
        let last = RgbaImage::default();
        let mut studio = Self {
            project,
            drive,
            last,
        };
        studio.last = studio.picture("plain");
        studio
    }

    fn picture(&mut self, name: &str) -> RgbaImage {
        let path = format!("{}/models-{name}.png", env!("CARGO_TARGET_TMPDIR"));
        (self.drive).ok(json!({"do": "screenshot", "path": path, "width": 480, "height": 320}));
        image::open(path).unwrap().into_rgba8()
    }

    /// Checks that the scene has changed, and looks as it does with `file` in the tank's place.
    #[track_caller]
    fn assert_like(&mut self, name: &str, file: &Json) {
        let (found, path) = (self.picture(name), format!("assets/{name}.gltf"));
        self.project.write(&path, file.to_string());
        let disabled = |verb| json!({"do": verb, "entity": "Tank", "type": "Disabled"});
        self.drive.ok(disabled("add"));
        (self.drive).ok(json!({"do": "spawn", "name": "Saved", "model": path, "at": [0, 0, 0]}));
        let expected = self.picture(&format!("{name}-expected"));
        self.drive.ok(json!({"do": "delete", "entity": "Saved"}));
        self.drive.ok(disabled("remove"));
        let differing = |other: &RgbaImage| {
            let pairs = expected.iter().zip(other.iter());
            pairs.filter(|(a, b)| a.abs_diff(**b) > 4).count()
        };
        let (off, changed) = (differing(&found), differing(&self.last));
        assert!(
            off < 60 && changed > 300,
            "{name}: {off} off, {changed} changed"
        );
        self.last = expected;
    }

    fn add(&mut self, entity: &str, type_name: &str, values: Json) {
        (self.drive).ok(json!({"do": "add", "entity": entity, "type": type_name}));
        for (field, value) in values.as_object().unwrap() {
            self.drive.set(entity, type_name, field, value.clone());
        }
    }
}

#[test]
fn nodes_are_turned_recoloured_hidden_and_given_things_to_hold() {
    let (mut studio, mut file) = (Studio::new(), tank());
    for node in ["Turret", "Gun", "Muzzle"] {
        studio.drive.ok(spawn_node(node, "Tank"));
    }
    studio
        .drive
        .set("Turret", "Transform", "rotation", json!(QUARTER));
    file["nodes"][TURRET]["rotation"] = json!(QUARTER);
    studio.assert_like("turned", &file);

    studio.add("Turret", "Material", json!({"color": [1, 0.1, 0, 1]}));
    for node in [DOME, BARREL] {
        file["nodes"][node]["mesh"] = json!(1);
    }
    studio.assert_like("recoloured", &file);
    // The nearest material counts, also for what a draw cannot vary.
    studio.add(
        "Gun",
        "Material",
        json!({"color": [1, 1, 1, 1], "unlit": true}),
    );
    let mut unlit = file["materials"][0].clone();
    unlit["extensions"] = json!({"KHR_materials_unlit": {}});
    let mut mesh = file["meshes"][0].clone();
    mesh["primitives"][0]["material"] = json!(2);
    file["materials"].as_array_mut().unwrap().push(unlit);
    file["meshes"].as_array_mut().unwrap().push(mesh);
    file["nodes"][BARREL]["mesh"] = json!(3);
    studio.assert_like("unlit", &file);

    (studio.drive)
        .ok(json!({"do": "spawn", "name": "Load", "primitive": "Cube", "parent": "Muzzle"}));
    studio
        .drive
        .set("Load", "Material", "color", json!([0.7, 0.07, 0, 1]));
    studio
        .drive
        .set("Load", "Transform", "scale", json!([0.4, 0.4, 0.4]));
    studio.add(
        "Tank",
        "Animator",
        json!({"clip": format!("{TANK}#rise"), "looping": false}),
    );
    studio.drive.play(70);
    file["nodes"][0]["translation"] = json!([0, 1.25, 0]);
    file["nodes"][6]["mesh"] = json!(1);
    file["nodes"][6]["scale"] = json!([0.4, 0.4, 0.4]);
    studio.assert_like("attached", &file);

    studio.add("Gun", "Disabled", json!({}));
    file["nodes"][4]["scale"] = json!([0, 0, 0]);
    studio.assert_like("hidden", &file);
}

#[test]
fn morph_targets_follow_clips_and_components() {
    let (mut studio, mut file) = (Studio::new(), tank());
    studio.add("Tank", "Animator", json!({"clip": format!("{TANK}#grow")}));
    studio.drive.play(45);
    file["meshes"][2]["weights"] = json!([0.75, 0]);
    studio.assert_like("grown", &file);

    let weights = |name, weight| json!({"weights": [{"name": name, "weight": weight}]});
    studio.add("Tank", "tenon::Morphs", weights("Lean", 1.0));
    file["nodes"][MAST]["weights"] = json!([0.75, 1]);
    studio.assert_like("leaning", &file);
    studio.drive.ok(spawn_node("Mast", "Tank"));
    studio.add("Mast", "tenon::Morphs", weights("Lean", -1.0));
    file["nodes"][MAST]["weights"] = json!([0.75, -1]);
    studio.assert_like("leaning-back", &file);

    assert_eq!(studio.drive.count_logged("morph target"), 0);
    studio
        .drive
        .set("Mast", "tenon::Morphs", "weights[0].name", "Wide");
    (studio.drive)
        .assert_logged(&["the node `Mast` has no morph target `Wide`; it has Tall, Lean"]);
}

#[test]
fn a_joint_bends_a_skin_that_is_morphed() {
    let mut studio = Studio::new();
    let mut file: Json = serde_json::from_str(&roofs(true)).unwrap();
    let primitive = &mut file["meshes"][0]["primitives"][0];
    primitive["targets"] = json!([{"POSITION": primitive["attributes"]["NORMAL"]}]);
    file["nodes"][1]["translation"] = json!([-1, 0.3, 0]);
    file["meshes"][0]["weights"] = json!([0.5]);
    studio.project.write("assets/roofs.gltf", file.to_string());
    studio
        .drive
        .set("Tank", "Mesh", "model", "assets/roofs.gltf");
    studio.last = studio.picture("roofs");
    studio.drive.ok(spawn_node("tip", "Tank"));
    studio.drive.set(
        "tip",
        "tenon::ModelNode",
        "offset.translation",
        json!([0, 0.5, 0]),
    );
    studio.add(
        "Tank",
        "tenon::Morphs",
        json!({"weights": [{"name": "0", "weight": -0.25}]}),
    );
    file["nodes"][2]["translation"] = json!([1.5, 1, 0]);
    file["meshes"][0]["weights"] = json!([-0.25]);
    studio.assert_like("bent", &file);
}
