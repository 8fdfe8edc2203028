//! A whole game between two frames, and how new code takes it over.

use std::cell::RefCell;
use std::mem::discriminant;
use std::sync::Arc;

use tenon_migrate::{Stored, TableError, migrate_table, needs_upgrade};
use tenon_scene::Document;
use tenon_schema::{
    Assignment, BuiltinId, Column, Entity, Fault, FaultCause, Level, Path, Snapshot, Status, Table,
    TypeDescriptor, pack_value, unpack_value,
};

use super::frame::PlayTime;
use super::guests::RunningGuest;
use super::{EntityOrigins, Faulted, ResolvedComponent, Session, SourceDocument};
use crate::World;
use crate::player::PlayerCheckpoint;

/// Gives every block that sets values of a type on an entity, in a file or by a user's hand.
type BlocksOf<'a> = &'a dyn Fn(Entity, &TypeDescriptor) -> Vec<Stored>;

/// The world and every guest's state. It holds no code.
#[derive(Clone)]
pub struct Checkpoint {
    world: World,
    time: PlayTime,
    pub(crate) status: Status,
    /// A change of scene that was asked for between frames.
    next_scene: Option<Arc<SourceDocument>>,
    origins: EntityOrigins,
    pub(crate) player: PlayerCheckpoint,
    guests: Vec<GuestCheckpoint>,
}

#[derive(Clone)]
struct GuestCheckpoint {
    types: Vec<Arc<TypeDescriptor>>,
    random: Option<u64>,
    tables: Vec<(Arc<TypeDescriptor>, Table)>,
}

impl Checkpoint {
    /// The world.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// Where the entities came from that the game had loaded or spawned.
    pub fn origins(&self) -> &EntityOrigins {
        &self.origins
    }

    /// How many frames had finished.
    pub fn frames(&self) -> u64 {
        self.time.frame
    }

    /// The instances of each type that has any.
    pub fn tables(&self) -> impl Iterator<Item = (&TypeDescriptor, &Table)> {
        let tables = self.guests.iter().flat_map(|guest| &guest.tables);
        tables.map(|(descriptor, table)| (&**descriptor, table))
    }

    /// The state of each guest's random numbers.
    pub(crate) fn random(&self) -> Vec<Option<u64>> {
        self.guests.iter().map(|guest| guest.random).collect()
    }
}

impl Session {
    /// Captures everything, between two frames.
    pub fn checkpoint(&mut self) -> Faulted<Checkpoint> {
        self.checkpoint_after(&mut None)
    }

    /// Replaces the `latest` checkpoint, which a fault leaves as it was. The guests that have failed
    /// keep their state from it, so that a fix can go on from there.
    pub fn renew_checkpoint(&mut self, latest: &mut Option<Checkpoint>) -> Faulted<()> {
        *latest = Some(self.checkpoint_after(latest)?);
        Ok(())
    }

    fn checkpoint_after(&mut self, earlier: &mut Option<Checkpoint>) -> Faulted<Checkpoint> {
        let catalog = self.context.catalog.clone();
        let (mut guests, mut failed) = (Vec::new(), Vec::new());
        for guest_index in 0..self.guests.len() {
            let (random, tables) =
                match self.with_guest(guest_index, |guest, _| guest.snapshot())? {
                    Some(snapshot) => (Some(snapshot.random), snapshot.tables),
                    None => (None, self.tables_by_get(guest_index)?),
                };
            let RunningGuest { guest, names, .. } = &self.guests[guest_index];
            if guest.is_none() {
                failed.extend_from_slice(names);
                continue;
            }
            // By name, since a type that is switched off keeps its instances too.
            let descriptor = |name: &String| Some(catalog.types()[catalog.position(name)?].clone());
            let described =
                |table: Table| Some((descriptor(names.get(table.type_index as usize)?)?, table));
            guests.push(GuestCheckpoint {
                types: names.iter().filter_map(descriptor).collect(),
                random,
                tables: tables.into_iter().filter_map(described).collect(),
            });
        }
        // Nothing can fail from here on, so the earlier world goes before the new one is copied.
        let earlier = earlier.take().map(|earlier| earlier.guests);
        let has_failed =
            |guest: &GuestCheckpoint| guest.types.iter().any(|t| failed.contains(&t.name));
        guests.extend(earlier.into_iter().flatten().filter(has_failed));
        Ok(Checkpoint {
            world: self.world.clone(),
            time: self.time,
            status: self.context.status,
            next_scene: self.context.next_scene.clone(),
            origins: self.context.origins.clone(),
            player: self.player().checkpoint(),
            guests,
        })
    }

