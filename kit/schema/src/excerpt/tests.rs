use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};

use indexmap::IndexMap;

use super::*;
use crate::{Attribute, Shapes, Step};
use tenon_macros::Attribute;

/// The excerpt of a value that is the field `it`.
#[track_caller]
fn read<T: Attribute>(value: &T, path: &Path, first: Option<u32>) -> Option<Excerpt> {
    let request = ExcerptRequest {
        path: path.clone(),
        page: first.map(|first| PageRange { first, count: None }),
    };
    let (shape, definitions) = Shapes::of::<T>();
    request.answer(value, &shape, &definitions)
}

fn page<T: Attribute>(value: &T, path: &str, first: u32) -> Option<Excerpt> {
    read(value, &path.parse().unwrap(), Some(first))
}

/// Has only the three functions that every attribute must.
struct Opaque<T>(T);

impl<T: Attribute> Attribute for Opaque<T> {
    fn shape(shapes: &mut Shapes) -> Shape {
        T::shape(shapes)
    }

    fn pack(&self, out: &mut Vec<u8>) {
        self.0.pack(out);
    }

    fn unpack(input: &mut &[u8]) -> Self {
        Self(T::unpack(input))
    }
}

/// Fills in all that is cut from `value`, a page at a time, as a reader of the editor would.
fn fill<T: Attribute>(source: &T, path: &Path, value: &mut Value, cuts: &[Cut], first: usize) {
    let is_cut = |path: &Path| cuts.iter().find(|cut| cut.path == *path);
    let child = |step: Step, value: &mut Value| {
        let path = Path([&path.0[..], &[step]].concat());
        match is_cut(&path) {
            Some(cut) => *value = whole(source, &path, cut.total),
            None => fill(source, &path, value, cuts, 0),
        }
    };
    match value {
        Value::List(items) => (first..)
            .zip(items)
            .for_each(|(at, it)| child(Step::Index(at), it)),
        Value::Map(entries) => {
            (entries.iter_mut()).for_each(|(key, it)| child(Step::Key(key.clone()), it))
        }
        _ => {}
    }
}

fn whole<T: Attribute>(source: &T, path: &Path, total: u32) -> Value {
    let (mut whole, mut next) = (Value::Null, 0);
    while next < total {
        let Excerpt {
            mut value,
            first,
            cuts,
        } = read(source, path, Some(next)).unwrap();
        assert_eq!(first, next);
        fill(source, path, &mut value, &cuts, first as usize);
        if !cuts.iter().any(|cut| cut.path == *path) {
            return value;
        }
        match (&mut whole, value) {
            (Value::List(items), Value::List(more)) => items.extend(more),
            (Value::Map(entries), Value::Map(more)) => entries.extend(more),
            (Value::String(text), Value::String(more)) => text.push_str(&more),
            (whole, value) => *whole = value,
        }
        next = match &whole {
            Value::String(text) => text.len(),
            Value::Map(entries) => entries.len(),
            list => list.as_list().unwrap().len(),
        } as u32;
    }
    whole
}

fn size(value: &Value) -> usize {
    let mut count = 0;
    value.any(&mut |part| {
        count += 1 + if let Value::String(text) = part {
            text.len() / 64
        } else {
            0
        };
        false
    });
    count
}

/// The start is small, and its pages add up to the whole, from the value and from its bytes alike.
#[track_caller]
fn check<T: Attribute>(value: T) {
    fn check_one<T: Attribute>(source: &(T,)) {
        let root = Path::field("it");
        let Excerpt {
            mut value, cuts, ..
        } = read(source, &root, None).unwrap();
        assert!(size(&value) < 12_000, "{}", size(&value));
        assert_eq!(cuts.is_empty(), value == source.to_value());
        fill(source, &root, &mut value, &cuts, 0);
        assert!(value == source.to_value());
    }
    let source = (value,);
    check_one(&source);
    check_one(&(Opaque(source.0),));
}

#[derive(Attribute, Default)]
struct Level {
    name: String,
    rows: Vec<Vec<u8>>,
    loot: Option<Loot>,
}

#[derive(Attribute, Default)]
enum Loot {
    #[default]
    Nothing,
    Coins(Vec<u32>),
    Pair(u8, Vec<bool>),
    Chest {
        items: Vec<Loot>,
    },
}

#[derive(Attribute, Default)]
struct Tree {
    number: u32,
    left: Option<Box<Tree>>,
    right: Option<Box<Tree>>,
}

fn tree(levels: u32, number: u32) -> Option<Box<Tree>> {
    let below = |side| tree(levels - 1, 2 * number + side);
    (levels > 0).then(|| {
        Box::new(Tree {
            number,
            left: below(0),
            right: below(1),
        })
    })
}

