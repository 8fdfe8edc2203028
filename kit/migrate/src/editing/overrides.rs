//! Prepares a block that lies over a prefab's for edits, so that its lists go on following the prefab.
//!
//! Everywhere here, `inherited` is the canonical value that the layers below give the attribute.

use tenon_schema::{Definition, FastSet, Field, Path, Shape, Step, TypeDescriptor, Value};

use super::block::rename_inside;
use super::write::{StoredChange, write};
use crate::fit::{At, Fitter, stash_path};
use crate::items::{ItemTracker, is_list, joined, key_path, removed_path};
use crate::path::{child, without_options};
use crate::{
    EditError, ItemOverrides, Locate, Named, Stored, changed_parts, fields_of, fit, fit_value,
    value_in,
};

impl Stored {
    /// The most parts that one change overrides one by one. Beyond that, it stores lists whole.
    pub const MAX_CHANGED_PARTS: usize = 256;

    /// Gives the overrides of items in the attribute `field` the indices that those items have now.
    /// Those whose item has gone move to [`Stored::unused`]. What the code gets stays the same.
    ///
    /// Paths that are given to a block's other methods, or come from them, hold only after this.
    pub fn rebase(&mut self, descriptor: &TypeDescriptor, field: usize, inherited: &Value) {
        self.rebase_lists(descriptor, field, inherited, false);
    }

    /// As [`Stored::rebase`], when it is known that no item has come, gone or moved since the last.
    pub fn rebase_in_place(
        &mut self,
        descriptor: &TypeDescriptor,
        field: usize,
        inherited: &Value,
    ) {
        self.rebase_lists(descriptor, field, inherited, true);
    }

    /// Call this before an edit that gives `path` a value. If that is inside an item of a list that
    /// the block does not set, the edit then overrides only its part of the item.
    pub fn follow_items(
        &mut self,
        descriptor: &TypeDescriptor,
        path: &Path,
        inherited: &Value,
    ) -> Result<(), EditError> {
        let place = path.locate(descriptor)?;
        let list = Path(place.path.0[..place.stored_steps].to_vec());
        if list == place.path || !is_list(list.locate(descriptor)?.shape) {
            return Ok(());
        }
        match list.get(descriptor, inherited) {
            Some(base) if !self.is_set(descriptor, &list) => {
                let change = StoredChange::FollowItems(base.clone());
                write(self, descriptor, &list, change, None)
            }
            _ => Ok(()),
        }
    }

    /// As [`Stored::set_difference`], with overrides inside lists that have kept their length.
    /// `before` is what the block gives over `inherited`.
    pub fn override_difference(
        &mut self,
        descriptor: &TypeDescriptor,
        field: usize,
        inherited: &Value,
        [before, after]: [&Value; 2],
    ) -> Result<(), EditError> {
        let Field { name, shape, .. } = &descriptor.fields[field];
        let definitions = &descriptor.definitions;
        let parts = changed_parts(shape, definitions, &Path::field(name), [before, after]);
        let mut changed = self.clone();
        changed.rebase(descriptor, field, inherited);
        if parts.len() > Self::MAX_CHANGED_PARTS {
            changed.set_difference(descriptor, field, before, after)?;
        } else {
            let (set, mut written) = (changed.set_paths_in(descriptor, field), FastSet::default());
            for (path, _) in &parts {
                // What is stored whole is written once.
                let path = set.iter().find(|it| path.starts_with(it)).unwrap_or(path);
                if let Some(value) = path.get(descriptor, after).filter(|_| written.insert(path)) {
                    changed.follow_items(descriptor, path, inherited)?;
                    changed.set(descriptor, path, value.clone(), before)?;
                }
            }
        }
        *self = changed;
        Ok(())
    }

    /// Stores the lists of the attribute `field` whole, for when no layer below has their items.
    pub fn detach_items(
        &mut self,
        descriptor: &TypeDescriptor,
        field: usize,
    ) -> Result<(), EditError> {
        let values = fit(descriptor, self, None).values;
        let whole = value_in(descriptor, &values, field);
        let mut detached = FastSet::default();
        for path in self.set_paths_in(descriptor, field) {
            let list = Path(path.0[..path.locate(descriptor)?.stored_steps].to_vec());
            if let Some(items) = list.get(descriptor, whole).filter(|_| list != path)
                && detached.insert(list.clone())
            {
                self.set(descriptor, &list, items.clone(), whole)?;
            }
        }
        Ok(())
    }

