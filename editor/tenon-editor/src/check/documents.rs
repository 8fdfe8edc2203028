//! Reads every scene, prefab and data asset as the game would, and notes all that would go wrong.
//!
//! What an instance takes from its prefab is reported once, in the prefab.

use std::collections::BTreeMap;

use tenon_engine::{MAIN_SCENE, Session};
use tenon_migrate::{Locate, fit, unset_required};
use tenon_scene::{
    ComponentStack, Document, ExpandedEntity, FileError, Outranked, Prefabs, Record, SceneFile,
    is_data_file,
};
use tenon_schema::{
    Assignment, Body, Builtin, Definition, Entity, FastSet, Field, Path, Role, Script, Shape,
    TypeDescriptor, Value, category,
};

use super::code::Code;
use super::files::Files;
use super::finding::{Finding, FindingLocation, Kind};

pub struct DocumentChecker<'a> {
    code: &'a mut Code,
    files: &'a mut Files,
    findings: &'a mut Vec<Finding>,
    uses: BTreeMap<usize, FindingLocation>,
    /// The entities of the document in hand.
    here: FastSet<Entity>,
    /// While prefabs are read, the entities of all scenes: an instance there can point at them.
    around: FastSet<Entity>,
    /// The resources that a file gives their first values.
    has_first_values: FastSet<String>,
}

impl<'a> DocumentChecker<'a> {
    /// Returns where each plugin type is first used.
    pub fn read_all(
        code: &'a mut Code,
        files: &'a mut Files,
        findings: &'a mut Vec<Finding>,
    ) -> BTreeMap<usize, FindingLocation> {
        let of_category = |name| {
            let paths = files.paths().filter(|path| category::accepts(name, path));
            paths.map(String::from).collect::<Vec<_>>()
        };
        let (scenes, prefabs) = (of_category("scene"), of_category("prefab"));
        let data = of_category(&category::of_data(""));
        if let Err(problem) = files.check("scene", MAIN_SCENE) {
            findings.push(FindingLocation::file(MAIN_SCENE).error(Kind::File, problem));
        }
        let mut reader = Self {
            code,
            files,
            findings,
            uses: BTreeMap::new(),
            here: FastSet::default(),
            around: FastSet::default(),
            has_first_values: FastSet::default(),
        };
        let mut in_scenes = FastSet::default();
        for path in scenes {
            reader.file(&path);
            in_scenes.extend(reader.here.drain());
        }
        reader.around = in_scenes;
        prefabs.iter().for_each(|path| reader.file(path));
        reader.around.clear();
        data.iter().for_each(|path| reader.data_file(path));
        reader.resources();
        reader.uses
    }

    fn file(&mut self, path: &str) {
        let place = FindingLocation::file(path);
        match SceneFile::open(self.files.root.locate(path)) {
            Ok((_, document)) => self.document(&place, &document),
            Err(FileError::Parse(_, error)) => {
                let problem = format!("line {}: {}", error.line, error.cause);
                self.findings.push(place.error(Kind::File, problem));
            }
            Err(error) => self.findings.push(place.error(Kind::File, error)),
        }
    }

    fn data_file(&mut self, path: &str) {
        let place = FindingLocation::file(path);
        let (library, catalog) = (&self.files.prefabs, &self.code.catalog);
        if let Ok(Err(problem)) = library.get(path).map(|it| it.data_block()) {
            return self.findings.push(place.error(Kind::File, problem));
        }
        if let Some(held) = library.data_type(catalog, path) {
            match library.outranked(catalog, held, path) {
                None if held.role == Role::Resource => {
                    self.has_first_values.insert(held.name.clone());
                }
                Some(Outranked::ByRival(first)) => {
                    let name = &held.name;
                    let problem = format!("`{name}` takes its first values from {first} already");
                    self.findings.push(place.error(Kind::File, problem));
                }
                _ => {}
            }
        }
        self.file(path);
    }

    fn document(&mut self, file: &FindingLocation, document: &Document) {
        // The loader skips a prefab behind a link, which only a reference to it makes an error.
        if self.files.prefabs.get(&file.file).is_ok()
            && let Err(problem) = self.files.prefabs.check(&file.file)
        {
            self.findings.push(file.error(Kind::File, problem));
        }
        let prefabs = self.files.prefabs.clone();
        let prefabs = prefabs.affordable_for(document.records().map(AsRef::as_ref));
        let expansions = || {
            let records = document.subtree(Entity::NONE);
            records.filter_map(|record| Some((record, document.expand(record.id, &prefabs)?)))
        };
        let entities = expansions().flat_map(|(_, expansion)| expansion.entities);
        self.here = entities.map(|entity| entity.id).collect();
        for (record, expansion) in expansions() {
            self.record(&file.entity(record.id, &record.name), record, &prefabs);
            for entity in &expansion.entities {
                self.entity(&file.entity(entity.id, &entity.name), entity);
            }
        }
    }

