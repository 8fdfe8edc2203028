//! Overrides inside the items of a prefab's lists.

use fastrand::Rng;
use tenon_macros::Attribute;
use tenon_migrate::{Locate, Stored, check_edit, fit, upgrade, value_in};
use tenon_schema::{Assignment, Attribute, TypeDescriptor, Value};

use crate::{json, path, reopen, single, stored, versioned};

#[derive(Attribute, Clone, Debug, Default, PartialEq)]
struct Weapon {
    name: String,
    #[attribute(was = "hurt")]
    damage: u32,
    range: u32,
    ammo: Vec<u8>,
}

/// An instance's block for the attribute `v`, over a prefab's.
struct Instance {
    descriptor: TypeDescriptor,
    prefab: Vec<Assignment>,
    own: Stored,
}

impl Instance {
    fn of<T: Attribute + Default>(prefab: &T) -> Self {
        let mut instance = Self {
            descriptor: single::<T>(),
            prefab: Vec::new(),
            own: Stored::default(),
        };
        instance.change_prefab(prefab);
        instance
    }

    fn change_prefab(&mut self, prefab: &impl Attribute) {
        let value = prefab.to_value();
        self.prefab = vec![Assignment { field: 0, value }];
    }

    fn value(&self) -> Value {
        let values = |own| fit(&self.descriptor, own, Some(self.prefab.clone())).values;
        let fitted = values(&self.own);
        assert_eq!(fitted, values(&reopen(&self.own)));
        value_in(&self.descriptor, &fitted, 0).clone()
    }

    fn get<T: Attribute>(&self) -> T {
        T::from_value(&self.value()).unwrap()
    }

    fn unused(&self) -> Vec<String> {
        let unused = fit(&self.descriptor, &self.own, Some(self.prefab.clone())).unused;
        unused.iter().map(ToString::to_string).collect()
    }

    fn rebase(&mut self) {
        let before = self.value();
        (self.own).rebase(&self.descriptor, 0, &self.prefab[0].value);
        assert_eq!(self.value(), before);
    }

    /// Returns the live value, for the edit that follows.
    fn prepare(&mut self, at: &str) -> Value {
        self.rebase();
        let inherited = &self.prefab[0].value;
        (self
            .own
            .follow_items(&self.descriptor, &path(at), inherited))
        .unwrap();
        self.value()
    }

    fn set(&mut self, at: &str, value: &str) {
        let live = self.prepare(at);
        let value = check_edit(&self.descriptor, &path(at), json(value)).unwrap();
        (self.own.set(&self.descriptor, &path(at), value, &live)).unwrap();
    }

    fn unset(&mut self, at: &str) {
        self.rebase();
        self.own.unset(&self.descriptor, &path(at)).unwrap();
    }

    fn set_paths(&self) -> Vec<String> {
        let paths = self.own.set_paths(&self.descriptor);
        paths.iter().map(ToString::to_string).collect()
    }
}

/// Reads `Sword:10:1 Bow:5:9` as names, damages and ranges.
fn weapons(text: &str) -> Vec<Weapon> {
    let weapon = |word: &str| {
        let parts = Vec::from_iter(word.split(':'));
        Weapon {
            name: parts[0].into(),
            damage: parts[1].parse().unwrap(),
            range: parts[2].parse().unwrap(),
            ammo: vec![1, 2],
        }
    };
    text.split_whitespace().map(weapon).collect()
}

const ARMS: &str = "Sword:10:1 Bow:5:9 Axe:7:2";

#[test]
fn an_override_stays_with_its_item_or_is_unused() {
    let cases = [
        // Other items and fields change.
        ("Sword:11:1 Bow:6:8 Axe:7:3", "Sword:11:1 Bow:40:8 Axe:7:3"),
        (
            "Blade:1:4 Sling:2:9 Club:3:6",
            "Blade:1:4 Sling:40:9 Club:3:6",
        ),
        // Items are added, removed and moved.
        (
            "Sword:10:1 Bow:5:9 Axe:7:2 :0:0",
            "Sword:10:1 Bow:40:9 Axe:7:2 :0:0",
        ),
        (
            ":0:0 Sword:10:1 Bow:5:9 Axe:7:2",
            ":0:0 Sword:10:1 Bow:40:9 Axe:7:2",
        ),
        ("Bow:5:9 Axe:7:2", "Bow:40:9 Axe:7:2"),
        ("Axe:7:2 Sword:10:1 Bow:5:9", "Axe:7:2 Sword:10:1 Bow:40:9"),
        // Both at once.
        ("Bow:1:3 Axe:5:9 Sword:2:4", "Bow:40:3 Axe:5:9 Sword:2:4"),
        ("Longbow:5:9 Sword:10:1", "Longbow:40:9 Sword:10:1"),
        // The item has gone, or could be either of two.
        ("Sword:10:1 Axe:7:2", "Sword:10:1 Axe:7:2"),
        ("Sword:10:1 Axe:5:3", "Sword:10:1 Axe:5:3"),
        ("Sword:10:1 Axe:7:2 Club:5:3", "Sword:10:1 Axe:7:2 Club:5:3"),
        (
            "Sword:10:1 A:1:3 B:2:4 Axe:7:2",
            "Sword:10:1 A:1:3 B:2:4 Axe:7:2",
        ),
        ("Sword:10:1 Club:2:5 Axe:7:2", "Sword:10:1 Club:2:5 Axe:7:2"),
        ("", ""),
    ];
    for (prefab, expected) in cases {
        let mut instance = Instance::of(&weapons(ARMS));
        instance.set("v[1].damage", "40");
        instance.change_prefab(&weapons(prefab));
        let gone = "`v.removed[1].damage` = 40 is unused: its item is no longer in the list";
        let unused = Vec::from_iter((prefab == expected).then_some(gone));
        for _ in 0..2 {
            assert_eq!(instance.get::<Vec<Weapon>>(), weapons(expected), "{prefab}");
            assert_eq!(instance.unused(), unused, "{prefab}");
            instance.rebase();
        }
    }
}