    /// The attributes of a guest that takes no snapshots.
    fn tables_by_get(&mut self, guest_index: usize) -> Faulted<Vec<Table>> {
        let mut tables: Vec<Table> = Vec::new();
        let mut instances: Vec<_> = self.guests[guest_index].bound.iter().copied().collect();
        instances.sort_by_key(|instance| instance.type_index);
        for instance in instances {
            let Some(position) = self.guests[guest_index].position(instance.type_index) else {
                continue;
            };
            let Some(values) = self.get(instance.entity, position, false)? else {
                continue;
            };
            let descriptor = &self.context.catalog.types()[position];
            if tables.last().map(|table| table.type_index) != Some(instance.type_index) {
                let columns = vec![Column::default(); descriptor.columns().count()];
                tables.push(Table {
                    type_index: instance.type_index,
                    columns,
                    ..Table::default()
                });
            }
            let table = tables.last_mut().expect("one was just added");
            let columns = table.columns.iter_mut().zip(descriptor.columns());
            for (index, (column, field)) in columns.enumerate() {
                let (shape, definitions) = (&field.shape, &descriptor.definitions);
                match values.get(index) {
                    Some(value) => pack_value(shape, definitions, value, &mut column.bytes)
                        .expect("`get` checks values"),
                    None => column.skipped.push(table.entities.len() as u32),
                }
            }
            table.entities.push(instance.entity.0);
        }
        Ok(tables)
    }

    /// Makes this new session go on from a checkpoint, migrating every value. Call
    /// [`Player::roll_back`](crate::Player::roll_back) first, and [`Session::settle`] afterwards.
    ///
    /// Types that the checkpoint lacks are bound from `document`, the scene that the game is in, and
    /// from what was placed or spawned in it. `blocks_of` gives all that was set for a type on an
    /// entity; other values follow a changed default.
    pub fn restore(
        &mut self,
        checkpoint: Checkpoint,
        document: &Document,
        blocks_of: BlocksOf<'_>,
    ) -> Faulted<()> {
        self.context.origins = checkpoint.origins;
        (self.world, self.time) = (checkpoint.world, checkpoint.time);
        (self.context.next_scene, self.context.status) = (checkpoint.next_scene, checkpoint.status);
        let catalog = self.context.catalog.clone();
        let successor = |old: &TypeDescriptor| {
            let position = catalog.position(&old.name)?;
            let role = catalog.types()[position].role;
            let alike = discriminant(&role) == discriminant(&old.role)
                || role.is_on_entities() && old.role.is_on_entities()
                || role.is_menu() && old.role.is_menu();
            alike.then_some(position)
        };
        // The built-in components came back with the world.
        let mut known: Vec<usize> = BuiltinId::ALL.iter().map(|id| id.position()).collect();
        let mut tables = Vec::new();
        let mut random = vec![None; self.guests.len()];
        for guest in checkpoint.guests {
            let positions = Vec::from_iter(guest.types.iter().filter_map(|old| successor(old)));
            // Guests come and go, so one is recognised by its types.
            if let Some((guest_index, _)) = positions.iter().find_map(|&it| self.owner(it)) {
                random[guest_index] = random[guest_index].or(guest.random);
            }
            known.extend(positions);
            tables.extend(guest.tables);
        }
        let mut tables_by_guest = vec![Vec::new(); self.guests.len()];
        for (old, table) in tables {
            let Some((position, (guest_index, type_index))) =
                successor(&old).and_then(|position| Some((position, self.owner(position)?)))
            else {
                continue;
            };
            let table = self.migrated(&old, position, table, blocks_of)?;
            tables_by_guest[guest_index].push(Table {
                type_index,
                ..table
            });
        }
        // Generated meshes are a cache: the new code builds them again.
        self.world.store.clear_geometry(&self.world.space);
        for (guest_index, tables) in tables_by_guest.into_iter().enumerate() {
            match self.with_guest(guest_index, |guest, _| guest.snapshot())? {
                Some(fresh) => {
                    let random = random[guest_index].unwrap_or(fresh.random);
                    let snapshot = Snapshot { random, tables };
                    self.with_guest(guest_index, |guest, scene| guest.restore(scene, snapshot))?;
                }
                None => tables
                    .iter()
                    .try_for_each(|table| self.bind_table(guest_index, table))?,
            }
        }
        if (0..catalog.types().len()).any(|position| !known.contains(&position)) {
            let is_new = |position| !known.contains(&position);
            self.load_types(document, Some(&is_new))?;
            self.load_types_beyond_scene(&is_new)?;
        }
        Ok(())
    }

    /// The guest that has a type, even if that is switched off, and the type's index there.
    fn owner(&self, position: usize) -> Option<(usize, u32)> {
        let name = &self.context.catalog.types()[position].name;
        self.guests.iter().zip(0..).find_map(|(it, guest_index)| {
            let type_index = it.names.iter().position(|own| own == name)?;
            Some((guest_index, type_index as u32))
        })
    }

