//! Reading, writing, and the file on disk.

use std::fs;

use tenon_migrate::Stored;
use tenon_scene::*;
use tenon_schema::{Entity, Value};

use crate::{apply, document, holding, json, reopen};

const TYPED: &str = "\u{feff}{\"entities\": {\"A\": {\"components\": {\"T\": {\"b\": 1, \"a\": {\"y\": 1, \"x\": 2}}},\r\n\"name\": \"N\", \"order\": 0.0}}, \"format\": 1.0}";

fn add_entity(document: &mut Document) {
    let delta = document.insert(Record::new("New"), None, None).unwrap();
    apply(document, delta);
}

#[test]
fn the_layout_is_one_line_a_field() {
    let text = document(r#""a": {"name": "A"}, "b": {"name": "B", "parent": "a", "order": [1, 2],
        "components": {"T": {"b": [1.5, 2], "a": {"$entity": "a"}, "$unused": [["c", {"k": null}]], "$version": 3}}}"#).to_text().unwrap();
    let expected = r##"{
  "format": 1,
  "entities": {
    "#00": 0,
    "000000000000000a": {
      "name": "A",

      "order": 0,
      "components": {}
    },
    "000000000000000b": {
      "name": "B",

      "parent": "000000000000000a",
      "order": [1, 2],
      "components": {
        "T": {
          "a": {"$entity": "000000000000000a"},

          "b": [1.5, 2],
          "$unused": [
            ["c", {"k": null}]
          ],
          "$version": 3
        }
      }
    },
    "#02": 0,
"##;
    assert_eq!(&text[..expected.len()], expected);
    assert!(text.ends_with("    \"#7e\": 0,\n    \"#end\": 0\n  }\n}\n"));
}

#[test]
fn keys_that_look_reserved_come_back() {
    let keys = [
        "$$entity", "$asset", "$entity", "$float", "$other", "$unused", "$version",
    ];
    let inner = |key: &str| Value::Map(vec![(key.into(), Value::String("1".into()))]);
    let entries = Vec::from(keys.map(|key| (key.to_string(), inner(key))));
    let block = Stored {
        values: entries.clone(),
        ..Stored::default()
    };
    assert_eq!(reopen(&block), block);
    let map = Value::Map(entries);
    assert_eq!(from_json(&to_json(&map)).unwrap(), map);
    let floats = Value::floats([0.1, f32::NEG_INFINITY]);
    assert_eq!(to_json(&floats).to_string(), r#"[0.1,{"$float":"-inf"}]"#);
}

#[test]
fn errors_give_the_line_and_the_cause() {
    let deep = r#""1": {"components": {"T": {"v": "#.to_owned() + &"[".repeat(100_000);
    for (entities, expected) in [
        (
            "\"1\": {},\n\"2\": {,}",
            "line 3: broken JSON: key must be a string",
        ),
        (
            "\"1\": {},\n<<<<<<< HEAD\n",
            "line 3: a merge conflict marker",
        ),
        (
            "\"1\": {},\n\"2\": {},\n\"01\": {}",
            "line 4: duplicate id: two entities are 0000000000000001",
        ),
        (
            "\"1\": {\"name\": \"a\",\n\"name\": \"b\"}",
            "line 3: duplicate field `name`",
        ),
        (
            "\"1\": {\"components\": {\"T\": {\"b\": 1, \"a\": 1,\n\"b\":\n2}}}",
            "line 3: duplicate key `b`",
        ),
        (
            "\"1\": {\"components\": {\"T\": {},\n\"T\": {}}}",
            "line 3: duplicate key `T`",
        ),
        (
            "\"1\": {\"parent\": \"2\"},\n\"2\": {\"parent\": \"2\"}",
            "line 3: parent cycle: entity 0000000000000002",
        ),
        ("\"1\": {\n\"colour\": 1}", "line 3: unknown field `colour`"),
        ("\"player\": {}", "line 2: `player` is not an entity id"),
        (
            "\"8000000000000000\": {}",
            "line 2: 8000000000000000 cannot be an entity's id",
        ),
        (
            r#""1": {"components": {"T": {"v": {"$asset": "a", "b": 1}}}}"#,
            "line 2: `$asset` cannot be used like this",
        ),
        (&deep, "line 2: a value nests more than 110 levels deep"),
    ] {
        let text = format!("{{\"format\": 1, \"entities\": {{\n{entities}}}}}");
        let error = Document::from_text(&text).unwrap_err();
        assert!(error.to_string().starts_with(expected), "{error}");
    }
    for newer in [
        "{\"things\": [],\n\"format\": 2}",
        "{\"entities\": {},\n\"format\": 2}",
    ] {
        let error = Document::from_text(newer).unwrap_err().to_string();
        assert!(error.starts_with("line 2: the file is from a newer Tenon"));
    }
}

#[test]
fn a_typed_file_reads_like_a_clean_one_and_is_not_rewritten() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.scene.json");
    fs::write(&path, TYPED).unwrap();
    let (mut file, mut read) = SceneFile::open(&path).unwrap();
    assert_eq!(
        read,
        document(r#""a": {"name": "N", "components": {"T": {"a": {"x": 2, "y": 1}, "b": 1}}}"#)
    );
    let mut delta = read.insert(Record::new("Undone"), None, None).unwrap();
    read.swap(&mut delta);
    read.swap(&mut delta);
    assert!(!file.save(&read).unwrap());
    assert_eq!(fs::read_to_string(&path).unwrap(), TYPED);
}

#[test]
fn a_file_that_changed_on_disk_is_not_overwritten_silently() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.scene.json");
    fs::write(&path, TYPED).unwrap();
    let (mut file, mut read) = SceneFile::open(&path).unwrap();
    add_entity(&mut read);
    fs::write(&path, TYPED).unwrap();
    assert!(!file.changed_on_disk());
    fs::write(&path, TYPED.replace('N', "M")).unwrap();
    assert!(file.changed_on_disk());
    assert!(matches!(file.save(&read), Err(FileError::ChangedOnDisk(_))));
    let unread = SceneFile::new(&path).save(&read);
    assert!(matches!(unread, Err(FileError::ChangedOnDisk(_))));
    file.overwrite(&read).unwrap();
    assert!(!file.changed_on_disk());
    fs::remove_file(&path).unwrap();
    assert!(file.changed_on_disk() && file.save(&read).unwrap());
    assert_eq!(file.reload().unwrap(), read);
}

#[test]
fn what_could_not_be_read_back_is_not_written() {
    let deep = (0..200).fold(json("1"), |inner, _| Value::List(vec![inner]));
    let block = Stored {
        values: vec![("v".into(), deep)],
        ..Stored::default()
    };
    let written = holding(block).to_text();
    assert!(matches!(written, Err(WriteError::Value(Entity(1), _))));
}

#[test]
fn an_oversized_file_is_refused_unread() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(MAX_FILE_BYTES + 1).unwrap();
    let opened = SceneFile::open(file.path());
    assert!(matches!(opened, Err(FileError::TooLarge(_))));
}