#[test]
fn numbers_go_by_place_unless_the_list_is_rearranged() {
    let cases: [(&[u8], &[u8]); 6] = [
        (&[2, 4, 6], &[2, 99, 6]),
        (&[3, 1, 2], &[3, 1, 99]),
        (&[0, 1, 2, 3], &[0, 1, 99, 3]),
        (&[1, 5, 3, 4], &[1, 99, 3, 4]),
        (&[7, 8, 9, 0], &[7, 99, 9, 0]),
        (&[1, 3], &[1, 3]),
    ];
    for (prefab, expected) in cases {
        let mut instance = Instance::of(&vec![1u8, 2, 3]);
        instance.set("v[1]", "99");
        instance.change_prefab(&prefab.to_vec());
        assert_eq!(instance.get::<Vec<u8>>(), expected);
    }
}

#[test]
fn parts_are_set_and_unset_one_by_one_and_a_rearranged_list_is_whole() {
    let mut instance = Instance::of(&weapons(ARMS));
    instance.set("v[0].damage", "10");
    instance.set("v[1]", r#"{"range": 3}"#);
    instance.set("v[2].ammo[1]", "5");
    let all = ["v[0].damage", "v[1].range", "v[2].ammo[1]"];
    assert_eq!(instance.set_paths(), all);
    let mut prefab = weapons("Sword:12:1 Bow:6:9 Axe:7:2");
    prefab[2].ammo.insert(0, 9);
    instance.change_prefab(&prefab);
    let mut expected = weapons("Sword:10:1 Bow:6:3 Axe:7:2");
    expected[2].ammo = vec![9, 1, 5];
    assert_eq!(instance.get::<Vec<Weapon>>(), expected);

    let (descriptor, live) = (single::<Vec<Weapon>>(), instance.prepare("v[2].ammo"));
    (instance
        .own
        .remove_item(&descriptor, &path("v[2].ammo"), 0, &live))
    .unwrap();
    instance.unset("v[0]");
    assert_eq!(instance.set_paths(), ["v[1].range", "v[2].ammo"]);
    assert_eq!(instance.get::<Vec<Weapon>>()[2].ammo, [1, 5]);
    let mut emptied = Instance::of(&prefab);
    emptied.own = instance.own.clone();
    emptied.unset("v[1].range");
    emptied.unset("v[2].ammo[0]");
    assert!(emptied.own.is_empty());

    let live = instance.prepare("v");
    (instance.own.move_item(&descriptor, &path("v"), 1, 0, &live)).unwrap();
    instance.change_prefab(&weapons(""));
    assert_eq!(instance.set_paths(), ["v"]);
    assert_eq!(instance.get::<Vec<Weapon>>()[0], weapons("Bow:6:3")[0]);
}

#[test]
fn a_list_that_an_earlier_file_holds_whole_stays_whole() {
    let mut instance = Instance::of(&vec![1u8, 2]);
    instance.own = stored(r#"{"v": [1, 7]}"#);
    instance.set("v[0]", "3");
    instance.change_prefab(&vec![4u8, 5, 6]);
    assert_eq!(instance.own, stored(r#"{"v": [3, 7]}"#));
    assert_eq!(instance.get::<Vec<u8>>(), [3, 7]);
}

#[test]
fn overrides_follow_renames_and_keep_what_does_not_fit() {
    let mut instance = Instance::of(&weapons("Axe:7:2 Bow:5:9"));
    instance.own = stored(
        r#"{"v": {"$base": [{"name": "Bow", "hurt": 5}],
            "$set": {"[0].hurt": 40, "[0].range": "far", "[0].weight": 2}}}"#,
    );
    assert_eq!(instance.get::<Vec<Weapon>>(), weapons("Axe:7:2 Bow:40:9"));
    assert_eq!(instance.unused().len(), 2);
    let mut renamed = instance.own.clone();
    assert!(renamed.rename_to_current(&instance.descriptor));
    assert!(!format!("{renamed:?}").contains("hurt"));
    assert!(!renamed.rename_to_current(&instance.descriptor));

    instance.set("v[1].range", "4");
    instance.unset("v[1].damage");
    assert_eq!(instance.get::<Vec<Weapon>>(), weapons("Axe:7:2 Bow:5:4"));
    let expected = [
        "`v[1].weight` = 2 is unused: there is no such field",
        "`v[1].range` = \"far\" is unused: it does not fit u32",
    ];
    assert_eq!(instance.unused(), expected);
    for at in ["v[1].weight", "v[1].range"] {
        (instance.own.discard_unused(&instance.descriptor, &path(at))).unwrap();
    }
    assert!(instance.unused().is_empty() && instance.set_paths() == ["v[1].range"]);
}

#[test]
fn a_migrate_function_sees_whole_lists() {
    let mut instance = Instance::of(&weapons("Club:1:1 Sword:100:1 Bow:50:9"));
    let old = stored(
        r#"{"v": {"$base": [{"name": "Sword", "hits": 10, "range": 1}, {"name": "Bow", "hits": 5}],
            "$set": {"[0].range": 1, "[1].hits": 4}}}"#,
    );
    let upgraded = upgrade(
        &versioned(single::<Vec<Weapon>>(), 1),
        &old,
        |_, mut values| {
            assert_eq!(values.get("v").unwrap().as_list().unwrap().len(), 2);
            values.visit_mut(&mut |value| {
                let Value::Map(entries) = value else { return };
                for entry in entries {
                    if let ("hits", Value::Int(hits)) = (&*entry.0, &entry.1) {
                        *entry = ("damage".into(), Value::Int(hits * 10));
                    }
                }
            });
            Ok::<_, ()>(values)
        },
    );
    instance.own = upgraded.unwrap();
    assert_eq!(instance.set_paths(), ["v[0].range", "v[1].damage"]);
    let expected = weapons("Club:1:1 Sword:100:1 Bow:40:9");
    assert_eq!(instance.get::<Vec<Weapon>>(), expected);
}

