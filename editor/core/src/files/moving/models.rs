//! Keeps a glTF model whole when it moves, or when one of its buffers or images does.

use std::io::{self, Read};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde::Deserialize;
use serde_json::value::RawValue;

use super::{PathChange, Rewritten, replace_json_strings};

/// All but the characters that stand for themselves in any URI's path.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~');

/// A `.glb` starts with five words: `glTF`, its version, its length, its JSON's length and `JSON`.
const GLB_HEADER: usize = 20;
const FILE_LENGTH_AT: usize = 8;
const JSON_LENGTH_AT: usize = 12;

#[derive(Deserialize)]
struct ModelUris<'a> {
    #[serde(default, borrow)]
    buffers: Vec<External<'a>>,
    #[serde(default, borrow)]
    images: Vec<External<'a>>,
}

#[derive(Deserialize)]
struct External<'a> {
    #[serde(borrow)]
    uri: Option<&'a RawValue>,
}

/// Reads the model that is at `path` before the move.
pub(super) fn follow(file: impl Read, path: &str, moved: &PathChange) -> io::Result<Rewritten> {
    let new_path = moved.path(path);
    rewrite_uris(file, |uri| match resolve(path, uri) {
        Some(target) => uri_for(&new_path, &moved.path(&target), uri),
        None => Ok(None),
    })
}

/// The URIs of the files that a model names, without their escapes.
pub(in crate::files) fn uris(file: impl Read) -> io::Result<Vec<String>> {
    let mut uris = Vec::new();
    rewrite_uris(file, |uri| {
        uris.push(uri.into());
        Ok(None)
    })?;
    Ok(uris)
}

/// Gives each of a model's [`uris`] to `replace`. Nothing else changes, and a `.glb` is read to its
/// end only if one of them does.
pub(in crate::files) fn rewrite_uris(
    mut file: impl Read,
    replace: impl FnMut(&str) -> io::Result<Option<String>>,
) -> io::Result<Rewritten> {
    let mut old = Vec::new();
    file.by_ref()
        .take(GLB_HEADER as u64)
        .read_to_end(&mut old)?;
    let is_glb = old.len() == GLB_HEADER && old.starts_with(b"glTF");
    let (json_start, rest_of_json) = match is_glb {
        true => (GLB_HEADER, word(&old, JSON_LENGTH_AT).into()),
        false => (0, u64::MAX),
    };
    file.by_ref().take(rest_of_json).read_to_end(&mut old)?;
    let json_end = old.len();
    let Some(mut json) = rewrite_json(&old[json_start..], replace)? else {
        return Ok(None);
    };
    if !is_glb {
        return Ok(Some((old, json.into())));
    }
    file.read_to_end(&mut old)?;
    json.truncate(json.trim_end_matches(' ').len());
    json.push_str(&" ".repeat(json.len().next_multiple_of(4) - json.len()));
    let mut new = [&old[..GLB_HEADER], json.as_bytes(), &old[json_end..]].concat();
    for (at, length) in [(FILE_LENGTH_AT, new.len()), (JSON_LENGTH_AT, json.len())] {
        let length = u32::try_from(length).map_err(io::Error::other)?;
        new[at..at + 4].copy_from_slice(&length.to_le_bytes());
    }
    Ok(Some((old, new)))
}

fn word(bytes: &[u8], at: usize) -> u32 {
    u32::from_le_bytes(std::array::from_fn(|index| bytes[at + index]))
}

fn rewrite_json(
    json: &[u8],
    mut replace: impl FnMut(&str) -> io::Result<Option<String>>,
) -> io::Result<Option<String>> {
    // A model that cannot be read is no more broken afterwards.
    let json = str::from_utf8(json).unwrap_or_default();
    let Ok(model) = serde_json::from_str::<ModelUris>(json.trim_start_matches('\u{feff}')) else {
        return Ok(None);
    };
    let mut replacements = Vec::new();
    let externals = model.buffers.iter().chain(&model.images);
    for written in externals.filter_map(|external| external.uri) {
        let uri: String = serde_json::from_str(written.get()).unwrap_or_default();
        if !uri.is_empty() && !uri.starts_with("data:") {
            let new = replace(&percent_decode_str(&uri).decode_utf8_lossy())?;
            replacements.extend(new.map(|new| (written, new)));
        }
    }
    Ok(replace_json_strings(json, replacements))
}

