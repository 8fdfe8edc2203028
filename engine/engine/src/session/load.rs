//! From documents to the values that code gets. The editor and the game share this.

use std::borrow::Cow;
use std::sync::Arc;

use tenon_migrate::{Stored, fit, needs_upgrade, upgrade, value_in};
use tenon_scene::{Document, ExpandedEntity, Prefabs, Record, expand};
use tenon_schema::{
    Assignment, Entity, FastMap, Fault, FaultCause, HostError, Level, Mode, Role, Value,
};

use super::{EntityOrigins, Faulted, ProjectContent, Session, SourceDocument};
use crate::world::AnyBuiltin;

/// One entity of a document, fitted to the types that are loaded.
#[derive(Clone, Debug, PartialEq)]
pub struct ResolvedEntity {
    /// Its id.
    pub id: Entity,
    /// Its name.
    pub name: String,
    /// Its parent.
    pub parent: Option<Entity>,
    /// Its components that can be bound.
    pub components: Vec<ResolvedComponent>,
}

/// A type, and canonical values for some of its attributes.
#[derive(Clone, Debug, PartialEq)]
pub struct ResolvedComponent {
    /// The type's position in the catalog.
    pub position: usize,
    /// The values.
    pub values: Vec<Assignment>,
}

/// A prefab, ready to spawn. A host function cannot call a migrate function, so it is fitted ahead.
pub(super) struct PrefabTemplate {
    /// Parents first, each with its id inside the prefab.
    pub(super) entities: Vec<(ResolvedEntity, Option<Entity>)>,
    /// For each of them, the built-ins that are the same in every copy. They are not in `entities`.
    pub(super) builtins: Vec<Vec<AnyBuiltin>>,
    pub(super) index_of: FastMap<Entity, usize>,
    /// A scene of just the instance that was fitted.
    pub(super) source: SourceDocument,
}

impl Session {
    /// Adds all of a document's entities, and binds their components. No hook runs.
    pub fn load(&mut self, document: &Document) -> Faulted<()> {
        if self.context.settings.mode == Mode::Play {
            (self.context.origins).note_loaded(document, &self.context.content.prefabs);
        }
        self.load_types(document, None)
    }

    /// Loads the scene that the game has asked for, into a world that has been emptied.
    pub(super) fn load_next_scene(&mut self, scene: Arc<SourceDocument>) -> Faulted<()> {
        self.context.origins = EntityOrigins::of_scene(scene.clone());
        self.load_types(scene.document(), None)
    }

    /// Where the entities came from that the game has loaded or spawned.
    pub fn origins(&self) -> &EntityOrigins {
        &self.context.origins
    }

    /// Binds the types that `only` accepts on the entities that were placed or spawned with them.
    pub(super) fn load_types_beyond_scene(&mut self, only: &dyn Fn(usize) -> bool) -> Faulted<()> {
        let (origins, mut components) = (self.context.origins.clone(), Vec::new());
        for placed in origins.placed() {
            self.load_types(placed.document(), Some(only))?;
        }
        let catalog = self.context.catalog.clone();
        let is_wanted = |name: &str| catalog.position(name).is_some_and(only);
        for expanded in origins.spawned_with(&self.world, &is_wanted) {
            let wanted = (self.resolve(&expanded)?.components.into_iter())
                .filter(|component| only(component.position));
            components.extend(wanted.map(|component| (expanded.id, component)));
        }
        self.bind(components)
    }

    /// With `only`, adds no entity, and binds just the types that it accepts.
    pub(super) fn load_types(
        &mut self,
        document: &Document,
        only: Option<&dyn Fn(usize) -> bool>,
    ) -> Faulted<()> {
        let prefabs = self.context.content.prefabs.clone();
        let catalog = self.context.catalog.clone();
        let prefabs = prefabs.affordable_for(document.records().map(Arc::as_ref));
        let mut of_plugins = Vec::new();
        for record in document.subtree(Entity::NONE) {
            let expansion = document
                .expand(record.id, &prefabs)
                .expect("the record is the document's");
            if let Some(parent) = record.missing_parent {
                let text = format!(
                    "The parent {} of \"{}\" is not in the file, so it is a root for now.",
                    parent.record, record.name
                );
                self.context.note(Level::Warning, text, Some(record.id));
            }
            for problem in &expansion.problems {
                self.context
                    .note(Level::Error, problem.to_string(), Some(record.id));
            }
            for expanded in &expansion.entities {
                let resolved = self.resolve(expanded)?;
                let id = resolved.id;
                if only.is_none()
                    && let Err(error) = self.world.insert(id, &resolved.name, resolved.parent)
                {
                    self.context
                        .note(Level::Error, error.to_string(), Some(record.id));
                    continue;
                }
                let components = resolved.components.into_iter();
                for component in components.filter(|c| only.is_none_or(|only| only(c.position))) {
                    if let Some(builtin) = catalog.builtin(component.position) {
                        let mut component =
                            AnyBuiltin::from_values(builtin, &component.values, None);
                        self.world.set_builtin(id, component.erased());
                    } else if self.world.contains(id) {
                        of_plugins.push((id, component));
                    }
                }
            }
        }
        self.bind(of_plugins)
    }

