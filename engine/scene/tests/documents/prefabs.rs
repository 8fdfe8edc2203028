//! Instances, overrides and nesting.

use tenon_scene::*;
use tenon_schema::{Catalog, Entity, TypeDescriptor, Value};

use crate::{apply, block_of, document, single, stored, through_text};

const TANK: &str = r#""a": {"name": "Tank", "components": {"T": {"v": {"$entity": "c"}}}},
    "b": {"name": "Turret", "parent": "a", "components": {"Old": {"v": 1}}},
    "c": {"name": "Gun", "parent": "b", "components": {"T": {"v": {"$entity": "a"}}}}"#;

fn library(prefabs: &[(&str, &str)]) -> Prefabs {
    let mut library = Prefabs::default();
    prefabs
        .iter()
        .for_each(|&(path, entities)| library.insert(path, Ok(document(entities))));
    library
}

fn inside(record: u64, inner: u64) -> EntityAddress {
    EntityAddress::inside(Entity(record), Entity(inner))
}

/// Each entity as `Parent/Name`, with the layers of its `v`; references show as names.
fn world(document: &Document, prefabs: &Prefabs) -> String {
    let catalog = Catalog::new(vec![TypeDescriptor {
        was: vec!["Old".into()],
        ..single::<u8>()
    }])
    .unwrap();
    let all: Vec<_> = document
        .subtree(Entity::NONE)
        .flat_map(|record| document.expand(record.id, prefabs).unwrap().entities)
        .collect();
    let name = |id| {
        let entity = all.iter().find(|entity| entity.id == id);
        entity.map_or("", |entity| &entity.name)
    };
    let line = |entity: &ExpandedEntity| {
        let stacks = entity.stacks(&catalog);
        let of_t = stacks.iter().filter(|stack| stack.type_name == "T");
        let values = (of_t.flat_map(|stack| &stack.layers))
            .flat_map(|layer| &layer.stored.as_ref().unwrap().values)
            .map(|(_, value)| match value {
                Value::Entity(id) => format!(" >{}", name(*id)),
                value => format!(" {value}"),
            });
        let values: String = values.collect();
        format!("{}/{}{values}", name(entity.parent), entity.name)
    };
    all.iter().map(line).collect::<Vec<_>>().join(", ")
}

#[test]
fn inner_ids_never_change() {
    assert_eq!(inside(1, 2).id().to_string(), "6f30b01c2974aeeb");
}

