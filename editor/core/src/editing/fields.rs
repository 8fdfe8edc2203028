//! Changing one part of one component.

use glam::Vec3;
use tenon_engine::Component;
use tenon_migrate::Locate;
use tenon_migrate::{EditError, Stored, check_edit, fit};
use tenon_scene::Patch;
use tenon_schema::{Assignment, Attribute, Call, Entity, Path, Shape, TypeDescriptor, Value};

use super::value_in;
use crate::command::refused;
use crate::editor::Editor;
use crate::{Edit, Error, Target};

impl Editor {
    pub(crate) fn edit_field(
        &mut self,
        target: &Target,
        path: &Path,
        edit: Edit,
    ) -> Result<(), Error> {
        let (entity, (position, descriptor)) = (target.entity, self.find_type(&target.type_name)?);
        let live = self.values_to_edit(target, position, path)?;
        let invalid = |error: EditError| refused(format!("{}: {error}", descriptor.name));
        if self.play.is_some() || entity == Entity::NONE {
            return self.edit_live(target, position, &live, path, &edit);
        }
        let (home, layers) = (self.home(entity)?, self.layers(entity, position)?);
        if !layers.exists() && position >= self.edit.catalog().builtin_count() {
            return Err(refused(format!(
                "this {} was added by a plugin's hook, so it is not saved and cannot be edited",
                descriptor.name
            )));
        }
        if matches!(&edit, Edit::Set(value) if value.any(&mut |part| matches!(part, Value::Entity(target) if target.is_spawned())))
        {
            return Err(refused(
                "that entity was spawned by a plugin's hook, so a reference to it cannot be saved",
            ));
        }
        if edit == Edit::ApplyToPrefab {
            return self.apply_to_prefab(home, position, path);
        }
        // Not the live values: what a hook derived in one lane must not be saved with another.
        let values = layers.values(&descriptor);
        let (was, mut stored) = layers.own.map_or_else(
            || (None, Stored::new(&descriptor)),
            |(name, stored)| (Some(name), stored),
        );
        let changed_field =
            change(&descriptor, &mut stored, &values, path, &edit).map_err(invalid)?;
        if let Some(field) = changed_field {
            let proposed = value_in(
                &descriptor,
                &fit(&descriptor, &stored, layers.inherited).values,
                field,
            )
            .clone();
            let reviewed = self.review(entity, position, field, proposed.clone())?;
            stored
                .set_difference(&descriptor, field, &proposed, &reviewed)
                .map_err(invalid)?;
            // A hook may have changed the live value, so it can differ even if the stored one does not.
            self.edit.bind(vec![(
                entity,
                Component {
                    position,
                    values: vec![Assignment {
                        field: field as u32,
                        value: reviewed,
                    }],
                },
            )])?;
        }
        let mut patch = Patch::default();
        self.write_block(&mut patch, home, &descriptor, was.as_deref(), stored);
        self.apply(patch);
        Ok(())
    }

    /// Changes a value that no document holds: in play, or in a menu plugin's panel.
    fn edit_live(
        &mut self,
        target: &Target,
        position: usize,
        live: &[Value],
        path: &Path,
        edit: &Edit,
    ) -> Result<(), Error> {
        let (entity, descriptor) = (
            target.entity,
            self.session().catalog().types()[position].clone(),
        );
        let invalid = |error: EditError| refused(format!("{}: {error}", descriptor.name));
        if matches!(
            edit,
            Edit::ApplyToPrefab | Edit::TakeUnused(_) | Edit::DiscardUnused
        ) {
            return Err(refused(
                "this changes what is stored, so it works only on an entity, outside play",
            ));
        }
        self.require_available(position)?;
        let place = path.locate(&descriptor).map_err(invalid)?;
        let (field, mut scratch) = (place.attribute, Stored::new(&descriptor));
        let proposed = if *edit == Edit::Unset {
            self.layers(entity, position)?
                .values(&descriptor)
                .swap_remove(field)
        } else {
            change(&descriptor, &mut scratch, live, path, edit).map_err(invalid)?;
            let base = vec![Assignment {
                field: field as u32,
                value: live[field].clone(),
            }];
            value_in(
                &descriptor,
                &fit(&descriptor, &scratch, Some(base)).values,
                field,
            )
            .clone()
        };
        let value = self.review(entity, position, field, proposed)?;
        let after = (*edit != Edit::Unset).then_some(&value);
        self.note_tuned(entity, position, &place, &live[field], after)?;
        let session = self.session_mut();
        session.bind(vec![(
            entity,
            Component {
                position,
                values: vec![Assignment {
                    field: field as u32,
                    value,
                }],
            },
        )])?;
        session.call(entity, position, Call::EditorChanged(field as u32))?;
        session.settle()?;
        self.keep_menu_values(position)
    }

    fn review(
        &mut self,
        entity: Entity,
        position: usize,
        field: usize,
        value: Value,
    ) -> Result<Value, Error> {
        let descriptor = self.session().catalog().types()[position].clone();
        let name = format!("{}.{}", descriptor.name, descriptor.fields[field].name);
        let verdict = self.session_mut().review_edit(
            entity,
            position,
            Assignment {
                field: field as u32,
                value,
            },
        )?;
        let value = verdict.map_err(|reason| refused(format!("{name}: {reason}")))?;
        Ok(value)
    }

    pub(crate) fn move_handle(
        &mut self,
        target: &Target,
        path: &Path,
        to: Vec3,
    ) -> Result<(), Error> {
        let name = self.name_of(target.entity)?;
        let local = self
            .session()
            .world()
            .world_from_local(Some(target.entity))
            .inverse()
            .transform_point3(to);
        if !local.is_finite() {
            return Err(refused(format!(
                "{name} is scaled to nothing, so its handles cannot move"
            )));
        }
        self.edit_field(target, path, Edit::Set(local.to_value()))
    }
}

/// Makes an edit in a block. Returns the attribute that the user gave a value, if they did.
fn change(
    descriptor: &TypeDescriptor,
    stored: &mut Stored,
    live: &[Value],
    path: &Path,
    edit: &Edit,
) -> Result<Option<usize>, EditError> {
    if *edit == Edit::DiscardUnused {
        return stored.discard_unused(descriptor, path).map(|_| None);
    }
    let place = path.locate(descriptor)?;
    if place.read_only {
        return Err(EditError {
            path: place.path,
            problem: Box::new(tenon_migrate::EditProblem::ReadOnly),
        });
    }
    let live = &live[place.attribute];
    let blank = || {
        let mut shapes = std::iter::successors(Some(place.shape), |shape| {
            if let Shape::Option(inner) = shape {
                Some(inner)
            } else {
                None
            }
        });
        shapes
            .find_map(|shape| {
                if let Shape::List(item) | Shape::Map(item) = shape {
                    Some(item.blank(&descriptor.definitions))
                } else {
                    None
                }
            })
            .unwrap_or_default()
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
    Ok(Some(place.attribute))
}

/// A plugin may have a use for NaN and infinity, but the engine's own components have none.
pub(super) fn require_finite(name: &str, value: &Value) -> Result<(), Error> {
    if value.any(&mut |part| part.as_f64().is_some_and(|number| !number.is_finite())) {
        return Err(refused(format!(
            "{name} would be {value}, and it takes only finite numbers"
        )));
    }
    Ok(())
}
