//! Fits a saved game to the type that loads it, and keeps what does not fit across the next save.

mod carry;
mod layout;
#[cfg(test)]
mod tests;

use std::convert::Infallible;

use self::carry::{PartKind, SavedPart, carry};
use super::fit::Fitter;
use super::path::without_options;
use super::{Stored, Unused, fields_of, fit, upgrade};
use tenon_schema::{Attribute, Field, SaveVersion, Shape, Shapes, TypeDescriptor, Value};

/// A save is fitted as a component whose one attribute has this name.
const ROOT: &str = "value";

/// How one type is loaded from the store of saved games, and saved to it.
pub struct SaveFormat {
    descriptor: TypeDescriptor,
    migrate: Option<fn(u32, Value) -> Value>,
}

/// A saved game, fitted to a type.
#[derive(Clone, Debug, PartialEq)]
pub struct LoadedSave {
    /// The canonical value, unless nothing fits at all.
    pub value: Option<Value>,
    /// What does not reach the code. An empty path stands for the whole value.
    pub unused: Vec<Unused>,
}

impl SaveFormat {
    /// The format of `T`. A save has one version, so the error names a struct inside `T` that has
    /// its own: its migrate function would never run.
    pub fn of<T: Attribute>() -> Result<Self, String> {
        let mut shapes = Shapes::default();
        Self::new(T::shape(&mut shapes), shapes)
    }

    fn new(shape: Shape, shapes: Shapes) -> Result<Self, String> {
        let versions = shapes.save_versions().to_vec();
        let (definitions, mut version) = (shapes.finish(), SaveVersion::default());
        for (versioned, its_version) in versions {
            if versioned != *without_options(&shape).0 {
                return Err(format!(
                    "`{}` has a version, so it cannot be saved inside `{}`; save it under a key of \
                     its own, or give the version to the outermost struct",
                    versioned.name(&definitions),
                    shape.name(&definitions)
                ));
            }
            version = its_version;
        }
        let descriptor = TypeDescriptor {
            version: version.number,
            migrates: version.migrate.is_some(),
            fields: vec![Field::new(ROOT, shape)],
            definitions,
            ..TypeDescriptor::default()
        };
        Ok(Self {
            descriptor,
            migrate: version.migrate,
        })
    }

    /// Migrates and fits what the store holds.
    pub fn load(&self, saved: Value) -> LoadedSave {
        let mut fitted = fit(&self.descriptor, &self.upgraded(saved), None);
        for unused in &mut fitted.unused {
            unused.path.0.drain(..unused.path.0.len().min(1));
        }
        LoadedSave {
            value: fitted.values.pop().map(|root| root.value),
            unused: fitted.unused,
        }
    }

    /// What the store is to hold once the canonical `value` is saved over `earlier`.
    pub fn save(&self, earlier: Option<Value>, value: Value) -> Value {
        let stored = match earlier {
            Some(earlier) => self.saved_over(&self.upgraded(earlier), value),
            None => block(self.descriptor.version, value),
        };
        let is_struct = fields_of(self.shape(), &self.descriptor.definitions).is_some();
        layout::write(stored, is_struct)
    }

    fn shape(&self) -> &Shape {
        &self.descriptor.fields[0].shape
    }

    fn saved_over(&self, earlier: &Stored, value: Value) -> Stored {
        let descriptor = &self.descriptor;
        let mut plain = block(earlier.version.max(descriptor.version), value);
        let (before, parts) = self.parts(earlier);
        if parts.iter().all(|part| part.kind == PartKind::StandIn) {
            return plain;
        }
        // Fitting sorts the keys of maps, as it has for `before`.
        let after = fit(descriptor, &plain, None).values;
        if let [root] = &after[..] {
            plain.values[0].1 = root.value.clone();
        }
        let with = |mut parts: Vec<SavedPart>| {
            let mut stored = plain.clone();
            if let Some(before) = &before {
                let (definitions, after) = (&descriptor.definitions, &mut stored.values[0].1);
                carry(definitions, self.shape(), before, after, &mut parts);
            }
            let displaced = parts.into_iter().filter_map(SavedPart::into_displaced);
            stored.unused = displaced.collect();
            stored
        };
        let stored = with(parts.clone());
        if fit(descriptor, &stored, None).values == after {
            return stored;
        }
        // A misfit in its place has changed how the value around it reads.
        with(parts.into_iter().filter_map(SavedPart::displaced).collect())
    }

    /// The value that loading gives, and the parts of the save that it lacks, oldest first.
    fn parts(&self, stored: &Stored) -> (Option<Value>, Vec<SavedPart>) {
        let mut fitter = Fitter::new(&self.descriptor, &stored.unused);
        fitter.stand_ins = Some(Vec::new());
        let root = (fitter.attributes(&self.descriptor, &stored.values, Vec::new())).pop();
        let stand_ins = fitter.stand_ins.take().into_iter().flatten();
        let in_place = fitter.leftovers.len();
        let leftovers = fitter.into_leftovers(&self.descriptor).into_iter();
        let unused = leftovers.enumerate().rev().map(|(index, left)| SavedPart {
            path: left.path,
            kind: match index < in_place {
                true => PartKind::InPlace(left.value.clone()),
                false => PartKind::Displaced(left.value.clone()),
            },
        });
        let stand_ins = stand_ins.map(|path| SavedPart {
            path,
            kind: PartKind::StandIn,
        });
        let parts = unused.chain(stand_ins).collect();
        (root.map(|root| root.value), parts)
    }

    /// The save as a block at the type's version.
    fn upgraded(&self, saved: Value) -> Stored {
        let stored = layout::read(saved);
        let is_old = stored.version < self.descriptor.version;
        let Some(migrate) = self.migrate.filter(|_| is_old) else {
            return stored;
        };
        // The author's function works on the struct's fields, as a component's does.
        let (shape, _) = without_options(self.shape());
        let fields = fields_of(shape, &self.descriptor.definitions);
        let of_struct = TypeDescriptor {
            fields: fields.unwrap_or_default().to_vec(),
            ..self.descriptor.clone()
        };
        let Ok(stored) = upgrade(&self.descriptor, &stored, |version, around| {
            let Some(values) = around.get(ROOT).and_then(Value::as_map) else {
                return Ok::<_, Infallible>(around);
            };
            let fields = Stored {
                version,
                values: values.to_vec(),
                unused: Vec::new(),
            };
            let run = |from, values| Ok(migrate(from, values));
            upgrade(&of_struct, &fields, run)
                .map(|fields| Value::Map(vec![(ROOT.into(), Value::Map(fields.values))]))
        });
        stored
    }
}

fn block(version: u32, value: Value) -> Stored {
    Stored {
        version,
        values: vec![(ROOT.into(), value)],
        unused: Vec::new(),
    }
}
