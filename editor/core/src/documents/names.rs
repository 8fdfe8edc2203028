//! Gives records the names and versions that the code has now.

use tenon_engine::Session;
use tenon_migrate::{Stored, needs_upgrade};
use tenon_scene::Record;
use tenon_schema::{Body, Builtin, BuiltinId, Catalog, Field, Script, Value};

use crate::command::Faulted;

/// The record in a session's current names and versions. A type that is switched off keeps its version.
pub(crate) fn migrated(session: &mut Session, record: &Record) -> Faulted<Record> {
    let (catalog, mut record) = (session.catalog().clone(), record.clone());
    for (name, stored) in record.all_components_mut().flat_map(|it| it.iter_mut()) {
        if let Some(position) = outdated_type(&catalog, name, stored) {
            *stored = session.upgraded(position, stored)?.into_owned();
        }
    }
    Ok(renamed(&catalog, &record).unwrap_or(record))
}

/// The position of a block's type, if the block needs that type's migrate function.
pub(crate) fn outdated_type(catalog: &Catalog, name: &str, stored: &Stored) -> Option<usize> {
    let position = catalog.position(name)?;
    needs_upgrade(&catalog.types()[position], stored).then_some(position)
}

/// Every name that something can be stored under, with the earlier ones.
pub(super) fn stored_names(catalog: &Catalog) -> Vec<(&String, &Vec<String>)> {
    fn of_field(field: &Field) -> (&String, &Vec<String>) {
        (&field.name, &field.was)
    }
    let mut names = Vec::new();
    for descriptor in catalog.plugin_types() {
        names.push((&descriptor.name, &descriptor.was));
        names.extend(descriptor.fields.iter().map(of_field));
        names.extend(descriptor.actions.iter().map(|it| (&it.name, &it.was)));
        for definition in &descriptor.definitions {
            match &definition.body {
                Body::Struct(fields) => names.extend(fields.iter().map(of_field)),
                Body::Enum { variants, .. } => {
                    names.extend(variants.iter().map(|it| (&it.name, &it.was)))
                }
            }
        }
    }
    names
}

/// The record in the current names of `old`, if `new` would read it differently without that.
pub(crate) fn rescued(old: &Catalog, new: &Catalog, record: &Record) -> Option<Record> {
    let rescued = renamed(old, record)?;
    let as_read = |record: &Record| renamed(new, record).unwrap_or_else(|| record.clone());
    (as_read(&rescued) != as_read(record)).then_some(rescued)
}

/// The record in current names, if it has any earlier one.
pub(crate) fn renamed(catalog: &Catalog, original: &Record) -> Option<Record> {
    let (mut record, mut changed) = (original.clone(), false);
    for components in record.all_components_mut() {
        let mut types = Vec::new();
        for (name, stored) in components.iter_mut() {
            let Some(descriptor) = catalog.get(name) else {
                continue;
            };
            changed |= stored.rename_to_current(descriptor);
            if name == Script::NAME {
                changed |= rename_in_script(catalog, stored);
            } else if name != descriptor.name && !BuiltinId::is_qualified(name) {
                types.push((name.to_owned(), &descriptor.name));
            }
        }
        for (name, current) in types {
            changed |= components.rename(&name, current);
        }
    }
    if let Some(instance) = record.prefab.as_deref_mut() {
        let inner = instance.overrides.values_mut().map(|it| &mut it.without);
        for without in inner.chain([&mut instance.without]) {
            let current = |name: &String| {
                let descriptor = catalog.get(name).filter(|_| !BuiltinId::is_qualified(name));
                descriptor.map_or(name, |it| &it.name).clone()
            };
            let current = without.iter().map(current).collect();
            changed |= std::mem::replace(without, current) != *without;
        }
    }
    changed.then_some(record)
}

/// A script holds the names of actions and events as text.
fn rename_in_script(catalog: &Catalog, script: &mut Stored) -> bool {
    let mut changed = false;
    let mut rename = |value: &mut Value| {
        let Value::Map(entries) = value else { return };
        for (key, value) in entries {
            let Value::String(name) = value else { continue };
            let current = match key.as_str() {
                "action" => Session::find_action(catalog, name).map(|(position, action)| {
                    let owner = &catalog.types()[position];
                    format!("{}.{}", owner.name, owner.actions[action as usize].name)
                }),
                "Event" => catalog.get(name).map(|descriptor| descriptor.name.clone()),
                _ => None,
            };
            changed |= current.is_some_and(|current| std::mem::replace(name, current) != *name);
        }
    };
    for (_, value) in &mut script.values {
        value.visit_mut(&mut rename);
    }
    changed
}
