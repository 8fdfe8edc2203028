//! Checks what a user enters.

use crate::form::leaf;
use crate::number::{round_to_f32, to_f32, to_f64, wide_int};
use crate::path::{child, item_step, part_names};
use crate::{EditError, EditProblem, Locate, body_of, fields_of, find, item_shape, takes_items};
use tenon_schema::{
    Assignment, Body, Definition, Field, MAX_DEPTH, Path, Range, Shape, Step, TypeDescriptor,
    Value, Variant, category,
};

/// Makes a user's value for the part at `path` canonical, or refuses it.
///
/// Structs may be partial, at any depth, and stay so: [`apply_edit`](crate::apply_edit) gives the
/// whole value. Setting a partial struct leaves its other fields alone; in a new list, map, option
/// or enum they follow their defaults.
pub fn check_edit(
    descriptor: &TypeDescriptor,
    path: &Path,
    value: Value,
) -> Result<Value, EditError> {
    let place = path.locate(descriptor)?;
    if place.read_only {
        return Err(EditProblem::ReadOnly.at(&place.path));
    }
    let range = place.field.hints.range;
    let site = Site {
        definitions: &descriptor.definitions,
        path: place.path,
        range,
        depth: place.depth,
        merges: true,
    };
    site.check(place.shape, &value)
}

/// The numbers in canonical `values` that are outside their fields' ranges.
pub fn out_of_range(descriptor: &TypeDescriptor, values: &[Assignment]) -> Vec<Path> {
    find_leaves(descriptor, values, &|field, shape, value| {
        (field.hints.range).is_some_and(|range| !in_range(range, shape, value))
    })
}

/// The [required](Field::is_required) references in canonical `values` that are not set.
pub fn unset_required(descriptor: &TypeDescriptor, values: &[Assignment]) -> Vec<Path> {
    find_leaves(descriptor, values, &|field, _, value| {
        *value == Value::Null && field.is_required()
    })
}

/// Tests a value that has no parts, given its nearest field and its shape.
type LeafTest<'a> = &'a dyn Fn(&Field, &Shape, &Value) -> bool;

fn find_leaves(
    descriptor: &TypeDescriptor,
    values: &[Assignment],
    test: LeafTest<'_>,
) -> Vec<Path> {
    let mut search = LeafSearch {
        definitions: &descriptor.definitions,
        test,
        found: Vec::new(),
    };
    for Assignment { field, value } in values {
        if let Some(field) = descriptor.fields.get(*field as usize) {
            search.visit(field, &field.shape, value, Path::field(&field.name));
        }
    }
    search.found
}

struct LeafSearch<'a> {
    definitions: &'a [Definition],
    test: LeafTest<'a>,
    found: Vec<Path>,
}

impl LeafSearch<'_> {
    fn visit(&mut self, field: &Field, shape: &Shape, value: &Value, path: Path) {
        match (shape, value) {
            (Shape::Option(inner), _) => {
                if let Some(value) = value.as_option() {
                    self.visit(field, inner, value, path);
                }
            }
            (_, Value::List(items)) => {
                for (index, item) in items.iter().enumerate() {
                    if let Some(inner) = item_shape(shape, index) {
                        self.visit(field, inner, item, path.then(item_step(shape, index)));
                    }
                }
            }
            (_, Value::Map(entries)) => {
                for (key, value) in entries {
                    if let Some(child) = child(shape, self.definitions, &Step::Key(key.clone())) {
                        let field = child.field.unwrap_or(field);
                        self.visit(field, child.shape, value, path.then(child.step));
                    }
                }
            }
            _ if (self.test)(field, shape, value) => self.found.push(path),
            _ => {}
        }
    }
}

fn in_range(range: Range, shape: &Shape, value: &Value) -> bool {
    match (shape, value) {
        (Shape::Int(_), Value::String(digits)) => digits
            .parse()
            .is_ok_and(|number| range.contains(&Value::F64(number))),
        _ => range.contains(value),
    }
}

