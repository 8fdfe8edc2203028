//! Edits that are made again on a document that has changed since.

use std::convert::Infallible;

use fastrand::Rng;
use tenon_migrate::Stored;
use tenon_scene::{Document, Edits, Prefabs, Record};
use tenon_schema::{Entity, Value};

use crate::document;

fn merge(base: &Document, ours: &Document, theirs: &Document) -> (Document, Vec<String>) {
    let edits = Edits::between(base, ours);
    let Ok(mut merged) = edits.merge_onto(theirs, |it| Ok::<_, Infallible>(it.clone()));
    let mut result = theirs.clone();
    result.swap(&mut merged.delta);
    let conflicts = merged.conflicts.iter().map(ToString::to_string);
    (result, conflicts.collect())
}

#[track_caller]
fn check(sides: [&str; 3], expected: &str, conflicts: &[&str]) {
    let [base, ours, theirs] = sides.map(document);
    let (merged, found) = merge(&base, &ours, &theirs);
    assert_eq!(merged, document(expected));
    assert_eq!(found, conflicts);
}

#[track_caller]
fn check_fields(sides: [&str; 3], expected: &str, conflicts: &[&str]) {
    let entity = |fields| format!(r#""1": {{"name": "A", "components": {{"T": {{{fields}}}}}}}"#);
    let sides = sides.map(entity);
    let sides = sides.each_ref().map(String::as_str);
    check(sides, &entity(expected), conflicts);
}

#[test]
fn fields_merge_at_every_depth() {
    check_fields(
        [
            r#""a": 1, "b": 1, "gone": 1, "s": {"x": 1, "y": 1}"#,
            r#""a": 2, "b": 1, "mine": 1, "s": {"x": 2, "y": 1}"#,
            r#""a": 1, "b": 3, "gone": 1, "s": {"x": 1, "y": 3}, "$unused": [["u", 1]]"#,
        ],
        r#""a": 2, "b": 3, "mine": 1, "s": {"x": 2, "y": 3}, "$unused": [["u", 1]]"#,
        &[],
    );
}

#[test]
fn a_conflict_names_the_field_and_both_values() {
    check_fields(
        [
            r#""a": 1, "e": {"X": 1}, "unset": 1"#,
            r#""a": 2, "e": {"Y": 1}"#,
            r#""a": 3, "e": {"Z": 1}, "unset": 3"#,
        ],
        r#""a": 2, "e": {"Y": 1}, "unset": 3"#,
        &[
            r#""A": T.a is 2 in the edits, and 3 in the file"#,
            r#""A": T.e is {"Y": 1} in the edits, and {"Z": 1} in the file"#,
            r#""A": T.unset is removed in the edits, and changed in the file"#,
        ],
    );
}

#[test]
fn values_of_two_versions_are_not_mixed() {
    check_fields(
        [r#""cm": 100"#, r#""cm": 200"#, r#""m": 1, "$version": 1"#],
        r#""cm": 200"#,
        &[
            r#""A": T is {"cm": 200} of version 0 in the edits, and {"m": 1} of version 1 in the file"#,
        ],
    );
}

#[test]
fn overrides_merge_like_records() {
    let instance = |without: &str, overrides: &str| {
        format!(
            r#""1": {{"prefab": {{"path": "p", "without": [{without}], "overrides": {{{overrides}}}}}}}"#
        )
    };
    let ours = r#""5": {"name": "N"}"#;
    let theirs = r#""5": {"components": {"T": {"a": 1}}}, "6": {"removed": true}"#;
    let both = r#""5": {"name": "N", "components": {"T": {"a": 1}}}, "6": {"removed": true}"#;
    check(
        [
            &instance(r#""A""#, ""),
            &instance(r#""B""#, ours),
            &instance(r#""A", "C""#, theirs),
        ],
        &instance(r#""B", "C""#, both),
        &[],
    );
}

#[test]
fn a_deletion_takes_nothing_that_it_did_not_know_of() {
    let base = r#""1": {"name": "Top"}, "2": {"name": "Mid", "parent": "1"}, "3": {"name": "Old"}"#;
    let kept = r#""1": {"name": "Top"}, "2": {"name": "Mid", "parent": "1"}, "4": {"parent": "2"}"#;
    check(
        [base, "", &format!(r#"{kept}, "3": {{"name": "Old"}}"#)],
        kept,
        &[
            r#""Mid": it is removed in the edits, and the file has more under it"#,
            r#""Top": it is removed in the edits, and the file has more under it"#,
        ],
    );
    check(
        [base, &base.replace("Mid", "Mine"), ""],
        r#""2": {"name": "Mine", "parent": "1"}"#,
        &[
            r#""Mine": it is removed in the file, and changed in the edits"#,
            r#""Mine": it is a root for now, as its parent is removed in the file"#,
        ],
    );
}

#[test]
fn two_moves_make_no_cycle() {
    let theirs = r#""1": {"name": "A"}, "2": {"parent": "1"}"#;
    check(
        [
            r#""1": {"name": "A"}, "2": {}"#,
            r#""1": {"name": "A", "parent": "2"}, "2": {}"#,
            theirs,
        ],
        theirs,
        &[r#""A": it is a root for now, as its parent is under it in the file"#],
    );
}

/// Makes random edits. Each value and each id is new, and comes from `serial`.
fn edited(document: &Document, rng: &mut Rng, serial: &mut u64, count: usize) -> Document {
    let mut document = document.clone();
    for _ in 0..count {
        *serial += 1;
        let [one, other] = [(); 2].map(|()| rng.choice(document.records()).map(|it| it.id));
        let parent = other.map(Into::into);
        let mut delta = match (rng.u8(..8), one) {
            (0, Some(id)) => document.delete(id.into(), &Prefabs::default()).unwrap(),
            (1 | 2, Some(id)) => document.reparent(id, parent, None).unwrap_or_default(),
            (3..6, Some(id)) => {
                let mut delta = tenon_scene::DocumentDelta::default();
                let components = &mut delta.edit(&document, id).unwrap().components;
                let values = &mut components.get_or_insert_with("T", Stored::default).values;
                let field = rng.char('a'..='c').to_string();
                values.retain(|(name, _)| *name != field);
                values.push((field, Value::Int((*serial).into())));
                values.sort_by(|(a, _), (b, _)| a.cmp(b));
                delta
            }
            _ => {
                let record = Record {
                    id: Entity(*serial),
                    ..Record::default()
                };
                document.insert(record, parent, None).unwrap()
            }
        };
        document.swap(&mut delta);
    }
    document
}

#[test]
fn whatever_either_side_added_is_kept_or_named() {
    let values = |document: &Document| -> Vec<String> {
        let blocks = document.records().flat_map(|record| record.blocks());
        let values = blocks.flat_map(|(_, block)| &block.values);
        values.map(|(_, value)| value.to_string()).collect()
    };
    for seed in 0..400 {
        let (rng, serial) = (&mut Rng::with_seed(seed), &mut 100);
        let base = edited(&Document::default(), rng, serial, 20);
        let [ours, theirs] = [(); 2].map(|()| edited(&base, rng, serial, 8));
        assert_eq!(merge(&base, &ours, &base), (ours.clone(), Vec::new()));

        let (merged, conflicts) = merge(&base, &ours, &theirs);
        let text = merged.to_text().expect("a forest");
        assert_eq!(Document::from_text(&text).unwrap(), merged, "seed {seed}");
        for side in [&ours, &theirs] {
            for record in side.records().filter(|it| base.get(it.id).is_none()) {
                assert!(merged.get(record.id).is_some(), "seed {seed}");
            }
            for value in values(side) {
                let is_named = conflicts.concat().contains(&format!("{value} in the file"));
                let is_old = values(&base).contains(&value);
                assert!(
                    is_old || is_named || values(&merged).contains(&value),
                    "seed {seed}"
                );
            }
        }
    }
}

#[test]
fn overrides_of_items_merge_only_if_they_were_made_on_one_list() {
    let list = |base, set| format!(r#""v": {{"$base": {base}, "$set": {{{set}}}}}"#);
    let (first, second) = (list("[1, 2]", r#""[0]": 5"#), list("[1, 2]", r#""[1]": 6"#));
    let both = list("[1, 2]", r#""[0]": 5, "[1]": 6"#);
    check_fields(["", &first, &second], &both, &[]);

    let shifted = list("[0, 1, 2]", r#""[1]": 5"#);
    let conflict = r#""A": T.v is {"$base": [1, 2], "$set": {"[0]": 5, "[1]": 6}} in the edits, and {"$base": [0, 1, 2], "$set": {"[1]": 5}} in the file"#;
    check_fields([&first, &both, &shifted], &both, &[conflict]);
}
