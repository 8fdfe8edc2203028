//! The values of the project's data assets. Only the host changes them, between hooks.

use std::any::{Any, TypeId};

use tenon_schema::{Assignment, Cursor, HookName, IdMap, Role, Space, TypeIndex};

use super::describe::{assign, carried};
use super::state::RuntimeState;
use super::{Pool, Row};
use crate::data::key_of;
use crate::registry::AnyPlugin;

#[derive(Default)]
pub(crate) struct DataStore {
    by_key: IdMap<u64, DataFile>,
    /// The attributes that a resource is made with, packed, if a file gives them.
    first_values: IdMap<TypeIndex, Vec<Vec<u8>>>,
}

struct DataFile {
    /// Kept apart from the value, so that a look-up makes no call.
    type_id: TypeId,
    path: String,
    value: Box<dyn Any>,
}

impl DataStore {
    /// The value of the file with this key, if it is of that type.
    #[inline]
    pub(crate) fn get(&self, key: u64, type_id: TypeId) -> Option<&dyn Any> {
        let file = self.by_key.get(&key).filter(|it| it.type_id == type_id)?;
        Some(&*file.value)
    }

    /// The paths of a type's files, in order.
    pub(crate) fn paths(&self, type_id: TypeId) -> Vec<&str> {
        let files = self.by_key.values().filter(|it| it.type_id == type_id);
        let mut paths = Vec::from_iter(files.map(|it| it.path.as_str()));
        paths.sort_unstable();
        paths
    }

    /// Gives a resource that has just been made its first values.
    pub(crate) fn begin_resource(&self, row: Row<'_>) {
        let columns = self
            .first_values
            .get(&row.pool.type_index)
            .into_iter()
            .flatten();
        columns
            .enumerate()
            .for_each(|(column, bytes)| row.load(column, &mut bytes.as_slice()));
    }
}

impl RuntimeState {
    pub(crate) fn set_data(
        &mut self,
        type_index: TypeIndex,
        path: &str,
        values: Option<Vec<Assignment>>,
    ) {
        let pool = &self.pools[type_index as usize];
        // Defaults and drops are the author's code.
        let outer = self
            .cursor
            .replace(Cursor::at(type_index, Space::NO_SLOT, HookName::Default));
        if pool.registration.info.role == Role::Resource {
            let new = packed_attributes(pool, &values.unwrap_or_default());
            let old = self.data.first_values.remove(&type_index);
            if let Some(row) = pool.find(Space::NO_SLOT) {
                let old = old.unwrap_or_else(|| packed_attributes(pool, &[]));
                let changed = (0..new.len()).filter(|&column| new[column] != old[column]);
                changed.for_each(|column| row.load(column, &mut new[column].as_slice()));
            }
            self.data.first_values.insert(type_index, new);
        } else {
            let key = key_of(path);
            if let Some(other) = self.data.by_key.remove(&key).filter(|it| it.path != path) {
                panic!(
                    "`{path}` and `{}` have the same hash; rename one of them",
                    other.path
                );
            }
            if let Some(values) = values {
                let (type_id, path, value) = (pool.type_id, path.into(), instance(pool, &values));
                self.data.by_key.insert(
                    key,
                    DataFile {
                        type_id,
                        path,
                        value,
                    },
                );
            }
        }
        self.cursor.set(outer);
    }
}

fn instance(pool: &Pool, values: &[Assignment]) -> Box<dyn AnyPlugin> {
    let mut plugin = pool.registration.boxed_default();
    values.iter().for_each(|it| assign(pool, &mut *plugin, it));
    plugin
}

fn packed_attributes(pool: &Pool, values: &[Assignment]) -> Vec<Vec<u8>> {
    let (mut plugin, columns) = (instance(pool, values), pool.columns());
    let packed = |(index, _): &(usize, _)| {
        let mut bytes = Vec::new();
        carried(&mut *plugin, *index).save(&mut bytes);
        bytes
    };
    columns.fields[..columns.attributes]
        .iter()
        .map(packed)
        .collect()
}
