//! The paths that the project's settings, recordings and shaders hold.

use std::io::{self, Read};

use serde::Deserialize;
use serde_json::value::RawValue;

use super::{PathChange, Rewritten, replace_json_strings};

/// Follows the game's icon in the root `Cargo.toml`, and changes nothing else there.
pub(super) fn follow_in_manifest(
    file: impl Read,
    _: &str,
    moved: &PathChange,
) -> io::Result<Rewritten> {
    let old = io::read_to_string(file)?;
    let rewritten = || {
        let manifest = toml_edit::Document::parse(old.as_str()).ok()?;
        let icon = icon_item(manifest.as_item())?;
        let path = toml_edit::Value::from(moved.changed_path(icon.as_str()?)?);
        let mut new = old.clone();
        new.replace_range(icon.span()?, &path.to_string());
        Some(new)
    };
    Ok(rewritten().map(|new| (old.into(), new.into())))
}

/// The path of the game's icon, from the text of the root `Cargo.toml`.
pub(in crate::files) fn icon(manifest: &str) -> Option<String> {
    let manifest = toml_edit::Document::parse(manifest).ok()?;
    Some(icon_item(manifest.as_item())?.as_str()?.into())
}

fn icon_item(manifest: &toml_edit::Item) -> Option<&toml_edit::Item> {
    let keys = ["workspace", "metadata", "tenon", "game", "icon"];
    (keys.into_iter()).try_fold(manifest, |item, key| item.get(key))
}

/// Follows the scene that a recording starts in.
pub(super) fn follow_in_recording(
    file: impl Read,
    _: &str,
    moved: &PathChange,
) -> io::Result<Rewritten> {
    let Some(old) = read_recording(file)? else {
        return Ok(None);
    };
    let new = first_scene(&old).and_then(|(written, path)| {
        replace_json_strings(&old, vec![(written, moved.changed_path(&path)?)])
    });
    Ok(new.map(|new| (old.into(), new.into())))
}

/// The path of the scene that a recording starts in.
pub(in crate::files) fn recorded_scene(file: impl Read) -> Option<String> {
    Some(first_scene(&read_recording(file).ok()??)?.1)
}

/// A recording can have any name, so this is given other files too, and reads only their start.
fn read_recording(mut file: impl Read) -> io::Result<Option<String>> {
    let mut bytes = Vec::new();
    file.by_ref().take(4096).read_to_end(&mut bytes)?;
    if !String::from_utf8_lossy(&bytes).contains("\"tenon_recording\"") {
        return Ok(None);
    }
    file.read_to_end(&mut bytes)?;
    Ok(String::from_utf8(bytes).ok())
}

/// As it is written, and as a path.
fn first_scene(recording: &str) -> Option<(&RawValue, String)> {
    #[derive(Deserialize)]
    struct Start<'a> {
        #[serde(rename = "tenon_recording")]
        _version: serde::de::IgnoredAny,
        #[serde(borrow)]
        scene: &'a RawValue,
    }

    let mut lines = recording.trim_start_matches('\u{feff}').trim().lines();
    let Start { scene, .. } = serde_json::from_str(lines.next()?).ok()?;
    Some((scene, serde_json::from_str(scene.get()).ok()?))
}

pub(super) fn follow_in_shader(
    mut file: impl Read,
    path: &str,
    moved: &PathChange,
    exists: &dyn Fn(&str) -> bool,
) -> io::Result<Rewritten> {
    let mut old = Vec::new();
    file.read_to_end(&mut old)?;
    let new_path = &|path: &str| moved.path(path);
    let text = str::from_utf8(&old).unwrap_or_default();
    let new =
        tenon_shader::follow_imports(text, path, &tenon_shader::FileMove { exists, new_path });
    Ok(new.map_err(io::Error::other)?.map(|new| (old, new.into())))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn text(rewritten: io::Result<Rewritten>) -> Option<String> {
        (rewritten.unwrap()).map(|(_, new)| String::from_utf8(new).unwrap())
    }

    #[test]
    fn the_icon_follows_and_the_rest_of_the_manifest_stays() {
        let moved = PathChange::new("assets/ui", "assets/art");
        let check = |manifest: &str| text(follow_in_manifest(manifest.as_bytes(), "", &moved));
        for manifest in [
            "[workspace.metadata.tenon.game]\r\nicon  = ICON # 'assets/ui/i.png'\r\n",
            "[workspace.metadata]\ntenon.game = { icon = ICON, title = 'assets/ui' }",
        ] {
            let with = |icon| manifest.replace("ICON", icon);
            let expected = Some(with("\"assets/art/i.png\""));
            assert_eq!(check(&with("'assets/ui/i.png'")), expected);
            assert_eq!(check(&with("'assets/uix/i.png'")), None);
        }
    }

    #[test]
    fn a_recording_follows_its_scene() {
        let moved = PathChange::new("scenes/a.scene.json", "scenes/b.scene.json");
        let check = |file: &str| text(follow_in_recording(file.as_bytes(), "", &moved));
        let recording = "\n{\"scene\": \"scenes/a.scene.json\", \"tenon_recording\": 1}\n{}\n";
        assert_eq!(check(recording), Some(recording.replace("/a.", "/b.")));
        assert_eq!(check(&format!("Write this:{recording}")), None);
    }
}
