//! Lays one block over another, or only its unused values.

use crate::{EditError, Locate, Named, Stored, fields_of, find, fit, fit_value, value_in};
use tenon_schema::{Assignment, Definition, Field, Path, TypeDescriptor, Value};

impl Stored {
    /// One block that gives, over `below`, what `upper` gives over this one. It has the unused
    /// values of both. Both must be at their type's version.
    pub fn flattened(
        &self,
        descriptor: &TypeDescriptor,
        below: Option<&[Assignment]>,
        upper: &Self,
    ) -> Result<Self, EditError> {
        let lower_values = fit(descriptor, self, below.map(<[_]>::to_vec)).values;
        let values = fit(descriptor, upper, Some(lower_values.clone())).values;
        let (mut flat, mut rest) = (self.clone(), upper.clone());
        for field in 0..descriptor.fields.len() {
            let [before, after] =
                [&lower_values, &values].map(|it| value_in(descriptor, it, field));
            let below = below.map(|it| value_in(descriptor, it, field));
            rest.rebase(descriptor, field, before);
            if let Some(below) = below {
                flat.rebase(descriptor, field, below);
            }
            for path in rest.set_paths_in(descriptor, field) {
                if let Some(below) = below {
                    flat.follow_items(descriptor, &path, below)?;
                }
                let value = path.get(descriptor, after).cloned().unwrap_or_default();
                flat.set(descriptor, &path, value, before)?;
                rest.unset(descriptor, &path)?;
            }
        }
        flat.version = flat.version.max(upper.version);
        flat.adopt_unused(descriptor, &rest);
        Ok(flat)
    }

    /// Takes over the values of `newer` that do not reach the code, as if they had been set here
    /// while they still fitted. What they displace moves to [`Stored::unused`], from where it goes
    /// on reaching the code until they fit again. Both blocks must be at one version.
    pub fn adopt_unused(&mut self, descriptor: &TypeDescriptor, newer: &Self) {
        let mut overlay = Overlay {
            definitions: &descriptor.definitions,
            displaced: newer.unused.clone(),
        };
        let top = Path::default();
        overlay.fields(&descriptor.fields, &mut self.values, &newer.values, &top);
        for entry in overlay.displaced {
            if !self.unused.contains(&entry) {
                self.unused.push(entry);
            }
        }
    }
}

struct Overlay<'a> {
    definitions: &'a [Definition],
    displaced: Vec<(String, Value)>,
}

impl Overlay<'_> {
    fn fields(
        &mut self,
        fields: &[Field],
        entries: &mut Vec<(String, Value)>,
        newer: &[(String, Value)],
        outer: &Path,
    ) {
        for (key, value) in newer {
            let field = find(fields, key);
            let fitted = field.and_then(|field| fit_value(&field.shape, self.definitions, value));
            if fitted.as_ref().is_some_and(|(_, left)| left.is_empty()) {
                continue;
            }
            let names_it = |name: &str| field.map_or(name == key, |field| field.answers_to(name));
            let inner = field.and_then(|field| fields_of(&field.shape, self.definitions));
            let (mut own, mut new) = (Vec::new(), value.clone());
            own.extend(entries.extract_if(.., |(name, _)| names_it(name)));
            if let Some((inner, newer)) = inner.zip(value.as_map()) {
                // A struct holds only the fields that were set, so the others stay.
                let map = own.iter().position(|(_, value)| value.as_map().is_some());
                let mut merged = match map.map(|index| own.remove(index).1) {
                    Some(Value::Map(entries)) => entries,
                    _ => Vec::new(),
                };
                self.fields(inner, &mut merged, newer, &outer.key(key));
                new = Value::Map(merged);
            }
            // What fits of the new value is no loss.
            own.retain(|(_, old)| *old != new && fitted.as_ref().is_none_or(|it| it.0 != *old));
            let aside = |(name, old)| (outer.key(name).to_string(), old);
            self.displaced.extend(own.into_iter().map(aside));
            let index = entries.partition_point(|(name, _)| name < key);
            entries.insert(index, (key.clone(), new));
        }
    }
}
