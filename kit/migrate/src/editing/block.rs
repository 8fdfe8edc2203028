//! The edits that can be made to a block.

use super::overrides::rename_overrides;
use super::write::{StoredChange, write};
use crate::fit::{At, Fitter, stash_path};
use crate::form::{ValueForm, form, peel};
use crate::items::is_list;
use crate::{
    EditError, EditProblem, ItemOverrides, Locate, Named, Stored, check_edit, fields_of, find, fit,
    fit_value, item_shape, needs_upgrade, variants_of,
};
use tenon_schema::{Assignment, Definition, Field, Path, Shape, TypeDescriptor, Value};

impl Stored {
    /// Whether this block gives a value to the part at `path`, or to anything inside it.
    pub fn is_set(&self, descriptor: &TypeDescriptor, path: &Path) -> bool {
        let Ok(place) = path.locate(descriptor) else {
            return false;
        };
        let set_paths = self.set_paths_in(descriptor, place.attribute);
        (set_paths.iter()).any(|set| set.starts_with(&place.path) || place.path.starts_with(set))
    }

    /// The paths that it sets, down to the values that are stored whole.
    pub fn set_paths(&self, descriptor: &TypeDescriptor) -> Vec<Path> {
        let attributes = 0..descriptor.fields.len();
        (attributes.flat_map(|it| self.set_paths_in(descriptor, it))).collect()
    }

    pub(super) fn set_paths_in(&self, descriptor: &TypeDescriptor, attribute: usize) -> Vec<Path> {
        let field = &descriptor.fields[attribute];
        let mut fitter = Fitter::new(descriptor, &self.unused);
        fitter.set_paths = Some(Vec::new());
        fitter.field(field, &self.values, &field.default, &At::Top);
        fitter.set_paths.unwrap_or_default()
    }

    /// `path` in current names; or if it leads inside a value that is stored whole, that value's.
    pub fn stored_path(&self, descriptor: &TypeDescriptor, path: &Path) -> Result<Path, EditError> {
        let place = path.locate(descriptor)?;
        let mut set_paths = self.set_paths_in(descriptor, place.attribute).into_iter();
        let whole = set_paths.find(|set| place.path.starts_with(set));
        Ok(whole.unwrap_or(place.path))
    }

    /// Stores a canonical value. Of a struct, only the given fields are set; a missing map key is added.
    pub fn set(
        &mut self,
        descriptor: &TypeDescriptor,
        path: &Path,
        value: Value,
        live: &Value,
    ) -> Result<(), EditError> {
        write(self, descriptor, path, StoredChange::Set(value), Some(live))
    }

    /// Makes a part follow the layer below, or the default. For a path inside a value that is
    /// stored whole, that is all of the value: see [`Stored::stored_path`].
    pub fn unset(&mut self, descriptor: &TypeDescriptor, path: &Path) -> Result<(), EditError> {
        let path = self.stored_path(descriptor, path)?;
        if !self.is_set(descriptor, &path) {
            return Ok(());
        }
        write(self, descriptor, &path, StoredChange::Unset, None)
    }

    /// Inserts `item` into the list at `path`, before `index`.
    pub fn insert_item(
        &mut self,
        descriptor: &TypeDescriptor,
        path: &Path,
        index: usize,
        item: Value,
        live: &Value,
    ) -> Result<(), EditError> {
        let change = StoredChange::InsertItem(index, item);
        write(self, descriptor, path, change, Some(live))
    }

    /// Removes an item from the list at `path`. Its unused parts stay, under `path.removed[index]`.
    pub fn remove_item(
        &mut self,
        descriptor: &TypeDescriptor,
        path: &Path,
        index: usize,
        live: &Value,
    ) -> Result<(), EditError> {
        let change = StoredChange::RemoveItem(index);
        write(self, descriptor, path, change, Some(live))
    }

    /// Moves an item of the list or array at `path`, so that it ends up at the index `to`.
    pub fn move_item(
        &mut self,
        descriptor: &TypeDescriptor,
        path: &Path,
        from: usize,
        to: usize,
        live: &Value,
    ) -> Result<(), EditError> {
        let change = StoredChange::MoveItem(from, to);
        write(self, descriptor, path, change, Some(live))
    }

    /// Adds a new key to the map at `path`.
    pub fn insert_key(
        &mut self,
        descriptor: &TypeDescriptor,
        path: &Path,
        key: &str,
        item: Value,
        live: &Value,
    ) -> Result<(), EditError> {
        let change = StoredChange::InsertKey(key, item);
        write(self, descriptor, path, change, Some(live))
    }

