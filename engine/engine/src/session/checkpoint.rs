//! A whole game between two frames, and how new code takes it over.

use std::mem::discriminant;
use std::sync::Arc;

use tenon_scene::Document;
use tenon_schema::{
    Assignment, Catalog, Column, Entity, Fault, FaultCause, Level, Snapshot, Table, TableError,
    TypeDescriptor, migrate_table, pack_value, unpack_value,
};

use super::frame::Time;
use super::{Component, Faulted, Session};
use crate::World;

/// The world and every guest's state. It holds no code.
#[derive(Clone)]
pub struct Checkpoint {
    world: World,
    time: Time,
    catalog: Arc<Catalog>,
    /// For each guest, the state of its random numbers.
    random: Vec<Option<u64>>,
    /// Each with its type's place in the catalog.
    tables: Vec<(usize, Table)>,
}

impl Checkpoint {
    /// The world.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// How many frames had finished.
    pub fn frames(&self) -> u64 {
        self.time.frame
    }

    /// The instances of each type that has any.
    pub fn tables(&self) -> impl Iterator<Item = (&TypeDescriptor, &Table)> {
        self.tables
            .iter()
            .map(|(position, table)| (&*self.catalog.types()[*position], table))
    }
}

impl Session {
    /// Captures everything, between two frames.
    pub fn checkpoint(&mut self) -> Faulted<Checkpoint> {
        let (mut random, mut tables) = (Vec::new(), Vec::new());
        for seat in 0..self.seats.len() {
            let snapshot = self.with_guest(seat, |guest, _| guest.snapshot())?;
            random.push(snapshot.as_ref().map(|snapshot| snapshot.random));
            let own = match snapshot {
                Some(snapshot) => snapshot.tables,
                None => self.tables_by_get(seat)?,
            };
            tables.extend(
                own.into_iter().filter_map(|table| {
                    Some((self.seats[seat].position(table.type_index)?, table))
                }),
            );
        }
        Ok(Checkpoint {
            world: self.world.clone(),
            time: self.time,
            catalog: self.shared.catalog.clone(),
            random,
            tables,
        })
    }

    /// The attributes of a guest that takes no snapshots.
    fn tables_by_get(&mut self, seat: usize) -> Faulted<Vec<Table>> {
        let mut tables: Vec<Table> = Vec::new();
        let mut instances: Vec<_> = self.seats[seat].bound.iter().copied().collect();
        instances.sort_by_key(|instance| instance.type_index);
        for instance in instances {
            let Some(position) = self.seats[seat].position(instance.type_index) else {
                continue;
            };
            let Some(values) = self.get(instance.entity, position, false)? else {
                continue;
            };
            let descriptor = &self.shared.catalog.types()[position];
            if tables
                .last()
                .is_none_or(|table| table.type_index != instance.type_index)
            {
                let columns = vec![Column::default(); descriptor.columns().count()];
                tables.push(Table {
                    type_index: instance.type_index,
                    columns,
                    ..Table::default()
                });
            }
            let table = tables.last_mut().expect("one was just added");
            for (index, (column, field)) in table
                .columns
                .iter_mut()
                .zip(descriptor.columns())
                .enumerate()
            {
                match values.get(index) {
                    Some(value) => pack_value(
                        &field.shape,
                        &descriptor.definitions,
                        value,
                        &mut column.bytes,
                    )
                    .expect("`get` checks values"),
                    None => column.skipped.push(table.entities.len() as u32),
                }
            }
            table.entities.push(instance.entity.0);
        }
        Ok(tables)
    }

    /// Makes this new session go on from a checkpoint, migrating every value. Call
    /// [`Session::settle`] afterwards.
    ///
    /// Types that the checkpoint lacks are bound from `document`. `is_set` says whether a user set a
    /// path of a type on an entity; values that nobody set follow a changed default.
    pub fn restore(
        &mut self,
        checkpoint: Checkpoint,
        document: &Document,
        is_set: &dyn Fn(Entity, &str, &str) -> bool,
    ) -> Faulted<()> {
        let Checkpoint {
            world,
            time,
            catalog: old_catalog,
            random,
            tables,
        } = checkpoint;
        (self.world, self.time) = (world, time);
        let catalog = self.shared.catalog.clone();
        let successor = |old: &TypeDescriptor| {
            let position = catalog.position(&old.name)?;
            let role = catalog.types()[position].role;
            let alike = discriminant(&role) == discriminant(&old.role)
                || role.is_on_entities() && old.role.is_on_entities()
                || role.is_menu() && old.role.is_menu();
            alike.then_some(position)
        };
        let mut by_seat = vec![Vec::new(); self.seats.len()];
        for (old_position, table) in tables {
            let old = &old_catalog.types()[old_position];
            let Some((position, (seat, type_index))) =
                successor(old).and_then(|position| Some((position, self.home(position)?)))
            else {
                continue;
            };
            let new = &catalog.types()[position];
            let migrated = migrate_table(
                old,
                new,
                table,
                |from, values| self.migrate(position, from, values),
                |entity, path| is_set(entity, &new.name, path),
            );
            let (table, mut notes) = migrated.map_err(|error| match error {
                TableError::Upgrade(report) => report,
                TableError::Malformed(_) => Fault::new(FaultCause::Invalid, error).into(),
            })?;
            notes.extend(new.uncarried.iter().map(|field| {
                format!("`{}.{}` starts afresh after a reload, because `{}` does not implement `Attribute`.", new.name, field.name, field.type_name)
            }));
            notes
                .into_iter()
                .for_each(|text| self.shared.note(Level::Warning, text, None));
            by_seat[seat].push(Table {
                type_index,
                ..table
            });
        }
        // Generated meshes are a cache: the new code builds them again.
        self.world.details.geometry.clear();
        for (seat, tables) in by_seat.into_iter().enumerate() {
            match self.with_guest(seat, |guest, _| guest.snapshot())? {
                Some(fresh) => {
                    let snapshot = Snapshot {
                        random: random.get(seat).copied().flatten().unwrap_or(fresh.random),
                        tables,
                    };
                    self.with_guest(seat, |guest, scene| guest.restore(scene, snapshot))?;
                }
                None => tables
                    .iter()
                    .try_for_each(|table| self.bind_table(seat, table))?,
            }
        }
        let known: Vec<usize> = old_catalog
            .types()
            .iter()
            .filter_map(|old| successor(old))
            .collect();
        if (0..catalog.types().len()).any(|position| !known.contains(&position)) {
            self.load_types(document, Some(&|position| !known.contains(&position)))?;
        }
        Ok(())
    }

    fn bind_table(&mut self, seat: usize, table: &Table) -> Faulted<()> {
        let Some(position) = self.seats[seat].position(table.type_index) else {
            return Ok(());
        };
        let descriptor = self.shared.catalog.types()[position].clone();
        let mut rows: Vec<_> = table
            .entities
            .iter()
            .map(|&id| {
                (
                    Entity(id),
                    Component {
                        position,
                        values: Vec::new(),
                    },
                )
            })
            .collect();
        for ((column, described), field) in table.columns.iter().zip(&descriptor.fields).zip(0..) {
            let mut bytes = column.bytes.as_slice();
            for (_, (_, component)) in rows
                .iter_mut()
                .enumerate()
                .filter(|(row, _)| column.skipped.binary_search(&(*row as u32)).is_err())
            {
                let value = unpack_value(&described.shape, &descriptor.definitions, &mut bytes)
                    .map_err(|error| Fault::new(FaultCause::Invalid, error))?;
                component.values.push(Assignment { field, value });
            }
        }
        self.bind(rows)
    }
}
