//! The project's types, and its migrate functions.

use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use tenon_core::{Console, Diagnostic, Project};
use tenon_migrate::{Stored, needs_upgrade, upgrade};
use tenon_schema::{Catalog, Fault, Guest, TypeDescriptor};
use tenon_wasm::GuestOptions;

use crate::headless;

type NewGuest = Box<dyn Fn() -> Result<Box<dyn Guest>>>;

pub struct Code {
    /// With the types of prebuilt components.
    pub catalog: Arc<Catalog>,
    /// What the build warned of.
    pub warnings: Vec<Diagnostic>,
    /// The types that the project's own sources have, by their index in its guest.
    own: Vec<String>,
    /// Absent after a fault.
    guest: Option<Box<dyn Guest>>,
    new_guest: NewGuest,
}

impl Code {
    pub fn build(project: &Project, grants: Vec<PathBuf>, console: Console) -> Result<Self> {
        let built = headless::Built::new(project.clone(), console)?;
        let (component, catalog) = (built.program()?, built.catalog);
        let options = GuestOptions {
            grants,
            ..GuestOptions::default()
        };
        let new_guest: NewGuest = Box::new(move || Ok(Box::new(component.instantiate(&options)?)));
        let mut guest = new_guest()?;
        Ok(Self {
            catalog,
            warnings: built.warnings,
            own: guest.type_names()?,
            guest: Some(guest),
            new_guest,
        })
    }

    pub fn is_prebuilt(&self, position: usize) -> bool {
        self.catalog.builtin(position).is_none()
            && !self.own.contains(&self.catalog.types()[position].name)
    }

    /// The values at the type's version, as the game would load them.
    pub fn upgraded<'s>(
        &mut self,
        descriptor: &TypeDescriptor,
        stored: &'s Stored,
    ) -> Result<Cow<'s, Stored>> {
        let index = || self.own.iter().position(|name| *name == descriptor.name);
        let Some(index) = needs_upgrade(descriptor, stored).then(index).flatten() else {
            return Ok(Cow::Borrowed(stored));
        };
        let mut guest = self.guest.take().map_or_else(&self.new_guest, Ok)?;
        let migrate = |from, values| guest.migrate(index as u32, from, values);
        let upgraded = upgrade::<Fault>(descriptor, stored, migrate)?;
        self.guest = Some(guest);
        Ok(Cow::Owned(upgraded))
    }
}
