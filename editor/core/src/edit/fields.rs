//! Changing one part of one component.

use glam::Vec3;
use tenon_migrate::{EditError, Locate, Stored, check_edit, fit, value_in};
use tenon_schema::{Assignment, Attribute, Call, Entity, Path, Shape, TypeDescriptor, Value};

use super::parameters::as_whole_edit;
use super::{Destination, EditedField};
use crate::command::{Edit, Result, Target, refuse, refused};
use crate::reading::{Layers, Reader};
use crate::session_inputs::set_attribute;

pub(crate) fn edit_field(
    to: &mut dyn Destination,
    target: &Target,
    path: &Path,
    edit: Edit,
) -> Result<()> {
    let (reader, entity) = (&mut to.reader(), target.entity);
    let (position, descriptor) = reader.find_type(&target.type_name)?;
    if let Some((path, edit)) = as_whole_edit(reader, (entity, position), path, &edit)? {
        return edit_field(to, target, &path, edit);
    }
    let invalid = |error: EditError| refused(format!("{}: {error}", descriptor.name));
    let before = reader.values_to_edit(target, position, path)?;
    let (mut layers, live_field) = if reader.stores(entity) {
        (stored_layers(reader, entity, position, &edit)?, None)
    } else {
        let field = path.locate(&descriptor).map_err(invalid)?.attribute;
        (
            live_layers(reader, entity, position, field, &before[field], &edit)?,
            Some(field),
        )
    };
    if edit == Edit::ApplyToPrefab {
        return to.apply_to_prefab(entity, position, path);
    }
    let values = layers.values(&descriptor);
    let (was, mut stored) = layers.take_own(&descriptor);
    let prefab = layers.inherited.clone().filter(|_| live_field.is_none());
    if let Some(prefab) = &prefab {
        follow_prefab(&descriptor, &mut stored, prefab, path, &edit).map_err(invalid)?;
    }
    let given = change(&descriptor, &mut stored, &values, path, &edit).map_err(invalid)?;
    if let Some(prefab) = prefab.as_ref().filter(|_| edit == Edit::DiscardUnused) {
        // This drops a list's overrides if none is left.
        rebase(&descriptor, &mut stored, prefab, path);
    }
    let mut after = None;
    // A stored value that is taken back reaches the world from the document.
    if let Some(field) = given.or(live_field) {
        let fitted = fit(&descriptor, &stored, layers.inherited).values;
        let proposed = value_in(&descriptor, &fitted, field);
        let assignment = Assignment {
            field: field as u32,
            value: proposed.clone(),
        };
        let name = format!("{}.{}", descriptor.name, descriptor.fields[field].name);
        let verdict = reader.session.review_edit(entity, position, assignment)?;
        let reviewed = verdict.map_err(|reason| refused(format!("{name}: {reason}")))?;
        match prefab.as_ref().map(|it| value_in(&descriptor, it, field)) {
            _ if *proposed == reviewed => Ok(()),
            Some(below) => {
                stored.override_difference(&descriptor, field, below, [proposed, &reviewed])
            }
            None => stored.set_difference(&descriptor, field, proposed, &reviewed),
        }
        .map_err(invalid)?;
        after = given.and(live_field).map(|_| reviewed.clone());
        // A hook may have changed the live value, so it can differ even if the stored one does not.
        set_attribute(reader.session, entity, position, field, reviewed)?;
    }
    let (block, before) = ((was, stored), &before);
    to.keep_edit(EditedField {
        entity,
        position,
        path,
        block,
        before,
        after,
    })?;
    let Some(field) = live_field else {
        return Ok(());
    };
    let (menus, session) = to.menus();
    session.call(entity, position, Call::EditorChanged(field as u32))?;
    session.settle()?;
    menus.keep_values(session, position)
}

/// Prepares an instance's block, so that an edit inside a list's item overrides only that part.
fn follow_prefab(
    descriptor: &TypeDescriptor,
    stored: &mut Stored,
    prefab: &[Assignment],
    path: &Path,
    edit: &Edit,
) -> Result<(), EditError> {
    if let Edit::TakeUnused(from) = edit {
        rebase(descriptor, stored, prefab, from);
    }
    match rebase(descriptor, stored, prefab, path) {
        Some(inherited) if !matches!(edit, Edit::Unset | Edit::DiscardUnused) => {
            stored.follow_items(descriptor, path, inherited)
        }
        _ => Ok(()),
    }
}

/// [Rebases](Stored::rebase) the attribute that `path` starts at, and returns the prefab's value for it.
fn rebase<'a>(
    descriptor: &'a TypeDescriptor,
    stored: &mut Stored,
    prefab: &'a [Assignment],
    path: &Path,
) -> Option<&'a Value> {
    // The path of an unused value may lead nowhere after its first step.
    let start = Path(path.0.get(..1)?.to_vec());
    let field = start.locate(descriptor).ok()?.attribute;
    let inherited = value_in(descriptor, prefab, field);
    stored.rebase(descriptor, field, inherited);
    Some(inherited)
}

