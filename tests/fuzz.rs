//! Damaged scenes, prefabs and recordings: each is refused with its line, or is read, written
//! back unchanged, and played. `scripts/fuzz` runs more rounds from other seeds.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use fastrand::Rng;
use tenon_engine::{FIXED_DT, Player, ProjectContent, Recording, Session, SessionSettings};
use tenon_scene::{Document, Prefabs};
use tenon_schema::{Catalog, Mode};

use crate::support::Json;

/// Has each key and each form of value, and built-ins that the engine acts on.
const SCENE: &str = r##"{"format": 1, "entities": {
"#00": 0,
"1": {"name": "Floor", "order": 0, "components": {"Collider": {"size": [9, 1, 9], "shape": "Box", "ignores": [2]},
  "Mesh": {"primitive": "Cube"}, "Transform": {"translation": [0, -1, 0], "rotation": [0, 0, 0, 1], "scale": [1, 1, 1]}}},
"2": {"name": "Ball", "parent": "1", "order": [3, 0], "components": {"RigidBody": {"mass": 2, "gravity_scale": 1},
  "Collider": {"shape": "Sphere", "bounce": 0.5}, "Transform": {"translation": [0, 1, 0]}, "Light": {"intensity": 2}}},
"3": {"components": {"Own": {"a": {"$entity": "2"}, "b": {"$asset": "assets/a.glb"}, "c": {"$float": "NaN"},
  "d": {"$some": null}, "$$entity": [true, "é\n", -1.5e3, {"Wait": 1}], "$unused": [["e[1].x", 1]], "$version": 2},
  "Camera": {}, "Widget": {"kind": "Button", "text": "Go"}, "CharacterController": {"height": 2}}},
"4": {"prefab": {"path": "assets/a.prefab.json", "without": ["Light"], "overrides": {
  "2": {"name": "B", "without": ["Mesh"], "components": {"Transform": {"scale": [2, 2, 2]}}}, "3": {"removed": true}}}},
"5": {"parent": "4/2", "components": {"Disabled": {}}}
}}"##;

const OUTER: &str = r#"{"format": 1, "entities": {
"1": {"name": "Root", "components": {"Light": {}, "Own": {"to": {"$entity": "3"}}}},
"2": {"parent": "1", "components": {"Mesh": {"primitive": "Cone"}, "Collider": {"shape": "Mesh"}, "RigidBody": {}}},
"3": {"parent": "2", "prefab": {"path": "assets/b.prefab.json", "overrides": {"2": {"name": "In"}}}},
"4": {"parent": "3/2", "order": 1}
}}"#;

const INNER: &str = r#"{"format": 1, "entities": {"1": {"name": "Base"}, "2": {"parent": "1"}}}"#;

const RECORDING: &str = r#"{"tenon_recording":1,"scene":"scenes/main.scene.json","seed":7,"saves":{"best":"12"}}
{"input":[{"screen":[640,360]},{"down":"W"},{"pointer":[0.5,0.5]},{"down":"MouseLeft"}],"frames":2}
{"input":[{"up":"W"},{"tilt":["PadSouth",0.25]},{"look":[1,-2]},{"scroll":[0,1]},{"pointer":null}],"dt":0.02}
{"input":[{"touch":[3,[0.1,0.9]]},{"touch":[3,null]},"release_all"]}
"#;

/// Values at the edges of types and limits, and ones with a meaning to the readers.
const ODD: &str = r#"0 -0.0 1 -1 2 31 32 255 4294967295 4294967296 9223372036854775807
    -9223372036854775808 18446744073709551615 1e-45 1e-30 1e19 3.4e38 -3.4e38 1e39 1e308 0.5 null true
    "" "1" "2" "4" "0" "1/1" "4/4" "4/3" "3/1" "7fffffffffffffff" "ffffffffffffffff" "\u0000" "😀"
    "$version" "$unused" "$entity" "$some" "$$float" "parent" "prefab" "a[99999999999]" "a..b"
    "assets/a.prefab.json" "assets/b.prefab.json" "../a" "Mesh" "Capsule" "Transform" [] {} [[]]
    [0,0,0] [0,0,0,0] {"$float":"inf"} {"$float":"NaN"} {"$entity":"5"} {"$asset":""} {"$some":{"$some":1}}
    {"path":"assets/a.prefab.json"}"#;

const SPLINTERS: [&str; 14] = [
    "{",
    "}",
    "[",
    "]",
    ",",
    ":",
    "\"",
    "\\",
    "\n",
    "\r\n",
    "\u{feff}",
    "é",
    "\n<<<<<<< ours\n",
    "1e999",
];

#[test]
fn damaged_scenes() {
    let prefabs = prefabs(read(OUTER), read(INNER));
    fuzz(&[SCENE], |texts| {
        let scene = read(&texts[0])?;
        play(&scene, prefabs.clone(), Player::default());
        Some(())
    });
}

#[test]
fn damaged_prefabs() {
    let scene = read(SCENE).unwrap();
    fuzz(&[OUTER, INNER], |texts| {
        let (outer, inner) = (read(&texts[0])?, read(&texts[1])?);
        play(&scene, prefabs(Some(outer), Some(inner)), Player::default());
        Some(())
    });
}

#[test]
fn damaged_recordings() {
    let scene = read(SCENE).unwrap();
    fuzz(&Vec::from_iter(RECORDING.lines()), |lines| {
        let recording = Recording::from_text(&lines.join("\n"))
            .inspect_err(|error| assert!(error.to_string().starts_with("line "), "{error}"))
            .ok()?;
        assert!(Recording::from_text(&recording.to_text()).unwrap() == recording);
        play(&scene, Prefabs::default(), Player::replaying(recording));
        Some(())
    });
}