    /// Fits one entity's stored values, and notes those that do not reach the code.
    pub fn resolve(&mut self, expanded: &ExpandedEntity<'_>) -> Faulted<ResolvedEntity> {
        let catalog = self.context.catalog.clone();
        let mut components: Vec<ResolvedComponent> = Vec::new();
        for stack in expanded.stacks(&catalog) {
            let name = stack.type_name;
            let Some(position) = stack.position.filter(|&it| self.can_be_on_entity(it)) else {
                // Until there is a guest, every plugin's type is missing.
                if !self.guests.is_empty() {
                    let text = format!("No code has the component `{name}`. Its values are kept.");
                    self.context.note(Level::Warning, text, Some(expanded.id));
                }
                continue;
            };
            let is_kind = |position: usize| matches!(catalog.types()[position].role, Role::Kind(_));
            if is_kind(position) && components.iter().any(|other| is_kind(other.position)) {
                self.context.note(Level::Warning, format!("An entity has one kind, so `{name}` is left out of some. Its values are kept."), Some(expanded.id));
                continue;
            }
            if !self.is_available(position) {
                continue;
            }
            let mut values = None;
            for stored in stack.layers.iter().filter_map(|it| it.stored.as_deref()) {
                let stored = self.upgraded(position, stored)?;
                let fitted = fit(&catalog.types()[position], &stored, values);
                for unused in fitted.unused {
                    let text = format!(
                        "A stored value of `{name}.{}` is unused: {}. It stays in the file.",
                        unused.path, unused.reason
                    );
                    self.context.note(Level::Warning, text, Some(expanded.id));
                }
                values = Some(fitted.values);
            }
            let (descriptor, mut values) = (&catalog.types()[position], values.unwrap_or_default());
            // The resource has begun with what its file set when it was last saved.
            if descriptor.role == Role::Resource {
                let whole = |field| Assignment {
                    field: field as u32,
                    value: value_in(descriptor, &values, field).clone(),
                };
                values = (0..descriptor.fields.len()).map(whole).collect();
            }
            components.push(ResolvedComponent { position, values });
        }
        Ok(ResolvedEntity {
            id: expanded.id,
            name: expanded.name.to_string(),
            parent: expanded.parent.some(),
            components,
        })
    }

    /// Whether a document's entity can have this type. That of a resource's open file stands for the resource.
    pub fn can_be_on_entity(&self, position: usize) -> bool {
        let role = self.context.catalog.types()[position].role;
        role.is_on_entities() || role == Role::Resource && self.context.settings.shows_data
    }

    /// A block at its type's version, through the author's migrate function if that is needed and
    /// the type is available.
    pub fn upgraded<'s>(
        &mut self,
        position: usize,
        stored: &'s Stored,
    ) -> Faulted<Cow<'s, Stored>> {
        let descriptor = self.context.catalog.types()[position].clone();
        if !needs_upgrade(&descriptor, stored) || !self.is_available(position) {
            return Ok(Cow::Borrowed(stored));
        }
        let migrate = |from, values| self.migrate(position, from, values);
        upgrade(&descriptor, stored, migrate).map(Cow::Owned)
    }

    pub(super) fn migrate(&mut self, position: usize, from: u32, values: Value) -> Faulted<Value> {
        let (guest_index, index) = self.running_owner(position).ok_or_else(|| {
            let text = "is needed to migrate values, but has failed";
            Fault::new(FaultCause::Invalid, text)
        })?;
        self.with_guest(guest_index, |guest, _| guest.migrate(index, from, values))
    }

    /// Replaces the files that it can reach. Prefabs that are spawned from now on are the new ones,
    /// and so are the data assets.
    pub fn set_content(&mut self, content: ProjectContent) -> Faulted<()> {
        let prefabs = Arc::new(content.prefabs.clone());
        self.context.content = content;
        self.context.templates.clear();
        self.sync_data()?;
        for path in prefabs.paths().filter(|it| !tenon_scene::is_data_file(it)) {
            let template = match prefabs.check(path) {
                Ok(()) => Ok(Arc::new(self.template(path, &prefabs)?)),
                Err(error) => Err(HostError::Refused(error.to_string())),
            };
            self.context.templates.insert(path.into(), template);
        }
        Ok(())
    }

    fn template(&mut self, path: &str, prefabs: &Arc<Prefabs>) -> Faulted<PrefabTemplate> {
        let document = prefabs.get(path).expect("the prefab was checked");
        let root = document.prefab_root().ok().and_then(|id| document.get(id));
        let name = root.map_or("", |root| &root.name);
        let record = Record::instance(name, path);
        let (mut entities, mut builtins) = (Vec::new(), Vec::new());
        for expanded in &expand(&record, prefabs).entities {
            let (mut resolved, mut ready) = (self.resolve(expanded)?, Vec::new());
            resolved
                .components
                .retain(|ResolvedComponent { position, values }| {
                    let names_entity =
                        |it: &Assignment| it.value.any(&mut |it| matches!(it, Value::Entity(_)));
                    let id = (self.context.catalog.builtin(*position))
                        .filter(|_| !values.iter().any(names_entity));
                    ready.extend(id.map(|id| AnyBuiltin::from_values(id, values, None)));
                    id.is_none()
                });
            entities.push((resolved, expanded.address.inner));
            builtins.push(ready);
        }
        let ids = entities.iter().map(|(resolved, _)| resolved.id);
        let index_of = ids.zip(0..).collect();
        let scene = Document::from_records([record]).expect("one root is a tree");
        Ok(PrefabTemplate {
            entities,
            builtins,
            index_of,
            source: SourceDocument::new(path, Arc::new(scene), prefabs.clone()),
        })
    }
}