/// Where in a component a value is being checked.
struct Site<'a> {
    definitions: &'a [Definition],
    path: Path,
    range: Option<Range>,
    depth: usize,
    /// Whether a struct here is merged with the live one, as opposed to being part of a new whole.
    merges: bool,
}

impl Site<'_> {
    fn inside(&self, path: Path) -> Self {
        Self {
            path,
            depth: self.depth + 1,
            merges: false,
            ..*self
        }
    }

    fn wrong_type(&self, shape: &Shape, value: &Value) -> EditError {
        let name = shape.name(self.definitions);
        let expected = match shape.lanes() {
            Some(lanes) => format!("{name} (a list of {lanes} numbers)"),
            None => name,
        };
        EditProblem::WrongType(expected, value.clone()).at(&self.path)
    }

    fn check(&self, shape: &Shape, value: &Value) -> Result<Value, EditError> {
        if self.depth > MAX_DEPTH {
            return Err(EditProblem::TooDeep.at(&Path(self.path.0[..1].to_vec())));
        }
        match (shape, body_of(shape, self.definitions), value) {
            (Shape::Option(inner), ..) => match value.as_option() {
                Some(value) => Ok(self.inside(self.path.clone()).check(inner, value)?.some()),
                None => Ok(Value::Null),
            },
            (Shape::Int(_) | Shape::F32 | Shape::F64, ..) => self.number(shape, value),
            (Shape::Asset(kind), _, Value::String(path) | Value::Asset(path))
                if !path.is_empty() =>
            {
                self.asset(kind, path)
            }
            (_, _, Value::List(items)) if takes_items(shape, items.len()) => {
                let shapes = (0..).map_while(|index| Some((index, item_shape(shape, index)?)));
                let checked = items.iter().zip(shapes).map(|(item, (index, inner))| {
                    self.inside(self.path.then(item_step(shape, index)))
                        .check(inner, item)
                });
                checked.collect::<Result<_, _>>().map(Value::List)
            }
            (Shape::Map(item), _, Value::Map(entries)) => {
                let checked = entries.iter().map(|(key, value)| {
                    let value = self.inside(self.path.key(key)).check(item, value)?;
                    Ok((key.clone(), value))
                });
                let mut checked = checked.collect::<Result<Vec<_>, _>>()?;
                checked.sort_by(|(a, _), (b, _)| a.cmp(b));
                match checked.windows(2).find(|pair| pair[0].0 == pair[1].0) {
                    Some(pair) => Err(EditProblem::KeyExists.at(&self.path.key(&pair[0].0))),
                    None => Ok(Value::Map(checked)),
                }
            }
            (_, Some(Body::Struct(fields)), Value::Map(entries)) => {
                self.structure(shape, fields, entries)
            }
            (_, Some(Body::Enum { variants, .. }), _) => self.variant(shape, variants, value),
            _ => leaf(shape, value).ok_or_else(|| self.wrong_type(shape, value)),
        }
    }

    fn number(&self, shape: &Shape, value: &Value) -> Result<Value, EditError> {
        let overflow = |name| EditProblem::Overflow(name, value.clone()).at(&self.path);
        let number = match (shape, value, value.as_f64()) {
            (_, _, Some(number)) if !number.is_finite() => {
                return Err(EditProblem::NotFinite.at(&self.path));
            }
            (Shape::Int(kind), Value::String(digits), _) => {
                wide_int(*kind, digits).ok_or_else(|| self.wrong_type(shape, value))?
            }
            (Shape::Int(kind), _, Some(number)) if number.fract() == 0.0 => leaf(shape, value)
                .ok_or_else(|| {
                    let (min, max) = kind.bounds();
                    let hint = if kind.size() == 16 {
                        "; beyond 64 bits, write the digits in quotes"
                    } else {
                        ""
                    };
                    let name = shape.name(self.definitions);
                    overflow(format!("{name} ({min}..={max}{hint})"))
                })?,
            (Shape::F32, _, Some(number)) => {
                let rounded = to_f32(value).unwrap_or_else(|| round_to_f32(number));
                rounded
                    .is_finite()
                    .then_some(Value::F32(rounded))
                    .ok_or_else(|| overflow("f32".into()))?
            }
            (Shape::F64, _, Some(number)) => Value::F64(to_f64(value).unwrap_or(number)),
            _ => return Err(self.wrong_type(shape, value)),
        };
        match self.range {
            Some(range) if !in_range(range, shape, &number) => {
                Err(EditProblem::OutOfRange(range, number).at(&self.path))
            }
            _ => Ok(number),
        }
    }

    fn asset(&self, kind: &str, path: &str) -> Result<Value, EditError> {
        if path.contains(['\\', ':']) || path.split('/').any(|part| matches!(part, "" | "..")) {
            Err(EditProblem::OutsideProject(path.into()).at(&self.path))
        } else if !category::accepts(kind, path) {
            Err(EditProblem::WrongCategory(kind.into(), path.into()).at(&self.path))
        } else {
            Ok(Value::Asset(path.into()))
        }
    }

    fn structure(
        &self,
        shape: &Shape,
        fields: &[Field],
        entries: &[(String, Value)],
    ) -> Result<Value, EditError> {
        let mut checked: Vec<(String, Value)> = Vec::new();
        for (key, value) in entries {
            let path = self.path.key(key);
            let field = find(fields, key).ok_or_else(|| {
                EditProblem::NoSuchField(part_names(shape, self.definitions)).at(&path)
            })?;
            if checked.iter().any(|(name, _)| *name == field.name) {
                return Err(EditProblem::KeyExists.at(&path));
            }
            // A new whole must be able to repeat the read-only fields of the one it replaces.
            if self.merges && field.hints.read_only {
                return Err(EditProblem::ReadOnly.at(&path));
            }
            let site = Self {
                range: field.hints.range,
                merges: self.merges,
                ..self.inside(path)
            };
            let value = site.check(&field.shape, value).or_else(|error| {
                // The code's own default passes, so that a blank item can always be added.
                let is_blank = !self.merges && *value == field.default;
                if is_blank && *error.problem != EditProblem::TooDeep {
                    Ok(value.clone())
                } else {
                    Err(error)
                }
            })?;
            checked.push((field.name.clone(), value));
        }
        checked.sort_by_key(|(name, _)| fields.iter().position(|field| field.name == *name));
        Ok(Value::Map(checked))
    }

    fn variant(
        &self,
        shape: &Shape,
        variants: &[Variant],
        value: &Value,
    ) -> Result<Value, EditError> {
        let (name, data) = value
            .as_variant()
            .ok_or_else(|| self.wrong_type(shape, value))?;
        let variant = find(variants, name).ok_or_else(|| {
            let known = variants.iter().map(|v| v.name.clone()).collect();
            EditProblem::NoSuchVariant(name.into(), known).at(&self.path)
        })?;
        let site = self.inside(self.path.key(&variant.name));
        let data = match (&variant.data, data) {
            (None, None) => return Ok(Value::String(variant.name.clone())),
            (Some(shape), Some(data)) => site.check(shape, data)?,
            (Some(shape), None) if fields_of(shape, self.definitions).is_some() => {
                Value::Map(Vec::new())
            }
            (Some(shape), None) => {
                let expected =
                    format!("{{\"{}\": {}}}", variant.name, shape.name(self.definitions));
                return Err(EditProblem::WrongType(expected, value.clone()).at(&self.path));
            }
            (None, Some(_)) => {
                let expected = format!("{:?}", variant.name);
                return Err(EditProblem::WrongType(expected, value.clone()).at(&self.path));
            }
        };
        Ok(Value::Map(vec![(variant.name.clone(), data)]))
    }
}