/// What an edit of the document starts from. Not the live values: what a hook derived in one lane
/// must not be saved with another.
fn stored_layers(
    reader: &mut Reader<'_>,
    entity: Entity,
    position: usize,
    edit: &Edit,
) -> Result<Layers> {
    reader.address(entity)?;
    let layers = reader.layers(entity, position)?;
    if !layers.exists() && reader.session.catalog().builtin(position).is_none() {
        refuse!(
            "this {} was added by a plugin's hook, so it is not saved and cannot be edited",
            reader.descriptor(position).name
        );
    }

    if matches!(edit, Edit::Set(value) if names_spawned_entity(value)) {
        refuse!("that entity was spawned by a plugin's hook, so a reference to it cannot be saved");
    }
    Ok(layers)
}

/// What an edit that no document holds starts from: the `live` value, or to take one back, the stored.
fn live_layers(
    reader: &mut Reader<'_>,
    entity: Entity,
    position: usize,
    field: usize,
    live: &Value,
    edit: &Edit,
) -> Result<Layers> {
    if matches!(
        edit,
        Edit::ApplyToPrefab | Edit::TakeUnused(_) | Edit::DiscardUnused
    ) {
        refuse!("this changes what is stored, so it works only on an entity, outside play");
    }
    reader.require_available(position)?;
    let value = match edit {
        Edit::Unset => (reader
            .layers(entity, position)?
            .values(&reader.descriptor(position)))
        .swap_remove(field),
        _ => live.clone(),
    };
    let field = field as u32;
    Ok(Layers {
        own: None,
        inherited: Some(vec![Assignment { field, value }]),
    })
}

pub(super) fn move_handle(
    to: &mut dyn Destination,
    target: &Target,
    path: &Path,
    point: Vec3,
) -> Result<()> {
    let name = to.reader().name_of(target.entity)?;
    let world_from_local = to
        .reader()
        .into_world()
        .world_from_local(Some(target.entity));
    let local = world_from_local.inverse().transform_point3(point);
    if !local.is_finite() {
        refuse!("{name} is scaled to nothing, so its handles cannot move");
    }
    edit_field(to, target, path, Edit::Set(local.to_value()))
}

/// Makes an edit in a block. Returns the attribute that the user gave a value, if they did.
pub(super) fn change(
    descriptor: &TypeDescriptor,
    stored: &mut Stored,
    live: &[Value],
    path: &Path,
    edit: &Edit,
) -> Result<Option<usize>, EditError> {
    if *edit == Edit::DiscardUnused {
        return stored.discard_unused(descriptor, path).map(|_| None);
    }
    let location = path.locate(descriptor)?;
    if location.read_only {
        return Err(EditError {
            path: location.path,
            problem: Box::new(tenon_migrate::EditProblem::ReadOnly),
        });
    }
    let live = &live[location.attribute];
    let blank = || {
        let mut shape = location.shape;
        while let Shape::Option(inner) = shape {
            shape = inner;
        }
        match shape {
            Shape::List(item) | Shape::Map(item) => item.blank(&descriptor.definitions),
            _ => Value::default(),
        }
    };

    match edit {
        Edit::Set(value) => stored.set(
            descriptor,
            path,
            check_edit(descriptor, path, value.clone())?,
            live,
        ),
        Edit::InsertItem(index) => stored.insert_item(descriptor, path, *index, blank(), live),
        Edit::RemoveItem(index) => stored.remove_item(descriptor, path, *index, live),
        Edit::MoveItem(from, to) => stored.move_item(descriptor, path, *from, *to, live),
        Edit::InsertKey(key) => stored.insert_key(descriptor, path, key, blank(), live),
        Edit::RemoveKey(key) => stored.remove_key(descriptor, path, key, live),
        Edit::RenameKey(from, to) => stored.rename_key(descriptor, path, from, to, live),
        Edit::TakeUnused(from) => stored.move_unused(descriptor, from, path, live),
        Edit::Unset | Edit::ApplyToPrefab | Edit::DiscardUnused => {
            return stored.unset(descriptor, path).map(|()| None);
        }
    }?;
    Ok(Some(location.attribute))
}

pub(crate) fn names_spawned_entity(value: &Value) -> bool {
    value.any(&mut |part| matches!(part, Value::Entity(it) if it.is_spawned()))
}

/// A plugin may have a use for NaN and infinity, but the engine's own components have none.
pub(crate) fn require_finite(name: &str, value: &Value) -> Result<()> {
    if value.any(&mut |part| part.as_f64().is_some_and(|number| !number.is_finite())) {
        refuse!("{name} would be {value}, and it takes only finite numbers");
    }
    Ok(())
}
