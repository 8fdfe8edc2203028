//! Changes one part of a stored block in place, leaving all the rest as it was stored.

mod overrides;

use std::mem;

use crate::Locate;
use crate::fit::{At, Fitter, stash_path};
use crate::form::{ValueForm, choose, form, peel};
use crate::items::{ItemOverrides, REMOVED_KEY, is_list};
use crate::path::{child, item_index, part};
use crate::{EditError, EditProblem, Named, Stored, fields_of, find, needs_upgrade, variants_of};
use tenon_schema::{Field, Path, Shape, Step, TypeDescriptor, Value};

/// What to do at the end of a path.
pub(super) enum StoredChange<'a> {
    Set(Value),
    Unset,
    /// Stores overrides for the items of this list, with none set, unless there are some.
    FollowItems(Value),
    InsertItem(usize, Value),
    RemoveItem(usize),
    MoveItem(usize, usize),
    InsertKey(&'a str, Value),
    RemoveKey(&'a str),
    RenameKey(&'a str, &'a str),
}

/// Makes the change, or leaves `stored` as it was.
pub(super) fn write(
    stored: &mut Stored,
    descriptor: &TypeDescriptor,
    path: &Path,
    change: StoredChange,
    live: Option<&Value>,
) -> Result<(), EditError> {
    let place = path.locate(descriptor)?;
    if needs_upgrade(descriptor, stored) && !stored.values.is_empty() {
        return Err(EditProblem::NeedsUpgrade(stored.version).at(path));
    }
    let mut values = stored.values.clone();
    let mut writer = Writer {
        descriptor,
        stash: stored.unused.clone(),
    };
    let field = &descriptor.fields[place.attribute];
    let at = WritePosition {
        path: Path::field(&field.name),
        rest: &place.path.0[1..],
        live,
    };
    writer.field(&mut values, field, at, change)?;
    *stored = Stored {
        version: stored.version.max(descriptor.version),
        values,
        unused: writer.stash,
    };
    Ok(())
}

/// A position on the way down a path.
struct WritePosition<'a> {
    path: Path,
    /// The steps still to take.
    rest: &'a [Step],
    /// The live value at `path`.
    live: Option<&'a Value>,
}

impl WritePosition<'_> {
    fn enter(&self, outer: &Shape, step: Step) -> Self {
        let live = self.live.and_then(|live| part(outer, live, &step));
        Self {
            path: self.path.then(step),
            rest: self.rest.get(1..).unwrap_or_default(),
            live,
        }
    }
}

struct Writer<'a> {
    descriptor: &'a TypeDescriptor,
    stash: Vec<(String, Value)>,
}

