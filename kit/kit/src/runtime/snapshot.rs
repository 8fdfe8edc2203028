//! A runtime's state as packed columns.

use tenon_schema::{Column, Cursor, Entity, HookName, Role, Snapshot, Space, Table, TypeIndex};

use super::describe::carried;
use super::state::RuntimeState;
use super::{Pool, flag};

/// See [`Table::divert_chunks`].
type ChunkSink = fn(TypeIndex, u32, u32, &[u8]);

#[cfg(all(target_arch = "wasm32", tenon_editor))]
impl super::Runtime {
    /// A snapshot without its long parts, which go to `sink`.
    pub(crate) fn snapshot_into(&self, sink: ChunkSink) -> Result<Snapshot, tenon_schema::Fault> {
        self.guard(|state| state.snapshot_into(Some(sink)))
    }
}

impl RuntimeState {
    pub(crate) fn snapshot(&self) -> Snapshot {
        self.snapshot_into(None)
    }

    fn snapshot_into(&self, sink: Option<ChunkSink>) -> Snapshot {
        let pools = self.pools.iter().filter(|pool| pool.count() > 0);
        Snapshot {
            random: self.random.get(),
            tables: pools.map(|pool| table(pool, sink)).collect(),
        }
    }

    pub(crate) fn restore(&self, space: &Space, snapshot: &Snapshot) {
        self.random.set(snapshot.random);
        for table in &snapshot.tables {
            let pool = &self.pools[table.type_index as usize];
            self.at(
                Cursor::at(pool.type_index, Space::NO_SLOT, HookName::Default),
                || self.restore_table(space, pool, table),
            );
        }
    }

    fn restore_table(&self, space: &Space, pool: &Pool, table: &Table) {
        let role = pool.registration.info.role;
        let first = pool.len();
        for &entity in &table.entities {
            let slot = space.slot(Entity(entity)).unwrap_or(Space::NO_SLOT);
            let row = self.push_default(pool, Entity(entity), slot, true);
            if role.is_on_entities() {
                row.head.set(flag::ATTACHED | flag::STARTED, true);
                self.mark_stale(row);
            }
        }
        for (index, column) in table.columns.iter().enumerate() {
            let mut bytes = column.bytes.as_slice();
            let mut skipped = column.skipped.iter().peekable();
            for row in 0..table.entities.len() as u32 {
                if skipped.next_if_eq(&&row).is_none() {
                    pool.row(first + row).load(index, &mut bytes);
                }
            }
        }
        if role == Role::Event {
            for (seen, &count) in pool.seen.iter().zip(&table.notes) {
                seen.set(count);
            }
            return;
        }
        for &[low, high] in table.notes.as_chunks().0 {
            let slot = space.slot(Entity(u64::from(high) << 32 | u64::from(low)));
            if let Some(row) = slot.and_then(|slot| pool.find(slot)) {
                row.head.set(flag::DISABLED, true);
            }
        }
    }
}

/// The notes hold what each clock has seen of an event type, or else the entities of the disabled
/// rows, each in two halves. The host knows which rows are off.
fn table(pool: &Pool, sink: Option<ChunkSink>) -> Table {
    let (fields, count) = (&pool.columns().fields, pool.count() as usize);
    let column = |_| Column {
        bytes: Vec::with_capacity(count * size_of::<f32>()),
        skipped: Vec::new(),
    };
    let mut table = Table {
        type_index: pool.type_index,
        entities: Vec::with_capacity(count),
        notes: Vec::new(),
        columns: fields.iter().map(column).collect(),
    };
    let _diversion = sink.map(|sink| table.divert_chunks(sink));
    for row in pool.rows() {
        let id = row.head.entity.0;
        table.entities.push(id);
        if row.head.has(flag::DISABLED) {
            table.notes.extend([id as u32, (id >> 32) as u32]);
        }
        row.with(|plugin| {
            for ((index, _), column) in fields.iter().zip(&mut table.columns) {
                carried(plugin, *index).save(&mut column.bytes);
            }
        });
    }
    if pool.registration.info.role == Role::Event {
        table.notes = pool.seen.iter().map(std::cell::Cell::get).collect();
    }
    table
}
