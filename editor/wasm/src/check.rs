//! Checks what a guest hands over against what it declared.

use std::sync::{Mutex, MutexGuard, PoisonError};

use tenon_schema::{FastMap, FastSet, Snapshot, TypeDescriptor, TypeIndex};

use crate::fault::StopReason;

pub(crate) fn ensure(holds: bool, otherwise: impl FnOnce() -> String) -> Result<(), StopReason> {
    if holds {
        Ok(())
    } else {
        Err(StopReason::Invalid(otherwise()))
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
        self.types().insert(index, outline);
    }

    pub fn values(
        &self,
        index: TypeIndex,
        count: usize,
        with_state: bool,
    ) -> Result<(), StopReason> {
        self.types().get(&index).map_or(
            Ok(()),
            |TypeCounts {
                 name,
                 attributes,
                 state,
                 ..
             }| {
                let fields = attributes + if with_state { *state } else { 0 };
                ensure(count == fields, || {
                    format!("it gave {count} values for the {fields} fields of {name}")
                })
            },
        )
    }

    pub fn menu_states(&self, index: TypeIndex, count: usize) -> Result<(), StopReason> {
        self.types().get(&index).map_or(
            Ok(()),
            |TypeCounts {
                 name, menu_items, ..
             }| {
                ensure(count <= *menu_items, || {
                    format!("it gave {count} states for the {menu_items} menu items of {name}")
                })
            },
        )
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
                let in_range = column
                    .skipped
                    .last()
                    .is_none_or(|&row| (row as usize) < table.entities.len());
                ensure(
                    in_range && column.skipped.is_sorted_by(|a, b| a < b),
                    || "its snapshot skips rows that are out of order or do not exist".into(),
                )?;
            }
        }
        Ok(())
    }

    fn types(&self) -> MutexGuard<'_, FastMap<TypeIndex, TypeCounts>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
