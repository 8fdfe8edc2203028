//! Checks what a guest hands over against what it declared.

use std::sync::Mutex;

use tenon_schema::{FastMap, FastSet, Snapshot, TypeDescriptor, TypeIndex};

use crate::fault::StopReason;
use crate::lock;

pub(crate) fn ensure(holds: bool, otherwise: impl FnOnce() -> String) -> Result<(), StopReason> {
    match holds {
        true => Ok(()),
        false => Err(StopReason::Invalid(otherwise())),
    }
}

pub(crate) fn type_index(index: TypeIndex, type_count: u32) -> Result<(), StopReason> {
    ensure(index < type_count, || {
        format!("it named the type with index {index}, but has {type_count} types")
    })
}

/// How many parts each described type has. A program's guests share this, as the host need describe
/// only one of them.
#[derive(Default)]
pub(crate) struct DeclaredCounts(Mutex<FastMap<TypeIndex, TypeCounts>>);

struct TypeCounts {
    name: String,
    attributes: usize,
    state: usize,
    menu_items: usize,
}

impl DeclaredCounts {
    pub fn note(&self, index: TypeIndex, descriptor: &TypeDescriptor) {
        let outline = TypeCounts {
            name: descriptor.name.clone(),
            attributes: descriptor.fields.len(),
            state: descriptor.state.len(),
            menu_items: descriptor.menu_items.len(),
        };
        lock(&self.0).insert(index, outline);
    }

    pub fn values(
        &self,
        index: TypeIndex,
        count: usize,
        with_state: bool,
    ) -> Result<(), StopReason> {
        lock(&self.0).get(&index).map_or(Ok(()), |declared| {
            let name = &declared.name;
            let fields = declared.attributes + if with_state { declared.state } else { 0 };
            ensure(count == fields, || {
                format!("it gave {count} values for the {fields} fields of {name}")
            })
        })
    }

    pub fn menu_states(&self, index: TypeIndex, count: usize) -> Result<(), StopReason> {
        lock(&self.0).get(&index).map_or(Ok(()), |declared| {
            let (name, menu_items) = (&declared.name, declared.menu_items);
            ensure(count <= menu_items, || {
                format!("it gave {count} states for the {menu_items} menu items of {name}")
            })
        })
    }

    /// The packed bytes are checked by whoever unpacks them.
    pub fn snapshot(&self, snapshot: &Snapshot, type_count: u32) -> Result<(), StopReason> {
        let mut seen = FastSet::default();
        for table in &snapshot.tables {
            let index = table.type_index;
            type_index(index, type_count)?;
            ensure(seen.insert(index), || {
                format!("its snapshot has two tables for the type with index {index}")
            })?;
            self.values(index, table.columns.len(), true)?;
            for column in &table.columns {
                let (skipped, rows) = (&column.skipped, table.entities.len());
                let in_range = skipped.last().is_none_or(|&row| (row as usize) < rows);
                ensure(in_range && skipped.is_sorted_by(|a, b| a < b), || {
                    "its snapshot skips rows that are out of order or do not exist".into()
                })?;
            }
        }
        Ok(())
    }
}
