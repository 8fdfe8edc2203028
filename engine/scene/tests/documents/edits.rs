//! Checking and writing a user's edits.

use std::collections::BTreeMap;

use tenon_macros::Attribute;
use tenon_migrate::*;
use tenon_schema::glam::Vec3;
use tenon_schema::*;

use crate::fitting::Wave;
use crate::{describe, json, live, path, show, single, stored};

#[derive(Attribute, Clone, Default, PartialEq)]
struct Spawner {
    #[attribute(was = "rate", range = -360.0..=360.0)]
    speed: f32,
    offset: Vec3,
    boss: Wave,
    spare: Option<Wave>,
    waves: Vec<Wave>,
    drops: BTreeMap<String, Wave>,
    model: ModelRef,
    #[attribute(read_only)]
    kills: u8,
    small: u8,
}

#[derive(Attribute, Clone, Default, PartialEq)]
struct Tree {
    under: Vec<Tree>,
}

fn try_set(
    descriptor: &TypeDescriptor,
    block: &mut Stored,
    at: &str,
    value: &str,
) -> Result<(), EditError> {
    let value = check_edit(descriptor, &path(at), json(value))?;
    let live = live(descriptor, block, &path(at));
    block.set(descriptor, &path(at), value, &live)
}

fn set(descriptor: &TypeDescriptor, block: &mut Stored, at: &str, value: &str) {
    try_set(descriptor, block, at, value).unwrap();
}

fn raw(block: &Stored) -> String {
    Value::Map(block.values.clone()).to_string()
}

#[test]
fn paths_read_as_they_print() {
    for text in [
        "a",
        "waves[2].count",
        r#"drops["a.b"].kind"#,
        r#"m[""]["\"\\ "]"#,
        "pair.0",
    ] {
        assert_eq!(path(text).to_string(), text);
    }
    for text in ["", "a.", ".a", "a[", "a[x]", "a[1]b", "a[\"b]"] {
        assert!(text.parse::<Path>().is_err(), "{text}");
    }
}

