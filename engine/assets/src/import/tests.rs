//! Small glTF files, built here and loaded through the store.

use std::collections::HashMap;
use std::io::{Cursor, ErrorKind};
use std::sync::{Arc, Mutex, mpsc};

use glam::{Mat4, Vec2, Vec3};
use image::{ImageFormat, Rgb, RgbImage};
use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use serde_json::{Value, json};

use crate::{Alpha, Assets, Model, Texture, Wrap};

pub(super) const MODEL: &str = "models/a.gltf";
pub(super) const SQUARE: [f32; 12] = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 1.0, 1.0, 0.0];

/// A folder in memory, and its store.
pub(super) struct Folder {
    files: Arc<Mutex<HashMap<String, Vec<u8>>>>,
    pub(super) assets: Assets,
}

impl Folder {
    pub(super) fn new() -> Self {
        let files = Arc::<Mutex<HashMap<String, Vec<u8>>>>::default();
        let shared = files.clone();
        let read = move |path: &str| {
            let bytes = shared.lock().unwrap().get(path).cloned();
            bytes.ok_or(ErrorKind::NotFound.into())
        };
        let assets = Assets::new(read);
        Self { files, assets }
    }

    pub(super) fn write(&self, path: &str, bytes: impl Into<Vec<u8>>) {
        self.files.lock().unwrap().insert(path.into(), bytes.into());
        self.assets.file_changed(path);
    }

    pub(super) fn model(&self, path: &str) -> Arc<Model> {
        self.assets.model(path);
        self.assets.wait();
        self.assets.model(path).unwrap()
    }

    pub(super) fn load(&self, file: &Value) -> Arc<Model> {
        self.write(MODEL, file.to_string());
        self.model(MODEL)
    }

    pub(super) fn problems(&self) -> Vec<String> {
        let problems = self.assets.problems();
        problems.iter().map(ToString::to_string).collect()
    }
}

pub(super) fn data_uri(bytes: &[u8]) -> String {
    let encoded = percent_encode(bytes, NON_ALPHANUMERIC);
    format!("data:application/octet-stream,{encoded}")
}

pub(super) fn picture(color: [u8; 3], format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    RgbImage::from_pixel(2, 2, Rgb(color))
        .write_to(&mut bytes, format)
        .unwrap();
    bytes.into_inner()
}

/// Adds an accessor with a buffer of its own, and returns its index.
pub(super) fn accessor(file: &mut Value, bytes: &[u8], mut accessor: Value) -> Value {
    let mut push = |list: &str, item| {
        let list = file[list].as_array_mut().unwrap();
        list.push(item);
        json!(list.len() - 1)
    };
    let buffer = json!({ "uri": data_uri(bytes), "byteLength": bytes.len() });
    let view = json!({ "buffer": push("buffers", buffer), "byteLength": bytes.len() });
    accessor["bufferView"] = push("bufferViews", view);
    push("accessors", accessor)
}

pub(super) fn attribute(file: &mut Value, name: &str, bytes: &[u8], description: Value) {
    file["meshes"][0]["primitives"][0]["attributes"][name] = accessor(file, bytes, description);
}

/// A unit square as a strip, with no normals.
pub(super) fn square() -> Value {
    let mut file = json!({
        "asset": { "version": "2.0" }, "buffers": [], "bufferViews": [], "accessors": [],
        "meshes": [{ "primitives": [{ "mode": 5, "attributes": {} }] }],
        "nodes": [{ "mesh": 0 }], "scenes": [{ "nodes": [0] }],
    });
    let positions = json!({ "componentType": 5126, "type": "VEC3", "count": 4, "min": [0, 0, 0], "max": [1, 1, 0] });
    let bytes = bytemuck::cast_slice(&SQUARE);
    attribute(&mut file, "POSITION", bytes, positions);
    file
}

