//! Nothing set is ever lost, and saving is stable, over random chains of edits and code changes.

use std::collections::BTreeSet;

use tenon_migrate::*;
use tenon_schema::*;

use crate::random::Random;
use crate::{live, reopen};

const SEEDS: u64 = 300;

/// The numbers, texts and references in some values.
fn marks<'a>(values: impl IntoIterator<Item = &'a Value>) -> BTreeSet<String> {
    let mut marks = BTreeSet::new();
    for value in values {
        value.any(&mut |value| {
            marks.extend(match value {
                Value::String(text) => text.starts_with("text").then(|| text.clone()),
                Value::Entity(entity) => Some(entity.to_string()),
                _ => value
                    .as_f64()
                    .filter(|&number| number != 0.0)
                    .map(|number| number.trunc().to_string()),
            });
            false
        });
    }
    marks
}

fn stored_marks(block: &Stored) -> BTreeSet<String> {
    let entries = block.values.iter().chain(&block.unused);
    marks(entries.map(|(_, value)| value))
}

fn check_fit(descriptor: &TypeDescriptor, block: &Stored) {
    let fitted = fit(descriptor, block, None);
    for Assignment { field, value } in &fitted.values {
        let (shape, mut bytes) = (&descriptor.fields[*field as usize].shape, Vec::new());
        pack_value(shape, &descriptor.definitions, value, &mut bytes).unwrap();
        let unpacked = unpack_value(shape, &descriptor.definitions, &mut &bytes[..]).unwrap();
        assert_eq!(&unpacked, value, "not canonical");
    }
    let used = fitted.values.iter().map(|it| &it.value);
    let shown = marks(used.chain(fitted.unused.iter().map(|it| &it.value)));
    assert!(
        stored_marks(block).is_subset(&shown),
        "a value is neither used nor reported"
    );
    let reopened = fit(descriptor, &reopen(block), None).values;
    assert_eq!(reopened, fitted.values, "reopening differs from reloading");

    let mut renamed = block.clone();
    renamed.rename_to_current(descriptor);
    let refitted = fit(descriptor, &renamed, None).values;
    assert_eq!(refitted, fitted.values, "renaming changed a value");
    assert_eq!(stored_marks(&renamed), stored_marks(block));

    for unused in fitted.unused.iter().take(3) {
        let mut rest = block.clone();
        let discarded = rest.discard_unused(descriptor, &unused.path);
        assert_eq!(discarded.as_ref(), Ok(&unused.value));
        let known = &stored_marks(&rest) | &marks([&unused.value]);
        assert!(stored_marks(block).is_subset(&known), "discarded too much");
    }
}

fn edit(random: &mut Random, descriptor: &TypeDescriptor, block: &mut Stored) {
    let attribute = Path::field(&random.rng.choice(&descriptor.fields).unwrap().name);
    let before = live(descriptor, block, &attribute);
    let path = random.path_into(descriptor, attribute.clone(), &before);
    let place = path.locate(descriptor).unwrap();
    let old = path.get(descriptor, &before).unwrap();
    let unused = fit(descriptor, block, None).unused;
    let kept =
        &(&stored_marks(block) - &marks([old])) | &marks(unused.iter().map(|unused| &unused.value));
    let items = old.as_list().map(<[_]>::to_vec);
    let new = match (place.shape, items, random.rng.u8(..6)) {
        (_, _, 0) if place.stored_steps == path.0.len() => {
            block.unset(descriptor, &path).unwrap();
            None
        }
        (Shape::List(item), Some(mut items), 1 | 2) => {
            let index = random.rng.usize(..=items.len());
            let item = random.value(item, &descriptor.definitions);
            block
                .insert_item(descriptor, &path, index, item.clone(), &before)
                .unwrap();
            items.insert(index, item);
            Some(Value::List(items))
        }
        (Shape::List(_), Some(mut items), choice @ (3 | 4)) if !items.is_empty() => {
            let [from, to] = [(); 2].map(|()| random.rng.usize(..items.len()));
            let item = items.remove(from);
            if choice == 3 {
                items.insert(to, item);
                block
                    .move_item(descriptor, &path, from, to, &before)
                    .unwrap();
            } else {
                block.remove_item(descriptor, &path, from, &before).unwrap();
            }
            Some(Value::List(items))
        }
        (shape, ..) => {
            let value = random.value(shape, &descriptor.definitions);
            let checked = check_edit(descriptor, &path, value.clone());
            assert_eq!(checked.as_ref(), Ok(&value));
            block
                .set(descriptor, &path, value.clone(), &before)
                .unwrap();
            Some(value)
        }
    };
    if let Some(new) = new {
        let after = live(descriptor, block, &attribute);
        let read = path.get(descriptor, &after);
        assert_eq!(read, Some(&new), "the edit at {path} does not read back");
        let applied = apply_edit(descriptor, &path, new, &before);
        assert_eq!(Ok(after), applied, "the edit at {path} changed more");
        assert!(block.is_set(descriptor, &path));
    }
    assert!(
        kept.is_subset(&stored_marks(block)),
        "the edit at {path} lost a value"
    );
}

/// Names the seed of a failing case.
struct Case(u64);

impl Drop for Case {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("seed {}", self.0);
        }
    }
}

#[test]
fn nothing_set_is_ever_lost() {
    for case in (0..SEEDS).map(Case) {
        let mut random = Random::new(case.0);
        let mut revisions = vec![random.descriptor()];
        let (mut catalog, mut block) =
            (Catalog::new(revisions.clone()).unwrap(), Stored::default());
        for _ in 0..40 {
            if random.rng.bool() {
                edit(&mut random, catalog.get("T").unwrap(), &mut block);
            } else {
                let next = match random.rng.u8(..4) {
                    0 => random.rng.choice(&revisions).unwrap().clone(),
                    _ => random.change(revisions.last().unwrap()),
                };
                revisions.push(next.clone());
                catalog = Catalog::new(remember_names(&catalog, vec![next]).0).unwrap();
            }
            check_fit(catalog.get("T").unwrap(), &block);
        }
    }
}

#[test]
fn a_snapshot_migrates_as_stored_values_do() {
    for case in (0..SEEDS).map(Case) {
        let mut random = Random::new(case.0);
        let old = random.descriptor();
        let new = (0..3).fold(old.clone(), |descriptor, _| random.change(&descriptor));
        let (mut block, mut table) = (Stored::default(), Table::default());
        table.entities.push(1);
        for field in &old.fields {
            let (value, mut bytes) = (random.value(&field.shape, &old.definitions), Vec::new());
            pack_value(&field.shape, &old.definitions, &value, &mut bytes).unwrap();
            table.columns.push(Column {
                bytes,
                skipped: Vec::new(),
            });
            block.values.push((field.name.clone(), value));
        }
        let (table, _) = migrate_table(&old, &new, table, |_, _| Err(()), |_, _| true).unwrap();
        for (field, column) in new.fields.iter().zip(table.columns) {
            let carried = column.skipped.is_empty().then(|| {
                unpack_value(&field.shape, &new.definitions, &mut &column.bytes[..]).unwrap()
            });
            assert_eq!(
                carried.unwrap_or(field.default.clone()),
                live(&new, &block, &Path::field(&field.name))
            );
        }
    }
}