#[test]
fn refusals_name_the_cause() {
    let descriptor = describe::<Spawner>();
    for (at, value, message) in [
        (
            "boss.cuont",
            "1",
            "there is no field `boss.cuont`; the fields are count, kind",
        ),
        (
            "speed",
            "400",
            "400.0 is outside the range -360..=360 of `speed`",
        ),
        (
            "waves",
            r#"[{"count": 10}]"#,
            "10 is outside the range 0..=9 of `waves[0].count`",
        ),
        ("speed", r#""fast""#, r#"`speed` takes f32, not "fast""#),
        (
            "offset",
            "[1, 2]",
            "`offset` takes Vec3 (a list of 3 numbers), not [1, 2]",
        ),
        (
            "offset.y",
            "1e60",
            "`offset.y` cannot hold 1e60: it overflows f32",
        ),
        (
            "offset.y",
            r#"{"$float": "NaN"}"#,
            "`offset.y` must be a finite number, not NaN or infinity",
        ),
        (
            "small",
            "256",
            "`small` cannot hold 256: it overflows u8 (0..=255)",
        ),
        ("small", "1.5", "`small` takes u8, not 1.5"),
        ("kills", "1", "`kills` is read-only"),
        (
            "model",
            r#""assets/a.png""#,
            r#"`model` takes a model (.glb, .gltf), not "assets/a.png""#,
        ),
        (
            "model",
            r#""../a.glb""#,
            r#"`model` takes a path inside the project, with forward slashes, not "../a.glb""#,
        ),
        (
            "boss.kind",
            r#""Swim""#,
            "`boss.kind` has no variant `Swim`; the variants are Walk, Soar, Patrol, Wait",
        ),
        (
            "boss.kind.Patrol.laps",
            "1",
            "the current value has no `boss.kind.Patrol`",
        ),
        ("waves[0].count", "1", "the current value has no `waves[0]`"),
        ("spare.count", "1", "the current value has no `spare.count`"),
    ] {
        let mut block = Stored::default();
        let error = try_set(&descriptor, &mut block, at, value).unwrap_err();
        assert_eq!(error.to_string(), message);
        assert!(block.is_empty());
    }
}

#[test]
fn the_deepest_value_that_is_accepted_comes_back() {
    let descriptor = single::<Tree>();
    let tree = |depth| {
        (1..depth).fold(json(r#"{"under": []}"#), |inner, _| {
            Value::Map(vec![("under".into(), Value::List(vec![inner]))])
        })
    };
    let error = check_edit(&descriptor, &path("v"), tree(51)).unwrap_err();
    assert_eq!(*error.problem, EditProblem::TooDeep);
    let value = check_edit(&descriptor, &path("v"), tree(50)).unwrap();
    assert_eq!(Tree::from_value(&value).unwrap().to_value(), value);
    let block = Stored {
        unused: vec![("v".into(), value)],
        ..Stored::default()
    };
    assert_eq!(crate::reopen(&block), block);
}

#[test]
fn only_what_was_set_is_stored() {
    let (descriptor, mut block) = (describe::<Spawner>(), stored(r#"{"rate": 1}"#));
    set(&descriptor, &mut block, "speed", "0");
    set(&descriptor, &mut block, "offset.y", "0.1");
    set(&descriptor, &mut block, "boss", r#"{"count": 1}"#);
    set(&descriptor, &mut block, "waves", r#"[{"kind": "Patrol"}]"#);
    set(&descriptor, &mut block, "waves[0].kind.Patrol.laps", "2");
    assert_eq!(
        raw(&block),
        r#"{"boss": {"count": 1}, "offset": [0.0, 0.1, 0.0], "speed": 0.0, "waves": [{"kind": {"Patrol": {"laps": 2}}}]}"#
    );
    let is_set = ["boss", "boss.count", "boss.kind", "offset.x", "small"]
        .map(|at| block.is_set(&descriptor, &path(at)));
    assert_eq!(is_set, [true, true, false, true, false]);
    for at in ["boss.count", "offset.x", "waves", "small"] {
        block.unset(&descriptor, &path(at)).unwrap();
    }
    assert_eq!(raw(&block), r#"{"speed": 0.0}"#);
}

#[test]
fn an_overwritten_misfit_is_picked_up_when_its_type_returns() {
    let (text, number) = (single::<String>(), single::<u8>());
    let mut block = stored(r#"{"v": "fast"}"#);
    set(&number, &mut block, "v", "5");
    assert_eq!(show(&number, &block), r#"v = 5; unused v = "fast""#);
    assert_eq!(show(&text, &block), r#"v = "fast"; unused v = 5"#);
    set(&text, &mut block, "v", r#""slow""#);
    assert_eq!(show(&text, &block), r#"v = "slow"; unused v = 5"#);
    let flag = single::<bool>();
    assert_eq!(show(&flag, &block), r#"unused v = "slow"; unused v.#2 = 5"#);
    let discarded = block.discard_unused(&flag, &path("v.#2"));
    assert_eq!(discarded, Ok(Value::Int(5)));
    assert_eq!(show(&text, &block), r#"v = "slow""#);
}

#[test]
fn a_list_of_misfits_comes_back_at_its_own_length() {
    let mut block = stored(r#"{"v": [1, 2, 3]}"#);
    set(&single::<Vec<String>>(), &mut block, "v", r#"["a"]"#);
    let shown = show(&single::<Vec<u8>>(), &block);
    assert_eq!(shown, r#"v = [1, 2, 3]; unused v = ["a"]"#);
}

#[test]
fn a_list_reads_the_same_way_without_its_last_fitting_item() {
    let (descriptor, mut block) = (single::<Vec<Vec<u8>>>(), stored(r#"{"v": [[1], 2, 3]}"#));
    block
        .remove_item(&descriptor, &path("v"), 0, &Value::Null)
        .unwrap();
    assert_eq!(show(&descriptor, &block), "v = [[2], [3]]");
}

#[test]
fn unused_parts_travel_with_their_items() {
    let descriptor = describe::<Spawner>();
    let mut block =
        stored(r#"{"waves": [{"old": 1}, {"count": "x"}], "drops": {"a": {"count": "y"}}}"#);
    set(&descriptor, &mut block, "waves[1].count", "2");
    set(&descriptor, &mut block, "drops.a.count", "3");
    let unused = |block: &Stored| {
        let unused = fit(&descriptor, block, None).unused;
        Vec::from_iter(unused.iter().map(|it| it.path.to_string()))
    };
    let (waves, drops, live) = (path("waves"), path("drops"), &Value::Null);
    block
        .insert_item(&descriptor, &waves, 0, json("{}"), live)
        .unwrap();
    block.move_item(&descriptor, &waves, 2, 0, live).unwrap();
    block
        .rename_key(&descriptor, &drops, "a", "b", live)
        .unwrap();
    assert_eq!(
        unused(&block),
        ["waves[2].old", "drops.b.count", "waves[0].count"]
    );
    block.remove_item(&descriptor, &waves, 0, live).unwrap();
    assert_eq!(
        unused(&block),
        ["waves[1].old", "drops.b.count", "waves.removed[0].count"]
    );
    let refused = block.insert_key(&descriptor, &drops, "b", json("{}"), live);
    assert_eq!(*refused.unwrap_err().problem, EditProblem::KeyExists);
    block.remove_key(&descriptor, &drops, "b", live).unwrap();
    assert_eq!(raw(&block), r#"{"drops": {}, "waves": [{}, {"old": 1}]}"#);
}

#[test]
fn an_unused_value_moves_only_where_it_fits() {
    let (descriptor, mut block) = (describe::<Spawner>(), stored(r#"{"pace": 12.5}"#));
    let mut move_to = |to, live| block.move_unused(&descriptor, &path("pace"), &path(to), &live);
    assert!(move_to("small", Value::Int(0)).is_err());
    move_to("speed", Value::F32(0.0)).unwrap();
    assert_eq!(show(&descriptor, &block), "speed = 12.5");
}

#[test]
fn a_difference_sets_only_the_paths_that_changed() {
    let (descriptor, mut block) = (single::<Wave>(), Stored::default());
    let mut wave = Wave::default();
    let before = wave.to_value();
    wave.count = 70;
    let after = wave.to_value();
    block
        .set_difference(&descriptor, 0, &before, &after)
        .unwrap();
    assert_eq!(raw(&block), r#"{"v": {"count": 70}}"#);
    let edited = apply_edit(&descriptor, &path("v"), json(r#"{"count": 70}"#), &before);
    assert_eq!(edited, Ok(after));
}

#[test]
fn renaming_reaches_every_depth() {
    let descriptor = describe::<Spawner>();
    let mut block = stored(r#"{"rate": "x", "waves": [{"n": 1, "kind": "Fly", "old": 2}]}"#);
    assert!(block.rename_to_current(&descriptor));
    assert_eq!(
        raw(&block),
        r#"{"speed": "x", "waves": [{"kind": "Soar", "count": 1, "old": 2}]}"#
    );
    assert!(!block.rename_to_current(&descriptor));
}
