//! The less usual things that the glTF specification allows, and sizes that a file only claims.

use image::ImageFormat;
use serde_json::{Value, json};

use super::tests::{
    Folder, MODEL, SQUARE, accessor, attribute, data_uri, picture, square, textured,
};

fn changed(mut file: Value, change: impl FnOnce(&mut Value)) -> Value {
    change(&mut file);
    file
}

fn primitive(file: &mut Value) -> &mut Value {
    &mut file["meshes"][0]["primitives"][0]
}

fn push(list: &mut Value, item: Value) {
    list.as_array_mut().unwrap().push(item);
}

fn without(json: &mut Value, key: &str) {
    json.as_object_mut().unwrap().remove(key);
}

/// Loads a file that must have no problem, and counts its triangles.
#[track_caller]
fn triangles(bytes: impl Into<Vec<u8>>) -> usize {
    let folder = Folder::new();
    folder.write(MODEL, bytes);
    let model = folder.model(MODEL);
    assert_eq!(folder.problems(), [""; 0]);
    let parts = model.parts().iter();
    parts.map(|it| it.mesh.triangles().len()).sum()
}

#[test]
fn optional_and_unknown_parts_are_no_error() {
    type Change = fn(&mut Value);
    let cases: [(Change, usize); 16] = [
        (|it| push(&mut it["scenes"], json!({ "name": "Empty" })), 2),
        (|it| it["scenes"] = json!([{}]), 0),
        (|it| without(it, "scenes"), 2),
        (|it| *it = json!({ "asset": { "version": "2.1" } }), 0),
        (|it| primitive(it)["attributes"]["_BATCHID"] = json!(0), 2),
        (
            |it| primitive(it)["attributes"]["EXT_splat:SCALE"] = json!(0),
            2,
        ),
        (|it| primitive(it)["attributes"]["COLOR_1"] = json!(0), 2),
        (|it| primitive(it)["attributes"] = json!({ "NORMAL": 0 }), 0),
        (|it| primitive(it)["mode"] = json!(0), 0),
        (|it| primitive(it)["mode"] = json!(3), 0),
        (|it| it["accessors"][0]["count"] = json!(4.0), 2),
        (|it| without(&mut it["accessors"][0], "bufferView"), 2),
        (|it| it["nodes"][0]["extras"] = json!("any text"), 2),
        (
            |it| it["nodes"][0]["extensions"] = json!({ "EXT_unknown": { "a": [1] } }),
            2,
        ),
        (|it| push(&mut it["buffers"], json!({ "byteLength": 4 })), 2),
        (
            |it| {
                (it["cameras"], it["nodes"][0]["camera"]) = (json!([{ "type": "wide" }]), json!(0))
            },
            2,
        ),
    ];
    for (index, (change, expected)) in cases.into_iter().enumerate() {
        let file = changed(square(), change).to_string();
        assert_eq!(triangles(file), expected, "case {index}");
    }
    assert_eq!(triangles(format!("\u{feff}{}", square())), 2);
}

#[test]
fn a_texture_or_a_channel_that_only_an_extension_fills_is_left_out() {
    let mut file = textured(json!({ "uri": "wall.webp" }));
    file["textures"][0] = json!({ "extensions": { "EXT_texture_webp": { "source": 0 } } });
    let times = json!({ "componentType": 5126, "type": "SCALAR", "count": 4 });
    let seconds = [0_f32, 1.0, 2.0, 3.0];
    let input = accessor(&mut file, bytemuck::cast_slice(&seconds), times);
    file["animations"] = json!([{
        "samplers": [{ "input": input, "output": 0 }],
        "channels": [
            { "sampler": 0, "target": { "path": "pointer", "extensions": { "KHR_animation_pointer": {} } } },
            { "sampler": 0, "target": { "node": 0, "path": "translation" } },
        ],
    }]);
    let folder = Folder::new();
    assert!(folder.load(&file).parts()[0].surface.maps.color.is_none());
    let clips = folder.assets.wait_for_clips(MODEL);
    assert_eq!(clips.get(None).unwrap().length(), 3.0);
    assert_eq!(folder.problems(), [""; 0]);
}

