use std::collections::BTreeMap;
use std::fmt::Debug;

use tenon_macros::Attribute;

use super::*;
use tenon_schema::Path;

/// Each module is the game at one time.
mod first {
    use super::*;

    #[derive(Attribute, Clone, Debug, Default, PartialEq)]
    pub enum Item {
        #[default]
        Stick,
        Sword,
        Wand,
        Potion(u8),
    }

    #[derive(Attribute, Clone, Debug, Default, PartialEq)]
    pub struct Quest {
        pub id: u32,
        pub note: String,
    }

    #[derive(Attribute, Clone, Debug, Default, PartialEq)]
    pub struct Game {
        pub level: u32,
        pub gold: f32,
        pub items: Vec<Item>,
        pub quests: Vec<Quest>,
        pub chests: BTreeMap<String, Option<Item>>,
        pub title: String,
    }

    pub fn game() -> Game {
        let quest = |id: u32| Quest {
            id,
            note: format!("note {id}"),
        };
        Game {
            level: 7,
            gold: 120.5,
            items: vec![Item::Sword, Item::Wand, Item::Potion(3)],
            quests: (1..=3).map(quest).collect(),
            chests: [("attic".into(), Some(Item::Wand))].into(),
            title: "Sir".into(),
        }
    }
}

mod second {
    use super::*;

    #[derive(Attribute, Clone, Debug, Default, PartialEq)]
    pub enum Item {
        #[default]
        Stick,
        Sword,
        Potion,
    }

    #[derive(Attribute, Clone, Debug, Default, PartialEq)]
    pub struct Quest {
        pub id: u32,
    }

    #[derive(Attribute, Clone, Debug, Default, PartialEq)]
    pub struct Game {
        #[attribute(was = "level")]
        pub stage: u32,
        pub gold: u32,
        pub items: Vec<Item>,
        pub quests: Vec<Quest>,
        pub chests: BTreeMap<String, Option<Item>>,
        pub rank: String,
    }
}

#[derive(Attribute, Debug, Default, PartialEq)]
struct Third {
    #[attribute(was = "title")]
    rank: String,
}

fn save<T: Attribute>(earlier: Option<Value>, value: &T) -> Value {
    SaveFormat::of::<T>()
        .unwrap()
        .save(earlier, value.to_value())
}

fn load<T: Attribute>(saved: &Value) -> Option<T> {
    T::from_value(&SaveFormat::of::<T>().unwrap().load(saved.clone()).value?)
}

fn unused<T: Attribute>(saved: &Value) -> BTreeMap<String, String> {
    let loaded = SaveFormat::of::<T>().unwrap().load(saved.clone());
    let entry = |unused: Unused| (unused.path.to_string(), unused.value.to_string());
    loaded.unused.into_iter().map(entry).collect()
}

/// Loads, changes and saves, and checks that just what was saved loads again.
fn play<T: Attribute + Debug + PartialEq>(saved: Value, change: impl FnOnce(&mut T)) -> Value {
    let mut value = load(&saved).unwrap();
    change(&mut value);
    let saved = save(Some(saved), &value);
    assert_eq!(load(&saved), Some(value), "{saved}");
    saved
}

#[test]
fn a_save_that_fits_is_the_plain_value() {
    let saved = play::<first::Game>(first::game().to_value(), |_| {});
    assert_eq!(saved, first::game().to_value());
    assert!(unused::<first::Game>(&saved).is_empty());
}

#[test]
fn what_does_not_fit_is_named_and_comes_back() {
    let saved = first::game().to_value();
    let named = unused::<second::Game>(&saved);
    assert_eq!(
        Vec::from_iter(named.keys()),
        [
            "chests.attic",
            "gold",
            "items[1]",
            "items[2].Potion",
            "quests[0].note",
            "quests[1].note",
            "quests[2].note",
            "title"
        ]
    );
    let saved = play::<second::Game>(saved, |game| game.stage += 1);
    let saved = play::<second::Game>(saved, |game| game.stage += 1);
    assert_eq!(unused::<second::Game>(&saved), named);
    let expected = first::Game {
        level: 0,
        ..first::game()
    };
    assert_eq!(load(&saved), Some(expected));
    assert_eq!(unused::<first::Game>(&saved)["stage"], "9");
    assert_eq!(load::<Third>(&saved).unwrap().rank, "Sir");
}

#[test]
fn a_value_that_the_game_replaces_is_put_aside() {
    let saved = play::<second::Game>(first::game().to_value(), |game| {
        game.gold = 5;
        game.items[1] = second::Item::Sword;
    });
    let again = play::<second::Game>(saved.clone(), |_| {});
    assert_eq!(again, saved, "nothing piles up");
    let (game, named) = (load::<first::Game>(&saved), unused::<first::Game>(&saved));
    assert_eq!(game.unwrap().gold, 5.0);
    assert_eq!([&named["gold"], &named["items[1]"]], ["120.5", "\"Wand\""]);
    // Code from before there was a header reads the fields beside it.
    assert_eq!(saved.get("gold"), Some(&Value::Int(5)));
}

#[test]
fn unused_parts_follow_their_items() {
    let notes = |change: fn(&mut Vec<second::Quest>)| {
        let saved = play::<second::Game>(first::game().to_value(), |game| change(&mut game.quests));
        let quests = load::<first::Game>(&saved).unwrap().quests;
        let notes = Vec::from_iter(quests.into_iter().map(|quest| quest.note));
        let mut removed = unused::<first::Game>(&saved);
        removed.retain(|path, _| path.starts_with("quests.removed"));
        (notes.join(","), removed.into_values().collect::<String>())
    };
    assert_eq!(notes(|quests| quests.reverse()).0, "note 3,note 2,note 1");
    let inserted = notes(|quests| quests.insert(0, second::Quest { id: 9 }));
    assert_eq!(inserted.0, ",note 1,note 2,note 3");
    let changed_and_grown = notes(|quests| {
        quests[1].id = 20;
        quests.push(second::Quest { id: 9 });
    });
    assert_eq!(changed_and_grown.0, "note 1,note 2,note 3,");
    let replaced = notes(|quests| {
        quests.remove(0);
        quests.push(second::Quest { id: 9 });
    });
    assert_eq!(replaced, ("note 2,note 3,".into(), "\"note 1\"".into()));
}

