//! Carries the unused values of a save into the value that the game saves over it.
//!
//! A game saves a whole value and does not say what it changed, so that is found by comparing the
//! value with the one that it loaded. An unused value stays in its place unless the game has changed
//! what stood in for it, just as it does in a scene until that place is edited.

use std::collections::{BTreeMap, VecDeque};
use std::mem;

use crate::{body_of, find, item_shape};
use tenon_schema::{Body, Definition, FastMap, Field, Path, Shape, Step, Value};

/// A place at which the save and the loaded value differ. Its path starts with the root's name.
#[derive(Clone)]
pub(super) struct SavedPart {
    pub path: Path,
    pub kind: PartKind,
}

#[derive(Clone, PartialEq)]
pub(super) enum PartKind {
    /// The code got a default or a blank here, which the save does not hold.
    StandIn,
    /// An unused value that lay at its path.
    InPlace(Value),
    /// An unused value that had been put aside.
    Displaced(Value),
    /// An unused value that is now part of the new save.
    Carried,
}

impl SavedPart {
    /// The unused value, marked so that it is put aside in any case.
    pub fn displaced(self) -> Option<Self> {
        let (PartKind::InPlace(value) | PartKind::Displaced(value)) = self.kind else {
            return None;
        };
        let kind = PartKind::Displaced(value);
        Some(Self { kind, ..self })
    }

    /// Its entry among the displaced values, if it is a value that has no place.
    pub fn into_displaced(self) -> Option<(String, Value)> {
        match self.kind {
            PartKind::InPlace(value) | PartKind::Displaced(value) => {
                Some((self.path.to_string(), value))
            }
            PartKind::StandIn | PartKind::Carried => None,
        }
    }

    /// Takes the value out, if it lay at a path of `depth` steps.
    fn take_at(&mut self, depth: usize) -> Option<Value> {
        let PartKind::InPlace(value) = &mut self.kind else {
            return None;
        };
        let value = (self.path.0.len() == depth).then(|| mem::take(value))?;
        self.kind = PartKind::Carried;
        Some(value)
    }
}

/// Puts what it can of `parts` into `after`, and makes the paths of the rest follow their items.
/// `before` and `after` are canonical.
pub(super) fn carry(
    definitions: &[Definition],
    shape: &Shape,
    before: &Value,
    after: &mut Value,
    parts: &mut [SavedPart],
) {
    Carrier { definitions }.inside(shape, before, after, 1, parts.iter_mut().collect());
}

struct Carrier<'a> {
    definitions: &'a [Definition],
}

/// In each function, `depth` is the number of steps that lead to the value.
impl Carrier<'_> {
    fn inside(
        &self,
        shape: &Shape,
        before: &Value,
        after: &mut Value,
        depth: usize,
        mut parts: Vec<&mut SavedPart>,
    ) {
        parts.retain(|part| part.path.0.len() > depth);
        if parts.is_empty() {
            return;
        }
        match (shape, body_of(shape, self.definitions), before, after) {
            (Shape::Option(inner), _, _, after) => {
                if let (Some(before), Some(contents)) = (before.as_option(), after.as_option()) {
                    let mut contents = contents.clone();
                    self.inside(inner, before, &mut contents, depth, parts);
                    *after = contents.some();
                }
            }
            (_, _, Value::List(before), Value::List(after)) => {
                self.items(shape, before, after, depth, parts)
            }
            (Shape::Map(item), _, Value::Map(before), Value::Map(after)) => {
                for (key, parts) in grouped(parts, |part| key_at(part, depth).cloned()) {
                    let search = |(name, _): &(String, Value)| name.cmp(&key);
                    let old = before.binary_search_by(search);
                    if let (Ok(old), Ok(new)) = (old, after.binary_search_by(search)) {
                        self.item(item, &before[old].1, &mut after[new].1, depth + 1, parts);
                    }
                }
            }
            (_, Some(Body::Struct(fields)), _, Value::Map(after)) => {
                self.fields(fields, before, after, depth, parts)
            }
            (_, Some(Body::Enum { variants, .. }), _, after) => {
                let Some((name, old_data)) = before.as_variant() else {
                    return;
                };
                if after.as_variant().is_none_or(|(new, _)| new != name) {
                    return;
                }
                parts.retain(|part| key_at(part, depth).is_some_and(|key| key == name));
                let shape = find(variants, name).and_then(|variant| variant.data.as_ref());
                match (shape.zip(old_data), after) {
                    (Some((shape, before)), Value::Map(entry)) => {
                        self.item(shape, before, &mut entry[0].1, depth + 1, parts)
                    }
                    // The variant has lost its data.
                    (_, after) => {
                        if let Some(data) = take_first(&mut parts, depth + 1) {
                            *after = Value::Map(vec![(name.into(), data)]);
                        }
                    }
                }
            }
            _ => {}
        }
    }

    /// A part that must have a value.
    fn item(
        &self,
        shape: &Shape,
        before: &Value,
        after: &mut Value,
        depth: usize,
        mut parts: Vec<&mut SavedPart>,
    ) {
        if !(is_stand_in(&parts, depth) && before == after) {
            self.inside(shape, before, after, depth, parts);
        } else if let Some(misfit) = take_first(&mut parts, depth) {
            *after = misfit;
        }
    }

    fn items(
        &self,
        shape: &Shape,
        before: &[Value],
        after: &mut [Value],
        depth: usize,
        parts: Vec<&mut SavedPart>,
    ) {
        let new_indices = match shape {
            Shape::List(_) => new_indices(before, after),
            _ => (0..before.len()).map(Some).collect(),
        };
        let index_of = |part: &SavedPart| match part.path.0[depth] {
            Step::Index(index) if index < before.len() => Some(index),
            _ => None,
        };
        for (old, mut parts) in grouped(parts, index_of) {
            let Some((new, shape)) = new_indices[old].zip(item_shape(shape, old)) else {
                // What is left of the item must not pass to the one that takes its place.
                for part in parts {
                    part.path.0.insert(depth, Step::Key("removed".into()));
                }
                continue;
            };
            for part in &mut parts {
                part.path.0[depth] = Step::Index(new);
            }
            self.item(shape, &before[old], &mut after[new], depth + 1, parts);
        }
    }

    fn fields(
        &self,
        fields: &[Field],
        before: &Value,
        after: &mut Vec<(String, Value)>,
        depth: usize,
        parts: Vec<&mut SavedPart>,
    ) {
        let current_name = |part: &SavedPart| {
            let key = key_at(part, depth)?;
            Some(find(fields, key).map_or(key, |field| &field.name).clone())
        };
        for (name, parts) in grouped(parts, current_name) {
            let index = after.iter().position(|(key, _)| *key == name);
            if let (Some(field), Some(before), Some(index)) =
                (find(fields, &name), before.get(&name), index)
            {
                if !(is_stand_in(&parts, depth + 1) && *before == after[index].1) {
                    self.inside(&field.shape, before, &mut after[index].1, depth + 1, parts);
                    continue;
                }
                // Written out, the stand-in would hide a value that a later `was` gives the field.
                after.remove(index);
            }
            for part in parts {
                after.extend(key_at(part, depth).cloned().zip(part.take_at(depth + 1)));
            }
        }
    }
}

