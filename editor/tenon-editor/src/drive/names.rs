//! Finds what the names in a command stand for.

use anyhow::{Context, Result, bail};
use tenon_core::Outline;
use tenon_schema::{Attribute, Body, Definition, Entity, MenuRoot, Shape, Shapes, Value};

pub const MENU_ROOTS: [MenuRoot; 4] = [
    MenuRoot::File,
    MenuRoot::View,
    MenuRoot::Debug,
    MenuRoot::Tools,
];

/// The entity with this id, or else the only one with this name.
pub fn entity(outline: &Outline, name: &str) -> Result<Entity> {
    let is_it = |id: &Entity| id.to_string() == name && outline.get(*id).is_some();
    if let Some(id) = name.parse().ok().filter(is_it) {
        return Ok(id);
    }
    let mut found: Vec<Entity> = outline.named(name).collect();
    found.sort();
    match found[..] {
        [] => bail!("no entity has the name or id {name:?}"),
        [only] => Ok(only),
        [first, second, ..] => bail!(
            "{} entities are called {name:?}; use an id, such as {first} or {second}",
            found.len()
        ),
    }
}

/// Splits `Debug/Pulse/Fast Pulse` into the menu and the path in it.
pub fn menu_item(path: &str) -> Result<(MenuRoot, String)> {
    let inside = |root| Some((root, path.strip_prefix(&format!("{root:?}/"))?.into()));
    (MENU_ROOTS.into_iter().find_map(inside))
        .with_context(|| format!("{path:?} must start with File/, View/, Debug/ or Tools/"))
}

/// The variant of a built-in enum, which the command has under `key`.
pub fn variant<T: Attribute>(key: &str, name: String) -> Result<T> {
    T::from_value(&Value::String(name.clone())).with_context(|| {
        let (_, definitions) = Shapes::of::<T>();
        let variants = definitions.iter().flat_map(|it| match &it.body {
            Body::Enum { variants, .. } => &variants[..],
            Body::Struct(_) => &[],
        });
        let known: Vec<&str> = variants.map(|variant| variant.name.as_str()).collect();
        format!("{name:?} is no {key}; write one of {}", known.join(", "))
    })
}

/// Turns the names and ids in `value` into references, wherever `shape` has one. What does not fit
/// the shape is left for the core to refuse.
pub fn references(
    value: &mut Value,
    shape: &Shape,
    known: &[Definition],
    outline: &Outline,
) -> Result<()> {
    let inside = |value: &mut Value, shape: &Shape| references(value, shape, known, outline);
    match (shape, &mut *value) {
        (Shape::Entity, Value::String(name)) => *value = Value::Entity(entity(outline, name)?),
        (Shape::Option(inner), _) => inside(value, inner)?,
        (Shape::List(item) | Shape::Array(item, _), Value::List(values)) => {
            values.iter_mut().try_for_each(|it| inside(it, item))?;
        }
        (Shape::Tuple(items), Value::List(values)) => {
            (values.iter_mut().zip(items)).try_for_each(|(value, item)| inside(value, item))?;
        }
        (Shape::Map(item), Value::Map(entries)) => {
            (entries.iter_mut()).try_for_each(|(_, value)| inside(value, item))?;
        }
        (Shape::Defined(index), Value::Map(entries)) => {
            for (key, value) in entries {
                let part = match &known[*index as usize].body {
                    Body::Struct(fields) => {
                        fields.iter().find(|it| it.name == *key).map(|it| &it.shape)
                    }
                    Body::Enum { variants, .. } => {
                        (variants.iter().find(|it| it.name == *key)).and_then(|it| it.data.as_ref())
                    }
                };
                part.map_or(Ok(()), |shape| inside(value, shape))?;
            }
        }
        _ => {}
    }
    Ok(())
}
