//! Makes a prefab's instance plain entities.

use tenon_engine::Session;
use tenon_migrate::{Stored, fit, needs_upgrade};
use tenon_scene::{ExpandedEntity, LayerMerger, UnpackError};
use tenon_schema::{Assignment, Entity};

use super::EditStep;
use crate::command::{Error, Result, refuse, refused};
use crate::edit::Destination;

impl EditStep<'_> {
    pub(super) fn unpack_instance(&mut self, entity: Entity) -> Result<()> {
        let name = self.reader().name_of(entity)?;
        if self.reader().address(entity)?.inner.is_some() {
            refuse!("{name} is inside an instance; unpack that first");
        }
        let (records, prefabs) = (self.on.document.records(), self.on.files.prefabs());
        let delta = records.unpack(entity, prefabs, &mut BlockMerger(self.on.session));
        self.apply(delta.map_err(|error| match error {
            Error::Refused(cause) => refused(format!("{name} cannot be unpacked: {cause}")),
            error => error,
        })?);
        Ok(())
    }
}

impl From<UnpackError> for Error {
    fn from(error: UnpackError) -> Self {
        refused(error)
    }
}

struct BlockMerger<'a>(&'a mut Session);

impl LayerMerger for BlockMerger<'_> {
    type Error = Error;

    fn is_same_type(&self, a: &str, b: &str) -> bool {
        let [first, second] = [a, b].map(|name| self.0.catalog().position(name));
        a == b || first.is_some() && first == second
    }

    fn merge(
        &mut self,
        entity: &ExpandedEntity<'_>,
        type_name: &str,
        [lower, upper]: [&Stored; 2],
    ) -> Result<Stored> {
        let catalog = self.0.catalog().clone();
        let Some(position) = catalog.position(type_name) else {
            return merge_without_code(type_name, lower, upper);
        };
        let descriptor = &catalog.types()[position];
        let below = nested_values(self.0, entity, position)?;
        let lower = self.0.upgraded(position, lower)?;
        let upper = self.0.upgraded(position, upper)?;
        if needs_upgrade(descriptor, &lower) || needs_upgrade(descriptor, &upper) {
            refuse!("the migrate function of `{type_name}` has to run first, and is switched off");
        }
        (lower.flattened(descriptor, below.as_deref(), &upper)).map_err(refused)
    }
}

/// What the prefabs inside an entity's own prefab set on it, if they have the component.
pub(super) fn nested_values(
    session: &mut Session,
    entity: &ExpandedEntity<'_>,
    position: usize,
) -> Result<Option<Vec<Assignment>>> {
    let (catalog, mut values) = (session.catalog().clone(), None);
    let mut stacks = entity.stacks(&catalog).into_iter();
    let stack = stacks.find(|stack| stack.position == Some(position));
    let layers = stack.into_iter().flat_map(|stack| stack.layers);
    for stored in layers.filter_map(|it| it.stored.as_deref().filter(|_| it.depth > 1)) {
        let stored = session.upgraded(position, stored)?;
        values = Some(fit(&catalog.types()[position], &stored, values).values);
    }
    Ok(values)
}

/// Only code can tell a struct, whose fields are merged, from a map, which is replaced.
fn merge_without_code(type_name: &str, lower: &Stored, upper: &Stored) -> Result<Stored> {
    if lower.is_empty() || upper.is_empty() {
        return Ok(if upper.is_empty() { lower } else { upper }.clone());
    }
    let mut merged = lower.clone();
    let mut needs_code = lower.version != upper.version;
    for (key, value) in &upper.values {
        let replaced = merged
            .values
            .extract_if(.., |(name, _)| name == key)
            .count();
        needs_code |= replaced > 0 && value.as_map().is_some();
        merged.values.push((key.clone(), value.clone()));
    }
    if needs_code {
        refuse!("it overrides values of `{type_name}`, and no loaded code has that type");
    }
    merged.values.sort_by(|(a, _), (b, _)| a.cmp(b));
    merged.unused.extend(upper.unused.iter().cloned());
    Ok(merged)
}