    /// Removes a key from the map at `path`. Unused parts of its value stay.
    pub fn remove_key(
        &mut self,
        descriptor: &TypeDescriptor,
        path: &Path,
        key: &str,
        live: &Value,
    ) -> Result<(), EditError> {
        let change = StoredChange::RemoveKey(key);
        write(self, descriptor, path, change, Some(live))
    }

    /// Renames a key of the map at `path` to one that is free.
    pub fn rename_key(
        &mut self,
        descriptor: &TypeDescriptor,
        path: &Path,
        from: &str,
        to: &str,
        live: &Value,
    ) -> Result<(), EditError> {
        if from == to {
            return Ok(());
        }
        let change = StoredChange::RenameKey(from, to);
        write(self, descriptor, path, change, Some(live))
    }

    /// Stores the struct paths at which two canonical values of the attribute `field` differ.
    pub fn set_difference(
        &mut self,
        descriptor: &TypeDescriptor,
        field: usize,
        before: &Value,
        after: &Value,
    ) -> Result<(), EditError> {
        let field = &descriptor.fields[field];
        match difference(&field.shape, &descriptor.definitions, Some(before), after) {
            Some(changed) => self.set(descriptor, &Path::field(&field.name), changed, before),
            None => Ok(()),
        }
    }

    /// Gives the unused value that [`fit`] reports at `from` to the part at `to`, checking it as
    /// a user's edit. `live` is the value of the attribute that `to` starts at.
    pub fn move_unused(
        &mut self,
        descriptor: &TypeDescriptor,
        from: &Path,
        to: &Path,
        live: &Value,
    ) -> Result<(), EditError> {
        let mut moved = self.clone();
        let value = moved.discard_unused(descriptor, from)?;
        let shape = to.locate(descriptor)?.shape;
        let converted = fit_value(shape, &descriptor.definitions, &value);
        let value = check_edit(descriptor, to, value).or_else(|error| match converted {
            Some((converted, unused)) if unused.is_empty() => check_edit(descriptor, to, converted),
            _ => Err(error),
        })?;
        moved.set(descriptor, to, value, live)?;
        *self = moved;
        Ok(())
    }

    /// Removes and returns the unused value that [`fit`] reports at `path`.
    pub fn discard_unused(
        &mut self,
        descriptor: &TypeDescriptor,
        path: &Path,
    ) -> Result<Value, EditError> {
        let mut fitter = Fitter::new(descriptor, &self.unused);
        fitter.attributes(descriptor, &self.values, Vec::new());
        let leftovers = fitter.finish(descriptor);
        let found = leftovers.into_iter().find(|it| it.path == *path);
        let found = found.ok_or_else(|| EditProblem::NotUnused.at(path))?;
        let (value, replacement) = (found.value, found.replacement);
        let cut = ValueReplacer {
            target: replacement.as_ref().map_or(value, |(target, _)| target),
            replacement: replacement.as_ref().map(|(_, new)| new),
        };
        let value = value.clone();
        (self.values, self.unused) = (cut.entries(&self.values), cut.entries(&self.unused));
        Ok(value)
    }

    /// Rewrites earlier names of fields and variants at every depth, and says whether there were
    /// any. No value changes. A block that [needs an upgrade](needs_upgrade) is left alone, as its
    /// migrate function expects the names of its version.
    pub fn rename_to_current(&mut self, descriptor: &TypeDescriptor) -> bool {
        if needs_upgrade(descriptor, self) {
            return false;
        }
        let definitions = &descriptor.definitions;
        let mut renamed = rename_fields(&descriptor.fields, definitions, &mut self.values);
        for (key, value) in &mut self.unused {
            let path = stash_path(descriptor, key);
            renamed |= rename(key, &path.to_string());
            if let Ok(place) = path.locate(descriptor) {
                renamed |= rename_inside(place.shape, definitions, value);
            }
        }
        renamed
    }
}

/// The whole value that an attribute has once the part at `path` is set; `live` is what it has now.
pub fn apply_edit(
    descriptor: &TypeDescriptor,
    path: &Path,
    value: Value,
    live: &Value,
) -> Result<Value, EditError> {
    let field = &descriptor.fields[path.locate(descriptor)?.attribute];
    let mut stored = Stored {
        values: vec![(field.name.clone(), live.clone())],
        ..Stored::new(descriptor)
    };
    stored.set(descriptor, path, value, live)?;
    let fitted = fit(descriptor, &stored, None).values.pop();
    Ok(fitted.ok_or_else(|| EditProblem::Absent.at(path))?.value)
}

