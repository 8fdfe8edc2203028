//! Clips and skins, on the small files of `tests`.

use glam::{Affine3A, Vec3};
use serde_json::{Value, json};
use tenon_schema::Ray;

use super::tests::{Folder, MODEL, accessor, attribute, square};
use crate::Sample;

pub(super) fn floats(file: &mut Value, kind: &str, width: usize, values: &[f32]) -> Value {
    let description = json!({ "componentType": 5126, "type": kind, "count": values.len() / width });
    accessor(file, bytemuck::cast_slice(values), description)
}

/// Adds a clip that moves node 0 along X, with keys at `times`.
fn slide(file: &mut Value, interpolation: &str, times: &[f32], xs: &[f32]) {
    let values: Vec<_> = xs.iter().flat_map(|&x| [x, 0.0, 0.0]).collect();
    let input = floats(file, "SCALAR", 1, times);
    let output = floats(file, "VEC3", 3, &values);
    let mut clips = file["animations"].as_array().cloned().unwrap_or_default();
    clips.push(json!({
        "samplers": [{ "input": input, "output": output, "interpolation": interpolation }],
        "channels": [{ "sampler": 0, "target": { "node": 0, "path": "translation" } }],
    }));
    file["animations"] = clips.into();
}

/// The square, with its top edge on node 0 and its bottom edge on no joint.
pub(super) fn skinned(joint: u8, weight: f32) -> Value {
    let mut file = square();
    let description = |component| json!({ "componentType": component, "type": "VEC4", "count": 4 });
    let joints = [0, joint, 0, 0].repeat(4);
    attribute(&mut file, "JOINTS_0", &joints, description(5121));
    let weights = [0.0, 0.0, weight, weight].map(|weight| [0.0, weight, 0.0, 0.0]);
    let weights = bytemuck::cast_slice(&weights);
    attribute(&mut file, "WEIGHTS_0", weights, description(5126));
    file["skins"] = json!([{ "joints": [0] }]);
    file["nodes"] = json!([{ "children": [1] }, { "mesh": 0, "skin": 0 }]);
    file
}

#[test]
fn keys_are_stepped_mixed_or_splined_and_clips_blend() {
    let (folder, mut file) = (Folder::new(), square());
    slide(&mut file, "STEP", &[1.0, 3.0], &[2.0, 6.0]);
    slide(&mut file, "LINEAR", &[1.0, 3.0], &[2.0, 6.0]);
    // The curve x = t^3.
    let cubic = [0.0, 1.0, 3.0, 27.0, 27.0, 0.0];
    slide(&mut file, "CUBICSPLINE", &[1.0, 3.0], &cubic);
    let (model, clips) = (folder.load(&file), folder.assets.wait_for_clips(MODEL));
    let bound = ["0", "1", "2"].map(|name| clips.get(Some(name)).unwrap().bind(model.tree()));
    let x = |samples: &[(Option<usize>, f32, f32)]| {
        let samples = samples.iter().map(|&(clip, time, weight)| Sample {
            clip: clip.map(|clip| &bound[clip]),
            time,
            weight,
        });
        model.pose(&Vec::from_iter(samples), &[]).bounds.min().x
    };
    let expected = [[2.0, 2.0, 6.0], [2.0, 3.0, 6.0], [1.0, 3.375, 27.0]];
    for (clip, expected) in expected.into_iter().enumerate() {
        let found = [0.0, 1.5, 9.0].map(|time| x(&[(Some(clip), time, 1.0)]));
        assert_eq!(found, expected);
    }
    let blend = [(Some(0), 0.0, 0.25), (None, 0.0, 0.25), (Some(1), 3.0, 0.5)];
    assert_eq!(x(&blend), 3.5);
    assert_eq!(clips.get(None).unwrap().length(), 3.0);
}