    fn record(&mut self, place: &FindingLocation, record: &Record, prefabs: &Prefabs) {
        let parent = record.missing_parent.or(record.parent);
        if let Some(parent) = parent.filter(|parent| !self.here.contains(&parent.id())) {
            let problem = format!("its parent {} is not in the file", parent.id());
            self.findings.push(place.error(Kind::Reference, problem));
        }
        let Some(instance) = &record.prefab else {
            return;
        };
        if let Err(problem) = self.files.check("prefab", &instance.path) {
            return self.findings.push(place.error(Kind::Asset, problem));
        }
        // This document may have more instances of it than there is room for.
        if let Err(problem) = prefabs.check(&instance.path) {
            return self.findings.push(place.error(Kind::Asset, problem));
        }
        for &inner in instance.overrides.keys() {
            if prefabs.address_in_prefab(record, Some(inner)).is_none() {
                let problem = format!("it changes {inner}, which {} lacks", instance.path);
                self.findings
                    .push(place.warning(Kind::UnusedValue, problem));
            }
        }
    }

    fn entity(&mut self, place: &FindingLocation, entity: &ExpandedEntity<'_>) {
        let catalog = self.code.catalog.clone();
        let mut kinds = 0;
        for stack in entity.stacks(&catalog) {
            let place = place.of_type(stack.type_name);
            let is_own = stack.layers.iter().any(|layer| layer.depth == 0);
            let is_data = is_data_file(&place.file);
            let suits = |&position: &usize| match catalog.types()[position].role {
                _ if is_data => catalog.types()[position].is_in_files(),
                role => role.is_on_entities() && role != Role::Data,
            };
            let Some(position) = stack.position.filter(suits) else {
                let what = if is_data {
                    "data asset or resource"
                } else {
                    "component"
                };
                let finding = || place.error(Kind::UnknownType, format!("no code has this {what}"));
                self.findings.extend(is_own.then(finding));
                continue;
            };
            let descriptor = &catalog.types()[position];
            if self.code.is_prebuilt(position) {
                let problem = "only a prebuilt component has this type, so no native game can";
                let finding = || place.warning(Kind::PrebuiltType, problem);
                self.findings.extend(is_own.then(finding));
            } else if catalog.builtin(position).is_none() {
                self.uses.entry(position).or_insert_with(|| place.clone());
            }
            if matches!(descriptor.role, Role::Kind(_)) {
                kinds += 1;
                let finding = || place.warning(Kind::UnusedValue, "the entity has a kind already");
                self.findings.extend((kinds > 1 && is_own).then(finding));
            }
            self.component(&place, descriptor, &stack);
        }
    }

    fn component(
        &mut self,
        place: &FindingLocation,
        descriptor: &TypeDescriptor,
        stack: &ComponentStack<'_>,
    ) {
        let (mut values, mut inherited) = (None, None);
        for layer in &stack.layers {
            let Some(stored) = &layer.stored else {
                continue;
            };
            let stored = match self.code.upgraded(descriptor, stored) {
                Ok(stored) => stored,
                Err(_) if layer.depth > 0 => return,
                Err(fault) => {
                    let problem = format!("its migrate function failed: {fault}");
                    return self.findings.push(place.error(Kind::Migration, problem));
                }
            };
            let fitted = fit(descriptor, &stored, values);
            if layer.depth > 0 {
                inherited = Some(fitted.values.clone());
            } else {
                self.findings.extend(fitted.unused.iter().map(|unused| {
                    let problem = format!("{} is unused: {}", unused.value, unused.reason);
                    let place = place.field(&unused.path);
                    place.warning(Kind::UnusedValue, problem)
                }));
            }
            values = Some(fitted.values);
        }
        let values = values.unwrap_or_default();
        self.required_references(place, descriptor, &values);
        if stack.layers.iter().any(|layer| layer.depth == 0) {
            self.findings.extend(super::shaders::findings(
                self.files, place, descriptor, &values,
            ));
        }
        for index in 0..descriptor.fields.len() {
            let value = value_of(descriptor, &values, index);
            let is_own =
                (inherited.as_ref()).is_none_or(|it| value_of(descriptor, it, index) != value);
            self.references(place, descriptor, index, value, is_own);
            if is_own && descriptor.name == Script::NAME {
                self.script_calls(place, value);
            }
        }
    }

    /// A prefab may leave them to its instances, so it need not set them. Nor need a hidden field be set.
    fn required_references(
        &mut self,
        place: &FindingLocation,
        descriptor: &TypeDescriptor,
        set: &[Assignment],
    ) {
        let is_required = |it: &Definition| matches!(&it.body, Body::Struct(fields) if fields.iter().any(Field::is_required));
        let has_any = descriptor.fields.iter().any(Field::is_required)
            || descriptor.definitions.iter().any(is_required);
        if !has_any || category::accepts("prefab", &place.file) {
            return;
        }
        let values = (0..descriptor.fields.len()).map(|index| Assignment {
            field: index as u32,
            value: value_of(descriptor, set, index).clone(),
        });
        let values = Vec::from_iter(values);
        let hidden =
            descriptor.hidden_fields(&Vec::from_iter(values.iter().map(|it| it.value.clone())));
        let unset = unset_required(descriptor, &values).into_iter();
        for path in unset.filter(|path| !hidden.iter().any(|it| path.starts_with(it))) {
            let finding = place
                .field(path)
                .error(Kind::Reference, "it is required, and not set");
            self.findings.push(finding);
        }
    }