/// `after`, without the struct fields in which it equals `before`.
fn difference(
    shape: &Shape,
    definitions: &[Definition],
    before: Option<&Value>,
    after: &Value,
) -> Option<Value> {
    if before == Some(after) {
        return None;
    }
    let Some(fields) = fields_of(shape, definitions) else {
        return Some(after.clone());
    };
    let changed = fields.iter().filter_map(|field| {
        let before = before.and_then(|before| before.get(&field.name));
        let changed = difference(&field.shape, definitions, before, after.get(&field.name)?)?;
        Some((field.name.clone(), changed))
    });
    Some(Value::Map(changed.collect()))
}

/// Copies values, except for the one at the address `target`, which is replaced or left out.
struct ValueReplacer<'a> {
    target: &'a Value,
    replacement: Option<&'a Value>,
}

impl ValueReplacer<'_> {
    fn entries(&self, entries: &[(String, Value)]) -> Vec<(String, Value)> {
        entries
            .iter()
            .filter_map(|(key, value)| Some((key.clone(), self.value(value)?)))
            .collect()
    }

    fn value(&self, value: &Value) -> Option<Value> {
        match value {
            _ if std::ptr::eq(value, self.target) => self.replacement.cloned(),
            Value::List(items) => Some(Value::List(
                items.iter().filter_map(|item| self.value(item)).collect(),
            )),
            Value::Map(entries) => Some(Value::Map(self.entries(entries))),
            _ => Some(value.clone()),
        }
    }
}

fn rename(name: &mut String, current: &str) -> bool {
    let differs = name != current;
    if differs {
        *name = current.into();
    }
    differs
}

fn rename_fields(
    fields: &[Field],
    definitions: &[Definition],
    entries: &mut [(String, Value)],
) -> bool {
    let mut renamed = false;
    for field in fields {
        // Only the foremost name is rewritten: the others' values would have no key left.
        let mut names = field.names();
        if let Some(index) = names.find_map(|name| entries.iter().position(|(key, _)| key == name))
        {
            let (key, value) = &mut entries[index];
            renamed |= rename(key, &field.name) | rename_inside(&field.shape, definitions, value);
        }
    }
    renamed
}

pub(super) fn rename_inside(shape: &Shape, definitions: &[Definition], value: &mut Value) -> bool {
    let Some(form) = form(shape, definitions, value) else {
        return false;
    };
    if form == ValueForm::Direct && is_list(shape) && ItemOverrides::of(value).is_some() {
        return rename_overrides(shape, definitions, value);
    }
    let wrapped = peel(value).is_some();
    let inside = |shape, value: &mut Value| rename_inside(shape, definitions, value);
    let variant_named = |name: &str| find(variants_of(shape, definitions)?, name);
    match (form, shape, value) {
        (ValueForm::Unwrap, _, Value::List(items)) => inside(shape, &mut items[0]),
        (ValueForm::Unwrap, _, Value::Map(entries)) => inside(shape, &mut entries[0].1),
        (_, Shape::Option(inner), Value::Map(entries)) if wrapped => {
            inside(inner, &mut entries[0].1)
        }
        (ValueForm::Wrap, Shape::List(inner), value) | (_, Shape::Option(inner), value) => {
            inside(inner, value)
        }
        (_, _, Value::List(items)) => {
            let shapes = (0..).map_while(|index| item_shape(shape, index));
            let items = items.iter_mut().zip(shapes);
            items.fold(false, |any, (item, shape)| any | inside(shape, item))
        }
        (_, Shape::Map(item), Value::Map(entries)) => entries
            .iter_mut()
            .fold(false, |renamed, (_, value)| renamed | inside(item, value)),
        (_, _, Value::String(name)) => variant_named(name).is_some_and(|it| rename(name, &it.name)),
        (_, _, Value::Map(entries)) => match fields_of(shape, definitions) {
            Some(fields) => rename_fields(fields, definitions, entries),
            None => {
                let (name, data) = &mut entries[0];
                variant_named(name).is_some_and(|variant| {
                    let shape = variant.data.as_ref();
                    rename(name, &variant.name) | shape.is_some_and(|shape| inside(shape, data))
                })
            }
        },
        _ => false,
    }
}

/// The value that a component gives an attribute, or else its default.
pub fn value_in<'a>(
    descriptor: &'a TypeDescriptor,
    values: &'a [Assignment],
    field: usize,
) -> &'a Value {
    let given = values.iter().find(|it| it.field as usize == field);
    given.map_or(&descriptor.fields[field].default, |it| &it.value)
}