#[test]
fn a_clip_from_a_file_with_no_mesh_bends_a_skin_by_its_joints_name() {
    let (folder, mut file, mut other) = (Folder::new(), skinned(0, 0.5), square());
    file["nodes"][0]["name"] = json!("top");
    other["nodes"] = json!([{ "name": "top" }, { "children": [0] }]);
    other["scenes"] = json!([{ "nodes": [1] }]);
    slide(&mut other, "LINEAR", &[0.0], &[4.0]);
    folder.write("b.gltf", other.to_string());
    let (model, clips) = (folder.load(&file), folder.assets.wait_for_clips("b.gltf"));
    let pose = model.pose(
        &[Sample {
            clip: Some(&clips.get(None).unwrap().bind(model.tree())),
            time: 0.0,
            weight: 1.0,
        }],
        &[],
    );
    assert_eq!(pose.bounds.min(), Vec3::ZERO);
    assert_eq!(pose.bounds.max(), Vec3::new(5.0, 1.0, 0.0));
    let meets = |x| {
        let ray = Ray {
            origin: Vec3::new(x, 0.5, 1.0),
            direction: Vec3::NEG_Z,
        };
        (model.in_pose(&pose).raycast(&Affine3A::IDENTITY, ray, 9.0)).is_some()
    };
    assert_eq!([0.5, 2.4].map(meets), [false, true]);
    assert_eq!(folder.problems(), [""; 0]);
}

#[test]
fn a_broken_clip_is_named_and_spoils_nothing_else() {
    let (folder, mut file) = (Folder::new(), square());
    slide(&mut file, "LINEAR", &[1.0, 0.0], &[0.0; 2]);
    slide(&mut file, "LINEAR", &[f32::INFINITY], &[0.0]);
    slide(&mut file, "LINEAR", &[0.0], &[f32::NAN]);
    slide(&mut file, "CUBICSPLINE", &[0.0], &[0.0]);
    (0..5).for_each(|_| slide(&mut file, "LINEAR", &[0.0], &[0.0]));
    file["animations"][4]["channels"][0]["target"]["node"] = json!(9);
    file["animations"][5]["channels"][0]["target"]["path"] = json!("colour");
    for (clip, count) in [(6, 0), (7, 1 << 25)] {
        let input = file["animations"][clip]["samplers"][0]["input"].as_u64();
        file["accessors"][input.unwrap() as usize]["count"] = json!(count);
    }
    folder.load(&file);
    let clips = folder.assets.wait_for_clips(MODEL);
    let causes = [
        "not finite and in order",
        "not finite and in order",
        "is not finite",
        "a value for each key",
        "a node that does not exist",
        "an unknown property",
        "has no keys",
        "is too long",
    ];
    for (name, cause) in clips.names().zip(causes) {
        let error = clips.get(Some(name)).unwrap_err().to_string();
        assert!(error.contains(&format!("`{name}`")), "{error}");
        assert!(error.contains(cause), "{error}");
    }
    assert!(clips.get(Some("8")).is_ok() && folder.problems().is_empty());

    folder.write(MODEL, square().to_string());
    let error = folder.assets.wait_for_clips(MODEL).get(None).unwrap_err();
    assert_eq!(error, crate::ClipError::NoClips);
}

#[test]
fn a_broken_skin_is_named() {
    let bound = |joints: Value, bind: f32| {
        let mut file = skinned(0, 1.0);
        let binds = floats(&mut file, "MAT4", 16, &[bind; 16]);
        file["skins"] = json!([{ "joints": joints, "inverseBindMatrices": binds }]);
        file
    };
    for (file, cause) in [
        (skinned(7, 1.0), "its skin has no joint 7"),
        (skinned(0, f32::NAN), "a weight of vertex 2 is not finite"),
        (
            bound(json!([0, 1]), 1.0),
            "skin 0 has fewer bind matrices than joints",
        ),
        (
            bound(json!([0]), f32::NAN),
            "skin 0 has a bind matrix that is not finite",
        ),
    ] {
        let folder = Folder::new();
        folder.load(&file);
        let problems = folder.problems();
        assert!(problems[0].ends_with(cause), "{problems:?}");
    }
}