fn key_at(part: &SavedPart, depth: usize) -> Option<&String> {
    match &part.path.0[depth] {
        Step::Key(key) => Some(key),
        Step::Index(_) => None,
    }
}

fn is_stand_in(parts: &[&mut SavedPart], depth: usize) -> bool {
    (parts.iter()).any(|part| part.path.0.len() == depth && part.kind == PartKind::StandIn)
}

fn take_first(parts: &mut [&mut SavedPart], depth: usize) -> Option<Value> {
    parts.iter_mut().find_map(|part| part.take_at(depth))
}

/// The parts that have a key, by that key.
fn grouped<K: Ord>(
    parts: Vec<&mut SavedPart>,
    key_of: impl Fn(&SavedPart) -> Option<K>,
) -> BTreeMap<K, Vec<&mut SavedPart>> {
    let mut groups = BTreeMap::<K, Vec<_>>::new();
    for part in parts {
        if let Some(key) = key_of(part) {
            groups.entry(key).or_default().push(part);
        }
    }
    groups
}

/// Where each item of `before` is in `after`, unless it is gone. An item is recognised if it is
/// unchanged, or else if it still follows the item that it followed.
fn new_indices(before: &[Value], after: &[Value]) -> Vec<Option<usize>> {
    let (mut found, mut is_taken) = (vec![None; before.len()], vec![false; after.len()]);
    // Of equal items, each first gets the one that has not moved.
    let unmoved = (0..before.len().min(after.len())).map(|index| (index, index));
    let is_same = |&(old, new): &(usize, usize)| before[old] == after[new];
    let pairs: Vec<_> = if before.len() == after.len() {
        unmoved.filter(is_same).collect()
    } else {
        let head: Vec<_> = unmoved.take_while(is_same).collect();
        let tail = (head.len()..before.len()).rev();
        let tail = tail.zip((head.len()..after.len()).rev());
        tail.take_while(is_same).chain(head).collect()
    };
    for (old, new) in pairs {
        (found[old], is_taken[new]) = (Some(new), true);
    }
    let mut by_text = FastMap::<String, VecDeque<usize>>::default();
    for new in (0..after.len()).filter(|&new| !is_taken[new]) {
        let equal_items = by_text.entry(after[new].to_string()).or_default();
        equal_items.push_back(new);
    }
    for (item, found) in before.iter().zip(&mut found) {
        if found.is_none()
            && let Some(new) = (by_text.get_mut(&item.to_string())).and_then(VecDeque::pop_front)
        {
            (*found, is_taken[new]) = (Some(new), true);
        }
    }
    let mut next = 0;
    for found in &mut found {
        if found.is_none() && is_taken.get(next) == Some(&false) {
            (*found, is_taken[next]) = (Some(next), true);
        }
        next = found.map_or(next, |new| new + 1);
    }
    found
}