#[test]
fn a_value_of_another_type_waits_for_its_type() {
    let saved = "seven".to_owned().to_value();
    assert_eq!(load::<u32>(&saved), None);
    let saved = save(Some(saved), &7_u32);
    assert_eq!(unused::<u32>(&saved)[""], "\"seven\"");
    let saved = play::<String>(saved, |text| assert_eq!(text, "seven"));
    assert_eq!(load(&saved), Some(7_u32));
}

#[test]
fn a_game_can_save_what_looks_like_a_header() {
    #[derive(Attribute, Debug, Default, PartialEq)]
    struct Lookalike {
        version: u32,
        unused: Vec<(String, u8)>,
    }
    let value = BTreeMap::from([("tenon_save".to_owned(), Lookalike::default())]);
    assert_eq!(load(&save(None, &value)), Some(value));
    let plain = BTreeMap::from([("tenon_save".to_owned(), 3_u8)]);
    assert_eq!(load(&plain.to_value()), Some(plain));
}

/// Gold is now counted in whole pennies.
#[derive(Debug, PartialEq)]
struct Pennies(second::Game);

impl Attribute for Pennies {
    fn shape(shapes: &mut Shapes) -> Shape {
        let migrate = |_, mut values: Value| {
            if let Value::Map(entries) = &mut values {
                for (_, gold) in entries.iter_mut().filter(|(name, _)| name == "gold") {
                    *gold = Value::F64(gold.as_f64().unwrap() * 100.0);
                }
            }
            values
        };
        let version = SaveVersion {
            number: 1,
            migrate: Some(migrate),
        };
        let shape = second::Game::shape(shapes);
        shapes.with_save_version(shape, version)
    }
    fn pack(&self, out: &mut Vec<u8>) {
        self.0.pack(out);
    }
    fn unpack(input: &mut &[u8]) -> Self {
        Self(second::Game::unpack(input))
    }
}

#[test]
fn a_migration_runs_once_and_the_version_is_never_lowered() {
    let gold = |saved: &Value| load::<Pennies>(saved).unwrap().0.gold;
    // The migrate function comes late, after the game has saved with gold that did not fit.
    let saved = play::<second::Game>(first::game().to_value(), |game| game.stage += 1);
    assert_eq!(gold(&saved), 12050);
    let saved = play::<Pennies>(saved, |game| game.0.gold += 1);
    assert_eq!(gold(&saved), 12051);
    assert_eq!(gold(&play::<second::Game>(saved, |_| {})), 12051);
    assert_eq!(gold(&save(None, &Pennies(Default::default()))), 0);

    let displaced = play::<second::Game>(first::game().to_value(), |game| game.gold = 2);
    assert_eq!(gold(&displaced), 200);
    assert_eq!(unused::<Pennies>(&displaced)["gold"], "12050.0");

    let refusal = SaveFormat::of::<Vec<Pennies>>().err().unwrap();
    assert!(refusal.contains("`Game` has a version"), "{refusal}");
    assert!(SaveFormat::of::<Option<Pennies>>().is_ok());
}

/// Two versions of the game take turns to change one save at random.
#[test]
fn no_run_of_saves_loses_what_the_code_did_not_see() {
    fn shuffle<T: Default>(items: &mut Vec<T>, below: &mut impl FnMut(usize) -> usize) {
        let len = items.len();
        match below(4) {
            0 => items.insert(below(len + 1), T::default()),
            1 if len > 0 => drop(items.remove(below(len))),
            2 if len > 0 => items.swap(below(len), below(len)),
            _ => {}
        }
    }
    fn hidden<T: Attribute>(saved: &Value) -> Vec<String> {
        let mut values = Vec::from_iter(unused::<T>(saved).into_values());
        values.sort();
        values
    }
    let mut state = 1_u64;
    let mut below = |limit: usize| {
        state = state.wrapping_mul(0x5851_f42d_4c95_7f2d).wrapping_add(1);
        (state >> 33) as usize % limit
    };
    for _ in 0..40 {
        let mut saved = first::game().to_value();
        for turn in 0..12 {
            let before = hidden::<second::Game>(&saved);
            saved = play::<second::Game>(saved, |game| {
                game.gold += below(2) as u32;
                shuffle(&mut game.items, &mut below);
                shuffle(&mut game.quests, &mut below);
                game.chests.retain(|_, _| below(4) > 0);
            });
            assert_eq!(hidden::<second::Game>(&saved), before, "{saved}");
            let before = hidden::<first::Game>(&saved);
            saved = play::<first::Game>(saved, |game| {
                game.gold += 0.25;
                game.items.push(first::Item::Potion(turn));
                shuffle(&mut game.items, &mut below);
                shuffle(&mut game.quests, &mut below);
            });
            assert_eq!(hidden::<first::Game>(&saved), before, "{saved}");
        }
    }
}

#[test]
fn a_damaged_path_in_the_header_is_kept() {
    let mut stored = block(0, 1_u8.to_value());
    stored.unused.push(("[".into(), Value::Int(2)));
    let saved = save(Some(layout::write(stored, false)), &3_u8);
    let kept = (Path::field("[").to_string(), Value::Int(2));
    assert_eq!(layout::read(saved).unused, [kept]);
}