/// The model knows each item by its name.
#[test]
fn random_changes_to_a_prefab_never_move_an_override_to_another_item() {
    for seed in 0..300 {
        let (mut rng, mut prefab) = (Rng::with_seed(seed), weapons(ARMS));
        let mut instance = Instance::of(&prefab);
        let mut overridden = std::collections::BTreeMap::new();
        for step in 0..30 {
            let index = rng.usize(..prefab.len());
            match rng.u8(..6) {
                0 => prefab.insert(index, weapons(&format!("W{step}:{step}:3")).remove(0)),
                1 if prefab.len() > 1 => {
                    // Together with an insertion at the same place, this could look like an edit.
                    instance.rebase();
                    prefab.remove(index);
                    instance.change_prefab(&prefab);
                    instance.rebase();
                }
                2 => rng.shuffle(&mut prefab),
                3 => (prefab[index].damage, prefab[index].range) = (rng.u32(..4), rng.u32(..4)),
                _ => {
                    instance.set(&format!("v[{index}].damage"), &(100 + step).to_string());
                    overridden.insert(prefab[index].name.clone(), 100 + step);
                }
            }
            instance.change_prefab(&prefab);
            let mut expected = prefab.clone();
            for weapon in &mut expected {
                weapon.damage = *overridden.get(&weapon.name).unwrap_or(&weapon.damage);
            }
            assert_eq!(instance.get::<Vec<Weapon>>(), expected, "seed {seed}");
            let is_gone = |name: &&String| prefab.iter().all(|it| it.name != **name);
            let gone = overridden.keys().filter(is_gone).count();
            assert_eq!(instance.unused().len(), gone, "seed {seed}");
        }
        let (descriptor, whole) = (&instance.descriptor, instance.value());
        let lower = Stored {
            values: vec![("v".into(), prefab.to_value())],
            ..Stored::default()
        };
        let flat = lower.flattened(descriptor, None, &instance.own).unwrap();
        let flat = fit(descriptor, &flat, None);
        assert_eq!(
            path("v").get(descriptor, &flat.values[0].value),
            Some(&whole)
        );
        assert_eq!(flat.unused.len(), instance.unused().len());
    }
}

#[test]
fn a_change_by_code_overrides_what_differs_up_to_a_limit() {
    for (count, paths) in [(2, 2), (Stored::MAX_CHANGED_PARTS + 1, 1)] {
        let mut instance = Instance::of(&vec![0u32; 1000]);
        for value in [1, 2] {
            let after = Vec::from_iter((0..1000).map(|it| value * u32::from(it < count)));
            let (values, inherited) = (
                [&instance.value(), &after.to_value()],
                &instance.prefab[0].value,
            );
            (instance
                .own
                .override_difference(&instance.descriptor, 0, inherited, values))
            .unwrap();
            assert_eq!(instance.get::<Vec<u32>>(), after);
            assert_eq!(instance.set_paths().len(), paths);
        }
    }
}