#[test]
fn a_map_follows_any_set_of_coordinates() {
    let mut file = textured(json!({ "uri": data_uri(&picture([0; 3], ImageFormat::Png)) }));
    for set in 0..3_u8 {
        let uvs = json!({ "componentType": 5126, "type": "VEC2", "count": 4 });
        let bytes = f32::from(set).to_le_bytes().repeat(8);
        attribute(&mut file, &format!("TEXCOORD_{set}"), &bytes, uvs);
    }
    file["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]["texCoord"] = json!(2);
    let part = Folder::new().load(&file).parts()[0].clone();
    assert!(part.surface.maps.color.unwrap().second_uv);
    assert_eq!(part.mesh.vertices()[0].uv, [[0.0; 2], [2.0; 2]]);
}

#[test]
fn a_primitive_keeps_only_the_shared_vertices_that_it_uses() {
    let mut file = square();
    let indices = json!({ "componentType": 5121, "type": "SCALAR", "count": 3 });
    let indices = accessor(&mut file, &[3, 0, 2], indices);
    primitive(&mut file)["indices"] = indices;
    let mesh = Folder::new().load(&file).parts()[0].mesh.clone();
    assert_eq!(mesh.vertices().len(), 3);
    let corners = mesh.triangle(0).map(|it| it.to_array());
    assert_eq!(corners, [[1.0, 1.0, 0.0], [0.0; 3], [0.0, 1.0, 0.0]]);
}

#[test]
fn a_glb_may_have_chunks_of_other_types_but_must_be_whole() {
    let file = changed(square(), |it| it["buffers"] = json!([{ "byteLength": 48 }]));
    let chunk =
        |kind: &[u8], data: &[u8]| [&(data.len() as u32).to_le_bytes(), kind, data].concat();
    let glb = |chunks: &[Vec<u8>]| {
        let body = chunks.concat();
        let length = (12 + body.len() as u32).to_le_bytes();
        [&b"glTF\x02\0\0\0"[..], &length, &body].concat()
    };
    let text = |file: Value| chunk(b"JSON", format!("{:1024}", file.to_string()).as_bytes());
    let binary = chunk(b"BIN\0", bytemuck::cast_slice(&SQUARE));
    let other = chunk(b"EXT\0", b"more");
    assert_eq!(triangles(glb(&[text(square()), other.clone()])), 2);
    let whole = glb(&[text(file), binary, other]);
    assert_eq!(triangles(whole.clone()), 2);

    let folder = Folder::new();
    folder.write(MODEL, &whole[..whole.len() - 20]);
    folder.model(MODEL);
    assert!(folder.problems()[0].ends_with("cut short"));
}

#[test]
fn a_claimed_size_is_refused_before_it_is_allocated() {
    let zeros = |count: u64| {
        changed(square(), |it| {
            it["accessors"][0] = json!({ "componentType": 5126, "type": "VEC3", "count": count });
        })
    };
    let many_parts = changed(square(), |it| {
        it["meshes"][0]["primitives"] = vec![primitive(it).clone(); 2000].into();
        it["nodes"] = vec![json!({ "mesh": 0 }); 2000].into();
        without(it, "scenes");
    });
    // The size in a JPEG's frame header, which has no checksum.
    let mut jpeg = picture([0; 3], ImageFormat::Jpeg);
    let frame = jpeg.windows(2).position(|it| it == [0xff, 0xc0]).unwrap();
    jpeg[frame + 5..frame + 9].copy_from_slice(&[60_000_u16.to_be_bytes(); 2].concat());
    for (file, cause) in [
        (zeros(4_000_001), "more than 4000000 vertices"),
        (zeros(1 << 60), "more than 4000000 vertices"),
        (many_parts, "more than 2048 MiB"),
        (
            textured(json!({ "uri": data_uri(&jpeg) })),
            "60000 by 60000 pixels",
        ),
    ] {
        let folder = Folder::new();
        folder.load(&file);
        let problems = folder.problems();
        assert!(problems[0].contains(cause), "{problems:?}");
    }
}

#[test]
fn paths_that_lead_nowhere_do_not_pile_up() {
    let folder = Folder::new();
    let held = folder.load(&square());
    for index in 0..4200 {
        folder.assets.texture(&format!("{index}.png"));
        if index % 100 == 0 {
            folder.assets.wait();
        }
    }
    folder.assets.wait();
    assert!(folder.problems().len() < 300);
    assert!(std::sync::Arc::ptr_eq(&held, &folder.model(MODEL)));
}
