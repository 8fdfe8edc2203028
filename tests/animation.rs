//! Clips, from a file to the picture, and as references.

use std::f32::consts::FRAC_1_SQRT_2;

use crate::support::{Drive, TestProject, assert_mentions, items, json};

const SHIFT: [f32; 3] = [0.0, 1.5, 1.0];
const TURN: [f32; 4] = [0.0, FRAC_1_SQRT_2, 0.0, FRAC_1_SQRT_2];

/// A skinned roof on the joints `hip` and `tip`, and a rigid one on `tip`. It is saved far out of
/// sight, or else in the last pose of its clip `arrive`, which takes a second. `wait` takes two.
pub fn roofs(arrived: bool) -> String {
    let mut file =
        json!({"asset": {"version": "2.0"}, "buffers": [], "bufferViews": [], "accessors": []});
    let mut accessor = |kind: &str, count: usize, component: u32, bytes: Vec<u8>| {
        let text: String = bytes.iter().map(|byte| format!("%{byte:02X}")).collect();
        let (index, length) = (items(&file["buffers"]).len(), bytes.len());
        let mut push = |list: &str, item| file[list].as_array_mut().unwrap().push(item);
        push(
            "buffers",
            json!({"uri": format!("data:,{text}"), "byteLength": length}),
        );
        push(
            "bufferViews",
            json!({"buffer": index, "byteLength": length}),
        );
        push(
            "accessors",
            json!({"bufferView": index, "type": kind, "count": count, "componentType": component}),
        );
        index
    };
    let joints = accessor("VEC4", 6, 5121, [0, 1, 0, 0].repeat(6));
    let mut floats = |kind, count, values: &[f32]| {
        let bytes = values.iter().flat_map(|it| it.to_le_bytes());
        accessor(kind, count, 5126, bytes.collect())
    };
    let rows = |row: &dyn Fn(f32, f32) -> Vec<f32>| {
        [-1.0, 0.0, 1.0]
            .map(|z| [row(-1.0, z), row(1.0, z)].concat())
            .concat()
    };
    let positions = floats("VEC3", 6, &rows(&|x, z| vec![x, 0.5 - z * z * 0.5, z]));
    let normals = rows(&|_, z| vec![0.0, 1.0 - z * z * 0.2, z * 0.6]);
    let normals = floats("VEC3", 6, &normals);
    let weights = floats("VEC4", 6, &rows(&|_, z| vec![1.0 + z, 1.0 - z, 0.0, 0.0]));
    let [one, two] = [1.0, 2.0].map(|end| floats("SCALAR", 2, &[0.0, end]));
    let away = [500.0, 0.0, 0.0];
    let shifts = floats("VEC3", 2, &[away, SHIFT].concat());
    let turns = floats("VEC4", 2, &[[0.0, 0.0, 0.0, 1.0], TURN].concat());
    file["accessors"][positions]["min"] = json!([-1, 0, -1]);
    file["accessors"][positions]["max"] = json!([1, 0.5, 1]);

    let attributes =
        json!({"POSITION": positions, "NORMAL": normals, "JOINTS_0": joints, "WEIGHTS_0": weights});
    file["meshes"] =
        json!([{"primitives": [{"mode": 5, "material": 0, "attributes": attributes}]}]);
    file["materials"] =
        json!([{"doubleSided": true, "pbrMetallicRoughness": {"metallicFactor": 0}}]);
    file["skins"] = json!([{"joints": [1, 2]}]);
    let (shift, turn) = if arrived {
        (SHIFT, TURN)
    } else {
        (away, [0.0, 0.0, 0.0, 1.0])
    };
    file["nodes"] = json!([
        {"mesh": 0, "skin": 0},
        {"name": "hip", "translation": shift, "children": [2]},
        {"name": "tip", "translation": [1.5, 0.5, 0], "rotation": turn, "mesh": 0},
    ]);
    let clip = |name: &str, input| {
        json!({
            "name": name,
            "samplers": [{"input": input, "output": shifts}, {"input": input, "output": turns}],
            "channels": [
                {"sampler": 0, "target": {"node": 1, "path": "translation"}},
                {"sampler": 1, "target": {"node": 2, "path": "rotation"}},
            ],
        })
    };
    file["animations"] = json!([clip("arrive", one), clip("wait", two)]);
    file.to_string()
}