impl Writer<'_> {
    fn field(
        &mut self,
        entries: &mut Vec<(String, Value)>,
        field: &Field,
        at: WritePosition,
        change: StoredChange,
    ) -> Result<(), EditError> {
        let outer = Path(at.path.0[..at.path.0.len() - 1].to_vec());
        let mut candidates = Vec::new();
        for name in field.names() {
            candidates.extend(take(entries, name).map(|value| (outer.key(name), value)));
        }
        let claimed = self.claim(&field.shape, candidates, &at.path);
        let is_struct = fields_of(&field.shape, &self.descriptor.definitions).is_some();
        let unsets = matches!(change, StoredChange::Unset);
        let mut value = match claimed {
            Some(value) => value,
            None if is_struct => Value::Map(Vec::new()),
            None => at.live.unwrap_or(&field.default).clone(),
        };
        if unsets && at.rest.is_empty() {
            self.retire(&field.shape, value, &at.path);
            return Ok(());
        }
        self.value(&mut value, &field.shape, at, change)?;
        if !(unsets && value.as_map().is_some_and(<[_]>::is_empty)) {
            put(entries, &field.name, value);
        }
        Ok(())
    }

    fn item(
        &mut self,
        item: &mut Value,
        shape: &Shape,
        at: WritePosition,
        change: StoredChange,
    ) -> Result<(), EditError> {
        let claimed = self.claim(shape, vec![(at.path.clone(), mem::take(item))], &at.path);
        *item = claimed.unwrap_or_else(|| shape.blank(&self.descriptor.definitions));
        self.value(item, shape, at, change)
    }

    /// Takes the value that reaches the code from `main` or the stash, and stashes the rest of `main`.
    fn claim(&mut self, shape: &Shape, mut main: Vec<(Path, Value)>, path: &Path) -> Option<Value> {
        let is_here = |&index: &usize| stash_path(self.descriptor, &self.stash[index].0) == *path;
        let indices: Vec<_> = (0..self.stash.len()).rev().filter(is_here).collect();
        let stashed: Vec<_> = indices.iter().map(|&index| &self.stash[index].1).collect();
        let candidates: Vec<_> = main.iter().map(|(_, value)| value).collect();
        let chosen = choose(shape, &self.descriptor.definitions, &candidates, &stashed);
        let winner = chosen.map(|chosen| match chosen.checked_sub(main.len()) {
            Some(chosen) => self.stash.remove(indices[chosen]).1,
            None => main.remove(chosen).1,
        });
        let entry = |(path, value): (Path, Value)| (path.to_string(), value);
        self.stash.extend(main.into_iter().rev().map(entry));
        winner
    }

    /// Drops a claimed value, and stashes the parts of it that did not reach the code.
    fn retire(&mut self, shape: &Shape, value: Value, path: &Path) {
        let definitions = &self.descriptor.definitions;
        let mut fitter = Fitter::new(self.descriptor, &self.stash);
        fitter.value(shape, &value, None, &At::Start(path));
        let (mut picked, leftovers) = (fitter.picked, fitter.leftovers);
        // Kept in one piece, a list of misfits can come back at its own length.
        let loose = form(shape, definitions, &value) == Some(ValueForm::Loose)
            && fields_of(shape, definitions).is_none();
        if loose && !leftovers.is_empty() {
            self.stash.push((path.to_string(), value));
            return;
        }
        let kept: Vec<_> = leftovers
            .into_iter()
            .rev()
            .map(|left| (left.path.to_string(), left.value.clone()))
            .collect();
        picked.sort_unstable();
        for index in picked.into_iter().rev() {
            self.stash.remove(index);
        }
        self.stash.extend(kept);
    }

    /// Carries on into a value that has a [`form`].
    fn value(
        &mut self,
        value: &mut Value,
        shape: &Shape,
        at: WritePosition,
        change: StoredChange,
    ) -> Result<(), EditError> {
        let descriptor = self.descriptor;
        let definitions = &descriptor.definitions;
        let fields = fields_of(shape, definitions);
        let change = match change {
            StoredChange::Set(new)
                if at.rest.is_empty() && (fields.is_none() || new.as_map().is_none()) =>
            {
                self.retire(shape, mem::replace(value, new), &at.path);
                return Ok(());
            }
            StoredChange::FollowItems(base) if at.rest.is_empty() => {
                if ItemOverrides::of(value).is_none() {
                    *value = ItemOverrides::stored(base, Vec::new());
                }
                return Ok(());
            }
            change => change,
        };
        loop {
            match (form(shape, definitions, value), peel(value)) {
                (Some(ValueForm::Unwrap), Some(inner)) => *value = inner.clone(),
                (Some(ValueForm::Wrap), _) => break *value = Value::List(vec![mem::take(value)]),
                _ => break,
            }
        }
        if is_list(shape) && ItemOverrides::of(value).is_some() {
            return self.overridden_list(value, shape, at, change);
        }
        let next = at.path.0.iter().chain(at.rest.first());
        let absent = EditProblem::Absent.at(&Path(next.cloned().collect()));
        if let Shape::Option(inner) = shape {
            let mut contents = value.as_option().ok_or(absent)?.clone();
            let live = at.live.and_then(Value::as_option);
            self.value(&mut contents, inner, WritePosition { live, ..at }, change)?;
            *value = contents.some();
            return Ok(());
        }
        let Some(step) = at.rest.first() else {
            self.arrive(value, shape, &at, change)?;
            if form(shape, definitions, value) != Some(ValueForm::Direct) {
                self.pin(value, shape, &at.path);
            }
            return Ok(());
        };
        let child = child(shape, definitions, step).ok_or_else(|| absent.clone())?;
        let inner = at.enter(shape, child.step);
        if let Some(variants) = variants_of(shape, definitions) {
            let (name, data) = value.as_variant().ok_or_else(|| absent.clone())?;
            let variant = find(variants, name).ok_or_else(|| absent.clone())?;
            let data = data.cloned().unwrap_or(Value::Map(Vec::new()));
            *value = Value::Map(vec![(variant.name.clone(), data)]);
        }
        match (value, child.field, step) {
            (Value::Map(entries), Some(field), _) => self.field(entries, field, inner, change),
            (Value::Map(entries), None, Step::Key(key)) => {
                let sets_item = matches!((&change, inner.rest), (StoredChange::Set(_), []));
                let adds_key = sets_item && matches!(shape, Shape::Map(_));
                if adds_key && !entries.iter().any(|(name, _)| name == key) {
                    put(entries, key, child.shape.blank(definitions));
                }
                let entry = entries.iter_mut().find(|(name, _)| name == key);
                let (_, item) = entry.ok_or(absent)?;
                self.item(item, child.shape, inner, change)
            }
            (Value::List(items), ..) => {
                let item = item_index(shape, step).and_then(|index| items.get_mut(index));
                self.item(item.ok_or(absent)?, child.shape, inner, change)
            }
            _ => Err(absent),
        }
    }

    /// Changes the struct, list or map at the end of the path.
    fn arrive(
        &mut self,
        value: &mut Value,
        shape: &Shape,
        at: &WritePosition,
        change: StoredChange,
    ) -> Result<(), EditError> {
        let (descriptor, path) = (self.descriptor, &at.path);
        let absent = |path| Err(EditProblem::Absent.at(&path));
        match (shape, value, change) {
            (_, Value::Map(entries), StoredChange::Set(Value::Map(parts))) => {
                for (key, part) in parts {
                    let field = path.key(key).locate(descriptor)?.field;
                    let inner = at.enter(shape, Step::Key(field.name.clone()));
                    self.field(entries, field, inner, StoredChange::Set(part))?;
                }
            }
            (Shape::List(_), Value::List(items), StoredChange::InsertItem(index, item)) => {
                if index > items.len() {
                    return absent(path.index(index));
                }
                items.insert(index, item);
                self.shift(path, |old| {
                    vec![Step::Index(old + usize::from(old >= index))]
                });
            }
            (Shape::List(inner), Value::List(items), StoredChange::RemoveItem(index)) => {
                if index >= items.len() {
                    return absent(path.index(index));
                }
                self.remove(inner, items.remove(index), path.index(index));
                // What is left of the item must not pass to the one that takes its place.
                self.shift(path, |old| match old == index {
                    true => vec![Step::Key(REMOVED_KEY.into()), Step::Index(old)],
                    false => vec![Step::Index(old - usize::from(old > index))],
                });
            }
            (
                Shape::List(_) | Shape::Array(..),
                Value::List(items),
                StoredChange::MoveItem(from, to),
            ) => {
                if from.max(to) >= items.len() {
                    return absent(path.index(from.max(to)));
                }
                let item = items.remove(from);
                items.insert(to, item);
                self.shift(path, |old| {
                    let without = old - usize::from(old > from);
                    let pushed = without + usize::from(without >= to);
                    vec![Step::Index(if old == from { to } else { pushed })]
                });
            }
            (
                Shape::Map(_),
                Value::Map(entries),
                StoredChange::InsertKey(key, _) | StoredChange::RenameKey(_, key),
            ) if entries.iter().any(|(name, _)| name == key) => {
                return Err(EditProblem::KeyExists.at(&path.key(key)));
            }
            (Shape::Map(_), Value::Map(entries), StoredChange::InsertKey(key, item)) => {
                put(entries, key, item)
            }
            (Shape::Map(inner), Value::Map(entries), StoredChange::RemoveKey(key)) => {
                let Some(item) = take(entries, key) else {
                    return absent(path.key(key));
                };
                self.remove(inner, item, path.key(key));
            }
            (Shape::Map(_), Value::Map(entries), StoredChange::RenameKey(from, to)) => {
                let Some(item) = take(entries, from) else {
                    return absent(path.key(from));
                };
                put(entries, to, item);
                self.restep(path, |old| {
                    matches!(old, Step::Key(key) if key == from).then(|| vec![Step::Key(to.into())])
                });
            }
            _ => {
                let name = shape.name(&descriptor.definitions);
                return Err(EditProblem::WrongContainer(name).at(path));
            }
        }
        Ok(())
    }

    /// Makes the first item of a list or map canonical. With no such item left, the container
    /// could be read as something else, or give way to a stashed one.
    fn pin(&mut self, container: &mut Value, shape: &Shape, path: &Path) {
        let (first, shape) = match (shape, container) {
            (Shape::List(item) | Shape::Array(item, _), Value::List(items)) => {
                (items.first_mut().map(|first| (path.index(0), first)), item)
            }
            (Shape::Map(item), Value::Map(entries)) => {
                let first = entries.first_mut();
                (first.map(|(key, first)| (path.key(&*key), first)), item)
            }
            _ => return,
        };
        let Some((path, first)) = first else { return };
        let old = mem::replace(first, shape.blank(&self.descriptor.definitions));
        if let Some(old) = self.claim(shape, vec![(path.clone(), old)], &path) {
            let mut fitter = Fitter::new(self.descriptor, &self.stash);
            if let Some(fitted) = fitter.value(shape, &old, None, &At::Start(&path)) {
                *first = fitted;
            }
            self.retire(shape, old, &path);
        }
    }

    fn remove(&mut self, shape: &Shape, item: Value, path: Path) {
        if let Some(item) = self.claim(shape, vec![(path.clone(), item)], &path) {
            self.retire(shape, item, &path);
        }
    }

    fn shift(&mut self, list: &Path, new_steps: impl Fn(usize) -> Vec<Step>) {
        self.restep(list, |step| match step {
            Step::Index(index) => Some(new_steps(*index)),
            Step::Key(_) => None,
        });
    }

    /// Replaces the step after `container` in the paths of stashed values.
    fn restep(&mut self, container: &Path, new_steps: impl Fn(&Step) -> Option<Vec<Step>>) {
        let depth = container.0.len();
        for (key, _) in &mut self.stash {
            let mut path = stash_path(self.descriptor, key);
            if path.starts_with(container)
                && let Some(steps) = path.0.get(depth).and_then(&new_steps)
            {
                path.0.splice(depth..=depth, steps);
                *key = path.to_string();
            }
        }
    }
}

fn take(entries: &mut Vec<(String, Value)>, key: &str) -> Option<Value> {
    let index = entries.iter().position(|(name, _)| name == key)?;
    Some(entries.remove(index).1)
}

/// Inserts in the order of keys, which is the order in files.
fn put(entries: &mut Vec<(String, Value)>, key: &str, value: Value) {
    let later = entries.iter().position(|(name, _)| name.as_str() > key);
    entries.insert(later.unwrap_or(entries.len()), (key.into(), value));
}
