//! Carries earlier names from one revision of the code to the next.

use crate::Named;
use tenon_schema::{Body, Catalog, Definition, FastSet, Shape, TypeDescriptor};

/// Adds to the `was` of types, fields, variants and actions the names that `old` knew them by, and
/// says whether any of them has another name now, or an earlier one that the code does not give.
///
/// An open document then survives any chain of renames, a dropped `was` and a reverted rename.
/// A name that is live, or that something else claims, is never added.
pub fn remember_names(old: &Catalog, mut new: Vec<TypeDescriptor>) -> (Vec<TypeDescriptor>, bool) {
    let mut renamed = false;
    let builtins = old.builtin_types().iter();
    let builtins = builtins.flat_map(|it| it.names()).cloned().collect();
    let old = old.plugin_types().iter().map(|descriptor| &**descriptor);
    for (old, index) in inherit(old, new.iter_mut(), builtins, &mut renamed) {
        remember_members(old, &mut new[index], &mut renamed);
    }
    (new, renamed)
}

fn remember_members(old: &TypeDescriptor, new: &mut TypeDescriptor, renamed: &mut bool) {
    inherit(&old.actions, &mut new.actions, FastSet::default(), renamed);
    let columns = new.fields.iter_mut().chain(&mut new.state);
    let columns = inherit(old.columns(), columns, FastSet::default(), renamed);
    let shapes: Vec<_> = new.columns().map(|field| &field.shape).collect();
    let mut pending: Vec<_> = columns
        .into_iter()
        .map(|(old, index)| (&old.shape, shapes[index].clone()))
        .collect();
    let mut seen = FastSet::default();
    while let Some((before, after)) = pending.pop() {
        match (contents(before), contents(&after)) {
            (Shape::Tuple(before), Shape::Tuple(after)) => {
                pending.extend(before.iter().zip(after.iter().cloned()))
            }
            (&Shape::Defined(before), &Shape::Defined(after)) if seen.insert((before, after)) => {
                // The new descriptor has not been checked yet.
                if let Some(after) = new.definitions.get_mut(after as usize) {
                    let before = &old.definitions[before as usize];
                    pending.extend(remember_parts(before, after, renamed));
                }
            }
            _ => {}
        }
    }
}

/// Returns the old and new shapes of the parts that correspond.
fn remember_parts<'a>(
    old: &'a Definition,
    new: &mut Definition,
    renamed: &mut bool,
) -> Vec<(&'a Shape, Shape)> {
    match (&old.body, &mut new.body) {
        (Body::Struct(old), Body::Struct(new)) => {
            inherit(old, new.iter_mut(), FastSet::default(), renamed)
                .into_iter()
                .map(|(old, index)| (&old.shape, new[index].shape.clone()))
                .collect()
        }
        (Body::Enum { variants: old, .. }, Body::Enum { variants: new, .. }) => {
            inherit(old, new.iter_mut(), FastSet::default(), renamed)
                .into_iter()
                .filter_map(|(old, index)| old.data.as_ref().zip(new[index].data.clone()))
                .collect()
        }
        _ => Vec::new(),
    }
}

fn contents(shape: &Shape) -> &Shape {
    match shape {
        Shape::Option(inner) | Shape::List(inner) | Shape::Array(inner, _) | Shape::Map(inner) => {
            contents(inner)
        }
        _ => shape,
    }
}

/// Hands each old member's free names to its successor, and returns the old members with their
/// successors' indices.
fn inherit<'a, 'b, T: Named + 'a + 'b>(
    old: impl IntoIterator<Item = &'a T>,
    new: impl IntoIterator<Item = &'b mut T>,
    mut taken: FastSet<String>,
    renamed: &mut bool,
) -> Vec<(&'a T, usize)> {
    let mut new: Vec<_> = new.into_iter().collect();
    taken.extend(new.iter().flat_map(|member| member.names()).cloned());
    let successor = |old: &'a T| {
        let position = |name: &String| new.iter().position(|new| new.answers_to(name));
        Some((old, old.names().find_map(position)?))
    };
    let pairs: Vec<_> = old.into_iter().filter_map(successor).collect();
    for &(old, index) in &pairs {
        let declared = new[index].was().len();
        // The latest name goes first, as the first that is stored wins.
        let free = old.names().filter(|&name| taken.insert(name.clone()));
        new[index].was_mut().extend(free.cloned());
        *renamed |= old.name() != new[index].name() || new[index].was().len() > declared;
    }
    pairs
}
