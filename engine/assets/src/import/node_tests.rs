//! Nodes' names, changes to nodes, and morph targets.

use glam::{Affine3A, Quat, Vec3};
use serde_json::{Value, json};
use tenon_schema::{MorphWeight, Ray, Transform};

use super::clip_tests::{floats, skinned};
use super::tests::{Folder, MODEL, accessor, square};
use crate::{Model, NodeChange, Pose, Sample};

/// Gives the square the targets `Tall`, which lifts its top edge by 2, and one with no name, which
/// moves all of it along X by 1.
fn with_targets(mut file: Value) -> Value {
    let tall = [0.0, 0.0, 2.0, 2.0].map(|y| [0.0, y, 0.0]);
    let tall = floats(&mut file, "VEC3", 3, tall.as_flattened());
    let aside = floats(&mut file, "VEC3", 3, &[1.0, 0.0, 0.0].repeat(4));
    let mesh = &mut file["meshes"][0];
    mesh["primitives"][0]["targets"] = json!([{ "POSITION": tall }, { "POSITION": aside }]);
    mesh["extras"] = json!({ "targetNames": ["Tall"] });
    file
}

fn morphed(model: &Model, samples: &[Sample], name: &str, weight: f32) -> Pose {
    let name = name.into();
    let change = NodeChange {
        morphs: &[MorphWeight { name, weight }],
        ..NodeChange::default()
    };
    model.pose(samples, &[change])
}

fn meets(model: &Model, pose: &Pose, x: f32, y: f32) -> bool {
    let (origin, direction) = (Vec3::new(x, y, 1.0), Vec3::NEG_Z);
    let still = model.in_pose(pose);
    (still.raycast(&Affine3A::IDENTITY, Ray { origin, direction }, 9.0)).is_some()
}

#[test]
fn every_node_has_a_name_of_its_own() {
    let mut file = square();
    file["nodes"] = json!([
        { "name": "A", "children": [1, 3] }, { "name": "A#2", "children": [2] }, {}, { "name": "A" }, {},
    ]);
    file["scenes"] = json!([{ "nodes": [0, 4] }]);
    let model = Folder::new().load(&file);
    assert_eq!(model.tree().listed_names(), "A, A#2, #1, A#3, #2");
    let subtrees = model.tree().nodes().iter().map(|it| it.subtree.clone());
    assert_eq!(Vec::from_iter(subtrees), [0..4, 1..3, 2..3, 3..4, 4..5]);
}

#[test]
fn a_stretched_node_turns_rigidly_and_a_hidden_one_takes_its_descendants() {
    let mut file = square();
    file["nodes"] = json!([{ "scale": [3, 1, 1], "children": [1] }, { "mesh": 0 }]);
    let model = Folder::new().load(&file);
    let mut change = NodeChange {
        node: Some(0),
        offset: Transform {
            rotation: Quat::from_rotation_z(90f32.to_radians()),
            ..Transform::IDENTITY
        },
        ..NodeChange::default()
    };
    let pose = model.pose(&[], &[change]);
    assert!(pose.bounds.half.abs_diff_eq(Vec3::new(0.5, 1.5, 0.0), 1e-5));
    assert!(meets(&model, &pose, -0.5, 2.5));
    change.hidden = true;
    assert!(
        model
            .in_pose(&model.pose(&[], &[change]))
            .parts()
            .is_empty()
    );
}

#[test]
fn clips_blend_weights_and_a_change_replaces_one() {
    let (folder, mut file) = (Folder::new(), with_targets(square()));
    file["meshes"][0]["weights"] = json!([0.5, 0]);
    let input = floats(&mut file, "SCALAR", 1, &[0.0, 1.0]);
    let bytes = json!({ "componentType": 5121, "normalized": true, "type": "SCALAR", "count": 4 });
    let output = accessor(&mut file, &[0, 0, 255, 255], bytes);
    file["animations"] = json!([{
        "samplers": [{ "input": input, "output": output }],
        "channels": [{ "sampler": 0, "target": { "node": 0, "path": "weights" } }],
    }]);
    let (model, clips) = (folder.load(&file), folder.assets.wait_for_clips(MODEL));
    assert_eq!(model.tree().listed_morph_names(0..1), "Tall, 1");
    assert_eq!(model.bounds().max(), Vec3::new(1.0, 2.0, 0.0));
    let clip = clips.get(None).unwrap().bind(model.tree());
    assert!(!clip.is_idle());
    let sample = |clip, time, weight| Sample { clip, time, weight };
    let weights = |samples: &[Sample]| model.pose(samples, &[]).weights;
    assert_eq!(weights(&[sample(Some(&clip), 0.25, 1.0)]), [-0.25, 0.25]);
    let fade = [sample(None, 0.0, 0.5), sample(Some(&clip), 1.0, 0.5)];
    assert_eq!(weights(&fade), [0.25, 0.5]);

    let pose = morphed(&model, &fade, "Tall", 2.0);
    assert_eq!(pose.bounds.max(), Vec3::new(1.5, 5.0, 0.0));
    assert!(meets(&model, &pose, 1.4, 4.9) && !meets(&model, &pose, 0.4, 0.5));
    assert_eq!(morphed(&model, &[], "Tall", f32::NAN).weights, [0.0; 2]);
}

#[test]
fn targets_follow_a_skin_and_the_vertices_that_are_kept() {
    let mut file = with_targets(skinned(0, 1.0));
    file["nodes"][0]["scale"] = json!([1, 2, 1]);
    let model = Folder::new().load(&file);
    let pose = morphed(&model, &[], "Tall", 1.0);
    assert!(meets(&model, &pose, 0.5, 5.9) && !meets(&model, &pose, 0.5, 6.1));
    assert_eq!(pose.bounds.max().y, 6.0);

    let mut file = with_targets(square());
    let indices = json!({ "componentType": 5121, "type": "SCALAR", "count": 3 });
    file["meshes"][0]["primitives"][0]["indices"] = accessor(&mut file, &[1, 3, 2], indices);
    let model = Folder::new().load(&file);
    let offsets = model.parts()[0].mesh.morph_targets().unwrap().offsets();
    let lifts = offsets.iter().step_by(2).map(|it| it.position[1]);
    assert_eq!(Vec::from_iter(lifts), [0.0, 2.0, 2.0]);
}

#[test]
fn a_mesh_with_broken_or_too_many_targets_is_drawn_as_saved() {
    let mut broken = square();
    let target = floats(&mut broken, "VEC3", 3, &[f32::NAN; 12]);
    broken["meshes"][0]["primitives"][0]["targets"] = json!([{ "POSITION": target }]);
    let mut many = square();
    many["meshes"][0]["primitives"][0]["targets"] = vec![json!({ "POSITION": 0 }); 257].into();
    for file in [broken, many] {
        let folder = Folder::new();
        let model = folder.load(&file);
        assert_eq!(
            (model.parts()[0].weight_count(), folder.problems()),
            (0, Vec::new())
        );
        assert_eq!(
            morphed(&model, &[], "0", 1.0).bounds.max(),
            Vec3::new(1.0, 1.0, 0.0)
        );
    }
}
