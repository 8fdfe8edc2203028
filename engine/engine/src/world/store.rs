//! All of a world but its [`Space`], which guests borrow separately.

use std::cmp::Reverse;
use std::sync::Arc;

use tenon_hierarchy::Hierarchy;
use tenon_schema::{
    BuiltinId, Camera, Entity, ErasedBuiltin, FastMap, Geometry, GeometryError, HostError, Marker,
    ModelNode, Slot, Space, Stamp, Stamps,
};

use super::builtins::Builtins;
use super::memory::{MemoryUse, entity_bytes, markers_bytes};
use super::meshes::GeneratedMeshes;
use super::names::EntityNames;
use super::{OptionalBuiltin, World};
use crate::FaultReport;
use crate::features::{Feature, Features};

#[derive(Clone, Default)]
pub(crate) struct EntityStore {
    /// Shared with checkpoints until it changes.
    names: Arc<EntityNames>,
    /// The live entities.
    pub(crate) hierarchy: Hierarchy,
    slot_count: usize,
    free_slots: Vec<Slot>,
    /// Destroyed, children first, but still in their slots.
    pub(crate) doomed: Vec<Entity>,
    pub(crate) builtins: Builtins,
    pub(crate) geometry: GeneratedMeshes,
    pub(super) shared_materials: Arc<super::materials::SharedMaterials>,
    /// Each instance's editor representation, with its type's name.
    pub(crate) markers: FastMap<Slot, Vec<(String, Vec<Marker>)>>,
    pub(crate) features: Features,
    /// When each slot's name, built-ins, geometry or markers last changed.
    pub(crate) restyled: Stamps,
    /// When each slot's list of children last changed.
    pub(super) regrouped: Stamps,
    pub(super) roots_regrouped: Stamp,
    spawned_count: u64,
    /// Apart from the built-ins and the meshes, which count themselves.
    memory: MemoryUse,
    /// The first mesh that the memory budget has refused, until the frame reports it.
    pub(crate) overspending: Option<Box<FaultReport>>,
    /// The points and bytes of text in what hooks have drawn, while that is not empty.
    pub(crate) drawn_size: usize,
}

pub(crate) fn no_such_entity(entity: Entity) -> HostError {
    HostError::NotFound(format!("entity {entity} does not exist"))
}

pub(crate) fn live_slot(space: &Space, entity: Entity) -> Result<Slot, HostError> {
    let slot = space.live_slot(entity);
    slot.ok_or_else(|| no_such_entity(entity))
}

fn parent_slot(space: &Space, parent: Option<Entity>) -> Result<Slot, HostError> {
    parent.map_or(Ok(Space::NO_SLOT), |parent| live_slot(space, parent))
}

impl EntityStore {
    /// The next id for an entity that code spawns. The sequence is the same in every run.
    pub(crate) fn next_spawned_id(&mut self) -> Entity {
        self.spawned_count += 1;
        Entity(Entity::SPAWNED_BIT | self.spawned_count)
    }

    pub(crate) fn memory_use(&self) -> MemoryUse {
        MemoryUse {
            builtins: self.builtins.bytes(),
            meshes: self.geometry.bytes(),
            ..self.memory
        }
    }

    pub(crate) fn check_room(&self, more: usize) -> Result<(), HostError> {
        if self.slot_count - self.free_slots.len() + more > World::MAX_ENTITIES {
            let text = format!("a world holds at most {} entities", World::MAX_ENTITIES);
            return Err(HostError::Limit(text));
        }
        Ok(())
    }

    pub(crate) fn insert(
        &mut self,
        space: &mut Space,
        entity: Entity,
        name: &str,
        parent: Option<Entity>,
    ) -> Result<Slot, HostError> {
        self.check_room(1)?;
        if entity == Entity::NONE || space.slot(entity).is_some() {
            return Err(HostError::Refused(format!("the id {entity} is taken")));
        }
        let parent = parent_slot(space, parent)?;
        let slot = self.free_slots.pop().unwrap_or(self.slot_count as Slot);
        if slot as usize == self.slot_count {
            self.slot_count += 1;
        }
        space.link(slot, entity, parent);
        self.hierarchy.attach(slot, parent, None);
        self.note_regrouped(space, parent);
        self.give_name(space, slot, name);
        Ok(slot)
    }