/// The project's file that one of the [`uris`] of `model` names, as the importer finds it.
pub(in crate::files) fn resolve(model: &str, uri: &str) -> Option<String> {
    tenon_assets::normalize(model, uri).ok()
}

/// What `model` must have in place of `uri` to name `target`, unless that names it already.
pub(in crate::files) fn uri_for(
    model: &str,
    target: &str,
    uri: &str,
) -> io::Result<Option<String>> {
    let names_target = |uri: &str| resolve(model, uri).as_deref() == Some(target);
    if names_target(uri) {
        return Ok(None);
    }
    let new = relative_uri(model, target);
    match names_target(&percent_decode_str(&new).decode_utf8_lossy()) {
        true => Ok(Some(new)),
        false => Err(io::Error::other(format!("no URI can name `{target}`"))),
    }
}

fn relative_uri(model: &str, target: &str) -> String {
    let (mut folder, mut up) = (model, String::new());
    let below = loop {
        folder = folder.rsplit_once('/').map_or("", |(above, _)| above);
        match target.strip_prefix(&format!("{folder}/")) {
            Some(below) => break below,
            None if folder.is_empty() => break target,
            None => up.push_str("../"),
        }
    };
    format!("{up}{}", utf8_percent_encode(below, ESCAPED))
}

#[cfg(test)]
mod tests {
    use super::*;

    const MODEL: &str = "assets/a/m.gltf";

    fn json(uri: &str) -> String {
        format!(
            r#"{{ "images": [{{"uri":"{uri}"}}, {{"bufferView": 0}}],
            "buffers": [{{"uri": "data:;base64,AA=="}}], "extras": {{"n": 1.50, "uri": "t.png"}} }}"#
        )
    }

    fn after_move(bytes: &[u8], from: &str, to: &str) -> io::Result<Option<Vec<u8>>> {
        let rewritten = follow(bytes, MODEL, &PathChange::new(from, to))?;
        Ok(rewritten.map(|(old, new)| {
            assert_eq!(old, bytes);
            new
        }))
    }

    #[test]
    fn only_the_uris_that_a_move_would_break_change() {
        let texture = "assets/a/t.png";
        for (uri, from, to, expected) in [
            ("t.png", MODEL, "assets/b/c/m.gltf", Some("../../a/t.png")),
            ("t.png", MODEL, "assets/m.gltf", Some("a/t.png")),
            ("./t.png", MODEL, "assets/a/n.gltf", None),
            ("t.png", "assets/a", "assets/b/c", None),
            ("../t.png", "assets/a", "assets/b/c", Some("../../t.png")),
            ("../b/t.png", "assets/b", "assets/a/c", Some("c/t.png")),
            (
                "t.png",
                texture,
                "assets/é #%.png",
                Some("../%C3%A9%20%23%25.png"),
            ),
            ("t%20u.png", "assets/a/t u.png", texture, Some("t.png")),
            (
                r"x\/t u.png",
                "assets/a/x",
                "assets/a/y",
                Some("y/t%20u.png"),
            ),
            ("t.png", "assets/a/t", "assets/u", None),
        ] {
            let after = after_move(json(uri).as_bytes(), from, to).unwrap();
            let after = after.map(|bytes| String::from_utf8(bytes).unwrap());
            assert_eq!(after, expected.map(json), "{uri}, {from} to {to}");
        }
        assert!(after_move(json("t.png").as_bytes(), texture, "assets/a:b.png").is_err());
        assert_eq!(after_move(b"glTF{", MODEL, "assets/m.gltf").unwrap(), None);
    }

    #[test]
    fn a_glb_keeps_its_binary_chunk_and_its_alignment() {
        let glb = |uri: &str| {
            let json = json(uri);
            let json = format!("{json:0$}", json.len().next_multiple_of(4));
            let words = [2, json.len() as u32 + 32, json.len() as u32].map(u32::to_le_bytes);
            let binary = b"\x04\0\0\0BIN\0\x01\x02\x03\x04";
            [
                b"glTF",
                words.as_flattened(),
                b"JSON",
                json.as_bytes(),
                binary,
            ]
            .concat()
        };
        for name in ["u", "uu", "uuu", "uuuu"] {
            let to = format!("assets/a/{name}");
            let after = after_move(&glb("t.png"), "assets/a/t.png", &to).unwrap();
            assert_eq!(after, Some(glb(name)));
        }
    }
}
