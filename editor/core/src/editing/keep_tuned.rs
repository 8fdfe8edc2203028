//! Writes the values that were tuned in play to the document.

use tenon_migrate::{Locate, Stored, changed_parts, fit, needs_upgrade, value_in};
use tenon_schema::{Entity, Level, Path, Shape, TypeDescriptor, Value};

use super::EditStep;
use crate::command::{Edit, Result, Target, refuse, refused};
use crate::edit::{Destination, edit_field};
use crate::tuned::{Tuned, TunedBlock};

impl EditStep<'_> {
    pub(crate) fn keep_tuned(&mut self, tuned: &Tuned) -> Result<()> {
        for (owner, block) in tuned.to_keep().filter(|(_, it)| !it.values.is_empty()) {
            let is_kept = match self.on.session.catalog().position(&owner.type_name) {
                Some(position) => self.keep_block(owner.entity, position, block)?,
                None => self.keep_block_of_missing_type(owner.entity, block)?,
            };
            if !is_kept {
                let name = self.reader().name_of(owner.entity);
                let text = format!(
                    "The tuned values of the {} on {} are not kept, as the scene has no such component.",
                    owner.type_name,
                    name.as_deref().unwrap_or("a deleted entity")
                );
                self.on.console.say(Level::Warning, text);
            }
        }
        Ok(())
    }

    /// Returns whether the scene has the component.
    fn keep_block(&mut self, entity: Entity, position: usize, block: &TunedBlock) -> Result<bool> {
        if !self.on.session.world().contains(entity)
            || self
                .reader()
                .live_values(entity, position, false)?
                .is_none()
        {
            return Ok(false);
        }
        let descriptor = self.on.session.catalog().types()[position].clone();
        let tuned = self.on.session.upgraded(position, &block.values)?;
        require_upgraded(&descriptor, &tuned)?;
        let mut parts = block.parts(&descriptor, &tuned);
        let layers = self.reader().layers(entity, position)?;
        if layers.inherited.is_some() {
            let values = layers.values(&descriptor);
            let split = |part| changed_items(&descriptor, &values, part);
            parts = parts.into_iter().flat_map(split).collect();
        }
        for (path, value) in parts {
            edit_field(
                self,
                &Target::new(entity, &descriptor.name),
                &path,
                Edit::Set(value),
            )?;
        }
        if !fit(&descriptor, &tuned, None).unused.is_empty() {
            let (name, stored) = self
                .reader()
                .layers(entity, position)?
                .take_own(&descriptor);
            self.store_with_unused(entity, &descriptor, name, stored, &tuned)?;
        }
        Ok(true)
    }

    /// A scene keeps the values of a type that the code has dropped, so they go there as they are.
    fn keep_block_of_missing_type(&mut self, entity: Entity, block: &TunedBlock) -> Result<bool> {
        let (descriptor, catalog) = (&*block.descriptor, self.on.session.catalog().clone());
        let origin = self.reader().expanded(entity);
        let is_named =
            |name: &str| name == descriptor.name || descriptor.was.iter().any(|it| it == name);
        let stacks = origin.iter().flat_map(|origin| origin.stacks(&catalog));
        let layers: Vec<_> = (stacks.filter(|stack| is_named(stack.type_name)))
            .flat_map(|stack| stack.layers)
            .collect();
        if layers.is_empty() {
            return Ok(false);
        }
        let (mut name, mut stored, mut values) = (None, Stored::new(descriptor), Vec::new());
        for layer in layers {
            let Some(block) = layer.stored.as_deref() else {
                continue;
            };
            values = fit(descriptor, block, Some(values)).values;
            if layer.depth == 0 {
                (name, stored) = (Some(layer.type_name.to_string()), block.clone());
            }
        }
        require_upgraded(descriptor, &stored)?;
        for (path, value) in block.parts(descriptor, &block.values) {
            let attribute = path.locate(descriptor).map_err(refused)?.attribute;
            let whole = value_in(descriptor, &values, attribute);
            stored
                .set(descriptor, &path, value, whole)
                .map_err(refused)?;
        }
        self.store_with_unused(entity, descriptor, name, stored, &block.values)?;
        Ok(true)
    }

    /// Writes an entity's own block, which is stored under `name`, with the tuned values that are unused.
    fn store_with_unused(
        &mut self,
        entity: Entity,
        descriptor: &TypeDescriptor,
        name: Option<String>,
        mut stored: Stored,
        tuned: &Stored,
    ) -> Result<()> {
        require_upgraded(descriptor, &stored)?;
        stored.version = stored.version.max(tuned.version);
        stored.adopt_unused(descriptor, tuned);
        let delta = self.block_delta(entity, descriptor, (name, stored))?;
        self.apply(delta);
        Ok(())
    }
}

/// A list is tuned whole. On an instance only what differs is kept, so that the rest follows the prefab.
fn changed_items(
    descriptor: &TypeDescriptor,
    values: &[Value],
    (path, tuned): (Path, Value),
) -> Vec<(Path, Value)> {
    let split = || {
        let location = path.locate(descriptor).ok()?;
        let now = path.get(descriptor, &values[location.attribute])?;
        let parts = changed_parts(
            location.shape,
            &descriptor.definitions,
            &path,
            [now, &tuned],
        );
        let can_set =
            |(path, _): &(Path, Value)| path.locate(descriptor).is_ok_and(|it| !it.read_only);
        let is_list = matches!(location.shape, Shape::List(_) | Shape::Array(..));
        (is_list && parts.len() <= Stored::MAX_CHANGED_PARTS && parts.iter().all(can_set))
            .then_some(parts)
    };
    split().unwrap_or_else(|| vec![(path, tuned)])
}

/// Values of two versions must not end up in one block.
fn require_upgraded(descriptor: &TypeDescriptor, stored: &Stored) -> Result<()> {
    if needs_upgrade(descriptor, stored) && !stored.is_empty() {
        refuse!(
            "the tuned values cannot be kept until the migrate function of `{}` can run",
            descriptor.name
        );
    }
    Ok(())
}
