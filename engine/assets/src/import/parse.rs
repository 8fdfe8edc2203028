//! Turns the bytes of a glTF or GLB file into a checked document.
//!
//! The `gltf` crate refuses several things that the specification allows. The JSON is therefore
//! brought into a form that it takes, and its complaints about optional parts are dropped.

use gltf::json::validation::{Error, Validate};
use gltf::json::{Path, Root};
use serde_json::Value;

use super::malformed;
use crate::AssetErrorCause;

/// Extensions that a file may require. Material and light extensions are let through as well,
/// since a model is still recognisable without them.
const EXTENSIONS: [&str; 2] = ["KHR_texture_transform", "KHR_mesh_quantization"];

/// A file's JSON.
pub(super) struct ParsedFile {
    pub(super) document: gltf::Document,
    /// For each mesh, the names of its morph targets. Exporters put them among its extras.
    pub(super) target_names: Vec<Vec<String>>,
}

/// The JSON, and a GLB's binary chunk.
pub(super) fn parse(bytes: &[u8]) -> Result<(ParsedFile, Option<&[u8]>), AssetErrorCause> {
    let (text, binary) = match bytes.starts_with(b"glTF") {
        true => split_glb(bytes)?,
        false => (bytes, None),
    };
    let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
    let mut json: Value = serde_json::from_slice(text).map_err(gltf::Error::from)?;
    check_requirements(&json)?;
    let target_names = items(&mut json, "meshes")
        .map(|it| target_names(it))
        .collect();
    simplify_values(&mut json);
    drop_unused_parts(&mut json);
    let root: Root = serde_json::from_value(json).map_err(gltf::Error::from)?;
    validate(&root)?;
    let document = gltf::Document::from_json_without_validation(root);
    Ok((
        ParsedFile {
            document,
            target_names,
        },
        binary,
    ))
}

fn target_names(mesh: &Value) -> Vec<String> {
    let names = mesh["extras"]["targetNames"]
        .as_array()
        .into_iter()
        .flatten();
    names
        .map(|name| name.as_str().unwrap_or_default().into())
        .collect()
}

/// The JSON chunk and the binary one. Chunks of other types belong to extensions.
fn split_glb(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>), AssetErrorCause> {
    let cut_short = || malformed("the file is cut short");
    let word = |at: usize| {
        let word = bytes.get(at..).and_then(<[u8]>::first_chunk);
        word.map(|&word| u32::from_le_bytes(word) as usize)
            .ok_or_else(cut_short)
    };
    let (version, length) = (word(4)?, word(8)?);
    if version != 2 {
        return Err(unsupported_version(version));
    }
    let (mut text, mut binary, mut at) = (None, None, 12);
    while at < length && (text.is_none() || binary.is_none()) {
        let size = word(at)?;
        let data = bytes.get(at + 8..).and_then(|rest| rest.get(..size));
        let data = data.ok_or_else(cut_short)?;
        match &bytes[at + 4..at + 8] {
            b"JSON" => text = text.or(Some(data)),
            b"BIN\0" => binary = binary.or(Some(data)),
            _ => {}
        }
        at += 8 + size;
    }
    let text = text.ok_or_else(|| malformed("it has no JSON chunk"))?;
    Ok((text, binary))
}

fn unsupported_version(version: impl std::fmt::Display) -> AssetErrorCause {
    malformed(format!("it is glTF {version}; export it as glTF 2.0"))
}

fn check_requirements(json: &Value) -> Result<(), AssetErrorCause> {
    if let Some(version) = json["asset"]["version"].as_str()
        && version.split('.').next() != Some("2")
    {
        return Err(unsupported_version(version));
    }
    let required = json["extensionsRequired"].as_array().into_iter().flatten();
    for name in required.filter_map(Value::as_str) {
        let cosmetic = name.starts_with("KHR_materials_") || name.starts_with("KHR_lights_");
        if !cosmetic && !EXTENSIONS.contains(&name) {
            return Err(AssetErrorCause::Extension(name.into()));
        }
    }
    Ok(())
}

/// An integer may be written as `3.0` or `3e0`, and `extras` may be of any type.
fn simplify_values(json: &mut Value) {
    match json {
        Value::Number(number) if number.is_f64() => {
            let is_whole = |it: &f64| it.fract() == 0.0 && it.is_sign_positive() && *it < 1e15;
            if let Some(whole) = number.as_f64().filter(is_whole) {
                *number = (whole as u64).into();
            }
        }
        Value::Array(items) => items.iter_mut().for_each(simplify_values),
        Value::Object(fields) => {
            fields.remove("extras");
            fields.values_mut().for_each(simplify_values);
        }
        _ => {}
    }
}

fn drop_unused_parts(json: &mut Value) {
    let remove = |json: &mut Value, key| drop(json.as_object_mut().and_then(|it| it.remove(key)));
    remove(json, "extensionsRequired");
    remove(json, "cameras");
    items(json, "nodes").for_each(|node| remove(node, "camera"));
    for scene in items(json, "scenes").filter_map(Value::as_object_mut) {
        scene.entry("nodes").or_insert(Value::Array(Vec::new()));
    }
    for mesh in items(json, "meshes") {
        retain(mesh, "primitives", |it| {
            !it["attributes"]["POSITION"].is_null()
        });
        let attributes = items(mesh, "primitives").filter_map(|it| it.get_mut("attributes"));
        for attributes in attributes.filter_map(Value::as_object_mut) {
            attributes.retain(|name, _| is_standard_attribute(name));
        }
    }
    // A channel with no node is an extension's.
    for animation in items(json, "animations") {
        retain(animation, "channels", |it| !it["target"]["node"].is_null());
    }
}

fn is_standard_attribute(name: &str) -> bool {
    match name.split_once('_') {
        Some(("TEXCOORD" | "COLOR" | "JOINTS" | "WEIGHTS", set)) => set.parse::<u32>().is_ok(),
        _ => matches!(name, "POSITION" | "NORMAL" | "TANGENT"),
    }
}

fn items<'a>(json: &'a mut Value, key: &str) -> impl Iterator<Item = &'a mut Value> + use<'a> {
    let list = json.get_mut(key).and_then(Value::as_array_mut);
    list.into_iter().flatten()
}

fn retain(json: &mut Value, key: &str, keep: impl FnMut(&Value) -> bool) {
    if let Some(list) = json.get_mut(key).and_then(Value::as_array_mut) {
        list.retain(keep);
    }
}

fn validate(root: &Root) -> Result<(), gltf::Error> {
    // An accessor with no view is all zeros, a texture may have no image, and bounds are not used.
    const OPTIONAL: [&str; 4] = [".bufferView", ".source", ".min", ".max"];
    let mut errors = Vec::new();
    root.validate(root, Path::new, &mut |path, error| {
        let path = path();
        if error != Error::Missing || !OPTIONAL.iter().any(|end| path.as_str().ends_with(end)) {
            errors.push((path, error));
        }
    });
    match errors.is_empty() {
        true => Ok(()),
        false => Err(gltf::Error::Validation(errors)),
    }
}
