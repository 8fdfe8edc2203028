//! A game's whole state in comparable form, for proving that two runs are the same.

use std::hash::{DefaultHasher, Hash, Hasher};

use tenon_schema::{
    Attribute, BuiltinId, Column, Entity, Field, Slot, Table, TypeDescriptor, Value, unpack_value,
};

use crate::features::{Fact, Feature};
use crate::{Checkpoint, World};

impl Checkpoint {
    /// Equal for equal states, in any two programs from one compiler.
    pub fn digest(&self) -> u64 {
        let (world, mut hasher) = (self.world(), DefaultHasher::new());
        let (space, mut bytes) = (world.space(), Vec::new());
        let entities = space.entities().iter().enumerate();
        for (slot, &entity) in entities.filter(|(_, entity)| **entity != Entity::NONE) {
            bytes.clear();
            (entity, space.parents()[slot], space.transforms()[slot]).pack(&mut bytes);
            world.store.builtins.pack_all(slot as u32, &mut bytes);
            let facts = feature_facts(world, slot as Slot);
            (&bytes, world.name(entity), facts).hash(&mut hasher);
            world
                .children(Some(entity))
                .for_each(|child| child.hash(&mut hasher));
        }
        world.children(None).for_each(|root| root.hash(&mut hasher));
        (
            self.random(),
            format!("{:?}", self.status),
            shared_facts(world),
        )
            .hash(&mut hasher);
        for (descriptor, table) in self.tables() {
            (&descriptor.name, &table.entities, &table.notes).hash(&mut hasher);
            compared(descriptor, table).for_each(|(_, column)| column.bytes.hash(&mut hasher));
        }
        hasher.finish()
    }

    /// What [`Checkpoint::digest`] covers, as lines of a place, a tab and its value. Plugins' fields come first,
    /// since a difference usually starts there.
    pub fn facts(&self) -> String {
        let (world, mut facts) = (self.world(), Vec::new());
        let owner =
            |entity: Entity| format!("{:?} ({entity})", world.name(entity).unwrap_or_default());
        for (descriptor, table) in self.tables() {
            let place = format!("the runtime's notes on {}", descriptor.name);
            facts.push((place, format!("{:?}", table.notes)));
            for (field, column) in compared(descriptor, table) {
                let mut bytes = column.bytes.as_slice();
                for (row, &entity) in table.entities.iter().enumerate() {
                    let on = Entity(entity).some().map_or_else(
                        || format!("number {}", row + 1),
                        |entity| format!("on {}", owner(entity)),
                    );
                    let value = unpack_value(&field.shape, &descriptor.definitions, &mut bytes);
                    facts.push((
                        format!("{}.{} {on}", descriptor.name, field.name),
                        value.map_or_else(|error| error.to_string(), |value| exact(&value)),
                    ));
                }
            }
        }

        let children = |parent| Vec::from_iter(world.children(parent).map(owner)).join(", ");
        facts.push(("the root entities".into(), children(None)));
        for entity in world.space().entities().iter().filter_map(|it| it.some()) {
            let place = format!("the children of {}", owner(entity));
            facts.push((place, children(Some(entity))));
            let slot = world.space().slot(entity).expect("it came from a slot");
            for (name, value) in feature_facts(world, slot) {
                facts.push((format!("{name} on {}", owner(entity)), value));
            }
            for &id in BuiltinId::ALL {
                let descriptor = id.descriptor();
                let Some(Value::Map(fields)) = world.builtin(entity, id) else {
                    continue;
                };
                for (field, value) in &fields {
                    let place = format!("{}.{field} on {}", descriptor.name, owner(entity));
                    facts.push((place, exact(value)));
                }
            }
        }
        facts.extend((shared_facts(world).into_iter()).map(|(name, value)| (name.into(), value)));
        facts.push(("the game's status".into(), format!("{:?}", self.status)));
        let random = format!("{:?}", self.random());
        facts.push(("the state of the random numbers".into(), random));
        let line = |(place, value): (String, String)| place + "\t" + &value + "\n";
        facts.into_iter().map(line).collect()
    }
}

/// The columns whose bytes are equal whenever their values are.
fn compared<'a>(
    descriptor: &'a TypeDescriptor,
    table: &'a Table,
) -> impl Iterator<Item = (&'a Field, &'a Column)> {
    let columns = descriptor.columns().zip(&table.columns);
    columns.filter(|(field, _)| !field.is_serialized(&descriptor.definitions))
}

fn shared_facts(world: &World) -> Vec<Fact> {
    let mut facts = Vec::new();
    world.store.features.shared_facts(&mut facts);
    facts
}

fn feature_facts(world: &World, slot: Slot) -> Vec<Fact> {
    let mut facts = Vec::new();
    world.store.features.facts(slot, &mut facts);
    facts
}

/// A value's text, with the bits of any NaN in it, since all NaNs print alike.
fn exact(value: &Value) -> String {
    let mut text = value.to_string();
    value.any(&mut |part| {
        let nan_bits = match part {
            Value::F32(number) if number.is_nan() => u64::from(number.to_bits()),
            Value::F64(number) if number.is_nan() => number.to_bits(),
            _ => return false,
        };
        text += &format!(" (NaN {nan_bits:#x})");
        false
    });
    text
}
