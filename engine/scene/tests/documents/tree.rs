//! Deltas that change the hierarchy.

use tenon_scene::*;
use tenon_schema::{Entity, Value};

use crate::{apply, block_of, document, json, through_text};

fn outline(document: &Document) -> String {
    let line = |record: &std::sync::Arc<Record>| {
        "-".repeat(document.lineage(record.id).count() - 1) + &record.name
    };
    Vec::from_iter(document.subtree(Entity::NONE).map(line)).join(" ")
}

fn family() -> Document {
    document(
        r#""1": {"name": "A", "order": 0, "components": {"T": {"v": [{"$entity": "2"}, {"$entity": "3"}]}}},
           "2": {"name": "B", "parent": "1"}, "3": {"name": "C", "order": 1}"#,
    )
}

#[test]
fn inserting_and_moving_change_one_record() {
    let mut document = family();
    let delta = document
        .insert(Record::new("D"), None, Some(Entity(3)))
        .unwrap();
    assert_eq!(delta.iter().len(), 1);
    apply(&mut document, delta);
    let delta = document
        .reparent(Entity(3), Some(Entity(1).into()), Some(Entity(2)))
        .unwrap();
    assert_eq!(delta.iter().len(), 1);
    apply(&mut document, delta);
    assert_eq!(outline(&document), "A -C -B D");
    assert_eq!(
        document.reparent(Entity(1), Some(Entity(2).into()), None),
        Err(TreeError::Cycle(Entity(1)))
    );
    assert_eq!(
        document.insert(Record::new("E"), Some(Entity(9).into()), None),
        Err(TreeError::NoSuchEntity(Entity(9)))
    );
    let delta = document
        .delete(Entity(1).into(), &Prefabs::default())
        .unwrap();
    apply(&mut document, delta);
    assert_eq!(outline(&document), "D");
}

#[test]
fn an_entity_goes_between_siblings_that_a_merge_left_tied() {
    let mut document = document(
        r#""1": {"name": "A"}, "2": {"name": "B"}, "3": {"name": "C"}, "4": {"name": "D", "order": 1}"#,
    );
    let delta = document
        .insert(Record::new("X"), None, Some(Entity(2)))
        .unwrap();
    apply(&mut document, delta);
    assert_eq!(outline(&document), "A X B C D");
    assert_eq!(through_text(&document), document);
}

#[test]
fn references_inside_a_duplicate_point_at_the_copies() {
    let mut document = family();
    let (delta, copy) = document.duplicate(Entity(1), &Prefabs::default()).unwrap();
    apply(&mut document, delta);
    assert_eq!(outline(&document), "A -B A -B C");
    let targets = [document.children(copy).next().unwrap(), Entity(3)].map(Value::Entity);
    let (_, copied) = &block_of(&document, copy, "T").values[0];
    assert_eq!(*copied, Value::List(targets.into()));
}

#[test]
fn a_copy_goes_through_text() {
    let mut document = family();
    let copied = through_text(&document.copy(&[Entity(3), Entity(2), Entity(1)]).unwrap());
    let (delta, _) = document
        .paste(&copied, Some(Entity(2).into()), None, &Prefabs::default())
        .unwrap();
    apply(&mut document, delta);
    assert_eq!(outline(&document), "A -B --C --A ---B C");
}

#[test]
fn references_follow_a_moved_folder() {
    let mut document = document(
        r#""1": {"prefab": {"path": "assets/a/p.prefab.json"},
                 "components": {"T": {"v": {"$asset": "assets/ab.glb"}, "$unused": [["w", {"$asset": "assets/a/m.glb"}]]}}}, "2": {}"#,
    );
    let delta = document.rewritten(|it| it.with_asset_moved("assets/a", "assets/z"));
    assert_eq!(delta.iter().len(), 1);
    apply(&mut document, delta);
    let record = document.get(Entity(1)).unwrap();
    let block = record.components.get("T").unwrap();
    let prefab = record.prefab.as_ref().unwrap();
    assert_eq!(prefab.path, "assets/z/p.prefab.json");
    assert_eq!(block.values[0].1, json(r#"{"$asset": "assets/ab.glb"}"#));
    assert_eq!(block.unused[0].1, json(r#"{"$asset": "assets/z/m.glb"}"#));
}