pub(super) fn textured(image: Value) -> Value {
    let mut file = square();
    file["images"] = json!([image]);
    file["textures"] = json!([{ "source": 0 }]);
    file["materials"] = json!([{ "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } } }]);
    file["meshes"][0]["primitives"][0]["material"] = json!(0);
    file
}

fn texture(model: &Model) -> Arc<Texture> {
    let map = model.parts()[0].surface.maps.color.as_ref();
    map.unwrap().texture.clone()
}

#[test]
fn strips_and_fans_become_triangles_that_face_one_way() {
    let mut file = square();
    let mesh = |file: &Value| Folder::new().load(file).parts()[0].mesh.clone();
    assert_eq!(mesh(&file).indices(), [0, 1, 2, 1, 3, 2]);
    let indices = json!({ "componentType": 5121, "type": "SCALAR", "count": 4 });
    file["meshes"][0]["primitives"][0]["indices"] = accessor(&mut file, &[0, 1, 3, 2], indices);
    file["meshes"][0]["primitives"][0]["mode"] = json!(6);
    assert_eq!(mesh(&file).indices(), [0, 1, 3, 0, 3, 2]);
}

#[test]
fn nodes_place_and_mirror_a_shared_mesh() {
    let mut file = square();
    file["nodes"] = json!([
        { "name": "body", "mesh": 0, "translation": [0, 2, 0], "children": [1] },
        { "name": "arm", "mesh": 0, "scale": [-3, 1, 1] },
    ]);
    let model = Folder::new().load(&file);
    assert_eq!(&*model.tree().nodes()[1].name, "arm");
    assert_eq!(model.tree().nodes()[1].parent, Some(0));
    assert!(Arc::ptr_eq(&model.parts()[0].mesh, &model.parts()[1].mesh));
    assert_eq!(model.bounds().min(), Vec3::new(-3.0, 2.0, 0.0));
    assert_eq!(model.bounds().max(), Vec3::new(1.0, 3.0, 0.0));
}

#[test]
fn packed_colours_are_scaled_and_opaque() {
    let mut file = square();
    let colors = json!({ "componentType": 5121, "normalized": true, "type": "VEC3", "count": 4 });
    attribute(&mut file, "COLOR_0", &[255, 0, 51].repeat(4), colors);
    let vertex = Folder::new().load(&file).parts()[0].mesh.vertices()[3];
    assert_eq!(vertex.color, [65535, 0, 13107, 65535]);
}

#[test]
fn quantised_positions_take_their_sparse_morph() {
    let mut file = square();
    let short = json!({ "componentType": 5122, "type": "VEC3", "count": 4, "min": [0, 0, 0], "max": [1, 1, 0] });
    let corners = SQUARE.map(|n| n as i16);
    attribute(&mut file, "POSITION", bytemuck::cast_slice(&corners), short);
    let index = json!({ "componentType": 5121, "type": "SCALAR", "count": 1 });
    let index = accessor(&mut file, &[3], index);
    let offset = json!({ "componentType": 5126, "type": "VEC3", "count": 1 });
    let lift = [0.0_f32, 0.0, 4.0];
    let value = accessor(&mut file, bytemuck::cast_slice(&lift), offset);
    let sparse = json!({ "count": 1, "indices": { "bufferView": index, "componentType": 5121 }, "values": { "bufferView": value } });
    let accessors = file["accessors"].as_array_mut().unwrap();
    accessors.push(json!({ "componentType": 5126, "type": "VEC3", "count": 4, "sparse": sparse }));
    file["meshes"][0]["primitives"][0]["targets"] = json!([{ "POSITION": accessors.len() - 1 }]);
    file["meshes"][0]["weights"] = json!([0.5]);
    file["extensionsRequired"] = json!(["KHR_mesh_quantization"]);
    let vertex = Folder::new().load(&file).parts()[0].mesh.vertices()[3];
    assert_eq!(vertex.position, [1.0, 1.0, 2.0]);
}

#[test]
fn glass_and_glossiness_are_approximated() {
    let mut file = square();
    file["materials"] = json!([{ "extensions": {
        "KHR_materials_transmission": { "transmissionFactor": 1 },
        "KHR_materials_pbrSpecularGlossiness": { "diffuseFactor": [1, 0, 0, 1] },
    } }]);
    file["meshes"][0]["primitives"][0]["material"] = json!(0);
    let surface = Folder::new().load(&file).parts()[0].surface.clone();
    assert_eq!(surface.color.truncate(), Vec3::X);
    assert_eq!((surface.metallic, surface.alpha), (0.0, Alpha::Blend));
    assert!(surface.color.w < 0.5);
}

#[test]
fn joints_place_a_skinned_mesh_and_its_own_node_does_not() {
    let mut file = square();
    let joints = json!({ "componentType": 5121, "type": "VEC4", "count": 4 });
    attribute(&mut file, "JOINTS_0", &[0; 16], joints);
    let weights = json!({ "componentType": 5121, "normalized": true, "type": "VEC4", "count": 4 });
    attribute(&mut file, "WEIGHTS_0", &[255, 0, 0, 0].repeat(4), weights);
    let bind = Mat4::from_translation(Vec3::NEG_Y).to_cols_array();
    let matrix = json!({ "componentType": 5126, "type": "MAT4", "count": 1 });
    let binds = accessor(&mut file, bytemuck::cast_slice(&bind), matrix);
    file["skins"] = json!([{ "joints": [2], "inverseBindMatrices": binds }]);
    file["nodes"] = json!([
        { "scale": [2, 2, 2], "children": [1, 2] },
        { "mesh": 0, "skin": 0, "translation": [50, 0, 0] },
        { "translation": [0, 1, 0] },
    ]);
    let bounds = Folder::new().load(&file).bounds();
    assert_eq!(bounds.min(), Vec3::ZERO);
    assert_eq!(bounds.max(), Vec3::new(2.0, 2.0, 0.0));
}

#[test]
fn materials_keep_their_samplers_and_texture_transforms() {
    let mut file = textured(json!({ "uri": data_uri(&picture([9, 8, 7], ImageFormat::Png)) }));
    let transform = json!({ "offset": [0, 1], "rotation": std::f32::consts::FRAC_PI_2, "scale": [2, 2], "texCoord": 1 });
    file["extensionsRequired"] = json!(["KHR_texture_transform"]);
    file["samplers"] = json!([{ "magFilter": 9728, "wrapS": 33071 }]);
    file["textures"][0]["sampler"] = json!(0);
    file["materials"][0]["alphaMode"] = json!("MASK");
    file["materials"][0]["normalTexture"] =
        json!({ "index": 0, "extensions": { "KHR_texture_transform": transform } });
    let model = Folder::new().load(&file);
    let surface = &model.parts()[0].surface;
    let map = surface.maps.normal.as_ref().unwrap();
    assert_eq!(surface.alpha, Alpha::Cutout(0.5));
    assert_eq!(map.sampling.wrap, [Wrap::Clamp, Wrap::Repeat]);
    assert!(map.sampling.pixelated && map.second_uv);
    let moved = map.image_from_uv.transform_point2(Vec2::X);
    assert!(moved.abs_diff_eq(Vec2::NEG_Y, 1e-5));
    assert_eq!(map.texture.image()[(0, 0)].0, [9, 8, 7, 255]);
}

#[test]
fn a_glb_holds_its_buffer_and_image() {
    let jpeg = picture([200, 200, 200], ImageFormat::Jpeg);
    let bin = [bytemuck::cast_slice(&SQUARE), &jpeg[..]].concat();
    let mut file = textured(json!({ "bufferView": 1, "mimeType": "image/jpeg" }));
    file["buffers"] = json!([{ "byteLength": bin.len() }]);
    file["bufferViews"] = json!([{ "buffer": 0, "byteLength": 48 }, { "buffer": 0, "byteOffset": 48, "byteLength": jpeg.len() }]);
    let header = gltf::binary::Header {
        magic: *b"glTF",
        version: 2,
        length: 0,
    };
    let glb = gltf::Glb {
        header,
        json: file.to_string().into_bytes().into(),
        bin: Some(bin.into()),
    };
    let folder = Folder::new();
    folder.write("a.glb", glb.to_vec().unwrap());
    assert!(texture(&folder.model("a.glb")).image()[(0, 0)][0].abs_diff(200) <= 2);
}

#[test]
fn a_missing_texture_is_named_once_and_loads_when_it_appears() {
    let folder = Folder::new();
    let mut file = textured(json!({ "uri": "../maps/old%20wall.png" }));
    file["buffers"][0]["uri"] = json!("caf%C3%A9.bin");
    folder.write("models/café.bin", bytemuck::cast_slice(&SQUARE));
    folder.write("models/b.gltf", file.to_string());
    folder.model("models/b.gltf");
    let missing = texture(&folder.load(&file));
    assert!(Arc::ptr_eq(&missing, &Texture::placeholder()));
    assert_eq!(
        folder.problems(),
        ["cannot load asset `maps/old wall.png`: entity not found"]
    );

    folder.write("maps/old wall.png", picture([1, 2, 3], ImageFormat::Png));
    let loaded = texture(&folder.model(MODEL));
    assert_eq!(loaded.image()[(0, 0)].0, [1, 2, 3, 255]);
    let shared = texture(&folder.model("models/b.gltf"));
    assert!(Arc::ptr_eq(&loaded, &shared));
    assert!(folder.problems().is_empty());
}

#[test]
fn a_broken_model_is_a_placeholder_and_says_why() {
    let uri = |uri: &str, expected| ("/buffers/0/uri", json!(uri), expected);
    for (pointer, value, expected) in [
        uri("../../secret.bin", "`../../secret.bin` is outside"),
        uri("%2E%2E/%2E%2E/secret.bin", "is outside"),
        uri("/secret.bin", "is outside"),
        uri("gone.bin", "its buffer `models/gone.bin`"),
        uri(
            "data:application/octet-stream;base64,AAAA",
            "past the end of its buffer",
        ),
        ("/accessors/0/type", json!("SCALAR"), "wrong type"),
        (
            "/meshes/0/primitives/0/mode",
            json!(4),
            "not a multiple of 3",
        ),
        ("/asset/version", json!("1.0"), "export it as glTF 2.0"),
        (
            "/meshes/0/primitives/0/attributes/POSITION",
            json!(7),
            "corrupt",
        ),
        (
            "/nodes/0",
            json!({ "mesh": 0, "children": [0] }),
            "appears twice",
        ),
        ("/nodes/0", json!({ "mesh": 4 }), "not a valid glTF file"),
        (
            "/extensionsRequired",
            json!(["KHR_draco_mesh_compression"]),
            "KHR_draco_mesh_compression",
        ),
    ] {
        let (folder, mut file) = (Folder::new(), square());
        file["extensionsRequired"] = json!([]);
        *file.pointer_mut(pointer).unwrap() = value;
        let model = folder.load(&file);
        assert!(Arc::ptr_eq(&model, &Model::placeholder()), "{expected}");
        let problems = folder.problems();
        assert!(
            problems.len() == 1 && problems[0].contains(MODEL) && problems[0].contains(expected),
            "{problems:?}"
        );
    }
}

#[test]
fn a_file_saved_during_its_load_is_read_again() {
    let (started, has_started) = mpsc::channel();
    let (supply, contents) = mpsc::channel();
    let contents = Mutex::new(contents);
    let assets = Assets::new(move |_: &str| {
        started.send(()).unwrap();
        Ok(contents.lock().unwrap().recv().unwrap())
    });
    assert!(assets.texture("maps/a.png").is_none());
    has_started.recv().unwrap();
    assets.file_changed("maps");
    supply.send(b"half written".to_vec()).unwrap();
    supply.send(picture([4, 5, 6], ImageFormat::Png)).unwrap();
    assets.wait();
    let texture = assets.texture("maps/a.png").unwrap();
    assert_eq!(texture.image()[(0, 0)].0, [4, 5, 6, 255]);
    assert_eq!((assets.revision(), assets.pending()), (1, 0));
}

#[test]
fn only_unused_assets_are_forgotten() {
    let folder = Folder::new();
    let model = folder.load(&square());
    folder.assets.forget_unused();
    assert!(folder.assets.model(MODEL).is_some());
    drop(model);
    folder.assets.forget_unused();
    assert!(folder.assets.model(MODEL).is_none());
}
