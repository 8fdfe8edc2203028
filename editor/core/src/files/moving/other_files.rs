//! The paths that the project's settings and recordings hold.

use std::io::{self, Read};

use serde::Deserialize;
use serde_json::value::RawValue;

use super::{FileMove, Rewritten, replace_json_strings};

/// Follows the game's icon in the root `Cargo.toml`, and changes nothing else there.
pub(super) fn follow_in_manifest(
    file: impl Read,
    _: &str,
    moved: &FileMove,
) -> io::Result<Rewritten> {
    let old = io::read_to_string(file)?;
    let rewritten = || {
        let manifest = toml_edit::Document::parse(old.as_str()).ok()?;
        let keys = ["workspace", "metadata", "tenon", "game", "icon"];
        let icon = (keys.into_iter()).try_fold(manifest.as_item(), |item, key| item.get(key))?;
        let path = toml_edit::Value::from(moved.changed_path(icon.as_str()?)?);
        let mut new = old.clone();
        new.replace_range(icon.span()?, &path.to_string());
        Some(new)
    };
    Ok(rewritten().map(|new| (old.into(), new.into())))
}

/// Follows the scene that a recording starts in. A recording can have any name, so this is given
/// other files too, and reads only their start.
pub(super) fn follow_in_recording(
    mut file: impl Read,
    _: &str,
    moved: &FileMove,
) -> io::Result<Rewritten> {
    #[derive(Deserialize)]
    struct Start<'a> {
        #[serde(rename = "tenon_recording")]
        _version: serde::de::IgnoredAny,
        #[serde(borrow)]
        scene: &'a RawValue,
    }

    let mut old = Vec::new();
    file.by_ref().take(4096).read_to_end(&mut old)?;
    if !String::from_utf8_lossy(&old).contains("\"tenon_recording\"") {
        return Ok(None);
    }
    file.read_to_end(&mut old)?;
    let rewritten = || {
        let text = str::from_utf8(&old).ok()?;
        let first_line = text.trim_start_matches('\u{feff}').trim().lines().next()?;
        let Start { scene, .. } = serde_json::from_str(first_line).ok()?;
        let path: String = serde_json::from_str(scene.get()).ok()?;
        replace_json_strings(text, vec![(scene, moved.changed_path(&path)?)])
    };
    Ok(rewritten().map(|new| (old, new.into())))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn text(rewritten: io::Result<Rewritten>) -> Option<String> {
        (rewritten.unwrap()).map(|(_, new)| String::from_utf8(new).unwrap())
    }

    #[test]
    fn the_icon_follows_and_the_rest_of_the_manifest_stays() {
        let moved = FileMove::new("assets/ui", "assets/art");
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
        let moved = FileMove::new("scenes/a.scene.json", "scenes/b.scene.json");
        let check = |file: &str| text(follow_in_recording(file.as_bytes(), "", &moved));
        let recording = "\n{\"scene\": \"scenes/a.scene.json\", \"tenon_recording\": 1}\n{}\n";
        assert_eq!(check(recording), Some(recording.replace("/a.", "/b.")));
        assert_eq!(check(&format!("Write this:{recording}")), None);
    }
}
