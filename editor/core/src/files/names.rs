//! Keeps the names that values are stored under in step with the code.

use tenon_engine::Session;
use tenon_migrate::{Stored, remember_names};
use tenon_scene::{Document, Patch, Record, SceneFile};
use tenon_schema::{Body, Builtin, Catalog, CatalogError, Field, Level, Script, Value};

use crate::editor::Editor;

impl Editor {
    /// The patch that gives types, fields and variants their current names. No value changes.
    pub(crate) fn current_names(&self, document: &Document) -> Patch {
        document.rewritten(|record| renamed(&self.code.live.catalog, record))
    }

    /// The catalog for new code, which has `declared` its types. It also knows the names that the
    /// live code had, unless they are another branch's. The flag says whether it has a new rename.
    pub(crate) fn carry_names(
        &mut self,
        declared: &Catalog,
    ) -> Result<(Catalog, bool), CatalogError> {
        let old = self.code.live.catalog.clone();
        let types = || Vec::from_iter(declared.plugin_types().iter().map(|it| (**it).clone()));
        let mut is_checkout = false;
        if !old.plugin_types().is_empty() && names(&old) != names(declared) {
            // The watcher may not have spoken yet.
            self.follow_scene_file();
            is_checkout = self.checkouts.scene_is_ahead(self.history.is_unsaved());
        }
        // A game or an undo step from before the checkout still needs the names.
        let (types, renamed) = if is_checkout && self.history.is_empty() && self.play.is_none() {
            self.code.has_renames = false;
            (types(), false)
        } else {
            remember_names(&old, types())
        };
        let new = Catalog::new(types)?;
        if names(&old) != names(&new) {
            self.rescue_names(&old, &new, !is_checkout);
        }
        Ok((new, renamed))
    }

    /// A value that is stored under an earlier name stays with its field, even if `new` uses that
    /// name for something else. The live code reads the result as before.
    fn rescue_names(&mut self, old: &Catalog, new: &Catalog, scene_has_old_names: bool) {
        let rescue = |record: &Record| rescued(old, new, record);
        self.tuned.rewrite(rescue);
        if scene_has_old_names {
            self.history.rewrite(rescue);
            let mut patch = self.scene.document.rewritten(rescue);
            if !patch.is_empty() {
                self.scene.swap(&mut patch, &self.prefabs);
                self.history.mark_unsaved();
            }
        }
    }

    /// After new code has taken over from `old`, with or without a rename that was not known before.
    pub(crate) fn follow_names(&mut self, old: &Catalog, declared: &Catalog, renamed: bool) {
        self.checkouts.note_code_live();
        let new = self.code.live.catalog.clone();
        if !renamed && names(old) == names(&new) {
            return;
        }
        self.code.has_renames |= renamed;
        if renamed && !self.current_names(&self.scene.document).is_empty() {
            self.history.mark_unsaved();
            // An editor that recovers this scene will not know the names that only this one remembers.
            if names(declared) != names(&new) {
                let rescue = |record: &Record| rescued(&new, declared, record);
                let mut patch = self.scene.document.rewritten(rescue);
                self.scene.swap(&mut patch, &self.prefabs);
            }
        }
        self.rename_menu_values();
        if self.code.has_renames {
            self.report_names_in_other_files(old, &new);
        }
    }

    /// The editor remembers names that the code has dropped. The game and the next launch will not.
    fn report_names_in_other_files(&mut self, old: &Catalog, new: &Catalog) {
        for path in self.files.documents() {
            if self.scene.path.as_ref() == Some(&path) {
                continue;
            }
            // A file that cannot be read says so where it is used.
            let Ok((_, document)) = SceneFile::open(self.project.dir().join(&path)) else {
                continue;
            };
            let mut records = document.records();
            let (level, text) = if records.clone().any(|it| rescued(old, new, it).is_some()) {
                let text = "stores values under an earlier name that the code now uses for \
                            something else. Take that change back, migrate, and make it again.";
                (Level::Warning, text)
            } else if records.any(|record| renamed(new, record).is_some()) {
                let text = "uses earlier names. Keep them in `was`, or migrate now.";
                (Level::Info, text)
            } else {
                continue;
            };
            let text = format!("{path} {text}");
            if self.said.insert(text.clone()) {
                self.say(level, text);
            }
        }
    }
}

/// Every name that something can be stored under, with the earlier ones.
fn names(catalog: &Catalog) -> Vec<(&String, &Vec<String>)> {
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
fn rescued(old: &Catalog, new: &Catalog, record: &Record) -> Option<Record> {
    let rescued = renamed(old, record)?;
    let as_read = |record: &Record| renamed(new, record).unwrap_or_else(|| record.clone());
    (as_read(&rescued) != as_read(record)).then_some(rescued)
}

/// The record in current names, if it has any earlier one.
pub(super) fn renamed(catalog: &Catalog, original: &Record) -> Option<Record> {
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
            } else if name != descriptor.name {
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
            let current = |name: &String| catalog.get(name).map_or(name, |it| &it.name).clone();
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
