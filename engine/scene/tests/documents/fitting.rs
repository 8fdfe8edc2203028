//! Stored values against changed code.

use std::collections::BTreeMap;

use tenon_macros::Attribute;
use tenon_migrate::*;
use tenon_schema::glam::Vec3;
use tenon_schema::*;

use crate::{describe, json, show, single, stored, versioned};

#[derive(Attribute, Clone, Default, PartialEq)]
pub enum Kind {
    #[default]
    Walk,
    #[attribute(was = "Fly")]
    Soar,
    Patrol {
        laps: u8,
    },
    Wait(f32),
}

#[derive(Attribute, Clone, PartialEq)]
pub struct Wave {
    #[attribute(was = "n", range = 0..=9)]
    pub count: u32,
    pub kind: Kind,
}

impl Default for Wave {
    fn default() -> Self {
        Self {
            count: 1,
            kind: Kind::Walk,
        }
    }
}

#[track_caller]
fn check<T: Attribute + Default>(value: &str, expected: &str) {
    let block = stored(&format!(r#"{{"v": {value}}}"#));
    assert_eq!(show(&single::<T>(), &block), expected);
}

#[test]
fn floats_round_to_f32_and_other_numbers_convert_only_when_exact() {
    check::<f32>("1", "v = 1.0");
    check::<f32>("16777217", "unused v = 16777217");
    check::<f32>("0.1", "v = 0.1");
    check::<f32>("3.14159265", "v = 3.1415927");
    check::<f32>("3.141592653589793", "v = 3.1415927");
    check::<Vec3>(
        "[36.89101615137755, 16777217, 1]",
        "v = [36.891018, 16777216.0, 1.0]",
    );
    check::<f32>("1e-60", "v = 0.0");
    check::<f32>("1e60", "unused v = 1e60");
    check::<f64>("9007199254740993", "unused v = 9007199254740993");
    check::<u8>("255.0", "v = 255");
    check::<u8>("256", "unused v = 256");
    check::<u8>("-1", "unused v = -1");
    check::<i32>("1.5", "unused v = 1.5");
    check::<u64>("18446744073709551615", "v = 18446744073709551615");
    check::<u128>(r#""18446744073709551616""#, r#"v = "18446744073709551616""#);
    check::<u128>(r#""12""#, r#"unused v = "12""#);
}

#[test]
fn every_f32_comes_back_and_widens_alike() {
    let mut random = fastrand::Rng::with_seed(7);
    let awkward = [
        7.038531e-26,
        1.0 + 1.0 / 256.0,
        1e13,
        1e-5,
        -0.0,
        f32::MAX,
        f32::MIN_POSITIVE,
        1e-45,
        f32::INFINITY,
    ];
    // Multiples of 1/256 often lie halfway between two shortest decimals.
    let floats = (0..20_000).map(|n| {
        if n % 2 == 0 {
            f32::from_bits(random.u32(..))
        } else {
            n as f32 / 256.0
        }
    });
    let list = Value::floats(floats.filter(|float| !float.is_nan()).chain(awkward));
    let block = Stored {
        values: vec![("v".into(), list.clone())],
        ..Stored::default()
    };
    let reopened = crate::reopen(&block);
    assert!(fit(&single::<Vec<f32>>(), &reopened, None).values[0].value == list);
    for descriptor in [single::<Vec<f64>>(), single::<Vec<i64>>()] {
        assert!(fit(&descriptor, &reopened, None).values == fit(&descriptor, &block, None).values);
    }
}

#[test]
fn options_and_lists_wrap_and_unwrap() {
    check::<Option<f32>>("2", "v = 2.0");
    check::<f32>("null", "unused v = null");
    check::<Vec<f32>>("2", "v = [2.0]");
    check::<f32>("[2]", "v = 2.0");
    check::<f32>("[2, 3]", "unused v = [2, 3]");
    check::<Vec<Vec3>>("[1, 2, 3]", "v = [[1.0, 2.0, 3.0]]");
    check::<Vec3>("[[1, 2, 3]]", "v = [1.0, 2.0, 3.0]");
    check::<Vec<Vec<u8>>>("[1, 2]", "v = [[1, 2]]");
    check::<[u8; 2]>("[1, 2]", "v = [1, 2]");
    check::<[u8; 2]>("[1, 2, 3]", "unused v = [1, 2, 3]");
    check::<Option<Option<u8>>>(r#"{"$some": null}"#, r#"v = {"$some": null}"#);
    check::<Option<u8>>(r#"{"$some": null}"#, "v = null");
    check::<ModelRef>(r#""assets/a.glb""#, r#"v = "assets/a.glb""#);
    check::<ModelRef>(r#""hello""#, r#"unused v = "hello""#);
}

#[test]
fn a_misfit_item_is_blank_and_keeps_its_index() {
    check::<Vec<Kind>>(
        r#"["Fly", "Swim", "Patrol"]"#,
        r#"v = ["Soar", "Walk", {"Patrol": {"laps": 0}}]; unused v[1] = "Swim""#,
    );
    check::<Kind>(r#""Swim""#, r#"unused v = "Swim""#);
    check::<Kind>(r#"{"Wait": "long"}"#, r#"unused v = {"Wait": "long"}"#);
    check::<Kind>(r#"{"Soar": 3}"#, r#"v = "Soar"; unused v.Soar = 3"#);
    check::<BTreeMap<String, u8>>(
        r#"{"a.b": "x", "c": 1}"#,
        r#"v = {"a.b": 0, "c": 1}; unused v["a.b"] = "x""#,
    );
}

#[test]
fn a_struct_in_a_list_migrates_like_any_other() {
    check::<Vec<Wave>>(
        r#"[{"n": 50, "gone": true}, {"count": "x"}]"#,
        r#"v = [{"count": 50, "kind": "Walk"}, {"count": 1, "kind": "Walk"}]; unused v[0].gone = true; unused v[1].count = "x""#,
    );
}

#[test]
fn a_current_name_wins() {
    let block = stored(r#"{"n": 2, "count": 3}"#);
    assert_eq!(show(&describe::<Wave>(), &block), "count = 3; unused n = 2");
}

#[test]
fn layers_combine_path_by_path() {
    let descriptor = single::<Wave>();
    let below = fit(&descriptor, &stored(r#"{"v": {"count": 4}}"#), None).values;
    let over = |block| fit(&descriptor, &block, Some(below.clone())).values;
    let fitted = over(stored(r#"{"v": {"kind": "Soar"}}"#));
    assert_eq!(fitted[0].value, json(r#"{"count": 4, "kind": "Soar"}"#));
    assert_eq!(over(Stored::default()), below);
}

#[test]
fn a_stored_value_outside_its_range_is_only_flagged() {
    let descriptor = single::<Vec<Wave>>();
    let block = stored(r#"{"v": [{"count": 9}, {"count": 10}]}"#);
    let flagged = out_of_range(&descriptor, &fit(&descriptor, &block, None).values);
    assert_eq!(flagged, [crate::path("v[1].count")]);
}

#[test]
fn the_migrate_function_sees_what_a_file_would_give() {
    let descriptor = versioned(single::<f64>(), 2);
    let mut block = Stored {
        version: 1,
        values: vec![("old".into(), Value::F32(0.1))],
        unused: Vec::new(),
    };
    let upgraded = upgrade(&descriptor, &block, |from, values| {
        assert_eq!((from, &values), (1, &json(r#"{"old": 0.1}"#)));
        Ok::<_, ()>(json(r#"{"v": 100}"#))
    });
    let mut expected = stored(r#"{"v": 100}"#);
    expected.version = 2;
    assert_eq!(upgraded, Ok(expected));
    let failed = upgrade(&descriptor, &block, |_, _| Err("panic"));
    assert_eq!(failed, Err("panic"));
    let (v, zero) = (Path::field("v"), Value::F64(0.0));
    let refused = block.set(&descriptor, &v, zero.clone(), &zero);
    assert_eq!(*refused.unwrap_err().problem, EditProblem::NeedsUpgrade(1));
    block.version = 3;
    block.set(&descriptor, &v, zero.clone(), &zero).unwrap();
    assert_eq!(block.version, 3);
}

#[test]
fn displaced_values_are_migrated_in_their_places() {
    let descriptor = versioned(single::<u8>(), 1);
    let block = Stored {
        unused: stored(r#"{"cm": 2, "list[0].cm": 3, "list[7].cm": 4}"#).values,
        ..stored(r#"{"cm": 1, "list": [{"cm": "x"}]}"#)
    };
    let to_millimetres = |_, mut values: Value| {
        values.visit_mut(&mut |value| {
            let Value::Map(entries) = value else { return };
            for entry in entries {
                if let ("cm", Value::Int(cm)) = (&*entry.0, &entry.1) {
                    *entry = ("mm".into(), Value::Int(cm * 10));
                }
            }
        });
        Ok::<_, ()>(values)
    };
    let expected = Stored {
        version: 1,
        values: stored(r#"{"list": [{"cm": "x"}], "mm": 10}"#).values,
        unused: [("mm", 20), ("list[0].mm", 30), ("list[7].cm", 4)]
            .map(|(path, value)| (path.into(), Value::Int(value)))
            .into(),
    };
    assert_eq!(upgrade(&descriptor, &block, to_millimetres), Ok(expected));
}

#[test]
fn an_open_document_survives_any_chain_of_renames() {
    let revision = |name: &str, was: &[&str]| {
        let was: Vec<String> = was.iter().map(|&name| name.into()).collect();
        let mut descriptor = TypeDescriptor {
            name: name.into(),
            was: was.clone(),
            ..single::<Vec<Wave>>()
        };
        let Body::Struct(fields) = &mut descriptor.definitions[0].body else {
            panic!("not a struct")
        };
        (fields[0].name, fields[0].was) = (name.into(), was);
        descriptor
    };
    let mut catalog = Catalog::new(vec![revision("a", &[])]).unwrap();
    let chain: [(_, &[_], _); 5] = [
        ("b", &["a"], true),
        ("c", &["b"], true),
        ("c", &[], true),
        ("b", &[], true),
        ("a", &[], true),
    ];
    for (name, was, renames) in chain {
        let (types, renamed) = remember_names(&catalog, vec![revision(name, was)]);
        catalog = Catalog::new(types).unwrap();
        assert_eq!(renamed, renames);
        for stored_name in ["a", "b"] {
            let block = stored(&format!(r#"{{"v": [{{"{stored_name}": 5}}]}}"#));
            assert_eq!(
                show(catalog.get(stored_name).unwrap(), &block),
                format!(r#"v = [{{"{name}": 5, "kind": "Walk"}}]"#)
            );
        }
    }
    let (types, _) = remember_names(&catalog, vec![revision("a", &[]), revision("b", &[])]);
    assert_eq!(types[0].was, ["c"]);
    assert!(types[1].was.is_empty());
}
