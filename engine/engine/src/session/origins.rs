//! Where the entities of a running game came from, so that what was set there still counts as set.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use tenon_scene::{Document, ExpandedEntity, Prefabs};
use tenon_schema::{Entity, FastMap, Slot, Value};

use super::load::PrefabTemplate;
use crate::World;

/// A scene or a prefab, as it was when the game read it.
pub struct SourceDocument {
    path: String,
    document: Arc<Document>,
    prefabs: Arc<Prefabs>,
    /// The entities of its prefab instances. Only the editor asks for them.
    in_instances: OnceLock<FastMap<Entity, ExpandedEntity<'static>>>,
}

impl SourceDocument {
    pub(super) fn new(path: &str, document: Arc<Document>, prefabs: Arc<Prefabs>) -> Self {
        Self {
            path: path.into(),
            document,
            prefabs,
            in_instances: OnceLock::new(),
        }
    }

    /// Its project-relative path, which is empty if it came from no file.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// Its records.
    pub fn document(&self) -> &Document {
        &self.document
    }

    /// All that it says about one of its entities.
    pub fn expanded(&self, entity: Entity) -> Option<ExpandedEntity<'static>> {
        if (self.document.get(entity)).is_some_and(|record| record.prefab.is_none()) {
            return self.expand(entity).next();
        }
        self.in_instances().get(&entity).cloned()
    }

    fn in_instances(&self) -> &FastMap<Entity, ExpandedEntity<'static>> {
        self.in_instances.get_or_init(|| {
            let instances = self.document.records().filter(|it| it.prefab.is_some());
            let prefabs = (self.prefabs).affordable_for(self.document.records().map(Arc::as_ref));
            let expansions = instances.filter_map(|it| self.document.expand(it.id, &prefabs));
            let entities = expansions.flat_map(|expansion| expansion.entities);
            entities.map(|it| (it.id, it.into_owned())).collect()
        })
    }

    fn expand(&self, record: Entity) -> impl Iterator<Item = ExpandedEntity<'static>> {
        let expansion = self.document.expand(record, &self.prefabs);
        let entities = expansion.into_iter().flat_map(|it| it.entities);
        entities.map(ExpandedEntity::into_owned)
    }
}

/// The scene that a game has changed to, and what has been spawned or placed in it since.
#[derive(Clone, Default)]
pub struct EntityOrigins {
    scene: Option<Arc<SourceDocument>>,
    /// What the user has put into the running game. `None` until it has its first scene.
    placed: Option<Vec<Arc<SourceDocument>>>,
    /// By slot. An entry may outlive its entity. Shared with checkpoints until it changes.
    spawned: Arc<Vec<Option<SpawnedEntity>>>,
}

/// A copy of a prefab, and the entity's index in it.
type SpawnedEntity = (Arc<PrefabCopy>, usize);

/// What one `instantiate` made.
pub(super) struct PrefabCopy {
    pub(super) template: Arc<PrefabTemplate>,
    /// In the template's order.
    pub(super) entities: Vec<Entity>,
}

impl EntityOrigins {
    pub(super) fn of_scene(scene: Arc<SourceDocument>) -> Self {
        Self {
            scene: Some(scene),
            placed: Some(Vec::new()),
            spawned: Arc::default(),
        }
    }

    /// The first document is the scene that the game starts with, which its caller keeps.
    pub(super) fn note_loaded(&mut self, document: &Document, prefabs: &Prefabs) {
        let Some(placed) = &mut self.placed else {
            return self.placed = Some(Vec::new());
        };
        let (document, prefabs) = (Arc::new(document.clone()), Arc::new(prefabs.clone()));
        placed.push(Arc::new(SourceDocument::new("", document, prefabs)));
    }

    /// The documents that were loaded into the running game, such as a prefab that the user dropped there.
    pub fn placed(&self) -> impl Iterator<Item = &SourceDocument> {
        self.placed.iter().flatten().map(Arc::as_ref)
    }

    pub(super) fn note_spawned(&mut self, slot: Slot, copy: &Arc<PrefabCopy>, index: usize) {
        let (spawned, slot) = (Arc::make_mut(&mut self.spawned), slot as usize);
        if spawned.len() <= slot {
            spawned.resize(slot + 1, None);
        }
        spawned[slot] = Some((copy.clone(), index));
    }

    /// The scene that the game has loaded last, unless it is still in the one that it started with.
    pub fn scene(&self) -> Option<&SourceDocument> {
        self.scene.as_deref()
    }

    /// All that its prefab says about an entity that code has spawned into `world`.
    pub fn spawned(&self, world: &World, entity: Entity) -> Option<ExpandedEntity<'static>> {
        let slot = world.space().slot(entity)?;
        let (copy, index) = self.spawned.get(slot as usize)?.as_ref()?;
        if copy.entities[*index] != entity {
            return None;
        }
        let original = copy.template.entities[*index].0.id;
        let mut expanded = copy.template.source.expanded(original)?;
        (expanded.id, expanded.parent) = (entity, copy.copy_of(expanded.parent));
        let blocks = expanded.layers.iter_mut().flat_map(|it| &mut it.stored);
        for stored in blocks.map(Cow::to_mut) {
            for (_, value) in stored.values.iter_mut().chain(&mut stored.unused) {
                copy.repoint(value);
            }
        }
        Some(expanded)
    }

    /// The same, for each such entity that its prefab gives a type which `is_wanted`.
    pub(super) fn spawned_with(
        &self,
        world: &World,
        is_wanted: &dyn Fn(&str) -> bool,
    ) -> Vec<ExpandedEntity<'static>> {
        let has_type = |(copy, index): &&SpawnedEntity| {
            let original = copy.template.entities[*index].0.id;
            let expanded = copy.template.source.in_instances().get(&original);
            expanded.is_some_and(|it| it.layers.iter().any(|layer| is_wanted(&layer.type_name)))
        };
        let spawned = self.spawned.iter().flatten().filter(has_type);
        spawned
            .filter_map(|(copy, index)| self.spawned(world, copy.entities[*index]))
            .collect()
    }
}

impl PrefabCopy {
    /// The copy of one of the template's entities. Any other entity is itself.
    pub(super) fn copy_of(&self, original: Entity) -> Entity {
        let index = self.template.index_of.get(&original);
        index.map_or(original, |&index| self.entities[index])
    }

    /// Makes the references in one of the template's values name this copy's entities.
    pub(super) fn repoint(&self, value: &mut Value) {
        value.visit_mut(&mut |value| {
            if let Value::Entity(target) = value {
                *target = self.copy_of(*target);
            }
        });
    }
}
