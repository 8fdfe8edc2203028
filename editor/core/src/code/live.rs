//! The code that runs.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::SystemTime;

use tenon_engine::{FaultReport, NewGuest, Session};
use tenon_schema::{Catalog, TypeDescriptor};
use tenon_wasm::GuestOptions;

use super::loader::CodeVersion;
use crate::command::Faulted;

#[derive(Default)]
pub(crate) struct LiveCode {
    pub(super) version: CodeVersion,
    catalog: Arc<Catalog>,
    pub(super) switched_off: BTreeMap<String, FaultReport>,
}

impl LiveCode {
    /// The types that could not be described start switched off.
    pub(super) fn new(version: CodeVersion, catalog: Catalog) -> Self {
        let faults = version.components.iter().flat_map(|it| &it.faults);
        let by_name = faults.filter_map(|it| Some((it.type_name.clone()?, it.clone())));
        Self {
            switched_off: by_name.collect(),
            catalog: Arc::new(catalog),
            version,
        }
    }

    pub(crate) fn catalog(&self) -> &Arc<Catalog> {
        &self.catalog
    }

    /// When its sources were read, by the file system's clock.
    pub(crate) fn sources_read_at(&self) -> Option<SystemTime> {
        self.version.sources_read_at
    }

    /// Each prebuilt component's path, with the names of its types.
    pub(crate) fn prebuilt(&self) -> impl Iterator<Item = (&str, impl Iterator<Item = &str>)> {
        let components = self.version.components.iter();
        components
            .filter_map(|it| Some((it.prebuilt.as_deref()?, it.types.iter().map(|it| &*it.name))))
    }

    pub(crate) fn is_prebuilt(&self, type_name: &str) -> bool {
        self.prebuilt()
            .flat_map(|(_, types)| types)
            .any(|it| it == type_name)
    }

    /// Leaves the faulty type out of edit mode until the next revision. If none is to blame, that
    /// goes for all the types of the guest that failed in `session`, or else for all that there are.
    ///
    /// Returns whether anything was left to switch off.
    pub(super) fn switch_off(&mut self, report: &FaultReport, session: Option<&Session>) -> bool {
        let Self {
            catalog,
            switched_off,
            ..
        } = self;
        let running = (catalog.types().iter().enumerate())
            .skip(catalog.builtin_types().len())
            .filter(|(_, it)| !switched_off.contains_key(&it.name));
        let names = |suspect: &dyn Fn(usize, &String) -> bool| -> Vec<String> {
            let suspects = running.clone().filter(|(at, it)| suspect(*at, &it.name));
            suspects.map(|(_, it)| it.name.clone()).collect()
        };
        let suspects = [
            names(&|_, name| report.type_name.as_ref() == Some(name)),
            names(&|at, _| session.is_some_and(|session| !session.is_available(at))),
            names(&|_, _| true),
        ];
        let Some(names) = suspects.into_iter().find(|names| !names.is_empty()) else {
            return false;
        };
        switched_off.extend(names.into_iter().map(|name| (name, report.clone())));
        true
    }

    /// The names of the types that are switched off.
    pub(crate) fn types_off(&self) -> BTreeSet<String> {
        self.switched_off.keys().cloned().collect()
    }

    pub(crate) fn why_switched_off(&self, type_name: &str) -> Option<&FaultReport> {
        self.switched_off.get(type_name)
    }

    /// For a game that goes on from `old`: the positions of the types in prebuilt components that
    /// have changed. It cannot go on without a type whose defaults have begun to fault.
    pub(crate) fn prebuilt_changes_since(&self, old: &Self) -> Faulted<Vec<usize>> {
        let was_missing =
            |name: &str| old.catalog.get(name).is_none() && old.switched_off.contains_key(name);
        if let Some((_, report)) = self
            .switched_off
            .iter()
            .find(|(name, _)| !was_missing(name))
        {
            return Err(Box::new(report.clone()));
        }
        let is_old = |component| {
            old.version
                .components
                .iter()
                .any(|it| Arc::ptr_eq(it, component))
        };
        let changed =
            (self.version.components.iter()).filter(|it| it.prebuilt.is_some() && !is_old(it));
        let types = changed.flat_map(|it| &it.types);
        Ok(types
            .filter_map(|it| self.catalog.position(&it.name))
            .collect())
    }

    pub(super) fn instantiate(
        &self,
        options: &GuestOptions,
        types_off: &BTreeSet<String>,
    ) -> Faulted<Vec<NewGuest>> {
        let is_off = |descriptor: &TypeDescriptor| types_off.contains(&descriptor.name);
        let mut guests = Vec::new();
        for component in &self.version.components {
            // Its fault may be no one type's, so with none left it does not run at all.
            if component.types.is_empty() || !component.types.iter().all(is_off) {
                guests.push(NewGuest {
                    guest: Box::new(component.program.instantiate(options)?),
                    isolated: component.prebuilt.is_some(),
                });
            }
        }
        Ok(guests)
    }
}