fn read(text: &str) -> Option<Document> {
    let lines = 1..=text.split('\n').count();
    let document = Document::from_text(text)
        .inspect_err(|error| assert!(lines.contains(&error.line), "{error}"))
        .ok()?;
    let written = document.to_text().expect("what was read can be saved");
    let again = Document::from_text(&written).expect("what was saved can be read");
    assert!(again == document, "saving changed it to {written}");
    assert_eq!(again.to_text().unwrap(), written);
    Some(document)
}

fn prefabs(outer: Option<Document>, inner: Option<Document>) -> Prefabs {
    let mut prefabs = Prefabs::default();
    prefabs.insert("assets/a.prefab.json", Ok(outer.unwrap()));
    prefabs.insert("assets/b.prefab.json", Ok(inner.unwrap()));
    prefabs
}

fn play(scene: &Document, prefabs: Prefabs, player: Player) {
    let content = ProjectContent {
        prefabs,
        ..ProjectContent::default()
    };
    let settings = SessionSettings {
        mode: Mode::Play,
        player,
        ..SessionSettings::default()
    };
    let catalog = Arc::new(Catalog::new(Vec::new()).unwrap());
    let mut session = Session::new(Vec::new(), catalog, content, settings).unwrap();
    session.load(scene).unwrap();
    (0..4).for_each(|_| session.frame(FIXED_DT).unwrap());
}

/// Has `check` read damaged copies of `originals`. It answers `None` if they were refused.
fn fuzz(originals: &[&str], check: impl Fn(&[String]) -> Option<()>) {
    let setting =
        |name, default: u64| std::env::var(name).map_or(default, |it| it.parse().unwrap());
    let first = setting("TENON_FUZZ_SEED", 0);
    let rounds = setting("TENON_FUZZ_ROUNDS", 1000);
    let originals: Vec<String> = originals.iter().map(|&text| text.into()).collect();
    check(&originals).expect("the originals are sound");
    let mut accepted = 0;
    for seed in (0..rounds).map(|round| first.wrapping_add(round)) {
        let (mut rng, mut texts) = (Rng::with_seed(seed), originals.clone());
        for _ in 0..rng.usize(1..4) {
            damage(&mut texts[rng.usize(..originals.len())], &mut rng);
        }
        match catch_unwind(AssertUnwindSafe(|| check(&texts))) {
            Ok(outcome) => accepted += u64::from(outcome.is_some()),
            Err(_) => panic!("`scripts/fuzz 1 {seed}` fails on:\n{}", texts.join("\n")),
        }
    }
    let is_mixed = (rounds / 20..=rounds - rounds / 20).contains(&accepted);
    assert!(
        is_mixed,
        "{accepted} of {rounds} were read, so little was tested"
    );
}

fn damage(text: &mut String, rng: &mut Rng) {
    match serde_json::from_str::<Json>(text) {
        Ok(mut tree) if rng.usize(..5) > 0 => {
            damage_tree(&mut tree, rng);
            *text = tree.to_string();
        }
        _ => damage_text(text, rng),
    }
}

fn damage_text(text: &mut String, rng: &mut Rng) {
    let start = text.floor_char_boundary(rng.usize(..=text.len()));
    let end = text.floor_char_boundary(start + rng.usize(..40));
    match rng.usize(..4) {
        0 => text.truncate(start),
        1 => text.replace_range(start..end, ""),
        2 => text.insert_str(end, &text[start..end].repeat(rng.usize(1..200))),
        _ => text.insert_str(start, rng.choice(SPLINTERS).unwrap()),
    }
}

fn damage_tree(tree: &mut Json, rng: &mut Rng) {
    let mut pointers = Vec::new();
    list_pointers(tree, String::new(), &mut pointers);
    let odd: Vec<_> = ODD.split_whitespace().collect();
    let odd: Json = serde_json::from_str(rng.choice(odd).unwrap()).unwrap();
    let other = tree
        .pointer(rng.choice(&pointers).unwrap())
        .unwrap()
        .clone();
    let node = tree.pointer_mut(rng.choice(&pointers).unwrap()).unwrap();
    match (rng.usize(..8), node) {
        (0..3, Json::Object(map)) if !map.is_empty() => {
            let key = map.keys().nth(rng.usize(..map.len())).unwrap().clone();
            let value = map.remove(&key).unwrap();
            map.extend(odd.as_str().map(|key| (key.into(), value)));
        }
        (3..6, Json::Object(map)) => {
            let key = rng.choice(&pointers).unwrap().rsplit('/').next().unwrap();
            map.insert(key.into(), if rng.bool() { odd } else { other });
        }
        (0..3, Json::Array(items)) => items.resize(rng.usize(..6), odd),
        (6, node) => *node = other,
        (7, node) => (0..rng.usize(1..140)).for_each(|_| *node = Json::Array(vec![node.take()])),
        (_, node) => *node = odd,
    }
}

fn list_pointers(node: &Json, pointer: String, pointers: &mut Vec<String>) {
    let children: Vec<(String, &Json)> = match node {
        Json::Object(map) => (map
            .iter()
            .map(|(key, it)| (key.replace('~', "~0").replace('/', "~1"), it)))
        .collect(),
        Json::Array(items) => (0..)
            .zip(items)
            .map(|(index, it)| (format!("{index}"), it))
            .collect(),
        _ => Vec::new(),
    };
    for (key, child) in children {
        list_pointers(child, format!("{pointer}/{key}"), pointers);
    }
    pointers.push(pointer);
}