    /// A resource may be in no file, but its defaults can name some.
    fn resources(&mut self) {
        let catalog = self.code.catalog.clone();
        for descriptor in (catalog.plugin_types().iter()).filter(|it| it.role == Role::Resource) {
            if self.has_first_values.contains(&descriptor.name) {
                continue;
            }
            let file = descriptor.source.as_ref().map_or("", |source| &source.file);
            let place = FindingLocation::file(file).of_type(&descriptor.name);
            for (index, field) in descriptor.fields.iter().enumerate() {
                self.references(&place, descriptor, index, &field.default, true);
            }
        }
    }

    /// Checks the references in one attribute. Those to entities can break in one instance of a
    /// prefab alone, so they are checked even if the value is not the instance's own.
    fn references(
        &mut self,
        place: &FindingLocation,
        descriptor: &TypeDescriptor,
        index: usize,
        value: &Value,
        is_own: bool,
    ) {
        let whole = || (Path::field(&descriptor.fields[index].name), value);
        let mut pending = Vec::from_iter(has_references(value).then(whole));
        while let Some((path, value)) = pending.pop() {
            match value.as_option().unwrap_or(value) {
                Value::Entity(id) if !self.here.contains(id) && !self.around.contains(id) => {
                    let problem = format!("it points at the entity {id}, which is not there");
                    (self.findings).push(place.field(path).error(Kind::Reference, problem));
                }
                Value::Asset(reference) if is_own => {
                    if let Err(problem) =
                        self.check_asset(category_at(&path, descriptor), reference)
                    {
                        (self.findings).push(place.field(path).error(Kind::Asset, problem));
                    }
                }
                inner if !std::ptr::eq(inner, value) => pending.push((path, inner)),
                Value::List(items) => {
                    let items = items.iter().enumerate().filter(|it| has_references(it.1));
                    pending.extend(items.rev().map(|(index, item)| (path.index(index), item)));
                }
                Value::Map(entries) => {
                    let entries = entries.iter().filter(|it| has_references(&it.1));
                    pending.extend(entries.rev().map(|(key, item)| (path.key(key), item)));
                }
                _ => {}
            }
        }
    }

    fn check_asset(&mut self, category: &str, reference: &str) -> Result<(), String> {
        self.files.check(category, reference)?;
        let Some(wanted) = category::data_type(category) else {
            return Ok(());
        };
        let library = &self.files.prefabs;
        library.get(reference).map_err(|it| it.to_string())?;
        let held = library.data_type(&self.code.catalog, reference);
        match held.is_some_and(|it| it.name == wanted) {
            true => Ok(()),
            false => Err(format!("`{reference}` holds no `{wanted}`")),
        }
    }

    fn script_calls(&mut self, place: &FindingLocation, calls: &Value) {
        for (index, call) in calls.as_list().unwrap_or_default().iter().enumerate() {
            let mut broken = |field: &str, problem: String| {
                let place = place.field(Path::field("calls").index(index).key(field));
                self.findings.push(place.error(Kind::Reference, problem));
            };
            let catalog = &self.code.catalog;
            if let Some(Value::String(name)) = call.get("action")
                && Session::find_action(catalog, name).is_none()
            {
                broken("action", format!("there is no action `{name}`"));
            }
            if let Some(Value::String(name)) = call.get("when").and_then(|when| when.get("Event"))
                && catalog.get(name).is_none_or(|it| it.role != Role::Event)
            {
                broken("when", format!("there is no event `{name}`"));
            }
        }
    }
}

/// What the attribute at `index` is set to, or else its default.
fn value_of<'v>(descriptor: &'v TypeDescriptor, set: &'v [Assignment], index: usize) -> &'v Value {
    let assignment = set.iter().find(|it| it.field as usize == index);
    assignment.map_or(&descriptor.fields[index].default, |it| &it.value)
}

fn has_references(value: &Value) -> bool {
    value.any(&mut |value| matches!(value, Value::Entity(_) | Value::Asset(_)))
}

fn category_at<'d>(path: &Path, descriptor: &'d TypeDescriptor) -> &'d str {
    let mut shape = path.locate(descriptor).ok().map(|place| place.shape);
    loop {
        match shape {
            Some(Shape::Option(inner)) => shape = Some(inner),
            Some(Shape::Asset(category)) => return category,
            _ => return "file",
        }
    }
}