#[test]
fn small_values_are_whole() {
    check((true, 1.5_f64, glam::Vec3::X, glam::Mat4::IDENTITY, 'é'));
    check(vec![None, Some(None), Some(Some(1_u8))]);
    let texture = crate::TextureRef::default();
    check((Loot::Nothing, texture, Cell::new(1_u8), 2..5_u8));
}

#[test]
fn every_item_of_every_collection_is_on_a_page() {
    for len in [0, 1, 100, 101, 250, 1100] {
        let numbers = || (0..len).map(|index: u32| index.wrapping_mul(2_654_435_761));
        let named = || numbers().map(|number| (number.to_string(), number));
        check(Vec::from_iter(numbers()));
        check(Box::<[u32]>::from_iter(numbers()));
        let mut ring = VecDeque::from_iter(numbers());
        ring.rotate_left(len as usize / 3);
        check(ring);
        check(BTreeSet::from_iter(numbers()));
        check(HashSet::<_>::from_iter(numbers()));
        check(BTreeMap::from_iter(named()));
        check(HashMap::<_, _>::from_iter(named()));
        check(IndexMap::<_, _>::from_iter(named()));
        let pairs = numbers().zip(numbers().map(Some));
        check(HashMap::<_, _>::from_iter(pairs));
    }
    check(Box::new([[7_u16; 130]; 130]));
    check("aé€😀".repeat(8000));
    check(vec!["x".repeat(60_000); 20]);
}

#[test]
fn nesting_does_not_multiply_what_is_read() {
    let row = |row: u8| Vec::from_iter((0..150).map(|cell| row ^ cell));
    let coins = || Loot::Coins((0..150).collect());
    let items = (0..120).map(|index| match index % 2 {
        0 => coins(),
        _ => Loot::Pair(1, vec![true; 101]),
    });
    check(Level {
        name: "Cave".into(),
        rows: (0..150).map(row).collect(),
        loot: Some(Loot::Chest {
            items: items.collect(),
        }),
    });
    let named = (0..150).map(|key| (key.to_string(), row(key)));
    check(HashMap::<_, _>::from_iter(named));
    let numbered = (0..150).map(|key| (key, row(key)));
    check(HashMap::<_, _>::from_iter(numbered));
    check(tree(12, 1).unwrap());
}

#[test]
fn only_the_items_that_are_given_are_touched() {
    thread_local!(static PACKED: Cell<usize> = const { Cell::new(0) });
    #[derive(Clone, Default)]
    struct Counted;
    impl Attribute for Counted {
        fn shape(shapes: &mut Shapes) -> Shape {
            u8::shape(shapes)
        }

        fn pack(&self, out: &mut Vec<u8>) {
            PACKED.set(PACKED.get() + 1);
            out.push(0);
        }

        fn unpack(_: &mut &[u8]) -> Self {
            Self
        }
    }
    #[derive(Attribute, Default)]
    struct Holder {
        cells: Option<(u8, Vec<Counted>)>,
    }

    let cells = Some((0, vec![Counted; 1_000_000]));
    let holder = BTreeMap::from([("a".to_string(), Holder { cells })]);
    let cut = Cut {
        path: "it.a.cells[1]".parse().unwrap(),
        total: 1_000_000,
    };
    assert_eq!(read(&holder, &Path::field("it"), None).unwrap().cuts, [cut]);
    assert_eq!(PACKED.take(), 100);
    page(&holder, "it.a.cells[1]", 999_990).unwrap();
    assert_eq!(PACKED.take(), 10);
}

#[test]
fn a_part_that_is_not_there_is_none_and_a_page_past_the_end_is_empty() {
    let level = Level {
        rows: vec![vec![1, 2]],
        loot: Some(Loot::Coins(vec![3])),
        ..Level::default()
    };
    for path in [
        "it.gold",
        "it.rows[1]",
        "it.rows.x",
        "it.rows[0][0][0]",
        "it.loot.Pair",
        "it.name[0]",
    ] {
        assert_eq!(page(&level, path, 0), None, "{path}");
    }
    let cell = page(&level, "it.rows.0[1]", 0).unwrap();
    assert_eq!(cell.value, Value::Int(2));
    let past = page(&level, "it.loot.Coins", u32::MAX).unwrap();
    assert_eq!((past.first, past.value), (1, Value::List(Vec::new())));
}

#[test]
fn a_value_that_nests_too_deeply_is_none() {
    let link = |left, number| {
        Some(Box::new(Tree {
            number,
            left,
            right: None,
        }))
    };
    let chain = (0..60).fold(None, link);
    assert_eq!(read(&chain, &Path::field("it"), None), None);
}