const DIRECTOR: &str = r#"
#[derive(ComponentPlugin)]
struct Director {
    #[attribute]
    next: ClipRef,
}

impl ScenePlugin for Director {
    fn on_update(&mut self, cx: &mut Context, _dt: f32) {
        let me = cx.entity();
        if let Some(clip) = cx.playback(me).filter(|clip| clip.finished) {
            println!("frame {}: {} of {}", cx.frame(), clip.time, clip.length);
            cx.play_clip(me, &self.next);
            assert!(cx.playback(me).is_none());
        }
    }
}
"#;

fn screenshot(project: &TestProject, drive: &mut Drive) -> image::RgbaImage {
    let path = project.dir().join("picture.png");
    drive.ok(json!({"do": "screenshot", "path": path, "width": 240, "height": 160}));
    image::open(path).unwrap().into_rgba8()
}

fn differing(a: &image::RgbaImage, b: &image::RgbaImage) -> usize {
    a.iter()
        .zip(b.iter())
        .filter(|(a, b)| a.abs_diff(**b) > 4)
        .count()
}

fn flags(drive: &mut Drive) -> String {
    let answer = drive.ok(json!({"do": "inspect", "entity": "Roofs"}));
    answer.to_string()
}

#[test]
fn a_clip_is_drawn_timed_flagged_and_moved() {
    let project = TestProject::with(DIRECTOR);
    project.write("assets/a.gltf", roofs(false));
    let clips = roofs(false).replace(r#""name":"wait""#, r#""name":"rig:wait""#);
    project.write("assets/clips.gltf", clips);
    project.write("assets/arrived.gltf", roofs(true));
    let mut drive = project.drive();
    drive.ok(json!({"do": "delete", "entity": "Cube"}));
    drive.ok(
        json!({"do": "spawn", "name": "Roofs", "model": "assets/arrived.gltf", "at": [0, 0, 0]}),
    );
    let arrived = screenshot(&project, &mut drive);
    drive.set("Roofs", "Mesh", "model", "assets/a.gltf");
    drive.ok(json!({"do": "add", "entity": "Roofs", "type": "Animator"}));
    drive.set("Roofs", "Animator", "looping", false);

    drive.set("Roofs", "Animator", "clip", "assets/clips.gltf#run");
    let flag = ["no clip `run`; it has arrive, rig_wait"];
    assert_mentions(&flags(&mut drive), &flag);
    drive.play(2);
    assert_eq!(drive.count_logged("cannot be played"), 1);
    drive.just("stop");

    // The GPU's pose, with its normals, shadows and bounds, is that of the file saved in it.
    drive.set("Roofs", "Animator", "clip", "assets/clips.gltf");
    assert!(!flags(&mut drive).contains("cannot be played"));
    assert!(differing(&arrived, &screenshot(&project, &mut drive)) > 1000);
    drive.play(70);
    assert!(differing(&arrived, &screenshot(&project, &mut drive)) < 30);
    drive.just("stop");

    drive.ok(json!({"do": "add", "entity": "Roofs", "type": "Director"}));
    drive.set("Roofs", "Director", "next", "assets/clips.gltf#rig_wait");
    drive.set("Roofs", "Animator", "speed", 7.0);
    drive.just("save");
    drive.ok(json!({"do": "move_asset", "from": "assets/clips.gltf", "to": "assets/b/c.gltf"}));
    assert_eq!(
        drive.get("Roofs", "Director")["next"]["$asset"],
        "assets/b/c.gltf#rig_wait"
    );
    drive.finish();
    let endings = ["frame 9: 1 of 1", "frame 27: 2 of 2", "frame 45: 2 of 2"];
    assert_eq!(project.both_ways(50), endings);
    project.tenon("verify", &["--frames", "50"]).ok();
}