    pub(crate) fn set_parent(
        &mut self,
        space: &mut Space,
        entity: Entity,
        parent: Option<Entity>,
        before: Option<Entity>,
    ) -> Result<(), HostError> {
        let (slot, parent) = (live_slot(space, entity)?, parent_slot(space, parent)?);
        // Only an entity with children can be above another, which keeps building a chain cheap.
        if slot == parent
            || self.hierarchy.has_children(slot)
                && self.hierarchy.ancestors(parent).any(|above| above == slot)
        {
            let text = format!("\"{}\" cannot be its own ancestor", self.names.of(slot));
            return Err(HostError::Refused(text));
        }
        let before = before.and_then(|before| space.live_slot(before));
        let before =
            before.filter(|&before| before != slot && space.parents()[before as usize] == parent);
        self.hierarchy.attach(slot, parent, before);
        self.note_regrouped(space, space.parents()[slot as usize]);
        self.note_regrouped(space, parent);
        let was_enabled = space.is_enabled(slot);
        space.link(slot, entity, parent);
        if space.is_enabled(slot) != was_enabled {
            self.restyle_subtree(space, slot);
        }
        if ModelNode::column(&self.builtins).contains_key(&slot) {
            self.note_node_relinked(slot);
        }
        Ok(())
    }

    fn note_regrouped(&mut self, space: &Space, parent: Slot) {
        match parent {
            Space::NO_SLOT => self.roots_regrouped = space.now(),
            _ => self.regrouped.touch(parent, space.now()),
        }
    }

