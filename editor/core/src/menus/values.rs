//! Menu plugins' values, which outlive their code and are kept between launches.

use std::io;
use std::path::PathBuf;

use tenon_migrate::Stored;
use tenon_scene::{Document, Record, StoredComponents, write_atomically};
use tenon_schema::{Catalog, Entity, MenuTarget, Path, TypeDescriptor, Value};

use crate::command::{Result, refused};
use crate::files::{MENU_VALUES_FILE, Transaction};

/// The file is a document of two records, so that its values migrate like a scene's.
const FIELDS: Entity = Entity(1);
const TOGGLES: Entity = Entity(2);

#[derive(Clone)]
pub(crate) struct MenuValues {
    file: PathBuf,
    /// Each plugin's attributes.
    fields: StoredComponents,
    /// The state of each plugin's toggles that are functions.
    toggles: StoredComponents,
}

fn block<'a>(blocks: &'a mut StoredComponents, descriptor: &TypeDescriptor) -> &'a mut Stored {
    for was in &descriptor.was {
        blocks.rename(was, &descriptor.name);
    }
    blocks.get_or_insert_with(&descriptor.name, || Stored::new(descriptor))
}

impl MenuValues {
    /// A file that is missing or damaged leaves every item at its default.
    pub(crate) fn read(project: &std::path::Path) -> Self {
        let file = project.join(MENU_VALUES_FILE);
        let text = std::fs::read_to_string(&file).unwrap_or_default();
        let document = Document::from_text(&text).unwrap_or_default();
        let blocks = |id| Some(document.get(id)?.components.clone());
        let [fields, toggles] = [FIELDS, TOGGLES].map(|id| blocks(id).unwrap_or_default());
        Self {
            file,
            fields,
            toggles,
        }
    }

    pub(crate) fn fields(&mut self, descriptor: &TypeDescriptor) -> &mut Stored {
        block(&mut self.fields, descriptor)
    }

    pub(crate) fn toggle(&mut self, descriptor: &TypeDescriptor, action: u32) -> bool {
        let values = &block(&mut self.toggles, descriptor).values;
        values.iter().any(|(name, on)| {
            descriptor.action(name) == Some(action as usize) && *on == Value::Bool(true)
        })
    }

    pub(crate) fn set_toggle(&mut self, descriptor: &TypeDescriptor, action: u32, on: bool) {
        let values = &mut block(&mut self.toggles, descriptor).values;
        values.retain(|(name, _)| descriptor.action(name) != Some(action as usize));
        let name = descriptor.actions[action as usize].name.clone();
        values.push((name, Value::Bool(on)));
    }

    /// Stores a plugin's values under its current names, so that the earlier ones can be used again.
    /// Says whether that changed any.
    pub(crate) fn rename_to_current(&mut self, descriptor: &TypeDescriptor) -> bool {
        let mut renamed = (descriptor.was.iter()).any(|it| self.fields.get(it).is_some());
        renamed |= self.fields(descriptor).rename_to_current(descriptor);
        let toggles = &mut block(&mut self.toggles, descriptor).values;
        for action in &descriptor.actions {
            if toggles.iter().all(|(name, _)| *name != action.name)
                && let Some((name, _)) = toggles.iter_mut().find(|it| action.was.contains(&it.0))
            {
                (*name, renamed) = (action.name.clone(), true);
            }
        }
        renamed
    }

    /// The values as `rewrite` would have them. If that changes any, `transaction` writes them.
    pub(crate) fn rewritten(
        &self,
        transaction: &mut Transaction,
        catalog: &Catalog,
        rewrite: impl Fn(&Record) -> Option<Record>,
    ) -> Result<Self> {
        let mut values = self.clone();
        let record = Record {
            components: self.fields.clone(),
            ..Record::default()
        };
        if let Some(rewritten) = rewrite(&record) {
            values.fields = rewritten.components;
            let text = values.to_text(catalog).map_err(refused)?;
            transaction.overwrite(MENU_VALUES_FILE, text.into());
        }
        Ok(values)
    }

    pub(crate) fn write(&self, catalog: &Catalog) -> io::Result<()> {
        write_atomically(&self.file, self.to_text(catalog)?.as_bytes())
    }

    /// All but the items that ask not to persist.
    fn to_text(&self, catalog: &Catalog) -> io::Result<String> {
        let (mut fields, mut toggles) = (self.fields.clone(), self.toggles.clone());
        for descriptor in catalog.plugin_types() {
            for item in descriptor.menu_items.iter().filter(|item| !item.persist) {
                match item.target {
                    MenuTarget::Field(field) => {
                        let path = Path::field(&descriptor.fields[field as usize].name);
                        block(&mut fields, descriptor)
                            .unset(descriptor, &path)
                            .map_err(io::Error::other)?;
                    }
                    MenuTarget::Toggle(action) => {
                        block(&mut toggles, descriptor)
                            .values
                            .retain(|(name, _)| descriptor.action(name) != Some(action as usize));
                    }
                    MenuTarget::Command(_) => {}
                }
            }
        }
        let records = [(FIELDS, "Fields", fields), (TOGGLES, "Toggles", toggles)].map(
            |(id, name, components)| Record {
                id,
                components,
                ..Record::new(name)
            },
        );
        let document = Document::from_records(records).map_err(io::Error::other)?;
        document.to_text().map_err(io::Error::other)
    }
}