    fn rebase_lists(
        &mut self,
        descriptor: &TypeDescriptor,
        field: usize,
        inherited: &Value,
        is_in_place: bool,
    ) {
        let field = &descriptor.fields[field];
        let mut picked = Vec::new();
        if !self.unused.is_empty() {
            let mut fitter = Fitter::new(descriptor, &self.unused);
            fitter.field(field, &self.values, &field.default, &At::Top);
            picked = fitter.picked;
        }
        let mut rebaser = Rebaser {
            descriptor,
            inherited,
            is_in_place,
            stash: &mut self.unused,
        };
        rebaser.field(field, &mut self.values, &Path::default());
        for index in picked {
            let path = stash_path(descriptor, &rebaser.stash[index].0);
            let mut value = std::mem::take(&mut rebaser.stash[index].1);
            if let Ok(place) = path.locate(descriptor) {
                rebaser.list(place.shape, &path, &mut value);
            }
            rebaser.stash[index].1 = value;
        }
    }
}

struct Rebaser<'a> {
    descriptor: &'a TypeDescriptor,
    inherited: &'a Value,
    is_in_place: bool,
    stash: &'a mut Vec<(String, Value)>,
}

impl Rebaser<'_> {
    fn field(&mut self, field: &Field, entries: &mut Vec<(String, Value)>, outer: &Path) {
        let mut names = field.names();
        let Some(index) = names.find_map(|name| entries.iter().position(|(key, _)| key == name))
        else {
            return;
        };
        let (path, value) = (outer.key(&field.name), &mut entries[index].1);
        match (fields_of(&field.shape, &self.descriptor.definitions), value) {
            (Some(fields), Value::Map(entries)) => {
                (fields.iter()).for_each(|field| self.field(field, entries, &path))
            }
            (_, value) => {
                self.list(&field.shape, &path, value);
                if ItemOverrides::of(value).is_some_and(|it| it.set.is_empty()) {
                    entries.remove(index);
                }
            }
        }
    }

    fn list(&mut self, shape: &Shape, path: &Path, value: &mut Value) {
        let (descriptor, definitions) = (self.descriptor, &self.descriptor.definitions);
        let Some(overrides) = ItemOverrides::of(value).filter(|_| is_list(shape)) else {
            return;
        };
        let fitted = fit_value(shape, definitions, overrides.base);
        let Some(((base, _), now)) = fitted.zip(path.get(descriptor, self.inherited)) else {
            return;
        };
        let base = if self.is_in_place { now } else { &base };
        let mut tracker = ItemTracker::new(shape, definitions, base, now);
        for (key, _) in self.stash.iter_mut() {
            let stashed = stash_path(descriptor, key);
            if let Some(inner @ [Step::Index(_), ..]) = stashed.0.strip_prefix(&path.0[..]) {
                let inner = Path(inner.to_vec());
                let moved = tracker.track(&inner).map(|part| joined(path, &part.new.0));
                *key = (moved.unwrap_or_else(|| removed_path(path, &inner))).to_string();
            }
        }
        let mut parts = Vec::new();
        for (key, value) in overrides.set.iter().rev() {
            let inner = key_path(key);
            match tracker.track(&inner) {
                Some(part) => parts.push((part.old != inner, part.new, value.clone())),
                None => (self.stash).push((removed_path(path, &inner).to_string(), value.clone())),
            }
        }
        // Of two values for one part, that under the current names stays.
        parts.sort_by_key(|&(has_earlier_name, ..)| has_earlier_name);
        let (mut set, mut taken) = (Vec::new(), FastSet::default());
        for (_, inner, value) in parts {
            match taken.insert(inner.clone()) {
                true => set.push((inner.to_string(), value)),
                false => self.stash.push((joined(path, &inner.0).to_string(), value)),
            }
        }
        *value = ItemOverrides::stored(now.clone(), set);
    }
}

/// Rewrites the earlier names in a list's overrides and in their base, and says whether there were any.
pub(super) fn rename_overrides(
    shape: &Shape,
    definitions: &[Definition],
    value: &mut Value,
) -> bool {
    let Some(overrides) = ItemOverrides::of(value) else {
        return false;
    };
    let (mut base, mut set) = (overrides.base.clone(), overrides.set.to_vec());
    let mut renamed = rename_inside(shape, definitions, &mut base);
    let mut keys = FastSet::from_iter(set.iter().map(|(key, _)| key.clone()));
    for (key, value) in &mut set {
        let (mut path, mut shape) = (key_path(key), Some(shape));
        for step in &mut path.0 {
            let inner = shape.and_then(|it| child(without_options(it).0, definitions, step));
            shape = inner.as_ref().map(|it| it.shape);
            if let Some(inner) = inner {
                *step = inner.step;
            }
        }
        renamed |= shape.is_some_and(|shape| rename_inside(shape, definitions, value));
        if keys.insert(path.to_string()) {
            (*key, renamed) = (path.to_string(), true);
        }
    }
    *value = ItemOverrides::stored(base, set);
    renamed
}
