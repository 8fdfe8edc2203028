//! Adding and removing components, and running their actions.

use tenon_engine::ResolvedComponent;
use tenon_schema::{BuiltinId, Call, Entity, Role};

use super::{Destination, colliders};
use crate::command::{Result, Target, refuse};
use crate::reading::is_removable;

pub(super) fn add(to: &mut dyn Destination, target: &Target) -> Result<()> {
    let (position, descriptor) = to.reader().find_type(&target.type_name)?;
    match descriptor.role {
        Role::Component => {
            add_instance(to, target.entity, position)?;
            match position == BuiltinId::Collider.position() {
                true => colliders::fit_new(to, target.entity),
                false => Ok(()),
            }
        }
        Role::Kind(_) => refuse!(
            "`{}` is a kind of entity: spawn one instead of adding it",
            descriptor.name
        ),
        _ => refuse!("`{}` is not a component", descriptor.name),
    }
}

/// Adds a component or a kind, and runs its `on_create` before it attaches.
pub(super) fn add_instance(
    to: &mut dyn Destination,
    entity: Entity,
    position: usize,
) -> Result<()> {
    let reader = &mut to.reader();
    let name = reader.name_of(entity)?;
    let is_stored = reader.stores(entity) && reader.layers(entity, position)?.exists();
    if is_stored || reader.session.has(entity, position)? {
        let type_name = &reader.descriptor(position).name;
        refuse!("{name} already has a {type_name}");
    }
    reader.require_available(position)?;
    to.keep_component(entity, position)?;
    let values = Vec::new();
    to.reader()
        .session
        .bind(vec![(entity, ResolvedComponent { position, values })])?;
    to.perform(entity, position, Call::Create)
}

pub(super) fn remove(to: &mut dyn Destination, target: &Target) -> Result<()> {
    let (reader, type_name) = (&mut to.reader(), &target.type_name);
    let name = reader.name_of(target.entity)?;
    // A second kind, which a change to the code can leave behind, is not live and can go.
    if let Some(position) = reader.session.catalog().position(type_name)
        && !is_removable(position, &reader.descriptor(position))
        && reader.has_instance(target.entity, position)?
    {
        refuse!("the {type_name} is part of {name}, and cannot be removed");
    }
    to.remove_component(target)
}

pub(super) fn run_action(to: &mut dyn Destination, target: &Target, action: &str) -> Result<()> {
    let (position, descriptor) = to.reader().find_type(&target.type_name)?;
    let Some(index) = descriptor.action(action) else {
        let known: Vec<_> = descriptor
            .actions
            .iter()
            .map(|action| format!("`{}`", action.name))
            .collect();
        let known = if known.is_empty() {
            "none".into()
        } else {
            known.join(", ")
        };
        refuse!(
            "`{}` has no action `{action}`; it has {known}",
            descriptor.name
        );
    };
    to.reader().require_available(position)?;
    to.reader().require_instance(target, position)?;
    to.perform(target.entity, position, Call::Action(index as u32))
}