#[cfg(unix)]
#[test]
fn a_write_keeps_links_and_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = tempfile::tempdir().unwrap();
    let (real, link) = (folder.path().join("real"), folder.path().join("link"));
    symlink("real", &link).unwrap();
    write_atomically(&link, b"one").unwrap();
    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    write_atomically(&link, b"two").unwrap();
    let permissions = fs::metadata(&real).unwrap().permissions();
    assert_eq!(permissions.mode() & 0o777, 0o640);
    fs::set_permissions(&real, fs::Permissions::from_mode(0o440)).unwrap();
    assert!(write_atomically(&link, b"three").is_err());
    assert!(link.is_symlink());
    assert_eq!(fs::read(&real).unwrap(), b"two");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
}

#[test]
fn only_temporary_files_that_no_writer_holds_are_removed() {
    let folder = tempfile::tempdir().unwrap();
    let files = ["a/.tenon-killed.tmp", "a/.tenon-busy.tmp", "a/mine.tmp"];
    let files = files.map(|name| folder.path().join(name));
    let staging = folder.path().join("staging");
    for file in &files {
        tenon_scene::write_staged(file, b"half", &staging).unwrap();
    }
    assert_eq!(fs::read_dir(staging).unwrap().count(), 0);
    let busy = fs::File::open(&files[1]).unwrap();
    busy.lock().unwrap();
    tenon_scene::remove_abandoned_writes(folder.path());
    assert_eq!(files.map(|file| file.exists()), [false, true, true]);
}