    pub(crate) fn children<'a>(
        &'a self,
        space: &'a Space,
        parent: Option<Entity>,
    ) -> impl Iterator<Item = Entity> {
        let parent = parent.map_or(Some(Space::NO_SLOT), |parent| space.slot(parent));
        let first = parent.and_then(|parent| self.hierarchy.first_child(parent));
        std::iter::successors(first, |&slot| self.hierarchy.next_sibling(slot))
            .map(|slot| space.entities()[slot as usize])
    }

    pub(crate) fn name(&self, space: &Space, entity: Entity) -> Option<&Arc<str>> {
        Some(self.names.of(space.slot(entity)?))
    }

    pub(crate) fn set_name(
        &mut self,
        space: &Space,
        entity: Entity,
        name: &str,
    ) -> Result<(), HostError> {
        let slot = live_slot(space, entity)?;
        if **self.names.of(slot) != *name {
            self.memory.entities -= entity_bytes(self.names.of(slot));
            Arc::make_mut(&mut self.names).unlist(slot);
            self.give_name(space, slot, name);
        }
        Ok(())
    }

    fn give_name(&mut self, space: &Space, slot: Slot, name: &str) {
        Arc::make_mut(&mut self.names).give(slot, name);
        self.memory.entities += entity_bytes(name);
        self.restyled.touch(slot, space.now());
    }

    pub(crate) fn named<'a>(
        &'a self,
        space: &'a Space,
        name: &str,
    ) -> impl Iterator<Item = Entity> + use<'a> {
        self.names
            .slots(name)
            .map(|slot| space.entities()[slot as usize])
    }

    /// Dooms a subtree, and returns it, children first.
    pub(crate) fn destroy(&mut self, space: &mut Space, entity: Entity) -> Vec<Entity> {
        let Some(root) = space.live_slot(entity) else {
            return Vec::new();
        };
        self.note_regrouped(space, space.parents()[root as usize]);
        let (names, mut doomed) = (Arc::make_mut(&mut self.names), Vec::new());
        self.hierarchy.detach_subtree(root, |slot| {
            names.unlist(slot);
            space.doom(slot);
            doomed.push(space.entities()[slot as usize]);
        });
        self.doomed.extend(&doomed);
        doomed
    }

    pub(crate) fn free_doomed(&mut self, space: &mut Space) {
        for entity in std::mem::take(&mut self.doomed) {
            let slot = space
                .slot(entity)
                .expect("a doomed entity keeps its slot until now");
            self.builtins.clear(slot);
            self.memory.entities -= entity_bytes(self.names.of(slot));
            self.geometry.set(slot, None);
            for (_, markers) in self.markers.remove(&slot).unwrap_or_default() {
                self.memory.markers -= markers_bytes(&markers);
            }
            self.features.free_slot(slot);
            self.restyled.touch(slot, space.now());
            space.link(slot, Entity::NONE, Space::NO_SLOT);
            self.free_slots.push(slot);
        }
    }

    /// A mesh that is refused leaves the entity with none.
    pub(crate) fn set_geometry(
        &mut self,
        space: &Space,
        entity: Entity,
        geometry: Option<Geometry>,
    ) -> Result<(), GeometryError> {
        let Some(slot) = space.slot(entity) else {
            return Ok(());
        };
        self.restyled.touch(slot, space.now());
        self.geometry.set(slot, None);
        if let Some(geometry) = geometry {
            geometry.validate()?;
            self.geometry.set(slot, Some(geometry));
        }
        Ok(())
    }

    pub(crate) fn clear_geometry(&mut self, space: &Space) {
        for &slot in std::mem::take(&mut self.geometry).keys() {
            self.restyled.touch(slot, space.now());
        }
    }

    pub(crate) fn remove_markers(&mut self, space: &Space, slot: Slot, type_name: &str) {
        let on_entity = self.markers.entry(slot).or_default();
        for (_, markers) in on_entity.extract_if(.., |(owner, _)| owner == type_name) {
            self.memory.markers -= markers_bytes(&markers);
        }
        self.restyled.touch(slot, space.now());
    }

    /// The type's earlier markers must just have been removed.
    pub(crate) fn add_markers(&mut self, slot: Slot, type_name: String, markers: Vec<Marker>) {
        if !markers.is_empty() {
            self.memory.markers += markers_bytes(&markers);
            let on_entity = self.markers.entry(slot).or_default();
            on_entity.push((type_name, markers));
        }
    }

    /// Moves a built-in into the slot, or removes the slot's.
    pub(crate) fn set_builtin(
        &mut self,
        space: &mut Space,
        slot: Slot,
        component: &mut dyn ErasedBuiltin,
    ) {
        let id = component.id();
        if id == BuiltinId::ModelNode {
            return self.set_model_node(space, slot, component);
        }
        self.note_builtin_for_nodes(space, slot, id);
        let disables = (id == BuiltinId::Disabled).then(|| component.packed_len().is_some());
        self.builtins.take_from(space, slot, component);
        self.restyled.touch(slot, space.now());
        if let Some(is_disabled) = disables {
            space.set_disabled(slot, is_disabled);
            self.restyle_subtree(space, slot);
        }
    }

    fn restyle_subtree(&mut self, space: &Space, root: Slot) {
        for slot in self.hierarchy.subtree(root) {
            self.restyled.touch(slot, space.now());
        }
    }

    pub(crate) fn game_camera(&self, space: &Space) -> Option<Entity> {
        let cameras = Camera::column(&self.builtins).iter();
        let usable = cameras.filter(|&(&slot, camera)| {
            camera.role == tenon_schema::CameraRole::Main
                && !space.is_doomed(slot)
                && space.is_enabled(slot)
        });
        let ranks = usable
            .map(|(&slot, camera)| (Reverse(camera.priority), space.entities()[slot as usize]));
        ranks.min().map(|(_, entity)| entity)
    }
}
