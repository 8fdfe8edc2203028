//! Data assets: documents of one record with one component.

use std::sync::Arc;

use tenon_migrate::Stored;
use tenon_schema::{Catalog, Role, TypeDescriptor};

use crate::{Document, Prefabs, Record};

/// How the name of a data asset's file ends.
pub const DATA_ENDING: &str = ".data.json";

/// Whether `path` names a data asset.
pub fn is_data_file(path: &str) -> bool {
    let start = path.len().saturating_sub(DATA_ENDING.len());
    path.as_bytes()[start..].eq_ignore_ascii_case(DATA_ENDING.as_bytes())
}

fn is_in_package(path: &str) -> bool {
    path.starts_with("assets/@")
}

impl Document {
    /// A data asset's one record, and the name and the values of its one component.
    pub fn data_block(&self) -> Result<(&Record, &str, &Stored), &'static str> {
        let only = self
            .records()
            .next()
            .filter(|it| self.len() == 1 && it.prefab.is_none() && it.components.iter().len() == 1);
        let block = only.and_then(|it| Some((it, it.components.iter().next()?)));
        let (record, (name, stored)) =
            block.ok_or("a data asset has one entity, with one component")?;
        Ok((record, name, stored))
    }
}

/// Why a file does not give its resource the first values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outranked<'a> {
    /// It is a package's, and the project has one of its own.
    ByProject,
    /// This other file does, which is a mistake.
    ByRival(&'a str),
}

impl Prefabs {
    /// The type that the data asset at `path` holds, if code has it.
    pub fn data_type<'c>(
        &self,
        catalog: &'c Catalog,
        path: &str,
    ) -> Option<&'c Arc<TypeDescriptor>> {
        let document = self.get(path).ok().filter(|_| is_data_file(path))?;
        catalog.get(document.data_block().ok()?.1)
    }

    /// What keeps a file at `path` from giving `resource` its first values, if anything does.
    /// The file need not exist. Of those that do, the first by path wins.
    pub fn outranked(
        &self,
        catalog: &Catalog,
        resource: &TypeDescriptor,
        path: &str,
    ) -> Option<Outranked<'_>> {
        if resource.role != Role::Resource {
            return None;
        }
        let holds_it =
            |it: &&str| (self.data_type(catalog, it)).is_some_and(|it| it.name == resource.name);
        let first = (self.paths().filter(holds_it)).min_by_key(|it| is_in_package(it))?;
        match (is_in_package(first), is_in_package(path)) {
            (false, true) => Some(Outranked::ByProject),
            (true, false) => None,
            _ => (first != path).then_some(Outranked::ByRival(first)),
        }
    }
}
