//! Overrides inside the items of a list, which leave the rest of the list to the layer below.
//!
//! Items have no ids, and a prefab can change while its instances' files are closed. So overrides
//! come with the list that they were made on, which is [aligned](align) with the list as it is now.

mod align;
mod upgrade;

use tenon_schema::{Definition, FastMap, Path, Shape, Step, Value};

pub(crate) use self::upgrade::upgrade_with_overrides;
use crate::path::{child, item_index, part, without_options};
use crate::{fields_of, find};

const BASE_KEY: &str = "$base";
const SET_KEY: &str = "$set";
/// Follows a list's path in the paths of values whose item has gone.
pub(crate) const REMOVED_KEY: &str = "removed";

/// What is stored in place of a list of which only some parts are set.
#[derive(Clone, Copy, Debug)]
pub struct ItemOverrides<'a> {
    /// The list below, as it was when these were last edited.
    pub base: &'a Value,
    /// The values, by paths into `base` such as `[1].damage`.
    pub set: &'a [(String, Value)],
}

impl<'a> ItemOverrides<'a> {
    /// Reads a stored value, if it has this form.
    pub fn of(value: &'a Value) -> Option<Self> {
        match value.as_map()? {
            [(first, base @ Value::List(_)), (second, Value::Map(set))]
                if first == BASE_KEY && second == SET_KEY =>
            {
                Some(Self { base, set })
            }
            _ => None,
        }
    }

    /// The stored form.
    pub fn stored(base: Value, mut set: Vec<(String, Value)>) -> Value {
        set.sort_by(|(a, _), (b, _)| a.cmp(b));
        Value::Map(vec![
            (BASE_KEY.into(), base),
            (SET_KEY.into(), Value::Map(set)),
        ])
    }
}

/// Whether the items of `shape` can be overridden one by one.
pub(crate) fn is_list(shape: &Shape) -> bool {
    matches!(shape, Shape::List(_) | Shape::Array(..))
}

/// The steps that a key of [`ItemOverrides::set`] stands for.
pub(crate) fn key_path(key: &str) -> Path {
    key.parse().unwrap_or_else(|_| Path::field(key))
}

pub(crate) fn joined(outer: &Path, inner: &[Step]) -> Path {
    Path([&outer.0, inner].concat())
}

/// Where a value is kept that was at `inner` in `list`, once its item has gone.
pub(crate) fn removed_path(list: &Path, inner: &Path) -> Path {
    joined(&list.key(REMOVED_KEY), &inner.0)
}

/// Follows paths from one canonical version of a list to a later one.
pub(crate) struct ItemTracker<'a> {
    shape: &'a Shape,
    definitions: &'a [Definition],
    old: &'a Value,
    new: &'a Value,
    /// For each list that has been entered, the new index of each old item.
    aligned: FastMap<Path, Vec<Option<usize>>>,
}

/// One part, in both versions. The paths are in current names, as far as those are known.
pub(crate) struct TrackedPart<'a> {
    pub old: Path,
    pub new: Path,
    /// `None` if the type has no such part.
    pub shape: Option<&'a Shape>,
}

impl<'a> ItemTracker<'a> {
    pub fn new(
        shape: &'a Shape,
        definitions: &'a [Definition],
        old: &'a Value,
        new: &'a Value,
    ) -> Self {
        Self {
            shape,
            definitions,
            old,
            new,
            aligned: FastMap::default(),
        }
    }

    /// `None` if the item that `path` was in has gone.
    pub fn track(&mut self, path: &Path) -> Option<TrackedPart<'a>> {
        let (mut shape, mut old, mut new) = (self.shape, self.old, self.new);
        let (mut old_path, mut new_path) = (Path::default(), Path::default());
        for (depth, step) in path.0.iter().enumerate() {
            while let Shape::Option(inner) = shape {
                (shape, old, new) = (inner, old.as_option()?, new.as_option()?);
            }
            let Some(child) = child(shape, self.definitions, step) else {
                return Some(TrackedPart {
                    old: joined(&old_path, &path.0[depth..]),
                    new: joined(&new_path, &path.0[depth..]),
                    shape: None,
                });
            };
            let mut new_step = child.step.clone();
            if is_list(shape) {
                let (old, new) = (old.as_list()?, new.as_list()?);
                let indices = (self.aligned.entry(old_path.clone()))
                    .or_insert_with(|| align::align(child.shape, self.definitions, old, new));
                new_step = Step::Index((*indices.get(item_index(shape, step)?)?)?);
            }
            (old, new) = (part(shape, old, &child.step)?, part(shape, new, &new_step)?);
            old_path.0.push(child.step);
            new_path.0.push(new_step);
            shape = child.shape;
        }
        Some(TrackedPart {
            old: old_path,
            new: new_path,
            shape: Some(shape),
        })
    }
}

/// The part of a canonical value at `steps`, which are in current names.
pub(crate) fn part_mut<'v>(
    shape: &Shape,
    definitions: &[Definition],
    mut value: &'v mut Value,
    steps: &[Step],
) -> Option<&'v mut Value> {
    let Some((step, rest)) = steps.split_first() else {
        return Some(value);
    };
    let (shape, options) = without_options(shape);
    for _ in 0..options {
        if !std::ptr::eq(value.as_option()?, value) {
            let Value::Map(wrapper) = value else {
                return None;
            };
            value = &mut wrapper[0].1;
        }
    }
    let inner = match (value, step) {
        (Value::Map(entries), Step::Key(key)) => {
            &mut entries.iter_mut().find(|(name, _)| name == key)?.1
        }
        (Value::List(items), _) => items.get_mut(item_index(shape, step)?)?,
        _ => return None,
    };
    let shape = child(shape, definitions, step)?.shape;
    part_mut(shape, definitions, inner, rest)
}

/// The parts of `after` that differ from `before`, with their paths after `path`. It looks into
/// structs, and into lists that have kept their length.
pub fn changed_parts(
    shape: &Shape,
    definitions: &[Definition],
    path: &Path,
    [before, after]: [&Value; 2],
) -> Vec<(Path, Value)> {
    if before == after {
        return Vec::new();
    }
    let inside = |shape, path: Path, values| changed_parts(shape, definitions, &path, values);
    match (shape, fields_of(shape, definitions), before, after) {
        (Shape::List(item) | Shape::Array(item, _), _, Value::List(old), Value::List(new))
            if old.len() == new.len() =>
        {
            let items = old.iter().zip(new).enumerate();
            let items = items.filter(|(_, (old, new))| old != new);
            (items.flat_map(|(index, (old, new))| inside(item, path.index(index), [old, new])))
                .collect()
        }
        (_, Some(fields), Value::Map(_), Value::Map(entries)) => {
            let of_field = |(key, new): &(String, Value)| match (find(fields, key), before.get(key))
            {
                (Some(field), Some(old)) => {
                    changed_parts(&field.shape, definitions, &path.key(key), [old, new])
                }
                (_, old) if old == Some(new) => Vec::new(),
                _ => vec![(path.key(key), new.clone())],
            };
            entries.iter().flat_map(of_field).collect()
        }
        _ => vec![(path.clone(), after.clone())],
    }
}
