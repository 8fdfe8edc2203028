//! Two branches of a scene, merged by git itself.

use std::process::Command;

use fastrand::Rng;
use tenon_migrate::Stored;
use tenon_scene::{Document, DocumentDelta, Record};
use tenon_schema::Entity;

use crate::stored;

fn entity(id: u64) -> Record {
    let mut record = Record {
        id: Entity(id),
        ..Record::new("Thing")
    };
    record.components.insert("T", stored(r#"{"a": 1, "b": 2}"#));
    record.components.insert("U", Stored::default());
    record
}

fn with(base: &Document, mut delta: DocumentDelta) -> Document {
    let mut document = base.clone();
    document.swap(&mut delta);
    document
}

/// The merged document, or `None` after a conflict.
fn merge(base: &Document, ours: &Document, theirs: &Document) -> Option<Document> {
    let folder = tempfile::tempdir().unwrap();
    for (name, document) in [("base", base), ("ours", ours), ("theirs", theirs)] {
        std::fs::write(folder.path().join(name), document.to_text().unwrap()).unwrap();
    }
    let output = Command::new("git")
        .args(["merge-file", "-p", "ours", "base", "theirs"])
        .current_dir(&folder)
        .output()
        .unwrap();
    let merged = Document::from_text(str::from_utf8(&output.stdout).unwrap());
    assert_eq!(output.status.success(), merged.is_ok(), "{output:?}");
    merged.ok()
}

#[test]
fn two_new_entities_merge_unless_they_share_a_gap() {
    let mut rng = Rng::with_seed(3);
    let mut random_id = || rng.u64(1..Entity::SPAWNED_BIT);
    for _ in 0..200 {
        let base = Document::from_records((0..5).map(|_| entity(random_id()))).unwrap();
        let ids = [random_id(), random_id()];
        let [ours, theirs] = ids.map(|id| base.insert(entity(id), None, None).unwrap());
        let both = with(&with(&base, ours.clone()), theirs.clone());
        match merge(&base, &with(&base, ours), &with(&base, theirs)) {
            Some(merged) => assert_eq!(merged, both),
            None => assert_eq!(ids[0] >> 57, ids[1] >> 57),
        }
    }
}

#[test]
fn edits_of_different_fields_merge() {
    let base = Document::from_records([entity(1), entity(2)]).unwrap();
    let edits: [fn(&mut Record); 6] = [
        |record| record.name = "Renamed".into(),
        |record| record.parent = Some(Entity(2).into()),
        |record| record.components.get_mut("T").unwrap().values[0].1 = crate::json("10"),
        |record| record.components.get_mut("T").unwrap().values[1].1 = crate::json("20"),
        |record| record.components.insert("U", stored(r#"{"first": true}"#)),
        |record| record.components.insert("V", Stored::default()),
    ];
    let edited = |base: &Document, edit: fn(&mut Record)| {
        let mut delta = DocumentDelta::default();
        edit(delta.edit(base, Entity(1)).unwrap());
        with(base, delta)
    };
    for (index, &ours) in edits.iter().enumerate() {
        for &theirs in &edits[..index] {
            let merged = merge(&base, &edited(&base, ours), &edited(&base, theirs));
            assert_eq!(merged, Some(edited(&edited(&base, ours), theirs)));
        }
    }
    let before = base.to_text().unwrap();
    for edit in &edits[..5] {
        let after = edited(&base, *edit).to_text().unwrap();
        let is_same = |(a, b): &(&str, &str)| a == b;
        let forwards = before.lines().zip(after.lines());
        let backwards = before.lines().rev().zip(after.lines().rev());
        let same_start = forwards.take_while(is_same).count();
        let same_end = backwards.take_while(is_same).count();
        assert_eq!(after.lines().count() - same_start - same_end, 1);
    }
}