    /// Fits a table of the type `old` to the one at `position`, and notes what is lost.
    fn migrated(
        &mut self,
        old: &TypeDescriptor,
        position: usize,
        table: Table,
        blocks_of: BlocksOf<'_>,
    ) -> Faulted<Table> {
        let new = self.context.catalog.types()[position].clone();
        let table = without_lost_rows(old, table, &self.world)?;
        let is_available = self.is_available(position);
        let first_values = self.first_values(position);
        // Both questions may need the author's migrate function, and they are asked in turn.
        let (session, fault) = (RefCell::new(&mut *self), RefCell::new(None));
        let migrated = migrate_table(
            old,
            &new,
            table,
            |from, values| match is_available {
                true => session.borrow_mut().migrate(position, from, values),
                false => Ok(values),
            },
            |entity, path| {
                let mut blocks = blocks_of(entity, &new);
                blocks.extend(first_values.clone());
                let is_set = (session.borrow_mut()).is_set(position, &blocks, path);
                is_set.unwrap_or_else(|report| {
                    fault.borrow_mut().get_or_insert(report);
                    true
                })
            },
        );
        if let Some(report) = fault.into_inner() {
            return Err(report);
        }
        let (table, notes) = migrated.map_err(|error| match error {
            TableError::Upgrade(report) => report,
            TableError::Malformed(_) | TableError::TooLarge(_) | TableError::TooDeep(_) => {
                Fault::new(FaultCause::Invalid, error).into()
            }
        })?;
        let uncarried = new.uncarried.iter().map(|field| {
            format!(
                "`{}.{}` starts afresh after a reload, because `{}` implements neither `Attribute` nor serde's traits.",
                new.name, field.name, field.type_name
            )
        });
        for text in notes.into_iter().chain(uncarried) {
            self.context.note(Level::Warning, text, None);
        }
        Ok(table)
    }

    /// Whether any block sets a path, as it is stored or once it is at its type's version.
    fn is_set(&mut self, position: usize, blocks: &[Stored], path: &str) -> Faulted<bool> {
        let descriptor = self.context.catalog.types()[position].clone();
        let Ok(path) = path.parse::<Path>() else {
            return Ok(false);
        };
        for stored in blocks {
            if stored.is_set(&descriptor, &path)
                || needs_upgrade(&descriptor, stored)
                    && self.upgraded(position, stored)?.is_set(&descriptor, &path)
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn bind_table(&mut self, guest_index: usize, table: &Table) -> Faulted<()> {
        let Some(position) = self.guests[guest_index].position(table.type_index) else {
            return Ok(());
        };
        let descriptor = self.context.catalog.types()[position].clone();
        let values = Vec::new();
        let blank = ResolvedComponent { position, values };
        let mut rows = Vec::from_iter(table.entities.iter().map(|&id| (Entity(id), blank.clone())));
        for ((column, described), field) in table.columns.iter().zip(&descriptor.fields).zip(0..) {
            let mut bytes = column.bytes.as_slice();
            for ((_, component), row) in rows.iter_mut().zip(0..) {
                if column.skipped.binary_search(&row).is_ok() {
                    continue;
                }
                let value = unpack_value(&described.shape, &descriptor.definitions, &mut bytes)
                    .map_err(|error| Fault::new(FaultCause::Invalid, error))?;
                component.values.push(Assignment { field, value });
            }
        }
        self.bind(rows)
    }
}

/// Drops the rows whose entities have gone since a failed guest's state was taken.
fn without_lost_rows(
    descriptor: &TypeDescriptor,
    mut table: Table,
    world: &World,
) -> Result<Table, Fault> {
    let stays = |id: &u64| !descriptor.role.is_on_entities() || world.contains(Entity(*id));
    if table.entities.iter().all(stays) {
        return Ok(table);
    }
    for (column, field) in table.columns.iter_mut().zip(descriptor.columns()) {
        let old = std::mem::take(column);
        let (mut rest, mut kept) = (old.bytes.as_slice(), 0);
        for (id, row) in table.entities.iter().zip(0..) {
            let (from, is_skipped) = (rest, old.skipped.binary_search(&row).is_ok());
            if !is_skipped {
                unpack_value(&field.shape, &descriptor.definitions, &mut rest)
                    .map_err(|error| Fault::new(FaultCause::Invalid, error))?;
            }
            if stays(id) {
                column.bytes.extend(&from[..from.len() - rest.len()]);
                column.skipped.extend(is_skipped.then_some(kept));
                kept += 1;
            }
        }
    }
    table.entities.retain(stays);
    Ok(table)
}
