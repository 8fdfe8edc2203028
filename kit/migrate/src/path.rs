//! Follows a path through a descriptor.

use super::{EditError, EditProblem, Named, body_of, fields_of, find, item_shape};
use tenon_schema::{Body, Definition, Field, Path, Shape, Step, TypeDescriptor, Value};

/// What a [`Path`] leads to in a descriptor.
#[derive(Clone, Debug)]
pub struct Location<'a> {
    /// The path, in current names.
    pub path: Path,
    /// The index of the attribute that it starts at.
    pub attribute: usize,
    /// The type of the part.
    pub shape: &'a Shape,
    /// The nearest field, whose hints apply.
    pub field: &'a Field,
    /// Whether that field, or one around it, is read-only.
    pub read_only: bool,
    /// How many of the first steps name what is stored as one value, unless items are overridden.
    pub stored_steps: usize,
    /// Levels of nesting below the attribute, options included.
    pub(super) depth: usize,
}

/// Looking up a [`Path`].
pub trait Locate {
    /// Looks up the shape and the hints. Earlier names are understood.
    fn locate<'a>(&self, descriptor: &'a TypeDescriptor) -> Result<Location<'a>, EditError>;

    /// This part of `attribute`, the canonical value of the attribute that the path starts at.
    fn get<'v>(&self, descriptor: &TypeDescriptor, attribute: &'v Value) -> Option<&'v Value>;
}

impl Locate for Path {
    fn locate<'a>(&self, descriptor: &'a TypeDescriptor) -> Result<Location<'a>, EditError> {
        let place = walk(self, descriptor);
        let reached = place.as_ref().map_or(0, |place| place.path.0.len());
        let known = match place {
            Some(place) if reached == self.0.len() => return Ok(place),
            Some(place) => part_names(without_options(place.shape).0, &descriptor.definitions),
            None => descriptor.fields.iter().map(|it| it.name.clone()).collect(),
        };
        Err(EditProblem::NoSuchField(known)
            .at(&Self(self.0.iter().take(reached + 1).cloned().collect())))
    }

    fn get<'v>(&self, descriptor: &TypeDescriptor, attribute: &'v Value) -> Option<&'v Value> {
        let place = self.locate(descriptor).ok()?;
        let (mut shape, mut value) = (&descriptor.fields[place.attribute].shape, attribute);
        for step in &place.path.0[1..] {
            while let Shape::Option(inner) = shape {
                (shape, value) = (inner, value.as_option()?);
            }
            value = part(shape, value, step)?;
            shape = child(shape, &descriptor.definitions, step)?.shape;
        }
        Some(value)
    }
}

/// The path in current names, as far as the descriptor knows it.
pub(super) fn in_current_names(mut path: Path, descriptor: &TypeDescriptor) -> Path {
    if let Some(place) = walk(&path, descriptor) {
        path.0.splice(..place.path.0.len(), place.path.0);
    }
    path
}

/// Follows as many steps as exist.
fn walk<'a>(path: &Path, descriptor: &'a TypeDescriptor) -> Option<Location<'a>> {
    let (Step::Key(name), rest) = path.0.split_first()? else {
        return None;
    };
    let fields = &descriptor.fields;
    let attribute = fields.iter().position(|field| field.answers_to(name))?;
    let field = &fields[attribute];
    let mut place = Location {
        path: Path::field(&field.name),
        attribute,
        shape: &field.shape,
        field,
        read_only: field.hints.read_only,
        stored_steps: 1,
        depth: 0,
    };
    for step in rest {
        let (outer, options) = without_options(place.shape);
        let Some(child) = child(outer, &descriptor.definitions, step) else {
            break;
        };
        if place.stored_steps == place.path.0.len()
            && fields_of(place.shape, &descriptor.definitions).is_some()
        {
            place.stored_steps += 1;
        }
        place.path.0.push(child.step);
        place.shape = child.shape;
        place.field = child.field.unwrap_or(place.field);
        place.read_only |= place.field.hints.read_only;
        place.depth += options + 1;
    }
    Some(place)
}

pub(super) fn without_options(mut shape: &Shape) -> (&Shape, usize) {
    let mut options = 0;
    while let Shape::Option(inner) = shape {
        (shape, options) = (inner, options + 1);
    }
    (shape, options)
}

fn lane_names(shape: &Shape) -> &'static [&'static str] {
    let names = if *shape == Shape::Color {
        &["r", "g", "b", "a"]
    } else {
        &["x", "y", "z", "w"]
    };
    &names[..shape.lanes().unwrap_or(0)]
}

pub(super) fn part_names(shape: &Shape, definitions: &[Definition]) -> Vec<String> {
    match body_of(shape, definitions) {
        Some(Body::Struct(fields)) => fields.iter().map(|field| field.name.clone()).collect(),
        Some(Body::Enum { variants, .. }) => variants
            .iter()
            .filter(|v| v.data.is_some())
            .map(|v| v.name.clone())
            .collect(),
        None => lane_names(shape).iter().map(|&name| name.into()).collect(),
    }
}

/// The step to an item or a lane.
pub(super) fn item_step(shape: &Shape, index: usize) -> Step {
    lane_names(shape)
        .get(index)
        .map_or(Step::Index(index), |&name| Step::Key(name.into()))
}

/// The item or lane that `step` names.
pub(super) fn item_index(shape: &Shape, step: &Step) -> Option<usize> {
    match step {
        Step::Index(index) => Some(*index),
        Step::Key(key) => lane_names(shape)
            .iter()
            .position(|name| name == key)
            .or_else(|| key.parse().ok()),
    }
}

/// One step into a canonical value.
pub(super) fn part<'v>(shape: &Shape, value: &'v Value, step: &Step) -> Option<&'v Value> {
    match (value, step) {
        (Value::Map(_), Step::Key(key)) => value.get(key),
        _ => value.as_list()?.get(item_index(shape, step)?),
    }
}

pub(super) struct Child<'a> {
    /// The step, in its current spelling.
    pub step: Step,
    pub shape: &'a Shape,
    pub field: Option<&'a Field>,
}

/// One step into a shape that is not an option.
pub(super) fn child<'a>(
    shape: &'a Shape,
    definitions: &'a [Definition],
    step: &Step,
) -> Option<Child<'a>> {
    let keyed = |key: &String, shape, field| Child {
        step: Step::Key(key.clone()),
        shape,
        field,
    };
    match (shape, body_of(shape, definitions), step) {
        (Shape::Map(item), _, Step::Key(key)) => Some(keyed(key, item, None)),
        (_, Some(Body::Struct(fields)), Step::Key(key)) => {
            find(fields, key).map(|field| keyed(&field.name, &field.shape, Some(field)))
        }
        (_, Some(Body::Enum { variants, .. }), Step::Key(key)) => {
            let variant = find(variants, key)?;
            Some(keyed(&variant.name, variant.data.as_ref()?, None))
        }
        _ => {
            let index = item_index(shape, step)?;
            Some(Child {
                step: item_step(shape, index),
                shape: item_shape(shape, index)?,
                field: None,
            })
        }
    }
}
