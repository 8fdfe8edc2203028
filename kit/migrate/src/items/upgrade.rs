//! Takes [`ItemOverrides`] through an author's migrate function, which knows only whole lists.

use tenon_schema::{Definition, Field, Path, Step, TypeDescriptor, Value};

use super::{ItemOverrides, changed_parts, is_list, key_path};
use crate::version::place_at;
use crate::{Named, fields_of, find};

/// Runs the function on the lists with their overrides and without, and keeps the difference.
pub(crate) fn upgrade_with_overrides<E>(
    descriptor: &TypeDescriptor,
    values: Value,
    run: &mut impl FnMut(Value) -> Result<Value, E>,
) -> Result<Value, E> {
    if !values.any(&mut |it| ItemOverrides::of(it).is_some()) {
        return run(values);
    }
    let with_lists = |list_for: fn(ItemOverrides) -> Value| {
        let mut values = values.clone();
        values.visit_mut(&mut |value| {
            if let Some(list) = ItemOverrides::of(value).map(list_for) {
                *value = list;
            }
        });
        values
    };
    let mut upgraded = run(with_lists(|it| overridden(it).0))?;
    let bases = run(with_lists(|it| it.base.clone()))?;
    let (fields, definitions) = (&descriptor.fields, &descriptor.definitions);
    separate(fields, definitions, &mut upgraded, &bases, Some(&values));
    Ok(upgraded)
}

/// The list with its overrides, and those of them that it has no place for.
fn overridden(overrides: ItemOverrides) -> (Value, Vec<(String, Value)>) {
    let (mut list, mut unplaced) = (overrides.base.clone(), Vec::new());
    for (key, value) in overrides.set {
        match place_at(&mut list, &key_path(key).0) {
            Some(place) => *place = value.clone(),
            None => unplaced.push((key.clone(), value.clone())),
        }
    }
    (list, unplaced)
}

/// Turns the lists in the struct `upgraded` that came from overrides into overrides again.
fn separate(
    fields: &[Field],
    definitions: &[Definition],
    upgraded: &mut Value,
    bases: &Value,
    original: Option<&Value>,
) {
    let Value::Map(entries) = upgraded else {
        return;
    };
    for (key, value) in entries {
        let Some((field, base)) = find(fields, key).zip(bases.get(key)) else {
            continue;
        };
        let original = field.names().find_map(|name| original?.get(name));
        if let Some(fields) = fields_of(&field.shape, definitions) {
            separate(fields, definitions, value, base, original);
            continue;
        }
        let (original, lengths) = (
            original.and_then(ItemOverrides::of),
            [base, value].map(|it| it.as_list().map(<[_]>::len)),
        );
        let is_comparable =
            is_list(&field.shape) && lengths[0].is_some() && lengths[0] == lengths[1];
        if !is_comparable || original.is_none() && value == base {
            continue;
        }
        let changed = changed_parts(&field.shape, definitions, &Path::default(), [base, value]);
        let mut set = Vec::from_iter(changed.iter().map(|(at, it)| (at.to_string(), it.clone())));
        if let Some(original) = original {
            // An override that equals the value below is still one.
            for (key, _) in original.set {
                let path = key_path(key);
                if let Some(part) = stored_part(value, &path)
                    && stored_part(base, &path) == Some(part)
                {
                    set.push((key.clone(), part.clone()));
                }
            }
            set.extend(overridden(original).1);
        }
        set.sort_by(|(a, _), (b, _)| a.cmp(b));
        set.dedup_by(|(a, _), (b, _)| a == b);
        *value = ItemOverrides::stored(base.clone(), set);
    }
}

fn stored_part<'v>(value: &'v Value, path: &Path) -> Option<&'v Value> {
    path.0.iter().try_fold(value, |value, step| match step {
        Step::Index(index) => value.as_list()?.get(*index),
        Step::Key(key) => value.get(key),
    })
}