#[test]
fn overrides_survive_changes_to_the_prefab() {
    let prefabs = library(&[("tank", TANK)]);
    let mut scene = document(
        r#""1": {"name": "One", "prefab": {"path": "tank"}}, "2": {"name": "Flag", "parent": "1/c"}"#,
    );
    let mut delta = DocumentDelta::default();
    let turret = delta.own_layer(&scene, inside(1, 0xb)).unwrap();
    turret.components.insert("T", stored(r#"{"v": 2}"#));
    let mut gun = delta.own_layer(&scene, inside(1, 0xc)).unwrap();
    gun.set_name("Cannon");
    apply(&mut scene, delta);
    let scene = through_text(&scene);
    assert_eq!(
        world(&scene, &prefabs),
        "/One >Cannon, One/Turret 1 2, Turret/Cannon >One, Cannon/Flag"
    );

    let rearranged = r#""a": {}, "c": {"parent": "a"}, "b": {"name": "Top", "parent": "c"}"#;
    assert_eq!(
        world(&scene, &library(&[("tank", rearranged)])),
        "/One, One/Cannon, Cannon/Top 2, Cannon/Flag"
    );
    let emptied = library(&[("tank", r#""a": {}"#)]);
    assert_eq!(world(&scene, &emptied), "/One, One/Flag");
    assert_eq!(world(&scene, &library(&[])), "/One, One/Flag");
    let problems = scene.expand(Entity(1), &library(&[])).unwrap().problems;
    assert_eq!(problems, [PrefabError::Missing("tank".into())]);
}

#[test]
fn an_instance_removes_components_and_entities() {
    let prefabs = library(&[("tank", TANK)]);
    let mut scene = document(
        r#""1": {"name": "One", "prefab": {"path": "tank"}}, "2": {"parent": "1/c"}, "3": {"name": "Kept", "parent": "1"}"#,
    );
    let mut delta = DocumentDelta::default();
    for address in [inside(1, 0xb), Entity(1).into()] {
        let mut layer = delta.own_layer(&scene, address).unwrap();
        layer.remove_component("T", true);
    }
    apply(&mut scene, delta);
    assert_eq!(
        world(&scene, &prefabs),
        "/One, One/Turret, Turret/Gun >One, Gun/, One/Kept"
    );
    let delta = scene.delete(inside(1, 0xb), &prefabs).unwrap();
    apply(&mut scene, delta);
    assert_eq!(world(&scene, &prefabs), "/One, One/Kept");
    assert_eq!(through_text(&scene), scene);
}

#[test]
fn nested_layers_run_outwards_and_map_back() {
    let squad = r#""d": {}, "e": {"name": "Lead", "parent": "d", "prefab": {"path": "tank", "overrides": {"b": {"components": {"T": {"v": 2}}}}}}"#;
    let prefabs = library(&[("tank", TANK), ("squad", squad)]);
    let turret = inside(0xe, 0xb).id();
    let scene = document(&format!(
        r#""1": {{"name": "S", "prefab": {{"path": "squad", "overrides": {{"{turret}": {{"components": {{"T": {{"v": 3}}}}}}}}}}}}"#
    ));
    assert_eq!(
        world(&scene, &prefabs),
        "/S, S/Lead >Gun, Lead/Turret 1 2 3, Turret/Gun >Lead"
    );

    let instance = scene.get(Entity(1)).unwrap();
    let address = prefabs.address_in_prefab(instance, Some(turret));
    assert_eq!(address, Some(inside(0xe, 0xb)));
    let list = |ids: [Entity; 3]| Value::List(ids.map(Value::Entity).into());
    let mut value = list([Entity(1), inside(1, turret.0).id(), Entity(9)]);
    prefabs.to_prefab_ids(instance, &mut value);
    assert_eq!(value, list([Entity(0xd), turret, Entity(9)]));
    assert!(prefabs.contains("squad", "tank") && !prefabs.contains("tank", "squad"));
}

#[test]
fn a_duplicate_points_into_its_own_instance() {
    let (prefabs, gun) = (library(&[("tank", TANK)]), inside(1, 0xc).id());
    let mut scene = document(&format!(
        r#""1": {{"prefab": {{"path": "tank"}}, "components": {{"T": {{"v": {{"$entity": "{gun}"}}}}}}}}"#
    ));
    let (delta, copy) = scene.duplicate(Entity(1), &prefabs).unwrap();
    apply(&mut scene, delta);
    let (_, target) = &block_of(&scene, copy, "T").values[0];
    assert_eq!(*target, Value::Entity(inside(copy.0, 0xc).id()));
}

#[test]
fn making_a_prefab_changes_nothing_in_the_world() {
    let (mut prefabs, gun) = (library(&[("tank", TANK)]), inside(2, 0xc).id());
    let mut scene = document(&format!(
        r#""1": {{"name": "Root", "components": {{"T": {{"v": {{"$entity": "4"}}}}, "Transform": {{"translation": [1, 2, 3], "scale": [2, 2, 2]}}}}}},
           "2": {{"name": "Inner", "parent": "1", "prefab": {{"path": "tank"}}}}, "3": {{"name": "Flag", "parent": "2/b"}},
           "4": {{"name": "Out", "components": {{"T": {{"v": {{"$entity": "{gun}"}}}}}}}}"#
    ));
    let before = world(&scene, &prefabs);
    let (prefab, delta) = scene.make_prefab(Entity(1), "new", &prefabs).unwrap();
    apply(&mut scene, delta);
    let transform = |document: &Document| block_of(document, Entity(1), "Transform").clone();
    assert_eq!(transform(&scene), stored(r#"{"translation": [1, 2, 3]}"#));
    assert_eq!(transform(&prefab), stored(r#"{"scale": [2, 2, 2]}"#));
    prefabs.insert("new", Ok(prefab));
    assert_eq!((scene.len(), world(&scene, &prefabs)), (2, before));
}

#[test]
fn cycles_and_runaway_nesting_are_errors() {
    let holding = |path: &str| {
        format!(r#""1": {{}}, "2": {{"parent": "1", "prefab": {{"path": "{path}"}}}}"#)
    };
    let prefabs = library(&[
        ("a", &holding("b")),
        ("b", &holding("a")),
        ("two", r#""1": {}, "2": {}"#),
    ]);
    assert_eq!(
        prefabs.check("b").unwrap_err().to_string(),
        "the prefab a contains itself: a -> b -> a"
    );
    let two_roots = PrefabError::Roots("two".into(), 2);
    assert_eq!(prefabs.check("two"), Err(two_roots));
    let instance = Record::instance("X", "a");
    assert_eq!(expand(&instance, &prefabs).entities.len(), 1);

    let mut prefabs = library(&[("0", TANK)]);
    for level in 1..=MAX_PREFAB_DEPTH {
        let outer = document(&holding(&(level - 1).to_string()));
        prefabs.insert(level.to_string(), Ok(outer));
    }
    for (path, inner) in [("wide", "0"), ("wider", "wide")] {
        let instances = (2..400)
            .map(|id| format!(r#", "{id}": {{"parent": "1", "prefab": {{"path": "{inner}"}}}}"#));
        let instances: String = instances.collect();
        prefabs.insert(path, Ok(document(&format!(r#""1": {{}}{instances}"#))));
    }
    let is_usable = ["63", "64", "wide", "wider"].map(|path| prefabs.check(path).is_ok());
    assert_eq!(is_usable, [true, false, true, false]);
}

#[test]
fn a_broken_prefab_file_does_not_hide_the_others() {
    let project = tempfile::tempdir().unwrap();
    SceneFile::new(project.path().join("assets/units/tank.prefab.json"))
        .save(&document(TANK))
        .unwrap();
    std::fs::write(project.path().join("assets/bad.prefab.json"), "{").unwrap();
    let prefabs = Prefabs::load(project.path());
    assert_eq!(prefabs.check("assets/units/tank.prefab.json"), Ok(()));
    let error = prefabs.check("assets/bad.prefab.json").unwrap_err();
    assert!(error.to_string().contains("bad.prefab.json:1: broken JSON"));
}

#[test]
fn very_wide_files_expand() {
    let list = |entry: fn(u32) -> String| Vec::from_iter((2..50_002).map(entry)).join(",");
    let types = list(|n| format!(r#""T{n}": {{}}"#));
    let broken = list(|n| format!(r#""{n}": {{"parent": "1", "prefab": {{"path": "{n}"}}}}"#));
    let mut prefabs = Prefabs::default();
    let wide = format!(r#""1": {{"components": {{{types}}}}}, {broken}"#);
    prefabs.insert("wide", Ok(crate::document(&wide)));
    let scene = crate::document(
        r#""1": {"prefab": {"path": "wide", "without": ["T2", "T3"]}, "components": {"T2": {}, "T4": {}}}"#,
    );

    let expansion = scene.expand(Entity(1), &prefabs).unwrap();
    assert_eq!(expansion.entities.len(), 50_001);
    assert_eq!(expansion.problems.len(), 16);
    let catalog = tenon_schema::Catalog::new(Vec::new()).unwrap();
    let stacks = expansion.entities[0].stacks(&catalog);
    let layers = |name| Some(stacks.iter().find(|it| it.type_name == name)?.layers.len());
    assert_eq!(stacks.len(), 49_999);
    assert_eq!(["T2", "T3", "T4"].map(layers), [Some(1), None, Some(2)]);
}
