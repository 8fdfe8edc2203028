//! Menu plugins' values, which outlive their code and are kept between launches.

use std::path::PathBuf;

use tenon_scene::{Components, Document, Record, write_atomically};
use tenon_schema::{Catalog, Entity, MenuTarget, Path, Stored, TypeDescriptor, Value};

/// The file is a document of two records, so that its values migrate like a scene's.
const FIELDS: Entity = Entity(1);
const TOGGLES: Entity = Entity(2);

pub(crate) struct MenuValues {
    file: PathBuf,
    /// Each plugin's attributes.
    fields: Components,
    /// The state of each plugin's toggles that are functions.
    toggles: Components,
}

fn block<'a>(blocks: &'a mut Components, descriptor: &TypeDescriptor) -> &'a mut Stored {
    for was in &descriptor.was {
        blocks.rename(was, &descriptor.name);
    }
    blocks.get_or_insert_with(&descriptor.name, || Stored::new(descriptor))
}

impl MenuValues {
    /// A file that is missing or damaged leaves every item at its default.
    pub(crate) fn read(file: PathBuf) -> Self {
        let document = std::fs::read_to_string(&file)
            .ok()
            .and_then(|text| Document::from_text(&text).ok())
            .unwrap_or_default();
        let [fields, toggles] = [FIELDS, TOGGLES].map(|id| {
            document
                .get(id)
                .map(|record| record.components.clone())
                .unwrap_or_default()
        });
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
        values.push((
            descriptor.actions[action as usize].name.clone(),
            Value::Bool(on),
        ));
    }

    /// Stores a plugin's values under its current names, so that the earlier ones can be used again.
    /// Says whether that changed any.
    pub(crate) fn rename_to_current(&mut self, descriptor: &TypeDescriptor) -> bool {
        let mut renamed = descriptor
            .was
            .iter()
            .any(|was| self.fields.get(was).is_some());
        renamed |= self.fields(descriptor).rename_to_current(descriptor);
        let toggles = &mut block(&mut self.toggles, descriptor).values;
        for action in &descriptor.actions {
            if toggles.iter().all(|(name, _)| *name != action.name)
                && let Some((name, _)) = toggles
                    .iter_mut()
                    .find(|(name, _)| action.was.contains(name))
            {
                (*name, renamed) = (action.name.clone(), true);
            }
        }
        renamed
    }

    /// Says whether any value named what has moved.
    pub(crate) fn follow_moved_asset(&mut self, from: &str, to: &str) -> bool {
        let record = Record {
            components: self.fields.clone(),
            ..Record::default()
        };
        let moved = record.with_asset_moved(from, to);
        moved.map(|moved| self.fields = moved.components).is_some()
    }

    /// Writes all but the items that ask not to persist.
    pub(crate) fn write(&self, catalog: &Catalog) -> std::io::Result<()> {
        let (mut fields, mut toggles) = (self.fields.clone(), self.toggles.clone());
        for descriptor in catalog.plugin_types() {
            for item in descriptor.menu_items.iter().filter(|item| !item.persist) {
                match item.target {
                    MenuTarget::Field(field) => {
                        let path = Path::field(&descriptor.fields[field as usize].name);
                        block(&mut fields, descriptor)
                            .unset(descriptor, &path)
                            .map_err(std::io::Error::other)?;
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
        let text = Document::from_records(records)
            .map_err(std::io::Error::other)?
            .to_text()
            .map_err(std::io::Error::other)?;
        write_atomically(&self.file, text.as_bytes())
    }
}
