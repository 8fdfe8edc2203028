//! Runs an author's migrate function on stored values.

use super::items::upgrade_with_overrides;
use super::{Named, Stored, shortest_decimal};
use tenon_schema::{Path, Step, TypeDescriptor, Value};

/// Whether the author's migrate function must run before `stored` is fitted or edited.
pub fn needs_upgrade(descriptor: &TypeDescriptor, stored: &Stored) -> bool {
    descriptor.migrates && stored.version < descriptor.version
}

/// The block at the type's version. `run` gets the stored version and the values as a map, in the
/// form that a file gives them, and returns the new map.
///
/// `run` is called only if the block [needs it](needs_upgrade), and then maybe several times: it
/// also gets each displaced value, back in its place. Should it return anything but a map, the
/// block comes back as it was, and so still needs an upgrade.
pub fn upgrade<E>(
    descriptor: &TypeDescriptor,
    stored: &Stored,
    mut run: impl FnMut(u32, Value) -> Result<Value, E>,
) -> Result<Stored, E> {
    if !needs_upgrade(descriptor, stored) {
        return Ok(stored.clone());
    }
    let mut run_once = |values| run(stored.version, values).map(as_in_a_file);
    let mut run_whole = |values| under_any_name(descriptor, values, &mut run_once);
    let mut run = |values| upgrade_with_overrides(descriptor, as_in_a_file(values), &mut run_whole);
    let before = Value::Map(stored.values.clone());
    let after = run(before.clone())?;
    let Some(values) = after.as_map() else {
        return Ok(stored.clone());
    };
    let mut unused = Vec::new();
    for (key, value) in &stored.unused {
        let (mut restored, count) = (before.clone(), unused.len());
        if let Ok(path) = key.parse::<Path>()
            && let Some(place) = place_at(&mut restored, &path.0)
        {
            *place = value.clone();
            let (top, depth) = (Path::default(), path.0.len());
            differences(Some(&after), &run(restored)?, top, depth, &mut unused);
        }
        // What has no place any more, or leaves no trace, is kept as it is.
        if unused.len() == count {
            unused.push((key.clone(), value.clone()));
        }
    }
    Ok(Stored {
        version: descriptor.version,
        values: values.to_vec(),
        unused,
    })
}

/// A file may have slept through a rename that the migrate function takes for granted. So an
/// attribute that it passes over under an earlier name is offered again under the other names.
fn under_any_name<E>(
    descriptor: &TypeDescriptor,
    mut before: Value,
    run: &mut impl FnMut(Value) -> Result<Value, E>,
) -> Result<Value, E> {
    let mut after = run(before.clone())?;
    for field in &descriptor.fields {
        let mut stored = field.names().filter(|name| before.get(name).is_some());
        let (Some(earlier), None) = (stored.next(), stored.next()) else {
            continue;
        };
        if *earlier == field.name || after.get(earlier) != before.get(earlier) {
            continue;
        }
        for name in field.names().filter(|&name| name != earlier) {
            let entries = before.as_map().into_iter().flatten();
            let renamed = entries.map(|(key, value)| {
                let key = if key == earlier { name } else { key };
                (key.clone(), value.clone())
            });
            let renamed = as_in_a_file(Value::Map(renamed.collect()));
            let result = run(renamed.clone())?;
            if result.get(name) != renamed.get(name) {
                (before, after) = (renamed, result);
                break;
            }
        }
    }
    Ok(after)
}

/// The part of a stored value at `steps`. Missing keys are added.
pub(super) fn place_at<'v>(value: &'v mut Value, steps: &[Step]) -> Option<&'v mut Value> {
    let Some((step, rest)) = steps.split_first() else {
        return Some(value);
    };
    let part = match (value, step) {
        (Value::List(items), Step::Index(index)) => items.get_mut(*index)?,
        (Value::Map(entries), Step::Key(key)) => {
            if entries.iter().all(|(name, _)| name != key) {
                entries.push((key.clone(), Value::Map(Vec::new())));
            }
            &mut entries.iter_mut().find(|(name, _)| name == key)?.1
        }
        _ => return None,
    };
    place_at(part, rest)
}

/// Collects the parts of `other` that `main` lacks, going at most `depth` steps down.
fn differences(
    main: Option<&Value>,
    other: &Value,
    path: Path,
    depth: usize,
    found: &mut Vec<(String, Value)>,
) {
    match (main, other) {
        _ if main == Some(other) => {}
        (None | Some(Value::Map(_)), Value::Map(entries)) if depth > 0 => {
            for (key, part) in entries {
                let main = main.and_then(|main| main.get(key));
                differences(main, part, path.key(key), depth - 1, found);
            }
        }
        (Some(Value::List(main)), Value::List(items)) if depth > 0 && main.len() == items.len() => {
            for (index, (main, item)) in main.iter().zip(items).enumerate() {
                differences(Some(main), item, path.index(index), depth - 1, found);
            }
        }
        _ if path.0.is_empty() => {}
        _ => found.push((path.to_string(), other.clone())),
    }
}

/// What saving and reading would make of `value`, so that a reload and a reopening agree.
fn as_in_a_file(mut value: Value) -> Value {
    value.visit_mut(&mut |value| match value {
        Value::F32(number) => *value = Value::F64(shortest_decimal(*number)),
        Value::Map(entries) => {
            // Of two entries with one key, the later wins.
            entries.reverse();
            entries.sort_by(|(a, _), (b, _)| a.cmp(b));
            entries.dedup_by(|(a, _), (b, _)| a == b);
        }
        _ => {}
    });
    value
}
