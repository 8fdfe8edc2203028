//! Changes a list that is stored as [`ItemOverrides`].

use std::mem;

use tenon_schema::{FastSet, Path, Shape, Value};

use super::{StoredChange, WritePosition, Writer};
use crate::fit::{At, Fitter};
use crate::items::{is_list, joined, key_path, part_mut};
use crate::path::in_current_names;
use crate::{EditError, EditProblem, ItemOverrides, Locate, fields_of};

/// Overrides, by whole paths in current names.
type Overrides = Vec<(Path, Value)>;

impl<'a> Writer<'a> {
    /// A change inside an item is one more override. One to the list itself stores it whole.
    pub(super) fn overridden_list(
        &mut self,
        value: &mut Value,
        shape: &Shape,
        at: WritePosition,
        change: StoredChange,
    ) -> Result<(), EditError> {
        let mut fitter = Fitter::new(self.descriptor, &self.stash);
        let list = fitter.value(shape, value, None, &At::Start(&at.path));
        let (Some(mut list), Some(stored)) = (list, ItemOverrides::of(value)) else {
            return Err(EditProblem::Absent.at(&at.path));
        };
        if at.rest.is_empty() {
            self.retire(shape, mem::replace(value, list), &at.path);
            return self.value(value, shape, at, change);
        }
        let whole_path =
            |key| in_current_names(joined(&at.path, &key_path(key).0), self.descriptor);
        let overrides = stored.set.iter();
        let mut overrides =
            Vec::from_iter(overrides.map(|(key, it)| (whole_path(key), it.clone())));
        let (target, depth) = (joined(&at.path, at.rest), at.path.0.len());
        self.change_item(&mut overrides, (shape, &mut list), depth, &target, change)?;

        let (mut set, mut keys) = (Vec::new(), FastSet::default());
        for (path, value) in overrides {
            let key = Path(path.0[depth..].to_vec()).to_string();
            // Two that were under different names now have one.
            match keys.insert(key.clone()) {
                true => set.push((key, value)),
                false => self.stash.push((path.to_string(), value)),
            }
        }
        *value = match set.is_empty() {
            true => Value::Map(Vec::new()),
            false => ItemOverrides::stored(stored.base.clone(), set),
        };
        Ok(())
    }

    /// `list` is what the code gets now, and its path is the first `depth` steps of `target`.
    fn change_item(
        &mut self,
        overrides: &mut Overrides,
        (list_shape, list): (&Shape, &mut Value),
        depth: usize,
        target: &Path,
        change: StoredChange,
    ) -> Result<(), EditError> {
        let (descriptor, definitions) = (self.descriptor, &self.descriptor.definitions);
        let (path, shape) = self.stored_part(overrides, depth, target)?;
        let live = part_mut(list_shape, definitions, list, &path.0[depth..]).cloned();
        let live = live.ok_or_else(|| EditProblem::Absent.at(&path))?;
        let is_struct = fields_of(shape, definitions).is_some();
        let own = Vec::from_iter(overrides.extract_if(.., |(other, _)| *other == path));
        let own = self.claim(shape, own, &path);
        let change = match change {
            StoredChange::Set(Value::Map(fields))
                if is_struct && own.is_none() && path == *target =>
            {
                return fields.into_iter().try_for_each(|(name, value)| {
                    let target = in_current_names(target.key(name), descriptor);
                    let change = StoredChange::Set(value);
                    self.change_item(overrides, (list_shape, list), depth, &target, change)
                });
            }
            change => change,
        };
        // Those inside it are part of `live`, or are taken back with it.
        let is_inside = |(inner, _): &mut (Path, Value)| inner.starts_with(&path);
        let (unsets, rest) = (
            matches!(change, StoredChange::Unset),
            &target.0[path.0.len()..],
        );
        let ends_here = unsets && rest.is_empty();
        if ends_here || !is_struct {
            for (inner, value) in Vec::from_iter(overrides.extract_if(.., is_inside)) {
                match inner.locate(descriptor) {
                    Ok(place) => self.remove(place.shape, value, inner),
                    Err(_) => self.stash.push((inner.to_string(), value)),
                }
            }
        }
        if ends_here {
            own.into_iter().for_each(|it| self.retire(shape, it, &path));
            return Ok(());
        }
        let mut value = match own {
            Some(value) => value,
            None if is_struct => Value::Map(Vec::new()),
            None => live.clone(),
        };
        let at = WritePosition {
            path: path.clone(),
            rest,
            live: Some(&live),
        };
        self.value(&mut value, shape, at, change)?;
        if !(unsets && value.as_map().is_some_and(<[_]>::is_empty)) {
            overrides.push((path, value));
        }
        Ok(())
    }

    /// The start of `target` that is, or is to be, one override.
    fn stored_part(
        &self,
        overrides: &Overrides,
        depth: usize,
        target: &Path,
    ) -> Result<(Path, &'a Shape), EditError> {
        let (descriptor, mut length) = (self.descriptor, depth + 1);
        loop {
            let path = Path(target.0[..length].to_vec());
            let shape = path.locate(descriptor)?.shape;
            let has_parts = is_list(shape) || fields_of(shape, &descriptor.definitions).is_some();
            if path == *target || !has_parts || overrides.iter().any(|(it, _)| *it == path) {
                return Ok((path, shape));
            }
            length += 1;
        }
    }
}
